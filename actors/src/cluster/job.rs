//! A job in NATS: making, finding, starting and deleting it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use async_nats::jetstream::stream::{Config, RetentionPolicy};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};

use super::log::{AT_ONCE, Log};
use super::queue::{Item, Note, Queue};
use super::registry::{self, Charter, FORMAT, Run};
use super::{Cluster, decode, pace, pages};
use crate::crawler::{Counts, CrawledPage, Entry, Goal, Plan, Skipped};
use crate::store::deleted;
use crate::{Error, JobKind, JobState, Record, Tenant};

/// For each tenant. Every node runs a Crawler for each.
const MOST_RUNNING: usize = 32;

const DRAFT_LIFETIME: Duration = Duration::from_hours(24);
const COMMAND_LIFETIME: Duration = Duration::from_hours(30 * 24);

/// The way to one job's streams.
#[derive(Clone)]
pub struct SharedJob {
    pub(super) cluster: Cluster,
    key: String,
    pub id: String,
    pub kind: JobKind,
    pub name: String,
}

pub(super) struct Streams {
    /// What waits or is leased. A message goes when its lease is ended.
    pub queue: Log,
    /// A subject for each address and each content that has been met.
    pub seen: Log,
    /// A subject for each page, so none can be there twice.
    pub pages: Log,
    /// The addresses that gave no page.
    pub notes: Log,
}

/// How far a job has got.
pub(super) struct Census {
    pub counts: Counts,
    /// The messages in each lane of the queue.
    pub lanes: BTreeMap<String, u64>,
}

impl Cluster {
    /// Makes a job that is paused. It has its name only once it has all its entries.
    pub async fn create(
        &self,
        (tenant, kind, name): (&Tenant, JobKind, String),
        plan: Plan,
        entries: Vec<Entry>,
    ) -> Result<SharedJob, Error> {
        let charter = Charter {
            format: FORMAT,
            id: crate::crawls::random_name(),
            tenant: tenant.name().into(),
            kind,
            name,
            record: Record::new(plan),
            run: Run::default(),
            touched: SystemTime::now(),
        };
        let job = self.job_of(&charter);
        self.enter(&charter.draft_key(), &charter, 0).await?;
        let publish = async {
            let streams = job.streams().await?;
            streams.create(&charter.record.plan, self.0.config.nats.replicas).await?;
            Queue::new(streams, &charter).add(entries).await?;
            let is_published = self.enter(&job.key, &charter, 0).await?;
            if is_published { Ok(()) } else { Err(Error::busy("another process has just started this crawl")) }
        };
        let outcome = publish.await;
        self.clear_draft(&charter).await?;
        tokio::spawn(self.clone().clear_expired());
        outcome.map(|()| job)
    }

    /// The tenant's job of this name, or else all its jobs, the latest first.
    pub async fn jobs(
        &self,
        tenant: &Tenant,
        kind: JobKind,
        name: Option<&str>,
    ) -> Result<Vec<(SharedJob, Record)>, Error> {
        if name.is_some_and(|name| !crate::crawls::is_name(name)) {
            return Ok(Vec::new());
        }
        let mut charters = self.charters(&registry::key(tenant, kind, name.unwrap_or("*"))).await?;
        charters.sort_by_key(|charter| std::cmp::Reverse(charter.touched));
        let counted = |charter: Charter| async move {
            let job = self.job_of(&charter);
            let Census { counts, .. } = job.streams().await?.census().await?;
            Ok((job, Record { counts, ..charter.record }))
        };
        stream::iter(charters).map(counted).buffered(AT_ONCE).try_collect().await
    }

    pub fn job_of(&self, charter: &Charter) -> SharedJob {
        let (id, name) = (charter.id.clone(), charter.name.clone());
        SharedJob { cluster: self.clone(), key: charter.key(), id, kind: charter.kind, name }
    }

    /// Ends a draft, and with it the job's streams unless the job has been published.
    async fn clear_draft(&self, draft: &Charter) -> Result<(), Error> {
        let job = self.job_of(draft);
        if job.charter().await?.is_none() {
            let Streams { queue, seen, pages, notes } = job.streams().await?;
            try_join_all([&queue, &seen, &pages, &notes].map(Log::delete)).await?;
        }
        self.strike_out(&draft.draft_key()).await
    }

    async fn clear_expired(self) -> Result<(), Error> {
        let is_older = |charter: &Charter, age| charter.touched.elapsed().is_ok_and(|own| own > age);
        for draft in self.charters("draft.*").await?.iter().filter(|it| is_older(it, DRAFT_LIFETIME)) {
            self.clear_draft(draft).await?;
        }
        let commands = self.charters(&format!("*.{}.*", JobKind::Command.name())).await?;
        for charter in commands.iter().filter(|it| !it.is_running() && is_older(it, COMMAND_LIFETIME)) {
            self.job_of(charter).delete().await?;
        }
        Ok(())
    }
}

impl SharedJob {
    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// `None` once it has been deleted.
    pub async fn charter(&self) -> Result<Option<Charter>, Error> {
        Ok(self.cluster.charter(&self.key).await?.map(|(charter, _)| charter).filter(|it| it.id == self.id))
    }

