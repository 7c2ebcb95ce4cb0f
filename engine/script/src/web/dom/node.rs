//! <https://dom.spec.whatwg.org/#interface-node>

use std::iter::successors;

use gleaner_dom::{Dom, MutationError, NodeId, NodeKind, QualName, Tree};

use super::arguments::Nullable;
use super::names::{qualified, tag_name};
use super::{Collection, Source, namespaces};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

const DISCONNECTED: i32 = 1;
const PRECEDING: i32 = 2;
const FOLLOWING: i32 = 4;
const CONTAINS: i32 = 8;
const CONTAINED_BY: i32 = 16;
const IMPLEMENTATION_SPECIFIC: i32 = 32;

pub fn define(table: &mut Table) {
    table.constants(&[
        ("ELEMENT_NODE", 1),
        ("ATTRIBUTE_NODE", 2),
        ("TEXT_NODE", 3),
        ("CDATA_SECTION_NODE", 4),
        ("ENTITY_REFERENCE_NODE", 5),
        ("ENTITY_NODE", 6),
        ("PROCESSING_INSTRUCTION_NODE", 7),
        ("COMMENT_NODE", 8),
        ("DOCUMENT_NODE", 9),
        ("DOCUMENT_TYPE_NODE", 10),
        ("DOCUMENT_FRAGMENT_NODE", 11),
        ("NOTATION_NODE", 12),
        ("DOCUMENT_POSITION_DISCONNECTED", DISCONNECTED),
        ("DOCUMENT_POSITION_PRECEDING", PRECEDING),
        ("DOCUMENT_POSITION_FOLLOWING", FOLLOWING),
        ("DOCUMENT_POSITION_CONTAINS", CONTAINS),
        ("DOCUMENT_POSITION_CONTAINED_BY", CONTAINED_BY),
        ("DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC", IMPLEMENTATION_SPECIFIC),
    ]);
    namespaces::define(table);
    let mut node = table.on::<NodeId>();
    node.getter("nodeType", |realm, node| node_type(&realm.dom(), node));
    node.getter("nodeName", |realm, node| node_name(&realm.dom(), node));
    node.getter("baseURI", base_url);
    node.getter("isConnected", |realm, node| realm.dom().is_connected(node));
    node.getter("ownerDocument", |realm, node| {
        Some(realm.dom().document_of(node)).filter(|&document| document != node)
    });
    node.getter("parentNode", |realm, node| realm.dom().parent(node));
    node.getter("parentElement", |realm, node| {
        realm.dom().parent(node).filter(|&parent| realm.dom().is_element(parent))
    });
    node.getter("firstChild", |realm, node| realm.dom().first_child(node));
    node.getter("lastChild", |realm, node| realm.dom().last_child(node));
    node.getter("previousSibling", |realm, node| realm.dom().previous_sibling(node));
    node.getter("nextSibling", |realm, node| realm.dom().next_sibling(node));
    node.getter("childNodes", |realm, node| {
        realm.same_object(node, "childNodes", || Collection::live(realm, "NodeList", node, Source::ChildNodes))
    });
    node.attribute("nodeValue", |realm, node| value_of(&realm.dom(), node).map(Value::string), set_node_value);
    node.attribute("textContent", |realm, node| text_content(&realm.dom(), node), set_text_content);
    node.method("hasChildNodes", |realm, node, ()| realm.dom().first_child(node).is_some());
    node.method("getRootNode", root_node);
    node.method("normalize", |realm, node, ()| realm.edit(|dom| dom.normalize(node)));
    node.method("cloneNode", |realm, node, deep: bool| clone(realm, node, node, deep));
    node.method("isSameNode", |_, node, other: Option<NodeId>| other == Some(node));
    node.method("isEqualNode", |realm, node, other: Option<NodeId>| {
        other.is_some_and(|other| are_equal(&realm.dom(), node, other))
    });
    node.method("compareDocumentPosition", |realm, node, other: NodeId| position(&realm.dom(), node, other));
    node.method("contains", |realm, node, other: Option<NodeId>| {
        other.is_some_and(|other| realm.dom().lineage(other).any(|own| own == node))
    });
    node.method("appendChild", |realm, parent, child: NodeId| insert_before(realm, parent, (child, Nullable(None))));
    node.method("insertBefore", insert_before);
    node.method("replaceChild", replace_child);
    node.method("removeChild", remove_child);
}

