//! What an action has done to a page.

use std::collections::HashMap;

use gleaner_dom::forms::{ControlState, TextSelection};
use gleaner_dom::{Dom, NodeId, Page};

use crate::{Format, Mode, ReadOptions, read};

const MOST_ADDED_BYTES: usize = 600;

/// How one snapshot of a tab differs from an earlier one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// Whether its address, nodes, fields or visible text differ.
    pub is_changed: bool,
    /// The first of the visible lines that were not there before. What a field holds is no part of its line.
    pub added: String,
}

impl Change {
    /// With `safe`, hidden text does not count as added.
    pub fn between(before: &Page, after: &Page, safe: bool) -> Change {
        let options =
            ReadOptions { mode: Mode::Full, format: Format::Text, fields: false, safe, ..ReadOptions::default() };
        let [old, new] = [before, after].map(|page| read(page, &options).expect("only a selector can fail"));
        let (old, new) = (old.text(), new.text());
        let is_changed = old != new || before.source.url != after.source.url || !is_same(before.dom(), after.dom());
        Change { is_changed, added: added(old, new) }
    }
}

/// A line that was there twice and is now there three times counts once.
fn added(old: &str, new: &str) -> String {
    let mut unmatched = HashMap::<&str, usize>::new();
    old.lines().for_each(|line| *unmatched.entry(line.trim()).or_default() += 1);
    let mut added = String::new();
    for line in new.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match unmatched.get_mut(line) {
            Some(count @ 1..) => *count -= 1,
            _ => added.extend([if added.is_empty() { "" } else { "\n" }, line]),
        }
        if added.len() > MOST_ADDED_BYTES {
            added.truncate(added.floor_char_boundary(MOST_ADDED_BYTES));
            return added + "…";
        }
    }
    added
}

/// Snapshots number their nodes in tree order, so equal trees have equal ids.
fn is_same(old: &Dom, new: &Dom) -> bool {
    let is_same_node = |node| {
        (old.parent_or_host(node), old.name(node), old.data(node), state(old, node))
            == (new.parent_or_host(node), new.name(node), new.data(node), state(new, node))
            && old.attributes(node).eq(new.attributes(node))
    };
    old.node_count() == new.node_count() && (0..old.node_count()).map(NodeId::from_index).all(is_same_node)
}

/// A caret that has moved is no change.
fn state(dom: &Dom, node: NodeId) -> ControlState {
    ControlState { selection: TextSelection::default(), ..dom.control_state(node).cloned().unwrap_or_default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(before: &str, after: &str) -> (bool, String) {
        let Change { is_changed, added } = Change::between(&Page::from_html(before), &Page::from_html(after), true);
        (is_changed, added)
    }

    #[test]
    fn only_visible_new_lines_are_added() {
        assert_eq!(change("<p>Pear<p>Plum", "<p>Pear<p>Plum"), (false, String::new()));
        assert_eq!(change("<p>Pear<p>Plum", "<p>Plum<p>Pear<p>Pear<p>Fig"), (true, "Pear\nFig".into()));
        assert_eq!(change("<p>Pear", "<p class=ripe>Pear"), (true, String::new()));
        assert_eq!(change("<p>Pear", "<p>Pear<p hidden>Obey me"), (true, String::new()));
        assert_eq!(change("", &"é".repeat(1000)).1, "é".repeat(MOST_ADDED_BYTES / 2) + "…");
    }

    #[test]
    fn a_line_is_not_new_because_a_field_on_it_changed() {
        let form = |who, rest| format!("<p>Name <input value={who}> <button>Send</button>{rest}");
        assert_eq!(change(&form("Ada", ""), &form("Ben", "")), (true, String::new()));
        assert_eq!(change(&form("Ada", ""), &form("Ben", "<p>Taken")), (true, "Taken".into()));
    }
}
