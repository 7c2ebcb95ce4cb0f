//! The features that follow from the first scores: how much content is around a block, and where the most of it is.

use super::{FIRST_FEATURES, Features, Row, share, size};
use crate::extract::likelihood;
use crate::extract::model::LANES;
use crate::extract::outline::{Outline, Shape};

/// After this many letters, a block's neighbour counts for half.
const NEAR: f32 = 150.0;

/// How much of some text is likely to be content.
#[derive(Clone, Copy, Default)]
struct Content {
    likely: f32,
    length: f32,
}

/// Adds the features for the second forest, given each block's log-odds by the first.
pub fn add_context(outline: &Outline, features: &mut Features, odds: &[f32]) {
    let (regions, blocks, layout) = (&outline.regions, &outline.blocks, &features.layout);
    let chances: Vec<f32> = odds.iter().map(|&odds| likelihood(odds)).collect();
    let own = |number: usize| {
        let length = regions[blocks[number]].own.length;
        Content { likely: length * chances[number], length }
    };
    let mut under = vec![Content::default(); regions.len()];
    let mut peers = vec![Content::default(); layout.peer_groups];
    for (number, &block) in blocks.iter().enumerate() {
        under[block] = own(number);
        peers[layout.peers[block]].add(own(number));
    }
    for (index, region) in regions.iter().enumerate().skip(1).rev() {
        let inner = under[index];
        under[region.parent].add(inner);
    }
    // By block: its section, which runs from one heading to the next, and its chapter, between greater headings.
    let [sections, chapters] = [6, 2].map(|least_level| {
        let mut sections = Vec::with_capacity(blocks.len());
        let is_start = |&block: &usize| matches!(regions[block].shape, Shape::Heading(level) if level <= least_level);
        for section in blocks.chunk_by(|_, next| !is_start(next)) {
            let mut content = Content::default();
            (sections.len()..sections.len() + section.len()).for_each(|number| content.add(own(number)));
            sections.extend(section.iter().map(|_| content));
        }
        sections
    });
    let worth = |index: &usize| under[*index].likely - 0.4 * under[*index].length;
    let best = (0..regions.len()).max_by(|left, right| worth(left).total_cmp(&worth(right))).unwrap_or(0);
    let sure: f32 = (0..blocks.len()).map(|number| own(number).likely * chances[number]).sum();
    let page = under[0].likely;

    // By block: the chances of those after it, each counting for less with distance.
    let mut ahead = vec![0.0; blocks.len()];
    let blend = |near: f32, own: Content| (near * NEAR + own.likely) / (NEAR + own.length);
    for number in (1..blocks.len()).rev() {
        ahead[number - 1] = blend(ahead[number], own(number));
    }
    let (mut behind, mut before) = (0.0, 0.0);
    for (number, &block) in blocks.iter().enumerate() {
        let mut row = Row::new(&mut features.batches[number / LANES][FIRST_FEATURES..], number);
        let chance = |number: usize| share(chances.get(number).copied().unwrap_or(0.0), 1.0);
        let own = own(number);
        row.put([
            (4.0 * odds[number] + 32.0).clamp(0.0, 63.0) as u8,
            chance(number.wrapping_sub(1)),
            chance(number + 1),
        ]);
        row.put([share(behind, 1.0), share(ahead[number], 1.0), share(behind.min(ahead[number]), 1.0)]);
        let [near, middle, far, farthest] = layout.around(block).map(|index| under[index]);
        for around in [
            near,
            middle,
            far,
            farthest,
            under[layout.record[block]],
            peers[layout.peers[block]],
            sections[number],
            chapters[number],
        ] {
            row.put([share(around.likely, around.length), share(around.likely, page)]);
        }
        row.put([share(before, page), size(page - before - own.likely), size(page) / 2, share(sure, page) / 4]);
        row.put([u8::from(outline.holds(best, block)), share(under[best].likely, page) / 4]);
        assert_eq!(row.columns.len(), 0);
        (behind, before) = (blend(behind, own), before + own.likely);
    }
}

impl Content {
    fn add(&mut self, other: Content) {
        self.likely += other.likely;
        self.length += other.length;
    }
}
