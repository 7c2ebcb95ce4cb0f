//! What the edge asks of the Browser, and what it gets.

use std::sync::Arc;

use bytes::Bytes;
use gleaner_distill::Kind;
use gleaner_dom::Page;
pub use gleaner_wire::Wait;
use url::Url;

use crate::{Credentials, Tab};

/// A document to open.
#[derive(Clone, Debug)]
pub struct Open {
    /// Where it is.
    pub source: Source,
    /// Whether to run its scripts.
    pub scripts: Scripts,
    /// What to go on rendering for. It overrides `scripts`.
    pub wait: Option<Wait>,
    /// For the source's origin, and for this call alone.
    pub credentials: Credentials,
    /// Whether to ask the site for Markdown before HTML.
    pub prefer_markdown: bool,
}

/// Where a document is.
#[derive(Clone, Debug)]
pub enum Source {
    /// On the web.
    Url(Url),
    /// In hand. Only the command line may give it a `file:` address.
    Local {
        /// The document.
        bytes: Bytes,
        /// Its type, if its name or the user tells.
        content_type: Option<String>,
        /// Its address. With a `file:` one, it may load the scripts and sheets in its folder and below.
        url: Url,
    },
}

/// Whether to run a page's scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scripts {
    /// No, and fetch no linked sheets either.
    Declined,
    /// No.
    Off,
    /// Only if the HTML looks like an application's shell.
    Auto,
    /// Yes.
    On,
}

/// A document that has been opened.
#[derive(Clone)]
pub struct Opened {
    /// What it holds.
    pub content: Content,
    /// Its `Content-Type`.
    pub content_type: Option<String>,
    /// Whether a redirect, a refresh or a script led away from the address that was asked for.
    pub redirected: bool,
    /// The tab that holds it, if it is a session's page.
    pub tab: Option<Tab>,
}

/// What a document holds.
#[derive(Clone)]
pub enum Content {
    /// HTML.
    Page(Arc<Page>),
    /// Anything else.
    Bytes {
        /// What the bytes turned out to be.
        kind: Kind,
        /// The address after redirects.
        url: Url,
        /// The HTTP status.
        status: u16,
        /// The reply's body.
        body: Bytes,
        /// Whether the body broke off.
        is_cut: bool,
    },
}
