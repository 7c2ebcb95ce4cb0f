//! `@media`, `@container` and `@supports`, for a desktop window with a mouse, in light colours.

use std::cmp::Ordering;

use cssparser::{Parser, Token, match_ignore_ascii_case};
use selectors::parser::ParseRelative;
use serde::{Deserialize, Serialize};

use super::length::Amount;
use super::{Block, Grammar, Parsed, SCREEN_HEIGHT, SCREEN_WIDTH, find_word, invalid, keyword, rest};
use crate::select::Syntax;

/// `None` where a feature is not known: then neither the test nor its negation holds.
type Truth = Option<bool>;

/// Reads what stands in parentheses, or in the function of the given name.
type Test<'a> = &'a dyn Fn(Option<&str>, &mut Parser) -> Parsed<bool>;

/// The size of a window, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Viewport {
    pub width: u16,
    pub height: u16,
}

impl Default for Viewport {
    fn default() -> Viewport {
        Viewport { width: SCREEN_WIDTH as u16, height: SCREEN_HEIGHT as u16 }
    }
}

/// Whether a media query list holds. An empty one does.
pub fn media_matches(queries: &str, viewport: Viewport) -> bool {
    media(&mut Parser::new(queries), viewport)
}

/// Whether a condition of `@supports` holds. Any property counts as supported, but for other browsers' own.
pub fn supports(text: &str) -> bool {
    Parser::new(text).parse_entirely(|input| Parsed::Ok(supported(input))).unwrap_or(false)
}

pub(super) fn media(input: &mut Parser, viewport: Viewport) -> bool {
    input.is_exhausted()
        || input.parse_comma_separated_ignoring_errors(|input| query(input, viewport)).contains(&Some(true))
}

/// With no layout, every container is as large as the window.
pub(super) fn container(input: &mut Parser, viewport: Viewport) -> bool {
    let _ = input.try_parse(|input| {
        input.expect_ident().ok().filter(|name| !name.eq_ignore_ascii_case("not")).map(drop).ok_or(())
    });
    condition(input, &|name, input| feature(name, input, viewport)) == Ok(Some(true))
}

pub(super) fn supported(input: &mut Parser) -> bool {
    let truth = input.try_parse(|input| condition(input, &|name, input| Ok(declaration(name, input) == Ok(true))));
    truth.map_or_else(|_| declaration(None, input) == Ok(true), |truth| truth == Some(true))
}

fn query(input: &mut Parser, viewport: Viewport) -> Parsed<Truth> {
    let feature: Test = &|name, input| feature(name, input, viewport);
    if let Ok(truth) = input.try_parse(|input| condition(input, feature)) {
        return Ok(truth);
    }
    let is_negated = input.try_parse(|input| keyword(input, "not only")) == Ok("not");
    let mut truth = Some(find_word("all screen", input.expect_ident()?).is_some());
    if !input.is_exhausted() {
        keyword(input, "and")?;
        truth = both(truth, condition(input, feature)?);
    }
    Ok(truth.map(|holds| holds != is_negated))
}

// The recursion here ends at cssparser's limit on nested blocks.
fn condition(input: &mut Parser, test: Test) -> Parsed<Truth> {
    let not = |truth: Truth| truth.map(|holds| !holds);
    if input.try_parse(|input| keyword(input, "not")).is_ok() {
        return operand(input, test).map(not);
    }
    let mut truth = operand(input, test)?;
    while let Ok(operator) = input.try_parse(|input| keyword(input, "and or")) {
        let next = operand(input, test)?;
        truth = if operator == "and" { both(truth, next) } else { not(both(not(truth), not(next))) };
    }
    Ok(truth)
}

fn operand(input: &mut Parser, test: Test) -> Parsed<Truth> {
    let function = match input.next()? {
        Token::ParenthesisBlock => None,
        Token::Function(name) => Some(name.clone()),
        _ => return invalid(),
    };
    let truth = input.parse_nested_block(|input| {
        let inner = function.is_none().then(|| input.try_parse(|input| condition(input, test)).ok()).flatten();
        inner.map_or_else(|| test(function.as_deref(), input).map(Some), Ok)
    });
    Ok(truth.unwrap_or(None))
}

fn both(first: Truth, second: Truth) -> Truth {
    if first == Some(false) || second == Some(false) { Some(false) } else { first.and(second) }
}

fn declaration(function: Option<&str>, input: &mut Parser) -> Parsed<bool> {
    if let Some(function) = function {
        let argument = rest(input);
        return Ok(find_word("font-format font-tech", function).is_some()
            || function.eq_ignore_ascii_case("selector")
                && Syntax::default().parse(argument, ParseRelative::No).is_ok());
    }
    let name = input.expect_ident()?.to_ascii_lowercase();
    input.expect_colon()?;
    let value = rest(input).trim_ascii();
    let is_foreign = |text: &str| ["-moz-", "-ms-", "-o-", "-apple-"].iter().any(|prefix| text.starts_with(prefix));
    let safari_only = "-webkit-touch-callout -webkit-hyphens -webkit-overflow-scrolling -webkit-backdrop-filter \
        hanging-punctuation";
    let mut block = Block::default();
    block.declare(&name, value, false);
    let is_invalid = value.is_empty() || Grammar::of(&name).is_some() && block.declarations.is_empty();
    Ok(!is_invalid && !is_foreign(&name) && !is_foreign(value) && find_word(safari_only, &name).is_none())
}

