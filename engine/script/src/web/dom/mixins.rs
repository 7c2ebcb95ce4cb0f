//! <https://dom.spec.whatwg.org/#interface-parentnode> and <https://dom.spec.whatwg.org/#interface-childnode>

use std::iter::successors;

use gleaner_dom::{ChildKind, Dom, MutationError, NodeId, Tree};

use super::arguments::Nullable;
use super::{Collection, Source, query};
use crate::bridge::{FromJs, Rest, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

type Moved = std::result::Result<(), MutationError>;
pub(super) type Step = fn(&Dom, NodeId) -> Option<NodeId>;

/// A node, or the text of a new one.
enum Content {
    Node(NodeId),
    Text(String),
}

impl FromJs for Content {
    fn from_js(value: &Value) -> Result<Content> {
        if value.as_handle().is_some() {
            NodeId::from_js(value).map(Content::Node)
        } else {
            value.to_text().map(Content::Text)
        }
    }
}

pub fn define_parent_node(table: &mut Table) {
    table.unscopable(&["append", "prepend", "replaceChildren"]);
    let mut parent = table.on::<NodeId>();
    parent.getter("children", |realm, node| {
        realm.same_object(node, "children", || Collection::live(realm, "HTMLCollection", node, Source::Children))
    });
    parent.getter("firstElementChild", |realm, node| realm.dom().child_elements(node).next());
    parent.getter("lastElementChild", |realm, node| {
        first_element(&realm.dom(), node, Dom::last_child, Dom::previous_sibling)
    });
    parent.getter("childElementCount", |realm, node| realm.tree.borrow_mut().count_children(node, ChildKind::Element));
    parent.method("prepend", |realm, node, Rest(contents): Rest<Content>| {
        put(realm, node, &contents, |dom, joined| dom.insert_before(node, joined, dom.first_child(node)))
    });
    parent.method("append", |realm, node, Rest(contents): Rest<Content>| {
        put(realm, node, &contents, |dom, joined| dom.insert_before(node, joined, None))
    });
    parent.method("replaceChildren", |realm, node, Rest(contents): Rest<Content>| {
        put(realm, node, &contents, |dom, joined| dom.replace_children(node, joined))
    });
    parent.method("moveBefore", |realm, node, (moved, Nullable(next)): (NodeId, _)| -> Result<()> {
        Ok(realm.edit(|dom| dom.move_before(node, moved, next))??)
    });
    parent.method("querySelector", query::first);
    parent.method("querySelectorAll", query::all);
}

pub fn define_element_siblings(table: &mut Table) {
    let mut child = table.on::<NodeId>();
    child.getter("previousElementSibling", |realm, node| {
        first_element(&realm.dom(), node, Dom::previous_sibling, Dom::previous_sibling)
    });
    child.getter("nextElementSibling", |realm, node| {
        first_element(&realm.dom(), node, Dom::next_sibling, Dom::next_sibling)
    });
}

pub fn define_child_node(table: &mut Table) {
    table.unscopable(&["after", "before", "remove", "replaceWith"]);
    let mut child = table.on::<NodeId>();
    child.method("remove", |realm, node, ()| realm.edit(|dom| dom.remove(node)));
    child.method("before", |realm, node, Rest(contents): Rest<Content>| {
        let Some((parent, previous)) = neighbour(realm, node, &contents, Dom::previous_sibling) else { return Ok(()) };
        put(realm, node, &contents, |dom, joined| {
            dom.insert_before(
                parent,
                joined,
                previous.map_or(dom.first_child(parent), |previous| dom.next_sibling(previous)),
            )
        })
    });
    child.method("after", |realm, node, Rest(contents): Rest<Content>| {
        let Some((parent, next)) = neighbour(realm, node, &contents, Dom::next_sibling) else { return Ok(()) };
        put(realm, node, &contents, |dom, joined| dom.insert_before(parent, joined, next))
    });
    child.method("replaceWith", |realm, node, Rest(contents): Rest<Content>| {
        let Some((parent, next)) = neighbour(realm, node, &contents, Dom::next_sibling) else { return Ok(()) };
        put(realm, node, &contents, |dom, joined| match dom.parent(node) == Some(parent) {
            true => dom.replace_child(parent, joined, node),
            false => dom.insert_before(parent, joined, next),
        })
    });
}

fn first_element(dom: &Dom, node: NodeId, start: Step, step: Step) -> Option<NodeId> {
    successors(start(dom, node), |&node| step(dom, node)).find(|&node| dom.is_element(node))
}

/// The node's parent, and its nearest sibling on one side that is not about to move.
fn neighbour(realm: &Realm, node: NodeId, moving: &[Content], step: Step) -> Option<(NodeId, Option<NodeId>)> {
    let dom = realm.dom();
    let stays =
        |sibling: &NodeId| !moving.iter().any(|content| matches!(content, Content::Node(own) if own == sibling));
    Some((dom.parent(node)?, successors(step(&dom, node), |&node| step(&dom, node)).find(stays)))
}

/// Joins the contents into one node of the document of `near`, and has `place` put it.
fn put(realm: &Realm, near: NodeId, contents: &[Content], place: impl FnOnce(&mut Dom, NodeId) -> Moved) -> Result<()> {
    realm.charge_tree(
        contents.iter().map(|content| if let Content::Text(text) = content { text.len() } else { 0 }).sum(),
    )?;
    Ok(realm.edit(|dom| {
        let document = dom.document_of(near);
        let node_for = |dom: &mut Dom, content: &Content| match content {
            Content::Node(node) => *node,
            Content::Text(text) => dom.create_text(document, text),
        };
        if let [only] = contents {
            let node = node_for(dom, only);
            return place(dom, node);
        }
        let fragment = dom.create_fragment(document);
        for content in contents {
            let node = node_for(dom, content);
            dom.insert_before(fragment, node, None)?;
        }
        place(dom, fragment)
    })??)
}
