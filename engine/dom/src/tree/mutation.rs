//! The one door through which nodes move. Each step is recorded as a [`Change`].

use smallvec::{SmallVec, smallvec};

use super::{Change, ChildChange, Data, Dom, Flags, NodeId, NodeKind, Tree};

type Nodes = SmallVec<[NodeId; 4]>;

/// Why the DOM standard refuses a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MutationError {
    /// A `HierarchyRequestError`.
    #[error("{0}")]
    Hierarchy(&'static str),
    /// A `NotFoundError`.
    #[error("The node is not a child of this node.")]
    NotAChild,
}

impl Dom {
    /// <https://dom.spec.whatwg.org/#concept-node-pre-insert>
    pub fn insert_before(&mut self, parent: NodeId, node: NodeId, next: Option<NodeId>) -> Result<(), MutationError> {
        self.check_insertion(parent, node, next, false)?;
        let next = if next == Some(node) { self.next_sibling(node) } else { next };
        self.insert(parent, node, next);
        Ok(())
    }

    /// <https://dom.spec.whatwg.org/#concept-node-replace>
    pub fn replace_child(&mut self, parent: NodeId, node: NodeId, old: NodeId) -> Result<(), MutationError> {
        self.check_insertion(parent, node, Some(old), true)?;
        if node == old {
            return self.insert_before(parent, node, Some(old));
        }
        let added = self.take_for_insertion(node);
        let next = self.next_sibling(old);
        self.splice(parent, added, smallvec![old], next);
        Ok(())
    }

    /// <https://dom.spec.whatwg.org/#dom-parentnode-replacechildren>
    pub fn replace_children(&mut self, parent: NodeId, node: NodeId) -> Result<(), MutationError> {
        self.check_insertion(parent, node, None, false)?;
        self.replace_all(parent, Some(node));
        Ok(())
    }

    /// Replaces the children of an element or fragment with one text node, or none if `text` is empty.
    pub fn replace_with_text(&mut self, parent: NodeId, text: &str) {
        let node = (!text.is_empty()).then(|| self.create_text(self.document_of(parent), text));
        self.replace_all(parent, node);
    }

    /// Takes the node out of its parent, if it has one.
    pub fn remove(&mut self, node: NodeId) {
        if let Some(parent) = self.parent(node) {
            self.splice(parent, Nodes::new(), smallvec![node], self.next_sibling(node));
        }
    }

    /// Moves a node within its tree, so that it keeps its state. <https://dom.spec.whatwg.org/#move>
    pub fn move_before(&mut self, parent: NodeId, node: NodeId, next: Option<NodeId>) -> Result<(), MutationError> {
        let top = |node| std::iter::successors(Some(node), |&node| self.parent_or_host(node)).last();
        if top(parent) != top(node) {
            return Err(MutationError::Hierarchy("A node can only be moved within its own tree."));
        }
        self.check_insertion(parent, node, next, false)?;
        let old_parent = self.parent(node).filter(|_| self.doctype(node).is_none());
        let old_parent = old_parent.ok_or(MutationError::Hierarchy("A node of this type cannot be moved."))?;
        let next = if next == Some(node) { self.next_sibling(node) } else { next };
        self.relink(old_parent, Nodes::new(), smallvec![node], self.next_sibling(node), |_, _, _| {});
        self.relink(parent, smallvec![node], Nodes::new(), next, |_, _, _| {});
        self.sheets_version += 1;
        let is_told = |&own: &NodeId| self.is_connected(own) && self.node(own).flags.has(Flags::REACTIVE);
        for element in self.subtree_through_shadows(node).filter(is_told).collect::<Vec<_>>() {
            self.record(|| Change::Moved(element));
        }
        Ok(())
    }

    /// Inserts without the standard's checks. `next`, if any, is a child of `parent`, and `node` not an ancestor.
    #[inline]
    pub(crate) fn insert(&mut self, parent: NodeId, node: NodeId, next: Option<NodeId>) {
        let added = self.take_for_insertion(node);
        self.splice(parent, added, Nodes::new(), next);
    }

