//! The Rust functions that scripts can call. They are listed once for the worker's life, and shared by its pages.

use std::cell::RefCell;

use crate::quickjs::{Result, Value};
use crate::realm::Realm;

type Body = dyn Fn(&Realm, &Value, &[Value]) -> Result<Value>;

thread_local! {
    static BODIES: RefCell<Vec<&'static Body>> = const { RefCell::new(Vec::new()) };
}

/// A function that takes the realm, `this` and the arguments.
#[derive(Clone, Copy)]
pub struct Native {
    number: u16,
    length: u8,
}

impl Native {
    /// Lists a function for good, so this belongs in a table's definition and not in a call.
    pub fn new(length: usize, body: impl Fn(&Realm, &Value, &[Value]) -> Result<Value> + 'static) -> Native {
        Native::list(length, Box::new(body))
    }

    fn list(length: usize, body: Box<Body>) -> Native {
        BODIES.with_borrow_mut(|bodies| {
            let number = i16::try_from(bodies.len()).expect("QuickJS numbers functions in 15 bits") as u16;
            bodies.push(Box::leak(body));
            Native { number, length: length as u8 }
        })
    }

    #[inline]
    pub fn call(number: u16, realm: &Realm, this: &Value, arguments: &[Value]) -> Result<Value> {
        BODIES.with_borrow(|bodies| bodies[usize::from(number)])(realm, this, arguments)
    }

    /// A function object whose body may ask which realm called it.
    pub fn with_caller(self, name: &str) -> Result<Value> {
        Value::function_with_caller(name, self.length.into(), self.number)
    }

    pub(super) fn to_constructor(self, name: &str) -> Result<Value> {
        Value::function(name, self.length.into(), self.number, true)
    }
}

impl Realm {
    /// This realm's function object for `native`.
    pub fn function(&self, name: &str, native: Native) -> Result<Value> {
        let (mut functions, index) = (self.bridge.functions.borrow_mut(), usize::from(native.number));
        if functions.len() <= index {
            functions.resize(index + 1, None);
        }
        if let Some(function) = &functions[index] {
            return Ok(function.clone());
        }
        Ok(functions[index].insert(Value::function(name, native.length.into(), native.number, false)?).clone())
    }
}
