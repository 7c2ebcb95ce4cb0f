//! `TreeWalker` and `NodeIterator`. <https://dom.spec.whatwg.org/#traversal>

use std::cell::Cell;
use std::rc::Rc;

use gleaner_dom::{Cursor, Dom, NodeId, Tracked, Tree};

use super::arguments::Optional;
use super::mixins::Step;
use super::node::node_type;
use crate::bridge::{FromJs, Table};
use crate::quickjs::{Attributes, Exception, Result, Value};
use crate::realm::Realm;

const ACCEPT: i32 = 1;
const REJECT: i32 = 2;
const SKIP: i32 = 3;

/// The filter is a property of the object, where the collector can see it.
const FILTER: &str = "filter";

/// Which way a walk runs: how it enters a node, and how it goes on to a sibling.
#[derive(Clone, Copy)]
struct Direction(Step, Step);

const FORWARD: Direction = Direction(Dom::first_child, Dom::next_sibling);
const BACKWARD: Direction = Direction(Dom::last_child, Dom::previous_sibling);

struct Position {
    root: NodeId,
    shown: i32,
    has_filter: bool,
    is_filtering: Cell<bool>,
    /// Where a walker is.
    current: Cell<NodeId>,
    /// Where an iterator is.
    cursor: Option<Tracked<Cursor>>,
}

struct Walker {
    object: Value,
    position: Rc<Position>,
}

impl FromJs for Walker {
    fn from_js(object: &Value) -> Result<Walker> {
        Ok(Walker { position: Rc::from_js(object)?, object: object.clone() })
    }
}

type Arguments = (NodeId, Optional<i32>, Option<Value>);

pub fn create_walker(realm: &Realm, arguments: Arguments) -> Result<Value> {
    create(realm, "TreeWalker", None, arguments)
}

pub fn create_iterator(realm: &Realm, arguments: Arguments) -> Result<Value> {
    let cursor = realm.tree.borrow_mut().track_cursor(arguments.0);
    create(realm, "NodeIterator", Some(cursor), arguments)
}

fn create(
    realm: &Realm,
    interface: &str,
    cursor: Option<Tracked<Cursor>>,
    (root, Optional(shown), filter): Arguments,
) -> Result<Value> {
    if filter.as_ref().is_some_and(|filter| !filter.is_object()) {
        return Err(Exception::type_error("The filter is not an object."));
    }
    let (shown, has_filter) = (shown.unwrap_or(-1), filter.is_some());
    let position = Position { root, shown, has_filter, is_filtering: false.into(), current: root.into(), cursor };
    let object = realm.instance(interface, position)?;
    object.define(FILTER, filter.unwrap_or(Value::NULL), Attributes::FIXED)?;
    Ok(object)
}

pub fn define_filter(table: &mut Table) {
    table.constants(&[("FILTER_ACCEPT", ACCEPT), ("FILTER_REJECT", REJECT), ("FILTER_SKIP", SKIP)]);
    table.constants(&[
        ("SHOW_ALL", u32::MAX),
        ("SHOW_ELEMENT", 0x1),
        ("SHOW_ATTRIBUTE", 0x2),
        ("SHOW_TEXT", 0x4),
        ("SHOW_CDATA_SECTION", 0x8),
        ("SHOW_ENTITY_REFERENCE", 0x10),
        ("SHOW_ENTITY", 0x20),
        ("SHOW_PROCESSING_INSTRUCTION", 0x40),
        ("SHOW_COMMENT", 0x80),
        ("SHOW_DOCUMENT", 0x100),
        ("SHOW_DOCUMENT_TYPE", 0x200),
        ("SHOW_DOCUMENT_FRAGMENT", 0x400),
        ("SHOW_NOTATION", 0x800),
    ]);
}

fn define_common(table: &mut Table) {
    let mut position = table.on::<Rc<Position>>();
    position.getter("root", |_, position| position.root);
    position.getter("whatToShow", |_, position| position.shown as u32 as usize);
}

pub fn define_walker(table: &mut Table) {
    define_common(table);
    table.on::<Rc<Position>>().attribute(
        "currentNode",
        |_, position| position.current.get(),
        |_, position, node: NodeId| {
            position.current.set(node);
            Ok(())
        },
    );
    let mut walker = table.on::<Walker>();
    let mut declare = |name, find: fn(&Walker, &Realm) -> Result<Option<NodeId>>| {
        walker.method(name, move |realm, walker, ()| {
            find(&walker, realm).inspect(|found| found.iter().for_each(|&found| walker.position.current.set(found)))
        });
    };
    declare("parentNode", Walker::parent);
    declare("firstChild", |walker, realm| walker.child(realm, FORWARD));
    declare("lastChild", |walker, realm| walker.child(realm, BACKWARD));
    declare("nextSibling", |walker, realm| walker.sibling(realm, FORWARD));
    declare("previousSibling", |walker, realm| walker.sibling(realm, BACKWARD));
    declare("nextNode", Walker::next);
    declare("previousNode", Walker::previous);
}

pub fn define_iterator(table: &mut Table) {
    define_common(table);
    let mut iterator = table.on::<Walker>();
    iterator.getter("referenceNode", |_, iterator| iterator.cursor().map(|cursor| cursor.get().node));
    iterator.getter("pointerBeforeReferenceNode", |_, iterator| iterator.cursor().map(|cursor| cursor.get().is_before));
    iterator.method("nextNode", |realm, iterator, ()| iterator.iterate(realm, true));
    iterator.method("previousNode", |realm, iterator, ()| iterator.iterate(realm, false));
    iterator.method("detach", |_, _, ()| ());
}

