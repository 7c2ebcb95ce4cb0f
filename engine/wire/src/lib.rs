//! The messages between the server and a worker.
//!
//! A worker says [`Ready`] once. Then, for each page, the server sends a [`Load`], answers the worker's requests, gets
//! one [`Rendered`], and sends [`ToWorker::Unload`], to which the worker says [`ToServer::Idle`] once it has a fresh
//! runtime. The server may send the next `Load` without waiting for that. A worker exits when its input closes.
//!
//! A page that stays live is not unloaded. It is paused after each `Rendered`, until a [`Resume`] asks for the next.
//!
//! Whatever a worker sends may have been written by a page.

mod appeals;
mod extension;
mod frame;
mod page;
mod pdf;
mod request;
mod resume;

pub use appeals::{Appeals, Download};
use bytes::Bytes;
pub use extension::{
    Call, ContentScript, Event, ExtensionId, FILTERED, FrameId, HEARTBEAT, Injection, Milestone, Moment, News, Role,
    Topic, longest_task,
};
pub use frame::{HEADER_BYTES, MAX_FRAME_BYTES, body_length, decode, encode, read};
pub use page::{Limits, Load, Navigation, Rendered, StorageArea, StorageItems, Wait};
pub use pdf::{PdfBlock, PdfEvent, PdfJob, PdfPage};
pub use request::{Credentials, Mode, Piece, Redirect, Request, RequestId, Response, ResponseKind};
pub use resume::{Action, Answer, Button, Cargo, Entry, Errand, Gesture, Press, Prompt, PromptKind, Resume};
use serde::{Deserialize, Serialize};

/// What the server says.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// Render a page.
    Load(Box<Load>),
    /// Run the paused page for another turn.
    Resume(Box<Resume>),
    /// The outcome of a [`ToServer::Fetch`] or a [`ToServer::Call`]. The error is for the console; scripts see only a network error.
    Response(RequestId, Result<Response, String>),
    /// More of a response that is open.
    Piece(RequestId, Piece),
    /// Something for an extension's code.
    Event(Event),
    /// Answers [`ToServer::GetCookies`] with the value of `document.cookie`.
    Cookies(String),
    /// Answers [`ToServer::GetBytecode`].
    Bytecode(Option<Bytes>),
    /// Forget the page. During a render it also interrupts the script, and then no [`Rendered`] need come.
    Unload,
}

/// What a worker says.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToServer {
    /// The worker is sealed and has a runtime.
    Ready(Ready),
    /// A [`Load`] has arrived. Sent before any of the page's code runs.
    Started,
    /// The page wants a resource.
    Fetch(Request),
    /// The page no longer wants it.
    Abort(RequestId),
    /// A question of an extension's code, or about it.
    Call(Call),
    /// The page sends a message on a socket, or closes it.
    Send(RequestId, Piece),
    /// The page reads `document.cookie`. The worker blocks for the answer.
    GetCookies,
    /// The page assigns to `document.cookie`.
    SetCookie(String),
    /// Has a worker for this tenant and site compiled this script? The worker blocks for the answer.
    GetBytecode(ScriptHash),
    /// A compiled script for the cache, sent after a [`Rendered`].
    PutBytecode(ScriptHash, Bytes),
    /// The page has settled, or run out of time or memory.
    Rendered(Box<Rendered>),
    /// Answers [`ToWorker::Unload`]: nothing more will come from that page.
    Idle,
}

/// Identifies a script's source, address and kind.
pub type ScriptHash = [u8; 32];

/// What a new worker reports.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ready {
    /// Whether a seccomp filter confines it.
    pub seccomp: bool,
    /// Whether Landlock confines it.
    pub landlock: bool,
}
