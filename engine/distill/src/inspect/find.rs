//! Finds a phrase in a document's text, whatever its case, its markup and its style of quotes.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{Event, Tag, TagEnd};
use serde::Serialize;

use super::{Inspector, clip};
use crate::markdown;
use crate::pdf::PAGE_MARK;

/// The bytes that a snippet shows on each side of a hit.
const CONTEXT: usize = 100;
const LONGEST_HEADING: usize = 80;

/// Text to search, with its headings.
pub struct Haystack<'a> {
    text: Cow<'a, str>,
    /// Each heading's level and place, in order.
    headings: Vec<(usize, Range<usize>)>,
    /// Where each page of a PDF starts.
    pages: Vec<usize>,
}

/// One place where the phrase stands.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// The phrase and the words around it.
    pub snippet: String,
    /// The headings above it, joined by ` > `.
    pub heading_path: String,
    /// Its place among all hits, from 0.
    pub index: usize,
    /// The page of a PDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
}

impl Inspector<'_> {
    /// All that the page shows.
    pub fn haystack(&self) -> Haystack<'_> {
        let transcript = self.transcript();
        let headings = self.headings().map(|(node, level)| (level, transcript.span(node))).collect();
        Haystack { text: transcript.text().into(), headings, pages: Vec::new() }
    }
}

impl<'a> Haystack<'a> {
    /// Text without headings.
    pub fn plain(text: &'a str) -> Haystack<'a> {
        Haystack { text: text.into(), headings: Vec::new(), pages: Vec::new() }
    }

    /// Markdown, without its marks.
    pub fn markdown(source: &str) -> Haystack<'a> {
        let (mut text, mut headings, mut start) = (String::new(), Vec::new(), 0);
        for event in markdown::parser(source) {
            match event {
                Event::Text(own) | Event::Code(own) => text.push_str(&own),
                Event::Start(Tag::Heading { .. }) => start = text.len(),
                Event::End(TagEnd::Heading(level)) => {
                    headings.push((level as usize, start..text.len()));
                    text.push('\n');
                }
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::End(_) | Event::Start(Tag::List(_)) | Event::SoftBreak | Event::HardBreak => text.push('\n'),
                _ => {}
            }
        }
        Haystack { text: text.into(), headings, pages: Vec::new() }
    }

    /// For the page that [`pdf_page`](crate::pdf_page) made: its page marks are no headings.
    pub fn paged(mut self) -> Haystack<'a> {
        let is_mark =
            |(level, span): &mut (usize, Range<usize>)| *level == 6 && self.text[span.clone()].starts_with(PAGE_MARK);
        self.pages = self.headings.extract_if(.., is_mark).map(|(_, span)| span.start).collect();
        self
    }

    /// How often `phrase` occurs, and the hits from the index `first` on.
    pub fn find(&self, phrase: &str, first: usize) -> (usize, impl Iterator<Item = Hit> + use<'_, 'a>) {
        // In `--force` or `-5` a hyphen is no mere joint, and has to be there.
        let parts_words = !Folded::new(phrase, true).text.contains('-');
        let (text, phrase) = (Folded::new(&self.text, parts_words), Folded::new(phrase, parts_words).text);
        let phrase = phrase.trim();
        let places = memmem::find_iter(text.text.as_bytes(), phrase).take_while(|_| !phrase.is_empty());
        let places: Vec<usize> = places.collect();
        let (length, mut path, mut ahead) =
            (phrase.len(), Vec::<(usize, &str)>::new(), self.headings.iter().peekable());
        let total = places.len();
        let hits = places.into_iter().enumerate().skip(first).map(move |(index, at)| {
            let place = text.origin(at)..text.origin(at + length);
            while let Some((level, span)) = ahead.next_if(|(_, span)| span.start <= place.start) {
                path.retain(|(outer, _)| outer < level);
                path.push((*level, &self.text[span.clone()]));
            }
            let path: Vec<String> = path.iter().map(|(_, heading)| clip(heading, LONGEST_HEADING)).collect();
            let page = Some(self.pages.partition_point(|&start| start <= place.start)).filter(|&page| page > 0);
            Hit { snippet: self.snippet(place), heading_path: path.join(" > "), index, page }
        });
        (total, hits)
    }

    /// The hit with whole words around it.
    fn snippet(&self, hit: Range<usize>) -> String {
        let text = &*self.text;
        let hit = text.floor_char_boundary(hit.start)..text.ceil_char_boundary(hit.end);
        let mut start = text.floor_char_boundary(hit.start.saturating_sub(CONTEXT));
        let mut end = text.ceil_char_boundary(hit.end + CONTEXT);
        let (before, after) = (if start > 0 { "…" } else { "" }, if end < text.len() { "…" } else { "" });
        if start > 0 {
            start += text[start..hit.start].find([' ', '\n']).unwrap_or(0);
        }
        if end < text.len() {
            end = text[hit.end..end].rfind([' ', '\n']).map_or(end, |space| hit.end + space);
        }
        [before, &clip(&text[start..end], usize::MAX), after].concat()
    }
}

/// Text without the differences that a search ignores.
struct Folded {
    text: String,
    /// Places in it, each with its place in the original, wherever the distance between the two changes.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    /// With `parts_words`, a hyphen between two words is a space.
    fn new(original: &str, parts_words: bool) -> Folded {
        let (mut text, mut shifts) = (String::with_capacity(original.len()), vec![(0, 0)]);
        for (at, character) in original.char_indices() {
            let start = text.len();
            let is_joint = || {
                original[..at].ends_with(char::is_alphanumeric)
                    && original[at + character.len_utf8()..].starts_with(char::is_alphanumeric)
            };
            match character {
                '-' | '‐'..='―' | '−' if parts_words && is_joint() => text.push(' '),
                _ if character.is_whitespace() && text.ends_with(' ') => {}
                _ if character.is_whitespace() => text.push(' '),
                _ if character.is_ascii() => text.push(character.to_ascii_lowercase()),
                '‘' | '’' | 'ʼ' => text.push('\''),
                '“' | '”' | '„' => text.push('"'),
                '‐'..='―' | '−' => text.push('-'),
                'ß' | 'ẞ' => text.push_str("ss"),
                'ς' => text.push('σ'),
                'İ' | 'ı' => text.push('i'),
                '\u{ad}' | '\u{200b}'..='\u{200d}' => {}
                _ => unicode_normalization::char::decompose_compatible(character, |part| {
                    text.extend(part.to_lowercase())
                }),
            }
            if text.len() - start != character.len_utf8() {
                shifts.pop_if(|(place, _)| *place == text.len());
                shifts.push((text.len(), at + character.len_utf8()));
            }
        }
        Folded { text, shifts }
    }

    /// The place in the original. Inside a character that grew, it is only near.
    fn origin(&self, place: usize) -> usize {
        let (folded, original) = self.shifts[self.shifts.partition_point(|&(folded, _)| folded <= place) - 1];
        original + place - folded
    }
}