enum Feature {
    Range(f32),
    Word(&'static str),
}

fn screen_feature(name: &str, viewport: Viewport) -> Option<Feature> {
    let (width, height) = (f32::from(viewport.width), f32::from(viewport.height));
    Some(match_ignore_ascii_case! { name,
        "width" | "device-width" | "inline-size" => Feature::Range(width),
        "height" | "device-height" | "block-size" => Feature::Range(height),
        "aspect-ratio" | "device-aspect-ratio" => Feature::Range(width / height),
        "resolution" | "device-pixel-ratio" | "transform-3d" => Feature::Range(1.0),
        "color" => Feature::Range(8.0),
        "color-index" | "monochrome" | "grid" => Feature::Range(0.0),
        "orientation" => Feature::Word(if width > height { "landscape" } else { "portrait" }),
        "hover" | "any-hover" => Feature::Word("hover"),
        "pointer" | "any-pointer" => Feature::Word("fine"),
        "prefers-color-scheme" => Feature::Word("light"),
        "prefers-reduced-motion" | "prefers-reduced-transparency" | "prefers-contrast" => {
            Feature::Word("no-preference")
        },
        "forced-colors" => Feature::Word("none"),
        "color-gamut" => Feature::Word("srgb"),
        "dynamic-range" => Feature::Word("standard"),
        "display-mode" => Feature::Word("browser"),
        "scripting" => Feature::Word("enabled"),
        "update" => Feature::Word("fast"),
        "overflow-block" | "overflow-inline" => Feature::Word("scroll"),
        _ => return None,
    })
}

/// `(name)`, `(name: value)`, or a range such as `(40em <= width < 60em)`.
fn feature(function: Option<&str>, input: &mut Parser, viewport: Viewport) -> Parsed<bool> {
    let before = input.try_parse(|input| Parsed::Ok((quantity(input)?, comparison(input)?))).ok();
    let name = input.expect_ident()?.to_ascii_lowercase();
    let name = name.strip_prefix("-webkit-").unwrap_or(&name);
    let (name, bound) = match name.split_once('-') {
        Some(("min", name)) => (name, Ordering::Greater),
        Some(("max", name)) => (name, Ordering::Less),
        _ => (name, Ordering::Equal),
    };
    let has_colon = input.try_parse(Parser::expect_colon).is_ok();
    match screen_feature(name, viewport).filter(|_| function.is_none()) {
        None => invalid(),
        Some(Feature::Word(own)) if has_colon => Ok(input.expect_ident()?.eq_ignore_ascii_case(own)),
        Some(Feature::Word(own)) => Ok(!matches!(own, "none" | "no-preference")),
        Some(Feature::Range(own)) if has_colon => {
            Ok([bound, Ordering::Equal].contains(&own.total_cmp(&quantity(input)?)))
        }
        Some(Feature::Range(own)) => {
            let after = input.try_parse(|input| Parsed::Ok((comparison(input)?, quantity(input)?))).ok();
            Ok((before.is_some() || after.is_some() || own != 0.0)
                && before.is_none_or(|(other, allowed)| allowed.contains(&other.total_cmp(&own)))
                && after.is_none_or(|(allowed, other)| allowed.contains(&own.total_cmp(&other))))
        }
    }
}

/// The orderings that an operator allows.
fn comparison(input: &mut Parser) -> Parsed<[Ordering; 2]> {
    let ordering = match input.next()? {
        Token::Delim('<') => Ordering::Less,
        Token::Delim('>') => Ordering::Greater,
        Token::Delim('=') => Ordering::Equal,
        _ => return invalid(),
    };
    let allows_equal = input.try_parse(|input| input.expect_delim('=')).is_ok();
    Ok([ordering, if allows_equal { Ordering::Equal } else { ordering }])
}

/// A length in pixels, a resolution in dots a pixel, a number or a ratio.
fn quantity(input: &mut Parser) -> Parsed<f32> {
    let Ok(amount) = input.try_parse(Amount::parse) else {
        let Token::Dimension { value, unit, .. } = input.next()? else { return invalid() };
        return match_ignore_ascii_case! { unit,
            "dppx" | "x" => Ok(*value),
            "dpi" => Ok(value / 96.0),
            "dpcm" => Ok(value * 2.54 / 96.0),
            _ => invalid(),
        };
    };
    let has_divisor = input.try_parse(|input| input.expect_delim('/')).is_ok();
    Ok(amount.estimate() / if has_divisor { input.expect_number()? } else { 1.0 })
}
