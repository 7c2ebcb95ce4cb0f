//! Pages that are large in one way each.

/// A name, and the page with that many of it.
pub type Shape = (&'static str, fn(usize) -> String);

/// What every page ends with, so that each tool has something to find.
pub const END: &str = "<p>The last row.</p><form><input name=q><button>Search</button></form>";

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// With no script. Every tool is tried on these.
pub const MARKUP: &[Shape] = &[
    ("paragraphs", |count| each(count, |at| format!("<p>Row {at} lies above the river, where frosts seldom settle."))),
    ("words of one paragraph", |count| {
        format!("<p>{}", each(count, |at| format!("Row {at} [ripe] *soon* & <b>late</b>. ")))
    }),
    ("headings", |count| each(count, |at| format!("<h{0} id=r{at}>Row {at}</h{0}><p>It is ripe.", 2 + at % 3))),
    ("table rows", |count| {
        format!("<table><tr><th>Row<th>Tree{}</table>", each(count, |at| format!("<tr><td>{at}<td>Pear")))
    }),
    ("table columns", |count| {
        format!("<table>{}</table>", format!("<tr>{}", each(count, |at| format!("<td>{at}"))).repeat(3))
    }),
    ("list items", |count| format!("<ol>{}</ol>", each(count, |at| format!("<li>Row {at}<ul><li>Pear</ul>")))),
    ("lines of code", |count| {
        format!("<pre><code>{}</code></pre>", each(count, |at| format!("<span class=k>let</span> `a{at}`;\n")))
    }),
    ("links", |count| each(count, |at| format!("<a href=/rows/{at}>Row {at}</a> "))),
    ("cards", |count| {
        each(count, |at| format!("<div class='card c{at}'><h3><a href=/{at}>Row {at}</a></h3><span>€{at}</span></div>"))
    }),
    ("footnotes", |count| {
        let notes = each(count, |at| format!("<li id=fn{at}>Note {at}. <a href=#ref{at}>↩</a>"));
        each(count, |at| format!("<p>Row<sup id=ref{at}><a href=#fn{at}>{at}</a></sup>"))
            + "<ol class=footnotes>"
            + &notes
            + "</ol>"
    }),
    ("fields", |count| {
        format!(
            "<form>{}</form>",
            each(count, |at| format!("<label for=f{at}>Row {at}</label><input id=f{at} name=f{at}>"))
        )
    }),
    ("forms", |count| each(count, |at| format!("<form action=/{at}><input name=q><button>Pick</button></form>"))),
    ("options", |count| {
        format!("<form><select name=row>{}</select></form>", each(count, |at| format!("<option selected>Row {at}")))
    }),
    ("radio buttons", |count| {
        format!(
            "<form>{}</form>",
            each(count, |at| format!("<label><input type=radio name=row checked value={at}>Row</label>"))
        )
    }),
    ("closed panels", |count| {
        each(count, |at| {
            format!("<button aria-expanded=false aria-controls=p{at}>Row</button><div id=p{at} hidden>Pear</div>")
        })
    }),
    ("microdata items", |count| {
        each(count, |at| {
            format!("<div itemscope itemtype=https://schema.org/Thing><b itemprop=name>Row {at}</b></div>")
        })
    }),
    ("style rules", |count| {
        let rules = each(count, |at| {
            format!(".r{at} {{ display: block }} .r{at} > b:not(.x) {{ color: #333 }} .o{at} b {{ display: none }}")
        });
        format!("<style>{rules}</style>{}", each(count, |at| format!("<p class=r{at}><b>Row</b></p>")))
    }),
    ("style elements", |count| {
        each(count, |at| format!("<style>.r{at} {{ opacity: 1 }}</style><p class=r{at}>Row</p>"))
    }),
    ("siblings under structural rules", |count| {
        let rules = "h6 ~ p, p:nth-child(7n), p:nth-last-of-type(9n), p:has(+ h6), div:has(h6) p { display: none }";
        format!("<style>{rules}</style><div>{}</div>", each(count, |at| format!("<p>Row {at}</p>")))
    }),
    ("shadow roots", |count| {
        each(count, |at| {
            format!(
                "<div><template shadowrootmode=open><style>b {{ display: block }}</style><b><slot></slot></b></template>{at}</div>"
            )
        })
    }),
];

/// Each name is that of a function in `mutations.js`.
pub fn mutations() -> impl Iterator<Item = &'static str> {
    MUTATIONS.lines().filter_map(|line| line.strip_prefix("function ")?.split_once("(count)")).map(|(name, _)| name)
}

pub fn mutating(name: &str, count: usize) -> String {
    format!("<div id=list></div><script>{MUTATIONS}{name}({count}); document.write('Script done.')</script>")
}

const MUTATIONS: &str = include_str!("mutations.js");
