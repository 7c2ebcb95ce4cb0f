//! Walks over a tree, without recursion or a stack.

use std::iter::successors;

use super::NodeId;

/// Nodes linked as a tree: a [`Dom`](super::Dom) as authored, or a [`Page`](crate::Page) as shown.
pub trait Tree: Sized {
    /// The node's parent.
    fn parent(&self, node: NodeId) -> Option<NodeId>;

    /// The first of the node's children.
    fn first_child(&self, node: NodeId) -> Option<NodeId>;

    /// The child of the same parent that comes just after the node.
    fn next_sibling(&self, node: NodeId) -> Option<NodeId>;

    /// The node's children, in order.
    #[inline]
    fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.first_child(node), |&child| self.next_sibling(child))
    }

    /// The node's parent, its parent, and so on.
    #[inline]
    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self.parent(node), |&ancestor| self.parent(ancestor))
    }

    /// The node, then its ancestors.
    #[inline]
    fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(node), |&node| self.parent(node))
    }

    /// `root` and all under it, in tree order.
    #[inline]
    fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(root), move |&node| self.following(node, root))
    }

    /// The node after `node` in tree order, within `root`.
    #[inline]
    fn following(&self, node: NodeId, root: NodeId) -> Option<NodeId> {
        self.first_child(node).or_else(|| self.after_subtree(node, root))
    }

    /// The first node after all of `node`'s descendants, within `root`.
    #[inline]
    fn after_subtree(&self, mut node: NodeId, root: NodeId) -> Option<NodeId> {
        while node != root {
            if let Some(sibling) = self.next_sibling(node) {
                return Some(sibling);
            }
            node = self.parent(node)?;
        }
        None
    }

    /// Opens and closes `root` and each node under it.
    fn walk(&self, root: NodeId) -> Walk<'_, Self> {
        Walk { tree: self, root, next: Some(Edge::Open(root)), opened: root }
    }
}

/// A step of a [`Walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Before the node's children.
    Open(NodeId),
    /// After them.
    Close(NodeId),
}

/// See [`Tree::walk`].
pub struct Walk<'a, T> {
    tree: &'a T,
    root: NodeId,
    next: Option<Edge>,
    opened: NodeId,
}

impl<T: Tree> Walk<'_, T> {
    /// Call just after an [`Edge::Open`]: the next step closes that node.
    #[inline]
    pub fn skip_children(&mut self) {
        self.next = Some(Edge::Close(self.opened));
    }

    /// Call just after an [`Edge::Open`]: the walk goes on after that node, and does not close it.
    #[inline]
    pub fn skip_node(&mut self) {
        self.next = self.after(self.opened);
    }

    #[inline]
    fn after(&self, node: NodeId) -> Option<Edge> {
        if node == self.root {
            return None;
        }
        self.tree.next_sibling(node).map(Edge::Open).or_else(|| self.tree.parent(node).map(Edge::Close))
    }
}

impl<T: Tree> Iterator for Walk<'_, T> {
    type Item = Edge;

    #[inline]
    fn next(&mut self) -> Option<Edge> {
        let edge = self.next?;
        self.next = match edge {
            Edge::Open(node) => {
                self.opened = node;
                Some(self.tree.first_child(node).map_or(Edge::Close(node), Edge::Open))
            }
            Edge::Close(node) => self.after(node),
        };
        Some(edge)
    }
}
