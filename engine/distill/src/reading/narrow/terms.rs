//! Text as the terms that a search compares: stems of words, and pairs of characters where a script has no spaces.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What a part of `retain_mut` counts for, beside the whole.
const PART_WEIGHT: f32 = 0.25;
const MOST_TERMS: usize = 64;

/// Words that make a question and say nothing of its subject. A short page has too few passages to show that.
const STOP_WORDS: [&str; 36] = [
    "a", "about", "an", "and", "are", "as", "at", "be", "by", "can", "do", "does", "for", "from", "how", "i", "in",
    "is", "it", "my", "of", "on", "or", "that", "the", "there", "this", "to", "was", "what", "when", "where", "which",
    "who", "why", "with",
];

/// The terms of a query.
pub struct Query {
    indexes: FxHashMap<String, usize>,
    /// What each term counts for.
    pub weights: Vec<f32>,
    stemmer: Stemmer,
    /// The first bytes of the terms. Stemming keeps them, so most words need none.
    initials: [bool; 256],
}

impl Query {
    /// How often each term is among `hits`.
    pub fn tally(&self, hits: &[u8]) -> Vec<f32> {
        let mut counts = vec![0.0; self.weights.len()];
        hits.iter().for_each(|&term| counts[usize::from(term)] += 1.0);
        counts
    }

    pub fn new(text: &str) -> Query {
        let stemmer = Stemmer::create(Algorithm::English);
        let mut query = Query { indexes: FxHashMap::default(), weights: Vec::new(), stemmer, initials: [false; 256] };
        subject_terms(text, |term, is_part| {
            let stem = query.stemmer.stem(term).into_owned();
            if query.weights.len() < MOST_TERMS {
                query.initials[usize::from(term.as_bytes()[0])] = true;
                let index = *query.indexes.entry(stem).or_insert(query.weights.len());
                query.weights.resize(query.indexes.len(), 0.0);
                query.weights[index] = query.weights[index].max(if is_part { PART_WEIGHT } else { 1.0 });
            }
        });
        query
    }

    /// The index of a term for each time that `text` has it, and the length of the text in terms.
    pub fn hits(&self, text: &str) -> (Vec<u8>, usize) {
        let (mut hits, mut length) = (Vec::new(), 0);
        terms(&fold(text), |term, is_part| {
            length += usize::from(!is_part);
            if self.initials[usize::from(term.as_bytes()[0])] && term.len() <= 100 {
                hits.extend(self.indexes.get(&*self.stemmer.stem(term)).map(|&index| index as u8));
            }
        });
        (hits, length)
    }
}

/// The terms of a text with spaces between, for an index that does its own stemming.
pub fn index_terms(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    terms(&fold(text), |term, _| spaced.extend([term, " "]));
    spaced
}

/// The terms to look for in such an index.
pub fn query_terms(query: &str) -> Vec<String> {
    let mut found = Vec::new();
    subject_terms(query, |term, _| {
        if found.len() < MOST_TERMS && !found.iter().any(|known| known == term) {
            found.push(term.to_owned());
        }
    });
    found
}

/// As [`terms`], without the stop words unless they are all that there is.
fn subject_terms(query: &str, mut take: impl FnMut(&str, bool)) {
    let query = fold(query);
    let has_subject = words(&query).any(|word| !STOP_WORDS.contains(&word));
    terms(&query, |term, is_part| {
        if !(has_subject && STOP_WORDS.contains(&term)) {
            take(term, is_part);
        }
    });
}

/// In lower case, without accents, and with one spelling for what has several.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|mark| !('\u{300}'..='\u{36f}').contains(mark)).nfc().flat_map(char::to_lowercase).collect()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word =
        |sign: char| sign.is_alphanumeric() || sign == '_' || (!sign.is_ascii() && is_combining_mark(sign));
    text.split(move |sign| !is_in_word(sign)).filter(|word| !word.is_empty())
}

/// Gives each term, and whether it is only a part of another.
fn terms(text: &str, mut take: impl FnMut(&str, bool)) {
    for mut rest in words(text) {
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|next| is_unspaced(next) != is_unspaced(first)).unwrap_or(rest.len());
            let run = &rest[..length];
            if is_unspaced(first) {
                character_terms(run, &mut take);
            } else {
                take(run, false);
                run.split('_').filter(|part| (1..run.len()).contains(&part.len())).for_each(|part| take(part, true));
            }
            rest = &rest[length..];
        }
    }
}

fn character_terms(run: &str, take: &mut impl FnMut(&str, bool)) {
    let mut previous = None;
    for (at, character) in run.char_indices() {
        let end = at + character.len_utf8();
        // One ideograph may be a word, and one letter is not.
        if end - at == run.len() || matches!(character, '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}') {
            take(&run[at..end], end - at < run.len());
        }
        if let Some(start) = previous.replace(at) {
            take(&run[start..end], false);
        }
    }
}

/// Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese, and Korean, whose particles cling to its words.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'..='\u{323af}')
}
