//! The loan of one worker.

use std::time::{Duration, Instant};

use gleaner_wire::{Errand, Rendered, Resume};
use ractor::ActorRef;
use tokio::time::sleep;

use super::actor::{Condition, Message};
use super::{Failure, Tenure};
use crate::renderer::{Broker, Job, Renderer, Rendering};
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
    pub(super) fn new(renderer: Renderer, pool: ActorRef<Message>, condition: Condition) -> Lease {
        Lease { renderer, pool, condition }
    }

    pub(super) async fn render(
        mut self,
        job: &Job,
        config: &Config,
        call: &Call,
    ) -> Result<(Box<Rendered>, Option<Tenure>), Failure> {
        let grace = GRACE.min(call.remaining() / 4);
        let load = job.load(config, call.remaining().saturating_sub(grace));
        let busy_time = load.limits.time;
        let longest = load.wait.as_ref().map_or(busy_time, |wait| wait.time.max(busy_time));

        self.condition = Condition::Spent;
        let started = call.within(START_TIMEOUT).run(self.renderer.start(load, job)).await;
        let rendering = started.ok().flatten().ok_or(Failure::NoWorker)?;
        let outcome = call.within(longest + grace).run(self.watch(rendering, &job.broker, busy_time)).await;
        let rendered = outcome.map_err(|_| Failure::Overdue)?.ok_or(Failure::Crashed)?;
        self.condition = match job.binding.clone() {
            _ if rendered.is_spent => Condition::Spent,
            _ if job.stays_live => Condition::Kept,
            binding => binding.map_or(Condition::Spent, Condition::Bound),
        };
        Ok((rendered, matches!(self.condition, Condition::Kept).then(|| Tenure(self.renderer.clone()))))
    }

    /// Runs a live page for one more turn, which is cut down to the time that the call has left.
    pub(super) async fn resume(
        self,
        mut resume: Resume,
        broker: &Broker,
        call: &Call,
    ) -> Result<Box<Rendered>, Failure> {
        let grace = GRACE.min(call.remaining() / 4);
        let time_left = call.remaining().saturating_sub(grace);
        resume.time = resume.time.min(time_left);
        let (busy_time, mut longest) = (resume.time, resume.time);
        if let Errand::Wait(wait) = &mut resume.errand {
            wait.time = wait.time.min(time_left);
            longest = longest.max(wait.time);
        }
        let outcome =
            call.within(longest + grace).run(self.watch(self.renderer.resume(resume), broker, busy_time)).await;
        outcome.map_err(|_| Failure::Overdue)?.ok_or(Failure::Crashed)
    }

    /// Waits for the result, and tells the pool while the worker needs no core. Past `busy_time` it only waits for
    /// something to appear.
    async fn watch(&self, mut rendering: Rendering, broker: &Broker, busy_time: Duration) -> Option<Box<Rendered>> {
        let (started, mut was_waiting) = (Instant::now(), false);
        loop {
            tokio::select! {
                biased;
                rendered = &mut rendering => return rendered.ok(),
                () = sleep(STALL) => {}
            }
            let is_waiting = broker.has_waited(STALL) || started.elapsed() > busy_time;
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
