//! Lends out workers, and keeps a few ready.

mod actor;
mod lease;

use std::sync::Arc;
use std::time::Instant;

use actor::{Message, PoolActor};
use gleaner_wire::Rendered;
use metrics::{counter, histogram};

use crate::renderer::{BytecodeCache, Job};
use crate::{Address, Budget, Call, Child, Config};

const BYTECODE_CACHE_BYTES: usize = 128 << 20;
/// How many workers may die before a page's code has run, before the page is given up on.
const MAX_TRIES: usize = 3;

/// The handle of the actor that owns the Renderers.
#[derive(Clone)]
pub struct RendererPool {
    address: Address<Message>,
    config: Arc<Config>,
}

/// Why a render gave nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the page's scripts did not run: no worker was free in time")]
    Busy,
    #[error("the page's scripts did not run: no worker could be started")]
    NoWorker,
    #[error("the page's scripts ran past their time and were killed")]
    Overdue,
    #[error("the page's scripts crashed their worker, or ran it out of memory")]
    Crashed,
}

impl RendererPool {
    /// The handle, and the child for [`Root`](crate::Root) to run. No worker starts before the first render.
    pub fn new(config: &Arc<Config>, budget: &Budget) -> (RendererPool, Child) {
        let arguments = (config.render.clone(), BytecodeCache::new("bytecode", budget, BYTECODE_CACHE_BYTES));
        let (address, child) = Child::new("renderer_pool", move |_| (PoolActor, arguments.clone()));
        (RendererPool { address, config: config.clone() }, child)
    }

    /// Runs a page's scripts, and ends by the call's deadline. Dropping the future kills the worker.
    pub async fn render(&self, job: &Job, call: &Call) -> Result<Box<Rendered>, Failure> {
        let mut meter = Meter { started: Instant::now(), outcome: "cancelled" };
        let outcome = self.render_on_a_live_worker(job, call).await;
        meter.outcome = match &outcome {
            Ok(rendered) if rendered.budget_hit => "budget_hit",
            Ok(_) => "ok",
            Err(_) if call.cancel.is_cancelled() => "cancelled",
            Err(Failure::Busy) => "busy",
            Err(Failure::NoWorker) => "no_worker",
            Err(Failure::Overdue) => "killed",
            Err(Failure::Crashed) => "crashed",
        };
        outcome
    }

    async fn render_on_a_live_worker(&self, job: &Job, call: &Call) -> Result<Box<Rendered>, Failure> {
        for attempt in 0..MAX_TRIES {
            // Whatever killed one idle worker may have killed the others.
            let want = actor::Want { binding: job.binding.clone(), must_be_new: attempt > 0 };
            let lease = self.address.ask_again_if_lost(|caller| Message::Lease(want.clone(), caller));
            let Ok(Ok(lease)) = call.run(lease).await else { return Err(Failure::Busy) };
            match lease.render(job, &self.config, call).await {
                Err(Failure::NoWorker) => {}
                outcome => return outcome,
            }
        }
        Err(Failure::NoWorker)
    }
}

/// Records a render as it drops, so that an abandoned one counts too.
struct Meter {
    started: Instant,
    outcome: &'static str,
}

impl Drop for Meter {
    fn drop(&mut self) {
        counter!("gleaner_renders_total", "outcome" => self.outcome).increment(1);
        histogram!("gleaner_render_duration_seconds").record(self.started.elapsed());
    }
}
