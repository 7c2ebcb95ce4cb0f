//! CSS as text: sheets, conditions and the values of the properties that decide what is visible.

mod block;
mod color;
mod condition;
mod declarations;
mod effects;
pub mod keys;
mod length;
mod longhands;
mod matrix;
mod property;
mod rules;
mod sheet;
mod shorthands;
mod split;

pub use block::{Block, Declaration, Written};
pub use color::{Color, opaque_hex};
pub use condition::{Viewport, media_matches, supports};
use cssparser::{ParseError, Parser};
pub use declarations::Declarations;
pub use length::{Length, SCREEN_HEIGHT, SCREEN_WIDTH};
pub use longhands::{Longhand, longhand_names, physical};
pub use matrix::transform_matrix;
pub use property::{Grammar, Property, Value};
pub use sheet::{Entry, Layer, Motion, Sheet};
pub use shorthands::{Shorthand, list_items, seconds};
pub use split::{DeclarationText, split_body, split_declarations, split_rules};

type Parsed<T> = Result<T, ParseError<()>>;

fn invalid<T>() -> Parsed<T> {
    Err(ParseError::custom(()))
}

/// Consumes the rest of the input, and returns its text.
fn rest<'i>(input: &mut Parser<'i>) -> &'i str {
    let start = input.position();
    while input.next_including_whitespace_and_comments().is_ok() {}
    input.slice_from(start)
}

/// The one of `words`, which are parted by spaces, that is `word` in any case.
fn find_word(words: &'static str, word: &str) -> Option<&'static str> {
    words.split(' ').find(|own| own.eq_ignore_ascii_case(word))
}

fn keyword(input: &mut Parser, words: &'static str) -> Parsed<&'static str> {
    find_word(words, input.expect_ident()?).map_or_else(invalid, Ok)
}
