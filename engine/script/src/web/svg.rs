//! The interface of each SVG element. Nothing is animated, so an animated value is its attribute's.
//! <https://svgwg.org/svg2-draft/types.html>

use gleaner_dom::{NodeId, Tree, local_name, ns};

use super::dom::TokenList;
use super::html;
use crate::bridge::{Global, Table};
use crate::quickjs::Value;

const ELEMENTS: &str = "svg/svg_elements.js";
const VALUES: &str = "svg/svg_values.js";

/// An interface, its parent, its tag, and its animated attributes, each with its type unless that is a length.
const INTERFACES: &[(&str, &str, &str, &str)] = &[
    ("SVGElement", "Element", "", "className:String"),
    ("SVGGraphicsElement", "SVGElement", "", "transform:TransformList"),
    ("SVGGeometryElement", "SVGGraphicsElement", "", "pathLength:Number"),
    ("SVGAElement", "SVGGraphicsElement", "a", "href:String target:String"),
    ("SVGAnimationElement", "SVGElement", "", ""),
    ("SVGAnimateElement", "SVGAnimationElement", "animate", ""),
    ("SVGAnimateMotionElement", "SVGAnimationElement", "animateMotion", ""),
    ("SVGAnimateTransformElement", "SVGAnimationElement", "animateTransform", ""),
    ("SVGCircleElement", "SVGGeometryElement", "circle", "cx cy r"),
    ("SVGClipPathElement", "SVGElement", "clipPath", "transform:TransformList"),
    ("SVGDefsElement", "SVGGraphicsElement", "defs", ""),
    ("SVGDescElement", "SVGElement", "desc", ""),
    ("SVGEllipseElement", "SVGGeometryElement", "ellipse", "cx cy rx ry"),
    ("SVGFEBlendElement", "SVGElement", "feBlend", "x y width height result:String"),
    ("SVGFEColorMatrixElement", "SVGElement", "feColorMatrix", "x y width height result:String"),
    ("SVGFECompositeElement", "SVGElement", "feComposite", "x y width height result:String"),
    ("SVGFEDropShadowElement", "SVGElement", "feDropShadow", "x y width height result:String"),
    ("SVGFEFloodElement", "SVGElement", "feFlood", "x y width height result:String"),
    ("SVGFEGaussianBlurElement", "SVGElement", "feGaussianBlur", "x y width height result:String"),
    ("SVGFEImageElement", "SVGElement", "feImage", "x y width height result:String href:String"),
    ("SVGFEMergeElement", "SVGElement", "feMerge", "x y width height result:String"),
    ("SVGFEMergeNodeElement", "SVGElement", "feMergeNode", ""),
    ("SVGFEOffsetElement", "SVGElement", "feOffset", "x y width height result:String dx:Number dy:Number"),
    ("SVGFilterElement", "SVGElement", "filter", "x y width height href:String"),
    ("SVGForeignObjectElement", "SVGGraphicsElement", "foreignObject", "x y width height"),
    ("SVGGElement", "SVGGraphicsElement", "g", ""),
    ("SVGGradientElement", "SVGElement", "", "href:String gradientTransform:TransformList"),
    ("SVGImageElement", "SVGGraphicsElement", "image", "x y width height href:String"),
    ("SVGLineElement", "SVGGeometryElement", "line", "x1 y1 x2 y2"),
    ("SVGLinearGradientElement", "SVGGradientElement", "linearGradient", "x1 y1 x2 y2"),
    ("SVGMarkerElement", "SVGElement", "marker", "refX refY markerWidth markerHeight viewBox:Rect"),
    ("SVGMaskElement", "SVGElement", "mask", "x y width height"),
    ("SVGMetadataElement", "SVGElement", "metadata", ""),
    ("SVGMPathElement", "SVGElement", "mpath", "href:String"),
    ("SVGPathElement", "SVGGeometryElement", "path", ""),
    ("SVGPatternElement", "SVGElement", "pattern", "x y width height href:String viewBox:Rect"),
    ("SVGPolygonElement", "SVGGeometryElement", "polygon", ""),
    ("SVGPolylineElement", "SVGGeometryElement", "polyline", ""),
    ("SVGRadialGradientElement", "SVGGradientElement", "radialGradient", "cx cy r fx fy fr"),
    ("SVGRectElement", "SVGGeometryElement", "rect", "x y width height rx ry"),
    ("SVGScriptElement", "SVGElement", "script", "href:String"),
    ("SVGSetElement", "SVGAnimationElement", "set", ""),
    ("SVGStopElement", "SVGElement", "stop", "offset:Number"),
    ("SVGStyleElement", "SVGElement", "style", ""),
    ("SVGSVGElement", "SVGGraphicsElement", "svg", "x y width height viewBox:Rect"),
    ("SVGSwitchElement", "SVGGraphicsElement", "switch", ""),
    ("SVGSymbolElement", "SVGElement", "symbol", "viewBox:Rect"),
    ("SVGTextContentElement", "SVGGraphicsElement", "", "textLength"),
    ("SVGTextPositioningElement", "SVGTextContentElement", "", "x:LengthList y:LengthList dx:LengthList dy:LengthList"),
    ("SVGTextElement", "SVGTextPositioningElement", "text", ""),
    ("SVGTextPathElement", "SVGTextContentElement", "textPath", "startOffset href:String"),
    ("SVGTitleElement", "SVGElement", "title", ""),
    ("SVGTSpanElement", "SVGTextPositioningElement", "tspan", ""),
    ("SVGUseElement", "SVGGraphicsElement", "use", "x y width height href:String"),
    ("SVGViewElement", "SVGElement", "view", "viewBox:Rect"),
];

