//! A page as a flat list of nested regions, each with what was counted in it.

mod build;

use std::iter::successors;
use std::ops::Range;

use gleaner_dom::NodeId;

use super::claims::Claims;
use super::hints::Hint;
use super::tally::Tally;
use super::words::Word;

/// The regions in tree order. The first is the document.
pub struct Outline {
    pub regions: Vec<Region>,
    /// The regions that have text of their own.
    pub blocks: Vec<usize>,
    /// The region of the title.
    pub headline: Option<usize>,
    /// Whether the title is an `h1`, and so less of a guess.
    pub is_headline_marked: bool,
    pub claims: Claims,
    pub words: Vec<Word>,
}

/// A block-level element, or an inline one with a hint.
pub struct Region {
    pub node: NodeId,
    pub parent: usize,
    /// The regions before this index are under it.
    pub end: usize,
    pub shape: Shape,
    pub hint: Hint,
    /// The same for regions that were made from one template.
    pub template: u64,
    pub has_class: bool,
    /// The words of its tag and classes, those of its other names, and those of its text.
    pub class_words: Range<u32>,
    pub name_words: Range<u32>,
    pub text_words: Range<u32>,
    /// The same for texts that begin alike, and for texts that are alike.
    pub start: Word,
    pub fingerprint: Word,
    /// Of its own text.
    pub last_byte: u8,
    /// What is in no region under it.
    pub own: Tally,
    pub total: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Other,
    Heading(u8),
    Paragraph,
    Code,
    Table,
    Row,
    Cell,
    List,
    Item,
    Quote,
    Figure,
    Caption,
}

impl Outline {
    pub fn words(&self, range: &Range<u32>) -> &[Word] {
        &self.words[range.start as usize..range.end as usize]
    }

    /// The regions directly under one.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let within = move |index: usize| (index < self.regions[parent].end).then_some(index);
        successors(within(parent + 1), move |&child| within(self.regions[child].end))
    }

    /// All the regions under one.
    pub fn under(&self, index: usize) -> Range<usize> {
        index + 1..self.regions[index].end
    }

    /// The title's region and those around it, innermost first.
    pub fn around_headline(&self) -> impl Iterator<Item = usize> {
        successors(self.headline, |&index| (index != 0).then(|| self.regions[index].parent))
    }

    pub fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.regions[outer].end).contains(&inner)
    }

    /// Whether a region is a few words that cannot be taken out of the sentence around them.
    pub fn is_part_of_sentence(&self, index: usize) -> bool {
        let (region, parent) = (&self.regions[index], &self.regions[self.regions[index].parent]);
        region.shape == Shape::Other
            && parent.shape != Shape::Other
            && region.total.length < 40.0
            && parent.own.length > if parent.shape == Shape::Paragraph { region.total.length } else { 40.0 }
    }

    pub fn holds_headline(&self, index: usize) -> bool {
        self.headline.is_some_and(|headline| self.holds(index, headline))
    }
}

impl Region {
    /// Whether it is or holds a block of code.
    pub fn is_technical(&self) -> bool {
        self.total.code > 0.0
    }
}
