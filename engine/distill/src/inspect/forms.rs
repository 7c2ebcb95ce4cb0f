//! A page's forms and their fields.

use std::cell::OnceCell;

use gleaner_dom::{NodeId, Tree, local_name};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Inspector, clip, is_false, is_zero};

const MOST_FIELDS: usize = 500;
const MOST_OPTIONS: usize = 60;
const LONGEST_WORD: usize = 200;
const LONGEST_VALUE: usize = 500;

/// A form as a person sees it.
#[derive(Debug, Serialize)]
pub struct Form {
    index: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    action: String,
    method: &'static str,
    enctype: &'static str,
    fields: Vec<Field>,
    #[serde(skip_serializing_if = "is_zero")]
    more_fields: usize,
}

#[derive(Debug, Default, Serialize)]
struct Field {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    value: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    placeholder: String,
    #[serde(skip_serializing_if = "is_false")]
    required: bool,
    #[serde(skip_serializing_if = "is_false")]
    disabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<bool>,
    #[serde(skip_serializing_if = "is_false")]
    multiple: bool,
    /// Styled out of sight, as traps for programs are.
    #[serde(skip_serializing_if = "is_false")]
    hidden: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    options: Vec<Choice>,
    #[serde(skip_serializing_if = "is_zero")]
    more_options: usize,
}

#[derive(Debug, Serialize)]
struct Choice {
    value: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(skip_serializing_if = "is_false")]
    selected: bool,
    #[serde(skip_serializing_if = "is_false")]
    disabled: bool,
}

impl Form {
    /// Whether fields or options were left out.
    pub fn is_cut(&self) -> bool {
        self.more_fields > 0 || self.fields.iter().any(|field| field.more_options > 0)
    }
}

impl Inspector<'_> {
    /// The forms of which a person can see anything, in page order.
    pub fn forms(&self) -> Vec<NodeId> {
        let fields = OnceCell::new();
        let has_shown_field = |form| {
            let fields = fields.get_or_init(|| self.fields_by_form()).get(&form);
            fields.is_some_and(|fields| fields.iter().any(|&field| self.is_usable(field)))
        };
        let forms = self.elements().filter(|&node| self.dom.is(node, &local_name!("form")));
        forms.filter(|&form| self.shows(form) || has_shown_field(form)).collect()
    }

    /// Describes each of [`Inspector::forms`] from the index `first` on.
    pub fn describe_forms(&self, first: usize) -> impl Iterator<Item = Form> {
        let (mut fields, mut targets) = (self.fields_by_form(), self.targets());
        self.forms().into_iter().enumerate().skip(first).map(move |(index, form)| {
            let fields = fields.remove(&form).unwrap_or_default();
            let action = match self.attribute(form, "action").trim_ascii() {
                "" | "#" => self.view.page.source.url.as_str(),
                action => action,
            };
            let one_of = |name, known: [&'static str; 3]| {
                known.into_iter().find(|it| it.eq_ignore_ascii_case(self.attribute(form, name))).unwrap_or(known[0])
            };
            Form {
                index,
                id: clip(self.attribute(form, "id"), LONGEST_WORD),
                name: clip(self.attribute(form, "name"), LONGEST_WORD),
                action: targets.absolute(action).map(String::from).unwrap_or_default(),
                method: one_of("method", ["GET", "POST", "DIALOG"]),
                enctype: one_of("enctype", ["application/x-www-form-urlencoded", "multipart/form-data", "text/plain"]),
                fields: fields.iter().take(MOST_FIELDS).map(|&field| self.field(field)).collect(),
                more_fields: fields.len().saturating_sub(MOST_FIELDS),
            }
        })
    }

    /// One pass for all forms, since asking each for its own would take a pass apiece.
    fn fields_by_form(&self) -> FxHashMap<NodeId, Vec<NodeId>> {
        let mut fields: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        for node in self.elements() {
            let owner = match (self.dom.control_type(node), self.dom.attribute(node, &local_name!("form"))) {
                ("" | "fieldset" | "output" | "button" | "reset", _) => continue,
                (_, Some(id)) => self.references().by_id(node, id),
                (_, None) => self.dom.form_owner(node),
            };
            if let Some(form) = owner.filter(|_| self.has(node, local_name!("name")) || self.is_usable(node)) {
                fields.entry(form).or_default().push(node);
            }
        }
        fields
    }

    fn field(&self, node: NodeId) -> Field {
        let kind = self.dom.control_type(node);
        let bare = Field {
            name: clip(self.attribute(node, "name"), LONGEST_WORD),
            kind: if kind.starts_with("select") { "select" } else { kind },
            value: clip(&self.value(node), LONGEST_VALUE),
            disabled: self.dom.is_disabled(node),
            ..Field::default()
        };
        if kind == "hidden" || !self.is_usable(node) {
            return Field { hidden: kind != "hidden", ..bare };
        }
        let selected = self.dom.selected_options(node);
        let mut options = self.dom.options(node).filter(|&option| self.is_offered(option));
        let choice = |option| {
            let value = clip(&self.dom.value(option), LONGEST_WORD);
            let label = Some(self.option_label(option)).filter(|label| *label != value).unwrap_or_default();
            Choice { value, label, selected: selected.contains(&option), disabled: self.dom.is_option_disabled(option) }
        };
        Field {
            label: if matches!(kind, "submit" | "image") { self.name(node) } else { self.label(node) },
            placeholder: clip(self.attribute(node, "placeholder"), LONGEST_WORD),
            required: self.has(node, local_name!("required")) || self.attribute(node, "aria-required") == "true",
            checked: matches!(kind, "checkbox" | "radio").then(|| self.dom.checkedness(node)),
            multiple: self.has(node, local_name!("multiple")),
            options: options.by_ref().take(MOST_OPTIONS).map(choice).collect(),
            more_options: options.count(),
            ..bare
        }
    }

    /// A select behind a stand-in shows no option itself, and so offers all of them.
    fn is_offered(&self, option: NodeId) -> bool {
        self.shows(option) || self.view.page.parent(option).is_some_and(|parent| !self.shows(parent))
    }

    fn option_label(&self, option: NodeId) -> String {
        match self.attribute(option, "label") {
            "" => clip(&self.dom.option_text(option), LONGEST_WORD),
            label => clip(label, LONGEST_WORD),
        }
    }

    /// What a control holds now, as far as it may be told. A password never may. Of a hidden input only a token may:
    /// a sentence there is text that no person sees.
    pub(super) fn value(&self, control: NodeId) -> String {
        let value = || self.dom.value(control);
        match self.dom.control_type(control) {
            "" | "fieldset" => String::new(),
            _ if self.dom.is_for_password(control) => String::new(),
            _ if !self.view.options.safe => value(),
            "hidden" => Some(value()).filter(|value| is_token(value)).unwrap_or_default(),
            _ if self.is_usable(control) => value(),
            _ => String::new(),
        }
    }
}

fn is_token(value: &str) -> bool {
    value.len() <= 128 && value.bytes().all(|byte| byte.is_ascii_graphic())
}
