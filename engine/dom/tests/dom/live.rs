//! What the script engine asks.

use gleaner_dom::style::{Declarations, Live, Sheet, longhand_names, split_body, split_declarations, split_rules};
use gleaner_dom::{Dom, QualName, Tree, local_name, ns};

use crate::support::{by_id, dom, soup, url};

#[test]
fn computed_style_follows_the_tree_and_its_sheets() {
    let mut dom =
        dom("<style id=s>.on{display:flex;visibility:hidden}</style><link rel=stylesheet href=a.css><p id=p><i id=i>");
    let [style, p, i] = ["s", "p", "i"].map(|id| by_id(&dom, id));
    let mut live = Live::new(url("/"));
    assert_eq!([style, p, i].map(|element| live.display(&dom, element)), ["none", "block", "inline"]);

    dom.set_attribute(p, QualName::new(None, ns!(), local_name!("class")), "on");
    assert_eq!([live.display(&dom, p), live.display(&dom, i), live.visibility(&dom, i)], ["flex", "block", "hidden"]);
    dom.set_data(dom.first_child(style).unwrap(), "p{display:grid}");
    assert_eq!(live.display(&dom, p), "grid");
    dom.replace_with_text(style, "p{display:table}");
    assert_eq!(live.display(&dom, p), "table");
    dom.remove(style);
    assert_eq!(live.display(&dom, p), "block");
    dom.set_scripted_sheets(Dom::DOCUMENT, Some(vec!["p{display:none}".into()]));
    assert_eq!(live.display(&dom, p), "none");
    live.add_linked(url("a.css"), Sheet::parse("i{position:sticky}", &url("a.css"), Default::default()).into());
    assert_eq!(live.position(&dom, i), "sticky");
}

#[test]
fn declarations_are_split_as_written() {
    let declarations =
        split_declarations("COLOR : red ! important;;bad;a:;background:url(a;b) ;--X:{a;b};b:c!d;content:';'");
    let parts: Vec<_> = declarations.iter().map(|own| (&*own.name, own.value, own.is_important)).collect();
    assert_eq!(
        parts,
        [("color", "red", true), ("background", "url(a;b)", false), ("--X", "{a;b}", false), ("content", "';'", false)]
    );
}

#[test]
fn rules_are_split_at_the_top_level() {
    let rules = split_rules("@import 'a;b'; /* c */ a{content:'}'}\n@media x{b{}c{}} dangling");
    assert_eq!(rules, ["@import 'a;b';", "a{content:'}'}", "@media x{b{}c{}}"]);
}

#[rustfmt::skip]
const CSS_PIECES: &[&str] = &[
    ";", ";", ";", " ", ",", "/", "(", ")", "{", "}", "'", "\\", "/*", "!important", "margin:", "margin-top:", "font:",
    "flex:", "border:", "transition:", "animation:", "width:", "height:", "transform:", "--a:", "aspect-ratio:",
    "display:flex", "display:grid", "position:absolute", "var(--a)", "calc(", "scale(", "0", "1e38px", "-2em", "50%",
    "1s", "red", "inherit", "é",
];

#[test]
fn a_value_never_changes_another_declaration() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let (mut block, value) = (Declarations::parse("left: 1px; top: 2px"), soup(&mut random, CSS_PIECES, 6));
        block.set("--b", &value, false);
        block.set("right", "3px", false);
        let read = Declarations::parse(&block.to_string());
        assert_eq!(Vec::from_iter(read.names().filter(|&name| name != "--b")), ["left", "top", "right"], "{value}");
    }
}

#[test]
fn any_style_gives_values_and_sizes() {
    let mut random = fastrand::Rng::with_seed(2);
    let properties = [longhand_names(), vec!["margin", "font", "border", "transition", "animation", "--a"]].concat();
    for _ in 0..300 {
        let [outer, inner] = [(); 2].map(|()| soup(&mut random, CSS_PIECES, 24));
        split_body(&outer);
        let dom = dom(&format!("<style>p{{{outer}</style><p id=p><b id=b style=\"{inner}\">x</b>"));
        let (mut live, b) = (Live::new(url("/")), by_id(&dom, "b"));
        for _ in 0..20 {
            let property = properties[random.usize(..properties.len())];
            live.value(&dom, b, None, property);
            Declarations::parse(&inner).get(property);
        }
        live.notice_motion(&dom, vec![by_id(&dom, "p")], true);
        let size = live.size(&dom, b).content_box;
        assert!(size.iter().all(|length| *length >= 0.0), "{outer} | {inner}: {size:?}");
    }
}
