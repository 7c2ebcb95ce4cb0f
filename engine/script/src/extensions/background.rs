//! A background's event loop. It keeps real time, and ends only when a task goes past a limit.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use gleaner_wire::{self as wire, HEARTBEAT, Role, Topic};
use url::Url;

use crate::quickjs::{Context, Result, Value};
use crate::realm::{Place, Realm};

const FILE: &str = "extensions/background.js";

/// How often those who wait for quiet are looked after.
const TICK: Duration = Duration::from_millis(100);
/// A page's event and its wish to wait for the outcome are two messages, which come closer together than this.
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Background {
    /// The realm that has `chrome`: the page's, or its service worker's.
    pub home: Cell<Option<Context>>,
    has_run_worker: Cell<bool>,
    waiting: RefCell<Vec<Waiter>>,
}

/// A callback for when the work that is under way has ended.
struct Waiter {
    callback: Value,
    /// Earlier timers are none of that work.
    last_old_timer: i32,
    /// Nor are those that are further off than this,
    near: Duration,
    /// or requests that have been open this long.
    slow: Duration,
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

    pub(super) fn when_quiet(&self, callback: Value, milliseconds: [usize; 3]) {
        let [longest, near, slow] = milliseconds.map(|it| Duration::from_millis(it as u64));
        let until = Instant::now() + longest;
        // A page that waits for this has sent its events just before.
        Context::FIRST.enter(|page| {
            let last_old_timer = page.timers.last_id_at_rest();
            page.extensions.background.waiting.borrow_mut().push(Waiter {
                callback,
                last_old_timer,
                near,
                slow,
                until,
            });
        });
    }

    pub fn serve_as_background(&self) {
        let (time, mut reported) = (self.environment.load().limits.time, Instant::now());
        while !self.must_stop() {
            self.budget.start(if self.has_run_first_scripts() { wire::longest_task(time) } else { time }, None);
            let has_run = self.run_next_task() | self.run_next_response(Duration::ZERO) | self.run_due_timer();
            let has_run = self.run_waiters(!has_run) | has_run;
            let is_due = reported.elapsed() >= HEARTBEAT;
            if is_due {
                self.network.forget_repeats();
            }
            if (!has_run || is_due) && self.send_log(is_due) {
                reported = Instant::now();
            }
            if !has_run {
                self.rest(HEARTBEAT.saturating_sub(reported.elapsed()));
            }
        }
        self.send_log(false);
    }

    pub fn note_worker_has_run(&self) {
        Context::FIRST.enter(|page| page.extensions.background.has_run_worker.set(true));
    }

    fn has_run_first_scripts(&self) -> bool {
        match self.environment.load().role {
            Role::Background { worker: Some(_) } => self.extensions.background.has_run_worker.get(),
            _ => self.ready_state() == "complete",
        }
    }

    fn rest(&self, longest: Duration) {
        let is_awaited = !self.extensions.background.waiting.borrow().is_empty();
        let (longest, since) = (if is_awaited { TICK } else { longest }, Instant::now());
        self.link.await_message(self.timers.until_next().map_or(longest, |until| until.min(longest)));
        if !is_awaited {
            self.network.forget_repeats();
            if since.elapsed() >= PAUSE {
                self.timers.note_rest();
            }
        }
    }

    fn run_waiters(&self, is_idle: bool) -> bool {
        let is_due = |waiter: &mut Waiter| {
            let is_quiet = is_idle
                && self.network.least_wait().is_none_or(|open_for| open_for >= waiter.slow)
                && !self.timers.has_one_after(waiter.last_old_timer, waiter.near);
            is_quiet || Instant::now() >= waiter.until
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
