//! What a page is drawn on. It keeps no pixels: only the glyphs, and enough of the rest to tell which can be seen.

use hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask};

use crate::fragments::{Fragments, Placement};

/// The units of glyph space in one em.
const EM: f64 = 1000.0;
/// In points. Smaller type is a speck.
const SMALLEST_TYPE: f64 = 1.0;
/// How many of the latest shapes are searched for what lies behind a run of text.
const SEARCHED_SHAPES: usize = 256;
/// Colours whose channels all differ by less than this look the same.
const LEAST_CONTRAST: u8 = 8;
const WHITE: [u8; 4] = [255; 4];

pub struct Canvas {
    pub fragments: Fragments,
    pub has_image: bool,
    /// The paper, then each clip within the one before.
    clips: Vec<Clip>,
    /// The opacity of each open group, or `None` where a mask or a blend decides it.
    groups: Vec<Option<f32>>,
    shapes: Vec<(Rect, Backdrop)>,
    glyphs: usize,
    unknown_glyphs: usize,
}

#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    is_rectangle: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Backdrop {
    Solid([u8; 4]),
    Image,
    Unknown,
}

impl Canvas {
    pub fn new(paper: Rect) -> Canvas {
        Canvas {
            fragments: Fragments::default(),
            has_image: false,
            clips: vec![Clip { bounds: paper, is_rectangle: true }],
            groups: Vec::new(),
            shapes: vec![(paper, Backdrop::Solid(WHITE))],
            glyphs: 0,
            unknown_glyphs: 0,
        }
    }

    /// A few glyphs without a meaning are usual: bullets, and the pieces of large brackets.
    pub fn is_illegible(&self) -> bool {
        self.unknown_glyphs * 4 > self.glyphs
    }

    fn clip(&self) -> Clip {
        *self.clips.last().expect("the paper is never popped")
    }

    fn narrow(&mut self, bounds: Rect, is_rectangle: bool) {
        let outer = self.clip();
        self.clips
            .push(Clip { bounds: outer.bounds.intersect(bounds), is_rectangle: is_rectangle && outer.is_rectangle });
    }

    fn cover(&mut self, transform: Affine, bounds: Rect, backdrop: Backdrop) {
        self.shapes.push((transform.transform_rect_bbox(bounds).intersect(self.clip().bounds), backdrop));
    }

    fn behind(&self, point: Point) -> Backdrop {
        let mut latest = self.shapes.iter().rev().take(SEARCHED_SHAPES);
        latest.find(|(bounds, _)| bounds.contains(point)).map_or(Backdrop::Unknown, |&(_, backdrop)| backdrop)
    }

    /// `ink` is `None` for a pattern.
    fn shows(&self, placement: &Placement, ink: Option<[u8; 4]>, mode: &DrawMode) -> bool {
        let (origin, size) = (placement.origin, placement.size);
        if size < SMALLEST_TYPE || !self.clip().bounds.inflate(size / 2.0, size / 2.0).contains(origin) {
            return false;
        }
        let is_clear = matches!(mode, DrawMode::Invisible) || ink.is_some_and(|[.., alpha]| alpha < LEAST_CONTRAST);
        match self.behind(placement.centre()) {
            // Character recognition lays clear text over the scan.
            backdrop if is_clear => backdrop == Backdrop::Image,
            Backdrop::Solid(paper) if let Some(ink) = ink => {
                (0..3).any(|channel| ink[channel].abs_diff(paper[channel]) >= LEAST_CONTRAST)
            }
            _ => true,
        }
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        if self.groups.contains(&Some(0.0)) {
            return;
        }
        let (ink, is_vertical) = (colour(&props), run.writing_mode() == WritingMode::Vertical);
        for glyph in run.glyphs() {
            let placement = place(glyph, props.transform, is_vertical);
            if !self.shows(&placement, ink, mode) {
                continue;
            }
            self.glyphs += 1;
            match meaning(glyph) {
                Some(BfString::Char(character)) => self.fragments.push(character.encode_utf8(&mut [0; 4]), &placement),
                Some(BfString::String(text)) => self.fragments.push(&text, &placement),
                None => self.unknown_glyphs += 1,
            }
        }
    }

    fn draw_rect(&mut self, rect: &Rect, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Stroke(_)) {
            let [_, shear_y, shear_x, ..] = props.transform.as_coeffs();
            let is_exact = self.clip().is_rectangle
                && (shear_x, shear_y) == (0.0, 0.0)
                && self.groups.iter().all(|&opacity| opacity == Some(1.0));
            let solid = colour(&props).filter(|&[.., alpha]| alpha == u8::MAX && is_exact);
            self.cover(props.transform, *rect, solid.map_or(Backdrop::Unknown, Backdrop::Solid));
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Stroke(_)) {
            self.cover(props.transform, path.control_box(), Backdrop::Unknown);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.has_image = true;
        self.cover(props.transform, Rect::new(0.0, 0.0, image.width().into(), image.height().into()), Backdrop::Image);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.narrow(clip.path.bounding_box(), false);
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.narrow(rect.abs(), true);
    }

    fn pop_clip(&mut self) {
        self.clips.truncate((self.clips.len() - 1).max(1));
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'a>>, blend_mode: BlendMode) {
        self.groups.push((mask.is_none() && blend_mode == BlendMode::Normal).then_some(opacity));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}

fn colour(props: &DrawProps) -> Option<[u8; 4]> {
    match &props.paint {
        Paint::Color(colour) if props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal => {
            Some(colour.to_rgba().to_rgba8())
        }
        _ => None,
    }
}

fn place(glyph: &PositionedGlyph, transform: Affine, is_vertical: bool) -> Placement {
    let [a, b, c, d, x, y] = (transform * glyph.transform()).as_coeffs();
    let (along, up) = (Vec2::new(a, b), Vec2::new(c, d));
    let width = match &**glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let advance = width.map_or(EM / 2.0, f64::from) * along.hypot();
    let size = up.hypot() * EM;
    // A Type 3 font has a scale of its own choosing, which only its widths betray.
    let size = if matches!(**glyph, Glyph::Type3(_)) && advance > 2.0 * size { 2.0 * advance } else { size };
    let (direction, advance) = if is_vertical { (-up, size) } else { (along, advance) };
    Placement { origin: Point::new(x, y), direction, advance, size }
}

/// TeX's bitmap fonts name no characters, but keep ASCII where it is.
fn meaning(glyph: &Glyph) -> Option<BfString> {
    let by_code = || char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic).map(BfString::Char);
    glyph.as_unicode().or_else(|| by_code().filter(|_| matches!(glyph, Glyph::Type3(_))))
}
