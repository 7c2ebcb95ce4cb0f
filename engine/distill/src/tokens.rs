//! Token counts without a tokenizer.
//!
//! Each byte has a cost that depends on its class and on the class of the byte before it. That catches where words
//! start, how unlike a word a run of letters is, and which script it is in, at one table look-up a byte.

use Class::{Capital, Consonant, Digit, Mark, Newline, NotAscii, Rare, Space, Vowel};

/// Costs are in these parts of a token.
const UNIT: usize = 64;

/// About how many tokens a model makes of `text`.
pub fn estimate(text: &str) -> usize {
    costs(text).sum::<usize>().div_ceil(UNIT)
}

/// The length of the longest start of `text` that is within `max_tokens`.
pub fn fitting(text: &str, max_tokens: usize) -> usize {
    let (mut spent, budget) = (0, max_tokens.saturating_mul(UNIT));
    let over = costs(text).position(|cost| {
        spent += cost;
        spent > budget
    });
    over.map_or(text.len(), |over| text.floor_char_boundary(over))
}

fn costs(text: &str) -> impl Iterator<Item = usize> {
    let mut previous = Class::Newline;
    text.bytes().map(move |byte| {
        let cost = COSTS[previous as usize][usize::from(byte)];
        previous = CLASSES[usize::from(byte)];
        usize::from(cost)
    })
}

#[derive(Clone, Copy)]
enum Class {
    Vowel,
    Consonant,
    /// The letters that words seldom have and random strings often do.
    Rare,
    Capital,
    Digit,
    Space,
    Newline,
    Mark,
    NotAscii,
}

const ALL: [Class; 9] = [Vowel, Consonant, Rare, Capital, Digit, Space, Newline, Mark, NotAscii];

static CLASSES: [Class; 256] = {
    let (mut classes, mut byte) = ([NotAscii; 256], 0);
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a' | b'e' | b'i' | b'o' | b'u' => Vowel,
            b'j' | b'k' | b'q' | b'v' | b'x' | b'z' => Rare,
            b'a'..=b'z' => Consonant,
            b'A'..=b'Z' => Capital,
            b'0'..=b'9' => Digit,
            b' ' | b'\t' => Space,
            b'\n' => Newline,
            _ => Mark,
        };
        byte += 1;
    }
    classes
};

static COSTS: [[u8; 256]; ALL.len()] = {
    let (mut costs, mut index) = ([[0; 256]; ALL.len()], 0);
    while index < ALL.len() * 256 {
        costs[index / 256][index % 256] = cost(ALL[index / 256], index % 256);
        index += 1;
    }
    costs
};

/// Fitted by least squares to the `o200k_base` tokenizer, on prose in 30 languages, code, HTML, links and tables.
const fn cost(previous: Class, byte: usize) -> u8 {
    match (previous, CLASSES[byte]) {
        (Vowel | Consonant | Rare | Capital, Rare) => 59,
        (_, Rare) => 91,
        (Consonant | Rare, Consonant) => 3,
        (Vowel, Vowel) => 8,
        (Digit, Vowel | Consonant) => 15,
        (Space | Mark, Vowel | Consonant) => 21,
        (Newline, Vowel | Consonant) => 71,
        (_, Vowel | Consonant) => 7,
        (Vowel | Consonant | Rare, Capital) => 56,
        (Capital, Capital) => 11,
        (Digit, Capital) => 100,
        (_, Capital) => 35,
        (Digit, Digit) => 19,
        (Newline | Mark | NotAscii, Digit) => 40,
        (_, Digit) => 105,
        (Space, Space) | (Mark | Newline, Newline) => 1,
        (Newline, Space) => 37,
        (_, Space) | (Mark, Mark) => 11,
        (_, Newline) => 94,
        (_, Mark) => 61,
        // The first byte of a character tells its script.
        (_, NotAscii) => match byte {
            ..=0xbf => 0,
            0xc0..=0xcd => 57,        // Latin with accents
            0xce..=0xe1 => 22,        // Greek to Arabic, the scripts of India, Thai, Vietnamese
            0xe3 | 0xea..=0xed => 43, // Kana and Hangul
            0xe4..=0xe9 => 52,        // Han
            0xf0.. => 140,            // Emoji
            _ => 90,                  // Symbols
        },
    }
}
