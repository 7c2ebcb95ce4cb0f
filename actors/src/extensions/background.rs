//! An extension's background, as pages meet it. Whatever it does, it holds a page up for a bounded time.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use gleaner_wire::{News, Topic};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::{timeout, timeout_at};

use super::api::{self, Caller};
use super::line::Line;
use super::{Answer, Extension, Extensions, Post};

/// How long pages wait for the first start, in which a blocker compiles its lists.
const FIRST_START: Duration = Duration::from_secs(30);
/// How long they wait for a later one.
const LATER_START: Duration = Duration::from_secs(2);
/// One that has said nothing for this long is passed over until it speaks again.
const SILENCE: Duration = Duration::from_secs(2);
/// The longest wait for the answer of one that is busy with others.
const LONGEST_WAIT: Duration = Duration::from_secs(4);
/// Of one run's uncaught errors, only so many are warnings.
const MOST_WARNINGS: usize = 50;
const MOST_EVENT_NAMES: usize = 256;

/// Outlasts the workers that come and go.
pub struct Background {
    phase: watch::Sender<Phase>,
    latest: Mutex<Weak<Run>>,
}

#[derive(Clone)]
enum Phase {
    /// Pages wait for it until then.
    Starting(Instant),
    Running(Arc<Run>),
}

/// One worker's time as the background.
pub struct Run {
    pub extensions: Arc<Extensions>,
    pub extension: Arc<Extension>,
    pub line: Line,
    /// Notified by `runtime.reload`.
    pub reload: Notify,
    /// The events that it has listeners for.
    events: Mutex<HashSet<String>>,
    heard: Mutex<Instant>,
    is_passed_over: AtomicBool,
    has_ended: AtomicBool,
    warnings: AtomicUsize,
}

impl Background {
    pub fn new(exists: bool) -> Background {
        let patience = if exists { FIRST_START } else { Duration::ZERO };
        Background { phase: watch::Sender::new(Phase::Starting(Instant::now() + patience)), latest: Mutex::default() }
    }

    pub fn current(&self) -> Option<Arc<Run>> {
        if let Phase::Running(run) = &*self.phase.borrow() { Some(run.clone()) } else { None }
    }

    /// The same, or the one that is starting.
    pub fn latest(&self) -> Option<Arc<Run>> {
        self.latest.lock().upgrade()
    }

    /// The current one, if it has a listener for this event.
    pub fn listening_for(&self, event: &str) -> Option<Arc<Run>> {
        self.current().filter(|run| run.events.lock().contains(event))
    }

    pub async fn started(&self) {
        let Phase::Starting(until) = *self.phase.borrow() else { return };
        if Instant::now() < until {
            let has_moved_on = |phase: &Phase| !matches!(phase, Phase::Starting(own) if *own >= until);
            let _ = timeout_at(until.into(), self.phase.subscribe().wait_for(has_moved_on)).await;
        }
    }

    /// Notes that its worker has gone. Pages do not wait for one that `has_failed` before it ever ran.
    pub fn restart(&self, has_failed: bool) {
        self.phase.send_modify(|phase| match phase {
            Phase::Running(_) => *phase = Phase::Starting(Instant::now() + LATER_START),
            Phase::Starting(until) if has_failed => *until = Instant::now(),
            Phase::Starting(_) => {}
        });
    }
}

impl Run {
    pub fn new(extensions: &Arc<Extensions>, extension: &Arc<Extension>) -> Arc<Run> {
        let run = Arc::new(Run {
            extensions: extensions.clone(),
            extension: extension.clone(),
            line: Line::default(),
            reload: Notify::new(),
            events: Mutex::default(),
            heard: Mutex::new(Instant::now()),
            is_passed_over: AtomicBool::new(false),
            has_ended: AtomicBool::new(false),
            warnings: AtomicUsize::new(0),
        });
        *extension.background.latest.lock() = Arc::downgrade(&run);
        run
    }

