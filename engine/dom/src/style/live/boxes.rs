//! Sizes without layout: what the style says where it says enough, and otherwise a guess from what a box holds.
//!
//! Guesses are generous, so that grids and virtual lists fill. Text never wraps, so that loops which trim it until it
//! fits end at once. Margins are left out, and boxes have no place.

use std::cell::OnceCell;

use html5ever::local_name;

use super::{Live, Style, shown_in};
use crate::style::css::{Length, list_items};
use crate::{Dom, NodeId, Tree};

/// The height of a box that takes it from surroundings that are not worked out here.
const ROOMY: f32 = 600.0;

/// One height is found from no more elements than these, this deep. The rest are taken to be like those.
const MOST_MEASURED: usize = 96;
const DEEPEST: usize = 16;

/// A box with more nodes than these is as wide as it may be.
const MOST_FITTED: usize = 24;

/// In ems.
const LETTER_WIDTH: f32 = 0.4;
const LINE_HEIGHT: f32 = 1.15;
const CELL_EDGES: f32 = 2.0;

/// A box's widths and heights. All are zero if it is not rendered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs)]
pub struct BoxSize {
    pub border_box: [f32; 2],
    pub padding_box: [f32; 2],
    pub content_box: [f32; 2],
}

/// What has been worked out for one element.
#[derive(Clone, Default)]
pub(super) struct Measures {
    frame: OnceCell<Frame>,
    size: OnceCell<BoxSize>,
}

/// What an element's own style and surroundings say of its size. Lengths are of its content box.
#[derive(Clone, Copy)]
struct Frame {
    width: f32,
    height: Option<f32>,
    /// The least and the most height.
    bounds: (f32, f32),
    /// Whether it would take its height from its surroundings, were that known.
    stretches: bool,
    padding: [f32; 2],
    border: [f32; 2],
    /// What percentages are of, for its children and for those that are absolutely positioned.
    room: Room,
    positioned_room: Room,
}

type Room = (f32, Option<f32>);

/// How an element lays its children out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Lines,
    Column,
    Row,
    Grid,
}

impl Live {
    /// The size of an element's box.
    pub fn size(&mut self, dom: &Dom, element: NodeId) -> BoxSize {
        let Some(style) = self.resolve(dom, element).filter(|style| style.keywords.is_rendered) else {
            return BoxSize::default();
        };
        if let Some(&size) = style.measures.size.get() {
            return size;
        }
        let Frame { width, stretches, padding, border, height: given, bounds, .. } = self.frame(dom, element);
        let mut height = self.height(dom, element, &mut { MOST_MEASURED }, 0);
        if height == 0.0 && given.is_none() {
            // It may be about to be filled, or be waiting to be seen.
            let is_flat = self.is_surely_flat(dom, element);
            let style = &self.styles[&element];
            let least = if is_flat { 0.0 } else { self.line_height(dom, style) };
            height = if stretches || self.scrolls(dom, style) { ROOMY } else { least }.min(bounds.1);
        }
        let style = &self.styles[&element];
        let add = |inner: [f32; 2], edges: [f32; 2]| [inner[0] + edges[0], inner[1] + edges[1]];
        let padding_box = add([width, height], padding);
        *style.measures.size.get_or_init(|| BoxSize {
            content_box: [width, height],
            padding_box,
            border_box: add(padding_box, border),
        })
    }

    /// Whether it is a plain block with nothing in it. Charts take that as leave to choose their own height.
    fn is_surely_flat(&mut self, dom: &Dom, element: NodeId) -> bool {
        let style = &self.styles[&element];
        style.keywords.display == "block"
            && self.parent(style).is_some_and(|parent| self.flow(dom, parent) != Flow::Row)
            && !dom.is_content_editable(element)
            && shown_in(dom, element)
                .iter()
                .all(|&child| dom.text(child).is_some_and(|text| text.trim_ascii().is_empty()))
            && [false, true].into_iter().all(|is_after| self.value(dom, element, Some(is_after), "content") == "none")
    }

    /// The height of all that an element holds, with its padding.
    pub fn scroll_height(&mut self, dom: &Dom, element: NodeId) -> f32 {
        let size = self.size(dom, element);
        if !self.is_rendered(dom, element) {
            return 0.0;
        }
        let content = self.content_height(dom, element, &mut { MOST_MEASURED }, 0, true);
        size.padding_box[1] + (content - size.content_box[1]).max(0.0)
    }

