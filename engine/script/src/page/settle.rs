//! Turns the event loop until nothing more can change the page's content. There are no fixed sleeps.

use std::hash::BuildHasher;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::wait::{self, Wait};
use crate::realm::Realm;

/// While no request is open the clock is wound forward, by this much in all: enough for what a page shows after a
/// pause, and too little for its logout timer.
const MOST_SKIPPED: Duration = Duration::from_secs(5);

/// A page that has nothing to show yet may be behind a splash screen or a queue, and is wound further.
const MOST_SKIPPED_WHILE_BLANK: Duration = Duration::from_secs(30);

/// A page with plenty of text that leaves after so long is taken to be read, like one with a slow `Refresh`.
const READING_TIME: Duration = Duration::from_secs(2);

/// Once what was waited for has come, the clock is wound only this much further, lest it go again. That is enough
/// for the entrance of a chart, whose labels come last.
const SKIPPED_AFTER_WAIT: Duration = Duration::from_millis(1600);

/// Catching up winds the clock by a few frames, so that reading a page again and again does not age it.
const SKIPPED_TO_CATCH_UP: Duration = Duration::from_millis(50);

/// An action may have left work for a timer that was ticking before it. Those get this long.
const SKIPPED_FOR_OLD_TIMERS: Duration = Duration::from_millis(250);

/// Once an action has shown its result, the clock stops here: short of the time for which a toast stays.
const SKIPPED_AFTER_RESULT: Duration = Duration::from_millis(1900);

/// A request that has been open this long is taken for a long poll: on a page with plenty of text, and on one with
/// some. A page with next to none waits to the end.
const PATIENCE_WHEN_FULL: Duration = Duration::from_millis(1500);
const PATIENCE_WHEN_SPARSE: Duration = Duration::from_secs(3);
const FULL_TEXT: usize = 500;
const SOME_TEXT: usize = 12;
const SPLASH_TEXT: usize = 120;

/// A socket or an event source that has been quiet this long has said what it has to say for now. A page that has
/// nothing to show gives it longer.
const QUIET: Duration = Duration::from_millis(500);
const QUIET_WHILE_BLANK: Duration = Duration::from_secs(3);

/// What a page is being run for.
pub(super) enum Aim {
    /// All that it will show unprompted.
    Content,
    /// What is due by now.
    CatchUp,
    /// Its response to an action, before which it showed these lines.
    Response(Lines),
}

/// The lines of text that a page shows, by their hashes.
pub(super) struct Lines(FxHashSet<u64>);

impl Lines {
    pub fn of(realm: &Realm) -> Lines {
        Lines(wait::shown_lines(realm).lines().map(|line| FxBuildHasher.hash_one(line)).collect())
    }

    /// Whether the page now shows others, and they do not say that more is coming.
    fn have_given_way_to_a_result(&self, realm: &Realm) -> bool {
        let text = wait::shown_lines(realm);
        let is_new = |line: &&str| !line.is_empty() && !self.0.contains(&FxBuildHasher.hash_one(line));
        let mut added = text.lines().filter(is_new).peekable();
        added.peek().is_some() && !added.any(says_it_is_loading)
    }
}

/// How far the clock is wound in one settling, as totals of [`Timers::skipped`](super::Timers).
struct Winding {
    start: Duration,
    most: Duration,
}

/// What to do when no task is waiting.
enum Step {
    /// Wait up to this long for a response.
    Listen(Duration),
    /// Wind the clock forward by this much.
    Skip(Duration),
    Finish,
}

