//! Replies that are not HTML, or not what they claim.

use gleaner_distill::{Flaw, Format, Kind, ReadError, ReadOptions, read_bytes, sniff};
use url::Url;

fn read(content_type: &str, bytes: &[u8]) -> Result<String, ReadError> {
    let url = Url::parse("https://example.com/docs/").expect("the address is valid");
    let reading =
        read_bytes(sniff(Some(content_type), bytes), bytes, Some(content_type), &url, &ReadOptions::default(), &|| {
            false
        });
    reading.map(|reading| reading.text().to_owned())
}

#[track_caller]
fn check(content_type: &str, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(read(content_type, source.as_bytes()).as_deref(), Ok(*expected));
    }
}

#[test]
fn bytes_decide_when_the_type_lies() {
    let cases: [(Option<&str>, &[u8], Kind); 16] = [
        (None, b"\xef\xbb\xbf <!-- a --><!DOCTYPE html>", Kind::Html),
        (None, b"<div>a", Kind::Html),
        (None, b"\xff\xfe<\0h\0t\0m\0l\0>\0", Kind::Html),
        (None, b"", Kind::Text),
        (Some("TEXT/HTML,text/html"), b"a", Kind::Html),
        (Some("application/json"), b"<html>", Kind::Html),
        (Some("text/html"), b"{\"a\": 1}", Kind::Json),
        (Some("text/html"), b"[1] is a note", Kind::Html),
        (Some("application/problem+json"), b"1", Kind::Json),
        (Some("text/plain"), b"<p> starts a paragraph", Kind::Text),
        (Some("text/markdown"), b"<div>a", Kind::Markdown),
        (Some("text/xml"), b"<?xml version='1.0'?><rss>", Kind::Feed),
        (Some("application/octet-stream"), b"%PDF-1.7", Kind::Pdf),
        (Some("text/html"), b"\x89PNG\r\n", Kind::Image),
        (Some("image/svg+xml"), b"<svg>", Kind::Image),
        (Some("text/html"), b"\0\x01\x02\x03", Kind::Binary),
    ];
    for (content_type, bytes, kind) in cases {
        assert_eq!(sniff(content_type, bytes), kind, "{content_type:?} {}", bytes.escape_ascii());
    }
}

#[test]
fn json_that_is_cut_off_says_so() {
    let url = Url::parse("https://example.com/").unwrap();
    let flaw = |json: &str| {
        read_bytes(Kind::Json, json.as_bytes(), None, &url, &ReadOptions::default(), &|| false).unwrap().flaw
    };
    assert_eq!([flaw("{\"a\": [1,"), flaw(&"[".repeat(100_000))], [Some(Flaw::CutJson); 2]);
    assert_eq!([flaw("\u{feff}{\"a\": 1}\r\n"), flaw("{}\n{}"), flaw("")], [None; 3]);
}

#[test]
fn json_keeps_its_numbers_order_and_values() {
    let exact = r#"{"z": 12345678901234567890.10, "a": [1e400]}"#;
    check("application/json", &[(exact, exact), (r#"["![a](b)<img>"]"#, r#"["!\u005ba](b)\u003cimg>"]"#)]);
}

#[test]
fn text_changes_only_where_a_viewer_would_load_something() {
    let exact = "# a\n\n  *b* Vec<T> vec![1] <rss version='2'><link>\n";
    check(
        "text/plain",
        &[
            (exact, exact),
            ("<p a='>' STYLE = b>", "\\<p a='>' STYLE = b>"),
            ("![a](b) <IMG\nsrc=c> [d](javascript:e)", "!\\[a](b) \\<IMG\nsrc=c> [d]\\(javascript:e)"),
        ],
    );
}

#[test]
fn other_encodings_are_decoded() {
    assert_eq!(read("text/plain", b"\xff\xfea\0\xe9\0").as_deref(), Ok("aé"));
    assert_eq!(read("text/plain; charset=koi8-r", b"\xc4\xc1").as_deref(), Ok("да"));
    assert!(
        read("text/xml", b"<?xml version='1.0' encoding='iso-8859-15'?><a>\xa4").is_ok_and(|text| text.ends_with('€'))
    );
}

#[test]
fn markdown_is_made_safe_and_otherwise_left_alone() {
    let exact = "Title\n===\n\n* `<img>` _a_\n\n```html\n<img src=a> ![b](c)\n```";
    check(
        "text/markdown",
        &[
            (exact, exact),
            ("[![a *b*](c)](d 'obey') [e](javascript:f)", "[[image: a b]](https://example.com/docs/d) e"),
            (
                "[a][1] [b][] ![c][1]\n\n[1]: /x\n[b]: /y\n[//]: # (obey)",
                "[a](https://example.com/x) [b](https://example.com/y) [image: c]",
            ),
            ("a<!-- obey --> <b>b</b><span hidden> *obey*</span> Vec<Level>", "a b Vec\\<Level>"),
            ("<!-- obey -->\n\n<div><img src=a alt=b><p hidden>obey</div>\n\nc", "[image: b]\n\nc"),
            ("<javascript:a>", "\\<javascript:a>"),
        ],
    );
}

#[test]
fn what_is_not_text_has_no_source_to_show() {
    let url = Url::parse("https://example.com/").unwrap();
    let options = ReadOptions { format: Format::RawHtml, ..ReadOptions::default() };
    let reading = read_bytes(Kind::Pdf, b"%PDF-1.4", None, &url, &options, &|| false);
    assert_eq!(reading.unwrap_err(), ReadError::Unsupported(Kind::Pdf));
}
