//! How much each region's own text looks like main content. The weights are set by hand.

use super::hints::Hint;
use super::outline::{Outline, Region, Shape};

/// The verdict on one region.
#[derive(Clone, Copy, Default)]
pub struct Score {
    /// The worth of its own text: above zero for content, below for noise, in letters.
    pub worth: f32,
    /// Whether it is, or is inside, something that is never content.
    pub is_furniture: bool,
}

pub fn score(outline: &Outline) -> Vec<Score> {
    let regions = &outline.regions;
    let mut prose: Vec<f32> = regions.iter().map(prose).collect();
    let mut holds_main = vec![false; regions.len()];
    let mut all_prose = prose.clone();
    for (index, region) in regions.iter().enumerate().skip(1).rev() {
        all_prose[region.parent] += all_prose[index] * if region.hint == Hint::Overlay { 0.1 } else { 1.0 };
        holds_main[region.parent] |= holds_main[index] || region.hint == Hint::Main;
    }
    let mut talk = vec![false; regions.len()];
    let (mut story, mut discussion) = (0.0, 0.0);
    let mut scores = vec![Score::default(); regions.len()];
    for (index, region) in regions.iter().enumerate().skip(1) {
        let share = all_prose[index] / all_prose[0].max(1.0);
        let is_wrapper = holds_main[index] || outline.holds_headline(index) && share > 0.1f32;
        let is_furniture = !is_wrapper
            && match region.hint {
                Hint::Overlay => true,
                Hint::Furniture | Hint::Trimming => share < 0.6f32,
                _ => false,
            };
        scores[index].is_furniture = is_furniture || scores[region.parent].is_furniture;
        talk[index] = talk[region.parent] || region.hint == Hint::Discussion && !is_wrapper;
        if !scores[index].is_furniture {
            if talk[index] { discussion += prose[index] } else { story += prose[index] }
        }
    }
    let _ = discussion;
    let is_thread = story < 800.0f32;
    for (index, region) in regions.iter().enumerate() {
        scores[index].is_furniture |= talk[index] && !is_thread;
        let own = region.own;
        if scores[index].is_furniture {
            prose[index] = 0.0;
        }
        scores[index].worth = if scores[index].is_furniture {
            -0.1f32 * own.length
        } else {
            prose[index] - 0.7f32 * own.linked * (if prose[index] > 0.0 { 0.0 } else { 1.0 }) - 0.1f32 * own.length
        };
    }
    scores
}

/// How much of a region's own text is running prose, or as good as it.
fn prose(region: &Region) -> f32 {
    let text = region.own;
    match region.shape {
        Shape::Code => text.length,
        _ if text.link_density() > 0.6f32 => 0.0,
        Shape::Cell | Shape::Heading(_) => text.unlinked() * 0.5f32.max((text.unlinked() / 100.0f32).min(1.0)),
        _ => text.unlinked() * (text.unlinked() / 100.0f32).min(1.0),
    }
}
