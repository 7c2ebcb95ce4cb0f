//! The record of mutations, from which the script engine runs scripts, reactions and observers.

use html5ever::{QualName, local_name};
use smallvec::SmallVec;

use super::{Dom, NodeId, Span};

/// What some mutations did, in order. Act on it once the tree is no longer borrowed.
pub type Effects = Vec<Change>;

/// One thing that a mutation did.
#[derive(Clone, Debug)]
pub enum Change {
    /// Children came or went.
    Children(ChildChange),
    /// An attribute was set or removed.
    #[expect(missing_docs)]
    Attribute { element: NodeId, name: QualName, old: Option<Span>, new: Option<Span> },
    /// A node's character data changed.
    #[expect(missing_docs)]
    Data { node: NodeId, old: Span },
    /// An element that loads something, is an input, asks for the focus or may be custom entered a document.
    Connected(NodeId),
    /// Such an element left one.
    Disconnected(NodeId),
    /// Such an element went elsewhere in its document without leaving it.
    Moved(NodeId),
    /// Such an element was handed from one document to another.
    #[expect(missing_docs)]
    Adopted { element: NodeId, old: NodeId, new: NodeId },
    /// What a slot shows has changed.
    Slot(NodeId),
}

impl Change {
    /// The element, if the change is to one element itself.
    #[inline]
    pub fn element(&self) -> Option<NodeId> {
        match *self {
            Change::Attribute { element, .. } | Change::Adopted { element, .. } => Some(element),
            Change::Connected(element) | Change::Disconnected(element) | Change::Moved(element) => Some(element),
            Change::Children(_) | Change::Data { .. } | Change::Slot(_) => None,
        }
    }
}

/// The children that one step added and removed, and their neighbours.
#[derive(Clone, Debug)]
#[expect(missing_docs)]
pub struct ChildChange {
    pub parent: NodeId,
    pub added: SmallVec<[NodeId; 4]>,
    pub removed: SmallVec<[NodeId; 4]>,
    pub previous: Option<NodeId>,
    pub next: Option<NodeId>,
}

impl Dom {
    /// From now on every mutation, the parser's included, is kept for [`Dom::take_effects`].
    pub fn record_effects(&mut self) {
        self.journal.get_or_insert_default();
    }

    /// Hands over what has happened since the last call, and keeps `spare` for what happens next.
    pub fn take_effects(&mut self, mut spare: Effects) -> Effects {
        spare.clear();
        match &mut self.journal {
            Some(journal) => std::mem::replace(journal, spare),
            None => spare,
        }
    }

    /// Whether [`Dom::take_effects`] has anything to hand over.
    #[inline]
    pub fn has_effects(&self) -> bool {
        self.journal.as_ref().is_some_and(|journal| !journal.is_empty())
    }

    #[inline]
    pub(super) fn record(&mut self, change: impl FnOnce() -> Change) {
        self.version += 1;
        if let Some(journal) = &mut self.journal {
            journal.push(change());
        }
    }

    #[inline]
    pub(super) fn note_content_change(&mut self, node: NodeId) {
        self.content_version += u64::from(self.is_connected(node));
    }

    /// Call with any node whose attributes, children or place have changed.
    #[inline]
    pub(super) fn note_sheet_change(&mut self, node: NodeId) {
        let owns_sheet = |name: &QualName| matches!(name.local, local_name!("style") | local_name!("link"));
        self.sheets_version += u64::from(self.name(node).is_some_and(owns_sheet));
    }
}
