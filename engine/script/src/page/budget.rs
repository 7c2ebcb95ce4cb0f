//! The limits on time and memory. Reaching one interrupts the script; what has rendered is kept.

use std::cell::Cell;
use std::time::{Duration, Instant};

use gleaner_dom::parse::MAX_NODES;

use crate::quickjs::{self, Exception, Result};
use crate::realm::Realm;

/// QuickJS asks whether to stop only every ten thousand steps, and one native call can take milliseconds.
const CALLS_BETWEEN_CHECKS: u32 = 32;

/// The tree has to fit in one message to the server.
const MOST_TREE_BYTES: usize = 96 << 20;

/// A worker whose tree grew past this is not kept for another page.
const SPENT_TREE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Budget {
    deadline: Cell<Option<Instant>>,
    /// A later deadline, for as long as something is waited for.
    extension: Cell<Option<Instant>>,
    tree_bytes: Cell<usize>,
    /// The limit of the scripts' heap, and how much of it may still be given to WebAssembly.
    heap_bytes: Cell<usize>,
    room_beside_heap: Cell<usize>,
    calls: Cell<u32>,
    exceeded: Cell<Option<Limit>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Limit {
    Time,
    Memory,
}

impl Budget {
    /// Gives a turn its time.
    pub fn start(&self, time: Duration, extension: Option<Instant>) {
        self.deadline.set(Instant::now().checked_add(time));
        self.extension.set(extension);
        self.exceeded.update(|limit| limit.filter(|&limit| limit == Limit::Memory));
    }

    /// How many native calls scripts have made. It wraps.
    pub fn calls(&self) -> u32 {
        self.calls.get()
    }

    pub fn is_exceeded(&self) -> bool {
        self.exceeded.get().is_some()
    }

    pub fn time_left(&self) -> Duration {
        let deadline = self.deadline.get().max(self.extension.get());
        deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// What was waited for has come, so only a moment is left of the extra time.
    pub(super) fn end_extension(&self) {
        self.extension.update(|extension| extension.min(Some(Instant::now() + Duration::from_millis(250))));
    }

    pub fn room_beside_heap(&self) -> usize {
        self.room_beside_heap.get()
    }

    /// Counts memory that scripts hold outside their heap. It must be within [`Budget::room_beside_heap`].
    pub fn take_from_heap(&self, bytes: usize) {
        if bytes > 0 {
            self.room_beside_heap.update(|room| room - bytes);
            self.heap_bytes.update(|limit| limit - bytes);
            quickjs::set_heap_limit(self.heap_bytes.get());
        }
    }

    pub(super) fn note_out_of_memory(&self) {
        self.exceeded.set(Some(Limit::Memory));
    }
}

impl Realm {
    pub(super) fn limit_memory(&self, bytes: usize) {
        let tree_bytes = (bytes / 4).min(MOST_TREE_BYTES);
        quickjs::set_heap_limit(bytes - tree_bytes);
        self.budget.heap_bytes.set(bytes - tree_bytes);
        self.budget.room_beside_heap.set(bytes / 2);
        self.budget.tree_bytes.set(tree_bytes);
    }

    /// Once true, it stays true for the turn.
    pub fn must_stop(&self) -> bool {
        if !self.budget.is_exceeded() && self.budget.time_left().is_zero() {
            self.budget.exceeded.set(Some(Limit::Time));
        }
        self.budget.is_exceeded() || self.link.is_unloading()
    }

    #[inline]
    pub fn charge_call(&self) -> Result<()> {
        self.budget.calls.update(|calls| calls.wrapping_add(1));
        let is_due = self.budget.is_exceeded() || self.budget.calls.get().is_multiple_of(CALLS_BETWEEN_CHECKS);
        if is_due && self.must_stop() { Err(Exception::interruption()) } else { Ok(()) }
    }

    /// Fails unless the tree has room for `more` bytes.
    #[inline]
    pub fn charge_tree(&self, more: usize) -> Result<()> {
        let dom = self.dom();
        if dom.bytes() + more > self.budget.tree_bytes.get() || dom.node_count() > MAX_NODES {
            self.budget.note_out_of_memory();
            return Err(Exception::interruption());
        }
        Ok(())
    }

    pub(super) fn is_spent(&self) -> bool {
        self.budget.exceeded.get() == Some(Limit::Memory)
            || (self.dom().bytes() > SPENT_TREE_BYTES && !self.environment.load().stays_live)
    }
}
