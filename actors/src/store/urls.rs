//! A job's addresses. Every change goes through [`Urls::save`], which keeps the job's counts true.

use rusqlite::{Connection, OptionalExtension, Row, params};
use serde::Serialize;

use super::{JobKind, Record, StoredJob, damaged};
use crate::crawler::{Counts, Entry, Skipped, Source, Tier};
use crate::{Call, Error};

const COLUMNS: &str = "id, key, host, source, depth, rank, is_listed, state, tries";

/// The numbers are in the file, and its indexes name them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Queued = 0,
    Read = 1,
    /// It was another name for a page, or a guess at a sitemap that is not there.
    Gone = 2,
    Leased = 3,
    TooDeep = 4,
    Failed = 5,
    Skipped = 6,
}

const STATES: [State; 7] =
    [State::Queued, State::Read, State::Gone, State::Leased, State::TooDeep, State::Failed, State::Skipped];

/// A row, without its texts.
#[derive(Clone, Copy)]
pub struct Slot {
    pub id: i64,
    pub key: i64,
    pub host: i64,
    pub source: Source,
    pub depth: u32,
    pub rank: f64,
    pub is_listed: bool,
    pub state: State,
    pub tries: u32,
}

/// An address that a crawl knows of.
#[derive(Clone, Serialize)]
pub struct Listed {
    /// Its place in the order of finding.
    #[serde(skip)]
    pub number: u64,
    /// The address.
    pub url: String,
    /// `sitemap` or `crawl`.
    pub source: &'static str,
    /// How many links lead to it from the seed.
    pub depth: u32,
}

pub struct Urls<'a> {
    pub db: &'a Connection,
    pub job: i64,
    pub record: &'a mut Record,
}

impl<'a> Urls<'a> {
    pub fn new(db: &'a Connection, job: i64, record: &'a mut Record) -> Urls<'a> {
        Urls { db, job, record }
    }

    /// Queues an entry, or moves it up if it is waiting and has now been found in a better place.
    pub fn add(&mut self, entry: &Entry) -> rusqlite::Result<()> {
        let Some(old) = self.find(entry.key)? else {
            return self.insert(entry, self.waiting(entry.source, entry.depth)).map(drop);
        };
        let is_upgrade = entry.source == Source::Sitemap && matches!(old.source, Source::Link | Source::Series)
            || (entry.source, old.source) == (Source::Link, Source::Series);
        let is_better = entry.depth < old.depth || entry.rank < old.rank || is_upgrade;
        if !(is_better && old.tries == 0 && matches!(old.state, State::Queued | State::TooDeep)) {
            return Ok(());
        }
        let (depth, source) = (old.depth.min(entry.depth), if is_upgrade { entry.source } else { old.source });
        self.save(
            old,
            Slot { depth, source, rank: old.rank.min(entry.rank), state: self.waiting(source, depth), ..old },
            None,
        )
    }

    pub fn insert(&mut self, entry: &Entry, state: State) -> rusqlite::Result<Slot> {
        let &Entry { key, host, source, depth, rank, is_listed, .. } = entry;
        let sql = "INSERT INTO urls (job, key, url, host, source, depth, rank, is_listed, state) \
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let values =
            params![self.job, key, entry.url.as_str(), host, source as u8, depth, rank, is_listed, state as u8];
        let id = self.db.prepare_cached(sql)?.insert(values)?;
        let slot = Slot { id, key, host, source, depth, rank, is_listed, state, tries: 0 };
        slot.count(&mut self.record.counts, 1);
        Ok(slot)
    }

    pub fn save(&mut self, old: Slot, new: Slot, reason: Option<&str>) -> rusqlite::Result<()> {
        old.count(&mut self.record.counts, -1);
        new.count(&mut self.record.counts, 1);
        let sql = "UPDATE urls SET source = ?, depth = ?, rank = ?, state = ?, tries = ?, reason = ? WHERE id = ?";
        let values = params![new.source as u8, new.depth, new.rank, new.state as u8, new.tries, reason, new.id];
        self.db.prepare_cached(sql)?.execute(values).map(drop)
    }

    fn waiting(&self, source: Source, depth: u32) -> State {
        if source.is_deeper_than(depth, self.record.plan.max_depth) { State::TooDeep } else { State::Queued }
    }

    pub fn find(&self, key: i64) -> rusqlite::Result<Option<Slot>> {
        let mut select = self.db.prepare_cached(&format!("SELECT {COLUMNS} FROM urls WHERE job = ? AND key = ?"))?;
        select.query_row([self.job, key], Slot::of).optional()
    }

    /// Queues again those in `state` that meet `condition`.
    pub fn queue_again(&mut self, state: State, condition: &str) -> rusqlite::Result<()> {
        let sql = format!("SELECT {COLUMNS} FROM urls WHERE job = ? AND state > 2 AND state = ? AND {condition}");
        let mut select = self.db.prepare(&sql)?;
        for old in select.query_map(params![self.job, state as u8], Slot::of)? {
            let old = old?;
            let tries = if state == State::Failed { 0 } else { old.tries };
            self.save(old, Slot { state: State::Queued, tries, ..old }, None)?;
        }
        Ok(())
    }

    /// Sorts those that wait by a new limit.
    pub fn limit_depth(&mut self, most: u32) -> rusqlite::Result<()> {
        self.queue_again(State::TooDeep, &format!("depth <= {most}"))?;
        let sql = format!("SELECT {COLUMNS} FROM urls WHERE job = ? AND state = 0 AND depth > ?");
        let mut select = self.db.prepare(&sql)?;
        for old in select.query_map(params![self.job, most], Slot::of)? {
            let old = old?;
            self.save(old, Slot { state: self.waiting(old.source, old.depth), ..old }, None)?;
        }
        Ok(())
    }

    /// The first host after `previous` that has something queued.
    pub fn next_host(&self, previous: i64) -> rusqlite::Result<Option<i64>> {
        let sql = "SELECT host FROM urls WHERE job = ? AND state = 0 AND host > ? ORDER BY host LIMIT 1";
        self.db.prepare_cached(sql)?.query_row([self.job, previous], |row| row.get(0)).optional()
    }

    /// The head of a host's queue, up to a rank.
    pub fn queued(&self, host: i64, below: f64, most: usize) -> rusqlite::Result<Vec<(Slot, url::Url)>> {
        let sql = format!(
            "SELECT {COLUMNS}, url FROM urls WHERE job = ? AND state = 0 AND host = ? AND rank < ? ORDER BY rank, id"
        );
        let with_url =
            |row: &Row| Ok((Slot::of(row)?, row.get_ref(9)?.as_str()?.parse().map_err(|it| damaged(9, it))?));
        self.db.prepare_cached(&sql)?.query_map(params![self.job, host, below], with_url)?.take(most).collect()
    }
}

