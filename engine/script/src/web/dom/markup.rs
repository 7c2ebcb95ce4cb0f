//! Between markup and nodes. <https://html.spec.whatwg.org/#dom-parsing-and-serialization>

use gleaner_dom::parse::{self, Parser, Scripting};
use gleaner_dom::serialize::{self, Shadows};
use gleaner_dom::{DocumentMode, Dom, NodeId, Tree, local_name};

use super::html_name;
use super::mixins::Step;
use crate::bridge::Table;
use crate::page::Author;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

pub fn define_inner_html(table: &mut Table) {
    let get = |realm: &Realm, node| serialize::inner_html(&realm.dom(), node, Shadows::Omit);
    table.on::<NodeId>().attribute("innerHTML", get, |realm, node, html: Option<String>| {
        let fragment = parse_fragment(realm, node, &html.unwrap_or_default())?;
        Ok(realm.edit(|dom| dom.replace_children(dom.template_contents(node).unwrap_or(node), fragment))??)
    });
}

pub fn define_element(table: &mut Table) {
    define_inner_html(table);
    let mut element = table.on::<NodeId>();
    element.attribute(
        "outerHTML",
        |realm, node| serialize::outer_html(&realm.dom(), node, Shadows::Omit),
        set_outer_html,
    );
    element.method(
        "insertAdjacentElement",
        |realm, element, (side, node): (String, NodeId)| -> Result<Option<NodeId>> {
            Ok(insert_adjacent(realm, element, &side, |_| Ok(node))?.then_some(node))
        },
    );
    element.method("insertAdjacentText", |realm, element, (side, text): (String, String)| {
        insert_adjacent(realm, element, &side, |parent| {
            realm.edit(|dom| dom.create_text(dom.document_of(parent), &text))
        })
        .map(drop)
    });
    element.method("insertAdjacentHTML", |realm, element, (side, html): (String, String)| {
        insert_adjacent(realm, element, &side, |parent| parse_fragment(realm, parent, &html)).map(drop)
    });
}

pub fn define_parser(table: &mut Table) {
    table.constructor(|realm, _, ()| realm.instance("DOMParser", ()));
    table.on::<Value>().method("parseFromString", |realm, _, (markup, content_type): (String, String)| {
        if content_type != "text/html" {
            realm.console.note_missing("DOMParser for XML");
        }
        realm.charge_tree(markup.len())?;
        let document = realm.edit(|dom| dom.create_document(DocumentMode::Standard))?;
        Parser::for_document(realm.tree.clone(), document, Scripting::Off).parse_all(&markup, &|| realm.must_stop());
        realm.run_effects(Author::Parser).map(|()| document)
    });
}

/// Parses `html` as the contents of `parent`, into a new fragment.
pub fn parse_fragment(realm: &Realm, parent: NodeId, html: &str) -> Result<NodeId> {
    realm.charge_tree(html.len())?;
    let fragment = realm.edit(|dom| {
        let context = match dom.host(parent) {
            Some(host) => host,
            None if dom.is_element(parent) => parent,
            None => dom.create_bare_element(dom.document_of(parent), html_name(local_name!("body"))),
        };
        if html.contains(['<', '&', '\r', '\0']) || dom.is(context, &local_name!("html")) {
            return parse::fragment(dom, context, html, &|| realm.must_stop());
        }
        // Plain text is the most common markup, and needs no parser.
        let fragment = dom.create_fragment(dom.document_of(context));
        dom.replace_with_text(fragment, html);
        fragment
    })?;
    if !realm.dom().is_connected(parent) {
        realm.upgrade_subtree(fragment)?;
    }
    Ok(fragment)
}

fn set_outer_html(realm: &Realm, element: NodeId, html: Option<String>) -> Result<()> {
    let Some(parent) = realm.dom().parent(element) else { return Ok(()) };
    realm.pin(parent);
    let fragment = parse_fragment(realm, parent, &html.unwrap_or_default())?;
    Ok(realm.edit(|dom| dom.replace_child(parent, fragment, element))??)
}

/// `make` gets the parent that the new node will have. False if there is none.
fn insert_adjacent(
    realm: &Realm,
    element: NodeId,
    side: &str,
    make: impl FnOnce(NodeId) -> Result<NodeId>,
) -> Result<bool> {
    let own_parent = realm.dom().parent(element);
    let (parent, next): (_, Step) = match side.to_ascii_lowercase().as_str() {
        "beforebegin" => (own_parent, |_, element| Some(element)),
        "afterbegin" => (Some(element), Dom::first_child),
        "beforeend" => (Some(element), |_, _| None),
        "afterend" => (own_parent, Dom::next_sibling),
        _ => return Err(Exception::dom(c"SyntaxError", &format!("{side:?} is not a position."))),
    };
    let Some(parent) = parent else { return Ok(false) };
    realm.pin(parent);
    let node = make(parent)?;
    realm.edit(|dom| dom.insert_before(parent, node, next(dom, element)))??;
    Ok(true)
}
