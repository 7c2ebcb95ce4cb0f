//! What all HTML elements share, and SVG and MathML elements with them. <https://html.spec.whatwg.org/#htmlelement>

use gleaner_dom::{Dom, MutationError, NodeId, Tree, local_name};

use super::{handlers, reflect_all, rendered_text};
use crate::bridge::Table;
use crate::realm::Realm;
use crate::web::cssom;
use crate::web::dom::html_name;

pub fn define(table: &mut Table) {
    table.constructor(|realm, new_target, ()| realm.construct_custom_element(new_target));
    define_foreign(table);
    cssom::define_offsets(table);
    reflect_all(table, "title lang dir accessKey contentEditable inputMode popover? hidden! inert!");
    table.in_library("html/interaction.js", &[], &["click"]);
    let mut element = table.on::<NodeId>();
    element.attribute("innerText", inner_text, |realm, element, text: Option<String>| {
        Ok(realm.edit(|dom| set_inner_text(dom, element, &text.unwrap_or_default()))??)
    });
    element.getter("isContentEditable", |realm, element| {
        let dom = realm.dom();
        let state = dom.lineage(element).find_map(|own| dom.attribute_named(own, "contenteditable"));
        state.is_some_and(|state| !state.eq_ignore_ascii_case("false"))
    });
}

pub fn define_foreign(table: &mut Table) {
    table.include("GlobalEventHandlers", handlers::define_global);
    table.include("HTMLOrSVGElement", |table| {
        reflect_all(table, "nonce autofocus! tabIndex#-1");
        table.in_library("dom/dataset.js", &["dataset"], &[]);
        table.in_library("cssom/declarations.js", &["style"], &[]);
        table.in_library("html/interaction.js", &[], &["focus", "blur"]);
    });
}

pub fn define_graphics(table: &mut Table) {
    table.in_library("cssom/geometry.js", &[], &["getBBox"]);
    table.on::<NodeId>().getter("ownerSVGElement", |realm, element| {
        let dom = realm.dom();
        dom.ancestors(element).find(|&above| dom.name(above).is_some_and(|name| name.local == local_name!("svg")))
    });
}

/// <https://html.spec.whatwg.org/#the-innertext-idl-attribute>
fn inner_text(realm: &Realm, element: NodeId) -> String {
    if cssom::is_rendered(realm, element) {
        rendered_text(realm, &*realm.dom(), element)
    } else {
        realm.dom().text_content(element)
    }
}

fn set_inner_text(dom: &mut Dom, element: NodeId, text: &str) -> Result<(), MutationError> {
    let document = dom.document_of(element);
    let fragment = dom.create_fragment(document);
    for (number, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let line_break = (number > 0).then(|| dom.create_bare_element(document, html_name(local_name!("br"))));
        let line = (!line.is_empty()).then(|| dom.create_text(document, line));
        line_break.into_iter().chain(line).try_for_each(|node| dom.insert_before(fragment, node, None))?;
    }
    dom.replace_children(element, fragment)
}
