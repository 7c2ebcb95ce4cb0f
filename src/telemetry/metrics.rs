//! The Prometheus recorder. Until it is installed there is none, and recording costs nothing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use gleaner_actors::Error;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use crate::server::Server;

/// Every histogram is in seconds: from a cached read to a call that runs out of time.
const BUCKETS: [f64; 16] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 60.];

/// How often samples are folded into their buckets. Unscraped, they would pile up.
const UPKEEP: Duration = Duration::from_secs(5);

/// A line for each metric: its name, which tells its type, and its help.
const HELP: &str = include_str!("metrics.txt");

/// The series of rare events. They start at 0, since Prometheus sees no increase in a series' first value.
const RARE: [(&str, &str, &str); 6] = [
    (
        "gleaner_actor_restarts_total",
        "actor",
        "fetcher host_limiter renderer_pool renderer sessions session crawls crawler store chrome routes extension",
    ),
    ("gleaner_blocked_requests_total", "by", "list extension"),
    ("gleaner_evictions_total", "kind", "session session_idle tab renderer protocol_session"),
    ("gleaner_fetches_total", "status", "2xx 3xx 4xx 5xx error"),
    ("gleaner_http_refusals_total", "status", "401 403 408 413 503"),
    ("gleaner_renders_total", "outcome", "ok budget_hit cancelled killed crashed busy no_worker"),
];

static IS_RECORDING: AtomicBool = AtomicBool::new(false);

pub fn is_recording() -> bool {
    IS_RECORDING.load(Relaxed)
}

#[derive(Clone)]
pub struct Metrics(PrometheusHandle);

impl Metrics {
    /// Starts recording, until the runtime ends.
    pub fn install() -> Result<Metrics, Error> {
        let recorder = PrometheusBuilder::new().set_buckets(&BUCKETS).and_then(PrometheusBuilder::install_recorder);
        let recorder = recorder.map_err(|error| Error::internal(format!("cannot record metrics: {error}")))?;
        IS_RECORDING.store(true, Relaxed);
        let kept = recorder.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(UPKEEP).await;
                kept.run_upkeep();
            }
        });
        Ok(Metrics(recorder))
    }

    /// Describes the metrics, and gives those that are known beforehand their first values.
    pub fn begin(&self, server: &Server) {
        for (name, help) in HELP.lines().filter_map(|line| line.split_once(' ')) {
            match name.rsplit('_').next() {
                Some("total") => describe_counter!(name, help),
                Some("seconds") => describe_histogram!(name, help),
                _ => describe_gauge!(name, help),
            }
        }
        for (name, label, values) in RARE {
            values.split(' ').for_each(|value| counter!(name, label => value).increment(0));
        }
        for tenant in server.tenants() {
            counter!("gleaner_tenant_refusals_total", "tenant" => tenant.name().to_owned()).increment(0);
            gauge!("gleaner_tenant_calls_in_flight", "tenant" => tenant.name().to_owned()).increment(0);
        }
        counter!("gleaner_output_tokens_total").increment(0);
        gauge!("gleaner_calls_in_flight").increment(0);
        gauge!("gleaner_sessions").increment(0);
        gauge!("gleaner_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
        gauge!("gleaner_max_in_flight").set(server.settings.max_in_flight);
        gauge!("gleaner_budget_limit_bytes").set(server.browser.budget().limit() as f64);
    }

    /// Prometheus's text format.
    pub fn render(&self, server: &Server) -> String {
        gauge!("gleaner_budget_used_bytes").set(server.browser.budget().used() as f64);
        gauge!("gleaner_budget_pinned_bytes").set(server.browser.budget().pinned() as f64);
        let is_cut_off = !server.settings.nats_url.is_empty() && !server.browser.reaches_nats();
        gauge!("gleaner_nats_unreachable").set(u8::from(is_cut_off));
        let text = self.0.render() + &gleaner_actors::crawl_metrics();
        #[cfg(target_os = "linux")]
        let text = text + &super::process::render().unwrap_or_default();
        text
    }
}
