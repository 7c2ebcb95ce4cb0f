//! A list of transform functions as one matrix in the plane. <https://drafts.csswg.org/css-transforms/#mathematical-description>

use cssparser::Parser;

use super::effects::for_each_function;
use super::length::{degrees, fraction};
use super::{Length, Parsed, invalid};

/// The `a` to `f` of a `transform`, for a box of this width and height. Depth is left out.
pub fn transform_matrix(value: &str, size: [f32; 2]) -> Option<[f32; 6]> {
    let mut total = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];
    let multiply = |name: &str, input: &mut Parser| {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (total, function(name, input, size)?);
        total = [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
        Ok(())
    };
    Parser::new(value).parse_entirely(|input| for_each_function(input, multiply)).ok()?;
    Some(total)
}

fn function(name: &str, input: &mut Parser, [width, height]: [f32; 2]) -> Parsed<[f32; 6]> {
    let tangent = |angle: f32| angle.to_radians().tan();
    // Along each axis: the arguments in order, unless the name ends in one axis.
    let by_axis = |values: &[f32], neutral: f32, fallback: f32| match name.as_bytes().last() {
        Some(b'x') => (values[0], neutral),
        Some(b'y') => (neutral, values[0]),
        Some(b'z') => (neutral, neutral),
        _ => (values[0], values.get(1).copied().unwrap_or(fallback)),
    };
    Ok(match name {
        "matrix" | "matrix3d" => match input.parse_comma_separated(fraction)?[..] {
            [a, b, c, d, e, f] | [a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _] => [a, b, c, d, e, f],
            _ => return invalid(),
        },
        "rotate" | "rotatez" => {
            let (sine, cosine) = degrees(input)?.to_radians().sin_cos();
            [cosine, sine, -sine, cosine, 0.0, 0.0]
        }
        "rotatex" | "rotatey" | "rotate3d" | "perspective" => [1.0, 0.0, 0.0, 1.0, 0.0, 0.0],
        _ if name.starts_with("translate") => {
            let wholes = if name == "translatey" { [height; 3] } else { [width, height, 0.0] };
            let lengths = input.parse_comma_separated(Length::parse)?.into_iter().zip(wholes);
            let (x, y) = by_axis(
                &lengths.map(|(length, whole)| length.resolve(16.0, 16.0, whole)).collect::<Vec<_>>(),
                0.0,
                0.0,
            );
            [1.0, 0.0, 0.0, 1.0, x, y]
        }
        _ if name.starts_with("scale") => {
            let factors = input.parse_comma_separated(fraction)?;
            let (x, y) = by_axis(&factors, 1.0, factors[0]);
            [x, 0.0, 0.0, y, 0.0, 0.0]
        }
        _ if name.starts_with("skew") => {
            let (x, y) = by_axis(&input.parse_comma_separated(degrees)?, 0.0, 0.0);
            [1.0, tangent(y), tangent(x), 1.0, 0.0, 0.0]
        }
        _ => return invalid(),
    })
}
