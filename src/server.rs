//! What all tools share, and what is done around every call, whichever way it came in.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use gleaner_actors::{Browser, Cache, Call, Code, Config, Error, SearchService, Share, Shares, Tenant};
use gleaner_distill::{safety, tokens};
use metrics::{Gauge, counter, gauge, histogram};
use tracing::Instrument;

use crate::reply::{Fence, Reply};
use crate::settings::Settings;
use crate::telemetry::log::RequestId;
use crate::telemetry::metrics::is_recording;
use crate::tools::browser::Folders;
use crate::tools::crawl::SiteMap;
use crate::tools::read::Snapshots;
use crate::tools::sites::SiteCall;
use crate::tools::{self, Entry, Tool};

/// The bodies of large requests may take this much together.
const REQUEST_BYTES: usize = 64 << 20;

/// The running program.
pub struct Server {
    pub settings: Settings,
    pub browser: Browser,
    /// The tools on offer.
    pub tools: Vec<&'static Entry>,
    pub search: Vec<SearchService>,
    pub folders: Folders,
    pub request_memory: Shares,
    cursors: HashMap<Tenant, Cursors>,
    /// The actors' mailboxes are unbounded, so the bound is here.
    admission: Shares,
    is_draining: AtomicBool,
}

/// What one tenant's cursors point into.
pub struct Cursors {
    pub snapshots: Snapshots,
    pub maps: Cache<String, Arc<SiteMap>>,
}

impl Server {
    /// Starts the actors. Nothing slow happens until a call needs it.
    pub fn start(settings: Settings, tenants: Vec<Tenant>) -> Result<Server, Error> {
        let (search, memory) = (settings.search_services()?, Tenant::part_of(settings.max_memory, tenants.len()));
        let tools = tools::select(&settings, !search.is_empty());
        let notes_writes = tools.iter().any(|tool| tool.name == SiteCall::NAME);
        let browser = Browser::start(Config { tenants: tenants.len(), notes_writes, ..settings.actors() })?;
        let cursors = || Cursors {
            snapshots: Snapshots::new(browser.budget(), memory),
            maps: Cache::new("maps", browser.budget(), memory / 32),
        };
        tools::browser::check_prefix(&settings.browser.prefix, &tools)?;
        Ok(Server {
            tools,
            folders: Folders::new(&settings),
            search,
            request_memory: Shares::new(REQUEST_BYTES, tenants.len()),
            admission: Shares::new(settings.max_in_flight as usize, tenants.len()),
            cursors: tenants.into_iter().map(|tenant| (tenant, cursors())).collect(),
            is_draining: false.into(),
            browser,
            settings,
        })
    }

    pub fn tenants(&self) -> impl Iterator<Item = &Tenant> {
        self.cursors.keys()
    }

    pub fn cursors(&self, call: &Call) -> &Cursors {
        &self.cursors[&call.tenant]
    }

