//! Panels that a visible control points at, and the page behind a dialog.

use std::collections::HashSet;
use std::iter::successors;

use html5ever::{QualName, local_name};
use rustc_hash::FxHashSet;

use super::View;
use crate::style::Hidden;
use crate::style::survey::Closed;
use crate::{NodeId, Tree};

/// Of a `class` attribute that is compared with its siblings'.
const MOST_CLASS_BYTES: usize = 256;

/// A panel may lie this deep in wrappers that do the hiding, and a control this deep in its heading.
const MOST_WRAPPERS: usize = 3;

/// This many nodes are searched for the next element, or for a control's label.
const MOST_NEIGHBOURS: usize = 32;

/// Whether the attribute may make its element a control or a dialog.
#[inline]
pub fn is_telling(name: &QualName, value: &str) -> bool {
    match name.local {
        local_name!("class") | local_name!("id") => false,
        local_name!("aria-expanded") => true,
        local_name!("role") => matches!(value, "tab" | "dialog" | "alertdialog"),
        _ => targets(name, value).is_some(),
    }
}

/// The ids that the attribute points at, parted by spaces or commas, each perhaps with a `#`.
fn targets<'a>(name: &QualName, value: &'a str) -> Option<&'a str> {
    let points = match &*name.local {
        "href" | "data-href" => value.starts_with('#'),
        "aria-controls" | "popovertarget" | "commandfor" => true,
        name => name.strip_prefix("data-").is_some_and(|name| {
            ["target", "toggle", "tab", "tab-id", "controls", "collapse", "panel"].iter().any(|end| name.ends_with(end))
        }),
    };
    points.then_some(value)
}

