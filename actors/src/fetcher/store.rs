//! The HTTP cache, and the rules for who may share a reply, cached or under way.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use gleaner_policy::caching::CacheHeaders;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Position;

use super::dns::Reach;
use super::exchange::Exchange;
use super::{Method, Purpose, Request, Response};
use crate::{Budget, Cache, FetchConfig, Tenant};

/// How long a stale reply is kept for revalidation.
const STALE_LIFETIME: Duration = Duration::from_mins(10);

/// Requests with equal keys may share a reply, if it also [`Reply::suits`] them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    url: Arc<str>,
    purpose: Purpose,
    /// What came from a private address is not for a request that could not have gone there.
    reach: Reach,
    /// A site may answer each proxy differently, and must not be sent one visitor's request on behalf of another.
    proxy: Option<Arc<str>>,
    /// The caller's own, such as `Origin`.
    headers: Vec<(HeaderName, HeaderValue)>,
    /// Cookies that an anonymous visitor picked up on the way.
    cookies: Option<(Tenant, HeaderValue)>,
}

impl Key {
    /// The key of a request that will be sent with `headers`, or `None` if its reply is for it alone.
    pub fn of(
        request: &Request,
        headers: &HeaderMap,
        reach: Reach,
        tenant: &Tenant,
        config: &FetchConfig,
    ) -> Option<Key> {
        let cookies = headers.get(header::COOKIE);
        let is_shareable = match request.purpose {
            Purpose::Document => request.profile.is_anonymous(),
            Purpose::Script | Purpose::Stylesheet => {
                let shows_identity = cookies.is_some() || request.credentials().is_some();
                config.asset_cache && (request.profile.is_anonymous() || !shows_identity)
            }
            Purpose::Data => false,
        };
        // A site that redirects back to an address means to answer differently this time.
        let is_plain_get = request.method == Method::GET
            && !request.headers.contains_key(header::AUTHORIZATION)
            && !request.trail.contains(&request.url);
        (is_shareable && is_plain_get && !request.bypasses_cache).then(|| Key {
            url: request.url[..Position::AfterQuery].into(),
            purpose: request.purpose,
            reach,
            proxy: request.profile.proxy().cloned(),
            headers: request.headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect(),
            cookies: cookies.map(|cookies| (tenant.clone(), cookies.clone())),
        })
    }

    /// Where an asset is kept that is the same whatever the cookies, which differ from one visit to the next.
    fn without_cookies(&self) -> Option<Key> {
        (self.cookies.is_some() && self.purpose != Purpose::Document).then(|| Key { cookies: None, ..self.clone() })
    }
}

/// A tenant, and its session if the request has one.
pub type Owner = (Tenant, Option<u64>);

/// A response, and whom it is good for.
pub struct Reply {
    response: Response,
    /// A reply that sets cookies stays with one tenant and session, or two would share a sign-in.
    owner: Option<Owner>,
    /// The request headers that `Vary` names, as they were sent.
    varies_by: Vec<(HeaderName, Option<HeaderValue>)>,
    is_public: bool,
}

impl Reply {
    pub fn suits(&self, headers: &HeaderMap, asker: &Owner) -> bool {
        self.owner.as_ref().is_none_or(|owner| owner == asker)
            && self.varies_by.iter().all(|(name, value)| headers.get(name) == value.as_ref())
    }

    fn is_fresh(&self) -> bool {
        self.response.fresh_for().is_some()
    }

    /// Makes it the response to `request`, and gives that request's profile the cookies.
    pub fn deliver(&self, request: &Request) -> Response {
        if !request.is_screened {
            request.take_cookies(&self.response.headers);
        }
        Response { url: request.url.clone(), redirected: !request.trail.is_empty(), ..self.response.clone() }
    }

    /// The headers that ask whether it is still current.
    pub fn validators(&self) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
        [(header::ETAG, header::IF_NONE_MATCH), (header::LAST_MODIFIED, header::IF_MODIFIED_SINCE)]
            .into_iter()
            .filter_map(|(given, asking)| Some((asking, self.response.headers.get(given)?.clone())))
    }

    /// The response, brought up to date with the headers of a 304.
    pub fn revalidated(&self, update: &HeaderMap) -> Response {
        let mut update = update.clone();
        for of_the_body in [header::CONTENT_ENCODING, header::CONTENT_LENGTH, header::CONTENT_TYPE] {
            update.remove(of_the_body);
        }
        let mut headers = HeaderMap::clone(&self.response.headers);
        headers.remove(header::AGE);
        headers.extend(update);
        Response { headers: Arc::new(headers), fresh_until: None, ..self.response.clone() }
    }
}

pub enum Lookup {
    Fresh(Arc<Reply>),
    Stale(Arc<Reply>),
    Missing,
}

