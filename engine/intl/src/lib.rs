//! Numbers, dates and text as each locale writes them: the rules behind ECMA-402's `Intl`.
//!
//! Options arrive checked and resolved, under the names that `resolvedOptions()` gives them. Collation, segmentation,
//! plural rules, calendars and language tags are ICU4X's. Formatting applies ICU4X's patterns, from the table that the
//! build script makes of them, since `Intl` needs combinations and parts that ICU4X's formatters do not offer.

mod data;
mod date;
mod list;
pub mod locale;
mod names;
mod number;
mod parts;
mod plural;
mod relative;
pub mod text;

use serde::Deserialize;

pub use date::{DateFormat, DateOptions, zone};
pub use list::{ListFormat, ListOptions};
pub use names::{DisplayNames, NameOptions};
pub use number::{NumberFormat, NumberOptions, currency_digits};
pub use parts::{Part, RangePart, joined};
pub use plural::{PluralOptions, Plurals};
pub use relative::{RelativeFormat, RelativeOptions};

/// How much room a name may take.
#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
enum Width {
    #[default]
    Long,
    Short,
    Narrow,
}

impl Width {
    fn as_str(self) -> &'static str {
        ["long", "short", "narrow"][self as usize]
    }
}

/// What `Intl.supportedValuesOf` lists for a key, in no order.
pub fn supported_values(key: &str) -> Option<Vec<&'static str>> {
    Some(match key {
        "calendar" => date::CALENDARS.iter().map(|calendar| calendar.name).collect(),
        "collation" => text::COLLATIONS.iter().map(|(name, _)| *name).collect(),
        "currency" => data::keys_under("en", "currency/").collect(),
        "numberingSystem" => data::keys_under("und", "digits/").collect(),
        "timeZone" => zone::names(),
        "unit" => data::fields(data::root("units")?).collect(),
        _ => return None,
    })
}