    /// The frame of an element whose style is known. Those around it are worked out first.
    fn frame(&self, dom: &Dom, element: NodeId) -> Frame {
        let style = &self.styles[&element];
        let unknown: Vec<_> = self.lineage(style).take_while(|style| style.measures.frame.get().is_none()).collect();
        for style in unknown.into_iter().rev() {
            style.measures.frame.get_or_init(|| self.own_frame(dom, style));
        }
        *style.measures.frame.get_or_init(|| self.own_frame(dom, style))
    }

    fn own_frame(&self, dom: &Dom, style: &Style) -> Frame {
        let (display, position) = (style.keywords.display, style.keywords.position);
        let parent = self.lineage(style).skip(1).find(|parent| parent.keywords.display != "contents");
        let above = parent.and_then(|parent| parent.measures.frame.get());
        let window: Room = (dom.viewport().width.into(), Some(dom.viewport().height.into()));
        let positioned_room = above.map_or(window, |above| above.positioned_room);
        let is_placed = matches!(position, "absolute" | "fixed");
        let (across, down) = match position {
            "fixed" => window,
            "absolute" => positioned_room,
            _ => above.map_or(window, |above| above.room),
        };
        let flow = parent.filter(|_| !is_placed).map_or(Flow::Lines, |parent| self.flow(dom, parent));
        let text = |name| self.specified(dom, style, name).0;
        let edge = |name: &str| self.length(dom, style, name, Some(across)).unwrap_or(0.0);
        let line = |name: &str| self.computed(dom, style, name).trim_end_matches("px").parse().unwrap_or(0.0);
        let padding = [edge("padding-left") + edge("padding-right"), edge("padding-top") + edge("padding-bottom")];
        let border = [
            line("border-left-width") + line("border-right-width"),
            line("border-top-width") + line("border-bottom-width"),
        ];
        let edges: [f32; 2] = [padding[0] + border[0], padding[1] + border[1]];
        let included = if text("box-sizing") == "border-box" { edges } else { [0.0; 2] };
        let natural = natural_size(dom, style.element, across);
        let is_in_line = matches!(display, "inline" | "contents") && natural.is_none();
        let stated = |name: &str, axis: usize| {
            let whole = if axis == 0 { Some(across) } else { down };
            Some((self.length(dom, style, name, whole).filter(|_| !is_in_line)? - included[axis]).max(0.0))
        };
        let grows = text("flex-grow").parse().is_ok_and(|factor: f32| factor > 0.0);
        let basis = |along, axis| stated("flex-basis", axis).filter(|_| flow == along && !grows);
        let spans = |start, end| is_placed && text(start) != "auto" && text(end) != "auto";

        let full = (across - edges[0]).max(0.0);
        let shrinks = display.starts_with("inline")
            || text("float") != "none"
            || text("width").ends_with("-content")
            || flow == Flow::Row && !grows
            || is_placed && !spans("left", "right");
        let width = match basis(Flow::Row, 0).or_else(|| stated("width", 0)) {
            Some(_) if flow == Flow::Row && grows => full,
            Some(width) => width,
            None if let Some([width, _]) = natural => width,
            None if display == "table-cell" => {
                full / dom.parent(style.element).map_or(1, |row| dom.child_elements(row).take(64).count()) as f32
            }
            None if display == "table" => self.table_width(dom, style).map_or(full, |width| width.min(full)),
            None if shrinks => self
                .fitted_width(dom, style)
                .map_or(full, |width| if is_placed || is_in_line { width } else { width.min(full) }),
            None => full,
        };
        let width = width.min(stated("max-width", 0).unwrap_or(f32::MAX)).max(stated("min-width", 0).unwrap_or(0.0));

        let is_aligned = || {
            let own = text("align-self");
            let alignment = if own == "auto" {
                parent.map(|parent| self.specified(dom, parent, "align-items").0)
            } else {
                Some(own)
            };
            !matches!(alignment.as_deref(), Some("normal" | "stretch"))
        };
        let fills = spans("top", "bottom")
            || flow == Flow::Column && grows
            || matches!(flow, Flow::Row | Flow::Grid) && !is_aligned();
        // A flex container hands out its least height too.
        let offered = down.or(above.filter(|_| !is_placed).map(|above| above.bounds.0).filter(|&least| least > 0.0));
        let given = basis(Flow::Column, 1)
            .or_else(|| stated("height", 1))
            .filter(|_| !(flow == Flow::Column && grows && offered.is_some()));
        let bounds = (stated("min-height", 1).unwrap_or(0.0), stated("max-height", 1).unwrap_or(f32::MAX));
        let height = given
            .or_else(|| Some(width / ratio(&text("aspect-ratio"))?))
            .or(natural.map(|[_, height]| height))
            .or(offered.filter(|_| fills && !is_in_line).map(|height| (height - edges[1]).max(0.0)))
            .map(|height| height.min(bounds.1).max(bounds.0));

        let room = if is_in_line { (across, down) } else { (width, height) };
        let positioned_room = match position {
            "static" => positioned_room,
            _ => (room.0 + padding[0], room.1.map(|height| height + padding[1])),
        };
        let stretches = fills && flow != Flow::Row || text("height").contains('%');
        Frame { width, height, bounds, stretches, padding, border, room, positioned_room }
    }

