//! A Page or bytes to meaning: main content, Markdown and budgets.
//!
//! Everything here is a pure function, and its cost is linear in its input.

pub mod accessibility;
mod bytes;
mod change;
mod extract;
mod feed;
mod file;
mod fragment;
mod html;
pub mod inspect;
mod leads;
mod markdown;
mod options;
mod output;
mod pdf;
mod reading;
mod references;
pub mod safety;
pub mod search;
mod sequel;
mod sitemap;
mod sniff;
mod targets;
mod title;
pub mod tokens;
mod view;
mod wall;
mod write;

pub use bytes::read_bytes;
pub use change::Change;
pub use extract::training;
pub use file::FileFacts;
pub use html::{read, read_pdf};
pub use leads::{Lead, leads, markdown_leads};
pub use options::{Format, Mode, ReadOptions};
pub use pdf::pdf_page;
pub use reading::{
    Excerpt, Flaw, Part, Pattern, Reading, Section, Topic, excerpts, index_terms, query_terms, without_targets,
};
pub use sequel::next_part;
pub use sitemap::{Sitemap, SitemapFlaw};
pub use sniff::{Kind, sniff};
pub use wall::{Wall, is_sign_in_form, reads_as_login_wall};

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
    /// The source was asked for, and it is not text.
    #[error("a reply of kind {} has no source that is text", .0.name())]
    Unsupported(Kind),
}

impl ReadError {
    /// What the caller can do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            ReadError::BadSelector(_) => "pass a selector such as \"main table\"",
            ReadError::NoMatch | ReadError::OnlyHidden => "look for the element with format=raw_html, or drop selector",
            ReadError::NeedsHtml(_) => "read it without selector",
            ReadError::Unsupported(_) => "read it with format=markdown",
        }
    }
}
