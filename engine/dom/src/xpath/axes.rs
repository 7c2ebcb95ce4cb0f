//! The ways from a node to others, and the tests that pick among them. <https://www.w3.org/TR/xpath-10/#axes>

use std::iter::successors;

use html5ever::{QualName, ns};

use super::Item;
use super::syntax::Test;
use crate::{DocumentMode, Dom, NodeKind, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Itself,
    /// Always empty, as in browsers.
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
}

impl Axis {
    pub fn named(name: &str) -> Option<Axis> {
        Some(match name {
            "ancestor" => Axis::Ancestor,
            "ancestor-or-self" => Axis::AncestorOrSelf,
            "attribute" => Axis::Attribute,
            "child" => Axis::Child,
            "descendant" => Axis::Descendant,
            "descendant-or-self" => Axis::DescendantOrSelf,
            "following" => Axis::Following,
            "following-sibling" => Axis::FollowingSibling,
            "namespace" => Axis::Namespace,
            "parent" => Axis::Parent,
            "preceding" => Axis::Preceding,
            "preceding-sibling" => Axis::PrecedingSibling,
            "self" => Axis::Itself,
            _ => return None,
        })
    }

    pub fn is_reverse(self) -> bool {
        matches!(self, Axis::Ancestor | Axis::AncestorOrSelf | Axis::Preceding | Axis::PrecedingSibling)
    }

    /// What lies along the axis, nearest first.
    pub fn from(self, dom: &Dom, item: Item) -> Vec<Item> {
        let (node, is_attribute) = (item.node, item.attribute.is_some());
        let has_self = matches!(self, Axis::Itself | Axis::AncestorOrSelf | Axis::DescendantOrSelf);
        let mut items = Vec::from_iter(has_self.then_some(item));
        let above = dom.lineage(node).skip(usize::from(!is_attribute)).map(Item::from);
        match self {
            Axis::Ancestor | Axis::AncestorOrSelf => items.extend(above),
            Axis::Parent => items.extend(above.take(1)),
            Axis::Following => {
                let root = dom.root(node);
                let first = if is_attribute { dom.following(node, root) } else { dom.after_subtree(node, root) };
                items.extend(successors(first, |&own| dom.following(own, root)).map(Item::from));
            }
            Axis::Preceding => {
                for sibling in dom
                    .lineage(node)
                    .flat_map(|own| successors(dom.previous_sibling(own), |&own| dom.previous_sibling(own)))
                {
                    let start = items.len();
                    items.extend(dom.subtree(sibling).map(Item::from));
                    items[start..].reverse();
                }
            }
            _ if is_attribute => {}
            Axis::Attribute => {
                let attributes = dom.attributes(node).enumerate().filter(|(_, (name, _))| name.ns != ns!(xmlns));
                items.extend(attributes.map(|(index, _)| Item { node, attribute: Some(index) }));
            }
            Axis::Child => items.extend(dom.children(node).map(Item::from)),
            Axis::Descendant | Axis::DescendantOrSelf => items.extend(dom.subtree(node).skip(1).map(Item::from)),
            Axis::FollowingSibling => {
                items.extend(successors(dom.next_sibling(node), |&own| dom.next_sibling(own)).map(Item::from))
            }
            Axis::PrecedingSibling => {
                items.extend(successors(dom.previous_sibling(node), |&own| dom.previous_sibling(own)).map(Item::from));
            }
            Axis::Itself | Axis::Namespace => {}
        }
        items
    }
}

impl Item {
    pub(super) fn name(self, dom: &Dom) -> Option<&QualName> {
        match self.attribute {
            Some(index) => dom.attributes(self.node).nth(index).map(|(name, _)| name),
            None => dom.name(self.node),
        }
    }
}

impl Test {
    pub fn accepts(&self, dom: &Dom, item: Item, axis: Axis) -> bool {
        let node = item.node;
        match self {
            Test::Node => dom.kind(node) != NodeKind::Doctype,
            Test::Text => dom.text(node).is_some(),
            Test::Comment => dom.kind(node) == NodeKind::Comment,
            Test::Instruction(wanted) => {
                dom.instruction_target(node).is_some_and(|own| wanted.as_deref().is_none_or(|wanted| own == wanted))
            }
            Test::Name(..) if item.attribute.is_some() != (axis == Axis::Attribute) => false,
            Test::Name(None, None) => dom.is_element(node),
            // https://html.spec.whatwg.org/#interactions-with-xpath-and-xslt
            Test::Name(namespace, local) => item.name(dom).is_some_and(|name| {
                let is_html = dom.mode(node) != DocumentMode::Xml;
                let default = if is_html && item.attribute.is_none() { ns!(html) } else { ns!() };
                let folds_case = is_html && dom.tag(node).is_some();
                let is_named =
                    |local: &str| *name.local == *local || folds_case && local.eq_ignore_ascii_case(&name.local);
                name.ns == *namespace.as_ref().unwrap_or(&default) && local.as_deref().is_none_or(is_named)
            }),
        }
    }
}
