//! Addresses that a site makes up without end.

use url::{Position, Url};

const MOST_BYTES: usize = 4096;
const MOST_SEGMENTS: usize = 32;
const MOST_PARAMETERS: usize = 32;

/// How often a path may have one word, or a query one pair. `/java/java/java.html` is a real kind of path.
const MOST_REPEATS: usize = 3;

const CALENDAR_WORDS: &[&str] = &["cal", "calendar", "date", "day", "month", "week", "year"];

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

/// If the address seems to hold a date, what it shares with those of other dates: itself without its digits.
pub fn calendar(url: &Url) -> Option<String> {
    let place = url[Position::BeforePath..].to_ascii_lowercase();
    let words: Vec<_> = place.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let number = |word: &str| word.parse::<u64>().ok();
    let is_year = |word: &str| word.len() == 4 && number(word).is_some_and(|year| (1800..=2999).contains(&year));
    let is_month = |word: &str| word.len() <= 2 && number(word).is_some_and(|month| (1..=12).contains(&month));
    let is_packed = |word: &&str| {
        matches!(word.len(), 6 | 8) && number(word).is_some() && is_year(&word[..4]) && is_month(&word[4..6])
    };
    let is_dated = words.windows(2).any(|pair| is_year(pair[0]) && is_month(pair[1]))
        || words.iter().any(is_packed)
        || words.iter().any(|word| CALENDAR_WORDS.contains(word)) && words.iter().any(|word| number(word).is_some());
    let shape = || place.replace(|it: char| it.is_ascii_digit() || it == '-', "");
    is_dated.then(|| format!("{}{}", &url[..Position::BeforePath], shape()))
}
