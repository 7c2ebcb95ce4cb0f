//! `document.login.user`: nodes whose properties are other nodes.
//! <https://html.spec.whatwg.org/#dom-document-nameditem> and <https://html.spec.whatwg.org/#dom-form-nameditem>

use gleaner_dom::{NodeId, local_name};

use crate::bridge::IntoJs;
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;
use crate::web::dom::{Collection, Source};

pub fn has_named_properties(interface: &str) -> bool {
    matches!(interface, "HTMLDocument" | "HTMLFormElement" | "HTMLSelectElement")
}

pub fn node_property(realm: &Realm, node: NodeId, key: Key) -> Result<Option<Value>> {
    let tag = realm.dom().tag(node).cloned();
    let mut found: Vec<_> = match (tag, &key) {
        (Some(local_name!("select")), &Key::Index(index)) => realm.dom().options(node).skip(index).take(1).collect(),
        (Some(local_name!("form")), &Key::Index(index)) => {
            realm.dom().form_controls(node).skip(index).take(1).collect()
        }
        (Some(local_name!("form")), Key::Name(name)) => named(realm, node, "*", name)?,
        (None, Key::Name(name)) => [named(realm, node, "form", name)?, named(realm, node, "img", name)?].concat(),
        _ => Vec::new(),
    };
    if found.len() > 1 {
        Collection::fixed(realm, found).map(Some)
    } else {
        found.pop().map(|node| node.into_js(realm)).transpose()
    }
}

/// Libraries look for names that are not there all the time, so the candidates are kept in a live collection.
fn named(realm: &Realm, root: NodeId, tag: &'static str, name: &str) -> Result<Vec<NodeId>> {
    let list =
        realm.same_object(root, tag, || Collection::live(realm, "NodeList", root, Source::Tag(tag.to_owned())))?;
    let dom = realm.dom();
    let has = |node, attribute| dom.attribute(node, &attribute) == Some(name);
    let is_named = |&node: &NodeId| match tag {
        "*" => !dom.control_type(node).is_empty() && (has(node, local_name!("name")) || has(node, local_name!("id"))),
        _ => has(node, local_name!("name")),
    };
    Ok(list
        .data::<Collection>()
        .map(|list| list.nodes(realm).iter().copied().filter(is_named).collect())
        .unwrap_or_default())
}
