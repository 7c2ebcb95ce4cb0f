//! The Frontier of a job on one machine. A page, its links and the end of its lease are stored in one transaction, which
//! is what makes each page count exactly once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::locks::Lock;
use super::urls::{Slot, State, Urls};
use super::{JobKind, JobState, Record, StoredJob, memos};
use crate::crawler::{
    Counts, CrawledPage, DUPLICATE, Entry, Frontier, Lease, Outcome, Plan, Read, Settlement, Skipped, Source, Stop,
    Tier, Turn, Wanted, hold_back_copys_links,
};
use crate::{Call, Error};

/// How many addresses are known to be stored without asking.
const MOST_RECENT: usize = 100_000;

pub struct StoredFrontier {
    job: StoredJob,
    memory: Arc<Mutex<Memory>>,
    _lock: Lock,
}

#[derive(Default)]
struct Memory {
    /// The depth and rank with which links were last stored. Most of a page's links are on every page.
    recent: HashMap<i64, (u32, f64)>,
    /// Hosts are served in turn, from after this one.
    last_host: i64,
}

impl StoredJob {
    /// Takes the job for one Crawler, after `amend` has had its say on the plan. Leases that an earlier one left are
    /// void.
    pub(crate) async fn claim(
        &self,
        amend: impl FnOnce(&mut Plan) + Send + 'static,
        call: &Call,
    ) -> Result<(StoredFrontier, Record), Error> {
        let (lock, id, kind) = (self.store.lock(self.id, call).await?, self.id, self.kind);
        let take_back = move |db: &Connection, record: &mut Record| {
            let depth = record.plan.max_depth;
            amend(&mut record.plan);
            (record.state, record.stop, record.error) = (JobState::Running, None, None);
            let new_depth = Some(record.plan.max_depth).filter(|&now| now != depth).map(|now| now.unwrap_or(u32::MAX));
            let mut urls = Urls::new(db, id, record);
            urls.queue_again(State::Leased, "true")?;
            (kind != JobKind::Call).then(|| urls.queue_again(State::Failed, "tries > 0")).transpose()?;
            new_depth.map(|depth| urls.limit_depth(depth)).transpose()?;
            Ok(record.clone())
        };
        let record = self.change(call, take_back).await?;
        Ok((StoredFrontier { job: self.clone(), memory: Arc::default(), _lock: lock }, record))
    }
}

impl Frontier for StoredFrontier {
    fn exchange(&self, settled: Vec<Settlement>, wanted: Option<Wanted>) -> BoxFuture<'_, Result<Turn, Error>> {
        let (job, memory) = (self.job.clone(), self.memory.clone());
        let exchange = move |db: &Connection, record: &mut Record| {
            let (urls, memory) = (Urls::new(db, job.id, record), &mut *memory.lock());
            let mut clerk = Clerk { urls, job: &job, memory, turn: Turn::default() };
            settled.into_iter().try_for_each(|settlement| clerk.settle(settlement))?;
            clerk.turn.is_called_off = clerk.urls.record.state != JobState::Running;
            wanted.filter(|_| !clerk.turn.is_called_off).map(|wanted| clerk.lease(&wanted)).transpose()?;
            Ok(Turn { counts: clerk.urls.record.counts, ..clerk.turn })
        };
        Box::pin(async { self.job.change(&Call::new(Duration::MAX), exchange).await })
    }

    fn close(&self, outcome: Result<Stop, Error>) -> BoxFuture<'_, Result<Counts, Error>> {
        let close = move |_: &Connection, record: &mut Record| {
            record.end(&outcome);
            Ok(record.counts)
        };
        Box::pin(async { self.job.change(&Call::new(Duration::MAX), close).await })
    }
}

/// One exchange, within its transaction.
struct Clerk<'a> {
    urls: Urls<'a>,
    job: &'a StoredJob,
    memory: &'a mut Memory,
    turn: Turn,
}

