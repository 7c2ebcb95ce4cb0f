//! What a browser does with an element when no sheet says otherwise. <https://html.spec.whatwg.org/#rendering>

use html5ever::{QualName, local_name as name, ns};

use crate::style::css::{Block, Color, Length, Property, Value};
use crate::{Dom, NodeId};

/// The `display` of an element that is not hidden.
pub fn display(element: &QualName) -> &'static str {
    if element.ns != ns!(html) {
        return if element.ns == ns!(svg) && element.local == name!("text") { "block" } else { "inline" };
    }
    #[rustfmt::skip]
    let display = match element.local {
        name!("div") | name!("p") | name!("ul") | name!("ol") | name!("h1") | name!("h2") | name!("h3") | name!("h4")
        | name!("h5") | name!("h6") | name!("address") | name!("article") | name!("aside") | name!("blockquote")
        | name!("body") | name!("center") | name!("dd") | name!("details") | name!("dialog") | name!("dir")
        | name!("dl") | name!("dt") | name!("fieldset") | name!("figcaption") | name!("figure") | name!("footer")
        | name!("form") | name!("frame") | name!("frameset") | name!("header") | name!("hgroup") | name!("hr")
        | name!("html") | name!("legend") | name!("listing") | name!("main") | name!("menu") | name!("nav")
        | name!("optgroup") | name!("option") | name!("plaintext") | name!("pre") | name!("search")
        | name!("section") | name!("summary") | name!("xmp") => "block",
        name!("button") | name!("input") | name!("marquee") | name!("meter") | name!("progress") | name!("select")
        | name!("textarea") => "inline-block",
        name!("li") => "list-item",
        name!("table") => "table",
        name!("caption") => "table-caption",
        name!("colgroup") => "table-column-group",
        name!("col") => "table-column",
        name!("thead") => "table-header-group",
        name!("tbody") => "table-row-group",
        name!("tfoot") => "table-footer-group",
        name!("tr") => "table-row",
        name!("td") | name!("th") => "table-cell",
        name!("ruby") => "ruby",
        name!("rt") => "ruby-text",
        name!("slot") => "contents",
        _ => "inline",
    };
    display
}

/// Whether the element is data or code, whatever its style.
#[rustfmt::skip]
pub fn is_never_rendered(dom: &Dom, element: NodeId, name: &QualName) -> bool {
    match name.ns {
        ns!(html) => match name.local {
            name!("base") | name!("basefont") | name!("datalist") | name!("head") | name!("link") | name!("meta")
            | name!("noembed") | name!("noframes") | name!("param") | name!("rp") | name!("script") | name!("style")
            | name!("template") | name!("title") => true,
            name!("input") => {
                dom.attribute(element, &name!("type")).is_some_and(|own| own.eq_ignore_ascii_case("hidden"))
            }
            _ => false,
        },
        // SVG draws only the elements that it knows.
        ns!(svg) => !matches!(
            name.local,
            name!("svg") | name!("g") | name!("a") | name!("switch") | name!("text") | name!("tspan")
            | name!("textPath") | name!("foreignObject") | name!("image") | name!("use") | name!("path")
            | name!("rect") | name!("circle") | name!("ellipse") | name!("line") | name!("polyline")
            | name!("polygon")
        ),
        _ => matches!(name.local, name!("script") | name!("style") | name!("mphantom")),
    }
}

/// Whether the element has `display: none` until a sheet gives it another.
pub fn is_closed(dom: &Dom, element: NodeId) -> bool {
    let Some(tag) = dom.tag(element) else { return false };
    let is_open =
        || *tag == name!("dialog") && dom.has_attribute(element, &name!("open")) || dom.layer(element).is_some();
    let closes = |(name, value): (&QualName, &str)| match name.local {
        name!("hidden") => !value.eq_ignore_ascii_case("until-found"),
        name!("popover") => !is_open(),
        _ => false,
    };
    *tag == name!("dialog") && !is_open() || dom.attributes(element).any(closes)
}

/// The style that attributes such as `bgcolor` and SVG's `opacity` stand for.
pub fn hints(dom: &Dom, element: NodeId, name: &QualName) -> Option<Block> {
    let has_colors = matches!(
        name.local,
        name!("body")
            | name!("table")
            | name!("tbody")
            | name!("thead")
            | name!("tfoot")
            | name!("tr")
            | name!("td")
            | name!("th")
    );
    let has_size =
        matches!(name.local, name!("img") | name!("iframe") | name!("svg") | name!("video") | name!("embed"));
    if !(has_colors || has_size || name.ns == ns!(svg) || name.local == name!("font")) {
        return None;
    }
    let mut block = Block::default();
    for (attribute, value) in dom.attributes(element).filter(|(_, value)| !value.is_empty()) {
        let pixels = || value.trim_ascii().trim_end_matches("px").parse().ok().map(|px| Value::Length(Length::px(px)));
        let (property, value) = match attribute.local {
            name!("bgcolor") if has_colors => (Property::BackgroundColor, Some(Color::from_attribute(value))),
            name!("background") if has_colors => (Property::HasBackgroundImage, Some(Value::Flag(true))),
            name!("text") if name.local == name!("body") => (Property::Color, Some(Color::from_attribute(value))),
            name!("color") if name.local == name!("font") => (Property::Color, Some(Color::from_attribute(value))),
            name!("width") if has_size => (Property::Width, pixels()),
            name!("height") if has_size => (Property::Height, pixels()),
            // A `viewBox` can scale any other size up.
            name!("font-size") if name.ns == ns!(svg) => (
                Property::FontSize,
                pixels().filter(|&size| size == Value::Length(Length::ZERO)).or(Some(Value::Initial)),
            ),
            name!("fill-opacity") if matches!(name.local, name!("text") | name!("tspan")) => {
                (Property::FilterOpacity, value.parse().ok().map(Value::Number))
            }
            name!("display") | name!("visibility") | name!("opacity") if name.ns == ns!(svg) => {
                block.declare(&attribute.local, value, false);
                continue;
            }
            _ => continue,
        };
        value.into_iter().for_each(|value| block.set(property, value));
    }
    (!block.declarations.is_empty()).then_some(block)
}
