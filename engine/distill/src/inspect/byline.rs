//! Who wrote the main content and when, as the page shows it around the title.

use gleaner_dom::NodeId;

use super::Inspector;
use super::dates::Date;

/// A byline is within this many bytes of text before the title, or after it.
const BEFORE: usize = 120;
const AFTER: usize = 700;

/// A line with a date that is longer than this is a sentence about something else.
const LONGEST_LINE: usize = 130;

const LONGEST_NAME: usize = 60;
const MOST_WORDS_IN_NAME: usize = 5;

/// What comes before a name, in lower case.
const LEAD_INS: [&str; 12] = [
    "written by",
    "posted by",
    "published by",
    "words by",
    "author",
    "autor",
    "auteur",
    "by",
    "von",
    "par",
    "por",
    "door",
];

/// The text around the title, where a byline stands.
pub struct Byline<'a> {
    /// The lines after the title, then those before it.
    lines: Vec<&'a str>,
    /// The elements in them, in that order too.
    elements: Vec<NodeId>,
}

impl Inspector<'_> {
    /// `start` is the title, or the first of the main content.
    pub(super) fn byline(&self, start: NodeId) -> Byline<'_> {
        let transcript = self.transcript();
        let (text, title) = (transcript.text(), transcript.span(start));
        let after = title.end..text.floor_char_boundary(title.end + AFTER);
        let before = text.floor_char_boundary(title.start.saturating_sub(BEFORE))..title.start;
        let within = |range: std::ops::Range<usize>| {
            self.elements().filter(move |&node| {
                let span = transcript.span(node);
                !span.is_empty() && span.len() <= LONGEST_LINE && range.contains(&span.start)
            })
        };
        let lines = text[after.clone()].lines().chain(text[before.clone()].lines().rev());
        Byline {
            lines: lines.filter(|line| line.len() <= LONGEST_LINE).collect(),
            elements: within(after).chain(within(before)).collect(),
        }
    }

    pub(super) fn shown_author<'s>(&'s self, byline: &Byline<'s>) -> Option<&'s str> {
        let marked = |is_marked: &dyn Fn(NodeId) -> bool| {
            let mut marked = byline.elements.iter().filter(|&&node| is_marked(node));
            marked.find_map(|&node| self.transcript().of(node).lines().find_map(name))
        };
        let has_word = |node, attribute, words: &[&str]| {
            let value = self.attribute(node, attribute).to_ascii_lowercase();
            words.iter().any(|word| value.contains(word))
        };
        marked(&|node| {
            has_word(node, "rel", &["author"])
                || has_word(node, "itemprop", &["author"])
                || has_word(node, "href", &["/author/", "/authors/"])
        })
        .or_else(|| marked(&|node| has_word(node, "class", &["author", "byline", "username"])))
        .or_else(|| byline.lines.iter().flat_map(|line| line.split(['|', '·', '•'])).find_map(|it| name(led_in(it)?)))
        .or_else(|| {
            byline.lines.iter().filter(|line| Date::find(line).is_some()).find_map(|it| name(it.split_once(" by ")?.1))
        })
        .or_else(|| marked(&|node| has_word(node, "href", &["/user/", "/users/", "/member", "/u/", "/profile"])))
    }

    pub(super) fn shown_date(&self, byline: &Byline) -> Option<Date> {
        let declared = byline.elements.iter().find_map(|&node| Date::find(self.attribute(node, "datetime")));
        declared.or_else(|| byline.lines.iter().find_map(|line| Date::find(line)))
    }
}

/// What follows "by" or its like.
fn led_in(text: &str) -> Option<&str> {
    let text = text.trim();
    LEAD_INS.iter().find_map(|lead_in| {
        let (start, rest) = text.split_at_checked(lead_in.len())?;
        (start.eq_ignore_ascii_case(lead_in) && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
    })
}

pub fn without_lead_in(text: &str) -> &str {
    led_in(text).unwrap_or(text).trim_start_matches([':', ' '])
}

/// The name in a byline, if it has what could be one.
fn name(text: &str) -> Option<&str> {
    let text = without_lead_in(text);
    let ends =
        ["|", "·", "•", ",", " - ", " – ", " — ", " / ", " (", " on ", " in ", " updated", " Updated", " Published"];
    let name = text[..ends.iter().filter_map(|end| text.find(end)).min().unwrap_or(text.len())].trim();
    let is_name = (2..=LONGEST_NAME).contains(&name.len())
        && name.starts_with(char::is_alphabetic)
        && name.split(' ').count() <= MOST_WORDS_IN_NAME
        && !name.contains(['/', ':'])
        && Date::find(text).is_none_or(|_| !name.contains(|it: char| it.is_ascii_digit()));
    is_name.then_some(name)
}
