//! Attributes by name and as nodes. <https://dom.spec.whatwg.org/#interface-attr>

use std::rc::Rc;

use gleaner_dom::parse::MAX_ATTRIBUTES;
use gleaner_dom::{Dom, NodeId, NodeKind, QualName};

use super::arguments::{Nullable, of_kind};
use super::names::{self, folds_case, has_qualified_name, plain_name};
use crate::bridge::Table;
use crate::quickjs::{Exception, Key, Result, Value};
use crate::realm::Realm;

type Namespaced = (Nullable<String>, String);

/// An element's `NamedNodeMap`.
pub struct AttributeMap(NodeId);

pub fn define_element(table: &mut Table) {
    let mut element = table.on::<NodeId>();
    element.getter("attributes", |realm, element| {
        realm.same_object(element, "attributes", || realm.exotic_instance("NamedNodeMap", AttributeMap(element)))
    });
    element.method("hasAttributes", |realm, element, ()| realm.dom().attributes(element).len() > 0);
    element.method("getAttributeNames", |realm, element, ()| {
        realm.dom().attributes(element).map(|(name, _)| names::qualified(name)).collect::<Vec<_>>()
    });
    element.method("getAttribute", |realm, element, mut name: String| {
        find(&realm.dom(), element, &mut name).map(|(_, value)| Value::string(value))
    });
    element.method("hasAttribute", |realm, element, mut name: String| find(&realm.dom(), element, &mut name).is_some());
    element.method("setAttribute", set_attribute);
    element.method("removeAttribute", remove_attribute);
    element.method("toggleAttribute", toggle_attribute);
    element.method("getAttributeNS", |realm, element, name| {
        find_namespaced(&realm.dom(), element, name).map(Value::string)
    });
    element.method("hasAttributeNS", |realm, element, name| find_namespaced(&realm.dom(), element, name).is_some());
    element.method("setAttributeNS", |realm, element, (Nullable(namespace), name, value): (_, String, String)| {
        store(realm, element, names::extract(namespace, &name, names::check_attribute_name)?, &value)
    });
    element.method("removeAttributeNS", |realm, element, name| {
        realm.edit(|dom| dom.remove_attribute(element, &expanded(name)))
    });
    element.method("getAttributeNode", node_named);
    element.method("getAttributeNodeNS", |realm, element, name| node_for(realm, element, &expanded(name)));
    element.method("setAttributeNode", set_node);
    element.method("setAttributeNodeNS", set_node);
    element.method("removeAttributeNode", |realm, element, node: NodeId| {
        remove_node(realm, element, Some(of_kind(realm, node, NodeKind::Attribute)?))
    });
}

pub fn define_attr(table: &mut Table) {
    names::define_parts(table, |dom, node| dom.attribute_parts(node).map(|(name, _)| name));
    let mut attribute = table.on::<NodeId>();
    attribute.getter("name", |realm, node| realm.dom().attribute_parts(node).map(|(name, _)| names::qualified(name)));
    attribute.attribute(
        "value",
        |realm, node| realm.dom().attribute_parts(node).map(|(_, value)| Value::string(value)),
        |realm, node, value: String| realm.edit(|dom| dom.set_attribute_value(node, &value)),
    );
    attribute.getter("ownerElement", |realm, node| realm.dom().owner_element(node));
    attribute.getter("specified", |_, _| true);
}

pub fn define_map(table: &mut Table) {
    table.indexed();
    let mut map = table.on::<Rc<AttributeMap>>();
    map.getter("length", |realm, map| map.length(realm));
    map.method("item", |realm, map, index: usize| map.property(realm, Key::Index(index)));
    map.method("getNamedItem", |realm, map, name| node_named(realm, map.0, name));
    map.method("getNamedItemNS", |realm, map, name| node_for(realm, map.0, &expanded(name)));
    map.method("setNamedItem", |realm, map, node| set_node(realm, map.0, node));
    map.method("setNamedItemNS", |realm, map, node| set_node(realm, map.0, node));
    map.method("removeNamedItem", |realm, map, name| remove_node(realm, map.0, node_named(realm, map.0, name)));
    map.method("removeNamedItemNS", |realm, map, name| {
        remove_node(realm, map.0, node_for(realm, map.0, &expanded(name)))
    });
}

impl AttributeMap {
    pub fn length(&self, realm: &Realm) -> usize {
        realm.dom().attributes(self.0).len()
    }

    pub fn names(&self, realm: &Realm) -> Vec<String> {
        let dom = realm.dom();
        let is_reachable =
            |name: &String| !folds_case(&dom, self.0) || !name.contains(|own: char| own.is_ascii_uppercase());
        dom.attributes(self.0).map(|(name, _)| names::qualified(name)).filter(is_reachable).collect()
    }

