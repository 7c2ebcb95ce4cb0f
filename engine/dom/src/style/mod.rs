//! The cascade, for the properties that decide what is visible.

use std::collections::HashMap;
use std::sync::Arc;

use url::Url;

use crate::{Composed, Dom, NodeId};

/// A parsed style sheet.
pub struct Sheet {}

impl Sheet {
    /// Parses the sheet at `url`.
    pub fn parse(_css: &str, _url: &Url) -> Sheet {
        Sheet {}
    }

    /// The sheets that this one imports.
    pub fn imports(&self) -> &[Url] {
        &[]
    }

    /// The memory that it takes, for caches.
    pub fn bytes(&self) -> usize {
        0
    }
}

/// The linked and imported sheets that could be fetched, by the address that was asked for.
pub type LinkedSheets = HashMap<Url, Arc<Sheet>>;

/// The addresses of the sheets that the document links to or imports, and that would apply on a screen.
pub fn linked_urls(_dom: &Dom, _base_url: &Url) -> Vec<Url> {
    Vec::new()
}

/// How a node is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Computed {
    /// Whether a person can see it. For text, this is about its characters; for an element, about its own box.
    pub visibility: Visibility,
    /// Whether nothing at or under the node is visible or openable, so that a walk can skip it.
    pub is_blank: bool,
    /// The box that an element makes. For an openable one, the box it makes once it is open.
    pub display: Display,
    /// Whether line breaks and runs of spaces are kept. Inherited.
    pub white_space: WhiteSpace,
}

/// Whether a person can see a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// On screen now.
    #[default]
    Visible,
    /// Not now, but a person can open it or is about to see it.
    Openable,
    /// Not for people, and so not for agents.
    Hidden(Hidden),
}

/// Why a node is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// `display: none`.
    Display,
}

/// The kinds of box that matter to text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Display {
    /// Runs on with its neighbours; `contents` too.
    #[default]
    Inline,
    /// In the line, but a box apart: `inline-block`, `inline-flex`, a table cell, a flex or grid item.
    InlineBlock,
    /// On lines of its own.
    Block,
}

/// What becomes of white space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhiteSpace {
    /// Collapsed.
    #[default]
    Collapse,
    /// Line breaks are kept.
    KeepLines,
    /// All of it is kept.
    Keep,
}

pub(crate) struct Styles(Vec<Computed>);

impl Styles {
    #[inline]
    pub fn of(&self, node: NodeId) -> Computed {
        self.0[node.index()]
    }
}

pub(crate) fn compute(dom: &Dom, _: &Composed, _: &Url, _: &LinkedSheets, _: &dyn Fn() -> bool) -> Styles {
    Styles(vec![Computed::default(); dom.node_count()])
}
