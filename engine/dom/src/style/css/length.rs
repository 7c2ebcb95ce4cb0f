//! Numbers and lengths, with `calc()` and its kin.

use std::ops::{Add, Mul};

use cssparser::{Parser, Token, match_ignore_ascii_case};

use super::{Parsed, find_word, invalid, keyword, rest};

/// The screen that pages are shown on, in CSS pixels.
pub const SCREEN_WIDTH: f32 = 1280.0;
pub const SCREEN_HEIGHT: f32 = 720.0;

/// A sum of the units that cannot be converted until there is an element.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub px: f32,
    pub em: f32,
    pub rem: f32,
    /// A percentage, where 1 is the whole.
    pub share: f32,
}

impl Length {
    pub const ZERO: Length = Length { px: 0.0, em: 0.0, rem: 0.0, share: 0.0 };

    pub const fn px(px: f32) -> Length {
        Length { px, ..Length::ZERO }
    }

    pub const fn em(em: f32) -> Length {
        Length { em, ..Length::ZERO }
    }

    /// In pixels, given the two font sizes and what a percentage is of.
    pub fn resolve(self, em: f32, rem: f32, whole: f32) -> f32 {
        self.px + self.em * em + self.rem * rem + self.share * whole
    }

    /// In pixels, for an element with the default font that is as wide as the screen.
    pub fn estimate(self) -> f32 {
        self.resolve(16.0, 16.0, SCREEN_WIDTH)
    }

    /// Reads a length or a percentage that stands alone.
    pub fn from_text(text: &str) -> Option<Length> {
        Parser::new(text).parse_entirely(Length::parse).ok()
    }

    pub(super) fn parse(input: &mut Parser) -> Parsed<Length> {
        match Amount::parse(input)? {
            Amount::Length(length) => Ok(length),
            // Only quirks mode takes a bare number. A large one can mean nothing else; a small one is a slip.
            Amount::Number(number) if number == 0.0 || number.abs() >= 100.0 => Ok(Length::px(number)),
            Amount::Number(_) => invalid(),
        }
    }

    fn with_unit(value: f32, unit: &str) -> Option<Length> {
        let one = match_ignore_ascii_case! { unit,
            "px" => Length::px(1.0),
            "em" | "ic" | "lh" => Length::em(1.0),
            "ex" | "ch" | "cap" => Length::em(0.5),
            "rem" | "rlh" => Length { rem: 1.0, ..Length::ZERO },
            "pt" => Length::px(96.0 / 72.0),
            "pc" => Length::px(16.0),
            "in" => Length::px(96.0),
            "cm" => Length::px(96.0 / 2.54),
            "mm" => Length::px(96.0 / 25.4),
            "q" => Length::px(96.0 / 101.6),
            "vw" | "svw" | "lvw" | "dvw" | "vi" | "vmax" | "cqw" | "cqi" | "cqmax" => Length::px(SCREEN_WIDTH / 100.0),
            "vh" | "svh" | "lvh" | "dvh" | "vb" | "vmin" | "cqh" | "cqb" | "cqmin" => Length::px(SCREEN_HEIGHT / 100.0),
            _ => return None,
        };
        Some(one * value)
    }
}

impl Add for Length {
    type Output = Length;

    fn add(self, other: Length) -> Length {
        let Length { px, em, rem, share } = self;
        Length { px: px + other.px, em: em + other.em, rem: rem + other.rem, share: share + other.share }
    }
}

impl Mul<f32> for Length {
    type Output = Length;

    fn mul(self, factor: f32) -> Length {
        Length { px: self.px * factor, em: self.em * factor, rem: self.rem * factor, share: self.share * factor }
    }
}

/// A number, or a percentage as a share of 1.
pub(super) fn fraction(input: &mut Parser) -> Parsed<f32> {
    match Amount::parse(input)? {
        Amount::Number(share) | Amount::Length(Length { px: 0.0, em: 0.0, rem: 0.0, share }) => Ok(share),
        Amount::Length(_) => invalid(),
    }
}

/// An angle in degrees.
pub(super) fn degrees(input: &mut Parser) -> Parsed<f32> {
    match *input.next()? {
        Token::Number { value, .. } => Ok(value),
        Token::Dimension { value, ref unit, .. } => match_ignore_ascii_case! { unit,
            "deg" => Ok(value),
            "grad" => Ok(value * 0.9),
            "rad" => Ok(value.to_degrees()),
            "turn" => Ok(value * 360.0),
            _ => invalid(),
        },
        _ => invalid(),
    }
}

