//! A background's event loop. It keeps real time, and ends only when a task goes past a limit.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use gleaner_wire::{self as wire, HEARTBEAT, Role, Topic};
use url::Url;

use crate::quickjs::{Context, Result, Value};
use crate::realm::{Place, Realm};

const FILE: &str = "extensions/background.js";

/// A timer this near is part of the work that set it.
const NEAR: Duration = Duration::from_millis(100);
/// A request that has been open this long is waited for no more.
const SLOW: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct Background {
    /// The realm that has `chrome`: the page's, or its service worker's.
    pub home: Cell<Option<Context>>,
    waiting: RefCell<Vec<Waiter>>,
}

/// A callback for when the work that is under way has ended.
struct Waiter {
    callback: Value,
    /// Earlier timers are none of that work.
    last_old_timer: i32,
    until: Instant,
}

impl Realm {
    /// For the page of a background, before it is loaded.
    pub fn set_up_background(&self) -> Result<()> {
        match &self.environment.load().role {
            Role::Background { worker: Some((url, is_module)) } => self
                .call_library(FILE, "startServiceWorker", &[Value::string(url.as_str())?, Value::boolean(*is_module)])
                .map(drop),
            Role::Background { worker: None } => self.become_home(),
            _ => Ok(()),
        }
    }

    /// For a new worker, before its script runs.
    pub fn set_up_service_worker(&self, url: &Url) -> Result<()> {
        let is_it = matches!(&self.environment.load().role, Role::Background { worker: Some((own, _)) } if own == url);
        let is_first = || Context::FIRST.enter(|page| page.extensions.background.home.get().is_none());
        if is_it && is_first() { self.become_home() } else { Ok(()) }
    }

    fn become_home(&self) -> Result<()> {
        Context::FIRST.enter(|page| page.extensions.background.home.set(Some(self.context)));
        let id = Value::string(self.environment.load().url.host_str().unwrap_or_default())?;
        self.call_library(FILE, "setUp", &[id, Value::boolean(matches!(self.place, Place::Worker { .. }))]).map(drop)
    }

    pub(super) fn when_quiet(&self, callback: Value, milliseconds: usize) {
        let until = Instant::now() + Duration::from_millis(milliseconds as u64);
        // A page that waits for this has sent its events just before.
        Context::FIRST.enter(|page| {
            let last_old_timer = page.timers.last_id_at_rest();
            page.extensions.background.waiting.borrow_mut().push(Waiter { callback, last_old_timer, until });
        });
    }

    pub fn serve_as_background(&self) {
        let (time, mut reported) = (self.environment.load().limits.time, Instant::now());
        while !self.must_stop() {
            self.budget.start(if self.ready_state() == "complete" { wire::longest_task(time) } else { time }, None);
            let has_run = self.run_next_task() | self.run_next_response(Duration::ZERO) | self.run_due_timer();
            let has_run = self.run_waiters(!has_run) | has_run;
            let is_due = reported.elapsed() >= HEARTBEAT;
            if (!has_run || is_due) && self.send_log(is_due) {
                reported = Instant::now();
            }
            if !has_run {
                self.rest(HEARTBEAT.saturating_sub(reported.elapsed()));
            }
        }
        self.send_log(false);
    }

    fn rest(&self, longest: Duration) {
        let is_awaited = !self.extensions.background.waiting.borrow().is_empty();
        if !is_awaited {
            self.timers.note_rest();
            self.network.forget_repeats();
        }
        let longest = if is_awaited { NEAR } else { longest };
        self.link.await_message(self.timers.until_next().map_or(longest, |until| until.min(longest)));
    }

    fn run_waiters(&self, is_idle: bool) -> bool {
        let is_idle = is_idle && self.network.least_wait().is_none_or(|open_for| open_for >= SLOW);
        let is_due = |waiter: &mut Waiter| {
            (is_idle && !self.timers.has_one_after(waiter.last_old_timer, NEAR)) || Instant::now() >= waiter.until
        };
        let due = Vec::from_iter(self.extensions.background.waiting.borrow_mut().extract_if(.., is_due));
        for Waiter { callback, .. } in &due {
            self.run_task(|realm| realm.invoke(callback, &Value::UNDEFINED, &[]).map(drop));
        }
        !due.is_empty()
    }

    /// False if there was nothing to say, and that was not `is_due` to be said.
    fn send_log(&self, is_due: bool) -> bool {
        let (messages, errors, _) = self.console.finish();
        let messages = Vec::from_iter(messages.into_iter().map(|message| message.text));
        let is_said = is_due || !messages.is_empty() || !errors.is_empty();
        if is_said {
            self.call_server(0, Topic::Log(messages, errors), |_, _| Ok(()));
        }
        is_said
    }
}
