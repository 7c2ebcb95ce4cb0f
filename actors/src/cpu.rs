//! Where parsing and distilling run, so that the async threads stay free.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::tenancy::{Gate, priority};
use crate::{Call, Error};

/// Even on one core, a few slow pages must leave room for quick ones.
const MIN_THREADS: usize = 4;

/// Only its blocking threads are used.
static FOR_FLOODS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_current_thread().thread_name("flood").on_thread_start(priority::demote_this_thread).build()
});

/// A bounded pool of threads, each started when first needed.
#[derive(Clone)]
pub struct Cpu(Gate);

impl Default for Cpu {
    fn default() -> Cpu {
        Cpu(Gate::new(available_parallelism().map_or(1, usize::from).max(MIN_THREADS)))
    }
}

impl Cpu {
    /// Runs `job` when a thread is free. A thread cannot be stopped: when the call ends first, the job keeps its place
    /// until it returns, so a long one should watch the deadline itself.
    pub async fn run<T: Send + 'static>(
        &self,
        call: &Call,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let work = async {
            let permit = self.0.enter(&call.tenant).await;
            let for_floods = permit.is_of_flood.then(|| FOR_FLOODS.as_ref().ok()).flatten();
            let threads = for_floods.map_or_else(Handle::current, |runtime| runtime.handle().clone());
            let holding_permit = move || {
                let _permit = permit;
                job()
            };
            threads.spawn_blocking(holding_permit).await.ok()
        };
        call.run(work).await?.ok_or_else(|| Error::internal("processing the page crashed"))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;
    use crate::Code;

    #[tokio::test]
    async fn a_job_holds_its_thread_until_it_returns_or_panics() {
        let cpu = Cpu(Gate::new(1));
        let (brief, patient) = (|| Call::new(Duration::from_millis(10)), Call::new(Duration::from_secs(60)));
        let (release, held) = mpsc::channel::<()>();
        assert_eq!(cpu.run(&brief(), move || held.recv()).await.unwrap_err().code(), Code::Timeout);
        assert_eq!(cpu.run(&brief(), || ()).await.unwrap_err().code(), Code::Timeout);

        drop(release);
        assert_eq!(
            cpu.run(&patient, || panic!("as asked")).await.err().map(|error| error.code()),
            Some(Code::Internal)
        );
        assert_eq!(cpu.run(&patient, || 7).await.unwrap(), 7);
    }
}
