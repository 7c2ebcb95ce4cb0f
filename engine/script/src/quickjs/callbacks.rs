//! What QuickJS calls. A panic here aborts the worker, and the server answers from the HTML.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::rc::Rc;

use gleaner_quickjs::qjs;

use super::context::{CALLER, with_host_of};
use super::runtime::with_host;
use super::{Context, Exception, Import, Module, ModuleRequest, Result, Value, code, exotic};

/// The embedder's side of a context.
pub trait Host: Any {
    /// Runs the native function that was made with `number`.
    fn call(&self, number: u16, this: &Value, arguments: &[Value]) -> Result<Value>;

    /// Asked every few thousand steps.
    fn should_interrupt(&self) -> bool;

    /// A promise was rejected with no handler, or has now got one.
    fn track_rejection(&self, promise: &Value, reason: &Value, is_handled: bool);

    /// The name of the module that `specifier` means in the module `referrer`.
    fn resolve_module(&self, referrer: &str, specifier: &str) -> Result<String>;

    /// The module with this name. It cannot wait for the network.
    fn load_module(&self, name: &str) -> Result<Module>;

    /// A script has called `import()`.
    fn import(&self, referrer: &str, request: ModuleRequest, import: Import);

    /// A property of an exotic object. A name is only asked for if the object's prototypes lack it.
    fn own_property(&self, object: &Value, key: Key) -> Result<Option<Value>>;

    /// Offers it an assignment to an index of an exotic object. False if that is to be treated as usual.
    fn set_index(&self, object: &Value, index: usize, value: &Value) -> Result<bool>;

    /// How many indexes an exotic object has.
    fn own_length(&self, object: &Value) -> usize;

    /// The names that an exotic object admits to.
    fn own_names(&self, object: &Value) -> Vec<String>;

    /// Whether an exotic object is a list, whose items and names scripts can neither set nor delete.
    fn is_list(&self, object: &Value) -> bool;
}

/// What an exotic object is asked for.
pub enum Key {
    Index(usize),
    Name(String),
}

/// Each kind of object has a plain class, then an exotic one. The last with data can be called.
#[derive(Clone, Copy)]
pub(super) struct Classes {
    pub handle: [qjs::JSClassID; 2],
    pub data: [qjs::JSClassID; 3],
}

thread_local! {
    pub(super) static CLASSES: Cell<Classes> = const { Cell::new(Classes { handle: [0; 2], data: [0; 3] }) };
}

/// # Safety
/// `runtime` is alive and has no context yet.
pub(super) unsafe fn register(runtime: *mut qjs::JSRuntime) {
    let class = |finalizer: qjs::JSClassFinalizer, exotic: *const qjs::JSClassExoticMethods, call: qjs::JSClassCall| {
        let exotic = exotic.cast_mut();
        let definition = qjs::JSClassDef { class_name: c"Object".as_ptr(), finalizer, gc_mark: None, call, exotic };
        // SAFETY: QuickJS copies the definition, and only reads the exotic methods, which are static.
        unsafe {
            let id = qjs::JS_NewClassID(runtime, &mut 0);
            assert_eq!(qjs::JS_NewClass(runtime, id, &definition), 0, "memory for a class");
            id
        }
    };
    let pair = |finalizer| [class(finalizer, null(), None), class(finalizer, &exotic::METHODS, None)];
    let ([plain, listed], callable) =
        (pair(Some(finalize)), class(Some(finalize), &exotic::METHODS, Some(exotic::call_item)));
    CLASSES.set(Classes { handle: pair(None), data: [plain, listed, callable] });
    // SAFETY: each callback has the signature that QuickJS calls it with, and none uses its opaque pointer.
    unsafe {
        qjs::JS_SetInterruptHandler(runtime, Some(interrupt), null_mut());
        qjs::JS_SetHostPromiseRejectionTracker(runtime, Some(track_rejection), null_mut());
        qjs::JS_SetModuleLoaderFunc(runtime, None, Some(load_module), null_mut());
        qjs::JS_SetModuleNormalizeFunc2(runtime, Some(resolve_module));
        qjs::JS_SetDynamicImportFunc(runtime, Some(import), null_mut());
    }
}

/// # Safety
/// `raw` stays alive while the result is used.
#[inline]
pub(super) unsafe fn lent(raw: qjs::JSValue) -> ManuallyDrop<Value> {
    // SAFETY: `Value` is transparent, and this one is never dropped.
    unsafe { std::mem::transmute(raw) }
}

/// # Safety
/// `start` is a C string.
unsafe fn text(start: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()
}

