//! Whole documents from markup, and back. <https://html.spec.whatwg.org/#the-domparser-interface>

use std::rc::Rc;

use gleaner_dom::parse::{Parser, Scripting, ShadowRoots};
use gleaner_dom::{DocumentMode, Dom, NodeId, QualName, Tree, xml};
use url::Url;

use crate::bridge::Table;
use crate::page::Author;
use crate::quickjs::{Context, Exception, Result, Value};
use crate::realm::Realm;

const XML_TYPES: &[&str] = &["application/xhtml+xml", "application/xml", "image/svg+xml", "text/xml"];
const ERROR_NAMESPACE: &str = "http://www.mozilla.org/newlayout/xml/parsererror.xml";

/// A `DOMParser`, with the realm whose address its documents get.
struct DomParser(Context);

pub fn define_parser(table: &mut Table) {
    table.constructor(|realm, new_target, ()| {
        Value::with_data(&new_target.get("prototype")?, Rc::new(DomParser(realm.context)), false)
    });
    table.on::<Rc<DomParser>>().method("parseFromString", |_, parser, (markup, content_type): (String, String)| {
        parser.0.enter(|realm| {
            let document = match content_type.as_str() {
                "text/html" => html_document(realm, &markup, ShadowRoots::Inert)?,
                kind if XML_TYPES.contains(&kind) => xml_document(realm, &markup, kind)?.0,
                kind => return Err(Exception::type_error(&format!("{kind:?} is not a type that can be parsed."))),
            };
            realm.tree.borrow_mut().set_document_url(document, realm.environment.url());
            realm.wrap(document)
        })
    });
}

pub fn define_serializer(table: &mut Table) {
    table.constructor(|_, new_target, ()| Value::with_data(&new_target.get("prototype")?, Rc::new(()), false));
    table.on::<Value>().method("serializeToString", |realm, _, node: NodeId| xml::serialize(&realm.dom(), node));
}

pub fn define_document(table: &mut Table) {
    table.static_method("parseHTMLUnsafe", |realm, html: String| html_document(realm, &html, ShadowRoots::Attached));
}

pub fn define_host(table: &mut Table) {
    table.on::<Value>().method("parseDocument", |realm, _, (markup, content_type, url): (String, String, Url)| {
        let (document, is_well_formed) = match content_type.as_str() {
            "text/html" => (html_document(realm, &markup, ShadowRoots::Inert)?, true),
            kind => xml_document(realm, &markup, kind)?,
        };
        realm.edit(|dom| dom.set_document_url(document, url)).map(|()| is_well_formed.then_some(document))
    });
}

fn html_document(realm: &Realm, html: &str, roots: ShadowRoots) -> Result<NodeId> {
    realm.charge_tree(html.len())?;
    let document = realm.edit(|dom| dom.create_document(DocumentMode::Standard))?;
    let parser = Parser::for_document(realm.tree.clone(), document, Scripting::Off);
    parser.with_shadow_roots(roots).parse_all(html, &|| realm.must_stop());
    realm.run_effects(Author::Parser).map(|()| document)
}

/// Also whether the text was well-formed.
fn xml_document(realm: &Realm, text: &str, content_type: &str) -> Result<(NodeId, bool)> {
    realm.charge_tree(text.len())?;
    realm.edit(|dom| {
        let document = dom.create_document(DocumentMode::Xml);
        dom.set_content_type(document, content_type);
        (document, fill_with_xml(dom, document, text))
    })
}

/// False if the text is ill-formed, and the document says only that.
pub fn fill_with_xml(dom: &mut Dom, document: NodeId, text: &str) -> bool {
    let Err(error) = xml::parse_document(dom, document, text) else { return true };
    while let Some(child) = dom.first_child(document) {
        dom.remove(child);
    }
    let report = dom.create_bare_element(document, QualName::new(None, ERROR_NAMESPACE.into(), "parsererror".into()));
    dom.replace_with_text(report, &error.to_string());
    dom.insert_before(document, report, None).expect("an empty document takes an element");
    false
}
