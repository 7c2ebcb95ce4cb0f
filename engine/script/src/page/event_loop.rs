//! Tasks, microtasks and calls into the page's code. <https://html.spec.whatwg.org/#event-loops>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use gleaner_dom::{Effects, NodeId};

use crate::quickjs::{self, Context, Exception, Result, Value};
use crate::realm::Realm;

/// Rejections past this many in one turn are not reported.
const MOST_REJECTIONS: usize = 100;

type Task = Box<dyn FnOnce(&Realm) -> Result<()>>;

#[derive(Default)]
pub struct EventLoop {
    tasks: RefCell<VecDeque<(Context, Task)>>,
    /// How many scripts and callbacks of the page are running, one inside another.
    depth: Cell<usize>,
    /// Promises that have no handler yet, with their reasons.
    rejections: RefCell<Vec<(Context, Value, Value)>>,
    pub(super) is_reporting: Cell<bool>,
    /// Kept for its capacity.
    pub(super) spare_effects: Cell<Effects>,
}

impl EventLoop {
    pub fn track_rejection(&self, promise: &Value, reason: &Value, is_handled: bool) {
        let mut rejections = self.rejections.borrow_mut();
        if is_handled {
            rejections.retain(|(_, own, _)| !own.is(promise));
        } else if rejections.len() < MOST_REJECTIONS {
            rejections.push((Context::current(), promise.clone(), reason.clone()));
        }
    }
}

impl Realm {
    pub fn queue_task(&self, task: impl FnOnce(&Realm) -> Result<()> + 'static) {
        self.event_loop.tasks.borrow_mut().push_back((self.context, Box::new(task)));
    }

    /// Runs the oldest task. False if there is none.
    pub(super) fn run_next_task(&self) -> bool {
        let task = self.event_loop.tasks.borrow_mut().pop_front();
        task.map(|(context, task)| context.enter(|realm| realm.run_task(task))).is_some()
    }

    pub(super) fn run_task(&self, task: impl FnOnce(&Realm) -> Result<()>) {
        if self.is_closed() {
            return;
        }
        if let Err(exception) = task(self) {
            self.report(&exception);
        }
        self.checkpoint();
        for (context, promise, reason) in self.event_loop.rejections.take() {
            let is_handled =
                context.enter(|realm| realm.call_library("dom/events.js", "fireRejection", &[promise, reason.clone()]));
            if !is_handled.is_ok_and(|handled| handled.to_bool()) {
                self.log_exception("Uncaught (in promise)", &Exception(reason));
            }
        }
    }

    /// Runs some of the page's code. What it throws is reported, and microtasks follow unless a script is under it.
    /// The only error is that the render must stop.
    pub fn enter(&self, code: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let depth = &self.event_loop.depth;
        depth.update(|depth| depth + 1);
        let result = code().inspect_err(|exception| self.report(exception));
        depth.update(|depth| depth - 1);
        self.checkpoint();
        match result {
            Err(_) if self.must_stop() => Err(Exception::interruption()),
            result => Ok(result.unwrap_or(Value::UNDEFINED)),
        }
    }

    /// Calls one of the page's callbacks, as [`Realm::enter`] does.
    pub fn invoke(&self, callback: &Value, this: &Value, arguments: &[Value]) -> Result<Value> {
        self.enter(|| callback.call(this, arguments))
    }

    /// <https://html.spec.whatwg.org/#perform-a-microtask-checkpoint>
    pub fn checkpoint(&self) {
        if self.event_loop.depth.get() > 0 {
            return;
        }
        self.event_loop.depth.set(1);
        // An interruption ends only one job, and a job can queue two.
        while !self.must_stop()
            && let Some(result) = quickjs::run_job()
        {
            result.unwrap_or_else(|(context, exception)| context.enter(|realm| realm.report(&exception)));
        }
        self.event_loop.depth.set(0);
    }

    /// Fires a plain event.
    pub fn fire(&self, target: Value, kind: &str, bubbles: bool) -> Result<()> {
        self.call_library("dom/event_target.js", "fire", &[target, Value::string(kind)?, Value::boolean(bubbles)])
            .map(drop)
    }

    /// Fires a plain event at a node, in a task of its own.
    pub fn queue_event(&self, node: NodeId, kind: &'static str) {
        self.pin(node);
        self.queue_task(move |realm| realm.fire(realm.wrap(node)?, kind, false));
    }
}
