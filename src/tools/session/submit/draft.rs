//! A form that is filled in on a copy of its page, with an error for whatever a person could not have entered.

use std::collections::HashSet;
use std::sync::Arc;

use gleaner_actors::{Call, Entry, Error, Navigation};
use gleaner_distill::inspect::Inspector;
use gleaner_dom::charset::Encoding;
use gleaner_dom::style::Visibility;
use gleaner_dom::submission::{Choice, File, FillError, Sender, Submission};
use gleaner_dom::{Dom, NodeId, Page};

use super::constraints::complaint;
use super::order::{Content, Field, Order};
use crate::secrets::Secrets;
use crate::tools::session::journey::offer;

const MOST_COMPLAINTS: usize = 10;
const MOST_COMPLAINT_CHARS: usize = 300;

pub struct Draft {
    pub page: Arc<Page>,
    pub form: NodeId,
    pub secrets: Secrets,
    /// The button that was given among the values.
    pub pressed: Option<NodeId>,
    dom: Dom,
    files: Vec<(NodeId, File)>,
    /// The fields whose text the agent has changed.
    typed: Vec<NodeId>,
}

impl Draft {
    pub fn new(page: Arc<Page>, form: NodeId, secrets: Secrets) -> Draft {
        Draft { dom: page.dom().clone(), page, form, secrets, pressed: None, files: Vec::new(), typed: Vec::new() }
    }

    /// Enters one field, and gives what a person would have had to do for it.
    pub fn fill(&mut self, field: &Field) -> Result<Vec<(NodeId, Entry)>, Error> {
        let controls = self.dom.field(self.form, &field.name).map_err(|why| self.refusal(field, why))?;
        let values = match &field.content {
            Content::Files(files) => return self.attach(field, &controls, files),
            Content::Values(values) => values,
        };
        let pressed = self.dom.fill(self.form, &field.name, values).map_err(|why| self.refusal(field, why))?;
        self.pressed = pressed.or(self.pressed);
        self.check_sliders(field, &controls, values)?;
        let entries: Vec<_> = controls.into_iter().flat_map(|control| self.entries_of(control)).collect();
        for (control, entry) in &entries {
            let Entry::Text(text) = entry else { continue };
            if let Some(most) = self.most_length(*control).filter(|&most| text.encode_utf16().count() > most) {
                let cause = format!("{} takes at most {most} characters", shown(field));
                return Err(Error::bad_input(cause, "shorten it"));
            }
            if self.dom.is_text_field(*control) {
                self.dom.control_state_mut(*control).is_edited = true;
                self.typed.push(*control);
            }
        }
        Ok(entries)
    }

    /// The button that sends the form: the one that is asked for, or else the one that Enter would press.
    pub fn submitter(&self, wanted: Option<&str>) -> Result<Option<NodeId>, Error> {
        let (dom, buttons) = (&self.dom, self.dom.submit_buttons(self.form).collect::<Vec<_>>());
        let Some(wanted) = wanted else { return Ok(self.pressed.or(buttons.first().copied())) };
        let choices = dom.choices(&buttons);
        let attribute = |button, name| dom.attribute_named(button, name).unwrap_or_default();
        let is_named = |choice: &&Choice| {
            let (name, id) = (attribute(choice.node, "name"), attribute(choice.node, "id"));
            name == wanted || id == wanted.trim_start_matches('#') || wanted == format!("{name}={}", choice.value)
        };
        let found = choices.iter().find(is_named).or_else(|| Choice::find(&choices, wanted));
        let button = found.map(|choice| choice.node).ok_or_else(|| {
            let names = choices.iter().flat_map(|it| [attribute(it.node, "name"), &it.value, &it.label]);
            Error::bad_input("the form has no such submit button", "pass the name, value or text of one of these")
                .with_detail(offer(wanted, names, &self.secrets))
        })?;
        if self.is_disabled(button) { Err(disabled_button()) } else { Ok(Some(button)) }
    }

    /// The name of the first button, if there are several and `order` has named none.
    pub fn default_button(&self, order: &Order, is_safe: bool) -> Option<String> {
        let mut buttons = self.dom.submit_buttons(self.form);
        let first = buttons.next().filter(|_| order.submitter.is_none() && self.pressed.is_none())?;
        buttons.next()?;
        let masked = self.page.masked(&|text| self.secrets.masked(text));
        Some(Inspector::new(masked.as_ref().unwrap_or(&self.page), is_safe).name(first))
    }

