//! Remembers the sessions that ended unasked, so that none is silently replaced by one without its sign-in.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::Key;

/// At least this many are remembered, and at most twice as many.
const GENERATION: usize = 1 << 16;

/// How a session ended.
#[derive(Clone, Copy)]
pub enum Fate {
    Idle,
    Evicted,
    Crashed,
}

/// Holds a hash of each name, in two generations.
#[derive(Default)]
pub struct Tombstones {
    hasher: RandomState,
    young: HashMap<u64, Fate>,
    old: HashMap<u64, Fate>,
}

impl Tombstones {
    pub fn add(&mut self, key: &Key, fate: Fate) {
        if self.young.len() >= GENERATION {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(self.hasher.hash_one(key), fate);
    }

    pub fn get(&self, key: &Key) -> Option<Fate> {
        let hash = self.hasher.hash_one(key);
        self.young.get(&hash).or_else(|| self.old.get(&hash)).copied()
    }

    pub fn remove(&mut self, key: &Key) {
        let hash = self.hasher.hash_one(key);
        self.young.remove(&hash);
        self.old.remove(&hash);
    }
}
