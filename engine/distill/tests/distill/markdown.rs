//! HTML to Markdown, construct by construct.

use crate::full;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    crate::check(&full(), cases);
}

#[test]
fn the_title_is_the_one_top_heading() {
    check(&[
        ("<title>Tides</title><p>High", "# Tides\n\nHigh"),
        ("<title>Tides | Port</title><h1>Tides</h1><h1>Springs</h1>", "# Tides\n\n## Springs"),
        ("<title>Tides</title><h1><a href=/>Port</a></h1><h2>Tides</h2>", "## [Port](https://example.com/)\n\n# Tides"),
        ("<h2>C #</h2><h3></h3><div role=heading aria-level=4>Neaps<br>now</div>", "## C \\#\n\n#### Neaps now"),
    ]);
}

#[test]
fn white_space_collapses_unless_it_is_kept() {
    check(&[
        ("<p> a \n b&nbsp; <span> c </span></p><div>d</div>e", "a b c\n\nd\n\ne"),
        ("a<br>b<br><br>c<br>", "a  \nb\n\nc"),
        ("<p style='white-space:pre-line'>a\nb</p><hr><p>c", "a  \nb\n\n---\n\nc"),
        ("<button>Yes</button><button>No</button>", "Yes No"),
    ]);
}

#[test]
fn marks_are_escaped_only_where_they_could_act() {
    check(&[
        (
            "snake_case, 2 * 3, a < b, R&amp;D, [1], C:\\dir, #1, ~5 (x) - $5 or $6!",
            "snake_case, 2 * 3, a < b, R&D, [1], C:\\dir, #1, ~5 (x) - $5 or $6!",
        ),
        ("<p># a<p>- b<p>1. c<p>&gt; d<p>---", "\\# a\n\n\\- b\n\n1\\. c\n\n\\> d\n\n\\---"),
        ("*a* _b_ `c` [d](e) &lt;f&gt; &amp;amp;", "\\*a\\* \\_b\\_ \\`c\\` [d]\\(e) \\<f> \\&amp;"),
    ]);
}

#[test]
fn emphasis_parses_or_is_left_out() {
    check(&[
        ("a<b> b </b>c <i>d<b>e</b></i> <del>f</del>", "a **b** c *de* ~~f~~"),
        ("<b>a</b><b>b</b> <b><strong>c</strong></b><i> </i>", "**ab** **c**"),
        ("<b>Note:</b>text <b>重要。</b>次", "**Note**:text **重要**。次"),
        ("a<b>(b)</b>c <b><i>d</i> e</b>", "a(b)c ***d* e**"),
        ("<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"),
    ]);
}

#[test]
fn code_is_exact() {
    check(&[
        ("[a<code>]: b</code>", "[a]\\: b"),
        ("<code>a`b</code> <kbd>*</kbd><code>`</code>", "``a`b`` `*` `` ` ``"),
        ("<pre>\n\n  a\n\n\tb ```\n</pre>", "````\n  a\n\n\tb ```\n````"),
        ("<pre><code class='hljs language-c++'>a<br>&nbsp;b</code><button>Copy</button></pre>", "```c++\na\n b\n```"),
        ("<div class=highlight-python><div><pre><span class=linenos>1</span>a</pre></div></div>", "```python\na\n```"),
        ("<pre class='brush: js'><div>a</div>\n<div><br></div><div>b<br></div></pre>", "```js\na\n\nb\n```"),
        (
            "<pre data-lang=go><span class=line>a</span><span class=line></span><span class=line>b</span></pre>",
            "```go\na\n\nb\n```",
        ),
        (
            "<pre><span class=line>a</span>\n<span class=line></span>\n<span class=line>b</span></pre>",
            "```\na\n\nb\n```",
        ),
        ("<pre class=line-numbers><code class=line-numbers>a = 1</code></pre>", "```\na = 1\n```"),
        ("<table><tr><td class=gutter><pre>1\n2</pre><td>\n<pre>a\n b</pre>\n</table>", "```\na\n b\n```"),
        (
            "<table><tr><td class=blob-num>1<td class=blob-code>a<tr><td class=blob-num>2<td class=blob-code> b</table>",
            "```\na\n b\n```",
        ),
        ("<div class=code-block style='white-space:pre'>a\n  b</div>", "```\na\n  b\n```"),
        ("<ul><li>Run<pre>a\n\nb</pre></ul>", "- Run\n\n  ```\n  a\n\n  b\n  ```"),
    ]);
}

