//! Selectors that reach into shadow trees: `shop-cart >>> button.pay`.

use super::{Selector, SelectorError};
use crate::{Dom, NodeId, Tree};

/// No page nests its components more deeply.
const MOST_STEPS: usize = 64;
/// How far past its root a path looks, so that the cost of a list of records stays linear.
const MOST_SIBLINGS: usize = 16;

/// Selectors joined by `>>>`. Each is matched in the shadow trees of what the one before it found.
#[derive(Clone)]
pub struct Path {
    first: Selector,
    inner: Vec<Selector>,
    /// Whether it starts with `:scope +` or `:scope ~`.
    looks_ahead: bool,
}

impl Path {
    /// What stands between a host's selector and one for its shadow tree.
    pub const INTO_SHADOW: &str = ">>>";

    /// Parses a path. Any CSS selector is one.
    pub fn parse(source: &str) -> Result<Path, SelectorError> {
        let steps = split(source);
        if steps.len() > MOST_STEPS {
            return Err(SelectorError::TooLarge);
        }
        let inner = steps[1..].iter().map(|step| Selector::parse(step)).collect::<Result<_, _>>()?;
        let after_scope = source.trim_start().strip_prefix(":scope").unwrap_or_default();
        let looks_ahead = after_scope.trim_start().starts_with(['+', '~']);
        Ok(Path { first: Selector::parse(steps[0])?, inner, looks_ahead })
    }

    /// The matches in the tab's document, in tree order. If the document has none, those in any shadow tree.
    pub fn select(&self, dom: &Dom) -> Vec<NodeId> {
        self.select_under(dom, Dom::DOCUMENT, &|| false)
    }

    /// As [`Path::select`], but a plain selector takes the matches in shadow trees beside those in the document.
    pub fn select_everywhere(&self, dom: &Dom) -> Vec<NodeId> {
        if self.inner.is_empty() { self.first.select_everywhere(dom).collect() } else { self.select(dom) }
    }

    /// As [`Path::select`], under `root`, or after it for `:scope + …`. It gives what it has once `should_stop` says so.
    pub fn select_under(&self, dom: &Dom, root: NodeId, should_stop: &dyn Fn() -> bool) -> Vec<NodeId> {
        let mut found: Vec<NodeId> = self.first.select(dom, root).until(should_stop).collect();
        if self.looks_ahead {
            let siblings = std::iter::successors(dom.next_sibling(root), |&node| dom.next_sibling(node));
            let after = siblings.filter(|&node| dom.is_element(node)).take(MOST_SIBLINGS);
            let after = after.flat_map(|sibling| dom.subtree(sibling)).take_while(|_| !should_stop());
            found.extend(after.filter(|&node| self.first.matches(dom, node, root)));
        } else if found.is_empty() {
            let mut selection = self.first.select(dom, root).until(should_stop);
            selection.enters_shadows = true;
            found.extend(selection);
        }
        for step in &self.inner {
            let shadows = found.iter().filter_map(|&host| dom.shadow_root(host)).take_while(|_| !should_stop());
            found = shadows.flat_map(|shadow| step.select(dom, shadow).until(should_stop)).collect();
        }
        found
    }

    /// What `pick` first makes of a match of [`Path::select_under`]. A plain selector looks no further.
    pub fn find_under<T>(
        &self,
        dom: &Dom,
        root: NodeId,
        should_stop: &dyn Fn() -> bool,
        pick: impl Fn(NodeId) -> Option<T>,
    ) -> Option<T> {
        if !self.inner.is_empty() || self.looks_ahead {
            return self.select_under(dom, root, should_stop).into_iter().find_map(pick);
        }
        let select = || self.first.select(dom, root).until(should_stop);
        select().find_map(&pick).or_else(|| {
            let mut selection = select();
            selection.enters_shadows = true;
            selection.find_map(pick)
        })
    }

    /// Whether the element itself matches. A path into a shadow tree matches only what is under it.
    pub fn matches(&self, dom: &Dom, element: NodeId) -> bool {
        self.inner.is_empty() && self.first.matches(dom, element, element)
    }
}

/// The parts between each `>>>` that is not in a string.
fn split(source: &str) -> Vec<&str> {
    let (mut steps, mut start, mut quote) = (Vec::new(), 0, None);
    let mut bytes = source.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            b'>' if quote.is_none() && at >= start && source[at..].starts_with(Path::INTO_SHADOW) => {
                steps.push(&source[start..at]);
                start = at + Path::INTO_SHADOW.len();
            }
            _ => {}
        }
    }
    steps.push(&source[start..]);
    steps
}
