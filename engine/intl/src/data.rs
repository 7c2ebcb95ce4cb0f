//! The table of locale data that the build script makes.
//!
//! It is sorted lines of locale, key and value, with tabs between. A value may be several fields. A locale lists only
//! what differs from its ancestors, of which the last is `und`.

use icu_locale::{Locale, LocaleFallbacker};
use icu_plurals::PluralCategory;

static TABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/locales.txt"));

/// A locale's view of the table.
#[derive(Clone)]
pub struct Data {
    pub locale: Locale,
    /// The lines of the locale and of each ancestor, with their names.
    sections: Vec<(String, &'static str)>,
}

impl Data {
    pub fn new(tag: &str) -> Data {
        let locale = tag.parse().unwrap_or(Locale::UNKNOWN);
        let mut chain = LocaleFallbacker::new().for_config(Default::default()).fallback_for((&locale.id).into());
        let mut sections = Vec::new();
        loop {
            let name = chain.get().to_string();
            let rest = from(TABLE, &format!("{name}\t"));
            // A line feed is the next character after a tab.
            let lines = &rest[..rest.len() - from(rest, &format!("{name}\n")).len()];
            sections.push((name, lines));
            if chain.get().is_unknown() {
                return Data { locale, sections };
            }
            chain.step();
        }
    }

    pub fn find(&self, key: &str) -> Option<&'static str> {
        self.sections.iter().find_map(|(locale, lines)| look_up(lines, locale, key))
    }

    /// Empty if there is no such entry.
    pub fn get(&self, key: &str) -> &'static str {
        self.find(key).unwrap_or_default()
    }
}

pub fn root(key: &str) -> Option<&'static str> {
    look_up(TABLE, "und", key)
}

/// The rest of each of a locale's own keys that starts with `prefix`.
pub fn keys_under(locale: &str, prefix: &str) -> impl Iterator<Item = &'static str> + use<> {
    let start = format!("{locale}\t{prefix}");
    from(TABLE, &start).lines().map_while(move |line| line.strip_prefix(&start)?.split('\t').next())
}

pub fn fields(value: &str) -> impl Iterator<Item = &str> {
    value.split('\u{1f}')
}

/// Empty if there is no such field.
pub fn field(value: &str, index: usize) -> &str {
    fields(value).nth(index).unwrap_or_default()
}

/// Picks from a value's plural forms.
pub fn form(forms: &str, category: PluralCategory) -> &str {
    use PluralCategory::*;
    let index = [Other, One, Few, Many, Two, Zero].iter().position(|&own| own == category).unwrap_or(0);
    Some(field(forms, index)).filter(|form| !form.is_empty()).unwrap_or_else(|| field(forms, 0))
}

/// The form for exactly 1, where it differs from that for one.
pub fn form_for_1(forms: &str) -> Option<&str> {
    fields(forms).nth(6)
}

fn look_up(lines: &'static str, locale: &str, key: &str) -> Option<&'static str> {
    let start = [locale, "\t", key, "\t"].concat();
    from(lines, &start).strip_prefix(&start)?.split('\n').next()
}

/// The lines from the first that does not sort before `start`.
fn from(lines: &'static str, start: &str) -> &'static str {
    let bytes = lines.as_bytes();
    let line_start = |inside: usize| bytes[..inside].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let middle = low.midpoint(high);
        if &bytes[line_start(middle)..] < start.as_bytes() { low = middle + 1 } else { high = middle }
    }
    &lines[low..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_can_be_found() {
        assert!(TABLE.lines().is_sorted());
        for line in TABLE.lines().step_by(97).chain(TABLE.lines().next_back()) {
            let [locale, key, value] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
            assert_eq!(look_up(TABLE, locale, key), Some(value));
        }
    }
}
