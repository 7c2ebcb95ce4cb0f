//! What an orchestrator and Prometheus ask. It needs no token, and holds nothing from a page.

use std::sync::Arc;

use hyper::StatusCode;

use super::{Request, Response, Service, last_response, not_found};
use crate::server::Server;
use crate::telemetry::metrics::Metrics;

#[derive(Clone)]
pub struct Probes {
    pub server: Arc<Server>,
    pub metrics: Metrics,
    /// Whether it is of no use without NATS.
    pub is_worker: bool,
}

impl Probes {
    /// The answer at `path`, if that is one of theirs.
    pub fn at(&self, path: &str) -> Option<Response> {
        let (status, text) = match path {
            "/metrics" => {
                let text = self.metrics.render(&self.server);
                return Some(last_response(StatusCode::OK, "text/plain; version=0.0.4", text));
            }
            "/readyz" if self.server.is_draining() => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n"),
            "/readyz" if self.is_worker && !self.server.browser.reaches_nats() => {
                (StatusCode::SERVICE_UNAVAILABLE, "NATS cannot be reached\n")
            }
            "/healthz" | "/readyz" => (StatusCode::OK, "ok\n"),
            _ => return None,
        };
        Some(last_response(status, "text/plain; charset=utf-8", text))
    }
}

impl Service for Probes {
    async fn answer(&self, request: Request) -> Response {
        self.at(request.uri().path()).unwrap_or_else(|| not_found("use /metrics, /healthz or /readyz"))
    }
}
