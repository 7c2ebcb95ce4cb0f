//! From scores to a choice: the region that is worth most, less the furniture in it.

use super::MainContent;
use super::outline::{Outline, Shape};
use super::score::Score;

pub fn select(outline: &Outline, scores: &[Score], node_count: usize) -> MainContent {
    let regions = &outline.regions;
    let mut worth: Vec<f32> = scores.iter().map(|score| score.worth).collect();
    let mut gain: Vec<f32> = scores.iter().map(|score| score.worth.max(0.0)).collect();
    for (index, region) in regions.iter().enumerate().skip(1).rev() {
        worth[region.parent] += worth[index];
        gain[region.parent] += gain[index];
    }
    let merit = |index: usize| worth[index] * if outline.holds_headline(index) { 1.1f32 } else { 1.0 };
    let mut root = (0..regions.len()).max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(0);
    let is_doubtful = worth[root] < 200.0f32;
    if is_doubtful {
        root = 0;
    }
    while !is_doubtful
        && let Some(child) =
            outline.children(root).find(|&child| worth[child] > 0.85f32 * worth[root] && regions[child].end > child + 1)
    {
        root = child;
    }
    let mut left_out = vec![false; node_count];
    for index in root + 1..regions[root].end {
        let region = &regions[index];
        let is_menu = !is_doubtful
            && region.end > index + 2
            && region.total.link_density() > 0.6f32
            && region.shape != Shape::Table;
        left_out[region.node.index()] = scores[index].is_furniture || is_menu;
    }
    MainContent { root: regions[root].node, left_out, is_doubtful }
}
