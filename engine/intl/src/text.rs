//! Sorting, splitting and recasing text.

use std::cmp::Ordering;

use icu_casemap::CaseMapper;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale::Locale;
use icu_segmenter::{GraphemeClusterSegmenter, SentenceSegmenter, WordSegmenter};
use serde::Deserialize;

/// The orders that a locale may have beside its usual one.
pub(crate) const COLLATIONS: &[(&str, CollationType)] = &[
    ("compat", CollationType::Compat),
    ("dict", CollationType::Dict),
    ("emoji", CollationType::Emoji),
    ("eor", CollationType::Eor),
    ("phonebk", CollationType::Phonebk),
    ("pinyin", CollationType::Pinyin),
    ("stroke", CollationType::Stroke),
    ("trad", CollationType::Trad),
    ("unihan", CollationType::Unihan),
    ("zhuyin", CollationType::Zhuyin),
];

/// What a [`Collator`] is made from.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CollationOptions {
    locale: String,
    sensitivity: String,
    ignore_punctuation: bool,
    collation: String,
    numeric: bool,
    case_first: String,
}

/// <https://tc39.es/ecma402/#collator-objects>
pub struct Collator(Option<CollatorBorrowed<'static>>);

impl Collator {
    /// Finds the locale's order.
    pub fn new(wanted: CollationOptions) -> Collator {
        let mut preferences = CollatorPreferences::from(locale(&wanted.locale).id);
        preferences.collation_type = COLLATIONS.iter().find(|(name, _)| *name == wanted.collation).map(|own| own.1);
        preferences.numeric_ordering = wanted.numeric.then_some(CollationNumericOrdering::True);
        preferences.case_first = match wanted.case_first.as_str() {
            "upper" => Some(CollationCaseFirst::Upper),
            "lower" => Some(CollationCaseFirst::Lower),
            _ => None,
        };
        let mut options = CollatorOptions::default();
        options.strength = Some(match wanted.sensitivity.as_str() {
            "base" | "case" => Strength::Primary,
            "accent" => Strength::Secondary,
            _ => Strength::Tertiary,
        });
        options.case_level = (wanted.sensitivity == "case").then_some(CaseLevel::On);
        options.alternate_handling = wanted.ignore_punctuation.then_some(AlternateHandling::Shifted);
        Collator(CollatorBorrowed::try_new(preferences, options).ok())
    }

    /// Which of two texts comes first.
    pub fn compare(&self, first: &str, second: &str) -> Ordering {
        self.0.as_ref().map_or_else(|| first.cmp(second), |collator| collator.compare(first, second))
    }
}

/// Where each `grapheme`, `word` or `sentence` ends, in UTF-16 units, and whether it is a word and not what parts words.
pub fn segments(text: &str, granularity: &str) -> Vec<(usize, bool)> {
    let units: Vec<_> = text.encode_utf16().collect();
    let unmarked = |end| (end, false);
    let mut ends: Vec<_> = match granularity {
        // The dictionaries for scripts without spaces would take 3 MB, so a run of one is a single word.
        "word" => {
            let ends = WordSegmenter::new_for_non_complex_scripts(Default::default()).segment_utf16(&units);
            ends.iter_with_word_type().map(|(end, kind)| (end, kind.is_word_like())).collect()
        }
        "sentence" => SentenceSegmenter::new(Default::default()).segment_utf16(&units).map(unmarked).collect(),
        _ => GraphemeClusterSegmenter::new().segment_utf16(&units).map(unmarked).collect(),
    };
    ends.retain(|&(end, _)| end > 0);
    ends
}

/// In upper or lower case, by a language's rules.
pub fn recase(text: &str, tag: &str, is_upper: bool) -> String {
    let (mapper, id) = (CaseMapper::new(), locale(tag).id);
    if is_upper { mapper.uppercase_to_string(text, &id) } else { mapper.lowercase_to_string(text, &id) }.into_owned()
}

fn locale(tag: &str) -> Locale {
    tag.parse().unwrap_or(Locale::UNKNOWN)
}
