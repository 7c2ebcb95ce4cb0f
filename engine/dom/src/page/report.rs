//! What a render leaves beside the tree. All its text comes from the web.

use serde::{Deserialize, Serialize};

use crate::LiveId;

/// What happened while a page's scripts ran.
#[derive(Clone, Debug, Default)]
pub struct RenderReport {
    /// The page's own requests, in order, as the server saw them.
    pub requests: Vec<RequestRecord>,
    /// What the page logged, with its uncaught errors.
    pub console: Vec<ConsoleMessage>,
    /// Uncaught errors and scripts that could not be loaded, one short line each.
    pub errors: Vec<String>,
    /// The framework that drew the page, if one was recognised.
    pub framework: Option<String>,
    /// Whether the awaited selector or text appeared, if there was one.
    pub wait_met: Option<bool>,
    /// Whether a limit on time, memory or requests ended the render.
    pub budget_hit: bool,
    /// Requests that had not been answered when the render ended.
    pub net_pending: u32,
    /// Whether the scripts wiped out what the HTML held, or never finished, so that the tree is the HTML's.
    pub discarded: bool,
    /// For each node by index, its id where the page runs. Empty if the render was discarded.
    pub live_ids: Vec<LiveId>,
    /// Names this run of the document. The ids of two reports can be compared only if they have the same.
    pub run: u64,
    /// For each node by index, its left, top, width and height in the viewport. Empty unless a browser laid it out.
    pub boxes: Vec<Option<[i32; 4]>>,
}

/// One request that a page made.
#[derive(Clone, Debug)]
pub struct RequestRecord {
    /// The HTTP method.
    pub method: String,
    /// What was asked for.
    pub url: String,
    /// What it was for.
    pub resource: ResourceType,
    /// The status, if a reply came.
    pub status: Option<u16>,
    /// Why it failed or was refused.
    pub error: Option<String>,
    /// The rule of a filter list or an extension that kept it from going out.
    pub rule: Option<String>,
}

/// What a page wants a resource for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum ResourceType {
    Script,
    Stylesheet,
    Fetch,
    Xhr,
    Beacon,
    Frame,
    EventSource,
    WebSocket,
}

/// One line of a page's console.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct ConsoleMessage {
    pub level: ConsoleLevel,
    pub text: String,
}

/// How grave a [`ConsoleMessage`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum ConsoleLevel {
    Debug,
    Log,
    Info,
    Warn,
    Error,
}
