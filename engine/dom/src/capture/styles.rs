//! From computed styles and boxes to the few declarations that let the cascade see what Chrome shows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::format::{Capture, Document, TEXT, Text};

/// These are declared where they differ from the parent's.
const INHERITED: [&str; 9] = [
    "visibility",
    "color",
    "-webkit-text-fill-color",
    "color-scheme",
    "font-size",
    "text-indent",
    "text-shadow",
    "white-space",
    "text-transform",
];

/// These are declared where they differ from this value.
const OWN: [(&str, &str); 12] = [
    ("display", ""),
    ("overflow-x", "visible"),
    ("overflow-y", "visible"),
    ("background-color", "rgba(0, 0, 0, 0)"),
    ("background-image", "none"),
    ("background-clip", "border-box"),
    ("position", "static"),
    ("opacity", "1"),
    ("filter", "none"),
    ("clip", "auto"),
    ("clip-path", "none"),
    ("content-visibility", "visible"),
];

/// It is asked for only to tell a box that is scaled to nothing from one that its content overflows.
const TRANSFORM: &str = "transform";

/// It is `auto` in the top layer.
const OVERLAY: &str = "overlay";

/// The properties to ask Chrome for.
pub fn computed_styles() -> Vec<&'static str> {
    INHERITED.into_iter().chain(OWN.map(|(name, _)| name)).chain([TRANSFORM, OVERLAY]).collect()
}

/// What the layout of one document says of its nodes.
pub struct Layout<'a> {
    capture: &'a Capture,
    document: &'a Document,
    facts: Vec<Facts<'a>>,
    /// Most elements share their declarations with others.
    known: FxHashSet<Arc<str>>,
}

#[derive(Clone, Copy, Default)]
struct Facts<'a> {
    bounds: Option<[f32; 4]>,
    /// An element with `display: contents` has no box, and borrows the values of its text.
    values: &'a [Text],
    /// The values of the nearest ancestor that has any.
    inherited: &'a [Text],
    is_in_scroller: bool,
    has_box_within: bool,
    /// Whether a person could scroll to it or to anything in it.
    is_reachable: bool,
    has_painted_pseudo_element: bool,
}

