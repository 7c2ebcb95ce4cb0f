//! Values, exceptions, and conversions to and from Rust's own types.

use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;

use gleaner_quickjs::qjs;

use super::runtime::{HELD, context};

/// The outcome of anything that may run a script.
pub type Result<T> = std::result::Result<T, Exception>;

/// A counted reference to a JavaScript value.
#[repr(transparent)]
pub struct Value(qjs::JSValue);

impl Value {
    pub const UNDEFINED: Value = Value(qjs::JS_UNDEFINED);
    pub const NULL: Value = Value(qjs::JS_NULL);

    /// Takes over a reference.
    ///
    /// # Safety
    /// `raw` is alive in this thread's runtime, and the caller owns a reference to it.
    #[inline]
    pub(super) unsafe fn own(raw: qjs::JSValue) -> Value {
        let value = Value(raw);
        HELD.set(HELD.get() + usize::from(value.is_counted()));
        value
    }

    /// As [`Value::own`], for what a call that may throw returned.
    ///
    /// # Safety
    /// As for [`Value::own`].
    #[inline]
    pub(super) unsafe fn checked(raw: qjs::JSValue) -> Result<Value> {
        // SAFETY: the caller's promise.
        let value = unsafe { Value::own(raw) };
        if value.tag() == qjs::JS_TAG_EXCEPTION { Err(Exception::take()) } else { Ok(value) }
    }

    #[inline]
    pub(super) fn raw(&self) -> qjs::JSValue {
        self.0
    }

    /// Gives up the reference, to a call that takes it over.
    #[inline]
    pub(super) fn into_raw(self) -> qjs::JSValue {
        HELD.set(HELD.get() - usize::from(self.is_counted()));
        ManuallyDrop::new(self).0
    }

    #[inline]
    pub(super) fn tag(&self) -> i32 {
        // SAFETY: every value has a tag.
        unsafe { qjs::JS_VALUE_GET_TAG(self.0) }
    }

    #[inline]
    fn is_counted(&self) -> bool {
        // SAFETY: this reads only the tag.
        unsafe { qjs::JS_VALUE_HAS_REF_COUNT(self.0) }
    }

    #[inline]
    pub fn string(text: &str) -> Result<Value> {
        // SAFETY: the pointer and length are those of `text`, which is copied.
        unsafe { Value::checked(qjs::JS_NewStringLen(context(), text.as_ptr().cast(), text.len() as _)) }
    }

    #[inline]
    pub fn number(number: f64) -> Value {
        Value(qjs::JS_NewFloat64(number))
    }

    #[inline]
    pub fn boolean(holds: bool) -> Value {
        Value(if holds { qjs::JS_TRUE } else { qjs::JS_FALSE })
    }

    pub fn big_int(number: i64) -> Result<Value> {
        // SAFETY: the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_NewBigInt64(context(), number)) }
    }

    /// An `ArrayBuffer` with a copy of `bytes`.
    pub fn buffer(bytes: &[u8]) -> Result<Value> {
        // SAFETY: the pointer and length are those of `bytes`, which are copied.
        unsafe { Value::checked(qjs::JS_NewArrayBufferCopy(context(), bytes.as_ptr(), bytes.len() as _)) }
    }

    #[inline]
    pub fn is_undefined(&self) -> bool {
        self.tag() == qjs::JS_TAG_UNDEFINED
    }

    #[inline]
    pub fn is_nullish(&self) -> bool {
        self.is_undefined() || self.tag() == qjs::JS_TAG_NULL
    }

    #[inline]
    pub fn is_object(&self) -> bool {
        self.tag() == qjs::JS_TAG_OBJECT
    }

    pub fn is_string(&self) -> bool {
        matches!(self.tag(), qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE)
    }

    pub fn is_function(&self) -> bool {
        // SAFETY: the value is alive.
        unsafe { qjs::JS_IsFunction(context(), self.0) }
    }

    pub fn is_constructor(&self) -> bool {
        // SAFETY: the value is alive.
        unsafe { qjs::JS_IsConstructor(context(), self.0) }
    }

    /// `===`
    pub fn is(&self, other: &Value) -> bool {
        // SAFETY: both values are alive.
        unsafe { qjs::JS_IsStrictEqual(context(), self.0, other.0) }
    }

    /// What tells an object from all others for as long as it lives.
    pub fn address(&self) -> Option<usize> {
        // SAFETY: an object's payload is its pointer.
        self.is_object().then(|| unsafe { qjs::JS_VALUE_GET_PTR(self.0) }.addr())
    }

    #[inline]
    pub fn to_bool(&self) -> bool {
        // SAFETY: the value is alive.
        unsafe { qjs::JS_ToBool(context(), self.0) > 0 }
    }

    pub fn to_f64(&self) -> Result<f64> {
        let mut number = 0.0;
        // SAFETY: the value is alive, and `number` is writable.
        check_status(unsafe { qjs::JS_ToFloat64(context(), &mut number, self.0) })?;
        Ok(number)
    }

    pub fn to_i32(&self) -> Result<i32> {
        let mut number = 0;
        // SAFETY: the value is alive, and `number` is writable.
        check_status(unsafe { qjs::JS_ToInt32(context(), &mut number, self.0) })?;
        Ok(number)
    }

    /// A `BigInt`, modulo 2^64.
    pub fn to_big_i64(&self) -> Result<i64> {
        let mut number = 0;
        // SAFETY: the value is alive, and `number` is writable.
        check_status(unsafe { qjs::JS_ToBigInt64(context(), &mut number, self.0) })?;
        Ok(number)
    }

