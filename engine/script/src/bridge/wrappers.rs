//! The one object that stands for each node. It is made on first touch, in the realm of the node's document, and held for
//! the page's life.

use std::cell::RefCell;

use gleaner_dom::NodeId;
use rustc_hash::FxHashMap;

use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web;

#[derive(Default)]
pub(super) struct Wrappers {
    by_node: RefCell<Vec<Option<Value>>>,
    same_objects: RefCell<FxHashMap<(NodeId, &'static str), Value>>,
}

impl Realm {
    #[inline]
    pub fn wrap(&self, node: NodeId) -> Result<Value> {
        self.wrapper(node).map_or_else(|| self.in_realm_of(node, |realm| realm.first_wrap(node)), Ok)
    }

    /// The node's wrapper, if a script has ever touched it.
    #[inline]
    pub fn wrapper(&self, node: NodeId) -> Option<Value> {
        self.bridge.wrappers.by_node.borrow().get(node.index())?.clone()
    }

    /// Wraps a new node that a subclass may have constructed.
    pub fn wrap_constructed(&self, node: NodeId, new_target: &Value) -> Result<Value> {
        let wrapper = self.wrap(node)?;
        wrapper.set_prototype(&new_target.get("prototype")?)?;
        Ok(wrapper)
    }

    /// The value of an attribute that always returns the same object, such as `classList`.
    pub fn same_object(&self, node: NodeId, name: &'static str, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let objects = &self.bridge.wrappers.same_objects;
        if let Some(object) = objects.borrow().get(&(node, name)) {
            return Ok(object.clone());
        }
        let object = make()?;
        objects.borrow_mut().insert((node, name), object.clone());
        Ok(object)
    }

    fn first_wrap(&self, node: NodeId) -> Result<Value> {
        self.pin(node);
        let interface = web::interface_of(&self.dom(), node);
        let wrapper = Value::handle(&self.prototype(interface)?, node.index(), web::has_named_properties(interface))?;
        let mut by_node = self.bridge.wrappers.by_node.borrow_mut();
        if by_node.len() <= node.index() {
            by_node.resize_with(node.index() + 1, || None);
        }
        Ok(by_node[node.index()].get_or_insert(wrapper).clone())
    }
}
