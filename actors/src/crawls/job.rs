//! What the edge does with a crawl: make or find its job, run it, and stop it.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use gleaner_policy::identity;
use tokio::sync::oneshot;
use url::Url;

use super::Leash;
use crate::crawler::{Assignment, Ending, Entry, Goal, Meter, Plan, Scope, Source, Tier};
use crate::store::{JobKind, JobState, Record, Store, StoredJob};
use crate::{Browser, Call, Code, Error};

/// How long a job's failure is remembered, for when the disk was too full to record it.
const FAILURE_LIFETIME: Duration = Duration::from_hours(24);

/// How long a Crawler gets to stop. One in another process hears of it only when it next stores a page.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

/// With a focus, how many pages a job may read for each that it may keep.
const READS_A_MATCH: u64 = 10;

/// A crawl, whether or not it is running.
#[derive(Clone)]
pub struct Job {
    browser: Browser,
    stored: StoredJob,
    _passing: Option<Arc<Passing>>,
}

/// Deletes a job when it drops.
struct Passing(StoredJob);

impl Drop for Passing {
    fn drop(&mut self) {
        let job = self.0.clone();
        tokio::spawn(async move { job.delete(&Call::new(Duration::MAX)).await });
    }
}

/// A job that is running. It stops when this drops.
pub struct Crawl {
    leash: Leash,
    ended: oneshot::Receiver<Result<Ending, Error>>,
}

impl Browser {
    /// Makes a job that starts from its plan's seed, or else reads `list`. Without a `name` it gets a random one.
    pub async fn new_job(
        &self,
        kind: JobKind,
        name: Option<String>,
        plan: Plan,
        list: impl Iterator<Item = Url>,
        call: &Call,
    ) -> Result<Job, Error> {
        self.new_job_in(&self.0.store, kind, name, plan, list, call).await
    }

    /// Makes a job that needs no state folder, and does not outlast the process.
    pub async fn new_lingering_job(&self, plan: Plan, call: &Call) -> Result<Job, Error> {
        self.new_job_in(&self.0.scratch, JobKind::Call, None, plan, std::iter::empty(), call).await
    }

    /// The same, but it lasts only as long as its handles.
    pub async fn new_passing_job(&self, plan: Plan, call: &Call) -> Result<Job, Error> {
        let job = self.new_lingering_job(plan, call).await?;
        Ok(Job { _passing: Some(Arc::new(Passing(job.stored.clone()))), ..job })
    }

    async fn new_job_in(
        &self,
        store: &Store,
        kind: JobKind,
        name: Option<String>,
        plan: Plan,
        list: impl Iterator<Item = Url>,
        call: &Call,
    ) -> Result<Job, Error> {
        let random = || format!("{:016x}", getrandom::u64().expect("the system has a source of randomness"));
        let scope = Scope::new(plan.clone())?;
        let seed = plan.seed.clone().map(|url| scope.entry(identity::tidy(url), Source::Seed, 0, Tier::Survey.start()));
        let listed =
            list.filter(|url| scope.has(url)).map(|url| Entry::new(identity::tidy(url), Source::Sitemap, 0, 0.0));
        let stored =
            store.create(kind, name.unwrap_or_else(random), plan, seed.into_iter().chain(listed), call).await?;
        Ok(Job { browser: self.clone(), stored, _passing: None })
    }

    /// The tenant's job of this name.
    pub async fn job(&self, kind: JobKind, name: &str, call: &Call) -> Result<Option<(Job, Record)>, Error> {
        let stores = [(kind == JobKind::Call).then_some(&self.0.scratch), Some(&self.0.store)];
        for store in stores.into_iter().flatten() {
            if let Some(found) = store.jobs(kind, Some(name.to_owned()), call).await?.pop() {
                return Ok(Some(self.with_failure(found, call)));
            }
        }
        Ok(None)
    }

    /// The tenant's background jobs, the latest first.
    pub async fn jobs(&self, call: &Call) -> Result<Vec<(Job, Record)>, Error> {
        let found = self.0.store.jobs(JobKind::Background, None, call).await?;
        Ok(found.into_iter().map(|found| self.with_failure(found, call)).collect())
    }