impl Walker {
    /// <https://dom.spec.whatwg.org/#concept-node-filter>
    fn filter(&self, realm: &Realm, node: NodeId) -> Result<i32> {
        if self.position.is_filtering.get() {
            return Err(Exception::dom(c"InvalidStateError", "The filter is already running."));
        }
        if self.position.shown & (1 << (node_type(&realm.dom(), node) - 1)) == 0 {
            return Ok(SKIP);
        }
        if !self.position.has_filter {
            return Ok(ACCEPT);
        }
        if realm.must_stop() {
            return Err(Exception::interruption());
        }
        let (node, filter) = (realm.wrap(node)?, self.object.get(FILTER)?);
        self.position.is_filtering.set(true);
        let function = if filter.is_function() { Ok(filter.clone()) } else { filter.get("acceptNode") };
        let call = || function?.call(&filter, &[node])?.to_i32();
        // A filter that cannot be called is an error of its own realm.
        let verdict = realm.context_of(&filter).enter(|home| match home.is_closed() {
            true => Err(Exception::type_error("The filter's window is gone.")),
            false => call(),
        });
        self.position.is_filtering.set(false);
        verdict
    }

    fn cursor(&self) -> Result<&Tracked<Cursor>> {
        self.position.cursor.as_ref().ok_or_else(|| Exception::type_error("Illegal invocation"))
    }

    fn parent(&self, realm: &Realm) -> Result<Option<NodeId>> {
        let mut node = self.position.current.get();
        while let Some(parent) = self.parent_within_root(realm, node) {
            if self.filter(realm, parent)? == ACCEPT {
                return Ok(Some(parent));
            }
            node = parent;
        }
        Ok(None)
    }

    fn parent_within_root(&self, realm: &Realm, node: NodeId) -> Option<NodeId> {
        realm.dom().parent(node).filter(|_| node != self.position.root)
    }

    fn child(&self, realm: &Realm, direction: Direction) -> Result<Option<NodeId>> {
        let current = self.position.current.get();
        let first = direction.0(&realm.dom(), current);
        self.search(realm, first, current, direction, |verdict| verdict == SKIP)
    }

    fn sibling(&self, realm: &Realm, direction: Direction) -> Result<Option<NodeId>> {
        let mut node = self.position.current.get();
        while let Some(parent) = self.parent_within_root(realm, node) {
            let first = direction.1(&realm.dom(), node);
            match self.search(realm, first, parent, direction, |verdict| verdict != REJECT)? {
                None if self.filter(realm, parent)? != ACCEPT => node = parent,
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    fn next(&self, realm: &Realm) -> Result<Option<NodeId>> {
        let first = realm.dom().following(self.position.current.get(), self.position.root);
        self.search(realm, first, self.position.root, FORWARD, |verdict| verdict != REJECT)
    }

    /// The first accepted node from `next` on, inside `bound`, under nodes whose verdicts `looks_inside` allows.
    fn search(
        &self,
        realm: &Realm,
        mut next: Option<NodeId>,
        bound: NodeId,
        Direction(enter, along): Direction,
        looks_inside: fn(i32) -> bool,
    ) -> Result<Option<NodeId>> {
        while let Some(node) = next {
            let verdict = self.filter(realm, node)?;
            if verdict == ACCEPT {
                break;
            }
            let dom = realm.dom();
            let mut inside = dom.lineage(node).take_while(|&node| node != bound && node != self.position.root);
            next = enter(&dom, node)
                .filter(|_| looks_inside(verdict))
                .or_else(|| inside.find_map(|node| along(&dom, node)));
        }
        Ok(next)
    }

    fn previous(&self, realm: &Realm) -> Result<Option<NodeId>> {
        let mut node = self.position.current.get();
        while let Some(parent) = self.parent_within_root(realm, node) {
            let mut inner = realm.dom().previous_sibling(node);
            let mut verdict = if inner.is_none() { self.filter(realm, parent)? } else { SKIP };
            node = parent;
            while let Some(deeper) = inner {
                (node, verdict) = (deeper, self.filter(realm, deeper)?);
                inner = realm.dom().last_child(node).filter(|_| verdict != REJECT);
            }
            if verdict == ACCEPT {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// <https://dom.spec.whatwg.org/#concept-nodeiterator-traverse>
    fn iterate(&self, realm: &Realm, is_forward: bool) -> Result<Option<NodeId>> {
        let (cursor, root) = (self.cursor()?, self.position.root);
        let step = |Cursor { node, is_before, .. }| {
            let dom = realm.dom();
            let deepest_last = |sibling| std::iter::successors(Some(sibling), |&node| dom.last_child(node)).last();
            match is_forward {
                _ if is_before == is_forward => Some(node),
                true => dom.following(node, root),
                false if node == root => None,
                false => dom.previous_sibling(node).map_or(dom.parent(node), deepest_last),
            }
        };
        // The filter may remove the very node that it is asked about.
        let candidate = realm.tree.borrow_mut().track_cursor(root);
        candidate.set(cursor.get());
        while let Some(node) = step(candidate.get()) {
            candidate.set(Cursor { root, node, is_before: !is_forward });
            if self.filter(realm, node)? == ACCEPT {
                cursor.set(candidate.get());
                return Ok(Some(node));
            }
        }
        Ok(None)
    }
}
