//! Links, but for those that only serve a pointer: permalinks and ways back.

use gleaner_dom::{NodeId, local_name};

use super::{Ending, Step, Writer};
use crate::Mode;

const LONGEST_NAME: usize = 100;

#[derive(Default)]
pub(super) struct Links {
    is_open: bool,
    /// The heading that will carry a link around several blocks, and the link's target.
    waiting: Option<(NodeId, String)>,
}

impl Links {
    pub fn waits_for(&self, node: NodeId) -> bool {
        self.waiting.as_ref().is_some_and(|(heading, _)| *heading == node)
    }
}

impl<'a> Writer<'a> {
    pub(super) fn link(&mut self, node: NodeId) -> Step {
        let view = self.view;
        let address = view.attribute(node, local_name!("href"));
        if address.contains('#') {
            if self.note_reference(node, address) || self.is_permalink(node) {
                return Step::Skip;
            }
            if self.is_own_heading(node, address) {
                return Step::Enter;
            }
        }
        if !self.writes_links() || self.is_in_title() {
            return Step::Enter;
        }
        let Some(target) = self.targets.resolve(address) else { return Step::Enter };
        match view.glance(node).find(|&inner| view.heading_level(inner).is_some() && view.shows(inner)) {
            Some(heading) if heading != node => {
                self.links.waiting = Some((heading, target));
                Step::Enter
            }
            _ => {
                self.start_link(target);
                Step::Until(Ending::Link)
            }
        }
    }

    pub(super) fn writes_links(&self) -> bool {
        self.view.options.links && self.is_markdown() && !self.links.is_open
    }

    pub(super) fn start_waiting_link(&mut self, heading: NodeId) {
        if let Some((_, target)) = self.links.waiting.take().filter(|_| self.writes_links()) {
            self.start_link(target);
            self.open.push((heading, Ending::Link));
        }
    }

    fn start_link(&mut self, target: String) {
        self.links.is_open = true;
        self.out.open_link(target);
    }

    pub(super) fn end_link(&mut self, node: NodeId) {
        // An icon is known by its name. In main content such links are for sharing, and not worth their tokens.
        if self.out.is_span_empty() && self.view.options.mode == Mode::Full && self.view.shows(node) {
            let names = [local_name!("aria-label"), local_name!("title")].map(|name| self.view.attribute(node, name));
            self.out.text(names.into_iter().find(|name| (1..LONGEST_NAME).contains(&name.len())).unwrap_or_default());
        }
        self.links.is_open = false;
        self.out.close_span();
    }

    /// A sign or an icon that leads to a place in the page: beside a heading, or back from a note.
    fn is_permalink(&self, node: NodeId) -> bool {
        let view = self.view;
        let is_sign = |text: &str| {
            text.chars().all(|sign| {
                "#¶§🔗⚓∞↩↑^⤴\u{200b}\u{fe0e}\u{fe0f}".contains(sign) || ('\u{e000}'..='\u{f8ff}').contains(&sign)
            })
        };
        let is_named_so = view.has_class(node, |class| {
            matches!(class, "headerlink" | "hash-link" | "footnote-backref" | "footnote-back" | "reversefootnote")
        });
        is_named_so && !self.out.is_at_line_start()
            || view.attribute(node, local_name!("role")) == "doc-backlink" && self.notes.is_open
            || view.short_text(node, 12).is_some_and(|text| is_sign(&text))
                && !view.glance(node).any(|inner| !view.attribute(inner, local_name!("alt")).is_empty())
    }

    /// A heading that links to itself, or back to the table of contents.
    fn is_own_heading(&self, node: NodeId, address: &str) -> bool {
        address.starts_with('#')
            && (self.out.is_in_heading()
                || self.view.glance(node).take(3).any(|inner| self.view.heading_level(inner).is_some()))
    }

    fn is_in_title(&self) -> bool {
        self.out.is_in_heading()
            && self.open.iter().rev().take(8).any(|(open, _)| self.title == super::Title::Written(Some(*open)))
    }
}