    pub fn is_disabled(&self, control: NodeId) -> bool {
        self.dom.is_disabled(control)
    }

    /// Fails if a browser would point at a field instead of sending the form, or would leave its files out.
    pub fn check(&self, submitter: Option<NodeId>, call: &Call) -> Result<(), Error> {
        let dom = &self.dom;
        if !self.files.is_empty() && !dom.sends_files(self.form, submitter) {
            let cause = "the form is no multipart POST, so it would send only the names of files";
            return Err(Error::bad_input(cause, "leave files out, or see forms for another"));
        }
        let has = |node, name| dom.attribute_named(node, name).is_some();
        if has(self.form, "novalidate") || submitter.is_some_and(|button| has(button, "formnovalidate")) {
            return Ok(());
        }
        let name = |control| dom.attribute_named(control, "name").unwrap_or_default();
        let entries = dom.form_entries(self.form, None);
        let given = entries.iter().filter(|(_, value)| !value.is_empty()).map(|(name, _)| name.as_str());
        let given: HashSet<_> = given.chain(self.files.iter().map(|(it, _)| name(*it))).collect();
        // A field that is out of sight waits for a script, and is not the agent's to fill.
        let is_owed = |&control: &NodeId| {
            has(control, "required")
                && !has(control, "readonly")
                && !dom.is_disabled(control)
                && !matches!(self.page.style(control).visibility, Visibility::Hidden(_))
                && !matches!(dom.control_type(control), "submit" | "image" | "reset" | "button" | "fieldset" | "output")
        };
        let owed = dom.form_controls(self.form).filter(is_owed).map(name);
        let empty: Vec<_> = owed.filter(|name| !name.is_empty() && !given.contains(name)).collect();
        if empty.is_empty() {
            return self.check_typed(call);
        }
        Err(Error::bad_input("the form was not sent, as required fields are empty", "give each of these a value")
            .with_detail(offer("", empty, &self.secrets)))
    }

    /// The request for the form as it stands. A button that only a script could have enabled adds nothing to it.
    pub fn navigation(&self, submitter: Option<NodeId>, encoding: &'static Encoding) -> Result<Navigation, Error> {
        let random = || getrandom::u64().expect("the system has a source of randomness");
        let boundary = format!("----FormBoundary{:016x}{:016x}", random(), random());
        let sender = Sender { url: &self.page.source.url, encoding, files: &self.files, boundary: &boundary };
        let Submission { mut url, post } = (self.dom.submission(self.form, submitter, sender))
            .map_err(|why| Error::bad_input(why.to_string(), "press its button with interact"))?;
        gleaner_policy::input::strip_userinfo(&mut url);
        Ok(Navigation { url, post })
    }

    fn check_typed(&self, call: &Call) -> Result<(), Error> {
        let mut complaints = Vec::new();
        for &field in &self.typed {
            call.check()?;
            complaints.extend(complaint(&self.dom, field).map(|it| self.secrets.excerpt(&it, MOST_COMPLAINT_CHARS)));
        }
        complaints.truncate(MOST_COMPLAINTS);
        if complaints.is_empty() { Ok(()) } else { Err(invalid_fields(&complaints.join("\n"))) }
    }

    /// A slider moves to the nearest of its stops, which is not what was asked for.
    fn check_sliders(&self, field: &Field, controls: &[NodeId], values: &[String]) -> Result<(), Error> {
        let sliders = controls.iter().filter(|&&control| self.dom.control_type(control) == "range");
        for (&slider, value) in sliders.zip(values) {
            let stop = self.dom.value(slider);
            if let (Ok(wanted), Ok(stop)) = (value.parse::<f64>(), stop.parse::<f64>())
                && wanted != stop
            {
                let cause = format!("{} is a slider that does not stop at that value", shown(field));
                return Err(Error::bad_input(cause, format!("the nearest stop is {stop}")));
            }
        }
        Ok(())
    }

