//! Fills a form in by the names of its fields, and only with what a person could have entered.

use html5ever::local_name;
use rustc_hash::FxHashMap;

use super::sanitize::{example, is_well_formed};
use crate::{Dom, NodeId, Tree};

/// Why a field cannot be given its values.
#[derive(Debug, PartialEq, Eq)]
pub enum FillError {
    /// The form has no such field. These are the names that it has.
    NoField(Vec<String>),
    /// The field is disabled.
    Disabled,
    /// The field takes files.
    TakesFiles,
    /// The field takes no more than this many values.
    TooMany(usize),
    /// A value is none of these.
    NoChoice(Vec<Choice>),
    /// A value does not look like this example.
    Malformed(&'static str),
}

/// An option, a checkbox, a radio button or a submit button.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The element.
    pub node: NodeId,
    /// What it sends.
    pub value: String,
    /// What a person reads.
    pub label: String,
}

impl Choice {
    /// The one of `choices` that has this value, or else this value or label in any case.
    pub fn find<'a>(choices: &'a [Choice], wanted: &str) -> Option<&'a Choice> {
        choices.iter().find(|choice| choice.value == wanted).or_else(|| {
            let wanted = collapsed(wanted).to_lowercase();
            let is_wanted = |text: &str| !text.is_empty() && text.to_lowercase() == wanted;
            choices.iter().find(|choice| is_wanted(&choice.label) || is_wanted(&choice.value))
        })
    }
}

impl Dom {
    /// Gives the field `name` of `form` these values. A name that only buttons have picks one, which is returned.
    pub fn fill(&mut self, form: NodeId, name: &str, values: &[String]) -> Result<Option<NodeId>, FillError> {
        let controls = self.field(form, name)?;
        let of_type = |kinds: &[&str]| -> Vec<NodeId> {
            controls.iter().copied().filter(|&control| kinds.contains(&self.control_type(control))).collect()
        };
        let is_typed_in = |&control: &NodeId| {
            let kind = self.control_type(control);
            !matches!(kind, "checkbox" | "radio" | "select-multiple" | "hidden" | "file" | "submit" | "image")
        };
        // Frameworks put a hidden input of the same name before a box, for when it is clear. It is left as it is.
        let (boxes, lists, hidden) =
            (of_type(&["checkbox", "radio"]), of_type(&["select-multiple"]), of_type(&["hidden"]));
        let (singles, buttons): (Vec<_>, _) =
            (controls.iter().copied().filter(is_typed_in).collect(), of_type(&["submit", "image"]));
        let fallbacks: Vec<_> = hidden.iter().map(|&input| self.value(input)).collect();
        if !boxes.is_empty() {
            // An "other" line may share the name of the boxes, and takes what none of them stands for.
            let choices = self.choices(&boxes);
            let (known, other): (Vec<_>, Vec<_>) =
                values.iter().cloned().partition(|value| singles.is_empty() || Choice::find(&choices, value).is_some());
            self.tick(choices, &known, &fallbacks)?;
            if !other.is_empty() {
                self.enter(&singles, &other)?;
            }
        } else if !lists.is_empty() {
            let options: Vec<_> = lists.iter().flat_map(|&list| self.enabled_options(list)).collect();
            self.tick(self.choices(&options), values, &fallbacks)?;
        } else if !singles.is_empty() || !hidden.is_empty() {
            self.enter(if singles.is_empty() { &hidden } else { &singles }, values)?;
        } else if buttons.is_empty() {
            return Err(FillError::TakesFiles);
        } else {
            let ([value], choices) = (values, self.choices(&buttons)) else { return Err(FillError::TooMany(1)) };
            let pressed = Choice::find(&choices, value).or(choices.first().filter(|_| choices.len() == 1));
            return pressed.map(|choice| Some(choice.node)).ok_or_else(|| FillError::NoChoice(choices.clone()));
        }
        Ok(None)
    }

