//! What one node holds.

use std::num::NonZeroU32;

use html5ever::{LocalName, QualName};
use serde::{Deserialize, Serialize};

use super::Span;
use super::attribute_nodes::AttributeNode;

/// A node's place in its [`Dom`](super::Dom).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    /// The inverse of [`NodeId::index`].
    #[inline]
    pub const fn from_index(index: usize) -> NodeId {
        NodeId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// A dense number, for tables by node.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Names one node for as long as its document runs. A [`NodeId`] alone is used again once its node has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LiveId {
    /// Its id where the document runs.
    pub node: NodeId,
    /// Tells apart the nodes that have had that id.
    pub generation: u32,
}

/// The sorts of node in the DOM standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum NodeKind {
    Document,
    Doctype,
    Fragment,
    ShadowRoot,
    Element,
    Attribute,
    Text,
    CData,
    Comment,
    Instruction,
}

/// The rules that a document follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocumentMode {
    /// HTML with a modern doctype.
    Standard,
    /// HTML without one: classes and ids match in any case.
    Quirks,
    /// Names keep their case.
    Xml,
}

/// The parts of `<!DOCTYPE …>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Doctype {
    pub name: String,
    pub public_id: String,
    pub system_id: String,
}

/// <https://dom.spec.whatwg.org/#dictdef-shadowrootinit>
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct ShadowInit {
    pub closed: bool,
    pub clonable: bool,
    pub serializable: bool,
    pub delegates_focus: bool,
    /// Its slots show what `assign` gives them, whatever their names.
    pub manual_slots: bool,
    /// Whether its host's `ElementInternals` may see it.
    pub available_to_internals: bool,
    /// Made by the parser from `<template shadowrootmode>`, and not yet claimed by `attachShadow`.
    pub declarative: bool,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub parent: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub last_child: Option<NodeId>,
    pub previous_sibling: Option<NodeId>,
    pub next_sibling: Option<NodeId>,
    pub document: NodeId,
    pub generation: u32,
    pub flags: Flags,
    pub data: Data,
}

impl Node {
    pub fn new(data: Data, document: NodeId) -> Node {
        Node {
            parent: None,
            first_child: None,
            last_child: None,
            previous_sibling: None,
            next_sibling: None,
            document,
            generation: 0,
            flags: Flags::default(),
            data,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Data {
    Document(DocumentMode),
    Doctype(Box<Doctype>),
    Fragment {
        template: Option<NodeId>,
    },
    ShadowRoot {
        host: NodeId,
        init: ShadowInit,
    },
    Element {
        name: QualName,
        attributes: Span,
    },
    Attribute(Box<AttributeNode>),
    Text(Span),
    /// A CDATA section.
    Section(Span),
    Comment(Span),
    Instruction {
        target: LocalName,
        data: Span,
    },
}

impl Data {
    #[inline]
    pub fn kind(&self) -> NodeKind {
        match self {
            Data::Document(_) => NodeKind::Document,
            Data::Doctype(_) => NodeKind::Doctype,
            Data::Fragment { .. } => NodeKind::Fragment,
            Data::ShadowRoot { .. } => NodeKind::ShadowRoot,
            Data::Element { .. } => NodeKind::Element,
            Data::Attribute(_) => NodeKind::Attribute,
            Data::Text(_) => NodeKind::Text,
            Data::Section(_) => NodeKind::CData,
            Data::Comment(_) => NodeKind::Comment,
            Data::Instruction { .. } => NodeKind::Instruction,
        }
    }

    /// Where the node's character data lies.
    pub fn span(&self) -> Option<Span> {
        match *self {
            Data::Text(span) | Data::Section(span) | Data::Comment(span) | Data::Instruction { data: span, .. } => {
                Some(span)
            }
            _ => None,
        }
    }

    pub fn span_mut(&mut self) -> Option<&mut Span> {
        match self {
            Data::Text(span) | Data::Section(span) | Data::Comment(span) | Data::Instruction { data: span, .. } => {
                Some(span)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Flags(u8);

impl Flags {
    pub const CONNECTED: u8 = 1;
    pub const SHADOW_HOST: u8 = 1 << 1;
    /// Something has to happen when this element enters or leaves a document.
    pub const REACTIVE: u8 = 1 << 2;
    pub const UNDEFINED: u8 = 1 << 3;
    pub const STARTED: u8 = 1 << 4;
    /// Its id is held outside the tree, so its slot is never reclaimed.
    pub const PINNED: u8 = 1 << 5;

    #[inline]
    pub fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u8, on: bool) {
        self.0 = if on { self.0 | flag } else { self.0 & !flag };
    }
}
