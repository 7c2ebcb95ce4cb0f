//! Calls, in both directions.
//!
//! WebAssembly never runs a script or a long loop with the store borrowed: it stops at each imported function and when
//! its fuel is used up, and is resumed. So scripts may re-enter it, and the page's deadline is checked.

use std::fmt;

use wasmi::errors::HostError;
use wasmi::{Extern, Func, FuncType, ResumableCall, Val, ValType};

use super::values::to_wasm;
use super::wrong_item;
use crate::bridge::{FromJs, IntoJs, Rest, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// About a millisecond of instructions.
const FUEL: u64 = 1 << 20;

/// Why WebAssembly has stopped: it wants a script's function called.
#[derive(Debug)]
struct ImportCall {
    callback: usize,
    arguments: Vec<Val>,
    signature: FuncType,
}

impl fmt::Display for ImportCall {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a call of import {}", self.callback)
    }
}

impl HostError for ImportCall {}

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("wasmFunction", import);
    host.method("wasmSignature", |realm, _, id: usize| Ok::<_, Exception>(function(realm, id)?.1));
    host.method("wasmCall", |realm, _, Rest(list): Rest<Value>| {
        let missing = Value::UNDEFINED;
        let argument = |index| list.get(index).unwrap_or(&missing);
        let (function, signature) = function(realm, usize::from_js(argument(0))?)?;
        let arguments = signature.params().iter().zip(1..).map(|(&kind, index)| to_wasm(realm, kind, argument(index)));
        let mut results = run(realm, function, &arguments.collect::<Result<Vec<_>>>()?, signature.results())?;
        match results.len() {
            0 => Ok(Value::UNDEFINED),
            1 => results.pop().into_js(realm),
            _ => results.into_js(realm),
        }
    });
}

fn function(realm: &Realm, id: usize) -> Result<(Func, FuncType)> {
    let find = |store: &mut super::Store| match store.data().item(id)? {
        Extern::Func(function) => Some((function, function.ty(store))),
        _ => None,
    };
    realm.with_store(find)?.ok_or_else(wrong_item)
}

/// Adds a script's function to the store.
fn import(realm: &Realm, _: Value, (function, takes, gives): (Value, Vec<ValType>, Vec<ValType>)) -> Result<usize> {
    let callback = realm.web.wasm.callbacks.borrow().len();
    realm.web.wasm.callbacks.borrow_mut().push(function);
    let signature = FuncType::new(takes, gives);
    realm.with_store(|store| {
        let function = Func::new(&mut *store, signature.clone(), move |_, arguments, _| {
            Err(wasmi::Error::host(ImportCall {
                callback,
                arguments: arguments.to_vec(),
                signature: signature.clone(),
            }))
        });
        store.data_mut().id_of(function)
    })
}

pub fn run(realm: &Realm, function: Func, arguments: &[Val], gives: &[ValType]) -> Result<Vec<Val>> {
    let mut results: Vec<_> = gives.iter().map(|&kind| Val::default_for_ty(kind)).collect();
    let mut state = realm.with_store(|store| {
        store.set_fuel(FUEL)?;
        function.call_resumable(store, arguments, &mut results)
    })?;
    loop {
        state = match state {
            Ok(ResumableCall::Finished) => return Ok(results),
            Ok(ResumableCall::OutOfFuel(_)) if realm.must_stop() => return Err(Exception::interruption()),
            Ok(ResumableCall::OutOfFuel(call)) => realm.with_store(|store| {
                store.set_fuel(call.required_fuel().saturating_add(FUEL))?;
                call.resume(store, &mut results)
            })?,
            Ok(ResumableCall::HostTrap(call)) => {
                let answer = answer(realm, call.host_error())?;
                realm.with_store(|store| call.resume(store, &answer, &mut results))?
            }
            // With nothing to resume, the import was the function itself, or its tail call.
            Err(error) => return answer(realm, &error),
        }
    }
}

/// Calls the imported function that WebAssembly has stopped for. Any other error is thrown.
fn answer(realm: &Realm, error: &wasmi::Error) -> Result<Vec<Val>> {
    let call = error.downcast_ref::<ImportCall>().ok_or_else(|| realm.wasm_failure(error, "RuntimeError"))?;
    realm.charge_call()?;
    let arguments = call.arguments.iter().map(|argument| argument.clone().into_js(realm));
    let callback = realm.web.wasm.callbacks.borrow()[call.callback].clone();
    let result = callback.call(&Value::UNDEFINED, &arguments.collect::<Result<Vec<_>>>()?)?;
    let values = if call.signature.results().len() > 1 { result.items()? } else { vec![result] };
    call.signature.results().iter().zip(&values).map(|(&kind, value)| to_wasm(realm, kind, value)).collect()
}
