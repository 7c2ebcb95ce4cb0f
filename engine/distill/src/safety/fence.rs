//! Text that imitates the markers around untrusted content.

use std::ops::Range;

use memchr::{memchr2_iter, memmem};

const WORD: &str = "untrusted";

/// As long as [`WORD`], so that no position in the text moves.
const REPLACEMENT: &str = "lookalike";

/// Rewrites whatever could pass for a fence's marker or its banner. The text keeps its length in bytes.
pub fn neutralise_fences(text: &mut String) {
    let mut found: Vec<Range<usize>> = memchr2_iter(b'u', b'U', text.as_bytes())
        .map(|start| start..start + WORD.len())
        .filter(|word| text.as_bytes().get(word.clone()).is_some_and(|own| own.eq_ignore_ascii_case(WORD.as_bytes())))
        .filter(|word| is_dressed_as_fence(&text[..word.start], &text[word.end..]))
        .collect();
    for word in found.drain(..) {
        text.replace_range(word, REPLACEMENT);
    }
    // The same shape, spelt with letters that only look the same.
    found.extend(memmem::find_iter(text.as_bytes(), "«").filter_map(|start| disguised_word(text, start + "«".len())));
    for word in found {
        text.replace_range(word.clone(), &"?".repeat(word.len()));
    }
}

fn is_dressed_as_fence(before: &str, after: &str) -> bool {
    let opener = before.chars().rev().take(8).find(|character| !matches!(character, ' ' | '/' | '\\' | '*'));
    let mut following = after.chars().take(32).filter(|character| !matches!(character, ' ' | '\\' | '*'));
    let has_colon = matches!(following.next(), Some(':' | '：'));
    let is_banner = after.get(..12).is_some_and(|words| words.eq_ignore_ascii_case(" web content"));
    match opener {
        Some('«' | '‹' | '《' | '〈' | '≪' | '⟪' | '<') if has_colon => true,
        Some('[') if is_banner => true,
        _ => has_colon && following.take_while(char::is_ascii_hexdigit).count() >= 8,
    }
}

fn disguised_word(text: &str, start: usize) -> Option<Range<usize>> {
    let ahead = &text[start..text.floor_char_boundary(start + 64)];
    let (word, id) = ahead.split_once('»')?.0.split_once([':', '：'])?;
    let is_id = id.len() >= 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_id && !word.is_ascii() && word.chars().all(char::is_alphabetic)).then(|| start..start + word.len())
}
