//! Making jobs and finding them again, on this machine or in NATS.

use std::sync::Arc;

use gleaner_policy::identity;
use url::Url;

use super::job::{Home, Job, Passing};
use super::random_name;
use crate::crawler::{Entry, Plan, Scope, Source, Tier, hash};
use crate::store::{JobKind, JobState, Record, Store};
use crate::{Browser, Call, Code, Error, state_dir};

impl Browser {
    /// Makes a job that starts from its plan's seed, or else reads `list`. Without a `name` it gets a random one.
    ///
    /// With `--nats-url` it is made there, unless it is a call's or a map, or needs this machine's memory of pages.
    pub async fn new_job(
        &self,
        kind: JobKind,
        name: Option<String>,
        plan: Plan,
        list: impl Iterator<Item = Url>,
        call: &Call,
    ) -> Result<Job, Error> {
        let is_shareable = kind != JobKind::Call && plan.keeps_pages && !plan.since_last;
        let Some(cluster) = self.0.cluster.as_ref().filter(|_| is_shareable) else {
            return self.new_job_in(&self.0.store, kind, name, plan, list, call).await;
        };
        let (entries, name) =
            (first_entries(&plan, list)?.collect(), self.shared_name(kind, &name.unwrap_or_else(random_name))?);
        let job = call.run(Box::pin(cluster.create((&call.tenant, kind, name), plan, entries))).await??;
        Ok(Job::new(self, Home::Shared(job)))
    }

    /// Makes a job that needs no state folder, and does not outlast the process.
    pub async fn new_lingering_job(&self, plan: Plan, call: &Call) -> Result<Job, Error> {
        self.new_job_in(&self.0.scratch, JobKind::Call, None, plan, std::iter::empty(), call).await
    }

    /// The same, but it lasts only as long as its handles.
    pub async fn new_passing_job(&self, plan: Plan, call: &Call) -> Result<Job, Error> {
        let mut job = self.new_lingering_job(plan, call).await?;
        job.passing = Some(Arc::new(Passing(job.local()?.clone())));
        Ok(job)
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
        let entries = first_entries(&plan, list)?;
        let stored = store.create(kind, name.unwrap_or_else(random_name), plan, entries, call).await?;
        Ok(Job::new(self, Home::Local(stored)))
    }

    /// The tenant's job of this name.
    pub async fn job(&self, kind: JobKind, name: &str, call: &Call) -> Result<Option<(Job, Record)>, Error> {
        match self.shared_jobs(kind, Some(name), call).await {
            Ok(mut shared) if !shared.is_empty() => Ok(shared.pop()),
            Ok(_) => self.local_job(kind, name, call).await.or_else(|error| self.excuse(kind, error).map(|()| None)),
            Err(error) => self.local_job(kind, name, call).await.ok().flatten().map(Some).ok_or(error),
        }
    }

    /// The same, of those on this machine.
    pub async fn local_job(&self, kind: JobKind, name: &str, call: &Call) -> Result<Option<(Job, Record)>, Error> {
        let stores = [(kind == JobKind::Call).then_some(&self.0.scratch), Some(&self.0.store)];
        for store in stores.into_iter().flatten() {
            if let Some((stored, record)) = store.jobs(kind, Some(name.to_owned()), call).await?.pop() {
                let record = self.with_failure(&stored.name, record, call);
                return Ok(Some((Job::new(self, Home::Local(stored)), record)));
            }
        }
        Ok(None)
    }

    /// The tenant's background jobs, the latest first.
    pub async fn jobs(&self, call: &Call) -> Result<Vec<(Job, Record)>, Error> {
        let mut jobs = self.shared_jobs(JobKind::Background, None, call).await?;
        let local = self.0.store.jobs(JobKind::Background, None, call).await;
        for (stored, record) in local.or_else(|error| self.excuse(JobKind::Background, error).map(|()| Vec::new()))? {
            let record = self.with_failure(&stored.name, record, call);
            jobs.push((Job::new(self, Home::Local(stored)), record));
        }
        Ok(jobs)
    }

    async fn shared_jobs(&self, kind: JobKind, name: Option<&str>, call: &Call) -> Result<Vec<(Job, Record)>, Error> {
        let Some(cluster) = self.0.cluster.as_ref().filter(|_| kind != JobKind::Call) else { return Ok(Vec::new()) };
        let name = name.map(|name| self.shared_name(kind, name)).transpose()?;
        let found = call.run(Box::pin(cluster.jobs(&call.tenant, kind, name.as_deref()))).await??;
        Ok(found.into_iter().map(|(job, record)| (Job::new(self, Home::Shared(job)), record)).collect())
    }

    /// A command names its job by a path, which on another machine is another file.
    fn shared_name(&self, kind: JobKind, name: &str) -> Result<String, Error> {
        if kind != JobKind::Command {
            return Ok(name.to_owned());
        }
        let identity = state_dir::identity(self.0.config.sessions.state_dir.as_deref())?;
        Ok(format!("{:016x}", hash([&identity, name].concat().as_bytes())))
    }

    /// A node whose jobs are in NATS needs no state folder.
    fn excuse(&self, kind: JobKind, error: Error) -> Result<(), Error> {
        let is_needless = self.0.cluster.is_some() && kind != JobKind::Call && error.code() == Code::NotConfigured;
        if is_needless { Ok(()) } else { Err(error) }
    }

    pub(super) fn with_failure(&self, name: &str, mut record: Record, call: &Call) -> Record {
        let failure = self.0.job_failures.get_uncounted(&(call.tenant.clone(), name.to_owned()));
        if let Some(error) = failure.filter(|_| record.state == JobState::Paused) {
            (record.state, record.error) = (JobState::Failed, Some(error.to_string()));
        }
        record
    }
}

fn first_entries<List: Iterator<Item = Url>>(
    plan: &Plan,
    list: List,
) -> Result<impl Iterator<Item = Entry> + use<List>, Error> {
    let scope = Scope::new(plan.clone())?;
    let seed = plan.seed.clone().map(|url| scope.entry(identity::tidy(url), Source::Seed, 0, Tier::Survey.start()));
    let listed = list.filter(move |url| scope.has(url));
    Ok(seed.into_iter().chain(listed.map(|url| Entry::new(identity::tidy(url), Source::Sitemap, 0, 0.0))))
}
