//! What each region's own text is worth as main content. The weights are set by hand.

use super::zones::{Zone, Zones};
use crate::extract::outline::{Outline, Region, Shape};
use crate::extract::tally::FULL_LINE;

/// With less prose of its own than this, a page is about its comments, or about what it lists.
const LEAST_STORY_OVER_DISCUSSION: f32 = 300.0;
const LEAST_STORY_OVER_LISTING: f32 = 1200.0;

/// The worth of a letter, where one of prose is worth 1.
const RECORD: f32 = 0.5;
const BEFORE_TITLE: f32 = 0.3;
const FURNITURE: f32 = -0.1;
const BARE_LINK: f32 = -0.5;

/// Taken off every letter of prose, so that scraps are worth less than nothing.
const TOLL: f32 = 0.1;

/// The verdict on one region.
#[derive(Clone, Copy)]
pub struct Score {
    /// The worth of its own text, in letters: above zero for content, below for noise.
    pub worth: f32,
    /// Whether it is not content wherever it stands.
    pub is_furniture: bool,
    /// Whether it is part of a record in a listing, where links are the content.
    pub is_record: bool,
}

pub fn score(outline: &Outline, zones: &Zones) -> Vec<Score> {
    let regions = || outline.regions.iter().zip(&zones.by_region);
    let sum = |zone, measure: fn(&Region) -> f32| -> f32 {
        regions().filter(|(_, own)| **own == zone).map(|(region, _)| measure(region)).sum()
    };
    let (story, teasers) = (sum(Zone::Story, Region::worth), sum(Zone::Teaser, |region| region.own.length));
    let is_thread = outline.claims.is_thread || story < LEAST_STORY_OVER_DISCUSSION && zones.article.is_none();
    let is_listing = story < LEAST_STORY_OVER_LISTING.clamp(0.7 * teasers, 1.5 * teasers);
    let mut story_left = story;
    let score = |(index, (region, &zone)): (usize, (&Region, &Zone))| {
        let is_beside_article = zones.article.is_some_and(|article| !outline.holds(article, index));
        story_left -= if zone == Zone::Story { region.worth() } else { 0.0 };
        let is_after_story = !is_listing && story > teasers && story_left < 0.3 * story;
        let is_furniture = match zone {
            Zone::Story => false,
            Zone::Teaser => {
                !outline.claims.is_thread && (is_beside_article || is_after_story && !outline.regions[0].is_technical())
            }
            Zone::Byline => !is_thread && (!is_listing || zones.article.is_some()),
            Zone::Discussion => !is_thread,
            Zone::Furniture => true,
        };
        let is_record = zone == Zone::Teaser && is_listing && !is_furniture;
        let (length, prose) = (region.own.length, region.worth());
        let worth = match outline.headline {
            _ if is_furniture => FURNITURE * length,
            _ if is_record => RECORD * length,
            _ if prose == 0.0 => BARE_LINK * length,
            Some(headline) if index < headline => BEFORE_TITLE * prose - TOLL * length,
            _ => prose - TOLL * length,
        };
        Score { worth, is_furniture, is_record }
    };
    regions().enumerate().map(score).collect()
}

impl Region {
    /// How much of its own text is running prose, or as good as it. A short line counts for less than its length.
    pub(super) fn worth(&self) -> f32 {
        let (length, unlinked) = (self.own.length, self.own.length - self.own.linked);
        let fullness = (unlinked / FULL_LINE).min(1.0);
        match self.shape {
            Shape::Code => length,
            Shape::Cell if length < FULL_LINE => length * 0.4,
            _ if self.own.link_density() > 0.6 => 0.0,
            Shape::Other => unlinked * fullness * 0.8,
            _ => unlinked * fullness.max(0.3),
        }
    }
}
