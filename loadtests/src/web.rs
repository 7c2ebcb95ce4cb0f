//! Sites on several loopback addresses that cost little to serve, since they share the cores with what is measured.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpSocket;

use crate::Outcome;

pub type Request = hyper::Request<Bytes>;
pub type Response = hyper::Response<Full<Bytes>>;

/// The most hosts that there are: 127.0.0.1 and those after it.
pub const MOST_HOSTS: u8 = 32;

/// Serves the addresses that end in `hosts` until the runtime ends. `answer` is told them all, and its response comes after `latency`.
pub fn serve(
    hosts: RangeInclusive<u8>,
    latency: Duration,
    answer: impl Fn(&Request, &[SocketAddr]) -> Response + Send + Sync + 'static,
) -> Outcome<Arc<[SocketAddr]>> {
    let listen = |host: u8| {
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, host], 0).into())?;
        socket.listen(4096)
    };
    let listeners: Vec<_> = hosts.map(listen).collect::<Result<_, _>>()?;
    let addresses: Arc<[_]> = listeners.iter().map(|it| it.local_addr()).collect::<Result<_, _>>()?;
    let site = Arc::new((answer, addresses.clone()));
    let service = service_fn(move |request: hyper::Request<Incoming>| {
        let site = site.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await.unwrap_or_default().to_bytes();
            let response = site.0(&Request::from_parts(head, body), &site.1);
            if !latency.is_zero() {
                tokio::time::sleep(latency).await;
            }
            Ok::<_, Infallible>(response)
        }
    });
    for listener in listeners {
        let service = service.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let _ = stream.set_nodelay(true);
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()));
            }
        });
    }
    Ok(addresses)
}

pub fn response(status: u16, content_type: &str, body: impl Into<Bytes>) -> Response {
    let response = hyper::Response::builder().status(status).header(CONTENT_TYPE, content_type);
    response.body(Full::new(body.into())).expect("the header is valid")
}

pub fn html(body: String) -> Response {
    response(200, "text/html; charset=utf-8", body)
}

pub fn not_found() -> Response {
    response(404, "text/plain", "")
}

pub fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
