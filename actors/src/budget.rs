//! The one memory budget of the server.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::RwLock;

use crate::{Code, Error, Share, Shares, Tenant};

/// Counts the bytes held by caches and by work in progress. Caches give way, least recently used first.
#[derive(Clone)]
pub struct Budget(Arc<Ledger>);

struct Ledger {
    limit: usize,
    used: AtomicUsize,
    /// What cannot be evicted: the work in progress, and what sessions keep.
    held: Shares,
    /// What sessions keep. A quarter of the limit is kept from them, or idle ones could stop all work.
    pinned: Shares,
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
        Budget::shared(limit, 1)
    }

    /// The same, for this many tenants.
    pub fn shared(limit: usize, tenants: usize) -> Budget {
        let (held, pinned) = (Shares::new(limit, tenants), Shares::new(limit - limit / 4, tenants));
        Budget(Arc::new(Ledger { limit, used: 0.into(), held, pinned, clock: 0.into(), caches: RwLock::default() }))
    }

    /// The most bytes that may be held.
    pub fn limit(&self) -> usize {
        self.0.limit
    }

    /// The bytes held now.
    pub fn used(&self) -> usize {
        self.0.used.load(Relaxed)
    }

    /// Those of them that sessions hold.
    pub fn pinned(&self) -> usize {
        self.0.pinned.taken()
    }

    /// Holds `bytes` until the reservation drops. It is `busy` if emptying the caches does not make the room.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation, Error> {
        let mut reservation = Reservation { budget: self.clone(), bytes: 0, shares: Vec::new() };
        reservation.grow(bytes)?;
        Ok(reservation)
    }

    /// Like [`Budget::reserve`], for work of `tenant`, which may not take what is set aside for the others.
    pub(crate) fn hold(&self, tenant: &Tenant, bytes: usize) -> Result<Reservation, Error> {
        let shares = Vec::from_iter(self.0.held.take(tenant, 0));
        let mut reservation = Reservation { budget: self.clone(), bytes: 0, shares };
        reservation.grow(bytes)?;
        Ok(reservation)
    }

    /// Like [`Budget::hold`], for what a session of `tenant` keeps between calls.
    pub(crate) fn pin(&self, tenant: &Tenant, bytes: usize) -> Result<Reservation, Error> {
        let Some(share) = self.0.pinned.take(tenant, bytes) else {
            let cause = "your sessions hold all the memory that they may";
            return Err(Error::new(Code::Busy, cause, "close some with session(action=close), or raise --max-memory"));
        };
        let mut reservation = self.hold(tenant, bytes)?;
        reservation.shares.push(share);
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
    shares: Vec<Share>,
}

impl Reservation {
    /// Holds `bytes` more.
    pub fn grow(&mut self, bytes: usize) -> Result<(), Error> {
        if !(self.shares.iter_mut().all(|share| share.grow(bytes).is_some()) && self.budget.take(bytes)) {
            let fix = "try again in a moment, or raise --max-memory";
            return Err(Error::new(Code::Busy, "the server's memory budget is used up", fix));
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
