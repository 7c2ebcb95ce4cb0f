//! An HTTPS client with Chrome's HTTP/2 settings. reqwest cannot be given two of them, so this is hyper's own.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::Uri;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::legacy::{Client, Error};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use reqwest::Body;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tower_service::Service;
use url::Url;

use crate::fetcher::clients::{IDLE_CONNECTION_TIMEOUT, MAX_HEADERS};
use crate::fetcher::dns::Reach;
use crate::fetcher::tunnel::through;

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub struct ChromeClient(Client<Connector, Body>);

/// A name has no address that may be used.
#[derive(Debug, thiserror::Error)]
#[error("the name does not resolve")]
pub struct Unresolved(#[source] Cause);

impl ChromeClient {
    /// Whether it can go through this proxy.
    pub fn can_use(proxy: &Url) -> bool {
        matches!(proxy.scheme(), "http" | "socks5h")
    }

    pub fn new(tls: ClientConfig, proxy: Option<&Url>, resolver: Reach) -> ChromeClient {
        let mut direct = HttpConnector::new_with_resolver(resolver);
        direct.enforce_http(false);
        direct.set_nodelay(true);
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_CONNECTION_TIMEOUT)
            .http1_title_case_headers(true)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http2_header_table_size(64 << 10)
            .http2_initial_stream_window_size(6 << 20)
            .http2_initial_connection_window_size(15 << 20)
            .http2_max_frame_size(None)
            .http2_max_header_list_size(256 << 10)
            .build(Connector { direct, proxy: proxy.cloned(), tls: Arc::new(tls).into() });
        ChromeClient(client)
    }

    pub async fn send(&self, request: hyper::Request<Body>) -> Result<reqwest::Response, Error> {
        Ok(self.0.request(request).await?.map(Body::wrap).into())
    }
}

impl Service<Name> for Reach {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = Unresolved;
    type Future = BoxFuture<'static, Result<Self::Response, Unresolved>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Unresolved>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let reach = *self;
        async move { reach.addresses(name.as_str()).await.map(Vec::into_iter).map_err(Unresolved) }.boxed()
    }
}

#[derive(Clone)]
struct Connector {
    direct: HttpConnector<Reach>,
    proxy: Option<Url>,
    tls: TlsConnector,
}

impl Service<Uri> for Connector {
    type Response = TokioIo<Secured>;
    type Error = Cause;
    type Future = BoxFuture<'static, Result<Self::Response, Cause>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Cause>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, target: Uri) -> Self::Future {
        let Connector { mut direct, proxy, tls } = self.clone();
        Box::pin(async move {
            let name = ServerName::try_from(target.host().unwrap_or_default().trim_matches(['[', ']']).to_owned())?;
            let stream = match proxy {
                Some(proxy) => through(&proxy, &target.to_string().parse()?).await?,
                None => direct.call(target).await?.into_inner(),
            };
            Ok(TokioIo::new(Secured(tls.connect(name, stream).await?)))
        })
    }
}

/// Tells hyper which protocol was agreed on.
struct Secured(TlsStream<TcpStream>);

impl Connection for Secured {
    fn connected(&self) -> Connected {
        let is_http_2 = self.0.get_ref().1.alpn_protocol() == Some(b"h2");
        if is_http_2 { Connected::new().negotiated_h2() } else { Connected::new() }
    }
}

impl AsyncRead for Secured {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(task, into)
    }
}

impl AsyncWrite for Secured {
    fn poll_write(mut self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(task, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(task)
    }
}
