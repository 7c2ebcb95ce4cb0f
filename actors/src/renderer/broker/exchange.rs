//! One request of a page, from its preflight to the filtered reply. <https://fetch.spec.whatwg.org/#main-fetch>

use std::sync::Arc;

use bytes::Bytes;
use gleaner_dom::ResourceType;
use gleaner_policy::cors::{self, Preflight, Taint};
use gleaner_policy::site::is_trustworthy;
use gleaner_wire::{Credentials, Mode, Redirect, Request, Response, ResponseKind};

use super::ledger::{Entry, OUT_OF_BYTES};
use super::{Broker, Folder};
use crate::Error;
use crate::fetcher::header::{HeaderMap, HeaderName, HeaderValue, ORIGIN};
use crate::fetcher::{self, Method, Purpose, StatusCode};

const MAX_HEADERS: usize = 256;

/// A request that has been admitted. Its entry in the log is closed when it drops.
pub struct Exchange {
    broker: Arc<Broker>,
    entry: Entry,
    request: Request,
    error: Option<String>,
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.broker.ledger.lock().close(self.entry, self.error.as_deref());
    }
}

impl Exchange {
    pub(super) fn new(broker: Arc<Broker>, entry: Entry, request: Request) -> Exchange {
        Exchange { broker, entry, request, error: Some("abandoned before the reply came".to_owned()) }
    }

    /// What the page may know of the reply.
    pub async fn run(mut self) -> Result<Response, String> {
        let outcome = match &self.broker.folder {
            Some(folder) if self.request.url.scheme() == "file" => self.read_file(folder).await,
            _ => self.fetch().await,
        };
        self.error = outcome.as_ref().err().cloned();
        outcome
    }

    async fn read_file(&self, folder: &Folder) -> Result<Response, String> {
        let Request { url, resource, .. } = &self.request;
        let (content_type, body) = folder.read(url, *resource).await.map_err(|error| error.to_string())?;
        let mut ledger = self.broker.ledger.lock();
        ledger.note_status(self.entry, 200);
        ledger.charge_bytes(body.len())?;
        let headers = vec![("content-type".to_owned(), content_type.to_owned())];
        Ok(Response { status: 200, headers, body, ..self.blank(ResponseKind::Basic) })
    }

    async fn fetch(&self) -> Result<Response, String> {
        let Request { mode, credentials, redirect, .. } = self.request;
        let mut hop = self.first_hop()?;
        let mut taint = Taint::new(self.broker.url.origin());
        loop {
            taint.visit(&hop.url);
            let is_foreign = taint.is_cross_origin() && !self.broker.allows_cross_origin;
            self.check_target(&hop, is_foreign)?;
            let (needs_cors, origin) = (is_foreign && mode == Mode::Cors, taint.origin_header());
            hop.with_credentials = match credentials {
                Credentials::Omit => false,
                Credentials::SameOrigin => !taint.is_cross_origin(),
                Credentials::Include => true,
            };
            hop.headers.remove(ORIGIN);
            if needs_cors {
                self.preflight(&hop, &origin).await?;
            }
            if (taint.is_cross_origin() && mode == Mode::Cors) || !matches!(hop.method, Method::GET | Method::HEAD) {
                append(&mut hop.headers, ORIGIN.as_str(), &origin)?;
            }

            let reply = self.send(hop.clone()).await?;
            self.broker.ledger.lock().note_status(self.entry, reply.status);
            let headers = pairs(&reply.headers);
            if needs_cors {
                cors::check(&headers, &origin, hop.with_credentials).map_err(|refusal| refusal.to_string())?;
            }
            match redirect {
                _ if reply.location().is_none() => {}
                Redirect::Error => return Err("the reply is a redirect, which the request does not allow".to_owned()),
                Redirect::Manual => return Ok(self.blank(ResponseKind::OpaqueRedirect)),
                Redirect::Follow => {
                    hop.follow(&reply).map_err(describe)?;
                    continue;
                }
            }
            return match mode {
                _ if !is_foreign => Ok(self.filtered(ResponseKind::Basic, reply, cors::basic_headers(headers))),
                Mode::Cors => {
                    Ok(self.filtered(ResponseKind::Cors, reply, cors::exposed_headers(&headers, hop.with_credentials)))
                }
                _ => self.opaque(reply, headers),
            };
        }
    }

    /// The request without whatever a page may not put in one.
    fn first_hop(&self) -> Result<fetcher::Request, String> {
        let Request { url, method, headers, body, resource, mode, .. } = &self.request;
        let is_restricted = *mode == Mode::NoCors && !self.broker.allows_cross_origin;
        let method =
            cors::normalize_method(method).filter(|method| !is_restricted || cors::is_safelisted_method(method));
        let method: Method = method.and_then(|method| method.parse().ok()).ok_or("the method is not allowed")?;
        if headers.len() > MAX_HEADERS {
            return Err("the request has too many headers".to_owned());
        }

        let is_plain = method == Method::GET && headers.is_empty();
        let purpose = match resource {
            ResourceType::Script if is_plain => Purpose::Script,
            ResourceType::Stylesheet if is_plain => Purpose::Stylesheet,
            _ => Purpose::Data,
        };
        let mut hop = fetcher::Request::new(url.clone(), purpose, &self.broker.profile);
        for (name, value) in headers {
            let name = name.to_ascii_lowercase();
            let is_allowed = !is_restricted || cors::is_allowed_without_cors(&name, value);
            if is_allowed && !cors::is_forbidden_request_header(&name, value) {
                append(&mut hop.headers, &name, value)?;
            }
        }
        hop.body = body.clone().filter(|_| !matches!(method, Method::GET | Method::HEAD));
        (hop.method, hop.initiator, hop.follow_redirects) = (method, Some(self.broker.url.clone()), false);
        Ok(hop)
    }

