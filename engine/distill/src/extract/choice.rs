//! From the blocks' scores to a choice that keeps things whole.

use super::features::Features;
use super::likelihood;
use super::outline::{Outline, Shape};
use super::protect::protect;
use super::rules::Opinion;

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
    for ((&block, &odds), chance) in outline.blocks.iter().zip(odds).zip(&mut chances) {
        *chance = likelihood(odds + trust(outline, features.opinions[block]));
    }
    protect(outline, features, &mut chances);
    let threshold = THRESHOLD * f1;
    // By region: what it and all under it gain if it is kept, over what they gain if it is not.
    let mut gains = vec![0.0; regions.len()];
    for (&block, chance) in outline.blocks.iter().zip(chances) {
        gains[block] = (chance - threshold) * (regions[block].own.length + BLOCK_WEIGHT);
    }
    let cost = |index: usize| match (regions[index].shape, regions[regions[index].parent].shape) {
        _ if outline.is_part_of_sentence(index) => f32::INFINITY,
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
    // A last heading over nothing belongs to what was left out.
    let is_stray =
        |block: usize| matches!(regions[block].shape, Shape::Heading(_)) && !features.opinions[block].is_kept();
    for &block in outline.blocks.iter().rev() {
        if kept[block] && !is_stray(block) {
            break;
        }
        kept[block] = false;
    }
    Choice { kept, is_doubtful: f1 < LEAST_SURE }
}

/// What the rules' verdict adds to a block's log-odds. The trees give it too little weight on sites that they have not
/// seen.
fn trust(outline: &Outline, opinion: Opinion) -> f32 {
    if opinion.is_kept() {
        return 0.2;
    }
    // Shops keep a product's details in dialogs.
    let is_in_the_way = opinion.is_in_overlay && !outline.claims.is_product;
    let doubts = [
        (true, 0.2),
        (opinion.is_teaser, 1.5),
        (opinion.is_comment, 2.0),
        (is_in_the_way, 3.0),
        (opinion.is_beside_story, 5.0),
    ];
    -doubts.into_iter().filter_map(|(holds, weight)| holds.then_some(weight)).sum::<f32>()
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