    /// The enabled controls of `form` that have this name, or else this id. One without a name, which only a script can
    /// read, also goes by its label or its placeholder.
    pub fn field(&self, form: NodeId, name: &str) -> Result<Vec<NodeId>, FillError> {
        let own = |control, attribute| self.attribute_named(control, attribute).filter(|text| !text.is_empty());
        let is_field = |&control: &NodeId| match self.control_type(control) {
            "reset" | "button" | "fieldset" | "output" => false,
            "submit" | "image" => own(control, "name").is_some(),
            _ => true,
        };
        let fields: Vec<_> = self.form_controls(form).filter(is_field).collect();
        let with = |attribute| fields.iter().copied().filter(|&it| own(it, attribute) == Some(name)).collect();
        let found = ["name", "id"].into_iter().map(with).find(|controls: &Vec<_>| !controls.is_empty());
        let by_label = || {
            let nameless: Vec<_> = fields.iter().copied().filter(|&it| own(it, "name").is_none()).collect();
            let labelled = |Choice { node, label, .. }| match label.is_empty() {
                true => (node, collapsed(own(node, "placeholder").or(own(node, "id")).unwrap_or_default())),
                false => (node, label),
            };
            let labelled: Vec<_> = self.choices(&nameless).into_iter().map(labelled).collect();
            let plain = |label: &str| label.trim_matches([' ', ':', '*']).to_lowercase();
            let wanted = plain(name);
            let found = labelled.iter().find(|(_, label)| !label.is_empty() && plain(label) == wanted);
            found.map(|&(control, _)| vec![control]).ok_or_else(|| {
                let names = fields.iter().filter_map(|&it| own(it, "name")).map(str::to_owned);
                let mut names: Vec<_> = names.chain(labelled.iter().map(|(_, label)| label.clone())).collect();
                names.dedup();
                FillError::NoField(names)
            })
        };
        let mut controls = found.map_or_else(by_label, Ok)?;
        controls.retain(|&control| !self.is_disabled(control));
        if controls.is_empty() { Err(FillError::Disabled) } else { Ok(controls) }
    }

    /// What each of these options or controls sends and shows.
    pub fn choices(&self, nodes: &[NodeId]) -> Vec<Choice> {
        let elements = nodes.first().into_iter().flat_map(|&first| self.subtree(self.root(first)));
        let labels = elements.filter(|&node| self.is(node, &local_name!("label")));
        let by_id: FxHashMap<_, _> =
            labels.filter_map(|label| Some((self.attribute(label, &local_name!("for"))?, label))).collect();
        let choice = |&node: &NodeId| {
            let named = self.attribute(node, &local_name!("id")).and_then(|id| by_id.get(id).copied());
            let around = || self.ancestors(node).find(|&ancestor| self.is(ancestor, &local_name!("label")));
            let is_own_label = self.is(node, &local_name!("option")) || self.is(node, &local_name!("button"));
            let shown = if is_own_label { Some(node) } else { named.or_else(around) };
            let is_content = |text: NodeId| !is_own_label && self.ancestors(text).any(|above| above == node);
            let given = ["label", "aria-label", "alt"].into_iter().find_map(|name| self.attribute_named(node, name));
            let texts = shown.into_iter().flat_map(|shown| self.subtree(shown).take(64));
            let texts = texts.filter_map(|it| self.text(it).filter(|_| !is_content(it)));
            let label = Some(collapsed(&texts.collect::<String>())).filter(|text| !text.is_empty());
            Choice { node, value: self.value(node), label: label.or(given.map(collapsed)).unwrap_or_default() }
        };
        nodes.iter().map(choice).collect()
    }

    /// Checks the choices that `values` name, and clears the rest.
    fn tick(&mut self, choices: Vec<Choice>, values: &[String], fallbacks: &[String]) -> Result<(), FillError> {
        let are_radios = choices.iter().all(|choice| self.control_type(choice.node) == "radio");
        if are_radios && values.len() > 1 {
            return Err(FillError::TooMany(1));
        }
        let mut chosen = Vec::new();
        for value in values {
            match (Choice::find(&choices, value), value.to_ascii_lowercase().as_str(), &choices[..]) {
                (Some(choice), ..) | (_, "true" | "on" | "yes" | "1" | "checked", [choice]) => chosen.push(choice.node),
                (_, "", _) | (_, "false" | "off" | "no" | "0", [_]) => {}
                _ if fallbacks.contains(value) => {}
                _ => return Err(FillError::NoChoice(choices)),
            }
        }
        choices.iter().for_each(|choice| self.control_state_mut(choice.node).checked = Some(false));
        chosen.into_iter().for_each(|node| self.control_state_mut(node).checked = Some(true));
        Ok(())
    }

    /// Gives each control one of the values, in turn. No value at all empties the first.
    fn enter(&mut self, controls: &[NodeId], values: &[String]) -> Result<(), FillError> {
        if values.len() > controls.len() {
            return Err(FillError::TooMany(controls.len()));
        }
        let values = values.iter().map(String::as_str).chain(values.is_empty().then_some(""));
        for (&control, value) in controls.iter().zip(values) {
            let kind = self.control_type(control);
            if kind == "select-one" {
                let choices = self.choices(&self.enabled_options(control).collect::<Vec<_>>());
                let Some(choice) = Choice::find(&choices, value) else { return Err(FillError::NoChoice(choices)) };
                self.set_selectedness(choice.node, true);
            } else if let Some(example) = example(kind).filter(|_| !value.is_empty() && !is_well_formed(kind, value)) {
                return Err(FillError::Malformed(example));
            } else {
                self.set_value(control, value);
            }
        }
        Ok(())
    }

    fn enabled_options(&self, select: NodeId) -> impl Iterator<Item = NodeId> {
        self.options(select).filter(|&option| !self.is_option_disabled(option))
    }
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
