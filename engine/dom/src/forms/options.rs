//! Lists of options, and which are selected. <https://html.spec.whatwg.org/#the-select-element>

use html5ever::{local_name, ns};

use super::leading_integer;
use crate::{Dom, Edge, NodeId, Tree};

impl Dom {
    /// The options of a `select` or `datalist`.
    pub fn options(&self, select: NodeId) -> impl Iterator<Item = NodeId> {
        self.subtree(select).filter(|&node| self.is(node, &local_name!("option")))
    }

    /// An option's text, without that of scripts and with its white space collapsed.
    pub fn option_text(&self, option: NodeId) -> String {
        let (mut text, mut walk) = (String::new(), self.walk(option));
        while let Some(edge) = walk.next() {
            let Edge::Open(node) = edge else { continue };
            match self.name(node) {
                Some(name) if name.local == local_name!("script") && matches!(name.ns, ns!(html) | ns!(svg)) => {
                    walk.skip_children();
                }
                _ => text.push_str(self.text(node).unwrap_or_default()),
            }
        }
        text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The options that are selected. A drop-down in which none is marked shows its first.
    pub fn selected_options(&self, select: NodeId) -> Vec<NodeId> {
        let marked = self.options(select).filter(|&option| self.is_marked_selected(option));
        if self.has_attribute(select, &local_name!("multiple")) {
            return marked.collect();
        }
        let needs_one = self.needs_selection(select);
        let first = || self.options(select).find(|&option| needs_one && !self.is_option_disabled(option));
        Vec::from_iter(marked.last().or_else(first))
    }

    /// Whether a `select` shows one option at a time.
    pub(crate) fn is_drop_down(&self, select: NodeId) -> bool {
        let rows = self.attribute(select, &local_name!("size")).and_then(leading_integer);
        !self.has_attribute(select, &local_name!("multiple")) && rows.is_none_or(|rows| rows <= 1)
    }

    /// Whether it falls back on its first option.
    pub(crate) fn needs_selection(&self, select: NodeId) -> bool {
        self.is_drop_down(select) && self.control_state(select).is_none_or(|state| state.checked != Some(false))
    }

    /// Whether an option is disabled, by itself or by its group.
    pub fn is_option_disabled(&self, option: NodeId) -> bool {
        let group = self.parent(option).filter(|&parent| self.is(parent, &local_name!("optgroup")));
        group.into_iter().chain([option]).any(|node| self.has_attribute(node, &local_name!("disabled")))
    }

    /// Whether an option is selected.
    pub fn selectedness(&self, option: NodeId) -> bool {
        let select = self.select_of(option).filter(|&select| !self.has_attribute(select, &local_name!("multiple")));
        select.map_or_else(|| self.is_marked_selected(option), |select| self.selected_options(select) == [option])
    }

    /// Selects or clears an option.
    pub fn set_selectedness(&mut self, option: NodeId, is_selected: bool) {
        let state = self.control_state_mut(option);
        (state.checked, state.follows_attribute) = (Some(is_selected), false);
        self.settle_options(option);
    }

    /// Selects one option alone, or none.
    pub fn select_index(&mut self, select: NodeId, index: Option<usize>) {
        let chosen = index.and_then(|index| self.options(select).nth(index));
        self.clear_options(select, None);
        match chosen {
            Some(option) => self.set_selectedness(option, true),
            None => self.control_state_mut(select).checked = Some(false),
        }
    }

    /// For a node in a `select` that has come or changed: a selected option in it clears the others.
    /// <https://html.spec.whatwg.org/#ask-for-a-reset>
    pub fn settle_options(&mut self, changed: NodeId) {
        let Some(select) = self.select_of(changed) else { return };
        self.ask_for_reset(select);
        let winner = self.options(changed).filter(|&option| self.is_marked_selected(option)).last();
        if winner.is_some() && self.control_type(select) == "select-one" {
            self.clear_options(select, winner);
        }
    }

    /// Lets a drop-down that a script has emptied show an option again.
    pub fn ask_for_reset(&mut self, select: NodeId) {
        if self.control_state(select).is_some_and(|state| state.checked.is_some()) {
            self.control_state_mut(select).checked = None;
        }
    }

    fn clear_options(&mut self, select: NodeId, kept: Option<NodeId>) {
        let marked: Vec<_> =
            self.options(select).filter(|&own| Some(own) != kept && self.is_marked_selected(own)).collect();
        marked.into_iter().for_each(|option| self.mark_in_step(option, false));
    }

    /// The `select` that an option is in.
    pub fn select_of(&self, option: NodeId) -> Option<NodeId> {
        let owner = self
            .ancestors(option)
            .find(|&above| matches!(self.tag(above), Some(&local_name!("select") | &local_name!("datalist"))));
        owner.filter(|&owner| self.is(owner, &local_name!("select")))
    }

    pub(crate) fn is_marked_selected(&self, option: NodeId) -> bool {
        let live = self.control_state(option).and_then(|state| state.checked);
        live.unwrap_or_else(|| self.has_attribute(option, &local_name!("selected")))
    }
}