pub(super) unsafe extern "C" fn call(
    context: *mut qjs::JSContext,
    this: qjs::JSValue,
    count: i32,
    start: *mut qjs::JSValue,
    number: i32,
) -> qjs::JSValue {
    // SAFETY: QuickJS keeps `this` and `count` arguments alive for the call, and `Value` is transparent.
    let (this, arguments) = unsafe {
        (lent(this), if count > 0 { std::slice::from_raw_parts(start.cast::<Value>(), count as usize) } else { &[] })
    };
    with_host_of(context, |host| host.call(number as u16, &this, arguments))
        .map_or_else(Exception::throw, Value::into_raw)
}

/// Unlike a plain function, one with data is given its caller's context. The data names its own.
pub(super) unsafe extern "C" fn call_with_caller(
    caller: *mut qjs::JSContext,
    this: qjs::JSValue,
    count: i32,
    start: *mut qjs::JSValue,
    number: i32,
    data: *mut qjs::JSValue,
) -> qjs::JSValue {
    // SAFETY: the function was made with one integer as its data.
    let own = Context(unsafe { qjs::JS_VALUE_GET_INT(*data) } as u32);
    CALLER.set(Context::of(caller).unwrap_or(own));
    // SAFETY: the arguments are passed on as they came.
    own.as_current(|| unsafe { call(super::runtime::context(), this, count, start, number) })
}

unsafe extern "C" fn finalize(_: *mut qjs::JSRuntime, object: qjs::JSValue) {
    // SAFETY: the pointer is null or the box that `Value::owning` made, and an object is finalized once.
    unsafe {
        let data = qjs::JS_GetAnyOpaque(object, &mut 0).cast::<Rc<dyn Any>>();
        if !data.is_null() {
            drop(Box::from_raw(data));
        }
    }
}

unsafe extern "C" fn interrupt(_: *mut qjs::JSContext, _: *mut c_void) -> i32 {
    with_host(|host| host.should_interrupt()).into()
}

unsafe extern "C" fn track_rejection(
    context: *mut qjs::JSContext,
    promise: qjs::JSValue,
    reason: qjs::JSValue,
    is_handled: bool,
    _: *mut c_void,
) {
    // SAFETY: QuickJS keeps both alive for the call.
    let (promise, reason) = unsafe { (lent(promise), lent(reason)) };
    with_host_of(context, |host| host.track_rejection(&promise, &reason, is_handled));
}

unsafe extern "C" fn resolve_module(
    context: *mut qjs::JSContext,
    referrer: *const c_char,
    specifier: *const c_char,
    attributes: qjs::JSValue,
    _: *mut c_void,
) -> *mut c_char {
    // SAFETY: both names are C strings, and QuickJS keeps the attributes alive for the call.
    let (referrer, specifier, attributes) = unsafe { (text(referrer), text(specifier), lent(attributes)) };
    let name = code::note_import(&specifier, &attributes)
        .unwrap_or_else(|| with_host_of(context, |host| host.resolve_module(&referrer, &specifier)));
    match name {
        // SAFETY: the pointer and length are those of `name`; QuickJS frees the copy.
        Ok(name) => unsafe { qjs::js_strndup(context, name.as_ptr().cast(), name.len() as _) },
        Err(exception) => failed(exception, null_mut()),
    }
}

unsafe extern "C" fn load_module(
    context: *mut qjs::JSContext,
    name: *const c_char,
    _: *mut c_void,
) -> *mut qjs::JSModuleDef {
    // SAFETY: the name is a C string.
    let name = unsafe { text(name) };
    code::stand_in(context)
        .unwrap_or_else(|| with_host_of(context, |host| host.load_module(&name)))
        .map_or_else(|error| failed(error, null_mut()), |module| module.definition())
}

unsafe extern "C" fn import(
    context: *mut qjs::JSContext,
    referrer: *const c_char,
    specifier: *const c_char,
    token: qjs::JSValue,
    attributes: qjs::JSValue,
    _: *mut c_void,
) {
    // SAFETY: both names are C strings, the token's reference is ours, and QuickJS keeps the attributes alive.
    let (referrer, specifier, import, attributes) =
        unsafe { (text(referrer), text(specifier), Import(Value::own(token)), lent(attributes)) };
    with_host_of(context, |host| match ModuleRequest::new(specifier, &attributes) {
        Ok(request) => host.import(&referrer, request, import),
        Err(_) => import.finish(Err(Exception::type_error("The only import attribute is \"type\"."))),
    });
}

pub(super) fn failed<T>(exception: Exception, marker: T) -> T {
    exception.throw();
    marker
}
