//! Matches one selector after another against a tree that does not change, and keeps what they have in common.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use selectors::Element as _;
use selectors::matching::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
    SubjectOrPseudoElement, matches_compound_selector, matches_selector,
};
use selectors::parser::{Combinator, Component, SelectorKey};

use super::element::{Element, Search};
use super::syntax::Types;
use super::{Budget, Complex};
use crate::{Composed, DocumentMode, Dom, NodeId};

/// The filters of `:has()` are dropped after this many uses.
const KEPT_ANCHORS: usize = 256;

/// All caches are dropped after this many matches, which bounds their size.
const KEPT_MATCHES: usize = 1 << 21;

pub(crate) struct Matcher<'a> {
    pub search: Search<'a>,
    /// What `:scope` matches, if not the root.
    pub scope: Option<NodeId>,
    /// The host of the shadow tree that the selector belongs to.
    pub host: Option<NodeId>,
    caches: SelectorCaches,
    siblings: SiblingMemo,
    matches_cached: usize,
}

/// What an element is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Element,
    /// The host as its own shadow tree sees it, which only `:host` matches.
    Host,
    /// Its `::before` or `::after`.
    Generated,
}

/// For the left side of a `~` under one parent: the last child asked about, and whether one before it matched.
type SiblingMemo = FxHashMap<(SelectorKey, usize, Option<NodeId>), (NodeId, bool)>;

impl<'a> Matcher<'a> {
    pub fn new(dom: &'a Dom, composed: Option<&'a Composed>, budget: Budget<'a>) -> Matcher<'a> {
        let search = Search {
            dom,
            budget,
            composed,
            anchors: Cell::new(0),
            is_for_generated: false,
            radio_groups: Default::default(),
        };
        let (caches, siblings) = Default::default();
        Matcher { search, scope: None, host: None, caches, siblings, matches_cached: 0 }
    }

    /// Always false once the budget is spent. The selector must live as long as the matcher, whose caches name it.
    pub fn matches(&mut self, selector: &Complex, node: NodeId, subject: Subject) -> bool {
        self.trim_caches();
        self.search.is_for_generated = subject == Subject::Generated;
        let is_quirky = self.search.dom.mode(node) == DocumentMode::Quirks;
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            &mut self.caches,
            if is_quirky { QuirksMode::Quirks } else { QuirksMode::NoQuirks },
            NeedsSelectorFlags::Yes,
            MatchingForInvalidation::No,
        );
        let element = |node| Element::new(&self.search, node);
        context.scope_element = self.scope.map(|scope| element(scope).opaque());
        context.current_host = self.host.map(|host| element(host).opaque());
        context.featureless = subject == Subject::Host;
        let is_plain = subject == Subject::Element && !selector.is_slotted() && !selector.is_part();
        let last_tilde = selector.iter_raw_match_order().rposition(is_tilde).filter(|_| is_plain);
        let is_match = match last_tilde {
            None => matches_selector(selector, 0, None, element(node), &mut context),
            Some(last_tilde) => {
                Siblings { selector, last_tilde, context, memo: &mut self.siblings }.matches_from(0, element(node))
            }
        };
        self.search.budget.spend(3 + selector.len() / 4) && is_match
    }

    #[inline]
    fn trim_caches(&mut self) {
        if self.search.anchors.get() > KEPT_ANCHORS {
            self.matches_cached += self.search.anchors.take();
            self.caches.relative_selector_filter_map = Default::default();
        }
        self.matches_cached += 1;
        if self.matches_cached > KEPT_MATCHES {
            (self.caches, self.siblings, self.matches_cached) = Default::default();
        }
    }
}

fn is_tilde(component: &Component<Types>) -> bool {
    matches!(component, Component::Combinator(Combinator::LaterSibling))
}

/// Matches a selector that has a `~`. `selectors` would search all earlier siblings again for each element.
struct Siblings<'a> {
    selector: &'a Complex,
    last_tilde: usize,
    context: MatchingContext<'a, Types>,
    memo: &'a mut SiblingMemo,
}

impl Siblings<'_> {
    fn matches_from(&mut self, offset: usize, element: Element) -> bool {
        if offset > self.last_tilde {
            return matches_selector(self.selector, offset, None, element, &mut self.context);
        }
        let mut compound = self.selector.iter_from(offset);
        let end = offset + compound.clone().count();
        if !matches_compound_selector(&mut compound, element, &mut self.context, SubjectOrPseudoElement::No)
            .to_bool(false)
        {
            return false;
        }
        let combinator = self.selector.combinator_at_match_order(end);
        let matches_rest = |next| self.matches_from(end + 1, next);
        match combinator {
            Combinator::Child => element.parent_element().is_some_and(matches_rest),
            Combinator::Descendant => {
                std::iter::successors(element.parent_element(), Element::parent_element).any(matches_rest)
            }
            Combinator::NextSibling => element.prev_sibling_element().is_some_and(matches_rest),
            Combinator::LaterSibling => self.follows_match(end + 1, element),
            _ => false,
        }
    }

    fn follows_match(&mut self, offset: usize, element: Element) -> bool {
        let key = (SelectorKey::new(self.selector), offset, element.parent());
        let known = self.memo.get(&key).copied();
        let mut cursor = element;
        let follows = loop {
            if let Some((_, follows)) = known.filter(|&(node, _)| node == cursor.node) {
                break follows;
            }
            let Some(previous) = cursor.prev_sibling_element() else { break false };
            if self.matches_from(offset, previous) {
                break true;
            }
            cursor = previous;
        };
        self.memo.insert(key, (element.node, follows));
        follows
    }
}
