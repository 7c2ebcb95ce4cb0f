//! Cursors, and the snapshots that they read.
//!
//! A cursor is a position and a hash of the whole text. So it does not depend on the budget, and when its snapshot has
//! gone, a new read of the page can stand in for it exactly if the text is the same.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{Budget, Cache, Code, Error, Tenant};

use super::snapshot::Snapshot;
use crate::reply::Reply;
use crate::tools::target::Aim;

/// From the last use. An agent may do much else between two pages.
const LIFETIME: Duration = Duration::from_mins(30);

/// Snapshots take at most this share of `--max-memory`.
const MEMORY_SHARE: usize = 8;

/// A place in one text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    position: usize,
    fingerprint: u64,
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{:016x}", self.position, self.fingerprint)
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Cursor, Error> {
        let parse = || {
            let (position, hash) =
                text.trim().trim_matches('"').split_once('-').filter(|(_, hash)| hash.len() == 16)?;
            Some(Cursor { position: position.parse().ok()?, fingerprint: u64::from_str_radix(hash, 16).ok()? })
        };
        parse().ok_or_else(not_a_cursor)
    }
}

fn not_a_cursor() -> Error {
    Error::bad_input("cursor is not one that read gave", "pass next_cursor as it is, or none for the first page")
}

/// Who reads what. A snapshot is found only by the tenant that took it, at its address and with its credentials.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reader(Tenant, blake3::Hash);

impl Reader {
    pub fn new(tenant: &Tenant, aim: &Aim) -> Reader {
        Reader(tenant.clone(), aim.digest())
    }
}

/// Which part of a text a call asks for.
#[derive(Clone, Copy)]
pub struct Window {
    pub cursor: Option<Cursor>,
    /// In characters. A cursor overrides it, so that a call can be repeated with one added.
    pub offset: Option<usize>,
    pub max_tokens: usize,
    pub max_chars: Option<usize>,
}

impl Window {
    fn start(&self, snapshot: &Snapshot) -> Result<usize, Error> {
        let reading = &snapshot.reading;
        match (self.cursor, self.offset) {
            (Some(cursor), _) if cursor.fingerprint != snapshot.fingerprint() => {
                let cause =
                    "there is no snapshot for this cursor, url and credentials, and the page now reads differently";
                Err(Error::new(Code::CursorExpired, cause, "read again without cursor"))
            }
            (Some(cursor), _) => Some(cursor.position).filter(|&it| it < reading.text().len()).ok_or_else(not_a_cursor),
            (None, Some(offset @ 1..)) => reading.position_of(offset).ok_or_else(|| {
                let cause = format!("offset is past the text, which has {} characters", reading.offset_of(usize::MAX));
                Error::bad_input(cause, "pass a reply's next_offset")
            }),
            (None, _) => Ok(0),
        }
    }
}

/// The readings that have pages left. They are kept whatever the site says of caching, since only a cursor finds one.
#[derive(Clone)]
pub struct Snapshots(Cache<(Reader, u64), Arc<Snapshot>>);

impl Snapshots {
    /// An empty store within the server's budget of `max_memory` bytes.
    pub fn new(budget: &Budget, max_memory: usize) -> Snapshots {
        Snapshots(Cache::new("snapshots", budget, max_memory / MEMORY_SHARE))
    }

    /// The snapshot that `cursor` points into.
    pub fn get(&self, reader: &Reader, cursor: Cursor) -> Option<Arc<Snapshot>> {
        self.0.get(&(reader.clone(), cursor.fingerprint))
    }

    /// The page of `snapshot` in `window`. The snapshot is kept if a page follows.
    pub fn turn_page(&self, reader: Reader, snapshot: Arc<Snapshot>, window: Window) -> Result<Reply, Error> {
        let (reading, start) = (&snapshot.reading, window.start(&snapshot)?);
        let counts_chars = window.max_chars.is_some() || window.offset.is_some_and(|offset| offset > 0);
        let part = if counts_chars {
            reading.chars(start, window.max_chars.unwrap_or(usize::MAX), window.max_tokens)
        } else {
            reading.page(start, window.max_tokens)
        };
        let next = part.next.map(|position| Cursor { position, fingerprint: snapshot.fingerprint() });
        let next_offset = part.next.filter(|_| counts_chars || window.offset.is_some()).map(|it| reading.offset_of(it));
        let reply = snapshot.reply(part, next, next_offset);
        if let Some(next) = next {
            let bytes = snapshot.bytes();
            self.0.insert((reader, next.fingerprint), snapshot, bytes, LIFETIME);
        }
        Ok(reply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_survives_its_text_form_and_no_shortening_of_it() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let cursor = Cursor { position: random.usize(..1 << 30), fingerprint: random.u64(..) >> random.u32(..64) };
            let text = cursor.to_string();
            assert_eq!(text.parse::<Cursor>().unwrap(), cursor);
            assert!(text[..random.usize(..text.len())].parse::<Cursor>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_garbled_cursor_is_bad_input_or_another_cursor() {
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(4), 0);
        let pieces = ["", "-", "+", "\"", " ", "0", "f", "F", "g", "é", "梨", "\0", "18446744073709551616"];
        for _ in 0..20_000 {
            let mut text = Cursor { position: random.usize(..1 << 30), fingerprint: random.u64(..) }.to_string();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=text.len());
                let [start, end] = [start, start + random.usize(..4)].map(|at| text.floor_char_boundary(at));
                text.replace_range(start..end, random.choice(pieces).unwrap());
            }
            match text.parse::<Cursor>() {
                Ok(cursor) => {
                    assert_eq!(cursor.to_string().parse::<Cursor>().unwrap(), cursor, "{text:?}");
                    accepted += 1;
                }
                Err(error) => assert_eq!(error.code(), Code::BadInput, "{text:?}"),
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
