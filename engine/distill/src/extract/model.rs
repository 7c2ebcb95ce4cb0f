//! The learned part: a lexicon of words and two forests, read in place from one array of bytes.

use super::words::Word;

/// How many blocks are scored at once.
pub const LANES: usize = 32;

/// How many questions a tree asks.
pub const DEPTH: usize = 6;

/// How many words the lexicon has room for.
pub const SLOTS: usize = 1 << 16;

/// A leaf holds log-odds in these parts of one.
pub const LEAF_SCALE: f32 = 4096.0;

/// How many kinds of page are told apart: articles, threads, products and lists.
pub const KINDS: usize = 4;

const SLOT_BYTES: usize = 4 + KINDS;
const TREE_BYTES: usize = 2 * DEPTH + (2 << DEPTH);

/// One feature of many blocks.
pub type Column = [u8; LANES];

/// What a word says of a block that has it, from -127 (noise) to 127 (content).
#[derive(Clone, Copy, Default)]
pub struct Leaning {
    /// Anywhere on a page.
    pub anywhere: i8,
    /// Where content is all around.
    pub amid_content: i8,
    /// How much more it is found on each kind of page than on the others.
    pub kinds: [i8; KINDS],
}

/// The bytes are the lexicon's slots, the count of the first forest's trees in two bytes, and the trees of both.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// Each has two bytes that check the word, then its [`Leaning`].
    slots: &'a [[u8; SLOT_BYTES]; SLOTS],
    /// Scores each block by its own features.
    pub first: Forest<'a>,
    /// Corrects that by the scores around it.
    pub second: Forest<'a>,
}

impl<'a> Model<'a> {
    /// The model that ships. `trainer/` makes it from pages labelled in WCXB (© 2026 Murrough Foley, CC BY 4.0) and
    /// in Zyte's article extraction benchmark (© 2020 Scrapinghub, MIT).
    pub const BUILT_IN: Model<'static> = Model::new(include_bytes!("model.bin")).expect("the model is whole");

    /// Reads a model, unless the bytes are too few.
    pub const fn new(bytes: &'a [u8]) -> Option<Model<'a>> {
        let Some(slots) = bytes.as_chunks().0.first_chunk() else { return None };
        let Some((count, trees)) = bytes.split_at(SLOT_BYTES * SLOTS).1.split_first_chunk() else { return None };
        let Some((first, second)) = trees.as_chunks().0.split_at_checked(u16::from_le_bytes(*count) as usize) else {
            return None;
        };
        Some(Model { slots, first: Forest(first), second: Forest(second) })
    }

    /// The slot of a word, and the bytes that tell it from others of that slot.
    pub fn place(word: Word) -> (usize, [u8; 2]) {
        (word as usize % SLOTS, ((word >> 16) as u16).to_le_bytes())
    }

    /// What the lexicon knows of a word.
    pub fn leaning(&self, word: Word) -> Leaning {
        let (slot, check) = Model::place(word);
        let slot = if self.slots[slot][..2] == check { self.slots[slot] } else { [0; SLOT_BYTES] };
        let [_, _, anywhere, amid_content, kinds @ ..] = slot.map(u8::cast_signed);
        Leaning { anywhere, amid_content, kinds }
    }
}

/// Gradient-boosted oblivious trees: each level of a tree asks one question, so blocks take no branches and are
/// scored side by side. A tree is a feature and a threshold for each level, then its leaves.
#[derive(Clone, Copy)]
pub struct Forest<'a>(pub &'a [[u8; TREE_BYTES]]);

impl Forest<'_> {
    /// Adds each lane's log-odds of being content.
    pub fn add(self, columns: &[Column], odds: &mut [f32; LANES]) {
        let mut sums = [0i32; LANES];
        for tree in self.0 {
            let (questions, leaves) = tree.split_at(2 * DEPTH);
            let mut places = [0u8; LANES];
            for &[feature, threshold] in questions.as_chunks().0 {
                for (place, &value) in places.iter_mut().zip(&columns[usize::from(feature)]) {
                    *place = place.wrapping_add(*place) | u8::from(value as i8 > threshold as i8);
                }
            }
            let leaves = leaves.as_chunks().0;
            for (sum, place) in sums.iter_mut().zip(places) {
                *sum = sum.wrapping_add(i16::from_le_bytes(leaves[usize::from(place) % (1 << DEPTH)]).into());
            }
        }
        for (odds, sum) in odds.iter_mut().zip(sums) {
            *odds += sum as f32 / LEAF_SCALE;
        }
    }
}
