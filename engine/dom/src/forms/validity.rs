//! What controls demand of their values. <https://html.spec.whatwg.org/#constraints>

use html5ever::local_name;
use serde::{Deserialize, Serialize};
use url::Url;

use super::numeric::{Scale, Steps, leading_integer};
use super::{RadioGroups, ValueMode};
use crate::{Dom, NodeId, Tree};

/// The faults of a control, a bit for each, in the order of `ValidityState`'s members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validity(pub u16);

#[expect(missing_docs)]
impl Validity {
    pub const VALUE_MISSING: u16 = 1;
    pub const TYPE_MISMATCH: u16 = 1 << 1;
    pub const PATTERN_MISMATCH: u16 = 1 << 2;
    pub const TOO_LONG: u16 = 1 << 3;
    pub const TOO_SHORT: u16 = 1 << 4;
    pub const RANGE_UNDERFLOW: u16 = 1 << 5;
    pub const RANGE_OVERFLOW: u16 = 1 << 6;
    pub const STEP_MISMATCH: u16 = 1 << 7;
    pub const BAD_INPUT: u16 = 1 << 8;

    /// Whether there is no fault.
    pub fn is_valid(self) -> bool {
        self.0 == 0
    }

    /// Whether it has this fault.
    pub fn has(self, fault: u16) -> bool {
        self.0 & fault != 0
    }

    fn note(&mut self, fault: u16, is_found: bool) {
        self.0 |= if is_found { fault } else { 0 };
    }
}

/// Whether a person types this type of control's value, so that `readonly` applies.
fn is_typed(kind: &str) -> bool {
    ValueMode::of(kind) == ValueMode::Own
        && !matches!(kind, "color" | "range" | "select-one" | "select-multiple" | "fieldset" | "output")
}

impl Dom {
    /// Whether it is a control whose value a person types.
    pub fn is_text_field(&self, element: NodeId) -> bool {
        is_typed(self.control_type(element))
    }

    /// Whether it is for a password. A field whose password a person has chosen to see still says so in `autocomplete`.
    pub fn is_for_password(&self, element: NodeId) -> bool {
        let purpose = || self.attribute_named(element, "autocomplete").unwrap_or_default().trim_ascii();
        self.control_type(element) == "password" || purpose().ends_with("-password")
    }

    /// Whether `required` means anything on the element.
    pub(crate) fn may_be_required(&self, element: NodeId) -> bool {
        let kind = self.control_type(element);
        is_typed(kind) || matches!(kind, "checkbox" | "radio" | "file" | "select-one" | "select-multiple")
    }

    /// <https://html.spec.whatwg.org/#candidate-for-constraint-validation>
    pub fn will_validate(&self, control: NodeId) -> bool {
        let takes_part = match self.control_type(control) {
            "" => self.is_form_associated(control),
            kind => !matches!(kind, "hidden" | "reset" | "button" | "fieldset" | "output"),
        };
        let heeds_readonly = !matches!(self.tag(control), Some(&local_name!("select") | &local_name!("button")));
        let is_barred = || {
            heeds_readonly && self.has_attribute(control, &local_name!("readonly"))
                || self.is_disabled(control)
                || self.ancestors(control).any(|above| self.is(above, &local_name!("datalist")))
        };
        takes_part && !is_barred()
    }

    /// Whether a control keeps its form from being sent.
    pub fn is_invalid(&self, control: NodeId, groups: &mut RadioGroups) -> bool {
        self.will_validate(control) && !self.validity(control, groups).is_valid()
    }

