//! The properties that matter, and how each declaration sets them. An invalid one sets nothing, as in a browser.

use cssparser::{Parser, Token, match_ignore_ascii_case};
use smallvec::SmallVec;

use super::length::fraction;
use super::{Color, Length, Parsed, effects, find_word, invalid, keyword, rest};

const DISPLAYS: &str = "none block flex inline-block inline grid inline-flex inline-grid contents flow-root list-item \
    table inline-table table-row table-cell table-row-group table-header-group table-footer-group table-caption \
    table-column table-column-group ruby ruby-text math flow -webkit-box -webkit-inline-box -webkit-flex \
    -webkit-inline-flex";
const SIZES: &str = "auto none min-content max-content fit-content stretch -webkit-fill-available \
    -webkit-fit-content -webkit-max-content -webkit-min-content";
const OVERFLOWS: &str = "visible hidden clip scroll auto overlay";
const FONT_SIZES: &str = "xx-small x-small small medium large x-large xx-large xxx-large";

/// A longhand, or one part of what a longhand says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    // These are inherited.
    Visibility,
    WhiteSpace,
    TextTransform,
    FontSize,
    TextIndent,
    Color,
    TextFill,
    TextStroke,
    TextShadow,
    IsDark,
    // These are not.
    Display,
    ContentVisibility,
    Opacity,
    FilterOpacity,
    Position,
    Float,
    Top,
    Right,
    Bottom,
    Left,
    MarginTop,
    MarginRight,
    MarginBottom,
    MarginLeft,
    PaddingTop,
    PaddingRight,
    PaddingBottom,
    PaddingLeft,
    Width,
    MinWidth,
    MaxWidth,
    Height,
    MinHeight,
    MaxHeight,
    OverflowX,
    OverflowY,
    FlexGrow,
    HasGridPlace,
    IsClipped,
    IsShapeEmpty,
    TransformScale,
    TransformX,
    TransformY,
    Scale,
    TranslateX,
    TranslateY,
    Zoom,
    BackgroundColor,
    HasBackgroundImage,
    ClipsBackgroundToText,
    Blends,
    Animations,
    TransitionsOpacity,
    TransitionTakesTime,
}

impl Property {
    pub const COUNT: usize = Property::TransitionTakesTime as usize + 1;

