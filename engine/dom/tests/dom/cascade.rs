//! Which declaration wins.

use gleaner_dom::style::{Display, WhiteSpace, linked_urls, media_matches, supports};
use gleaner_dom::{Dom, Page};

use crate::support::{by_id, check, dom, page_with, shown, source, url};

/// In each sheet, `X` stands for a declaration that hides and `O` for one that shows.
#[track_caller]
fn check_sheets(hiding: &[&str], showing: &[&str]) {
    for (sheets, expected) in [(hiding, "a"), (showing, "a b")] {
        for css in sheets {
            let css = css.replace('X', "display:none").replace('O', "display:block");
            check(
                &format!("<style>{css}</style><main class=m><h1 data-k=v>a</h1><p id=i class='c md:d'>b</main>"),
                expected,
            );
        }
    }
}

#[test]
fn the_index_loses_no_selector() {
    check_sheets(
        &[
            "P{X}",
            r".md\:d{X}",
            ".m>.c{X}",
            "[data-k] + p{X}",
            "main h1~[id]{X}",
            ":root .m  #i{X}",
            ":where(.m p){X}",
            ":is(.z,.c){X}",
            ":is(h1) + :not(.z){X}",
            "*|p{X}",
            ".c/**/#i{X}",
            "a:hover,p::before,p{X}",
            ".m:has(h1) p{X}",
            "p:not(:hover){X}",
            "@namespace h 'http://www.w3.org/1999/xhtml';h|p{X}",
            "<!-- p{X} -->",
            "a{b:{}}p{color:;X",
            "p:not(#z){X}",
        ],
        &["p:hover{X}", "p::before{X}", ".z p{X}", ".C{X}", "p,:bogus{X}", "@namespace 'other';p{X}"],
    );
}

#[test]
fn specificity_importance_and_order_decide() {
    check_sheets(
        &["p{O}p{X}", "#i{X}.c{O}", "p{X!important}#i{O}", "p{X}:where(#i){O}"],
        &["p{X}p{O}", "p{X;display:unset}", "p{X}p{all:revert}"],
    );
    check(
        "<style>#i{display:none}#j{display:none!important}</style>a<p id=i style=display:block>b<p id=j style=display:block>c",
        "a b",
    );
}

#[test]
fn layers_come_before_specificity() {
    check_sheets(
        &[
            "p{X}@layer a{#i{O}}",
            "@layer a,b;@layer b{p{X}}@layer a{#i{O}}",
            "@layer a{p{X!important}}p{O!important}",
            "@layer a{p{X}@layer b{#i{O}}}",
        ],
        &["@layer a.b{#i{X}}@layer c{p{O}}@layer a{#i{X}}", "@layer{#i{X}}@layer{p{O}}"],
    );
}

#[test]
fn rules_nest_and_have_conditions() {
    check_sheets(
        &[
            ".m{p{X}}",
            ".m{>p:not(a){X}}",
            "p{.m &{X}}",
            "p{&.c{X}}",
            "p{@media screen{X}}",
            "p{a{O}X}",
            "@supports(display:grid){p{X}}",
            "@scope(.m){p{X}}",
            "@container a (width>9px){p{X}}",
        ],
        &[
            ".z{p{X}}",
            "@media print{p{X}}",
            "p{@media(max-width:600px){X}}",
            "@supports not (display:grid){p{X}}",
            "@bogus{p{X}}",
            "@starting-style{p{X}}",
        ],
    );
}

#[test]
fn custom_properties_are_substituted() {
    check_sheets(
        &[
            ":root{--a:none}p{display:var(--a)}",
            "p{display:var(--z,var(--y,none))}",
            ":root{--a:0;--b:var(--a)}p{--a:1;opacity:var(--b)}",
            "p{--a:255 255 255;color:rgb(var(--a)/1)}",
            "p{--a:0!important}#i{--a:1;font-size:calc(var(--a)*1px)}",
            ":root{--a:#123}.m{background:var(--a);color:#fff}p{color:var(--a)}",
        ],
        &[
            "p{X;display:var(--z)}",
            "p{--a:var(--a);display:var(--a)}",
            "h1{--a:none}p{display:var(--a)}",
            ":root{--a:none}p{--a:initial;display:var(--a)}",
        ],
    );
}