    /// The tool of this name, if it is on offer.
    pub fn tool(&self, name: &str) -> Option<&'static Entry> {
        self.tools.iter().copied().find(|tool| tool.name_with(&self.settings.browser.prefix) == name)
    }

    /// Those of the tools on offer that can work.
    pub fn listed_tools(&self) -> impl Iterator<Item = &'static Entry> {
        self.tools.iter().copied().filter(|tool| !tool.needs_chrome() || self.settings.browser.has_chrome())
    }

    /// Admits no further call.
    pub fn begin_draining(&self) {
        self.is_draining.store(true, Relaxed);
    }

    pub async fn calls_ended(&self) {
        while self.admission.taken() > 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Relaxed)
    }

    /// Runs the `work` of `tool` if there is room, until the call ends. It answers whatever happens.
    pub async fn perform(
        &self,
        tool: &'static str,
        call: &Call,
        request_id: &RequestId,
        work: impl Future<Output = Result<Reply, Error>>,
    ) -> Result<Reply, Error> {
        let started = Instant::now();
        let outcome = self.contain(call, work).instrument(request_id.span()).await;
        self.record(tool, &call.tenant, request_id, outcome.as_ref().map(drop).map_err(Error::code), started.elapsed());
        if let (Ok(reply), true) = (&outcome, is_recording()) {
            counter!("gleaner_output_tokens_total").increment(output_tokens(reply) as u64);
        }
        if self.settings.no_safe_output { outcome } else { made_safe(outcome) }
    }

    /// Counts and logs a call that has ended.
    pub fn record(&self, tool: &'static str, tenant: &Tenant, id: &RequestId, end: Result<(), Code>, time: Duration) {
        let (outcome, tenant) = (end.map_or_else(Code::as_str, |()| "ok"), tenant.name());
        counter!("gleaner_tool_calls_total", "tool" => tool, "outcome" => outcome).increment(1);
        if end == Err(Code::Busy) {
            counter!("gleaner_tenant_refusals_total", "tenant" => tenant.to_owned()).increment(1);
        } else {
            // Or latency would look best when the server is overloaded.
            histogram!("gleaner_tool_duration_seconds", "tool" => tool).record(time);
        }
        tracing::info!(request_id = id.as_str(), tenant, tool, outcome, milliseconds = time.as_millis() as u64, "call");
    }

    /// A place for one call of `tenant`.
    pub fn admit(&self, tenant: &Tenant) -> Result<Share, Error> {
        if self.is_draining() {
            return Err(Error::busy("the server is shutting down"));
        }
        self.admission.take(tenant, 1).ok_or_else(|| match (self.cursors.len(), self.settings.max_in_flight) {
            (1, most) => Error::busy(format!("all {most} places of --max-in-flight are taken")),
            _ => Error::busy("all places of --max-in-flight that are open to your tenant are taken"),
        })
    }

    async fn contain(&self, call: &Call, work: impl Future<Output = Result<Reply, Error>>) -> Result<Reply, Error> {
        let _held = (self.admit(&call.tenant)?, InFlight::new(&call.tenant));
        // What a tool shares is behind handles that outlive a panic, and the hook has logged it.
        let caught = call.run(AssertUnwindSafe(work).catch_unwind()).await?;
        caught.map_err(|_| Error::internal("the tool crashed"))?
    }
}

/// Counts a call for as long as it lasts.
struct InFlight([Gauge; 2]);

impl InFlight {
    fn new(tenant: &Tenant) -> InFlight {
        let own = gauge!("gleaner_tenant_calls_in_flight", "tenant" => tenant.name().to_owned());
        let gauges = [gauge!("gleaner_calls_in_flight"), own];
        gauges.iter().for_each(|gauge| gauge.increment(1));
        InFlight(gauges)
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.iter().for_each(|gauge| gauge.decrement(1));
    }
}

/// Of a reply's texts and records, without the fences.
fn output_tokens(reply: &Reply) -> usize {
    if reply.is_record || reply.batch.is_some() {
        return tokens::estimate(&reply.text(&Fence::none()));
    }
    let texts = reply.pages.iter().flatten().map(|page| &page.content).chain([&reply.content]);
    let details = reply.details.values().map(|value| tokens::estimate(&value.to_string()));
    texts.map(|text| tokens::estimate(text)).chain(details).sum()
}

fn made_safe(mut outcome: Result<Reply, Error>) -> Result<Reply, Error> {
    if let Ok(reply) = &mut outcome {
        reply.make_safe();
    }
    outcome.map_err(|error| match error.detail().map(safety::clean) {
        Some(detail) => error.with_detail(detail),
        None => error,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::tests::settings;

    #[tokio::test]
    async fn a_tool_that_panics_or_hangs_fails_alone_and_gives_up_its_place() {
        let server = Server::start(settings(&["--max-in-flight", "1"]), vec![Tenant::default()]).unwrap();
        let (call, id) = (Call::new(Duration::from_secs(60)), RequestId::random());
        let panicked = server.perform("test", &call, &id, async { panic!("on purpose") }).await;
        assert_eq!(panicked.unwrap_err().code(), Code::Internal);
        let hung = server.perform("test", &call.within(Duration::from_millis(1)), &id, std::future::pending()).await;
        assert_eq!(hung.unwrap_err().code(), Code::Timeout);
        assert!(server.perform("test", &call, &id, async { Ok(Reply::default()) }).await.is_ok());
    }
}
