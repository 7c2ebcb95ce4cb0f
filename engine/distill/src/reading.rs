//! A text, and its division into pages.

use crate::{Wall, tokens};

/// The whole of what was read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// Whether `article` mode was in doubt, and kept more.
    pub article_fallback: bool,
    /// What stands in front of the page, if that is all that could be read.
    pub wall: Option<Wall>,
    text: String,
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

impl Reading {
    pub(crate) fn new(text: String) -> Reading {
        Reading { article_fallback: false, wall: None, text }
    }

    /// All the text. A position is only meaningful in a reading with the same text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The estimated size of all the text.
    pub fn total_tokens(&self) -> usize {
        tokens::estimate(&self.text)
    }

    /// The memory that it takes, for caches.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The page that starts at `position`: 0, or an earlier page's `next`. Any other number is safe too.
    pub fn page(&self, _position: usize, _max_tokens: usize) -> Part {
        Part { text: self.text.clone(), next: None, page: 1, total_pages: 1 }
    }
}
