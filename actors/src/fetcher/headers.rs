//! The headers that a request goes out with.

use gleaner_addons::Kind;
use gleaner_policy::site::{is_same_origin, is_same_site, is_trustworthy, referrer};
use reqwest::header::{self, HeaderMap, HeaderValue};

use super::{Delivery, Method, Purpose, Request, body};
use crate::{Error, FetchConfig};

pub const ACCEPT_DOCUMENT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/// The operator's choice of how to appear.
pub struct DefaultHeaders {
    user_agent: HeaderValue,
    accept_language: HeaderValue,
}

impl DefaultHeaders {
    pub fn new(config: &FetchConfig) -> Result<DefaultHeaders, Error> {
        let value = |text: &str, flag| {
            let invalid =
                |_| Error::bad_input(format!("{flag} holds a character that is not printable ASCII"), "remove it");
            HeaderValue::try_from(text.trim()).map_err(invalid)
        };
        Ok(DefaultHeaders {
            user_agent: value(&config.user_agent, "--user-agent")?,
            accept_language: value(&config.accept_language, "--accept-language")?,
        })
    }

    /// What a browser would send, then the profile's credentials over that, then the request's own headers.
    pub fn for_request(&self, request: &Request) -> HeaderMap {
        let (accept, destination, mode) = match request.purpose {
            Purpose::Document => (ACCEPT_DOCUMENT, "document", "navigate"),
            _ if request.kind == Some(Kind::SubFrame) => (ACCEPT_DOCUMENT, "iframe", "navigate"),
            Purpose::Stylesheet => ("text/css,*/*;q=0.1", "style", "no-cors"),
            Purpose::Script if request.headers.contains_key(header::ORIGIN) => ("*/*", "script", "cors"),
            Purpose::Script => ("*/*", "script", "no-cors"),
            Purpose::Data if request.delivery == Delivery::Upgraded => ("*/*", "empty", "websocket"),
            Purpose::Data => ("*/*", "empty", "cors"),
        };
        // A range of a compressed body cannot be decoded.
        let wants_range =
            request.credentials().into_iter().chain([&request.headers]).any(|it| it.contains_key(header::RANGE));
        let codings = if wants_range { "identity" } else { body::ACCEPT_ENCODING };

        let mut headers = HeaderMap::with_capacity(12);
        headers.insert(header::USER_AGENT, self.user_agent.clone());
        headers.insert(header::ACCEPT, HeaderValue::from_static(accept));
        headers.insert(header::ACCEPT_LANGUAGE, self.accept_language.clone());
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static(codings));
        if is_trustworthy(&request.url) {
            headers.insert("sec-fetch-site", HeaderValue::from_static(relation(request)));
            headers.insert("sec-fetch-mode", HeaderValue::from_static(mode));
            headers.insert("sec-fetch-dest", HeaderValue::from_static(destination));
        }
        if let Some(page) = &request.initiator {
            let origin = (request.purpose == Purpose::Document && !request.is_read()).then(|| {
                // Past a redirect by a third party, the page no longer vouches for the request.
                let is_tainted =
                    request.trail.iter().any(|url| !is_same_origin(url, page) && !is_same_origin(url, &request.url));
                let is_downgrade = page.scheme() == "https" && request.url.scheme() != "https";
                if is_tainted || is_downgrade || request.manner.hides_referrer {
                    "null".to_owned()
                } else {
                    page.origin().ascii_serialization()
                }
            });
            let referrer = referrer(page, &request.url).filter(|_| !request.manner.hides_referrer);
            for (name, value) in [(header::ORIGIN, origin), (header::REFERER, referrer)] {
                headers.extend(value.and_then(|value| Some((name, HeaderValue::try_from(value).ok()?))));
            }
        }
        if request.body.as_ref().is_none_or(|body| body.is_empty())
            && matches!(request.method, Method::POST | Method::PUT)
        {
            headers.insert(header::CONTENT_LENGTH, HeaderValue::from(0));
        }

        if let Some(credentials) = request.credentials() {
            headers.extend(credentials.clone());
        }
        if !request.headers.is_empty() {
            headers.extend(request.headers.clone());
        }
        if let Some(cookies) = cookies(request, headers.get(header::COOKIE)) {
            headers.insert(header::COOKIE, cookies);
        }
        request.omitted.iter().for_each(|name| _ = headers.remove(name));
        headers
    }
}

/// The value of `Sec-Fetch-Site`, by which servers refuse forged requests.
fn relation(request: &Request) -> &'static str {
    match &request.initiator {
        None => "none",
        Some(page) if request.chain().all(|url| is_same_origin(page, url)) => "same-origin",
        Some(page) if request.chain().all(|url| is_same_site(page, url)) => "same-site",
        Some(_) => "cross-site",
    }
}

/// The jar's cookies, and those of a `Cookie` header that the caller gave, unless the site has set them anew since.
fn cookies(request: &Request, given: Option<&HeaderValue>) -> Option<HeaderValue> {
    fn pairs(header: &[u8]) -> impl Iterator<Item = &[u8]> {
        header.split(|&byte| byte == b';').map(<[u8]>::trim_ascii).filter(|pair| !pair.is_empty())
    }
    fn name(pair: &[u8]) -> Option<&[u8]> {
        pair.split(|&byte| byte == b'=').next()
    }

    let stored =
        || request.with_credentials.then(|| request.profile.cookie_header(&request.url, request.cookie_access()))?;
    let jar = request.in_place_of_jar.clone().or_else(stored)?;
    let given = pairs(given.map_or(&[], HeaderValue::as_bytes));
    let kept = given.filter(|old| pairs(&jar).all(|new| name(new) != name(old)));
    let mut value = HeaderValue::from_bytes(&kept.chain([&jar[..]]).collect::<Vec<_>>().join(&b"; "[..])).ok()?;
    value.set_sensitive(true);
    Some(value)
}