const VALUE_TYPES: &[&str] = &[
    "SVGAnimatedLength",
    "SVGAnimatedLengthList",
    "SVGAnimatedNumber",
    "SVGAnimatedRect",
    "SVGAnimatedString",
    "SVGAnimatedTransformList",
    "SVGLength",
    "SVGLengthList",
    "SVGMatrix",
    "SVGPoint",
    "SVGPointList",
    "SVGRect",
    "SVGTransform",
    "SVGTransformList",
];

pub fn globals() -> impl Iterator<Item = Global> {
    let elements = INTERFACES.iter().map(|&(name, parent, ..)| Global::native(name, parent, define));
    elements.chain([Global::Library(VALUES, VALUE_TYPES)])
}

pub fn element_interface(tag: &str) -> &'static str {
    INTERFACES.iter().find(|&&(_, _, own, _)| own == tag).map_or("SVGElement", |&(name, ..)| name)
}

fn define(table: &mut Table) {
    let Some(&(name, .., animated)) = INTERFACES.iter().find(|(name, ..)| *name == table.name()) else { return };
    for word in animated.split_ascii_whitespace() {
        let (property, kind) = word.split_once(':').unwrap_or((word, "Length"));
        table.on::<NodeId>().getter(property, move |realm, element| {
            realm.same_object(element, property, || {
                let attribute = Value::string(if property == "className" { "class" } else { property })?;
                realm.call_library(VALUES, "animated", &[realm.wrap(element)?, attribute, Value::string(kind)?])
            })
        });
    }
    match name {
        "SVGElement" => define_element(table),
        "SVGGraphicsElement" => {
            table.in_library("svg/svg_bounds.js", &[], &["getBBox", "getBoundingClientRect"]);
            table.in_library(ELEMENTS, &[], &["getCTM", "getScreenCTM"]);
        }
        "SVGGeometryElement" => table.in_library(ELEMENTS, &[], &["getTotalLength", "getPointAtLength"]),
        "SVGPolygonElement" | "SVGPolylineElement" => table.in_library(ELEMENTS, &["points", "animatedPoints"], &[]),
        "SVGTextContentElement" => table.in_library(
            ELEMENTS,
            &[],
            &[
                "getNumberOfChars",
                "getComputedTextLength",
                "getSubStringLength",
                "getStartPositionOfChar",
                "getEndPositionOfChar",
                "getExtentOfChar",
            ],
        ),
        "SVGStyleElement" => table.in_library("cssom/sheets.js", &["disabled", "sheet"], &[]),
        "SVGSVGElement" => define_root(table),
        "SVGAElement" => TokenList::reflect(table, "relList", "rel"),
        "SVGAnimationElement" => {
            for name in ["beginElement", "beginElementAt", "endElement", "endElementAt"] {
                table.on::<NodeId>().method(name, |_, _, ()| ());
            }
        }
        _ => {}
    }
}

fn define_element(table: &mut Table) {
    html::define_foreign(table);
    for name in ["ownerSVGElement", "viewportElement"] {
        table.on::<NodeId>().getter(name, |realm, element| {
            let dom = realm.dom();
            let is_root = |&own: &NodeId| {
                dom.name(own).is_some_and(|name| name.ns == ns!(svg) && name.local == local_name!("svg"))
            };
            dom.ancestors(element).find(is_root)
        });
    }
}

fn define_root(table: &mut Table) {
    let factories = [
        "createSVGLength",
        "createSVGMatrix",
        "createSVGPoint",
        "createSVGRect",
        "createSVGTransform",
        "createSVGTransformFromMatrix",
    ];
    table.in_library(ELEMENTS, &[], &factories);
    let mut root = table.on::<NodeId>();
    root.method("getElementById", |realm, root, id: String| realm.tree.borrow_mut().element_by_id(root, &id));
    root.getter("currentScale", |_, _| 1);
    root.method("getCurrentTime", |_, _, ()| 0);
    root.method("suspendRedraw", |_, _, ()| 1);
    for name in [
        "pauseAnimations",
        "unpauseAnimations",
        "setCurrentTime",
        "forceRedraw",
        "unsuspendRedraw",
        "unsuspendRedrawAll",
    ] {
        root.method(name, |_, _, ()| ());
    }
}
