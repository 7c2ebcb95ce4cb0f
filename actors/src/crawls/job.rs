//! What the edge does with a crawl: run it, stop it, and take what it has found.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::sleep;

use super::random_name;
use super::run::{Crawl, Rein};
use crate::browser::Parts;
use crate::cluster::SharedJob;
use crate::crawler::{Assignment, CrawledPage, Goal, Meter, Plan, Scope, Skipped, hash};
use crate::store::{Hit, JobKind, JobState, Listed, Record, StoredJob};
use crate::{Browser, Call, Code, Error};

/// How long a job's failure is remembered, for when the disk was too full to record it.
const FAILURE_LIFETIME: Duration = Duration::from_hours(24);

/// How often a background job goes on by itself after a crash of its Crawler.
const MOST_RESTARTS: u32 = 5;

/// How long a Crawler gets to stop. One in another process hears of it only when it next stores a page.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

/// The time for the nodes of a job in NATS to hear that it has stopped, and to store what they have read.
const NODES_STOP_TIME: Duration = Duration::from_millis(400);

/// With a focus, how many pages a job may read for each that it may keep.
const READS_A_MATCH: u64 = 10;

/// How much of a job in NATS is indexed in one transaction.
const COPY_BYTES: usize = 1 << 20;
const INDEX_LIFETIME: Duration = Duration::from_hours(24);

/// A crawl, whether or not it is running.
#[derive(Clone)]
pub struct Job {
    browser: Browser,
    home: Home,
    /// What its tenant calls it.
    pub name: String,
    pub(super) passing: Option<Arc<Passing>>,
}

#[derive(Clone)]
pub(super) enum Home {
    Local(StoredJob),
    Shared(SharedJob),
}

/// Deletes a job when it drops.
pub(crate) struct Passing(pub StoredJob);

impl Drop for Passing {
    fn drop(&mut self) {
        let job = self.0.clone();
        // A cache may drop it on any thread.
        let _ = Handle::try_current().map(|it| it.spawn(async move { job.delete(&Call::new(Duration::MAX)).await }));
    }
}

/// `goal`, within the limits of `plan`.
pub(super) fn goal_for(plan: &Plan, goal: Goal) -> Goal {
    let most_read = plan.focus.as_ref().and(plan.max_pages).map(|pages| pages.saturating_mul(READS_A_MATCH));
    match plan.keeps_pages {
        true => Goal { pages: goal.pages.or(plan.max_pages), read: goal.read.or(most_read), ..goal },
        false => Goal { read: goal.read.or(plan.max_pages), ..goal },
    }
}

impl Job {
    pub(super) fn new(browser: &Browser, home: Home) -> Job {
        let (Home::Local(StoredJob { name, .. }) | Home::Shared(SharedJob { name, .. })) = &home;
        Job { browser: browser.clone(), name: name.clone(), home, passing: None }
    }

    /// The browser that runs it.
    pub fn browser(&self) -> &Browser {
        &self.browser
    }

    /// Where it stands now.
    pub async fn record(&self, call: &Call) -> Result<Record, Error> {
        match &self.home {
            Home::Local(job) => Ok(self.browser.with_failure(&self.name, job.stored_record(call).await?, call)),
            Home::Shared(job) => ask(call, job.record()).await,
        }
    }

    /// Whether a process on this machine has it to itself.
    pub fn is_being_run(&self) -> bool {
        match &self.home {
            Home::Local(job) => job.is_being_run(),
            Home::Shared(job) => self.browser.0.store.is_locked(lock_number(job)),
        }
    }

    /// Goes on with it until `goal` or the plan's limits, which `amend` may change. `call` bounds only the start, and
    /// hears of the progress.
    pub async fn run(
        &self,
        goal: Goal,
        amend: impl FnOnce(&mut Plan) + Send + 'static,
        call: &Call,
    ) -> Result<Crawl, Error> {
        let job = match &self.home {
            Home::Local(job) => job,
            Home::Shared(job) => {
                // Two commands must not write one output.
                let is_command = job.kind == JobKind::Command;
                let lock =
                    if is_command { Some(self.browser.0.store.lock(lock_number(job), call).await?) } else { None };
                ask(call, job.start(goal, amend)).await?;
                self.browser.follow(job.clone());
                return Ok(Crawl::watch(job.clone(), goal, lock, call));
            }
        };
        let (frontier, Record { plan, counts, .. }) = job.claim(amend, call).await?;
        self.browser.0.job_failures.remove(&(call.tenant.clone(), self.name.clone()));
        let (is_call, (report, ended)) = (job.kind == JobKind::Call, oneshot::channel());
        let assignment = Assignment {
            browser: self.browser.clone(),
            frontier: Arc::new(frontier),
            pace: None,
            goal: goal_for(&plan, goal),
            remembers: plan.keeps_pages && (is_call || plan.since_last),
            scope: Scope::new(plan)?,
            call: call.clone(),
            meter: Meter::new(if is_call { "" } else { &self.name }, counts),
            ended: report,
        };
        let leash = self.browser.0.crawls.start(&self.name, assignment, call).await?;
        Ok(Crawl { goal, rein: Rein::Local(leash), ended })
    }

