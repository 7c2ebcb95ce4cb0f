//! Tells a calendar from an archive. Both have a page for each date, but a calendar's soon say nothing new.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use gleaner_policy::trap;
use url::Url;

use super::{Entry, Source};

/// A page with no more new words than the names of its date says nothing new.
const MOST_IDLE_WORDS: usize = 4;

/// After this many such pages in a row, the calendar is left.
const MOST_IDLE_PAGES: u32 = 4;

const MOST_WORDS_A_PAGE: usize = 2000;
const MOST_WORDS: usize = 200_000;
const MOST_CALENDARS: usize = 10_000;

/// What a page with a date in its address says.
pub struct Leaf {
    calendar: u64,
    words: Vec<u64>,
    /// Its links to pages without a date.
    links: Vec<u64>,
}

impl Leaf {
    pub fn of(url: &Url, text: &str, entries: &[Entry]) -> Option<Leaf> {
        let calendar = hash(trap::calendar(url)?);
        let is_date = |word: &str| word.parse::<u32>().is_ok_and(|it| it <= 53 || (1800..=2999).contains(&it));
        let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty() && !is_date(word));
        let links = entries.iter().filter(|entry| entry.source == Source::Link);
        Some(Leaf {
            calendar,
            words: words.take(MOST_WORDS_A_PAGE).map(|word| hash((calendar, word))).collect(),
            links: links.take(MOST_WORDS_A_PAGE).map(|entry| hash((calendar, entry.key))).collect(),
        })
    }
}

#[derive(Default)]
pub struct Calendars {
    known: HashSet<u64>,
    idle_pages: HashMap<u64, u32>,
}

impl Calendars {
    pub fn note(&mut self, Leaf { calendar, words, links }: Leaf) {
        if self.known.len() > MOST_WORDS || self.idle_pages.len() > MOST_CALENDARS {
            *self = Calendars::default();
        }
        let [words, links] = [words, links].map(|all| all.into_iter().filter(|&it| self.known.insert(it)).count());
        let idle_pages = self.idle_pages.entry(calendar).or_default();
        *idle_pages = if words <= MOST_IDLE_WORDS && links == 0 { *idle_pages + 1 } else { 0 };
    }

    /// Whether only a calendar that has been left leads to it.
    pub fn is_spent(&self, entry: &Entry) -> bool {
        let idle_pages = || self.idle_pages.get(&hash(trap::calendar(&entry.url)?));
        entry.source == Source::Calendar && idle_pages().is_some_and(|&count| count >= MOST_IDLE_PAGES)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