    /// The state is read first, so the counts of a job that has ended are its last.
    pub async fn record(&self) -> Result<Record, Error> {
        let record = self.charter().await?.ok_or_else(deleted)?.record;
        Ok(Record { counts: self.streams().await?.census().await?.counts, ..record })
    }

    /// Begins a new run, which the nodes then join.
    pub async fn start(&self, goal: Goal, amend: impl FnOnce(&mut Plan)) -> Result<Charter, Error> {
        let (mut charter, streams) = (self.charter().await?.ok_or_else(deleted)?, self.streams().await?);
        let siblings = self.cluster.charters(&registry::key(&Tenant::new(&charter.tenant), self.kind, "*")).await?;
        if siblings.iter().filter(|other| other.is_running() && other.id != self.id).count() >= MOST_RUNNING {
            return Err(Error::busy(format!("you have {MOST_RUNNING} jobs running in NATS")));
        }
        let old_depth = charter.record.plan.max_depth;
        amend(&mut charter.record.plan);
        let left = |deadline: Instant| SystemTime::now() + deadline.saturating_duration_since(Instant::now());
        charter.run = Run {
            number: charter.run.number + 1,
            deadline: goal.deadline.map(left),
            most_chars: goal.chars.map(|(chars, _)| chars),
            chars: 0,
            interval: pace::interval(&self.cluster.0.config.fetch),
        };
        let Plan { max_pages, max_depth, .. } = charter.record.plan;
        streams.pages.widen(max_pages).await?;
        let queue = Queue::new(streams, &charter);
        queue.take_back(Note::Stalled).await?;
        if max_depth != old_depth {
            queue.take_back(Note::TooDeep).await?;
        }
        self.change(|now| {
            let Record { plan, state, stop, error, .. } = &mut now.record;
            (plan.max_pages, plan.max_depth, now.run) = (max_pages, max_depth, charter.run.clone());
            plan.respect_robots |= self.cluster.0.config.respect_robots;
            (*state, *stop, *error) = (JobState::Running, None, None);
        })
        .await
    }

    /// Changes its charter. If another node is quicker, `work` is done again on what that wrote.
    pub async fn change(&self, work: impl Fn(&mut Charter)) -> Result<Charter, Error> {
        loop {
            let found = self.cluster.charter(&self.key).await?.filter(|(charter, _)| charter.id == self.id);
            let (mut charter, revision) = found.ok_or_else(deleted)?;
            work(&mut charter);
            if self.cluster.enter(&self.key, &charter, revision).await? {
                return Ok(charter);
            }
        }
    }

    /// Its pages from number `first` on: at least one, and then up to about `most_bytes`.
    pub async fn pages(&self, first: u64, most_bytes: usize) -> Result<Vec<CrawledPage>, Error> {
        pages::read(&self.streams().await?, first, most_bytes).await
    }

    /// The first `most` addresses that gave no page, those that failed first.
    pub async fn skipped(&self, most: usize) -> Result<Vec<Skipped>, Error> {
        let (notes, mut found) = (self.streams().await?.notes, Vec::new());
        for note in [Note::Stalled, Note::Failed, Note::Skipped] {
            for payload in notes.read(note.topic(), &mut 1, most - found.len()).await? {
                let Item { entry, reason, .. } = decode(&payload)?;
                found.push(Skipped { url: entry.url.into(), reason: reason.unwrap_or_default() });
            }
        }
        Ok(found)
    }

    pub async fn delete(&self) -> Result<(), Error> {
        let Some(charter) = self.charter().await? else { return Ok(()) };
        // With its storage full, NATS takes no draft, and deleting is the cure.
        let _ = self.cluster.enter(&charter.draft_key(), &charter, 0).await;
        self.cluster.strike_out(&self.key).await?;
        self.cluster.clear_draft(&charter).await
    }

    pub(super) async fn streams(&self) -> Result<Streams, Error> {
        let link = self.cluster.link().await?;
        let log = |part| Log::new(&link.jetstream, &self.id, part);
        Ok(Streams {
            queue: log("queue").await?,
            seen: log("seen").await?,
            pages: log("pages").await?,
            notes: log("notes").await?,
        })
    }
}

impl Streams {
    async fn create(&self, plan: &Plan, num_replicas: usize) -> Result<(), Error> {
        let config = || Config { num_replicas, ..Config::default() };
        self.queue.create(Config { retention: RetentionPolicy::WorkQueue, ..config() }).await?;
        self.seen.create(config()).await?;
        // However many nodes have one more page in hand, the limit is exact.
        let max_messages = plan.max_pages.and_then(|most| i64::try_from(most).ok()).unwrap_or(-1);
        self.pages.create(Config { max_messages, ..config() }).await?;
        self.notes.create(config()).await
    }

    /// The queue is counted first, so if that is empty the other counts are final.
    pub async fn census(&self) -> Result<Census, Error> {
        let (queued, lanes) = self.queue.census().await?;
        let (pages, (_, notes)) = tokio::try_join!(self.pages.count(), self.notes.census())?;
        let count = |note: Note| notes.get(note.topic()).copied().unwrap_or_default();
        let counts = Counts {
            pages,
            read: pages + count(Note::Unwanted),
            queued,
            too_deep: count(Note::TooDeep),
            failed: count(Note::Failed) + count(Note::Stalled),
            skipped: count(Note::Skipped),
            ..Counts::default()
        };
        Ok(Census { counts, lanes })
    }
}
