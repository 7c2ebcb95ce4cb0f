//! What all tools share, and what is done around every call, whichever way it came in.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use gleaner_actors::{Browser, Cache, Call, Error, SearchService, Tenant};
use gleaner_distill::{safety, tokens};
use metrics::{counter, gauge, histogram};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::reply::Reply;
use crate::settings::Settings;
use crate::tools::crawl::SiteMap;
use crate::tools::read::Snapshots;
use crate::tools::{self, Entry};

/// The running program.
pub struct Server {
    pub settings: Settings,
    pub browser: Browser,
    /// The tools on offer.
    pub tools: Vec<&'static Entry>,
    pub snapshots: Snapshots,
    /// The maps that have a cursor out.
    pub maps: Cache<(Tenant, String), Arc<SiteMap>>,
    pub search: Vec<SearchService>,
    /// The actors' mailboxes are unbounded, so the bound is here.
    admission: Semaphore,
}

impl Server {
    /// Starts the actors. Nothing slow happens until a call needs it.
    pub fn start(settings: Settings) -> Result<Server, Error> {
        let (browser, search) = (Browser::start(settings.actors())?, settings.search_services()?);
        Ok(Server {
            tools: tools::select(&settings, !search.is_empty()),
            maps: Cache::new("maps", browser.budget(), settings.max_memory / 32),
            search,
            snapshots: Snapshots::new(browser.budget(), settings.max_memory),
            admission: Semaphore::new((settings.max_in_flight as usize).min(Semaphore::MAX_PERMITS)),
            browser,
            settings,
        })
    }

    /// Runs the `work` of `tool` if there is room, until the call ends. It answers whatever happens.
    pub async fn perform(
        &self,
        tool: &'static str,
        call: &Call,
        work: impl Future<Output = Result<Reply, Error>>,
    ) -> Result<Reply, Error> {
        let started = Instant::now();
        let outcome = self.contain(call, work).await;
        let code = outcome.as_ref().map_or_else(|error| error.code().as_str(), |_| "ok");
        counter!("gleaner_tool_calls_total", "tool" => tool, "outcome" => code).increment(1);
        histogram!("gleaner_tool_duration_seconds", "tool" => tool).record(started.elapsed());
        if let (Ok(reply), Some(_)) = (&outcome, self.settings.metrics_listen) {
            let texts = reply.pages.iter().flatten().map(|page| &page.content).chain([&reply.content]);
            counter!("gleaner_output_tokens_total").increment(texts.map(|text| tokens::estimate(text) as u64).sum());
        }
        tracing::info!(tool, outcome = code, milliseconds = started.elapsed().as_millis() as u64, "call");
        if self.settings.no_safe_output { outcome } else { made_safe(outcome) }
    }

    async fn contain(&self, call: &Call, work: impl Future<Output = Result<Reply, Error>>) -> Result<Reply, Error> {
        let _admitted = self.admit()?;
        // What a tool shares is behind handles that outlive a panic, and the hook has logged it.
        let caught = call.run(AssertUnwindSafe(work).catch_unwind()).await?;
        caught.map_err(|_| Error::internal("the tool crashed"))?
    }

    fn admit(&self) -> Result<Admitted<'_>, Error> {
        let full = |_| Error::busy(format!("all {} places of --max-in-flight are taken", self.settings.max_in_flight));
        let permit = self.admission.try_acquire().map_err(full)?;
        gauge!("gleaner_calls_in_flight").increment(1);
        Ok(Admitted { _permit: permit })
    }
}

/// One call's place.
struct Admitted<'a> {
    _permit: SemaphorePermit<'a>,
}

impl Drop for Admitted<'_> {
    fn drop(&mut self) {
        gauge!("gleaner_calls_in_flight").decrement(1);
    }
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
    use std::time::Duration;

    use gleaner_actors::Code;

    use super::*;
    use crate::settings::tests::settings;

    #[tokio::test]
    async fn a_tool_that_panics_or_hangs_fails_alone_and_gives_up_its_place() {
        let server = Server::start(settings(&["--max-in-flight", "1"])).unwrap();
        let call = Call::new(Duration::from_secs(60));
        let panicked = server.perform("test", &call, async { panic!("on purpose") }).await;
        assert_eq!(panicked.unwrap_err().code(), Code::Internal);
        let hung = server.perform("test", &call.within(Duration::from_millis(1)), std::future::pending()).await;
        assert_eq!(hung.unwrap_err().code(), Code::Timeout);
        assert!(server.perform("test", &call, async { Ok(Reply::default()) }).await.is_ok());
    }
}
