//! From scores to a choice: the region that is worth most, widened to what belongs with it, less its furniture.

use super::score::Score;
use crate::extract::hints::Hint;
use crate::extract::outline::{Outline, Shape};

/// A region worth less does not stand out. Under the title, less will do.
const LEAST_WORTH: f32 = 200.0;
const LEAST_WORTH_UNDER_TITLE: f32 = 60.0;

/// Noise that is all in one block can be left out, so it costs the block around it no more than this.
const MOST_COST: f32 = 300.0;

/// A text this short is a part of its page, such as a product's description, and not the whole.
const SHORT_TEXT: f32 = 800.0;

/// The region to read, and by region whether it is left out with all that is under it.
pub fn select(outline: &Outline, scores: &[Score]) -> (usize, Vec<bool>) {
    let selection = Selection { outline, scores, sums: sums(outline, scores) };
    let best = selection.best();
    let least_worth = if outline.holds_headline(best) { LEAST_WORTH_UNDER_TITLE } else { LEAST_WORTH };
    let is_doubtful = selection.sums[best].worth < least_worth;
    let root = if is_doubtful {
        outline.regions.iter().position(|region| region.hint == Hint::Main && region.total.length > 0.0).unwrap_or(0)
    } else {
        selection.article_in(selection.widened(best))
    };
    let mut left_out = vec![false; outline.regions.len()];
    let mut leave_out = |index: usize| left_out[index] = true;
    if is_doubtful {
        outline.under(root).filter(|&index| scores[index].is_furniture).for_each(leave_out);
    } else {
        selection.prune(root, &mut leave_out);
    }
    (root, left_out)
}

struct Selection<'a> {
    outline: &'a Outline,
    scores: &'a [Score],
    sums: Vec<Sum>,
}

/// The scores at and under a region.
#[derive(Clone, Copy)]
struct Sum {
    worth: f32,
    /// The worth of what has any, with nothing taken off for noise.
    gain: f32,
    has_record: bool,
    /// The code blocks and tables, which say more than their few words.
    exhibits: u32,
}

fn sums(outline: &Outline, scores: &[Score]) -> Vec<Sum> {
    let own = outline.regions.iter().zip(scores).map(|(region, score)| {
        let is_exhibit = matches!(region.shape, Shape::Code | Shape::Table) && region.total.link_density() < 0.5;
        let exhibits = u32::from(is_exhibit && !score.is_furniture);
        Sum { worth: score.worth, gain: score.worth.max(0.0), has_record: score.is_record, exhibits }
    });
    let mut sums: Vec<Sum> = own.collect();
    for (index, region) in outline.regions.iter().enumerate().skip(1).rev() {
        let (inner, outer) = (sums[index], &mut sums[region.parent]);
        outer.worth += inner.worth.max(-MOST_COST);
        outer.gain += inner.gain;
        outer.has_record |= inner.has_record;
        outer.exhibits += inner.exhibits;
    }
    sums
}

