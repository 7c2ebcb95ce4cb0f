//! Which names and values a form sends. <https://html.spec.whatwg.org/#constructing-the-form-data-set>

use encoding_rs::{Encoding, UTF_8};
use html5ever::local_name;
use rustc_hash::FxHashMap;

use super::File;
use super::sanitize::sanitized;
use crate::{Dom, NodeId, Tree};

/// What a file input sends when nothing has been chosen.
static NO_FILE: File = File { name: String::new(), mime: String::new(), bytes: Vec::new() };

pub(super) type Entry<'a> = (String, Value<'a>);

pub(super) enum Value<'a> {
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
    /// The names and values that a form submits, as `FormData` has them.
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
        let is_in_datalist = |control| self.ancestors(control).any(|node| self.is(node, &local_name!("datalist")));
        let (radios, mut entries) = (self.checked_radios(form), Vec::new());
        for control in self.form_controls(form).filter(|&it| !self.is_disabled(it) && !is_in_datalist(it)) {
            let name = self.attribute(control, &local_name!("name")).unwrap_or_default();
            let text = |value: String| (name.to_owned(), Value::Text(value));
            let kind = self.control_type(control);
            match kind {
                "reset" | "button" | "fieldset" | "output" => continue,
                "submit" | "image" if submitter != Some(control) => continue,
                "image" => {
                    // A press from the keyboard has no place on the image.
                    let dot = if name.is_empty() { "" } else { "." };
                    entries.extend(["x", "y"].map(|axis| (format!("{name}{dot}{axis}"), Value::Text("0".into()))));
                }
                _ if name.is_empty() => continue,
                "checkbox" if !self.checkedness(control) => continue,
                "radio" if radios.get(name) != Some(&control) => continue,
                "select-one" | "select-multiple" => {
                    let options = self.selected_options(control).into_iter().filter(|&it| !self.is_option_disabled(it));
                    entries.extend(options.map(|option| text(self.value(option))));
                }
                "file" => {
                    let mut chosen = files.iter().filter(|(input, _)| *input == control).map(|(_, file)| file);
                    let chosen = [chosen.next().unwrap_or(&NO_FILE)].into_iter().chain(chosen);
                    entries.extend(chosen.map(|file| (name.to_owned(), Value::File(file))));
                }
                "hidden" if name.eq_ignore_ascii_case("_charset_") => entries.push(text(encoding.name().into())),
                "submit" if self.is(control, &local_name!("input")) => {
                    entries.push(text(self.attribute(control, &local_name!("value")).unwrap_or("Submit").into()));
                }
                _ => entries.push(text(sanitized(self, control, self.value(control)))),
            }
            let has_direction =
                matches!(kind, "textarea" | "hidden" | "text" | "search" | "tel" | "url" | "email" | "password");
            if let Some(dirname) = self.attribute_named(control, "dirname").filter(|it| has_direction && !it.is_empty())
            {
                entries.push((dirname.to_owned(), Value::Text(self.direction(control).into())));
            }
        }
        entries
    }

    /// The checked radio button of each group. Where the markup checks several, the last has cleared the others.
    fn checked_radios(&self, form: NodeId) -> FxHashMap<&str, NodeId> {
        let checked = self.form_controls(form).filter(|&it| self.control_type(it) == "radio" && self.checkedness(it));
        checked.filter_map(|radio| Some((self.attribute(radio, &local_name!("name"))?, radio))).collect()
    }

    /// <https://html.spec.whatwg.org/#the-directionality>
    fn direction(&self, control: NodeId) -> &'static str {
        let is_right_to_left = |text: String| {
            let first = text.chars().find(|character| character.is_alphabetic());
            first.is_some_and(encoding_rs::mem::is_char_bidi)
        };
        let decided = self.lineage(control).find_map(|node| {
            match self.attribute(node, &local_name!("dir")).unwrap_or_default().to_ascii_lowercase().as_str() {
                "ltr" => Some(false),
                "rtl" => Some(true),
                "auto" if node == control => Some(is_right_to_left(self.value(control))),
                "auto" => Some(is_right_to_left(self.subtree(node).take(64).filter_map(|it| self.text(it)).collect())),
                _ => (node == control && self.control_type(node) == "tel").then_some(false),
            }
        });
        if decided == Some(true) { "rtl" } else { "ltr" }
    }
}