    /// Lets `crawl`, which is a run of this job, go on with nobody waiting for it.
    pub fn leave_running(&self, mut crawl: Crawl, call: &Call) {
        let (Home::Local(_), job) = (&self.home, self.clone()) else { return };
        let call = Call { tenant: call.tenant.clone(), ..Call::new(Duration::MAX) };
        tokio::spawn(async move {
            let mut outcome = crawl.end().await;
            for _ in 0..MOST_RESTARTS {
                if outcome.as_ref().is_err_and(|error| error.code() == Code::Internal) {
                    outcome = async { job.run(crawl.goal, |_| {}, &call).await?.end().await }.await;
                }
            }
            if let Err(error) = outcome {
                tracing::info!(%error, "a job failed");
                job.browser.0.job_failures.insert((call.tenant, job.name), error, 1024, FAILURE_LIFETIME);
            }
        });
    }

    /// Pauses or cancels it, unless it has ended, and waits for its requests to stop.
    pub async fn stop(&self, state: JobState, call: &Call) -> Result<(), Error> {
        let set = move |record: &mut Record| match (record.state, state) {
            (JobState::Done, _) => {}
            (JobState::Running, _) | (_, JobState::Cancelled) => record.state = state,
            _ => {}
        };
        let patience = call.within(STOP_PATIENCE);
        match &self.home {
            Home::Local(job) => {
                let outcome = job.amend(set, call).await;
                self.browser.0.crawls.halt(&self.name, call);
                while job.is_being_run() && patience.run(sleep(Duration::from_millis(5))).await.is_ok() {}
                outcome
            }
            Home::Shared(job) => {
                ask(call, job.change(|charter| set(&mut charter.record))).await?;
                patience.run(sleep(NODES_STOP_TIME)).await.or(Ok(()))
            }
        }
    }

    /// It is gone at once, and its room is free soon after.
    pub async fn delete(&self, call: &Call) -> Result<(), Error> {
        match &self.home {
            Home::Local(job) => job.delete(call).await,
            Home::Shared(job) => {
                ask(call, job.delete()).await?;
                self.browser.0.indexes.remove(&job.id);
                Ok(())
            }
        }
    }

    /// Its pages from number `first` on: at least one, and then up to about `most_bytes`.
    pub async fn pages(&self, first: u64, most_bytes: usize, call: &Call) -> Result<Vec<CrawledPage>, Error> {
        match &self.home {
            Home::Local(job) => job.pages(first, most_bytes, call).await,
            Home::Shared(job) => ask(call, job.pages(first, most_bytes)).await,
        }
    }

    /// Notes that the tenant has been given these pages, for `since_last`.
    pub async fn delivered(&self, numbers: Range<u64>, call: &Call) -> Result<(), Error> {
        if let Home::Local(job) = &self.home { job.delivered(numbers, call).await } else { Ok(()) }
    }

    /// Notes that its first `pages` have been written out in `bytes`.
    pub async fn exported(&self, pages: u64, bytes: u64, call: &Call) -> Result<(), Error> {
        match &self.home {
            Home::Local(job) => job.exported(pages, bytes, call).await,
            Home::Shared(job) => ask(call, job.change(|it| it.record.exported = (pages, bytes))).await.map(drop),
        }
    }

    /// The first `most` addresses that gave no page, those that failed first.
    pub async fn skipped(&self, most: usize, call: &Call) -> Result<Vec<Skipped>, Error> {
        match &self.home {
            Home::Local(job) => job.skipped(most, call).await,
            Home::Shared(job) => ask(call, job.skipped(most)).await,
        }
    }

    /// For a map, as [`StoredJob::listed`].
    pub async fn listed(&self, after: u64, most: usize, as_map: bool, call: &Call) -> Result<Vec<Listed>, Error> {
        self.local()?.listed(after, most, as_map, call).await
    }

    /// The sitemaps that a map has read.
    pub async fn sitemaps(&self, most: usize, call: &Call) -> Result<Vec<String>, Error> {
        self.local()?.sitemaps(most, call).await
    }

    /// The best passages for `query`, and how many pages were searched if those are not all.
    pub async fn search(&self, query: &str, most: usize, call: &Call) -> Result<(Vec<Hit>, Option<u64>), Error> {
        let job = match &self.home {
            Home::Local(job) => return Ok((job.search(query, most, call).await?, None)),
            Home::Shared(job) => job,
        };
        // The index is this process's own, and is brought up to date for half of the call's time.
        let (kept, reserve) = (self.index_of(job, call).await?, call.remaining() / 2);
        let (index, mut count) = (&kept.0, kept.0.stored_record(call).await?.counts.pages);
        while call.remaining() > reserve {
            let pages = ask(call, job.pages(count, COPY_BYTES)).await?;
            if pages.is_empty() {
                return Ok((index.search(query, most, call).await?, None));
            }
            count = index.append(count, pages, call).await?;
        }
        Ok((index.search(query, most, call).await?, Some(count)))
    }

    async fn index_of(&self, job: &SharedJob, call: &Call) -> Result<Arc<Passing>, Error> {
        let (Parts { indexes, scratch, .. }, none) = (&*self.browser.0, std::iter::empty());
        let index = match indexes.get_uncounted(&job.id) {
            Some(index) => index,
            None => {
                Passing(scratch.create(JobKind::Background, random_name(), Plan::new(None), none, call).await?).into()
            }
        };
        indexes.insert(job.id.clone(), index.clone(), 0, INDEX_LIFETIME);
        Ok(index)
    }

    pub(super) fn local(&self) -> Result<&StoredJob, Error> {
        if let Home::Local(job) = &self.home { Ok(job) } else { Err(Error::internal("a map is never kept in NATS")) }
    }
}

/// The future is large, and callers move theirs about.
async fn ask<T>(call: &Call, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    call.run(Box::pin(work)).await?
}

/// Local jobs have the positive numbers.
fn lock_number(job: &SharedJob) -> i64 {
    hash(job.id.as_bytes()) | i64::MIN
}
