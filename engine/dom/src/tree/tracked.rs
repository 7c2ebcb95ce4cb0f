//! Places in the tree that follow its changes: live ranges and node iterators.

use std::cell::LazyCell;
use std::iter::successors;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Dom, NodeId, Point, Range, Tree};

/// A value that the tree keeps up to date for as long as anyone else holds it.
#[derive(Clone)]
pub struct Tracked<T>(Arc<Mutex<T>>);

impl<T: Copy> Tracked<T> {
    /// The value as it now is.
    pub fn get(&self) -> T {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The nodes in `value` must be pinned.
    pub fn set(&self, value: T) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = value;
    }
}

/// Where a `NodeIterator` stands.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The subtree that it goes through.
    pub root: NodeId,
    /// The node that it is next to.
    pub node: NodeId,
    /// Which side of that node it is on.
    pub is_before: bool,
}

#[derive(Clone, Default)]
pub(super) struct Trackers {
    ranges: Vec<Weak<Mutex<Range>>>,
    cursors: Vec<Weak<Mutex<Cursor>>>,
}

fn track<T>(list: &mut Vec<Weak<Mutex<T>>>, value: T) -> Tracked<T> {
    if list.len() == list.capacity() {
        list.retain(|own| own.strong_count() > 0);
        list.reserve(list.len());
    }
    let tracked = Arc::new(Mutex::new(value));
    list.push(Arc::downgrade(&tracked));
    Tracked(tracked)
}

/// Visits the values that are still held, and forgets the others.
fn update<T>(list: &mut Vec<Weak<Mutex<T>>>, mut change: impl FnMut(&mut T)) {
    list.retain(|own| {
        own.upgrade().map(|own| change(&mut own.lock().unwrap_or_else(PoisonError::into_inner))).is_some()
    });
}

impl Dom {
    /// Makes a live range. Its nodes must be pinned.
    pub fn track_range(&mut self, range: Range) -> Tracked<Range> {
        track(&mut self.trackers.ranges, range)
    }

    /// Makes a cursor that steps aside when its node is removed. It starts before `root`.
    pub fn track_cursor(&mut self, root: NodeId) -> Tracked<Cursor> {
        self.pin(root);
        track(&mut self.trackers.cursors, Cursor { root, node: root, is_before: true })
    }

    #[inline]
    pub(super) fn is_tracking(&self) -> bool {
        !self.trackers.ranges.is_empty() || !self.trackers.cursors.is_empty()
    }

    /// Puts each end of each live range where `moved` says, if it says anything.
    pub(super) fn move_points(&mut self, moved: impl Fn(&Dom, Point) -> Option<Point>) {
        let mut ranges = std::mem::take(&mut self.trackers.ranges);
        update(&mut ranges, |range| {
            for point in [&mut range.start, &mut range.end] {
                if let Some(new) = moved(self, *point) {
                    self.pin(new.node);
                    *point = new;
                }
            }
        });
        self.trackers.ranges = ranges;
    }

    /// Call before `count` nodes are put before `next`.
    pub(super) fn track_insertion(&mut self, parent: NodeId, next: NodeId, count: usize) {
        if self.has_point(|point| point.node == parent) {
            let index = self.index(next);
            self.move_points(|_, Point { node, offset }| {
                (node == parent && offset > index).then_some(Point { node, offset: offset + count })
            });
        }
    }

    /// Call before `removed` leaves `parent`. <https://dom.spec.whatwg.org/#live-range-pre-remove-steps>
    pub(super) fn track_removal(&mut self, parent: NodeId, removed: NodeId) {
        let is_inside = |dom: &Dom, node| dom.lineage(node).any(|above| above == removed);
        if self.has_point(|point| point.node == parent || is_inside(self, point.node)) {
            let index = self.index(removed);
            self.move_points(|dom, Point { node, offset }| match node == parent {
                true => (offset > index).then(|| Point { node, offset: offset - 1 }),
                false => is_inside(dom, node).then_some(Point { node: parent, offset: index }),
            });
        }
        self.move_cursors(parent, removed);
    }

    /// Finding a node's index takes as long as it has siblings, so this is asked first.
    fn has_point(&self, is_wanted: impl Fn(Point) -> bool) -> bool {
        let mut ranges = self.trackers.ranges.iter().filter_map(Weak::upgrade).map(|range| Tracked(range).get());
        ranges.any(|range| is_wanted(range.start) || is_wanted(range.end))
    }

    /// <https://dom.spec.whatwg.org/#nodeiterator-pre-removing-steps>
    fn move_cursors(&mut self, parent: NodeId, removed: NodeId) {
        let (mut cursors, mut reached) = (std::mem::take(&mut self.trackers.cursors), Vec::new());
        let before = LazyCell::new(|| {
            successors(self.previous_sibling(removed), |&node| self.last_child(node)).last().unwrap_or(parent)
        });
        update(&mut cursors, |cursor| {
            if !self.lineage(cursor.node).take_while(|&node| node != cursor.root).any(|node| node == removed) {
                return;
            }
            let after = self.after_subtree(removed, cursor.root).filter(|_| cursor.is_before);
            (cursor.node, cursor.is_before) = (after.unwrap_or_else(|| *before), after.is_some());
            reached.push(cursor.node);
        });
        reached.into_iter().for_each(|node| self.pin(node));
        self.trackers.cursors = cursors;
        self.trackers.ranges.retain(|range| range.strong_count() > 0);
    }
}
