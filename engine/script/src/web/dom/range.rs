//! <https://dom.spec.whatwg.org/#ranges>

use std::cmp::Ordering;
use std::rc::Rc;

use gleaner_dom::{Dom, Fate, NodeId, NodeKind, Point, Range, Tracked, Tree};

use super::markup;
use crate::bridge::{FromJs, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

type Live = Rc<Tracked<Range>>;

/// The ends of a live range or a static one.
struct Ends(Range);

impl FromJs for Ends {
    fn from_js(value: &Value) -> Result<Ends> {
        value.data::<Range>().map_or_else(|| Ok(Live::from_js(value)?.get()), |range| Ok(*range)).map(Ends)
    }
}

pub fn define_abstract(table: &mut Table) {
    let mut range = table.on::<Ends>();
    range.getter("startContainer", |_, Ends(range)| range.start.node);
    range.getter("startOffset", |_, Ends(range)| range.start.offset);
    range.getter("endContainer", |_, Ends(range)| range.end.node);
    range.getter("endOffset", |_, Ends(range)| range.end.offset);
    range.getter("collapsed", |_, Ends(range)| range.start == range.end);
}

pub fn define_static(table: &mut Table) {
    table.constructor(|realm, new_target, init: Value| {
        let point = |container, offset| {
            let (node, offset) = (init.member(container)?, init.member::<Option<usize>>(offset)?);
            Ok::<_, Exception>(Point {
                node,
                offset: offset.ok_or_else(|| Exception::type_error("An offset is missing."))?,
            })
        };
        let (end, start) = (point("endContainer", "endOffset")?, point("startContainer", "startOffset")?);
        if [start, end].iter().any(|end| matches!(realm.dom().kind(end.node), NodeKind::Doctype | NodeKind::Attribute))
        {
            return Err(wrong_type());
        }
        Value::with_data(&new_target.get("prototype")?, Rc::new(Range { start, end }), false)
    });
}

/// A range at the start of a document.
pub fn create(realm: &Realm, document: NodeId, (): ()) -> Result<Value> {
    realm.instance("Range", track(realm, Range::at(Point { node: document, offset: 0 })))
}

fn track(realm: &Realm, range: Range) -> Tracked<Range> {
    realm.tree.borrow_mut().track_range(range)
}

pub fn define(table: &mut Table) {
    table.constructor(|realm, new_target, ()| {
        let range = create(realm, realm.document(), ())?;
        range.set_prototype(&new_target.get("prototype")?).map(|()| range)
    });
    table.constants(&[("START_TO_START", 0), ("START_TO_END", 1), ("END_TO_END", 2), ("END_TO_START", 3)]);
    table.in_library("dom/selection.js", &[], &["getBoundingClientRect", "getClientRects"]);
    define_moves(table);
    define_comparisons(table);
    let mut range = table.on::<Live>();
    range.getter("commonAncestorContainer", |realm, live| {
        realm.dom().fork(live.get().start.node, live.get().end.node).map(|(common, ..)| common)
    });
    range.method("cloneRange", |realm, live, ()| realm.instance("Range", track(realm, live.get())));
    range.method("detach", |_, _, ()| ());
    range.method("toString", |realm, live, ()| {
        realm.dom().texts_in(live.get()).map(|(_, text)| text).collect::<String>()
    });
    range.method("cloneContents", |realm, live, ()| take(realm, &live, Fate::Copied));
    range.method("extractContents", |realm, live, ()| take(realm, &live, Fate::Moved));
    range.method("deleteContents", |realm, live, ()| take(realm, &live, Fate::Deleted).map(drop));
    range.method("insertNode", |realm, live, node: NodeId| -> Result<()> {
        Ok(realm.edit(|dom| dom.insert_at_start(&live, node))??)
    });
    range.method("surroundContents", surround);
    range.method("createContextualFragment", |realm, live, html: String| {
        markup::contextual_fragment(realm, live.get().start.node, &html)
    });
}

fn define_moves(table: &mut Table) {
    type Beside = fn(&Dom, NodeId) -> Option<Point>;
    type Set = fn(&Realm, &Live, Point);
    let mut range = table.on::<Live>();
    for (name, set) in [("setStart", set_start as Set), ("setEnd", set_end)] {
        range.method(name, move |realm, live, point| checked(realm, point).map(|point| set(realm, &live, point)));
    }
    let sides: [(_, Set, Beside); 4] = [
        ("setStartBefore", set_start, Dom::point_before),
        ("setStartAfter", set_start, Dom::point_after),
        ("setEndBefore", set_end, Dom::point_before),
        ("setEndAfter", set_end, Dom::point_after),
    ];
    for (name, set, beside) in sides {
        range.method(name, move |realm, live, node: NodeId| {
            let point = beside(&realm.dom(), node);
            point.map(|point| set(realm, &live, point)).ok_or_else(wrong_type)
        });
    }
    range.method("collapse", |_, live, to_start: bool| {
        live.set(Range::at(if to_start { live.get().start } else { live.get().end }));
    });
    range.method("selectNode", |realm, live, node: NodeId| {
        let range = around(&realm.dom(), node);
        range.map(|range| realm.tree.borrow_mut().set_range(&live, range)).ok_or_else(wrong_type)
    });
    range.method("selectNodeContents", |realm, live, node: NodeId| {
        let start = checked(realm, (node, 0));
        start.map(|start| live.set(Range { start, end: Point { node, offset: realm.dom().length(node) } }))
    });
}

fn define_comparisons(table: &mut Table) {
    let elsewhere = || Exception::dom(c"WrongDocumentError", "The two are not in the same tree.");
    let mut range = table.on::<Live>();
    range.method("compareBoundaryPoints", move |realm, live, (how, other): (i32, Live)| {
        let (own, other) = (live.get(), other.get());
        let (own, other) = match how as u16 {
            0 => (own.start, other.start),
            1 => (own.end, other.start),
            2 => (own.end, other.end),
            3 => (own.start, other.end),
            _ => return Err(Exception::dom(c"NotSupportedError", "This is not a way to compare ranges.")),
        };
        realm.dom().compare_points(own, other).map(|order| order as i32).ok_or_else(elsewhere)
    });
    range.method("comparePoint", move |realm, live, point| {
        place(realm, live.get(), point)?.map(|order| order as i32).ok_or_else(elsewhere)
    });
    range.method("isPointInRange", |realm, live, point| {
        place(realm, live.get(), point).map(|order| order == Some(Ordering::Equal))
    });
    range.method("intersectsNode", |realm, live, node: NodeId| {
        let (dom, range) = (realm.dom(), live.get());
        let is_before = |first, second| dom.compare_points(first, second) == Some(Ordering::Less);
        match around(&dom, node) {
            Some(own) => is_before(own.start, range.end) && is_before(range.start, own.end),
            None => dom.root(range.start.node) == node,
        }
    });
}

fn wrong_type() -> Exception {
    Exception::dom(c"InvalidNodeTypeError", "The node is of the wrong type, or has no parent.")
}

fn around(dom: &Dom, node: NodeId) -> Option<Range> {
    dom.point_before(node).map(|start| Range { start, end: Point { offset: start.offset + 1, ..start } })
}

fn checked(realm: &Realm, (node, offset): (NodeId, usize)) -> Result<Point> {
    let dom = realm.dom();
    if dom.kind(node) == NodeKind::Doctype {
        return Err(wrong_type());
    }
    if offset > 0 && offset > dom.length(node) {
        return Err(Exception::dom(c"IndexSizeError", "The offset is past the end of the node."));
    }
    Ok(Point { node, offset })
}

fn set_start(realm: &Realm, live: &Live, start: Point) {
    let (mut dom, end) = (realm.tree.borrow_mut(), live.get().end);
    let is_in_order = dom.compare_points(start, end).is_some_and(Ordering::is_le);
    dom.set_range(live, if is_in_order { Range { start, end } } else { Range::at(start) });
}

fn set_end(realm: &Realm, live: &Live, end: Point) {
    let (mut dom, start) = (realm.tree.borrow_mut(), live.get().start);
    let is_in_order = dom.compare_points(start, end).is_some_and(Ordering::is_le);
    dom.set_range(live, if is_in_order { Range { start, end } } else { Range::at(end) });
}

/// Whether a point is before the range, in it or after it. `None` if it is in another tree.
fn place(realm: &Realm, range: Range, (node, offset): (NodeId, usize)) -> Result<Option<Ordering>> {
    let dom = realm.dom();
    if dom.root(node) != dom.root(range.start.node) {
        return Ok(None);
    }
    let point = checked(realm, (node, offset))?;
    let before = dom.compare_points(point, range.start).filter(|order| order.is_lt());
    Ok(before.or_else(|| dom.compare_points(point, range.end).map(|order| order.max(Ordering::Equal))))
}

fn take(realm: &Realm, live: &Live, fate: Fate) -> Result<NodeId> {
    let fragment = realm.edit(|dom| dom.take_contents(live, fate))??;
    realm.upgrade_subtree(fragment).map(|()| fragment)
}

/// <https://dom.spec.whatwg.org/#dom-range-surroundcontents>
fn surround(realm: &Realm, live: Live, parent: NodeId) -> Result<()> {
    let dom = realm.dom();
    let ways = dom.fork(live.get().start.node, live.get().end.node).map(|(_, starts, ends)| [starts, ends].concat());
    if ways.into_iter().flatten().any(|node| dom.text(node).is_none()) {
        return Err(Exception::dom(c"InvalidStateError", "The range holds only part of a node."));
    }
    if matches!(dom.kind(parent), NodeKind::Document | NodeKind::Doctype | NodeKind::Fragment | NodeKind::ShadowRoot) {
        return Err(wrong_type());
    }
    drop(dom);
    Ok(realm.edit(|dom| dom.surround(&live, parent))??)
}

/// What `Selection` needs.
pub fn define_host(table: &mut Table) {
    table.on::<Value>().method("shownText", |realm, _, live: Live| {
        let texts: Vec<_> =
            realm.dom().texts_in(live.get()).map(|(node, text)| (realm.dom().parent(node), text)).collect();
        let is_shown = |parent: &Option<NodeId>| parent.is_some_and(|parent| crate::web::is_rendered(realm, parent));
        texts.into_iter().filter(|(parent, _)| is_shown(parent)).map(|(_, text)| text).collect::<String>()
    });
}
