//! The Frontier of one node in one run of a shared job. While NATS is away it keeps what has been settled, and leases
//! nothing.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use async_nats::jetstream::{AckKind, Message};
use futures_util::future::{BoxFuture, join_all, try_join_all};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, sleep_until};

use super::job::Census;
use super::log::Claim;
use super::queue::{Item, LEASE, Note, Queue};
use super::{Charter, SharedJob, decode, encode, pages, trouble};
use crate::Error;
use crate::crawler::{
    Counts, DUPLICATE, Entry, Frontier, Lease, Outcome, Read, Settlement, Source, Stop, Tier, Turn, Wanted,
    hold_back_copys_links,
};

/// An exchange costs a few requests however little it carries, so they are at least this far apart.
const SPACING: Duration = Duration::from_millis(25);

/// The messages of this node's leases, by their entries' keys.
type Held = Mutex<HashMap<i64, Message>>;

pub struct SharedFrontier {
    job: SharedJob,
    queue: Queue,
    run: u64,
    held: Arc<Held>,
    /// What this node has stored.
    own: Mutex<Counts>,
    /// If the run has a limit on characters, those that this node has yet to add to its count.
    uncounted: Option<AtomicUsize>,
    state: tokio::sync::Mutex<State>,
}

struct State {
    unstored: Vec<Settlement>,
    counts: Counts,
    /// The characters of the run's pages that the Crawler has been told of.
    chars: usize,
    last_exchange: Instant,
    last_change: Instant,
}

/// The keys of an entry, and of the page that it led to.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Finder {
    entry: i64,
    page: i64,
}

/// What is to be done about a settlement, once its links are queued.
enum Verdict<'a> {
    /// Under this key.
    Keep(i64, &'a Read),
    Note(Note, Option<String>),
    Again,
    Nothing,
}

impl SharedFrontier {
    pub async fn join(job: &SharedJob, charter: &Charter) -> Result<SharedFrontier, Error> {
        let streams = job.streams().await?;
        let (Census { counts, .. }, now, held) = (streams.census().await?, Instant::now(), Arc::default());
        tokio::spawn(renew(Arc::downgrade(&held)));
        let state = State { unstored: Vec::new(), counts, chars: 0, last_exchange: now, last_change: now };
        let (queue, run) = (Queue::new(streams, charter), charter.run.number);
        Ok(SharedFrontier {
            job: job.clone(),
            queue,
            run,
            held,
            own: Mutex::default(),
            uncounted: charter.run.most_chars.map(|_| 0.into()),
            state: state.into(),
        })
    }

    /// The charter, for as long as this run lasts.
    async fn charter(&self) -> Result<Option<Charter>, Error> {
        Ok(self.job.charter().await?.filter(|charter| charter.is_running() && charter.run.number == self.run))
    }

    async fn trade(&self, state: &mut State, wanted: Option<Wanted>) -> Result<Turn, Error> {
        let stored = self.store(&mut state.unstored).await;
        let Some(charter) = self.charter().await? else {
            return Ok(Turn { counts: state.counts, is_called_off: true, ..Turn::default() });
        };
        stored?;
        let Census { counts, lanes } = self.queue.streams.census().await?;
        if counts != std::mem::replace(&mut state.counts, counts) {
            state.last_change = Instant::now();
        } else if state.last_change.elapsed() > 2 * LEASE {
            state.last_change = Instant::now();
            self.queue.unblock(&lanes).await?;
        }
        let mut turn = Turn { counts, home: charter.record.plan.home, ..Turn::default() };
        if let Some(wanted) = wanted {
            let tier = if lanes.keys().any(|lane| lane.starts_with("0-")) { Tier::Survey } else { Tier::Pages };
            let messages = self.queue.pull(&lanes, &wanted, wanted.room(&counts, tier)).await?;
            // The seed's node tells where the seed is before it queues anything.
            if turn.home.is_none() && charter.record.plan.seed.is_some() && !messages.is_empty() {
                turn.home = self.job.charter().await?.and_then(|charter| charter.record.plan.home);
            }
            turn.leases = join_all(messages.into_iter().map(|it| self.lease(it))).await.into_iter().flatten().collect();
        }
        turn.page_chars.push(charter.run.chars.saturating_sub(std::mem::replace(&mut state.chars, charter.run.chars)));
        Ok(turn)
    }