    pub fn is_inherited(self) -> bool {
        (self as u8) < Property::Display as u8
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Inherit,
    Initial,
    Unset,
    /// The user agent's default, as if nothing were declared.
    Revert,
    /// Has a `var()`. The number of its text in the block.
    Pending(u32),
    Keyword(&'static str),
    Flag(bool),
    Number(f32),
    Length(Length),
    Color(Color),
    Names([u32; 4]),
    /// Valid, but not known here: `auto`, say, or a mixed colour.
    Other,
}

/// One value for each property of a [`Grammar`], in order.
type Values = SmallVec<[Value; 4]>;

/// What a property's name stands for: the [`Property`]s that it sets, and how its value is read.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub properties: &'static [Property],
    read: fn(&mut Parser) -> Parsed<Values>,
}

macro_rules! grammar {
    ([$($property:ident),+], $read:expr) => {
        Grammar { properties: &[$(Property::$property),+], read: $read }
    };
    ($property:ident, $read:expr) => {
        grammar!([$property], |input| ($read)(input).map(|value| values([value])))
    };
}

impl Grammar {
    pub fn of(name: &str) -> Option<Grammar> {
        Some(match_ignore_ascii_case! { name,
            "display" => grammar!(Display, display),
            "visibility" => grammar!(Visibility, one_of("visible hidden collapse")),
            "content-visibility" => grammar!(ContentVisibility, one_of("visible hidden auto")),
            "white-space" => grammar!(WhiteSpace, one_of("normal nowrap pre pre-wrap pre-line break-spaces")),
            "white-space-collapse" => grammar!(WhiteSpace, one_of("collapse preserve preserve-breaks break-spaces")),
            "text-transform" => grammar!(TextTransform, one_of("none uppercase lowercase capitalize")),
            "opacity" => grammar!(Opacity, number(fraction)),
            "filter" | "-webkit-filter" => grammar!(FilterOpacity, number(effects::filter_opacity)),
            "position" => grammar!(Position, one_of("static relative absolute fixed sticky")),
            "float" => grammar!(Float, one_of("none left right inline-start inline-end")),
            "inset" => grammar!([Top, Right, Bottom, Left], sides),
            "top" | "inset-block-start" => grammar!(Top, size),
            "right" | "inset-inline-end" => grammar!(Right, size),
            "bottom" | "inset-block-end" => grammar!(Bottom, size),
            "left" | "inset-inline-start" => grammar!(Left, size),
            "margin" => grammar!([MarginTop, MarginRight, MarginBottom, MarginLeft], sides),
            "margin-top" | "margin-block-start" => grammar!(MarginTop, size),
            "margin-bottom" | "margin-block-end" => grammar!(MarginBottom, size),
            "margin-left" | "margin-inline-start" => grammar!(MarginLeft, size),
            "padding" => grammar!([PaddingTop, PaddingRight, PaddingBottom, PaddingLeft], sides),
            "padding-top" | "padding-block-start" => grammar!(PaddingTop, size),
            "padding-bottom" | "padding-block-end" => grammar!(PaddingBottom, size),
            "padding-left" | "padding-inline-start" => grammar!(PaddingLeft, size),
            "width" | "inline-size" => grammar!(Width, size),
            "min-width" | "min-inline-size" => grammar!(MinWidth, size),
            "max-width" | "max-inline-size" => grammar!(MaxWidth, size),
            "height" | "block-size" => grammar!(Height, size),
            "min-height" | "min-block-size" => grammar!(MinHeight, size),
            "max-height" | "max-block-size" => grammar!(MaxHeight, size),
            "overflow" => grammar!([OverflowX, OverflowY], overflow),
            "overflow-x" => grammar!(OverflowX, one_of(OVERFLOWS)),
            "overflow-y" => grammar!(OverflowY, one_of(OVERFLOWS)),
            "flex" | "flex-grow" => grammar!(FlexGrow, flex_grows),
            "grid-area" | "grid-row" | "grid-row-start" => grammar!(HasGridPlace, unless("auto")),
            "clip" => grammar!(IsClipped, flag(effects::clip_is_empty)),
            "clip-path" | "-webkit-clip-path" => grammar!(IsShapeEmpty, flag(effects::shape_is_empty)),
            "transform" | "-webkit-transform" => grammar!([TransformScale, TransformX, TransformY], transform),
            "scale" => grammar!(Scale, scale),
            "zoom" => grammar!(Zoom, scale),
            "translate" => grammar!([TranslateX, TranslateY], translate),
            "font" => grammar!(FontSize, font),
            "font-size" => grammar!(FontSize, font_size),
            "text-indent" => grammar!(TextIndent, size),
            "color" => grammar!(Color, Color::parse),
            "-webkit-text-fill-color" => grammar!(TextFill, Color::parse),
            "-webkit-text-stroke" | "-webkit-text-stroke-width" => grammar!(TextStroke, has_extent),
            "text-shadow" => grammar!(TextShadow, has_extent),
            "color-scheme" => grammar!(IsDark, is_dark),
            "background" => grammar!([BackgroundColor, HasBackgroundImage, ClipsBackgroundToText], background),
            "background-color" => grammar!(BackgroundColor, Color::parse),
            "background-image" => grammar!(HasBackgroundImage, unless("none")),
            "background-clip" | "-webkit-background-clip" => {
                grammar!(ClipsBackgroundToText, unless("border-box padding-box content-box"))
            },
            "mix-blend-mode" => grammar!(Blends, unless("normal")),
            "animation" | "animation-name" | "-webkit-animation" | "-webkit-animation-name" => {
                grammar!(Animations, |input| Ok(Value::Names(effects::animation_names(input))))
            },
            "transition" | "-webkit-transition" => grammar!([TransitionsOpacity, TransitionTakesTime], transitions),
            "transition-property" => grammar!([TransitionsOpacity], transitions),
            "transition-duration" => grammar!(TransitionTakesTime, has_extent),
            "all" => grammar!(
                [Display, Visibility, Opacity, Position, FontSize, Color, BackgroundColor, Width, Height],
                |_| invalid()
            ),
            _ => return None,
        })
    }

