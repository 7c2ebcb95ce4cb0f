//! The passages that BM25 ranks relevant to a query, in the order of the text and under their headings.

use std::collections::BTreeMap;
use std::ops::Range;

use super::headings::{Heading, headings, lineage};
use super::terms::Query;
use crate::{Reading, tokens};

/// BM25's usual constants: how soon repeats of a term stop counting, and how much length counts against a passage.
pub const SATURATION: f32 = 1.2;
pub const LENGTH_PENALTY: f32 = 0.75;
/// A block that is longer is divided.
const PASSAGE_TOKENS: usize = 250;
/// A passage is relevant if it has this share of the best score.
const RELEVANT_SHARE: f32 = 0.5;
/// The best passages are taken until they come to this. It is not the call's budget, which a cursor must not depend on.
const MOST_TOKENS: usize = 2500;

/// What a term counts for, if `holders` of `total` texts have it.
pub fn rarity(total: f32, holders: f32) -> f32 {
    (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln()
}

/// A heading, a paragraph, an item of a list, a row of a table, or code.
struct Passage {
    range: Range<usize>,
    /// The last heading at or before it.
    heading: Option<usize>,
}

impl Reading {
    /// What the text says about `query`. It is empty if no passage has any of its words.
    pub fn focus(&self, query: &str) -> Reading {
        self.focus_within(query, usize::MAX)
    }

    /// The same, with only as many of the best passages as fit in `most_chars`, and at least one.
    pub fn focus_within(&self, query: &str, most_chars: usize) -> Reading {
        let headings = headings(&self.text);
        let passages = self.passages(&headings);
        let scores = self.scores(&Query::new(query), &passages, &headings);
        let least = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max) * RELEVANT_SHARE;
        let mut ranked: Vec<_> = passages.iter().zip(scores).filter(|&(_, score)| score > least).collect();
        ranked.sort_by(|(_, first), (_, second)| second.total_cmp(first));

        let (mut chosen, mut spent, mut chars) = (BTreeMap::new(), 0, 0);
        for (Passage { range, heading }, _) in ranked {
            let page = heading.and_then(|last| headings[..=last].iter().rposition(Heading::is_page_mark));
            let above = lineage(&headings, *heading).chain(page).map(|index| &headings[index].line);
            let ranges: Vec<_> = above.chain([range]).collect();
            let new = ranges.iter().filter(|range| !chosen.contains_key(&range.start));
            chars += new.map(|&range| self.text[range.clone()].chars().count() + "\n\n".len()).sum::<usize>();
            if chars > most_chars && !chosen.is_empty() {
                break;
            }
            for range in ranges {
                if chosen.insert(range.start, range.end).is_none() {
                    spent += tokens::estimate(&self.text[range.clone()]).max(8);
                }
            }
            if spent >= MOST_TOKENS {
                break;
            }
        }
        self.with_text(self.joined(chosen))
    }

    fn passages(&self, headings: &[Heading]) -> Vec<Passage> {
        let (mut passages, mut start) = (Vec::new(), 0);
        for (index, heading) in headings.iter().enumerate() {
            self.divide(start..heading.line.start.max(start), index.checked_sub(1), &mut passages);
            passages.push(Passage { range: heading.line.clone(), heading: Some(index) });
            start = heading.line.end;
        }
        self.divide(start..self.text.len(), headings.len().checked_sub(1), &mut passages);
        passages
    }

    fn divide(&self, body: Range<usize>, heading: Option<usize>, passages: &mut Vec<Passage>) {
        let mut add = |mut block: Range<usize>| {
            while !block.is_empty() {
                let is_short = block.len() <= 3 * PASSAGE_TOKENS;
                let end = if is_short { block.end } else { self.page_end(block.start, PASSAGE_TOKENS).min(block.end) };
                passages.push(Passage { range: block.start..end, heading });
                block.start = end;
            }
        };
        let (mut start, mut at) = (body.start, body.start);
        for line in self.text[body.clone()].split_inclusive('\n') {
            let frame = self.frame_around(at);
            let is_blank = frame.is_none() && line.trim().is_empty();
            if is_blank || frame.map_or(is_item(line), |frame| frame.tail.is_empty() && at > frame.head.end) {
                add(start..at);
                start = if is_blank { at + line.len() } else { at };
            }
            at += line.len();
        }
        add(start..body.end);
    }

    /// The words of a heading count in each passage that it heads.
    fn scores(&self, query: &Query, passages: &[Passage], headings: &[Heading]) -> Vec<f32> {
        let hits: Vec<_> =
            passages.iter().map(|it| query.hits(&without_targets(&self.text[it.range.clone()]))).collect();
        let title_hits: Vec<_> = headings.iter().map(|heading| query.hits(&heading.title).0).collect();
        let title_counts: Vec<_> =
            title_hits.iter().map(|hits| (!hits.is_empty()).then(|| query.tally(hits))).collect();
        let mut holders = query.tally(&[]);
        for (own, _) in hits.iter().filter(|(own, _)| !own.is_empty()) {
            holders.iter_mut().zip(query.tally(own)).for_each(|(holders, count)| *holders += count.min(1.0));
        }
        let total = passages.len() as f32;
        let mean_length = (hits.iter().map(|&(_, length)| length).sum::<usize>() as f32 / total).max(1.0);
        let score = |(passage, (own, length)): (&Passage, &(Vec<u8>, usize))| {
            let in_title = passage.heading.and_then(|index| title_counts[index].as_ref());
            if own.is_empty() && in_title.is_none() {
                return 0.0;
            }
            let dilution = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * *length as f32 / mean_length;
            let of_term = |(term, count): (usize, f32)| {
                let count = count / dilution + in_title.map_or(0.0, |counts| counts[term].min(1.0));
                query.weights[term] * rarity(total, holders[term]) * count * (SATURATION + 1.0) / (count + SATURATION)
            };
            query.tally(own).into_iter().enumerate().map(of_term).sum()
        };
        passages.iter().zip(&hits).map(score).collect()
    }

    /// Neighbours stay as they were, and rows of one table stand under one header.
    fn joined(&self, ranges: BTreeMap<usize, usize>) -> String {
        let mut runs = Vec::<Range<usize>>::new();
        for (start, end) in ranges {
            match runs.last_mut() {
                Some(run) if run.end >= start => run.end = run.end.max(end),
                _ => runs.push(start..end),
            }
        }
        let (mut text, mut previous_end) = (String::new(), 0);
        for run in runs {
            let table = self.frame_around(run.start).filter(|frame| frame.tail.is_empty());
            if table.is_some_and(|table| table.head.end < previous_end) {
                text.extend(["\n", self.text[run.clone()].trim_end()]);
            } else {
                text.extend([
                    if text.is_empty() { "" } else { "\n\n" },
                    self.slice(run.clone(), usize::MAX).trim_end(),
                ]);
            }
            previous_end = run.end;
        }
        text
    }
}

fn is_item(line: &str) -> bool {
    line.starts_with("- ") || line.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with(". ")
}

/// Markdown without its links' addresses, whose words are not what it says.
pub fn without_targets(markdown: &str) -> String {
    let mut pieces = markdown.split("](");
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|piece| &piece[piece.find(')').unwrap_or(0)..])).collect()
}
