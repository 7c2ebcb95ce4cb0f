//! Jobs and their pages: making, finding, reading and deleting them.

use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::urls::Urls;
use super::{Store, excerpts, from_json, memos, to_json};
use crate::crawler::{Counts, CrawledPage, Entry, Plan, Stop};
use crate::{Call, Error, Tenant};

/// How many rows one transaction adds or clears, so that others get their turn.
const SLICE: usize = 5000;

/// Who runs a crawl, which decides how long it is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    /// One call of a tool after another. It is kept for a week after the last.
    Call,
    /// The command line. It is kept for 30 days, and each page only until it has been written out.
    Command,
    /// The server, in the background. It can be searched, and is kept until it is deleted.
    Background,
}

impl JobKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            JobKind::Call => "call",
            JobKind::Command => "command",
            JobKind::Background => "background",
        }
    }
}

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum JobState {
    Running,
    Paused,
    Done,
    Cancelled,
    Failed,
}

/// All that is known of a job but its addresses and pages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// What it does.
    pub plan: Plan,
    /// Where it stands. One whose process has died is paused.
    pub state: JobState,
    /// Why it last stopped.
    pub stop: Option<Stop>,
    /// Why it failed, in the server's own words.
    pub error: Option<String>,
    /// How far it has got.
    pub counts: Counts,
    /// How many of its pages have been written out, and the bytes that they took.
    pub exported: (u64, u64),
}

impl Record {
    /// That of a job that has not run yet.
    pub(crate) fn new(plan: Plan) -> Record {
        Record { plan, state: JobState::Paused, stop: None, error: None, counts: Counts::default(), exported: (0, 0) }
    }

    /// Notes how a run ended, unless the job has been stopped meanwhile.
    pub(crate) fn end(&mut self, outcome: &Result<Stop, Error>) {
        if self.state == JobState::Running {
            self.state = match outcome {
                Ok(Stop::Cancelled) => JobState::Paused,
                Ok(Stop::ThrottledOut) | Err(_) => JobState::Failed,
                Ok(_) => JobState::Done,
            };
            (self.stop, self.error) = (outcome.clone().ok(), outcome.as_ref().err().map(Error::to_string));
        }
    }
}

/// The way to one job's rows.
#[derive(Clone)]
pub struct StoredJob {
    pub(super) store: Store,
    pub(super) id: i64,
    pub(super) tenant: Tenant,
    /// Who runs it.
    pub kind: JobKind,
    /// What its tenant calls it.
    pub name: String,
}

impl Store {
    /// Makes a job that is paused, with `entries` in its frontier. It has its name only once it has all of them.
    pub async fn create(
        &self,
        kind: JobKind,
        name: String,
        plan: Plan,
        entries: impl Iterator<Item = Entry>,
        call: &Call,
    ) -> Result<StoredJob, Error> {
        let (record, tenant) = (to_json(&Record::new(plan)), call.tenant.clone());
        let insert = move |db: &Connection| {
            let sql = "INSERT INTO jobs (tenant, name, kind, record) VALUES (?, random(), 'draft', ?) RETURNING id";
            db.query_one(sql, [tenant.name(), &record], |row| row.get(0))
        };
        let id = self.write(call, insert).await?;
        let job = StoredJob { store: self.clone(), id, tenant: call.tenant.clone(), kind, name: name.clone() };
        let mut entries = entries.peekable();
        while entries.peek().is_some() {
            let slice = Vec::from_iter(entries.by_ref().take(SLICE));
            job.change(call, move |db, record| slice.iter().try_for_each(|it| Urls::new(db, id, record).add(it)))
                .await?;
        }
        let publish = move |db: &Connection| {
            let sql = "UPDATE OR IGNORE jobs SET name = ?, kind = ? WHERE id = ?";
            let is_published = db.execute(sql, params![name, kind.name(), id])? == 1;
            (is_published && kind == JobKind::Background).then(|| excerpts::create(db, id)).transpose()?;
            Ok(is_published)
        };
        let is_published = self.write(call, publish).await?;
        tokio::spawn(self.clone().clear_away());
        if is_published { Ok(job) } else { Err(Error::busy("another process has just started this crawl")) }
    }

    /// The tenant's job of this name, or else its latest jobs.
    pub async fn jobs(
        &self,
        kind: JobKind,
        name: Option<String>,
        call: &Call,
    ) -> Result<Vec<(StoredJob, Record)>, Error> {
        let (store, tenant) = (self.clone(), call.tenant.clone());
        let list = move |db: &Connection| {
            let job = |row: &Row| {
                let (id, name) = (row.get(0)?, row.get(1)?);
                let job = StoredJob { store: store.clone(), id, tenant: tenant.clone(), kind, name };
                from_json(row, 2).map(|record| (job.clone(), job.as_it_stands(record)))
            };
            let which = if name.is_some() { "name = ?3" } else { "name IS NOT ?3 ORDER BY id DESC LIMIT 1000" };
            let sql = format!("SELECT id, name, record FROM jobs WHERE tenant = ?1 AND kind = ?2 AND {which}");
            db.prepare_cached(&sql)?.query_map(params![tenant.name(), kind.name(), name], job)?.collect()
        };
        self.read(call, list).await
    }

    /// Clears away what is deleted or has expired. What a crash leaves is met the next time.
    async fn clear_away(self) {
        let call = Call::new(Duration::MAX);
        let expire = |db: &Connection| {
            let sql = "UPDATE jobs SET name = NULL WHERE name IS NOT NULL AND unixepoch() - touched > 86400 * \
                CASE kind WHEN 'draft' THEN 1 WHEN 'call' THEN 7 WHEN 'command' THEN 30 END";
            db.execute(sql, []).and_then(|_| memos::expire(db))
        };
        let _ = self.write(&call, expire).await;
        while let Ok(Some(job)) = self.write(&call, clear_slice).await {
            self.locks.forget(job);
        }
    }
}

