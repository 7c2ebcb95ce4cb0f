//! What state an element is in, and what it holds. <https://w3c.github.io/aria/#state_prop_def>

use gleaner_dom::forms::leading_integer;
use gleaner_dom::{Dom, NodeId, Tree};

use super::Observer;
use crate::inspect::clip;

const LONGEST_VALUE: usize = 500;
const MOST_CHOSEN: usize = 20;

/// Whether a field holds a password, even if the page shows it for the moment.
pub fn is_password(dom: &Dom, field: NodeId) -> bool {
    dom.is_text_field(field) && dom.is_for_password(field)
}

impl Observer<'_> {
    /// Such as ` [checked] [disabled]`. An option of a `select` is told whether it `is_selected`.
    pub(super) fn states(&self, element: NodeId, role: &str, is_selected: bool) -> String {
        let (dom, tag) = (self.dom, self.tag(element));
        let is_native_box = matches!(dom.control_type(element), "checkbox" | "radio");
        let is_mixed = dom.control_state(element).is_some_and(|state| state.is_indeterminate) && role == "checkbox";
        let checked = match self.attribute(element, "aria-checked") {
            _ if is_native_box && is_mixed => "mixed",
            _ if is_native_box && dom.checkedness(element) => "true",
            _ if is_native_box => "",
            written => written,
        };
        let is_open = tag == "summary" && self.page.parent(element).is_some_and(|details| self.has(details, "open"));
        let is_field = matches!(tag, "input" | "select" | "textarea");
        let is_set = |name, aria| (is_field && self.has(element, name)) || self.is_true(element, aria);
        let is_off = if tag == "option" { dom.is_option_disabled(element) } else { dom.is_disabled(element) };
        let flags = [
            ("checked", checked == "true"),
            ("checked=mixed", checked == "mixed"),
            ("current", !matches!(self.attribute(element, "aria-current"), "" | "false")),
            ("disabled", is_off || self.is_true(element, "aria-disabled")),
            ("editable", role != "textbox" && self.is_editing_host(element)),
            ("expanded", is_open || self.is_true(element, "aria-expanded")),
            ("invalid", !matches!(self.attribute(element, "aria-invalid"), "" | "false")),
            ("pressed", self.is_true(element, "aria-pressed")),
            ("pressed=mixed", self.attribute(element, "aria-pressed") == "mixed"),
            ("readonly", is_set("readonly", "aria-readonly")),
            ("required", is_set("required", "aria-required")),
            ("selected", is_selected || self.is_true(element, "aria-selected")),
        ];
        let mut states: String =
            flags.iter().filter(|(_, holds)| *holds).flat_map(|(name, _)| [" [", name, "]"]).collect();
        if role == "heading" {
            let levels = [self.attribute(element, "aria-level"), tag.strip_prefix('h').unwrap_or_default()];
            states += &format!(" [level={}]", levels.into_iter().find_map(leading_integer).unwrap_or(2));
        }
        match dom.control_type(element) {
            kind @ ("color" | "date" | "datetime-local" | "file" | "month" | "password" | "time" | "week") => {
                states + &format!(" [type={kind}]")
            }
            _ => states,
        }
    }

    /// What a control holds, on one line, if that is anything.
    pub(super) fn value(&self, element: NodeId, role: &str) -> Option<String> {
        let dom = self.dom;
        let stated = ["aria-valuetext", "aria-valuenow"].map(|name| self.attribute(element, name));
        let value = match (self.tag(element), dom.control_type(element)) {
            (_, "button" | "checkbox" | "image" | "radio" | "reset" | "submit") => return None,
            (_, "file") => dom.value(element).trim_start_matches("C:\\fakepath\\").to_owned(),
            _ if matches!(role, "meter" | "progressbar" | "slider" | "spinbutton") && stated != ["", ""] => {
                stated.into_iter().find(|text| !text.is_empty())?.to_owned()
            }
            ("input", _) => dom.shown_value(element),
            ("textarea", _) => dom.shown_value(element).replace('\n', "\\n"),
            ("meter" | "progress", _) => self.attribute(element, "value").to_owned(),
            ("select", _) => {
                let chosen = dom.selected_options(element).into_iter().take(MOST_CHOSEN);
                chosen.map(|option| self.name(option, "option", false).text).collect::<Vec<_>>().join(", ")
            }
            _ => return None,
        };
        Some(clip(&value, LONGEST_VALUE)).filter(|value| !value.is_empty())
    }
}
