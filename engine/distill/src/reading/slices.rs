//! Parts that are counted in characters. They are exact slices: no break is moved and no header is repeated.

use std::iter::successors;

use super::{Part, Reading, Syntax};
use crate::{markdown, tokens};

impl Reading {
    /// The position of the character at `offset`, if the text is that long.
    pub fn position_of(&self, offset: usize) -> Option<usize> {
        self.text.char_indices().nth(offset).map(|(position, _)| position)
    }

    /// How many characters come before `position`.
    pub fn offset_of(&self, position: usize) -> usize {
        self.text[..self.text.floor_char_boundary(position)].chars().count()
    }

    /// As [`Reading::page`], with at most `max_chars` characters.
    pub fn chars(&self, position: usize, max_chars: usize, max_tokens: usize) -> Part {
        let start = self.text.floor_char_boundary(position);
        let (mut end, mut text) = (self.slice_end(start, max_chars, max_tokens), String::new());
        // A cut through code can bring markup to life, and what is escaped then takes room of its own.
        while text.is_empty() && start < end {
            text = self.text[start..end].to_owned();
            if self.is_safe && matches!(self.syntax, Syntax::Markdown(_)) {
                text = markdown::defang(text);
            }
            if let excess @ 1.. = text.chars().count().saturating_sub(max_chars.max(2)) {
                let kept = (end - start).saturating_sub(excess).max((end - start) / 2);
                end = self.text.floor_char_boundary(start + kept).max(self.text.ceil_char_boundary(start + 1));
                text.clear();
            }
        }
        let is_inside = |&position: &usize| position < self.text.len();
        let next_after = |&start: &usize| Some(self.slice_end(start, max_chars, max_tokens)).filter(is_inside);
        let earlier = successors(Some(0), next_after).take_while(|&earlier| earlier < start).count();
        let next = Some(end).filter(is_inside);
        Part { text, next, page: earlier + 1, total_pages: earlier + 1 + successors(next, next_after).count() }
    }

    fn slice_end(&self, start: usize, max_chars: usize, max_tokens: usize) -> usize {
        let rest = &self.text[start..];
        let rest = &rest[..rest.floor_char_boundary(max_chars.saturating_mul(char::MAX_LEN_UTF8))];
        let rest = &rest[..tokens::fitting(rest, max_tokens)];
        let length = rest.char_indices().nth(max_chars).map_or(rest.len(), |(length, _)| length);
        // A mark that was parted from its backslash would be live at the start of the next slice.
        let is_in_escape = start + length < self.text.len() && rest[..length].ends_with('\\');
        self.text.ceil_char_boundary(start + (length - usize::from(is_in_escape)).max(1))
    }
}
