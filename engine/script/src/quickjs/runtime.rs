//! The life of a runtime.

use std::cell::Cell;
use std::ptr::{NonNull, null_mut};

use gleaner_quickjs::qjs;

use super::context::{close_all, is_open};
pub(super) use super::context::{context, with_host};
use super::value::{atom_text, check_status};
use super::{Context, Exception, Host, Result, Value, callbacks};

/// Half of the thread's stack. QuickJS turns its check off above 16 MiB.
const STACK_LIMIT: usize = 8 << 20;

/// Most pages render within this much heap, and so never pay for a collection.
const FIRST_COLLECTION: usize = 32 << 20;

/// A page that stays live would hold its garbage for as long as its session lasts.
const FIRST_COLLECTION_WHEN_LIVE: usize = 8 << 20;

thread_local! {
    /// How many references Rust holds into the heap.
    pub(super) static HELD: Cell<usize> = const { Cell::new(0) };
}

/// Makes a runtime, runs `body` in it with the host that `make_host` builds, and frees both.
///
/// The thread needs a stack of 16 MiB.
pub fn with_runtime<H: Host, T>(make_host: impl FnOnce() -> H, body: impl FnOnce(&H) -> T) -> T {
    assert!(!is_open(), "a thread has one runtime at a time");
    // SAFETY: each pointer is checked before it is used.
    let (runtime, context) = unsafe {
        let runtime = NonNull::new(qjs::JS_NewRuntime()).expect("memory for a runtime").as_ptr();
        qjs::JS_SetMaxStackSize(runtime, STACK_LIMIT as _);
        qjs::JS_SetGCThreshold(runtime, FIRST_COLLECTION as _);
        callbacks::register(runtime);
        (runtime, NonNull::new(qjs::JS_NewContext(runtime)).expect("memory for a context"))
    };
    let result = Context::adopt(context, make_host).with_host(body);
    let contexts = close_all();
    assert_eq!(HELD.get(), 0, "a value outlives its runtime");
    // SAFETY: nothing in Rust refers to any of them any more.
    unsafe {
        contexts.into_iter().for_each(|context| qjs::JS_FreeContext(context));
        qjs::JS_FreeRuntime(runtime);
    }
    drop(super::lender::OWNERS.take());
    result
}

pub(super) fn runtime() -> *mut qjs::JSRuntime {
    // SAFETY: the context is alive.
    unsafe { qjs::JS_GetRuntime(context()) }
}

/// Past this many bytes, allocation throws.
pub fn set_heap_limit(bytes: usize) {
    // SAFETY: the runtime is alive.
    unsafe { qjs::JS_SetMemoryLimit(runtime(), bytes as _) }
}

/// Brings the first collection forward, for a page that stays live.
pub fn collect_sooner() {
    // SAFETY: the runtime is alive.
    unsafe { qjs::JS_SetGCThreshold(runtime(), FIRST_COLLECTION_WHEN_LIVE as _) }
}

/// The name of the nearest script on the stack, past the first frames and a few of native functions.
pub fn nearest_script(skipped: i32) -> Option<String> {
    // SAFETY: the context is alive, and the reference to the atom is ours.
    (skipped..skipped + 4).find_map(|level| unsafe { atom_text(qjs::JS_GetScriptOrModuleName(context(), level)) })
}

/// Queues a microtask that calls `function`.
pub fn enqueue_job(function: &Value) -> Result<()> {
    unsafe extern "C" fn job(context: *mut qjs::JSContext, _: i32, arguments: *mut qjs::JSValue) -> qjs::JSValue {
        // SAFETY: the job was queued with one argument.
        unsafe { qjs::JS_Call(context, *arguments, qjs::JS_UNDEFINED, 0, null_mut()) }
    }
    // SAFETY: QuickJS takes its own reference to the argument.
    check_status(unsafe { qjs::JS_EnqueueJob(context(), Some(job), 1, &mut function.raw()) }).map(drop)
}

/// Runs the oldest microtask, if there is one. What it throws comes with the context that queued it.
pub fn run_job() -> Option<std::result::Result<(), (Context, Exception)>> {
    let mut queued_in = context();
    // SAFETY: the runtime is alive.
    match unsafe { qjs::JS_ExecutePendingJob(runtime(), &mut queued_in) } {
        0 => None,
        1.. => Some(Ok(())),
        _ => Some(Err((Context::of(queued_in).unwrap_or_else(Context::current), Exception::take()))),
    }
}
