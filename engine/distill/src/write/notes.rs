//! Footnotes. A reference is a raised link to a place in the page, and its note is the element found there later.

use gleaner_dom::{LocalName, NodeId, Tree, local_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Ending, Step, Writer};

const LONGEST_LABEL: usize = 12;

#[derive(Default)]
pub(super) struct Notes<'a> {
    /// By the id of the note.
    labels: FxHashMap<&'a str, String>,
    taken: FxHashSet<String>,
    pub is_open: bool,
}

impl<'a> Writer<'a> {
    /// Writes the link as a reference, if it is one.
    pub(super) fn note_reference(&mut self, link: NodeId, address: &'a str) -> bool {
        let view = self.view;
        let Some(id) = address.strip_prefix('#').filter(|id| !id.is_empty() && self.is_markdown()) else {
            return false;
        };
        let is_raised = |node: Option<NodeId>| node.is_some_and(|node| view.dom.is(node, &local_name!("sup")));
        let is_reference = is_raised(view.page.parent(link))
            || is_raised(view.page.first_child(link))
            || view.attribute(link, local_name!("role")) == "doc-noteref"
            || view.has_class(link, |class| class.starts_with("footnote-ref") || class == "footnote-anchor");
        if !is_reference {
            return false;
        }
        let Some(text) = view.short_text(link, LONGEST_LABEL) else { return false };
        if self.notes.is_open && !self.notes.labels.contains_key(id) && self.out.is_at_line_start() {
            // The way back to one of several references.
            return true;
        }
        if text.is_empty() || text.contains(['↩', '↑', '^']) {
            return false;
        }
        let Notes { labels, taken, .. } = &mut self.notes;
        let label = labels.entry(id).or_insert_with(|| {
            let mut label: String = text.chars().filter(char::is_ascii_alphanumeric).collect();
            if label.is_empty() || taken.contains(&label) {
                label = format!("n-{}", taken.len() + 1);
            }
            taken.insert(label.clone());
            label
        });
        self.out.note_reference(label);
        true
    }

    /// Opens a note if an earlier reference leads to this element, and drops a note's own number.
    pub(super) fn note(&mut self, node: NodeId, tag: &LocalName) -> Option<Step> {
        if self.notes.labels.is_empty() {
            return None;
        }
        let view = self.view;
        if self.notes.is_open {
            let is_number = |class: &str| {
                class == "label" || class.ends_with("-label") || class.contains("backlink") || class == "backrefs"
            };
            return view.has_class(node, is_number).then_some(Step::Skip);
        }
        let can_be_note = match *tag {
            local_name!("li") | local_name!("p") | local_name!("aside") => true,
            _ => {
                view.has_class(node, |class| class.contains("note"))
                    || view.attribute(node, local_name!("role")).ends_with("note")
            }
        };
        let label = self.notes.labels.get(view.attribute(node, local_name!("id")));
        self.out.open_note(label.filter(|_| can_be_note && !self.out.is_one_line())?);
        self.notes.is_open = true;
        Some(Step::Until(Ending::Line))
    }
}
