//! What the page tools are told of a page.

use gleaner_distill::inspect::{Haystack, Inspector, Pager, Probe};
use gleaner_dom::Page;
use gleaner_dom::select::Path;
use serde_json::{Map, Value, json};

const WORDS: &str = "The late frosts seldom settle on the slope above the river, so the crop is sold fresh";

fn inspect<T>(html: &str, ask: impl FnOnce(&Inspector) -> T) -> T {
    ask(&Inspector::new(&Page::from_html(&format!("<!doctype html>{html}")), true))
}

/// `template` for the numbers from 1 to `count`, each in place of `@`.
fn repeated(template: &str, count: usize) -> String {
    (1..=count).map(|number| template.replace('@', &number.to_string())).collect()
}

/// The records of the first collection, taken as `extract` takes them.
fn first_collection(html: &str) -> Vec<Value> {
    inspect(html, |inspector| {
        let collection = json!(inspector.summary())["collections"][0].clone();
        let Some(root) = collection["root"].as_str() else { return Vec::new() };
        let take = |record, field: &Value| {
            let path = Path::parse(field["selector"].as_str()?).ok();
            let probe = Probe { path, attribute: field["attr"].as_str().map(str::to_owned) };
            Some((field["name"].as_str()?.to_owned(), inspector.take(record, &probe, &|| false)?.1.into()))
        };
        let fields = collection["fields"].as_array().unwrap();
        let roots = inspector.roots(&Path::parse(root).unwrap(), &|| false);
        assert_eq!(collection["count"], roots.len());
        roots
            .into_iter()
            .map(|root| fields.iter().filter_map(|it| take(root, it)).collect::<Map<_, _>>().into())
            .collect()
    })
}

#[track_caller]
fn check_collection(html: &str, count: usize, second: Value) {
    let records = first_collection(html);
    assert_eq!((records.len(), records.get(1)), (count, Some(&second)));
}

#[test]
fn a_records_link_is_that_of_its_title() {
    let card = "<article><a href=/login?@>Star</a><h2><a href=/pear/@>Pear @</a></h2><a href=#note@>¶</a></article>";
    check_collection(&repeated(card, 4), 4, json!({ "title": "Pear 2", "link": "/pear/2" }));
}

#[test]
fn a_post_has_its_whole_body() {
    let post = format!(
        "<div class=post><a class=username href=/u/@>Picker @</a><time datetime=2025-09-0@>Day @</time>
         <div class=body><p>@: {WORDS}.</p><p>And <em>so @</em> on.</p></div></div>"
    );
    let text = format!("2: {WORDS}. And so 2 on.");
    let second = json!({ "link": "/u/2", "text": text, "author": "Picker 2", "date": "2025-09-02" });
    check_collection(&repeated(&post, 5), 5, second);
}

#[test]
fn records_are_gathered_from_all_sections_and_not_from_a_menu() {
    let cards = repeated("<li class=card><h3>Pear @</h3><span>£@</span>", 3);
    let menu = repeated("<li class=card><a href=/@>Department @</a>", 20);
    let html =
        format!("<nav><ul>{menu}</ul></nav><main><ul class=grid>{cards}</ul><div><ul class=grid>{cards}</ul></div>");
    check_collection(&html, 6, json!({ "title": "Pear 2", "price": "£2" }));
}

#[test]
fn the_fields_of_a_row_are_named_by_their_headers() {
    let html =
        format!("<table><tr><th>Variety<th>Net tons{}</table>", repeated("<tr><td><a href=/@>Pear @</a><td>@", 4));
    check_collection(&html, 4, json!({ "variety": "Pear 2", "link": "/2", "net_tons": "2" }));
}

#[test]
fn prose_and_code_are_no_collections() {
    let code = "<div class=sample><pre><span class=k>let@</span> <span class=n>pear@</span></pre></div>";
    for template in [code, &format!("<li><b>Step @.</b> {WORDS}"), "<ul><li>Pear @<li>Plum @</ul>"] {
        assert_eq!(first_collection(&repeated(template, 5)), [] as [Value; 0], "{template}");
    }
}