#[derive(Clone, Copy)]
pub(super) enum Amount {
    Number(f32),
    Length(Length),
}

// The recursion here ends at cssparser's limit on nested blocks.
impl Amount {
    pub fn parse(input: &mut Parser) -> Parsed<Amount> {
        match *input.next()? {
            Token::Number { value, .. } => Ok(Amount::Number(value)),
            Token::Percentage { unit_value, .. } => Ok(Amount::Length(Length { share: unit_value, ..Length::ZERO })),
            Token::Dimension { value, ref unit, .. } => {
                Length::with_unit(value, unit).map_or_else(invalid, |length| Ok(Amount::Length(length)))
            }
            Token::ParenthesisBlock => input.parse_nested_block(Amount::sum),
            Token::Function(ref name) => match find_word("calc -webkit-calc min max clamp round mod rem abs env", name)
            {
                Some(name) => input.parse_nested_block(|input| Amount::function(name, input)),
                None => invalid(),
            },
            _ => invalid(),
        }
    }

    fn function(name: &str, input: &mut Parser) -> Parsed<Amount> {
        if name == "env" {
            rest(input);
            return Ok(Amount::Length(Length::ZERO));
        }
        if matches!(name, "round" | "mod" | "rem") {
            return Amount::stepped(name, input);
        }
        let mut amounts = input.parse_comma_separated(Amount::sum)?;
        amounts.sort_by(|a, b| a.estimate().total_cmp(&b.estimate()));
        match (name, &amounts[..]) {
            ("abs", &[amount]) => Ok(amount.times(amount.estimate().signum())),
            ("max", &[.., amount]) | ("min", &[amount, ..]) | ("clamp", &[_, amount, _]) | (_, &[amount]) => Ok(amount),
            _ => invalid(),
        }
    }

    /// <https://drafts.csswg.org/css-values/#round-func>
    fn stepped(name: &str, input: &mut Parser) -> Parsed<Amount> {
        let strategy = input.try_parse(|input| {
            let word = keyword(input, "nearest up down to-zero")?;
            input.expect_comma()?;
            Parsed::Ok(word)
        });
        let (amount, step) = match input.parse_comma_separated(Amount::sum)?[..] {
            [amount] => (amount, Amount::Number(1.0)),
            [amount, step] => (amount, step),
            _ => return invalid(),
        };
        let (size, step) = (amount.estimate(), step.estimate());
        let steps = size / step.abs();
        let result = match (name, strategy) {
            ("mod", _) => size - step * (size / step).floor(),
            ("rem", _) => size % step,
            (_, Ok("up")) => steps.ceil() * step.abs(),
            (_, Ok("down")) => steps.floor() * step.abs(),
            (_, Ok("to-zero")) => steps.trunc() * step.abs(),
            _ => (steps + 0.5).floor() * step.abs(),
        };
        // Scaling keeps the units, so a percentage still follows what it is of.
        Ok(Some(result / size).filter(|factor| factor.is_finite()).map_or(amount, |factor| amount.times(factor)))
    }

    fn sum(input: &mut Parser) -> Parsed<Amount> {
        let mut sum = Amount::product(input)?;
        while let Some(operator) = operator(input, ['+', '-']) {
            sum = match (sum, Amount::product(input)?.times(if operator == '-' { -1.0 } else { 1.0 })) {
                (Amount::Number(a), Amount::Number(b)) => Amount::Number(a + b),
                (Amount::Length(a), Amount::Length(b)) => Amount::Length(a + b),
                _ => return invalid(),
            };
        }
        Ok(sum)
    }

    fn product(input: &mut Parser) -> Parsed<Amount> {
        let mut product = Amount::parse(input)?;
        while let Some(operator) = operator(input, ['*', '/']) {
            product = match (product, operator, Amount::parse(input)?) {
                (amount, '*', Amount::Number(factor)) | (Amount::Number(factor), '*', amount) => amount.times(factor),
                (amount, '/', Amount::Number(divisor)) => amount.times(divisor.recip()),
                _ => return invalid(),
            };
        }
        Ok(product)
    }

    fn times(self, factor: f32) -> Amount {
        match self {
            Amount::Number(number) => Amount::Number(number * factor),
            Amount::Length(length) => Amount::Length(length * factor),
        }
    }

    pub fn estimate(self) -> f32 {
        match self {
            Amount::Number(number) => number,
            Amount::Length(length) => length.estimate(),
        }
    }
}

fn operator(input: &mut Parser, operators: [char; 2]) -> Option<char> {
    operators.into_iter().find(|&operator| input.try_parse(|input| input.expect_delim(operator)).is_ok())
}
