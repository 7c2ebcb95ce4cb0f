//! <https://dom.spec.whatwg.org/#interface-element>

use gleaner_dom::parse::MAX_ATTRIBUTES;
use gleaner_dom::{Dom, NodeId, QualName};

use super::names::{self, folds_case, has_qualified_name};
use super::{TokenList, markup, mixins, plain_name, query, shadow};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::{cssom, html};

pub fn define(table: &mut Table) {
    table.include("ParentNode", mixins::define_parent_node);
    table.include("ChildNode", mixins::define_child_node);
    table.include("Finders", query::define_finders);
    define_attributes(table);
    markup::define_element(table);
    shadow::define_host(table);
    cssom::define_geometry(table);
    html::reflect_all(
        table,
        "id className slot role? ariaLabel? ariaHidden? ariaExpanded? ariaSelected? ariaDisabled?",
    );
    TokenList::reflect(table, "classList", "class");
    TokenList::reflect(table, "part", "part");
    let mut element = table.on::<NodeId>();
    let part = |realm: &Realm, element, part: fn(&QualName) -> Option<&str>| {
        realm.dom().name(element).and_then(part).filter(|part| !part.is_empty()).map(Value::string)
    };
    element.getter("namespaceURI", move |realm, element| part(realm, element, |name| Some(&name.ns)));
    element.getter("prefix", move |realm, element| part(realm, element, |name| name.prefix.as_deref()));
    element.getter("localName", move |realm, element| part(realm, element, |name| Some(&name.local)));
    element.getter("tagName", |realm, element| names::tag_name(&realm.dom(), element));
    element.method("matches", query::matches);
    element.method("webkitMatchesSelector", query::matches);
    element.method("closest", query::closest);
    // A press ends where it began, so capturing the pointer changes nothing.
    element.method("hasPointerCapture", |_, _, ()| false);
    for name in ["setPointerCapture", "releasePointerCapture"] {
        element.method(name, |_, _, ()| ());
    }
}

fn define_attributes(table: &mut Table) {
    let methods =
        &["getAttributeNode", "getAttributeNodeNS", "setAttributeNode", "setAttributeNodeNS", "removeAttributeNode"];
    table.in_library("dom/attributes.js", &["attributes"], methods);
    let mut element = table.on::<NodeId>();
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
    element.method("setAttributeNS", |realm, element, (namespace, name, value): (Option<String>, String, String)| {
        store(realm, element, names::extract(namespace, &name, names::check_attribute_name)?, &value)
    });
    element.method("removeAttributeNS", |realm, element, (namespace, local): (Option<String>, String)| {
        let name = QualName::new(None, namespace.unwrap_or_default().into(), local.into());
        realm.edit(|dom| dom.remove_attribute(element, &name))
    });
}

/// The attribute with this qualified name, which is put in lower case if the element calls for that.
fn find<'a>(dom: &'a Dom, element: NodeId, name: &mut str) -> Option<(&'a QualName, &'a str)> {
    if folds_case(dom, element) {
        name.make_ascii_lowercase();
    }
    dom.attributes(element).find(|(own, _)| has_qualified_name(own, name))
}

fn find_namespaced(dom: &Dom, element: NodeId, (namespace, local): (Option<String>, String)) -> Option<&str> {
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
    let is_full = |dom: &Dom| {
        dom.attributes(element).len() >= MAX_ATTRIBUTES && dom.attributes(element).all(|(own, _)| *own != name)
    };
    if is_full(&realm.dom()) {
        return Err(Exception::dom(c"QuotaExceededError", "The element has too many attributes."));
    }
    realm.edit(|dom| dom.set_attribute(element, name, value))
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
