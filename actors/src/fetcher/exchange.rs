//! One request to one server, and its reply.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gleaner_policy::caching::retry_after;
use gleaner_policy::mask::masked;
use metrics::{counter, histogram};
use reqwest::header::HeaderMap;
use tokio::time::timeout_at;
use url::{Position, Url};

use super::body::{self, Body, Cut};
use super::clients::Clients;
use super::dns::Reach;
use super::failure::{self, Failure};
use super::headers::DefaultHeaders;
use super::store::{Key, Owner, Reply, Store};
use super::{Delivery, Fetcher, Method, Purpose, Request, Response, Tail, TailSlot, response};
use crate::host_limiter::{Answer, Lane, Permit};
use crate::{Budget, Error, FetchConfig};

/// A body that may be streamed is still handed over whole if it ends this soon after its headers, as most do.
const GATHERING_TIME: Duration = Duration::from_millis(25);

/// What all exchanges share.
pub struct Network {
    pub config: FetchConfig,
    pub clients: Clients,
    pub headers: DefaultHeaders,
    pub store: Store,
    pub budget: Budget,
}

/// A request that has passed the guard and is ready to go.
pub struct Exchange {
    pub request: Request,
    /// All that is sent, but for validators.
    pub headers: HeaderMap,
    pub reach: Reach,
    pub asker: Owner,
    pub deadline: Instant,
    /// Under which the reply may be shared, if at all.
    pub key: Option<Key>,
    /// The cached reply to revalidate.
    pub stale: Option<Arc<Reply>>,
    /// The log names the call that began it.
    pub span: tracing::Span,
}

/// How an exchange ended.
#[derive(Clone)]
pub struct Outcome {
    pub result: Result<Arc<Reply>, Error>,
    pub retry: Retry,
    pub ran_out_of_time: bool,
}

/// Whether another try could do better.
#[derive(Clone, Copy)]
pub enum Retry {
    No,
    /// The factor is drawn once for the exchange, so that callers who shared it come back together and share again.
    Soon {
        jitter: f64,
    },
    /// As `Retry-After` asks.
    After(Duration),
}

impl Retry {
    fn soon_if(is_worthwhile: bool) -> Retry {
        if is_worthwhile { Retry::Soon { jitter: 0.5 + fastrand::f64() } } else { Retry::No }
    }
}

impl Outcome {
    pub fn of(reply: Arc<Reply>) -> Outcome {
        Outcome { result: Ok(reply), retry: Retry::No, ran_out_of_time: false }
    }

    /// What it says of the host's health.
    fn answer(&self, status: u16) -> Option<Answer> {
        match (status, &self.result, self.retry) {
            (429 | 503, _, Retry::After(wait)) => Some(Answer::Throttled(Some(wait))),
            (429 | 503, ..) => Some(Answer::Throttled(None)),
            (502 | 504, ..) => Some(Answer::Broken),
            (_, Err(error), _) => error.may_pass().then_some(Answer::Broken),
            _ => Some(Answer::Served),
        }
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Outcome {
        let ran_out_of_time = failure.error.code() == crate::Code::Timeout;
        Outcome { result: Err(failure.error), retry: Retry::soon_if(failure.is_transient), ran_out_of_time }
    }
}

/// What a HostLimiter stands for: the value of the `Host` header.
pub fn host_of(url: &Url) -> String {
    match url.domain().and_then(|name| name.strip_suffix('.')) {
        Some(name) => format!("{name}{}", &url[Position::AfterHost..Position::AfterPort]),
        None => url[Position::BeforeHost..Position::AfterPort].to_owned(),
    }
}

impl Exchange {
    /// Waits for the host's turn, talks to it, and leaves the reply in the cache if it belongs there.
    pub async fn run(&self, fetcher: &Fetcher) -> Outcome {
        // An identical exchange may have ended while this one waited in a mailbox.
        if let Some(reply) = fetcher.network.store.look_again(self) {
            return Outcome::of(reply);
        }
        let mut permit = match self.admit(fetcher).await {
            Ok(permit) => permit,
            Err(error) => return Failure::from(error).into(),
        };
        let start = Instant::now();
        let (status, outcome) = self.talk(&fetcher.network).await.unwrap_or_else(|failure| (0, failure.into()));
        permit.answer = (self.request.purpose == Purpose::Document).then(|| outcome.answer(status)).flatten();

        let class = ["error", "1xx", "2xx", "3xx", "4xx", "5xx"].get(usize::from(status / 100)).unwrap_or(&"error");
        counter!("gleaner_fetches_total", "status" => *class).increment(1);
        histogram!("gleaner_fetch_duration_seconds").record(start.elapsed());
        let error = outcome.result.as_ref().err().map(Error::cause);
        tracing::debug!(method = %self.request.method, url = masked(&self.request.url), status, error, "fetched");
        outcome
    }