pub(super) fn node_type(dom: &Dom, node: NodeId) -> i32 {
    match dom.kind(node) {
        NodeKind::Element => 1,
        NodeKind::Attribute => 2,
        NodeKind::Text => 3,
        NodeKind::CData => 4,
        NodeKind::Instruction => 7,
        NodeKind::Comment => 8,
        NodeKind::Document => 9,
        NodeKind::Doctype => 10,
        NodeKind::Fragment | NodeKind::ShadowRoot => 11,
    }
}

fn node_name(dom: &Dom, node: NodeId) -> Result<Value> {
    Value::string(match dom.kind(node) {
        NodeKind::Element => return Value::string(&tag_name(dom, node)),
        NodeKind::Attribute => {
            return Value::string(&dom.attribute_parts(node).map(|(name, _)| qualified(name)).unwrap_or_default());
        }
        NodeKind::Text => "#text",
        NodeKind::CData => "#cdata-section",
        NodeKind::Instruction => dom.instruction_target(node).unwrap_or_default(),
        NodeKind::Comment => "#comment",
        NodeKind::Document => "#document",
        NodeKind::Doctype => dom.doctype(node).map_or("", |doctype| &doctype.name),
        NodeKind::Fragment | NodeKind::ShadowRoot => "#document-fragment",
    })
}

fn base_url(realm: &Realm, node: NodeId) -> String {
    let (dom, document) = (realm.dom(), realm.dom().document_of(node));
    match dom.document_url(document) {
        _ if document == realm.document() => realm.base_url().into(),
        url => url.map_or_else(|| "about:blank".to_owned(), |url| dom.base_url_of(document, url).into()),
    }
}

fn value_of(dom: &Dom, node: NodeId) -> Option<&str> {
    dom.data(node).or_else(|| Some(dom.attribute_parts(node)?.1))
}

fn set_value(dom: &mut Dom, node: NodeId, text: &str) {
    if dom.kind(node) == NodeKind::Attribute { dom.set_attribute_value(node, text) } else { dom.set_data(node, text) }
}

fn set_node_value(realm: &Realm, node: NodeId, text: Option<String>) -> Result<()> {
    realm.edit(|dom| set_value(dom, node, &text.unwrap_or_default()))
}

fn text_content(dom: &Dom, node: NodeId) -> Option<Result<Value>> {
    match dom.kind(node) {
        NodeKind::Document | NodeKind::Doctype => None,
        _ => Some(value_of(dom, node).map_or_else(|| Value::string(&dom.text_content(node)), Value::string)),
    }
}

fn set_text_content(realm: &Realm, node: NodeId, text: Option<String>) -> Result<()> {
    let text = text.unwrap_or_default();
    realm.edit(|dom| match dom.kind(node) {
        NodeKind::Element | NodeKind::Fragment | NodeKind::ShadowRoot => dom.replace_with_text(node, &text),
        _ => set_value(dom, node, &text),
    })
}

fn root_node(realm: &Realm, node: NodeId, options: Value) -> Result<NodeId> {
    let is_composed = options.member("composed")?;
    let dom = realm.dom();
    let above = |&node: &NodeId| if is_composed { dom.parent_or_host(node) } else { dom.parent(node) };
    Ok(successors(Some(node), above).last().unwrap_or(node))
}

/// Copies `node` into the document that `neighbour` belongs to.
pub(super) fn clone(realm: &Realm, node: NodeId, neighbour: NodeId, deep: bool) -> Result<NodeId> {
    if realm.dom().kind(node) == NodeKind::ShadowRoot {
        return Err(Exception::dom(c"NotSupportedError", "A shadow root cannot be cloned."));
    }
    let copy = realm.edit(|dom| dom.clone_node(node, dom.document_of(neighbour), deep))?;
    realm.upgrade_subtree(copy)?;
    Ok(copy)
}

