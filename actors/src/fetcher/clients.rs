//! The HTTP clients, each built on first use.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, Proxy, redirect};
use url::Url;

use super::dns::{self, Reach};
use super::failure::{self, Failure};
use super::mimic::{self, ChromeClient};
use super::proxy::{self, Proxies};
use super::tls::Trust;
use super::{Delivery, Request};
use crate::{Error, FetchConfig};

pub const IDLE_CONNECTION_TIMEOUT: Duration = Duration::from_secs(30);
pub const MAX_HEADERS: usize = 500;
const MAX_HEADER_BYTES: u32 = 256 << 10;

/// The clients of one way out.
#[derive(Default)]
struct Lazy {
    /// An ordinary one, and one for requests that take their connection over, which HTTP/2 does not allow.
    plain: [OnceLock<Result<Client, Error>>; 2],
    chrome: OnceLock<Result<ChromeClient, Error>>,
}

/// A client for each way out. Each has its own pool, so that a connection to a private address is never reused by a
/// request that could not have opened it.
pub struct Clients {
    public: Lazy,
    any: Lazy,
    http_proxy: Lazy,
    https_proxy: Lazy,
    /// The proxies that sessions pick, by name.
    named: HashMap<String, (Url, Lazy)>,
    proxies: Proxies,
    trust: Arc<Trust>,
    connect_timeout: Duration,
    mimics_chrome: bool,
}

impl Clients {
    pub fn new(config: &FetchConfig, proxies: Proxies) -> Result<Clients, Error> {
        let named = config.named_proxies.iter().map(|(name, url)| {
            proxy::parse(url, &format!("--proxy {name}")).map(|url| (name.clone(), (url, Lazy::default())))
        });
        Ok(Clients {
            public: Lazy::default(),
            any: Lazy::default(),
            http_proxy: Lazy::default(),
            https_proxy: Lazy::default(),
            named: named.collect::<Result<_, _>>()?,
            proxies,
            trust: Trust::with_manner(config.ca_file.as_deref(), config.tls_mimic)?,
            mimics_chrome: config.tls_mimic,
            connect_timeout: config.timeout,
        })
    }

    /// Sends `outgoing`, which was made from `request`, and waits for the reply's headers.
    pub async fn send(
        &self,
        mut outgoing: reqwest::Request,
        request: &Request,
        reach: Reach,
    ) -> Result<reqwest::Response, Failure> {
        let url = &request.url;
        let is_https = url.scheme() == "https";
        if is_https {
            self.trust.prepare();
        }
        // `NO_PROXY` does not apply: a session that picked a proxy must never be seen without it.
        let picked = request.profile.proxy().map(|name| &self.named[&**name]);
        let proxy = picked.map(|(proxy, _)| proxy).or_else(|| self.proxies.for_url(url));
        if let (Some(_), Reach::Public, Some(name)) = (proxy, reach, url.domain()) {
            dns::check_for_proxy(name).await.map_err(|refusal| failure::guarded(request, refusal.0))?;
        }
        let (client, resolver) = match (proxy, reach) {
            (Some(_), _) if is_https => (&self.https_proxy, Reach::Any),
            (Some(_), _) => (&self.http_proxy, Reach::Any),
            (None, Reach::Public) => (&self.public, reach),
            (None, Reach::Any) => (&self.any, reach),
        };
        let upgrades = request.delivery == Delivery::Upgraded;
        let client = picked.map_or(client, |(_, client)| client);
        if self.mimics_chrome {
            *outgoing.headers_mut() = mimic::dress(std::mem::take(outgoing.headers_mut()), request);
            if is_https && !upgrades && proxy.is_none_or(ChromeClient::can_use) {
                let build = || Ok(ChromeClient::new(self.trust.client_config()?, proxy, resolver));
                let client = client.chrome.get_or_init(build).as_ref().map_err(Error::clone)?;
                let outgoing =
                    outgoing.try_into().map_err(|error| failure::explain(error, request, proxy.is_some()))?;
                let sending = Box::pin(client.send(outgoing));
                return sending.await.map_err(|error| failure::explain_own(&error, request, proxy.is_some()));
            }
        }
        let client = &client.plain[usize::from(upgrades)];
        let client = client.get_or_init(|| self.build(proxy, resolver, upgrades)).as_ref().map_err(Error::clone)?;
        client.execute(outgoing).await.map_err(|error| failure::explain(error, request, proxy.is_some()))
    }

    /// The proxy that a request for `url` would go through, unless its session has picked one.
    pub fn proxy_for(&self, url: &Url) -> Option<&Url> {
        self.proxies.for_url(url)
    }

    /// A client with no proxy and no guard, whose connections can be taken over.
    pub fn direct(&self) -> Result<Client, Error> {
        self.any.plain[1].get_or_init(|| self.build(None, Reach::Any, true)).clone()
    }

    fn build(&self, proxy: Option<&Url>, resolver: Reach, upgrades: bool) -> Result<Client, Error> {
        let failed =
            |error: reqwest::Error| Error::internal(format!("no HTTP client could be built ({})", error.without_url()));
        let mut tls = self.trust.client_config()?;
        tls.alpn_protocols.retain(|name| !upgrades || name == b"http/1.1");
        let mut builder = Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .dns_resolver(resolver)
            .tls_backend_preconfigured(tls)
            .connect_timeout(self.connect_timeout)
            .pool_idle_timeout(IDLE_CONNECTION_TIMEOUT)
            // Real servers break these rules, and browsers put up with it.
            .http1_title_case_headers()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http2_max_header_list_size(MAX_HEADER_BYTES);
        if let Some(proxy) = proxy {
            builder = builder.proxy(Proxy::all(proxy.clone()).map_err(failed)?);
        }
        builder.build().map_err(failed)
    }
}
