//! A concurrent map that forgets: by age, and least recently used first when memory is short.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use metrics::counter;
use parking_lot::Mutex;

use crate::budget::{Budget, Evict, Reservation};
use crate::call::after;

/// What an entry costs beside its value: its key and its places in the indexes.
const ENTRY_OVERHEAD: usize = 256;

/// A cache bounded in bytes. A hit takes no lock but its shard's, and there is no sweeper: each insert clears out what
/// has expired. Values are cloned out, so they should be cheap to clone.
pub struct Cache<K, V>(Arc<Store<K, V>>);

struct Store<K, V> {
    name: &'static str,
    budget: Budget,
    max_bytes: usize,
    entries: DashMap<K, Entry<V>>,
    /// Held by whoever adds or removes an entry, and taken before a shard's lock.
    index: Mutex<Index<K>>,
}

struct Entry<V> {
    value: V,
    /// Its key in [`Index::by_expiry`]. The number keeps equal times apart.
    expiry: (Instant, u64),
    /// Its key in [`Index::by_use`], which catches up with `last_use` only when eviction gets to it.
    indexed_use: u64,
    last_use: AtomicU64,
    memory: Reservation,
}

struct Index<K> {
    by_use: BTreeMap<u64, K>,
    by_expiry: BTreeMap<(Instant, u64), K>,
    bytes: usize,
}

impl<K, V> Cache<K, V>
where
    K: Clone + Eq + Hash + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    /// An empty cache that holds at most `max_bytes`, and less when the budget is short. `name` labels its metrics.
    pub fn new(name: &'static str, budget: &Budget, max_bytes: usize) -> Cache<K, V> {
        let index = Mutex::new(Index { by_use: BTreeMap::new(), by_expiry: BTreeMap::new(), bytes: 0 });
        let entries = DashMap::with_shard_amount(16);
        let store = Arc::new(Store { name, budget: budget.clone(), max_bytes, entries, index });
        budget.register(Arc::downgrade(&store) as _);
        Cache(store)
    }

    /// The value for `key`, unless it has expired.
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let value = self.get_uncounted(key);
        self.count_lookup(if value.is_some() { "hit" } else { "miss" });
        value
    }

    /// Like [`Cache::get`], for a caller that has more to check before it knows what to tell [`Cache::count_lookup`].
    pub(crate) fn get_uncounted<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let entry = self.0.entries.get(key).filter(|entry| Instant::now() < entry.expiry.0)?;
        entry.last_use.store(self.0.budget.tick(), Relaxed);
        Some(entry.value.clone())
    }

    pub(crate) fn count_lookup(&self, result: &'static str) {
        counter!("gleaner_cache_lookups_total", "cache" => self.0.name, "result" => result).increment(1);
    }

    /// Keeps `value`, which holds about `bytes`, for at most `lifetime`. What cannot fit is not kept.
    pub fn insert(&self, key: K, value: V, bytes: usize, lifetime: Duration) {
        let store = &self.0;
        let bytes = bytes.saturating_add(ENTRY_OVERHEAD);
        store.remove_expired();
        self.remove(&key);
        if bytes > store.max_bytes {
            return;
        }
        let Ok(memory) = store.budget.reserve(bytes) else { return };

        let mut index = store.index.lock();
        // Another insert of this key may have come between.
        store.remove(&mut index, &key);
        while index.bytes + bytes > store.max_bytes && store.evict(&mut index) {}
        let now = store.budget.tick();
        let expiry = (after(lifetime), now);
        index.bytes += bytes;
        index.by_use.insert(now, key.clone());
        index.by_expiry.insert(expiry, key.clone());
        store.entries.insert(key, Entry { value, expiry, indexed_use: now, last_use: now.into(), memory });
    }

    /// Forgets `key`.
    pub fn remove(&self, key: &K) {
        self.0.remove(&mut self.0.index.lock(), key);
    }
}

impl<K, V> Clone for Cache<K, V> {
    fn clone(&self) -> Cache<K, V> {
        Cache(self.0.clone())
    }
}

impl<K: Clone + Eq + Hash, V> Store<K, V> {
    fn remove(&self, index: &mut Index<K>, key: &K) {
        if let Some((_, entry)) = self.entries.remove(key) {
            index.by_use.remove(&entry.indexed_use);
            index.by_expiry.remove(&entry.expiry);
            index.bytes -= entry.memory.bytes();
        }
    }

