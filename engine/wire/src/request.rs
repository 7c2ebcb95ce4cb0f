//! A page's own requests, in the terms of the Fetch standard. The server enforces all of them.

use bytes::Bytes;
use gleaner_dom::ResourceType;
use serde::{Deserialize, Serialize};
use url::Url;

/// Numbers the requests of one worker. It is never reused, so a late reply to an earlier page is harmless.
pub type RequestId = u64;

/// <https://fetch.spec.whatwg.org/#concept-request>
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Request {
    pub id: RequestId,
    /// Workers answer `data:` and `blob:` themselves.
    pub url: Url,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Bytes>,
    pub resource: ResourceType,
    pub mode: Mode,
    pub credentials: Credentials,
    pub redirect: Redirect,
    /// The hashes that the body must have one of, as an `integrity` attribute lists them.
    pub integrity: String,
    /// The directives of the page's Content-Security-Policy that each of its addresses has to meet.
    pub limits: Vec<String>,
    pub hides_referrer: bool,
    /// Whether the response may come before the end of its body.
    pub may_stream: bool,
}

/// <https://fetch.spec.whatwg.org/#concept-request-mode>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Mode {
    SameOrigin,
    Cors,
    NoCors,
}

/// <https://fetch.spec.whatwg.org/#concept-request-credentials-mode>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Credentials {
    Omit,
    SameOrigin,
    Include,
}

/// <https://fetch.spec.whatwg.org/#concept-request-redirect-mode>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Redirect {
    Follow,
    Error,
    Manual,
}

/// A response, already filtered down to what the page may see. <https://fetch.spec.whatwg.org/#concept-response>
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct Response {
    pub kind: ResponseKind,
    pub url: Url,
    pub redirected: bool,
    pub status: u16,
    pub status_text: String,
    /// With lower-case names.
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
    /// Whether [`Piece`]s follow: more of the body, or a socket's messages.
    pub is_open: bool,
}

impl Response {
    /// A whole 200 that no server has sent.
    pub fn local(url: Url, headers: Vec<(String, String)>, body: Bytes) -> Response {
        let (kind, status_text) = (ResponseKind::Basic, "OK".to_owned());
        Response { kind, url, redirected: false, status: 200, status_text, headers, body, is_open: false }
    }
}

/// What follows an open response, or goes out on a socket.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// More of a body, or a binary message.
    Bytes(Bytes),
    /// A text message.
    Text(String),
    /// The end of a body.
    End,
    /// The orderly end of a socket, with its code and reason.
    Close(Option<u16>, String),
    /// Any other end. The cause is for the console.
    Failure(String),
}

impl Piece {
    /// Whether nothing follows it.
    pub fn is_last(&self) -> bool {
        !matches!(self, Piece::Bytes(_) | Piece::Text(_))
    }

    /// The bytes that it carries.
    pub fn size(&self) -> usize {
        match self {
            Piece::Bytes(bytes) => bytes.len(),
            Piece::Text(text) | Piece::Close(_, text) | Piece::Failure(text) => text.len(),
            Piece::End => 0,
        }
    }
}

/// <https://fetch.spec.whatwg.org/#concept-response-type>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ResponseKind {
    /// From the page's own origin.
    Basic,
    /// From another origin, which allows it.
    Cors,
    /// From another origin, unasked. Only a script or a style sheet keeps its status, type and body.
    Opaque,
    /// A redirect that was not followed.
    OpaqueRedirect,
}
