//! The headings of a text, and the sections that they start.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::markdown;
use crate::pdf::PAGE_MARK;

pub struct Heading {
    pub level: usize,
    /// Without markup.
    pub title: String,
    /// The heading itself, from the start of its line.
    pub line: Range<usize>,
    /// Where its section ends.
    pub end: usize,
    /// The index of the heading that it stands under.
    pub parent: Option<usize>,
}

impl Heading {
    pub fn is_page_mark(&self) -> bool {
        self.level == 6 && self.title.strip_prefix(PAGE_MARK).is_some_and(|number| number.parse::<u32>().is_ok())
    }
}

/// Plain text is searched as Markdown too, which is what much of it is.
pub fn headings(text: &str) -> Vec<Heading> {
    let (mut headings, mut open) = (Vec::<Heading>::new(), Vec::<usize>::new());
    let (mut events, mut last_page) = (markdown::parser(text).into_offset_iter(), None);
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::Heading { level, .. }) = event else { continue };
        let inside = events.by_ref().map(|(event, _)| event);
        let title = markdown::text_of(inside.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))));
        let (level, start) = (level as usize, text[..range.start].rfind(['\n', '\r']).map_or(0, |end| end + 1));
        while let Some(closed) = open.pop_if(|index| headings[*index].level >= level) {
            headings[closed].end = start;
        }
        let heading = Heading { level, title, line: start..range.end, end: text.len(), parent: open.last().copied() };
        // A page runs on to the next, whatever headings are on it.
        if !heading.is_page_mark() {
            open.push(headings.len());
        } else if let Some(previous) = last_page.replace(headings.len()) {
            headings[previous].end = start;
        }
        headings.push(heading);
    }
    headings
}

/// The heading at `index`, and then each that it stands under.
pub fn lineage(headings: &[Heading], index: Option<usize>) -> impl Iterator<Item = usize> {
    std::iter::successors(index, |&index| headings[index].parent)
}