impl Realm {
    pub(super) fn settle(&self, aim: &Aim, wait: &mut Option<Wait>) {
        let least = if matches!(aim, Aim::CatchUp) { SKIPPED_TO_CATCH_UP } else { MOST_SKIPPED };
        let start = self.timers.skipped();
        let mut winding = Winding { start, most: start + least.max(wait.as_ref().map_or(least, Wait::time_left)) };
        // The version of the tree in which an action's result was last looked for.
        let mut looked_at = None;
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
                    winding.most = winding.most.min(self.timers.skipped() + SKIPPED_AFTER_WAIT);
                } else {
                    waiting = Some(wait.time_left()).filter(|left| !left.is_zero());
                }
            }
            match self.next_step(aim, &winding, waiting) {
                Step::Listen(_) | Step::Skip(_) if self.run_due_timer() => {}
                Step::Listen(patience) => {
                    let until_timer = self.timers.until_next().unwrap_or(Duration::MAX);
                    self.run_next_response(patience.min(until_timer));
                }
                Step::Skip(time) => {
                    let (is_far, version) =
                        (self.timers.skipped() + time > start + SKIPPED_AFTER_RESULT, Some(self.dom().version()));
                    if let Aim::Response(before) = aim
                        && is_far
                        && std::mem::replace(&mut looked_at, version) != version
                        && before.have_given_way_to_a_result(self)
                    {
                        break;
                    }
                    self.timers.skip(time);
                }
                Step::Finish if self.hasten_load_event() => {}
                Step::Finish if self.run_late_frame(aim, &winding) => {}
                Step::Finish => match self.timer_for_blank_page(aim, &winding) {
                    Some(until) => winding.most = self.timers.skipped() + until + SKIPPED_AFTER_WAIT,
                    None => break,
                },
            }
        }
        if matches!(aim, Aim::Content)
            && wait.is_none()
            && self.environment.is_leaving()
            && self.timers.skipped() >= start + READING_TIME
            && wait::shown_text(self).len() >= FULL_TEXT
        {
            self.environment.take_navigation();
        }
    }

    /// Winds the clock past many frames at once, and runs what is then due. False if no animation is owed that.
    fn run_late_frame(&self, aim: &Aim, winding: &Winding) -> bool {
        let end = if matches!(aim, Aim::Response(_)) { winding.start + SKIPPED_AFTER_RESULT } else { winding.most };
        let Some(time) = self.timers.take_late_frame(end.saturating_sub(self.timers.skipped())) else { return false };
        self.timers.skip(time);
        let now = self.timers.now();
        while !self.must_stop() && self.timers.has_one_due_by(now) && self.run_due_timer() {}
        true
    }

    /// How long until a timer beyond the usual winding, if the page is blank or says little but that it is loading.
    fn timer_for_blank_page(&self, aim: &Aim, winding: &Winding) -> Option<Duration> {
        let until = self.timers.until_next_that_matters(Duration::ZERO).filter(|_| matches!(aim, Aim::Content))?;
        let due = self.timers.skipped() + until;
        let is_blank = || match wait::shown_text(self) {
            text if says_it_is_loading(&text) => text.len() < SPLASH_TEXT,
            text => text.is_empty(),
        };
        (due > winding.most && due <= winding.start + MOST_SKIPPED_WHILE_BLANK && is_blank()).then_some(until)
    }

    /// `waiting` is the time left to wait for a selector or text that has not come.
    fn next_step(&self, aim: &Aim, winding: &Winding, waiting: Option<Duration>) -> Step {
        if let Some(open_for) = self.network.least_wait()
            && let Some(patience) = waiting.or_else(|| self.patience(aim, open_for))
        {
            return Step::Listen(patience);
        }
        if let Some(patience) = self.patience_for_channels(aim) {
            return Step::Listen(patience);
        }
        let [may_skip, near] =
            [winding.most, winding.start + SKIPPED_FOR_OLD_TIMERS].map(|end| end.saturating_sub(self.timers.skipped()));
        let until_timer =
            if waiting.is_some() { self.timers.until_next() } else { self.timers.until_next_that_matters(near) };
        match (until_timer, waiting) {
            (Some(until), _) if until <= may_skip && waiting.is_none_or(|_| !self.network.has_polls()) => {
                Step::Skip(until)
            }
            (Some(until), Some(left)) if until <= left => Step::Listen(left),
            // A background may speak at any time.
            (_, Some(left)) if self.network.has_polls() || self.hosts_extensions() => Step::Listen(left),
            _ => Step::Finish,
        }
    }

    /// A channel is waited for as a request is, but only while it keeps talking.
    fn patience_for_channels(&self, aim: &Aim) -> Option<Duration> {
        let (open_for, quiet_for) = self.network.channel_wait()?;
        let patience = self.patience(aim, open_for)?;
        let is_blank = || match wait::shown_text(self) {
            text if says_it_is_loading(&text) => text.len() < SPLASH_TEXT,
            text => text.len() < SOME_TEXT,
        };
        let most = if quiet_for >= QUIET && is_blank() { QUIET_WHILE_BLANK } else { QUIET };
        most.checked_sub(quiet_for).filter(|left| !left.is_zero()).map(|left| left.min(patience))
    }

    /// How much longer to wait for a request, if at all.
    fn patience(&self, aim: &Aim, open_for: Duration) -> Option<Duration> {
        let patience = if open_for < PATIENCE_WHEN_FULL || matches!(aim, Aim::CatchUp) {
            PATIENCE_WHEN_FULL
        } else if let Aim::Response(before) = aim {
            if before.have_given_way_to_a_result(self) { PATIENCE_WHEN_SPARSE } else { Duration::MAX }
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
