//! The objects that have indexes, and maybe names, which only reflect the tree.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::all::All;
use super::attributes::AttributeMap;
use super::{Collection, TokenList};
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;

pub enum List {
    Nodes(Rc<Collection>),
    Tokens(Rc<TokenList>),
    Attributes(Rc<AttributeMap>),
    All(Rc<All>),
}

impl List {
    #[inline]
    pub fn of(object: &Value) -> Option<List> {
        (object.data().map(List::Nodes))
            .or_else(|| object.data().map(List::Tokens))
            .or_else(|| object.data().map(List::Attributes))
            .or_else(|| object.data().map(List::All))
    }

    #[inline]
    pub fn property(&self, realm: &Realm, key: Key) -> Result<Option<Value>> {
        let node = match (self, key) {
            (List::Nodes(nodes), key) => nodes.property(realm, key),
            (List::Attributes(map), key) => map.property(realm, key),
            (List::All(all), key) => return all.property(realm, key),
            (List::Tokens(list), Key::Index(index)) => {
                return list.tokens(realm).get(index).map(|token| Value::string(token)).transpose();
            }
            (List::Tokens(_), Key::Name(_)) => None,
        };
        node.map(|node| realm.wrap(node)).transpose()
    }

    pub fn length(&self, realm: &Realm) -> usize {
        match self {
            List::Nodes(nodes) => nodes.length(realm),
            List::Tokens(list) => list.tokens(realm).len(),
            List::Attributes(map) => map.length(realm),
            List::All(all) => all.elements.nodes(realm).len(),
        }
    }

    pub fn names(&self, realm: &Realm) -> Vec<String> {
        let mut names = match self {
            List::Nodes(nodes) => nodes.names(realm),
            List::Tokens(_) => Vec::new(),
            List::Attributes(map) => map.names(realm),
            List::All(all) => all.elements.names(realm),
        };
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        names
    }
}
