//! Streamed server rendering: what the page's inline scripts would have moved into place.
//!
//! A part that was not ready is a `<template id="B:n">` with a fallback after it, or a bare `<template id="P:n">`. It
//! comes later, in a hidden element with the id `S:n`.

use std::collections::HashMap;
use std::iter::successors;

use html5ever::local_name;

use crate::{Dom, NodeId, NodeKind, Tree};

/// A move walks all that it moves, and segments can nest. So on average a node is walked this often at most.
const MOST_WALKS: usize = 16;

pub fn place_segments(dom: &mut Dom) {
    let mut walked = 0;
    for (segment, placeholder, has_fallback) in segments(dom) {
        walked += dom.subtree_through_shadows(segment).count();
        walked += successors(Some(placeholder), |&node| dom.parent_or_host(node)).count();
        if walked > MOST_WALKS * dom.node_count() {
            return;
        }
        let Some(parent) = dom.parent(placeholder).filter(|&parent| !dom.would_cycle(parent, segment)) else {
            continue;
        };
        if has_fallback {
            remove_fallback(dom, placeholder);
        }
        while let Some(child) = dom.first_child(segment) {
            dom.insert(parent, child, Some(placeholder));
        }
        dom.remove(placeholder);
        dom.remove(segment);
    }
}

/// Each segment with its placeholder, and whether that has a fallback.
fn segments(dom: &Dom) -> Vec<(NodeId, NodeId, bool)> {
    // An id is the page's prefix, a letter, a colon and a number.
    let id_parts = |node| {
        let (start, number) = dom.attribute(node, &local_name!("id"))?.rsplit_once(':')?;
        let (prefix, letter) = start.split_at_checked(start.len().checked_sub(1)?)?;
        Some((letter, (prefix, number)))
    };
    let nodes = || (0..dom.node_count()).map(NodeId::from_index).filter(|&node| dom.is_connected(node));
    let mut placeholders = HashMap::new();
    for template in nodes().filter(|&node| dom.is(node, &local_name!("template"))) {
        let is_pending = matches!(dom.previous_sibling(template).and_then(|own| comment(dom, own)), Some("$?" | "$~"));
        match id_parts(template) {
            // Where a minifier has taken the comments out, nothing says how far the fallback goes.
            Some(("B", key)) => placeholders.insert(key, (template, is_pending)),
            Some(("P", key)) => placeholders.insert(key, (template, false)),
            _ => None,
        };
    }
    if placeholders.is_empty() {
        return Vec::new();
    }
    let pair = |segment| {
        let (_, key) = id_parts(segment).filter(|&(letter, _)| letter == "S")?;
        placeholders.remove(&key).map(|(placeholder, has_fallback)| (segment, placeholder, has_fallback))
    };
    nodes().filter_map(pair).collect()
}

/// Removes all up to the comment that ends the placeholder's boundary.
fn remove_fallback(dom: &mut Dom, placeholder: NodeId) {
    let mut depth = 0_usize;
    while let Some(node) = dom.next_sibling(placeholder) {
        match comment(dom, node) {
            Some("/$") if depth == 0 => return,
            Some("/$") => depth -= 1,
            Some("$" | "$?" | "$!" | "$~") => depth += 1,
            _ => {}
        }
        dom.remove(node);
    }
}

fn comment(dom: &Dom, node: NodeId) -> Option<&str> {
    dom.data(node).filter(|_| dom.kind(node) == NodeKind::Comment)
}