    pub fn property(&self, realm: &Realm, key: Key) -> Option<NodeId> {
        match key {
            Key::Index(index) => {
                let name = realm.dom().attributes(self.0).nth(index)?.0.clone();
                node_for(realm, self.0, &name)
            }
            Key::Name(name) => self.names(realm).contains(&name).then(|| node_named(realm, self.0, name))?,
        }
    }
}

/// The attribute with this qualified name, which is put in lower case if the element calls for that.
fn find<'a>(dom: &'a Dom, element: NodeId, name: &mut str) -> Option<(&'a QualName, &'a str)> {
    if folds_case(dom, element) {
        name.make_ascii_lowercase();
    }
    dom.attributes(element).find(|(own, _)| has_qualified_name(own, name))
}

fn expanded((Nullable(namespace), local): Namespaced) -> QualName {
    QualName::new(None, namespace.unwrap_or_default().into(), local.into())
}

fn find_namespaced(dom: &Dom, element: NodeId, (Nullable(namespace), local): Namespaced) -> Option<&str> {
    let namespace = namespace.unwrap_or_default();
    dom.attributes(element).find(|(name, _)| *name.ns == *namespace && *name.local == *local).map(|(_, value)| value)
}

/// <https://dom.spec.whatwg.org/#dom-element-setattribute>
fn set_attribute(realm: &Realm, element: NodeId, (mut name, value): (String, String)) -> Result<()> {
    names::check_attribute_name(&name)?;
    let existing = find(&realm.dom(), element, &mut name).map(|(name, _)| name.clone());
    store(realm, element, existing.unwrap_or_else(|| plain_name(name)), &value)
}

fn store(realm: &Realm, element: NodeId, name: QualName, value: &str) -> Result<()> {
    check_room(&realm.dom(), element, &name)?;
    realm.edit(|dom| dom.set_attribute(element, name, value))
}

fn check_room(dom: &Dom, element: NodeId, name: &QualName) -> Result<()> {
    if dom.attributes(element).len() >= MAX_ATTRIBUTES && dom.attributes(element).all(|(own, _)| own != name) {
        return Err(Exception::dom(c"QuotaExceededError", "The element has too many attributes."));
    }
    Ok(())
}

fn remove_attribute(realm: &Realm, element: NodeId, mut name: String) -> Result<()> {
    let existing = find(&realm.dom(), element, &mut name).map(|(name, _)| name.clone());
    existing.map_or(Ok(()), |name| realm.edit(|dom| dom.remove_attribute(element, &name)))
}

/// <https://dom.spec.whatwg.org/#dom-element-toggleattribute>
fn toggle_attribute(realm: &Realm, element: NodeId, (mut name, force): (String, Value)) -> Result<bool> {
    names::check_attribute_name(&name)?;
    let has = find(&realm.dom(), element, &mut name).is_some();
    let wanted = if force.is_undefined() { !has } else { force.to_bool() };
    match (has, wanted) {
        (false, true) => set_attribute(realm, element, (name, String::new()))?,
        (true, false) => remove_attribute(realm, element, name)?,
        _ => {}
    }
    Ok(wanted)
}

fn node_for(realm: &Realm, element: NodeId, name: &QualName) -> Option<NodeId> {
    realm.tree.borrow_mut().attribute_node(element, name)
}

fn node_named(realm: &Realm, element: NodeId, mut name: String) -> Option<NodeId> {
    let name = find(&realm.dom(), element, &mut name)?.0.clone();
    node_for(realm, element, &name)
}

/// <https://dom.spec.whatwg.org/#concept-element-attributes-set>
fn set_node(realm: &Realm, element: NodeId, node: NodeId) -> Result<Option<NodeId>> {
    let (element, node) = (of_kind(realm, element, NodeKind::Element)?, of_kind(realm, node, NodeKind::Attribute)?);
    let dom = realm.dom();
    match dom.owner_element(node) {
        Some(owner) if owner == element => return Ok(Some(node)),
        Some(_) => return Err(Exception::dom(c"InUseAttributeError", "The attribute belongs to another element.")),
        None => dom.attribute_parts(node).map_or(Ok(()), |(name, _)| check_room(&dom, element, name))?,
    }
    drop(dom);
    realm.edit(|dom| dom.set_attribute_node(element, node))
}

fn remove_node(realm: &Realm, element: NodeId, node: Option<NodeId>) -> Result<NodeId> {
    let node = node.filter(|&node| realm.dom().owner_element(node) == Some(element));
    let node = node.ok_or_else(|| Exception::dom(c"NotFoundError", "The element has no such attribute."))?;
    realm.edit(|dom| dom.adopt(node, dom.document_of(element))).map(|()| node)
}
