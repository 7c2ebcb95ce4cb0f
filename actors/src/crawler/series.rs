//! Tells a trap from an archive. Both are a series of like addresses, but a trap's pages soon say nothing new.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use gleaner_policy::trap;
use url::Url;

use super::{Entry, Source};

/// A page with no more new words than the names of its date says nothing new.
const MOST_IDLE_WORDS: usize = 4;

/// After this many such pages in a row, the series is left.
const MOST_IDLE_PAGES: u32 = 4;

const MOST_WORDS_A_PAGE: usize = 2000;
const MOST_WORDS: usize = 200_000;
const MOST_SERIES: usize = 10_000;

/// What a page of a series says.
pub struct Leaf {
    series: u64,
    words: Vec<u64>,
    /// Its figures, and its links out of any series. A single new one is news.
    facts: Vec<u64>,
}

impl Leaf {
    pub fn of(url: &Url, text: &str, entries: &[Entry]) -> Option<Leaf> {
        let series = hash(trap::series(url)?);
        let text = gleaner_distill::without_targets(text);
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '.').map(|word| word.trim_matches('.'));
        let is_date = |word: &str| {
            word.matches('.').count() > 1 || word.parse::<u32>().is_ok_and(|it| it <= 31 || (1800..=2999).contains(&it))
        };
        let words = words.filter(|word| !is_date(word) && !url.as_str().contains(word)).take(MOST_WORDS_A_PAGE);
        let (figures, words): (Vec<_>, Vec<_>) = words.partition(|word| word.parse::<f64>().is_ok());
        let links = entries.iter().filter(|entry| entry.source == Source::Link).take(MOST_WORDS_A_PAGE);
        let [words, mut facts] = [words, figures].map(|all| Vec::from_iter(all.iter().map(|it| hash((series, it)))));
        facts.extend(links.map(|entry| hash((series, entry.key))));
        Some(Leaf { series, words, facts })
    }
}

#[derive(Default)]
pub struct Series {
    known: HashSet<u64>,
    idle_pages: HashMap<u64, u32>,
}

impl Series {
    pub fn note(&mut self, Leaf { series, words, facts }: Leaf) {
        if self.known.len() > MOST_WORDS || self.idle_pages.len() > MOST_SERIES {
            *self = Series::default();
        }
        let [words, facts] = [words, facts].map(|all| all.into_iter().filter(|&it| self.known.insert(it)).count());
        let idle_pages = self.idle_pages.entry(series).or_default();
        *idle_pages = if words <= MOST_IDLE_WORDS && facts == 0 { *idle_pages + 1 } else { 0 };
    }

    /// Whether only a series that has been left leads to it.
    pub fn is_spent(&self, entry: &Entry) -> bool {
        let idle_pages = || self.idle_pages.get(&hash(trap::series(&entry.url)?));
        entry.source == Source::Series && idle_pages().is_some_and(|&count| count >= MOST_IDLE_PAGES)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
