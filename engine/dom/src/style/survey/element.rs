//! What one element's style does to it.

use html5ever::{QualName, local_name, ns};

use super::geometry::{FAR_AFTER, FAR_BEFORE, Geometry, Setting};
use super::ink::{Ink, Paint};
use super::{Closed, Frame, Holds, Note, Surveyor, entrance};
use crate::style::cascade::{Cascade, defaults};
use crate::style::css::{Property, Value};
use crate::style::{Case, Display, Hidden, WhiteSpace, reveal};
use crate::{Dom, NodeId, Tree};

/// At this opacity or less, nothing can be read.
const FAINTEST: f32 = 0.05;

impl Surveyor<'_> {
    /// Makes the element the innermost open one, unless a filter removes it.
    pub(super) fn enter(&mut self, element: NodeId, name: &QualName) -> Note {
        let dom = self.dom;
        self.cascade.enter(element, name);
        if self.cascade.is_removed() && !matches!(name.local, local_name!("html") | local_name!("body")) {
            self.cascade.leave();
            self.survey.removed.push(element);
            return Note::concealed(Some(Hidden::NotRendered));
        }
        self.outer.push(self.frame);
        let (style, frame) = (&self.cascade, &mut self.frame);
        let (parent_display, is_root) = (frame.display, frame.node == Dom::DOCUMENT);
        (frame.node, frame.position, frame.is_backdrop_known) = (element, "static", false);
        frame.holds = holds(dom, element, name);
        frame.white_space = white_space(style, name, frame.white_space);
        frame.case = case(style, name, frame.case);
        frame.font_size = font_size(style, frame.font_size, self.root_font_size);

        let mut note = Note { white_space: frame.white_space, ..Note::concealed(None) };
        let mut display = style.display(element, name, parent_display);
        let is_undisplayed = display == "none" || style.keyword(Property::ContentVisibility) == Some("hidden");
        if display == "none" {
            display = defaults::display(name);
        }
        note.display = box_kind(display, style.is_blockified(parent_display));
        frame.display = if display == "contents" { parent_display } else { display };

        if is_root && (style.get(Property::IsDark) == Some(Value::Flag(true)) || asks_for_dark(dom)) {
            frame.ink = Ink::DARK;
        }
        (frame.paint, note.is_opaque) = frame.ink.apply(style, dom, element, name);
        let is_replaced = is_replaced(name);
        if is_replaced {
            frame.paint = Paint::Picture;
        }
        if is_root {
            self.root_font_size = frame.font_size;
        }
        if is_undisplayed || style.declares_any() {
            self.note_concealment(&mut note, is_undisplayed, display, is_replaced);
        }
        self.note_attributes(&mut note, name);
        self.frame.is_invisible = note.is_visible.map_or(self.frame.is_invisible, |is_visible| !is_visible);
        if is_replaced && dom.is_frame(element) {
            self.enter_frame(&mut note);
        }
        if note.is_closed() {
            self.survey.closed.push(Closed { element, root: self.cascade.root() });
        }
        note
    }

    /// A frame's document inherits nothing, and cannot show itself if its element is invisible.
    fn enter_frame(&mut self, note: &mut Note) {
        let frame = &mut self.frame;
        (frame.white_space, frame.font_size) = (Frame::DOCUMENT.white_space, Frame::DOCUMENT.font_size);
        (frame.ink, frame.display, frame.case) = (Ink::INITIAL, "block", Case::Written);
        note.concealment = note.concealment.or(frame.is_invisible.then_some(Hidden::Visibility));
    }

    fn note_concealment(&mut self, note: &mut Note, is_undisplayed: bool, display: &'static str, is_replaced: bool) {
        let (style, frame) = (&self.cascade, &mut self.frame);
        frame.position = style.keyword(Property::Position).unwrap_or("static");
        let (position, font_size) = (frame.position, frame.font_size);
        let geometry = Geometry { style, position, font_size, root_font_size: self.root_font_size };
        let has_positioned_ancestor = frame.positioned.is_some();
        let setting = Setting { display, is_replaced, has_positioned_ancestor, is_in_scroller: frame.is_in_scroller };
        frame.is_in_scroller |= geometry.scrolls();
        if position != "static" {
            frame.positioned = Some(frame.node);
        }
        note.may_overlap = geometry.may_overlap();
        if let Some(indent) = style.get(Property::TextIndent).filter(|&indent| indent != Value::Inherit) {
            let pixels = geometry.pixels(Property::TextIndent, 100.0).unwrap_or(0.0);
            let hang = geometry.pixels(Property::PaddingLeft, 0.0).unwrap_or(0.0);
            let is_whole_line = matches!(indent, Value::Length(length) if length.share >= 1.0) && geometry.clips();
            frame.is_indented_away = pixels + hang <= FAR_BEFORE || pixels >= FAR_AFTER || is_whole_line;
        }
        let opacities = [Property::Opacity, Property::FilterOpacity].map(|property| geometry.number(property));
        frame.opacity *= opacities.into_iter().flatten().map(|own| own.clamp(0.0, 1.0)).product::<f32>();
        let is_faint = frame.opacity <= FAINTEST;
        if is_faint {
            // If it is opened after all, it is opaque.
            frame.opacity = 1.0;
        }
        let mut stays = |reason| {
            let is_lifted = entrance::lifts(reason, &geometry, self.dom, frame.node);
            note.is_openable |= is_lifted;
            !is_lifted
        };
        let reasons = [
            is_undisplayed.then_some(Hidden::Display),
            geometry.concealment(&setting),
            is_faint.then_some(Hidden::Opacity),
        ];
        note.concealment = reasons.into_iter().flatten().find(|&reason| stays(reason));
        note.is_visible = match style.get(Property::Visibility) {
            Some(Value::Keyword("visible") | Value::Initial) => Some(true),
            Some(Value::Keyword(_)) => stays(Hidden::Visibility).then_some(false),
            _ => None,
        };
    }

    fn note_attributes(&mut self, note: &mut Note, name: &QualName) {
        let element = self.frame.node;
        let mut is_control = name.local == local_name!("dialog");
        for (attribute, value) in self.dom.attributes(element) {
            match attribute.local {
                local_name!("aria-hidden") => note.is_aria_hidden = value.trim_ascii().eq_ignore_ascii_case("true"),
                local_name!("hidden") if value.eq_ignore_ascii_case("until-found") => {
                    (note.is_openable, note.own.concealment) = (true, Some(Hidden::Display));
                    note.concealment.take_if(|reason| *reason == Hidden::Display);
                }
                _ => is_control |= reveal::is_telling(attribute, value),
            }
        }
        if matches!(name.local, local_name!("script") | local_name!("annotation") | local_name!("annotation-xml")) {
            note.is_openable = true;
        }
        if is_control {
            self.survey.controls.push((element, self.cascade.root()));
        }
    }
}