impl Clerk<'_> {
    fn settle(&mut self, Settlement { lease, outcome, mut entries, home }: Settlement) -> rusqlite::Result<()> {
        let Some(old) = self.urls.find(lease.entry.key)? else { return Ok(()) };
        self.urls.record.plan.home = home.or(self.urls.record.plan.home.take());
        let mut new = old;
        let reason;
        (new.state, reason) = match outcome {
            // A page that was stored meanwhile had this address as its other name.
            _ if old.state != State::Leased => (old.state, None),
            Outcome::Read(read) if self.yields_to_canonical(old, &read)? => {
                new = old.put_off();
                entries.extend(read.canonical);
                (State::Queued, None)
            }
            Outcome::Read(read) => {
                let is_new = self.is_new_content(read.content)?;
                let has_new_links = self.is_new_content(read.with_links)?;
                if !is_new {
                    hold_back_copys_links(&mut entries, old.rank, has_new_links);
                }
                self.keep(&lease, *read, is_new)?
            }
            Outcome::Listed => (State::Read, None),
            Outcome::Absent => (State::Gone, None),
            Outcome::Skipped(reason) => (State::Skipped, Some(reason)),
            Outcome::Failed { reason, may_pass } => {
                new.tries = if may_pass { old.tries + 1 } else { 0 };
                (State::Failed, Some(reason))
            }
            Outcome::Again => {
                new = old.put_off();
                (State::Queued, None)
            }
        };
        self.urls.save(old, new, reason.as_deref())?;
        self.turn.skipped.extend(reason.map(|reason| Skipped { url: lease.entry.url.into(), reason }));
        entries.iter().try_for_each(|entry| self.add(entry))
    }

    /// Whether the page that it calls canonical is yet to be read. This one then waits, in case that fails.
    fn yields_to_canonical(&self, slot: Slot, read: &Read) -> rusqlite::Result<bool> {
        let Some(canonical) = read.canonical.as_ref().filter(|_| slot.tries == 0 && slot.source != Source::Seed) else {
            return Ok(false);
        };
        Ok(self
            .urls
            .find(canonical.key)?
            .is_none_or(|it| matches!(it.state, State::Queued | State::Leased | State::TooDeep)))
    }

    /// Stores a page unless it is known by another name or by its content.
    fn keep(&mut self, lease: &Lease, read: Read, is_new: bool) -> rusqlite::Result<(State, Option<String>)> {
        let mut is_known = false;
        // The address that a redirect led to stands for the page from now on.
        for (alias, state) in [(&read.moved_to, State::Read), (&read.canonical, State::Gone)] {
            let Some(alias) = alias else { continue };
            match self.urls.find(alias.key)? {
                Some(old) if matches!(old.state, State::Read | State::Gone) => is_known = true,
                Some(old) => self.urls.save(old, Slot { state, ..old }, None)?,
                None => _ = self.urls.insert(alias, state)?,
            }
        }
        let (db, tenant, plan) = (self.urls.db, &self.job.tenant, &self.urls.record.plan);
        let is_duplicate = is_known || !is_new && !plan.is_list();
        let (key, mut page) = (read.moved_to.as_ref().unwrap_or(&lease.entry).key, read.page.filter(|_| !is_duplicate));
        if let Some(memo) = read.memo.filter(|_| !is_known || read.moved_to.is_none()) {
            // The lease had no memo if a redirect led here.
            let earlier = (plan.since_last && read.moved_to.is_some()).then(|| memos::delivered(db, tenant, key));
            let earlier = earlier.transpose()?.flatten();
            page.take_if(|_| earlier.is_some_and(|earlier| earlier.markdown == memo.markdown));
            memos::save(db, tenant, key, &memo, page.is_none())?;
        }
        page.map(|page| self.store(key, &page)).transpose()?;
        Ok(match read.moved_to {
            Some(_) => (State::Gone, None),
            None if is_duplicate => (State::Skipped, Some(DUPLICATE.into())),
            None => (State::Read, None),
        })
    }

    fn is_new_content(&self, hash: i64) -> rusqlite::Result<bool> {
        let mut insert = self.urls.db.prepare_cached("INSERT OR IGNORE INTO contents VALUES (?, ?)")?;
        Ok(insert.execute([self.job.id, hash])? == 1)
    }

    fn store(&mut self, key: i64, page: &CrawledPage) -> rusqlite::Result<()> {
        self.job.add_page(self.urls.db, self.urls.record, key, page)?;
        self.turn.page_chars.push(page.content.chars().count());
        Ok(())
    }

    fn add(&mut self, entry: &Entry) -> rusqlite::Result<()> {
        let recent = &mut self.memory.recent;
        let is_known = recent.get(&entry.key).is_some_and(|&(depth, rank)| depth <= entry.depth && rank <= entry.rank);
        if is_known && entry.source != Source::Sitemap {
            return Ok(());
        } else if recent.len() == MOST_RECENT {
            recent.clear();
        }
        recent.insert(entry.key, (entry.depth, entry.rank));
        self.urls.add(entry)
    }

    /// Leases from the first tier that has anything to give.
    fn lease(&mut self, wanted: &Wanted) -> rusqlite::Result<()> {
        for tier in Tier::ALL.into_iter().filter(|&tier| tier <= wanted.last_tier) {
            let room = wanted.room(&self.urls.record.counts, tier);
            let start = self.memory.last_host;
            for (mut previous, last) in [(start, i64::MAX), (i64::MIN, start)] {
                while self.turn.leases.len() < room
                    && let Some(host) = self.urls.next_host(previous)?.filter(|&host| host <= last)
                {
                    self.lease_from(host, tier, wanted.room_at(host).min(room - self.turn.leases.len()), wanted)?;
                    (previous, self.memory.last_host) = (host, host);
                }
            }
            if !self.turn.leases.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn lease_from(&mut self, host: i64, tier: Tier, most: usize, wanted: &Wanted) -> rusqlite::Result<()> {
        let queued = self.urls.queued(host, tier.end(), most)?;
        for (slot, url) in queued {
            let shallowest = self.turn.leases.first().map(|lease| lease.entry.depth);
            if !slot.source.is_sitemap_file() && !wanted.allows_depth(slot.depth, shallowest) {
                break;
            }
            self.urls.save(slot, Slot { state: State::Leased, ..slot }, None)?;
            let Slot { key, host, source, depth, rank, is_listed, tries, .. } = slot;
            let recall = || memos::delivered(self.urls.db, &self.job.tenant, key);
            let memo = self.urls.record.plan.since_last.then(recall).transpose()?.flatten();
            self.turn.leases.push(Lease {
                entry: Entry { url, key, host, source, depth, rank, is_listed },
                tries,
                memo,
            });
        }
        Ok(())
    }
}
