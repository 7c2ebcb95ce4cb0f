//! Runs a job while a person waits. The job has a name that the command decides, so the same command finds it again.

use std::pin::pin;
use std::time::Duration;

use gleaner_actors::{Call, Code, Ending, Error, Goal, Job, Plan, Progress, Skipped};
use tokio::sync::watch;

use super::progress::Bar;
use super::{stop_signal, tell};

/// How often the bar and the output catch up.
const INTERVAL: Duration = Duration::from_millis(100);

pub const INTERRUPTED: &str = "Stopped. The same command goes on from here.";

/// A call for the store's part of a command, which has no time limit.
pub fn call() -> Call {
    Call::new(Duration::MAX)
}

/// A job's name, from all that makes it the same job.
pub fn name(parts: &[&[u8]]) -> String {
    let mut hasher = blake3::Hasher::new();
    parts.iter().for_each(|part| _ = hasher.update(part).update(&[0]));
    hasher.finalize().to_hex()[..16].to_owned()
}

/// Runs `job` to its end or a signal, under the limits of `plan`. `catch_up` is called now and then, and at the end.
pub async fn run(
    job: &Job,
    plan: &Plan,
    goal: Goal,
    mut catch_up: impl AsyncFnMut() -> Result<(), Error>,
) -> Result<Ending, Error> {
    let (reports, progress) = watch::channel(Progress::default());
    let (call, limits) = (Call { progress: Some(reports), ..call() }, (plan.max_pages, plan.max_depth));
    let (bar, earlier) = (Bar::new("Starting"), job.record(&call).await?.counts.read);
    let mut crawl = job.run(goal, move |plan| (plan.max_pages, plan.max_depth) = limits, &call).await?;
    let (mut signal, mut is_stopping) = (pin!(stop_signal()), false);
    let mut ticks = tokio::time::interval(INTERVAL);
    let ending = loop {
        tokio::select! {
            ending = crawl.end() => break ending,
            () = &mut signal, if !is_stopping => {
                is_stopping = true;
                crawl.halt();
            }
            _ = ticks.tick() => {
                bar.show(progress.borrow().counts, earlier);
                if let Err(error) = catch_up().await
                    && error.code() != Code::Busy
                {
                    crawl.halt();
                    return crawl.end().await.and(Err(error));
                }
            }
        }
    };
    // NATS, or another process's hold on the state file, may be in the way for a time.
    let mut caught_up = catch_up().await;
    while !is_stopping && caught_up.as_ref().is_err_and(|error| error.code() == Code::Busy) {
        is_stopping = tokio::time::timeout(INTERVAL, &mut signal).await.is_ok();
        caught_up = catch_up().await;
    }
    ending.and_then(|ending| caught_up.map(|()| ending))
}

/// Names the addresses that gave no page, of which the first `failed` gave an error.
pub fn tell_missed(missed: &[Skipped], failed: u64) {
    for (place, Skipped { url, reason }) in (0..).zip(missed) {
        tell(format!("{} {url}: {reason}", if place < failed { "failed" } else { "skipped" }));
    }
}
