//! <https://dom.spec.whatwg.org/#interface-characterdata>

use std::iter::successors;
use std::ops::Range;

use gleaner_dom::{Dom, NodeId, Tree};

use super::arguments::{NullAsEmpty, Optional};
use super::{mixins, shadow};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    table.include("ChildNode", mixins::define_child_node);
    table.include("NonDocumentTypeChildNode", mixins::define_element_siblings);
    let mut node = table.on::<NodeId>();
    node.attribute(
        "data",
        |realm, node| Value::string(realm.dom().data(node).unwrap_or_default()),
        |realm, node, NullAsEmpty(text)| realm.edit(|dom| dom.set_data(node, &text)),
    );
    node.getter("length", |realm, node| realm.dom().length(node));
    node.method("substringData", |realm, node, (offset, count): (usize, usize)| {
        part(realm, node, offset, count).map(|part| realm.dom().substring(node, part))
    });
    node.method("appendData", |realm, node, text: String| realm.edit(|dom| dom.append_data(node, &text)));
    node.method("insertData", |realm, node, (offset, text): (usize, String)| replace(realm, node, (offset, 0, text)));
    node.method("deleteData", |realm, node, (offset, count): (usize, usize)| {
        replace(realm, node, (offset, count, String::new()))
    });
    node.method("replaceData", replace);
}

pub fn define_text(table: &mut Table) {
    define_constructor(table, Dom::create_text);
    shadow::define_slottable(table);
    let mut text = table.on::<NodeId>();
    text.method("splitText", |realm, node, offset: usize| {
        part(realm, node, offset, 0)?;
        realm.edit(|dom| dom.text(node).is_some().then(|| dom.split_text(node, offset)))
    });
    text.getter("wholeText", |realm, node| {
        let dom = realm.dom();
        let run =
            successors(Some(node), |&node| dom.previous_sibling(node)).take_while(|&node| dom.text(node).is_some());
        successors(run.last(), |&node| dom.next_sibling(node)).map_while(|node| dom.text(node)).collect::<String>()
    });
}

pub fn define_comment(table: &mut Table) {
    define_constructor(table, Dom::create_comment);
}

pub fn define_instruction(table: &mut Table) {
    table.on::<NodeId>().getter("target", |realm, node| realm.dom().instruction_target(node).map(Value::string));
}

fn define_constructor(table: &mut Table, create: fn(&mut Dom, NodeId, &str) -> NodeId) {
    table.constructor(move |realm, new_target, Optional(text): Optional<String>| {
        realm.wrap_constructed(realm.edit(|dom| create(dom, realm.document(), &text.unwrap_or_default()))?, new_target)
    });
}

fn part(realm: &Realm, node: NodeId, offset: usize, count: usize) -> Result<Range<usize>> {
    if offset > realm.dom().length(node) {
        return Err(Exception::dom(c"IndexSizeError", "The offset is past the end of the data."));
    }
    Ok(offset..offset.saturating_add(count))
}

fn replace(realm: &Realm, node: NodeId, (offset, count, text): (usize, usize, String)) -> Result<()> {
    let part = part(realm, node, offset, count)?;
    realm.edit(|dom| dom.replace_data(node, part, &text))
}
