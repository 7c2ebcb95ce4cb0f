//! A Page or bytes to meaning: main content, Markdown and budgets.
//!
//! Everything here is a pure function, and its cost is linear in its input.

mod options;
mod reading;
pub mod safety;
mod sniff;
pub mod tokens;
mod wall;

use gleaner_dom::{Dom, Page, charset};
pub use options::{Format, Mode, ReadOptions};
pub use reading::{Part, Reading};
pub use sniff::{Kind, sniff};
use url::Url;
pub use wall::Wall;

/// Reads an HTML page.
pub fn read(page: &Page, _options: &ReadOptions) -> Result<Reading, ReadError> {
    Ok(Reading::new(page.dom().text_content(Dom::DOCUMENT)))
}

/// Reads a reply that is not HTML. `kind` is what [`sniff`] made of it.
pub fn read_bytes(
    _kind: Kind,
    bytes: &[u8],
    content_type: Option<&str>,
    _url: &Url,
    _options: &ReadOptions,
) -> Result<Reading, ReadError> {
    Ok(Reading::new(charset::decode_text(bytes, content_type).0.into_owned()))
}

/// Why something cannot be read as asked. It shows as the cause; none of its text comes from the web.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// The selector is not valid CSS.
    #[error("the selector is not valid CSS: {0}")]
    BadSelector(String),
    /// The selector matches no element.
    #[error("the selector matches nothing on the page")]
    NoMatch,
    /// The selector matches only what a person cannot see.
    #[error("the selector matches only hidden elements")]
    OnlyHidden,
    /// A selector was given for something that has no elements.
    #[error("a selector needs HTML, and this reply is {}", .0.name())]
    NeedsHtml(Kind),
    /// There is no reader for this kind.
    #[error("a reply of kind {} cannot be read as text", .0.name())]
    Unsupported(Kind),
}

impl ReadError {
    /// What the caller can do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            ReadError::BadSelector(_) => "pass a selector such as \"main table\"",
            ReadError::NoMatch | ReadError::OnlyHidden => "look for the element with format=raw_html, or drop selector",
            ReadError::NeedsHtml(_) => "read it without selector",
            ReadError::Unsupported(_) => "read an HTML, JSON, XML, Markdown or text address instead",
        }
    }
}
