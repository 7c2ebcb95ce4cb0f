//! Colours, as far as it takes to tell text from what lies behind it.

use std::fmt;

use cssparser::color::{parse_hash_color, parse_named_color};
use cssparser::{Parser, Token};

use super::length::{Amount, degrees, fraction};
use super::{Parsed, Value, find_word, invalid, rest};

const FUNCTIONS: &str = "rgb rgba hsl hsla hwb lab lch oklab oklch color color-mix light-dark";
const SYSTEM_COLORS: &str = "accentcolor accentcolortext activetext buttonborder buttonface buttontext canvas \
    canvastext field fieldtext graytext highlight highlighttext linktext mark marktext visitedtext window windowtext";

/// Red, green, blue and alpha in sRGB, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub channels: [f32; 3],
    pub alpha: f32,
}

impl Color {
    pub const BLACK: Color = Color::opaque(0, 0, 0);
    pub const WHITE: Color = Color::opaque(255, 255, 255);
    pub const TRANSPARENT: Color = Color { alpha: 0.0, ..Color::BLACK };

    pub const fn opaque(red: u8, green: u8, blue: u8) -> Color {
        Color { channels: [red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0], alpha: 1.0 }
    }

    /// What is seen when this is painted on an opaque colour.
    pub fn over(self, ground: Color) -> Color {
        let mix = |at: usize| self.channels[at] * self.alpha + ground.channels[at] * (1.0 - self.alpha);
        Color { channels: std::array::from_fn(mix), alpha: 1.0 }
    }

    /// Red, green and blue from 0 to 255.
    fn bytes(self) -> [u8; 3] {
        self.channels.map(|channel| (channel * 255.0).round() as u8)
    }

    /// The largest difference in any channel.
    pub fn distance(self, other: Color) -> f32 {
        self.channels.into_iter().zip(other.channels).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }

    /// The value of an attribute such as `bgcolor`, where the `#` may be missing.
    pub fn from_attribute(text: &str) -> Value {
        let text = text.trim_ascii();
        Color::named(text).or_else(|| Color::hex(text.trim_start_matches('#'))).map_or(Value::Other, Value::Color)
    }

    /// Reads a colour that stands alone, if it can be worked out.
    pub fn from_text(text: &str) -> Option<Color> {
        if let Ok(Value::Color(color)) = Parser::new(text).parse_entirely(Color::parse) { Some(color) } else { None }
    }

    /// A valid colour that is not worked out is [`Value::Other`].
    pub(super) fn parse(input: &mut Parser) -> Parsed<Value> {
        match input.next()? {
            Token::Hash(digits) | Token::IDHash(digits) => Color::hex(digits).map(Value::Color),
            Token::Ident(name) if name.eq_ignore_ascii_case("currentcolor") => Some(Value::Keyword("currentcolor")),
            Token::Ident(name) => {
                Color::named(name).map(Value::Color).or_else(|| find_word(SYSTEM_COLORS, name).map(|_| Value::Other))
            }
            Token::Function(name) => find_word(FUNCTIONS, name).map(|name| {
                let value = input.parse_nested_block(|input| Color::function(name, input));
                value.unwrap_or(Value::Other)
            }),
            _ => None,
        }
        .map_or_else(invalid, Ok)
    }

    fn named(name: &str) -> Option<Color> {
        let named = parse_named_color(name).ok().map(|(red, green, blue)| Color::opaque(red, green, blue));
        named.or_else(|| name.eq_ignore_ascii_case("transparent").then_some(Color::TRANSPARENT))
    }

    fn hex(digits: &str) -> Option<Color> {
        let (red, green, blue, alpha) = parse_hash_color(digits.as_bytes()).ok()?;
        Some(Color { alpha, ..Color::opaque(red, green, blue) })
    }

