//! A parent's children by position, for scripts that count or index them while they change.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Dom, NodeId, Tree};

/// Fewer children than this are quicker to walk than to list.
const LEAST_LISTED: usize = 16;

/// Which children count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ChildKind {
    /// As in `childNodes`.
    Any,
    /// As in `children`.
    Element,
}

/// Made on first use. A change at either end keeps a list, and any other drops it.
pub(super) type ChildLists = FxHashMap<(NodeId, ChildKind), VecDeque<NodeId>>;

impl Dom {
    /// How many children of this kind `parent` has.
    pub fn count_children(&mut self, parent: NodeId, kind: ChildKind) -> usize {
        let listed = self.child_list(parent, kind).map(VecDeque::len);
        listed.unwrap_or_else(|| self.children_of_kind(parent, kind).count())
    }

    /// The one of them at `index`.
    pub fn child_at(&mut self, parent: NodeId, kind: ChildKind, index: usize) -> Option<NodeId> {
        let listed = self.child_list(parent, kind).map(|list| list.get(index).copied());
        listed.unwrap_or_else(|| self.children_of_kind(parent, kind).nth(index))
    }

    fn children_of_kind(&self, parent: NodeId, kind: ChildKind) -> impl Iterator<Item = NodeId> {
        self.children(parent).filter(move |&child| self.is_of_kind(child, kind))
    }

    fn is_of_kind(&self, node: NodeId, kind: ChildKind) -> bool {
        kind == ChildKind::Any || self.is_element(node)
    }

    fn child_list(&mut self, parent: NodeId, kind: ChildKind) -> Option<&VecDeque<NodeId>> {
        if !self.child_lists.contains_key(&(parent, kind)) {
            self.children(parent).nth(LEAST_LISTED)?;
            self.pin(parent);
            self.child_lists.insert((parent, kind), self.children_of_kind(parent, kind).collect());
        }
        self.child_lists.get(&(parent, kind))
    }

    /// Call it when `node` has just been linked under `parent`, or unlinked from there.
    #[inline]
    pub(super) fn update_child_lists(&mut self, parent: NodeId, node: NodeId) {
        if !self.child_lists.is_empty() {
            self.update_child_list(parent, node, ChildKind::Any);
            self.update_child_list(parent, node, ChildKind::Element);
        }
    }

    fn update_child_list(&mut self, parent: NodeId, node: NodeId, kind: ChildKind) {
        let (is_counted, is_added) = (self.is_of_kind(node, kind), self.parent(node).is_some());
        let (is_first, is_last) = (self.first_child(parent) == Some(node), self.last_child(parent) == Some(node));
        let Some(list) = self.child_lists.get_mut(&(parent, kind)).filter(|_| is_counted) else { return };
        match is_added {
            true if is_last => list.push_back(node),
            true if is_first => list.push_front(node),
            false if list.back() == Some(&node) => drop(list.pop_back()),
            false if list.front() == Some(&node) => drop(list.pop_front()),
            _ => drop(self.child_lists.remove(&(parent, kind))),
        }
    }
}

#[cfg(test)]
mod tests {
    use html5ever::{QualName, local_name, ns};

    use super::*;

    #[test]
    fn lists_follow_any_changes() {
        let (mut dom, mut random) = (Dom::default(), fastrand::Rng::with_seed(8));
        let element = |dom: &mut Dom| {
            dom.create_element(Dom::DOCUMENT, QualName::new(None, ns!(html), local_name!("p")), None::<(_, &str)>)
        };
        let parent = element(&mut dom);
        for _ in 0..3000 {
            let all = Vec::from_iter(dom.children(parent));
            let places = [all.first(), all.last(), None, all.get(random.usize(..=all.len()))];
            match (random.usize(..60) < all.len(), places[random.usize(..places.len())].copied()) {
                (true, Some(child)) => dom.remove(child),
                (_, next) => {
                    let node = if random.bool() { element(&mut dom) } else { dom.create_text(Dom::DOCUMENT, "pear") };
                    dom.insert(parent, node, next);
                }
            }
            let kind = [ChildKind::Any, ChildKind::Element][random.usize(..2)];
            let expected = Vec::from_iter(dom.children_of_kind(parent, kind));
            assert_eq!(dom.count_children(parent, kind), expected.len());
            assert_eq!(Vec::from_iter((0..).map_while(|index| dom.child_at(parent, kind, index))), expected);
        }
    }
}