#[test]
fn lists_keep_their_numbers_and_nesting() {
    check(&[
        ("<p>a<ul><li><p>b<li>c<ol><li>d</ol><li></ul>e", "a\n\n- b\n- c\n  1. d\n\ne"),
        ("<ol start=9><li>a</li><ul><li>b</ul><li>c<p>d</ol>", "9. a\n   - b\n10. c\n\n    d"),
        ("<ol reversed><li>a<li>b<li value=7>c</ol>", "3. a\n2. b\n7. c"),
        ("<ul><li>a<ol start=3><li>b</ol></ul>", "- a\n\n  3. b"),
        ("<ul><li><input type=checkbox checked>a<li><input type=checkbox> b</ul>", "- [x] a\n- [ ] b"),
        ("<dl><dt>Neap<dd>A small tide</dl>", "**Neap**\n\nA small tide"),
        ("<blockquote><p>a<blockquote>b</blockquote><ul><li>c</ul></blockquote>d", "> a\n>\n> > b\n>\n> - c\n\nd"),
    ]);
}

#[test]
fn tables_of_data_keep_their_columns() {
    check(&[
        (
            "<table><caption>Fares</caption><tr><th>A<th>B<tr><td>a|b<td><p>c<p><code>d|e</code></table>",
            "Fares\n\n| A | B |\n|---|---|\n| a\\|b | c `d\\|e` |",
        ),
        (
            "<table><tfoot><tr><td>Sum<td>3<tbody><tr><td>a<td>3<thead><tr><th>A<th>B</table>",
            "| A | B |\n|---|---|\n| a | 3 |\n| Sum | 3 |",
        ),
        ("<table><tr><td>a<td><td>b<tr><td>c<td><td></table>", "| | |\n|---|---|\n| a | b |\n| c | |"),
        (
            "<table><tr><th rowspan=2>A<th colspan=2>B<tr><th>x<th>y<tr><td colspan=99>All<tr><td rowspan=0>1<td>2<td>3<tr><td>4<td>5</table>",
            "| A | B x | B y |\n|---|---|---|\n| All | | |\n| 1 | 2 | 3 |\n| 1 | 4 | 5 |",
        ),
        (
            "<table><tr><th>A<th>B<tr><td style='visibility:hidden'>x<td>1<tr><td>2<td hidden>y<td>3</table>",
            "| A | B |\n|---|---|\n| | 1 |\n| 2 | 3 |",
        ),
        (
            "<div role=grid><div role=row><i role=columnheader>A</i><p role=columnheader>B</div><div role=row><p role=cell>1<p role=cell>2</div></div>",
            "| *A* | B |\n|---|---|\n| 1 | 2 |",
        ),
    ]);
}

#[test]
fn tables_of_layout_give_way() {
    check(&[
        ("<table><tr><td>a<tr><td>b</table>", "a\n\nb"),
        ("<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a b\n\nc d"),
        (
            "<table><tr><td>a<td><h2>b</h2><tr><td>c<td><table><tr><th>d<th>e</table></table>",
            "a\n\n## b\n\nc\n\n| d | e |\n|---|---|",
        ),
    ]);
}

#[test]
fn links_are_absolute_and_lead_somewhere() {
    check(&[
        ("<base href=/a/><a href='b c).pdf'>[x]</a>", "[\\[x\\]](https://example.com/a/b%20c%29.pdf)"),
        ("Go!<a href='/w/A_(b)?c&amp;copy;'>x</a>", "Go\\![x](https://example.com/w/A_(b)?c\\&copy;)"),
        ("<a href=' java\nscript:x'>a</a> <a href=data:,x>b</a> <a href=#>c</a> <a href=/d></a>", "a b c"),
        ("<a href=//u:p@b.example/../c>a</a>", "[a](https://b.example/c)"),
        ("<a href=/a><p>New</p><h3>Tides</h3><p>More</p></a>", "New\n\n### [Tides](https://example.com/a)\n\nMore"),
        ("<h2>Tides<a href=#t>¶</a></h2><h2><a href=#n>Neaps</a></h2>", "## Tides\n\n## Neaps"),
        ("<code><a href=/a>Vec</a></code>", "[`Vec`](https://example.com/a)"),
        ("<a href=/a aria-label=Home><svg></svg></a>", "[Home](https://example.com/a)"),
    ]);
}

#[test]
fn media_are_named_and_never_embedded() {
    check(&[
        ("!<img src=a alt='A [b]'>(c) <img src=a alt=''><img alt=🌊>", "\\![image: A (b)]\\(c) 🌊"),
        ("<figure><img alt=Map><figcaption>The quay</figure>", "[image: Map]\n\nThe quay"),
        ("<video title=Launch><source src=/v.mp4>Too old</video>", "[video: Launch](https://example.com/v.mp4)"),
        ("<svg role=img><title>Rain</title><text>May</text><text>12</text></svg>", "[image: Rain] May 12"),
    ]);
}

