//! Objects: making them, their properties, and calls.

use std::any::Any;
use std::ffi::{CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null_mut, without_provenance_mut};
use std::rc::Rc;

use gleaner_quickjs::qjs;

use super::callbacks::{self, CLASSES};
use super::runtime::context;
use super::value::check_status;
use super::{Context, Exception, Result, Value};

/// The attributes of a property.
#[derive(Clone, Copy)]
pub struct Attributes(u32);

impl Attributes {
    /// As assignment makes them.
    pub const PLAIN: Attributes = Attributes(qjs::JS_PROP_C_W_E);
    /// Not enumerable.
    pub const HIDDEN: Attributes = Attributes(qjs::JS_PROP_CONFIGURABLE | qjs::JS_PROP_WRITABLE);
    /// Neither writable nor configurable.
    pub const FIXED: Attributes = Attributes(qjs::JS_PROP_ENUMERABLE);
}

/// What an own property holds. The parts that it lacks are undefined.
pub struct Descriptor {
    pub value: Value,
    pub getter: Value,
    pub setter: Value,
}

/// An interned property name.
struct Atom(qjs::JSAtom);

impl Atom {
    #[inline]
    fn new(name: &str) -> Result<Atom> {
        // SAFETY: the pointer and length are those of `name`.
        Atom::checked(unsafe { qjs::JS_NewAtomLen(context(), name.as_ptr().cast(), name.len() as _) })
    }

    fn of(key: &Value) -> Result<Atom> {
        // SAFETY: the value is alive.
        Atom::checked(unsafe { qjs::JS_ValueToAtom(context(), key.raw()) })
    }

    #[inline]
    fn checked(atom: qjs::JSAtom) -> Result<Atom> {
        if atom == 0 { Err(Exception::take()) } else { Ok(Atom(atom)) }
    }
}

impl Drop for Atom {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and an atom lives only for one call in this file.
        unsafe { qjs::JS_FreeAtom(context(), self.0) }
    }
}

impl Value {
    pub fn global() -> Value {
        // SAFETY: the reference that is returned is ours.
        unsafe { Value::own(qjs::JS_GetGlobalObject(context())) }
    }

    pub fn object() -> Result<Value> {
        // SAFETY: the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_NewObject(context())) }
    }

    pub fn array(items: Vec<Value>) -> Result<Value> {
        let items: Vec<_> = items.into_iter().map(Value::into_raw).collect();
        // SAFETY: QuickJS takes over the items, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_NewArrayFrom(context(), items.len() as i32, items.as_ptr())) }
    }

    /// A function that calls [`Host::call`](super::Host::call) with `number`. A constructor gets `new.target` as `this`.
    pub fn function(name: &str, length: usize, number: u16, is_constructor: bool) -> Result<Value> {
        let name = CString::new(name).unwrap_or_default();
        let kind = match is_constructor {
            true => qjs::JSCFunctionEnum_JS_CFUNC_constructor_magic,
            false => qjs::JSCFunctionEnum_JS_CFUNC_generic_magic,
        };
        // SAFETY: QuickJS stores every signature as the plain one, and casts it back by `kind`.
        unsafe {
            let call = std::mem::transmute::<qjs::JSCFunctionMagic, qjs::JSCFunction>(Some(callbacks::call));
            Value::checked(qjs::JS_NewCFunction2(context(), call, name.as_ptr(), length as i32, kind, number.into()))
        }
    }

    /// As [`Value::function`], for one that may ask for [`Context::caller`].
    pub fn function_with_caller(name: &str, length: usize, number: u16) -> Result<Value> {
        let (name, call) = (CString::new(name).unwrap_or_default(), Some(callbacks::call_with_caller as _));
        let mut own = qjs::JS_MKVAL(qjs::JS_TAG_INT, Context::current().0 as i32);
        // SAFETY: QuickJS copies the name and the one item of data, and the reference that is returned is ours.
        unsafe {
            let (length, number) = (length as i32, number.into());
            Value::checked(qjs::JS_NewCFunctionData2(context(), call, name.as_ptr(), length, number, 1, &mut own))
        }
    }

    /// An object that stands for a number, at no cost in Rust's heap. See [`Value::with_data`] for `is_exotic`.
    #[inline]
    pub fn handle(prototype: &Value, number: usize, is_exotic: bool) -> Result<Value> {
        let object = Value::of_class(prototype, CLASSES.get().handle[usize::from(is_exotic)])?;
        // SAFETY: these classes have no finalizer, and their pointer is never read through.
        unsafe { qjs::JS_SetOpaque(object.raw(), without_provenance_mut(number + 1)) };
        Ok(object)
    }

    #[inline]
    pub fn as_handle(&self) -> Option<usize> {
        self.opaque(CLASSES.get().handle)?.addr().checked_sub(1)
    }