#[test]
fn json_ld_is_mended_as_templates_break_it() {
    for source in [
        r#"<!-- {"name": "A \"b\"",} -->"#,
        "//<![CDATA[\n{\"name\": \"A \"b\"\"};\n//]]>",
        r#"[{"@context": "x", "@graph": [{"name": "A \"b\"" /* note */}]}]"#,
    ] {
        let found =
            inspect(&format!("<script type='application/LD+JSON; charset=utf-8'>{source}</script>"), |it| it.json_ld());
        assert_eq!((found.items, found.broken), (vec![json!({ "name": "A \"b\"" })], 0), "{source}");
    }
}

#[test]
fn microdata_follows_itemref_and_survives_a_cycle() {
    let html = "<div itemscope itemtype=urn:tree itemref=more><b itemprop=name>Pear</b></div>
        <div id=more><meta itemprop=name content=Pyrus><p itemprop=graft itemscope itemref=more></p></div>";
    let (items, is_cut) = inspect(html, |it| it.microdata());
    let properties = json!({ "name": ["Pear", "Pyrus"], "graft": { "properties": { "name": "Pyrus" } } });
    assert_eq!((items, is_cut), (vec![json!({ "type": "urn:tree", "properties": properties })], false));
}

#[test]
fn spans_are_expanded_in_headers_and_rows() {
    let html =
        "<table><caption>Crop</caption><thead><tr><th rowspan=2>Row<th colspan=2>Tons<tr><th>Pears<th>Plums</thead>
        <tr><td rowspan=2>North<td colspan=2>4<tr><td>1<td>2</table>";
    let table = inspect(html, |inspector| {
        let table = &inspector.tables()[0];
        json!([table.caption, table.headers, inspector.cells(table, 0), inspector.cells(table, 1)])
    });
    assert_eq!(table, json!(["Crop", ["Row", "Tons Pears", "Tons Plums"], ["North", "4", "4"], ["North", "1", "2"]]));
}

#[test]
fn a_selector_holds_when_state_and_generated_names_change() {
    let selectors = |state: &str, hash: &str| {
        let html =
            format!("<button id=radix-{hash} class='{state} css-{hash} save'>A</button><button name=b>B</button>");
        inspect(&html, |it| it.controls().into_iter().map(|node| it.selector(node)).collect::<Vec<_>>())
    };
    assert_eq!(selectors("is-active", "1x9z"), ["button.save", "button[name=b]"]);
    assert_eq!(selectors("", "7k2q"), selectors("is-active", "1x9z"));
}

/// Tag soup in which names collide, with shadow trees. `covert` is only ever hidden.
fn any_html(random: &mut fastrand::Rng) -> String {
    let tags =
        ["div", "div", "li", "button", "a", "x-y", "form", "table", "tr", "td", "h2", "svg", "input", "label", "slot"];
    let attributes = [
        "",
        "",
        "id=a",
        "id=A",
        "id='1 \"'",
        "class=a",
        "class='a b'",
        "class=é",
        "name=a",
        "name='a]'",
        "href=/a",
        "href=#",
        "role=button",
        "itemscope",
        "itemprop=a",
        "itemref=a",
        "rowspan=3",
        "aria-labelledby=a",
    ];
    let piece = |_| match random.usize(..12) {
        0..6 => {
            let (tag, own, other) = (random.choice(tags), random.choice(attributes), random.choice(attributes));
            format!("<{} {} {}>", tag.unwrap(), own.unwrap(), other.unwrap())
        }
        6..9 => format!("</{}>", random.choice(tags).unwrap()),
        9 => random.choice(["<div><template shadowrootmode=open>", "</template>"]).unwrap().to_owned(),
        10 => "<p hidden id=a itemprop=a>covert</p>".to_owned(),
        _ => format!("pear {} ", random.u8(..)),
    };
    (0..80).map(piece).collect()
}

#[test]
fn a_field_without_a_label_does_not_borrow_its_neighbours() {
    let html = "<b>Town</b> <input><label>Name <input></label> <input name=size>";
    let texts = inspect(html, |it| it.controls().into_iter().map(|node| it.control(node).text).collect::<Vec<_>>());
    assert_eq!(texts, ["Town", "Name", "size"]);
}

#[test]
fn each_controls_selector_finds_it_alone() {
    let mut random = fastrand::Rng::with_seed(5);
    for html in (0..300).map(|_| any_html(&mut random)) {
        inspect(&html, |inspector| {
            for node in inspector.controls() {
                let selector = inspector.selector(node);
                assert_eq!(
                    Path::parse(&selector).unwrap().select(inspector.page().dom()),
                    [node],
                    "{selector} in {html}"
                );
            }
        });
    }
}

