//! The pseudo-classes that ask about an element's state. <https://html.spec.whatwg.org/#pseudo-classes>

use std::iter::successors;

use cssparser::match_ignore_ascii_case;
use html5ever::{LocalName, local_name};

use super::element::Search;
use crate::forms::Layer;
use crate::{NodeId, Tree};

/// What it costs to work out a control's value, or the direction of a text.
const INSPECTION: usize = 64;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum State {
    /// One that needs a press, a history or a window.
    Never,
    Checked,
    Custom(Box<str>),
    Default,
    Defined,
    Direction(Box<str>),
    Disabled,
    Enabled,
    Focus,
    FocusWithin,
    Hover,
    InRange(bool),
    Indeterminate,
    Invalid,
    Language(Box<str>),
    Link,
    Raised(Layer),
    Open,
    Optional,
    PlaceholderShown,
    ReadOnly,
    ReadWrite,
    Required,
    Target,
    Valid,
}

impl State {
    pub fn named(name: &str) -> Option<State> {
        Some(match_ignore_ascii_case! { name,
            "checked" => State::Checked,
            "default" => State::Default,
            "defined" => State::Defined,
            "disabled" => State::Disabled,
            "enabled" => State::Enabled,
            "focus" | "focus-visible" => State::Focus,
            "focus-within" => State::FocusWithin,
            "hover" => State::Hover,
            "indeterminate" => State::Indeterminate,
            "invalid" => State::Invalid,
            "link" | "any-link" | "-webkit-any-link" => State::Link,
            "in-range" => State::InRange(true),
            "out-of-range" => State::InRange(false),
            "modal" => State::Raised(Layer::Modal),
            "popover-open" => State::Raised(Layer::Popover),
            "open" => State::Open,
            "optional" => State::Optional,
            "placeholder-shown" => State::PlaceholderShown,
            "read-only" => State::ReadOnly,
            "read-write" => State::ReadWrite,
            "required" => State::Required,
            "target" => State::Target,
            "valid" => State::Valid,
            "active" | "active-view-transition" | "autofill" | "corner-present" | "decrement" | "double-button"
            | "end" | "fullscreen" | "future" | "horizontal" | "increment"
            | "no-button" | "past" | "picture-in-picture" | "single-button"
            | "start" | "target-current" | "user-invalid" | "user-valid" | "vertical" | "visited"
            | "window-inactive" | "xr-overlay" | "-webkit-autofill" | "-webkit-drag" | "-webkit-full-page-media"
            | "-webkit-full-screen" | "-webkit-full-screen-ancestor" => State::Never,
            _ => return None,
        })
    }
}

