//! Who a visitor is to the sites it visits.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gleaner_policy::cookies::{Access, CookieJar};
use gleaner_wire::StorageArea;
use parking_lot::Mutex;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::Error;

/// Cookies, credentials and storage, shared by a read's fetches and its page. The default is an anonymous visitor.
#[derive(Clone, Default)]
pub struct Profile(Arc<Visitor>);

#[derive(Default)]
struct Visitor {
    credentials: Option<(Origin, HeaderMap)>,
    cookies: Mutex<CookieJar>,
    storage: Mutex<HashMap<Origin, StorageArea>>,
}

impl Profile {
    /// A visitor who shows `credentials` to `url`'s origin and to no other. A user name and password in `url` count as
    /// credentials, unless there is an `Authorization` header already.
    pub fn new(url: &Url, mut credentials: Credentials) -> Profile {
        if let Some((username, password)) = gleaner_policy::input::userinfo(url)
            && !credentials.0.contains_key(AUTHORIZATION)
        {
            credentials.set_basic(&username, &password);
        }
        let credentials = (!credentials.is_empty()).then(|| (url.origin(), credentials.0));
        Profile(Arc::new(Visitor { credentials, ..Visitor::default() }))
    }

    /// Whether it has no credentials, so that anyone would have been sent what it is sent.
    pub fn is_anonymous(&self) -> bool {
        self.0.credentials.is_none()
    }

    /// The value of `document.cookie` for a top-level document.
    pub fn script_cookies(&self, url: &Url) -> String {
        String::from_utf8_lossy(&self.cookie_header(url, Access::Script).unwrap_or_default()).into_owned()
    }

    /// Assigns to `document.cookie` of a top-level document.
    pub fn set_script_cookie(&self, url: &Url, cookie: &str) {
        self.store_cookie(url, cookie.as_bytes(), Access::Script);
    }

    /// A copy of what `url`'s origin has stored.
    pub fn storage(&self, url: &Url) -> StorageArea {
        self.0.storage.lock().get(&url.origin()).cloned().unwrap_or_default()
    }

    /// Replaces what `url`'s origin has stored.
    pub fn set_storage(&self, url: &Url, storage: StorageArea) {
        self.0.storage.lock().insert(url.origin(), storage);
    }

    pub(crate) fn cookie_header(&self, url: &Url, access: Access) -> Option<Vec<u8>> {
        self.0.cookies.lock().header(url, access, SystemTime::now())
    }

    pub(crate) fn store_cookie(&self, url: &Url, set_cookie: &[u8], access: Access) {
        self.0.cookies.lock().store(url, set_cookie, access, SystemTime::now());
    }

    /// The headers that `url` is owed.
    pub(crate) fn credentials_for(&self, url: &Url) -> Option<&HeaderMap> {
        self.0.credentials.as_ref().filter(|(origin, _)| *origin == url.origin()).map(|(_, headers)| headers)
    }
}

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

    fn set(&mut self, name: HeaderName, mut value: HeaderValue) {
        value.set_sensitive(true);
        self.0.insert(name, value);
    }
}
