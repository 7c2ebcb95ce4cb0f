//! WebAssembly on the wasmi interpreter. `js/wasm` is its face, and knows the store's items by their ids.

mod call;
mod items;
mod module;
mod store;
mod values;

use std::cell::{OnceCell, RefCell};

use wasmi::errors::ErrorKind;
use wasmi::{Extern, TrapCode};

use self::store::{Machine, Store};
use crate::bridge::Table;
use crate::quickjs::{Exception, Lender, Result, Value};
use crate::realm::Realm;

/// A realm's store, which is made on first use. Nothing in it is freed before the page is.
#[derive(Default)]
pub struct Wasm {
    store: OnceCell<Lender<Store>>,
    /// The scripts' functions that modules have imported.
    callbacks: RefCell<Vec<Value>>,
}

impl Wasm {
    pub fn has_lent(&self, buffer: &Value) -> bool {
        self.store.get().is_some_and(|store| store.has_lent(buffer))
    }

    fn store(&self) -> &Lender<Store> {
        self.store.get_or_init(|| Lender::new(Machine::new_store()))
    }
}

pub fn define_host(table: &mut Table) {
    call::define(table);
    items::define(table);
    module::define(table);
}

impl Realm {
    /// Uses the store, and charges the page for what that allocates.
    fn with_store<T>(&self, body: impl FnOnce(&mut Store) -> T + Send) -> Result<T> {
        let room = self.budget.room_beside_heap();
        let (result, taken) = self.web.wasm.store().with(|store| {
            store.data_mut().room = room;
            (body(store), room - store.data().room)
        })?;
        self.budget.take_from_heap(taken);
        Ok(result)
    }

    fn wasm_item(&self, id: usize) -> Result<Extern> {
        self.with_store(|store| store.data().item(id))?.ok_or_else(wrong_item)
    }

    /// An error of the class with this name.
    fn wasm_error(&self, name: &str, message: &str) -> Exception {
        let make =
            || self.call_library("wasm/wasm_errors.js", "makeError", &[Value::string(name)?, Value::string(message)?]);
        make().map_or_else(|failure| failure, Exception)
    }

    /// `usual` names the class for all but a trap and a lack of room.
    fn wasm_failure(&self, error: &wasmi::Error, usual: &str) -> Exception {
        use wasmi::errors::InstantiationError::*;
        let name = match (error.as_trap_code(), error.kind()) {
            (Some(TrapCode::StackOverflow), _) => "RangeError",
            (_, ErrorKind::Instantiation(FailedToInstantiateMemory(_) | FailedToInstantiateTable(_))) => "RangeError",
            (Some(_), _) => "RuntimeError",
            _ => usual,
        };
        self.wasm_error(name, &error.to_string())
    }
}

fn wrong_item() -> Exception {
    Exception::type_error("The object is of another kind.")
}
