//! The HTTP/1.1 server under `serve` and `--metrics-listen`. It bounds what a connection may cost.

mod probes;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use gleaner_actors::{Code, Error, Share};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use metrics::{counter, gauge};
pub use probes::Probes;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub type Request = hyper::Request<Incoming>;
pub type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// The time for a new connection's first request to arrive. A refusal closes a connection, so no stranger has longer.
pub const ARRIVAL: Duration = Duration::from_secs(10);
/// Longer than clients and load balancers keep an idle connection, so that none sends a call into one that is closing.
const IDLE: Duration = Duration::from_mins(11);
/// How long a peer may stay silent to the system's probes, or leave what it is sent unread.
const SILENCE: Duration = Duration::from_secs(60);
/// To close a socket with input unread resets it, and the client may lose the reply that says why.
const LINGER: Duration = Duration::from_secs(2);

const MOST_HEAD_BYTES: usize = 64 << 10;
const MOST_CONNECTIONS: u64 = 32_768;
/// A whole fleet may connect at once.
const BACKLOG: u32 = 4096;

/// An extension of each request: what its connection holds for as long as that lasts.
pub type Holding = Arc<OnceLock<Share>>;

/// Answers requests.
pub trait Service: Send + Sync + 'static {
    fn answer(&self, request: Request) -> impl Future<Output = Response> + Send;
}

/// A port that is being served.
pub struct Listener {
    pub address: SocketAddr,
    closing: CancellationToken,
    connections: TaskTracker,
}

impl Listener {
    /// Serves `address` until [`Listener::close`], or until the runtime ends.
    pub fn start(address: SocketAddr, service: Arc<impl Service>) -> io::Result<Listener> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let socket = socket.listen(BACKLOG)?;
        let (address, closing, connections) = (socket.local_addr()?, CancellationToken::new(), TaskTracker::new());
        let accepting = accept(socket, service, closing.clone(), connections.clone());
        tokio::spawn(closing.clone().run_until_cancelled_owned(accepting));
        Ok(Listener { address, closing, connections })
    }

    /// Stops accepting, and gives the replies that are being written a moment to end.
    pub async fn close(self) {
        self.closing.cancel();
        self.connections.close();
        let _ = timeout(LINGER, self.connections.wait()).await;
    }
}

/// It raises the limit on descriptors, and leaves half of them for sites and workers.
pub fn most_connections() -> usize {
    rlimit::increase_nofile_limit(2 * MOST_CONNECTIONS).map_or(512, |files| MOST_CONNECTIONS.min(files / 2) as usize)
}

async fn accept(socket: TcpListener, service: Arc<impl Service>, closing: CancellationToken, all: TaskTracker) {
    let most = most_connections();
    gauge!("gleaner_http_connections_limit").set(most as f64);
    loop {
        match socket.accept().await {
            Ok((stream, _)) if all.len() >= most => turn_away(stream, most),
            Ok((stream, _)) => drop(all.spawn(converse(stream, service.clone(), closing.child_token()))),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                // Out of descriptors, most likely. To try again at once would spin.
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

fn turn_away(stream: TcpStream, most: usize) {
    counter!("gleaner_http_refusals_total", "status" => "503").increment(1);
    let text = Error::busy(format!("{most} connections are open")).to_string();
    let head = "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 1";
    let _ = SockRef::from(&stream).send(format!("{head}\r\nContent-Length: {}\r\n\r\n{text}", text.len()).as_bytes());
}

async fn converse(mut stream: TcpStream, service: Arc<impl Service>, closing: CancellationToken) {
    let _open = Open::new();
    let _ = tune(&stream);
    let (has_asked, holding) = (AtomicBool::new(false), Holding::default());
    let answer = service_fn(|mut request: Request| {
        request.extensions_mut().insert(holding.clone());
        has_asked.store(true, Relaxed);
        let service = service.clone();
        // Boxed, or every idle connection would hold room for it.
        Box::pin(async move { Ok::<_, Infallible>(service.answer(request).await) })
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(MOST_HEAD_BYTES);
    {
        let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut stream), answer));
        let is_mute = async {
            sleep(ARRIVAL).await;
            !has_asked.load(Relaxed)
        };
        tokio::select! {
            _ = &mut connection => {}
            true = is_mute => return,
            () = closing.cancelled() => {
                connection.as_mut().graceful_shutdown();
                return drop(connection.await);
            }
        }
    }
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

/// Has the system find the clients that vanish without a word.
fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(SILENCE))?;
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(SILENCE))
}

/// Counts in `gleaner_http_connections` for as long as it lasts.
struct Open;

impl Open {
    fn new() -> Open {
        gauge!("gleaner_http_connections").increment(1);
        Open
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        gauge!("gleaner_http_connections").decrement(1);
    }
}

pub fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// A response that ends its connection.
pub fn last_response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = response(status, content_type, body);
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}

/// Turns a request down before MCP sees it.
pub fn refusal(status: StatusCode, error: Error) -> Response {
    counter!("gleaner_http_refusals_total", "status" => status.as_str().to_owned()).increment(1);
    tracing::info!(status = status.as_u16(), cause = error.cause(), "refused");
    last_response(status, "text/plain; charset=utf-8", format!("{error}\n"))
}

pub fn not_found(fix: &'static str) -> Response {
    refusal(StatusCode::NOT_FOUND, Error::new(Code::BadInput, "there is nothing at this path", fix))
}