    /// An object that owns Rust data. The collector does not look inside, so the data must hold no `Value`.
    /// An exotic one asks [`Host::own_property`](super::Host::own_property) for what it lacks.
    pub fn with_data(prototype: &Value, data: Rc<dyn Any>, is_exotic: bool) -> Result<Value> {
        Value::owning(prototype, data, CLASSES.get().data[usize::from(is_exotic)])
    }

    /// An exotic object that passes for undefined, and whose `item` method runs when it is called: `document.all`.
    pub fn undetectable(prototype: &Value, data: Rc<dyn Any>) -> Result<Value> {
        let object = Value::owning(prototype, data, CLASSES.get().data[2])?;
        // SAFETY: the object is alive.
        unsafe { qjs::JS_SetIsHTMLDDA(context(), object.raw()) };
        Ok(object)
    }

    fn owning(prototype: &Value, data: Rc<dyn Any>, class: qjs::JSClassID) -> Result<Value> {
        let object = Value::of_class(prototype, class)?;
        // SAFETY: the finalizer of the classes with data frees this box.
        unsafe { qjs::JS_SetOpaque(object.raw(), Box::into_raw(Box::new(data)).cast()) };
        Ok(object)
    }

    pub fn data<T: Any>(&self) -> Option<Rc<T>> {
        // SAFETY: for these classes the pointer is the box that `owning` made, and the object is alive.
        let data = unsafe { self.opaque(CLASSES.get().data)?.cast::<Rc<dyn Any>>().as_ref()? };
        data.clone().downcast().ok()
    }

    /// The pointer in an object of one of these classes.
    #[inline]
    fn opaque<const N: usize>(&self, classes: [qjs::JSClassID; N]) -> Option<*mut c_void> {
        let mut class = 0;
        // SAFETY: the value is alive, and `class` is writable.
        let opaque = unsafe { qjs::JS_GetAnyOpaque(self.raw(), &mut class) };
        classes.contains(&class).then_some(opaque)
    }

    #[inline]
    fn of_class(prototype: &Value, class: qjs::JSClassID) -> Result<Value> {
        // SAFETY: the class is registered, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_NewObjectProtoClass(context(), prototype.raw(), class)) }
    }

    pub fn get(&self, name: &str) -> Result<Value> {
        let atom = Atom::new(name)?;
        // SAFETY: the value and atom are alive, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_GetProperty(context(), self.raw(), atom.0)) }
    }

    /// The items of an array, or of anything with a length and indexes.
    pub fn items(&self) -> Result<Vec<Value>> {
        /// No web API takes a longer list, and a script can claim any length.
        const MOST_ITEMS: u32 = 1 << 20;
        let length = (self.get("length")?.to_i32()? as u32).min(MOST_ITEMS);
        // SAFETY: the value is alive, and the reference that is returned is ours.
        (0..length)
            .map(|index| unsafe { Value::checked(qjs::JS_GetPropertyUint32(context(), self.raw(), index)) })
            .collect()
    }

    pub fn set(&self, name: &str, value: Value) -> Result<()> {
        let atom = Atom::new(name)?;
        // SAFETY: the object and atom are alive, and QuickJS takes over `value`.
        check_status(unsafe { qjs::JS_SetProperty(context(), self.raw(), atom.0, value.into_raw()) }).map(drop)
    }

    pub fn define(&self, name: &str, value: Value, attributes: Attributes) -> Result<()> {
        self.define_atom(&Atom::new(name)?, value, attributes)
    }

    /// As [`Value::define`], for a symbol.
    pub fn define_key(&self, key: &Value, value: Value, attributes: Attributes) -> Result<()> {
        self.define_atom(&Atom::of(key)?, value, attributes)
    }

    fn define_atom(&self, atom: &Atom, value: Value, Attributes(flags): Attributes) -> Result<()> {
        // SAFETY: the object and atom are alive, and QuickJS takes over `value`.
        check_status(unsafe {
            qjs::JS_DefinePropertyValue(context(), self.raw(), atom.0, value.into_raw(), flags as i32)
        })
        .map(drop)
    }

    pub fn define_accessor(
        &self,
        name: &str,
        getter: Value,
        setter: Value,
        Attributes(flags): Attributes,
    ) -> Result<()> {
        let (atom, flags) = (Atom::new(name)?, (flags & !qjs::JS_PROP_WRITABLE) as i32);
        // SAFETY: the object and atom are alive, and QuickJS takes over both functions.
        check_status(unsafe {
            qjs::JS_DefinePropertyGetSet(context(), self.raw(), atom.0, getter.into_raw(), setter.into_raw(), flags)
        })
        .map(drop)
    }