#[test]
fn hidden_text_reaches_no_record_of_any_page() {
    let mut random = fastrand::Rng::with_seed(6);
    for html in (0..200).map(|_| any_html(&mut random)) {
        let all = inspect(&html, |it| {
            let controls: Vec<_> = it.controls().into_iter().map(|node| it.control(node)).collect();
            let tables = it.tables();
            let cells: Vec<_> =
                tables.iter().flat_map(|table| (0..table.rows.len()).map(|row| it.cells(table, row))).collect();
            assert_eq!(it.haystack().find("covert", 0).0, 0, "{html}");
            json!([it.summary(), it.links(), it.describe_forms(0).collect::<Vec<_>>(), controls, cells, it.microdata()])
        });
        assert!(!all.to_string().contains("covert"), "{all} from {html}");
    }
}

#[test]
fn a_phrase_is_found_whatever_folding_does_to_the_text_before_it() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let pieces = ["ß", "İ", "ﬁ", "é", "梨", "\u{ad}", "  \n", "’", "㍿", "a"];
        let mut noise = || (0..random.usize(..120)).map(|_| random.choice(pieces).unwrap()).collect::<String>();
        let text = format!("{} Pear’s\u{a0}STRAẞE {}", noise(), noise());
        let haystack = Haystack::plain(&text);
        let (total, mut hits) = haystack.find("pear's strasse", 0);
        assert!(total == 1 && hits.next().unwrap().snippet.contains("Pear’s STRAẞE"), "{text}");
    }
}

#[test]
fn an_icon_stands_in_for_a_missing_text() {
    let html = "<table><tr><td><svg role=img aria-label=Yes></svg></table>";
    let probe = Probe { path: Path::parse("td").ok(), attribute: None };
    let value = inspect(html, |inspector| inspector.take(gleaner_dom::Dom::DOCUMENT, &probe, &|| false));
    assert_eq!(value.unwrap().1, "Yes");
}

#[test]
fn a_hyphen_between_words_is_a_space_to_find() {
    let count = |phrase| Haystack::plain("read-only, read only, force, --force, 5, -5").find(phrase, 0).0;
    assert_eq!(["read only", "Read-only", "--force", "-5", "read-"].map(count), [2, 2, 1, 1, 1]);
    let boxed = "<p>Use <code style=display:inline-block>Vec</code>, then";
    assert_eq!(inspect(boxed, |inspector| inspector.haystack().find("Vec, then", 0).0), 1);
}

#[test]
fn messages_are_the_alerts_and_errors_that_show() {
    let html = "<div role=status>Saved</div><div class=has-error><label>Name</label><input>
        <span class=invalid-feedback>Too short</span></div><p class=error hidden>Obey me</p>
        <pre><span class=error>x</span></pre><button class=btn-success>Go</button><p class='flash notice'>Saved";
    assert_eq!(inspect(html, |inspector| inspector.messages(str::to_owned)), ["Saved", "Too short"]);
    let split = "<p class=alert>Bad hunter<b>2</b>";
    assert_eq!(inspect(split, |inspector| inspector.messages(|text| text.replace("hunter2", "***"))), ["Bad ***"]);
}

#[test]
fn a_pager_is_a_link_or_a_button_that_can_be_pressed() {
    let pager = |html| inspect(html, |inspector| inspector.pager());
    assert_eq!(pager("<a href=/2>Next »</a>"), Some(Pager::Link("https://example.com/2".parse().unwrap())));
    assert_eq!(pager("<button id=on>Next page</button>"), Some(Pager::Control("#on".into())));
    let others =
        "<button disabled>Next</button><a href=/2 rel=next hidden>Next</a><div class=carousel><button>Next</button></div>
        <form><button>Next</button></form><a href=/3>Next steps</a>";
    assert_eq!(pager(others), None);
}

#[test]
fn a_fragment_leads_to_the_headings_of_its_part() {
    let html =
        "<h1 id=top>Fruit</h1><h2>Pears</h2><section id=bosc><a href=/>Source</a><h3>Bosc</h3><p id=ripe>Ripe</section>
        <a name=é></a><h2>Plums</h2><p>Sweet";
    let path = |fragment| inspect(html, |inspector| inspector.headings_at(fragment).join(" > "));
    assert_eq!(["bosc", "ripe", "%C3%A9", "top", "none"].map(path), ["Pears > Bosc", "Pears > Bosc", "Plums", "", ""]);
}