    /// The width of the widest of a table's first rows. `None` if it has no text yet.
    fn table_width(&self, dom: &Dom, style: &Style) -> Option<f32> {
        let (mut widest, mut row, mut has_text) = (0.0_f32, 0.0, false);
        for node in dom.subtree_through_shadows(style.element).take(MOST_MEASURED) {
            match dom.tag(node) {
                Some(&local_name!("tr")) => row = 0.0,
                Some(&local_name!("td") | &local_name!("th")) => row += CELL_EDGES,
                _ => {
                    let letters = dom.text(node).map_or(0, |text| text.trim_ascii().chars().count());
                    (row, has_text) = (row + letters as f32 * LETTER_WIDTH, has_text || letters > 0);
                }
            }
            widest = widest.max(row);
        }
        has_text.then(|| widest * self.font_size(dom, style))
    }

    /// The width of a small box's text. `None` if the box may be meant to be filled.
    fn fitted_width(&self, dom: &Dom, style: &Style) -> Option<f32> {
        let nodes: Vec<_> = dom.subtree_through_shadows(style.element).take(MOST_FITTED + 1).collect();
        let is_sheet = |node| dom.parent(node).is_some_and(|parent| dom.is(parent, &local_name!("style")));
        let texts = nodes.iter().filter(|&&node| !is_sheet(node)).filter_map(|&node| dom.text(node));
        let words = texts.flat_map(str::split_ascii_whitespace);
        let letters = words.map(|word| word.chars().count() + 1).sum::<usize>().saturating_sub(1);
        let is_small = nodes.len() <= MOST_FITTED
            && (letters > 0
                || style.keywords.display.starts_with("inline")
                || nodes.iter().any(|&node| {
                    dom.name(node).is_some_and(|name| matches!(&*name.local, "svg" | "img" | "button" | "span" | "i"))
                }));
        is_small.then(|| self.font_size(dom, style) * if letters == 0 { 1.0 } else { letters as f32 * LETTER_WIDTH })
    }

    /// The height of an element's content box. The recursion ends at [`DEEPEST`].
    fn height(&mut self, dom: &Dom, element: NodeId, allowance: &mut usize, depth: usize) -> f32 {
        let Frame { height, bounds: (least, most), stretches, .. } = self.frame(dom, element);
        if let Some(height) = height {
            return height;
        }
        let style = &self.styles[&element];
        let most = match self.parent(style).filter(|_| self.scrolls(dom, style)) {
            Some(_) if stretches => return ROOMY.min(most).max(least),
            Some(parent) if self.flow(dom, parent) == Flow::Column => {
                most.min(self.frame(dom, parent.element).height.unwrap_or(most))
            }
            _ => most,
        };
        self.content_height(dom, element, allowance, depth, false).min(most).max(least)
    }

    fn content_height(
        &mut self,
        dom: &Dom,
        element: NodeId,
        allowance: &mut usize,
        depth: usize,
        counts_overflow: bool,
    ) -> f32 {
        let style = &self.styles[&element];
        let (line, flow) = (self.line_height(dom, style), self.flow(dom, style));
        let keeps_lines = self.specified(dom, style, "white-space").0.starts_with("pre");
        let columns = match flow {
            Flow::Row => usize::MAX,
            Flow::Grid => self.columns(dom, style),
            _ if style.keywords.display == "table-row" => usize::MAX,
            _ => 1,
        };
        // The rows that are full, the one that is being filled, and the tallest box that is out of the flow.
        let (mut done, mut row, mut in_row, mut overflow) = (0.0, 0.0_f32, 0, 0.0_f32);
        let mut last = (line, true);
        for child in shown_in(dom, element) {
            let (height, is_block) = match dom.text(child) {
                Some(text) if keeps_lines => (line * text.lines().count() as f32, false),
                Some(text) if !text.trim_ascii().is_empty() => (line, false),
                _ if !dom.is_element(child) => continue,
                _ if dom.is(child, &local_name!("br")) => {
                    done += std::mem::take(&mut row).max(line);
                    continue;
                }
                _ if *allowance == 0 || depth == DEEPEST => last,
                _ => {
                    *allowance -= 1;
                    let keywords = self.keywords(dom, child);
                    let is_placed = matches!(keywords.position, "absolute" | "fixed");
                    if !keywords.is_rendered || is_placed && !counts_overflow {
                        continue;
                    }
                    let Frame { padding, border, .. } = self.frame(dom, child);
                    let height = self.height(dom, child, allowance, depth + 1) + padding[1] + border[1];
                    if is_placed {
                        overflow = overflow.max(height);
                        continue;
                    }
                    let measured = (height, !keywords.display.starts_with("inline"));
                    // One that was cut short is no model for the rest, unless there is no other.
                    if *allowance > 0 || done == 0.0 {
                        last = measured;
                    }
                    measured
                }
            };
            if is_block && columns == 1 {
                done += std::mem::take(&mut row);
            }
            (row, in_row) = (row.max(height), in_row + usize::from(is_block));
            if in_row >= columns {
                (done, row, in_row) = (done + row, 0.0, 0);
            }
        }
        (done + row).max(overflow)
    }

