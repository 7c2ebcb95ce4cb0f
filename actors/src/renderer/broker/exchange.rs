//! One request of a page, from its preflight to the filtered reply. <https://fetch.spec.whatwg.org/#main-fetch>

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use gleaner_dom::ResourceType;
use gleaner_policy::cors::{self, Preflight, Taint};
use gleaner_policy::integrity;
use gleaner_policy::site::is_trustworthy;
use gleaner_policy::socket::{self, Handshake};
use gleaner_wire::{Credentials, Mode, Piece, Redirect, Request, Response, ResponseKind};
use tokio::sync::OwnedSemaphorePermit;
use url::Url;

use super::ledger::{Entry, OUT_OF_BYTES};
use super::relay::{Queued, Relay, Room};
use super::{Broker, Folder};
use crate::Error;
use crate::extensions::Party;
use crate::fetcher::header::{HeaderMap, HeaderName, HeaderValue, ORIGIN};
use crate::fetcher::{self, Delivery, Method, Purpose, StatusCode, Tail};

const MAX_HEADERS: usize = 256;

/// A request that has been admitted. Its entry in the log is closed when it drops.
pub struct Exchange {
    broker: Arc<Broker>,
    entry: Entry,
    request: Request,
    /// Held if the reply may stay open.
    leave: Option<OwnedSemaphorePermit>,
    error: Option<String>,
}

/// What the page may know of a reply, and what is still to come of it.
type Answer = (Response, Option<Tail>);

impl Drop for Exchange {
    fn drop(&mut self) {
        self.broker.ledger.lock().close(self.entry, self.error.as_deref());
    }
}

impl Exchange {
    pub(super) fn new(
        broker: Arc<Broker>,
        entry: Entry,
        request: Request,
        leave: Option<OwnedSemaphorePermit>,
    ) -> Exchange {
        Exchange { broker, entry, request, leave, error: Some("abandoned before the reply came".to_owned()) }
    }

    /// Gives `answer` what the page may know of the reply, and `deliver` whatever follows that. `queued` is what the
    /// page sends, if this is a socket.
    pub async fn run(
        mut self,
        queued: Option<Queued>,
        answer: impl FnOnce(Result<Response, String>),
        deliver: impl Fn(Piece, Room),
    ) {
        let mut outcome = match &self.broker.folder {
            Some(folder) if self.request.url.scheme() == "file" => {
                self.read_file(folder).await.map(|file| (file, None))
            }
            _ if self.request.url.scheme() == gleaner_addons::SCHEME => {
                self.read_packaged().await.map(|file| (file, None))
            }
            _ if self.request.resource == ResourceType::WebSocket => self.open_socket().await,
            _ => self.fetch().await,
        };
        self.error = outcome.as_ref().err().cloned();
        let tail = outcome.as_mut().ok().and_then(|(_, tail)| tail.take());
        answer(outcome.map(|(response, _)| response));
        if let Some(tail) = tail {
            self.error = Box::pin(Relay::new(&self.broker, deliver).run(tail, queued)).await;
        }
    }

    async fn read_file(&self, folder: &Folder) -> Result<Response, String> {
        let Request { url, resource, .. } = &self.request;
        let (content_type, body) = folder.read(url, *resource).await.map_err(|error| error.to_string())?;
        self.hand_over(content_type.to_owned(), body, true).await
    }

    async fn read_packaged(&self) -> Result<Response, String> {
        let party = self.broker.party().ok_or("no extension is loaded")?;
        let (content_type, body) = party.extensions().file(&self.request.url, &self.broker.url).await?;
        self.hand_over(content_type, body, matches!(party, Party::Page(_))).await
    }

    async fn hand_over(&self, content_type: String, body: Bytes, is_charged: bool) -> Result<Response, String> {
        self.check_integrity(&body, false).await?;
        let mut ledger = self.broker.ledger.lock();
        ledger.note_status(self.entry, 200);
        ledger.charge_bytes(if is_charged { body.len() } else { 0 })?;
        Ok(Response::local(self.request.url.clone(), vec![("content-type".to_owned(), content_type)], body))
    }

