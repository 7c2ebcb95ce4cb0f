//! XML and XPath.

use fastrand::Rng;
use gleaner_dom::xpath::{XPath, XPathError};
use gleaner_dom::{DocumentMode, Dom, NodeId, xml};

use crate::support::{assert_sound, soup};

fn parse(text: &str) -> Result<(Dom, NodeId), String> {
    let mut dom = Dom::default();
    let document = dom.create_document(DocumentMode::Xml);
    let outcome = xml::parse_document(&mut dom, document, text);
    assert_sound(&dom);
    outcome.map(|()| (dom, document)).map_err(|error| error.to_string())
}

fn rewritten(text: &str) -> Result<String, String> {
    parse(text).map(|(dom, document)| xml::serialize(&dom, document))
}

fn evaluate(path: &str) -> Result<String, XPathError> {
    let (dom, document) = parse("<a><b n='1'>x</b><b n='2'>y<c/></b><!--z--></a>").unwrap();
    Ok(XPath::parse(path, &mut |_| None)?.evaluate(&dom, document.into(), &|| false)?.to_text(&dom))
}

#[test]
fn marks_line_ends_and_entities_are_read() {
    let text = "\u{FEFF}<?xml version='1.0'?>\r\n<!DOCTYPE a [<!ENTITY e '<b>&#233;</b>'>]><a t='1\r\n2'>&e;\r\n</a>";
    assert_eq!(rewritten(text).unwrap(), "<!DOCTYPE a><a t=\"1 2\"><b>é</b>\n</a>");
}

#[test]
fn entities_cannot_grow_without_bound() {
    let levels: String = (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10))).collect();
    for subset in [format!("<!ENTITY e0 'ha'>{levels}"), "<!ENTITY e9 '&e9;'>".to_owned()] {
        let error = rewritten(&format!("<!DOCTYPE a [{subset}]><a>&e9;</a>")).unwrap_err();
        assert!(error.contains("entities expand too far"), "{error}");
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let pieces = "<b/>|<p:b p:c='&lt;'/>|<b xmlns='u'><c xmlns=''/></b>|<b xmlns:p='v'><p:c/></b>|é|&amp;|&#9;|<!--c-->|\
        <![CDATA[<]]>|<?i d?>|<b>|</b>|&|<|]]>|'";
    let (pieces, mut random, mut accepted) = (Vec::from_iter(pieces.split('|')), Rng::with_seed(3), 0);
    for _ in 0..2000 {
        let Ok(once) = rewritten(&format!("<a xmlns:p='u'>{}</a>", soup(&mut random, &pieces, 8))) else { continue };
        assert_eq!(rewritten(&once), Ok(once));
        accepted += 1;
    }
    assert!(accepted > 200, "{accepted}");
}

#[test]
fn expressions_have_the_standard_values() {
    for (path, expected) in [
        ("//b[@n > 1]", "y"),
        ("sum(//@n) div 2", "1.5"),
        ("name(//c/ancestor::*[2])", "a"),
        ("count(//c/preceding::node() | //b)", "4"),
        ("(//b)[last()]/@n * -1 mod 3", "-2"),
        ("//b != 'x' and not(//d)", "true"),
        ("concat(substring('12345', 1.5, 2.6), translate('abc', 'ab', 'A'), //comment())", "234Acz"),
        ("concat(1 div 0, 0 div 0, round(-0.2))", "InfinityNaN0"),
    ] {
        assert_eq!(evaluate(path).as_deref(), Ok(expected), "{path}");
    }
    assert_eq!(evaluate("count(1)"), Err(XPathError::NotNodes));
    assert_eq!(evaluate(&"(".repeat(100_000)), Err(XPathError::Invalid));
}

#[test]
fn random_expressions_have_a_value_or_an_error() {
    let pieces = "/ // . .. @ * b é [ ] ( ) | , - = < 1 .5 'x' ' : :: or div text() count( substring( id( ancestor:: preceding::";
    let (pieces, mut random) = (Vec::from_iter(pieces.split(' ')), Rng::with_seed(4));
    let valid = (0..5000).filter(|_| evaluate(&soup(&mut random, &pieces, 7)).is_ok()).count();
    assert!(valid > 100, "{valid}");
}
