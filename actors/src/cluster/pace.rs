//! Keeps the crawls of all nodes together to one host's rate, `Crawl-delay` and `Retry-After`.
//!
//! A bucket has the moment from which each host may next be asked. A node takes that moment by moving it on. The moments
//! only ever rise, so nodes whose clocks differ still keep to the rate.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use async_nats::jetstream::kv::UpdateErrorKind;
use parking_lot::Mutex;
use url::Url;

use super::{Cluster, decode, encode, trouble};
use crate::crawler::hash;
use crate::fetcher::host_of;
use crate::{Error, FetchConfig};

pub const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// With no rate to keep, a node looks this often for a pause that another has been asked for.
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

/// Hosts that nobody waits for are forgotten past this many.
const MOST_HOSTS: usize = 1024;

pub struct SharedPace {
    cluster: Cluster,
    interval: Duration,
    /// When each was last looked at. A caller holds the lock until its moment, so a node never has more than one.
    hosts: Mutex<HashMap<String, Arc<tokio::sync::Mutex<Option<Instant>>>>>,
}

/// The time between two requests under `--rate-limit`.
pub fn interval(config: &FetchConfig) -> Duration {
    let rate = config.rate_limit.filter(|&rate| rate > 0.0);
    rate.map_or(Duration::ZERO, |rate| Duration::from_secs_f64(rate.recip().min(LONGEST_PAUSE.as_secs_f64())))
}

impl SharedPace {
    /// The slower of the job's rate and this node's holds.
    pub fn new(cluster: &Cluster, of_job: Duration) -> SharedPace {
        let interval = of_job.max(interval(&cluster.0.config.fetch));
        SharedPace { cluster: cluster.clone(), interval, hosts: Mutex::default() }
    }

    /// Waits until `url`'s host may be asked, and keeps all nodes from it for at least `delay` after.
    pub async fn wait(&self, url: &Url, delay: Duration) {
        let (key, gap) = (key_of(url), delay.max(self.interval).min(LONGEST_PAUSE));
        let host = {
            let mut hosts = self.hosts.lock();
            if hosts.len() > MOST_HOSTS {
                hosts.retain(|_, host| Arc::strong_count(host) > 1);
            }
            hosts.entry(key.clone()).or_default().clone()
        };
        let mut last_look = host.lock().await;
        if gap.is_zero() && last_look.is_some_and(|last| last.elapsed() < LOOK_INTERVAL) {
            return;
        }
        let moment = self.cluster.persist(|| self.advance(&key, |free| (!gap.is_zero()).then(|| free + gap))).await;
        if let Ok(wait) = moment.duration_since(SystemTime::now()) {
            tokio::time::sleep(wait).await;
        }
        *last_look = Some(Instant::now());
    }

    /// Keeps all nodes from `url`'s host for a time.
    pub async fn pause(&self, url: &Url, wait: Duration) {
        let until = SystemTime::now() + wait.min(LONGEST_PAUSE);
        self.cluster.note(self.advance(&key_of(url), |free| (free < until).then_some(until)).await);
    }

    /// Gives the moment from which the host is free, and moves that to what `next` makes of it.
    async fn advance(&self, key: &str, next: impl Fn(SystemTime) -> Option<SystemTime>) -> Result<SystemTime, Error> {
        let bucket = &self.cluster.link().await?.paces;
        loop {
            let entry = bucket.entry(key).await.map_err(trouble)?;
            let stored = entry.as_ref().and_then(|entry| decode::<SystemTime>(&entry.value).ok());
            let free = stored.unwrap_or(SystemTime::UNIX_EPOCH).max(SystemTime::now());
            let Some(next) = next(free) else { return Ok(free) };
            match bucket.update(key, encode(&next), entry.map_or(0, |entry| entry.revision)).await {
                Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => {}
                outcome => return outcome.map(|_| free).map_err(trouble),
            }
        }
    }
}

fn key_of(url: &Url) -> String {
    format!("{:016x}", hash(host_of(url).as_bytes()))
}
