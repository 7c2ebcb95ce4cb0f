//! Superscripts and subscripts, which must not run into their base: 10⁵ is not 105.

use gleaner_dom::{NodeId, local_name};

use super::{Step, Writer};

const LONGEST: usize = 48;

/// Raised by custom, and clear without it.
const SUFFIXES: [&str; 12] = ["st", "nd", "rd", "th", "er", "re", "ème", "TM", "SM", "º", "ª", "e"];

impl Writer<'_> {
    pub(super) fn superscript(&mut self, node: NodeId) -> Step {
        match self.script_text(node) {
            Some(text) if SUFFIXES.contains(&text.as_str()) => Step::Enter,
            Some(text) => self.marked(&text, "^", "^("),
            None => Step::Enter,
        }
    }

    pub(super) fn subscript(&mut self, node: NodeId) -> Step {
        match self.script_text(node) {
            Some(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => {
                let lowered = text.bytes().filter_map(|digit| char::from_u32(u32::from('₀') + u32::from(digit - b'0')));
                self.out.text(&lowered.collect::<String>());
                Step::Skip
            }
            Some(text) => self.marked(&text, "_", "_("),
            None => Step::Enter,
        }
    }

    /// `None` for signs, bracketed references, links and small print, which need no mark.
    fn script_text(&self, node: NodeId) -> Option<String> {
        let view = self.view;
        view.short_text(node, LONGEST).filter(|text| {
            text.contains(char::is_alphanumeric)
                && !text.starts_with(['[', '('])
                && !view.glance(node).any(|inner| view.dom.is(inner, &local_name!("a")))
        })
    }

    fn marked(&mut self, text: &str, sign: &str, opening: &str) -> Step {
        if text.trim_start_matches(['-', '−', '+']).chars().all(char::is_alphanumeric) {
            self.out.text(&[sign, text].concat());
            Step::Skip
        } else {
            self.enclosed(opening, ")")
        }
    }
}
