//! The bound on matching and on the cascade, counted in steps of a few nanoseconds.

use std::cell::Cell;

use crate::Dom;

/// What any tree is granted, and what each node adds, so that the worst case is linear.
const LEAST_STEPS: u64 = 30_000_000;
const STEPS_PER_NODE: u64 = 1_000;

/// `should_stop` is first asked after this many steps, so that a call past its deadline still gets a short page.
const STEPS_BETWEEN_POLLS: u64 = 1 << 20;

/// Work that may still be done.
pub(crate) struct Budget<'a> {
    used: Cell<u64>,
    next_poll: Cell<u64>,
    most: u64,
    should_stop: &'a dyn Fn() -> bool,
}

impl<'a> Budget<'a> {
    pub fn for_tree(dom: &Dom, should_stop: &'a dyn Fn() -> bool) -> Budget<'a> {
        let most = LEAST_STEPS + STEPS_PER_NODE * dom.node_count() as u64;
        Budget { used: Cell::new(0), next_poll: Cell::new(STEPS_BETWEEN_POLLS), most, should_stop }
    }

    /// Whether the work may be done. After one refusal, all is refused.
    #[inline]
    pub fn spend(&self, steps: usize) -> bool {
        self.used.update(|used| used.saturating_add(steps as u64));
        self.used.get() < self.next_poll.get() || self.poll()
    }

    #[cold]
    fn poll(&self) -> bool {
        let may_go_on = !self.is_spent() && self.used.get() < self.most && !(self.should_stop)();
        self.next_poll.set(if may_go_on { self.used.get() + STEPS_BETWEEN_POLLS } else { 0 });
        may_go_on
    }

    /// Refuses all further work, for a limit that is not counted in steps.
    pub fn exhaust(&self) {
        self.next_poll.set(0);
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.next_poll.get() == 0
    }
}
