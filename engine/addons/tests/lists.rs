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

#[test]
fn selectors_for_every_site_apply_whatever_their_form_unless_they_are_excepted() {
    let many = String::from_iter((0..40).map(|number| format!("##.k{number}:not(.z)\n")));
    for (rules, text) in [
        (format!("##.k:not(.z)\n##.l:not(.z)\n##.a:not(.z)\n{many}"), "BCDEF"),
        ("!#if (env_chromium || env_firefox) && env_mobile\n##.a\n!#endif\n###b".to_owned(), "ACDEF"),
        ("!#if !(env_firefox || env_chromium)\n##.a\n!#else\n###b\n!#endif".to_owned(), "ACDEF"),
        ("##.absent, .f\n*###b".to_owned(), "ACDE"),
        ("##.a\n#@#.a\n##x-ad\n#@#x-ad\n\u{feff}##.f\n##[onclick=\"go(\"], #b".to_owned(), "ACDE"),
        (
            "!#if env_firefox\n##.a\n!#else\n##.f\n!#endif\n!#if !ext_ubol && env_chromium\n###b\n!#endif".to_owned(),
            "ACDE",
        ),
    ] {
        let (lists, tallies) = FilterLists::new(std::slice::from_ref(&rules));
        assert_eq!((&*shown(&lists, &"https://a.test/".parse().unwrap()), tallies[0].skipped), (text, 0), "{rules}");
    }
}

#[test]
fn network_rules_mean_what_they_do_in_a_browser() {
    let [url, page] = ["http://cdn.ads.test:8080/x/Ad.js", "http://page.test:81/"].map(|it| Url::parse(it).unwrap());
    let request = Request { url: &url, initiator: Some(&page), method: "GET", kind: Kind::Script, tab: 1 };
    for (rules, is_blocked, skipped) in [
        ("||ads.test:8080^", true, 0),
        ("||ads.test:8080/x/*.js|$third-party", true, 0),
        ("||ads.test:808^", false, 0),
        (r"/\/ad\.js$/", true, 0),
        (r"/x\/\D+\.js/$script", true, 0),
        (r"/\/ad\.js/$match-case", false, 0),
        (r"/x\/(?!ok)/$script", false, 1),
        ("/x/*$script,popup", true, 0),
        ("/x/*$to=ads.test\n/x/*$denyallow=other.test,from=page.test", false, 2),
        ("/x/*\n@@||ads.test:8080^", false, 0),
        ("/x/*\n@@||page.test:81^$document", false, 0),
        ("/x/*\n@@*$doc,from=other.test", true, 0),
        ("/x/*\n@@||page.test^$document\n@@||page.test^$document,badfilter", true, 0),
        ("/x/*\n@@$document,bogus\n@@\n@@||", true, 3),
        ("||\n0.0.0.0\tads.test", false, 2),
    ] {
        let (lists, tallies) = FilterLists::new(&[rules.to_owned()]);
        let rule = lists.rule_against(&request);
        assert_eq!(
            (rule.as_deref(), tallies[0].skipped),
            (rules.lines().next().filter(|_| is_blocked), skipped),
            "{rules}"
        );
    }
}
