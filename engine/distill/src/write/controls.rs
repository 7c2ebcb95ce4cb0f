//! Form controls, as what they show now.

use gleaner_dom::{LocalName, NodeId, Tree, local_name};

use super::{Step, Writer};
use crate::output::Gap;

/// A list of countries or years says little more after this.
const MOST_OPTIONS: usize = 20;

impl Writer<'_> {
    pub(super) fn control(&mut self, node: NodeId, tag: &LocalName) -> Step {
        if self.view.shows(node) {
            self.out.separate(Gap::Space);
            match *tag {
                local_name!("select") => self.select(node),
                local_name!("textarea") => self.field(node, &self.view.dom.child_text(node)),
                _ => self.input(node),
            }
            self.out.separate(Gap::Space);
        }
        Step::Skip
    }

    fn input(&mut self, node: NodeId) {
        let value = self.view.attribute(node, local_name!("value"));
        match self.view.attribute(node, local_name!("type")).to_ascii_lowercase().as_str() {
            "hidden" | "file" | "color" => {}
            _ if self.view.dom.is_for_password(node) => {}
            "checkbox" | "radio" if self.is_markdown() => {
                self.out.label(if self.is_chosen(node, local_name!("checked")) { "x" } else { " " }, "");
            }
            "checkbox" | "radio" => {}
            "submit" | "button" | "reset" => self.out.text(value),
            "image" => _ = self.image(node),
            _ => self.field(node, value),
        }
    }

    fn field(&mut self, node: NodeId, default: &str) {
        let value = self.view.dom.control_state(node).and_then(|state| state.value.as_deref()).unwrap_or(default);
        let shown = if value.is_empty() { self.view.attribute(node, local_name!("placeholder")) } else { value };
        if !shown.trim().is_empty() {
            self.show_control("input", shown);
        }
    }

    fn select(&mut self, node: NodeId) {
        let view = self.view;
        let is_offered = |&option: &NodeId| view.dom.is(option, &local_name!("option")) && !view.skips(option);
        let options: Vec<NodeId> = view.page.subtree(node).filter(is_offered).collect();
        let Some(&first) = options.first() else { return };
        let chosen =
            options.iter().copied().rfind(|&option| self.is_chosen(option, local_name!("selected"))).unwrap_or(first);
        let name = |option| view.short_text(option, 200).unwrap_or_default();
        let mut text = name(chosen);
        if self.is_markdown() && options.len() > 1 {
            let others: Vec<String> =
                options.iter().copied().filter(|&option| option != chosen).take(MOST_OPTIONS).map(name).collect();
            text.extend(["; or ", &others.join(", "), if options.len() > MOST_OPTIONS + 1 { ", …" } else { "" }]);
        }
        self.show_control("select", &text);
    }

    fn show_control(&mut self, kind: &str, text: &str) {
        match (self.view.options.fields, self.is_markdown()) {
            (false, _) => {}
            (true, true) => self.out.label(kind, text),
            (true, false) => self.out.text(text),
        }
    }

    fn is_chosen(&self, node: NodeId, default: LocalName) -> bool {
        let dom = self.view.dom;
        dom.control_state(node).and_then(|state| state.checked).unwrap_or_else(|| dom.has_attribute(node, &default))
    }
}