#[test]
fn the_screen_is_a_light_desktop() {
    for query in [
        "",
        "all",
        "only screen and (min-width:80em)",
        "print, (orientation:landscape)",
        "(768px<=width<1281px)",
        "not print",
        "(hover)",
        "(min-aspect-ratio:4/3)",
        "not all and (max-width:600px)",
        "(width<1px) or (color)",
        "(-webkit-min-device-pixel-ratio:1)",
    ] {
        assert!(media_matches(query, Default::default()), "{query}");
    }
    for query in [
        "print",
        "(max-width:1279.9px)",
        "(width>1280px)",
        "(prefers-color-scheme:dark)",
        "(prefers-reduced-motion)",
        "(min-resolution:2dppx)",
        "(bogus)",
        "not (bogus)",
        "screen and",
        r"screen\9",
    ] {
        assert!(!media_matches(query, Default::default()), "{query}");
    }
    assert!(
        supports("(gap:1px) and selector(:has(a))")
            && supports("display:flex")
            && supports("not (-moz-appearance:none)")
    );
    assert!(!supports("(display:bogus)") && !supports("selector(:bogus)"));
}

#[test]
fn linked_sheets_apply_in_order_with_their_imports() {
    let html = "<link rel=stylesheet href=css/a.css><link rel='alternate stylesheet' href=x.css><link rel=stylesheet href=x.css disabled>\
        <link rel=stylesheet href=x.css media=print><link rel=stylesheet href=late.css media=print onload=\"this.media='all'\">\
        <style>@import 'c.css' layer(l); @import 'x.css' print; #d{display:block} @import 'x.css';</style><style type=text/less>p{display:none}</style>\
        <p id=a>a<p id=b>b<p id=c>c<p id=d>d<p id=e>e";
    assert_eq!(linked_urls(&dom(html), &url("/")), ["css/a.css", "late.css", "c.css"].map(url));
    let sheets = [
        ("css/a.css", "@import url(b.css); #a{display:block}"),
        ("css/b.css", "@import 'a.css'; #a,#b{display:none}"),
        ("c.css", "p#c,p#d{display:none}"),
        ("late.css", "#e{display:none}"),
        ("x.css", "p{display:none!important}"),
    ];
    assert_eq!(shown(&page_with(dom(html), &sheets)), "a d");
}

#[test]
fn scripted_sheets_replace_and_follow_written_ones() {
    let mut dom = dom("<style id=s>#a{display:none}</style><p id=a>a<p id=b>b<p id=c>c");
    dom.set_scripted_sheets(by_id(&dom, "s"), Some(vec!["#b,#c{display:none}".into()]));
    dom.set_scripted_sheets(Dom::DOCUMENT, Some(vec!["#c{display:block}".into()]));
    assert_eq!(shown(&page_with(dom, &[])), "a c");
}

#[test]
fn shadow_trees_keep_their_own_rules() {
    let page = |outer: &str, inner: &str| {
        format!(
            "<style>{outer}</style>a<div class=h><template shadowrootmode=open><style>{inner}</style><b part=p>b</b><slot></slot></template><b>c</b><i slot=z>d</i></div>"
        )
    };
    check(&page("b{display:none}", ""), "a b");
    check(&page("", "b{display:none}"), "a c");
    check(&page("", ":host(.h){display:none}"), "a");
    check(&page("", "div,*:not(b,slot){display:none}"), "a b c");
    check(&page("div{display:block}", ":host{display:none}"), "a b c");
    check(&page("div{display:block!important}", ":host{display:none!important}"), "a");
    check(&page("", "::slotted(b){display:none}"), "a b");
    check(&page(".h::part(p){display:none}", "b{display:block}"), "a c");
    check(&page("div{--d:none}", ":host b{display:var(--d)}"), "a c");
}

#[test]
fn the_fragment_names_the_target() {
    let dom = dom("<style>p:not(:target){display:none}</style><p id=a>a<p id=b>b");
    assert_eq!(shown(&Page::new(source("/#b"), dom, &Default::default(), &|| false)), "b");
}

#[test]
fn boxes_and_white_space_are_reported() {
    let page = Page::from_html(
        "<p id=a style=display:flex><i id=b></i></p><pre><i id=c></i></pre><div id=d style='display:inline;white-space:pre-line'></div><p id=e hidden>",
    );
    let styles = ["a", "b", "c", "d", "e"].map(|id| page.style(by_id(page.dom(), id)));
    assert_eq!(
        styles.map(|own| own.display),
        [Display::Block, Display::InlineBlock, Display::Inline, Display::Inline, Display::Block]
    );
    assert_eq!(
        [1, 2, 3].map(|at| styles[at].white_space),
        [WhiteSpace::Collapse, WhiteSpace::Keep, WhiteSpace::KeepLines]
    );
}
