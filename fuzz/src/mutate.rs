//! The one mutator. It knows no format, but most of its edits keep an input well enough formed to get past the syntax.

use std::ops::Range;

use fastrand::Rng;

/// What one edit may add.
const MOST_GROWTH: usize = 16 << 10;

const NUMBERS: &str = "0 -1 -0 1 255 65536 2147483648 4294967295 18446744073709551615 1e19 1e38 -1e38 1e999 1e-45 NaN";
const MARKS: &str = "é 梨 🍐 İ ß \u{301} \u{feff} \u{202e} \u{a0} \0 \n \r \t % %zz %00 \\ \\u0000 \\ud800 / .. * $ ^ | # & ; : , \
    ' \" { } ( ) [ ] < > &#0; &#x110000; /* <!--";
const VALUES: &str = r##"null true 0 -1 1e99 "" "é" "#" "{" [] {} [[]] [null] {"":{}}"##;

/// One of the `examples` after a few edits.
pub fn mutated(examples: &[Vec<u8>], seed: u64) -> Vec<u8> {
    let random = &mut Rng::with_seed(seed);
    let mut input = examples[random.usize(..examples.len())].clone();
    // A binary format states its lengths, so few edits that move bytes would get far.
    let in_place = if input.contains(&0) { 0.85 } else { 0.05 };
    for _ in 0..=random.usize(..8) >> random.usize(..3) {
        let donor = &examples[random.usize(..examples.len())];
        match input.is_empty() {
            true => break,
            false if random.f32() < in_place => overwrite(&mut input, random),
            false => edit(&mut input, donor, random),
        }
    }
    input
}

fn overwrite(input: &mut [u8], random: &mut Rng) {
    let (at, other) = (random.usize(..input.len()), input[random.usize(..input.len())]);
    match random.u8(..8) {
        0 => input[at] ^= 1 << random.u8(..8),
        1 => input[at] = input[at].wrapping_add(1),
        2 => input[at] = input[at].wrapping_sub(1),
        3 | 4 => input[at] = random.u8(..12),
        5 => input[at] = other,
        6 => input[at] = random.u8(..),
        _ => input[at..].iter_mut().take(1 << random.u8(..4)).for_each(|byte| *byte = 0xff),
    }
}

fn edit(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let pick = |list: &'static str, random: &mut Rng| random.choice(Vec::from_iter(list.split(' '))).unwrap().into();
    let any: fn(&u8) -> bool = |_| true;
    let item = |wanted, random: &mut Rng| item_in(input, wanted, random);
    let copy = |wanted, random: &mut Rng| donor[item_in(donor, wanted, random)].to_vec();
    let (range, new): (Range<usize>, Vec<u8>) = match random.u8(..20) {
        0..5 => (item(u8::is_ascii_alphabetic, random), copy(u8::is_ascii_alphabetic, random)),
        5..8 => (item(u8::is_ascii_digit, random), pick(NUMBERS, random)),
        8..10 => (item(opens, random), copy(opens, random)),
        10 => (item(opens, random), pick(VALUES, random)),
        11..13 => (item(any, random), Vec::new()),
        13..16 => (before(item(any, random)), pick(MARKS, random)),
        16 => (before(item(any, random)), copy(any, random)),
        17 if random.bool() => (item(any, random).start..input.len(), Vec::new()),
        // Length and depth: from one item to the start of a later one, many times over.
        _ => {
            let start = item(any, random).start;
            let mut end = start;
            for _ in 0..random.usize(1..6) {
                end = input.len().min(end + 1 + input[end..].iter().take_while(|byte| is_in_word(byte)).count());
            }
            let times = (1 << random.u8(1..13)).min(MOST_GROWTH / (end - start));
            (start..start, input[start..end].repeat(times))
        }
    };
    input.splice(range, new);
}

fn before(range: Range<usize>) -> Range<usize> {
    range.start..range.start
}

fn opens(byte: &u8) -> bool {
    b"{[(<".contains(byte)
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(byte)
}

/// A word, a group in brackets or a single byte, at the first `wanted` byte from some place on.
fn item_in(bytes: &[u8], wanted: fn(&u8) -> bool, random: &mut Rng) -> Range<usize> {
    let from = random.usize(..bytes.len());
    let at = (from..bytes.len()).chain(0..from).find(|&at| wanted(&bytes[at])).unwrap_or(from);
    if is_in_word(&bytes[at]) {
        let belongs = if bytes[at].is_ascii_digit() { u8::is_ascii_digit } else { is_in_word };
        let before = bytes[..at].iter().rev().take_while(|byte| belongs(byte)).count();
        return at - before..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count();
    }
    let mut depth = 0;
    let closing = bytes[at..].iter().position(|byte| {
        depth += i32::from(opens(byte)) - i32::from(b"}])>".contains(byte));
        depth <= 0
    });
    at..at + closing.unwrap_or(0) + 1
}
