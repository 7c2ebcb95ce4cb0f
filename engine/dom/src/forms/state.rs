//! What scripts and people change about an element without touching its attributes.

use serde::{Deserialize, Serialize};

use super::Validity;

/// The live state of a form control, a popover or a custom element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlState {
    /// The value of an `input` or `textarea`, a custom control's, or the default of an `output`.
    /// `None` while the markup decides, and for a file input that has no file.
    pub value: Option<String>,
    /// Whether an `input` is checked, or an `option` selected. A `select` that shows no option has `Some(false)`.
    pub checked: Option<bool>,
    /// Whether `checked` was set only in step with its group, so that the attribute can still overrule it.
    pub follows_attribute: bool,
    /// Whether a checkbox shows neither state.
    pub is_indeterminate: bool,
    /// Whether a person made the last change to the value.
    pub is_edited: bool,
    /// Whether all of a document can be edited.
    pub is_in_design_mode: bool,
    /// Whether the value does not fit `pattern`, which only the script engine can tell.
    pub misses_pattern: bool,
    /// The faults that a script has declared.
    pub declared_faults: Validity,
    /// What is selected in a text field.
    pub selection: TextSelection,
    /// See [`Dom::is_form_associated`](crate::Dom::is_form_associated).
    pub is_form_associated: bool,
    /// The names that `:state()` matches.
    pub custom_states: Vec<String>,
    /// How the element stands above the page, if it does.
    pub layer: Option<Layer>,
    /// The declarations that finished animations hold on the element.
    pub animated_style: Option<String>,
}

impl ControlState {
    /// What a clone of the element takes with it.
    pub(crate) fn for_clone(&self) -> ControlState {
        let &ControlState { checked, follows_attribute, is_indeterminate, misses_pattern, .. } = self;
        let value = self.value.clone().filter(|_| !self.is_form_associated);
        ControlState { value, misses_pattern, checked, follows_attribute, is_indeterminate, ..Default::default() }
    }
}

/// A stretch of a field's value, in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct TextSelection {
    pub start: usize,
    pub end: usize,
    pub is_backward: bool,
}

/// Why an element is in the top layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Layer {
    Modal,
    Popover,
}
