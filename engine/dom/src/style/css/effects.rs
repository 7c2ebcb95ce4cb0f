//! Transforms, filters, clips and motion, each reduced to what it says about being seen.

use cssparser::{Parser, Token};

use super::length::{degrees, fraction};
use super::{Length, Parsed, find_word, invalid, keys, keyword, rest};

const ANIMATION_KEYWORDS: &str = "none ease ease-in ease-out ease-in-out linear step-start step-end infinite normal \
    reverse alternate alternate-reverse forwards backwards both running paused";

/// What a list of transform functions comes to.
pub struct Transform {
    /// Along the axis that shrinks more.
    pub scale: f32,
    pub x: Length,
    pub y: Length,
}

pub fn transform(input: &mut Parser) -> Parsed<Transform> {
    let mut total = Transform { scale: 1.0, x: Length::ZERO, y: Length::ZERO };
    for_each_function(input, |name, input| {
        let (mut scale, mut x, mut y) = (1.0, Length::ZERO, Length::ZERO);
        match name {
            "scale" | "scalex" | "scaley" | "scale3d" => scale = least_scale(input)?,
            "rotatex" | "rotatey" => scale = input.try_parse(degrees).map_or(1.0, |turn| turn.to_radians().cos().abs()),
            "translate" | "translate3d" | "translatex" => (x, y) = translation(input)?,
            "translatey" => y = Length::parse(input)?,
            "matrix" => {
                let [a, b, c, d, e, f] = input.parse_comma_separated(fraction)?[..] else { return invalid() };
                (scale, x, y) = ((a * d - b * c).abs().sqrt(), Length::px(e), Length::px(f));
            }
            _ => {}
        }
        total = Transform { scale: total.scale * scale, x: total.x + x, y: total.y + y };
        Ok(())
    })?;
    Ok(total)
}

/// The smaller of the first two factors.
pub fn least_scale(input: &mut Parser) -> Parsed<f32> {
    let x = fraction(input)?;
    let y = next_argument(input, fraction).unwrap_or(x);
    rest(input);
    Ok(x.abs().min(y.abs()))
}

pub fn translation(input: &mut Parser) -> Parsed<(Length, Length)> {
    let shift = (Length::parse(input)?, next_argument(input, Length::parse).unwrap_or_default());
    rest(input);
    Ok(shift)
}

/// The opacity that a list of filters leaves.
pub fn filter_opacity(input: &mut Parser) -> Parsed<f32> {
    let mut opacity = 1.0;
    for_each_function(input, |name, input| {
        match name {
            "opacity" if !input.is_exhausted() => opacity *= fraction(input)?,
            // The old `alpha(opacity=0)`, which browsers now ignore.
            "alpha" => return invalid(),
            _ => {}
        }
        Ok(())
    })?;
    Ok(opacity)
}

/// Whether the `rect()` of `clip` leaves no more than a hairline.
pub fn clip_is_empty(input: &mut Parser) -> Parsed<bool> {
    if input.try_parse(|input| keyword(input, "auto")).is_ok() {
        return Ok(false);
    }
    input.expect_function_matching("rect")?;
    input.parse_nested_block(rectangle_is_empty)
}

fn rectangle_is_empty(input: &mut Parser) -> Parsed<bool> {
    let mut edge = |auto| {
        next_argument(input, |input| match input.try_parse(Length::parse) {
            Ok(length) => Ok(length.estimate()),
            Err(_) => keyword(input, "auto").map(|_| auto),
        })
    };
    let [top, right, bottom, left] = [edge(0.0)?, edge(f32::MAX)?, edge(f32::MAX)?, edge(0.0)?];
    Ok(bottom - top <= 1.0 || right - left <= 1.0)
}