    /// <https://html.spec.whatwg.org/#validity-states>
    pub fn validity(&self, control: NodeId, groups: &mut RadioGroups) -> Validity {
        let (kind, state) = (self.control_type(control), self.control_state(control));
        let mut validity = state.map(|state| state.declared_faults).unwrap_or_default();
        validity.note(Validity::VALUE_MISSING, self.lacks_value(control, groups));
        if !is_typed(kind) {
            return validity;
        }
        let (value, is_edited) = (self.value(control), state.is_some_and(|state| state.is_edited));
        if value.is_empty() {
            validity.note(Validity::BAD_INPUT, Scale::of(kind).is_some() && !self.shown_value(control).is_empty());
        } else if let Some(scale) = Scale::of(kind) {
            self.check_number(control, scale, &value, &mut validity);
        } else {
            let limit =
                |name| self.attribute_named(control, name).and_then(leading_integer).filter(|&limit| limit >= 0);
            let length = value.encode_utf16().count() as i64;
            validity.note(Validity::TOO_LONG, is_edited && limit("maxlength").is_some_and(|most| length > most));
            validity.note(Validity::TOO_SHORT, is_edited && limit("minlength").is_some_and(|least| length < least));
            validity.note(Validity::PATTERN_MISMATCH, state.is_some_and(|state| state.misses_pattern));
            let is_of_type = match kind {
                "url" => Url::parse(&value).is_ok(),
                "email" if self.has_attribute(control, &local_name!("multiple")) => value.split(',').all(is_email),
                "email" => is_email(&value),
                _ => true,
            };
            validity.note(Validity::TYPE_MISMATCH, !is_of_type);
        }
        validity
    }

    /// Whether the value is within the input's bounds, if it has any and is validated.
    pub(crate) fn is_in_range(&self, input: NodeId) -> Option<bool> {
        let scale = Scale::of(self.control_type(input)).filter(|_| self.will_validate(input))?;
        let Steps { least, most, .. } = Steps::of(self, input, scale);
        let mut validity = Validity::default();
        self.check_number(input, scale, &self.value(input), &mut validity);
        least.or(most).map(|_| validity.0 & (Validity::RANGE_UNDERFLOW | Validity::RANGE_OVERFLOW) == 0)
    }

    fn check_number(&self, input: NodeId, scale: Scale, value: &str, validity: &mut Validity) {
        let (Some(number), steps) = (scale.parse(value), Steps::of(self, input, scale)) else { return };
        let is_under = steps.least.is_some_and(|least| number < least);
        let is_over = steps.most.is_some_and(|most| number > most);
        // A span of time may run past midnight.
        let is_excused =
            scale == Scale::Time && steps.most.is_some() && steps.least > steps.most && is_under != is_over;
        validity.note(Validity::RANGE_UNDERFLOW, is_under && !is_excused);
        validity.note(Validity::RANGE_OVERFLOW, is_over && !is_excused);
        validity.note(Validity::STEP_MISMATCH, steps.is_between_steps(number));
    }

    fn lacks_value(&self, control: NodeId, groups: &mut RadioGroups) -> bool {
        let has = |name| self.has_attribute(control, &name);
        match self.control_type(control) {
            "radio" => {
                let is_named = self.attribute(control, &local_name!("name")).is_some_and(|name| !name.is_empty());
                let group = groups.of(self, control);
                is_named && group.is_required && !group.has_checked
            }
            _ if !has(local_name!("required")) => false,
            "checkbox" => !self.checkedness(control),
            "file" => self.value(control).is_empty(),
            "select-one" | "select-multiple" => {
                let is_placeholder = |&option: &NodeId| {
                    self.is_drop_down(control)
                        && self.options(control).next() == Some(option)
                        && self.parent(option) == Some(control)
                        && self.value(option).is_empty()
                };
                self.selected_options(control).iter().all(is_placeholder)
            }
            kind => {
                is_typed(kind)
                    && !has(local_name!("readonly"))
                    && !self.is_disabled(control)
                    && self.value(control).is_empty()
            }
        }
    }
}

/// <https://html.spec.whatwg.org/#valid-e-mail-address>
fn is_email(text: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b".!#$%&'*+/=?^_`{|}~-".contains(&byte);
    // Browsers turn a domain in another script into ASCII first.
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.chars().all(|own| own.is_alphanumeric() || own == '-')
    };
    text.split_once('@').is_some_and(|(name, domain)| {
        !name.is_empty() && name.bytes().all(is_in_name) && domain.split('.').all(is_label)
    })
}
