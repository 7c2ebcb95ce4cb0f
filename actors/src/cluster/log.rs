//! One stream of one job, with the few things that are asked of it.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::time::Duration;

use async_nats::jetstream::context::{DeleteStreamErrorKind, PublishErrorKind};
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{self, DirectGetError, DirectGetErrorKind, DiscardPolicy, Stream};
use async_nats::jetstream::{self, Context, ErrorCode};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};

use super::trouble;
use crate::Error;

/// How many requests of one kind may be under way at once.
pub const AT_ONCE: usize = 128;

/// For how long a message is dropped if one with its id has been stored.
const DUPLICATE_WINDOW: Duration = Duration::from_mins(2);

#[derive(Clone)]
pub struct Log {
    jetstream: Context,
    pub stream: Stream<()>,
    name: String,
    /// What its subjects start with.
    prefix: String,
}

/// What came of [`Log::claim`].
#[derive(PartialEq, Eq)]
pub enum Claim {
    Won,
    Taken,
    /// The stream has as many messages as it may.
    Full,
}

impl Log {
    /// It asks the server nothing.
    pub async fn new(jetstream: &Context, job: &str, part: &str) -> Result<Log, Error> {
        let (name, prefix) = (format!("gleaner_{job}_{part}"), format!("gleaner.{job}.{part}."));
        let stream = jetstream.get_stream_no_info(&name).await.map_err(trouble)?;
        Ok(Log { jetstream: jetstream.clone(), stream, name, prefix })
    }

    pub async fn create(&self, config: stream::Config) -> Result<(), Error> {
        let config = stream::Config {
            name: self.name.clone(),
            subjects: vec![self.subject(">")],
            discard: DiscardPolicy::New,
            duplicate_window: DUPLICATE_WINDOW,
            allow_direct: true,
            ..config
        };
        self.jetstream.create_stream(config).await.map(drop).map_err(trouble)
    }

    /// Raises the most messages that it takes. To lower that could make the server drop some.
    pub async fn widen(&self, most: Option<u64>) -> Result<(), Error> {
        let config = self.stream.get_info().await.map_err(trouble)?.config;
        let max_messages = most.and_then(|most| i64::try_from(most).ok()).unwrap_or(-1);
        if config.max_messages > 0 && !(0..=config.max_messages).contains(&max_messages) {
            self.jetstream.update_stream(stream::Config { max_messages, ..config }).await.map_err(trouble)?;
        }
        Ok(())
    }

    pub async fn delete(&self) -> Result<(), Error> {
        let Err(error) = self.jetstream.delete_stream(&self.name).await else { return Ok(()) };
        match error.kind() {
            DeleteStreamErrorKind::JetStream(it) if it.error_code() == ErrorCode::STREAM_NOT_FOUND => Ok(()),
            _ => Err(trouble(error)),
        }
    }

    pub fn subject(&self, topic: &str) -> String {
        [&self.prefix, topic].concat()
    }

    pub fn most_bytes(&self) -> usize {
        self.jetstream.client().max_payload()
    }

    /// Adds a message, unless one with this `id` has just been added.
    pub async fn append(&self, topic: &str, id: Option<String>, payload: Bytes) -> Result<(), Error> {
        let message = id.into_iter().fold(PublishMessage::build().payload(payload), PublishMessage::message_id);
        let stored = self.jetstream.send_publish(self.subject(topic), message).await.map_err(trouble)?;
        stored.await.map(drop).map_err(trouble)
    }

    /// Adds a message if it is the first of its `topic`.
    pub async fn claim(&self, topic: &str, payload: Bytes) -> Result<Claim, Error> {
        let message = PublishMessage::build().payload(payload).expected_last_subject_sequence(0);
        let stored = self.jetstream.send_publish(self.subject(topic), message).await.map_err(trouble)?;
        let Err(error) = stored.await else { return Ok(Claim::Won) };
        // The server has one code for every failure to store.
        let said = error.source().and_then(|source| source.downcast_ref::<jetstream::Error>());
        match error.kind() {
            PublishErrorKind::WrongLastSequence => Ok(Claim::Taken),
            _ if said.is_some_and(|said| said.to_string().contains("maximum messages exceeded")) => Ok(Claim::Full),
            _ => Err(trouble(error)),
        }
    }

    pub async fn last(&self, topic: &str) -> Result<Option<Bytes>, Error> {
        Ok(found(self.stream.direct_get_last_for_subject(self.subject(topic)).await)?.map(|it| it.payload))
    }

    /// Messages are numbered from 1.
    pub async fn at(&self, sequence: u64) -> Result<Option<Bytes>, Error> {
        Ok(found(self.stream.direct_get(sequence).await)?.map(|it| it.payload))
    }

    /// Up to `most` messages of `topic`, from the number `next` on, which it moves past them.
    pub async fn read(&self, topic: &str, next: &mut u64, most: usize) -> Result<Vec<Bytes>, Error> {
        let mut payloads = Vec::new();
        while payloads.len() < most {
            let message = self.stream.direct_get_next_for_subject(self.subject(topic), Some(*next)).await;
            let Some(message) = found(message)? else { break };
            *next = message.sequence + 1;
            payloads.push(message.payload);
        }
        Ok(payloads)
    }

    /// Drops the messages of `topic` before the number `end`.
    pub async fn drop_before(&self, topic: &str, end: u64) -> Result<(), Error> {
        self.stream.purge().filter(self.subject(topic)).sequence(end).await.map(drop).map_err(trouble)
    }

    pub async fn count(&self) -> Result<u64, Error> {
        Ok(self.stream.get_info().await.map_err(trouble)?.state.messages)
    }

    /// Its messages in all, and those of each topic. It is for a stream that has few topics.
    pub async fn census(&self) -> Result<(u64, BTreeMap<String, u64>), Error> {
        let subjects = self.stream.info_with_subjects(self.subject(">")).await.map_err(trouble)?;
        let stream::State { messages, subjects_count, .. } = subjects.info.state;
        let topic = |(subject, count): (String, usize)| (subject[self.prefix.len()..].to_owned(), count as u64);
        // To look past the last would cost another request.
        Ok((messages, subjects.take(subjects_count as usize).map_ok(topic).try_collect().await.map_err(trouble)?))
    }
}

fn found(outcome: Result<StreamMessage, DirectGetError>) -> Result<Option<StreamMessage>, Error> {
    match outcome {
        Err(error) if error.kind() == DirectGetErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).map_err(trouble),
    }
}
