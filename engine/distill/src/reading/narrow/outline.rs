//! The table of contents.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::headings::{Heading, headings, lineage};
use super::terms::words;
use crate::{Reading, tokens};

/// An outline that costs more than this is written in brief.
const FULL_TOKENS: usize = 1500;
/// A heading that comes this often, such as "Examples", tells nothing apart.
const ROUTINE_REPEATS: usize = 5;
/// Nor does a word that is in more than one of this many headings, such as "pub".
const COMMON_SHARE: usize = 16;
const LONGEST_LABEL: usize = 40;
const LONGEST_TITLE: usize = 200;

impl Reading {
    /// The headings as a nested list, each with the tokens of its section. It is empty if there are none.
    pub fn outline(&self) -> Reading {
        let headings = headings(&self.text);
        let size = |heading: &Heading| tokens::estimate(&self.text[heading.line.start..heading.end]);
        let sizes: Vec<usize> = headings.iter().map(size).collect();
        let full = full(&headings, &sizes);
        self.with_plain_text(if tokens::estimate(&full) <= FULL_TOKENS { full } else { brief(&headings, &sizes) })
    }
}

fn full(headings: &[Heading], sizes: &[usize]) -> String {
    let mut text = String::new();
    for (heading, size) in headings.iter().zip(sizes) {
        start_item(&mut text, headings, heading);
        _ = write!(text, "{} ({size})", shortened(&heading.title, LONGEST_TITLE));
    }
    text
}

/// With labels for titles, no routine headings, and neighbours that have nothing under them on one line.
fn brief(headings: &[Heading], sizes: &[usize]) -> String {
    let mut repeats = FxHashMap::<(usize, &str), usize>::default();
    headings.iter().for_each(|heading| *repeats.entry((heading.level, &heading.title)).or_default() += 1);
    let has_own_headings = headings.iter().any(|heading| heading.level > 1 && !heading.is_page_mark());
    let (mut is_listed, mut has_children) = (vec![false; headings.len()], vec![false; headings.len()]);
    for (index, heading) in headings.iter().enumerate().rev() {
        let is_routine =
            repeats[&(heading.level, heading.title.as_str())] >= ROUTINE_REPEATS && heading.parent.is_some();
        is_listed[index] = has_children[index] || !(is_routine || (heading.is_page_mark() && has_own_headings));
        if let Some(parent) = heading.parent {
            has_children[parent] |= is_listed[index];
        }
    }
    let (mut text, mut open_line) = (String::new(), None);
    for (index, label) in labels(headings).into_iter().enumerate().filter(|&(index, _)| is_listed[index]) {
        let line = (!has_children[index]).then_some(headings[index].parent);
        if line.is_some() && line == open_line {
            text.push_str("; ");
        } else {
            start_item(&mut text, headings, &headings[index]);
        }
        _ = write!(text, "{label} ({})", sizes[index]);
        open_line = line;
    }
    text
}

fn start_item(text: &mut String, headings: &[Heading], heading: &Heading) {
    text.extend((!text.is_empty()).then_some("\n"));
    text.extend(lineage(headings, heading.parent).map(|_| "  ").chain(["- "]));
}

/// The telling part of each title. Of a signature, that is from its first uncommon word up to the next bracket.
pub fn labels(headings: &[Heading]) -> Vec<String> {
    let mut counts = FxHashMap::<&str, usize>::default();
    headings.iter().flat_map(|heading| words(&heading.title)).for_each(|word| *counts.entry(word).or_default() += 1);
    let is_telling = |word: &&str| word.len() > 1 && counts[word] <= (headings.len() / COMMON_SHARE).max(2);
    let label = |heading: &Heading| {
        let title = heading.title.as_str();
        let is_signature = title.match_indices(['(', '<']).any(|(at, _)| title[..at].ends_with(char::is_alphanumeric));
        let telling = words(title).find(is_telling).filter(|_| is_signature);
        let rest = telling.map(|word| &title[word.as_ptr().addr() - title.as_ptr().addr()..]);
        shortened(
            rest.and_then(|rest| rest.split(['(', ')', '<', '>', '[', ']', ',']).next()).unwrap_or(title),
            LONGEST_LABEL,
        )
    };
    headings.iter().map(label).collect()
}

pub fn shortened(title: &str, most_chars: usize) -> String {
    match title.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", title[..end].rsplit_once(' ').map_or(&title[..end], |(whole, _)| whole)),
        None => title.trim().to_owned(),
    }
}