impl View<'_> {
    pub(super) fn pointed_at(&self) -> Vec<NodeId> {
        let dom = self.dom;
        let (mut ids, mut tabs, mut followers) = (HashSet::new(), HashSet::new(), FxHashSet::default());
        let mut skipped_to = HashSet::new();
        for &(control, root) in self.survey.controls.iter().filter(|&&(control, _)| self.can_be_pressed(control)) {
            let ids = if self.is_skip_link(control) { &mut skipped_to } else { &mut ids };
            let lists = dom.attributes(control).filter_map(|(name, value)| targets(name, value));
            let words = lists.flat_map(|list| list.split([' ', ',', '\n', '\t']));
            ids.extend(words.map(|id| (root, id.trim_start_matches('#'))).filter(|(_, id)| !id.is_empty()));
            let is_collapsed = dom.attribute(control, &local_name!("aria-expanded")) == Some("false");
            if is_collapsed || dom.attribute(control, &local_name!("role")) == Some("tab") {
                tabs.extend(dom.attribute(control, &local_name!("id")).map(|id| (root, id)));
            }
            if is_collapsed && !dom.has_attribute(control, &local_name!("aria-controls")) {
                followers.extend(self.follower(control));
            }
        }
        let is_named = |panel, root, element| {
            let labels = dom.attribute(panel, &local_name!("aria-labelledby")).into_iter();
            let mut labels = labels.flat_map(|list| list.split(' ').chain([list]));
            let is_target =
                |id| ids.contains(&(root, id)) || skipped_to.contains(&(root, id)) && !self.is_replaced(element);
            dom.attribute(panel, &local_name!("id")).is_some_and(is_target)
                || labels.any(|label| tabs.contains(&(root, label)))
        };
        let is_pointed_at = |&&Closed { element, root }: &&Closed| {
            let mut wrapped = successors(Some(element), |&wrapper| self.only_child(wrapper)).take(1 + MOST_WRAPPERS);
            followers.contains(&element) || wrapped.any(|panel| is_named(panel, root, element))
        };
        self.survey.closed.iter().filter(is_pointed_at).map(|closed| closed.element).collect()
    }

    /// What a dialog has marked `aria-hidden` while it shows: the siblings of the dialog and of its ancestors.
    pub(super) fn behind_modal(&self) -> Vec<NodeId> {
        let is_dialog = |&element: &NodeId| {
            self.dom.is(element, &local_name!("dialog"))
                || matches!(self.dom.attribute(element, &local_name!("role")), Some("dialog" | "alertdialog"))
        };
        // One that is only openable does not show, unless it is fading in.
        let shows = |&dialog: &NodeId| self.is_shown(dialog) && !self.note(dialog).is_opened;
        let mut around = FxHashSet::default();
        for dialog in self.survey.controls.iter().map(|&(element, _)| element).filter(is_dialog).filter(shows) {
            self.composed.ancestors(dialog).find(|&ancestor| !around.insert(ancestor));
        }
        let is_behind = |&element: &NodeId| {
            let note = self.note(element);
            note.concealment.is_none()
                && note.is_visible != Some(false)
                && !is_dialog(&element)
                && self.composed.parent(element).is_some_and(|parent| around.contains(&parent))
        };
        self.closed().filter(is_behind).collect()
    }

    /// An empty link cannot be, though an empty button or an icon can.
    fn can_be_pressed(&self, control: NodeId) -> bool {
        let dom = self.dom;
        let mut inside = self.composed.subtree(control).skip(1).take(MOST_NEIGHBOURS);
        self.is_shown(control)
            && match self.note(control).letters {
                0 => {
                    inside.any(|node| dom.is_element(node))
                        || dom.has_attribute(control, &local_name!("class"))
                        || matches!(dom.tag(control), Some(&local_name!("button") | &local_name!("input")))
                }
                _ => inside.any(|node| match dom.is_element(node) {
                    true => self.note(node).letters == 0,
                    false => self.note(node).letters > 0 && self.is_shown(node),
                }),
            }
    }

    /// A link that only moves the focus past the menus.
    fn is_skip_link(&self, control: NodeId) -> bool {
        let names = [local_name!("class"), local_name!("id")].map(|name| self.dom.attribute(control, &name));
        let mut texts = self.composed.subtree(control).take(MOST_NEIGHBOURS).filter_map(|node| self.dom.text(node));
        let starts_so = |text: &str| text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("skip "));
        self.dom.is(control, &local_name!("a"))
            && (names.into_iter().flatten().any(|name| name.contains("skip"))
                || texts.any(|text| starts_so(text.trim_start()) || text.trim_end().ends_with("to content")))
    }

    /// Whether another of its kind shows in its place. Otherwise it is content that waits for a script.
    pub(super) fn is_replaced(&self, view: NodeId) -> bool {
        if self.note(view).concealment != Some(Hidden::Display) {
            return false;
        }
        let dom = self.dom;
        let classes = |node| {
            let all = dom.attribute(node, &local_name!("class")).unwrap_or_default();
            all[..all.floor_char_boundary(MOST_CLASS_BYTES)].split_ascii_whitespace().take(8)
        };
        let shares_class = |other| classes(view).any(|class| classes(other).any(|own| own == class));
        let is_alike = |other| match dom.tag(view) {
            tag if tag != dom.tag(other) => false,
            Some(&local_name!("main")) => true,
            Some(&local_name!("div")) => shares_class(other),
            _ => shares_class(other) || classes(view).chain(classes(other)).next().is_none(),
        };
        let siblings = self.composed.parent(view).into_iter().flat_map(|parent| self.composed.children(parent));
        siblings
            .take(MOST_NEIGHBOURS)
            .any(|other| self.is_shown(other) && self.note(other).letters > 0 && is_alike(other))
    }

    /// The element after a control, or after the heading that it ends.
    fn follower(&self, control: NodeId) -> Option<NodeId> {
        let mut wrappers = std::iter::once(control).chain(self.composed.ancestors(control)).take(MOST_WRAPPERS);
        wrappers.find_map(|wrapper| {
            let later = successors(self.composed.next_sibling(wrapper), |&node| self.composed.next_sibling(node));
            later.take(MOST_NEIGHBOURS).find(|&node| self.dom.is_element(node) && self.note(node).letters > 0)
        })
    }

    /// The child element that holds all of an element's text.
    pub(super) fn only_child(&self, element: NodeId) -> Option<NodeId> {
        let letters = self.note(element).letters;
        let mut children = self.composed.children(element).take(MOST_NEIGHBOURS);
        children.find(|&child| self.dom.is_element(child) && self.note(child).letters == letters)
    }
}
