//! Rust's bytes, shown to scripts as `ArrayBuffer`s without a copy.

use std::any::Any;
use std::cell::RefCell;
use std::ptr::null_mut;
use std::rc::Rc;

use gleaner_quickjs::qjs;

use super::runtime::context;
use super::{Exception, Result, Value};

thread_local! {
    /// The owners of bytes that have been lent. A buffer may outlive its [`Lender`], but not the runtime.
    pub(super) static OWNERS: RefCell<Vec<Rc<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Finds bytes in their owner.
type Locate<T> = Box<dyn Fn(&mut T) -> &mut [u8]>;

/// Owns a value whose bytes scripts can see. Whenever a use of the value moves them, their buffer is detached.
pub struct Lender<T> {
    owner: Rc<RefCell<T>>,
    loans: RefCell<Vec<Loan<T>>>,
}

struct Loan<T> {
    key: usize,
    locate: Locate<T>,
    bytes: *mut [u8],
    buffer: Value,
}

impl<T: Any> Lender<T> {
    pub fn new(owner: T) -> Lender<T> {
        let owner = Rc::new(RefCell::new(owner));
        OWNERS.with_borrow_mut(|owners| owners.push(owner.clone()));
        Lender { owner, loans: RefCell::default() }
    }

    /// Lends the value. No script may run meanwhile, which is why `body` cannot hold a [`Value`].
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R + Send) -> Result<R> {
        let (mut owner, mut loans) = (self.owner.borrow_mut(), self.loans.borrow_mut());
        // `transfer()` hands the bytes to a buffer that we cannot detach, so they must never move again.
        if loans.iter().any(Loan::is_taken) {
            return Err(Exception::type_error("A buffer that cannot be detached has been transferred."));
        }
        let result = body(&mut owner);
        loans.retain(|loan| {
            let has_stayed = std::ptr::eq((loan.locate)(&mut owner), loan.bytes);
            if !has_stayed {
                // SAFETY: the buffer is alive.
                unsafe { qjs::JS_DetachArrayBuffer(context(), loan.buffer.raw()) };
            }
            has_stayed
        });
        Ok(result)
    }

    /// The buffer for the bytes that `key` stands for. It is the same one until they move.
    pub fn buffer(&self, key: usize, locate: impl Fn(&mut T) -> &mut [u8] + 'static) -> Result<Value> {
        if let Some(loan) = self.loans.borrow().iter().find(|loan| loan.key == key) {
            return Ok(loan.buffer.clone());
        }
        let bytes: *mut [u8] = locate(&mut self.owner.borrow_mut());
        // SAFETY: the owner outlives the runtime, and is changed only in `with`, which detaches the buffer if its bytes
        // have moved. With no function to reallocate them, QuickJS never frees them.
        let buffer = unsafe {
            Value::checked(qjs::JS_NewArrayBuffer(
                context(),
                bytes.cast(),
                bytes.len() as _,
                0,
                None,
                null_mut(),
                false,
            ))
        }?;
        self.loans.borrow_mut().push(Loan { key, locate: Box::new(locate), bytes, buffer: buffer.clone() });
        Ok(buffer)
    }

    pub fn has_lent(&self, buffer: &Value) -> bool {
        self.loans.borrow().iter().any(|loan| loan.buffer.is(buffer))
    }
}

impl<T> Loan<T> {
    /// Whether a script has detached the buffer.
    fn is_taken(&self) -> bool {
        // SAFETY: the buffer is alive, and the length is writable.
        let is_detached = unsafe { qjs::JS_GetArrayBuffer(context(), &mut 0, self.buffer.raw()) }.is_null();
        if is_detached {
            drop(Exception::take());
        }
        is_detached
    }
}
