//! Sizes without layout: plausible, steady, and zero only for what is not rendered.

use gleaner_dom::{NodeId, Tree, local_name, style};

use super::is_rendered;
use crate::bridge::Table;
use crate::quickjs::Value;
use crate::realm::Realm;

const VIEWPORT: (f64, f64) = (1280.0, 720.0);

/// A box that holds only text is one line high, so that loops which trim text until it fits end at once.
const LINE: (f64, f64) = (320.0, 20.0);

/// Any other is large enough for a grid or a virtual list to fill.
const CONTAINER: (f64, f64) = (1024.0, 600.0);

pub fn window_geometry() -> impl Iterator<Item = (&'static str, Value)> {
    let sizes = [
        ("innerWidth", VIEWPORT.0),
        ("innerHeight", VIEWPORT.1),
        ("outerWidth", VIEWPORT.0),
        ("outerHeight", VIEWPORT.1),
        ("devicePixelRatio", 1.0),
    ];
    let offsets = ["scrollX", "scrollY", "pageXOffset", "pageYOffset", "screenX", "screenY", "screenLeft", "screenTop"];
    sizes.into_iter().chain(offsets.map(|name| (name, 0.0))).map(|(name, number)| (name, Value::number(number)))
}

pub fn define_geometry(table: &mut Table) {
    table.in_library("cssom/geometry.js", &["scrollTop", "scrollLeft"], &["getBoundingClientRect", "getClientRects"]);
    define_box(table, ["clientWidth", "scrollWidth"], ["clientHeight", "scrollHeight"], ["clientTop", "clientLeft"]);
    let mut element = table.on::<NodeId>();
    element.method("checkVisibility", |realm, element, ()| is_rendered(realm, element));
    for name in ["scroll", "scrollTo", "scrollBy", "scrollIntoView"] {
        element.method(name, |_, _, ()| ());
    }
}

pub fn define_offsets(table: &mut Table) {
    define_box(table, ["offsetWidth"], ["offsetHeight"], ["offsetTop", "offsetLeft"]);
    table.on::<NodeId>().getter("offsetParent", |realm, element| {
        let dom = realm.dom();
        let body =
            dom.body(dom.document_of(element)).filter(|&body| body != element && dom.parent(body) != Some(element));
        body.filter(|_| is_rendered(realm, element))
    });
}

fn define_box<const N: usize>(
    table: &mut Table,
    widths: [&'static str; N],
    heights: [&'static str; N],
    edges: [&'static str; 2],
) {
    let mut element = table.on::<NodeId>();
    widths.into_iter().for_each(|name| element.getter(name, |realm, element| size(realm, element).0));
    heights.into_iter().for_each(|name| element.getter(name, |realm, element| size(realm, element).1));
    edges.into_iter().for_each(|name| element.getter(name, |_, _| 0));
}

/// An element's width and height: what its `style` attribute says in pixels, or a guess from what it holds.
pub(super) fn size(realm: &Realm, element: NodeId) -> (f64, f64) {
    if !is_rendered(realm, element) {
        return (0.0, 0.0);
    }
    let dom = realm.dom();
    let (width, height) = match dom.tag(element) {
        Some(&local_name!("html") | &local_name!("body")) => VIEWPORT,
        _ if dom.first_child(element).is_some() && dom.child_elements(element).next().is_none() => LINE,
        _ => CONTAINER,
    };
    let declared = style::split_declarations(dom.attribute(element, &local_name!("style")).unwrap_or_default());
    let pixels =
        |name: &str| declared.iter().rfind(|own| own.name == name)?.value.strip_suffix("px")?.parse::<f64>().ok();
    (pixels("width").unwrap_or(width).round(), pixels("height").unwrap_or(height).round())
}
