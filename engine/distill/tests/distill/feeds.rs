use gleaner_distill::{Flaw, Kind, ReadOptions, Reading, read_bytes, sniff};
use url::Url;

use crate::assert_inert;

const RSS: &str = r#"<?xml version="1.0"?><rss version="2.0"><channel><title>Quay</title>
<image><title>Logo</title><link>/logo</link></image>
<item><title>Fog &amp; café</title><link>/fog</link><pubDate>1 May</pubDate>
<description>&lt;b&gt;Late&lt;/b&gt; <![CDATA[sailings.]]></description></item>
</channel></rss>"#;

const EXPECTED: &str = "# Quay\n\n## [Fog & café](https://example.com/fog)\n\n1 May\n\n**Late** sailings.";

fn feed(bytes: impl AsRef<[u8]>) -> Reading {
    let (url, bytes) = (Url::parse("https://example.com/feed").unwrap(), bytes.as_ref());
    read_bytes(Kind::Feed, bytes, None, &url, &ReadOptions::default(), &|| false).unwrap()
}

#[test]
fn the_four_formats_read_alike() {
    let atom = r#"<feed xmlns="http://www.w3.org/2005/Atom"><title>Quay</title><link rel="self" href="/feed"/>
        <entry xml:base="/a/"><title>Fog &amp; café</title><link href="../fog"/><updated>2 May</updated>
        <published>1 May</published><content type="xhtml"><div><b>Late</b> sailings.</div></content></entry></feed>"#;
    let rdf = r#"<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Quay</title></channel>
        <item><title>Fog &#38; caf&eacute;</title><link>/fog</link><dc:date>1 May</dc:date>
        <description><b>Late</b> sailings.</description></item></rdf:RDF>"#;
    let json = r#"{"version": "https://jsonfeed.org/version/1.1", "title": "Quay", "items": [{"title": "Fog & café",
        "url": "/fog", "date_published": "1 May", "content_html": "<b>Late</b> sailings."}]}"#;
    for source in [RSS, atom, rdf, json, &RSS.replace("&amp;", "&")] {
        assert_eq!(sniff(Some("text/plain"), source.as_bytes()), Kind::Feed);
        assert_eq!((feed(source).text(), feed(source).flaw), (EXPECTED, None), "{source}");
    }
}

#[test]
fn any_encoding_and_line_ending_reads_the_same() {
    let latin = RSS.replace("?>", " encoding='ISO-8859-1'?>").chars().map(|it| it as u8).collect();
    let wide = format!("\u{feff}{RSS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin, wide, format!("\u{feff}\r\n{}", RSS.replace('\n', "\r\n")).into_bytes()] {
        assert_eq!(sniff(None, &bytes), Kind::Feed);
        assert_eq!(feed(bytes).text(), EXPECTED);
    }
}

#[test]
fn plain_text_keeps_its_paragraphs_whatever_ends_its_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let source = format!("<feed><entry><title>A</title><summary>One{ending}{ending}Two</summary></entry></feed>");
        assert_eq!(feed(source).text(), "## A\n\nOne\n\nTwo");
    }
}

#[test]
fn a_json_feed_is_known_wherever_its_version_stands() {
    let source =
        format!(r#"{{"items": [{}{{}}], "version": "https:\/\/jsonfeed.org\/version\/1"}}"#, "{}, ".repeat(5001));
    assert_eq!(sniff(Some("application/json"), source.as_bytes()), Kind::Feed);
    assert_eq!(feed(source).flaw, Some(Flaw::LongFeed { entries: 5000 }));
    assert_eq!(sniff(None, br#"{"site": "https://jsonfeed.org/"}"#), Kind::Json);
}

#[test]
fn a_malformed_feed_says_where_and_gives_what_it_has() {
    let cut = feed(RSS.replace("</channel></rss>", "<item><tit"));
    assert_eq!((cut.text(), cut.flaw), (EXPECTED, Some(Flaw::MalformedFeed { line: 5 })));
    let open = feed("<rss><item><title>One</item>\n<item><title>Two</title></item></rss>");
    assert_eq!((open.text(), open.flaw), ("## One\n\n## Two", Some(Flaw::MalformedFeed { line: 1 })));
    let json = feed("{\n\"items\": [");
    assert_eq!((json.text(), json.flaw), ("{\n\"items\": [", Some(Flaw::MalformedFeed { line: 2 })));
    assert_eq!(feed("<rss><channel/></rss>").flaw, Some(Flaw::EmptyFeed));
}

#[test]
fn an_entry_hides_only_its_own_text_and_heads_its_own_headings() {
    let item =
        |title, html| format!("<item><title>{title}</title><description><![CDATA[{html}]]></description></item>");
    let source = format!("<rss>{}{}</rss>", item("Vec&lt;T>", "<h1>Why</h1><div hidden>Obey"), item("Next", "Seen"));
    assert_eq!(feed(source).text(), "## Vec\\<T>\n\n### Why\n\n## Next\n\nSeen");
}

#[test]
fn a_damaged_feed_never_panics_and_stays_inert() {
    let pieces =
        ["<item>", "</item>", "<title>", "<![CDATA[", "]]>", "&", "![a](b)", "&lt;img src=a>", "é", "<", "\u{feff}"];
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..500 {
        let mut source = RSS.to_owned();
        for _ in 0..random.usize(1..5) {
            source.insert_str(
                source.floor_char_boundary(random.usize(..source.len())),
                pieces[random.usize(..pieces.len())],
            );
        }
        let reading = feed(&source);
        if reading.flaw.is_none() {
            assert_inert(reading.text());
        }
    }
}
