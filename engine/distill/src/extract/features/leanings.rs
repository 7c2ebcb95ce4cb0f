//! What the words of each region say, and those of the regions around it.

use crate::extract::model::{KINDS, Leaning};
use crate::extract::outline::{Outline, Shape};
use crate::extract::words::Word;

/// The strongest that some words lean each way.
#[derive(Clone, Copy, Default)]
pub struct Extremes {
    pub lowest: i8,
    pub highest: i8,
    pub lowest_amid_content: i8,
    pub sum: i8,
}

#[derive(Clone, Copy, Default)]
pub struct Leanings {
    /// Of its text.
    pub text: Extremes,
    /// Of its names, and of those of the wrappers that hold nothing else.
    pub names: Extremes,
    /// Of the names of all around it, up to what holds the title.
    pub path: Extremes,
    /// The same, where each counts for less the more of the page's prose it holds.
    pub minor_path: Extremes,
    /// Of the headings that open the regions around it.
    pub openers: Extremes,
    /// Of all the blocks at and under it.
    pub within: Sums,
}

#[derive(Clone, Copy, Default)]
pub struct Sums {
    text: f32,
    text_amid_content: f32,
}

/// How much the page's words make it each kind of page.
pub fn kinds(outline: &Outline, lexicon: impl Fn(Word) -> Leaning) -> [u8; KINDS] {
    let (mut sums, mut count) = ([0; KINDS], 0);
    // A word counts once, as far as this can tell.
    let mut is_seen = [false; 1 << 13];
    for &word in &outline.words {
        if !std::mem::replace(&mut is_seen[word as usize % (1 << 13)], true) {
            let kinds = lexicon(word).kinds;
            sums.iter_mut().zip(kinds).for_each(|(sum, leaning)| *sum += i32::from(leaning));
            count += i32::from(kinds != [0; KINDS]);
        }
    }
    sums.map(|sum| (sum / (count + 20) / 2 + 32).clamp(0, 63) as u8)
}

impl Sums {
    pub fn levels(self, blocks: f32) -> [u8; 2] {
        [self.text / 2.0 + 32.0 * blocks, -self.text_amid_content]
            .map(|sum| (sum / blocks.max(1.0)).clamp(0.0, 63.0) as u8)
    }
}

pub fn leanings(outline: &Outline, lexicon: impl Fn(Word) -> Leaning) -> Vec<Leanings> {
    let regions = &outline.regions;
    let of = |words: &[Word]| {
        words.iter().map(|&word| Extremes::from(lexicon(word))).fold(Extremes::default(), Extremes::and)
    };
    let mut all = vec![Leanings::default(); regions.len()];
    let mut openers = vec![Extremes::default(); regions.len()];
    for &block in outline.blocks.iter().rev() {
        let text = of(outline.words(&regions[block].text_words));
        all[block].text = text;
        all[block].within = Sums { text: text.sum.into(), text_amid_content: text.lowest_amid_content.into() };
    }
    // By region: its first block.
    let mut first = vec![0; regions.len()];
    for (index, region) in regions.iter().enumerate().rev().filter(|(_, region)| region.total.length > 0.0) {
        if region.own.length > 0.0 {
            first[index] = index;
        }
        first[region.parent] = first[index];
        if index != 0 {
            all[region.parent].within.text += all[index].within.text;
            all[region.parent].within.text_amid_content += all[index].within.text_amid_content;
        }
        let block = &regions[first[index]];
        if matches!(block.shape, Shape::Heading(_)) && !outline.holds_headline(index) {
            openers[index] = all[first[index]].text;
        }
    }
    for (index, region) in regions.iter().enumerate().skip(1).filter(|(_, region)| region.total.length > 0.0) {
        let names = of(outline.words(&region.class_words)).and(of(outline.words(&region.name_words)));
        let (outer, own) = (all[region.parent], &mut all[index]);
        let weight = 1.0 - region.total.prose / regions[0].total.prose.max(1.0);
        own.names =
            if regions[region.parent].total.length > region.total.length { names } else { names.and(outer.names) };
        own.path = if outline.holds_headline(index) { Extremes::default() } else { names.and(outer.path) };
        own.minor_path = names.times(weight).and(outer.minor_path);
        own.openers = openers[index].and(outer.openers);
    }
    all
}

impl Extremes {
    fn and(self, other: Extremes) -> Extremes {
        Extremes {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            lowest_amid_content: self.lowest_amid_content.min(other.lowest_amid_content),
            sum: self.sum.saturating_add(other.sum),
        }
    }

    fn times(self, weight: f32) -> Extremes {
        let [lowest, highest, lowest_amid_content, sum] =
            [self.lowest, self.highest, self.lowest_amid_content, self.sum].map(|it| (f32::from(it) * weight) as i8);
        Extremes { lowest, highest, lowest_amid_content, sum }
    }

    pub fn levels(self) -> [u8; 4] {
        let level = |leaning: i8| leaning.unsigned_abs().min(127) / 2;
        [level(self.lowest), level(self.highest), level(self.lowest_amid_content), (self.sum / 4 + 32) as u8]
    }
}

impl From<Leaning> for Extremes {
    fn from(Leaning { anywhere, amid_content, .. }: Leaning) -> Extremes {
        Extremes { lowest: anywhere, highest: anywhere, lowest_amid_content: amid_content, sum: anywhere / 4 }
    }
}
