//! What the library asks about nodes, where a page's own properties, such as a form's controls, could be in the way.

use gleaner_dom::{NodeId, local_name};

use crate::bridge::Table;
use crate::quickjs::Value;
use crate::web::cssom;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("isElement", |realm, _, node: NodeId| realm.dom().is_element(node));
    host.method("isTag", |realm, _, (node, tag): (NodeId, String)| {
        realm.dom().tag(node).is_some_and(|own| **own == tag)
    });
    host.method("isConnected", |realm, _, node: NodeId| realm.dom().is_connected(node));
    host.method("isVisible", |realm, _, node: NodeId| cssom::is_visible(realm, node));
    host.method("isDisabledControl", |realm, _, node: NodeId| {
        let dom = realm.dom();
        let is_control = !matches!(dom.control_type(node), "" | "fieldset" | "output") || dom.is_form_associated(node);
        is_control && dom.is_disabled(node) || dom.is(node, &local_name!("option")) && dom.is_option_disabled(node)
    });
    host.method("controlType", |realm, _, node: NodeId| realm.dom().control_type(node));
    host.method("value", |realm, _, control: NodeId| realm.dom().value(control));
    host.method("shadowRoot", |realm, _, element: NodeId| realm.dom().shadow_root(element));
    host.method("lineage", |realm, _, element: NodeId| {
        let dom = realm.dom();
        let nodes = std::iter::successors(Some(element), |&node| dom.assigned_slot(node).or(dom.parent_or_host(node)));
        nodes.filter(|&node| dom.is_element(node)).collect::<Vec<_>>()
    });
}
