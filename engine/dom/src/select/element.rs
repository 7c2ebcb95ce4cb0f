//! The tree as `selectors` sees it. Each step is paid for; once the budget is spent, elements have no neighbours.

use std::cell::{Cell, RefCell};
use std::fmt;

use html5ever::{LocalName, Namespace, local_name, ns};
use selectors::OpaqueElement;
use selectors::attr::{AttrSelectorOperation, AttrSelectorOperator, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{ElementSelectorFlags, MatchingContext};

use super::Budget;
use super::state::State;
use super::syntax::{Name, PseudoElement, Text, Types};
use crate::forms::RadioGroups;
use crate::parse::MAX_DEPTH;
use crate::{Composed, DocumentMode, Dom, NodeId, NodeKind, Tree};

/// `:has()` recurses down the tree, and scripts can build one of any depth.
const DEEPEST_DESCENT: u16 = MAX_DEPTH as u16;

/// `selectors` may keep 4 kB for each element at which it tries a `:has()`.
const MOST_ANCHORS: usize = 1 << 14;

/// Text is searched at about this many bytes a step.
const BYTES_PER_STEP: usize = 16;

/// What all the elements of one search share.
pub(crate) struct Search<'a> {
    pub dom: &'a Dom,
    pub budget: Budget<'a>,
    pub(super) composed: Option<&'a Composed>,
    /// How often `:has()` has been tried since its filters were dropped.
    pub(super) anchors: Cell<usize>,
    /// Whether an element stands for its `::before` and `::after` too.
    pub(super) is_for_generated: bool,
    pub(super) radio_groups: RefCell<RadioGroups>,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    search: &'a Search<'a>,
    pub node: NodeId,
    descent: u16,
}

