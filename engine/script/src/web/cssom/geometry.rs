//! Sizes without layout: plausible, steady, and zero only for what is not rendered.

use gleaner_dom::style::{BoxSize, Viewport};
use gleaner_dom::{DocumentMode, NodeId, local_name};

use super::cascade::{current_style, with_style};
use crate::bridge::Table;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

impl Realm {
    /// Gives the tab another size, before its page loads or after.
    pub fn adopt_viewport(&self, viewport: Viewport) -> Result<()> {
        if self.dom().viewport() == viewport {
            return Ok(());
        }
        self.tree.borrow_mut().set_viewport(viewport);
        self.for_each_window(|window| window.web.cascade.parse_again());
        window_sizes(self).into_iter().try_for_each(|(name, length)| Value::global().set(name, Value::number(length)))
    }

    /// As [`Realm::adopt_viewport`], and tells the page.
    pub fn resize(&self, viewport: Viewport) -> Result<()> {
        self.adopt_viewport(viewport)?;
        self.call_library("cssom/view.js", "announceResize", &[]).map(drop)
    }
}

fn viewport(realm: &Realm) -> [f64; 2] {
    let Viewport { width, height } = realm.dom().viewport();
    [width.into(), height.into()]
}

fn window_sizes(realm: &Realm) -> [(&'static str, f64); 4] {
    let [width, height] = viewport(realm);
    [("innerWidth", width), ("innerHeight", height), ("outerWidth", width), ("outerHeight", height)]
}

pub fn window_geometry(realm: &Realm) -> impl Iterator<Item = (&'static str, Value)> {
    let sizes = window_sizes(realm).into_iter().chain([("devicePixelRatio", 1.0)]);
    let offsets = ["scrollX", "scrollY", "pageXOffset", "pageYOffset", "screenX", "screenY", "screenLeft", "screenTop"];
    sizes.chain(offsets.map(|name| (name, 0.0))).map(|(name, number)| (name, Value::number(number)))
}

pub fn define_geometry(table: &mut Table) {
    table.in_library(
        "cssom/geometry.js",
        &["scrollTop", "scrollLeft"],
        &["getBoundingClientRect", "getClientRects", "scroll", "scrollBy", "scrollTo"],
    );
    table.in_library("cssom/animations.js", &[], &["animate", "getAnimations"]);
    let mut element = table.on::<NodeId>();
    for (name, axis) in [("clientWidth", 0), ("scrollWidth", 0), ("clientHeight", 1)] {
        element.getter(name, move |realm, element| match is_viewport(realm, element) {
            true => Ok(viewport(realm)[axis]),
            false => size(realm, element).map(|size| whole(size.padding_box[axis])),
        });
    }
    element.getter("scrollHeight", |realm, element| {
        let least = if is_viewport(realm, element) { viewport(realm)[1] } else { 0.0 };
        current_style(realm, element, |live, dom| whole(live.scroll_height(dom, element)))
            .map(|height| height.unwrap_or(0.0).max(least))
    });
    for (name, property) in [("clientTop", "border-top-width"), ("clientLeft", "border-left-width")] {
        element.getter(name, move |realm, element| {
            let width = current_style(realm, element, |live, dom| live.value(dom, element, None, property));
            width.map(|width| whole(width.and_then(|width| width.strip_suffix("px")?.parse().ok()).unwrap_or(0.0)))
        });
    }
    element.method("checkVisibility", check_visibility);
    for name in ["scrollIntoView", "scrollIntoViewIfNeeded"] {
        element.method(name, |_, _, ()| ());
    }
}

pub fn define_offsets(table: &mut Table) {
    let mut element = table.on::<NodeId>();
    for (name, axis) in [("offsetWidth", 0), ("offsetHeight", 1)] {
        element.getter(name, move |realm, element| size(realm, element).map(|size| whole(size.border_box[axis])));
    }
    ["offsetTop", "offsetLeft"].into_iter().for_each(|name| element.getter(name, |_, _| 0));
    element.getter("offsetParent", offset_parent);
}

pub(super) fn size(realm: &Realm, element: NodeId) -> Result<BoxSize> {
    Ok(current_style(realm, element, |live, dom| live.size(dom, element))?.unwrap_or_default())
}

fn whole(length: f32) -> f64 {
    length.round().into()
}

/// Whether the element answers for the window.
fn is_viewport(realm: &Realm, element: NodeId) -> bool {
    let (dom, document) = (realm.dom(), realm.document());
    dom.document_element(document) == Some(element)
        || dom.mode(document) == DocumentMode::Quirks && dom.body(document) == Some(element)
}

/// <https://drafts.csswg.org/cssom-view/#dom-htmlelement-offsetparent>
fn offset_parent(realm: &Realm, element: NodeId) -> Option<NodeId> {
    with_style(realm, element, |live, dom| {
        let is_root = matches!(dom.tag(element), Some(&local_name!("html") | &local_name!("body")));
        if is_root || !live.is_rendered(dom, element) || live.position(dom, element) == "fixed" {
            return None;
        }
        let ancestors = std::iter::successors(dom.parent_or_host(element), |&node| dom.parent_or_host(node));
        ancestors.filter(|&node| dom.is_element(node)).find(|&above| {
            let is_table_part =
                matches!(dom.tag(above), Some(&local_name!("td") | &local_name!("th") | &local_name!("table")));
            live.position(dom, above) != "static"
                || dom.is(above, &local_name!("body"))
                || is_table_part && live.position(dom, element) == "static"
        })
    })?
}

/// <https://drafts.csswg.org/cssom-view/#dom-element-checkvisibility>
fn check_visibility(realm: &Realm, element: NodeId, options: Value) -> Result<bool> {
    let asks = |names: [&str; 2]| -> Result<bool> { Ok(options.member(names[0])? || options.member(names[1])?) };
    let (by_visibility, by_opacity) =
        (asks(["checkVisibilityCSS", "visibilityProperty"])?, asks(["checkOpacity", "opacityProperty"])?);
    let is_visible = current_style(realm, element, |live, dom| {
        let mut upwards = std::iter::successors(Some(element), |&node| dom.parent_or_host(node));
        live.is_rendered(dom, element)
            && (!by_visibility || live.visibility(dom, element) == "visible")
            && !(by_opacity && upwards.any(|above| live.value(dom, above, None, "opacity") == "0"))
    });
    Ok(is_visible? == Some(true))
}