    fn function(name: &str, input: &mut Parser) -> Parsed<Value> {
        if name == "light-dark" {
            let light = Color::parse(input);
            rest(input);
            return light;
        }
        if name == "color" {
            input.expect_ident()?;
        }
        // Each component, by the number that 100% stands for. A hue has none.
        let ranges = match name {
            "rgb" | "rgba" => [Some(255.0); 3],
            "hsl" | "hsla" | "hwb" => [None, Some(100.0), Some(100.0)],
            "lab" => [Some(100.0), Some(125.0), Some(125.0)],
            "lch" => [Some(100.0), Some(150.0), None],
            "oklab" => [Some(1.0), Some(0.4), Some(0.4)],
            "oklch" => [Some(1.0), Some(0.4), None],
            _ => [Some(1.0); 3],
        };
        let [x, y, z] = [component(input, ranges[0])?, component(input, ranges[1])?, component(input, ranges[2])?];
        let _ = input.try_parse(|input| input.expect_delim('/'));
        let alpha = if input.is_exhausted() { 1.0 } else { fraction(input)?.clamp(0.0, 1.0) };
        let channels = match name {
            "rgb" | "rgba" | "color" => [x, y, z],
            "hsl" | "hsla" => from_hsl(x, y, z),
            "hwb" => from_hsl(x, 1.0, 0.5).map(|pure| (pure * (1.0 - y - z).max(0.0) + y) / (y + z).max(1.0)),
            "oklab" => from_oklab(x, y * 0.4, z * 0.4),
            "oklch" => from_oklab(x, y * 0.4 * z.to_radians().cos(), y * 0.4 * z.to_radians().sin()),
            // Of Lab, only the greys.
            _ if alpha == 0.0 || y == 0.0 && (z == 0.0 || name == "lch") => from_oklab((x + 0.16) / 1.16, 0.0, 0.0),
            _ => return invalid(),
        };
        Ok(Value::Color(Color { channels: channels.map(|channel| channel.clamp(0.0, 1.0)), alpha }))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.bytes();
        match (self.alpha * 1000.0).round() / 1000.0 {
            1.0 => write!(out, "rgb({red}, {green}, {blue})"),
            alpha => write!(out, "rgba({red}, {green}, {blue}, {alpha})"),
        }
    }
}

/// A colour as `<input type=color>` keeps it.
pub fn opaque_hex(text: &str) -> Option<String> {
    let [red, green, blue] = Color::from_text(text)?.bytes();
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

/// A component as a share of its range, or a hue in degrees.
fn component(input: &mut Parser, range: Option<f32>) -> Parsed<f32> {
    let value = match range {
        _ if input.try_parse(|input| input.expect_ident_matching("none")).is_ok() => 0.0,
        None => degrees(input)?,
        Some(range) => match Amount::parse(input)? {
            Amount::Number(number) => number / range,
            Amount::Length(length) => length.share,
        },
    };
    let _ = input.try_parse(Parser::expect_comma);
    Ok(value)
}

/// <https://drafts.csswg.org/css-color-4/#hsl-to-rgb>
fn from_hsl(hue: f32, saturation: f32, lightness: f32) -> [f32; 3] {
    [0.0, 8.0, 4.0].map(|offset: f32| {
        let turn = (offset + hue / 30.0).rem_euclid(12.0);
        lightness - saturation * lightness.min(1.0 - lightness) * (turn - 3.0).min(9.0 - turn).clamp(-1.0, 1.0)
    })
}

/// <https://drafts.csswg.org/css-color-4/#color-conversion-code>, to the precision that an eye has.
fn from_oklab(lightness: f32, a: f32, b: f32) -> [f32; 3] {
    let cones = [(0.3963, 0.2158), (-0.1056, -0.0639), (-0.0895, -1.2915)];
    let [long, medium, short] = cones.map(|(of_a, of_b)| (lightness + of_a * a + of_b * b).powi(3));
    [(4.0767, -3.3077, 0.2310), (-1.2684, 2.6098, -0.3413), (-0.0042, -0.7034, 1.7076)].map(|(l, m, s)| {
        let linear: f32 = l * long + m * medium + s * short;
        if linear <= 0.0031 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    })
}
