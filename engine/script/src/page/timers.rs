//! The page's clock, which can be wound forward, and its timers. <https://html.spec.whatwg.org/#timers>

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use gleaner_dom::NodeId;
use gleaner_wire::Navigation;
use rustc_hash::FxHashMap;
use url::Url;

use crate::quickjs::{Context, Result, Value};
use crate::realm::Realm;

const FRAME: Duration = Duration::from_millis(16);

/// As in browsers, a chain of timers this long is slowed to `LEAST_NESTED_DELAY`.
const CLAMPED_DEPTH: u32 = 5;
const LEAST_NESTED_DELAY: Duration = Duration::from_millis(4);

/// A timer this far down a chain, or an interval that has fired this often, is taken to repeat.
const REPEATING_DEPTH: u32 = 3;

/// A repeating timer with a shorter delay is work cut into slices; with a longer one, an animation or a poll.
const PACED: Duration = Duration::from_millis(10);

/// Repeating timers hold a page open until they have used this much real time: paced ones that changed nothing, all
/// paced ones, and slices of work.
const IDLE_ALLOWANCE: Duration = Duration::from_millis(25);
const PACED_ALLOWANCE: Duration = Duration::from_millis(400);
const WORK_ALLOWANCE: Duration = Duration::from_millis(1500);

/// An animation that has used up its allowance gets a few frames this far apart, as on a slow machine, so that text
/// which it fades in arrives.
const LATE_FRAME: Duration = Duration::from_millis(250);
const MOST_LATE_FRAMES: u32 = 8;

/// Past this many timers, new ones are dropped.
const MOST_TIMERS: usize = 100_000;

/// When a timer is due, and its id, which orders those that are due together.
type Slot = (Duration, i32);

#[derive(Default)]
pub struct Timers {
    origin: Cell<Option<(Instant, SystemTime)>>,
    skipped: Cell<Duration>,
    queue: RefCell<BTreeMap<Slot, Timer>>,
    due_by_id: RefCell<FxHashMap<i32, Duration>>,
    last_id: Cell<i32>,
    /// The last id that was given out before this turn.
    last_old_id: Cell<i32>,
    /// The depth of the timer that is running, or 0.
    depth: Cell<u32>,
    idle_time: Cell<Duration>,
    paced_time: Cell<Duration>,
    work_time: Cell<Duration>,
    /// Whether a repeating frame has changed the tree in this turn.
    is_animating: Cell<bool>,
    late_frames: Cell<u32>,
}

/// What a timer does.
#[derive(Clone)]
pub enum Handler {
    Call(Value, Vec<Value>),
    Evaluate(String),
    /// Calls with the time, at the next frame.
    Frame(Value),
    /// Fires `load` at an element.
    Load(NodeId),
    /// Sends the window to another address.
    Navigate(Url),
}

#[derive(Clone)]
struct Timer {
    context: Context,
    handler: Handler,
    delay: Duration,
    repeats: bool,
    depth: u32,
}

impl Timers {
    pub(super) fn start_clock(&self) {
        self.origin.set(Some((Instant::now(), SystemTime::now())));
    }

    pub(super) fn begin_turn(&self) {
        self.last_old_id.set(self.last_id.get());
        self.depth.set(0);
        self.is_animating.set(false);
        self.late_frames.set(0);
        for account in [&self.idle_time, &self.paced_time, &self.work_time] {
            account.take();
        }
    }

    /// The page's time since it began to load.
    pub fn now(&self) -> Duration {
        self.origin.get().map_or(Duration::ZERO, |(origin, _)| origin.elapsed()) + self.skipped.get()
    }

