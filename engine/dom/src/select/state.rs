//! The pseudo-classes that ask about an element's state. <https://html.spec.whatwg.org/#pseudo-classes>

use std::iter::successors;

use cssparser::match_ignore_ascii_case;
use html5ever::{LocalName, local_name};

use super::element::Search;
use crate::{NodeId, Tree};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum State {
    /// One that needs a press, a history or a window.
    Never,
    Checked,
    Default,
    Defined,
    Direction(Box<str>),
    Disabled,
    Enabled,
    Focus,
    FocusWithin,
    Hover,
    Indeterminate,
    Invalid,
    Language(Box<str>),
    Link,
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
            "open" => State::Open,
            "optional" => State::Optional,
            "placeholder-shown" => State::PlaceholderShown,
            "read-only" => State::ReadOnly,
            "read-write" => State::ReadWrite,
            "required" => State::Required,
            "target" => State::Target,
            "valid" => State::Valid,
            "active" | "active-view-transition" | "autofill" | "corner-present" | "decrement" | "double-button"
            | "end" | "fullscreen" | "future" | "horizontal" | "in-range" | "increment" | "modal"
            | "no-button" | "out-of-range" | "past" | "picture-in-picture" | "popover-open" | "single-button"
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
        let may_be_disabled = is_field || matches!(tag, "button" | "fieldset" | "optgroup" | "option");
        match state {
            State::Never => false,
            State::Checked => self.is_checked(element),
            State::Default if tag == "option" => has(local_name!("selected")),
            State::Default => self.is_checkable(element) && has(local_name!("checked")),
            State::Defined => dom.is_defined(element),
            State::Direction(wanted) => {
                let is_rtl =
                    self.inherited(element, &local_name!("dir")).is_some_and(|dir| dir.eq_ignore_ascii_case("rtl"));
                wanted.eq_ignore_ascii_case(if is_rtl { "rtl" } else { "ltr" })
            }
            State::Disabled => may_be_disabled && self.is_disabled(element),
            State::Enabled => may_be_disabled && !self.is_disabled(element),
            State::Focus => self.holders_of_focus().any(|holder| holder == element),
            State::FocusWithin => self.upwards(dom.focused).any(|above| above == element),
            State::Hover => self.upwards(dom.hovered).any(|above| above == element),
            State::Indeterminate => tag == "progress" && !has(local_name!("value")),
            State::Invalid | State::Valid if is_field || matches!(tag, "button" | "fieldset" | "form") => {
                let mut inside = dom.subtree(element).take_while(|_| self.budget.spend(1));
                inside.any(|field| self.lacks_value(field)) == (*state == State::Invalid)
            }
            State::Invalid | State::Valid => false,
            State::Language(wanted) => self.inherited(element, &local_name!("lang")).is_some_and(|language| {
                let parts = language.split_at_checked(wanted.len());
                parts.is_some_and(|(start, rest)| {
                    start.eq_ignore_ascii_case(wanted) && (rest.is_empty() || rest.starts_with('-'))
                })
            }),
            State::Link => matches!(tag, "a" | "area") && has(local_name!("href")),
            State::Open => matches!(tag, "details" | "dialog") && has(local_name!("open")),
            State::Optional => is_field && !has(local_name!("required")),
            State::PlaceholderShown => is_field && has(local_name!("placeholder")) && self.is_blank(element),
            State::ReadOnly => !self.is_editable(element),
            State::ReadWrite => self.is_editable(element),
            State::Required => is_field && has(local_name!("required")),
            State::Target => dom.target == Some(element),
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

    fn has_type(&self, element: NodeId, types: &[&str]) -> bool {
        let own = self.dom.attribute(element, &local_name!("type")).unwrap_or_default();
        self.dom.is(element, &local_name!("input")) && types.iter().any(|name| name.eq_ignore_ascii_case(own))
    }

    fn is_checkable(&self, element: NodeId) -> bool {
        self.has_type(element, &["checkbox", "radio"])
    }

    fn is_marked(&self, element: NodeId, attribute: &LocalName) -> bool {
        let live = self.dom.control_state(element).and_then(|state| state.checked);
        live.unwrap_or_else(|| self.dom.has_attribute(element, attribute))
    }

    fn is_checked(&self, element: NodeId) -> bool {
        let dom = self.dom;
        if !dom.is(element, &local_name!("option")) {
            return self.is_checkable(element) && self.is_marked(element, &local_name!("checked"));
        }
        let is_selected = |option| self.is_marked(option, &local_name!("selected"));
        let select = dom.ancestors(element).take(2).find(|&above| dom.is(above, &local_name!("select")));
        let Some(select) = select.filter(|&select| !dom.has_attribute(select, &local_name!("multiple"))) else {
            return is_selected(element);
        };
        // A drop-down with nothing selected shows its first option.
        let options = || {
            let inside = dom.subtree(select).take_while(|_| self.budget.spend(1));
            inside.filter(|&node| dom.is(node, &local_name!("option")))
        };
        is_selected(element)
            || options().find(|&option| !self.is_disabled(option)) == Some(element) && !options().any(is_selected)
    }

    /// <https://html.spec.whatwg.org/#concept-element-disabled>
    fn is_disabled(&self, element: NodeId) -> bool {
        let dom = self.dom;
        let is_off = |node, tag| dom.is(node, &tag) && dom.has_attribute(node, &local_name!("disabled"));
        if dom.has_attribute(element, &local_name!("disabled")) {
            return true;
        }
        if matches!(dom.tag(element), Some(&local_name!("option") | &local_name!("optgroup"))) {
            return dom.parent(element).is_some_and(|parent| is_off(parent, local_name!("optgroup")));
        }
        let first_legend = |fieldset| {
            let mut children = dom.children(fieldset).take_while(|_| self.budget.spend(1));
            children.find(|&child| dom.is(child, &local_name!("legend")))
        };
        self.upwards(Some(element)).zip(dom.ancestors(element)).any(|(child, parent)| {
            is_off(parent, local_name!("fieldset"))
                && !(dom.is(child, &local_name!("legend")) && first_legend(parent) == Some(child))
        })
    }

    fn is_blank(&self, field: NodeId) -> bool {
        let dom = self.dom;
        match dom.control_state(field).and_then(|state| state.value.as_deref()) {
            Some(value) => value.is_empty(),
            None if dom.is(field, &local_name!("input")) => {
                dom.attribute(field, &local_name!("value")).is_none_or(str::is_empty)
            }
            None => dom.first_child(field).is_none(),
        }
    }

    /// Of the constraints on a field, only `required` is checked.
    fn lacks_value(&self, field: NodeId) -> bool {
        self.dom.has_attribute(field, &local_name!("required"))
            && match self.has_type(field, &["checkbox"]) {
                true => !self.is_checked(field) && !self.is_disabled(field),
                false => self.is_text_field(field) && self.is_editable(field) && self.is_blank(field),
            }
    }

    fn is_text_field(&self, element: NodeId) -> bool {
        const NOT_TYPED: &[&str] =
            &["button", "checkbox", "color", "file", "hidden", "image", "radio", "range", "reset", "submit"];
        matches!(self.dom.tag(element), Some(&local_name!("input") | &local_name!("textarea")))
            && !self.has_type(element, NOT_TYPED)
    }

    fn is_editable(&self, element: NodeId) -> bool {
        if self.is_text_field(element) {
            return !self.dom.has_attribute(element, &local_name!("readonly")) && !self.is_disabled(element);
        }
        let editable = self.inherited(element, &local_name!("contenteditable"));
        editable.is_some_and(|value| !value.eq_ignore_ascii_case("false"))
    }
}