    async fn admit(&self, fetcher: &Fetcher) -> Result<Permit, Error> {
        let start = Instant::now();
        let lane = if self.request.purpose == Purpose::Document { Lane::Document } else { Lane::Page };
        let asking = fetcher.admit(&self.request.url, &self.asker.0, lane);
        let permit = timeout_at(self.deadline.into(), asking).await;
        histogram!("gleaner_limiter_wait_seconds").record(start.elapsed());
        permit.map_err(|_| failure::no_turn(&self.request.url))?
    }

    /// Gives the status that came over the network too, which for a revalidation is not the reply's.
    async fn talk(&self, network: &Network) -> Result<(u16, Outcome), Failure> {
        let url = &self.request.url;
        let sending = network.clients.send(self.outgoing(), &self.request, self.reach);
        let mut incoming = timeout_at(self.deadline.into(), sending).await.map_err(|_| failure::timeout(url))??;
        let status = incoming.status().as_u16();
        let headers = std::mem::take(incoming.headers_mut());
        if let (304, Some(stale)) = (status, &self.stale) {
            return Ok((status, Outcome::of(network.store.keep(self, stale.revalidated(&headers)))));
        }

        let (Body { bytes, cut, .. }, tail) = self.receive(incoming, &headers, network).await?;
        // The start of a document is worth reading, but half a script or half a JSON reply is worse than none.
        let is_readable = self.request.purpose == Purpose::Document && !bytes.is_empty();
        if let Some(cut) = cut.filter(|&cut| cut == Cut::TooLarge || !is_readable) {
            return Err(failure::body(url, cut, network.config.max_body));
        }

        let whole = Response::of(&self.request, status, headers, bytes);
        let response = Response { is_partial: cut.is_some(), tail: TailSlot::new(tail), ..whole };
        let retry = if cut == Some(Cut::Broken) { Retry::soon_if(true) } else { self.retry_for(&response) };
        let result = Ok(network.store.keep(self, response));
        Ok((status, Outcome { result, retry, ran_out_of_time: cut == Some(Cut::Stalled) }))
    }

    async fn receive(
        &self,
        incoming: reqwest::Response,
        headers: &HeaderMap,
        network: &Network,
    ) -> Result<(Body, Option<Tail>), Failure> {
        let (status, Request { method, delivery, url, .. }) = (incoming.status().as_u16(), &self.request);
        if *delivery == Delivery::Upgraded && status == 101 {
            let connection = incoming.upgrade().await.map_err(|_| failure::body(url, Cut::Broken, 0))?;
            return Ok((Body::default(), Some(Tail::Connection(connection))));
        }
        let has_body = method != Method::HEAD
            && *delivery != Delivery::Upgraded
            && !matches!(status, 204 | 205 | 304)
            && response::location(status, headers).is_none();
        if !has_body {
            return Ok((Body::default(), None));
        }
        let is_streamed = *delivery == Delivery::Streamed && incoming.content_length().is_none();
        let deadline = if is_streamed { Instant::now() + GATHERING_TIME } else { self.deadline };
        let memory = network.budget.hold(&self.asker.0, 0)?;
        match body::read(incoming, headers, network.config.max_body, memory, deadline).await? {
            Body { bytes, rest: Some(rest), .. } if is_streamed => {
                Ok((Body { bytes, ..Body::default() }, Some(Tail::Body(rest))))
            }
            body => Ok((body, None)),
        }
    }

    fn outgoing(&self) -> reqwest::Request {
        let mut outgoing = reqwest::Request::new(self.request.method.clone(), self.request.url.clone());
        outgoing.url_mut().set_fragment(None);
        *outgoing.headers_mut() = self.headers.clone();
        outgoing.headers_mut().extend(self.stale.iter().flat_map(|stale| stale.validators()));
        *outgoing.body_mut() = self.request.body.clone().map(Into::into);
        outgoing
    }

    /// A page's script sees each status as it comes, as in a browser, and retries by its own rules.
    fn retry_for(&self, response: &Response) -> Retry {
        let may_pass = matches!(response.status, 429 | 500 | 502..=504 | 506..=599);
        if !may_pass || self.request.purpose == Purpose::Data {
            return Retry::No;
        }
        let asked = response.header("retry-after");
        let asked = asked.and_then(|value| retry_after(value, response.header("date"), SystemTime::now()));
        asked.map_or(Retry::soon_if(true), Retry::After)
    }
}
