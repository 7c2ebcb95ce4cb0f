//! Which names and values a form sends. <https://html.spec.whatwg.org/#constructing-the-form-data-set>

use encoding_rs::{Encoding, UTF_8};
use html5ever::local_name;
use rustc_hash::FxHashMap;

use super::File;
use crate::forms::leading_integer;
use crate::{Dom, NodeId, Tree};

/// What a file input sends when nothing has been chosen.
static NO_FILE: File = File { name: String::new(), mime: String::new(), bytes: Vec::new() };

/// A name and its value.
pub type Entry<'a> = (String, Value<'a>);

/// What a control sends.
#[expect(missing_docs)]
pub enum Value<'a> {
    Text(String),
    File(&'a File),
}

impl Value<'_> {
    /// Where there is no room for a file, its name stands for it.
    pub fn text(&self) -> &str {
        match self {
            Value::Text(text) => text,
            Value::File(file) => &file.name,
        }
    }
}

impl Dom {
    /// The names and values that a form submits, as text.
    pub fn form_entries(&self, form: NodeId, submitter: Option<NodeId>) -> Vec<(String, String)> {
        let entries = self.entry_list(form, submitter, UTF_8, &[]);
        entries.into_iter().map(|(name, value)| (name, value.text().to_owned())).collect()
    }

    pub(super) fn entry_list<'a>(
        &self,
        form: NodeId,
        submitter: Option<NodeId>,
        encoding: &'static Encoding,
        files: &'a [(NodeId, File)],
    ) -> Vec<Entry<'a>> {
        let controls = self.sending_controls(form, submitter);
        controls.flat_map(|control| self.entries_of(control, encoding, files)).collect()
    }

    /// The controls whose values a form sends, in order.
    pub fn sending_controls(&self, form: NodeId, submitter: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let is_in_datalist = |control| self.ancestors(control).any(|node| self.is(node, &local_name!("datalist")));
        let radios = self.checked_radios(form);
        let sends = move |&control: &NodeId| {
            let name = self.attribute(control, &local_name!("name")).unwrap_or_default();
            match self.control_type(control) {
                "" => self.is_form_associated(control),
                "reset" | "button" | "fieldset" | "output" => false,
                "image" => submitter == Some(control),
                _ if name.is_empty() => false,
                "submit" => submitter == Some(control),
                "checkbox" => self.checkedness(control),
                "radio" => radios.get(name) == Some(&control),
                _ => true,
            }
        };
        self.listed_elements(form).filter(sends).filter(move |&it| !self.is_disabled(it) && !is_in_datalist(it))
    }

    /// What one of [`Dom::sending_controls`] sends.
    pub fn entries_of<'a>(
        &self,
        control: NodeId,
        encoding: &'static Encoding,
        files: &'a [(NodeId, File)],
    ) -> Vec<Entry<'a>> {
        let name = self.attribute(control, &local_name!("name")).unwrap_or_default();
        let text = |value: String| (name.to_owned(), Value::Text(value));
        let mut entries = match self.control_type(control) {
            "" => {
                let value = self.control_state(control).and_then(|state| state.value.clone());
                Vec::from_iter(value.filter(|_| !name.is_empty()).map(text))
            }
            "image" => {
                // A press from the keyboard has no place on the image.
                let dot = if name.is_empty() { "" } else { "." };
                ["x", "y"].map(|axis| (format!("{name}{dot}{axis}"), Value::Text("0".into()))).into()
            }
            "select-one" | "select-multiple" => {
                let options = self.selected_options(control).into_iter().filter(|&it| !self.is_option_disabled(it));
                options.map(|option| text(self.value(option))).collect()
            }
            "file" => {
                let mut chosen = files.iter().filter(|(input, _)| *input == control).map(|(_, file)| file);
                let chosen = [chosen.next().unwrap_or(&NO_FILE)].into_iter().chain(chosen);
                chosen.map(|file| (name.to_owned(), Value::File(file))).collect()
            }
            "hidden" if name.eq_ignore_ascii_case("_charset_") => vec![text(encoding.name().into())],
            "submit" if self.is(control, &local_name!("input")) => {
                vec![text(self.attribute(control, &local_name!("value")).unwrap_or("Submit").into())]
            }
            "textarea"
                if self.attribute(control, &local_name!("wrap")).is_some_and(|it| it.eq_ignore_ascii_case("hard")) =>
            {
                let columns = self.attribute(control, &local_name!("cols")).and_then(leading_integer);
                vec![text(wrapped(&self.value(control), columns.filter(|&it| it > 0).unwrap_or(20) as usize))]
            }
            _ => vec![text(self.value(control))],
        };
        let dirname = self.attribute_named(control, "dirname").filter(|name| !name.is_empty());
        if let Some(dirname) = dirname.filter(|_| self.has_directed_value(control)) {
            let direction = if self.is_right_to_left(control) { "rtl" } else { "ltr" };
            entries.push((dirname.to_owned(), Value::Text(direction.into())));
        }
        entries
    }

    /// The checked radio button of each group. Where the markup checks several, the last has cleared the others.
    fn checked_radios(&self, form: NodeId) -> FxHashMap<&str, NodeId> {
        let checked = self.form_controls(form).filter(|&it| self.control_type(it) == "radio" && self.checkedness(it));
        checked.filter_map(|radio| Some((self.attribute(radio, &local_name!("name"))?, radio))).collect()
    }
}

/// Breaks lines before the word that would pass `columns`, and within a word that is longer still.
fn wrapped(text: &str, columns: usize) -> String {
    let (mut lines, mut column) = (String::new(), 0);
    for word in text.split_inclusive([' ', '\n']) {
        let length = word.trim_end_matches([' ', '\n']).chars().count();
        for (place, character) in word.chars().enumerate() {
            if place < length && column > 0 && column + if place == 0 { length } else { 1 } > columns {
                lines.push('\n');
                column = 0;
            }
            lines.push(character);
            column = if character == '\n' { 0 } else { column + 1 };
        }
    }
    lines
}
