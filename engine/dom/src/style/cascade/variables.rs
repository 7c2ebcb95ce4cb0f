//! Custom properties. They are looked up only when a property that matters uses one.

use std::sync::Arc;

use cssparser::{ParseError, ParseErrorKind, Parser, Token};

use super::BlockRef;
use crate::select::Budget;
use crate::style::css::Block;

/// References and nested blocks, together. A cycle ends here too.
const DEEPEST: usize = 64;
const MOST_REFERENCES: usize = 256;

/// A longer value is an embedded image.
const LONGEST_VALUE: usize = 4096;

/// The blocks with custom properties that apply to the open elements, outermost and weakest first.
#[derive(Default)]
pub struct Variables<'a>(Vec<Definitions<'a>>);

struct Definitions<'a> {
    block: BlockRef<'a>,
    /// How many elements were open, which tells one element's blocks from the next one's.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unresolved {
    Undefined,
    TooLarge,
}

impl<'a> Variables<'a> {
    pub fn push(&mut self, block: BlockRef<'a>, depth: usize) {
        self.0.push(Definitions { block, depth });
    }

    /// Adds what [`Cascade::rules`](super::Cascade::rules) gave.
    pub fn push_rules(&mut self, rules: &[(Arc<Block>, bool)], depth: usize) {
        let defining = rules.iter().filter(|(block, is_important)| !is_important && !block.variables.is_empty());
        defining.for_each(|(block, _)| self.push(BlockRef::Attribute(block.clone()), depth));
    }

    #[inline]
    pub fn leave(&mut self, depth: usize) {
        while self.0.pop_if(|definitions| definitions.depth >= depth).is_some() {}
    }

    /// `text` with each `var()` replaced, for the innermost open element.
    pub fn substitute(&self, text: &str, budget: &Budget) -> Result<String, Unresolved> {
        let mut substitution = Substitution { budget, references: 0, output: String::new() };
        substitution.copy(&mut Parser::new(text), &self.0, 0).map_err(|error| cause(&error))?;
        Ok(substitution.output)
    }
}

/// `text` with each `var()` replaced, given the rules of each element from the root down.
pub fn substitute<'r>(
    levels: impl Iterator<Item = &'r [(Arc<Block>, bool)]>,
    text: &str,
    budget: &Budget,
) -> Option<String> {
    let mut variables = Variables::default();
    levels.enumerate().for_each(|(depth, rules)| variables.push_rules(rules, depth));
    variables.substitute(text, budget).ok()
}

fn cause(error: &ParseError<Unresolved>) -> Unresolved {
    if let ParseErrorKind::Custom(cause) = error.kind { cause } else { Unresolved::Undefined }
}

struct Substitution<'a> {
    budget: &'a Budget<'a>,
    references: usize,
    output: String,
}

type Copied = Result<(), ParseError<Unresolved>>;

impl Substitution<'_> {
    fn copy(&mut self, input: &mut Parser, visible: &[Definitions], depth: usize) -> Copied {
        if depth > DEEPEST {
            return Err(ParseError::custom(Unresolved::TooLarge));
        }
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace_and_comments() else { return Ok(()) };
            self.budget.spend(4);
            match token {
                Token::Function(name) if name.eq_ignore_ascii_case("var") => {
                    input.parse_nested_block(|input| self.reference(input, visible, depth + 1))?;
                    // So that it does not run into the next token.
                    let state = input.state();
                    let is_apart =
                        matches!(input.next_including_whitespace(), Err(_) | Ok(Token::WhiteSpace(_) | Token::Comma));
                    input.reset(&state);
                    self.output.extend((!is_apart).then_some(' '));
                }
                Token::CurlyBracketBlock | Token::SquareBracketBlock => {
                    input.parse_nested_block(|input| -> Copied {
                        while input.next().is_ok() {}
                        Ok(())
                    })?;
                    self.output.push_str(input.slice_from(start));
                }
                Token::Function(_) | Token::ParenthesisBlock => {
                    self.output.push_str(input.slice_from(start));
                    input.parse_nested_block(|input| self.copy(input, visible, depth + 1))?;
                    self.output.push(')');
                }
                _ => self.output.push_str(input.slice_from(start)),
            }
        }
    }

    fn reference(&mut self, input: &mut Parser, visible: &[Definitions], depth: usize) -> Copied {
        let name = input.expect_ident_cloned()?;
        let has_fallback = input.try_parse(Parser::expect_comma).is_ok();
        self.references += 1;
        let start = self.output.len();
        let copied = match self.find(&name, visible) {
            _ if self.references > MOST_REFERENCES => Err(ParseError::custom(Unresolved::TooLarge)),
            Some((text, _)) if text.len() > LONGEST_VALUE => Err(ParseError::custom(Unresolved::TooLarge)),
            Some((text, visible)) => self.copy(&mut Parser::new(text), visible, depth),
            None => Err(ParseError::custom(Unresolved::Undefined)),
        };
        if has_fallback && copied.as_ref().is_err_and(|error| cause(error) == Unresolved::Undefined) {
            self.output.truncate(start);
            input.skip_whitespace();
            return self.copy(input, visible, depth);
        }
        while input.next().is_ok() {}
        copied
    }

    /// The value, and the definitions that were in force where it was declared.
    fn find<'v, 'a>(&self, name: &str, visible: &'v [Definitions<'a>]) -> Option<(&'v str, &'v [Definitions<'a>])> {
        let mut end = visible.len();
        for own in visible.chunk_by(|a, b| a.depth == b.depth).rev().take_while(|own| self.budget.spend(own.len())) {
            let declared = own.iter().filter_map(|definitions| definitions.block.variables.get(name));
            match declared.max_by_key(|(_, is_important)| is_important).map(|(text, _)| &**text) {
                Some("initial") => return None,
                None | Some("inherit" | "unset") => end -= own.len(),
                Some(text) => return Some((text, &visible[..end])),
            }
        }
        None
    }
}
