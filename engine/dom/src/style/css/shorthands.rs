//! Shorthands, taken apart and put together as text.

use cssparser::{Parser, Token};

use super::{Color, Length, Longhand, Parsed, effects, find_word, rest};

const BORDER_STYLES: &str = "none hidden dotted dashed solid double groove ridge inset outset auto";
const EASINGS: &str = "ease ease-in ease-out ease-in-out linear step-start step-end cubic-bezier steps";

/// How a shorthand's words are shared out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// One to four, clockwise from the top; or one or two.
    Sides,
    /// Each goes to the first longhand that takes it.
    Any,
    /// The same, for each item of a list.
    Listed,
    Border,
    Flex,
    Font,
}

/// A property that sets several.
#[derive(Clone, Copy)]
pub struct Shorthand {
    longhands: &'static str,
    order: Order,
}

impl Shorthand {
    pub fn named(name: &str) -> Option<Shorthand> {
        use Order::*;
        let (order, longhands) = match name {
            "margin" => (Sides, "margin-top margin-right margin-bottom margin-left"),
            "margin-block" => (Sides, "margin-top margin-bottom"),
            "margin-inline" => (Sides, "margin-left margin-right"),
            "padding" => (Sides, "padding-top padding-right padding-bottom padding-left"),
            "padding-block" => (Sides, "padding-top padding-bottom"),
            "padding-inline" => (Sides, "padding-left padding-right"),
            "inset" => (Sides, "top right bottom left"),
            "inset-block" => (Sides, "top bottom"),
            "inset-inline" => (Sides, "left right"),
            "gap" => (Sides, "row-gap column-gap"),
            "overflow" => (Sides, "overflow-x overflow-y"),
            "place-items" => (Sides, "align-items justify-items"),
            "border-color" => (Sides, "border-top-color border-right-color border-bottom-color border-left-color"),
            "border-style" => (Sides, "border-top-style border-right-style border-bottom-style border-left-style"),
            "border-width" => (Sides, "border-top-width border-right-width border-bottom-width border-left-width"),
            "border-radius" => (
                Sides,
                "border-top-left-radius border-top-right-radius border-bottom-right-radius border-bottom-left-radius",
            ),
            "border" => (
                Border,
                "border-top-width border-top-style border-top-color border-right-width border-right-style \
                 border-right-color border-bottom-width border-bottom-style border-bottom-color border-left-width \
                 border-left-style border-left-color",
            ),
            "border-top" => (Any, "border-top-width border-top-style border-top-color"),
            "border-right" => (Any, "border-right-width border-right-style border-right-color"),
            "border-bottom" => (Any, "border-bottom-width border-bottom-style border-bottom-color"),
            "border-left" => (Any, "border-left-width border-left-style border-left-color"),
            "outline" => (Any, "outline-color outline-style outline-width"),
            "background" => (Any, "background-color background-image background-repeat background-attachment"),
            "flex-flow" => (Any, "flex-direction flex-wrap"),
            "list-style" => (Any, "list-style-position list-style-type list-style-image"),
            "text-decoration" => (Any, "text-decoration-line text-decoration-style text-decoration-color"),
            "flex" => (Flex, "flex-grow flex-shrink flex-basis"),
            "font" => (Font, "font-style font-variant font-weight font-size line-height font-family"),
            "transition" => (
                Listed,
                "transition-duration transition-timing-function transition-delay transition-behavior transition-property",
            ),
            "animation" => (
                Listed,
                "animation-duration animation-timing-function animation-delay animation-iteration-count \
                 animation-direction animation-fill-mode animation-play-state animation-name",
            ),
            _ => return None,
        };
        Some(Shorthand { longhands, order })
    }

