//! Where a page ends: between blocks, failing that between lines, then sentences, words and characters.

use super::Reading;
use crate::tokens;

/// Kept free on every page, for a closing fence.
const RESERVED_TOKENS: usize = 4;

impl Reading {
    /// Always past `start`, unless that is the end of the text.
    pub(super) fn page_end(&self, start: usize, max_tokens: usize) -> usize {
        let limit = self.reach(start, max_tokens);
        if limit == self.text.len() {
            return limit;
        }
        let half_full = start + (limit - start) / 2;
        let is_worth_moving =
            |unit: usize, separator| unit >= half_full || self.fits_alone(unit, limit, separator, max_tokens);
        let block = self.last_block(start, limit).filter(|&block| is_worth_moving(block, "\n\n"));
        let line = || self.last_line(start, limit).filter(|&line| is_worth_moving(line, "\n"));
        match block.map(|block| self.before_headings(start, block)).or_else(line) {
            Some(end) => end,
            None => self.within_line(half_full, limit).max(self.text.ceil_char_boundary(start + 1)),
        }
    }

    /// How far the budget goes.
    fn reach(&self, start: usize, max_tokens: usize) -> usize {
        let head =
            self.split_frame(start, max_tokens).map_or(0, |frame| tokens::estimate(&self.text[frame.head.clone()]));
        start + tokens::fitting(&self.text[start..], max_tokens.saturating_sub(head + RESERVED_TOKENS).max(1))
    }

    /// Whether the block or line that starts at `unit` and passes `limit` would be whole on the next page.
    fn fits_alone(&self, unit: usize, limit: usize, separator: &str, max_tokens: usize) -> bool {
        let reach = self.reach(unit, max_tokens);
        match self.frame_around(limit).filter(|_| separator == "\n\n") {
            Some(frame) => frame.tail.end < reach || reach == self.text.len(),
            None => {
                reach == self.text.len() || self.text.get(limit..reach).is_some_and(|rest| rest.contains(separator))
            }
        }
    }

    fn last_block(&self, start: usize, limit: usize) -> Option<usize> {
        let block = match self.frame_around(limit) {
            Some(frame) => frame.head.start,
            None => start + self.text[start..limit].rfind("\n\n")? + 2,
        };
        let block = self.frame_around(block).map_or(block, |frame| frame.tail.end + 1);
        (start < block && block <= limit).then_some(block)
    }

    /// The start of the last line, leaving at least one row or line of code between a break and a frame's ends.
    fn last_line(&self, start: usize, limit: usize) -> Option<usize> {
        let line_before = |end: usize| Some(start + self.text.get(start..end)?.rfind('\n')? + 1);
        let line = line_before(limit)?;
        let line = match self.frame_around(line) {
            Some(frame) if line > frame.tail.start => line_before(frame.tail.start)?,
            _ => line,
        };
        let line =
            self.frame_around(line).filter(|frame| line <= frame.head.end).map_or(line, |frame| frame.head.start);
        (line > start).then_some(line)
    }

    /// Moves a break so that headings stay with what they head.
    fn before_headings(&self, start: usize, block: usize) -> usize {
        let mut end = block;
        while let Some(gap) = self.text[start..end].trim_end_matches('\n').rfind('\n')
            && self.text[start + gap + 1..].starts_with('#')
            && self.frame_around(start + gap + 1).is_none()
            && start + gap >= start + (block - start) / 2
        {
            end = start + gap + 1;
        }
        end
    }

    fn within_line(&self, earliest: usize, limit: usize) -> usize {
        let earliest = self.text.floor_char_boundary(earliest);
        let text = &self.text[earliest..limit];
        let after = |ends: &[&str]| ends.iter().filter_map(|end| Some(text.rfind(end)? + end.len())).max();
        let between_characters = || {
            let mut cuts = text.char_indices().rev().map(|(at, _)| at).take(32);
            cuts.find(|&at| at > 0 && !text[..at].ends_with(['\\', '\u{200d}']) && !text[at..].starts_with(is_attached))
        };
        let cut = after(&[". ", "! ", "? ", "。", "！", "？", "। "])
            .or_else(|| after(&[" ", "\t"]))
            .or_else(|| after(&[",", "，", "、", ">"]))
            .or_else(between_characters);
        earliest + cut.unwrap_or(text.len())
    }
}

/// Whether a character is drawn as part of the one before it.
fn is_attached(character: char) -> bool {
    matches!(character,
        '\u{300}'..='\u{36f}' | '\u{e31}' | '\u{e33}'..='\u{e3a}' | '\u{e47}'..='\u{e4e}' | '\u{200c}' | '\u{200d}'
        | '\u{20e3}' | '\u{3099}' | '\u{309a}' | '\u{fe00}'..='\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0000}'..)
}