    pub(super) fn replace_all(&mut self, parent: NodeId, node: Option<NodeId>) {
        if self.data(parent).is_some() || matches!(self.kind(parent), NodeKind::Doctype | NodeKind::Attribute) {
            return;
        }
        let added = node.map(|node| self.take_for_insertion(node)).unwrap_or_default();
        self.splice(parent, added, self.children(parent).collect(), None);
    }

    /// Frees the node, or a fragment's children, from where they are.
    #[inline]
    fn take_for_insertion(&mut self, node: NodeId) -> Nodes {
        if !matches!(self.kind(node), NodeKind::Fragment | NodeKind::ShadowRoot) {
            self.remove(node);
            return smallvec![node];
        }
        let children: Nodes = self.children(node).collect();
        self.splice(node, Nodes::new(), children.clone(), None);
        children
    }

    #[inline]
    fn splice(&mut self, parent: NodeId, added: Nodes, removed: Nodes, next: Option<NodeId>) {
        let (document, is_connected) = (self.document_of(parent), self.is_connected(parent));
        self.relink(parent, added, removed, next, |dom, node, is_added| {
            if dom.document_of(node) != document {
                dom.change_document(node, document);
            }
            dom.set_connected(node, is_added && is_connected);
        });
    }

    /// Changes a list of children. `settle` gets each node just after it has gone or come, and whether it has come.
    fn relink(
        &mut self,
        parent: NodeId,
        added: Nodes,
        removed: Nodes,
        next: Option<NodeId>,
        settle: impl Fn(&mut Dom, NodeId, bool),
    ) {
        if added.is_empty() && removed.is_empty() {
            return;
        }
        let watch = self.is_watching_slots().then(|| self.watch_splice(parent, &added, &removed));
        for &node in &removed {
            if self.is_tracking() {
                self.track_removal(parent, node);
            }
            self.unlink(node);
            settle(self, node, false);
        }
        if let Some(next) = next.filter(|_| self.is_tracking() && !added.is_empty()) {
            self.track_insertion(parent, next, added.len());
        }
        let previous = self.child_before(parent, next);
        for &node in &added {
            self.link(parent, node, next);
            settle(self, node, true);
        }
        if let Some(watch) = watch {
            self.signal_slots_of(&added);
            self.signal_slot_changes(watch);
        }
        self.structure_version += 1;
        self.note_content_change(parent);
        self.note_sheet_change(parent);
        self.record(|| Change::Children(ChildChange { parent, added, removed, previous, next }));
    }

    /// Tells a subtree, shadow trees included, whether it is in a document.
    #[inline]
    fn set_connected(&mut self, root: NodeId, is_connected: bool) {
        if self.is_connected(root) == is_connected {
            return;
        }
        let mut next = Some(root);
        while let Some(id) = next {
            let node = self.node_mut(id);
            node.flags.set(Flags::CONNECTED, is_connected);
            if node.flags.has(Flags::REACTIVE) {
                self.record(|| if is_connected { Change::Connected(id) } else { Change::Disconnected(id) });
                self.note_sheet_change(id);
            }
            if self.host(id).is_some() && self.scripted_sheets(id).is_some() {
                self.sheets_version += 1;
            }
            if !is_connected {
                self.focused.take_if(|focused| *focused == id);
                self.hovered.take_if(|hovered| *hovered == id);
            }
            next = self.following_through_shadows(id, root);
        }
    }

    /// The next node within `root` in shadow-including tree order.
    #[inline]
    pub fn following_through_shadows(&self, mut node: NodeId, root: NodeId) -> Option<NodeId> {
        if let Some(inner) = self.shadow_root(node).or_else(|| self.first_child(node)) {
            return Some(inner);
        }
        while node != root {
            if let Some(next) = self.next_sibling(node).or_else(|| self.first_child(self.host(node)?)) {
                return Some(next);
            }
            node = self.parent_or_host(node)?;
        }
        None
    }

