//! <https://drafts.csswg.org/cssom/> and <https://drafts.csswg.org/cssom-view/>

mod cascade;
mod geometry;
mod rendering;

use std::rc::Rc;
use std::sync::Arc;

pub use cascade::{Cascade, is_rendered, is_visible, live};
pub use geometry::{define_geometry, define_offsets, window_geometry};
use gleaner_dom::style::{self, Declarations};
use gleaner_dom::{NodeId, local_name};
pub use rendering::Rendering;
use url::Url;

use crate::bridge::{Global, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web::dom::plain_name;

#[rustfmt::skip]
pub const GLOBALS: &[Global] = &[
    Global::Library("cssom/animations.js", &["Animation", "CSSAnimation", "CSSTransition"]),
    Global::Library("cssom/declarations.js", &["CSSStyleDeclaration", "getComputedStyle"]),
    Global::Library("cssom/effects.js", &["AnimationEffect", "AnimationTimeline", "DocumentTimeline", "KeyframeEffect"]),
    Global::Library("cssom/fonts.js", &["FontFace", "FontFaceSet"]),
    Global::Library("cssom/geometry.js", &["DOMRect", "DOMRectList", "DOMRectReadOnly"]),
    Global::Library("cssom/matrix.js", &["DOMMatrix", "DOMMatrixReadOnly", "DOMPoint", "DOMPointReadOnly", "WebKitCSSMatrix"]),
    Global::Library("cssom/observers.js", &[
        "IntersectionObserver", "IntersectionObserverEntry", "ResizeObserver", "ResizeObserverEntry",
    ]),
    Global::Library("cssom/rules.js", &[
        "CSSConditionRule", "CSSContainerRule", "CSSFontFaceRule", "CSSGroupingRule", "CSSImportRule", "CSSKeyframeRule",
        "CSSKeyframesRule", "CSSLayerBlockRule", "CSSLayerStatementRule", "CSSMediaRule", "CSSNamespaceRule",
        "CSSPageRule", "CSSRule", "CSSRuleList", "CSSStyleRule", "CSSSupportsRule", "MediaList",
    ]),
    Global::Library("cssom/sheets.js", &["CSSStyleSheet", "StyleSheet", "StyleSheetList"]),
    Global::Library("cssom/view.js", &["CSS", "MediaQueryList", "Screen", "VisualViewport", "matchMedia", "screen", "visualViewport"]),
];

/// The library's way to the CSS parser and the cascade.
pub fn define_host(table: &mut Table) {
    define_text(table);
    rendering::define_host(table);
    let mut host = table.on::<Value>();
    host.method("setStyle", |realm, _, arguments| set_style(realm, arguments));
    host.method("computedValue", |realm, _, (element, property, is_after): (NodeId, String, Option<bool>)| {
        cascade::current_style(realm, element, |live, dom| live.value(dom, element, is_after, &property))
    });
    host.method("size", |realm, _, (element, is_inner): (NodeId, bool)| {
        let size = geometry::size(realm, element);
        size.map(|size| Vec::from(if is_inner { size.content_box } else { size.border_box }.map(f64::from)))
    });
    host.method("linkedText", |realm, _, url: Url| cascade::linked_text(realm, &url));
    host.method("sheetText", |_, _, css: String| Value::with_data(&Value::NULL, Rc::new(Arc::<str>::from(css)), false));
    host.method("holdBackSheets", |realm, _, ()| realm.web.cascade.is_behind.set(true));
    host.method("setSheets", |realm, _, (owner, sheets): (NodeId, Vec<Rc<Arc<str>>>)| {
        realm.edit(|dom| dom.set_scripted_sheets(owner, Some(sheets.iter().map(|sheet| Arc::clone(sheet)).collect())))
    });
}

fn define_text(table: &mut Table) {
    let owned = |texts: Vec<&str>| texts.into_iter().map(str::to_owned).collect::<Vec<_>>();
    let mut host = table.on::<Value>();
    host.method("mediaMatches", |realm, _, query: String| style::media_matches(&query, realm.dom().viewport()));
    host.method("supports", |_, _, condition: String| style::supports(&condition));
    host.method("longhands", |_, _, ()| style::longhand_names());
    host.method("splitRules", move |_, _, css: String| owned(style::split_rules(&css)));
    host.method("splitBody", move |_, _, css: String| {
        let (declarations, rules) = style::split_body(&css);
        (declarations, owned(rules))
    });
    host.method("blockText", |_, _, css: String| Declarations::parse(&css).to_string());
    host.method("blockNames", move |_, _, css: String| owned(Declarations::parse(&css).names().collect()));
    host.method("blockGet", |_, _, (css, name): (String, String)| Declarations::parse(&css).get(&name));
    host.method("blockSet", |_, _, (css, name, value, is_important): (String, String, String, bool)| {
        edited(&css, &name, &value, is_important)
    });
    host.method("transformMatrix", |_, _, value: String| {
        style::transform_matrix(&value, [0.0; 2]).map(|matrix| Vec::from(matrix.map(f64::from)))
    });
}

/// The block with a property set or removed, unless that changes nothing.
fn edited(css: &str, name: &str, value: &str, is_important: bool) -> Option<String> {
    let mut declarations = Declarations::parse(css);
    declarations.set(name, value, is_important).then(|| declarations.to_string())
}

fn set_style(realm: &Realm, (element, name, value, is_important): (NodeId, String, String, bool)) -> Result<()> {
    realm.edit(|dom| {
        let css = dom.attribute(element, &local_name!("style")).unwrap_or_default();
        if let Some(css) = edited(css, &name, &value, is_important) {
            dom.set_attribute(element, plain_name(local_name!("style")), &css);
        }
    })
}