    fn flow(&self, dom: &Dom, style: &Style) -> Flow {
        match style.keywords.display {
            "flex" | "inline-flex" if self.specified(dom, style, "flex-direction").0.starts_with("column") => {
                Flow::Column
            }
            "flex" | "inline-flex" => Flow::Row,
            "grid" | "inline-grid" => Flow::Grid,
            _ => Flow::Lines,
        }
    }

    fn columns(&self, dom: &Dom, grid: &Style) -> usize {
        const WHEN_UNKNOWN: usize = 4;
        if self.specified(dom, grid, "grid-auto-flow").0.contains("column") {
            return usize::MAX;
        }
        let tracks = |word: &&str| match word.strip_prefix("repeat(").and_then(|rest| rest.split_once(',')) {
            Some((count, _)) => count.trim().parse::<u16>().map_or(WHEN_UNKNOWN, usize::from),
            None => usize::from(!word.starts_with('[')),
        };
        list_items(&self.specified(dom, grid, "grid-template-columns").0)
            .concat()
            .iter()
            .map(tracks)
            .sum::<usize>()
            .max(1)
    }

    fn scrolls(&self, dom: &Dom, style: &Style) -> bool {
        matches!(&*self.specified(dom, style, "overflow-y").0, "auto" | "scroll" | "overlay")
            && !dom.is(style.element, &local_name!("textarea"))
    }

    fn line_height(&self, dom: &Dom, style: &Style) -> f32 {
        let stated = self.computed(dom, style, "line-height").trim_end_matches("px").parse();
        stated.unwrap_or_else(|_| (self.font_size(dom, style) * LINE_HEIGHT).round())
    }

    /// `None` for a keyword, and for a percentage of what is not known.
    fn length(&self, dom: &Dom, style: &Style, name: &str, whole: Option<f32>) -> Option<f32> {
        let length = Length::from_text(&self.specified(dom, style, name).0)?;
        let whole = if length.share == 0.0 { 0.0 } else { whole? };
        let rem = if length.rem == 0.0 { 0.0 } else { self.root_font_size(dom, style) };
        Some(length.resolve(self.font_size(dom, style), rem, whole)).filter(|length| length.is_finite())
    }
}

/// The size of an image, a field or the like when no style gives it one.
fn natural_size(dom: &Dom, element: NodeId, across: f32) -> Option<[f32; 2]> {
    let name = &*dom.name(element)?.local;
    let defaults = match name {
        "svg" if dom.attribute_named(element, "viewBox").is_some() => [across, 150.0],
        "canvas" | "embed" | "iframe" | "object" | "svg" | "video" => [300.0, 150.0],
        "img" => [150.0, 150.0],
        "input" if matches!(dom.control_type(element), "checkbox" | "radio") => return Some([13.0, 13.0]),
        "input" | "select" => return Some([150.0, 17.0]),
        "textarea" => return Some([160.0, 30.0]),
        _ => return None,
    };
    let given = |name, whole| {
        let text = dom.attribute(element, &name)?;
        text.parse()
            .ok()
            .or_else(|| Some(Length::from_text(text)?.resolve(16.0, 16.0, whole)))
            .filter(|length: &f32| (0.0..f32::MAX).contains(length))
    };
    Some([
        given(local_name!("width"), across).unwrap_or(defaults[0]),
        given(local_name!("height"), ROOMY).unwrap_or(defaults[1]),
    ])
}

/// The value of `aspect-ratio`.
fn ratio(text: &str) -> Option<f32> {
    let (width, height) = text.split_once('/').unwrap_or((text, "1"));
    Some(width.trim().parse::<f32>().ok()? / height.trim().parse::<f32>().ok()?)
        .filter(|ratio| ratio.is_normal() && *ratio > 0.0)
}
