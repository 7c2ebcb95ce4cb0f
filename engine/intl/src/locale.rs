//! Language tags, and what a locale prefers.

use icu_calendar::week::WeekInformation;
use icu_locale::{Locale, LocaleCanonicalizer, LocaleDirectionality, LocaleExpander};

use crate::data::{self, Data};

/// Parsing is quadratic in the number of subtags, and no real tag comes near this.
const LONGEST_TAG: usize = 500;

/// `None` if the tag is malformed.
pub fn canonicalize(tag: &str) -> Option<String> {
    rewritten(tag, |locale| _ = LocaleCanonicalizer::new_common().canonicalize(locale))
}

/// Adds the likely script and region.
pub fn maximize(tag: &str) -> Option<String> {
    rewritten(tag, |locale| _ = LocaleExpander::new_common().maximize(&mut locale.id))
}

/// Removes what [`maximize`] would add.
pub fn minimize(tag: &str) -> Option<String> {
    rewritten(tag, |locale| _ = LocaleExpander::new_common().minimize(&mut locale.id))
}

fn rewritten(tag: &str, rewrite: impl FnOnce(&mut Locale)) -> Option<String> {
    if tag.len() > LONGEST_TAG {
        return None;
    }
    // ICU4X refuses a language of five to eight letters. It is well formed, and pages pass "default" to mean none.
    let (language, rest) = tag.split_at(tag.find('-').unwrap_or(tag.len()));
    if (5..=8).contains(&language.len()) && language.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        let locale: Locale = format!("und{rest}").parse().ok()?;
        return Some(locale.to_string().replacen("und", &language.to_ascii_lowercase(), 1));
    }
    let mut locale = tag.parse().ok()?;
    rewrite(&mut locale);
    Some(locale.to_string())
}

/// Whether there is data for a canonical tag's language.
pub fn is_supported(tag: &str) -> bool {
    let language = tag.split('-').next().unwrap_or_default();
    language != "und" && data::fields(data::root("languages").unwrap_or_default()).any(|known| known == language)
}

/// What a locale uses unless it is told otherwise.
pub struct Preferences {
    /// Such as `gregory`.
    pub calendar: &'static str,
    /// Such as `latn`.
    pub numbering_system: &'static str,
    /// Whether its clock has 12 hours, and not 24.
    pub has_12_hours: bool,
    /// Whether its script runs from right to left.
    pub is_right_to_left: bool,
    /// 1 is Monday, and 7 Sunday.
    pub first_day: u8,
    /// Numbered in the same way.
    pub weekend: Vec<u8>,
}

/// The preferences of a canonical tag.
pub fn preferences(tag: &str) -> Preferences {
    let data = Data::new(tag);
    let week = WeekInformation::try_new((&data.locale).into()).ok();
    let mut weekend: Vec<_> = week.into_iter().flat_map(|week| week.weekend()).map(|day| day as u8).collect();
    weekend.sort_unstable();
    Preferences {
        calendar: data.find("calendar").unwrap_or("gregory"),
        numbering_system: data::field(data.get("symbols"), 0),
        has_12_hours: crate::date::has_12_hours(&data),
        is_right_to_left: LocaleDirectionality::new_common().is_right_to_left(&data.locale.id),
        first_day: week.map_or(1, |week| week.first_weekday as u8),
        weekend,
    }
}
