//! Content that no control points at, and that is there for people all the same.

use std::iter::successors;

use html5ever::{LocalName, local_name, ns};
use rustc_hash::FxHashMap;

use super::View;
use crate::style::Hidden;
use crate::{Dom, NodeId, Tree};

const CAROUSEL_WORDS: &[&str] = &["slide", "carousel", "swiper", "slick", "marquee"];

/// A carousel that loops has copies of its first and last slides.
const COPY_WORDS: &[&str] = &["clone", "duplicate"];

const TAB_WORDS: &[&str] = &["tabpanel", "tab-pane"];
const SECTION_WORDS: &[&str] = &["accordion", "faq", "answer", "collaps", "expander"];
const TRIGGER_WORDS: &[&str] = &["accordion", "question", "toggle", "trigger", "button", "faq"];

/// This many nodes are searched for a neighbour.
const NEAR: usize = 8;

/// A copy for screen readers is compared with its original if they have no more nodes than this.
const LARGEST_TWIN: usize = 64;

/// Menus and a footer may show around content that waits for its scripts, but not without end.
const MOST_SHOWN_FOR_EACH_CLOAKED: usize = 8;

impl View<'_> {
    /// The slides or tab panels beside one that shows, and tracks that have moved on from their first slide.
    pub(super) fn slides(&self) -> Vec<NodeId> {
        let mut shows_slide = FxHashMap::default();
        let is_slide = |&element: &NodeId| {
            let Some(parent) = self.composed.parent(element) else { return false };
            if self.note(element).concealment == Some(Hidden::OffScreen) && self.is_called(parent, CAROUSEL_WORDS) {
                return self.dom.child_elements(element).nth(1).is_some() || self.is_called(element, CAROUSEL_WORDS);
            }
            // A tab panel with an id is opened by the tab that points at it, or not at all.
            let is_nameless_tab =
                !self.dom.has_attribute(element, &local_name!("id")) && self.is_called(element, TAB_WORDS);
            let words = if is_nameless_tab { TAB_WORDS } else { CAROUSEL_WORDS };
            let is_shown_slide = |sibling| self.is_shown(sibling) && self.is_called(sibling, words);
            self.is_called(element, words)
                && !self.is_called(element, COPY_WORDS)
                && *shows_slide
                    .entry((parent, is_nameless_tab))
                    .or_insert_with(|| self.composed.children(parent).any(is_shown_slide))
        };
        self.closed().filter(is_slide).collect()
    }

    fn is_called(&self, element: NodeId, words: &[&str]) -> bool {
        let names = [local_name!("class"), local_name!("role"), local_name!("aria-roledescription")];
        names.iter().filter_map(|name| self.dom.attribute(element, name)).any(|value| {
            // The start is enough, and the same element may be asked about for each of its children.
            let start = value[..value.floor_char_boundary(256)].to_ascii_lowercase();
            words.iter().any(|word| start.contains(word))
        })
    }

    /// Text that is kept from screen readers only because they get a copy beside it, such as a price or a drop cap.
    pub(super) fn read_out_by_twins(&self) -> Vec<NodeId> {
        let letters = |element| {
            let texts = self.composed.subtree(element).take(LARGEST_TWIN).filter_map(|node| self.dom.text(node));
            texts.flat_map(str::bytes).filter(|&byte| byte > b' ')
        };
        let has_twin = |&element: &NodeId| {
            let note = self.note(element);
            let is_twin = |other| {
                let copy = self.note(other);
                copy.letters == note.letters
                    && copy.concealment.is_some_and(|reason| reason != Hidden::NotRendered)
                    && letters(element).count() == note.letters as usize
                    && letters(element).eq(letters(other))
            };
            let neighbour = |step: fn(&Dom, NodeId) -> Option<NodeId>| {
                let mut siblings = successors(step(self.dom, element), |&node| step(self.dom, node)).take(NEAR);
                siblings.find(|&node| self.dom.name(node).is_some())
            };
            note.is_aria_hidden
                && note.letters > 0
                && [Dom::next_sibling, Dom::previous_sibling].into_iter().filter_map(neighbour).any(is_twin)
        };
        self.closed().filter(has_twin).collect()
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
                .is_some_and(|parent| dom.children(parent).take(NEAR).any(|own| own != element && is_drawing(own)))
    }

    /// The element that holds the page, or all its main content, if that is hidden until scripts have run.
    pub(super) fn cloaked_root(&self) -> Option<NodeId> {
        let (dom, shown) = (self.dom, self.styles.shown_letters);
        let letters = |element| self.note(element).letters as usize;
        let is_outermost = |&element: &NodeId| self.composed.parent(element).is_some_and(|own| self.is_shown(own));
        let largest = self.closed().filter(is_outermost).max_by_key(|&element| letters(element))?;
        if letters(largest) * MOST_SHOWN_FOR_EACH_CLOAKED <= shown {
            return None;
        }
        let all = |tag| self.composed.subtree(Dom::DOCUMENT).filter(move |&node| dom.is(node, &tag));
        // The root of the only `main` or `h1` that the page has.
        let root_of = |tag: LocalName| {
            let first = all(tag.clone()).find(|&landmark| letters(landmark) > 0)?;
            let root =
                std::iter::once(first).chain(self.composed.ancestors(first)).take_while(|&own| !self.is_shown(own));
            root.last().filter(|_| !all(tag).any(|landmark| self.is_shown(landmark) && letters(landmark) > 0))
        };
        let has_script = || dom.subtree(Dom::DOCUMENT).any(|node| dom.is(node, &local_name!("script")));
        let main = root_of(local_name!("main")).filter(|&root| letters(root) * MOST_SHOWN_FOR_EACH_CLOAKED > shown);
        let titled = || {
            let root = root_of(local_name!("h1")).filter(|&root| !self.is_replaced(root));
            root.filter(|&root| letters(root) > shown && (shown == 0 || has_script()))
        };
        let only = || (shown == 0 && has_script()).then_some(largest);
        main.or_else(titled).or_else(only).filter(|&root| self.note(root).is_closed())
    }

    /// Sections that their markup calls folded, each just after what unfolds it.
    pub(super) fn folded_sections(&self) -> impl Iterator<Item = NodeId> {
        let dom = self.dom;
        let is_trigger = |node| dom.is(node, &local_name!("button")) || self.is_called(node, TRIGGER_WORDS);
        self.closed().filter(move |&section| {
            let note = self.note(section);
            let is_in_details = dom.parent(section).is_some_and(|parent| dom.is(parent, &local_name!("details")));
            if is_in_details && note.is_openable && note.concealment.is_none() && note.is_visible.is_none() {
                // Its script keeps `aria-hidden` in step with the folding.
                return self.only_sibling_is_summary(section);
            }
            let earlier = successors(dom.previous_sibling(section), |&node| dom.previous_sibling(node));
            self.is_called(section, SECTION_WORDS)
                && earlier
                    .take(NEAR)
                    .find(|&node| dom.is_element(node) && self.note(node).letters > 0)
                    .is_some_and(|before| self.is_shown(before) && dom.subtree(before).take(NEAR).any(is_trigger))
        })
    }

    fn only_sibling_is_summary(&self, element: NodeId) -> bool {
        let siblings = self.dom.parent(element).into_iter().flat_map(|parent| self.dom.children(parent)).take(NEAR);
        siblings
            .filter(|&node| self.note(node).letters > 0)
            .all(|node| node == element || self.dom.is(node, &local_name!("summary")))
    }
}
