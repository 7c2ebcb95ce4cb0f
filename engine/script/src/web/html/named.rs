//! `document.login.user`: nodes whose properties are other nodes.
//! <https://html.spec.whatwg.org/#dom-document-nameditem> and <https://html.spec.whatwg.org/#dom-form-nameditem>

use gleaner_dom::{NodeId, local_name};

use super::members;
use crate::bridge::IntoJs;
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;
use crate::web::dom::{Collection, Source};

pub fn has_named_properties(interface: &str) -> bool {
    matches!(interface, "HTMLDocument" | "HTMLFormElement" | "HTMLSelectElement")
}

pub fn node_property(realm: &Realm, node: NodeId, key: Key) -> Result<Option<Value>> {
    let tag = realm.dom().tag(node).cloned();
    let mut found = match (&tag, &key) {
        (Some(_), &Key::Index(index)) => {
            among(realm, members(realm, node)?, |nodes| Vec::from_iter(nodes.get(index).copied()))
        }
        (Some(local_name!("form")), Key::Name(name)) => {
            let controls = among(realm, members(realm, node)?, |nodes| named(realm, nodes, name, true));
            if controls.len() > 1 {
                let arguments = [realm.wrap(node)?, Value::string(name)?];
                return realm.call_library("html/control_lists.js", "radioList", &arguments).map(Some);
            }
            if controls.is_empty() { tagged(realm, node, "img", name, true)? } else { controls }
        }
        (None, Key::Name(name)) => {
            [tagged(realm, node, "form", name, false)?, tagged(realm, node, "img", name, false)?].concat()
        }
        _ => Vec::new(),
    };
    if found.len() > 1 {
        Collection::fixed(realm, found).map(Some)
    } else {
        found.pop().map(|node| node.into_js(realm)).transpose()
    }
}

/// `select[index] = option`. A form ignores the like. False for any other node.
pub fn set_member(realm: &Realm, node: NodeId, index: usize, value: &Value) -> Result<bool> {
    let tag = realm.dom().tag(node).cloned();
    if tag == Some(local_name!("select")) {
        let arguments = [realm.wrap(node)?, index.into_js(realm)?, value.clone()];
        realm.call_library("html/control_lists.js", "setOption", &arguments)?;
    }
    Ok(tag.is_some())
}

/// Libraries look for names that are not there all the time, so the candidates are kept in a live collection.
fn tagged(realm: &Realm, root: NodeId, tag: &'static str, name: &str, takes_ids: bool) -> Result<Vec<NodeId>> {
    let list =
        realm.same_object(root, tag, || Collection::live(realm, "NodeList", root, Source::Tag(tag.to_owned())))?;
    Ok(among(realm, list, |nodes| named(realm, nodes, name, takes_ids)))
}

fn among(realm: &Realm, list: Value, pick: impl FnOnce(&[NodeId]) -> Vec<NodeId>) -> Vec<NodeId> {
    list.data::<Collection>().map(|list| pick(&list.nodes(realm))).unwrap_or_default()
}

fn named(realm: &Realm, nodes: &[NodeId], name: &str, takes_ids: bool) -> Vec<NodeId> {
    let dom = realm.dom();
    let has = |node, attribute| !name.is_empty() && dom.attribute(node, &attribute) == Some(name);
    nodes
        .iter()
        .copied()
        .filter(|&node| has(node, local_name!("name")) || takes_ids && has(node, local_name!("id")))
        .collect()
}
