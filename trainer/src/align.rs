//! Finds which blocks a label's text was taken from.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A shared run of words is looked up by this many.
const SEED_WORDS: usize = 3;

/// A run this long is no chance, even if it is a small part of its block.
const SURE_RUN: usize = 6;

/// A run that the label has more often than this is tried only at its first places.
const MOST_PLACES: usize = 64;

/// What is known of one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub words: f32,
    /// The share of its words that are main content.
    pub content: f32,
}

/// Lower-case runs of letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let is_gap = |character: char| !character.is_alphanumeric() && character != '_';
    text.split(is_gap).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Each word of the label is matched once, so a text that the page has twice is content in one place.
pub fn targets(blocks: &[String], label: &str) -> Vec<Target> {
    let hashes = |text: &str| words(text).map(|word| FxBuildHasher.hash_one(word)).collect::<Vec<_>>();
    let (mut page, mut spans) = (Vec::new(), Vec::new());
    for block in blocks {
        let start = page.len();
        page.extend(hashes(block));
        spans.push(start..page.len());
    }
    let label = hashes(label);
    let mut alignment = Alignment { places: vec![None; page.len()], is_taken: vec![false; label.len()], page, label };
    alignment.match_runs(&spans);
    alignment.match_short_blocks(&spans);
    let target = |span: &Range<usize>| {
        let (words, matched) = (span.len() as f32, alignment.places[span.clone()].iter().flatten().count() as f32);
        Target { words, content: matched / words.max(1.0) }
    };
    spans.iter().map(target).collect()
}

struct Alignment {
    page: Vec<u64>,
    label: Vec<u64>,
    /// By word of the page: its place in the label.
    places: Vec<Option<usize>>,
    /// By word of the label.
    is_taken: Vec<bool>,
}

impl Alignment {
    /// Matches the runs that page and label share, longest first.
    fn match_runs(&mut self, spans: &[Range<usize>]) {
        let (page, label) = (&self.page, &self.label);
        let mut index: FxHashMap<&[u64], Vec<usize>> = FxHashMap::default();
        for (place, seed) in label.windows(SEED_WORDS).enumerate() {
            index.entry(seed).or_default().push(place);
        }
        let mut runs = Vec::new();
        for (start, seed) in page.windows(SEED_WORDS).enumerate() {
            for &place in index.get(seed).into_iter().flatten().take(MOST_PLACES) {
                if start == 0 || place == 0 || page[start - 1] != label[place - 1] {
                    let length = page[start..].iter().zip(&label[place..]).take_while(|(a, b)| a == b).count();
                    runs.push((Reverse(length), start, place));
                }
            }
        }
        runs.sort_unstable();
        for (Reverse(length), start, place) in runs {
            let is_free = |&step: &usize| self.places[start + step].is_none() && !self.is_taken[place + step];
            let free: Vec<usize> = (0..length).filter(is_free).collect();
            let block = &spans[spans.partition_point(|span| span.end <= start + length / 2)];
            let is_backed = 2 * free.len() > block.len() || self.places[block.clone()].iter().any(Option::is_some);
            if free.len() >= SURE_RUN || free.len() >= SEED_WORDS && is_backed {
                free.into_iter().for_each(|step| self.take(start + step, place + step));
            }
        }
    }

    /// A heading or a name has too few words for a run. It is looked for beside what its neighbours matched.
    fn match_short_blocks(&mut self, spans: &[Range<usize>]) {
        for is_backward in [true, false] {
            let mut gap = 0..0;
            for step in 0..spans.len() {
                let span = spans[if is_backward { spans.len() - 1 - step } else { step }].clone();
                if !span.is_empty() && self.places[span.clone()].iter().all(Option::is_none) {
                    let mut runs = self.label[gap.clone()].windows(span.len());
                    let is_block = |run: &[u64]| run == &self.page[span.clone()];
                    let found = if is_backward { runs.rposition(is_block) } else { runs.position(is_block) };
                    for (word, place) in found.into_iter().flat_map(|found| span.clone().zip(gap.start + found..)) {
                        self.take(word, place);
                    }
                }
                let mut places = self.places[span].iter().flatten();
                let free = |taken: &mut dyn Iterator<Item = &bool>| taken.take(30).take_while(|it| !**it).count();
                if is_backward && let Some(&first) = places.next() {
                    gap = first - free(&mut self.is_taken[..first].iter().rev())..first;
                } else if let Some(&last) = places.next_back() {
                    gap = last + 1..last + 1 + free(&mut self.is_taken[last + 1..].iter());
                }
            }
        }
    }

    fn take(&mut self, word: usize, place: usize) {
        self.places[word] = Some(place);
        self.is_taken[place] = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(blocks: &[&str], label: &str, expected: &[f32]) {
        let blocks: Vec<String> = blocks.iter().map(|&block| block.to_owned()).collect();
        assert_eq!(Vec::from_iter(targets(&blocks, label).iter().map(|target| target.content)), expected);
    }

    #[test]
    fn a_text_that_stands_twice_is_content_beside_the_rest() {
        let (lead, body) = ("The ferry leaves at dawn.", "It takes an hour to cross.");
        check(&[lead, "Menu", lead, body], &format!("{lead}\n\n{body}"), &[0.0, 0.0, 1.0, 1.0]);
    }

    #[test]
    fn a_short_block_is_content_only_where_the_label_has_it() {
        let body = "It takes an hour to cross.";
        check(
            &["Fares", "Home", "Fares", "Share", body, "Fares"],
            &format!("FARES\n{body}"),
            &[0., 0., 1., 0., 1., 0.],
        );
    }

    #[test]
    fn an_empty_label_or_page_matches_nothing() {
        check(&["Fares and times", "—"], "", &[0.0, 0.0]);
        check(&[], "Fares and times", &[]);
    }
}
