//! What a person would call a link or a control.

use gleaner_dom::style::{Hidden, Visibility};
use gleaner_dom::{NodeId, Tree, local_name};

use super::{Inspector, clip};
use crate::references::References;

const LONGEST_NAME: usize = 120;
const MOST_LABELS: usize = 4;

impl<'a> Inspector<'a> {
    pub(super) fn references(&self) -> &References<'a> {
        self.references.get_or_init(|| References::new(self.dom))
    }

    fn shown_labels(&self, control: NodeId) -> impl Iterator<Item = NodeId> {
        self.references().labels(control).iter().copied().filter(|&label| self.shows(label))
    }

    /// The words on a link or a control, or else those that stand in for its icon.
    pub fn name(&self, node: NodeId) -> String {
        let own = match (self.tag(node), self.dom.control_type(node)) {
            ("input", "submit" | "button" | "reset") if self.shows(node) => {
                let default = || if self.dom.control_type(node) == "button" { "" } else { self.dom.control_type(node) };
                clip(self.dom.attribute(node, &local_name!("value")).unwrap_or_else(default), LONGEST_NAME)
            }
            ("input" | "select" | "textarea", _) => String::new(),
            _ => self.text(node, LONGEST_NAME),
        };
        if own.contains(char::is_alphanumeric) {
            return own;
        }
        let label = Some(self.label(node)).filter(|label| !label.is_empty());
        label.or_else(|| self.stand_in(node)).unwrap_or(own)
    }

    /// What other elements, or ARIA, call the node.
    pub(super) fn label(&self, node: NodeId) -> String {
        let join = |parts: Vec<String>| Some(clip(&parts.join(" "), LONGEST_NAME)).filter(|text| !text.is_empty());
        let ids = self.attribute(node, "aria-labelledby").split_ascii_whitespace().take(MOST_LABELS);
        let named = ids.filter_map(|id| self.references().by_id(node, id));
        let labels = || match self.dom.control_type(node) {
            "" => None,
            _ => {
                let labels = self.shown_labels(node).take(MOST_LABELS);
                join(labels.map(|label| self.text_around(label, node)).collect())
            }
        };
        let own = || self.view.shows(node).then(|| clip(self.attribute(node, "aria-label"), LONGEST_NAME));
        join(named.map(|label| self.text(label, LONGEST_NAME)).collect())
            .or_else(labels)
            .or_else(own)
            .unwrap_or_default()
    }

    /// A label's text without that of the control in it.
    fn text_around(&self, label: NodeId, control: NodeId) -> String {
        let transcript = self.transcript();
        let (outer, inner) = (transcript.span(label), transcript.span(control));
        if inner.is_empty() || inner.start < outer.start || inner.end > outer.end {
            return self.text(label, LONGEST_NAME);
        }
        [outer.start..inner.start, inner.end..outer.end]
            .map(|part| clip(&transcript.text()[part], LONGEST_NAME))
            .join(" ")
    }

    /// The text under a node, or else what stands in for it.
    pub(super) fn text_or_icon(&self, node: NodeId, most: usize) -> String {
        let text = self.text(node, most);
        if text.is_empty() { self.stand_in(node).unwrap_or_default() } else { text }
    }

    /// The first description on the node or on an image in it.
    pub(super) fn stand_in(&self, node: NodeId) -> Option<String> {
        let shown =
            self.view.glance(node).take(16).filter(|&inner| self.dom.is_element(inner) && self.view.shows(inner));
        let descriptions = shown.flat_map(|inner| {
            let is_title =
                |&child: &NodeId| self.dom.name(child).is_some_and(|name| name.local == local_name!("title"));
            let title = self.dom.children(inner).take(4).find(is_title);
            let title = title.and_then(|title| self.dom.text(self.dom.first_child(title)?)).unwrap_or_default();
            ["alt", "aria-label", "placeholder", "title"]
                .map(|name| self.attribute(inner, name))
                .into_iter()
                .chain([title])
        });
        descriptions.map(|text| clip(text, LONGEST_NAME)).find(|text| !text.is_empty())
    }

    /// Whether a person can work a control: it shows, or it is a native one behind a styled stand-in.
    pub(super) fn is_usable(&self, control: NodeId) -> bool {
        if self.view.shows(control) && self.shows(control) {
            return true;
        }
        if !matches!(self.dom.control_type(control), "checkbox" | "radio" | "file" | "select-one" | "select-multiple") {
            return false;
        }
        let is_covered = matches!(
            self.view.page.style(control).visibility,
            Visibility::Hidden(Hidden::Opacity | Hidden::Size | Hidden::Clip)
        );
        is_covered && self.view.page.parent(control).is_some_and(|parent| self.view.shows(parent))
            || self.shown_labels(control).next().is_some()
    }
}
