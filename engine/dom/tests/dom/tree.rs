//! Mutation.

use fastrand::Rng;
use gleaner_dom::serialize::{Shadows, outer_html};
use gleaner_dom::{
    Change, Dom, Fate, MutationError, NodeId, NodeKind, Point, QualName, Range, ShadowInit, Tree, local_name, ns, parse,
};

use crate::support::{assert_sound, by_id, dom, random_html};

/// One of the things that a script can do, to nodes picked at random.
pub fn mutate(dom: &mut Dom, random: &mut Rng) {
    let [node, other, third] = [(); 3].map(|()| NodeId::from_index(random.usize(..dom.node_count())));
    let id = QualName::new(None, ns!(), [local_name!("id"), local_name!("class")][random.usize(..2)].clone());
    let is_root = matches!(dom.kind(node), NodeKind::Document | NodeKind::ShadowRoot);
    match random.u8(..12) {
        0 | 1 => _ = dom.insert_before(other, node, None),
        2 => _ = dom.insert_before(dom.parent(third).unwrap_or(other), node, Some(third)),
        3 => _ = dom.replace_child(dom.parent(third).unwrap_or(other), node, third),
        4 => _ = dom.replace_children(other, node),
        5 => dom.remove(node),
        6 if !is_root => _ = dom.clone_node(node, Dom::DOCUMENT, random.bool()),
        7 if dom.is_element(node) => dom.set_attribute(node, id, ["a", "b", "é"][random.usize(..3)]),
        8 => dom.remove_attribute(node, &id),
        9 => _ = dom.attach_shadow(node, ShadowInit { clonable: random.bool(), ..ShadowInit::default() }),
        10 if dom.is_element(node) => {
            let fragment = parse::fragment(dom, node, &random_html(random), &|| false);
            _ = dom.replace_children(node, fragment);
        }
        _ => {
            dom.set_data(node, "changed");
            dom.normalize(other);
        }
    }
}

#[test]
fn random_mutations_keep_the_tree_sound() {
    let mut random = Rng::with_seed(5);
    for _ in 0..150 {
        let mut dom = dom(&random_html(&mut random));
        for _ in 0..40 {
            mutate(&mut dom, &mut random);
            assert_sound(&dom);
            let first = dom.subtree(Dom::DOCUMENT).find(|&node| dom.attribute(node, &local_name!("id")) == Some("a"));
            assert_eq!(dom.element_by_id(Dom::DOCUMENT, "a"), first);
        }
    }
}

#[test]
fn live_ranges_stay_in_order_and_in_bounds() {
    let mut random = Rng::with_seed(6);
    for _ in 0..150 {
        let mut dom = dom(&random_html(&mut random));
        let nodes: Vec<_> = dom.subtree(Dom::DOCUMENT).collect();
        let ranges = [(); 4].map(|()| {
            let mut ends = [(); 2].map(|()| {
                let node = nodes[random.usize(..nodes.len())];
                Point { node, offset: random.usize(..=dom.length(node)) }
            });
            ends.sort_by(|&first, &second| dom.compare_points(first, second).unwrap());
            dom.track_range(Range { start: ends[0], end: ends[1] })
        });
        for _ in 0..30 {
            let (range, [node, other]) =
                (&ranges[random.usize(..4)], [(); 2].map(|()| nodes[random.usize(..nodes.len())]));
            match random.u8(..8) {
                0 => _ = dom.take_contents(range, [Fate::Copied, Fate::Moved, Fate::Deleted][random.usize(..3)]),
                1 => _ = dom.insert_at_start(range, node),
                2 => _ = dom.move_before(other, node, None),
                3 if dom.text(node).is_some() => _ = dom.split_text(node, random.usize(..=dom.length(node))),
                4 => dom.replace_data(node, random.usize(..3)..random.usize(..6), "😀"),
                _ => mutate(&mut dom, &mut random),
            }
            assert_sound(&dom);
            for Range { start, end } in ranges.iter().map(|range| range.get()) {
                assert!(dom.compare_points(start, end).is_some_and(|order| order.is_le()), "{start:?} {end:?}");
                assert!([start, end].iter().all(|point| point.offset <= dom.length(point.node)), "{start:?} {end:?}");
            }
        }
    }
}

#[test]
fn moves_that_the_standard_forbids_are_refused() {
    let mut dom = dom("<div id=a><template shadowrootmode=open><p id=b></template><p id=c>");
    let [a, b, c] = ["a", "b", "c"].map(|id| by_id(&dom, id));
    for (parent, node) in [(a, a), (c, a), (b, a), (Dom::DOCUMENT, c), (a, Dom::DOCUMENT)] {
        assert!(matches!(dom.insert_before(parent, node, None), Err(MutationError::Hierarchy(_))));
    }
    assert_eq!(dom.insert_before(c, b, Some(a)), Err(MutationError::NotAChild));
}

#[test]
fn effects_are_recorded_in_order() {
    let mut dom = dom("<p id=a><x-y id=b></x-y></p>");
    let [a, b] = ["a", "b"].map(|id| by_id(&dom, id));
    dom.record_effects();
    dom.remove(a);
    let effects = dom.take_effects(Vec::new());
    assert!(
        matches!(&effects[..], [Change::Disconnected(gone), Change::Children(change)] if *gone == b && change.removed[..] == [a])
    );
    assert!(!dom.has_effects());
}

#[test]
fn garbage_is_dropped_and_nothing_else() {
    let mut dom = dom("<p id=a title=é>text</p><p id=b></p>");
    let (holder, long) = (by_id(&dom, "b"), "x".repeat(10_000));
    let before = outer_html(&dom, Dom::DOCUMENT, Shadows::Omit);
    for _ in 0..2000 {
        dom.replace_with_text(holder, &long);
        let text = dom.first_child(holder).unwrap();
        dom.remove(text);
        dom.reclaim(text);
        dom.compact();
    }
    assert!(dom.node_count() < 20 && dom.bytes() < 5 << 20);
    assert_eq!(outer_html(&dom, Dom::DOCUMENT, Shadows::Omit), before);
}
