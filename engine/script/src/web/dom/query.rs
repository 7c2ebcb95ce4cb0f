//! Finding elements by selector, name and class.

use std::cell::RefCell;
use std::rc::Rc;

use gleaner_dom::select::Selector;
use gleaner_dom::{DocumentMode, NodeId, Tree};
use rustc_hash::FxHashMap;

use super::{Collection, Source};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

const MOST_SELECTORS: usize = 2048;

/// The selectors that a page has used, parsed.
#[derive(Default)]
pub struct Selectors(RefCell<FxHashMap<String, Rc<Selector>>>);

fn selector(realm: &Realm, source: String) -> Result<Rc<Selector>> {
    let known = &realm.web.selectors.0;
    if let Some(selector) = known.borrow().get(&source) {
        return Ok(selector.clone());
    }
    let selector = Selector::parse(&source)
        .map_err(|_| Exception::dom(c"SyntaxError", &format!("'{source}' is not a valid selector.")))?;
    let mut known = known.borrow_mut();
    if known.len() >= MOST_SELECTORS {
        known.clear();
    }
    Ok(known.entry(source).or_insert(Rc::new(selector)).clone())
}

pub fn first(realm: &Realm, root: NodeId, source: String) -> Result<Option<NodeId>> {
    // In quirks mode a selector ignores the case of an id.
    if let Some(id) = sole_id(&source).filter(|_| realm.dom().mode(root) != DocumentMode::Quirks) {
        return Ok(realm.tree.borrow_mut().element_by_id(root, id));
    }
    Ok(selector(realm, source)?.select(&realm.dom(), root).until(&|| realm.must_stop()).next())
}

/// The id in a selector that is nothing else, and has no escapes.
fn sole_id(source: &str) -> Option<&str> {
    let id = source.strip_prefix('#').filter(|id| id.starts_with(|first: char| first.is_ascii_alphabetic()))?;
    id.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')).then_some(id)
}

pub fn all(realm: &Realm, root: NodeId, source: String) -> Result<Value> {
    let found = selector(realm, source)?.select(&realm.dom(), root).until(&|| realm.must_stop()).collect();
    Collection::fixed(realm, found)
}

pub fn matches(realm: &Realm, element: NodeId, source: String) -> Result<bool> {
    Ok(selector(realm, source)?.matches(&realm.dom(), element, element))
}

pub fn closest(realm: &Realm, element: NodeId, source: String) -> Result<Option<NodeId>> {
    let selector = selector(realm, source)?;
    let dom = realm.dom();
    Ok(dom.lineage(element).find(|&candidate| dom.is_element(candidate) && selector.matches(&dom, candidate, element)))
}

pub fn by_id(realm: &Realm, root: NodeId, id: String) -> Option<NodeId> {
    realm.tree.borrow_mut().element_by_id(root, &id)
}

/// What documents and elements share.
pub fn define_finders(table: &mut Table) {
    let live = |realm: &Realm, root, source| Collection::live(realm, "HTMLCollection", root, source);
    let mut root = table.on::<NodeId>();
    root.method("getElementsByTagName", move |realm, root, name: String| {
        let is_xml = realm.dom().mode(root) == DocumentMode::Xml;
        live(realm, root, if is_xml { Source::ExactTag(name) } else { Source::Tag(name) })
    });
    root.method("getElementsByClassName", move |realm, root, names: String| live(realm, root, Source::Classes(names)));
    root.method("getElementsByTagNameNS", move |realm, root, (namespace, local): (Option<String>, String)| {
        live(realm, root, Source::Namespaced(namespace.unwrap_or_default(), local))
    });
}
