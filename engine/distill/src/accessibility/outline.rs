//! The accessibility tree, as a list in tree order.

use gleaner_dom::style::{Display, Hidden};
use gleaner_dom::{Dom, Edge, NodeId, Page, Tree};

use super::names::Name;
use super::roles::{GENERIC, Kind};
use super::{Observer, Presence};
use crate::inspect::clip;

const LONGEST_TEXT: usize = 20_000;
/// A plain element that can be clicked is named by its text, if that is as short as a label.
const LONGEST_LABEL: usize = 60;

/// The accessibility tree of a page, or of a part of it.
pub struct Outline<'a> {
    pub(super) page: &'a Page,
    pub(super) items: Vec<Item>,
    /// Whether it was stopped before the end of the page.
    pub is_cut: bool,
}

/// An element, or a run of text.
pub struct Item {
    /// `None` for text that no element holds alone.
    pub node: Option<NodeId>,
    pub depth: usize,
    pub role: &'static str,
    pub kind: Kind,
    pub name: String,
    pub states: String,
    /// What a control holds, or the text of a run.
    pub value: Option<String>,
}

impl<'a> Outline<'a> {
    /// Of `root` and all under it. With `is_safe`, text that nobody can see is left out.
    pub fn of(page: &'a Page, root: NodeId, is_safe: bool, should_stop: &dyn Fn() -> bool) -> Outline<'a> {
        let observer = Observer::new(page, is_safe);
        let mut builder = Builder {
            observer: &observer,
            items: Vec::new(),
            open: Vec::new(),
            run: Run::default(),
            chosen: Vec::new(),
        };
        let (mut walk, mut steps, mut is_cut) = (page.walk(root), 0_usize, false);
        while let Some(edge) = walk.next().filter(|_| !is_cut) {
            match edge {
                Edge::Open(node) if !builder.open(node) => walk.skip_node(),
                Edge::Open(_) => {}
                Edge::Close(node) => builder.close(node),
            }
            steps += 1;
            is_cut = steps.is_multiple_of(256) && should_stop();
        }
        builder.end_run();
        Outline { page, items: builder.items, is_cut }
    }
}

struct Builder<'a> {
    observer: &'a Observer<'a>,
    items: Vec<Item>,
    open: Vec<Open>,
    run: Run,
    /// The selected options of the last `select`, in order of their ids.
    chosen: Vec<NodeId>,
}

/// An item whose element has not ended.
struct Open {
    node: NodeId,
    place: usize,
    /// Whether its name or its value, or that of an item around it, has said what its text would.
    has_told_text: bool,
}

/// Text that no box or item has broken yet.
#[derive(Default)]
struct Run {
    text: String,
    /// Its first and last nodes that have words.
    ends: Option<(NodeId, NodeId)>,
}