fn are_equal(dom: &Dom, first: NodeId, second: NodeId) -> bool {
    let is_alike = |first: NodeId, second: NodeId| {
        let has = |(name, value): (&QualName, &str)| {
            dom.attributes(second).any(|(own, own_value)| own.expanded() == name.expanded() && own_value == value)
        };
        let shape =
            |node| (dom.kind(node), dom.name(node), dom.data(node), dom.doctype(node), dom.instruction_target(node));
        let sizes = |node| (dom.attributes(node).len(), dom.children(node).count());
        let attribute = |node| dom.attribute_parts(node).map(|(name, value)| (name.expanded(), value));
        shape(first) == shape(second)
            && attribute(first) == attribute(second)
            && sizes(first) == sizes(second)
            && dom.attributes(first).all(has)
    };
    dom.subtree(first).zip(dom.subtree(second)).all(|(first, second)| is_alike(first, second))
}

/// <https://dom.spec.whatwg.org/#dom-node-comparedocumentposition>
fn position(dom: &Dom, node: NodeId, other: NodeId) -> i32 {
    let [element, others] = [node, other].map(|node| dom.owner_element(node));
    let place = |element, node| {
        dom.attributes(element).position(|(name, _)| dom.attribute_parts(node).is_some_and(|own| own.0 == name))
    };
    match (element, others) {
        _ if node == other => 0,
        (Some(element), _) if others == Some(element) => {
            IMPLEMENTATION_SPECIFIC | if place(element, other) < place(element, node) { PRECEDING } else { FOLLOWING }
        }
        // An attribute is inside its element, and holds nothing.
        _ => match tree_position(dom, element.unwrap_or(node), others.unwrap_or(other)) {
            0 if element.is_some() => CONTAINS | PRECEDING,
            0 => CONTAINED_BY | FOLLOWING,
            found => found & !(element.map_or(0, |_| CONTAINED_BY) | others.map_or(0, |_| CONTAINS)),
        },
    }
}

fn tree_position(dom: &Dom, node: NodeId, other: NodeId) -> i32 {
    let [own, others] = [node, other].map(|node| dom.lineage(node).collect::<Vec<_>>());
    let shared = own.iter().rev().zip(others.iter().rev()).take_while(|(own, other)| own == other).count();
    match (own.iter().rev().nth(shared), others.iter().rev().nth(shared)) {
        _ if shared == 0 => {
            DISCONNECTED | IMPLEMENTATION_SPECIFIC | if others.last() < own.last() { PRECEDING } else { FOLLOWING }
        }
        (None, None) => 0,
        (None, Some(_)) => CONTAINED_BY | FOLLOWING,
        (Some(_), None) => CONTAINS | PRECEDING,
        (Some(&own), Some(&other)) => {
            let mut later = successors(Some(own), |&sibling| dom.next_sibling(sibling));
            if later.any(|sibling| sibling == other) { FOLLOWING } else { PRECEDING }
        }
    }
}

/// <https://dom.spec.whatwg.org/#dom-node-insertbefore>
fn insert_before(realm: &Realm, parent: NodeId, (child, Nullable(next)): (NodeId, Nullable<NodeId>)) -> Result<NodeId> {
    realm.edit(|dom| dom.insert_before(parent, child, next))??;
    Ok(child)
}

/// <https://dom.spec.whatwg.org/#dom-node-replacechild>
fn replace_child(realm: &Realm, parent: NodeId, (child, old): (NodeId, NodeId)) -> Result<NodeId> {
    realm.edit(|dom| dom.replace_child(parent, child, old))??;
    Ok(old)
}

/// <https://dom.spec.whatwg.org/#dom-node-removechild>
fn remove_child(realm: &Realm, parent: NodeId, child: NodeId) -> Result<NodeId> {
    if realm.dom().parent(child) != Some(parent) {
        return Err(MutationError::NotAChild.into());
    }
    realm.edit(|dom| dom.remove(child))?;
    Ok(child)
}