impl<'a> Element<'a> {
    #[inline]
    pub fn new(search: &'a Search<'a>, node: NodeId) -> Element<'a> {
        Element { search, node, descent: 0 }
    }

    pub fn parent(&self) -> Option<NodeId> {
        self.search.dom.parent(self.node)
    }

    #[inline]
    fn at(&self, node: NodeId) -> Element<'a> {
        Element { node, ..*self }
    }

    /// The first element among `first` and the nodes that `step` leads to.
    #[inline]
    fn seek(&self, first: Option<NodeId>, step: impl Fn(&Dom, NodeId) -> Option<NodeId>) -> Option<Element<'a>> {
        let Search { dom, budget, .. } = self.search;
        let mut node = first?;
        while budget.spend(1) {
            if dom.is_element(node) {
                return Some(self.at(node));
            }
            node = step(dom, node)?;
        }
        None
    }

    /// The value of an attribute that is about to be searched.
    #[inline]
    fn searched(&self, name: &LocalName) -> &'a str {
        let value = self.search.dom.attribute(self.node, name).unwrap_or_default();
        if self.search.budget.spend(1 + value.len() / BYTES_PER_STEP) { value } else { "" }
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.node.fmt(out)
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Types;

    #[inline]
    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.search.dom.node(self.node))
    }

    #[inline]
    fn parent_element(&self) -> Option<Self> {
        self.seek(self.search.dom.parent(self.node), |_, _| None)
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        self.search.dom.parent(self.node).is_some_and(|parent| self.search.dom.host(parent).is_some())
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        let Search { dom, budget, .. } = self.search;
        // `selectors` unwraps this for a slot, so it is answered even when the budget is spent.
        let (depth, root) = dom.ancestors(self.node).enumerate().last()?;
        budget.spend(depth);
        dom.host(root).map(|host| self.at(host))
    }

    fn pseudo_element_originating_element(&self) -> Option<Self> {
        Some(*self)
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    #[inline]
    fn prev_sibling_element(&self) -> Option<Self> {
        self.seek(self.search.dom.previous_sibling(self.node), Dom::previous_sibling)
    }

    #[inline]
    fn next_sibling_element(&self) -> Option<Self> {
        self.seek(self.search.dom.next_sibling(self.node), Dom::next_sibling)
    }

    fn first_element_child(&self) -> Option<Self> {
        let first = self.search.dom.first_child(self.node).filter(|_| self.descent < DEEPEST_DESCENT);
        self.seek(first, Dom::next_sibling).map(|child| Element { descent: self.descent + 1, ..child })
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.search.dom.tag(self.node).is_some() && self.search.dom.mode(self.node) != DocumentMode::Xml
    }

    #[inline]
    fn has_local_name(&self, local: &LocalName) -> bool {
        self.search.budget.spend(1) && self.search.dom.name(self.node).is_some_and(|name| name.local == *local)
    }

    fn has_namespace(&self, namespace: &Namespace) -> bool {
        self.search.dom.name(self.node).is_some_and(|name| name.ns == *namespace)
    }

    fn is_same_type(&self, other: &Self) -> bool {
        let name = |node| self.search.dom.name(node).map(|name| (&name.local, &name.ns));
        name(self.node) == name(other.node)
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&Namespace>,
        local: &Name,
        operation: &AttrSelectorOperation<&Text>,
    ) -> bool {
        let steps = |length: usize| match operation {
            // This search alone is not linear.
            AttrSelectorOperation::WithValue {
                operator: AttrSelectorOperator::Substring,
                case_sensitivity: CaseSensitivity::AsciiCaseInsensitive,
                value,
            } => length.saturating_mul(value.0.len().div_ceil(BYTES_PER_STEP)) / BYTES_PER_STEP,
            _ => length / BYTES_PER_STEP,
        };
        let Search { dom, budget, .. } = self.search;
        let mut attributes = dom.attributes(self.node);
        budget.spend(1 + attributes.len() / 4)
            && attributes.any(|(name, value)| {
                name.local == local.0
                    && !matches!(namespace, NamespaceConstraint::Specific(wanted) if name.ns != **wanted)
                    && budget.spend(steps(value.len()))
                    && operation.eval_str(value)
            })
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<Types>) -> bool {
        self.search.budget.spend(1) && self.search.is_in_state(self.node, state)
    }

    fn match_pseudo_element(&self, pseudo: &PseudoElement, _: &mut MatchingContext<Types>) -> bool {
        self.search.is_for_generated && *pseudo == PseudoElement::Generated
    }

    #[inline]
    fn apply_selector_flags(&self, flags: ElementSelectorFlags) {
        let anchors = ElementSelectorFlags::ANCHORS_RELATIVE_SELECTOR
            | ElementSelectorFlags::ANCHORS_RELATIVE_SELECTOR_NON_SUBJECT;
        if flags.intersects(anchors) {
            self.search.budget.spend(16);
            self.search.anchors.update(|count| count + 1);
            if self.search.anchors.get() > MOST_ANCHORS {
                self.search.budget.exhaust();
            }
        }
    }

    /// Only asked for the sake of `:visited`, which never matches.
    #[inline]
    fn is_link(&self) -> bool {
        false
    }

    fn is_html_slot_element(&self) -> bool {
        self.search.dom.is(self.node, &local_name!("slot"))
    }

    fn assigned_slot(&self) -> Option<Self> {
        self.search.slot_of(self.node).map(|slot| self.at(slot))
    }

    #[inline]
    fn has_id(&self, id: &Text, case: CaseSensitivity) -> bool {
        case.eq(self.searched(&local_name!("id")).as_bytes(), id.0.as_bytes())
    }

    #[inline]
    fn has_class(&self, class: &Text, case: CaseSensitivity) -> bool {
        let (classes, class) = (self.searched(&local_name!("class")).as_bytes(), class.0.as_bytes());
        classes.len() >= class.len() && classes.split(u8::is_ascii_whitespace).any(|own| case.eq(own, class))
    }

    fn has_custom_state(&self, _: &Text) -> bool {
        false
    }

    fn imported_part(&self, outer: &Text) -> Option<Text> {
        self.searched(&local_name!("exportparts")).split(',').find_map(|mapping| {
            let (inner, exported) = mapping.split_once(':').unwrap_or((mapping, mapping));
            (exported.trim_ascii() == &*outer.0).then(|| inner.trim_ascii().into())
        })
    }

    fn is_part(&self, name: &Text) -> bool {
        self.searched(&local_name!("part")).split_ascii_whitespace().any(|own| own == &*name.0)
    }

    fn is_empty(&self) -> bool {
        let Search { dom, budget, .. } = self.search;
        dom.children(self.node)
            .all(|child| budget.spend(1) && !dom.is_element(child) && dom.text(child).is_none_or(str::is_empty))
    }

    fn is_root(&self) -> bool {
        let dom = self.search.dom;
        dom.parent(self.node).is_some_and(|parent| dom.kind(parent) == NodeKind::Document || dom.is_frame_root(parent))
    }

    /// Declines: filling a filter costs as much as the search that it might save.
    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }

    #[inline]
    fn has_attr_in_no_namespace(&self, local: &Name) -> bool {
        self.attr_matches(&NamespaceConstraint::Specific(&ns!()), local, &AttrSelectorOperation::Exists)
    }
}

impl Search<'_> {
    /// The slot that shows the node, if its parent is a shadow host.
    #[inline]
    fn slot_of(&self, node: NodeId) -> Option<NodeId> {
        self.dom.shadow_root(self.dom.parent(node)?)?;
        self.composed.map_or_else(|| self.dom.assigned_slot(node), |composed| composed.parent(node))
    }
}
