//! Reading order. A gutter is an upright line that a run of rows leaves free; what is left of it is read first.
//!
//! A table has such lines too, and is read by rows. So the two sides must either have been drawn one after the other,
//! or both look like prose.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::fragments::{BASELINE_SHIFT, Fragment};

/// How often a page is divided, one division within another.
const MOST_DIVISIONS: usize = 5;
/// How many of the most common left edges are tried as gutters.
const TRIED_EDGES: usize = 12;
/// In ems. A line of prose is longer, and most table cells are shorter.
const PROSE_WIDTH: f64 = 7.0;
/// In ems. A first or last row that is this far from the rest is a running head or foot.
const MARGIN_GAP: f64 = 2.2;

/// The fragments on one baseline, from left to right.
pub type Row = Vec<Fragment>;

/// The parts of a page that are each read from top to bottom, in order.
pub fn regions(fragments: Vec<Fragment>) -> Vec<Vec<Row>> {
    let (mut regions, mut pending) = (Vec::new(), vec![(fragments, 0)]);
    while let Some((fragments, depth)) = pending.pop() {
        let mut rows = rows(fragments);
        let Some((gutter, run)) = (depth < MOST_DIVISIONS).then(|| best_gutter(&rows, depth == 0)).flatten() else {
            regions.push(rows);
            continue;
        };
        let below = rows.drain(run.end..).flatten().collect();
        let (left, right) = rows.drain(run.start..).flatten().partition(|fragment| fragment.left < gutter);
        let above = rows.into_iter().flatten().collect();
        pending.extend([below, right, left, above].map(|part| (part, depth + 1)));
    }
    regions
}

fn rows(mut fragments: Vec<Fragment>) -> Vec<Row> {
    fragments.sort_by(|upper, lower| upper.baseline.total_cmp(&lower.baseline));
    let (mut rows, mut baseline, mut size) = (Vec::<Row>::new(), f64::NEG_INFINITY, 0.0_f64);
    for fragment in fragments {
        match rows.last_mut() {
            Some(row) if fragment.baseline - baseline < BASELINE_SHIFT * size.max(fragment.size).min(1.5 * size) => {
                if fragment.size > size {
                    (baseline, size) = (fragment.baseline, fragment.size);
                }
                row.push(fragment);
            }
            _ => {
                (baseline, size) = (fragment.baseline, fragment.size);
                rows.push(vec![fragment]);
            }
        }
    }
    rows.iter_mut().for_each(|row| row.sort_by(|first, second| first.left.total_cmp(&second.left)));
    rows
}

/// The gutter and the run of rows that it divides, for the longest run that is in columns.
fn best_gutter(rows: &[Row], is_whole_page: bool) -> Option<(f64, Range<usize>)> {
    let body = if is_whole_page { without_margins(rows) } else { 0..rows.len() };
    let mut runs = Vec::new();
    for gutter in common_edges(rows) {
        let is_crossed = |row: &Row| row.iter().any(|fragment| fragment.left < gutter && gutter < fragment.right);
        let mut start = body.start;
        for run in rows[body.clone()].split(is_crossed) {
            if run.len() > 1 && is_in_columns(run, gutter) {
                runs.push((gutter, start..start + run.len()));
            }
            start += run.len() + 1;
        }
    }
    runs.into_iter().min_by_key(|(_, run)| Reverse(run.len()))
}

fn without_margins(rows: &[Row]) -> Range<usize> {
    let is_apart = |upper: &Row, lower: &Row| lower[0].baseline - upper[0].baseline > MARGIN_GAP * lower[0].size;
    match rows {
        [first, second, _, .., last_but_one, last] => {
            usize::from(is_apart(first, second))..rows.len() - usize::from(is_apart(last_but_one, last))
        }
        _ => 0..rows.len(),
    }
}

/// Places just left of where several fragments start.
fn common_edges(rows: &[Row]) -> Vec<f64> {
    let mut counts = BTreeMap::<i64, usize>::new();
    rows.iter().flatten().for_each(|fragment| *counts.entry(fragment.left.round() as i64).or_default() += 1);
    let mut edges: Vec<_> = counts.into_iter().filter(|&(_, count)| count > 1).collect();
    edges.sort_by_key(|&(_, count)| Reverse(count));
    edges.into_iter().take(TRIED_EDGES).map(|(edge, _)| edge as f64 - 3.0).collect()
}

fn is_in_columns(run: &[Row], gutter: f64) -> bool {
    let mut drawn: Vec<_> = run.iter().flatten().map(|fragment| (fragment.order, fragment.left < gutter)).collect();
    drawn.sort_unstable();
    let crossings = drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    let [left, right] = [true, false].map(|is_left| Side::of(run, |fragment| (fragment.left < gutter) == is_left));
    let shorter = left.rows.min(right.rows);
    let is_drawn_apart = crossings <= 4 && 2 * crossings <= shorter && left.width.min(right.width) >= PROSE_WIDTH / 2.0;
    shorter > 1 && (is_drawn_apart || (shorter > 2 && left.is_prose && right.is_prose && left.is_as_wide_as(&right)))
}

/// What stands on one side of a gutter.
struct Side {
    rows: usize,
    /// The median width of its fragments, in ems.
    width: f64,
    is_prose: bool,
}

impl Side {
    fn of(run: &[Row], is_on_it: impl Fn(&&Fragment) -> bool) -> Side {
        let rows = run.iter().filter(|row| row.iter().any(|fragment| is_on_it(&fragment))).count();
        let fragments = run.iter().flatten().filter(&is_on_it);
        let mut widths: Vec<_> = fragments.map(|fragment| (fragment.right - fragment.left) / fragment.size).collect();
        widths.sort_by(f64::total_cmp);
        let at = |share: usize| widths.get(widths.len() / share).copied().unwrap_or_default();
        Side { rows, width: at(2), is_prose: at(3) >= PROSE_WIDTH }
    }

    fn is_as_wide_as(&self, other: &Side) -> bool {
        self.width.max(other.width) < 1.4 * self.width.min(other.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fragment_is_in_exactly_one_region() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let count = random.usize(..120);
            let fragment = |order| {
                let (left, baseline) = (f64::from(random.u8(..4)) * 150.0, f64::from(random.u8(..40)) * 12.0);
                let (right, size) = (left + random.f64() * 160.0, f64::from(random.u8(1..20)));
                Fragment { text: String::new(), left, right, baseline, size, order }
            };
            let regions = regions((0..count).map(fragment).collect());
            let mut seen: Vec<_> = regions.iter().flatten().flatten().map(|fragment| fragment.order).collect();
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter(0..count));
        }
    }
}
