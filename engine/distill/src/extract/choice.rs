//! From the blocks' scores to a choice that keeps things whole.

use super::features::Features;
use super::likelihood;
use super::outline::{Outline, Shape};
use super::protect::protect;

/// Below this expected F1, no part of the page stands out.
const LEAST_SURE: f32 = 0.5;

/// The threshold with the best F1 is half of that F1, so more is kept where less is sure. An agent can skip noise but
/// cannot recover a loss, so this is a little lower.
const THRESHOLD: f32 = 0.47;

/// A block counts for this many letters more than it has.
const BLOCK_WEIGHT: f32 = 10.0;

pub struct Choice {
    /// By region: whether its own text is kept.
    pub kept: Vec<bool>,
    pub is_doubtful: bool,
}

/// Each block gains by being kept if it is likely enough, and a region that differs from the one around it has a
/// cost. The choice with the most gain is found in one pass up the tree and one down.
pub fn choose(outline: &Outline, features: &Features, odds: &[f32]) -> Choice {
    let regions = &outline.regions;
    let mut chances: Vec<f32> = odds[..outline.blocks.len()].iter().map(|&odds| likelihood(odds)).collect();
    let f1 = expected_f1(outline, &chances);
    protect(outline, features, &mut chances);
    let threshold = THRESHOLD * f1;
    // By region: what it and all under it gain if it is kept, over what they gain if it is not.
    let mut gains = vec![0.0; regions.len()];
    for (&block, chance) in outline.blocks.iter().zip(chances) {
        gains[block] = (chance - threshold) * (regions[block].own.length + BLOCK_WEIGHT);
    }
    let cost = |index: usize| match (regions[index].shape, regions[regions[index].parent].shape) {
        (Shape::Cell | Shape::Row, _) if regions[index].total.blocks < 2.0 => 30.0,
        (Shape::Row, _) | (_, Shape::List) => 3.0,
        _ => 0.5,
    };
    for index in (1..regions.len()).rev() {
        gains[regions[index].parent] += gains[index].clamp(-cost(index), cost(index));
    }
    let mut kept = vec![gains[0] > 0.0; regions.len()];
    for (index, region) in regions.iter().enumerate().skip(1) {
        kept[index] = if gains[index].abs() > cost(index) { gains[index] > 0.0 } else { kept[region.parent] };
    }
    Choice { kept, is_doubtful: f1 < LEAST_SURE }
}

/// The best F1 that a choice can expect, if the chances are true.
fn expected_f1(outline: &Outline, chances: &[f32]) -> f32 {
    let blocks =
        || outline.blocks.iter().zip(chances).map(|(&block, &chance)| (chance, outline.regions[block].own.length));
    let content: f32 = blocks().map(|(chance, length)| chance * length).sum();
    (0..3).fold(0.0, |f1, _| {
        let kept = blocks().filter(|(chance, _)| *chance > f1 / 2.0);
        let (right, all) =
            kept.fold((0.0, 0.0), |(right, all), (chance, length)| (right + chance * length, all + length));
        2.0 * right / (all + content).max(1.0)
    })
}
