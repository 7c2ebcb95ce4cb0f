//! The flat buffers. They only grow, so an edit is an append; garbage is dropped in one pass once it dominates.

use std::ops::Range;

use html5ever::QualName;

use super::{Data, Dom, Flags, Node, NodeId, Tree};

/// Buffers smaller than this are not worth compacting.
const LEAST_COMPACTED: usize = 4 << 20;

/// A stretch of one of the buffers, good until the next [`Dom::compact`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    len: u32,
}

impl Span {
    pub(super) fn new(range: Range<usize>) -> Span {
        Span { start: range.start as u32, len: range.len() as u32 }
    }

    #[inline]
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
pub(crate) struct StoredAttribute {
    pub name: QualName,
    pub value: Span,
}

impl Dom {
    /// The most that a tree may hold. Whoever fills one stops here, well before offsets would overflow.
    pub const MAX_BYTES: usize = 1 << 30;

    /// The memory that the tree takes.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + self.buffer_bytes()
    }

    /// The text at `span`.
    #[inline]
    pub fn resolve(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// Keeps the node's id valid for the life of the tree.
    #[inline]
    pub fn pin(&mut self, node: NodeId) {
        self.node_mut(node).flags.set(Flags::PINNED, true);
    }

    /// What names the node even after its id has been used again.
    #[inline]
    pub fn live_id(&self, node: NodeId) -> super::LiveId {
        super::LiveId { node, generation: self.node(node).generation }
    }

    /// Frees a removed subtree for reuse, unless part of it is pinned. `innerHTML += …` in a loop depends on this.
    pub fn reclaim(&mut self, root: NodeId) {
        let is_held = |node| self.node(node).flags.has(Flags::PINNED) || self.attached.contains_key(&node);
        if self.parent(root).is_some() || self.subtree(root).any(is_held) {
            return;
        }
        for node in self.subtree(root).collect::<Vec<_>>() {
            self.controls.remove(&node);
            self.is_values.remove(&node);
            let generation = self.node(node).generation.wrapping_add(1);
            *self.node_mut(node) = Node { generation, ..Node::new(Data::Comment(Span::default()), Dom::DOCUMENT) };
            // So that a second call does not free it again.
            self.pin(node);
            self.free.push(node);
        }
    }

    /// Drops replaced text and attributes, if the buffers have doubled since the last time. Outdates every [`Span`].
    pub fn compact(&mut self) {
        if self.buffer_bytes() < LEAST_COMPACTED.max(self.compacted_bytes * 2 + self.nodes.len() * 8) {
            return;
        }
        let (old_text, old_attributes) = (std::mem::take(&mut self.text), std::mem::take(&mut self.attributes));
        for index in 0..self.nodes.len() {
            if let Data::Element { attributes: old, .. } = self.nodes[index].data {
                let kept =
                    old_attributes[old.range()].iter().map(|old| (old.name.clone(), &old_text[old.value.range()]));
                let span = self.store_attributes(kept);
                self.set_attribute_span(NodeId::from_index(index), span);
            } else if let Some(old) = self.nodes[index].data.span() {
                let span = self.store(&old_text[old.range()]);
                self.set_data_span(NodeId::from_index(index), span);
            }
        }
        self.compacted_bytes = self.buffer_bytes();
    }

    /// See [`Page::masked`](crate::Page::masked).
    pub(crate) fn masked(&self, mask: &dyn Fn(&str) -> Option<String>) -> Option<Dom> {
        let typed = self.controls.values().filter_map(|state| state.value.as_deref());
        typed.chain([self.text.as_str()]).find_map(mask)?;
        let mut copy = self.clone();
        for (index, attribute) in self.attributes.iter().enumerate() {
            if let Some(value) = mask(self.resolve(attribute.value)) {
                copy.attributes[index].value = copy.store(&value);
            }
        }
        for node in (0..self.nodes.len()).map(NodeId::from_index) {
            if let Some(text) = self.data(node).and_then(mask) {
                let span = copy.store(&text);
                copy.set_data_span(node, span);
            }
        }
        for value in copy.controls.values_mut().filter_map(|state| state.value.as_mut()) {
            *value = mask(value).unwrap_or_else(|| std::mem::take(value));
        }
        Some(copy)
    }

    /// Makes room for what a document of `html_bytes` usually becomes.
    pub(crate) fn reserve_for(&mut self, html_bytes: usize) {
        self.text.reserve(html_bytes);
        self.nodes.reserve(html_bytes / 32);
        self.attributes.reserve(html_bytes / 64);
    }

    /// Gives back the room for growth, so that a tree that is kept takes what [`Dom::bytes`] says.
    pub(crate) fn shrink(&mut self) {
        self.text.shrink_to_fit();
        self.nodes.shrink_to_fit();
        self.attributes.shrink_to_fit();
    }

    fn buffer_bytes(&self) -> usize {
        self.attributes.len() * size_of::<StoredAttribute>() + self.text.len()
    }

    #[inline]
    pub(crate) fn allocate(&mut self, data: Data, document: NodeId) -> NodeId {
        let node = Node::new(data, document);
        if let Some(slot) = self.free.pop() {
            *self.node_mut(slot) = Node { generation: self.node(slot).generation, ..node };
            return slot;
        }
        self.nodes.push(node);
        NodeId::from_index(self.nodes.len() - 1)
    }

    #[inline]
    pub(crate) fn store(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.push_str(text);
        Span::new(start..self.text.len())
    }

    /// Whether more text can be added to `span` without moving it.
    pub(super) fn is_last(&self, span: Span) -> bool {
        span.range().end == self.text.len()
    }

    /// `span` with `more` after it.
    pub(super) fn extended(&mut self, span: Span, more: &str) -> Span {
        if !self.is_last(span) {
            self.text.extend_from_within(span.range());
        }
        self.text.push_str(more);
        Span::new(self.text.len() - more.len() - span.range().len()..self.text.len())
    }

    pub(super) fn store_attributes(
        &mut self,
        attributes: impl IntoIterator<Item = (QualName, impl AsRef<str>)>,
    ) -> Span {
        let start = self.attributes.len();
        for (name, value) in attributes {
            let value = self.store(value.as_ref());
            self.attributes.push(StoredAttribute { name, value });
        }
        Span::new(start..self.attributes.len())
    }

    #[inline]
    pub(super) fn attribute_range(&self, node: NodeId) -> Range<usize> {
        match self.node(node).data {
            Data::Element { attributes, .. } => attributes.range(),
            _ => 0..0,
        }
    }

    #[inline]
    pub(super) fn stored_attributes(&self, node: NodeId) -> &[StoredAttribute] {
        &self.attributes[self.attribute_range(node)]
    }

    pub(super) fn set_attribute_span(&mut self, node: NodeId, span: Span) {
        if let Data::Element { attributes, .. } = &mut self.node_mut(node).data {
            *attributes = span;
        }
    }

    pub(super) fn set_data_span(&mut self, node: NodeId, span: Span) {
        if let Some(own) = self.node_mut(node).data.span_mut() {
            *own = span;
        }
    }
}