    /// Reads the whole input.
    pub fn parse(self, input: &mut Parser) -> Option<impl Iterator<Item = (Property, Value)> + use<>> {
        let wide = input.try_parse(|input| keyword(input, "inherit initial unset revert revert-layer"));
        let values = match wide {
            Ok(word) => {
                let value = match word {
                    "inherit" => Value::Inherit,
                    "initial" => Value::Initial,
                    "unset" => Value::Unset,
                    _ => Value::Revert,
                };
                SmallVec::from_elem(value, self.properties.len())
            }
            Err(_) if input.is_exhausted() => return None,
            Err(_) => (self.read)(input).ok()?,
        };
        input.is_exhausted().then(|| self.properties.iter().copied().zip(values))
    }
}

fn values<const N: usize>(values: [Value; N]) -> Values {
    SmallVec::from_slice(&values)
}

fn one_of(words: &'static str) -> impl Fn(&mut Parser) -> Parsed<Value> {
    move |input| keyword(input, words).map(Value::Keyword)
}

/// A flag that is set by any value but these.
fn unless(words: &'static str) -> impl Fn(&mut Parser) -> Parsed<Value> {
    move |input| Ok(Value::Flag(keyword(input, words).is_err() | !rest(input).trim_ascii().is_empty()))
}

fn number(parse: fn(&mut Parser) -> Parsed<f32>) -> impl Fn(&mut Parser) -> Parsed<Value> {
    move |input| parse(input).map(Value::Number)
}

fn flag(parse: fn(&mut Parser) -> Parsed<bool>) -> impl Fn(&mut Parser) -> Parsed<Value> {
    move |input| parse(input).map(Value::Flag)
}

fn display(input: &mut Parser) -> Parsed<Value> {
    let first = keyword(input, DISPLAYS)?;
    let second = input.try_parse(|input| keyword(input, "block inline flow flow-root flex grid table list-item"));
    let word = match (first, second) {
        ("none" | "contents", Ok(_)) => return invalid(),
        ("inline", Ok(inner)) | (inner, Ok("inline")) => match inner {
            "flow-root" => "inline-block",
            "flex" => "inline-flex",
            "grid" => "inline-grid",
            "table" => "inline-table",
            _ => "inline",
        },
        ("block", Ok(inner)) | (inner, _) => inner,
    };
    Ok(Value::Keyword(match word {
        "flow" => "block",
        "-webkit-flex" => "flex",
        "-webkit-inline-flex" => "inline-flex",
        word => word,
    }))
}

fn size(input: &mut Parser) -> Parsed<Value> {
    input.try_parse(Length::parse).map(Value::Length).or_else(|_| keyword(input, SIZES).map(|_| Value::Other))
}

fn sides(input: &mut Parser) -> Parsed<Values> {
    let given: Values = std::iter::from_fn(|| input.try_parse(size).ok()).take(4).collect();
    effects::sides(&given).map(values).map_or_else(invalid, Ok)
}

fn overflow(input: &mut Parser) -> Parsed<Values> {
    let x = one_of(OVERFLOWS)(input)?;
    Ok(values([x, input.try_parse(one_of(OVERFLOWS)).unwrap_or(x)]))
}

/// A basis counts too: either way the box does not take its size from `width` or `height`.
fn flex_grows(input: &mut Parser) -> Parsed<Value> {
    let is_rigid = input.try_parse(|input| keyword(input, "none")).is_ok();
    let has_extent = has_extent(input)? == Value::Flag(true);
    Ok(Value::Flag(!is_rigid && has_extent))
}

fn transform(input: &mut Parser) -> Parsed<Values> {
    let effects::Transform { scale, x, y } = effects::transform(input)?;
    Ok(values([Value::Number(scale), Value::Length(x), Value::Length(y)]))
}

fn scale(input: &mut Parser) -> Parsed<Value> {
    input.try_parse(number(effects::least_scale)).or_else(|_| one_of("none normal")(input))
}

fn translate(input: &mut Parser) -> Parsed<Values> {
    let shift = input.try_parse(effects::translation);
    let (x, y) = shift.or_else(|_| keyword(input, "none").map(|_| Default::default()))?;
    Ok(values([Value::Length(x), Value::Length(y)]))
}

fn font_size(input: &mut Parser) -> Parsed<Value> {
    if let Ok(length) = input.try_parse(Length::parse) {
        return if length.estimate() < 0.0 { invalid() } else { Ok(Value::Length(length)) };
    }
    match input.expect_ident()? {
        word if find_word("smaller larger", word).is_some() => Ok(Value::Inherit),
        word if find_word(FONT_SIZES, word).is_some() => Ok(Value::Initial),
        _ => invalid(),
    }
}

/// The size is the first length; a bare number before it is the weight. A system font has none.
fn font(input: &mut Parser) -> Parsed<Value> {
    loop {
        let is_weight = input.try_parse(|input| input.expect_number().ok().filter(|&number| number > 0.0).ok_or(()));
        if is_weight.is_ok() {
            continue;
        }
        if let Ok(size) = input.try_parse(font_size) {
            return if rest(input).trim_ascii().is_empty() { invalid() } else { Ok(size) };
        }
        if input.next().is_err() {
            return Ok(Value::Initial);
        }
    }
}

/// Whether any amount in the value is not zero.
fn has_extent(input: &mut Parser) -> Parsed<Value> {
    let mut has_extent = false;
    while let Ok(token) = input.next() {
        has_extent |= match *token {
            Token::Number { value, .. } | Token::Dimension { value, .. } => value != 0.0,
            Token::Percentage { unit_value, .. } => unit_value != 0.0,
            Token::Function(ref name) => name.eq_ignore_ascii_case("calc"),
            Token::Ident(ref name) => find_word("thin medium thick", name).is_some(),
            _ => false,
        };
    }
    Ok(Value::Flag(has_extent))
}

/// The screen prefers light, so a page is dark only if it offers nothing else.
fn is_dark(input: &mut Parser) -> Parsed<Value> {
    let schemes = rest(input).to_ascii_lowercase();
    Ok(Value::Flag(schemes.contains("dark") && !schemes.contains("light")))
}

fn background(input: &mut Parser) -> Parsed<Values> {
    let (mut color, mut has_image, mut clips_to_text) = (Value::Initial, false, false);
    while !input.is_exhausted() {
        if let Ok(own) = input.try_parse(Color::parse) {
            color = own;
            continue;
        }
        match input.next()? {
            Token::UnquotedUrl(_) | Token::Function(_) => has_image = true,
            Token::Ident(name) => clips_to_text |= name.eq_ignore_ascii_case("text"),
            _ => {}
        }
    }
    Ok(values([color, Value::Flag(has_image), Value::Flag(clips_to_text)]))
}

fn transitions(input: &mut Parser) -> Parsed<Values> {
    let items = input.parse_comma_separated(effects::transition)?;
    let (covers_opacity, takes_time) = items.into_iter().max().unwrap_or_default();
    Ok(values([Value::Flag(covers_opacity), Value::Flag(takes_time)]))
}
