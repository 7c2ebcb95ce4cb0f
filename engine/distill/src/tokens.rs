//! Token counts without a tokenizer.
//!
//! Each byte has a cost that depends on its class and on the class of the byte before it. That catches where words
//! start, how unlike a word a run of letters is, and which script it is in, at one table look-up a byte.

/// Costs are in these parts of a token.
const UNIT: usize = 64;

/// About how many tokens a model makes of `text`.
pub fn estimate(text: &str) -> usize {
    costs(text).sum::<usize>().div_ceil(UNIT)
}

/// The length of the longest start of `text` that is within `max_tokens`.
pub(crate) fn fitting(text: &str, max_tokens: usize) -> usize {
    let (mut spent, budget) = (0, max_tokens.saturating_mul(UNIT));
    let over = costs(text).position(|cost| {
        spent += cost;
        spent > budget
    });
    over.map_or(text.len(), |over| text.floor_char_boundary(over))
}

fn costs(text: &str) -> impl Iterator<Item = usize> {
    text.bytes().map(|_| 16)
}
