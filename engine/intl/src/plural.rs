//! <https://tc39.es/ecma402/#pluralrules-objects>

use icu_locale::Locale;
use icu_plurals::{PluralCategory, PluralRules, PluralRulesWithRanges};
use serde::Deserialize;

use crate::number::{Digits, parse};

/// What [`Plurals`] are made from.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PluralOptions {
    locale: String,
    r#type: String,
    #[serde(flatten)]
    digits: Digits,
}

/// Tells which plural form a number takes.
pub struct Plurals {
    rules: Option<PluralRulesWithRanges<PluralRules>>,
    digits: Digits,
}

impl Plurals {
    /// A locale with no rules has only the form `other`.
    pub fn new(options: PluralOptions) -> Plurals {
        let locale = options.locale.parse().unwrap_or(Locale::UNKNOWN).into();
        let rules = match options.r#type.as_str() {
            "ordinal" => PluralRulesWithRanges::try_new_ordinal(locale),
            _ => PluralRulesWithRanges::try_new_cardinal(locale),
        };
        Plurals { rules: rules.ok(), digits: options.digits }
    }

    /// The form for a decimal literal.
    pub fn select(&self, literal: &str) -> &'static str {
        name(self.category(literal))
    }

    /// The form for a range of two.
    pub fn select_range(&self, start: &str, end: &str) -> &'static str {
        let (start, end) = (self.category(start), self.category(end));
        name(self.rules.as_ref().map_or(end, |rules| rules.resolve_range(start, end)))
    }

    /// The forms that the locale has.
    pub fn categories(&self) -> Vec<&'static str> {
        self.rules.as_ref().map_or(vec!["other"], |rules| rules.rules().categories().map(name).collect())
    }

    fn category(&self, literal: &str) -> PluralCategory {
        match (&self.rules, parse(literal)) {
            (Some(rules), Some(number)) => rules.rules().category_for(&self.digits.round(number)),
            _ => PluralCategory::Other,
        }
    }
}

fn name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}
