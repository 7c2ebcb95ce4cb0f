//! An extension's messages. <https://developer.chrome.com/docs/extensions/reference/api/i18n>

use std::collections::HashMap;

use serde::Deserialize;

/// One entry of a `messages.json`.
#[derive(Deserialize)]
pub struct Message {
    message: String,
    #[serde(default)]
    placeholders: HashMap<String, Placeholder>,
}

#[derive(Deserialize)]
struct Placeholder {
    content: String,
}

impl Message {
    /// With its named placeholders filled in. `$1` to `$9` are left for the caller's arguments.
    pub fn text(&self) -> String {
        let content = |name: &str| {
            self.placeholders.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, it)| it.content.as_str())
        };
        fill(&self.message, "$", "$", content)
    }
}

/// Replaces each `__MSG_name__`.
pub fn localised(text: &str, messages: &HashMap<String, String>) -> String {
    fill(text, "__MSG_", "__", |name| messages.get(&name.to_ascii_lowercase()).map(String::as_str))
}

fn fill<'a>(mut text: &str, open: &str, close: &str, value_of: impl Fn(&str) -> Option<&'a str>) -> String {
    let mut filled = String::with_capacity(text.len());
    while let Some((before, rest)) = text.split_once(open) {
        let known = rest.split_once(close).and_then(|(name, after)| Some((value_of(name)?, after)));
        let (value, after) = known.unwrap_or((open, rest));
        filled.extend([before, value]);
        text = after;
    }
    filled + text
}

/// The folders to look in, from the last resort to the best.
pub fn folders(default: &str, language: &str) -> [String; 3] {
    let (first, region) = language.split_once('-').unwrap_or((language, ""));
    let first = first.to_ascii_lowercase();
    [default.to_owned(), first.clone(), format!("{first}_{}", region.to_ascii_uppercase())]
}
