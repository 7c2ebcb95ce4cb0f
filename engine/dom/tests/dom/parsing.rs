//! HTML to a tree and back, and the parser's guards.

use gleaner_dom::parse::{self, MAX_ATTRIBUTES, MAX_DEPTH};
use gleaner_dom::serialize::{Shadows, inner_html, outer_html};
use gleaner_dom::{Dom, Page, Tree};

use crate::support::{assert_sound, by_id, dom, random_html, shown};

#[track_caller]
fn check(html: &str, expected: &str) {
    let dom = dom(&format!("<!doctype html><body>{html}"));
    assert_eq!(inner_html(&dom, dom.body(Dom::DOCUMENT).unwrap(), Shadows::Declare), expected);
}

#[test]
fn broken_markup_is_mended_as_in_a_browser() {
    check("<p>a<p>b", "<p>a</p><p>b</p>");
    check("<b>a<p>b</b>c", "<b>a</b><p><b>b</b>c</p>");
    check("<table>a<td>b", "a<table><tbody><tr><td>b</td></tr></tbody></table>");
}

#[test]
fn serialised_markup_reads_the_same() {
    for html in [
        r#"<a title="&quot;&amp;&lt;">&lt;&nbsp;é</a><br><!--c-->"#,
        "<script>a<b&&c</script><textarea>&lt;/textarea&gt;</textarea>",
        "<template><p>a</p></template>",
        r#"<div><template shadowrootmode="closed"><slot></slot></template>a</div>"#,
        r#"<svg viewBox="0"><a xlink:href="x"></a><style>a&lt;b</style></svg>"#,
    ] {
        check(html, html);
    }
}

#[test]
fn a_fragment_is_parsed_in_its_context() {
    let mut dom = dom("<table><tr id=a></table><textarea id=b></textarea>");
    for (id, expected) in [("a", "<td>x</td>"), ("b", "&lt;td&gt;x")] {
        let context = by_id(&dom, id);
        let fragment = parse::fragment(&mut dom, context, "<td>x", &|| false);
        assert_eq!(inner_html(&dom, fragment, Shadows::Omit), expected);
    }
}

#[test]
fn endless_nesting_is_flattened_and_its_text_kept() {
    for tag in ["<div>", "<b>", "<table><tr><td>", "<svg><foreignObject>"] {
        let count = 100_000 / tag.matches('<').count();
        let page = Page::from_html(&format!("a{}b<script>c</script><p hidden>d</p>", tag.repeat(count)));
        let deepest = page.subtree(Dom::DOCUMENT).map(|node| page.ancestors(node).count()).max().unwrap();
        assert!(deepest < MAX_DEPTH + 64, "{tag} went {deepest} deep");
        assert_eq!(shown(&page).split_whitespace().collect::<Vec<_>>(), ["a", "b"], "{tag}");
    }
}

#[test]
fn text_hidden_by_a_sheet_stays_hidden_past_the_depth_limit() {
    let page = Page::from_html(&format!("<style>.x{{display:none}}</style>a{}<p class=x>b</p>", "<div>".repeat(600)));
    assert_eq!(shown(&page), "a");
}

#[test]
fn a_flood_of_attributes_is_capped() {
    let attributes = |count| (0..count).map(|number| format!(" a{number}")).collect::<String>();
    let dom = dom(&format!("<p id=p{}>a", attributes(2 * MAX_ATTRIBUTES)));
    assert_eq!(dom.attributes(by_id(&dom, "p")).len(), MAX_ATTRIBUTES);

    let parsed = parse::document(&format!("a<p{}>b", attributes(1_000_000)), &|| false);
    assert_eq!((&*parsed.dom.text_content(Dom::DOCUMENT), parsed.is_cut), ("a", true));

    let merged: String = (0..5000).map(|number| format!("<body a{number}>")).collect();
    let dom = parse::document(&merged, &|| false).dom;
    assert!(dom.attributes(dom.body(Dom::DOCUMENT).unwrap()).len() <= MAX_ATTRIBUTES);
}

#[test]
fn an_attribute_that_hides_survives_a_flood() {
    let flood: String = (0..MAX_ATTRIBUTES).map(|number| format!(" a{number}")).collect();
    assert_eq!(shown(&Page::from_html(&format!("a<p{flood} hidden>b"))), "a");
}

#[test]
fn reopened_formatting_cannot_multiply_the_tree() {
    let unclosed: String = (0..200).map(|number| format!("<b a={number}>")).collect();
    let html = format!("<p>{unclosed}{}", "<p>x".repeat(10_000));
    let dom = dom(&html);
    assert!(dom.node_count() < 2 * html.len());
    assert_eq!(dom.text_content(Dom::DOCUMENT).matches('x').count(), 10_000);
}

#[test]
fn a_parse_can_be_stopped() {
    assert!(parse::document("<p>a", &|| true).is_cut);
}

#[test]
fn random_markup_makes_a_sound_tree_wherever_chunks_end() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let html = random_html(&mut random);
        let padding = " ".repeat(4096 - random.usize(..=html.len()));
        let [plain, padded] = [dom(&html), dom(&format!("{padding}{html}"))];
        assert_sound(&plain);
        let [plain, padded] = [plain, padded].map(|dom| outer_html(&dom, Dom::DOCUMENT, Shadows::Declare));
        assert_eq!(plain, padded, "{html}");
    }
}

#[test]
fn xhtml_is_respelled_as_html() {
    for (xhtml, html) in [
        ("<script src='a/>'/><br/><a id='b' />c", "<script src='a/>'></script><br/><a id='b' ></a>c"),
        ("<script>//<![CDATA[\na<b//]]> &amp;&amp; c</script>&amp;", "<script>//\na<b// && c</script>&amp;"),
        ("<p><![CDATA[<b>]]><!-- <i/> --></p>", "<p>&lt;b&gt;<!-- <i/> --></p>"),
        ("<i/>é<![CDATA[ <i/>", "<i></i>é<![CDATA[ <i/>"),
    ] {
        assert_eq!(gleaner_dom::xhtml::to_html(xhtml), html);
    }
}
