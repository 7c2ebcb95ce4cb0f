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
    /// Adds each lane's log-odds of being content. Eight lanes share a word, as the release build vectorises no loop.
    pub fn add(self, columns: &[Column], odds: &mut [f32; LANES]) {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let mut sums = [0i32; LANES];
        for tree in self.0 {
            let (questions, leaves) = tree.split_at(2 * DEPTH);
            let mut places = [0u64; LANES / 8];
            for &[feature, threshold] in questions.as_chunks().0 {
                // No feature has its top bit set, and adding this sets it in those above the threshold.
                let lift = EACH_BYTE * u64::from(127 - threshold.min(127));
                for (places, &values) in places.iter_mut().zip(columns[usize::from(feature)].as_chunks().0) {
                    *places = *places << 1 | u64::from_le_bytes(values).wrapping_add(lift) >> 7 & EACH_BYTE;
                }
            }
            let leaves: &[_; 1 << DEPTH] = leaves.as_chunks().0.first_chunk().expect("a tree has all its leaves");
            for (sum, &place) in sums.iter_mut().zip(places.map(u64::to_le_bytes).as_flattened()) {
                *sum = sum.wrapping_add(i16::from_le_bytes(leaves[usize::from(place) % (1 << DEPTH)]).into());
            }
        }
        for (odds, sum) in odds.iter_mut().zip(sums) {
            *odds += sum as f32 / LEAF_SCALE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_are_scored_as_they_would_be_alone() {
        let mut random = fastrand::Rng::with_seed(8);
        let columns: [Column; 256] = std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..64)));
        let (forest, mut odds) = (Model::BUILT_IN.second, [0.0; LANES]);
        forest.add(&columns, &mut odds);
        for (lane, odds) in odds.into_iter().enumerate() {
            let leaf = |tree: &[u8; TREE_BYTES]| {
                let (questions, leaves) = tree.as_chunks().0.split_at(DEPTH);
                let answer =
                    |&[feature, threshold]: &[u8; 2]| columns[usize::from(feature)][lane] as i8 > threshold as i8;
                let place = questions.iter().map(answer).fold(0, |place, is_above| 2 * place + usize::from(is_above));
                i32::from(i16::from_le_bytes(leaves[place]))
            };
            assert_eq!(odds, forest.0.iter().map(leaf).sum::<i32>() as f32 / LEAF_SCALE);
        }
    }
}
