//! Headers that say who a caller is.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::Error;

/// Headers that a caller wants sent to one origin. Any of them may be a secret, so their values are never shown.
#[derive(Clone, Debug, Default)]
pub struct Credentials(HeaderMap);

/// These frame the message or manage the connection, so the client alone sets them.
const RESERVED_HEADERS: [&str; 9] = [
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];
const MAX_HEADERS: usize = 100;

impl Credentials {
    /// Sets a header.
    pub fn set_header(&mut self, name: &str, value: &str) -> Result<(), Error> {
        // The name is not repeated: a whole "Name: secret" line is the usual mistake.
        let name = HeaderName::try_from(name.trim()).map_err(|_| {
            Error::bad_input("a header's name is not valid", "use letters, digits and hyphens, as in X-Api-Key")
        })?;
        if RESERVED_HEADERS.contains(&name.as_str()) {
            return Err(Error::bad_input(format!("the header {name} cannot be set"), "leave it out"));
        }
        if self.0.len() >= MAX_HEADERS {
            return Err(Error::bad_input(format!("there are more than {MAX_HEADERS} headers"), "send fewer"));
        }
        let value = HeaderValue::try_from(value.trim()).map_err(|_| {
            Error::bad_input(format!("the value of {name} holds a character that is not printable ASCII"), "remove it")
        })?;
        self.set(name, value);
        Ok(())
    }

    /// Sets `Authorization` to a bearer token.
    pub fn set_bearer(&mut self, token: &str) -> Result<(), Error> {
        self.set_header("authorization", &format!("Bearer {}", token.trim()))
    }

    /// Sets `Authorization` to a user name and password.
    pub fn set_basic(&mut self, username: &str, password: &str) {
        let value = format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}")));
        self.set(AUTHORIZATION, value.try_into().expect("base64 is a valid header value"));
    }

    /// Whether there is nothing to send.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The headers for `url`'s origin, if there are any. A user name and password in `url` count, unless there is an
    /// `Authorization` header already.
    pub(super) fn pinned_to(mut self, url: &Url) -> Option<(Origin, HeaderMap)> {
        if let Some((username, password)) = gleaner_policy::input::userinfo(url)
            && !self.0.contains_key(AUTHORIZATION)
        {
            self.set_basic(&username, &password);
        }
        (!self.is_empty()).then(|| (url.origin(), self.0))
    }

    fn set(&mut self, name: HeaderName, mut value: HeaderValue) {
        value.set_sensitive(true);
        self.0.insert(name, value);
    }
}
