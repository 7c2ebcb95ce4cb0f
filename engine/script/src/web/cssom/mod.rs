//! <https://drafts.csswg.org/cssom/> and <https://drafts.csswg.org/cssom-view/>

mod cascade;
mod geometry;

use std::rc::Rc;
use std::sync::Arc;

pub use cascade::{Cascade, displays, is_rendered, is_visible};
pub use geometry::{define_geometry, define_offsets, window_geometry};
use gleaner_dom::{NodeId, style};

use crate::bridge::{Global, Table};
use crate::quickjs::Value;

pub const GLOBALS: &[Global] = &[
    Global::Library("cssom/declarations.js", &["CSSStyleDeclaration", "getComputedStyle"]),
    Global::Library("cssom/geometry.js", &["DOMRect", "DOMRectReadOnly"]),
    Global::Library("cssom/observers.js", &["IntersectionObserver", "IntersectionObserverEntry", "ResizeObserver"]),
    Global::Library("cssom/sheets.js", &["CSSRule", "CSSStyleSheet", "StyleSheet"]),
    Global::Library("cssom/view.js", &["CSS", "MediaQueryList", "Screen", "matchMedia", "screen"]),
];

/// The library's way to the CSS parser and the cascade.
pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("mediaMatches", |_, _, query: String| style::media_matches(&query));
    host.method("supports", |_, _, condition: String| style::supports(&condition));
    host.method("splitRules", |_, _, css: String| {
        style::split_rules(&css).into_iter().map(str::to_owned).collect::<Vec<_>>()
    });
    host.method("splitDeclarations", |_, _, css: String| {
        let declarations = style::split_declarations(&css).into_iter();
        declarations.map(|own| (own.name, (own.value.to_owned(), own.is_important))).collect::<Vec<_>>()
    });
    host.method("computedKeyword", |realm, _, (element, property): (NodeId, String)| {
        cascade::keyword(realm, element, &property)
    });
    host.method("size", |realm, _, element: NodeId| geometry::size(realm, element));
    host.method("sheetText", |_, _, css: String| Value::with_data(&Value::NULL, Rc::new(Arc::<str>::from(css)), false));
    host.method("setSheets", |realm, _, (owner, sheets): (NodeId, Vec<Rc<Arc<str>>>)| {
        realm.edit(|dom| dom.set_scripted_sheets(owner, Some(sheets.iter().map(|sheet| Arc::clone(sheet)).collect())))
    });
}