    /// Inputs that share a name take a file each, and the last the rest if it may.
    fn attach(&mut self, field: &Field, controls: &[NodeId], files: &[File]) -> Result<Vec<(NodeId, Entry)>, Error> {
        let inputs: Vec<_> = controls.iter().copied().filter(|&it| self.dom.control_type(it) == "file").collect();
        if inputs.is_empty() {
            return Err(Error::bad_input(format!("{} takes no files", shown(field)), "pass its text in values"));
        }
        let (mut rest, mut entries) = (files, Vec::new());
        for &input in &inputs {
            let most = if self.dom.attribute_named(input, "multiple").is_some() { rest.len() } else { 1 };
            let own = rest.split_off(..most.min(rest.len())).unwrap_or_default();
            self.files.extend(own.iter().map(|file| (input, file.clone())));
            entries.extend((!own.is_empty()).then(|| (input, Entry::Files(own.to_vec()))));
        }
        if rest.is_empty() { Ok(entries) } else { Err(self.refusal(field, FillError::TooMany(inputs.len()))) }
    }

    /// What takes `control` from how the page has it to how the draft has it.
    fn entries_of(&self, control: NodeId) -> Vec<(NodeId, Entry)> {
        let (old, new) = (self.page.dom(), &self.dom);
        let entries = match new.control_type(control) {
            kind @ ("checkbox" | "radio") => {
                let is_ticked = new.checkedness(control);
                let is_done = is_ticked == old.checkedness(control) || (kind == "radio" && !is_ticked);
                Vec::from_iter((!is_done).then_some(Entry::Tick(is_ticked)))
            }
            kind @ ("select-one" | "select-multiple") => {
                let (before, after) = (old.selected_options(control), new.selected_options(control));
                let joined = after.iter().filter(|option| !before.contains(option));
                let left = before.iter().filter(|option| kind == "select-multiple" && !after.contains(option));
                joined.chain(left).map(|&option| Entry::Choice(option)).collect()
            }
            _ => Vec::from_iter(Some(new.value(control)).filter(|value| *value != old.value(control)).map(Entry::Text)),
        };
        entries.into_iter().map(|entry| (control, entry)).collect()
    }

    fn most_length(&self, control: NodeId) -> Option<usize> {
        let kind = self.dom.control_type(control);
        let applies = matches!(kind, "text" | "search" | "url" | "tel" | "email" | "password" | "textarea");
        self.dom.attribute_named(control, "maxlength").filter(|_| applies)?.trim().parse().ok()
    }

    fn refusal(&self, field: &Field, why: FillError) -> Error {
        let name = shown(field);
        match why {
            FillError::NoField(names) => Error::bad_input(format!("the form has no field {name}"), "use one of these")
                .with_detail(offer(&field.name, names.iter().map(String::as_str), &self.secrets)),
            FillError::Disabled => {
                Error::bad_input(format!("{name} is disabled, and would not be sent"), "leave it out")
            }
            FillError::TakesFiles => Error::bad_input(format!("{name} takes files"), "pass them in files"),
            FillError::TooMany(most) => Error::bad_input(format!("{name} takes no more than {most}"), "pass fewer"),
            FillError::Malformed(example) => Error::bad_input(
                format!("{name} has a value that it cannot take"),
                format!("pass one such as {example}"),
            ),
            FillError::NoChoice(choices) => {
                let wanted = match &field.content {
                    Content::Values(values) => values.iter().find(|value| Choice::find(&choices, value).is_none()),
                    Content::Files(_) => None,
                };
                // How near a secret is to a text of the page's choosing would give it away.
                let wanted = wanted.map(|value| self.secrets.mask(value)).unwrap_or_default();
                let names = choices.iter().flat_map(|choice| [choice.value.as_str(), &choice.label]);
                Error::bad_input(format!("{name} has no such choice"), "pass one of these values or texts")
                    .with_detail(offer(&wanted, names, &self.secrets))
            }
        }
    }
}

pub fn invalid_fields(complaints: &str) -> Error {
    Error::bad_input("the form was not sent, as fields are empty or invalid", "put these right").with_detail(complaints)
}

pub fn disabled_button() -> Error {
    Error::bad_input("the submit button is disabled", "fill in what the form still lacks; forms shows its state")
}

/// The field's name as the agent gave it.
fn shown(field: &Field) -> String {
    format!("{:?}", format!("{:.64}", field.name))
}
