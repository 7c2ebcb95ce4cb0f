//! <https://html.spec.whatwg.org/#tables>

use gleaner_dom::{Dom, LocalName, NodeId, Tree, local_name};

use crate::bridge::Table;
use crate::web::dom::Collection;

const FILE: &str = "html/tables.js";

/// Adds what the element with these tags has, if it is part of a table.
pub fn define(table: &mut Table, tags: &str) {
    match tags {
        "table" => {
            Collection::declare(table, "rows", rows);
            Collection::declare(table, "tBodies", |dom, table| children(dom, table, local_name!("tbody")).collect());
            for (name, tag) in [("caption", "caption"), ("tHead", "thead"), ("tFoot", "tfoot")] {
                table.on::<NodeId>().getter(name, move |realm, table| children(&realm.dom(), table, tag.into()).next());
            }
            table.in_library(
                FILE,
                &[],
                &["insertRow", "deleteRow", "createCaption", "createTHead", "createTBody", "createTFoot"],
            );
        }
        "thead tbody tfoot" => {
            Collection::declare(table, "rows", rows);
            table.in_library(FILE, &[], &["insertRow", "deleteRow"]);
        }
        "tr" => {
            Collection::declare(table, "cells", cells);
            table.in_library(FILE, &["rowIndex", "sectionRowIndex"], &["insertCell", "deleteCell"]);
        }
        "td th" => table.in_library(FILE, &["cellIndex"], &[]),
        _ => {}
    }
}

fn children(dom: &Dom, parent: NodeId, tag: LocalName) -> impl Iterator<Item = NodeId> {
    dom.children(parent).filter(move |&child| dom.is(child, &tag))
}

/// The head's rows, then the bodies' and the table's own, then the foot's.
fn rows(dom: &Dom, table: NodeId) -> Vec<NodeId> {
    let rows_of = |section| children(dom, section, local_name!("tr"));
    let middle = dom.children(table).flat_map(|child| match dom.tag(child) {
        Some(&local_name!("tr")) => vec![child],
        Some(&local_name!("tbody")) => rows_of(child).collect(),
        _ => Vec::new(),
    });
    let [head, foot] =
        [local_name!("thead"), local_name!("tfoot")].map(|tag| children(dom, table, tag).flat_map(rows_of));
    head.chain(middle).chain(foot).collect()
}

fn cells(dom: &Dom, row: NodeId) -> Vec<NodeId> {
    dom.children(row).filter(|&child| matches!(dom.tag(child), Some(&local_name!("td") | &local_name!("th")))).collect()
}
