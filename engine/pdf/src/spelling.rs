//! From glyphs as they are set to text as it is typed: accents, ligatures, hyphens and direction.

use encoding_rs::{Encoding, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;

/// TeX draws an accent as a glyph of its own, and the letter under it.
const ACCENTS: [(char, char); 10] = [
    ('`', '\u{300}'),
    ('´', '\u{301}'),
    ('ˆ', '\u{302}'),
    ('˜', '\u{303}'),
    ('¯', '\u{304}'),
    ('˘', '\u{306}'),
    ('¨', '\u{308}'),
    ('˚', '\u{30a}'),
    ('ˇ', '\u{30c}'),
    ('¸', '\u{327}'),
];

/// A string of the metadata. Without a byte order mark it is in PDFDocEncoding, whose letters are Latin-1's.
pub fn text_string(bytes: &[u8]) -> String {
    let encoding = Encoding::for_bom(bytes).map_or(WINDOWS_1252, |(encoding, _)| encoding);
    encoding.decode(bytes).0.into_owned()
}

/// Adds a glyph that is drawn over the last one.
pub fn overprint(text: &mut String, glyph: &str) {
    let combining = |text: &str| ACCENTS.iter().find(|(accent, _)| text.ends_with(*accent)).map(|&(_, mark)| mark);
    match (combining(text), combining(glyph)) {
        (Some(mark), None) => {
            text.pop();
            text.push_str(if glyph == "ı" { "i" } else { glyph });
            text.push(mark);
        }
        (None, Some(mark)) => text.push(mark),
        _ => text.push_str(glyph),
    }
}

/// Whether a line ends in the middle of a word.
pub fn is_broken(line: &str) -> bool {
    line.strip_suffix(['-', '\u{ad}', '\u{2010}']).is_some_and(|rest| rest.ends_with(char::is_alphabetic))
}

/// Adds the next line of a paragraph.
pub fn join(paragraph: &mut String, line: &str) {
    let is_unspaced = |character| matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}');
    if is_broken(paragraph) {
        if line.starts_with(char::is_lowercase) {
            paragraph.pop();
        }
    } else if !(paragraph.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
        paragraph.push(' ');
    }
    paragraph.push_str(line);
}

/// A line whose glyphs run from left to right, in the order and the characters in which it would be typed.
pub fn logical(line: String) -> String {
    if line.is_ascii() {
        return line;
    }
    let mut characters: Vec<char> = line.chars().collect();
    if characters.iter().any(|&character| runs_leftwards(character)) {
        reorder(&mut characters);
    }
    let mut plain = String::with_capacity(line.len());
    for character in characters {
        match character {
            // Ligatures, Arabic's positional forms, and radicals that stand in for ideographs.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fdf}' => {
                plain.extend(character.nfkc())
            }
            _ => plain.push(character),
        }
    }
    plain.nfc().collect()
}

fn runs_leftwards(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && !character.is_numeric()
}

/// Reverses what runs leftwards, and in a line that mostly does, the order of the runs too.
fn reorder(line: &mut [char]) {
    let runs_rightwards = |character: char| character.is_alphanumeric() && !runs_leftwards(character);
    let count = |runs: fn(char) -> bool| line.iter().filter(|&&character| runs(character)).count();
    let [main, other]: [fn(char) -> bool; 2] = if count(runs_leftwards) > count(runs_rightwards) {
        line.reverse();
        [runs_leftwards, runs_rightwards]
    } else {
        [runs_rightwards, runs_leftwards]
    };
    for between in line.split_mut(|&character| main(character)) {
        let is_other = |&character: &char| other(character);
        if let (Some(first), Some(last)) = (between.iter().position(is_other), between.iter().rposition(is_other)) {
            between[first..=last].reverse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_become_text_as_it_is_typed() {
        assert_eq!(logical("ﬁnal oﬀer".into()), "final offer");
        assert_eq!(logical("2024 םלוע םולש".into()), "שלום עולם 2024");
        assert_eq!(logical("it means םולש here".into()), "it means שלום here");
        let mut word = "caf´".to_owned();
        overprint(&mut word, "e");
        assert_eq!(logical(word), "café");
    }
}