/// Whether the shape of `clip-path` has no area.
pub fn shape_is_empty(input: &mut Parser) -> Parsed<bool> {
    let mut is_empty = false;
    let shape = for_each_function(input, |name, input| {
        let lengths = |input: &mut Parser| Vec::from_iter(std::iter::from_fn(|| input.try_parse(Length::parse).ok()));
        is_empty = match name {
            "circle" | "ellipse" => lengths(input).iter().any(|radius| radius.estimate() <= 1.0),
            "inset" => sides(&lengths(input)).is_some_and(|[top, right, bottom, left]| {
                [top + bottom, left + right].iter().any(|inset| inset.share >= 0.99 && inset.px >= -1.0)
            }),
            "polygon" => input.try_parse(polygon_area).is_ok_and(|area| area <= 1.0),
            "rect" => input.try_parse(rectangle_is_empty).unwrap_or(false),
            "xywh" => lengths(input).iter().skip(2).any(|size| size.estimate() <= 1.0),
            _ => false,
        };
        Ok(())
    });
    // What is left is a box or an address.
    rest(input);
    Ok(is_empty && shape.is_ok())
}

/// The area of the triangles that fan out from the first corner, so that loops that cross do not cancel.
fn polygon_area(input: &mut Parser) -> Parsed<f32> {
    let corner = |input: &mut Parser| Ok((Length::parse(input)?.estimate(), Length::parse(input)?.estimate()));
    let corners = input.parse_comma_separated(corner)?;
    let Some(&(x, y)) = corners.first() else { return invalid() };
    Ok(corners.array_windows().map(|[a, b]| ((a.0 - x) * (b.1 - y) - (b.0 - x) * (a.1 - y)).abs() / 2.0).sum())
}

/// Top, right, bottom and left, from the one to four values of a shorthand.
pub fn sides<T: Copy>(values: &[T]) -> Option<[T; 4]> {
    match *values {
        [all] => Some([all; 4]),
        [vertical, horizontal] => Some([vertical, horizontal, vertical, horizontal]),
        [top, horizontal, bottom] => Some([top, horizontal, bottom, horizontal]),
        [top, right, bottom, left] => Some([top, right, bottom, left]),
        _ => None,
    }
}

/// The keys of the first few names in `animation`; 0 where there is none.
pub fn animation_names(input: &mut Parser) -> [u32; 4] {
    let mut names = [0; 4];
    let mut places = names.iter_mut();
    while let Ok(token) = input.next() {
        if let Token::Ident(name) | Token::QuotedString(name) = token
            && find_word(ANIMATION_KEYWORDS, name).is_none()
            && let Some(place) = places.next()
        {
            *place = keys::animation(name);
        }
    }
    names
}

/// Of one item of `transition`: whether it covers opacity, and whether it takes any time.
pub fn transition(input: &mut Parser) -> Parsed<(bool, bool)> {
    let (mut covers_opacity, mut takes_time) = (true, false);
    while let Ok(token) = input.next() {
        match token {
            Token::Ident(name) if name.eq_ignore_ascii_case("none") => covers_opacity = false,
            Token::Ident(name) if find_word(ANIMATION_KEYWORDS, name).is_none() => {
                covers_opacity &= find_word("all opacity allow-discrete", name).is_some();
            }
            Token::Dimension { value, .. } => takes_time |= *value > 0.0,
            _ => {}
        }
    }
    Ok((covers_opacity, takes_time))
}

/// Visits a list of functions by their names in lower case. `none` is the empty list.
pub(super) fn for_each_function(
    input: &mut Parser,
    mut visit: impl FnMut(&str, &mut Parser) -> Parsed<()>,
) -> Parsed<()> {
    if input.try_parse(|input| keyword(input, "none")).is_ok() {
        return Ok(());
    }
    let mut name = input.expect_function()?.to_ascii_lowercase();
    loop {
        input.parse_nested_block(|input| visit(&name, input).map(|()| _ = rest(input)))?;
        match input.try_parse(|input| input.expect_function().map(|name| name.to_ascii_lowercase())) {
            Ok(next) => name = next,
            Err(_) => return Ok(()),
        }
    }
}

fn next_argument<T>(input: &mut Parser, parse: impl FnOnce(&mut Parser) -> Parsed<T>) -> Parsed<T> {
    let _ = input.try_parse(Parser::expect_comma);
    input.try_parse(parse)
}
