//! Objects whose indexes and names the host answers for. <https://webidl.spec.whatwg.org/#js-legacy-platform-objects>

use gleaner_quickjs::qjs;

use super::callbacks::{failed, lent};
use super::runtime::with_host;
use super::value::check_status;
use super::{Exception, Key, Result, Value};

/// QuickJS keeps small integers in the atom itself, under this bit.
const INDEX_ATOM: qjs::JSAtom = 1 << 31;

pub(super) static METHODS: qjs::JSClassExoticMethods = qjs::JSClassExoticMethods {
    get_own_property: Some(own_property),
    get_own_property_names: Some(own_keys),
    delete_property: Some(delete),
    define_own_property: Some(define),
    has_property: None,
    get_property: None,
    set_property: None,
};

/// # Safety
/// The context, object and atom are alive.
#[inline]
unsafe fn find(context: *mut qjs::JSContext, object: &Value, atom: qjs::JSAtom) -> Result<Option<Value>> {
    let key = if atom & INDEX_ATOM != 0 {
        Key::Index((atom & !INDEX_ATOM) as usize)
    } else {
        // SAFETY: the caller's promise, and the references that are returned are ours.
        unsafe {
            let name = Value::checked(qjs::JS_AtomToValue(context, atom))?;
            let prototype = Value::checked(qjs::JS_GetPrototype(context, object.raw()))?;
            if name.tag() == qjs::JS_TAG_SYMBOL || check_status(qjs::JS_HasProperty(context, prototype.raw(), atom))? {
                return Ok(None);
            }
            // The largest indexes do not fit in an atom.
            let name = name.to_text()?;
            let index = name.parse::<u32>().ok().filter(|&index| index < u32::MAX && index.to_string() == name);
            index.map_or(Key::Name(name), |index| Key::Index(index as usize))
        }
    };
    with_host(|host| host.own_property(object, key))
}

fn is_list(object: &Value) -> bool {
    with_host(|host| host.is_list(object))
}

unsafe extern "C" fn own_property(
    context: *mut qjs::JSContext,
    descriptor: *mut qjs::JSPropertyDescriptor,
    object: qjs::JSValue,
    atom: qjs::JSAtom,
) -> i32 {
    // SAFETY: QuickJS keeps the object and atom alive for the call, and the descriptor is null or writable.
    unsafe {
        let object = lent(object);
        match find(context, &object, atom) {
            Ok(Some(value)) if !descriptor.is_null() => {
                let flags = match atom & INDEX_ATOM {
                    0 if is_list(&object) => qjs::JS_PROP_CONFIGURABLE,
                    // An assignment may shadow a name on a node or a window.
                    0 => qjs::JS_PROP_C_W_E,
                    // An assignment to a node's index has to reach `define`.
                    _ if object.as_handle().is_some() => qjs::JS_PROP_C_W_E,
                    _ => qjs::JS_PROP_CONFIGURABLE | qjs::JS_PROP_ENUMERABLE,
                };
                let (flags, value, none) = (flags as i32, value.into_raw(), qjs::JS_UNDEFINED);
                descriptor.write(qjs::JSPropertyDescriptor { flags, value, getter: none, setter: none });
                1
            }
            Ok(found) => found.is_some().into(),
            Err(exception) => failed(exception, -1),
        }
    }
}

unsafe extern "C" fn own_keys(
    context: *mut qjs::JSContext,
    table: *mut *mut qjs::JSPropertyEnum,
    length: *mut u32,
    object: qjs::JSValue,
) -> i32 {
    // SAFETY: the table is allocated as QuickJS frees it, with room for every entry; both outputs are writable.
    unsafe {
        let (count, names) = with_host(|host| (host.own_length(&lent(object)), host.own_names(&lent(object))));
        let entries = qjs::js_malloc(context, ((count + names.len() + 1) * size_of::<qjs::JSPropertyEnum>()) as _);
        let entries = entries.cast::<qjs::JSPropertyEnum>();
        if entries.is_null() {
            return -1;
        }
        let indexes = (0..count).map(|index| qjs::JS_NewAtomUInt32(context, index as u32));
        let names = names.iter().map(|name| qjs::JS_NewAtomLen(context, name.as_ptr().cast(), name.len() as _));
        length.write(0);
        for atom in indexes.chain(names.filter(|&atom| atom != 0 && atom & INDEX_ATOM == 0)) {
            entries.add(*length as usize).write(qjs::JSPropertyEnum { is_enumerable: true, atom });
            *length += 1;
        }
        table.write(entries);
        0
    }
}

/// Asked only about what is not an ordinary property.
unsafe extern "C" fn delete(context: *mut qjs::JSContext, object: qjs::JSValue, atom: qjs::JSAtom) -> i32 {
    // SAFETY: QuickJS keeps the object and atom alive for the call.
    let found = unsafe { is_list(&lent(object)).then(|| find(context, &lent(object), atom)) };
    found.unwrap_or(Ok(None)).map_or_else(|exception| failed(exception, -1), |found| found.is_none().into())
}

/// Asked only about what is not an ordinary property yet.
unsafe extern "C" fn define(
    context: *mut qjs::JSContext,
    object: qjs::JSValue,
    atom: qjs::JSAtom,
    value: qjs::JSValue,
    getter: qjs::JSValue,
    setter: qjs::JSValue,
    flags: i32,
) -> i32 {
    // SAFETY: QuickJS keeps all the arguments alive for the call, and defining takes over none of them.
    unsafe {
        let object = lent(object);
        if atom & INDEX_ATOM != 0 && flags & qjs::JS_PROP_HAS_VALUE as i32 != 0 {
            match with_host(|host| host.set_index(&object, (atom & !INDEX_ATOM) as usize, &lent(value))) {
                Ok(false) => {}
                taken => return taken.map_or_else(|exception| failed(exception, -1), i32::from),
            }
        }
        let holder = || {
            if !is_list(&object) || atom & INDEX_ATOM == 0 && find(context, &object, atom)?.is_none() {
                return Ok((*object).clone());
            }
            // Only QuickJS knows whether the caller is strict, so an object that takes nothing does the refusing.
            let closed = Value::object()?;
            check_status(qjs::JS_PreventExtensions(context, closed.raw())).map(|_| closed)
        };
        let flags = flags | qjs::JS_PROP_NO_EXOTIC as i32;
        let define = |holder: Value| qjs::JS_DefineProperty(context, holder.raw(), atom, value, getter, setter, flags);
        holder().map_or_else(|exception| failed(exception, -1), define)
    }
}

pub(super) unsafe extern "C" fn call_item(
    _: *mut qjs::JSContext,
    object: qjs::JSValue,
    _: qjs::JSValue,
    count: i32,
    start: *mut qjs::JSValue,
    _: i32,
) -> qjs::JSValue {
    // SAFETY: QuickJS keeps the object and `count` arguments alive for the call.
    let (object, key) = unsafe { (lent(object), lent(if count > 0 { *start } else { qjs::JS_UNDEFINED })) };
    let item = object.get("item").and_then(|item| item.call(&object, std::slice::from_ref(&key)));
    item.map_or_else(Exception::throw, Value::into_raw)
}
