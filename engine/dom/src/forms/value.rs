//! The values of controls, and how they follow their attributes. <https://html.spec.whatwg.org/#dom-input-value>

use html5ever::{LocalName, QualName, local_name, ns};

use super::sanitize::sanitized;
use super::{TextSelection, input_type};
use crate::{Dom, NodeId, Span};

/// Where an `input` keeps its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueMode {
    /// In itself, once it is set.
    Own,
    /// In its attribute.
    Attribute,
    /// In its files.
    Filename,
}

impl ValueMode {
    /// The mode of a type of control.
    pub fn of(kind: &str) -> ValueMode {
        match kind {
            "" | "checkbox" | "radio" | "hidden" | "submit" | "image" | "reset" | "button" => ValueMode::Attribute,
            "file" => ValueMode::Filename,
            _ => ValueMode::Own,
        }
    }
}

fn is_selectable(kind: &str) -> bool {
    matches!(kind, "text" | "search" | "url" | "tel" | "password" | "textarea")
}

impl Dom {
    /// The value of a control or option.
    pub fn value(&self, control: NodeId) -> String {
        let attribute = self.attribute(control, &local_name!("value"));
        match self.control_type(control) {
            "select-one" | "select-multiple" => {
                self.selected_options(control).first().map(|&option| self.value(option)).unwrap_or_default()
            }
            "output" => self.text_content(control),
            "checkbox" | "radio" => attribute.unwrap_or("on").to_owned(),
            "" => attribute.map_or_else(|| self.option_text(control), str::to_owned),
            kind => self.value_as(control, kind),
        }
    }

    fn value_as(&self, control: NodeId, kind: &str) -> String {
        let attribute = || self.attribute(control, &local_name!("value")).unwrap_or_default().to_owned();
        let default = || if kind == "textarea" { self.child_text(control) } else { attribute() };
        match ValueMode::of(kind) {
            ValueMode::Own => {
                let own = self.control_state(control).and_then(|state| state.value.clone());
                sanitized(self, control, kind, own.unwrap_or_else(default))
            }
            ValueMode::Attribute => attribute(),
            ValueMode::Filename => {
                self.control_state(control).and_then(|state| state.value.clone()).unwrap_or_default()
            }
        }
    }

    /// Sets a control's value as a script would.
    pub fn set_value(&mut self, control: NodeId, value: &str) {
        match self.control_type(control) {
            "select-one" | "select-multiple" => {
                let index = self.options(control).position(|option| self.value(option) == value);
                self.select_index(control, index);
            }
            "output" => {
                self.control_state_mut(control).value = Some(self.default_output(control));
                self.replace_with_text(control, value);
            }
            kind => match ValueMode::of(kind) {
                ValueMode::Own => self.store_value(control, sanitized(self, control, kind, value.to_owned()), false),
                ValueMode::Attribute => self.set_value_attribute(control, value),
                ValueMode::Filename => self.control_state_mut(control).value = None,
            },
        }
    }

    /// Sets it as a person would, who may be halfway through a number.
    pub fn enter_value(&mut self, control: NodeId, text: &str) {
        match self.control_type(control) {
            "select-one" | "select-multiple" | "output" => self.set_value(control, text),
            kind if ValueMode::of(kind) == ValueMode::Own => self.store_value(control, text.to_owned(), true),
            _ => self.set_value(control, text),
        }
    }

    /// What a field shows. It differs from the value while what a person has typed is not valid.
    pub fn shown_value(&self, control: NodeId) -> String {
        let typed = self.control_state(control).filter(|state| state.is_edited).and_then(|state| state.value.clone());
        typed.unwrap_or_else(|| self.value(control))
    }

    fn store_value(&mut self, control: NodeId, value: String, is_edited: bool) {
        let is_changed = self.shown_value(control) != value;
        let state = self.control_state_mut(control);
        if is_changed {
            let end = value.encode_utf16().count();
            state.selection = TextSelection { start: end, end, is_backward: false };
        }
        (state.value, state.is_edited) = (Some(value), is_edited);
    }

    fn set_value_attribute(&mut self, control: NodeId, value: &str) {
        self.set_attribute(control, QualName::new(None, ns!(), local_name!("value")), value);
    }

    /// What an `output` shows after a reset.
    pub fn default_output(&self, output: NodeId) -> String {
        self.control_state(output).and_then(|state| state.value.clone()).unwrap_or_else(|| self.text_content(output))
    }

    /// See [`Dom::default_output`].
    pub fn set_default_output(&mut self, output: NodeId, text: &str) {
        match &mut self.control_state_mut(output).value {
            Some(default) => text.clone_into(default),
            None => self.replace_with_text(output, text),
        }
    }

    /// Whether scripts may select part of the control's text.
    pub fn has_text_selection(&self, control: NodeId) -> bool {
        is_selectable(self.control_type(control))
    }

    /// What is selected in a field, within the text that it has now.
    pub fn text_selection(&self, field: NodeId) -> TextSelection {
        let selection = self.control_state(field).map(|state| state.selection).unwrap_or_default();
        let end = selection.end.min(self.shown_value(field).encode_utf16().count());
        TextSelection { start: selection.start.min(end), end, ..selection }
    }

    /// Whether [`Dom::follow_attribute`] has anything to do for this name.
    #[inline]
    pub(crate) fn steers_controls(name: &QualName) -> bool {
        use local_name as name;
        matches!(name.local, name!("type") | name!("checked") | name!("selected") | name!("name") | name!("form"))
            && name.ns == ns!()
    }

    /// Brings a control's state in line with an attribute that has been set or removed.
    pub(crate) fn follow_attribute(&mut self, element: NodeId, name: &LocalName, old: Option<Span>) {
        let is_input = self.is(element, &local_name!("input"));
        let marks = if is_input { local_name!("checked") } else { local_name!("selected") };
        if *name == marks && self.control_state(element).is_some_and(|state| state.follows_attribute) {
            self.control_state_mut(element).checked = None;
        }
        if is_input {
            if *name == local_name!("type") {
                self.change_type(element, input_type(old.map(|old| self.resolve(old))));
            }
            self.settle_radio_groups(&[element]);
        } else if *name == marks && self.is(element, &local_name!("option")) {
            self.settle_options(element);
        }
    }

    /// <https://html.spec.whatwg.org/#input-type-change>
    fn change_type(&mut self, input: NodeId, old: &str) {
        let new = self.control_type(input);
        let is_set = ValueMode::of(old) == ValueMode::Own
            && self.control_state(input).is_some_and(|state| state.value.is_some());
        if old == new || self.control_state(input).is_none() {
            return;
        }
        let value = self.value_as(input, old);
        let kept = (is_set && ValueMode::of(new) == ValueMode::Own).then(|| sanitized(self, input, new, value.clone()));
        let state = self.control_state_mut(input);
        (state.value, state.is_edited) = (kept, false);
        if !is_selectable(old) {
            state.selection = TextSelection::default();
        }
        if is_set && ValueMode::of(new) == ValueMode::Attribute && !value.is_empty() {
            self.set_value_attribute(input, &value);
        }
    }
}
