//! A queue in which each tenant has a line of its own.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use super::Tenant;

/// A tenant between two calls still counts as being there.
const PRESENCE: Duration = Duration::from_secs(2);

/// A tenant floods when it has this many callers waiting for each slot.
const FLOOD: usize = 4;

/// The most that a flood runs at once while another tenant is there, which leaves that one a core.
static FLOOD_SLOTS: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from) - 1);

/// The next turn goes to the tenant that has the least running, and among equals to the one that has waited longest.
pub struct Turns<T>(VecDeque<Line<T>>);

struct Line<T> {
    tenant: Tenant,
    waiting: VecDeque<T>,
    running: usize,
    last_active: Instant,
}

impl<T> Turns<T> {
    pub fn new() -> Turns<T> {
        Turns(VecDeque::new())
    }

    pub fn push(&mut self, tenant: &Tenant, caller: T) {
        self.line(tenant).waiting.push_back(caller);
    }

    /// Whether anyone waits, once those who have left are dropped from the heads of the lines.
    pub fn has_caller(&mut self, has_left: impl Fn(&T) -> bool) -> bool {
        self.0.iter_mut().for_each(|line| while line.waiting.pop_front_if(|it| has_left(it)).is_some() {});
        self.0.iter().any(|line| !line.waiting.is_empty())
    }

    pub fn running(&self) -> usize {
        self.0.iter().map(|line| line.running).sum()
    }

    /// Who would be next, of the tenants that are eligible.
    pub fn peek(&self, is_eligible: impl Fn(&Tenant) -> bool) -> Option<(&Tenant, &T)> {
        let line = &self.0[self.best(|line| is_eligible(&line.tenant))?];
        Some((&line.tenant, line.waiting.front()?))
    }

    /// How many of `tenant`'s wait, and how many run.
    pub fn of(&self, tenant: &Tenant) -> (usize, usize) {
        self.0.iter().find(|line| line.tenant == *tenant).map_or((0, 0), |line| (line.waiting.len(), line.running))
    }

    /// Starts that caller.
    pub fn next(&mut self, is_eligible: impl Fn(&Tenant) -> bool) -> Option<(Tenant, T)> {
        self.start(self.best(|line| is_eligible(&line.tenant))?)
    }

    /// Starts the next caller that may have one of `slots`, which stand for cores. Running work cannot be pushed aside,
    /// so a tenant that has less than an equal part starts even when all are taken.
    pub fn next_within(&mut self, slots: usize, is_eligible: impl Fn(&Tenant) -> bool) -> Option<(Tenant, T)> {
        self.0.retain(|line| line.running > 0 || !line.waiting.is_empty() || line.last_active.elapsed() < PRESENCE);
        let has_room = self.running() < slots;
        let may_start = |line: &Line<T>| match line.running {
            0 => true,
            running if self.is_flooding(&line.tenant, slots) => has_room && running < *FLOOD_SLOTS,
            running => has_room || running < slots / self.0.len(),
        };
        self.start(self.best(|line| may_start(line) && is_eligible(&line.tenant))?)
    }

    /// Whether `tenant` has far more waiting than `slots` can take, while another tenant is there.
    pub fn is_flooding(&self, tenant: &Tenant, slots: usize) -> bool {
        self.0.len() > 1 && self.of(tenant).0 > slots.saturating_mul(FLOOD)
    }

    /// Counts work as running again, after [`Turns::end`].
    pub fn resume(&mut self, tenant: &Tenant) {
        self.line(tenant).running += 1;
    }

    pub fn end(&mut self, tenant: &Tenant) {
        let line = self.line(tenant);
        (line.running, line.last_active) = (line.running.saturating_sub(1), Instant::now());
    }

    fn best(&self, may_start: impl Fn(&Line<T>) -> bool) -> Option<usize> {
        let ready = self.0.iter().enumerate().filter(|(_, line)| !line.waiting.is_empty() && may_start(line));
        ready.min_by_key(|(_, line)| line.running).map(|(place, _)| place)
    }

    fn start(&mut self, place: usize) -> Option<(Tenant, T)> {
        let mut line = self.0.remove(place)?;
        let started = line.waiting.pop_front().map(|caller| (line.tenant.clone(), caller));
        line.running += 1;
        self.0.push_back(line);
        started
    }

    fn line(&mut self, tenant: &Tenant) -> &mut Line<T> {
        let place = self.0.iter().position(|line| line.tenant == *tenant).unwrap_or_else(|| {
            let (tenant, last_active) = (tenant.clone(), Instant::now());
            self.0.push_front(Line { tenant, waiting: VecDeque::new(), running: 0, last_active });
            0
        });
        &mut self.0[place]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn started(turns: &mut Turns<u32>, slots: usize) -> Vec<u32> {
        std::iter::from_fn(|| turns.next_within(slots, |_| true)).map(|(_, caller)| caller).collect()
    }

    #[test]
    fn a_lone_tenant_has_all_slots_and_a_newcomer_does_not_wait_for_them() {
        let (mut turns, [ann, bob]) = (Turns::new(), ["ann", "bob"].map(Tenant::new));
        (0..100).for_each(|caller| turns.push(&ann, caller));
        assert_eq!(started(&mut turns, 4), [0, 1, 2, 3]);
        (100..103).for_each(|caller| turns.push(&bob, caller));
        assert_eq!(started(&mut turns, 4), [100, 101]);
        turns.end(&ann);
        assert_eq!(started(&mut turns, 4), [0; 0]);
        turns.end(&bob);
        assert_eq!(started(&mut turns, 4), [102]);
        (0..3).for_each(|_| turns.end(&ann));
        assert_eq!(started(&mut turns, 4)[0], 4);
    }

    #[test]
    fn tenants_whose_work_ends_at_once_take_turns() {
        let (mut turns, tenants) = (Turns::new(), ["ann", "bob"].map(Tenant::new));
        (0..6).for_each(|caller| turns.push(&tenants[caller / 4], caller));
        let order = std::iter::from_fn(|| turns.next(|_| true).inspect(|(tenant, _)| turns.end(tenant)));
        assert_eq!(Vec::from_iter(order.map(|(_, caller)| caller)), [4, 0, 5, 1, 2, 3]);
    }
}
