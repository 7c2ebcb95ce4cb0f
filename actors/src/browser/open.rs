//! What the edge asks of the Browser, and what it gets.

use std::sync::Arc;

use bytes::Bytes;
use gleaner_distill::Kind;
use gleaner_dom::Page;
pub use gleaner_wire::Wait;
use url::Url;

use crate::{Code, Credentials, Error, Tab};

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
    /// Whether a cached copy will not do.
    pub bypasses_cache: bool,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Scripts {
    /// No, and fetch no linked sheets either.
    Declined,
    /// No.
    Off,
    /// Only if the HTML looks like an application's shell.
    Auto,
    /// Yes.
    On,
    /// Yes, in Chrome.
    Chrome,
    /// Yes, for someone who drives the page: it always gets a worker, nothing is cached, and dialogs wait for an answer.
    Driven,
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
    /// Whether it came by GET, and so may be asked for again.
    pub is_repeatable: bool,
    /// Set if it is an attachment, which leaves a session's page as it was.
    pub download: Option<Download>,
}

impl Opened {
    /// Its address after redirects.
    pub fn url(&self) -> &Url {
        match &self.content {
            Content::Page(page) => &page.source.url,
            Content::Bytes { url, .. } => url,
        }
    }

    /// Its HTTP status.
    pub fn status(&self) -> u16 {
        match &self.content {
            Content::Page(page) => page.source.status,
            Content::Bytes { status, .. } => *status,
        }
    }

    /// Its Page, for a caller that needs HTML.
    pub fn page(&self) -> Result<&Arc<Page>, Error> {
        match &self.content {
            Content::Page(page) => Ok(page),
            Content::Bytes { kind, .. } => {
                let cause = format!("this tool needs HTML, and the document is {}", kind.name());
                Err(Error::new(Code::UnsupportedType, cause, "use read"))
            }
        }
    }

    /// The memory that its content takes.
    pub(crate) fn bytes(&self) -> usize {
        match &self.content {
            Content::Page(page) => page.bytes(),
            Content::Bytes { body, .. } => body.len(),
        }
    }
}

/// What became of a download.
#[derive(Clone, Debug)]
pub enum Download {
    /// The operator has named no folder.
    Unsaved,
    /// It is in the operator's folder under this name, which the site had a say in.
    Saved(String),
    /// It could not be saved.
    Failed(std::io::ErrorKind),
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