    async fn fetch(&self) -> Result<Answer, String> {
        let Request { mode, credentials, redirect, .. } = self.request;
        let mut hop = self.first_hop()?;
        let mut taint = Taint::new(self.broker.url.origin());
        loop {
            taint.visit(&hop.url);
            let is_foreign = taint.is_cross_origin() && !self.broker.may_read(&hop.url);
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
            } else if is_foreign && !cors::allows_embedder(&headers, &hop.url, &self.broker.url) {
                return Err("blocked by the reply's Cross-Origin-Resource-Policy".to_owned());
            }
            match redirect {
                _ if reply.location().is_none() => {}
                Redirect::Error => return Err("the reply is a redirect, which the request does not allow".to_owned()),
                Redirect::Manual => return Ok((self.blank(ResponseKind::OpaqueRedirect), None)),
                Redirect::Follow => {
                    hop.follow(&reply).map_err(describe)?;
                    self.check_redirect(&hop.url, is_foreign)?;
                    continue;
                }
            }
            self.check_integrity(&reply.body, is_foreign && !needs_cors).await?;
            return match mode {
                _ if !is_foreign => Ok(self.filtered(ResponseKind::Basic, reply, cors::basic_headers(headers))),
                Mode::Cors => {
                    Ok(self.filtered(ResponseKind::Cors, reply, cors::exposed_headers(&headers, hop.with_credentials)))
                }
                _ => Ok((self.opaque(reply, headers)?, None)),
            };
        }
    }

    /// A socket needs no consent by CORS: its server is told the origin, and decides. No redirect is followed.
    async fn open_socket(&self) -> Result<Answer, String> {
        let Broker { url: page, profile, allows_cross_origin, .. } = &*self.broker;
        let url = socket::http_url(&self.request.url).ok_or("a socket's address must begin with ws: or wss:")?;
        let mut hop = fetcher::Request::new(url, Purpose::Data, profile);
        (hop.initiator, hop.follow_redirects, hop.delivery) = (Some(page.clone()), false, Delivery::Upgraded);
        hop.manner.hides_referrer = true;
        self.check_target(&hop, hop.url.origin() != page.origin() && !allows_cross_origin)?;
        let mut nonce = [0; 16];
        getrandom::fill(&mut nonce).map_err(|error| error.to_string())?;
        let handshake = Handshake::new(&self.request.headers, nonce);
        for (name, value) in handshake.headers(&page.origin().ascii_serialization()) {
            append(&mut hop.headers, name, &value)?;
        }
        let reply = self.send(hop).await?;
        self.broker.ledger.lock().note_status(self.entry, reply.status);
        let headers = handshake.check(reply.status, &pairs(&reply.headers))?;
        Ok(self.filtered(ResponseKind::Basic, reply, headers))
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
        hop.manner.hides_referrer = self.request.hides_referrer;
        if self.leave.is_some() && purpose == Purpose::Data {
            hop.delivery = Delivery::Streamed;
        }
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

    fn check_redirect(&self, target: &Url, has_left: bool) -> Result<(), String> {
        let is_foreign = has_left || (target.origin() != self.broker.url.origin() && !self.broker.may_read(target));
        if is_foreign
            && self.request.mode == Mode::Cors
            && (!target.username().is_empty() || target.password().is_some())
        {
            return Err("blocked by CORS: a redirect's address holds credentials".to_owned());
        }
        self.broker.check_limits(&self.request, target, true)
    }

    /// A hash could be used to guess at another origin's reply, so checking one needs that origin's consent.
    async fn check_integrity(&self, body: &Bytes, is_opaque: bool) -> Result<(), &'static str> {
        if integrity::hashes(&self.request.integrity).next().is_none() {
            return Ok(());
        }
        if is_opaque {
            return Err("blocked by Subresource Integrity: another origin's reply needs CORS to be checked");
        }
        let (metadata, body) = (self.request.integrity.clone(), body.clone());
        let matches = tokio::task::spawn_blocking(move || integrity::matches(&metadata, &body)).await;
        if matches.unwrap_or(false) { Ok(()) } else { Err(integrity::REFUSAL) }
    }

    async fn preflight(&self, hop: &fetcher::Request, origin: &str) -> Result<(), String> {
        let Some(preflight) = Preflight::needed(hop.method.as_str(), &pairs(&hop.headers)) else { return Ok(()) };
        let key = (hop.url.clone(), preflight.clone(), origin.to_owned(), hop.with_credentials);
        if self.broker.passed.lock().get(&key).is_some_and(|&until| Instant::now() < until) {
            return Ok(());
        }
        let mut question = fetcher::Request::new(hop.url.clone(), Purpose::Data, &self.broker.profile);
        (question.method, question.initiator) = (Method::OPTIONS, hop.initiator.clone());
        (question.with_credentials, question.follow_redirects) = (false, false);
        for (name, value) in preflight.headers(origin) {
            append(&mut question.headers, &name, &value)?;
        }
        let reply = self.send(question).await?;
        let headers = pairs(&reply.headers);
        let verdict = preflight.check(reply.status, &headers, origin, hop.with_credentials);
        verdict.map_err(|refusal| refusal.to_string())?;
        self.broker.passed.lock().insert(key, Instant::now() + cors::preflight_lifetime(&headers));
        Ok(())
    }

    async fn send(&self, mut request: fetcher::Request) -> Result<fetcher::Response, String> {
        let Broker { fetcher, call, ledger, .. } = &*self.broker;
        let call = call.lock().clone();
        request.kind = Some(self.request.resource.into());
        let reply = fetcher.fetch(request, &call).await;
        if let Some(rule) = reply.as_ref().map_or_else(Error::rule, |reply| reply.stands_in_by.as_deref()) {
            ledger.lock().note_rule(self.entry, rule);
        }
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

    fn filtered(&self, kind: ResponseKind, reply: fetcher::Response, headers: Vec<(String, String)>) -> Answer {
        let (tail, fetcher::Response { url, redirected, status, body, .. }) = (reply.tail.take(), reply);
        let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let status_text = reason.unwrap_or_default().to_owned();
        (Response { kind, url, redirected, status, status_text, headers, body, is_open: tail.is_some() }, tail)
    }

    fn blank(&self, kind: ResponseKind) -> Response {
        let (url, status_text) = (self.request.url.clone(), String::new());
        Response {
            kind,
            url,
            redirected: false,
            status: 0,
            status_text,
            headers: Vec::new(),
            body: Bytes::new(),
            is_open: false,
        }
    }
}

/// The detail is left out: it may name where another origin redirected to.
fn describe(error: Error) -> String {
    if error.rule().is_some() { error.cause().to_owned() } else { format!("{}; {}", error.cause(), error.fix()) }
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
