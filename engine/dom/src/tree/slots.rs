//! Which slot shows each child of a shadow host, and which slots a change concerns.
//! <https://dom.spec.whatwg.org/#finding-slots-and-slotables>

use html5ever::{QualName, local_name, ns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, Dom, NodeId, Tree};

#[derive(Clone, Default)]
pub(super) struct Slots {
    /// Whether a `slot` element was ever made. Most pages have none to watch.
    pub are_in_use: bool,
    /// What `assign` gave each slot. A node counts only where `given_to` agrees.
    given: FxHashMap<NodeId, Vec<NodeId>>,
    given_to: FxHashMap<NodeId, NodeId>,
}

/// How things stood before a change.
pub(super) enum Watch {
    /// A child of a host, and its slot.
    Child(NodeId, Option<NodeId>),
    /// A shadow root, and all its assignments.
    Root(NodeId, Vec<(NodeId, NodeId)>),
}

impl Dom {
    /// Each child of `host` that a slot takes, with that slot. Those of one slot are in the order that it shows them.
    pub fn slot_assignments(&self, host: NodeId) -> Vec<(NodeId, NodeId)> {
        let Some(root) = self.shadow_root(host) else { return Vec::new() };
        if self.assigns_by_hand(root) {
            let given = self.slots_in(root).flat_map(|slot| self.given_nodes(slot).map(move |node| (node, slot)));
            return given.filter(|&(node, _)| self.parent(node) == Some(host)).collect();
        }
        let mut slots: FxHashMap<&str, NodeId> = FxHashMap::default();
        for slot in self.slots_in(root) {
            slots.entry(self.slot_name(slot)).or_insert(slot);
        }
        self.children(host).filter_map(|child| Some((child, *slots.get(self.wanted_slot(child)?)?))).collect()
    }

    /// The slot that shows the node, if its parent is a shadow host.
    #[inline]
    pub fn assigned_slot(&self, node: NodeId) -> Option<NodeId> {
        let root = self.shadow_root(self.parent(node)?)?;
        if self.assigns_by_hand(root) {
            return self.slots.given_to.get(&node).copied().filter(|&slot| self.root(slot) == root);
        }
        let name = self.wanted_slot(node)?;
        self.slots_in(root).find(|&slot| self.slot_name(slot) == name)
    }

    /// The nodes that a slot shows in place of its own children.
    pub fn assigned_nodes(&self, slot: NodeId) -> Vec<NodeId> {
        let assignments = self.host(self.root(slot)).map(|host| self.slot_assignments(host)).unwrap_or_default();
        assignments.into_iter().filter(|&(_, own)| own == slot).map(|(node, _)| node).collect()
    }

    /// <https://dom.spec.whatwg.org/#find-flattened-slotables>
    pub fn flattened_nodes(&self, slot: NodeId) -> Vec<NodeId> {
        let (mut found, mut pending) = (Vec::new(), vec![slot]);
        while let Some(node) = pending.pop() {
            if !self.is(node, &local_name!("slot")) || self.host(self.root(node)).is_none() {
                found.extend(Some(node).filter(|&node| node != slot));
                continue;
            }
            let mut own = self.assigned_nodes(node);
            if own.is_empty() {
                own.extend(self.children(node).filter(|&child| self.wanted_slot(child).is_some()));
            }
            pending.extend(own.into_iter().rev());
        }
        found
    }

    /// <https://html.spec.whatwg.org/#dom-slot-assign>
    pub fn assign_to_slot(&mut self, slot: NodeId, mut nodes: Vec<NodeId>) {
        let mut seen = FxHashSet::default();
        nodes.retain(|&node| seen.insert(node));
        let mut roots: Vec<_> = match self.journal {
            Some(_) => nodes
                .iter()
                .filter_map(|node| self.slots.given_to.get(node))
                .chain([&slot])
                .map(|&own| self.root(own))
                .collect(),
            None => Vec::new(),
        };
        roots.sort_unstable();
        roots.dedup();
        let watches: Vec<_> = roots.into_iter().map(|root| self.watch_root(root)).collect();
        for node in self.given_nodes(slot).collect::<Vec<_>>() {
            self.slots.given_to.remove(&node);
        }
        self.slots.given_to.extend(nodes.iter().map(|&node| (node, slot)));
        self.slots.given.insert(slot, nodes);
        self.version += 1;
        self.note_content_change(slot);
        watches.into_iter().for_each(|watch| self.signal_slot_changes(watch));
    }

