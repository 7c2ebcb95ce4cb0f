//! Form controls: their kinds, owners and labels. <https://html.spec.whatwg.org/#forms>

mod direction;
mod numeric;
mod options;
mod radio;
pub(crate) mod sanitize;
mod state;
mod validity;
mod value;

use html5ever::local_name;
pub use numeric::{Scale, StepError, leading_float, leading_integer};
pub use radio::RadioGroups;
pub use state::{ControlState, Layer, TextSelection};
pub use validity::Validity;
pub use value::ValueMode;

use crate::{Dom, NodeId, Tree};

const INPUT_TYPES: &str = "text checkbox radio hidden submit button color date datetime-local email file image month \
    number password range reset search tel time url week";

/// The type of an `input` whose attribute says this.
fn input_type(given: Option<&str>) -> &'static str {
    given.and_then(|given| INPUT_TYPES.split(' ').find(|name| name.eq_ignore_ascii_case(given))).unwrap_or("text")
}

impl Dom {
    /// A control's `type`, as scripts see it. It is empty for any other node.
    pub fn control_type(&self, control: NodeId) -> &'static str {
        let given = || self.attribute(control, &local_name!("type"));
        match self.tag(control) {
            Some(&local_name!("input")) => input_type(given()),
            Some(&local_name!("button")) => {
                let is_given = |name: &&str| given().is_some_and(|given| given.eq_ignore_ascii_case(name));
                let commands =
                    || ["command", "commandfor"].iter().any(|name| self.attribute_named(control, name).is_some());
                let known = ["submit", "reset", "button"].into_iter().find(is_given);
                known.unwrap_or_else(|| if commands() { "button" } else { "submit" })
            }
            Some(&local_name!("select")) if self.has_attribute(control, &local_name!("multiple")) => "select-multiple",
            Some(&local_name!("select")) => "select-one",
            Some(&local_name!("textarea")) => "textarea",
            Some(&local_name!("fieldset")) => "fieldset",
            Some(&local_name!("output")) => "output",
            _ => "",
        }
    }

    /// Whether it is a custom element that takes part in forms.
    pub fn is_form_associated(&self, element: NodeId) -> bool {
        self.control_state(element).is_some_and(|state| state.is_form_associated)
    }

    /// <https://html.spec.whatwg.org/#category-listed>
    pub fn is_listed(&self, element: NodeId) -> bool {
        self.is_element(element)
            && (!self.control_type(element).is_empty()
                || self.is(element, &local_name!("object"))
                || self.is_form_associated(element))
    }

    /// The form that a control belongs to.
    pub fn form_owner(&self, control: NodeId) -> Option<NodeId> {
        match self.form_id(control) {
            Some(id) => self.first_with_id(control, id).filter(|&form| self.is(form, &local_name!("form"))),
            None => self.form_around(control),
        }
    }

    /// The id by which a control names its form.
    fn form_id(&self, control: NodeId) -> Option<&str> {
        self.attribute(control, &local_name!("form")).filter(|_| self.is_connected(control))
    }

    fn form_around(&self, control: NodeId) -> Option<NodeId> {
        self.ancestors(control).find(|&node| self.is(node, &local_name!("form"))).or_else(|| {
            self.stray_controls.get(&control).copied().filter(|&form| self.root(form) == self.root(control))
        })
    }

    /// The first element with this id in the tree that `member` is in.
    pub fn first_with_id(&self, member: NodeId, id: &str) -> Option<NodeId> {
        let mut nodes = self.subtree(self.root(member)).take_while(|_| !id.is_empty());
        nodes.find(|&node| self.attribute(node, &local_name!("id")) == Some(id))
    }

    /// The built-in controls that belong to a form, in tree order.
    pub fn form_controls(&self, form: NodeId) -> impl Iterator<Item = NodeId> {
        self.listed_elements(form).filter(|&node| !self.control_type(node).is_empty())
    }

    /// As [`Dom::form_controls`], with objects and custom elements.
    pub fn listed_elements(&self, form: NodeId) -> impl Iterator<Item = NodeId> {
        let id = self.attribute(form, &local_name!("id")).filter(|id| self.first_with_id(form, id) == Some(form));
        let belongs = move |&node: &NodeId| match self.form_id(node) {
            Some(named) => Some(named) == id,
            None => self.form_around(node) == Some(form),
        };
        // Only an id or misnested markup lets a form own controls outside itself.
        let scope = if id.is_some() || !self.stray_controls.is_empty() { self.root(form) } else { form };
        self.subtree(scope).filter(|&node| self.is_listed(node)).filter(belongs)
    }

    /// Whether a control is disabled, by itself or by a `fieldset` in whose first `legend` it does not stand.
    pub fn is_disabled(&self, control: NodeId) -> bool {
        let is_off = |node| self.has_attribute(node, &local_name!("disabled"));
        let is_legend = |node| self.is(node, &local_name!("legend"));
        let disables = |(child, parent)| {
            let mut earlier = std::iter::successors(self.previous_sibling(child), |&node| self.previous_sibling(node));
            self.is(parent, &local_name!("fieldset")) && is_off(parent) && (!is_legend(child) || earlier.any(is_legend))
        };
        is_off(control) || self.lineage(control).zip(self.ancestors(control)).any(disables)
    }

    /// <https://html.spec.whatwg.org/#category-label>
    pub fn is_labelable(&self, element: NodeId) -> bool {
        !matches!(self.control_type(element), "" | "hidden" | "fieldset")
            || matches!(self.tag(element), Some(&local_name!("meter") | &local_name!("progress")))
            || self.is_form_associated(element)
    }

    /// <https://html.spec.whatwg.org/#labeled-control>
    pub fn labelled_control(&self, label: NodeId) -> Option<NodeId> {
        match self.attribute(label, &local_name!("for")) {
            Some(id) => self.first_with_id(label, id).filter(|&node| self.is_labelable(node)),
            None => self.subtree(label).find(|&node| self.is_labelable(node)),
        }
    }

    /// The labels of a control, in tree order.
    pub fn labels(&self, control: NodeId) -> Vec<NodeId> {
        let id = self.attribute(control, &local_name!("id"));
        let may_label = |&label: &NodeId| match self.attribute(label, &local_name!("for")) {
            Some(named) => Some(named) == id,
            None => self.ancestors(control).any(|above| above == label),
        };
        let labels = self.subtree(self.root(control)).filter(|&node| self.is(node, &local_name!("label")));
        labels.filter(may_label).filter(|&label| self.labelled_control(label) == Some(control)).collect()
    }

    /// Whether a person can edit the element's content. <https://html.spec.whatwg.org/#editable>
    pub fn is_content_editable(&self, element: NodeId) -> bool {
        let decided = self.lineage(element).find_map(|node| match self.content_editable(node) {
            "inherit" => self.control_state(node).is_some_and(|state| state.is_in_design_mode).then_some(true),
            state => Some(state != "false"),
        });
        decided == Some(true)
    }

    /// The state of the element's `contenteditable` attribute.
    pub fn content_editable(&self, element: NodeId) -> &'static str {
        match self.tag(element).and_then(|_| self.attribute(element, &local_name!("contenteditable"))) {
            None => "inherit",
            Some("") => "true",
            Some(given) => {
                let known = ["true", "false", "plaintext-only"].into_iter().find(|own| own.eq_ignore_ascii_case(given));
                known.unwrap_or("inherit")
            }
        }
    }

    /// The declarations that finished animations hold on the element.
    #[inline]
    pub fn animated_style(&self, element: NodeId) -> Option<&str> {
        self.control_state(element)?.animated_style.as_deref()
    }

    /// How the element stands above the page, if it does.
    pub fn layer(&self, element: NodeId) -> Option<Layer> {
        self.control_state(element)?.layer
    }

    /// Lets the attributes decide every control's state again.
    pub fn reset_form(&mut self, form: NodeId) {
        let controls: Vec<_> =
            self.form_controls(form).flat_map(|control| self.options(control).chain([control])).collect();
        for &control in &controls {
            let state = self.control_state_mut(control);
            (state.checked, state.is_edited, state.misses_pattern) = (None, false, false);
            if let Some(default) = state.value.take()
                && self.is(control, &local_name!("output"))
            {
                self.replace_with_text(control, &default);
            }
        }
        self.settle_radio_groups(&controls);
    }
}
