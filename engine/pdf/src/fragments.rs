//! Joins glyphs into the pieces of lines that no wide gap divides. All measures are in ems unless they say otherwise.

use std::cmp::Reverse;

use hayro_interpret::kurbo::{Point, Vec2};

use crate::spelling;

/// Kerning is narrower than this, and a space is wider.
pub const WORD_GAP: f64 = 0.13;
/// The space between two columns is wider than this.
const WIDE_GAP: f64 = 0.8;
/// How far a superscript strays from its line.
pub const BASELINE_SHIFT: f64 = 0.5;

/// Where a glyph stands on the page, in points from the top left.
pub struct Placement {
    pub origin: Point,
    pub direction: Vec2,
    pub advance: f64,
    pub size: f64,
}

/// A piece of a line, in points, on a page that is turned so that it runs to the right.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub order: usize,
}

#[derive(Default)]
pub struct Fragments {
    /// For each quarter turn.
    turned: [Vec<Fragment>; 4],
    /// Where the last glyph starts.
    last_left: f64,
    /// By how many glyphs the open fragment's size is in the lead, in a running vote.
    lead: usize,
    is_after_space: bool,
}

impl Placement {
    /// A point inside the glyph.
    pub fn centre(&self) -> Point {
        let along = self.direction.normalize();
        self.origin + along * (self.advance / 2.0) + Vec2::new(along.y, -along.x) * (self.size / 4.0)
    }

    /// The quarter turn, and the origin on a page that is turned by it.
    fn turned(&self) -> (usize, f64, f64) {
        let (Point { x, y }, direction) = (self.origin, self.direction);
        match (direction.x.abs() >= direction.y.abs(), direction.x + direction.y >= 0.0) {
            (true, true) => (0, x, y),
            (false, true) => (1, y, -x),
            (true, false) => (2, -x, -y),
            (false, false) => (3, -y, x),
        }
    }
}

impl Fragments {
    pub fn push(&mut self, text: &str, placement: &Placement) {
        if text.chars().all(|character| character.is_whitespace() || character.is_control()) {
            self.is_after_space = true;
            return;
        }
        let ((turn, left, baseline), size) = (placement.turned(), placement.size);
        let (fragments, right) = (&mut self.turned[turn], left + placement.advance);
        let is_after_space = std::mem::take(&mut self.is_after_space);
        let last_left = std::mem::replace(&mut self.last_left, left);
        let continues = |open: &&mut Fragment| {
            let em = open.size.max(size);
            (baseline - open.baseline).abs() < BASELINE_SHIFT * em
                && (last_left.min(open.right) - em / 3.0..open.right + WIDE_GAP * em).contains(&left)
                && left > open.right - 2.0 * em
        };
        let Some(open) = fragments.last_mut().filter(continues) else {
            self.lead = 1;
            return fragments.push(Fragment {
                text: text.to_owned(),
                left,
                right,
                baseline,
                size,
                order: fragments.len(),
            });
        };
        let gap = (left - open.right) / size;
        // Bold is often faked by drawing each glyph twice.
        if (left - last_left).abs() < placement.advance / 5.0 && open.text.ends_with(text) {
            return;
        }
        if gap > WORD_GAP || (is_after_space && gap > -WORD_GAP) {
            open.text.push(' ');
        }
        if gap < -WORD_GAP {
            spelling::overprint(&mut open.text, text);
        } else {
            open.text.push_str(text);
        }
        open.right = open.right.max(right);
        if (size - open.size).abs() < 0.1 {
            self.lead += 1;
        } else if self.lead > 0 {
            self.lead -= 1;
        } else {
            (open.size, open.baseline) = (size, baseline);
        }
    }

    /// The fragments of each direction, starting with the one that has the most text.
    pub fn by_direction(&mut self) -> [Vec<Fragment>; 4] {
        let mut turned = std::mem::take(&mut self.turned);
        turned.sort_by_key(|fragments| Reverse(fragments.iter().map(|fragment| fragment.text.len()).sum::<usize>()));
        turned
    }
}
