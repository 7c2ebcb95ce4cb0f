//! Hostile selectors and sheets end quickly, and never show what they hide.

use gleaner_dom::select::{Selector, SelectorError};
use gleaner_dom::style::{self, Live};
use gleaner_dom::{Dom, Page, QualName, Tree, local_name, ns};

use crate::support::{assert_sound, by_id, check, dom, random_html, shown, soup, source, url};

#[test]
fn huge_selectors_are_refused() {
    assert!(matches!(Selector::parse(&"a ".repeat(100_000)), Err(SelectorError::TooLarge)));
    assert!(Selector::parse(&":not(".repeat(100_000)).is_err());
    assert!(Selector::parse(&["a"; 10_000].join(",")).is_ok());
}

#[test]
fn sibling_selectors_are_linear() {
    // Were any of these quadratic, it would use up its budget.
    let dom = dom(&"<p><i></i></p>".repeat(20_000));
    for (source, count) in [
        ("b ~ p", 0),
        ("b ~ p i", 0),
        ("p:nth-child(2n)", 10_000),
        ("p:nth-last-of-type(2n)", 10_000),
        ("body:has(b) p", 0),
    ] {
        let selector = Selector::parse(source).unwrap();
        let mut selection = selector.select(&dom, Dom::DOCUMENT);
        assert_eq!((selection.by_ref().count(), selection.is_cut()), (count, false), "{source}");
    }
}

#[test]
fn a_long_search_can_be_stopped() {
    let dom = dom(&"<div>".repeat(400));
    let selector = Selector::parse(":not(:is(:is(:is(:is(b *) *) *) *) *)").unwrap();
    let mut selection = selector.select(&dom, Dom::DOCUMENT).until(&|| true);
    assert!(selection.by_ref().count() < 400 && selection.is_cut());
}

#[test]
fn a_tree_of_any_depth_is_searched_and_styled() {
    let mut dom = dom("<style>body:has(b) i{display:none}</style><p id=p>");
    let mut inner = dom.create_text(Dom::DOCUMENT, "deep");
    for _ in 0..50_000 {
        let outer =
            dom.create_element(Dom::DOCUMENT, QualName::new(None, ns!(html), local_name!("u")), [] as [(_, &str); 0]);
        dom.insert_before(outer, inner, None).unwrap();
        inner = outer;
    }
    dom.insert_before(by_id(&dom, "p"), inner, None).unwrap();
    assert_eq!(Selector::parse("p:has(b)").unwrap().select(&dom, Dom::DOCUMENT).count(), 0);
    assert_eq!(shown(&Page::new(source("/"), dom, &Default::default(), &|| false)), "deep");
}

#[test]
fn a_cascade_that_is_cut_hides_the_rest_and_says_so() {
    let html = format!(
        "<style>:is(:is(:is(:is(:empty *) *) *) *) div{{color:red}} i{{display:none}}</style>a{}<i>b",
        "<div>".repeat(400)
    );
    let page = Page::new(source("/"), dom(&html), &Default::default(), &|| true);
    assert_eq!((&*shown(&page), page.source.is_cut), ("a", true));

    let page = Page::new(source("/"), dom("<p>a"), &Default::default(), &|| true);
    assert_eq!((&*shown(&page), page.source.is_cut), ("a", false));
}

#[test]
fn segments_that_nest_without_end_stay_hidden() {
    let segment = |id: usize| format!("<div hidden id=S:{id}><template id=P:{}></template><b>b</b></div>", id - 1);
    check(&format!("a<template id=P:5000></template>{}", (1..=5000).map(segment).collect::<String>()), "a");
}

#[test]
fn doubling_ends_at_a_limit() {
    let page = Page::from_html(&format!("a<style>p{{{}display:none</style><p>b", "&&{".repeat(60)));
    assert_eq!((&*shown(&page), page.source.is_cut), ("a", true));

    let runs = format!("<style>{}{{{}}}p{{display:none}}</style><p>b", ["q"; 500].join(","), "top:0;a{}".repeat(500));
    let page = Page::from_html(&runs);
    assert_eq!((&*shown(&page), page.source.is_cut), ("", true));

    let doubled: String = (0..50).map(|level| format!("--v{}:var(--v{level}) var(--v{level});", level + 1)).collect();
    check(&format!("<p style='--v0:a;{doubled}color:var(--v50)'>a"), "a");
    for opening in ["(", "calc(", "var(--a,", "a{", "@media all{", ":is("] {
        let nest = opening.repeat(20_000);
        check(&format!("<style>{nest}</style><style>@media {nest}</style><p style='width:{nest}'>a"), "a");
    }
}

#[test]
fn random_css_on_random_markup_panics_nothing() {
    let pieces = "{|{|}|}|;|;|,|(|)|)| | |>|~|+|&|*|p|b|.a|#a|[slot]|:is(|:not(|:has(|:host|:host(|::slotted(|::part(a)|::before|\
        :nth-child(2 of |:scope|@media |@layer |@layer a.b|@scope(|@supports |@import 'a'|@keyframes a|display:|color:|background:|\
        font:|transform:|clip-path:|margin:|animation:|--a:|var(--a|calc(|rgb(|oklch(|polygon(|matrix(|none|0|1e39|-9em|50%|/|#fff|\
        !important|{display:none}|{color:#fff}|\\|'|é";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1500 {
        let css =
            [(); 8].map(|()| soup(&mut random, &pieces, 8) + "{opacity:0;" + &soup(&mut random, &pieces, 6) + "}");
        let sheets = css.each_ref().map(|css| format!("<style>{css}</style>")).concat();
        let markup = random_html(&mut random).replace("open>", &format!("open>{sheets}"));
        let page = Page::from_html(&format!("{sheets}<div style=\"{}\">{markup}", css[0]));
        shown(&page);
        assert_sound(page.dom());
        let last = page.subtree(Dom::DOCUMENT).filter(|&node| page.dom().is_element(node)).last().unwrap();
        assert!(!Live::new(url("/")).display(page.dom(), last).is_empty());
        assert!(style::split_rules(&css[0]).iter().all(|rule| css[0].contains(rule)));
    }
}
