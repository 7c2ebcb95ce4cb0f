//! A job's pages, which may be larger than a message.

use std::pin::pin;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::json;

use super::job::Streams;
use super::log::Claim;
use super::{decode, encode, trouble};
use crate::Error;
use crate::crawler::{CrawledPage, hash};

/// What a message needs beside its payload.
const HEADER_BYTES: usize = 256;

/// How many pages are asked for ahead.
const READ_AHEAD: usize = 32;

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Whole(CrawledPage),
    /// It is in the stream of what has been seen, under this name.
    Divided {
        name: String,
        pieces: usize,
    },
}

/// Stores `page` unless there is one for `key`.
pub async fn store(streams: &Streams, key: i64, page: &CrawledPage) -> Result<Claim, Error> {
    let (mut payload, most) = (encode(page), streams.pages.most_bytes().saturating_sub(HEADER_BYTES).max(1));
    if payload.len() > most {
        let name = format!("piece.{:016x}.{most}", hash(&payload));
        for (number, piece) in payload.chunks(most).enumerate() {
            streams.seen.claim(&format!("{name}.{number}"), payload.slice_ref(piece)).await?;
        }
        payload = encode(&json!({ "name": name, "pieces": payload.len().div_ceil(most) }));
    }
    streams.pages.claim(&format!("{key:016x}"), payload).await
}

pub async fn has(streams: &Streams, key: i64) -> Result<bool, Error> {
    Ok(streams.pages.last(&format!("{key:016x}")).await?.is_some())
}

pub async fn read(streams: &Streams, first: u64, most_bytes: usize) -> Result<Vec<CrawledPage>, Error> {
    let count = streams.pages.count().await?;
    let mut payloads = pin!(stream::iter(first..count).map(|number| streams.pages.at(number + 1)).buffered(READ_AHEAD));
    let (mut pages, mut bytes) = (Vec::new(), 0);
    while bytes <= most_bytes
        && let Some(payload) = payloads.try_next().await?
    {
        let page = match decode(&payload.ok_or_else(missing)?)? {
            Stored::Whole(page) => page,
            Stored::Divided { name, pieces } => {
                let topics = Vec::from_iter((0..pieces).map(|number| format!("{name}.{number}")));
                let pieces = try_join_all(topics.iter().map(|topic| streams.seen.last(topic))).await?;
                decode(&pieces.into_iter().collect::<Option<Vec<_>>>().ok_or_else(missing)?.concat())?
            }
        };
        bytes += page.url.len() + page.title.len() + page.content.len();
        pages.push(page);
    }
    Ok(pages)
}

/// A replica may be a moment behind.
fn missing() -> Error {
    trouble("a page is missing from its stream")
}
