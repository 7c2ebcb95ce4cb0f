//! <https://dom.spec.whatwg.org/#interface-characterdata>

use std::iter::successors;
use std::ops::Range;

use gleaner_dom::{NodeId, Tree};

use super::{mixins, shadow};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    table.include("ChildNode", mixins::define_child_node);
    let mut node = table.on::<NodeId>();
    node.attribute(
        "data",
        |realm, node| Value::string(realm.dom().data(node).unwrap_or_default()),
        |realm, node, text: Option<String>| realm.edit(|dom| dom.set_data(node, &text.unwrap_or_default())),
    );
    node.getter("length", |realm, node| realm.dom().data(node).unwrap_or_default().encode_utf16().count());
    node.method("substringData", |realm, node, (offset, count): (usize, usize)| {
        units(realm, node, offset, count).map(|(units, range)| String::from_utf16_lossy(&units[range]))
    });
    node.method("appendData", |realm, node, text: String| {
        realm.edit(|dom| dom.set_data(node, &[dom.data(node).unwrap_or_default(), &text].concat()))
    });
    node.method("insertData", |realm, node, (offset, text): (usize, String)| replace(realm, node, (offset, 0, text)));
    node.method("deleteData", |realm, node, (offset, count): (usize, usize)| {
        replace(realm, node, (offset, count, String::new()))
    });
    node.method("replaceData", replace);
}

pub fn define_text(table: &mut Table) {
    table.constructor(|realm, new_target, text: Option<String>| {
        realm.wrap_constructed(
            realm.edit(|dom| dom.create_text(realm.document(), &text.unwrap_or_default()))?,
            new_target,
        )
    });
    shadow::define_slottable(table);
    let mut text = table.on::<NodeId>();
    text.method("splitText", split);
    text.getter("wholeText", |realm, node| {
        let dom = realm.dom();
        let run =
            successors(Some(node), |&node| dom.previous_sibling(node)).take_while(|&node| dom.text(node).is_some());
        successors(run.last(), |&node| dom.next_sibling(node)).map_while(|node| dom.text(node)).collect::<String>()
    });
}

pub fn define_comment(table: &mut Table) {
    table.constructor(|realm, new_target, text: Option<String>| {
        realm.wrap_constructed(
            realm.edit(|dom| dom.create_comment(realm.document(), &text.unwrap_or_default()))?,
            new_target,
        )
    });
}

pub fn define_instruction(table: &mut Table) {
    table.on::<NodeId>().getter("target", |realm, node| realm.dom().instruction_target(node).map(Value::string));
}

/// The node's data in the UTF-16 units that scripts count in, and the part that `offset` and `count` mean.
fn units(realm: &Realm, node: NodeId, offset: usize, count: usize) -> Result<(Vec<u16>, Range<usize>)> {
    let units: Vec<_> = realm.dom().data(node).unwrap_or_default().encode_utf16().collect();
    if offset > units.len() {
        return Err(Exception::dom(c"IndexSizeError", "The offset is past the end of the data."));
    }
    let end = units.len().min(offset.saturating_add(count));
    Ok((units, offset..end))
}

/// <https://dom.spec.whatwg.org/#concept-cd-replace>
fn replace(realm: &Realm, node: NodeId, (offset, count, text): (usize, usize, String)) -> Result<()> {
    let (mut units, range) = units(realm, node, offset, count)?;
    units.splice(range, text.encode_utf16());
    realm.edit(|dom| dom.set_data(node, &String::from_utf16_lossy(&units)))
}

/// <https://dom.spec.whatwg.org/#concept-text-split>
fn split(realm: &Realm, node: NodeId, offset: usize) -> Result<NodeId> {
    let (units, _) = units(realm, node, offset, 0)?;
    realm
        .edit(|dom| {
            let rest = dom.create_text(dom.document_of(node), &String::from_utf16_lossy(&units[offset..]));
            dom.pin(rest);
            dom.set_data(node, &String::from_utf16_lossy(&units[..offset]));
            dom.parent(node)
                .map_or(Ok(()), |parent| dom.insert_before(parent, rest, dom.next_sibling(node)))
                .map(|()| rest)
        })?
        .map_err(Exception::from)
}