    /// The engine's name for an object's kind, such as `Date`, whatever its realm or prototype.
    pub fn class_name(&self) -> Option<String> {
        // SAFETY: the value is alive, and the reference to the atom is ours.
        unsafe {
            if qjs::JS_IsProxy(self.0) {
                return Some("Proxy".to_owned());
            }
            atom_text(qjs::JS_GetClassName(super::runtime::runtime(), qjs::JS_GetClassID(self.0)))
        }
    }

    /// The value as a string, with U+FFFD for each lone surrogate.
    pub fn to_text(&self) -> Result<String> {
        let mut length = 0;
        // SAFETY: QuickJS returns null or `length` bytes, which stay valid until they are freed here.
        unsafe {
            let start = qjs::JS_ToCStringLen2(context(), &mut length, self.0, false);
            if start.is_null() {
                return Err(Exception::take());
            }
            let text = well_formed(std::slice::from_raw_parts(start.cast(), length as usize));
            qjs::JS_FreeCString(context(), start);
            Ok(text)
        }
    }

    /// A copy of a `Uint8Array`'s bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut length = 0;
        // SAFETY: QuickJS returns null or `length` bytes, and no script runs before they are copied.
        unsafe {
            let start = qjs::JS_GetUint8Array(context(), &mut length, self.0);
            if start.is_null() {
                return Err(Exception::take());
            }
            Ok(std::slice::from_raw_parts(start, length as usize).to_vec())
        }
    }
}

/// `None` for the null atom.
///
/// # Safety
/// The caller owns a reference to `atom`, which this frees.
pub(super) unsafe fn atom_text(atom: qjs::JSAtom) -> Option<String> {
    // SAFETY: the caller's promise; the string's reference is ours.
    let text = (atom != 0).then(|| unsafe {
        let text = Value::checked(qjs::JS_AtomToString(context(), atom));
        qjs::JS_FreeAtom(context(), atom);
        text
    });
    text?.ok()?.to_text().ok()
}

/// QuickJS writes a lone surrogate as three bytes that begin with 0xED, and is otherwise correct.
fn well_formed(bytes: &[u8]) -> String {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return text.to_owned();
    }
    let replacement = |invalid: &[u8]| if invalid.first() == Some(&0xED) { "\u{FFFD}" } else { "" };
    bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), replacement(chunk.invalid())]).collect()
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Value {
        // SAFETY: the value is alive, and the new reference is ours.
        unsafe { Value::own(qjs::JS_DupValue(context(), self.0)) }
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        if self.is_counted() {
            HELD.set(HELD.get() - 1);
            // SAFETY: the reference is ours, and the runtime is not freed while any is held.
            unsafe { qjs::JS_FreeValue(context(), self.0) }
        }
    }
}

/// A thrown value.
#[derive(Clone)]
pub struct Exception(pub Value);

type Thrower = unsafe extern "C" fn(*mut qjs::JSContext, *const c_char, ...) -> qjs::JSValue;

impl Exception {
    pub fn type_error(message: &str) -> Exception {
        Exception::built_in(qjs::JS_ThrowTypeError, message)
    }

    pub fn syntax_error(message: &str) -> Exception {
        Exception::built_in(qjs::JS_ThrowSyntaxError, message)
    }

    /// A `DOMException`.
    pub fn dom(name: &CStr, message: &str) -> Exception {
        let length = message.len() as i32;
        // SAFETY: the format reads `length` bytes of `message`.
        unsafe { qjs::JS_ThrowDOMException(context(), name.as_ptr(), c"%.*s".as_ptr(), length, message.as_ptr()) };
        Exception::take()
    }

    /// An error that no `catch` sees, to end a script.
    pub fn interruption() -> Exception {
        let exception = Exception::built_in(qjs::JS_ThrowInternalError, "interrupted");
        // SAFETY: the value is alive.
        unsafe { qjs::JS_SetUncatchableError(context(), exception.0.raw()) };
        exception
    }

    pub fn is_interruption(&self) -> bool {
        // SAFETY: the value is alive.
        unsafe { qjs::JS_IsUncatchableError(self.0.raw()) }
    }

    fn built_in(throw: Thrower, message: &str) -> Exception {
        // SAFETY: the format reads as many bytes of `message` as it has.
        unsafe { throw(context(), c"%.*s".as_ptr(), message.len() as i32, message.as_ptr()) };
        Exception::take()
    }

    /// Takes the exception that QuickJS holds.
    #[cold]
    pub(super) fn take() -> Exception {
        // SAFETY: the reference that is returned is ours.
        let thrown = unsafe { Value::own(qjs::JS_GetException(context())) };
        // With no memory left even for an error, nothing was thrown.
        Exception(if thrown.tag() == qjs::JS_TAG_UNINITIALIZED { Value::NULL } else { thrown })
    }

    /// Hands the exception to QuickJS, and returns the marker that says so.
    pub(super) fn throw(self) -> qjs::JSValue {
        // SAFETY: QuickJS takes over the reference.
        unsafe { qjs::JS_Throw(context(), self.0.into_raw()) }
    }
}

/// Reads a C status: negative for an exception, otherwise a boolean.
#[inline]
pub(super) fn check_status(status: i32) -> Result<bool> {
    if status < 0 { Err(Exception::take()) } else { Ok(status > 0) }
}