    pub fn call(self: &Arc<Run>, topic: Topic, post: impl FnOnce() -> Post) -> Result<Answer, String> {
        self.line.connect(post);
        *self.heard.lock() = Instant::now();
        self.is_passed_over.store(false, Relaxed);
        match topic {
            Topic::Api(_, name, arguments) => api::call(Caller::Background(self), &name, &arguments),
            Topic::Log(messages, errors) => {
                self.log(&messages, &errors);
                api::now(())
            }
            Topic::Milestone(..) => Err("a background is in no tab".to_owned()),
        }
    }

    fn log(&self, messages: &[String], errors: &[String]) {
        let extension = &self.extension.package.manifest.name;
        messages.iter().for_each(|text| tracing::debug!(extension, ?text, "an extension logged"));
        for error in errors.iter().take_while(|_| self.warnings.fetch_add(1, Relaxed) < MOST_WARNINGS) {
            tracing::warn!(extension, error = ?&error[..error.floor_char_boundary(500)], "an extension's code failed");
        }
    }

    /// Lets pages go ahead.
    pub fn begin_serving(self: &Arc<Run>) {
        if !self.has_ended.load(Relaxed) {
            tracing::info!(extension = self.extension.package.manifest.name, "an extension has started");
            self.extension.background.phase.send_replace(Phase::Running(self.clone()));
        }
    }

    pub fn end(&self) {
        self.has_ended.store(true, Relaxed);
        self.is_passed_over.store(true, Relaxed);
        self.line.hang_up();
    }

    pub fn silence(&self) -> Duration {
        self.heard.lock().elapsed()
    }

    pub fn listen(&self, event: String, is_heard: bool) {
        let mut events = self.events.lock();
        _ = if is_heard && events.len() < MOST_EVENT_NAMES { events.insert(event) } else { events.remove(&event) };
    }

    pub fn listens_for(&self, event: &str) -> bool {
        self.events.lock().contains(event)
    }

    /// Whether it hears of each page, and so may want to run code there.
    pub fn follows_navigation(&self) -> bool {
        self.events.lock().iter().any(|event| event.starts_with("webNavigation.") || event == "tabs.onUpdated")
    }

    /// Sends `event`, which is its name and its arguments, at once. There is no end to the wait for its answer.
    pub fn send(&self, event: Value) -> impl Future<Output = Option<Value>> + use<> {
        let (waiter, answer) = oneshot::channel();
        if !self.is_passed_over.load(Relaxed) {
            self.line.ask(self.extension.index, 0, News::Json(event.to_string()), |it| _ = waiter.send(it));
        }
        async { answer.await.ok()? }
    }

    /// Sends what it must hear even if it is passed over now, or it would wait for it for good.
    pub fn inform(&self, event: Value) {
        self.line.ask(self.extension.index, 0, News::Json(event.to_string()), drop);
    }

    /// [`send`](Run::send) with an end.
    pub fn ask(self: &Arc<Run>, event: Value) -> impl Future<Output = Option<Value>> + use<> {
        let (mut answer, run) = (Box::pin(self.send(event)), self.clone());
        let wait = async move {
            loop {
                if let Ok(answer) = timeout(SILENCE, &mut answer).await {
                    return answer;
                } else if run.silence() >= SILENCE {
                    if !run.is_passed_over.swap(true, Relaxed) {
                        let extension = &run.extension.package.manifest.name;
                        tracing::warn!(extension, "an extension does not answer, so pages go on without it");
                    }
                    return None;
                }
            }
        };
        async { timeout(LONGEST_WAIT, wait).await.ok()? }
    }

    /// Waits until it has done what the events so far have set off. False if it does not answer.
    pub fn settled(self: &Arc<Run>) -> impl Future<Output = bool> + use<> {
        let answer = self.ask(json!(["settle"]));
        async { answer.await.is_some() }
    }
}
