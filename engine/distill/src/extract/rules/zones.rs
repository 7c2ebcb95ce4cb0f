//! What each region is part of. Hints are believed unless the page's own proportions speak against them.

use rustc_hash::FxHashMap;

use crate::extract::hints::Hint;
use crate::extract::outline::{Outline, Region, Shape};

/// An `article` with the title and this much prose is the page's subject, however much else there is.
const LEAST_STORY: f32 = 400.0;

const LONGEST_BYLINE: f32 = 800.0;
const LONGEST_TEASER: f32 = 500.0;
const FEWEST_TEASERS: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Story,
    /// One of several like blocks that each lead to another page.
    Teaser,
    Byline,
    Discussion,
    Furniture,
}

pub struct Zones {
    pub by_region: Vec<Zone>,
    /// The region that is marked as an article and holds the title and a story.
    pub article: Option<usize>,
}

pub fn zones(outline: &Outline) -> Zones {
    let regions = &outline.regions;
    let is_teaser = teasers(outline);
    let mut prose: Vec<f32> = regions.iter().map(Region::worth).collect();
    let mut holds_main = vec![false; regions.len()];
    let mut prose_by_template: FxHashMap<u64, f32> = FxHashMap::default();
    for (index, region) in regions.iter().enumerate().skip(1).rev() {
        // A dialog may be far longer than the page behind it.
        prose[region.parent] += prose[index] * if region.hint == Hint::Overlay { 0.1 } else { 1.0 };
        holds_main[region.parent] |= holds_main[index] || region.hint == Hint::Main;
        if matches!(region.hint, Hint::Furniture | Hint::Trimming) {
            *prose_by_template.entry(region.template).or_default() += prose[index];
        }
    }
    let article =
        outline.around_headline().find(|&index| regions[index].hint == Hint::Body && prose[index] >= LEAST_STORY);
    let mut zones = vec![Zone::Story; regions.len()];
    for (index, region) in regions.iter().enumerate().skip(1) {
        let (share, outer) = (prose[index] / prose[0].max(1.0), zones[region.parent]);
        let is_wrapper = holds_main[index] || outline.holds_headline(index) && share > 0.1;
        let is_beside_article = article.is_some_and(|article| !outline.holds(article, index));
        // A name is wrong if the blocks that bear it hold much of the page's prose.
        let is_minor = || {
            prose_by_template[&region.template] <= prose[0] * if region.total.link_density() < 0.1 { 0.3 } else { 0.5 }
        };
        let is_before_title = outline.headline.is_some_and(|headline| region.end <= headline);
        zones[index] = match region.hint {
            _ if is_wrapper || outer == Zone::Furniture || outline.is_part_of_sentence(index) => outer,
            Hint::Overlay => Zone::Furniture,
            Hint::Chrome if is_beside_article || share < 0.9 => Zone::Furniture,
            Hint::Furniture | Hint::Trimming if is_beside_article && !outline.claims.is_thread || is_minor() => {
                Zone::Furniture
            }
            Hint::Header if is_before_title && share < 0.3 => Zone::Furniture,
            Hint::Byline | Hint::Author
                if outer == Zone::Story && region.shape != Shape::Cell && prose[index] < LONGEST_BYLINE =>
            {
                Zone::Byline
            }
            Hint::Discussion => Zone::Discussion,
            _ if is_teaser[index] && outer == Zone::Story => Zone::Teaser,
            _ => outer,
        };
    }
    Zones { by_region: zones, article }
}

/// By region: whether it, and most siblings of its template, are short and titled by a link to another page.
fn teasers(outline: &Outline) -> Vec<bool> {
    let regions = &outline.regions;
    let mut has_linked_title = vec![false; regions.len()];
    let mut is_teaser = vec![false; regions.len()];
    let mut counts: FxHashMap<(usize, u64), (u32, u32)> = FxHashMap::default();
    for (index, region) in regions.iter().enumerate().skip(1).rev() {
        has_linked_title[index] |= match region.shape {
            Shape::Heading(_) => region.total.link_density() > 0.9,
            _ => region.own.link_density() > 0.9 && region.own.length > 20.0,
        };
        has_linked_title[region.parent] |= has_linked_title[index];
        if region.end > index + 1 && region.total.length > 0.0 {
            is_teaser[index] = has_linked_title[index]
                && !outline.holds_headline(index)
                && !region.is_technical()
                && regions[index + 1].shape != Shape::Cell
                && region.total.length < LONGEST_TEASER
                && region.total.link_density() > 0.1;
            let (teasers, all) = counts.entry((region.parent, region.template)).or_default();
            (*teasers, *all) = (*teasers + u32::from(is_teaser[index]), *all + 1);
        }
    }
    for (region, is_teaser) in regions.iter().zip(&mut is_teaser).filter(|(_, is_teaser)| **is_teaser) {
        let (teasers, all) = counts[&(region.parent, region.template)];
        *is_teaser = teasers >= FEWEST_TEASERS && 5 * teasers > 3 * all;
    }
    is_teaser
}
