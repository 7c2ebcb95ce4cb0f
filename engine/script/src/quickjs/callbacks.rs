//! What QuickJS calls. A panic here aborts the worker, and the server answers from the HTML.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::rc::Rc;

use rquickjs::qjs;

use super::context::{CALLER, with_host_of};
use super::runtime::with_host;
use super::value::check_status;
use super::{Context, Exception, Import, Module, ModuleRequest, Result, Value, code};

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

    /// How many indexes an exotic object has.
    fn own_length(&self, object: &Value) -> usize;
}

/// What an exotic object is asked for.
pub enum Key {
    Index(usize),
    Name(String),
}

/// Each kind of object has a plain class, then an exotic one.
#[derive(Clone, Copy)]
pub(super) struct Classes {
    pub handle: [qjs::JSClassID; 2],
    pub data: [qjs::JSClassID; 2],
}

thread_local! {
    pub(super) static CLASSES: Cell<Classes> = const { Cell::new(Classes { handle: [0; 2], data: [0; 2] }) };
}

/// QuickJS keeps small integers in the atom itself, under this bit.
const INDEX_ATOM: qjs::JSAtom = 1 << 31;

static EXOTIC: qjs::JSClassExoticMethods = qjs::JSClassExoticMethods {
    get_own_property: Some(own_property),
    get_own_property_names: Some(own_indexes),
    delete_property: None,
    define_own_property: None,
    has_property: None,
    get_property: None,
    set_property: None,
};

/// # Safety
/// `runtime` is alive and has no context yet.
pub(super) unsafe fn register(runtime: *mut qjs::JSRuntime) {
    let class = |finalizer: qjs::JSClassFinalizer, exotic: *const qjs::JSClassExoticMethods| {
        let exotic = exotic.cast_mut();
        let definition =
            qjs::JSClassDef { class_name: c"Object".as_ptr(), finalizer, gc_mark: None, call: None, exotic };
        // SAFETY: QuickJS copies the definition, and only reads the exotic methods, which are static.
        unsafe {
            let id = qjs::JS_NewClassID(runtime, &mut 0);
            assert_eq!(qjs::JS_NewClass(runtime, id, &definition), 0, "memory for a class");
            id
        }
    };
    let pair = |finalizer| [class(finalizer, null()), class(finalizer, &EXOTIC)];
    CLASSES.set(Classes { handle: pair(None), data: pair(Some(finalize)) });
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
unsafe fn lent(raw: qjs::JSValue) -> ManuallyDrop<Value> {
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
    // SAFETY: the pointer is null or the box that `Value::with_data` made, and an object is finalized once.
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

unsafe extern "C" fn own_property(
    context: *mut qjs::JSContext,
    descriptor: *mut qjs::JSPropertyDescriptor,
    object: qjs::JSValue,
    atom: qjs::JSAtom,
) -> i32 {
    // SAFETY: QuickJS keeps the object and atom alive for the call, and the descriptor is null or writable.
    unsafe {
        let find = || {
            let key = if atom & INDEX_ATOM != 0 {
                Key::Index((atom & !INDEX_ATOM) as usize)
            } else {
                let name = Value::checked(qjs::JS_AtomToValue(context, atom))?;
                let prototype = Value::checked(qjs::JS_GetPrototype(context, object))?;
                if name.tag() == qjs::JS_TAG_SYMBOL
                    || check_status(qjs::JS_HasProperty(context, prototype.raw(), atom))?
                {
                    return Ok(None);
                }
                Key::Name(name.to_text()?)
            };
            with_host(|host| host.own_property(&lent(object), key))
        };
        match find() {
            Ok(Some(value)) if !descriptor.is_null() => {
                // An assignment may shadow a name, but not an item.
                let fixed = if atom & INDEX_ATOM != 0 { qjs::JS_PROP_WRITABLE } else { 0 };
                let (flags, none) = ((qjs::JS_PROP_C_W_E & !fixed) as i32, qjs::JS_UNDEFINED);
                descriptor.write(qjs::JSPropertyDescriptor {
                    flags,
                    value: value.into_raw(),
                    getter: none,
                    setter: none,
                });
                1
            }
            Ok(found) => found.is_some().into(),
            Err(exception) => failed(exception, -1),
        }
    }
}

unsafe extern "C" fn own_indexes(
    context: *mut qjs::JSContext,
    table: *mut *mut qjs::JSPropertyEnum,
    length: *mut u32,
    object: qjs::JSValue,
) -> i32 {
    // SAFETY: the table is allocated as QuickJS frees it, with room for every entry; both outputs are writable.
    unsafe {
        let count = with_host(|host| host.own_length(&lent(object)));
        let entries = qjs::js_malloc(context, (count.max(1) * size_of::<qjs::JSPropertyEnum>()) as _);
        let entries = entries.cast::<qjs::JSPropertyEnum>();
        if entries.is_null() {
            return -1;
        }
        for index in 0..count {
            let atom = qjs::JS_NewAtomUInt32(context, index as u32);
            entries.add(index).write(qjs::JSPropertyEnum { is_enumerable: true, atom });
        }
        table.write(entries);
        length.write(count as u32);
        0
    }
}

fn failed<T>(exception: Exception, marker: T) -> T {
    exception.throw();
    marker
}
