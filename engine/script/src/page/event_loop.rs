//! Tasks, microtasks and calls into the page's code. <https://html.spec.whatwg.org/#event-loops>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use gleaner_dom::{Effects, NodeId};

use super::rejections::Rejections;
use crate::quickjs::{self, Context, Exception, Result, Value};
use crate::realm::Realm;

type Task = Box<dyn FnOnce(&Realm) -> Result<()>>;

#[derive(Default)]
pub struct EventLoop {
    tasks: RefCell<VecDeque<(Context, Task)>>,
    /// How many scripts and callbacks of the page are running, one inside another.
    depth: Cell<usize>,
    pub(super) rejections: Rejections,
    /// Kept for its capacity.
    pub(super) spare_effects: Cell<Effects>,
}

impl Realm {
    pub fn queue_task(&self, task: impl FnOnce(&Realm) -> Result<()> + 'static) {
        self.event_loop.tasks.borrow_mut().push_back((self.context, Box::new(task)));
    }

    /// Runs the oldest task. False if there is none.
    pub fn run_next_task(&self) -> bool {
        let task = self.event_loop.tasks.borrow_mut().pop_front();
        task.map(|(context, task)| context.enter(|realm| realm.run_task(task))).is_some()
    }

    pub fn run_task(&self, task: impl FnOnce(&Realm) -> Result<()>) {
        if self.is_closed() {
            return;
        }
        if let Err(exception) = task(self) {
            self.report(&exception);
        }
        self.checkpoint();
        self.queue_rejection_reports();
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

    /// Calls one of the page's callbacks, as [`Realm::enter`] does. What it throws is reported to its own window.
    pub fn invoke(&self, callback: &Value, this: &Value, arguments: &[Value]) -> Result<Value> {
        self.enter_callback(callback, || callback.call(this, arguments))
    }

    /// The same for any code that runs `callback`.
    #[inline]
    pub fn enter_callback(&self, callback: &Value, code: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let report = |exception: Exception| {
            if exception.is_interruption() {
                return Err(exception);
            }
            self.context_of(callback).enter(|realm| realm.report(&exception));
            Ok(Value::UNDEFINED)
        };
        self.enter(|| code().or_else(report))
    }

    pub fn queue_microtask(&self, callback: &Value) -> Result<()> {
        self.context_of(callback).enter(|_| quickjs::enqueue_job(callback))
    }

    /// The context that made a callback, going by the end of its chain of prototypes.
    #[inline]
    pub fn context_of(&self, callback: &Value) -> Context {
        let Some(last) = self.frames.are_in_use().then(|| callback.last_prototype()).flatten() else {
            return self.context;
        };
        let made_it = |realm: &Realm| realm.primordial("Object").get("prototype").is_ok_and(|own| own.is(&last));
        Context::all().find(|context| context.enter(made_it)).unwrap_or(self.context)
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

    /// Fires an event of one of the interfaces in `event_kinds.js`. False if it was cancelled.
    pub fn fire_kind(&self, target: Value, interface: &str, kind: &str, init: Value) -> Result<bool> {
        let arguments = [target, Value::string(interface)?, Value::string(kind)?, init];
        Ok(self.call_library("dom/events.js", "fireKind", &arguments)?.to_bool())
    }

    /// Fires a plain event at a node, in a task of its own.
    pub fn queue_event(&self, node: NodeId, kind: &'static str) {
        self.pin(node);
        self.queue_task(move |realm| realm.fire(realm.wrap(node)?, kind, false));
    }
}
