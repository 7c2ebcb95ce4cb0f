//! The start and the end of a render.

use std::time::Duration;

use gleaner_dom::ConsoleMessage;
use gleaner_dom::snapshot::Snapshot;
use gleaner_dom::style::Viewport;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Appeals, Prompt, Role};

/// A document to render, and all that its scripts may know.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Load {
    /// The document's address, with no credentials in it.
    pub url: Url,
    /// The value of `document.referrer`.
    pub referrer: String,
    /// The document, decoded.
    pub html: String,
    /// The name of the encoding that it came in, which classic scripts share unless they say otherwise.
    pub encoding: String,
    /// Its `Content-Security-Policy` headers.
    pub policies: Vec<String>,
    /// Whether those apply, and any that its frames and `meta` elements give.
    pub heeds_policies: bool,
    /// Whether `integrity` applies.
    pub checks_integrity: bool,
    /// The value of `navigator.userAgent`.
    pub user_agent: String,
    /// Whether scripts are to take it for a person's Chrome.
    pub mimics_chrome: bool,
    /// The value of `navigator.languages`.
    pub languages: Vec<String>,
    /// The origin's storage.
    pub storage: StorageArea,
    /// What to go on rendering for, if anything.
    pub wait: Option<Wait>,
    /// Whether later turns may follow.
    pub stays_live: bool,
    /// See [`Resume::is_driven`](crate::Resume::is_driven).
    pub is_driven: bool,
    /// Whether the page is told that it has no network.
    pub is_offline: bool,
    /// The size of the window.
    pub viewport: Viewport,
    /// What it has to do with extensions.
    pub role: Role,
    /// When to stop.
    pub limits: Limits,
}

/// The keys and values of one `Storage`, in order.
pub type StorageItems = Vec<(String, String)>;

/// One origin's storage.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct StorageArea {
    /// `localStorage`.
    pub local: StorageItems,
    /// `sessionStorage`.
    pub session: StorageItems,
}

/// What has to appear. If both are given, both must.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wait {
    /// A selector that is known to parse.
    pub selector: Option<String>,
    /// Text in the page; white space is collapsed on both sides.
    pub text: Option<String>,
    /// How long to wait. It extends [`Limits::time`] while the condition is not met.
    pub time: Duration,
}

/// What one render may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Real time, from when the [`Load`] arrives.
    pub time: Duration,
    /// Bytes for the script heap and the tree together.
    pub memory: usize,
}

/// What a page has become in one turn.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rendered {
    /// The document, unless the server has it already.
    pub snapshot: Option<Snapshot>,
    /// Its address, which `history.pushState` may have changed.
    pub url: Url,
    /// The other document that the page asked for. The render ends there.
    pub navigation: Option<Navigation>,
    /// The origin's storage, if the page changed it.
    pub storage: Option<StorageArea>,
    /// What the page logged.
    pub console: Vec<ConsoleMessage>,
    /// Uncaught errors and scripts that could not be loaded.
    pub errors: Vec<String>,
    /// What a person would have been asked or told.
    pub prompts: Vec<Prompt>,
    /// What else it asks for, if it is driven.
    pub appeals: Appeals,
    /// The framework that drew the page.
    pub framework: Option<String>,
    /// Whether the [`Wait`] was met, if there was one.
    pub wait_met: Option<bool>,
    /// Whether a limit ended the render.
    pub budget_hit: bool,
    /// Requests that had not been answered.
    pub net_pending: u32,
    /// Whether the worker has grown so large that it should not be used again.
    pub is_spent: bool,
}

/// A page's request for another document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Navigation {
    /// Where to.
    pub url: Url,
    /// The content type and body of a form's POST.
    pub post: Option<(String, Vec<u8>)>,
}