    pub fn longhands(self) -> impl Iterator<Item = &'static str> + Clone {
        self.longhands.split(' ')
    }

    /// Each longhand with its part of `value`.
    pub fn expand(self, value: &str) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let items = list_items(value);
        let words = items.first().map_or(&[][..], |words| words);
        let values = match self.order {
            _ if is_wide_keyword(value) => vec![value.to_owned()],
            Order::Sides => {
                let words = words.split(|&word| word == "/").next().unwrap_or_default();
                effects::sides(words).unwrap_or_default().map(str::to_owned).into()
            }
            Order::Any => share_out(self.longhands(), items.last().map_or(&[], |words| words)),
            Order::Border => share_out(self.longhands().take(3), words),
            Order::Listed => {
                let items: Vec<_> = items.iter().map(|words| share_out(self.longhands(), words)).collect();
                let list = |place| {
                    items
                        .iter()
                        .map(|item: &Vec<String>| item.get(place).map_or("", |own: &String| own))
                        .collect::<Vec<_>>()
                };
                (0..self.longhands().count()).map(|place| list(place).join(", ")).collect()
            }
            Order::Flex => flex(words),
            Order::Font => font(words, items.get(1..).unwrap_or_default()),
        };
        self.longhands().zip(values.into_iter().cycle())
    }

    /// The value that gives the longhands these values, in their order. It is empty if there is none.
    pub fn contract(self, values: &[String]) -> String {
        let mut values: Vec<&str> = values.iter().map(String::as_str).collect();
        match self.order {
            _ if values.contains(&"") => values.clear(),
            Order::Sides => {
                while values.len() > 1 && values.last() == Some(&values[values.len().saturating_sub(3)]) {
                    values.pop();
                }
            }
            Order::Border => values.truncate(if values.chunks(3).all(|side| *side == values[..3]) { 3 } else { 0 }),
            Order::Any | Order::Flex => {}
            Order::Font => return self.contract_font(&values),
            Order::Listed => {
                let lists: Vec<_> = values.iter().map(|value| list_items(value)).collect();
                let item = |place: usize| {
                    let words = lists.iter().map(|list| list[place % list.len()].join(" ")).zip(self.longhands());
                    // The name comes first, and is the one part that cannot be left out.
                    let mut words: Vec<_> = words.collect();
                    words.rotate_right(1);
                    let is_said = |(at, (word, name)): &(usize, (String, &str))| {
                        *at == 0 || word != Longhand::named(name).initial
                    };
                    words
                        .into_iter()
                        .enumerate()
                        .filter(is_said)
                        .map(|(_, (word, _))| word)
                        .collect::<Vec<_>>()
                        .join(" ")
                };
                return (0..lists.last().map_or(0, Vec::len)).map(item).collect::<Vec<_>>().join(", ");
            }
        }
        values.join(" ")
    }

    fn contract_font(self, values: &[&str]) -> String {
        let said = self.longhands().zip(values).filter(|(_, value)| !matches!(**value, "normal" | "400"));
        let words =
            said.map(|(name, value)| if name == "line-height" { format!("/ {value}") } else { (*value).to_owned() });
        words.collect::<Vec<_>>().join(" ")
    }
}

fn is_wide_keyword(value: &str) -> bool {
    find_word("inherit initial unset revert revert-layer", value).is_some()
}

/// The words of each item of a list. A function with its arguments is one word. There is always an item.
pub fn list_items(value: &str) -> Vec<Vec<&str>> {
    let (mut input, mut items, mut words) = (Parser::new(value), Vec::new(), Vec::new());
    loop {
        input.skip_whitespace();
        let start = input.position();
        match input.next() {
            Ok(Token::Comma) => items.push(std::mem::take(&mut words)),
            Ok(token) => {
                if matches!(token, Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock) {
                    let _: Parsed<_> = input.parse_nested_block(|input| Ok(rest(input)));
                }
                words.push(input.slice_from(start));
            }
            Err(_) => break,
        }
    }
    items.push(words);
    items
}

/// A time, in seconds.
pub fn seconds(word: &str) -> Option<f32> {
    let time = |input: &mut Parser| match *input.next().ok()? {
        Token::Dimension { value, ref unit, .. } if unit.eq_ignore_ascii_case("s") => Some(value),
        Token::Dimension { value, ref unit, .. } if unit.eq_ignore_ascii_case("ms") => Some(value / 1000.0),
        _ => None,
    };
    let Some(sum) = word.strip_prefix("calc(").and_then(|sum| sum.strip_suffix(')')) else {
        return time(&mut Parser::new(word));
    };
    // Of sums, only the usual one: a time, scaled.
    let factors = sum.split('*').map(|factor| factor.trim().parse().ok().or_else(|| time(&mut Parser::new(factor))));
    Some(factors.product::<Option<f32>>().unwrap_or(0.0))
}

