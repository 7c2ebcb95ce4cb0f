//! Promises that are rejected with no handler. <https://html.spec.whatwg.org/#unhandled-promise-rejections>

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::bridge::record;
use crate::quickjs::{Context, Exception, Result, Value};
use crate::realm::{Place, Realm};

/// No more than this many wait to be reported, and no more are watched for a late handler.
const MOST_REJECTIONS: usize = 100;

#[derive(Default)]
pub(super) struct Rejections {
    /// Those of the current task.
    fresh: RefCell<Vec<Rejection>>,
    /// Those whose report is queued.
    due: RefCell<VecDeque<Rejection>>,
    reported: RefCell<VecDeque<Rejection>>,
}

#[derive(Clone)]
struct Rejection {
    context: Context,
    promise: Value,
    reason: Value,
}

impl Rejection {
    /// False if the page cancelled the event.
    fn fire(&self, kind: &str, is_cancelable: bool) -> Result<bool> {
        self.context.enter(|realm| {
            let (promise, reason) = (self.promise.clone(), self.reason.clone());
            let init =
                record([("promise", promise), ("reason", reason), ("cancelable", Value::boolean(is_cancelable))])?;
            realm.fire_kind(Value::global(), "PromiseRejectionEvent", kind, init)
        })
    }
}

impl Realm {
    pub fn note_rejection(&self, promise: &Value, reason: &Value) {
        let Rejections { fresh, due, .. } = &self.event_loop.rejections;
        if fresh.borrow().len() + due.borrow().len() < MOST_REJECTIONS {
            fresh.borrow_mut().push(Rejection {
                context: self.context,
                promise: promise.clone(),
                reason: reason.clone(),
            });
        }
    }

    pub fn note_handled_rejection(&self, promise: &Value) {
        let Rejections { fresh, due, reported } = &self.event_loop.rejections;
        let is_other = |rejection: &Rejection| !rejection.promise.is(promise);
        fresh.borrow_mut().retain(is_other);
        due.borrow_mut().retain(is_other);
        let index = reported.borrow().iter().position(|rejection| !is_other(rejection));
        if let Some(rejection) = index.and_then(|index| reported.borrow_mut().remove(index)) {
            self.queue_task(move |_| rejection.fire("rejectionhandled", false).map(drop));
        }
    }

    /// For the end of a task.
    pub(super) fn queue_rejection_reports(&self) {
        let Rejections { fresh, due, .. } = &self.event_loop.rejections;
        for rejection in fresh.take() {
            let promise = rejection.promise.clone();
            due.borrow_mut().push_back(rejection);
            // The page's own realm outlives any other, so the list is sure to drain.
            Context::FIRST.enter(|realm| realm.queue_task(move |realm| realm.report_rejection(&promise)));
        }
    }

    fn report_rejection(&self, promise: &Value) -> Result<()> {
        let Rejections { due, reported, .. } = &self.event_loop.rejections;
        let Some(rejection) = due.borrow_mut().pop_front_if(|first| first.promise.is(promise)) else { return Ok(()) };
        let is_in_world = rejection.context.enter(|realm| matches!(realm.place, Place::World { .. }));
        if is_in_world {
            rejection.context.enter(|world| world.report(&Exception(rejection.reason)));
            return Ok(());
        } else if rejection.fire("unhandledrejection", true)? {
            self.log_exception("Uncaught (in promise)", &Exception(rejection.reason.clone()));
        }
        let mut reported = reported.borrow_mut();
        reported.push_front(rejection);
        reported.truncate(MOST_REJECTIONS);
        Ok(())
    }
}