    /// A message that is neither held nor answered comes again when its lease runs out.
    async fn lease(&self, message: Message) -> Option<Lease> {
        let Ok(item) = decode::<Item>(&message.payload) else {
            tracing::warn!("dropping a message in a job's queue that is no address");
            let _ = message.ack().await;
            return None;
        };
        if self.queue.is_too_deep(&item.entry) {
            self.queue.note(Note::TooDeep, &item).await.ok()?;
            let _ = message.ack().await;
            return None;
        }
        let mut held = self.held.lock();
        let is_new = !held.contains_key(&item.entry.key);
        held.entry(item.entry.key).or_insert(message);
        is_new.then_some(Lease { entry: item.entry, tries: item.tries, memo: None })
    }

    /// If it fails, all of it is done again.
    async fn store(&self, unstored: &mut Vec<Settlement>) -> Result<(), Error> {
        self.job.cluster.check().await?;
        if let Some(home) = unstored.iter().find_map(|settlement| settlement.home.as_ref()) {
            self.job.change(|charter| charter.record.plan.home = Some(home.clone())).await?;
        }
        let (verdicts, links): (Vec<_>, Vec<_>) =
            try_join_all(unstored.iter().map(|settlement| self.judge(settlement))).await?.into_iter().unzip();
        self.queue.add(links.concat()).await?;
        try_join_all(unstored.iter().zip(verdicts).map(|(it, verdict)| self.conclude(&it.lease, verdict))).await?;
        unstored.clear();
        if let Some(uncounted) = &self.uncounted
            && let chars @ 1.. = uncounted.load(Relaxed)
        {
            self.job.change(|it| it.run.chars += if it.run.number == self.run { chars } else { 0 }).await?;
            uncounted.fetch_sub(chars, Relaxed);
        }
        Ok(())
    }

    /// With the entries that are to be queued.
    async fn judge<'a>(&self, settlement: &'a Settlement) -> Result<(Verdict<'a>, Vec<Entry>), Error> {
        let (Lease { entry, tries, .. }, mut links) = (&settlement.lease, settlement.entries.clone());
        let verdict = match &settlement.outcome {
            // It waits for the page that it calls canonical, in case that fails.
            Outcome::Read(read) if read.canonical.is_some() && *tries == 0 && entry.source != Source::Seed => {
                links = Vec::from_iter(read.canonical.clone());
                Verdict::Again
            }
            Outcome::Read(read) => {
                let own = Finder { entry: entry.key, page: read.moved_to.as_ref().unwrap_or(entry).key };
                let (first, first_with_links) =
                    tokio::try_join!(self.first_with(read.content, own), self.first_with(read.with_links, own))?;
                if first != own {
                    let rank = if *tries > 0 { Tier::Last.start() } else { entry.rank };
                    hold_back_copys_links(&mut links, rank, first_with_links == own);
                }
                // A redirect from its canonical address may have brought it already.
                let is_stored = read.canonical.is_some() && pages::has(&self.queue.streams, own.page).await?;
                match first.page == own.page || self.queue.is_list {
                    _ if is_stored => Verdict::Nothing,
                    true => Verdict::Keep(read.canonical.as_ref().map_or(own.page, |it| it.key), read),
                    false if read.moved_to.is_some() => Verdict::Nothing,
                    false => Verdict::Note(Note::Skipped, Some(DUPLICATE.into())),
                }
            }
            Outcome::Listed | Outcome::Absent => Verdict::Nothing,
            Outcome::Skipped(reason) => Verdict::Note(Note::Skipped, Some(reason.clone())),
            Outcome::Failed { reason, may_pass } => {
                Verdict::Note(if *may_pass { Note::Stalled } else { Note::Failed }, Some(reason.clone()))
            }
            Outcome::Again => Verdict::Again,
        };
        Ok((verdict, links))
    }

    /// Who found this content first, which is `own` if no other has. The answer is the same each time.
    async fn first_with(&self, content: i64, own: Finder) -> Result<Finder, Error> {
        let (seen, topic) = (&self.queue.streams.seen, format!("content.{content:016x}"));
        if seen.claim(&topic, encode(&own)).await? == Claim::Won {
            return Ok(own);
        }
        decode(&seen.last(&topic).await?.ok_or_else(|| trouble("a replica is behind"))?)
    }

    async fn conclude(&self, lease: &Lease, verdict: Verdict<'_>) -> Result<(), Error> {
        let item = |reason| Item { entry: lease.entry.clone(), tries: lease.tries, reason };
        match verdict {
            Verdict::Keep(key, read) => {
                match &read.page {
                    None => self.note(Note::Unwanted, &item(None)).await?,
                    Some(page) => match pages::store(&self.queue.streams, key, page).await? {
                        // The job has all that it wants. The lease goes back when this node leaves.
                        Claim::Full => return Ok(()),
                        Claim::Taken if read.canonical.is_some() => {
                            self.note(Note::Skipped, &item(Some(DUPLICATE.into()))).await?
                        }
                        Claim::Taken => {}
                        Claim::Won => {
                            self.uncounted
                                .iter()
                                .for_each(|it| _ = it.fetch_add(page.content.chars().count(), Relaxed));
                            let own = &mut *self.own.lock();
                            (own.pages, own.read) = (own.pages + 1, own.read + 1);
                        }
                    },
                }
                try_join_all(read.moved_to.iter().chain(&read.canonical).map(|it| self.queue.mark_seen(it))).await?;
            }
            Verdict::Note(note, reason) => self.note(note, &item(reason)).await?,
            Verdict::Again => self.queue.put(Item { tries: lease.tries + 1, ..item(None) }).await?,
            Verdict::Nothing => {}
        }
        let message = self.held.lock().remove(&lease.entry.key);
        answer(message, AckKind::Ack).await;
        Ok(())
    }

    async fn note(&self, note: Note, item: &Item) -> Result<(), Error> {
        self.queue.note(note, item).await?;
        let own = &mut *self.own.lock();
        match note {
            Note::Unwanted => own.read += 1,
            Note::TooDeep => own.too_deep += 1,
            Note::Skipped => own.skipped += 1,
            Note::Failed | Note::Stalled => own.failed += 1,
        }
        Ok(())
    }
}