fn share_out(longhands: impl Iterator<Item = &'static str>, words: &[&str]) -> Vec<String> {
    let mut shares: Vec<(&str, Option<&str>)> = longhands.map(|name| (name, None)).collect();
    for &word in words {
        if let Some((_, share)) = shares.iter_mut().find(|(name, share)| share.is_none() && takes(name, word)) {
            *share = Some(word);
        }
    }
    shares.into_iter().map(|(name, share)| share.unwrap_or(Longhand::named(name).initial).to_owned()).collect()
}

fn takes(longhand: &str, word: &str) -> bool {
    let head = word.split('(').next().unwrap_or_default();
    let is_one_of = |words| find_word(words, head).is_some();
    match (longhand, longhand.rsplit('-').next().unwrap_or_default()) {
        ("text-decoration-style", _) => is_one_of("solid double dotted dashed wavy"),
        ("flex-direction", _) => is_one_of("row row-reverse column column-reverse"),
        (_, "color") => Parser::new(word).parse_entirely(Color::parse).is_ok(),
        (_, "width") => is_one_of("thin medium thick") || Length::from_text(word).is_some(),
        (_, "style") => is_one_of(BORDER_STYLES),
        (_, "image") => is_one_of("none url image-set") || head.ends_with("gradient"),
        (_, "repeat") => is_one_of("repeat repeat-x repeat-y no-repeat space round"),
        (_, "attachment") => is_one_of("scroll fixed local"),
        (_, "position") => is_one_of("inside outside"),
        (_, "line") => is_one_of("none underline overline line-through"),
        (_, "duration" | "delay") => seconds(word).is_some(),
        (_, "function") => is_one_of(EASINGS),
        (_, "behavior") => is_one_of("normal allow-discrete"),
        (_, "count") => is_one_of("infinite") || word.parse::<f32>().is_ok(),
        (_, "direction") => is_one_of("normal reverse alternate alternate-reverse"),
        (_, "mode") => is_one_of("forwards backwards both"),
        (_, "state") => is_one_of("running paused"),
        _ => head == word,
    }
}

fn flex(words: &[&str]) -> Vec<String> {
    let (factors, bases): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| word.parse::<f32>().is_ok());
    let factor = |place: usize| factors.get(place).copied().unwrap_or("1");
    let basis = bases.first().or(factors.get(2)).copied().unwrap_or("0%");
    if basis == "none" { ["0", "0", "auto"] } else { [factor(0), factor(1), basis] }.map(str::to_owned).into()
}

fn font(words: &[&str], other_families: &[Vec<&str>]) -> Vec<String> {
    let is_size = |word: &&str| {
        word.parse::<f32>().is_err() && Length::from_text(word).is_some()
            || word.ends_with("large")
            || matches!(*word, "medium" | "small" | "x-small" | "xx-small" | "smaller" | "larger")
    };
    let Some(place) = words.iter().position(is_size) else { return vec!["initial".to_owned()] };
    let (line_height, family) = match &words[place + 1..] {
        ["/", line_height, family @ ..] => (*line_height, family),
        family => ("normal", family),
    };
    let before =
        |is_wanted: fn(&str) -> bool| words[..place].iter().copied().find(|word| is_wanted(word)).unwrap_or("normal");
    let families = [family].into_iter().chain(other_families.iter().map(Vec::as_slice)).map(|words| words.join(" "));
    let parts = [
        before(|word| matches!(word, "italic" | "oblique")),
        before(|word| word == "small-caps"),
        before(|word| matches!(word, "bold" | "bolder" | "lighter") || word.parse::<f32>().is_ok()),
        words[place],
        line_height,
        &families.collect::<Vec<_>>().join(", "),
    ];
    parts.map(str::to_owned).into()
}