impl Selection<'_> {
    /// The smallest region with nearly all the worth that any has.
    fn best(&self) -> usize {
        let Selection { outline, sums, .. } = self;
        let mut best =
            (0..sums.len()).max_by(|&left, &right| sums[left].worth.total_cmp(&sums[right].worth)).unwrap_or(0);
        let is_core =
            |child: usize, of: usize| sums[child].worth > 0.95 * sums[of].worth && !outline.under(child).is_empty();
        while !self.has_loose_text(best)
            && let Some(core) = outline.children(best).find(|&child| is_core(child, best))
        {
            best = core;
        }
        best
    }

    /// Whether a region holds the title and paragraphs of its own, of which a long list or quote is only a neighbour.
    fn has_loose_text(&self, index: usize) -> bool {
        let is_text =
            |&child: &usize| self.outline.regions[child].shape == Shape::Paragraph && self.scores[child].worth > 0.0;
        self.outline.holds_headline(index) && self.outline.children(index).any(|child| is_text(&child))
    }

    /// Widens the choice for as long as what is around it belongs with it.
    fn widened(&self, best: usize) -> usize {
        let Selection { outline, sums, .. } = self;
        let (gain, mut root, mut inner) = (sums[best].gain, best, best);
        while inner != 0 {
            let outer = outline.regions[inner].parent;
            let belongs = match outline.headline.filter(|_| !outline.holds_headline(inner)) {
                None => gain < 0.5 * sums[outer].gain,
                Some(headline) => {
                    let is_after_lead = || self.gain_in(headline + 1, best) > 0.1 * gain;
                    gain < 0.6 * sums[outer].gain
                        || sums[outer].exhibits > sums[root].exhibits
                        || self.has_twin(inner)
                        || outline.holds_headline(outer)
                            && (gain < SHORT_TEXT || outline.claims.is_thread || is_after_lead())
                }
            };
            if belongs {
                root = outer;
                if outline.holds_headline(root) && sums[root].gain > 0.8 * sums[0].gain {
                    break;
                }
            }
            inner = outer;
        }
        root
    }

    /// Whether a sibling of the same template has content too, as the posts of a thread do.
    fn has_twin(&self, index: usize) -> bool {
        let regions = &self.outline.regions;
        let is_twin = |other: usize| {
            other != index && regions[other].template == regions[index].template && self.sums[other].gain > 0.0
        };
        regions[index].has_class && self.outline.children(regions[index].parent).any(is_twin)
    }

    /// The marked article around the title, if that has much of what `root` has.
    fn article_in(&self, root: usize) -> usize {
        let Selection { outline, sums, .. } = self;
        let is_article = |&index: &usize| {
            outline.regions[index].hint == Hint::Body
                && outline.holds(root, index)
                && sums[index].gain > 0.5 * sums[root].gain
                && sums[index].exhibits == sums[root].exhibits
                && !self.has_twin(index)
        };
        outline.around_headline().filter(|_| !outline.claims.is_thread).find(is_article).unwrap_or(root)
    }

    fn gain_in(&self, start: usize, end: usize) -> f32 {
        self.scores.get(start..end).unwrap_or_default().iter().map(|score| score.worth.max(0.0)).sum()
    }

    /// Leaves out furniture, menus, what comes before the title, and the last headings if nothing is left under them.
    fn prune(&self, root: usize, leave_out: &mut impl FnMut(usize)) {
        let Selection { outline, scores, sums } = self;
        let gain = sums[root].gain;
        let most_before_title = gain * if outline.is_headline_marked { 0.5 } else { 0.1 };
        let title = outline
            .headline
            .filter(|&title| outline.holds(root, title) && self.gain_in(root, title) < most_before_title);
        let (mut index, mut gain_before, mut bare_headings) = (root + 1, scores[root].worth.max(0.0), Vec::new());
        while index < outline.regions[root].end {
            let region = &outline.regions[index];
            let is_amid_text = gain_before.min(gain - gain_before - sums[index].gain) > 0.15 * gain;
            if scores[index].is_furniture
                || title.is_some_and(|title| region.end <= title)
                || self.is_menu(index, root, is_amid_text)
            {
                leave_out(index);
                gain_before += sums[index].gain;
                index = region.end;
            } else if matches!(region.shape, Shape::Heading(_))
                && !sums[index].has_record
                && !outline.regions[root].is_technical()
            {
                bare_headings.push(index);
                gain_before += sums[index].gain;
                outline.under(index).filter(|&inner| scores[inner].is_furniture).for_each(&mut *leave_out);
                index = region.end;
            } else {
                if region.own.length > 0.0 {
                    bare_headings.clear();
                }
                gain_before += scores[index].worth.max(0.0);
                index += 1;
            }
        }
        // Text that is in no block of its own may follow a heading unseen.
        let is_bare = |&heading: &usize| outline.regions[outline.regions[heading].parent].own.length == 0.0;
        bare_headings.into_iter().filter(is_bare).for_each(leave_out);
    }

    /// Whether a block is links and little else. Amid the text, and in technical pages, lists of links are content.
    fn is_menu(&self, index: usize, root: usize, is_amid_text: bool) -> bool {
        let (regions, sum) = (&self.outline.regions, self.sums[index]);
        let (region, is_small) = (&regions[index], self.outline.under(index).len() < 3);
        let can_be_menu = match region.shape {
            _ if regions[root].is_technical()
                && (!is_small
                    || region.shape == Shape::List
                    || self.outline.under(index).any(|inner| matches!(regions[inner].shape, Shape::Heading(_)))) =>
            {
                false
            }
            Shape::List => !is_amid_text,
            Shape::Other if is_small => {
                !is_amid_text && !self.outline.claims.is_thread && regions[region.parent].shape == Shape::Other
            }
            Shape::Other => true,
            _ => false,
        };
        can_be_menu
            && !sum.has_record
            && sum.exhibits == 0
            && region.total.link_density() > 0.6
            && sum.gain < 0.2 * region.total.length
    }
}
