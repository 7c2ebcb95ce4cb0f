//! Where live tabs rest between calls, and give way, least recently used first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use metrics::counter;
use parking_lot::Mutex;

use crate::browser::Live;
use crate::budget::Evict;
use crate::{Budget, Reservation, Tenant};

/// The paused tabs of all sessions, bounded in number and by the memory budget. A tab in use is not on it, and so
/// cannot be evicted.
#[derive(Clone)]
pub struct Shelf(Arc<Places>);

struct Places {
    budget: Budget,
    capacity: usize,
    /// By when they were put there.
    paused: Mutex<BTreeMap<u64, Paused>>,
}

struct Paused {
    live: Box<Live>,
    tenant: Tenant,
    _memory: Reservation,
}

/// The claim to a tab on the [`Shelf`]. Dropping it ends the tab.
pub struct Ticket {
    places: Arc<Places>,
    number: u64,
}

impl Shelf {
    pub fn new(budget: &Budget, capacity: usize) -> Shelf {
        let places = Arc::new(Places { budget: budget.clone(), capacity, paused: Mutex::default() });
        budget.register(Arc::downgrade(&places) as _);
        Shelf(places)
    }

    /// `None` if the budget has no room for it, whatever else goes. On a full shelf, the tenant with the most gives way.
    pub fn put(&self, live: Box<Live>, tenant: &Tenant) -> Option<Ticket> {
        let places = &self.0;
        let _memory = places.budget.reserve(live.tenure.bytes()).inspect_err(|_| count_eviction()).ok()?;
        let mut paused = places.paused.lock();
        paused.retain(|_, other| other.live.tenure.is_alive());
        let number = places.budget.tick();
        paused.insert(number, Paused { live, tenant: tenant.clone(), _memory });
        if paused.len() > places.capacity {
            let mut counts: HashMap<&Tenant, usize> = HashMap::new();
            paused.values().for_each(|tab| *counts.entry(&tab.tenant).or_default() += 1);
            let victim = *paused.iter().min_by_key(|(_, tab)| Reverse(counts[&tab.tenant]))?.0;
            paused.remove(&victim);
            count_eviction();
        }
        Some(Ticket { places: places.clone(), number })
    }
}

impl Ticket {
    /// The tab, unless it has been evicted or its worker has died.
    pub fn redeem(self) -> Option<Box<Live>> {
        let Paused { live, .. } = self.places.paused.lock().remove(&self.number)?;
        live.tenure.is_alive().then_some(live)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.places.paused.lock().remove(&self.number);
    }
}

impl Evict for Places {
    fn oldest_use(&self) -> Option<u64> {
        self.paused.lock().keys().next().copied()
    }

    fn evict_oldest(&self) -> bool {
        self.paused.lock().pop_first().inspect(|_| count_eviction()).is_some()
    }
}

fn count_eviction() {
    counter!("gleaner_evictions_total", "kind" => "tab").increment(1);
}
