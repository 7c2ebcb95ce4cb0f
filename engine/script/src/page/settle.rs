//! Turns the event loop until nothing more can change the page's content. There are no fixed sleeps.

use std::time::Duration;

use super::wait::{self, Wait};
use crate::realm::Realm;

/// While no request is open the clock is wound forward, by this much in all: enough for what a page shows after a
/// pause, and too little for its logout timer.
const MOST_SKIPPED: Duration = Duration::from_secs(5);

/// Once what was waited for has come, the clock is wound only this much further, lest it go again.
const SKIPPED_AFTER_WAIT: Duration = Duration::from_secs(1);

/// A request that has been open this long is taken for a long poll: on a page with plenty of text, and on one with
/// some. A page with next to none waits to the end.
const PATIENCE_WHEN_FULL: Duration = Duration::from_millis(1500);
const PATIENCE_WHEN_SPARSE: Duration = Duration::from_secs(3);
const FULL_TEXT: usize = 500;
const SOME_TEXT: usize = 12;

/// What to do when no task is waiting.
enum Step {
    /// Wait up to this long for a response.
    Listen(Duration),
    /// Wind the clock forward by this much.
    Skip(Duration),
    Finish,
}

impl Realm {
    pub(super) fn settle(&self, wait: &mut Option<Wait>) {
        let mut most_skipped = wait.as_ref().map_or(MOST_SKIPPED, |wait| MOST_SKIPPED.max(wait.time_left()));
        while !self.environment.is_leaving() && !self.must_stop() {
            if self.run_next_task() {
                // So that an endless chain of tasks starves neither the network nor the timers.
                let _ = self.run_next_response(Duration::ZERO) || self.run_due_timer();
                continue;
            }
            if self.run_next_response(Duration::ZERO) {
                continue;
            }
            let mut waiting = None;
            if let Some(wait) = wait.as_mut().filter(|wait| !wait.is_met) {
                if wait.check_if_cheap(self) {
                    self.budget.end_extension();
                    most_skipped = most_skipped.min(self.timers.skipped() + SKIPPED_AFTER_WAIT);
                } else {
                    waiting = Some(wait.time_left()).filter(|left| !left.is_zero());
                }
            }
            match self.next_step(most_skipped.saturating_sub(self.timers.skipped()), waiting) {
                Step::Listen(_) | Step::Skip(_) if self.run_due_timer() => {}
                Step::Listen(patience) => {
                    let until_timer = self.timers.until_next().unwrap_or(Duration::MAX);
                    self.run_next_response(patience.min(until_timer));
                }
                Step::Skip(time) => self.timers.skip(time),
                Step::Finish if self.hasten_load_event() => {}
                Step::Finish => break,
            }
        }
    }

    /// `waiting` is the time left to wait for a selector or text that has not come.
    fn next_step(&self, may_skip: Duration, waiting: Option<Duration>) -> Step {
        if let Some(open_for) = self.network.least_wait()
            && let Some(patience) = waiting.or_else(|| self.patience(open_for))
        {
            return Step::Listen(patience);
        }
        let until_timer =
            if waiting.is_some() { self.timers.until_next() } else { self.timers.until_next_that_matters() };
        match (until_timer, waiting) {
            (Some(until), _) if until <= may_skip && waiting.is_none_or(|_| !self.network.has_polls()) => {
                Step::Skip(until)
            }
            (Some(until), Some(left)) if until <= left => Step::Listen(left),
            (_, Some(left)) if self.network.has_polls() => Step::Listen(left),
            _ => Step::Finish,
        }
    }

    /// How much longer to wait for a request, if at all.
    fn patience(&self, open_for: Duration) -> Option<Duration> {
        let patience = if open_for < PATIENCE_WHEN_FULL {
            PATIENCE_WHEN_FULL
        } else if self.is_parsing_or_deferring() {
            Duration::MAX
        } else {
            match wait::shown_text(self) {
                text if text.len() >= FULL_TEXT => PATIENCE_WHEN_FULL,
                text if text.len() >= SOME_TEXT && !says_it_is_loading(&text) => PATIENCE_WHEN_SPARSE,
                _ => Duration::MAX,
            }
        };
        patience.checked_sub(open_for).filter(|left| !left.is_zero())
    }
}

fn says_it_is_loading(text: &str) -> bool {
    ["…", "...", "oading"].iter().any(|sign| text.contains(sign))
}
