//! Form controls: their values and their owners. <https://html.spec.whatwg.org/#forms>

use html5ever::{QualName, local_name, ns};

use crate::{Dom, NodeId, Tree};

const INPUT_TYPES: &[&str] = &[
    "text",
    "button",
    "checkbox",
    "color",
    "date",
    "datetime-local",
    "email",
    "file",
    "hidden",
    "image",
    "month",
    "number",
    "password",
    "radio",
    "range",
    "reset",
    "search",
    "submit",
    "tel",
    "time",
    "url",
    "week",
];

impl Dom {
    /// A control's `type`, as scripts see it.
    pub fn control_type(&self, control: NodeId) -> &'static str {
        let known = match self.tag(control) {
            Some(&local_name!("input")) => INPUT_TYPES,
            Some(&local_name!("button")) => &["submit", "reset", "button"],
            Some(&local_name!("select")) if self.has_attribute(control, &local_name!("multiple")) => {
                &["select-multiple"]
            }
            Some(&local_name!("select")) => &["select-one"],
            Some(&local_name!("textarea")) => &["textarea"],
            Some(&local_name!("fieldset")) => &["fieldset"],
            Some(&local_name!("output")) => &["output"],
            _ => &[""],
        };
        let given = self.attribute(control, &local_name!("type")).unwrap_or_default();
        known.iter().find(|name| name.eq_ignore_ascii_case(given)).unwrap_or(&known[0])
    }

    /// The value of a control or option.
    pub fn value(&self, control: NodeId) -> String {
        let attribute = self.attribute(control, &local_name!("value"));
        let typed = || self.control_state(control).and_then(|state| state.value.clone());
        match self.control_type(control) {
            "select-one" | "select-multiple" => {
                self.selected_options(control).first().map(|&option| self.value(option))
            }
            "textarea" => typed().or_else(|| Some(self.child_text(control))),
            "output" => Some(self.text_content(control)),
            "checkbox" | "radio" => Some(attribute.unwrap_or("on").to_owned()),
            "file" => None,
            "" => Some(attribute.map_or_else(|| self.option_text(control), str::to_owned)),
            _ => typed().or_else(|| attribute.map(str::to_owned)),
        }
        .unwrap_or_default()
    }

    /// Sets a control's value as a script would.
    pub fn set_value(&mut self, control: NodeId, value: &str) {
        match self.control_type(control) {
            "select-one" | "select-multiple" => {
                let index = self.options(control).position(|option| self.value(option) == value);
                self.select_index(control, index);
            }
            "output" => self.replace_with_text(control, value),
            "file" => {}
            "" | "checkbox" | "radio" | "hidden" | "submit" | "image" | "reset" | "button" => {
                self.set_attribute(control, QualName::new(None, ns!(), local_name!("value")), value);
            }
            "textarea" => self.control_state_mut(control).value = Some(value.replace("\r\n", "\n").replace('\r', "\n")),
            _ => self.control_state_mut(control).value = Some(value.replace(['\r', '\n'], "")),
        }
    }

    /// Whether a checkbox or radio button is checked.
    pub fn checkedness(&self, input: NodeId) -> bool {
        let live = self.control_state(input).and_then(|state| state.checked);
        live.unwrap_or_else(|| self.has_attribute(input, &local_name!("checked")))
    }

    /// Checks or clears an input. Checking a radio button clears the rest of its group.
    pub fn set_checkedness(&mut self, input: NodeId, is_checked: bool) {
        let name =
            self.attribute(input, &local_name!("name")).filter(|_| is_checked && self.control_type(input) == "radio");
        let is_in_group = |&other: &NodeId| {
            self.control_type(other) == "radio"
                && self.attribute(other, &local_name!("name")) == name
                && self.form_owner(other) == self.form_owner(input)
        };
        let group: Vec<_> =
            name.map(|_| self.subtree(self.root(input)).filter(is_in_group).collect()).unwrap_or_default();
        group.into_iter().for_each(|other| self.control_state_mut(other).checked = Some(false));
        self.control_state_mut(input).checked = Some(is_checked);
    }

    /// The options of a `select` or `datalist`.
    pub fn options(&self, select: NodeId) -> impl Iterator<Item = NodeId> {
        self.subtree(select).filter(|&node| self.is(node, &local_name!("option")))
    }

    /// An option's text, with its white space collapsed.
    pub fn option_text(&self, option: NodeId) -> String {
        self.text_content(option).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The options that are selected. A drop-down in which none is marked shows its first.
    pub fn selected_options(&self, select: NodeId) -> Vec<NodeId> {
        let marked = self.options(select).filter(|&option| self.is_marked_selected(option));
        if self.has_attribute(select, &local_name!("multiple")) {
            return marked.collect();
        }
        let is_emptied = self.control_state(select).is_some_and(|state| state.checked == Some(false));
        let rows = self.attribute(select, &local_name!("size")).and_then(|size| size.trim().parse::<u32>().ok());
        let needs_one = !is_emptied && rows.is_none_or(|rows| rows <= 1);
        let first = || self.options(select).find(|&option| needs_one && !self.is_option_disabled(option));
        Vec::from_iter(marked.last().or_else(first))
    }

    /// Whether an option is disabled, by itself or by its group.
    pub fn is_option_disabled(&self, option: NodeId) -> bool {
        let group = self.parent(option).filter(|&parent| self.is(parent, &local_name!("optgroup")));
        group.into_iter().chain([option]).any(|node| self.has_attribute(node, &local_name!("disabled")))
    }

    /// Whether an option is selected.
    pub fn selectedness(&self, option: NodeId) -> bool {
        let select = self.select_of(option).filter(|&select| !self.has_attribute(select, &local_name!("multiple")));
        select.map_or_else(|| self.is_marked_selected(option), |select| self.selected_options(select) == [option])
    }

    /// Selects or clears an option.
    pub fn set_selectedness(&mut self, option: NodeId, is_selected: bool) {
        if let Some(select) =
            self.select_of(option).filter(|&select| is_selected && self.control_type(select) == "select-one")
        {
            self.select_index(select, None);
            self.control_state_mut(select).checked = None;
        }
        self.control_state_mut(option).checked = Some(is_selected);
    }

    /// Selects one option alone, or none.
    pub fn select_index(&mut self, select: NodeId, index: Option<usize>) {
        let options: Vec<_> = self.options(select).collect();
        for (own, &option) in options.iter().enumerate() {
            self.control_state_mut(option).checked = Some(Some(own) == index);
        }
        self.control_state_mut(select).checked =
            (!options.is_empty() && index.is_none_or(|index| index >= options.len())).then_some(false);
    }

    /// The `select` that an option is in.
    pub fn select_of(&self, option: NodeId) -> Option<NodeId> {
        self.ancestors(option).find(|&ancestor| self.is(ancestor, &local_name!("select")))
    }

    fn is_marked_selected(&self, option: NodeId) -> bool {
        let live = self.control_state(option).and_then(|state| state.checked);
        live.unwrap_or_else(|| self.has_attribute(option, &local_name!("selected")))
    }

    /// The form that a control belongs to.
    pub fn form_owner(&self, control: NodeId) -> Option<NodeId> {
        let is_form = |&node: &NodeId| self.is(node, &local_name!("form"));
        match self.attribute(control, &local_name!("form")) {
            Some(id) => self
                .subtree(self.root(control))
                .find(|&node| self.attribute(node, &local_name!("id")) == Some(id))
                .filter(is_form),
            None => self.ancestors(control).find(is_form).or_else(|| {
                self.stray_controls.get(&control).copied().filter(|&form| self.root(form) == self.root(control))
            }),
        }
    }

    /// The controls that belong to a form, in tree order.
    pub fn form_controls(&self, form: NodeId) -> impl Iterator<Item = NodeId> {
        let id = self.attribute(form, &local_name!("id"));
        let belongs = move |&node: &NodeId| match self.attribute(node, &local_name!("form")) {
            Some(named) => Some(named) == id,
            None => self.form_owner(node) == Some(form),
        };
        // Only an id or misnested markup lets a form own controls outside itself.
        let scope = if id.is_some() || !self.stray_controls.is_empty() { self.root(form) } else { form };
        self.subtree(scope).filter(|&node| !self.control_type(node).is_empty()).filter(belongs)
    }

    /// Whether a control is disabled, by itself or by a `fieldset` in whose first `legend` it does not stand.
    pub fn is_disabled(&self, control: NodeId) -> bool {
        let is_off = |node| self.has_attribute(node, &local_name!("disabled"));
        let disables = |(child, parent)| {
            let is_legend = |&node: &NodeId| self.is(node, &local_name!("legend"));
            let is_first_legend = || is_legend(&child) && self.children(parent).find(is_legend) == Some(child);
            self.is(parent, &local_name!("fieldset")) && is_off(parent) && !is_first_legend()
        };
        is_off(control) || self.lineage(control).zip(self.ancestors(control)).any(disables)
    }

    /// Lets the attributes decide every control's state again.
    pub fn reset_form(&mut self, form: NodeId) {
        let controls: Vec<_> =
            self.form_controls(form).flat_map(|control| self.options(control).chain([control])).collect();
        controls.into_iter().for_each(|control| *self.control_state_mut(control) = Default::default());
    }
}