impl Frontier for SharedFrontier {
    fn exchange(&self, settled: Vec<Settlement>, wanted: Option<Wanted>) -> BoxFuture<'_, Result<Turn, Error>> {
        Box::pin(async {
            let state = &mut *self.state.lock().await;
            state.unstored.extend(settled);
            sleep_until((state.last_exchange + SPACING).into()).await;
            state.last_exchange = Instant::now();
            let turn = self.job.cluster.note(self.trade(state, wanted).await);
            Ok(Turn { own: Some(*self.own.lock()), ..turn.unwrap_or(Turn { counts: state.counts, ..Turn::default() }) })
        })
    }

    /// A node that is merely leaving ends nothing for the others.
    fn close(&self, outcome: Result<Stop, Error>) -> BoxFuture<'_, Result<Counts, Error>> {
        Box::pin(async move {
            let state = &mut *self.state.lock().await;
            let stored = self.store(&mut state.unstored).await;
            self.job.cluster.check().await?;
            let held = std::mem::take(&mut *self.held.lock());
            answer(held.into_values(), AckKind::Nak(None)).await;
            // Its answer comes after the server has heard all of those.
            if self.charter().await?.is_some() && !matches!(outcome, Ok(Stop::Cancelled)) {
                stored?;
                self.job.change(|it| _ = (it.run.number == self.run).then(|| it.record.end(&outcome))).await?;
            }
            Ok(state.counts)
        })
    }

    fn is_shared(&self) -> bool {
        true
    }
}

/// An answer that is lost costs a second visit, and no more.
async fn answer(messages: impl IntoIterator<Item = Message>, kind: AckKind) {
    for message in messages {
        let _ = message.ack_with(kind).await;
    }
}

/// Keeps the leases for as long as their Frontier lasts.
async fn renew(held: Weak<Held>) {
    while let Some(messages) = held.upgrade().map(|held| Vec::from_iter(held.lock().values().cloned())) {
        answer(messages, AckKind::Progress).await;
        sleep(LEASE / 4).await;
    }
}
