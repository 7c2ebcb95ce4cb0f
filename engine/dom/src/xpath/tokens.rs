//! <https://www.w3.org/TR/xpath-10/#exprlex>

use crate::xml::{continues_name, starts_name};

/// Longer ones first.
const SYMBOLS: &[&str] =
    &["//", "::", "..", "!=", "<=", ">=", "/", ".", "(", ")", "[", "]", "@", ",", "|", "+", "-", "=", "<", ">", "*"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Symbol(&'a str),
    /// With its prefix, if it has one. The part after a prefix may be `*`.
    Name(&'a str),
    Literal(&'a str),
    Number(f64),
}

pub(super) fn split(source: &str) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_ascii_start());
    while let Some(first) = rest.chars().next() {
        let (token, length) = if matches!(first, '"' | '\'') {
            let (text, _) = rest[1..].split_once(first)?;
            (Token::Literal(text), text.len() + 2)
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|own: char| own.is_ascii_digit()) {
            let length = rest.find(|own| !matches!(own, '0'..='9' | '.')).unwrap_or(rest.len());
            (Token::Number(rest[..length].parse().ok()?), length)
        } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            let prefix = name_length(rest)?;
            let after_colon = rest[prefix..].strip_prefix(':');
            let local = after_colon.and_then(|local| if local.starts_with('*') { Some(1) } else { name_length(local) });
            let length = local.map_or(prefix, |local| prefix + 1 + local);
            (Token::Name(&rest[..length]), length)
        };
        tokens.push(token);
        rest = rest[length..].trim_ascii_start();
    }
    Some(tokens)
}

fn name_length(source: &str) -> Option<usize> {
    let length = source.find(|own| own == ':' || !continues_name(own)).unwrap_or(source.len());
    source[..length].starts_with(starts_name).then_some(length)
}
