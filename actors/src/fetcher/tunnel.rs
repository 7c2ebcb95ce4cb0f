//! The guard and the proxies, for a browser that speaks HTTP for itself.

use std::net::SocketAddr;

use hyper::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::Matcher;
use tokio::net::TcpStream;
use tower_service::Service;
use url::Url;

use super::dns::{self, OutOfReach, Reach};
use super::{Fetcher, Purpose, Request, failure};
use crate::{Code, Error, Profile};

const UNFIT: &str = "the proxy did not open a tunnel, for which it must be an HTTP or a SOCKS5 one";

impl Fetcher {
    /// Fails if the agent may not send a browser to `url`.
    pub(crate) async fn check(&self, url: &Url) -> Result<(), Error> {
        let request = Request::new(url.clone(), Purpose::Document, &Profile::default());
        match (self.guard(&request)?, url.domain()) {
            (Reach::Public, Some(name)) => {
                dns::check_for_proxy(name).await.map_err(|it| failure::guarded(&request, it.0))
            }
            _ => Ok(()),
        }
    }

    /// A connection to `url`'s host and port. It is held to the guards of both documents and scripts, since nothing tells
    /// which it is for.
    pub(crate) async fn tunnel(&self, url: &Url) -> Result<TcpStream, Error> {
        let as_for = |purpose| Request::new(url.clone(), purpose, &Profile::default());
        let mut request = as_for(Purpose::Document);
        let mut reach = self.guard(&request)?;
        if reach == Reach::Any {
            request = as_for(Purpose::Data);
            reach = self.guard(&request)?;
        }
        let guarded = |refusal: &OutOfReach| failure::guarded(&request, refusal.0);
        let failed = |cause: &'static str| {
            Error::new(Code::FetchFailed, cause, "check the address, or try again later")
                .with_detail(super::host_of(url))
        };
        if let Some(proxy) = self.network.clients.proxy_for(url) {
            if let (Reach::Public, Some(name)) = (reach, url.domain()) {
                dns::check_for_proxy(name).await.map_err(|refusal| guarded(&refusal))?;
            }
            return through(proxy, url).await.map_err(|_| failed(UNFIT));
        }
        let port = url.port_or_known_default().unwrap_or_default();
        let addresses = match url.domain() {
            Some(name) => reach.addresses(name).await,
            None => url.socket_addrs(|| None).map_err(Into::into),
        };
        let addresses = addresses.map_err(|error| {
            error.downcast_ref().map_or_else(|| failed("the host's name does not resolve"), guarded)
        })?;
        let addresses: Vec<_> = addresses.iter().map(|address| SocketAddr::new(address.ip(), port)).collect();
        TcpStream::connect(&addresses[..])
            .await
            .map_err(|_| failed("the host refused the connection, or cannot be reached"))
    }

    /// A client for an endpoint that the operator has named. It has no guard and no proxy.
    pub(crate) fn direct_client(&self) -> Result<reqwest::Client, Error> {
        self.network.clients.direct()
    }
}

pub(super) async fn through(proxy: &Url, url: &Url) -> Result<TcpStream, Box<dyn std::error::Error + Send + Sync>> {
    let target: Uri =
        format!("https://{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(443))
            .parse()?;
    let route = Matcher::builder().all(proxy.as_str()).build().intercept(&target).ok_or(UNFIT)?;
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    let stream = match proxy.scheme() {
        "http" => {
            let tunnel = Tunnel::new(route.uri().clone(), connector);
            route
                .basic_auth()
                .into_iter()
                .fold(tunnel, |tunnel, auth| tunnel.with_auth(auth.clone()))
                .call(target)
                .await?
        }
        "socks5h" => {
            let socks = SocksV5::new(route.uri().clone(), connector);
            let socks = route
                .raw_auth()
                .into_iter()
                .fold(socks, |socks, (user, word)| socks.with_auth(user.into(), word.into()));
            { socks }.call(target).await?
        }
        _ => return Err(UNFIT.into()),
    };
    Ok(stream.into_inner())
}
