//! What a page may send to another origin and read from it. <https://fetch.spec.whatwg.org/#http-cors-protocol>
//!
//! Header names are in lower case throughout.

mod opaque;
mod safelist;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::Duration;

pub use opaque::{allows_embedder, is_embeddable};
pub use safelist::{is_allowed_without_cors, is_forbidden_request_header, is_safelisted_method, normalize_method};
use url::{Origin, Url};

/// Names and values, in order.
pub type Headers = [(String, String)];

const ALWAYS_EXPOSED: &[&str] =
    &["cache-control", "content-language", "content-length", "content-type", "expires", "last-modified", "pragma"];

/// Follows one request through its redirects.
#[derive(Clone, Debug)]
pub struct Taint {
    origin: Origin,
    current: Origin,
    has_left: bool,
    hides_origin: bool,
}

impl Taint {
    /// Before the first hop of a request by a page of this origin.
    pub fn new(origin: Origin) -> Taint {
        Taint { current: origin.clone(), origin, has_left: false, hides_origin: false }
    }

    /// Notes the next hop.
    pub fn visit(&mut self, url: &Url) {
        let next = url.origin();
        self.hides_origin |= self.current != self.origin && self.current != next;
        self.has_left |= next != self.origin;
        self.current = next;
    }

    /// Whether any hop so far was to another origin. Coming back does not undo that.
    pub fn is_cross_origin(&self) -> bool {
        self.has_left
    }

    /// The value of `Origin`. It is `null` once a stranger has sent the request on, since the page did not choose that.
    pub fn origin_header(&self) -> String {
        if self.hides_origin { "null".to_owned() } else { self.origin.ascii_serialization() }
    }
}

/// Why a reply may not be read, or a request not be sent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// `Access-Control-Allow-Origin` is missing or names another origin.
    Origin,
    /// The request had credentials, and the reply does not allow that.
    Credentials,
    /// The preflight was answered with this status.
    PreflightStatus(u16),
    /// The preflight's reply does not allow the method.
    Method,
    /// The preflight's reply does not allow this header.
    Header(String),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("blocked by CORS: ")?;
        match self {
            Refusal::Origin => out.write_str("Access-Control-Allow-Origin does not name the page's origin"),
            Refusal::Credentials => out.write_str("the reply does not allow a request with credentials"),
            Refusal::PreflightStatus(status) => write!(out, "the preflight was answered with status {status}"),
            Refusal::Method => out.write_str("the preflight does not allow the method"),
            Refusal::Header(name) => write!(out, "the preflight does not allow the header {name}"),
        }
    }
}

/// May a page that sent `origin` read this reply? <https://fetch.spec.whatwg.org/#cors-check>
pub fn check(reply: &Headers, origin: &str, with_credentials: bool) -> Result<(), Refusal> {
    match only(reply, "access-control-allow-origin") {
        Some("*") if with_credentials => Err(Refusal::Credentials),
        Some("*") => Ok(()),
        allowed if allowed != Some(origin) => Err(Refusal::Origin),
        _ if with_credentials && only(reply, "access-control-allow-credentials") != Some("true") => {
            Err(Refusal::Credentials)
        }
        _ => Ok(()),
    }
}

/// The question to ask before a request that no form could send. <https://fetch.spec.whatwg.org/#cors-preflight-fetch>
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Preflight {
    method: String,
    /// Sorted, each once.
    unsafe_headers: Vec<String>,
}

impl Preflight {
    /// The preflight that a cross-origin request needs, if any.
    pub fn needed(method: &str, headers: &Headers) -> Option<Preflight> {
        let unsafe_headers = safelist::unsafe_names(headers);
        (!is_safelisted_method(method) || !unsafe_headers.is_empty())
            .then(|| Preflight { method: method.to_owned(), unsafe_headers })
    }

    /// The headers of the `OPTIONS` request.
    pub fn headers(&self, origin: &str) -> Vec<(String, String)> {
        let headers = [
            ("accept", "*/*".to_owned()),
            ("origin", origin.to_owned()),
            ("access-control-request-method", self.method.clone()),
            ("access-control-request-headers", self.unsafe_headers.join(",")),
        ];
        headers.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name.into(), value)).collect()
    }

    /// Does the reply to the `OPTIONS` request let the real one go?
    pub fn check(&self, status: u16, reply: &Headers, origin: &str, with_credentials: bool) -> Result<(), Refusal> {
        if !(200..300).contains(&status) {
            return Err(Refusal::PreflightStatus(status));
        }
        check(reply, origin, with_credentials)?;
        let is_wildcard = |item: &str| item == "*" && !with_credentials;
        let mut methods = list(reply, "access-control-allow-methods");
        if !is_safelisted_method(&self.method) && !methods.any(|item| item == self.method || is_wildcard(item)) {
            return Err(Refusal::Method);
        }
        let is_allowed = |name: &str| {
            list(reply, "access-control-allow-headers")
                .any(|item| item.eq_ignore_ascii_case(name) || (is_wildcard(item) && name != "authorization"))
        };
        match self.unsafe_headers.iter().find(|name| !is_allowed(name)) {
            Some(name) => Err(Refusal::Header(name.clone())),
            None => Ok(()),
        }
    }
}

/// How long the reply to a preflight holds.
pub fn preflight_lifetime(reply: &Headers) -> Duration {
    let seconds = only(reply, "access-control-max-age").map_or(5, |value| value.parse().unwrap_or(0));
    Duration::from_secs(seconds).min(Duration::from_hours(2))
}

/// The headers that a page may see of a reply from its own origin.
pub fn basic_headers(mut reply: Vec<(String, String)>) -> Vec<(String, String)> {
    reply.retain(|(name, _)| !matches!(name.as_str(), "set-cookie" | "set-cookie2"));
    reply
}

/// The headers that a page may see of a reply that passed the [`check`].
pub fn exposed_headers(reply: &Headers, with_credentials: bool) -> Vec<(String, String)> {
    let is_exposed = |name: &str| {
        ALWAYS_EXPOSED.contains(&name)
            || list(reply, "access-control-expose-headers")
                .any(|item| item.eq_ignore_ascii_case(name) || (item == "*" && !with_credentials))
    };
    basic_headers(reply.iter().filter(|(name, _)| is_exposed(name)).cloned().collect())
}

fn values<'a>(headers: &'a Headers, wanted: &'a str) -> impl Iterator<Item = &'a str> {
    headers.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value.trim_ascii())
}

/// The value of a header that may come only once.
pub(crate) fn only<'a>(headers: &'a Headers, name: &'a str) -> Option<&'a str> {
    let mut values = values(headers, name);
    values.next().filter(|_| values.next().is_none())
}

pub(crate) fn list<'a>(headers: &'a Headers, name: &'a str) -> impl Iterator<Item = &'a str> {
    values(headers, name).flat_map(|value| value.split(',')).map(str::trim_ascii)
}

/// A content type without its parameters, in lower case.
fn essence(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim_ascii().to_ascii_lowercase()
}
