//! What the Fetcher gives back.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use bytes::Bytes;
use percent_encoding::{CONTROLS, percent_encode};
use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use url::Url;

use super::{Request, TailSlot};

/// A whole reply, decoded. Clones share its headers and body.
#[derive(Clone, Debug)]
pub struct Response {
    /// The same for as long as the cache, a revalidation or a merged fetch gives out this very reply.
    pub id: ResponseId,
    /// The final address, with no user name or password in it.
    pub url: Url,
    /// Whether a redirect led here.
    pub redirected: bool,
    /// Whether it answers a GET, so that asking again does no harm.
    pub is_repeatable: bool,
    /// The HTTP status.
    pub status: u16,
    /// The headers as they came, `Set-Cookie` too. The profile has been given the cookies.
    pub headers: Arc<HeaderMap>,
    /// The body, without its content codings.
    pub body: Bytes,
    /// Whether the body broke off or stalled, so that this is only its start. Only a document can be partial.
    pub is_partial: bool,
    /// What is still to come, if the request allowed for that.
    pub tail: TailSlot,
    /// Until when the cache gives out this reply unchecked. `None` if it is not kept, and then nothing made from it
    /// should be.
    pub fresh_until: Option<Instant>,
    /// If an extension has stopped the request and put this in place of its reply, by which rule.
    pub stands_in_by: Option<Arc<str>>,
}

impl Response {
    /// A whole reply to `request`, which has not been cached.
    pub(super) fn of(request: &Request, status: u16, headers: HeaderMap, body: Bytes) -> Response {
        Response {
            id: ResponseId::next(),
            url: request.url.clone(),
            redirected: !request.trail.is_empty(),
            is_repeatable: request.method.is_safe(),
            status,
            headers: Arc::new(headers),
            body,
            is_partial: false,
            tail: TailSlot::default(),
            fresh_until: None,
            stands_in_by: None,
        }
    }

    /// The last value of a header, if it is UTF-8.
    pub fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get_all(name).iter().next_back()?.as_bytes()).ok()
    }

    /// The `Content-Type` header.
    pub fn content_type(&self) -> Option<&str> {
        self.header(CONTENT_TYPE.as_str())
    }

    /// How much longer it is fresh, if it is cached.
    pub fn fresh_for(&self) -> Option<Duration> {
        self.fresh_until?.checked_duration_since(Instant::now())
    }

    /// Where it redirects to, unresolved, if it is a redirect.
    pub fn location(&self) -> Option<Cow<'_, str>> {
        location(self.status, &self.headers)
    }
}

pub(super) fn location(status: u16, headers: &HeaderMap) -> Option<Cow<'_, str>> {
    let bytes = headers.get(LOCATION).filter(|_| matches!(status, 301 | 302 | 303 | 307 | 308))?.as_bytes();
    // Servers send raw bytes in any encoding, and expect the same bytes back.
    Some(percent_encode(bytes, CONTROLS).into())
}

/// Identifies a reply, as a key for what is derived from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResponseId(u64);

impl ResponseId {
    fn next() -> ResponseId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        ResponseId(NEXT.fetch_add(1, Relaxed))
    }
}
