//! What is kept whatever its own score: labels tend to omit it, and a reader would miss it.

use std::ops::Range;

use super::features::Features;
use super::hints::Hint;
use super::outline::{Outline, Shape};
use super::tally::Tally;

/// A block this likely is sure enough to speak for what is around it.
const SURE: f32 = 0.7;

/// A block less likely than this is not even kept as a heading. A paragraph needs twice as much.
const HOPELESS: f32 = 0.1;

/// The share of what the rules keep that the model must expect to be content, for it to count as one text.
const LEAST_AGREEMENT: f32 = 0.25;

const LONGEST_NAME: f32 = 40.0;

/// What a region is, or is inside.
#[derive(Clone, Copy, Default)]
struct Within {
    author: bool,
    caption: bool,
    cell: bool,
}

/// What the rules keep, from the first block to the last that the model would keep too.
struct Body {
    /// It is empty if they agree on too little. In a manual it runs on to the end of its last section.
    span: Range<usize>,
    /// Whether it has sections, and code in blocks or all through its lines.
    is_manual: bool,
}

/// Raises the chances of code, tables, captions, headings and authors amid content, and of all amid a manual.
pub fn protect(outline: &Outline, features: &Features, chances: &mut [f32]) {
    let (regions, Features { layout, opinions, .. }) = (&outline.regions, features);
    // By region: the length of the sure text in it.
    let mut sure = vec![0.0; regions.len()];
    for (&block, _) in outline.blocks.iter().zip(&*chances).filter(|(_, chance)| **chance > SURE) {
        sure[block] = regions[block].own.length;
    }
    for index in (1..regions.len()).rev() {
        sure[regions[index].parent] += sure[index];
    }
    let body = Body::of(outline, features, chances);
    let within = within(outline);
    let mut next = 0.0;
    for (&block, chance) in outline.blocks.iter().zip(chances).rev() {
        let (region, within, around) = (&regions[block], within[block], layout.around(block));
        let is_content = |index: usize| sure[index] > 0.5 * (regions[index].total.length - region.total.length);
        let (is_in_body, opinion) = (body.span.contains(&block), opinions[block]);
        let is_amid_body = is_in_body && opinion.is_kept();
        // A signature is all links, as a menu's item is.
        let is_signature = region.own.terms > 0.0 && !opinion.is_furniture;
        let is_protected = match region.shape {
            _ if is_in_body && body.is_manual && (opinion.is_kept() || is_signature) => true,
            _ if is_amid_body && (within.cell || within.caption) => true,
            Shape::Code => around[..3].iter().any(|&index| index != 0 && is_content(index)),
            Shape::Heading(_) if next > SURE && *chance > HOPELESS => true,
            Shape::Paragraph if is_amid_body && region.own.link_density() < 0.5 && *chance > 2.0 * HOPELESS => true,
            _ => within.author && around.iter().any(|&post| layout.twins[post] > 0.0 && is_content(post)),
        };
        *chance = if is_protected { chance.max(0.9) } else { *chance };
        next = *chance;
    }
}

impl Body {
    fn of(outline: &Outline, features: &Features, chances: &[f32]) -> Body {
        let kept = || outline.blocks.iter().zip(chances).filter(|(block, _)| features.opinions[**block].is_kept());
        let mut agreed = kept().filter(|(_, chance)| **chance > 0.5).map(|(&block, _)| block);
        let span = agreed.next().zip(agreed.next_back()).map_or(0..0, |(first, last)| first..last);
        let (mut all, mut expected) = (Tally::default(), 0.0);
        for (&block, chance) in kept().filter(|(block, _)| span.contains(block)) {
            all += &outline.regions[block].own;
            expected += chance * outline.regions[block].own.length;
        }
        let is_manual = (all.code > 0.0 || all.terms > all.headings) && all.headings > 1.0 && !outline.claims.is_thread;
        let span = match span {
            _ if expected <= LEAST_AGREEMENT * all.length => 0..0,
            span if is_manual => span.start..manual_end(outline, features, span),
            span => span,
        };
        Body { span, is_manual }
    }
}

/// A manual goes on for as long as it has more headings like those in `span`.
fn manual_end(outline: &Outline, Features { layout, opinions, .. }: &Features, span: Range<usize>) -> usize {
    let is_heading =
        |&index: &usize| matches!(outline.regions[index].shape, Shape::Heading(_)) && opinions[index].is_kept();
    let mut is_known = vec![false; layout.peer_groups];
    span.clone().filter(is_heading).for_each(|heading| is_known[layout.peers[heading]] = true);
    let last = (span.end..outline.regions.len()).filter(is_heading).rfind(|&heading| is_known[layout.peers[heading]]);
    section_end(outline, last.unwrap_or(span.end))
}

/// Where the section of `block` ends: at the next heading, or with what holds the last one.
fn section_end(outline: &Outline, block: usize) -> usize {
    let is_heading = |&&other: &&usize| matches!(outline.regions[other].shape, Shape::Heading(_));
    let (before, after) = outline.blocks.split_at(outline.blocks.partition_point(|&other| other <= block));
    let Some(&heading) = before.iter().rfind(is_heading) else { return block };
    let mut holder = &outline.regions[outline.regions[heading].parent];
    // A heading may have a wrapper of its own.
    while heading == block && after.first().is_some_and(|&first| first >= holder.end) {
        holder = &outline.regions[holder.parent];
    }
    after.iter().find(is_heading).map_or(holder.end, |&next| next.min(holder.end)).max(block)
}

fn within(outline: &Outline) -> Vec<Within> {
    let mut all = vec![Within::default(); outline.regions.len()];
    for (index, region) in outline.regions.iter().enumerate().skip(1) {
        let outer = all[region.parent];
        all[index] = Within {
            author: region.total.length <= LONGEST_NAME && (region.hint == Hint::Author || outer.author),
            caption: region.shape == Shape::Caption || outer.caption,
            cell: region.shape == Shape::Cell || outer.cell,
        };
    }
    all
}
