//! Tells form-associated custom elements of their form, and of being disabled.
//! <https://html.spec.whatwg.org/#form-associated-custom-element>

use std::cell::{Cell, RefCell};

use gleaner_dom::{Change, NodeId, Tree, local_name};
use rustc_hash::FxHashMap;

use crate::bridge::IntoJs;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

#[derive(Default)]
pub struct Associations {
    /// Whether any window has defined such an element.
    pub(super) are_in_use: Cell<bool>,
    /// What each was last told: its form, and whether it is disabled.
    told: RefCell<FxHashMap<NodeId, (Option<NodeId>, bool)>>,
}

impl Realm {
    /// Adds the elements that a change may concern.
    #[inline]
    pub fn note_for_associations(&self, change: &Change, concerned: &mut Vec<NodeId>) {
        if !self.web.associations.are_in_use.get() {
            return;
        }
        let dom = self.dom();
        let is_named_form = |node| dom.is(node, &local_name!("form")) && dom.has_attribute(node, &local_name!("id"));
        let mut search = |root| concerned.extend(dom.subtree(root).filter(|&node| dom.is_form_associated(node)));
        match change {
            Change::Attribute { element, name, .. } => match name.local {
                local_name!("form") | local_name!("disabled") => search(*element),
                local_name!("id") if dom.is(*element, &local_name!("form")) => search(dom.root(*element)),
                _ => {}
            },
            Change::Children(change) => {
                for &moved in change.added.iter().chain(&change.removed) {
                    search(moved);
                    if dom.is_connected(change.parent) && dom.subtree(moved).any(is_named_form) {
                        search(dom.root(change.parent));
                    }
                }
            }
            _ => {}
        }
    }

    /// Calls the element's callbacks for what has changed since it was last told.
    pub fn update_association(&self, element: NodeId) -> Result<()> {
        let dom = self.dom();
        if !dom.is_form_associated(element) || !dom.is_defined(element) {
            return Ok(());
        }
        let (form, is_disabled) = (dom.form_owner(element), dom.is_disabled(element));
        drop(dom);
        let told = self.web.associations.told.borrow_mut().insert(element, (form, is_disabled));
        let (old_form, was_disabled) = told.unwrap_or_default();
        if form != old_form {
            self.react(element, "formAssociatedCallback", vec![form.into_js(self)?])?;
        }
        if is_disabled != was_disabled {
            self.react(element, "formDisabledCallback", vec![Value::boolean(is_disabled)])?;
        }
        Ok(())
    }
}
