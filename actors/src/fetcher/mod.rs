//! Everything that gleaner reads from the network comes through here.
//!
//! A fetch is a chain of hops, and its caller drives it: the guard, the cache, cookies, retries and redirects are the
//! caller's own. Only a single exchange with a server is ever shared, so one caller's deadline, cancel or cookies never
//! become another's.

mod actor;
mod body;
mod clients;
mod dns;
mod exchange;
mod failure;
mod headers;
mod mimic;
mod proxy;
mod request;
mod response;
mod screened;
mod store;
mod tail;
mod tapped;
mod tls;
mod tunnel;

use std::sync::Arc;
use std::time::{Duration, Instant};

use actor::{FetcherActor, Message};
pub use body::Pieces;
use clients::Clients;
use dns::Reach;
pub(crate) use exchange::host_of;
use exchange::{Exchange, Network, Outcome, Retry};
use gleaner_policy::input::strip_userinfo;
use gleaner_policy::{address, hosts};
use headers::DefaultHeaders;
use proxy::Proxies;
pub use request::{Manner, Purpose, Request};
pub use reqwest::{Method, StatusCode, header};
pub use response::{Response, ResponseId};
use store::{Key, Lookup, Store};
pub use tail::{Delivery, Tail, TailSlot};
pub(crate) use tapped::pairs;
pub(crate) use tls::Trust;
use url::Url;

use crate::call::after;
use crate::extensions::Extensions;
use crate::filter_lists::Lists;
use crate::host_limiter::{Lane, Pace, Permit};
use crate::{Address, Budget, Call, Child, Error, FetchConfig, Tenant};

/// The wait before the first retry, give or take half. It doubles for each further one.
const FIRST_RETRY_DELAY: Duration = Duration::from_millis(150);
/// With less time than this left, another exchange is not worth starting.
const MIN_EXCHANGE_TIME: Duration = Duration::from_millis(100);

/// The handle of the actor that fetches.
#[derive(Clone)]
pub struct Fetcher {
    address: Address<Message>,
    /// Outlives the actor's restarts, and with it the cache and the open connections.
    network: Arc<Network>,
    /// Who is told of the writes that sessions' pages make.
    pub(crate) witness: Option<crate::routes::Routes>,
    /// What screens the requests of pages.
    pub(crate) lists: Lists,
    pub(crate) extensions: Option<Arc<Extensions>>,
}

impl Fetcher {
    /// Checks the settings, and gives the handle and the child for [`Root`](crate::Root) to run.
    pub fn new(config: FetchConfig, budget: &Budget) -> Result<(Fetcher, Child), Error> {
        let proxies = Proxies::new(config.proxy.as_deref(), |name| std::env::var(name).ok())?;
        Fetcher::with_proxies(config, proxies, budget)
    }

    fn with_proxies(config: FetchConfig, proxies: Proxies, budget: &Budget) -> Result<(Fetcher, Child), Error> {
        let pace = Pace::new(&config)?;
        let network = Arc::new(Network {
            clients: Clients::new(&config, proxies)?,
            headers: DefaultHeaders::new(&config)?,
            store: Store::new(budget),
            budget: budget.clone(),
            config,
        });
        let shared = network.clone();
        let (address, child) = Child::new("fetcher", move |address| {
            (FetcherActor { fetcher: Fetcher::plain(address.clone(), shared.clone()), pace }, ())
        });
        Ok((Fetcher::plain(address, network), child))
    }

    fn plain(address: Address<Message>, network: Arc<Network>) -> Fetcher {
        Fetcher { address, network, witness: None, lists: Lists::default(), extensions: None }
    }

    /// Fetches a resource. Any status is a response. Dropping the future closes the connection, unless another caller
    /// is waiting for the same reply.
    pub async fn fetch(&self, mut request: Request, call: &Call) -> Result<Response, Error> {
        // The wait for an extension's start is none of the request's own time.
        let id = match self.extensions.as_ref().filter(|_| request.kind.is_some()) {
            Some(extensions) => call.run(Box::pin(extensions.next_request())).await?,
            None => 0,
        };
        // A document that stalls is cut off early enough for what has come to be read.
        let reserve = match request.purpose {
            Purpose::Document => (call.remaining() / 10).min(Duration::from_secs(2)),
            _ => Duration::ZERO,
        };
        let deadline = after(self.network.config.timeout).min(call.deadline - reserve);
        let witnessed = self.witness.as_ref().filter(|_| request.is_sessions_write()).map(|it| (it, request.clone()));
        let chain = async {
            loop {
                strip_userinfo(&mut request.url);
                let response = match request.kind.filter(|_| !self.lists.is_empty() || self.extensions.is_some()) {
                    Some(kind) => Box::pin(self.screened_hop(&request, (kind, id), call, deadline)).await?,
                    None => self.watched_hop(&request, call, deadline).await?,
                };
                if !(request.follow_redirects && request.follow(&response)?) {
                    return Ok::<_, Error>(response);
                }
            }
        };
        // Boxed, or every future that awaits a fetch would carry and copy its kilobytes.
        let response = call.run(Box::pin(chain)).await??;
        if let Some((witness, request)) = witnessed.filter(|_| response.status < 400) {
            witness.witness(request, &call.tenant);
        }
        Ok(response)
    }

