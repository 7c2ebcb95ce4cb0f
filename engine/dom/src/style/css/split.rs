//! CSS cut into its parts as text, for the CSS object model.

use cssparser::{Delimiter, Parser, Token, parse_important};

use super::{Parsed, invalid, rest};

/// One declaration as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclarationText<'a> {
    /// Unescaped, and in lower case unless it is a custom property.
    pub name: String,
    /// Without `!important` or the white space around it.
    pub value: &'a str,
    /// Whether it was marked `!important`.
    pub is_important: bool,
}

/// The well-formed declarations of a `style` attribute, in order. Names and values are not checked.
pub fn split_declarations(css: &str) -> Vec<DeclarationText<'_>> {
    let mut declarations = Vec::new();
    for_each_declaration(css, |name, value, is_important| {
        let name = if name.starts_with("--") { name.to_owned() } else { name.to_ascii_lowercase() };
        declarations.push(DeclarationText { name, value, is_important });
    });
    declarations
}

/// The text of each top-level rule of a sheet.
pub fn split_rules(css: &str) -> Vec<&str> {
    let mut input = Parser::new(css);
    let mut rules = Vec::new();
    loop {
        input.skip_whitespace();
        let start = input.state();
        let is_at_rule = match input.next() {
            Ok(Token::CDO | Token::CDC) => continue,
            Ok(token) => matches!(token, Token::AtKeyword(_)),
            Err(_) => return rules,
        };
        input.reset(&start);
        let is_whole = loop {
            match input.next() {
                Ok(Token::CurlyBracketBlock) => {
                    let _: Parsed<_> = input.parse_nested_block(|input| Ok(rest(input)));
                    break true;
                }
                Ok(Token::Semicolon) if is_at_rule => break true,
                Ok(_) => {}
                Err(_) => break is_at_rule,
            }
        };
        rules.extend(is_whole.then(|| input.slice_from(start.position())));
    }
}

/// The body of a style rule: the text of its own declarations, and that of each rule nested in it.
pub fn split_body(css: &str) -> (String, Vec<&str>) {
    let (mut input, mut declarations, mut rules) = (Parser::new(css), String::new(), Vec::new());
    while !input.is_exhausted() {
        input.skip_whitespace();
        let start = input.position();
        let is_custom = css[start.byte_index()..].starts_with("--");
        loop {
            match input.next() {
                Ok(Token::CurlyBracketBlock) if !is_custom => {
                    let _: Parsed<_> = input.parse_nested_block(|input| Ok(rest(input)));
                    break rules.push(input.slice_from(start));
                }
                Ok(Token::Semicolon) | Err(_) => break declarations.push_str(input.slice_from(start)),
                Ok(_) => {}
            }
        }
    }
    (declarations, rules)
}

/// Visits each declaration's name, value and importance.
pub(super) fn for_each_declaration<'i>(css: &'i str, mut visit: impl FnMut(&str, &'i str, bool)) {
    let mut input = Parser::new(css);
    while !input.is_exhausted() {
        let _ = input.parse_until_after(Delimiter::Semicolon, |input| {
            let name = input.expect_ident_cloned()?;
            input.expect_colon()?;
            let value = input.parse_until_before(Delimiter::Bang, |input| Parsed::Ok(rest(input)))?.trim_ascii();
            let is_important = input.try_parse(parse_important).is_ok();
            if !input.is_exhausted() || value.is_empty() && !name.starts_with("--") {
                return invalid();
            }
            visit(&name, value, is_important);
            Ok(())
        });
    }
}
