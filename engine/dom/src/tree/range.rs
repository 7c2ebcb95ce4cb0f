//! Stretches of the tree. <https://dom.spec.whatwg.org/#ranges>

use std::cmp::Ordering;
use std::iter::successors;

use super::{Dom, MutationError, NodeId, NodeKind, Tracked, Tree};

/// A place between two children of a node, or two units of its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Point {
    pub node: NodeId,
    pub offset: usize,
}

/// Two points of one tree, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Range {
    pub start: Point,
    pub end: Point,
}

impl Range {
    /// The empty range at a point.
    pub fn at(point: Point) -> Range {
        Range { start: point, end: point }
    }
}

/// What becomes of the contents of a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// They stay, and the fragment gets copies.
    Copied,
    /// They go to the fragment.
    Moved,
    /// They go nowhere, and the fragment stays empty.
    Deleted,
}

impl Dom {
    /// How many siblings come before the node.
    pub fn index(&self, node: NodeId) -> usize {
        successors(self.previous_sibling(node), |&own| self.previous_sibling(own)).count()
    }

    /// The point just before a node that has a parent.
    pub fn point_before(&self, node: NodeId) -> Option<Point> {
        Some(Point { node: self.parent(node)?, offset: self.index(node) })
    }

    /// The point just after a node that has a parent.
    pub fn point_after(&self, node: NodeId) -> Option<Point> {
        self.point_before(node).map(|point| Point { offset: point.offset + 1, ..point })
    }

    /// The deepest node that holds both, and the ways down from it to each. `None` if they are in different trees.
    pub fn fork(&self, first: NodeId, second: NodeId) -> Option<(NodeId, Vec<NodeId>, Vec<NodeId>)> {
        let [mut firsts, mut seconds] = [first, second].map(|node| self.lineage(node).collect::<Vec<_>>());
        let mut common = None;
        while firsts.last().is_some() && firsts.last() == seconds.last() {
            common = firsts.pop().and(seconds.pop());
        }
        firsts.reverse();
        seconds.reverse();
        Some((common?, firsts, seconds))
    }

    /// `None` if they are in different trees. <https://dom.spec.whatwg.org/#concept-range-bp-position>
    pub fn compare_points(&self, first: Point, second: Point) -> Option<Ordering> {
        if first.node == second.node {
            return Some(first.offset.cmp(&second.offset));
        }
        let (_, firsts, seconds) = self.fork(first.node, second.node)?;
        // What is inside a child lies between that child's offset and the next.
        let place = |way: &[NodeId], offset| way.first().map_or((offset, false), |&child| (self.index(child), true));
        Some(place(&firsts, first.offset).cmp(&place(&seconds, second.offset)))
    }

    /// Moves a live range.
    pub fn set_range(&mut self, live: &Tracked<Range>, range: Range) {
        self.pin(range.start.node);
        self.pin(range.end.node);
        live.set(range);
    }

    /// The first node in tree order that begins at or after the point.
    fn node_from(&self, point: Point) -> Option<NodeId> {
        self.children(point.node).nth(point.offset).or_else(|| self.after_subtree(point.node, self.root(point.node)))
    }

    /// Each text node that the range touches, with the part of it that is inside.
    pub fn texts_in(&self, Range { start, end }: Range) -> impl Iterator<Item = (NodeId, String)> {
        let first = if self.data(start.node).is_some() { Some(start.node) } else { self.node_from(start) };
        let (root, beyond) = (self.root(start.node), self.node_from(end));
        let nodes = successors(first, move |&node| self.following(node, root));
        nodes.take_while(move |&node| Some(node) != beyond).filter(|&node| self.text(node).is_some()).map(move |node| {
            let from = if node == start.node { start.offset } else { 0 };
            (node, self.substring(node, from..if node == end.node { end.offset } else { usize::MAX }))
        })
    }

