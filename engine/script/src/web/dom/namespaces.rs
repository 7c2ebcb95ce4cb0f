//! What prefixes mean at a node. <https://dom.spec.whatwg.org/#locate-a-namespace>

use gleaner_dom::{Dom, NodeId, NodeKind, Tree, ns};

use super::arguments::Nullable;
use crate::bridge::Table;
use crate::quickjs::Value;

pub fn define(table: &mut Table) {
    let mut node = table.on::<NodeId>();
    node.method("lookupNamespaceURI", |realm, node, Nullable::<String>(prefix)| {
        namespace_of(&realm.dom(), node, &prefix.unwrap_or_default()).map(Value::string)
    });
    node.method("isDefaultNamespace", |realm, node, Nullable::<String>(namespace)| {
        namespace_of(&realm.dom(), node, "").unwrap_or_default() == namespace.unwrap_or_default()
    });
    node.method("lookupPrefix", |realm, node, Nullable::<String>(namespace)| {
        let (dom, namespace) = (realm.dom(), namespace.filter(|namespace| !namespace.is_empty())?);
        let found =
            bindings(&dom, nearest_element(&dom, node)?).find(|&(prefix, own)| own == namespace && !prefix.is_empty());
        found.map(|(prefix, _)| Value::string(prefix))
    });
}

fn nearest_element(dom: &Dom, node: NodeId) -> Option<NodeId> {
    match dom.kind(node) {
        NodeKind::Element => Some(node),
        NodeKind::Document => dom.document_element(node),
        NodeKind::Attribute => dom.owner_element(node),
        _ => dom.parent(node).filter(|&parent| dom.is_element(parent)),
    }
}

/// Prefixes with their namespaces, nearest first. The default namespace has an empty prefix.
fn bindings(dom: &Dom, element: NodeId) -> impl Iterator<Item = (&str, &str)> {
    dom.lineage(element).flat_map(|element| {
        let own = dom.name(element).filter(|name| name.ns != ns!());
        let declared = dom.attributes(element).filter(|(name, _)| name.ns == ns!(xmlns));
        let declared = declared.map(|(name, value)| (if &*name.local == "xmlns" { "" } else { &*name.local }, value));
        own.map(|name| (name.prefix.as_deref().unwrap_or_default(), &*name.ns)).into_iter().chain(declared)
    })
}

fn namespace_of<'a>(dom: &'a Dom, node: NodeId, prefix: &str) -> Option<&'a str> {
    let reserved = [("xml", "http://www.w3.org/XML/1998/namespace"), ("xmlns", "http://www.w3.org/2000/xmlns/")];
    let (_, namespace) =
        reserved.into_iter().chain(bindings(dom, nearest_element(dom, node)?)).find(|&(own, _)| own == prefix)?;
    Some(namespace).filter(|namespace| !namespace.is_empty())
}