    /// `root` and all under it, in shadow-including tree order.
    pub fn subtree_through_shadows(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(root), move |&node| self.following_through_shadows(node, root))
    }

    #[inline]
    pub(super) fn child_before(&self, parent: NodeId, next: Option<NodeId>) -> Option<NodeId> {
        next.map_or_else(|| self.last_child(parent), |next| self.previous_sibling(next))
    }

    #[inline]
    pub(super) fn link(&mut self, parent: NodeId, node: NodeId, next: Option<NodeId>) {
        let previous = self.child_before(parent, next);
        let linked = self.node_mut(node);
        (linked.parent, linked.previous_sibling, linked.next_sibling) = (Some(parent), previous, next);
        self.join(parent, previous, Some(node));
        self.join(parent, Some(node), next);
        self.update_child_lists(parent, node);
    }

    fn unlink(&mut self, node: NodeId) {
        let linked = self.node_mut(node);
        let (previous, next) = (linked.previous_sibling.take(), linked.next_sibling.take());
        if let Some(parent) = linked.parent.take() {
            self.join(parent, previous, next);
            self.update_child_lists(parent, node);
        }
    }

    /// Makes neighbours of two children of `parent`; `None` is the start or end of the list.
    #[inline]
    fn join(&mut self, parent: NodeId, first: Option<NodeId>, second: Option<NodeId>) {
        match first {
            Some(first) => self.node_mut(first).next_sibling = second,
            None => self.node_mut(parent).first_child = second,
        }
        match second {
            Some(second) => self.node_mut(second).previous_sibling = first,
            None => self.node_mut(parent).last_child = first,
        }
    }

    /// Whether putting `node` under `parent` would close a loop.
    pub(crate) fn would_cycle(&self, parent: NodeId, node: NodeId) -> bool {
        let above = |&node: &NodeId| match self.node(node).data {
            Data::Fragment { template } => template,
            _ => self.parent_or_host(node),
        };
        let is_leaf = self.first_child(node).is_none()
            && self.shadow_root(node).is_none()
            && self.template_contents(node).is_none();
        if is_leaf { parent == node } else { std::iter::successors(Some(parent), above).any(|above| above == node) }
    }

    /// <https://dom.spec.whatwg.org/#concept-node-ensure-pre-insertion-validity>
    pub(super) fn check_insertion(
        &self,
        parent: NodeId,
        node: NodeId,
        child: Option<NodeId>,
        replaces: bool,
    ) -> Result<(), MutationError> {
        use NodeKind::*;
        let refuse = |why| Err(MutationError::Hierarchy(why));
        if !matches!(self.kind(parent), Document | Fragment | ShadowRoot | Element) {
            return refuse("This node type does not have children.");
        }
        if self.would_cycle(parent, node) {
            return refuse("The new child contains the parent.");
        }
        if child.is_some_and(|child| self.parent(child) != Some(parent)) {
            return Err(MutationError::NotAChild);
        }
        match (self.kind(parent), self.kind(node)) {
            (Document, Text | CData) | (_, Document | Attribute) | (Fragment | ShadowRoot | Element, Doctype) => {
                refuse("A node of this type may not be inserted here.")
            }
            (Document, _) if !self.fits_document(parent, node, child, replaces) => {
                refuse("A document holds one doctype, then one element.")
            }
            _ => Ok(()),
        }
    }

    fn fits_document(&self, document: NodeId, node: NodeId, child: Option<NodeId>, replaces: bool) -> bool {
        let is_fragment = matches!(self.kind(node), NodeKind::Fragment | NodeKind::ShadowRoot);
        let added: Nodes = if is_fragment { self.children(node).collect() } else { smallvec![node] };
        let before = self.children(document).take_while(|&own| Some(own) != child);
        let after = self.children(document).skip_while(|&own| Some(own) != child).skip(usize::from(replaces));
        let kinds = before.chain(added).chain(after).map(|node| self.kind(node));
        let kinds: Vec<_> = kinds.filter(|kind| !matches!(kind, NodeKind::Comment | NodeKind::Instruction)).collect();
        matches!(kinds[..], [] | [NodeKind::Doctype | NodeKind::Element] | [NodeKind::Doctype, NodeKind::Element])
    }
}