#[test]
fn raised_and_lowered_text_stays_apart() {
    check(&[
        (
            "10<sup>5</sup>, 2<sup>n+1</sup>, 1<sup>st</sup>, CO<sub>2</sub>, x<sub>i</sub>",
            "10^5, 2^(n+1), 1st, CO₂, x_i",
        ),
        ("<ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>", "港(みなと)"),
    ]);
}

#[test]
fn footnotes_pair_up() {
    check(&[
        ("Tide<sup><a href=#f>[1]</a></sup><ol><li id=f><p>Twice. <a href=#r>↩</a></ol>", "Tide[^1]\n\n[^1]: Twice."),
        ("a<a href=#x><sup>*</sup></a><aside id=x><span class=label>*</span>Note</aside>", "a[^n-1]\n\n[^n-1]: Note"),
    ]);
}

#[test]
fn a_formula_appears_once_as_tex() {
    check(&[
        (
            "<span class=katex-display><span class=katex><math><semantics><mi>x</mi><annotation encoding=application/x-tex>x_1</annotation></semantics></math><span aria-hidden=true>x1</span></span></span>",
            "$$x_1$$",
        ),
        (
            "<span class=mwe-math-element><span style='display:none'><math alttext='{\\displaystyle a*b}'><mi>a</mi></math></span><img alt=a></span>",
            "$a*b$",
        ),
        (
            "a <span class=MathJax_Preview>x</span><span class=MathJax>x</span><script type=math/tex>x^2</script>",
            "a $x^2$",
        ),
        (
            "<mjx-container><mjx-math>x</mjx-math><mjx-assistive-mml><math><msup><mi>x</mi><mn>2</mn></msup></math></mjx-assistive-mml></mjx-container>",
            "$x^{2}$",
        ),
        ("<math><mfrac><mi>π</mi><msqrt><mn>2</mn></msqrt></mfrac></math>", "$\\frac{π}{\\sqrt{2}}$"),
        (
            "<span class='math inline'>\\(a_{1}\\)</span>, \\(b_{1} * c\\), $d_{1}*e$",
            "$a_{1}$, \\(b_{1} * c\\), $d_{1}*e$",
        ),
        ("$$![a](b) &lt;img src=c&gt;$$", "$$! [a] (b) < img src=c>$$"),
        ("a<p hidden><math><mi>x</mi></math><script type=math/tex>y</script>", "a"),
        (
            "a <span class=katex><math style=display:none><mi>x</mi></math></span><i style=opacity:0><script type=math/tex>y</script>",
            "a",
        ),
        (
            "a <span class=katex style=font-size:0><math><mi>x</mi></math></span><p style=font-size:0><script type=math/tex>y</script>",
            "a",
        ),
    ]);
}

#[test]
fn controls_show_their_state() {
    check(&[
        (
            "<input value=Ann><input type=password value=x><input type=hidden value=y><input type=submit value=Go>",
            "[input: Ann] Go",
        ),
        ("<input autocomplete=current-password value=shown>Go", "Go"),
        ("<select><option>S<option selected>M<option>L</select>", "[select: M; or S, L]"),
    ]);
}

#[test]
fn a_listing_that_became_a_drawing_gives_its_labels() {
    check(&[("<pre> <svg><text>Pick</text><text>Press</text></svg></pre>", "Pick Press")]);
}

#[test]
fn a_listing_keeps_its_language_behind_a_bar_of_buttons() {
    let bar = "<div class=buttons><button>c</button><button><i></i></button></div>";
    check(&[(&format!("<pre>{bar}<code class=language-rust>a</code></pre>"), "```rust\na\n```")]);
}

#[test]
fn punctuation_clings_to_a_box_within_a_line() {
    let style = "<style>code, span { display: inline-block }</style>";
    check(&[
        (&format!("{style}<p>Use <code>Vec</code>, then (<code>x</code>).</p>"), "Use `Vec`, then (`x`)."),
        (&format!("{style}<p><span>Go</span><span>.NET</span>; <span>a</span> , b"), "Go .NET; a , b"),
    ]);
}

#[test]
fn plain_text_names_the_icon_that_is_all_of_a_cell() {
    let text = gleaner_distill::ReadOptions { format: gleaner_distill::Format::Text, ..full() };
    let icon = "<svg role=img aria-label=Yes></svg>";
    let table = format!("<table><tr><th>Pear<th>Ripe<tr><td>{icon}Bosc<td>{icon}</table>");
    assert_eq!(crate::reading(&table, &text).text().matches("Yes").count(), 1);
}
