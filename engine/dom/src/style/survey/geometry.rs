//! Boxes that are shrunk, clipped or moved out of sight, as far as declared values show it.

use crate::style::Hidden;
use crate::style::cascade::Cascade;
use crate::style::css::Property::{self, *};
use crate::style::css::{Length, SCREEN_HEIGHT, SCREEN_WIDTH, Value};

/// A box of this size or less shows nothing, and padding of this size makes no room.
const HAIRLINE: f32 = 1.5;
const LEAST_SCALE: f32 = 0.05;

/// A box that is moved no further than this does not get onto another.
const NUDGE: f32 = 16.0;

/// No layout moves a box this far left or up and means it to be read.
pub const FAR_BEFORE: f32 = -999.0;

/// The same for a box that is placed against the page itself, which starts at 0.
const BEFORE_PAGE: f32 = -500.0;

/// Wide layouts do reach to the right, and a page can be scrolled there.
pub const FAR_AFTER: f32 = 4000.0;

/// The declared box of the element that the cascade entered last.
pub struct Geometry<'a> {
    pub style: &'a Cascade<'a>,
    pub position: &'static str,
    pub font_size: f32,
    pub root_font_size: f32,
}

/// What an element's ancestors and kind add.
pub struct Setting {
    pub display: &'static str,
    /// An image or the like, which shows nothing outside its box.
    pub is_replaced: bool,
    pub has_positioned_ancestor: bool,
    pub is_in_scroller: bool,
}

