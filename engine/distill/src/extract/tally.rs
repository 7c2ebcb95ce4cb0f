//! Amounts of text and of what stands among it, which add up over a tree.

use std::ops::AddAssign;

/// A block with this many letters is prose.
pub const FULL_LINE: f32 = 100.0;

/// Lengths are in bytes: a Chinese character says about as much as the three Latin letters that have as many.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub length: f32,
    pub linked: f32,
    pub bold: f32,
    /// The length, weighted by how many of a block's first words are in the page's title or description.
    pub topical: f32,
    /// The length of what a person must open to see.
    pub folded: f32,
    /// The length of running text, where a short line counts for less.
    pub prose: f32,
    pub code: f32,
    /// The pieces of code within lines.
    pub terms: f32,
    /// Full stops, commas and their kin.
    pub stops: f32,
    pub digits: f32,
    pub capitals: f32,
    pub currency_signs: f32,
    pub links: f32,
    /// The links that lead to no other page.
    pub inner_links: f32,
    pub images: f32,
    pub controls: f32,
    pub blocks: f32,
    pub headings: f32,
    /// The headings and long lines that are all link, as a teaser's title is.
    pub linked_titles: f32,
}

/// Each kind of byte is counted in its own 12 bits of one sum.
const LETTER: u64 = 1;
const STOP: u64 = 1 << 12;
const DIGIT: u64 = 1 << 24;
const CAPITAL: u64 = 1 << 36;
const FOREIGN: u64 = 1 << 48;
const MOST_A_SUM: usize = (1 << 12) - 1;

const KINDS: [u64; 256] = {
    let (mut kinds, mut byte) = ([0; 256], 0);
    while byte < 256 {
        kinds[byte] = match byte as u8 {
            // The two bytes of a Greek, Cyrillic or Arabic letter count as one.
            0..=b' ' | 0xc0..=0xdf => 0,
            b'.' | b',' | b';' | b'!' | b'?' => LETTER + STOP,
            b'0'..=b'9' => LETTER + DIGIT,
            b'A'..=b'Z' => LETTER + CAPITAL,
            0x80.. => LETTER + FOREIGN,
            _ => LETTER,
        };
        byte += 1;
    }
    kinds
};

impl Tally {
    /// Counts a piece of text, and returns its length.
    pub fn add_text(&mut self, text: &str) -> f32 {
        let (mut length, mut foreign) = (0.0, 0.0);
        for chunk in text.as_bytes().chunks(MOST_A_SUM) {
            let sum: u64 = chunk.iter().map(|&byte| KINDS[usize::from(byte)]).sum();
            let count = |kind: u64| f32::from((sum / kind) as u16 & MOST_A_SUM as u16);
            length += count(LETTER);
            foreign += count(FOREIGN);
            self.stops += count(STOP);
            self.digits += count(DIGIT);
            self.capitals += count(CAPITAL);
        }
        if foreign > 0.5 * length {
            self.stops += text.matches(['。', '、', '，', '！', '？', '।', '،', '؟']).count() as f32;
        }
        if length > 0.0 && length < 24.0 && text.contains(['$', '€', '£', '¥', '₹', '₽', '₩', '円', '元']) {
            self.currency_signs += 1.0;
        }
        self.length += length;
        length
    }

    /// Ends the count of one block's own text.
    pub fn end_block(&mut self, is_code: bool, is_heading: bool) {
        let unlinked = self.length - self.linked;
        self.blocks = f32::from(self.length > 0.0);
        self.headings = f32::from(is_heading);
        self.linked_titles = f32::from(self.link_density() > 0.9 && (is_heading || self.length > 20.0));
        self.code = if is_code { self.length } else { 0.0 };
        self.prose = match self.link_density() {
            _ if is_code => self.length,
            0.6.. => 0.0,
            _ => unlinked * (unlinked / FULL_LINE).min(1.0),
        };
    }

    pub fn link_density(&self) -> f32 {
        self.linked / self.length.max(1.0)
    }
}

impl AddAssign<&Tally> for Tally {
    fn add_assign(&mut self, other: &Tally) {
        self.length += other.length;
        self.linked += other.linked;
        self.bold += other.bold;
        self.topical += other.topical;
        self.folded += other.folded;
        self.prose += other.prose;
        self.code += other.code;
        self.terms += other.terms;
        self.stops += other.stops;
        self.digits += other.digits;
        self.capitals += other.capitals;
        self.currency_signs += other.currency_signs;
        self.links += other.links;
        self.inner_links += other.inner_links;
        self.images += other.images;
        self.controls += other.controls;
        self.blocks += other.blocks;
        self.headings += other.headings;
        self.linked_titles += other.linked_titles;
    }
}
