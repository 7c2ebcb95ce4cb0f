//! Lends out workers, and keeps a few ready.

mod actor;
mod lease;
mod tenure;

use std::sync::Arc;
use std::time::Instant;

use actor::{Message, PoolActor, Want};
use gleaner_wire::{Errand, Rendered, Resume};
use lease::Lease;
use metrics::{counter, histogram};
pub use tenure::Tenure;

use crate::renderer::{Broker, BytecodeCache, Job};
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

    /// Runs a page's scripts, and ends by the call's deadline. Dropping the future kills the worker. A page that stays
    /// live is given its worker to keep, unless it has used up its memory.
    pub async fn render(&self, job: &Job, call: &Call) -> Result<(Box<Rendered>, Option<Tenure>), Failure> {
        let mut meter = Meter::start();
        let outcome = self.render_on_a_live_worker(job, call).await;
        meter.note(outcome.as_ref().map(|(rendered, _)| &**rendered), call);
        outcome
    }

    /// Runs a live page for one more turn. After any failure but [`Failure::Busy`], its worker is of no more use.
    pub async fn resume(
        &self,
        tenure: &Tenure,
        resume: Resume,
        broker: &Broker,
        call: &Call,
    ) -> Result<Box<Rendered>, Failure> {
        // A look at a page that is at rest is no render.
        let mut meter = (!matches!(resume.errand, Errand::CatchUp { .. })).then(Meter::start);
        let outcome = async { self.lease(Want::Own(tenure.0.clone()), call).await?.resume(resume, broker, call).await };
        let outcome = outcome.await;
        meter.iter_mut().for_each(|meter| meter.note(outcome.as_deref(), call));
        outcome
    }

    async fn render_on_a_live_worker(
        &self,
        job: &Job,
        call: &Call,
    ) -> Result<(Box<Rendered>, Option<Tenure>), Failure> {
        for attempt in 0..MAX_TRIES {
            // Whatever killed one idle worker may have killed the others.
            let want = if attempt > 0 { Want::New } else { Want::Any(job.binding.clone().filter(|_| !job.stays_live)) };
            match self.lease(want, call).await?.render(job, &self.config, call).await {
                Err(Failure::NoWorker) => {}
                outcome => return outcome,
            }
        }
        Err(Failure::NoWorker)
    }

    async fn lease(&self, want: Want, call: &Call) -> Result<Lease, Failure> {
        let lease = self.address.ask_again_if_lost(|caller| Message::Lease(call.tenant.clone(), want.clone(), caller));
        call.run(lease).await.flatten().map_err(|_| Failure::Busy)
    }
}

/// Records a render as it drops, so that an abandoned one counts too.
struct Meter {
    started: Instant,
    outcome: &'static str,
}

impl Meter {
    fn start() -> Meter {
        Meter { started: Instant::now(), outcome: "cancelled" }
    }

    fn note(&mut self, outcome: Result<&Rendered, &Failure>, call: &Call) {
        self.outcome = match outcome {
            Ok(rendered) if rendered.budget_hit => "budget_hit",
            Ok(_) => "ok",
            Err(_) if call.cancel.is_cancelled() => "cancelled",
            Err(Failure::Busy) => "busy",
            Err(Failure::NoWorker) => "no_worker",
            Err(Failure::Overdue) => "killed",
            Err(Failure::Crashed) => "crashed",
        };
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        counter!("gleaner_renders_total", "outcome" => self.outcome).increment(1);
        histogram!("gleaner_render_duration_seconds").record(self.started.elapsed());
    }
}
