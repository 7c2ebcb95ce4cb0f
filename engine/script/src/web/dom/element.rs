//! <https://dom.spec.whatwg.org/#interface-element>

use gleaner_dom::{Dom, NodeId};

use super::{TokenList, aria, attributes, markup, mixins, names, query, shadow};
use crate::bridge::Table;
use crate::web::{cssom, html};

pub fn define(table: &mut Table) {
    table.include("ParentNode", mixins::define_parent_node);
    table.include("ChildNode", mixins::define_child_node);
    table.include("Finders", query::define_finders);
    table.include("NonDocumentTypeChildNode", mixins::define_element_siblings);
    table.unscopable(&["slot"]);
    names::define_parts(table, Dom::name);
    attributes::define_element(table);
    markup::define_element(table);
    shadow::define_host(table);
    cssom::define_geometry(table);
    html::reflect_all(table, "id className slot");
    aria::define(table);
    table.in_library("html/permissions.js", &[], &["requestFullscreen"]);
    TokenList::reflect(table, "classList", "class");
    TokenList::reflect(table, "part", "part");
    let mut element = table.on::<NodeId>();
    element.getter("tagName", |realm, element| names::tag_name(&realm.dom(), element));
    element.method("matches", query::matches);
    element.method("webkitMatchesSelector", query::matches);
    element.method("closest", query::closest);
    // A press ends where it began, so capturing the pointer changes nothing.
    element.method("hasPointerCapture", |_, _, ()| false);
    for name in ["setPointerCapture", "releasePointerCapture"] {
        element.method(name, |_, _, ()| ());
    }
}
