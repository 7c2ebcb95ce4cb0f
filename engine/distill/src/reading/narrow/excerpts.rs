//! A text in the pieces that a search index holds.

use super::headings::{headings, lineage};
use crate::markdown;

/// A piece ends at the first blank line after this many bytes, and at the latest after twice as many.
const USUAL_BYTES: usize = 700;
const LONGEST_HEADING: usize = 200;

/// A few paragraphs under one heading.
pub struct Excerpt<'a> {
    /// Where it starts in the text.
    pub start: usize,
    /// The headings above it, outermost first.
    pub headings: Vec<String>,
    markdown: &'a str,
}

impl Excerpt<'_> {
    /// What it says, without markup.
    pub fn text(&self) -> String {
        markdown::plain(self.markdown)
    }
}

/// The pieces of a Markdown text, in order. A heading with nothing under it has an empty one.
pub fn excerpts(text: &str) -> Vec<Excerpt<'_>> {
    let (headings, mut excerpts) = (headings(text), Vec::new());
    for above in [None].into_iter().chain((0..headings.len()).map(Some)) {
        let mut start = above.map_or(0, |index| headings[index].line.end);
        let end =
            headings.get(above.map_or(0, |index| index + 1)).map_or(text.len(), |next| next.line.start).max(start);
        let title = |index: usize| {
            let title = &headings[index].title;
            title[..title.floor_char_boundary(LONGEST_HEADING)].to_owned()
        };
        let mut path: Vec<_> = lineage(&headings, above).map(title).collect();
        path.reverse();
        let mut is_first = above.is_some();
        while std::mem::take(&mut is_first) || start < end {
            let markdown = first_piece(&text[start..end]);
            excerpts.push(Excerpt { start, headings: path.clone(), markdown });
            start += markdown.len();
        }
    }
    excerpts
}

fn first_piece(text: &str) -> &str {
    if text.len() <= 2 * USUAL_BYTES {
        return text;
    }
    let (least, most) = (text.floor_char_boundary(USUAL_BYTES), text.floor_char_boundary(2 * USUAL_BYTES));
    let end = ["\n\n", "\n", " "].into_iter().find_map(|gap| Some(least + text[least..most].find(gap)? + gap.len()));
    &text[..end.unwrap_or(most)]
}
