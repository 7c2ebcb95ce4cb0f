//! What a page says in answer to its visitor: alerts, confirmations and the errors of a form.

use gleaner_dom::style::Visibility;
use gleaner_dom::{Dom, Edge, NodeId, Tree, local_name};

use super::Inspector;
use super::transcript::clip;

const MOST_MESSAGES: usize = 8;
const LONGEST_MESSAGE: usize = 200;
/// What has more text, in bytes, is a part of the page that is marked as a whole.
const MOST_TEXT: usize = 800;

/// The words by which frameworks' classes and ids name a message.
const WORDS: [&str; 11] = [
    "alert",
    "error",
    "errorlist",
    "errornote",
    "errors",
    "flash",
    "flashes",
    "invalid",
    "messagelist",
    "success",
    "toast",
];

impl Inspector<'_> {
    /// The first of those that show now, each once. `mask` sees the whole text of each, before it is cut.
    pub fn messages(&self, mask: impl Fn(&str) -> String) -> Vec<String> {
        let (mut messages, mut walk) = (Vec::new(), self.view.page.walk(Dom::DOCUMENT));
        while let Some(edge) = walk.next().filter(|_| messages.len() < MOST_MESSAGES) {
            let Edge::Open(node) = edge else { continue };
            // Highlighters and buttons use the same words for their colours.
            if self.view.skips(node) || matches!(self.tag(node), "pre" | "code" | "a" | "button") {
                walk.skip_node();
            } else if self.is_message(node) {
                let text = clip(&mask(self.transcript().of(node)), LONGEST_MESSAGE);
                if text.contains(char::is_alphanumeric) && !messages.contains(&text) {
                    messages.push(text);
                }
                walk.skip_node();
            }
        }
        messages
    }

    fn is_message(&self, node: NodeId) -> bool {
        let names = [local_name!("class"), local_name!("id")].map(|name| self.view.attribute(node, name));
        let mut words = names.iter().flat_map(|name| name.split([' ', '-', '_']));
        let is_marked = matches!(self.role(node), "alert" | "status")
            || self.view.attribute(node, local_name!("aria-live")) == "assertive"
            || words.any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)));
        // The wrapper of a faulty field is marked too.
        let is_field = |inner| matches!(self.tag(inner), "input" | "select" | "textarea") && self.shows(inner);
        is_marked
            && !matches!(self.tag(node), "html" | "body" | "main")
            && self.view.page.style(node).visibility == Visibility::Visible
            && self.transcript().of(node).len() <= MOST_TEXT
            && !self.view.glance(node).any(is_field)
    }
}
