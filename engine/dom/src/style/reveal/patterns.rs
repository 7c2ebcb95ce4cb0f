//! Content that no control points at, and that is there for people all the same.

use html5ever::{local_name, ns};
use rustc_hash::FxHashMap;

use super::View;
use crate::style::Hidden;
use crate::{Dom, NodeId, Tree};

const CAROUSEL_WORDS: &[&str] = &["slide", "carousel", "swiper", "slick", "marquee"];

/// A carousel that loops has copies of its first and last slides.
const COPY_WORDS: &[&str] = &["clone", "duplicate"];

/// A page that shows no more than a spinner and a notice may be waiting for its scripts.
const MOST_LETTERS_WHILE_CLOAKED: usize = 400;

impl View<'_> {
    /// The slides beside one that shows, and tracks that have moved on from their first slide.
    pub(super) fn slides(&self) -> Vec<NodeId> {
        let mut shows_slide = FxHashMap::default();
        let is_slide = |&element: &NodeId| {
            let Some(parent) = self.composed.parent(element) else { return false };
            if self.note(element).concealment == Some(Hidden::OffScreen) && self.is_called(parent, CAROUSEL_WORDS) {
                return self.dom.child_elements(element).nth(1).is_some() || self.is_called(element, CAROUSEL_WORDS);
            }
            let is_shown_slide = |sibling| self.is_shown(sibling) && self.is_called(sibling, CAROUSEL_WORDS);
            self.is_called(element, CAROUSEL_WORDS)
                && !self.is_called(element, COPY_WORDS)
                && *shows_slide.entry(parent).or_insert_with(|| self.composed.children(parent).any(is_shown_slide))
        };
        self.closed().filter(is_slide).collect()
    }

    fn is_called(&self, element: NodeId, words: &[&str]) -> bool {
        let names = [local_name!("class"), local_name!("aria-roledescription")];
        // The start is enough, and the same element may be asked about for each of its children.
        let values = names.iter().filter_map(|name| self.dom.attribute(element, name));
        values
            .map(|value| &value[..value.floor_char_boundary(256)])
            .any(|value| words.iter().any(|word| value.contains(word)))
    }

    /// MathML that is kept for screen readers beside a drawing of it, which is kept from them.
    pub(super) fn is_formula_source(&self, element: NodeId) -> bool {
        let dom = self.dom;
        let is_math =
            |node| dom.name(node).is_some_and(|name| name.ns == ns!(mathml) && name.local == local_name!("math"));
        let is_drawing = |sibling: NodeId| {
            let note = self.note(sibling);
            dom.is_element(sibling)
                && note.concealment.is_none()
                && note.is_visible != Some(false)
                && (note.is_aria_hidden || dom.is(sibling, &local_name!("img")))
        };
        (is_math(element) || self.only_child(element).is_some_and(is_math))
            && dom
                .parent(element)
                .is_some_and(|parent| dom.children(parent).take(8).any(|own| own != element && is_drawing(own)))
    }

    /// The element that holds the whole page, if that is hidden until scripts have run.
    pub(super) fn cloaked_root(&self) -> Option<NodeId> {
        let shown = self.styles.shown_letters;
        if shown > MOST_LETTERS_WHILE_CLOAKED {
            return None;
        }
        let dom = self.dom;
        let outermost =
            self.closed().filter(|&element| self.composed.parent(element).is_some_and(|own| self.is_shown(own)));
        let root = outermost.max_by_key(|&element| self.note(element).letters)?;
        let is_landmark =
            |node| matches!(dom.tag(node), Some(&local_name!("main") | &local_name!("article") | &local_name!("h1")));
        let has_script = dom.subtree(Dom::DOCUMENT).any(|node| dom.is(node, &local_name!("script")));
        let holds_landmark = self.composed.subtree(root).any(is_landmark);
        let is_cloaked = match shown {
            0 => has_script || holds_landmark,
            _ => {
                let shows_landmark = |node| {
                    is_landmark(node) && self.is_shown(node) && !self.composed.ancestors(root).any(|own| own == node)
                };
                has_script && holds_landmark && !self.composed.subtree(Dom::DOCUMENT).any(shows_landmark)
            }
        };
        (is_cloaked && self.note(root).letters as usize > shown * 5).then_some(root)
    }
}
