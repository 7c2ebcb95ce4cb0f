//! Compares and searches snapshots, line by line.
//!
//! A ref makes nearly every line unique, so lines are matched by that alone, in `n log n` however much has changed. The
//! usual algorithms are quadratic on a table that has been sorted the other way.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

const GAP: &str = "…";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Kept,
    Removed,
    Added,
}

/// The lines that were removed (`-`) and added (`+`), with `context` lines around them. It is empty if there are none.
pub fn diff(old: &str, new: &str, context: usize) -> String {
    let lines = align(old, new);
    let changed = lines.iter().enumerate().filter(|(_, (mark, _))| *mark != Mark::Kept).map(|(place, _)| place);
    join(windows(changed, context, lines.len()), |place| marked(lines[place].0, lines[place].1))
}

/// As [`diff`], in as few lines as will do. An element that has changed is shown only as it is now, and one that has gone
/// by its role and name alone. A label's text and a drop-down's options are left to the line of their control.
pub fn changes(old: &str, new: &str) -> String {
    let lines = align(old, new);
    let renewed: HashSet<_> =
        lines.iter().filter(|(mark, _)| *mark == Mark::Added).filter_map(|(_, it)| ref_in(it)).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let options = |wanted| {
        let own = lines.iter().filter(|&&(mark, line)| mark == wanted && is_option(line));
        HashSet::<_>::from_iter(own.map(|(_, line)| line.trim_end_matches(" [selected]")))
    };
    let kept_options = &options(Mark::Added) & &options(Mark::Removed);
    let (mut shown, mut gone_at) = (Vec::new(), None);
    for (mark, line) in lines {
        gone_at = gone_at.filter(|&outer| mark == Mark::Removed && indent(line) > outer);
        match mark {
            _ if kept_options.contains(line.trim_end_matches(" [selected]")) => {}
            Mark::Added => shown.push((mark, line)),
            Mark::Removed if gone_at.is_none() && ref_in(line).is_none_or(|own| !renewed.contains(own)) => {
                gone_at = Some(indent(line));
                shown.push((mark, name_in(line).map_or(line, |name| &line[..name.end + 1])));
            }
            _ => {}
        }
    }
    let names: HashSet<_> = shown.iter().filter_map(|(_, line)| Some(&line[name_in(line)?])).collect();
    shown.retain(|(_, line)| line.trim_start().strip_prefix("- text: ").is_none_or(|text| !names.contains(text)));
    let margin = shown.iter().map(|(_, line)| indent(line)).min().unwrap_or(0);
    shown.iter().map(|&(mark, line)| marked(mark, &line[margin..])).collect::<Vec<_>>().join("\n")
}

/// The first `most` lines that match, with `context` lines around them, and how many match in all.
pub fn excerpts(text: &str, mut matches: impl FnMut(&str) -> bool, context: usize, most: usize) -> (String, usize) {
    let lines = Vec::from_iter(text.lines());
    let found: Vec<_> = (0..lines.len()).filter(|&place| matches(lines[place])).collect();
    let windows = windows(found.iter().copied().take(most), context, lines.len());
    (join(windows, |place| lines[place].to_owned()), found.len())
}

fn marked(mark: Mark, line: &str) -> String {
    [["  ", "- ", "+ "][mark as usize], line].concat()
}

fn is_option(line: &str) -> bool {
    line.trim_start().starts_with("- option ") && ref_in(line).is_none()
}

/// Where the name stands between its quotes, unless it has an escape.
fn name_in(line: &str) -> Option<Range<usize>> {
    let (role, rest) = line.split_once(" \"")?;
    let (name, _) = rest.split_once('"').filter(|(name, _)| !role.contains([':', '[']) && !name.contains('\\'))?;
    Some(role.len() + 2..role.len() + 2 + name.len())
}

fn ref_in(line: &str) -> Option<&str> {
    line.split_once(" [ref=")?.1.split(']').next()
}

/// The stretches within `context` of `places`, which rise.
fn windows(places: impl Iterator<Item = usize>, context: usize, length: usize) -> Vec<Range<usize>> {
    let mut windows: Vec<Range<usize>> = Vec::new();
    for place in places {
        let window = place.saturating_sub(context)..place.saturating_add(context).min(length - 1) + 1;
        match windows.last_mut() {
            Some(last) if last.end >= window.start => last.end = window.end,
            _ => windows.push(window),
        }
    }
    windows
}

fn join(windows: Vec<Range<usize>>, line: impl Fn(usize) -> String) -> String {
    let stretches = windows.into_iter().map(|window| window.map(&line).collect::<Vec<_>>().join("\n"));
    stretches.collect::<Vec<_>>().join(&format!("\n{GAP}\n"))
}

/// Every line of both texts, in order.
fn align<'a>(old: &'a str, new: &'a str) -> Vec<(Mark, &'a str)> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let (mut lines, mut from) = (Vec::new(), (0, 0));
    for to in anchors(&old, &new).into_iter().chain([(old.len(), new.len())]) {
        let (before, after) = (&old[from.0..to.0], &new[from.1..to.1]);
        let head = before.iter().zip(after).take_while(|(left, right)| left == right).count();
        let tail = before[head..]
            .iter()
            .rev()
            .zip(after[head..].iter().rev())
            .take_while(|(left, right)| left == right)
            .count();
        let parts = [
            (Mark::Kept, &before[..head]),
            (Mark::Removed, &before[head..before.len() - tail]),
            (Mark::Added, &after[head..after.len() - tail]),
            (Mark::Kept, &old[to.0 - tail..old.len().min(to.0 + 1)]),
        ];
        lines.extend(parts.into_iter().flat_map(|(mark, part)| part.iter().map(move |&line| (mark, line))));
        from = (to.0 + 1, to.1 + 1);
    }
    lines
}

/// The most pairs of places, rising in both texts, whose line occurs once in each.
fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let mut seen: HashMap<&str, ([usize; 2], usize)> = HashMap::with_capacity(new.len());
    old.iter().for_each(|line| seen.entry(line).or_default().0[0] += 1);
    for (place, line) in new.iter().enumerate() {
        seen.entry(line).and_modify(|(counts, last)| (counts[1], *last) = (counts[1] + 1, place));
    }
    let unique =
        |(place, line): (usize, &&str)| seen.get(line).filter(|(counts, _)| *counts == [1, 1]).map(|it| (place, it.1));
    let pairs: Vec<_> = old.iter().enumerate().filter_map(unique).collect();

    // The longest rising subsequence, by patience sorting.
    let (mut tops, mut previous): (Vec<usize>, _) = (Vec::new(), Vec::with_capacity(pairs.len()));
    for (index, pair) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|&top| pairs[top].1 < pair.1);
        previous.push(pile.checked_sub(1).map(|pile| tops[pile]));
        if pile == tops.len() { tops.push(index) } else { tops[pile] = index }
    }
    let mut chain: Vec<_> =
        std::iter::successors(tops.last().copied(), |&index| previous[index]).map(|it| pairs[it]).collect();
    chain.reverse();
    chain
}
