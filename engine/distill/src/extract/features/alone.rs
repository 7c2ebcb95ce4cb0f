//! The features that need no score: of a block, the regions around it, its peers, its neighbours and its page.

use rustc_hash::FxHashMap;

use super::leanings::{kinds, leanings};
use super::{ALL_FEATURES, FIRST_FEATURES, Features, Row, share, signed_size, size};
use crate::extract::hints::Hint;
use crate::extract::layout::Layout;
use crate::extract::model::{LANES, Leaning};
use crate::extract::outline::{Outline, Region, Shape};
use crate::extract::rules::{Opinion, opinions};
use crate::extract::tally::Tally;
use crate::extract::words::Word;

/// An element that calls itself an article, and has the title and this much prose, is likely the page's subject.
const LEAST_STORY: f32 = 300.0;

/// What a region is inside.
#[derive(Clone, Copy, Default)]
struct Place {
    /// A bit for each hint and each shape.
    hints: u16,
    shapes: u16,
    depth: u8,
    /// The nearest region around it that holds the title, and how far down from that it is.
    shared: usize,
    steps: u8,
    /// The region under `shared` that it is in.
    branch: usize,
}

/// The features for the first forest.
pub fn features(outline: &Outline, lexicon: impl Fn(Word) -> Leaning) -> Features {
    let (regions, blocks, page) = (&outline.regions, &outline.blocks, &outline.regions[0].total);
    let (layout, leanings, places) = (Layout::of(outline), leanings(outline, &lexicon), places(outline));
    let summaries: Vec<_> = regions.iter().map(|region| summary(&region.total, page)).collect();
    let mut peers = vec![Tally::default(); layout.peer_groups];
    let mut copies: FxHashMap<Word, (f32, usize)> = FxHashMap::default();
    let (mut before_title, mut in_records) = (Tally::default(), Tally::default());
    copies.reserve(blocks.len());
    for &block in blocks {
        let region = &regions[block];
        peers[layout.peers[block]] += &region.own;
        copies.entry(region.fingerprint).or_insert((0.0, block)).0 += 1.0;
        if outline.headline.is_some_and(|headline| block < headline) {
            before_title += &region.own;
        } else if layout.record[block] != 0 {
            in_records += &region.own;
        }
    }
    let peers: Vec<_> = peers.iter().map(|tally| summary(tally, page)).collect();
    let of_page = of_page(outline, &in_records);
    let kinds = kinds(outline, &lexicon);
    let is_story = |index: &usize| regions[*index].hint == Hint::Body && regions[*index].total.prose >= LEAST_STORY;
    let story = outline.around_headline().find(is_story);
    let opinions = opinions(outline);
    let mut chapter = 0;

    let mut batches = vec![[[0; LANES]; ALL_FEATURES]; blocks.len().div_ceil(LANES)];
    let (mut before, mut heading, mut before_heading) = (Tally::default(), 0, Tally::default());
    for (number, &block) in blocks.iter().enumerate() {
        let (region, place, leaning) = (&regions[block], &places[block], &leanings[block]);
        let mut row = Row::new(&mut batches[number / LANES][..FIRST_FEATURES], number);
        if matches!(region.shape, Shape::Heading(_)) {
            (heading, before_heading) = (block, before);
        }
        if matches!(region.shape, Shape::Heading(..=2)) {
            chapter = block;
        }
        let (copies, first_copy) = copies[&region.fingerprint];
        row.put(of_text(region));
        row.put([
            size(copies),
            u8::from(first_copy != block),
            u8::from(outline.claims.summaries.contains(&region.start)),
            u8::from(outline.claims.data.contains(&region.start)),
        ]);
        for extremes in [leaning.text, leaning.names, leaning.path, leaning.minor_path, leaning.openers] {
            row.put(extremes.levels());
        }
        row.put(leanings[heading].text.levels());
        row.put([size(before.length - before_heading.length), u8::from(outline.holds_headline(heading))]);
        row.put(place.levels());
        row.put([
            share(before.length, page.length),
            share(before.prose, page.prose),
            size(page.prose - before.prose),
            signed_size(before.length - before_title.length),
            signed_size(before.prose - before_title.prose),
            signed_size(before.headings - before_title.headings),
            share(regions[place.shared].total.prose, page.prose),
            size(regions[place.shared].total.prose - regions[place.branch].total.prose),
        ]);
        let ([near, middle, _, _], record) = (layout.around(block), layout.record[block]);
        for around in [near, middle, record, place.branch] {
            row.put(summaries[around]);
            row.put(leanings[around].within.levels(regions[around].total.blocks));
        }
        row.put(peers[layout.peers[block]]);
        row.put([size(layout.twins[record]), size(layout.twins[block]), u8::from(outline.holds_headline(record))]);
        for neighbour in [number.wrapping_sub(1), number + 1] {
            let own = blocks.get(neighbour).map_or(Tally::default(), |&block| regions[block].own);
            row.put([size(own.length), share(own.linked, own.length)]);
        }
        row.put(of_page);
        row.put(kinds);
        let is_in_story = story.map(|story| outline.holds(story, block));
        let story_share = story.map_or(0, |story| share(regions[story].total.prose, page.prose) / 8);
        row.put([is_in_story.map_or(1, |is_in| 2 * u8::from(is_in)), story_share]);
        let opinion = opinions[block];
        let Opinion { is_in_root, is_left_out, is_furniture, is_record, is_teaser, .. } = opinion;
        row.put([opinion.is_kept(), is_in_root, is_left_out, is_furniture, is_record, is_teaser].map(u8::from));
        row.put(leanings[chapter].text.levels());
        assert_eq!(row.columns.len(), 0);
        before += &region.own;
    }
    Features { batches, layout, opinions }
}

