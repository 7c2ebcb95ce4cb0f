//! The one memory budget of the server.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::RwLock;

use crate::Error;

/// Counts the bytes held by caches and by work in progress. Caches give way, least recently used first.
#[derive(Clone)]
pub struct Budget(Arc<Ledger>);

struct Ledger {
    limit: usize,
    used: AtomicUsize,
    /// Orders the uses of entries across all caches.
    clock: AtomicU64,
    caches: RwLock<Vec<Weak<dyn Evict>>>,
}

/// A cache as the budget sees it.
pub(crate) trait Evict: Send + Sync {
    /// When its least recently used entry was used.
    fn oldest_use(&self) -> Option<u64>;
    /// Drops that entry, if there is one.
    fn evict_oldest(&self) -> bool;
}

impl Budget {
    /// A budget of `limit` bytes.
    pub fn new(limit: usize) -> Budget {
        Budget(Arc::new(Ledger { limit, used: 0.into(), clock: 0.into(), caches: RwLock::default() }))
    }

    /// The most bytes that may be held.
    pub fn limit(&self) -> usize {
        self.0.limit
    }

    /// The bytes held now.
    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    /// Holds `bytes` until the reservation drops. It is `busy` if emptying the caches does not make the room.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation, Error> {
        let mut reservation = Reservation { budget: self.clone(), bytes: 0 };
        reservation.grow(bytes)?;
        Ok(reservation)
    }

    pub(crate) fn register(&self, cache: Weak<dyn Evict>) {
        self.0.caches.write().push(cache);
    }

    pub(crate) fn tick(&self) -> u64 {
        self.0.clock.fetch_add(1, Relaxed)
    }

    fn take(&self, bytes: usize) -> bool {
        let add = |used: usize| used.checked_add(bytes).filter(|&total| total <= self.0.limit);
        while self.0.used.fetch_update(Relaxed, Relaxed, add).is_err() {
            if bytes > self.0.limit || !self.evict_oldest() {
                return false;
            }
        }
        true
    }

    fn evict_oldest(&self) -> bool {
        let caches: Vec<_> = self.0.caches.read().iter().filter_map(Weak::upgrade).collect();
        let oldest = caches.iter().filter_map(|cache| Some((cache.oldest_use()?, cache))).min_by_key(|&(used, _)| used);
        oldest.inspect(|(_, cache)| _ = cache.evict_oldest()).is_some()
    }
}

/// Bytes taken from the [`Budget`]. They go back when it drops.
pub struct Reservation {
    budget: Budget,
    bytes: usize,
}

impl Reservation {
    /// Holds `bytes` more.
    pub fn grow(&mut self, bytes: usize) -> Result<(), Error> {
        if !self.budget.take(bytes) {
            let fix = "try again in a moment, or raise --max-memory";
            return Err(Error::new(crate::Code::Busy, "the server's memory budget is used up", fix));
        }
        self.bytes += bytes;
        Ok(())
    }

    /// The bytes held.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.used.fetch_sub(self.bytes, Relaxed);
    }
}
