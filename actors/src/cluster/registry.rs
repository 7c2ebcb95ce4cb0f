//! The bucket that says which jobs there are, and where each stands.

use std::time::{Duration, SystemTime};

use async_nats::jetstream::kv::{Operation, UpdateErrorKind};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::log::AT_ONCE;
use super::{Cluster, RETRY_PAUSE, decode, encode, trouble};
use crate::crawler::hash;
use crate::{Code, Error, JobKind, JobState, Record, Tenant};

/// The version of all that a job keeps in NATS.
pub const FORMAT: u32 = 1;

/// A job, but for its addresses and pages.
#[derive(Clone, Serialize, Deserialize)]
pub struct Charter {
    pub format: u32,
    /// Names its streams.
    pub id: String,
    pub tenant: String,
    pub kind: JobKind,
    pub name: String,
    /// Its counts are not kept up: they are its streams'.
    pub record: Record,
    pub run: Run,
    pub touched: SystemTime,
}

/// What holds from one start or resume until the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Run {
    pub number: u64,
    pub deadline: Option<SystemTime>,
    /// The most characters that its pages may have, and under such a limit how many they have.
    pub most_chars: Option<usize>,
    pub chars: usize,
    /// What the `--rate-limit` of whoever began it puts between two requests to a host.
    pub interval: Duration,
}

impl Charter {
    pub fn key(&self) -> String {
        key(&Tenant::new(&self.tenant), self.kind, &self.name)
    }

    /// Where it is entered while it is being made or deleted, so that a crash leaves nothing for good.
    pub fn draft_key(&self) -> String {
        format!("draft.{}", self.id)
    }

    pub fn is_running(&self) -> bool {
        self.record.state == JobState::Running
    }

    fn parse(bytes: &[u8]) -> Result<Charter, Error> {
        let newer = || Error::new(Code::NotConfigured, "a later gleaner has made this job", "upgrade this one");
        decode::<Charter>(bytes).and_then(|charter| if charter.format > FORMAT { Err(newer()) } else { Ok(charter) })
    }
}

/// A tenant's name may have characters that a key may not.
pub fn key(tenant: &Tenant, kind: JobKind, name: &str) -> String {
    format!("{:016x}.{}.{name}", hash(tenant.name().as_bytes()), kind.name())
}

impl Cluster {
    /// With its revision.
    pub(super) async fn charter(&self, key: &str) -> Result<Option<(Charter, u64)>, Error> {
        let entry = self.link().await?.jobs.entry(key).await.map_err(trouble)?;
        let entry = entry.filter(|entry| entry.operation == Operation::Put);
        entry.map(|entry| Ok((Charter::parse(&entry.value)?, entry.revision))).transpose()
    }

    /// Those whose keys fit a pattern of subjects.
    pub(super) async fn charters(&self, pattern: &str) -> Result<Vec<Charter>, Error> {
        let bucket = &self.link().await?.jobs;
        let subjects = bucket.stream.info_with_subjects([&bucket.prefix, pattern].concat()).await.map_err(trouble)?;
        let keys = subjects.map_ok(|(subject, _)| subject[bucket.prefix.len()..].to_owned());
        let keys: Vec<_> = keys.try_collect().await.map_err(trouble)?;
        let found = stream::iter(keys).map(|key| async move { self.charter(&key).await }).buffered(AT_ONCE);
        Ok(found.try_collect::<Vec<_>>().await?.into_iter().flatten().map(|(charter, _)| charter).collect())
    }

    /// Writes `charter` if `key` is still at `revision`, where 0 is none.
    pub(super) async fn enter(&self, key: &str, charter: &Charter, revision: u64) -> Result<bool, Error> {
        let charter = Charter { touched: SystemTime::now(), ..charter.clone() };
        match self.link().await?.jobs.update(key, encode(&charter), revision).await {
            Err(error) if error.kind() == UpdateErrorKind::WrongLastRevision => Ok(false),
            outcome => outcome.map(|_| true).map_err(trouble),
        }
    }

    /// Unlike the bucket's own way, it leaves no marker.
    pub(super) async fn strike_out(&self, key: &str) -> Result<(), Error> {
        let bucket = &self.link().await?.jobs;
        bucket.stream.purge().filter([&bucket.prefix, key].concat()).await.map(drop).map_err(trouble)
    }

    /// Calls `found` for each job that is running, and again when it changes, until the connection is lost.
    pub async fn watch(&self, found: impl Fn(Charter)) -> Result<(), Error> {
        let link = self.link().await?;
        let mut changes = link.jobs.watch_with_history("*.*.*").await.map_err(trouble)?;
        self.note(Ok(()));
        while self.current_link().is_some_and(|now| now.connections == link.connections) {
            let Ok(change) = tokio::time::timeout(RETRY_PAUSE, changes.next()).await else { continue };
            let change = change.ok_or_else(|| trouble("a watch ended"))?.map_err(trouble)?;
            match Charter::parse(&change.value) {
                Ok(charter) if charter.is_running() => found(charter),
                Err(error) if change.operation == Operation::Put => tracing::warn!(%error, "passing over a job"),
                _ => {}
            }
        }
        Err(self.unreachable("the connection was lost"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::queue::Item;
    use super::*;

    #[test]
    fn the_first_format_is_read_and_a_later_one_is_refused() {
        let text = include_str!("../../../tests/fixtures/nats-job-v1.json");
        let charter = Charter::parse(text.as_bytes()).unwrap();
        assert_eq!((charter.record.state, charter.record.exported.0), (JobState::Done, 527));
        assert_eq!(charter.key(), "e821368ccf6187f7.command.e2b94a162d954d54");
        let later = text.replace(r#""format": 1"#, r#""format": 9999"#);
        assert_eq!(Charter::parse(later.as_bytes()).err().unwrap().code(), Code::NotConfigured);

        let entry =
            r#"{"url":"http://a.test/","key":6,"host":8,"source":"Link","depth":2,"rank":2.0,"is_listed":true}"#;
        assert_eq!(decode::<Item>(format!(r#"{{"entry":{entry},"tries":1}}"#).as_bytes()).unwrap().entry.depth, 2);
    }
}
