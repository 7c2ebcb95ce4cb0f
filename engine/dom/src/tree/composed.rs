//! The tree as it is shown: shadow trees in place of their hosts' children, and those children in their slots.

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Dom, NodeId, Tree};

/// The links of the composed tree. Shadow roots are not in it, nor children that no slot takes.
#[derive(Clone)]
pub struct Composed(Vec<Links>);

#[derive(Clone, Copy, Default)]
struct Links {
    parent: Option<NodeId>,
    first_child: Option<NodeId>,
    next_sibling: Option<NodeId>,
}

impl Composed {
    /// Composes the tab's document, and those of a live tab's frames, each on its own.
    pub fn new(dom: &Dom) -> Composed {
        let mut links = vec![Links::default(); dom.node_count()];
        let mut assigned: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        let mut pending = Vec::from_iter(dom.shown_documents());
        while let Some(parent) = pending.pop() {
            let start = pending.len();
            if let Some(root) = dom.shadow_root(parent) {
                for (child, slot) in dom.slot_assignments(parent) {
                    assigned.entry(slot).or_default().push(child);
                }
                pending.extend(dom.children(root));
            } else if let Some(nodes) = dom.is(parent, &local_name!("slot")).then(|| assigned.remove(&parent)).flatten()
            {
                pending.extend(nodes);
            } else {
                pending.extend(dom.children(parent));
            }
            links[parent.index()].first_child = pending.get(start).copied();
            for (place, child) in pending.iter().enumerate().skip(start) {
                links[child.index()].parent = Some(parent);
                links[child.index()].next_sibling = pending.get(place + 1).copied();
            }
        }
        Composed(links)
    }

    /// Takes these nodes out, with all that is under them.
    pub(crate) fn prune(&mut self, nodes: &[NodeId]) {
        let parents = FxHashSet::from_iter(nodes.iter().filter_map(|node| self.0[node.index()].parent.take()));
        for parent in parents {
            let kept = Vec::from_iter(self.children(parent).filter(|&child| self.parent(child).is_some()));
            self.0[parent.index()].first_child = kept.first().copied();
            for (place, child) in kept.iter().enumerate() {
                self.0[child.index()].next_sibling = kept.get(place + 1).copied();
            }
        }
        nodes.iter().for_each(|node| self.0[node.index()].next_sibling = None);
    }

    /// The memory that the links take.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Tree for Composed {
    #[inline]
    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.0[node.index()].parent
    }

    #[inline]
    fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.0[node.index()].first_child
    }

    #[inline]
    fn next_sibling(&self, node: NodeId) -> Option<NodeId> {
        self.0[node.index()].next_sibling
    }
}