impl<'a> Layout<'a> {
    pub fn new(capture: &'a Capture, document: &'a Document) -> Layout<'a> {
        let (nodes, boxes) = (&document.nodes, &document.layout);
        let mut layout =
            Layout { capture, document, facts: vec![Facts::default(); nodes.len()], known: FxHashSet::default() };
        for ((&index, values), &bounds) in boxes.node_index.iter().zip(&boxes.styles).zip(&boxes.bounds) {
            if let Some(facts) = layout.facts.get_mut(index).filter(|facts| facts.bounds.is_none()) {
                (facts.bounds, facts.values) = (Some(bounds), values);
            }
        }
        let children = || (1..nodes.len()).filter_map(|index| Some((index, nodes.parent(index)?)));
        for (index, parent) in children().filter(|&(index, _)| nodes.node_type.get(index) == Some(&TEXT)) {
            if layout.facts[parent].values.is_empty() {
                layout.facts[parent].values = layout.facts[index].values;
            }
        }
        for (index, parent) in children() {
            let above = layout.facts[parent];
            let scrolls =
                ["overflow-x", "overflow-y"].iter().any(|axis| matches!(layout.value(parent, axis), "auto" | "scroll"));
            let facts = &mut layout.facts[index];
            facts.inherited = if above.values.is_empty() { above.inherited } else { above.values };
            facts.is_in_scroller = above.is_in_scroller || scrolls;
        }
        for (index, parent) in children().rev() {
            let is_reachable = layout.facts[index].is_reachable || layout.is_on_page(index);
            let has_box = layout.facts[index].has_box_within || layout.facts[index].bounds.is_some();
            layout.facts[index].is_reachable = is_reachable;
            layout.facts[parent].is_reachable |= is_reachable;
            layout.facts[parent].has_box_within |= has_box;
        }
        for (index, _) in nodes.pseudo_type.entries() {
            if let Some(parent) = nodes.parent(index).filter(|_| layout.paints(index)) {
                layout.facts[parent].has_painted_pseudo_element = true;
            }
        }
        layout
    }

    pub fn box_in_viewport(&self, index: usize) -> Option<[i32; 4]> {
        let [x, y, width, height] = self.facts[index].bounds?;
        let Document { scroll_offset_x, scroll_offset_y, .. } = self.document;
        Some([x - scroll_offset_x, y - scroll_offset_y, width, height].map(|length| length.round() as i32))
    }

    pub fn is_in_top_layer(&self, index: usize) -> bool {
        self.facts[index].bounds.is_some() && self.value(index, OVERLAY) == "auto"
    }

    /// `None` where Chrome has computed nothing: within what is not displayed.
    pub fn declarations(&mut self, index: usize) -> Option<Arc<str>> {
        let facts = self.facts[index];
        let mut css = String::new();
        let mut declare = |name: &str, value: &str| css.extend([name, ":", value, ";"]);
        for (place, (name, &value)) in INHERITED.iter().zip(facts.values).enumerate() {
            if facts.inherited.get(place) != Some(&value) {
                declare(name, self.capture.text(value));
            }
        }
        match facts.bounds {
            None if facts.has_box_within => declare("display", "contents"),
            None if self.is_left_out_by_style(index) => declare("display", "none"),
            None => return None,
            Some([.., width, height]) => {
                for (name, initial) in OWN {
                    match self.value(index, name) {
                        value if value == initial => {}
                        // An address may be megabytes of data.
                        _ if name == "background-image" => declare(name, "url(a)"),
                        value => declare(name, value),
                    }
                }
                if facts.has_painted_pseudo_element {
                    declare("background-image", "url(a)");
                }
                for (side, _) in [("width", width), ("height", height)].into_iter().filter(|&(_, length)| length <= 1.0)
                {
                    declare(side, "0");
                    if self.value(index, TRANSFORM).starts_with("matrix(0") {
                        declare("overflow", "hidden");
                    }
                }
                if !facts.is_reachable && width > 0.0 && height > 0.0 {
                    declare("position", "absolute;left:-99999px");
                }
            }
        }
        let shared = self.known.get(css.as_str()).cloned().unwrap_or_else(|| css.into());
        self.known.insert(shared.clone());
        Some(shared)
    }

    /// For a node with no box. Options and the content of closed `details` have none whatever their style.
    fn is_left_out_by_style(&self, index: usize) -> bool {
        let nodes = &self.document.nodes;
        let Some(parent) = nodes.parent(index) else { return false };
        let above = self.facts[parent];
        let has = |name| {
            nodes
                .attributes
                .get(parent)
                .is_some_and(|all| all.iter().step_by(2).any(|&it| self.capture.text(it) == name))
        };
        let hides_its_children = match nodes.node_name.get(parent).map(|&name| self.capture.text(name)) {
            Some("SELECT" | "OPTGROUP") => true,
            Some("DETAILS") => !has("open"),
            _ => self.value(parent, "content-visibility") == "hidden",
        };
        (above.bounds.is_some() || above.has_box_within) && !hides_its_children
    }

    fn is_on_page(&self, index: usize) -> bool {
        let Facts { bounds: Some([x, y, width, height]), is_in_scroller, .. } = self.facts[index] else { return false };
        let whole = self.document.content_width.unwrap_or(f32::MAX);
        is_in_scroller || (x + width > 0.0 && y + height > 0.0 && x < whole)
    }

    fn paints(&self, index: usize) -> bool {
        let differs = |&(name, initial): &(&str, &str)| ![initial, ""].contains(&self.value(index, name));
        OWN.iter().filter(|(name, _)| matches!(*name, "background-color" | "background-image")).any(differs)
    }

    /// Of a property that is not inherited. It is empty for a node with no box.
    fn value(&self, index: usize, name: &str) -> &'a str {
        let place = INHERITED.len()
            + OWN.iter().position(|(own, _)| *own == name).unwrap_or(OWN.len() + usize::from(name == OVERLAY));
        let facts = self.facts.get(index).filter(|facts| facts.bounds.is_some());
        facts.and_then(|facts| facts.values.get(place)).map_or("", |&value| self.capture.text(value))
    }
}