fn holds(dom: &Dom, element: NodeId, name: &QualName) -> Holds {
    match name.local {
        local_name!("text") | local_name!("tspan") | local_name!("textPath") | local_name!("foreignObject") => {
            Holds::All
        }
        local_name!("a") => Holds::All,
        local_name!("iframe") if dom.shadow_root(element).is_some() => Holds::All,
        _ if name.ns == ns!(svg) => Holds::Elements,
        local_name!("audio")
        | local_name!("canvas")
        | local_name!("iframe")
        | local_name!("meter")
        | local_name!("progress")
        | local_name!("video") => Holds::Fallback,
        local_name!("object") if dom.has_attribute(element, &local_name!("data")) => Holds::Fallback,
        local_name!("details") if !dom.has_attribute(element, &local_name!("open")) => {
            Holds::Details { has_summary: false }
        }
        _ => Holds::All,
    }
}

fn is_replaced(name: &QualName) -> bool {
    matches!(
        name.local,
        local_name!("img")
            | local_name!("svg")
            | local_name!("video")
            | local_name!("canvas")
            | local_name!("iframe")
            | local_name!("frame")
            | local_name!("embed")
    )
}

fn box_kind(display: &str, is_blockified: bool) -> Display {
    match display {
        "contents" => Display::Inline,
        "inline" | "ruby" | "ruby-text" | "math" if !is_blockified => Display::Inline,
        "ruby" | "ruby-text" | "math" | "table-cell" | "-webkit-inline-box" => Display::InlineBlock,
        _ if display.starts_with("inline") => Display::InlineBlock,
        _ => Display::Block,
    }
}

fn white_space(style: &Cascade, name: &QualName, inherited: WhiteSpace) -> WhiteSpace {
    match style.get(Property::WhiteSpace) {
        Some(Value::Keyword("pre-line" | "preserve-breaks")) => WhiteSpace::KeepLines,
        Some(Value::Keyword("normal" | "nowrap" | "collapse") | Value::Initial) => WhiteSpace::Collapse,
        Some(Value::Keyword(_)) => WhiteSpace::Keep,
        Some(Value::Inherit) => inherited,
        _ => match name.local {
            local_name!("pre")
            | local_name!("listing")
            | local_name!("plaintext")
            | local_name!("textarea")
            | local_name!("xmp") => WhiteSpace::Keep,
            _ => inherited,
        },
    }
}

fn case(style: &Cascade, name: &QualName, inherited: Case) -> Case {
    match style.get(Property::TextTransform) {
        Some(Value::Keyword("uppercase")) => Case::Upper,
        Some(Value::Keyword("lowercase")) => Case::Lower,
        Some(Value::Keyword("capitalize")) => Case::Title,
        Some(Value::Keyword(_) | Value::Initial) => Case::Written,
        None if matches!(name.local, local_name!("button") | local_name!("select")) => Case::Written,
        _ => inherited,
    }
}

fn font_size(style: &Cascade, inherited: f32, root: f32) -> f32 {
    match style.get(Property::FontSize) {
        None | Some(Value::Inherit) => inherited,
        Some(Value::Length(length)) => length.resolve(inherited, root, inherited),
        Some(_) => Frame::DOCUMENT.font_size,
    }
}

/// Whether `<meta name="color-scheme">` offers nothing but dark.
fn asks_for_dark(dom: &Dom) -> bool {
    dom.head(Dom::DOCUMENT).into_iter().flat_map(|head| dom.children(head)).any(|meta| {
        dom.attribute(meta, &local_name!("name")) == Some("color-scheme")
            && dom
                .attribute(meta, &local_name!("content"))
                .is_some_and(|own| own.contains("dark") && !own.contains("light"))
    })
}