/// Documents and assets are kept apart, so that a crawl does not push out the scripts that all its pages use.
pub struct Store {
    documents: Cache<Key, Arc<Reply>>,
    assets: Cache<Key, Arc<Reply>>,
}

impl Store {
    pub fn new(budget: &Budget) -> Store {
        let max_bytes = budget.limit() / 32;
        Store { documents: Cache::new("documents", budget, max_bytes), assets: Cache::new("assets", budget, max_bytes) }
    }

    pub fn look_up(&self, key: &Key, headers: &HeaderMap, asker: &Owner) -> Lookup {
        let (result, lookup) = match self.find(key, headers, asker) {
            Some(reply) if reply.is_fresh() => ("hit", Lookup::Fresh(reply)),
            Some(reply) if reply.validators().next().is_some() => ("stale", Lookup::Stale(reply)),
            _ => ("miss", Lookup::Missing),
        };
        self.cache_for(key).count_lookup(result);
        lookup
    }

    /// A reply that has come since `exchange` missed the cache.
    pub fn look_again(&self, exchange: &Exchange) -> Option<Arc<Reply>> {
        self.find(exchange.key.as_ref()?, &exchange.headers, &exchange.asker).filter(|reply| reply.is_fresh())
    }

    /// Works out whom the response to `exchange` is good for and for how long, and caches it if it may.
    pub fn keep(&self, exchange: &Exchange, mut response: Response) -> Arc<Reply> {
        let Some(key) = &exchange.key else {
            return Arc::new(Reply { response, owner: None, varies_by: Vec::new(), is_public: false });
        };
        let (cache_control, vary) = (joined(&response, header::CACHE_CONTROL), joined(&response, header::VARY));
        let rules = CacheHeaders {
            cache_control: &cache_control,
            vary: &vary,
            expires: response.header("expires"),
            date: response.header("date"),
            age: response.header("age"),
        };
        let freshness = match key.purpose {
            _ if response.is_partial => None,
            Purpose::Document => rules.document_freshness(response.status),
            _ => rules.asset_freshness(response.status, SystemTime::now()),
        };
        let sets_cookies = response.headers.contains_key(header::SET_COOKIE);
        let is_public = rules.is_public() && !sets_cookies;
        let names = rules.varies_by().filter_map(|name| HeaderName::try_from(name).ok());
        let varies_by: Vec<_> = names.map(|name| (name.clone(), exchange.headers.get(name).cloned())).collect();

        let bytes = response.body.len()
            + size_of_val(&varies_by[..])
            + 2 * key.url.len()
            + header_bytes(&response.headers)
            + header_bytes(&exchange.headers);
        response.fresh_until = freshness.map(|freshness| Instant::now() + freshness);
        if freshness.is_some() {
            // A received value is a slice of the connection's buffer, and would keep all of that alive.
            response.headers = Arc::new(response.headers.iter().filter_map(copied).collect());
        }
        let reply =
            Arc::new(Reply { response, owner: sets_cookies.then(|| exchange.asker.clone()), varies_by, is_public });

        let cache = self.cache_for(key);
        cache.remove(key);
        let grace = if reply.validators().next().is_some() { STALE_LIFETIME } else { Duration::ZERO };
        if let Some(lifetime) = freshness.map(|freshness| freshness + grace).filter(|lifetime| !lifetime.is_zero()) {
            let key = key.without_cookies().filter(|_| is_public).unwrap_or_else(|| key.clone());
            cache.insert(key, reply.clone(), bytes, lifetime);
        }
        reply
    }

    fn find(&self, key: &Key, headers: &HeaderMap, asker: &Owner) -> Option<Arc<Reply>> {
        let cache = self.cache_for(key);
        let public = || cache.get_uncounted(&key.without_cookies()?).filter(|reply| reply.is_public);
        cache.get_uncounted(key).or_else(public).filter(|reply| reply.suits(headers, asker))
    }

    fn cache_for(&self, key: &Key) -> &Cache<Key, Arc<Reply>> {
        if key.purpose == Purpose::Document { &self.documents } else { &self.assets }
    }
}

fn joined(response: &Response, name: HeaderName) -> String {
    let values = response.headers.get_all(name).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
    values.collect::<Vec<_>>().join(",")
}

fn copied((name, value): (&HeaderName, &HeaderValue)) -> Option<(HeaderName, HeaderValue)> {
    Some((name.clone(), HeaderValue::from_bytes(value.as_bytes()).ok()?))
}

fn header_bytes(headers: &HeaderMap) -> usize {
    headers.iter().map(|(name, value)| size_of::<(HeaderName, HeaderValue)>() + name.as_str().len() + value.len()).sum()
}
