//! Finding elements by id, through an index that is built on first use.

use html5ever::local_name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Dom, NodeId, Tree};

/// The elements that have had each id. Entries are checked when they are used, so removal costs nothing.
pub(super) type IdIndex = FxHashMap<Box<str>, SmallVec<[NodeId; 2]>>;

impl Dom {
    /// The first element under `root` that has this id.
    pub fn element_by_id(&mut self, root: NodeId, id: &str) -> Option<NodeId> {
        if self.ids.is_none() {
            self.ids = Some(IdIndex::default());
            (0..self.nodes.len()).for_each(|index| self.index_id(NodeId::from_index(index)));
        }
        let has_id = |&node: &NodeId| self.attribute(node, &local_name!("id")) == Some(id);
        let candidates = self.ids.as_ref()?.get(id)?;
        if let [only] = candidates[..] {
            return Some(only).filter(|node| has_id(node) && self.ancestors(*node).any(|above| above == root));
        }
        self.subtree(root).skip(1).find(has_id)
    }

    #[inline]
    pub(super) fn index_id(&mut self, element: NodeId) {
        let Some(mut ids) = self.ids.take() else { return };
        if let Some(id) = self.attribute(element, &local_name!("id")).filter(|id| !id.is_empty()) {
            let elements = ids.entry(id.into()).or_default();
            // Two are enough to know that the tree must be searched.
            if elements.len() < 2 && !elements.contains(&element) {
                elements.push(element);
            }
        }
        self.ids = Some(ids);
    }
}
