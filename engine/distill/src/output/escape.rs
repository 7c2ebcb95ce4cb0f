//! Keeps page text from being read as Markdown. Escapes cost tokens, so a mark is escaped only where it could act.
//!
//! Text arrives in pieces. What came before is read from the buffer; what comes after a piece is assumed to be the worst.

use super::inline::is_space;
use super::tex::TexFinder;
use super::{OneLine, Output};

/// The bytes that may need more than copying: white space, marks, and the first bytes of Unicode's spaces.
static NEEDS_A_LOOK: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b"\t\n\x0b\x0c\r\\`*_~[]()<>#|:;.$+-=\xc2\xe1\xe2", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// No character reference is longer.
const LONGEST_REFERENCE: usize = 34;

impl Output {
    /// Writes text that neither starts nor ends with white space.
    pub(super) fn push_escaped(&mut self, text: &str) {
        let (bytes, mut at, mut tex) = (text.as_bytes(), 0, TexFinder::default());
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && !NEEDS_A_LOOK[usize::from(bytes[at])] && !bytes[at..].starts_with(b"  ") {
                at += 1;
            }
            self.text.push_str(&text[start..at]);
            let Some(character) = text[at..].chars().next() else { break };
            if is_space(character) {
                if !self.text.ends_with(' ') {
                    self.text.push(' ');
                }
                at = text.len() - text[at..].trim_start_matches(is_space).len();
            } else if let Some(formula) = tex.formula_at(&text[at..]).filter(|_| self.is_markdown) {
                self.push_tex(formula);
                at += formula.len();
            } else {
                if self.is_markdown && character.is_ascii() {
                    self.escape_mark(bytes[at], &text[..at], &text[at + 1..]);
                }
                self.text.push(character);
                at += character.len_utf8();
            }
        }
    }

    /// Writes a backslash if the mark, between these parts of its piece, needs one.
    fn escape_mark(&mut self, mark: u8, before: &str, after: &str) {
        let line = self.current_line();
        let starts_line = line.is_empty() && self.one_line.is_none();
        let is_before_space = after.starts_with(is_space);
        let ends_word = is_before_space || after.is_empty();
        let could_act = match mark {
            b'`' => true,
            b'\\' => !after.starts_with(|next: char| !next.is_ascii_punctuation()),
            b'*' => !(before.ends_with(is_space) && is_before_space),
            b'_' => {
                let is_after_marker = self.markers.last().is_some_and(|marker| marker.at == self.text.len());
                is_after_marker || !(line.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
            }
            b'~' => !before.ends_with(is_space) || after.is_empty() || after.starts_with('~'),
            b'<' => !is_before_space,
            // With no definitions in the text, brackets act only before a parenthesis or a colon, or inside a link.
            b'[' => {
                line.ends_with('!')
                    || after.is_empty()
                    || after.starts_with(['^', '!'])
                    || starts_line && matches!(after.as_bytes(), [b' ' | b'x' | b'X', b']', ..])
                    || self.is_in_link()
            }
            b']' => self.is_in_link(),
            b'(' => line.ends_with(']'),
            b':' if line.ends_with(']') => true,
            // Without footnotes, a parser takes a note of one word for the address of a link.
            b':' if self.one_line == Some(OneLine::Note) => ends_with_script_scheme(line),
            b'|' => starts_line || self.one_line == Some(OneLine::Cell),
            b'#' if self.one_line == Some(OneLine::Heading) => {
                (line.is_empty() || line.ends_with(' ')) && (after.is_empty() || after.starts_with('#'))
            }
            b'#' => starts_line && (ends_word || after.starts_with('#')),
            b'>' => starts_line,
            b'+' => starts_line && ends_word,
            b'-' | b'=' | b':' => starts_line && !after.starts_with(char::is_alphanumeric),
            b'.' | b')' => {
                ends_word
                    && self.one_line.is_none()
                    && (1..=9).contains(&line.len())
                    && line.bytes().all(|byte| byte.is_ascii_digit())
            }
            b';' => return self.escape_reference(),
            _ => false,
        };
        if could_act {
            self.text.push('\\');
        }
    }

    /// Escapes the `&` of the character reference that a `;` is about to complete.
    fn escape_reference(&mut self) {
        let line = self.current_line().as_bytes();
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
        let name = line.iter().rev().take(LONGEST_REFERENCE).take_while(is_name).count();
        if name > 1 && line[..line.len() - name].ends_with(b"&") {
            self.escape_at(self.text.len() - name - 1);
        }
    }

    /// Puts a backslash before a mark near the end of the line.
    pub(super) fn escape_at(&mut self, at: usize) {
        self.text.insert(at, '\\');
        self.markers.iter_mut().rev().take_while(|marker| marker.at > at).for_each(|marker| marker.at += 1);
    }

    pub(super) fn current_line(&self) -> &str {
        &self.text[self.line.unwrap_or(self.text.len())..]
    }
}

fn ends_with_script_scheme(line: &str) -> bool {
    ["script", "data"].iter().any(|scheme| {
        line.len()
            .checked_sub(scheme.len())
            .is_some_and(|at| line.as_bytes()[at..].eq_ignore_ascii_case(scheme.as_bytes()))
    })
}
