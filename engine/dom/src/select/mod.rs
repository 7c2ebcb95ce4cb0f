//! CSS selectors.

use crate::{Dom, NodeId};

/// A parsed selector list.
#[derive(Clone)]
pub struct Selector {}

/// Why a selector cannot be parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SelectorError(String);

impl Selector {
    /// Parses a selector list.
    pub fn parse(source: &str) -> Result<Selector, SelectorError> {
        Err(SelectorError(source.to_owned()))
    }

    /// Whether the element matches, with `scope` as `:scope`.
    pub fn matches(&self, _dom: &Dom, _element: NodeId, _scope: NodeId) -> bool {
        false
    }

    /// The matching descendants of `root` in tree order, as `querySelectorAll` finds them.
    pub fn select<'a>(&'a self, _dom: &'a Dom, _root: NodeId) -> impl Iterator<Item = NodeId> + 'a {
        std::iter::empty()
    }

    /// The matching elements of the tab's document and of every shadow tree in it.
    pub fn select_everywhere<'a>(&'a self, _dom: &'a Dom) -> impl Iterator<Item = NodeId> + 'a {
        std::iter::empty()
    }
}