impl Builder<'_> {
    /// True if the node's children are to follow.
    fn open(&mut self, node: NodeId) -> bool {
        let observer = self.observer;
        let presence = observer.presence(node);
        if let Some(text) = observer.dom.text(node) {
            self.add_text(node, text, presence);
            return false;
        }
        if presence == Presence::Absent {
            return false;
        }
        self.break_text_at(node);
        if node == Dom::DOCUMENT || presence == Presence::Ignored {
            return true;
        }
        let (role, kind) = observer.role(node);
        let is_usable = presence == Presence::Shown || self.works_unseen(node, kind);
        let item = is_usable.then(|| self.item(node, role, kind)).flatten();
        if let Some((item, has_told_text)) = item {
            self.end_run();
            let has_told_text = has_told_text || (item.kind != Kind::Area && self.has_told_text());
            self.open.push(Open { node, place: self.items.len(), has_told_text });
            self.items.push(item);
        }
        true
    }

    fn close(&mut self, node: NodeId) {
        if self.open.last().is_none_or(|open| open.node != node) {
            return self.break_text_at(node);
        }
        self.end_run();
        let Some(Open { place, .. }) = self.open.pop() else { return };
        // Its one run of text goes on its own line.
        if let [item, Item { role: GENERIC, kind: Kind::Plain, value, .. }] = &mut self.items[place..]
            && item.value.is_none()
        {
            let is_cell = matches!(item.role, "cell" | "columnheader" | "gridcell" | "rowheader");
            match value.take() {
                Some(text) if is_cell && item.name.is_empty() => item.name = text,
                text => item.value = text,
            }
            self.items.pop();
        }
        if let [Item { kind: Kind::Structure | Kind::Live, name, value: None, role, .. }] = &self.items[place..]
            && name.is_empty()
            && !matches!(*role, "cell" | "columnheader" | "gridcell" | "progressbar" | "rowheader" | "separator")
        {
            self.items.pop();
        }
    }

    /// The item of an element that has one, and whether that says what its text would.
    fn item(&mut self, element: NodeId, role: &'static str, kind: Kind) -> Option<(Item, bool)> {
        let observer = self.observer;
        let is_handle = matches!(kind, Kind::Plain | Kind::Structure) && observer.invites_action(element);
        let is_live = matches!(observer.attribute(element, "aria-live"), "assertive" | "polite");
        let kind = if is_live && matches!(kind, Kind::Plain | Kind::Structure) { Kind::Live } else { kind };
        // A picture in a control has given it its name.
        if !is_handle && (kind == Kind::Plain || (role == "img" && self.has_told_text())) {
            return None;
        }
        let (role, is_editor) = (if kind == Kind::Plain { GENERIC } else { role }, observer.is_editing_host(element));
        let mut name = observer.name(element, role, is_handle && !is_editor);
        if is_handle && name.is_content && name.text.len() > LONGEST_LABEL {
            name = Name { text: clip(&name.text, LONGEST_LABEL), is_content: false };
        }
        let tag = observer.tag(element);
        if tag == "select" {
            self.chosen = observer.dom.selected_options(element);
            self.chosen.sort_unstable();
        }
        let states = observer.states(element, role, self.chosen.binary_search(&element).is_ok());
        let value = observer.value(element, role).filter(|_| role != "listbox");
        let kind = match kind {
            _ if is_handle => Kind::Control,
            Kind::Structure if role == "group" && !name.text.is_empty() => Kind::Area,
            kind => kind,
        };
        let item = Item { node: Some(element), depth: self.open.len(), role, kind, name: name.text, states, value };
        Some((item, name.is_content || matches!(tag, "select" | "textarea")))
    }

    /// Pages put native controls out of sight behind their own drawing of them, and fade buttons in under the pointer.
    fn works_unseen(&self, element: NodeId, kind: Kind) -> bool {
        let observer = self.observer;
        let is_field = matches!(observer.tag(element), "input" | "option" | "select" | "textarea");
        let is_faded =
            observer.presence(element) == Presence::Concealed(Hidden::Opacity) && observer.role(element).0 == "button";
        let mut around = observer.page.ancestors(element).take(2);
        kind == Kind::Control
            && (is_field || is_faded)
            && around.any(|above| observer.presence(above) == Presence::Shown)
    }

    fn has_told_text(&self) -> bool {
        self.open.last().is_some_and(|open| open.has_told_text)
    }

    fn add_text(&mut self, node: NodeId, text: &str, presence: Presence) {
        if presence != Presence::Shown || self.has_told_text() {
            return;
        }
        self.run.text.push_str(text);
        if !text.trim().is_empty() {
            self.run.ends = Some((self.run.ends.map_or(node, |(first, _)| first), node));
        }
    }

    fn break_text_at(&mut self, element: NodeId) {
        match self.observer.page.style(element).display {
            Display::Block => self.end_run(),
            Display::InlineBlock => self.run.text.push(' '),
            Display::Inline if self.observer.tag(element) == "br" => self.run.text.push(' '),
            Display::Inline => {}
        }
    }

    fn end_run(&mut self) {
        let Run { text, ends } = std::mem::take(&mut self.run);
        let Some((first, last)) = ends else { return };
        let page = self.observer.page;
        let around_last: Vec<_> = page.ancestors(last).take(8).collect();
        let within_item =
            page.ancestors(first).take(8).take_while(|&above| self.open.last().is_none_or(|open| open.node != above));
        let mut holders =
            within_item.filter(|&above| !matches!(self.observer.tag(above), "" | "body" | "html" | "slot"));
        let node = holders.find(|holder| around_last.contains(holder));
        // A label's control has a line of its own.
        let is_label = page.ancestors(first).take(3).any(|above| self.observer.tag(above) == "label");
        let (name, states, value) = (String::new(), String::new(), Some(clip(&text, LONGEST_TEXT)));
        let node = node.filter(|_| !is_label);
        self.items.push(Item { node, depth: self.open.len(), role: GENERIC, kind: Kind::Plain, name, states, value });
    }
}
