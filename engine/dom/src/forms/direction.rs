//! Which way an element's text runs. <https://html.spec.whatwg.org/#the-directionality>

use html5ever::local_name;

use crate::{Dom, Edge, NodeId, Tree};

/// `dir=auto` looks at no more steps of a walk than these for the first letter.
const FARTHEST_LETTER: usize = 256;

impl Dom {
    /// Whether the element's directionality is `rtl`.
    pub fn is_right_to_left(&self, element: NodeId) -> bool {
        let mut upwards = std::iter::successors(Some(element), |&node| self.parent_or_host(node));
        let decided = upwards.find_map(|node| match self.declared_direction(node) {
            Some("auto") => Some(self.first_letter_runs_left(node)),
            Some(direction) => Some(direction == "rtl"),
            None => (self.control_type(node) == "tel").then_some(false),
        });
        decided == Some(true)
    }

    /// Whether a control's own value decides `dir=auto`, and is sent with `dirname`.
    pub(crate) fn has_directed_value(&self, control: NodeId) -> bool {
        match self.control_type(control) {
            "textarea" | "hidden" | "text" | "search" | "tel" | "url" | "email" | "password" => true,
            "submit" | "reset" | "button" => self.is(control, &local_name!("input")),
            _ => false,
        }
    }

    fn declared_direction(&self, node: NodeId) -> Option<&'static str> {
        let tag = self.tag(node)?;
        let given = self.attribute(node, &local_name!("dir")).unwrap_or_default();
        let known = ["ltr", "rtl", "auto"].into_iter().find(|name| name.eq_ignore_ascii_case(given));
        known.or((*tag == local_name!("bdi")).then_some("auto"))
    }

    fn first_letter_runs_left(&self, element: NodeId) -> bool {
        let of_text = |text: &str| text.chars().find(|own| own.is_alphabetic()).map(encoding_rs::mem::is_char_bidi);
        if self.has_directed_value(element) {
            return of_text(&self.value(element)) == Some(true);
        }
        let mut walk = self.walk(element);
        for _ in 0..FARTHEST_LETTER {
            let Some(edge) = walk.next() else { break };
            let Edge::Open(node) = edge else { continue };
            let is_data = |tag: &str| matches!(tag, "script" | "style" | "textarea");
            if let Some(runs_left) = self.text(node).and_then(of_text) {
                return runs_left;
            } else if node != element
                && (self.declared_direction(node).is_some() || self.tag(node).is_some_and(|tag| is_data(tag)))
            {
                walk.skip_children();
            }
        }
        false
    }
}
