//! The Prometheus endpoint. Until it is started there is no recorder, and recording costs nothing.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio::net::{TcpListener, TcpStream};

/// Every histogram is in seconds: from a cached read to a call that runs out of time.
const BUCKETS: [f64; 16] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 60.];

/// How often samples are folded into their buckets. Unscraped, they would pile up.
const UPKEEP: Duration = Duration::from_secs(5);

/// Starts recording, and serves `/metrics` until the runtime ends. Returns the address, whose port is now known.
pub async fn start(address: SocketAddr) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address).await?;
    let address = listener.local_addr()?;
    let builder = PrometheusBuilder::new().set_buckets(&BUCKETS);
    let recorder = builder.and_then(PrometheusBuilder::install_recorder).map_err(io::Error::other)?;
    tokio::spawn(async move {
        let mut upkeep = tokio::time::interval(UPKEEP);
        loop {
            tokio::select! {
                _ = upkeep.tick() => recorder.run_upkeep(),
                accepted = listener.accept() => match accepted {
                    Ok((connection, _)) => drop(tokio::spawn(answer(connection, recorder.clone()))),
                    // Out of descriptors, most likely. To try again at once would spin.
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                },
            }
        }
    });
    Ok(address)
}

async fn answer(connection: TcpStream, recorder: PrometheusHandle) {
    let service = service_fn(|request| {
        let (status, body) = match request.uri().path() {
            "/metrics" => (StatusCode::OK, recorder.render() + &gleaner_actors::crawl_metrics()),
            _ => (StatusCode::NOT_FOUND, "The metrics are at /metrics.\n".to_owned()),
        };
        let response = Response::builder().status(status).header(CONTENT_TYPE, "text/plain; version=0.0.4");
        std::future::ready(Ok::<_, Infallible>(response.body(body).expect("the header is valid")))
    });
    // The timer turns on hyper's limit for a client that never finishes its request.
    let served = http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(connection), service);
    if let Err(error) = served.await {
        tracing::debug!(%error, "a scrape broke off");
    }
}
