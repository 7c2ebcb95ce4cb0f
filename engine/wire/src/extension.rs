//! What extensions' code and the server say to each other. The APIs' own data is JSON, which only their two ends read.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::RequestId;

/// The failure of a request that a filter has stopped, which is no fault of the page.
pub const FILTERED: &str = "blocked by a filter";

/// A background that runs is heard from at least this often, between its tasks.
pub const HEARTBEAT: Duration = Duration::from_secs(5);

/// How long a background's task may take, given the time for one render. A listener gets only that, since a page waits
/// for it. Other tasks get more, as a blocker compiles a whole list in one.
pub fn longest_task(render: Duration) -> Duration {
    render.saturating_mul(4)
}

/// An extension's place among those that are loaded.
pub type ExtensionId = u16;

/// As extensions number them: 0 is the page itself.
pub type FrameId = i32;

/// What a document has to do with extensions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Role {
    /// None is loaded.
    #[default]
    Alone,
    /// It is a page, into which the extensions with these ids may be injected.
    Host(Vec<String>),
    /// It is an extension's own, and runs for as long as the server does.
    Background {
        /// The script of its service worker, and whether that is a module.
        worker: Option<(Url, bool)>,
    },
}

/// A question for the server. The answer comes as the body of a response.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Call {
    pub id: RequestId,
    pub frame: FrameId,
    pub topic: Topic,
}

/// What a [`Call`] is about.
#[derive(Debug, Serialize, Deserialize)]
pub enum Topic {
    /// The document with this address and title has come this far. A commit is answered with its [`ContentScript`]s.
    Milestone(Milestone, Url, String),
    /// A function of the server, by its name, with a JSON array.
    Api(ExtensionId, String, String),
    /// What a background has logged since it last said, and its uncaught errors.
    Log(Vec<String>, Vec<String>),
}

/// A step in a document's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Milestone {
    /// It has begun, in this parent.
    Committed(Option<FrameId>),
    /// `DOMContentLoaded`.
    Parsed,
    /// `load`.
    Completed,
    /// It has changed its address.
    Moved,
}

/// A script and when it is due.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct ContentScript {
    pub extension: ExtensionId,
    pub moment: Moment,
    pub injection: Injection,
}

/// A manifest's `run_at`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Moment {
    Start,
    End,
    Idle,
}

/// Code for a document.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Injection {
    /// The name and the source of each script.
    pub scripts: Vec<(String, String)>,
    /// Whether they get the page's own globals.
    pub is_in_main_world: bool,
}

/// Something for an extension's code, which calls `answer` with the ticket.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Event {
    pub extension: ExtensionId,
    pub frame: FrameId,
    pub ticket: u32,
    pub news: News,
}

/// What an [`Event`] brings.
#[derive(Debug, Serialize, Deserialize)]
pub enum News {
    /// A JSON array of a name and its arguments.
    Json(String),
    /// Code to run, but not before this moment.
    Code(Injection, Moment),
}
