//! The loan of one worker.

use std::time::{Duration, Instant};

use gleaner_wire::Rendered;
use ractor::ActorRef;
use tokio::time::sleep;

use super::Failure;
use super::actor::{Condition, Message};
use crate::renderer::{Job, Renderer, Rendering};
use crate::{Call, Config};

/// A worker that has not taken up its page after this long is as good as dead.
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// After its own limit a worker has this long to send what it has. Some built-ins cannot be interrupted.
const GRACE: Duration = Duration::from_millis(1500);
/// A render whose requests have been silent for this long is taken to be waiting, not computing.
const STALL: Duration = Duration::from_millis(50);

/// A worker on loan. It goes back when this drops, and is killed if it is in the middle of a page.
pub struct Lease {
    renderer: Renderer,
    pool: ActorRef<Message>,
    condition: Condition,
}

impl Lease {
    pub(super) fn new(renderer: Renderer, pool: ActorRef<Message>) -> Lease {
        Lease { renderer, pool, condition: Condition::Untouched }
    }

    pub(super) async fn render(mut self, job: &Job, config: &Config, call: &Call) -> Result<Box<Rendered>, Failure> {
        let grace = GRACE.min(call.remaining() / 4);
        let load = job.load(config, call.remaining().saturating_sub(grace));
        let busy_time = load.limits.time;
        let longest = load.wait.as_ref().map_or(busy_time, |wait| wait.time.max(busy_time));

        self.condition = Condition::Spent;
        let started = call.within(START_TIMEOUT).run(self.renderer.start(load, job)).await;
        let rendering = started.ok().flatten().ok_or(Failure::NoWorker)?;
        let outcome = call.within(longest + grace).run(self.watch(rendering, job, busy_time)).await;
        let rendered = outcome.map_err(|_| Failure::Overdue)?.ok_or(Failure::Crashed)?;
        if let Some(binding) = job.binding.clone().filter(|_| !rendered.is_spent) {
            self.condition = Condition::Bound(binding);
        }
        Ok(rendered)
    }

    /// Waits for the result, and tells the pool while the worker needs no core. Past `busy_time` it only waits for
    /// something to appear.
    async fn watch(&self, mut rendering: Rendering, job: &Job, busy_time: Duration) -> Option<Box<Rendered>> {
        let (started, mut was_waiting) = (Instant::now(), false);
        loop {
            tokio::select! {
                biased;
                rendered = &mut rendering => return rendered.ok(),
                () = sleep(STALL) => {}
            }
            let is_waiting = job.broker.has_waited(STALL) || started.elapsed() > busy_time;
            if std::mem::replace(&mut was_waiting, is_waiting) != is_waiting {
                let _ = self.pool.cast(Message::SetWaiting(self.renderer.id(), is_waiting));
            }
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let condition = std::mem::replace(&mut self.condition, Condition::Spent);
        let _ = self.pool.cast(Message::Return(self.renderer.id(), condition));
    }
}
