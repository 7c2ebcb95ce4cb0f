//! Checkboxes and groups of radio buttons. <https://html.spec.whatwg.org/#radio-button-group>

use std::collections::HashMap;

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Dom, NodeId, Tree};

/// The groups of a tree that is not changing. They are found in one pass, when one is first asked about.
#[derive(Default)]
pub struct RadioGroups {
    searched_roots: FxHashSet<NodeId>,
    groups: Vec<Group>,
    by_member: FxHashMap<NodeId, usize>,
}

#[derive(Default)]
pub(crate) struct Group {
    pub members: Vec<NodeId>,
    pub has_checked: bool,
    pub is_required: bool,
}

impl RadioGroups {
    pub(crate) fn of(&mut self, dom: &Dom, radio: NodeId) -> &Group {
        static EMPTY: Group = Group { members: Vec::new(), has_checked: false, is_required: false };
        let root = dom.root(radio);
        if self.searched_roots.insert(root) {
            self.search(dom, root);
        }
        self.by_member.get(&radio).map_or(&EMPTY, |&group| &self.groups[group])
    }

    fn search(&mut self, dom: &Dom, root: NodeId) {
        let radios: Vec<_> = dom.subtree(root).filter(|&node| dom.control_type(node) == "radio").collect();
        let mut by_id = HashMap::new();
        if radios.iter().any(|&radio| dom.form_id(radio).is_some()) {
            for node in dom.subtree(root) {
                dom.attribute(node, &local_name!("id")).map(|id| by_id.entry(id).or_insert(node));
            }
        }
        let mut by_name = HashMap::new();
        for radio in radios {
            let form = match dom.form_id(radio) {
                Some(id) => by_id.get(id).copied().filter(|&form| dom.is(form, &local_name!("form"))),
                None => dom.form_around(radio),
            };
            let fresh = self.groups.len();
            let place = dom.group_name(radio).map_or(fresh, |name| *by_name.entry((form, name)).or_insert(fresh));
            self.groups.resize_with(fresh.max(place + 1), Group::default);
            let group = &mut self.groups[place];
            group.members.push(radio);
            group.has_checked |= dom.checkedness(radio);
            group.is_required |= dom.has_attribute(radio, &local_name!("required"));
            self.by_member.insert(radio, place);
        }
    }
}

impl Dom {
    /// Whether a checkbox or radio button is checked.
    pub fn checkedness(&self, input: NodeId) -> bool {
        let live = self.control_state(input).and_then(|state| state.checked);
        live.unwrap_or_else(|| self.has_attribute(input, &local_name!("checked")))
    }

    /// Checks or clears an input. Checking a radio button clears the rest of its group.
    pub fn set_checkedness(&mut self, input: NodeId, is_checked: bool) {
        let state = self.control_state_mut(input);
        (state.checked, state.follows_attribute) = (Some(is_checked), false);
        self.settle_radio_groups(&[input]);
    }

    /// The radio buttons of which at most one is checked, this one among them.
    pub fn radio_group(&self, radio: NodeId) -> Vec<NodeId> {
        RadioGroups::default().of(self, radio).members.clone()
    }

    /// Lets each checked radio button among `elements` clear the rest of its group. The last of a group wins.
    pub fn settle_radio_groups(&mut self, elements: &[NodeId]) {
        let mut groups = RadioGroups::default();
        for &radio in elements.iter().rev() {
            if self.control_type(radio) != "radio" || !self.checkedness(radio) || self.group_name(radio).is_none() {
                continue;
            }
            let members = &groups.of(self, radio).members;
            let rivals: Vec<_> = members.iter().filter(|&&other| other != radio && self.checkedness(other)).collect();
            rivals.into_iter().for_each(|&rival| self.mark_in_step(rival, false));
        }
    }

    /// Checks or clears a radio button or an option because of another, which leaves it as clean or dirty as it was.
    pub(super) fn mark_in_step(&mut self, element: NodeId, is_marked: bool) {
        let state = self.control_state_mut(element);
        state.follows_attribute |= state.checked.replace(is_marked).is_none();
    }

    fn group_name(&self, radio: NodeId) -> Option<&str> {
        self.attribute(radio, &local_name!("name")).filter(|name| !name.is_empty())
    }
}
