//! Lists, and lists of definitions.

use std::iter::successors;

use gleaner_dom::{NodeId, Tree, local_name};

use super::{Ending, Step, Writer};
use crate::output::{Emphasis, Gap};

/// Markdown's numbers have nine digits at most.
const NUMBERS: std::ops::Range<i64> = 0..1_000_000_000;

/// A list that is open.
pub(super) struct List {
    /// The next item's number, if it has one.
    number: Option<i64>,
    step: i64,
    /// Where the output stood as the outermost list began.
    start: usize,
    /// Whether its last item is held open for a list that follows it as a sibling.
    holds_item: bool,
}

impl Writer<'_> {
    pub(super) fn list(&mut self, node: NodeId) -> Step {
        let view = self.view;
        let is_reversed = view.dom.has_attribute(node, &local_name!("reversed"));
        let items =
            || view.page.children(node).filter(|&item| view.dom.is(item, &local_name!("li")) && !view.skips(item));
        let number = view.dom.is(node, &local_name!("ol")).then(|| {
            let start = view.attribute(node, local_name!("start")).trim().parse();
            start.unwrap_or_else(|_| if is_reversed { items().count() as i64 } else { 1 })
        });
        let start = self.lists.first().map_or(self.out.position(), |outermost| outermost.start);
        self.lists.push(List { number, step: if is_reversed { -1 } else { 1 }, start, holds_item: false });
        self.out.separate(Gap::Paragraph);
        Step::Until(Ending::List)
    }

    pub(super) fn end_list(&mut self) {
        self.release_item();
        self.lists.pop();
        self.out.separate(Gap::Paragraph);
    }

    pub(super) fn item(&mut self, node: NodeId) -> Step {
        if self.is_directly_in_list() {
            self.release_item();
        }
        let Some(list) = self.lists.last_mut() else {
            self.out.open_item(None, true);
            return Step::Until(Ending::Item);
        };
        let number =
            list.number.map(|next| self.view.attribute(node, local_name!("value")).trim().parse().unwrap_or(next));
        list.number = number.map(|number| number.saturating_add(list.step));
        let number = number.filter(|number| NUMBERS.contains(number)).map(|number| number as u32);
        self.out.open_item(number, self.out.position() > list.start);
        Step::Until(Ending::Item)
    }

    pub(super) fn end_item(&mut self, node: NodeId) {
        let view = self.view;
        let mut siblings = successors(view.page.next_sibling(node), |&sibling| view.page.next_sibling(sibling));
        let next = siblings.find(|&sibling| view.dom.is_element(sibling));
        let is_before_list =
            matches!(next.and_then(|next| view.dom.tag(next)), Some(&local_name!("ul") | &local_name!("ol")));
        let is_in_list = self.is_directly_in_list();
        match self.lists.last_mut() {
            Some(list) if is_before_list && is_in_list && !list.holds_item => list.holds_item = true,
            _ => self.out.close(),
        }
    }

    fn is_directly_in_list(&self) -> bool {
        matches!(self.open.last(), Some((_, Ending::List)))
    }

    fn release_item(&mut self) {
        if let Some(list) = self.lists.last_mut().filter(|list| list.holds_item) {
            list.holds_item = false;
            self.out.close();
        }
    }

    /// A term is a line in bold, unless it is a signature that has its own marks.
    pub(super) fn term(&mut self, node: NodeId) -> Step {
        self.out.separate(Gap::Paragraph);
        self.open.push((node, Ending::Gap(Gap::Paragraph)));
        if self.view.dom.child_elements(node).next().is_some() { Step::Enter } else { self.emphasis(Emphasis::Strong) }
    }
}