pub fn deleted() -> Error {
    Error::bad_input("the job has been deleted", "start anew")
}

/// Gives the job whose rows it cleared, if there is one.
fn clear_slice(db: &Connection) -> rusqlite::Result<Option<i64>> {
    let deleted = db.query_row("SELECT id FROM jobs WHERE name IS NULL", [], |row| row.get(0)).optional()?;
    let Some(job) = deleted else { return Ok(None) };
    let mut cleared = 0;
    for (table, column) in [("urls", "key"), ("contents", "hash"), ("pages", "number")] {
        let sql = format!(
            "DELETE FROM {table} WHERE job = ?1 AND {column} IN (SELECT {column} FROM {table} WHERE job = ?1 LIMIT {SLICE})"
        );
        cleared += db.execute(&sql, [job])?;
    }
    if cleared == 0 {
        excerpts::delete(db, job)?;
        db.execute("DELETE FROM jobs WHERE id = ?", [job])?;
    }
    // It frees one page for each row that is taken.
    db.prepare("PRAGMA incremental_vacuum(20000)")?.query_map([], |_| Ok(()))?.try_for_each(|freed| freed)?;
    Ok(Some(job))
}

impl StoredJob {
    /// Whether a Crawler has it, in any process.
    pub fn is_being_run(&self) -> bool {
        self.store.is_locked(self.id)
    }

    fn as_it_stands(&self, record: Record) -> Record {
        let is_abandoned = record.state == JobState::Running && !self.is_being_run();
        Record { state: if is_abandoned { JobState::Paused } else { record.state }, ..record }
    }

    pub(crate) async fn stored_record(&self, call: &Call) -> Result<Record, Error> {
        let found = self.store.jobs(self.kind, Some(self.name.clone()), call).await?.pop();
        found.map(|(_, record)| record).ok_or_else(deleted)
    }

    /// One transaction that may change the record. It fails if the job has been deleted.
    pub(super) async fn change<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(&Connection, &mut Record) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let id = self.id;
        let change = move |db: &Connection| {
            let mut select = db.prepare_cached("SELECT record FROM jobs WHERE id = ? AND name IS NOT NULL")?;
            let Some(mut record) = select.query_one([id], |row| from_json(row, 0)).optional()? else { return Ok(None) };
            let result = work(db, &mut record)?;
            let mut update = db.prepare_cached("UPDATE jobs SET record = ?, touched = unixepoch() WHERE id = ?")?;
            update.execute(params![to_json(&record), id]).map(|_| Some(result))
        };
        self.store.write(call, change).await?.ok_or_else(deleted)
    }

    /// Changes its record. If that stops it, its Crawler hears so when it next asks.
    pub(crate) async fn amend(
        &self,
        work: impl FnOnce(&mut Record) + Send + 'static,
        call: &Call,
    ) -> Result<(), Error> {
        let amend = |_: &Connection, record: &mut Record| {
            work(record);
            Ok(())
        };
        self.change(call, amend).await
    }

    /// Stores the job's next page.
    pub(super) fn add_page(
        &self,
        db: &Connection,
        record: &mut Record,
        key: i64,
        page: &CrawledPage,
    ) -> rusqlite::Result<()> {
        let number = record.counts.pages as i64;
        let values = params![self.id, number, key, page.url, page.title, page.depth, page.content];
        db.prepare_cached("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
        (self.kind == JobKind::Background).then(|| excerpts::add(db, self.id, number, page)).transpose()?;
        record.counts.pages += 1;
        Ok(())
    }

    /// Its pages from number `first` on: at least one, and then up to about `most_bytes`.
    pub async fn pages(&self, first: u64, most_bytes: usize, call: &Call) -> Result<Vec<CrawledPage>, Error> {
        let id = self.id;
        let read = move |db: &Connection| {
            let sql = "SELECT url, title, depth, content FROM pages WHERE job = ? AND number >= ? ORDER BY number";
            let (mut select, mut pages, mut bytes) = (db.prepare_cached(sql)?, Vec::new(), 0);
            let mut rows = select.query([id, first.min(i64::MAX as u64) as i64])?;
            while let Some(row) = rows.next()?.filter(|_| bytes <= most_bytes) {
                let (url, title, depth, content) = <(String, String, u32, String)>::try_from(row)?;
                bytes += url.len() + title.len() + content.len();
                pages.push(CrawledPage { url, title, depth, content });
            }
            Ok(pages)
        };
        self.store.read(call, read).await
    }

    /// Notes that the tenant has been given these pages, for `since_last`.
    pub async fn delivered(&self, numbers: Range<u64>, call: &Call) -> Result<(), Error> {
        let (id, tenant) = (self.id, self.tenant.clone());
        self.change(call, move |db, _| memos::deliver(db, &tenant, id, numbers)).await
    }

    /// Notes that its first `pages` have been written out in `bytes`, and drops them.
    pub async fn exported(&self, pages: u64, bytes: u64, call: &Call) -> Result<(), Error> {
        let id = self.id;
        let drop_pages = move |db: &Connection, record: &mut Record| {
            record.exported = (pages, bytes);
            db.prepare_cached("DELETE FROM pages WHERE job = ? AND number < ?")?.execute([id, pages as i64]).map(drop)
        };
        self.change(call, drop_pages).await
    }

    /// It is gone at once, and its rows soon after.
    pub async fn delete(&self, call: &Call) -> Result<(), Error> {
        let id = self.id;
        self.store.write(call, move |db| db.execute("UPDATE jobs SET name = NULL WHERE id = ?", [id])).await?;
        tokio::spawn(self.store.clone().clear_away());
        Ok(())
    }
}