    fn check_target(&self, hop: &fetcher::Request, is_foreign: bool) -> Result<(), &'static str> {
        match self.request.mode {
            _ if !matches!(hop.url.scheme(), "http" | "https") => Err("only http and https addresses are fetched"),
            _ if !is_foreign => Ok(()),
            _ if self.broker.url.scheme() == "https" && !is_trustworthy(&hop.url) => {
                Err("blocked as mixed content: a page on https asked for http")
            }
            Mode::SameOrigin => Err("the request may not leave the page's origin"),
            Mode::NoCors if self.request.redirect != Redirect::Follow => Err("a no-cors request must follow redirects"),
            _ => Ok(()),
        }
    }

    async fn preflight(&self, hop: &fetcher::Request, origin: &str) -> Result<(), String> {
        let Some(preflight) = Preflight::needed(hop.method.as_str(), &pairs(&hop.headers)) else { return Ok(()) };
        let key = (hop.url.clone(), preflight.clone(), origin.to_owned(), hop.with_credentials);
        if self.broker.passed.lock().contains(&key) {
            return Ok(());
        }
        let mut question = fetcher::Request::new(hop.url.clone(), Purpose::Data, &self.broker.profile);
        (question.method, question.initiator) = (Method::OPTIONS, hop.initiator.clone());
        (question.with_credentials, question.follow_redirects) = (false, false);
        for (name, value) in preflight.headers(origin) {
            append(&mut question.headers, &name, &value)?;
        }
        let reply = self.send(question).await?;
        let verdict = preflight.check(reply.status, &pairs(&reply.headers), origin, hop.with_credentials);
        verdict.map_err(|refusal| refusal.to_string())?;
        self.broker.passed.lock().insert(key);
        Ok(())
    }

    async fn send(&self, request: fetcher::Request) -> Result<fetcher::Response, String> {
        let Broker { fetcher, call, ledger, .. } = &*self.broker;
        let call = call.lock().clone();
        let reply = fetcher.fetch(request, &call).await;
        let reply =
            reply.map_err(|error| if call.cancel.is_cancelled() { OUT_OF_BYTES.into() } else { describe(error) })?;
        ledger.lock().charge_bytes(reply.body.len()).inspect_err(|_| call.cancel.cancel())?;
        Ok(reply)
    }

    fn opaque(&self, reply: fetcher::Response, mut headers: Vec<(String, String)>) -> Result<Response, String> {
        if !matches!(self.request.resource, ResourceType::Script | ResourceType::Stylesheet) {
            return Ok(self.blank(ResponseKind::Opaque));
        }
        if !cors::is_embeddable(reply.status, &headers, &reply.body) {
            return Err("another origin's reply is not a script or a style sheet".to_owned());
        }
        headers.retain(|(name, _)| name == "content-type");
        // Where another origin redirects to may be a secret.
        Ok(Response { status: 200, headers, body: reply.body, ..self.blank(ResponseKind::Opaque) })
    }

    fn filtered(&self, kind: ResponseKind, reply: fetcher::Response, headers: Vec<(String, String)>) -> Response {
        let fetcher::Response { url, redirected, status, body, .. } = reply;
        let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Response { kind, url, redirected, status, status_text: reason.unwrap_or_default().to_owned(), headers, body }
    }

    fn blank(&self, kind: ResponseKind) -> Response {
        let (url, status_text) = (self.request.url.clone(), String::new());
        Response { kind, url, redirected: false, status: 0, status_text, headers: Vec::new(), body: Bytes::new() }
    }
}

/// The detail is left out: it may name where another origin redirected to.
fn describe(error: Error) -> String {
    format!("{}; {}", error.cause(), error.fix())
}

/// Scripts see each byte of a header as one character.
fn pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    let text = |value: &HeaderValue| value.as_bytes().iter().copied().map(char::from).collect();
    headers.iter().map(|(name, value)| (name.as_str().to_owned(), text(value))).collect()
}

fn append(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), &'static str> {
    let bytes = value.chars().map(|letter| u8::try_from(letter).ok()).collect::<Option<Vec<u8>>>();
    let value = bytes.and_then(|bytes| HeaderValue::from_bytes(&bytes).ok());
    let (name, value) = HeaderName::try_from(name).ok().zip(value).ok_or("a header is not valid")?;
    headers.append(name, value);
    Ok(())
}