    pub fn own_property(&self, name: &str) -> Result<Option<Descriptor>> {
        let (atom, mut found) = (Atom::new(name)?, MaybeUninit::uninit());
        // SAFETY: QuickJS fills the descriptor when it returns true, and its three references are then ours.
        unsafe {
            if !check_status(qjs::JS_GetOwnProperty(context(), found.as_mut_ptr(), self.raw(), atom.0))? {
                return Ok(None);
            }
            let qjs::JSPropertyDescriptor { value, getter, setter, .. } = found.assume_init();
            Ok(Some(Descriptor { value: Value::own(value), getter: Value::own(getter), setter: Value::own(setter) }))
        }
    }

    /// The names of the object's own properties, without symbols.
    pub fn own_names(&self) -> Result<Vec<String>> {
        let (mut table, mut length) = (null_mut(), 0);
        // SAFETY: on success QuickJS returns `length` entries, which are freed here after their last use.
        unsafe {
            let flags = qjs::JS_GPN_STRING_MASK as i32;
            check_status(qjs::JS_GetOwnPropertyNames(context(), &mut table, &mut length, self.raw(), flags))?;
            let names = (0..length as usize)
                .map(|index| Value::checked(qjs::JS_AtomToString(context(), (*table.add(index)).atom))?.to_text())
                .collect();
            qjs::JS_FreePropertyEnum(context(), table, length);
            names
        }
    }

    pub fn set_prototype(&self, prototype: &Value) -> Result<()> {
        // SAFETY: both values are alive.
        check_status(unsafe { qjs::JS_SetPrototype(context(), self.raw(), prototype.raw()) }).map(drop)
    }

    /// The end of the chain of prototypes. `None` if there is none, or a proxy's code would have to be asked.
    pub fn last_prototype(&self) -> Option<Value> {
        let mut last = self.is_object().then(|| self.clone())?;
        loop {
            // SAFETY: the value is alive, and the reference that is returned is ours.
            let next = unsafe {
                (!qjs::JS_IsProxy(last.raw())).then(|| Value::checked(qjs::JS_GetPrototype(context(), last.raw())))?
            };
            match next.ok()? {
                next if next.is_object() => last = next,
                _ => return Some(last),
            }
        }
    }

    /// Links a constructor and its prototype, both ways.
    pub fn set_instance_prototype(&self, prototype: &Value) -> Result<()> {
        // SAFETY: both values are alive.
        check_status(unsafe { qjs::JS_SetConstructor(context(), self.raw(), prototype.raw()) }).map(drop)
    }

    #[inline]
    pub fn call(&self, this: &Value, arguments: &[Value]) -> Result<Value> {
        let (count, start) = (arguments.len() as i32, arguments.as_ptr().cast_mut().cast());
        // SAFETY: `Value` is transparent, and `JS_Call` copies the arguments before a callee can change them.
        unsafe { Value::checked(qjs::JS_Call(context(), self.raw(), this.raw(), count, start)) }
    }

    /// `new`, with no arguments.
    pub fn construct(&self) -> Result<Value> {
        // SAFETY: the value is alive, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_CallConstructor(context(), self.raw(), 0, null_mut())) }
    }

    /// As `JSON.parse`. `name` is the file that a syntax error names.
    pub fn from_json(mut json: String, name: &str) -> Result<Value> {
        let (name, length) = (CString::new(name).unwrap_or_default(), json.len());
        json.push('\0');
        // SAFETY: the text has `length` bytes and then a NUL; the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_ParseJSON(context(), json.as_ptr().cast(), length as _, name.as_ptr())) }
    }

    /// As a promise's `catch`, whatever the page has made of that method.
    pub fn catch(&self, handler: &Value) -> Result<()> {
        // SAFETY: both values are alive, and the reference that is returned is ours.
        unsafe { Value::checked(qjs::JS_PromiseThen(context(), self.raw(), qjs::JS_UNDEFINED, handler.raw())) }
            .map(drop)
    }

    /// A promise that is already fulfilled with `value`.
    pub fn fulfilled(value: &Value) -> Result<Value> {
        let (promise, resolve) = Value::promise()?;
        resolve.call(&Value::UNDEFINED, std::slice::from_ref(value))?;
        Ok(promise)
    }

    /// A pending promise, and the function that fulfils it.
    pub fn promise() -> Result<(Value, Value)> {
        let mut functions = [qjs::JS_UNDEFINED; 2];
        // SAFETY: on success QuickJS writes two functions, whose references are ours.
        unsafe {
            let promise = Value::checked(qjs::JS_NewPromiseCapability(context(), functions.as_mut_ptr()))?;
            let [resolve, _reject] = functions.map(|function| Value::own(function));
            Ok((promise, resolve))
        }
    }
}
