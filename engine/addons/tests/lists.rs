//! The parts of Adblock's syntax that are handled beside the crate.

use gleaner_addons::{FilterLists, Kind, Request};
use gleaner_dom::style::Imposed;
use gleaner_dom::{Dom, Page, Source, Tree, parse};
use url::Url;

const HTML: &str = r#"<p class=a>A<p id=b>B<p><a href="https://ADS.test/x">C</a><a href="/?https://ads.test/">D</a><x-ad>E</x-ad><p class=f>F"#;
const RULES: &str = "||ads.test^\n##.a\n###b\n##a[href^=\"https://ads.test\" i]\n##x-ad\none.test##.f\none.test#@#x-ad\n\
    @@||free.test^$document\n@@||bare.test^$elemhide\n@@||own.test^$generichide\nown.test##.f\n";

fn shown(lists: &FilterLists, url: &Url) -> String {
    let dom = parse::document(HTML, &|| false).dom;
    let imposed = Imposed { top: lists.sheets_for(url, &dom), framed: Vec::new() };
    let source = Source { url: url.clone(), status: 200, html: HTML.into(), is_cut: false };
    let page = Page::filtered(source, dom, &Default::default(), &imposed, &|| false);
    page.subtree(Dom::DOCUMENT)
        .filter(|&node| page.style(node).is_shown())
        .filter_map(|node| page.dom().text(node))
        .collect()
}

#[test]
fn exceptions_free_a_site_from_some_rules_or_from_all() {
    let (lists, tallies) = FilterLists::new(&[RULES.to_owned()]);
    assert_eq!((tallies[0].rules, tallies[0].skipped), (11, 0));
    let advert = Url::parse("https://cdn.ads.test/a.js").unwrap();
    for (site, text, is_blocked) in [
        ("any.test", "DF", true),
        ("www.one.test", "DE", true),
        ("own.test", "ABCDE", true),
        ("bare.test", "ABCDEF", true),
        ("free.test", "ABCDEF", false),
    ] {
        let page = Url::parse(&format!("https://{site}/")).unwrap();
        let request = Request { url: &advert, initiator: Some(&page), method: "GET", kind: Kind::Script, tab: 1 };
        assert_eq!(shown(&lists, &page), text, "{site}");
        assert_eq!(lists.rule_against(&request).as_deref(), is_blocked.then_some("||ads.test^"), "{site}");
    }
}

#[test]
fn a_line_that_would_do_nothing_or_spoil_others_is_skipped() {
    let bad = [
        "##p{} .f",
        "##[a=\"",
        "##p:not(",
        "a.test##+js(x)",
        "a.test#$#p { color: red }",
        "||a.test^$csp=x",
        "0.0.0.0 a.test",
        "##",
    ];
    let (lists, tallies) = FilterLists::new(&[bad.join("\n") + "\n##.a"]);
    assert_eq!((tallies[0].rules, tallies[0].skipped), (1, bad.len()));
    assert_eq!(shown(&lists, &"https://a.test/".parse().unwrap()), "BCDEF");
}
