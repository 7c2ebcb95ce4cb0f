//! Whether letters stand out from what lies behind them. A colour that is not known hides nothing.

use html5ever::{QualName, local_name, ns};

use crate::style::cascade::Cascade;
use crate::style::css::{Color, Property, Value};
use crate::{Dom, NodeId};

/// Colours that differ by no more than this in any channel look the same.
const INDISTINCT: f32 = 18.0 / 255.0;
const FAINTEST: f32 = 0.05;

const LINK: Color = Color::opaque(0, 0, 238);
const DARK_CANVAS: Color = Color::opaque(18, 18, 18);

/// What an element passes on to the text inside it.
#[derive(Clone, Copy)]
pub struct Ink {
    color: Option<Color>,
    /// `-webkit-text-fill-color`, where it is not `color`.
    fill: Option<Option<Color>>,
    /// The opaque colour behind the element's content.
    ground: Option<Color>,
    has_stroke: bool,
    has_shadow: bool,
    /// Something other than its colour draws the text: a background clipped to it, or blending.
    has_effect: bool,
}

/// What an element paints behind its own content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Paint {
    Nothing,
    /// A colour that does not stand out from what is behind the element.
    Same,
    Color,
    Picture,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contrast {
    Legible,
    /// The colour of its ancestors' background, but another box could lie between them.
    Camouflaged,
    Transparent,
}

impl Ink {
    pub const INITIAL: Ink = Ink {
        color: Some(Color::BLACK),
        fill: None,
        ground: Some(Color::WHITE),
        has_stroke: false,
        has_shadow: false,
        has_effect: false,
    };

    pub const DARK: Ink = Ink { color: Some(Color::WHITE), ground: Some(DARK_CANVAS), ..Ink::INITIAL };

    /// Turns the parent's ink into that of the element that the cascade entered last. Returns what the element paints,
    /// and whether that covers all behind it.
    pub fn apply(&mut self, style: &Cascade, dom: &Dom, element: NodeId, name: &QualName) -> (Paint, bool) {
        let inherited = self.color;
        self.apply_defaults(dom, element, name);
        // A sheet that could not be loaded may give any colours to what it can select.
        let is_in_doubt = style.scopes.lacks_sheets
            && (dom.has_attribute(element, &local_name!("class"))
                || dom.has_attribute(element, &local_name!("id"))
                || name.local == local_name!("body"));
        if is_in_doubt {
            (self.color, self.ground) = (None, None);
        }
        if !style.declares_any() {
            return (Paint::Nothing, false);
        }
        match style.get(Property::Color) {
            None => {}
            Some(Value::Inherit | Value::Keyword(_)) => self.color = inherited,
            Some(Value::Initial) => self.color = Some(Color::BLACK),
            Some(value) => self.color = known(value),
        }
        match style.get(Property::TextFill) {
            None | Some(Value::Inherit) => {}
            Some(Value::Initial | Value::Keyword(_)) => self.fill = None,
            Some(value) => self.fill = Some(known(value)),
        }
        let may_be_set = |property, inherited| match style.get(property) {
            None | Some(Value::Inherit) => inherited,
            Some(value) => matches!(value, Value::Flag(true) | Value::Other),
        };
        self.has_stroke = may_be_set(Property::TextStroke, self.has_stroke);
        self.has_shadow = may_be_set(Property::TextShadow, self.has_shadow);
        self.has_effect |= may_be_set(Property::ClipsBackgroundToText, false) || may_be_set(Property::Blends, false);
        let background = match style.get(Property::BackgroundColor) {
            _ if may_be_set(Property::HasBackgroundImage, false) => None,
            None | Some(Value::Inherit | Value::Initial) => Some(Color::TRANSPARENT),
            Some(Value::Keyword(_)) => self.color,
            Some(value) => known(value),
        };
        let painted = self.paint(background);
        if is_in_doubt && !dom.has_attribute(element, &local_name!("style")) {
            self.ground = None;
            self.has_effect |= self.contrast() == Contrast::Transparent;
        }
        painted
    }

    fn apply_defaults(&mut self, dom: &Dom, element: NodeId, name: &QualName) {
        match name.local {
            // Its text has a `fill`, and shapes behind it.
            _ if name.ns == ns!(svg) => (self.color, self.ground) = (None, None),
            local_name!("a") if dom.has_attribute(element, &local_name!("href")) => self.color = Some(LINK),
            local_name!("button")
            | local_name!("dialog")
            | local_name!("mark")
            | local_name!("select")
            | local_name!("textarea") => (self.color, self.ground) = (None, None),
            _ => {}
        }
    }

    fn paint(&mut self, background: Option<Color>) -> (Paint, bool) {
        let behind = self.ground;
        let Some(background) = background else {
            self.ground = None;
            return (Paint::Picture, false);
        };
        if background.alpha == 0.0 {
            return (Paint::Nothing, false);
        }
        let is_opaque = background.alpha >= 1.0;
        self.ground = if is_opaque { Some(background) } else { behind.map(|behind| background.over(behind)) };
        let is_same = behind.zip(self.ground).is_some_and(|(behind, ground)| behind.distance(ground) <= INDISTINCT);
        (if is_same { Paint::Same } else { Paint::Color }, is_opaque)
    }

    pub fn contrast(&self) -> Contrast {
        match (self.fill.unwrap_or(self.color), self.ground) {
            _ if self.has_stroke || self.has_shadow || self.has_effect => Contrast::Legible,
            (Some(color), _) if color.alpha <= FAINTEST => Contrast::Transparent,
            (Some(color), Some(ground)) if color.over(ground).distance(ground) <= INDISTINCT => Contrast::Camouflaged,
            _ => Contrast::Legible,
        }
    }
}

fn known(value: Value) -> Option<Color> {
    if let Value::Color(color) = value { Some(color) } else { None }
}
