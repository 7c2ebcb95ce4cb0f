//! What HTML's elements do when they, or their attributes, come and go.

use std::cell::RefCell;

use gleaner_dom::forms::Layer;
use gleaner_dom::{Change, ChildChange, Dom, NodeId, Tree, local_name, ns};

use crate::page::Author;
use crate::quickjs::Result;
use crate::realm::Realm;

/// The open modal dialogs and popovers, the last on top.
#[derive(Default)]
pub struct TopLayer(RefCell<Vec<NodeId>>);

/// What a batch of changes leaves for elements to do.
#[derive(Default)]
pub struct ElementSteps {
    /// Radio buttons that have entered a document, checked.
    radios: Vec<NodeId>,
    /// A file of the library, its function, and the element to call it with.
    calls: Vec<(&'static str, &'static str, NodeId)>,
}

impl Realm {
    /// Runs none of the page's code.
    #[inline]
    pub fn note_for_elements(&self, change: &Change, author: Author, steps: &mut ElementSteps) {
        let mut dom = self.tree.borrow_mut();
        let earlier = steps.calls.len();
        match *change {
            Change::Connected(element) => {
                if dom.control_type(element) == "radio" && dom.checkedness(element) {
                    dom.pin(element);
                    steps.radios.push(element);
                }
                if needs_pattern_check(&dom, element) {
                    steps.calls.push(("html/validity.js", "checkPattern", element));
                }
                if dom.has_attribute(element, &local_name!("autofocus")) {
                    steps.calls.push(("html/focus.js", "offerAutofocus", element));
                }
            }
            Change::Attribute { element, ref name, old, new } if name.ns == ns!() => {
                let (file, function) = match name.local {
                    local_name!("open") if dom.is(element, &local_name!("details")) && old.xor(new).is_some() => {
                        ("html/toggling.js", "detailsToggled")
                    }
                    local_name!("popover") if dom.layer(element) == Some(Layer::Popover) => {
                        ("html/top_layer.js", "popoverChanged")
                    }
                    local_name!("pattern") | local_name!("value") | local_name!("type") | local_name!("multiple")
                        if needs_pattern_check(&dom, element) =>
                    {
                        ("html/validity.js", "checkPattern")
                    }
                    _ => return,
                };
                steps.calls.push((file, function, element));
            }
            Change::Children(ref change) => {
                if author == Author::Script {
                    settle_options(&mut dom, change);
                }
                if !change.removed.is_empty() {
                    self.drop_removed_layers(&mut dom, &change.removed);
                }
            }
            _ => {}
        }
        steps.calls[earlier..].iter().for_each(|&(.., element)| dom.pin(element));
    }

    #[inline]
    pub fn run_element_steps(&self, ElementSteps { radios, calls }: ElementSteps) -> Result<()> {
        if !radios.is_empty() {
            self.tree.borrow_mut().settle_radio_groups(&radios);
        }
        calls.into_iter().try_for_each(|(file, function, element)| self.call_with(file, function, element))
    }

    /// Tests a new value against `pattern`, so that `:invalid` knows.
    pub fn check_pattern(&self, input: NodeId) -> Result<()> {
        let is_needed = needs_pattern_check(&self.dom(), input);
        if is_needed { self.call_with("html/validity.js", "checkPattern", input) } else { Ok(()) }
    }

    fn call_with(&self, file: &'static str, function: &str, element: NodeId) -> Result<()> {
        self.in_realm_of(element, |realm| realm.call_library(file, function, &[realm.wrap(element)?]).map(drop))
    }

    pub fn top_layer(&self) -> Vec<NodeId> {
        let (dom, mut elements) = (self.dom(), self.web.top_layer.0.borrow().clone());
        elements.retain(|&element| dom.document_of(element) == self.document());
        elements
    }

    pub fn set_layer(&self, element: NodeId, layer: Option<Layer>) -> Result<()> {
        let mut elements = self.web.top_layer.0.borrow_mut();
        elements.retain(|&own| own != element);
        elements.extend(layer.map(|_| element));
        drop(elements);
        self.note_restyled(element);
        self.edit(|dom| dom.control_state_mut(element).layer = layer)
    }

    fn drop_removed_layers(&self, dom: &mut Dom, removed: &[NodeId]) {
        self.web.top_layer.0.borrow_mut().retain(|&element| {
            let stays = !std::iter::successors(Some(element), |&node| dom.parent_or_host(node))
                .any(|above| removed.contains(&above));
            if !stays {
                dom.control_state_mut(element).layer = None;
            }
            stays
        });
    }
}

fn needs_pattern_check(dom: &Dom, input: NodeId) -> bool {
    dom.is(input, &local_name!("input"))
        && (dom.has_attribute(input, &local_name!("pattern")) && !dom.value(input).is_empty()
            || dom.control_state(input).is_some_and(|state| state.misses_pattern))
}

/// <https://html.spec.whatwg.org/#selectedness-setting-algorithm>
fn settle_options(dom: &mut Dom, change: &ChildChange) {
    let select = match dom.tag(change.parent) {
        Some(&local_name!("select")) => change.parent,
        Some(&local_name!("optgroup")) if let Some(select) = dom.parent(change.parent) => select,
        _ => return,
    };
    if dom.is(select, &local_name!("select")) {
        dom.ask_for_reset(select);
        change.added.iter().rev().for_each(|&added| dom.settle_options(added));
    }
}
