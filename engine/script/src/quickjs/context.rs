//! The global objects of a runtime, each with its host, and which of them is current.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ptr::{NonNull, null_mut, without_provenance_mut};
use std::rc::Rc;

use gleaner_quickjs::qjs;

use super::runtime::runtime;
use super::{Exception, Host, Result, Value};

/// A global object with its own built-ins. Values pass freely between the contexts of a runtime, and what Rust makes or
/// throws belongs to the current one. A context and its host last as long as the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Context(pub(super) u32);

struct Slot {
    raw: *mut qjs::JSContext,
    host: Option<Rc<dyn Host>>,
}

thread_local! {
    static SLOTS: RefCell<Vec<Slot>> = const { RefCell::new(Vec::new()) };
    static RAW: Cell<*mut qjs::JSContext> = const { Cell::new(null_mut()) };
    static HOST: Cell<Option<NonNull<dyn Host>>> = const { Cell::new(None) };
    pub(super) static CALLER: Cell<Context> = const { Cell::new(Context::FIRST) };
}

impl Context {
    /// The one that the runtime was made with.
    pub const FIRST: Context = Context(0);

    /// Adds a context. `make_host` runs in it.
    pub fn new<H: Host>(make_host: impl FnOnce() -> H) -> Result<Context> {
        // SAFETY: the runtime is alive.
        let raw = NonNull::new(unsafe { qjs::JS_NewContext(runtime()) }).ok_or_else(Exception::take)?;
        // SAFETY: the context is alive, and on failure is freed before anything else has seen it.
        unsafe {
            // QuickJS gives this class only to a runtime's first context.
            if qjs::JS_AddIntrinsicDOMException(raw.as_ptr()) < 0 {
                qjs::JS_FreeContext(raw.as_ptr());
                return Err(Exception::take());
            }
        }
        Ok(Context::adopt(raw, make_host))
    }

    /// Takes over a new context.
    pub(super) fn adopt<H: Host>(raw: NonNull<qjs::JSContext>, make_host: impl FnOnce() -> H) -> Context {
        let index = Context::count();
        SLOTS.with_borrow_mut(|slots| slots.push(Slot { raw: raw.as_ptr(), host: None }));
        // SAFETY: the context is alive, and its pointer is never read through.
        unsafe { qjs::JS_SetContextOpaque(raw.as_ptr(), without_provenance_mut(index + 1)) };
        let context = Context(index as u32);
        let host = context.as_current(make_host);
        SLOTS.with_borrow_mut(|slots| slots[index].host = Some(Rc::new(host)));
        context
    }

    /// How many the runtime has.
    pub fn count() -> usize {
        SLOTS.with_borrow(Vec::len)
    }

    /// Those that the runtime has now, oldest first.
    pub fn all() -> impl Iterator<Item = Context> {
        (0..Context::count() as u32).map(Context)
    }

    #[inline]
    pub fn current() -> Context {
        Context::of(context()).expect("a scratch context is never current")
    }

    /// As a function from [`Value::function_with_caller`] begins: the context of the code that called it.
    pub fn caller() -> Context {
        CALLER.get()
    }

    /// `None` for a scratch context. `raw` is alive.
    pub(super) fn of(raw: *mut qjs::JSContext) -> Option<Context> {
        // SAFETY: the context is alive.
        let index = unsafe { qjs::JS_GetContextOpaque(raw) }.addr().checked_sub(1)?;
        Some(Context(index as u32))
    }

    pub fn global(self) -> Value {
        self.as_current(Value::global)
    }

    /// Runs `body` with this context current, and lends it the host, which must be an `H`.
    pub fn with_host<H: Host, T>(self, body: impl FnOnce(&H) -> T) -> T {
        self.as_current(|| with_host(|host| body((host as &dyn Any).downcast_ref().expect("hosts are of one type"))))
    }

    pub(super) fn as_current<T>(self, body: impl FnOnce() -> T) -> T {
        /// Restores the outer context, on a panic too.
        struct Outer(*mut qjs::JSContext, Option<NonNull<dyn Host>>);
        impl Drop for Outer {
            fn drop(&mut self) {
                RAW.set(self.0);
                HOST.set(self.1);
            }
        }
        let _outer = SLOTS.with_borrow(|slots| {
            let Slot { raw, host } = &slots[self.0 as usize];
            Outer(RAW.replace(*raw), HOST.replace(host.as_deref().map(NonNull::from)))
        });
        body()
    }
}

/// Drops every host, and gives the contexts for the caller to free. None may be current.
pub(super) fn close_all() -> Vec<*mut qjs::JSContext> {
    assert!(!is_open(), "no host is in use");
    let slots = SLOTS.take();
    // The hosts hold values, and dropping one takes a context.
    RAW.set(slots.first().map_or(null_mut(), |first| first.raw));
    let contexts = slots.into_iter().map(|slot| slot.raw).collect();
    RAW.set(null_mut());
    contexts
}

pub(super) fn is_open() -> bool {
    !RAW.get().is_null()
}

/// Lends the current context's host.
#[inline]
pub(super) fn with_host<T>(use_host: impl FnOnce(&dyn Host) -> T) -> T {
    let host = HOST.get().expect("scripts run only while there is a host");
    // SAFETY: the pointer is set only while a context is current, and hosts are dropped only while none is.
    use_host(unsafe { host.as_ref() })
}

/// Lends the host of the context that QuickJS names in a callback, and makes that context current meanwhile.
#[inline]
pub(super) fn with_host_of<T>(raw: *mut qjs::JSContext, use_host: impl FnOnce(&dyn Host) -> T) -> T {
    #[cold]
    fn switched<T>(raw: *mut qjs::JSContext, use_host: impl FnOnce(&dyn Host) -> T) -> T {
        Context::of(raw).unwrap_or_else(Context::current).as_current(|| with_host(use_host))
    }
    if raw == RAW.get() { with_host(use_host) } else { switched(raw, use_host) }
}

#[inline]
pub(super) fn context() -> *mut qjs::JSContext {
    let context = RAW.get();
    assert!(!context.is_null(), "values exist only inside `with_runtime`");
    context
}
