//! This process's part in the jobs that are in NATS: a Crawler for each one that is running.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::job::goal_for;
use crate::cluster::{Charter, RETRY_PAUSE, SharedFrontier, SharedJob, SharedPace};
use crate::crawler::{Assignment, Counts, Goal, Meter, Scope};
use crate::{Browser, Call, Error, Tenant};

#[derive(Default)]
pub struct Node {
    /// The ids of the jobs that it follows.
    joined: Mutex<HashSet<String>>,
    leaving: CancellationToken,
}

impl Node {
    pub fn leave(&self) {
        self.leaving.cancel();
    }
}

impl Browser {
    /// With `--nats-url`, takes part in every job there from now on.
    pub fn join_crawls(&self) {
        let (browser, Some(cluster)) = (self.clone(), self.0.cluster.clone()) else { return };
        tokio::spawn(self.0.node.leaving.clone().run_until_cancelled_owned(async move {
            cluster.persist(|| cluster.watch(|charter| browser.follow(cluster.job_of(&charter)))).await
        }));
    }

    /// Whether it is connected to the NATS of `--nats-url`.
    pub fn reaches_nats(&self) -> bool {
        self.0.cluster.as_ref().is_some_and(|cluster| cluster.is_connected())
    }

    /// With `--nats-url`, waits until that can be reached, and says so in the log meanwhile.
    pub async fn wait_for_nats(&self) {
        if let Some(cluster) = &self.0.cluster {
            cluster.persist(|| cluster.check()).await;
        }
    }

    /// Takes part in `job` for as long as it runs. A Crawler that crashes is followed by another.
    pub(super) fn follow(&self, job: SharedJob) {
        if !self.0.node.joined.lock().insert(job.id.clone()) {
            return;
        }
        let browser = self.clone();
        tokio::spawn(self.0.node.leaving.clone().run_until_cancelled_owned(async move {
            let running = || async { job.cluster().persist(|| job.charter()).await.filter(Charter::is_running) };
            while let Some(charter) = running().await {
                if let Err(error) = browser.take_part(&job, charter).await {
                    tracing::info!(job = job.name, %error, "this node's part in a job ended");
                    sleep(4 * RETRY_PAUSE).await;
                }
            }
            browser.0.node.joined.lock().remove(&job.id);
            // Word of a new run may have come while this was still entered.
            if running().await.is_some() {
                browser.follow(job);
            }
        }));
    }

    async fn take_part(&self, job: &SharedJob, charter: Charter) -> Result<(), Error> {
        let frontier = SharedFrontier::join(job, &charter).await?;
        let Charter { tenant, record, run, .. } = charter;
        let call = Call { tenant: Tenant::new(&tenant), ..Call::new(Duration::MAX) };
        let left = |deadline: SystemTime| deadline.duration_since(SystemTime::now()).unwrap_or_default();
        let goal = Goal {
            chars: run.most_chars.map(|most| (most, usize::MAX)),
            deadline: run.deadline.map(|deadline| Call::new(left(deadline)).deadline),
            ..Goal::default()
        };
        let (report, ended) = oneshot::channel();
        let assignment = Assignment {
            browser: self.clone(),
            frontier: Arc::new(frontier),
            pace: Some(SharedPace::new(job.cluster(), run.interval)),
            goal: goal_for(&record.plan, goal),
            remembers: false,
            scope: Scope::new(record.plan)?,
            call: call.clone(),
            meter: Meter::new(&job.name, Counts::default()),
            ended: report,
        };
        let _leash = self.0.crawls.start(&job.name, assignment, &call).await?;
        ended.await.map_err(|_| super::run::cut_short())?.map(drop)
    }
}
