//! The extractor's own steps, laid open for the program that trains its model.

use gleaner_dom::{Dom, Edge, Page, Tree};

pub use super::features::{ALL_FEATURES, FIRST_FEATURES, Features, LEVELS};
pub use super::model::{Column, DEPTH, Forest, KINDS, LANES, LEAF_SCALE, Leaning, Model, SLOTS};
use super::outline::Outline;
pub use super::words::{ROLE_SHIFT, Word};
use crate::title::Title;
use crate::view::View;
use crate::{ReadOptions, Reading};

/// A page, split into blocks.
pub struct Blocks(Outline);

/// Some words, and the blocks that they are about.
pub struct Usage<'a> {
    /// The words of an element's names, or of a block's text.
    pub words: &'a [Word],
    /// The numbers of the blocks in that element, or of that block.
    pub blocks: std::ops::Range<usize>,
}

impl Blocks {
    /// Splits a page as `read` does, and returns each block's text too.
    pub fn of(page: &Page) -> (Blocks, Vec<String>) {
        let options = ReadOptions::default();
        let view = View::new(page, &options);
        let outline = Outline::of(view, Title::of(view).headline);
        let mut texts = vec![String::new(); outline.regions.len()];
        let (mut current, mut next, mut walk) = (0, 1, page.walk(Dom::DOCUMENT));
        while let Some(edge) = walk.next() {
            match edge {
                Edge::Open(node) if view.skips(node) => walk.skip_node(),
                Edge::Open(node) if outline.regions.get(next).is_some_and(|region| region.node == node) => {
                    texts[current].push(' ');
                    (current, next) = (next, next + 1);
                }
                Edge::Open(node) if view.dom.tag(node).is_some_and(|tag| &**tag == "br") => texts[current].push(' '),
                Edge::Open(node) => texts[current].push_str(view.text(node).unwrap_or_default()),
                Edge::Close(node) if outline.regions[current].node == node => current = outline.regions[current].parent,
                Edge::Close(_) => {}
            }
        }
        let texts = outline.blocks.iter().map(|&block| std::mem::take(&mut texts[block])).collect();
        (Blocks(outline), texts)
    }

    /// Whether a block is the page's title, which is written whatever its score.
    pub fn is_title(&self, number: usize) -> bool {
        self.0.headline.is_some_and(|headline| self.0.holds(headline, self.0.blocks[number]))
    }

    /// A number that a block shares with those made from the same template.
    pub fn peers(&self, features: &Features, number: usize) -> usize {
        features.layout.peers[self.0.blocks[number]]
    }

    /// Every use of words on the page.
    pub fn usages(&self) -> impl Iterator<Item = Usage<'_>> {
        let Blocks(outline) = self;
        let number = |region: usize| outline.blocks.partition_point(|&block| block < region);
        let regions = outline.regions.iter().enumerate().filter(|(_, region)| region.total.length > 0.0);
        regions.flat_map(move |(index, region)| {
            let (start, end) = (number(index), number(region.end));
            [(&region.class_words, end), (&region.name_words, end), (&region.text_words, start + 1)]
                .map(|(words, end)| Usage { words: outline.words(words), blocks: start..end })
        })
    }

    /// The features for the first forest.
    pub fn features(&self, lexicon: impl Fn(Word) -> Leaning) -> Features {
        super::features::features(&self.0, lexicon)
    }

    /// Adds the features for the second forest, given each block's log-odds by the first.
    pub fn add_context(&self, features: &mut Features, odds: &[f32]) {
        super::features::add_context(&self.0, features, &odds[..self.0.blocks.len()]);
    }
}

/// Reads a page's main content by this model, in place of the one that ships.
pub fn read_by(model: &Model, page: &Page, options: &ReadOptions) -> Reading {
    crate::html::article(View::new(page, options), model)
}