    /// Gives a new fragment. <https://dom.spec.whatwg.org/#concept-range-extract>
    pub fn take_contents(&mut self, live: &Tracked<Range>, fate: Fate) -> Result<NodeId, MutationError> {
        let Range { start, end } = live.get();
        let fragment = self.create_fragment(self.document_of(start.node));
        let Some((common, starts, ends)) = self.fork(start.node, end.node).filter(|_| start != end) else {
            return Ok(fragment);
        };
        if self.data(common).is_some() {
            let shell = self.add_shell(common, fragment, fate);
            self.take_data(common, start.offset..end.offset, shell, fate);
            return Ok(fragment);
        }
        let whole =
            self.children_between(common, self.first_after(start, starts.first()), self.limit(end, ends.first()));
        if fate != Fate::Deleted && whole.iter().any(|&node| self.kind(node) == NodeKind::Doctype) {
            return Err(MutationError::Hierarchy("A fragment cannot hold a doctype."));
        }
        let gap = starts.first().and_then(|&child| self.point_after(child)).unwrap_or(start);
        let mut shells = vec![fragment];
        for (depth, &node) in starts.iter().enumerate() {
            shells.push(self.add_shell(node, shells[depth], fate));
        }
        for (depth, &node) in starts.iter().enumerate().rev() {
            self.take_data(node, start.offset..usize::MAX, shells[depth + 1], fate);
            let later = self.children_between(node, self.first_after(start, starts.get(depth + 1)), None);
            self.take_nodes(later, shells[depth + 1], fate);
        }
        self.take_nodes(whole, fragment, fate);
        let mut shell = fragment;
        for (depth, &node) in ends.iter().enumerate() {
            shell = self.add_shell(node, shell, fate);
            self.take_data(node, 0..end.offset, shell, fate);
            let earlier = self.children_between(node, self.first_child(node), self.limit(end, ends.get(depth + 1)));
            self.take_nodes(earlier, shell, fate);
        }
        if fate != Fate::Copied {
            self.set_range(live, Range::at(gap));
        }
        Ok(fragment)
    }

    /// The first child that is wholly after `start`, given the child on the way down to it, if there is one.
    fn first_after(&self, start: Point, way: Option<&NodeId>) -> Option<NodeId> {
        way.map_or_else(|| self.children(start.node).nth(start.offset), |&child| self.next_sibling(child))
    }

    /// The first child that is not wholly before `end`.
    fn limit(&self, end: Point, way: Option<&NodeId>) -> Option<NodeId> {
        way.copied().or_else(|| self.children(end.node).nth(end.offset))
    }

    fn children_between(&self, parent: NodeId, first: Option<NodeId>, limit: Option<NodeId>) -> Vec<NodeId> {
        let from_first = self.children(parent).skip_while(|&child| Some(child) != first);
        from_first.take_while(|&child| Some(child) != limit).collect()
    }

    /// Adds the childless copy that stands for a node that is only partly in the range.
    fn add_shell(&mut self, node: NodeId, parent: NodeId, fate: Fate) -> NodeId {
        if fate == Fate::Deleted {
            return parent;
        }
        let shell = self.clone_node(node, self.document_of(node), false);
        self.insert(parent, shell, None);
        shell
    }

    fn take_data(&mut self, node: NodeId, part: std::ops::Range<usize>, shell: NodeId, fate: Fate) {
        if self.data(node).is_some() {
            self.set_data(shell, &self.substring(node, part.clone()));
            if fate != Fate::Copied {
                self.replace_data(node, part, "");
            }
        }
    }

    fn take_nodes(&mut self, nodes: Vec<NodeId>, shell: NodeId, fate: Fate) {
        for node in nodes {
            match fate {
                Fate::Copied => {
                    let copy = self.clone_node(node, self.document_of(node), true);
                    self.insert(shell, copy, None);
                }
                Fate::Moved => self.insert(shell, node, None),
                Fate::Deleted => self.remove(node),
            }
        }
    }

    /// <https://dom.spec.whatwg.org/#concept-range-insert>
    pub fn insert_at_start(&mut self, live: &Tracked<Range>, node: NodeId) -> Result<(), MutationError> {
        let start = live.get().start;
        let is_in_text = self.text(start.node).is_some();
        let parent = if is_in_text { self.parent(start.node) } else { Some(start.node) };
        let parent =
            parent.filter(|_| start.node != node).ok_or(MutationError::Hierarchy("The node cannot go there."))?;
        let mut next = if is_in_text { Some(start.node) } else { self.children(parent).nth(start.offset) };
        self.check_insertion(parent, node, next, false)?;
        if is_in_text {
            next = Some(self.split_text(start.node, start.offset));
        }
        if next == Some(node) {
            next = self.next_sibling(node);
        }
        self.insert(parent, node, next);
        let range = live.get();
        if range.start == range.end {
            let offset = next.map_or_else(|| self.length(parent), |next| self.index(next));
            self.set_range(live, Range { end: Point { node: parent, offset }, ..range });
        }
        Ok(())
    }

    /// Moves the range's contents into `parent`, which takes their place.
    /// <https://dom.spec.whatwg.org/#dom-range-surroundcontents>
    pub fn surround(&mut self, live: &Tracked<Range>, parent: NodeId) -> Result<(), MutationError> {
        let contents = self.take_contents(live, Fate::Moved)?;
        self.replace_all(parent, None);
        self.insert_at_start(live, parent)?;
        self.insert_before(parent, contents, None)?;
        if let Some((start, end)) = self.point_before(parent).zip(self.point_after(parent)) {
            self.set_range(live, Range { start, end });
        }
        Ok(())
    }
}