    pub(crate) fn proxy_for(&self, url: &Url) -> Option<&Url> {
        self.network.clients.proxy_for(url)
    }

    /// Waits until a crawl may ask `url`'s host again, at least `delay` after the last request. The turn is to be held
    /// until the reply has come.
    pub(crate) async fn crawl_turn(&self, url: &Url, tenant: &Tenant, delay: Duration) -> Result<Permit, Error> {
        self.admit(url, tenant, Lane::Crawl(delay)).await
    }

    async fn admit(&self, url: &Url, tenant: &Tenant, lane: Lane) -> Result<Permit, Error> {
        self.address.ask_again_if_lost(|caller| Message::Admit(host_of(url), tenant.clone(), lane, caller)).await
    }

    /// The most bytes in one reply.
    pub fn max_body(&self) -> usize {
        self.network.config.max_body
    }

    async fn watched_hop(&self, request: &Request, call: &Call, deadline: Instant) -> Result<Response, Error> {
        match request.profile.tap().filter(|tap| tap.is_on()) {
            Some(tap) => Box::pin(self.tapped_hop(request, tap, call, deadline)).await,
            None => self.hop(request, call, deadline).await,
        }
    }

    /// Gets the reply for one address, with retries.
    async fn hop(&self, request: &Request, call: &Call, deadline: Instant) -> Result<Response, Error> {
        let reach = self.guard(request)?;
        let mut retries = 0;
        let mut earlier = None;
        loop {
            let outcome = self.attempt(request, reach, call, deadline).await?;
            let result = outcome.result.map(|reply| reply.deliver(request));
            let may_retry = request.is_read() && !request.is_tried_once && retries < self.network.config.retries;
            let wait = match outcome.retry {
                Retry::After(wait) if may_retry => Some(wait),
                Retry::Soon { jitter } if may_retry => {
                    Some((FIRST_RETRY_DELAY * (1 << retries.min(6))).mul_f64(jitter))
                }
                _ => None,
            };
            let Some(resume) = wait.map(after).filter(|&resume| resume + MIN_EXCHANGE_TIME < deadline) else {
                // An error page or half a page says more than a later failure.
                return result.or_else(|error| earlier.ok_or(error));
            };
            if matches!(outcome.retry, Retry::After(_)) {
                self.address.tell(Message::Pause(host_of(&request.url), resume));
            }
            earlier = result.ok().or(earlier);
            retries += 1;
            tokio::time::sleep_until(resume.into()).await;
        }
    }

    /// Tries once: the cache, then an identical exchange that is under way, then one of its own.
    async fn attempt(&self, request: &Request, reach: Reach, call: &Call, deadline: Instant) -> Result<Outcome, Error> {
        let headers = self.network.headers.for_request(request);
        let key = Key::of(request, &headers, reach, &call.tenant, &self.network.config);
        let asker = (call.tenant.clone(), request.profile.session());
        let stale = match key.as_ref().map(|key| self.network.store.look_up(key, &headers, &asker)) {
            Some(Lookup::Fresh(reply)) => return Ok(Outcome::of(reply)),
            Some(Lookup::Stale(reply)) => Some(reply),
            Some(Lookup::Missing) | None => None,
        };
        let span = tracing::Span::current();
        let exchange =
            Arc::new(Exchange { request: request.clone(), headers, reach, asker, deadline, key, stale, span });

        if exchange.key.is_some() {
            let flight = self.address.ask_again_if_lost(|caller| Message::Join(exchange.clone(), caller)).await?;
            let outcome = tokio::time::timeout_at((deadline + MIN_EXCHANGE_TIME).into(), flight.outcome()).await;
            let outcome = outcome.map_err(|_| failure::timeout(&request.url))??;
            let is_suitable = match &outcome.result {
                Ok(reply) => reply.suits(&exchange.headers, &exchange.asker),
                // It may be another tenant's memory that was used up.
                Err(error) => error.code() != crate::Code::Busy || flight.tenant() == &call.tenant,
            };
            let had_less_time = outcome.ran_out_of_time && Instant::now() + MIN_EXCHANGE_TIME < deadline;
            if is_suitable && !had_less_time {
                return Ok(outcome);
            }
        }
        Ok(exchange.run(self).await)
    }

    /// What can be refused on the URL alone, before the cache and before DNS.
    fn guard(&self, request: &Request) -> Result<Reach, Error> {
        let (config, url) = (&self.network.config, &request.url);
        if !matches!(url.scheme(), "http" | "https") {
            return Err(failure::scheme(url));
        }
        if !hosts::is_allowed(&config.only_hosts, url) {
            return Err(failure::host_not_listed(url));
        }
        if request.initiator.is_some() && url.port().is_some_and(address::is_bad_port) {
            return Err(failure::bad_port(url));
        }
        let allows_private = if request.is_pages_own() { config.js_allow_private } else { config.allow_private };
        if allows_private || request.trusted_origin.as_ref().is_some_and(|origin| *origin == url.origin()) {
            return Ok(Reach::Any);
        }
        address::classify_literal(url).map_or(Ok(Reach::Public), |special| Err(failure::guarded(request, special)))
    }
}

#[cfg(test)]
mod tests;