    /// Each slot that was given nodes by hand, with those nodes.
    pub(crate) fn manual_assignments(&self) -> impl Iterator<Item = (NodeId, Vec<NodeId>)> {
        self.slots.given.keys().map(|&slot| (slot, self.given_nodes(slot).collect()))
    }

    fn given_nodes(&self, slot: NodeId) -> impl Iterator<Item = NodeId> {
        let given = self.slots.given.get(&slot).into_iter().flatten().copied();
        given.filter(move |node| self.slots.given_to.get(node) == Some(&slot))
    }

    fn assigns_by_hand(&self, root: NodeId) -> bool {
        self.shadow_init(root).is_some_and(|init| init.manual_slots)
    }

    fn slots_in(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        self.subtree(root).filter(|&node| self.is(node, &local_name!("slot")))
    }

    fn slot_name(&self, slot: NodeId) -> &str {
        self.attribute(slot, &local_name!("name")).unwrap_or_default()
    }

    /// `None` for a node that no slot can take.
    fn wanted_slot(&self, node: NodeId) -> Option<&str> {
        let is_slottable = self.is_element(node) || self.text(node).is_some();
        is_slottable.then(|| self.attribute(node, &local_name!("slot")).unwrap_or_default())
    }

    #[inline]
    pub(super) fn is_watching_slots(&self) -> bool {
        self.slots.are_in_use && self.journal.is_some()
    }

    /// Call before an attribute is set or removed.
    #[inline]
    pub(super) fn watch_attribute(&self, element: NodeId, name: &QualName) -> Option<Watch> {
        match name.local {
            _ if !self.is_watching_slots() || name.ns != ns!() => None,
            local_name!("slot") => Some(Watch::Child(element, self.assigned_slot(element))),
            local_name!("name") if self.is(element, &local_name!("slot")) => self.watch_root(self.root(element)),
            _ => None,
        }
    }

    /// Call before these nodes enter or leave `parent`.
    pub(super) fn watch_splice(&mut self, parent: NodeId, added: &[NodeId], removed: &[NodeId]) -> Option<Watch> {
        self.signal_slots_of(removed);
        let root = self.root(parent);
        let host = self.host(root)?;
        if self.is(parent, &local_name!("slot")) && self.assigned_nodes(parent).is_empty() {
            self.record(|| Change::Slot(parent));
        }
        self.first_child(host)?;
        added.iter().chain(removed).find_map(|&node| self.slots_in(node).next())?;
        self.watch_root(root)
    }

    fn watch_root(&self, root: NodeId) -> Option<Watch> {
        Some(Watch::Root(root, self.slot_assignments(self.host(root)?)))
    }

    /// For nodes that have just entered their parent, or are about to leave it.
    pub(super) fn signal_slots_of(&mut self, nodes: &[NodeId]) {
        for &node in nodes {
            if let Some(slot) = self.assigned_slot(node) {
                self.record(|| Change::Slot(slot));
            }
        }
    }

    /// Records each slot whose nodes are no longer what they were.
    #[inline]
    pub(super) fn signal_slot_changes(&mut self, watch: Option<Watch>) {
        let changed = match watch {
            None => return,
            Some(Watch::Child(node, before)) => match self.assigned_slot(node) {
                now if now == before => return,
                now => before.into_iter().chain(now).collect(),
            },
            Some(Watch::Root(root, before)) => self.changed_slots(root, &before),
        };
        changed.into_iter().for_each(|slot| self.record(|| Change::Slot(slot)));
    }

    fn changed_slots(&self, root: NodeId, before: &[(NodeId, NodeId)]) -> Vec<NodeId> {
        let now = self.host(root).map(|host| self.slot_assignments(host)).unwrap_or_default();
        let mut lists: FxHashMap<NodeId, [Vec<NodeId>; 2]> = FxHashMap::default();
        for (side, assignments) in [before, &now].into_iter().enumerate() {
            assignments.iter().for_each(|&(node, slot)| lists.entry(slot).or_default()[side].push(node));
        }
        let slots = self.slots_in(root).chain(before.iter().map(|&(_, slot)| slot));
        slots.filter(|slot| lists.remove(slot).is_some_and(|[before, now]| before != now)).collect()
    }
}