    fn remove_expired(&self) {
        let (mut index, now) = (self.index.lock(), Instant::now());
        while let Some(first) = index.by_expiry.first_entry().filter(|first| first.key().0 <= now) {
            let key = first.remove();
            self.remove(&mut index, &key);
        }
    }

    /// Brings the front of the use order up to date, and returns it.
    fn oldest(&self, index: &mut Index<K>) -> Option<(u64, K)> {
        loop {
            let first = index.by_use.first_entry()?;
            let mut entry = self.entries.get_mut(first.get())?;
            let last_use = *entry.last_use.get_mut();
            if last_use == entry.indexed_use {
                return Some((last_use, first.get().clone()));
            }
            entry.indexed_use = last_use;
            let key = first.remove();
            index.by_use.insert(last_use, key);
        }
    }

    fn evict(&self, index: &mut Index<K>) -> bool {
        let Some((_, key)) = self.oldest(index) else { return false };
        self.remove(index, &key);
        counter!("gleaner_evictions_total", "kind" => self.name).increment(1);
        true
    }
}

impl<K: Clone + Eq + Hash + Send + Sync, V: Send + Sync> Evict for Store<K, V> {
    fn oldest_use(&self) -> Option<u64> {
        self.oldest(&mut self.index.lock()).map(|(used, _)| used)
    }

    fn evict_oldest(&self) -> bool {
        self.evict(&mut self.index.lock())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    const LONG: Duration = Duration::from_hours(1);
    /// With its overhead, an entry of this size costs 1000 bytes.
    const SIZE: usize = 1000 - ENTRY_OVERHEAD;

    #[test]
    fn the_least_recently_used_entry_of_any_cache_goes_first() {
        let budget = Budget::new(3000);
        let (left, right) = (Cache::new("left", &budget, 3000), Cache::new("right", &budget, 3000));
        left.insert(1, 'a', SIZE, LONG);
        right.insert(2, 'b', SIZE, LONG);
        left.insert(3, 'c', SIZE, LONG);
        left.get(&1);
        left.insert(4, 'd', SIZE, LONG);
        assert_eq!([left.get(&1), right.get(&2), left.get(&3), left.get(&4)], [Some('a'), None, Some('c'), Some('d')]);
    }

    #[test]
    fn an_insert_clears_out_what_has_expired() {
        let budget = Budget::new(9000);
        let cache = Cache::new("test", &budget, 9000);
        cache.insert(1, 'a', SIZE, Duration::ZERO);
        assert_eq!(cache.get(&1), None);
        cache.insert(2, 'b', SIZE, LONG);
        assert_eq!(budget.used(), 1000);
    }

    #[test]
    fn caches_give_way_to_work_and_then_the_server_is_busy() {
        let budget = Budget::new(2000);
        let cache = Cache::new("test", &budget, 2000);
        cache.insert(1, 'a', SIZE, LONG);
        let held = budget.reserve(1500).unwrap();
        assert_eq!(cache.get(&1), None);
        assert_eq!(budget.reserve(1000).err().map(|error| error.code()), Some(Code::Busy));
        drop(held);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn random_use_from_many_threads_keeps_the_bounds_and_leaks_nothing() {
        let budget = Budget::new(20_000);
        let caches = [Cache::new("small", &budget, 5000), Cache::new("large", &budget, 50_000)];
        std::thread::scope(|scope| {
            for seed in 0..4 {
                let (budget, caches) = (&budget, &caches);
                scope.spawn(move || {
                    let mut random = fastrand::Rng::with_seed(seed);
                    for _ in 0..3000 {
                        let (cache, key) = (&caches[random.usize(..2)], random.u8(..40));
                        match random.u8(..5) {
                            0 => cache.remove(&key),
                            1 => cache.insert(key, key, random.usize(..6000), Duration::ZERO),
                            2 => cache.insert(key, key, random.usize(..6000), LONG),
                            _ => assert!(cache.get(&key).is_none_or(|value| value == key)),
                        }
                        assert!(budget.used() <= 20_000 && caches[0].0.index.lock().bytes <= 5000);
                    }
                });
            }
        });
        (0..40).for_each(|key| caches.iter().for_each(|cache| cache.remove(&key)));
        assert_eq!(budget.used(), 0);
    }
}
