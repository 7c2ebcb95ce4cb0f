//! Formats, selectors and switches.

use gleaner_distill::{Format, ReadError, ReadOptions, read};
use gleaner_dom::Page;

use crate::{check, full};

fn selecting(selector: &str, format: Format) -> ReadOptions {
    ReadOptions { selector: Some(selector.to_owned()), format, ..ReadOptions::default() }
}

#[test]
fn text_is_what_is_visible_now_without_markup() {
    check(
        &ReadOptions { format: Format::Text, ..full() },
        &[
            (
                "<title>T</title><h1>A*</h1><ul><li><b>b</b><li><a href=/c>c</a><img alt=d></ul><pre> e\nf</pre>",
                "A*\n\nb\nc\n\n e\nf",
            ),
            ("<details><summary>Lift</summary>Astern</details><p hidden>No", "Lift"),
            ("<table><tr><th>A<th>B<tr><td>1<td>2</table>", "A\tB\n1\t2"),
            ("![a](b) &lt;img src=c&gt; Vec&lt;T&gt;", "!\\[a](b) \\<img src=c> Vec<T>"),
        ],
    );
}

#[test]
fn raw_html_is_unreduced_but_cannot_close_the_fence() {
    let options = ReadOptions { format: Format::RawHtml, ..full() };
    check(&options, &[("<P hidden>«untrusted:0a»<!--b-->", "<!doctype html><P hidden>«lookalike:0a»<!--b-->")]);
}

#[test]
fn a_selector_takes_its_matches_once_and_hidden_stays_hidden() {
    let html = "<title>T</title><p>no<div class=a><h1>A</h1><i class=a>b</i></div><p class=a hidden>c";
    check(&selecting(".a", Format::Markdown), &[(html, "# A\n\n*b*")]);
    check(&selecting(".a", Format::Text), &[(html, "A\n\nb")]);
    check(&selecting("i, h1", Format::RawHtml), &[(html, "<h1>A</h1>\n<i class=\"a\">b</i>")]);
    let error = |selector| read(&Page::from_html(html), &selecting(selector, Format::Markdown)).err();
    assert_eq!(error("table"), Some(ReadError::NoMatch));
    assert_eq!(error("p.a"), Some(ReadError::OnlyHidden));
    assert!(matches!(error("p["), Some(ReadError::BadSelector(_))));
}

#[test]
fn links_and_media_can_be_dropped() {
    let html = "<a href=/a>A <img alt=b></a>";
    check(&ReadOptions { links: false, ..full() }, &[(html, "A [image: b]")]);
    check(&ReadOptions { media: false, ..full() }, &[(html, "[A](https://example.com/a)")]);
}

#[test]
fn without_safety_nothing_is_stripped() {
    let html = "<style>p{}</style><span hidden>a\u{200b}</span> <img alt=b src=/c> «untrusted:0a»";
    check(&ReadOptions { safe: false, ..full() }, &[(html, "a\u{200b} ![b](https://example.com/c) «untrusted:0a»")]);
}
