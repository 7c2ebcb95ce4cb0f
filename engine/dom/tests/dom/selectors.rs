use gleaner_dom::select::Selector;
use gleaner_dom::{Dom, NodeId, Tree, local_name};

use crate::support::{by_id, dom, random_html};

fn ids(dom: &Dom, found: impl Iterator<Item = NodeId>) -> String {
    found.filter_map(|node| dom.attribute(node, &local_name!("id"))).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(dom: &Dom, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let selector = Selector::parse(source).expect(source);
        assert_eq!(ids(dom, selector.select(dom, Dom::DOCUMENT)), *expected, "for {source}");
    }
}

#[test]
fn structure_is_matched() {
    let dom =
        dom("<!doctype html><ul id=u><li id=a class='x y'><li id=b lang=en-GB><b id=c></b><li id=d class=x>t</ul>");
    check(
        &dom,
        &[
            ("LI", "a b d"),
            (".x.y, #c", "a c"),
            (".X", ""),
            ("ul > li + li", "b d"),
            (".y ~ li b", "c"),
            (".y ~ li ~ li", "d"),
            (":is(#a, :bogus), :where(b)", "a c"),
            ("li:not(.x)", "b"),
            ("li:has(> b), li:has(+ #b)", "a b"),
            (":nth-child(2 of .x)", "d"),
            ("li:nth-last-child(odd)", "a d"),
            (":empty", "a c"),
            ("[class~=Y i], [lang|=en]", "a b"),
            ("b:lang(en)", "c"),
            ("li:hover, li::before, li::-webkit-anything", ""),
        ],
    );
}

#[test]
fn case_follows_the_mode_and_the_namespace() {
    let dom =
        dom("<p id=a class=Big><svg id=b viewBox=0><foreignObject id=c></foreignObject><a id=d xlink:href=x /></svg>");
    check(&dom, &[(".big", "a"), ("#A", "a"), ("foreignObject, [viewBox]", "b c"), ("[href]", ""), ("[*|href]", "d")]);
}

#[test]
fn state_is_live() {
    let mut dom =
        dom("<input id=a type=checkbox checked><input id=b type=radio><select><option id=c><option id=d></select>\
         <fieldset id=f disabled><legend><input id=g required></legend><input id=h placeholder=p></fieldset>\
         <a id=i href=x></a><a id=j></a><x-y id=k></x-y><details id=l open></details>");
    check(
        &dom,
        &[
            (":checked", "a c"),
            (":disabled", "f h"),
            ("input:invalid, :placeholder-shown", "g h"),
            (":link, :not(:defined), :open", "i k l"),
            (":focus, :target", ""),
        ],
    );
    for (id, checked) in [("a", false), ("b", true), ("d", true)] {
        dom.control_state_mut(by_id(&dom, id)).checked = Some(checked);
    }
    dom.mark_defined(by_id(&dom, "k"));
    dom.focused = Some(by_id(&dom, "g"));
    dom.find_target(Dom::DOCUMENT, "j");
    check(&dom, &[(":checked", "b d"), (":not(:defined)", ""), (":focus, :target", "g j"), (":focus-within", "f g")]);
}

#[test]
fn scope_and_shadow_trees_bound_a_search() {
    let dom = dom("<div id=h class=on><template shadowrootmode=open><p id=a></template><p id=b><b id=c>");
    let parse = |source| Selector::parse(source).unwrap();
    let host = by_id(&dom, "h");
    assert_eq!(ids(&dom, parse(":scope > *").select(&dom, host)), "b");
    assert_eq!(ids(&dom, parse(":host(.on) > p").select(&dom, dom.shadow_root(host).unwrap())), "a");
    assert_eq!(ids(&dom, parse("p").select_everywhere(&dom)), "a b");
    assert_eq!(ids(&dom, parse("div p").select_everywhere(&dom)), "b");
    assert!(parse(":scope b").matches(&dom, by_id(&dom, "c"), host));
}

#[test]
fn what_browsers_refuse_is_refused() {
    for source in [
        "",
        "a,",
        "> a",
        "a >",
        "#1",
        "[a=1]",
        ":contains(a)",
        ":visible",
        "::bogus",
        ":-moz-focusring",
        "x|a",
        ":not(:bogus)",
        ":has(:has(a))",
        "a{}",
    ] {
        assert!(Selector::parse(source).is_err(), "{source}");
    }
    for source in [
        "a:before",
        "::part(a):hover",
        "::slotted(a)::after",
        "::-webkit-scrollbar:horizontal",
        ":state(a)",
        "[a",
        r"#\31",
    ] {
        assert!(Selector::parse(source).is_ok(), "{source}");
    }
}

#[test]
fn the_shortcut_for_later_siblings_agrees_with_the_plain_search() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let dom = dom(&random_html(&mut random));
        let mut pick = |choices: [&'static str; 4]| choices[random.usize(..4)];
        let steps = [(); 3].map(|()| [pick(["*", "*", "p", ":not(div)"]), pick([" ~ ", " + ", " > ", " "])].concat());
        let source = steps.concat() + "*";
        let found = |source: &str| Selector::parse(source).unwrap().select(&dom, Dom::DOCUMENT).collect::<Vec<_>>();
        assert_eq!(found(&source), found(&format!(":is({source})")), "{source}");
        let selector = Selector::parse(&source).unwrap();
        let singly = dom.subtree(Dom::DOCUMENT).filter(|&node| selector.matches(&dom, node, Dom::DOCUMENT));
        assert_eq!(found(&source), singly.collect::<Vec<_>>(), "{source}");
    }
}
