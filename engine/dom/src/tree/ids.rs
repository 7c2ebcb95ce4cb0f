//! Finding elements by id, through an index that is built on first use.

use html5ever::local_name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Dom, NodeId, Tree};

/// The elements that have had each id, or each name that the window answers to.
/// Entries are checked when they are used, so removal costs nothing.
pub(super) type IdIndex = FxHashMap<Box<str>, SmallVec<[NodeId; 2]>>;

impl Dom {
    /// The first element under `root` that has this id.
    pub fn element_by_id(&mut self, root: NodeId, id: &str) -> Option<NodeId> {
        self.build_id_index();
        let has_id = |&node: &NodeId| self.attribute(node, &local_name!("id")) == Some(id);
        let candidates = self.ids.as_ref()?.get(id)?;
        if let [only] = candidates[..] {
            return Some(only).filter(|node| has_id(node) && self.ancestors(*node).any(|above| above == root));
        }
        self.subtree(root).skip(1).find(has_id)
    }

    /// The elements that are a window's property of this name.
    /// <https://html.spec.whatwg.org/#dom-window-nameditem-filter>
    pub fn elements_named(&mut self, document: NodeId, name: &str) -> Vec<NodeId> {
        self.build_id_index();
        let is_named = |&node: &NodeId| self.index_keys(node).any(|key| key == name);
        match self.ids.as_ref().and_then(|ids| ids.get(name)).map_or(&[][..], |candidates| candidates) {
            few @ ([] | [_]) => {
                few.iter().copied().filter(|node| is_named(node) && self.root(*node) == document).collect()
            }
            _ => self.subtree(document).filter(is_named).collect(),
        }
    }

    fn build_id_index(&mut self) {
        if self.ids.is_none() {
            self.ids = Some(IdIndex::default());
            (0..self.nodes.len()).for_each(|index| self.index_id(NodeId::from_index(index)));
        }
    }

    #[inline]
    fn index_keys(&self, element: NodeId) -> impl Iterator<Item = &str> {
        let may_be_named = matches!(
            self.tag(element),
            Some(&local_name!("embed") | &local_name!("form") | &local_name!("img") | &local_name!("object"))
        );
        let name = may_be_named.then(|| self.attribute(element, &local_name!("name"))).flatten();
        self.attribute(element, &local_name!("id")).into_iter().chain(name).filter(|key| !key.is_empty())
    }

    #[inline]
    pub(super) fn index_id(&mut self, element: NodeId) {
        let Some(mut ids) = self.ids.take() else { return };
        for key in self.index_keys(element) {
            let elements = ids.entry(key.into()).or_default();
            // Two are enough to know that the tree must be searched.
            if elements.len() < 2 && !elements.contains(&element) {
                elements.push(element);
            }
        }
        self.ids = Some(ids);
    }
}
