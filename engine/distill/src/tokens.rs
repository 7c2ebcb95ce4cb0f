//! Token counts without a tokenizer.

/// About how many tokens a model makes of `text`.
pub fn estimate(text: &str) -> usize {
    text.len().div_ceil(4)
}
