//! A job's work queue and its seen set.
//!
//! A stream is first in, first out. So the queue has lanes: a band for each range of ranks, and within it a lane for
//! each group of hosts, which keeps a slow host from holding up most others.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::job::Streams;
use super::log::AT_ONCE;
use super::{Charter, PATIENCE, decode, encode, trouble};
use crate::Error;
use crate::crawler::{Entry, Tier, Wanted};

/// How long a lease lasts without word from its node.
pub const LEASE: Duration = Duration::from_secs(10);

/// How many groups the hosts are in. It is part of the format.
const HOST_GROUPS: u64 = 64;

/// How many addresses are known to be seen without asking.
const MOST_RECENT: usize = 200_000;

/// An address in the queue, or in the notes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub entry: Entry,
    pub tries: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Why an address gave no page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Note {
    Unwanted,
    TooDeep,
    Skipped,
    Failed,
    /// It failed for a reason that may pass, so the next run tries it again.
    Stalled,
}

impl Note {
    pub fn topic(self) -> &'static str {
        ["unwanted", "deep", "skipped", "failed", "stalled"][self as usize]
    }
}

/// The queue as one node sees it in one run.
pub struct Queue {
    pub streams: Streams,
    run: u64,
    max_depth: Option<u32>,
    has_focus: bool,
    pub is_list: bool,
    /// The depths at which links are known to be seen. Most of a page's links are on every page.
    recent: Mutex<HashMap<i64, u32>>,
    consumers: Mutex<HashMap<String, PullConsumer>>,
}

impl Queue {
    pub fn new(streams: Streams, charter: &Charter) -> Queue {
        let (plan, run, (recent, consumers)) = (&charter.record.plan, charter.run.number, Default::default());
        Queue {
            streams,
            run,
            max_depth: plan.max_depth,
            has_focus: plan.focus.is_some(),
            is_list: plan.is_list(),
            recent,
            consumers,
        }
    }

    /// Queues those that have not been seen.
    pub async fn add(&self, entries: Vec<Entry>) -> Result<(), Error> {
        let mut depths = HashMap::new();
        let is_new = |entry: &Entry| {
            let known = depths.get(&entry.key).or(self.recent.lock().get(&entry.key)).copied();
            let is_new = self.is_news(entry, known);
            is_new.then(|| depths.insert(entry.key, entry.depth));
            is_new
        };
        let entries = Vec::from_iter(entries.into_iter().filter(is_new));
        stream::iter(entries).map(|entry| self.add_one(entry)).buffered(AT_ONCE).try_collect().await
    }

    /// It is marked only once it is queued, so a crash between the two loses nothing. Nodes that both find it unseen
    /// queue it under one id.
    async fn add_one(&self, entry: Entry) -> Result<(), Error> {
        let (key, mut depth) = (entry.key, entry.depth);
        match self.seen_at(key).await? {
            Some(known) if !self.is_news(&entry, Some(known)) => depth = known,
            _ => {
                self.put(Item { entry, tries: 0, reason: None }).await?;
                self.streams.seen.append(&address(key), None, encode(&depth)).await?;
            }
        }
        let mut recent = self.recent.lock();
        if recent.len() == MOST_RECENT {
            recent.clear();
        }
        recent.insert(key, depth);
        Ok(())
    }

    /// Nodes do not keep in step, so a page may be found by a long way first. Under a depth limit it is then visited
    /// again, for what lies beyond it.
    fn is_news(&self, entry: &Entry, known: Option<u32>) -> bool {
        known.is_none_or(|depth| self.max_depth.is_some() && entry.depth < depth && !entry.source.is_sitemap_file())
    }

    async fn seen_at(&self, key: i64) -> Result<Option<u32>, Error> {
        self.streams.seen.last(&address(key)).await?.map(|depth| decode(&depth)).transpose()
    }

    /// Keeps another name of a page from being visited.
    pub async fn mark_seen(&self, alias: &Entry) -> Result<(), Error> {
        self.streams.seen.claim(&address(alias.key), encode(&alias.depth)).await.map(drop)
    }

    pub fn is_too_deep(&self, entry: &Entry) -> bool {
        entry.is_deeper_than(self.max_depth)
    }

    pub async fn put(&self, item: Item) -> Result<(), Error> {
        let entry = &item.entry;
        if self.is_too_deep(entry) {
            return self.note(Note::TooDeep, &item).await;
        }
        let band = match Tier::of(entry.rank) {
            _ if item.tries > 0 => 3,
            Tier::Survey => 0,
            // A link that has nothing of the focus ranks from 1 on.
            Tier::Pages => 1 + u8::from(self.has_focus && entry.rank >= 1.0),
            Tier::Last => 3,
        };
        let id = format!("{}.{}", self.id_of(entry), item.tries);
        self.streams.queue.append(&format!("{band}-{}", group_of(entry.host)), Some(id), encode(&item)).await
    }

