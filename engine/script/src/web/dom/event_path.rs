//! The way that an event takes through the tree. <https://dom.spec.whatwg.org/#concept-event-dispatch>

use std::iter::successors;

use gleaner_dom::{Dom, NodeId};

use crate::bridge::{IntoJs, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

// What a stop may be. `js/dom/event.js` reads the same bits.
const IS_CLOSED_ROOT: i32 = 1;
const IS_SLOT_IN_CLOSED_TREE: i32 = 2;
const IS_IN_SHADOW_TREE: i32 = 4;

/// A node on an event's path, with the event's targets as they are seen from there.
#[derive(Clone, Copy)]
struct Stop {
    node: NodeId,
    target: NodeId,
    related: Option<NodeId>,
    flags: i32,
}

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("eventPath", |realm, _, arguments| event_path(realm, arguments));
    host.method("isAttributeOnPath", |realm, _, (target, name): (Value, String)| {
        let dom = realm.dom();
        let has_it = |stop: &Stop| dom.attribute_named(stop.node, &name).is_some();
        node_of(&target).is_some_and(|node| stops(&dom, node, false, None).iter().any(has_it))
    });
    host.method("isInShadowTree", |realm, _, value: Value| {
        node_of(&value).is_some_and(|node| realm.dom().host(realm.dom().root(node)).is_some())
    });
    host.method("outsideShadows", |realm, _, value: Value| {
        let outside = node_of(&value).map(|node| retarget(&realm.dom(), node, realm.document()));
        outside.map_or(Ok(value), |node| realm.wrap(node))
    });
}

fn node_of(value: &Value) -> Option<NodeId> {
    value.as_handle().map(NodeId::from_index)
}

fn event_path(
    realm: &Realm,
    (target, is_composed, related, reaches_window): (NodeId, bool, Value, bool),
) -> Result<Vec<Value>> {
    let stops = stops(&realm.dom(), target, is_composed, node_of(&related));
    let entry = |current: Value, stop: &Stop| {
        let related = stop.related.map_or_else(|| Ok(related.clone()), |node| realm.wrap(node))?;
        Value::array(vec![current, realm.wrap(stop.target)?, related, stop.flags.into_js(realm)?])
    };
    let mut path = stops.iter().map(|stop| entry(realm.wrap(stop.node)?, stop)).collect::<Result<Vec<_>>>()?;
    if let Some(last) = stops.last().filter(|last| reaches_window && realm.dom().has_window(last.node)) {
        path.push(entry(realm.in_realm_of(last.node, |_| Value::global()), last)?);
    }
    Ok(path)
}

fn stops(dom: &Dom, first: NodeId, is_composed: bool, related: Option<NodeId>) -> Vec<Stop> {
    let related_from = |viewer| related.map(|related| retarget(dom, related, viewer));
    let is_closed = |root| dom.shadow_init(root).is_some_and(|init| init.closed);
    let first_root = dom.root(first);
    let mut stop = Stop { node: first, target: first, related: related_from(first), flags: 0 };
    if stop.related == Some(first) && related != Some(first) {
        return Vec::new();
    }
    let (mut stops, mut root, mut target_root) = (Vec::new(), first_root, first_root);
    loop {
        stop.flags |= if dom.host(root).is_some() { IS_IN_SHADOW_TREE } else { 0 };
        stop.flags |= if is_closed(stop.node) { IS_CLOSED_ROOT } else { 0 };
        stops.push(stop);
        let (node, slot) = (stop.node, dom.assigned_slot(stop.node));
        let Some(next) = slot.or_else(|| dom.parent_or_host(node)).filter(|_| is_composed || node != first_root) else {
            return stops;
        };
        (stop.node, stop.flags) = (next, 0);
        if slot.is_some() || node == root {
            (root, stop.related) = (dom.root(next), related_from(next));
        }
        if slot.is_some() && is_closed(root) {
            stop.flags = IS_SLOT_IN_CLOSED_TREE;
        }
        if node == target_root {
            if stop.related == Some(next) {
                return stops;
            }
            (stop.target, target_root) = (next, root);
        }
    }
}

/// What `node` looks like from where `viewer` is. <https://dom.spec.whatwg.org/#retarget>
pub fn retarget(dom: &Dom, mut node: NodeId, viewer: NodeId) -> NodeId {
    let encloses_viewer = |root| successors(Some(viewer), |&node| dom.parent_or_host(node)).any(|above| above == root);
    while let Some(host) = Some(dom.root(node)).filter(|&root| !encloses_viewer(root)).and_then(|root| dom.host(root)) {
        node = host;
    }
    node
}
