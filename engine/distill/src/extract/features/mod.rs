//! What the model knows of each block, as small numbers. Changing any of it calls for a new model.

mod alone;
mod context;
mod leanings;

pub use self::alone::features;
pub use self::context::add_context;
use super::layout::Layout;
use super::model::{Column, LANES};
use super::rules::Opinion;

/// How many features the first forest sees, and how many the second does.
pub const FIRST_FEATURES: usize = 176;
/// See [`FIRST_FEATURES`].
pub const ALL_FEATURES: usize = 204;

/// Every feature is below this.
pub const LEVELS: usize = 64;
const TOP: f32 = LEVELS as f32 - 1.0;

/// The features of a page's blocks, in batches.
pub struct Features {
    /// Block `n` is in lane `n % LANES` of batch `n / LANES`.
    pub batches: Vec<[Column; ALL_FEATURES]>,
    pub(super) layout: Layout,
    pub(super) opinions: Vec<Opinion>,
}

/// Writes one block's features, one after another.
struct Row<'a> {
    columns: std::slice::IterMut<'a, Column>,
    lane: usize,
}

impl<'a> Row<'a> {
    fn new(columns: &'a mut [Column], block: usize) -> Row<'a> {
        Row { columns: columns.iter_mut(), lane: block % LANES }
    }

    fn put<const COUNT: usize>(&mut self, values: [u8; COUNT]) {
        for value in values {
            self.columns.next().expect("there is a column for each feature")[self.lane] = value;
        }
    }
}

/// An amount on a scale of four steps to each doubling.
fn size(amount: f32) -> u8 {
    (((amount + 1.0).to_bits() >> 21).saturating_sub(127 << 2)).min(LEVELS as u32 - 1) as u8
}

/// A share, which is level 0 only if it is nothing.
fn share(part: f32, whole: f32) -> u8 {
    (part / whole.max(1e-3) * (TOP - 1.0) + 0.999).min(TOP) as u8
}

/// An amount that may be negative.
fn signed_size(amount: f32) -> u8 {
    let (middle, half) = (LEVELS as u8 / 2, size(amount.abs()) / 2);
    if amount < 0.0 { middle - 1 - half } else { middle + half }
}
