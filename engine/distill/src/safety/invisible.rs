//! Characters that a person cannot see and a model can read.

use std::borrow::Cow;

/// The only emoji that are spelt with tag characters: the flags of England, Scotland and Wales, after their 🏴.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// Removes invisible characters, but for the single joiners and selectors that scripts and emoji need.
pub fn strip_invisible(text: &str) -> Cow<'_, str> {
    // No early exit, so that the compiler tests many bytes at once.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t' | b'\r'));
    let Some(first) = (!is_plain).then(|| text.find(is_invisible)).flatten() else { return Cow::Borrowed(text) };
    let mut kept = String::with_capacity(text.len());
    kept.push_str(&text[..first]);
    let mut previous = kept.chars().next_back();
    let mut rest = text[first..].chars();
    while let Some(character) = rest.next() {
        let next = rest.clone().next();
        if !is_invisible(character) || previous.is_some_and(|previous| is_needed(previous, character, next)) {
            kept.push(character);
        } else if previous == Some('🏴')
            && let Some(flag) =
                FLAG_TAGS.iter().find(|flag| character == '\u{e0067}' && rest.as_str().starts_with(&flag[4..]))
        {
            kept.push_str(flag);
            rest = rest.as_str()[flag.len() - 4..].chars();
        }
        previous = Some(character);
    }
    Cow::Owned(kept)
}

/// Controls, and Unicode's default ignorable code points.
fn is_invisible(character: char) -> bool {
    matches!(character,
        '\0'..='\u{8}' | '\u{b}' | '\u{e}'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{ad}' | '\u{34f}' | '\u{61c}'
        | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// Whether an invisible character changes how its neighbours are drawn.
fn is_needed(previous: char, character: char, next: Option<char>) -> bool {
    let is_alone = !next.is_some_and(is_invisible);
    match character {
        '\u{200c}' | '\u{200d}' if is_shaped(previous) => is_alone,
        '\u{200d}' => (is_emoji(previous) || previous == '\u{fe0f}') && next.is_some_and(is_emoji),
        '\u{fe0e}' | '\u{fe0f}' if matches!(previous, '0'..='9' | '#' | '*') => next == Some('\u{20e3}'),
        '\u{fe0e}' | '\u{fe0f}' => is_emoji(previous) && (is_alone || next == Some('\u{200d}')),
        '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e011f}' => is_ideograph(previous) && is_alone,
        '\u{180b}'..='\u{180f}' => matches!(previous, '\u{1820}'..='\u{18aa}') && is_alone,
        _ => false,
    }
}

/// The scripts whose letters join or form conjuncts: Arabic to Sinhala, Tibetan, Myanmar, Khmer and Mongolian.
fn is_shaped(character: char) -> bool {
    !is_invisible(character)
        && matches!(character,
            '\u{600}'..='\u{dff}' | '\u{f00}'..='\u{109f}' | '\u{1780}'..='\u{18af}' | '\u{fb50}'..='\u{fdff}'
            | '\u{fe70}'..='\u{fefc}')
}

fn is_emoji(character: char) -> bool {
    matches!(character,
        '©' | '®' | '‼' | '⁉' | '\u{2100}'..='\u{2bff}' | '〰' | '〽' | '㊗' | '㊙' | '\u{1f000}'..='\u{1faff}')
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