impl Search<'_> {
    pub(super) fn is_in_state(&self, element: NodeId, state: &State) -> bool {
        let dom = self.dom;
        let tag = dom.tag(element).map_or("", |tag| tag);
        let has = |name| dom.has_attribute(element, &name);
        let is_field = matches!(tag, "input" | "select" | "textarea");
        let is_control = || is_field || matches!(tag, "button" | "fieldset") || dom.is_form_associated(element);
        let may_be_disabled = || matches!(tag, "optgroup" | "option") || is_control();
        match state {
            State::Never => false,
            State::Checked => self.is_checked(element),
            State::Custom(name) => {
                dom.control_state(element).is_some_and(|state| state.custom_states.iter().any(|own| *own == **name))
            }
            State::Default if tag == "option" => has(local_name!("selected")),
            State::Default => self.is_default(element),
            State::Defined => dom.is_defined(element),
            State::Direction(wanted) => {
                self.budget.spend(INSPECTION + self.upwards(Some(element)).count())
                    && wanted.eq_ignore_ascii_case(if dom.is_right_to_left(element) { "rtl" } else { "ltr" })
            }
            State::Disabled => may_be_disabled() && self.is_disabled(element),
            State::Enabled => may_be_disabled() && !self.is_disabled(element),
            State::Focus => self.holders_of_focus().any(|holder| holder == element),
            State::FocusWithin => self.upwards(dom.focused).any(|above| above == element),
            State::Hover => self.upwards(dom.hovered).any(|above| above == element),
            State::InRange(wanted) => self.may_inspect(element) && dom.is_in_range(element) == Some(*wanted),
            State::Indeterminate => match dom.control_type(element) {
                "checkbox" => dom.control_state(element).is_some_and(|state| state.is_indeterminate),
                "radio" => !self.radio_groups.borrow_mut().of(dom, element).has_checked,
                _ => tag == "progress" && !has(local_name!("value")),
            },
            State::Invalid | State::Valid => self.is_valid(element) == Some(*state == State::Valid),
            State::Language(wanted) => self.inherited(element, &local_name!("lang")).is_some_and(|language| {
                let parts = language.split_at_checked(wanted.len());
                parts.is_some_and(|(start, rest)| {
                    start.eq_ignore_ascii_case(wanted) && (rest.is_empty() || rest.starts_with('-'))
                })
            }),
            State::Link => matches!(tag, "a" | "area") && has(local_name!("href")),
            State::Open => matches!(tag, "details" | "dialog") && has(local_name!("open")),
            State::Optional => (is_field || tag == "button") && !self.is_required(element),
            State::PlaceholderShown => {
                has(local_name!("placeholder"))
                    && (dom.has_text_selection(element) || matches!(dom.control_type(element), "email" | "number"))
                    && self.may_inspect(element)
                    && dom.shown_value(element).is_empty()
            }
            State::Raised(layer) => dom.layer(element) == Some(*layer),
            State::ReadOnly => !tag.is_empty() && !self.is_editable(element),
            State::ReadWrite => self.is_editable(element),
            State::Required => self.is_required(element),
            State::Target => dom.is_target(element),
        }
    }

    /// The node and all above it, through shadow hosts.
    fn upwards(&self, node: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        successors(node, |&node| self.dom.parent_or_host(node)).take_while(|_| self.budget.spend(1))
    }

    /// The focused element, and the hosts of the shadow trees that it is in.
    fn holders_of_focus(&self) -> impl Iterator<Item = NodeId> {
        self.dom.focused.into_iter().chain(self.upwards(self.dom.focused).filter_map(|above| self.dom.host(above)))
    }

    fn inherited(&self, element: NodeId, name: &LocalName) -> Option<&str> {
        self.upwards(Some(element)).find_map(|above| self.dom.attribute(above, name))
    }

    /// Charges for looking at what is around and inside a control, and at its value.
    fn may_inspect(&self, control: NodeId) -> bool {
        let dom = self.dom;
        let texts = dom.subtree(control).map(|node| {
            let typed = dom.control_state(node).and_then(|state| state.value.as_deref());
            typed.or(dom.text(node)).or(dom.attribute(node, &local_name!("value"))).map_or(0, str::len)
        });
        self.budget.spend(INSPECTION + self.upwards(Some(control)).count())
            && texts.into_iter().all(|length| self.budget.spend(2 + length / 4))
    }

    fn is_checked(&self, element: NodeId) -> bool {
        let dom = self.dom;
        if !dom.is(element, &local_name!("option")) {
            return matches!(dom.control_type(element), "checkbox" | "radio") && dom.checkedness(element);
        }
        // A drop-down with nothing selected shows its first option.
        let is_first = |select| {
            let inside = || dom.subtree(select).take_while(|_| self.budget.spend(1));
            let options = || inside().filter(|&node| dom.is(node, &local_name!("option")));
            dom.needs_selection(select)
                && options().find(|&option| !dom.is_option_disabled(option)) == Some(element)
                && !options().any(|option| dom.is_marked_selected(option))
        };
        dom.is_marked_selected(element) || dom.select_of(element).is_some_and(is_first)
    }

    fn is_default(&self, element: NodeId) -> bool {
        let dom = self.dom;
        match dom.control_type(element) {
            "checkbox" | "radio" => dom.has_attribute(element, &local_name!("checked")),
            "submit" | "image" if self.budget.spend(dom.node_count()) => {
                dom.form_owner(element).and_then(|form| dom.submit_buttons(form).next()) == Some(element)
            }
            _ => false,
        }
    }

    /// <https://html.spec.whatwg.org/#concept-element-disabled>
    fn is_disabled(&self, element: NodeId) -> bool {
        match self.dom.tag(element) {
            Some(&local_name!("option") | &local_name!("optgroup")) => self.dom.is_option_disabled(element),
            _ => self.upwards(Some(element)).count() > 0 && self.dom.is_disabled(element),
        }
    }

    fn is_required(&self, element: NodeId) -> bool {
        self.dom.has_attribute(element, &local_name!("required")) && self.dom.may_be_required(element)
    }

    /// `None` for an element that is not validated.
    fn is_valid(&self, element: NodeId) -> Option<bool> {
        let dom = self.dom;
        let is_invalid = |control| {
            dom.is_listed(control)
                && !dom.is(control, &local_name!("fieldset"))
                && self.may_inspect(control)
                && dom.is_invalid(control, &mut self.radio_groups.borrow_mut())
        };
        match *dom.tag(element)? {
            local_name!("fieldset") => Some(!dom.subtree(element).take_while(|_| self.budget.spend(1)).any(is_invalid)),
            local_name!("form") => {
                self.budget.spend(dom.node_count()).then(|| !dom.listed_elements(element).any(is_invalid))
            }
            _ => dom.will_validate(element).then(|| !is_invalid(element)),
        }
    }

    fn is_editable(&self, element: NodeId) -> bool {
        let dom = self.dom;
        if matches!(dom.tag(element), Some(&local_name!("input") | &local_name!("textarea"))) {
            return dom.is_text_field(element)
                && !dom.has_attribute(element, &local_name!("readonly"))
                && !self.is_disabled(element);
        }
        self.upwards(Some(element)).count() > 0 && dom.is_content_editable(element)
    }
}
