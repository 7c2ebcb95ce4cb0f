//! What travels with every request, down to the socket and the worker.

use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{Counts, Error, Tenant};

/// One piece of work for one client: how long it may take, and whether it is still wanted.
#[derive(Clone, Debug)]
pub struct Call {
    /// When the work must have ended.
    pub deadline: Instant,
    /// Fires when nobody wants the result any more.
    pub cancel: CancellationToken,
    /// Whose work it is.
    pub tenant: Tenant,
    /// Where long work says how far it has got, if anyone listens.
    pub progress: Option<watch::Sender<Progress>>,
}

/// How far a map or a crawl has got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The visits of this run.
    pub steps: u64,
    /// The counts of the whole job.
    pub counts: Counts,
}

impl Call {
    /// A call of the default tenant that starts now.
    pub fn new(timeout: Duration) -> Call {
        Call { deadline: after(timeout), cancel: CancellationToken::new(), tenant: Tenant::default(), progress: None }
    }

    /// A part of this call that takes at most `timeout`, and can be cancelled without cancelling the rest.
    pub fn within(&self, timeout: Duration) -> Call {
        let deadline = self.deadline.min(after(timeout));
        Call {
            deadline,
            cancel: self.cancel.child_token(),
            tenant: self.tenant.clone(),
            progress: self.progress.clone(),
        }
    }

    pub(crate) fn report(&self, progress: Progress) {
        self.progress.iter().for_each(|listener| _ = listener.send_replace(progress));
    }

    /// The time left.
    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Fails if the call has been cancelled or is past its deadline.
    pub fn check(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() {
            Err(Error::cancelled())
        } else if self.remaining().is_zero() {
            Err(Error::deadline())
        } else {
            Ok(())
        }
    }

    /// Runs `work`, and drops it at the deadline or on a cancel.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Error::cancelled()),
            output = work => Ok(output),
            () = tokio::time::sleep_until(self.deadline.into()) => Err(Error::deadline()),
        }
    }
}

/// The moment `duration` from now. Longer than a year is a year, so that no setting overflows the clock.
pub(crate) fn after(duration: Duration) -> Instant {
    Instant::now() + duration.min(Duration::from_hours(365 * 24))
}
