//! A job that is running, as whoever started it sees it.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Leash;
use crate::cluster::SharedJob;
use crate::crawler::{Ending, Goal, Stop};
use crate::store::Lock;
use crate::{Call, Code, Error, JobState, Progress, Record};

/// How often a job in NATS is looked at.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// A job that is running. On this machine alone it stops when this drops; in NATS it goes on.
pub struct Crawl {
    pub(super) goal: Goal,
    pub(super) rein: Rein,
    pub(super) ended: oneshot::Receiver<Result<Ending, Error>>,
}

pub(super) enum Rein {
    Local(Leash),
    Shared { halt: CancellationToken, _watching: DropGuard, _lock: Option<Lock> },
}

impl Crawl {
    /// Follows a job in NATS from afar.
    pub(super) fn watch(job: SharedJob, goal: Goal, lock: Option<Lock>, call: &Call) -> Crawl {
        let ((report, ended), halt, watching) =
            (oneshot::channel(), CancellationToken::new(), CancellationToken::new());
        let watch = watch(job, halt.clone(), call.clone());
        tokio::spawn(watching.clone().run_until_cancelled_owned(async { _ = report.send(watch.await) }));
        Crawl { goal, rein: Rein::Shared { halt, _watching: watching.drop_guard(), _lock: lock }, ended }
    }

    /// Has it store what it has read, and end.
    pub fn halt(&self) {
        match &self.rein {
            Rein::Local(leash) => leash.pull(),
            Rein::Shared { halt, .. } => halt.cancel(),
        }
    }

    /// Waits for its end. It is safe to cancel, but gives its answer only once.
    pub async fn end(&mut self) -> Result<Ending, Error> {
        (&mut self.ended).await.map_err(|_| cut_short())?
    }
}

pub(super) fn cut_short() -> Error {
    Error::new(Code::Internal, "the crawl was cut short", "resume it")
}

async fn watch(job: SharedJob, halt: CancellationToken, call: Call) -> Result<Ending, Error> {
    loop {
        if halt.run_until_cancelled(tokio::time::sleep(LOOK_INTERVAL)).await.is_none() {
            job.change(|charter| charter.record.end(&Ok(Stop::Cancelled))).await?;
        }
        let Record { state, stop, error, counts, .. } = match job.record().await {
            Err(error) if error.code() == Code::Busy => continue,
            outcome => outcome?,
        };
        call.report(Progress { steps: counts.read, counts });
        match (state, error) {
            (JobState::Running, _) => {}
            (_, Some(error)) => return Err(Error::parse(&error)),
            _ => return Ok(Ending { stop: stop.unwrap_or(Stop::Cancelled), counts, skipped: Vec::new() }),
        }
    }
}