impl Geometry<'_> {
    pub fn concealment(&self, setting: &Setting) -> Option<Hidden> {
        if self.is_set(IsShapeEmpty) || self.is_out_of_flow() && self.is_set(IsClipped) {
            Some(Hidden::Clip)
        } else if self.scale() <= LEAST_SCALE || self.is_collapsed(setting) {
            Some(Hidden::Size)
        } else {
            self.is_off_screen(setting).then_some(Hidden::OffScreen)
        }
    }

    pub fn is_out_of_flow(&self) -> bool {
        matches!(self.position, "absolute" | "fixed")
    }

    /// Whether the box may lie over another that is not its ancestor.
    pub fn may_overlap(&self) -> bool {
        self.is_out_of_flow()
            || self.is_set(HasGridPlace)
            || [MarginTop, MarginBottom]
                .into_iter()
                .filter_map(|side| self.pixels(side, SCREEN_WIDTH))
                .any(|px| px < -NUDGE)
            || self.offset(Top, Bottom, SCREEN_HEIGHT).abs() > NUDGE
            || self.translation(TransformY, TranslateY).estimate().abs() > NUDGE
    }

    /// Whether a transform holds the box a little way from its place, as before an entrance.
    pub fn is_poised(&self) -> bool {
        let shifts = [self.translation(TransformX, TranslateX), self.translation(TransformY, TranslateY)];
        let distance = shifts.into_iter().map(|shift| shift.resolve(16.0, 16.0, 100.0).abs()).fold(0.0, f32::max);
        distance <= 200.0 && self.scale() >= 0.5 && (distance > 0.0 || self.scale() != 1.0)
    }

    pub fn clips(&self) -> bool {
        [OverflowX, OverflowY].into_iter().any(|axis| self.style.keyword(axis).is_some_and(|own| own != "visible"))
    }

    pub fn scrolls(&self) -> bool {
        matches!(self.style.keyword(OverflowX), Some("auto" | "scroll" | "overlay"))
    }

    fn scale(&self) -> f32 {
        [TransformScale, Scale].into_iter().filter_map(|own| self.number(own)).product::<f32>()
            // A zoom of 0 means 1.
            * self.number(Zoom).filter(|&zoom| zoom > 0.0).unwrap_or(1.0)
    }

    fn is_collapsed(&self, setting: &Setting) -> bool {
        // The parts of a table grow to fit what they hold.
        if setting.display.starts_with("table") || !(setting.is_replaced || self.clips()) {
            return false;
        }
        let is_tiny =
            |property| self.pixels(property, SCREEN_WIDTH).is_some_and(|size| (0.0..=HAIRLINE).contains(&size));
        let makes_room = |property| self.pixels(property, SCREEN_WIDTH).is_some_and(|size| size > HAIRLINE);
        let is_flat = |size, most, least, padding: [Property; 2]| {
            (is_tiny(most) || is_tiny(size) && !self.is_set(FlexGrow))
                && !makes_room(least)
                && !padding.into_iter().any(|side| self.is_ratio(side) || self.pixels(side, 0.0) > Some(48.0))
        };
        is_flat(Height, MaxHeight, MinHeight, [PaddingTop, PaddingBottom])
            || is_flat(Width, MaxWidth, MinWidth, [PaddingLeft, PaddingRight])
    }

    /// Padding in percent gives a box of no height its shape.
    fn is_ratio(&self, padding: Property) -> bool {
        match self.style.get(padding) {
            Some(Value::Length(length)) => length.share > 0.0,
            other => other == Some(Value::Other),
        }
    }

    fn is_off_screen(&self, setting: &Setting) -> bool {
        let is_fixed = self.position == "fixed";
        let is_on_page = is_fixed || self.is_out_of_flow() && !setting.has_positioned_ancestor;
        let (across, down) = (self.translation(TransformX, TranslateX), self.translation(TransformY, TranslateY));
        // Percentages are of a box whose size is not known, and the screen's is too large a guess.
        let whole = if is_on_page { SCREEN_WIDTH } else { SCREEN_WIDTH / 8.0 };
        let shift = |start, end, margin, padding, moved: Length| {
            let (margin, padding) = (self.pixels(margin, 0.0).unwrap_or(0.0), self.pixels(padding, 0.0).unwrap_or(0.0));
            // A background is stretched to the edge of the screen by a margin that the padding gives back.
            let margin = if margin < 0.0 { margin + padding } else { margin };
            self.offset(start, end, whole) + margin + moved.resolve(self.font_size, self.root_font_size, 100.0)
        };
        let x = shift(Left, Right, MarginLeft, PaddingLeft, across);
        let y = shift(Top, Bottom, MarginTop, PaddingTop, down);
        let is_set_from = |start| self.length(start).is_some();
        let width = self.pixels(Width, SCREEN_WIDTH).filter(|&width| width > 0.0);
        let is_beside_page =
            is_on_page && is_set_from(Left) && width.map_or(x <= BEFORE_PAGE, |width| x + width <= 0.0);
        let is_above_page = is_on_page && is_set_from(Top) && y <= BEFORE_PAGE;
        let is_past_screen = is_set_from(Left) && x >= SCREEN_WIDTH
            || !is_set_from(Left) && width.is_some_and(|width| x >= width)
            || self.pixels(Top, SCREEN_HEIGHT) >= Some(SCREEN_HEIGHT) && down == Length::ZERO
            || across.share.abs() >= 1.0
            || down.share.abs() >= 1.0;
        x <= FAR_BEFORE && width.is_none_or(|width| x + width <= 0.0 || x <= -FAR_AFTER)
            || y <= FAR_BEFORE
            || x >= FAR_AFTER && !setting.is_in_scroller
            || is_beside_page
            || is_above_page
            || is_fixed && is_past_screen
    }

    /// How far `left` and `right`, or `top` and `bottom`, move the box.
    fn offset(&self, start: Property, end: Property, whole: f32) -> f32 {
        if !self.is_out_of_flow() && self.position != "relative" {
            return 0.0;
        }
        match (self.pixels(start, whole), self.pixels(end, whole)) {
            // Pulled both ways, it stays in the middle.
            (Some(start), Some(end)) if start < 0.0 && end < 0.0 && self.is_out_of_flow() => (start - end) / 2.0,
            (Some(start), _) => start,
            (None, end) => -end.unwrap_or(0.0),
        }
    }

    fn translation(&self, transform: Property, translate: Property) -> Length {
        self.length(transform).unwrap_or_default() + self.length(translate).unwrap_or_default()
    }

    #[inline]
    pub fn pixels(&self, property: Property, whole: f32) -> Option<f32> {
        self.length(property).map(|length| length.resolve(self.font_size, self.root_font_size, whole))
    }

    #[inline]
    fn length(&self, property: Property) -> Option<Length> {
        if let Value::Length(length) = self.style.get(property)? { Some(length) } else { None }
    }

    #[inline]
    pub fn number(&self, property: Property) -> Option<f32> {
        if let Value::Number(number) = self.style.get(property)? { Some(number) } else { None }
    }

    #[inline]
    pub fn is_set(&self, property: Property) -> bool {
        self.style.get(property) == Some(Value::Flag(true))
    }
}
