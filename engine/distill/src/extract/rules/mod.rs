//! A first opinion by rules, for the model to weigh. It judges whole regions, where the model judges blocks: the
//! [`zones`] say what each region is part of, [`score`] what it is worth, and [`select`] which to read.

mod score;
mod select;
mod zones;

use self::zones::Zone;
use super::hints::Hint;
use super::outline::Outline;

/// What the rules make of a region.
#[derive(Clone, Copy, Default)]
pub struct Opinion {
    pub is_in_root: bool,
    pub is_left_out: bool,
    pub is_furniture: bool,
    pub is_record: bool,
    pub is_teaser: bool,
    pub is_comment: bool,
    pub is_in_overlay: bool,
    /// Whether the page has a marked article with its title and a story, and this is furniture outside it.
    pub is_beside_story: bool,
}

/// By region.
pub fn opinions(outline: &Outline) -> Vec<Opinion> {
    let zones = zones::zones(outline);
    let scores = score::score(outline, &zones);
    let (root, left_out) = select::select(outline, &scores);
    let mut opinions = vec![Opinion::default(); outline.regions.len()];
    for (index, region) in outline.regions.iter().enumerate() {
        opinions[index] = Opinion {
            is_in_root: outline.holds(root, index),
            is_left_out: left_out[index] || opinions[region.parent].is_left_out,
            is_furniture: scores[index].is_furniture,
            is_record: scores[index].is_record,
            is_teaser: zones.by_region[index] == Zone::Teaser,
            is_comment: zones.by_region[index] == Zone::Discussion,
            is_beside_story: scores[index].is_furniture && zones.article.is_some_and(|it| !outline.holds(it, index)),
            is_in_overlay: region.hint == Hint::Overlay || opinions[region.parent].is_in_overlay,
        };
    }
    opinions
}

impl Opinion {
    pub fn is_kept(self) -> bool {
        self.is_in_root && !self.is_left_out
    }
}
