//! <https://tc39.es/ecma402/#relativetimeformat-objects>

use serde::Deserialize;

use crate::data::{self, Data};
use crate::parts::{LITERAL, Part, fill};
use crate::{NumberFormat, Width};

/// What a [`RelativeFormat`] is made from.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RelativeOptions {
    locale: String,
    numbering_system: String,
    style: Width,
    numeric: String,
}

/// Writes "in 3 days" and "yesterday".
pub struct RelativeFormat {
    data: Data,
    numbers: NumberFormat,
    width: Width,
    prefers_words: bool,
}

impl RelativeFormat {
    /// Patterns are looked up as each unit is used.
    pub fn new(RelativeOptions { locale, numbering_system, style, numeric }: RelativeOptions) -> RelativeFormat {
        RelativeFormat {
            data: Data::new(&locale),
            numbers: NumberFormat::plain(locale, numbering_system),
            width: style,
            prefers_words: numeric == "auto",
        }
    }

    /// Takes a decimal literal, and a unit in the singular.
    pub fn format(&self, literal: &str, unit: &str) -> Vec<Part> {
        let entry = |name: &str| self.data.get(&format!("{name}/{}-{unit}", self.width.as_str()));
        if self.prefers_words
            && let Ok(offset @ -2..=2) = literal.parse::<i8>()
            && let word = data::field(entry("near"), (offset + 2) as usize)
            && !word.is_empty()
        {
            return vec![Part { kind: LITERAL, text: word.to_owned() }];
        }
        let (tense, amount) = literal.strip_prefix('-').map_or(("future", literal), |amount| ("past", amount));
        let (number, category) = self.numbers.format_with_category(amount);
        fill(data::form(entry(tense), category), LITERAL, &[&number])
    }
}