    /// When it began to load, since 1970.
    pub fn origin(&self) -> Duration {
        self.origin.get().and_then(|(_, origin)| origin.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default()
    }

    /// How far the clock has been wound forward.
    pub(super) fn skipped(&self) -> Duration {
        self.skipped.get()
    }

    pub(super) fn skip(&self, time: Duration) {
        self.skipped.update(|skipped| skipped + time);
    }

    pub fn set(&self, handler: Handler, delay: Duration, repeats: bool) -> i32 {
        self.last_id.update(|id| id.wrapping_add(1).max(1));
        let delay = if matches!(handler, Handler::Frame(_) | Handler::Load(_)) { FRAME } else { delay };
        let (context, depth) = (Context::current(), self.depth.get() + 1);
        self.schedule(self.last_id.get(), Timer { context, handler, delay, repeats, depth });
        self.last_id.get()
    }

    /// A realm can clear only its own timers.
    pub fn clear(&self, id: i32) {
        let (mut queue, mut due_by_id) = (self.queue.borrow_mut(), self.due_by_id.borrow_mut());
        if let Some(&due) = due_by_id.get(&id)
            && queue.get(&(due, id)).is_some_and(|timer| timer.context == Context::current())
        {
            due_by_id.remove(&id);
            queue.remove(&(due, id));
        }
    }

    pub fn clear_all(&self, context: Context) {
        for ((_, id), _) in self.queue.borrow_mut().extract_if(.., |_, timer| timer.context == context) {
            self.due_by_id.borrow_mut().remove(&id);
        }
    }

    fn schedule(&self, id: i32, timer: Timer) {
        let now = self.now();
        let due = match timer.handler {
            Handler::Frame(_) => FRAME * (now.div_duration_f64(FRAME) as u32 + 1),
            _ if timer.depth > CLAMPED_DEPTH => now + timer.delay.max(LEAST_NESTED_DELAY),
            _ => now + timer.delay,
        };
        if self.queue.borrow().len() < MOST_TIMERS {
            self.due_by_id.borrow_mut().insert(id, due);
            self.queue.borrow_mut().insert((due, id), timer);
        }
    }

    /// How long until the next timer is due.
    pub fn until_next(&self) -> Option<Duration> {
        self.queue.borrow().first_key_value().map(|((due, _), _)| due.saturating_sub(self.now()))
    }

    /// How long until the next timer that is worth holding the page open for. One from an earlier turn must be
    /// due within `near`, or each turn would bring a logout timer closer.
    pub(super) fn until_next_that_matters(&self, near: Duration) -> Option<Duration> {
        let has_paced_time = self.idle_time.get() < IDLE_ALLOWANCE && self.paced_time.get() < PACED_ALLOWANCE;
        let has_time =
            |timer: &Timer| if timer.delay < PACED { self.work_time.get() < WORK_ALLOWANCE } else { has_paced_time };
        let (queue, now) = (self.queue.borrow(), self.now());
        let mut in_reach = queue.iter().filter(|&(&(due, id), _)| id > self.last_old_id.get() || due <= now + near);
        let ((due, _), _) = in_reach.find(|(_, timer)| timer.depth < REPEATING_DEPTH || has_time(timer))?;
        Some(due.saturating_sub(now))
    }

    /// Takes one of an animation's late frames, if it comes `within` this long, and says how long that is.
    pub(super) fn take_late_frame(&self, within: Duration) -> Option<Duration> {
        let may_have_one = self.is_animating.get()
            && self.late_frames.get() < MOST_LATE_FRAMES
            && self.paced_time.get() < 2 * PACED_ALLOWANCE
            && LATE_FRAME <= within;
        let is_frame = |timer: &Timer| matches!(timer.handler, Handler::Frame(_));
        (may_have_one && self.queue.borrow().values().any(is_frame)).then(|| {
            self.late_frames.update(|count| count + 1);
            LATE_FRAME
        })
    }

    /// For a background, which has no turns: the timers that are set from now on belong to the next thing that happens.
    pub fn note_rest(&self) {
        self.last_old_id.set(self.last_id.get());
    }

    pub fn last_id_at_rest(&self) -> i32 {
        self.last_old_id.get()
    }

    /// Whether one that was set after this id, and does not repeat, is due `within` this long.
    pub fn has_one_after(&self, last_old_id: i32, within: Duration) -> bool {
        let queue = self.queue.borrow();
        let mut near = queue.range(..(self.now() + within, i32::MAX));
        near.any(|(&(_, id), timer)| id > last_old_id && timer.depth < REPEATING_DEPTH)
    }

    pub(super) fn has_one_due_by(&self, time: Duration) -> bool {
        self.queue.borrow().first_key_value().is_some_and(|(&(due, _), _)| due <= time)
    }

    fn take_due(&self) -> Option<Timer> {
        let ((_, id), timer) =
            self.queue.borrow_mut().first_entry().filter(|first| first.key().0 <= self.now())?.remove_entry();
        self.due_by_id.borrow_mut().remove(&id);
        if timer.repeats && !timer.context.enter(Realm::is_closed) {
            self.schedule(id, Timer { depth: timer.depth.saturating_add(1), ..timer.clone() });
        }
        Some(timer)
    }

    fn charge(&self, delay: Duration, time: Duration, changed_content: bool) {
        let charge = |account: &Cell<Duration>| account.update(|used| used + time);
        charge(if delay < PACED { &self.work_time } else { &self.paced_time });
        if delay >= PACED && !changed_content {
            charge(&self.idle_time);
        }
    }
}

impl Realm {
    /// Runs the first timer that is due. False if none is.
    pub fn run_due_timer(&self) -> bool {
        let Some(Timer { context, handler, delay, depth, .. }) = self.timers.take_due() else { return false };
        let (started, content) = (Instant::now(), self.dom().content_version());
        let (is_frame, version) = (matches!(handler, Handler::Frame(_)), self.dom().version());
        self.timers.depth.set(depth);
        context.enter(|realm| realm.run_task(|realm| realm.run_handler(handler)));
        self.timers.depth.set(0);
        if depth >= REPEATING_DEPTH {
            self.timers.charge(delay, started.elapsed(), self.dom().content_version() != content);
            self.timers.is_animating.update(|was| was || is_frame && self.dom().version() != version);
        }
        true
    }

    fn run_handler(&self, handler: Handler) -> Result<()> {
        match handler {
            Handler::Call(callback, arguments) => self.invoke(&callback, &Value::global(), &arguments).map(drop),
            Handler::Evaluate(source) if self.may_eval() => self.run_inline_script(source),
            Handler::Evaluate(_) => Ok(()),
            Handler::Frame(callback) => {
                let time = Value::number(self.timers.now().as_secs_f64() * 1000.0);
                self.invoke(&callback, &Value::UNDEFINED, &[time]).map(drop)
            }
            Handler::Load(element) => self.fire(self.wrap(element)?, "load", false),
            Handler::Navigate(url) => self.navigate(&self.choose_target("_self"), Navigation { url, post: None }),
        }
    }
}
