//! Addresses that a site makes up without end.

use std::ops::RangeInclusive;

use url::{Position, Url};

const MOST_BYTES: usize = 4096;
const MOST_SEGMENTS: usize = 32;
const MOST_PARAMETERS: usize = 32;

/// How often a path may have one word, or a query one pair. `/java/java/java.html` is a real kind of path.
const MOST_REPEATS: usize = 3;

const CALENDAR_WORDS: &[&str] = &["cal", "calendar", "date", "day", "month", "week", "year"];

const MONTHS: &str = "january february march april may june july august september october november december";

/// Whether it has the length or the repeats of an address that grows with each link.
pub fn is_runaway(url: &Url) -> bool {
    let repeats = |parts: &[&str]| {
        let mut words = parts.iter().filter(|part| part.len() > 1 && !part.bytes().all(|byte| byte.is_ascii_digit()));
        words.any(|word| parts.iter().filter(|other| *other == word).count() > MOST_REPEATS)
    };
    let is_overgrown = |text: &str, separator: char, most: usize| {
        let parts: Vec<_> = text.split(separator).take(most + 1).collect();
        parts.len() > most || repeats(&parts)
    };
    url.as_str().len() > MOST_BYTES
        || is_overgrown(url.path(), '/', MOST_SEGMENTS)
        || url.query().is_some_and(|query| is_overgrown(query, '&', MOST_PARAMETERS))
}

/// If the address may be one of an endless series, what it shares with the others.
pub fn series(url: &Url) -> Option<String> {
    let shape = calendar(&url[Position::BeforePath..].to_ascii_lowercase()).or_else(|| stem(url.path()))?;
    Some(format!("{}{shape}", &url[..Position::BeforePath]))
}

/// An address that seems to hold a date, without its numbers and months.
fn calendar(place: &str) -> Option<String> {
    let words: Vec<_> = place.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let is_in = |word: &str, range: RangeInclusive<u64>| word.parse().is_ok_and(|number| range.contains(&number));
    let is_year = |word: &str| word.len() == 4 && is_in(word, 1800..=2999);
    let is_named = |word: &str| word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word));
    let is_month = |word: &str| word.len() <= 2 && is_in(word, 1..=12) || is_named(word);
    let is_packed = |word: &str| {
        matches!(word.len(), 6 | 8) && is_in(word, 0..=u64::MAX) && is_year(&word[..4]) && is_month(&word[4..6])
    };
    let is_unix_time = |word: &str| matches!(word.len(), 10 | 13) && is_in(&word[..10], 900_000_000..=2_500_000_000);
    let has = |is_it: &dyn Fn(&str) -> bool| words.iter().any(|word| is_it(word));
    let is_dated = has(&is_year) && has(&is_month)
        || has(&is_packed)
        || has(&is_unix_time)
        || has(&|word| CALENDAR_WORDS.contains(&word)) && has(&|word| is_in(word, 0..=u64::MAX));
    let rest =
        words.iter().filter(|word| !is_named(word)).map(|word| word.trim_matches(|it: char| it.is_ascii_digit()));
    is_dated.then(|| rest.flat_map(|word| [word, if word.is_empty() { "" } else { "/" }]).collect())
}

/// A path that repeats itself, up to the first segment that it repeats.
fn stem(path: &str) -> Option<String> {
    let segments: Vec<_> = path.split('/').filter(|it| !it.is_empty()).take(MOST_SEGMENTS).collect();
    let first = (0..segments.len()).find(|&index| segments[index + 1..].contains(&segments[index]))?;
    Some(segments[..first].join("/") + "/*")
}