    fn with_failure(&self, (stored, mut record): (StoredJob, Record), call: &Call) -> (Job, Record) {
        let failure = self.0.job_failures.get_uncounted(&(call.tenant.clone(), stored.name.clone()));
        if let Some(error) = failure.filter(|_| record.state == JobState::Paused) {
            (record.state, record.error) = (JobState::Failed, Some(error.to_string()));
        }
        (Job { browser: self.clone(), stored, _passing: None }, record)
    }
}

impl Deref for Job {
    type Target = StoredJob;

    fn deref(&self) -> &StoredJob {
        &self.stored
    }
}

impl Job {
    /// The browser that runs it.
    pub fn browser(&self) -> &Browser {
        &self.browser
    }

    /// Where it stands now.
    pub async fn record(&self, call: &Call) -> Result<Record, Error> {
        Ok(self.browser.with_failure((self.stored.clone(), self.stored_record(call).await?), call).1)
    }

    /// Goes on with it until `goal` or the plan's limits, which `amend` may change. `call` bounds only the start, and
    /// hears of the progress.
    pub async fn run(
        &self,
        goal: Goal,
        amend: impl FnOnce(&mut Plan) + Send + 'static,
        call: &Call,
    ) -> Result<Crawl, Error> {
        let (frontier, Record { plan, counts, .. }) = self.stored.claim(amend, call).await?;
        self.browser.0.job_failures.remove(&(call.tenant.clone(), self.name.clone()));
        let (is_call, (report, ended)) = (self.kind == JobKind::Call, oneshot::channel());
        let most_read = plan.focus.as_ref().and(plan.max_pages).map(|pages| pages.saturating_mul(READS_A_MATCH));
        let assignment = Assignment {
            browser: self.browser.clone(),
            frontier: Arc::new(frontier),
            goal: match plan.keeps_pages {
                true => Goal { pages: goal.pages.or(plan.max_pages), read: goal.read.or(most_read), ..goal },
                false => Goal { read: goal.read.or(plan.max_pages), ..goal },
            },
            remembers: plan.keeps_pages && (is_call || plan.since_last),
            scope: Scope::new(plan)?,
            call: call.clone(),
            meter: Meter::new(if is_call { "" } else { &self.name }, counts),
            ended: report,
        };
        Ok(Crawl { leash: self.browser.0.crawls.start(&self.name, assignment, call).await?, ended })
    }

    /// Lets `crawl`, which is a run of this job, go on with nobody waiting for it.
    pub fn leave_running(&self, mut crawl: Crawl, call: &Call) {
        let (failures, key) = (self.browser.0.job_failures.clone(), (call.tenant.clone(), self.name.clone()));
        tokio::spawn(async move {
            if let Err(error) = crawl.end().await {
                tracing::info!(%error, "a job failed");
                failures.insert(key, error, 1024, FAILURE_LIFETIME);
            }
        });
    }

    /// Pauses or cancels it, unless it has ended, and waits for its requests to stop.
    pub async fn stop(&self, state: JobState, call: &Call) -> Result<(), Error> {
        let may_leave = match state {
            JobState::Cancelled => |now| now != JobState::Done,
            _ => |now| now == JobState::Running,
        };
        let outcome = self.stored.set_state(state, may_leave, call).await;
        self.browser.0.crawls.halt(&self.name, call);
        let patience = call.within(STOP_PATIENCE);
        while self.is_being_run() && patience.run(tokio::time::sleep(Duration::from_millis(5))).await.is_ok() {}
        outcome
    }
}

impl Crawl {
    /// Has it store what it has read, and end.
    pub fn halt(&self) {
        self.leash.pull();
    }

    /// Waits for its end. It is safe to cancel, but gives its answer only once.
    pub async fn end(&mut self) -> Result<Ending, Error> {
        let crashed = |_| Error::new(Code::Internal, "the crawl was cut short", "resume it");
        (&mut self.ended).await.map_err(crashed)?
    }
}