    pub async fn note(&self, note: Note, item: &Item) -> Result<(), Error> {
        let id = format!("{}.{}", self.id_of(&item.entry), note.topic());
        self.streams.notes.append(note.topic(), Some(id), encode(item)).await
    }

    fn id_of(&self, entry: &Entry) -> String {
        format!("{:x}.{}.{}", entry.key, self.run, self.max_depth.map_or(0, |_| entry.depth))
    }

    /// Queues again what earlier runs have put aside.
    pub async fn take_back(&self, note: Note) -> Result<(), Error> {
        let (notes, mut next) = (&self.streams.notes, 1);
        let (_, counts) = notes.census().await?;
        let mut left = counts.get(note.topic()).map_or(0, |&count| count as usize);
        let put_again = |payload: bytes::Bytes| async move {
            let entry = decode::<Item>(&payload)?.entry;
            let is_superseded =
                note == Note::TooDeep && self.seen_at(entry.key).await?.is_some_and(|it| it < entry.depth);
            if is_superseded { Ok(()) } else { self.put(Item { entry, tries: 0, reason: None }).await }
        };
        loop {
            let payloads = notes.read(note.topic(), &mut next, left.min(8 * AT_ONCE)).await?;
            if payloads.is_empty() {
                return Ok(());
            }
            left -= payloads.len();
            stream::iter(payloads).map(put_again).buffered(AT_ONCE).try_collect::<()>().await?;
            notes.drop_before(note.topic(), next).await?;
        }
    }

    /// Leases what there is room for, from the first band that has anything left, leased or not.
    pub async fn pull(
        &self,
        lanes: &BTreeMap<String, u64>,
        wanted: &Wanted,
        mut room: usize,
    ) -> Result<Vec<Message>, Error> {
        let band = lanes.keys().next().and_then(|lane| lane.split('-').next());
        let mut open = Vec::from_iter(lanes.iter().filter_map(|(lane, &count)| {
            let (_, group) = lane.split_once('-').filter(|&(own, _)| Some(own) == band)?;
            let group: u64 = group.parse().ok()?;
            let rooms = wanted.hosts.iter().filter(|&(&host, _)| group_of(host) == group).map(|(_, &room)| room);
            Some((lane.clone(), rooms.min().unwrap_or(wanted.at_other_hosts).min(count as usize)))
        }));
        fastrand::shuffle(&mut open);
        for (_, most) in &mut open {
            *most = room.min(*most);
            room -= *most;
        }
        open.retain(|&(_, most)| most > 0);
        let pulls = stream::iter(open).map(|(lane, most)| tokio::time::timeout(PATIENCE, self.pull_from(lane, most)));
        let pulled: Vec<_> = pulls.buffered(AT_ONCE).map(|pull| pull.map_err(trouble).flatten()).collect().await;
        // What one lane has given is leased now, whatever became of the others.
        let failure = pulled.iter().find_map(|pull| pull.as_ref().err().cloned());
        let messages = Vec::from_iter(pulled.into_iter().flatten().flatten());
        failure.iter().for_each(|_| self.consumers.lock().clear());
        failure.filter(|_| messages.is_empty()).map_or(Ok(messages), Err)
    }

    async fn pull_from(&self, lane: String, most: usize) -> Result<Vec<Message>, Error> {
        let known = self.consumers.lock().get(&lane).cloned();
        let consumer = match known {
            Some(consumer) => consumer,
            None => {
                let config = pull::Config {
                    durable_name: Some(lane.clone()),
                    filter_subject: self.streams.queue.subject(&lane),
                    ack_wait: LEASE,
                    max_ack_pending: -1,
                    ..Default::default()
                };
                let consumer =
                    self.streams.queue.stream.get_or_create_consumer(&lane, config).await.map_err(trouble)?;
                self.consumers.lock().insert(lane, consumer.clone());
                consumer
            }
        };
        consumer.fetch().max_messages(most).messages().await.map_err(trouble)?.try_collect().await.map_err(trouble)
    }

    /// A server that is killed may record the end of a lease and yet keep its message, which no one is then given. A new
    /// consumer starts from all that is there.
    pub async fn unblock(&self, lanes: &BTreeMap<String, u64>) -> Result<(), Error> {
        let stream = &self.streams.queue.stream;
        for lane in lanes.keys() {
            if stream.consumer_info(lane).await.is_ok_and(|it| it.num_pending == 0 && it.num_ack_pending == 0) {
                stream.delete_consumer(lane).await.map_err(trouble)?;
            }
        }
        self.consumers.lock().clear();
        Ok(())
    }
}

fn address(key: i64) -> String {
    format!("address.{key:016x}")
}

fn group_of(host: i64) -> u64 {
    host as u64 % HOST_GROUPS
}
