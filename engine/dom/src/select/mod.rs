//! CSS selectors, on Servo's `selectors`, with a bound on the work that a match may take.

mod budget;
mod element;
mod matcher;
mod path;
mod state;
mod syntax;

pub(crate) use budget::Budget;
pub(crate) use matcher::{Matcher, Subject};
pub use path::Path;
use selectors::parser::ParseRelative;
pub(crate) use syntax::{Complex, List, Syntax};

use crate::{Dom, NodeId, Tree};

/// A parsed selector list.
#[derive(Clone)]
pub struct Selector {
    list: List,
    /// Finding the host takes a walk to the root, which few selectors need.
    may_name_host: bool,
}

/// Why a selector cannot be parsed.
#[derive(Debug, thiserror::Error)]
pub enum SelectorError {
    /// A browser would refuse it too.
    #[error("it is not a valid CSS selector")]
    Invalid,
    /// It has more parts than any page needs.
    #[error("it has too many parts")]
    TooLarge,
}

impl Selector {
    /// Parses a selector list.
    pub fn parse(source: &str) -> Result<Selector, SelectorError> {
        let list = Syntax::default().parse(source, ParseRelative::No)?;
        let may_name_host = source.as_bytes().windows(5).any(|word| word.eq_ignore_ascii_case(b":host"));
        Ok(Selector { list, may_name_host })
    }

    /// Whether the element matches, with `scope` as `:scope`.
    pub fn matches(&self, dom: &Dom, element: NodeId, scope: NodeId) -> bool {
        dom.is_element(element) && self.test(&mut self.matcher(dom, scope), element)
    }

    /// The matching descendants of `root` in tree order, as `querySelectorAll` finds them.
    pub fn select<'a>(&'a self, dom: &'a Dom, root: NodeId) -> Selection<'a> {
        Selection { selector: self, matcher: self.matcher(dom, root), root, last: Some(root), enters_shadows: false }
    }

    /// The matching elements of the tab's document and of every shadow tree in it.
    pub fn select_everywhere<'a>(&'a self, dom: &'a Dom) -> Selection<'a> {
        self.select_through_shadows(dom, Dom::DOCUMENT)
    }

    /// The same for any root.
    pub fn select_through_shadows<'a>(&'a self, dom: &'a Dom, root: NodeId) -> Selection<'a> {
        Selection { enters_shadows: true, ..self.select(dom, root) }
    }

    fn matcher<'a>(&self, dom: &'a Dom, scope: NodeId) -> Matcher<'a> {
        let mut matcher = Matcher::new(dom, None, Budget::for_tree(dom, &|| false));
        matcher.scope = dom.is_element(scope).then_some(scope);
        matcher.host = self.may_name_host.then(|| dom.host(dom.root(scope))).flatten();
        matcher
    }

    #[inline]
    fn test(&self, matcher: &mut Matcher, element: NodeId) -> bool {
        self.list.slice().iter().any(|complex| matcher.matches(complex, element, Subject::Element))
    }
}

/// The elements that a [`Selector`] finds. It ends early if the work grows out of all proportion to the tree.
pub struct Selection<'a> {
    selector: &'a Selector,
    matcher: Matcher<'a>,
    root: NodeId,
    last: Option<NodeId>,
    enters_shadows: bool,
}

impl<'a> Selection<'a> {
    /// Ends the search once `should_stop` says so. It is asked every few milliseconds.
    pub fn until(mut self, should_stop: &'a dyn Fn() -> bool) -> Selection<'a> {
        self.matcher.search.budget = Budget::for_tree(self.matcher.search.dom, should_stop);
        self
    }

    /// Whether the search ended before it had seen every element.
    pub fn is_cut(&self) -> bool {
        self.matcher.search.budget.is_spent()
    }
}

impl Iterator for Selection<'_> {
    type Item = NodeId;

    fn next(&mut self) -> Option<NodeId> {
        let dom = self.matcher.search.dom;
        while !self.is_cut() {
            self.last = match self.enters_shadows {
                true => dom.following_through_shadows(self.last?, self.root),
                false => dom.following(self.last?, self.root),
            };
            let node = self.last?;
            if dom.is_element(node) && self.selector.test(&mut self.matcher, node) {
                return Some(node);
            }
        }
        None
    }
}
