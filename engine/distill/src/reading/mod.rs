//! A text, and its division into pages.

mod breaks;
mod narrow;
mod slices;

use std::iter::successors;
use std::ops::Range;

pub use narrow::{Excerpt, Pattern, Section, Topic, excerpts, index_terms, query_terms, without_targets};

use crate::{ReadOptions, Wall, markdown, safety, tokens};

/// The whole of what was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Whether `article` mode was in doubt, and kept more.
    pub article_fallback: bool,
    /// What stands in front of the page, if that is all that could be read.
    pub wall: Option<Wall>,
    /// What is wrong with the document.
    pub flaw: Option<Flaw>,
    text: String,
    syntax: Syntax,
    is_safe: bool,
    total_tokens: usize,
}

/// Why a reading holds less than might be expected. It shows as a sentence with nothing in it from the web.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Flaw {
    #[error("The feed is malformed or cut off at line {line}, so entries may be missing.")]
    MalformedFeed { line: usize },
    #[error("The feed is too long, so only its first {entries} entries were read.")]
    LongFeed { entries: usize },
    #[error("The feed has no entries.")]
    EmptyFeed,
    #[error("The JSON is cut off: it ends in the middle of a value.")]
    CutJson,
}

/// One page of a [`Reading`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Its text.
    pub text: String,
    /// The position of the next page, if there is one.
    pub next: Option<usize>,
    /// Its number, from 1.
    pub page: usize,
    /// How many pages there are at this budget.
    pub total_pages: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Syntax {
    /// With its tables and code blocks, in order.
    Markdown(Vec<Frame>),
    /// Its pages are exact slices.
    Plain,
}

/// The ends of a table or a code block, which are repeated where a page break splits it.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    /// The header rows or the opening fence, as whole lines.
    pub head: Range<usize>,
    /// The closing fence with the line break before it. Empty at the end of a table.
    pub tail: Range<usize>,
}

impl Reading {
    pub(crate) fn new(mut text: String, syntax: Syntax, options: &ReadOptions) -> Reading {
        if options.safe {
            safety::neutralise_fences(&mut text);
        }
        let total_tokens = tokens::estimate(&text);
        Reading { article_fallback: false, wall: None, flaw: None, text, syntax, is_safe: options.safe, total_tokens }
    }

    /// Markdown that was read earlier, so that it can be cut or searched.
    pub fn of_markdown(text: String, options: &ReadOptions) -> Reading {
        let frames = markdown::frames(&text);
        Reading::new(text, Syntax::Markdown(frames), options)
    }

    /// All the text. A position is only meaningful in a reading with the same text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Overwrites these byte ranges of the text with as many `*`, so that no position moves.
    pub fn blank(&mut self, ranges: &[Range<usize>]) {
        for range in ranges {
            self.text.replace_range(range.clone(), &"*".repeat(range.len()));
        }
        if !ranges.is_empty() {
            self.total_tokens = tokens::estimate(&self.text);
        }
    }

    /// The estimated size of all the text.
    pub fn total_tokens(&self) -> usize {
        self.total_tokens
    }

    /// The memory that it takes, for caches.
    pub fn bytes(&self) -> usize {
        self.text.capacity() + size_of_val(self.frames())
    }

    /// The page that starts at `position`: 0, or an earlier page's `next`. Any other number is safe too.
    pub fn page(&self, position: usize, max_tokens: usize) -> Part {
        if position == 0 && self.total_tokens <= max_tokens {
            return Part { text: self.text.clone(), next: None, page: 1, total_pages: 1 };
        }
        let start = self.text.floor_char_boundary(position);
        let next_after = |&start: &usize| Some(self.page_end(start, max_tokens)).filter(|&end| end < self.text.len());
        let earlier = successors(Some(0), next_after).take_while(|&earlier| earlier < start).count();
        let next = next_after(&start);
        Part {
            text: self.slice(start..next.unwrap_or(self.text.len()), max_tokens),
            next,
            page: earlier + 1,
            total_pages: earlier + 1 + successors(next, next_after).count(),
        }
    }

    fn slice(&self, range: Range<usize>, max_tokens: usize) -> String {
        let body = &self.text[range.clone()];
        if matches!(self.syntax, Syntax::Plain) {
            return body.to_owned();
        }
        let head = self.split_frame(range.start, max_tokens).map_or("", |frame| &self.text[frame.head.clone()]);
        let text = match self.split_frame(range.end, max_tokens) {
            Some(frame) => [head, body.strip_suffix('\n').unwrap_or(body), &self.text[frame.tail.clone()]].concat(),
            None => [head, body.trim_end_matches('\n')].concat(),
        };
        // What was inside code may be outside it on a page of its own.
        if self.is_safe { markdown::defang(text) } else { text }
    }

    fn frames(&self) -> &[Frame] {
        match &self.syntax {
            Syntax::Markdown(frames) => frames,
            Syntax::Plain => &[],
        }
    }

    /// The frame that has text on both sides of `position`.
    fn frame_around(&self, position: usize) -> Option<&Frame> {
        let frames = self.frames();
        frames
            .get(frames.partition_point(|frame| frame.tail.end <= position))
            .filter(|frame| frame.head.start < position)
    }

    /// The frame whose ends a break at `position` repeats. They may take half a page.
    fn split_frame(&self, position: usize, max_tokens: usize) -> Option<&Frame> {
        self.frame_around(position).filter(|frame| {
            let head = &self.text[frame.head.clone()];
            (frame.head.end..=frame.tail.start).contains(&position)
                && tokens::fitting(head, max_tokens / 2) == head.len()
        })
    }
}
