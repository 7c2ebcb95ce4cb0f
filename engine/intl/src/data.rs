//! The table of locale data that the build script makes.
//!
//! Each locale has a section of sorted lines: a key, a tab and a value, which may be several fields. It lists only what
//! differs from its ancestors, of which the last is `und`.

use std::io;
use std::sync::OnceLock;

use flate2::bufread::DeflateDecoder;
use icu_locale::{Locale, LocaleFallbacker};
use icu_plurals::PluralCategory;

/// Sorted by locale.
static SECTIONS: &[(&str, Section)] = include!(concat!(env!("OUT_DIR"), "/sections.rs"));

enum Section {
    Plain(&'static str),
    Packed(&'static [u8]),
}

/// A locale's view of the table.
#[derive(Clone)]
pub struct Data {
    pub locale: Locale,
    /// The lines of the locale and of each ancestor.
    sections: Vec<&'static str>,
}

impl Data {
    pub fn new(tag: &str) -> Data {
        let locale = tag.parse().unwrap_or(Locale::UNKNOWN);
        let mut chain = LocaleFallbacker::new().for_config(Default::default()).fallback_for((&locale.id).into());
        let mut sections = Vec::new();
        loop {
            sections.push(lines_of(&chain.get().to_string()));
            if chain.get().is_unknown() {
                return Data { locale, sections };
            }
            chain.step();
        }
    }

    pub fn find(&self, key: &str) -> Option<&'static str> {
        self.sections.iter().find_map(|lines| look_up(lines, key))
    }

    /// Empty if there is no such entry.
    pub fn get(&self, key: &str) -> &'static str {
        self.find(key).unwrap_or_default()
    }
}

pub fn root(key: &str) -> Option<&'static str> {
    look_up(lines_of("und"), key)
}

/// The rest of each of a locale's own keys that starts with `prefix`.
pub fn keys_under(locale: &str, prefix: &str) -> impl Iterator<Item = &'static str> + use<> {
    let start = prefix.to_owned();
    from(lines_of(locale), &start).lines().map_while(move |line| line.strip_prefix(&start)?.split('\t').next())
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

/// Empty for a locale that has nothing of its own.
fn lines_of(locale: &str) -> &'static str {
    static UNPACKED: [OnceLock<String>; SECTIONS.len()] = [const { OnceLock::new() }; SECTIONS.len()];
    let Ok(place) = SECTIONS.binary_search_by_key(&locale, |(name, _)| name) else { return "" };
    match SECTIONS[place].1 {
        Section::Plain(lines) => lines,
        Section::Packed(bytes) => {
            UNPACKED[place].get_or_init(|| io::read_to_string(DeflateDecoder::new(bytes)).expect("the build packed it"))
        }
    }
}

fn look_up(lines: &'static str, key: &str) -> Option<&'static str> {
    let start = [key, "\t"].concat();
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
        for lines in SECTIONS.iter().map(|(locale, _)| lines_of(locale)) {
            assert!(lines.lines().is_sorted());
            for line in lines.lines().step_by(97).chain(lines.lines().next_back()) {
                let (key, value) = line.split_once('\t').unwrap();
                assert_eq!(look_up(lines, key), Some(value));
            }
        }
        assert!(!lines_of("zh-Hant").is_empty() && lines_of("tlh").is_empty());
    }
}