fn of_text(region: &Region) -> [u8; 15] {
    let own = &region.own;
    [
        share(own.topical, own.length),
        size(own.length),
        share(own.linked, own.length),
        share(own.bold, own.length),
        share(own.folded, own.length),
        share(own.digits, own.length),
        share(own.capitals, own.length),
        size(own.stops),
        size(own.links),
        size(own.inner_links),
        size(own.currency_signs),
        match region.last_byte {
            b'.' | 0x82 => 3,
            b':' => 2,
            b'?' | b'!' => 1,
            _ => 0,
        },
        if let Shape::Heading(level) = region.shape { 7 - level } else { 0 },
        u8::from(region.shape == Shape::Paragraph),
        u8::from(region.has_class),
    ]
}

fn summary(tally: &Tally, page: &Tally) -> [u8; 12] {
    [
        share(tally.linked_titles, tally.blocks),
        share(tally.topical, tally.length),
        share(tally.digits * 3.0, tally.length),
        size(tally.length),
        size(tally.length / tally.blocks.max(1.0)),
        share(tally.linked, tally.length),
        share(tally.prose, page.prose),
        share(tally.length, page.length),
        share(tally.images, tally.blocks),
        share(tally.controls, tally.blocks),
        share(tally.currency_signs, tally.blocks),
        share(tally.headings, tally.blocks),
    ]
}

fn of_page(outline: &Outline, in_records: &Tally) -> [u8; 14] {
    let (page, claims) = (&outline.regions[0].total, &outline.claims);
    let has = |hint| outline.regions.iter().any(|region| region.hint == hint && region.total.length > 0.0);
    [
        size(page.prose) / 2,
        size(page.currency_signs) / 4,
        size(page.code) / 8,
        share(in_records.prose, page.prose) / 8,
        share(in_records.length, page.length) / 8,
        u8::from(claims.is_thread),
        u8::from(claims.is_article),
        u8::from(claims.is_product),
        u8::from(claims.is_list),
        claims.path_depth.min(3) as u8,
        claims.slug_words.min(5) as u8,
        u8::from(outline.headline.is_some()) + u8::from(outline.is_headline_marked),
        u8::from(has(Hint::Main)),
        u8::from(has(Hint::Body)),
    ]
}

fn places(outline: &Outline) -> Vec<Place> {
    let mut places = vec![Place::default(); outline.regions.len()];
    let prose = outline.regions[0].total.prose;
    for (index, region) in outline.regions.iter().enumerate().skip(1) {
        let (mut place, parent) = (places[region.parent], &outline.regions[region.parent]);
        let is_smaller = u8::from(region.total.length < parent.total.length);
        // A wrapper may be named after what it has beside the content.
        let is_wrapper = outline.holds_headline(index) && region.total.prose > 0.1 * prose;
        if !is_wrapper || matches!(region.hint, Hint::Main | Hint::Body) {
            place.hints |= 1 << region.hint as u8;
        }
        place.shapes |= region.shape.bit();
        place.depth = (place.depth + is_smaller).min(32);
        if outline.holds_headline(index) || outline.headline.is_none() && region.total.prose > 0.8 * prose {
            (place.shared, place.branch, place.steps) = (index, index, 0);
        } else {
            place.steps = (place.steps + is_smaller).min(32);
            if region.parent == place.shared {
                place.branch = index;
            }
        }
        places[index] = place;
    }
    places
}

impl Place {
    fn levels(&self) -> [u8; 18] {
        let hint = |hint: Hint| u8::from(self.hints & 1 << hint as u8 != 0);
        let shape = |shape: Shape| u8::from(self.shapes & shape.bit() != 0);
        [
            self.depth,
            self.steps,
            hint(Hint::Body),
            hint(Hint::Header),
            hint(Hint::Byline),
            hint(Hint::Author),
            hint(Hint::Trimming),
            hint(Hint::Discussion),
            hint(Hint::Furniture),
            hint(Hint::Chrome),
            hint(Hint::Overlay),
            hint(Hint::Main),
            shape(Shape::Heading(1)),
            shape(Shape::Code),
            shape(Shape::Cell),
            shape(Shape::Item),
            shape(Shape::Quote),
            shape(Shape::Figure),
        ]
    }
}

impl Shape {
    fn bit(self) -> u16 {
        match self {
            Shape::Heading(_) => 1,
            Shape::Code => 2,
            Shape::Cell => 4,
            Shape::Item => 8,
            Shape::Quote => 16,
            Shape::Figure => 32,
            _ => 0,
        }
    }
}
