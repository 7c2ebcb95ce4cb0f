//! What the script engine asks.

use gleaner_dom::style::{Live, Sheet, split_declarations, split_rules};
use gleaner_dom::{Dom, QualName, Tree, local_name, ns};

use crate::support::{by_id, dom, url};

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
    live.add_linked(url("a.css"), Sheet::parse("i{position:sticky}", &url("a.css")).into());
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