impl Slot {
    /// With one more try, and behind all that have fewer.
    pub fn put_off(self) -> Slot {
        Slot { tries: self.tries + 1, rank: Tier::Last.start() * f64::from(self.tries + 3), ..self }
    }

    fn of(row: &Row) -> rusqlite::Result<Slot> {
        let (id, key, host, source, depth, rank, is_listed, state, tries) = row.try_into()?;
        let (source, state) = (numbered(&Source::ALL, source)?, numbered(&STATES, state)?);
        Ok(Slot { id, key, host, source, depth, rank, is_listed, state, tries })
    }

    fn count(self, counts: &mut Counts, change: i64) {
        let is_open = matches!(self.state, State::Queued | State::Leased);
        let is_listed = self.is_listed && (is_open || matches!(self.state, State::Read | State::TooDeep));
        for (count, holds) in [
            (&mut counts.queued, is_open),
            (&mut counts.too_deep, self.state == State::TooDeep),
            (&mut counts.read, self.state == State::Read && !self.source.is_sitemap_file()),
            (&mut counts.failed, self.state == State::Failed),
            (&mut counts.skipped, self.state == State::Skipped),
            (&mut counts.listed, is_listed),
            (&mut counts.from_sitemaps, is_listed && self.source == Source::Sitemap),
        ] {
            *count = count.saturating_add_signed(if holds { change } else { 0 });
        }
    }
}

fn numbered<T: Copy>(all: &[T], number: u8) -> rusqlite::Result<T> {
    all.get(usize::from(number)).copied().ok_or_else(|| damaged(0, std::fmt::Error))
}

impl StoredJob {
    /// The first `most` of its pages' addresses that were found after number `after`. With `as_map`, those of the
    /// sitemaps come before those that only links lead to, and those one link past the depth limit are included.
    pub async fn listed(&self, after: u64, most: usize, as_map: bool, call: &Call) -> Result<Vec<Listed>, Error> {
        let listed = |row: &Row| {
            let source = if row.get::<_, u8>(2)? == Source::Sitemap as u8 { "sitemap" } else { "crawl" };
            Ok(Listed { number: row.get::<_, i64>(0)? as u64, url: row.get(1)?, source, depth: row.get(3)? })
        };
        // A background job has most of the rows that follow, and any other only a few.
        let way = if self.kind == JobKind::Background { "NOT INDEXED" } else { "INDEXED BY urls_by_key" };
        let (states, order) = if as_map { ("0, 1, 3, 4", "min(source, 2), depth, id") } else { ("0, 1, 3", "id") };
        let sql = format!(
            "SELECT id, url, source, depth FROM urls {way} WHERE job = ? AND id > ? AND is_listed \
            AND state IN ({states}) ORDER BY {order} LIMIT ?"
        );
        let values = (self.id, after.min(i64::MAX as u64) as i64, most as i64);
        self.store.read(call, move |db| db.prepare(&sql)?.query_map(values, listed)?.collect()).await
    }

    /// The sitemaps that it has read.
    pub async fn sitemaps(&self, most: usize, call: &Call) -> Result<Vec<String>, Error> {
        let sql = "SELECT url FROM urls INDEXED BY urls_by_key WHERE job = ? AND source > 3 AND state = 1 ORDER BY id LIMIT ?";
        let values = (self.id, most as i64);
        self.store.read(call, move |db| db.prepare(sql)?.query_map(values, |row| row.get(0))?.collect()).await
    }

    /// The first `most` addresses that gave no page, those that failed first.
    pub async fn skipped(&self, most: usize, call: &Call) -> Result<Vec<Skipped>, Error> {
        let sql = "SELECT url, reason FROM urls WHERE job = ? AND state > 2 AND state >= 5 ORDER BY state LIMIT ?";
        let (values, skipped) =
            ((self.id, most as i64), |row: &Row| Ok(Skipped { url: row.get(0)?, reason: row.get(1)? }));
        self.store.read(call, move |db| db.prepare(sql)?.query_map(values, skipped)?.collect()).await
    }
}
