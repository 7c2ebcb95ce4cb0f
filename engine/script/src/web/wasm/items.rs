//! Memories, tables and globals.

use wasmi::{Extern, Global, Memory, MemoryType, Mutability, Ref, RefType, TableType, Val, ValType};

use super::values::{to_reference, to_wasm};
use super::wrong_item;
use crate::bridge::{IntoJs, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("wasmMemory", new_memory);
    host.method("wasmTable", new_table);
    host.method("wasmGlobal", |realm, _, (kind, is_mutable, value): (ValType, bool, Value)| {
        let (value, mutability) =
            (to_wasm(realm, kind, &value)?, if is_mutable { Mutability::Var } else { Mutability::Const });
        realm.with_store(|store| {
            let global = Global::new(&mut *store, value, mutability);
            store.data_mut().id_of(global)
        })
    });
    host.method("wasmBuffer", |realm, _, id: usize| {
        let Extern::Memory(memory) = realm.wasm_item(id)? else { return Err(wrong_item()) };
        realm.web.wasm.store().buffer(id, move |store| memory.data_mut(store))
    });
    host.method("wasmType", |realm, _, id: usize| value_type(realm, realm.wasm_item(id)?));
    host.method("wasmLength", |realm, _, id: usize| {
        let Extern::Table(table) = realm.wasm_item(id)? else { return Err(wrong_item()) };
        realm.with_store(|store| table.size(store) as usize)
    });
    host.method("wasmGet", get);
    host.method("wasmSet", set);
    host.method("wasmGrow", grow);
}

fn new_memory(realm: &Realm, _: Value, (least, most): (usize, Option<usize>)) -> Result<usize> {
    let made = realm.with_store(|store| {
        let mut kind = MemoryType::builder();
        kind.min(least as u64).max(most.map(|most| most as u64));
        Memory::new(&mut *store, kind.build()?).map(|memory| store.data_mut().id_of(memory))
    })?;
    made.map_err(|error| out_of_range(realm, error))
}

fn new_table(
    realm: &Realm,
    _: Value,
    (kind, least, most, value): (ValType, usize, Option<usize>, Value),
) -> Result<usize> {
    let element = if kind == ValType::FuncRef { RefType::Func } else { RefType::Extern };
    let value = to_reference(realm, kind, &value)?;
    let kind = TableType::new(element, least as u32, most.map(|most| most.max(least) as u32));
    let made =
        realm.with_store(|store| wasmi::Table::new(&mut *store, kind, value).map(|own| store.data_mut().id_of(own)))?;
    made.map_err(|error| out_of_range(realm, error))
}

/// The type of a global's value or of a table's elements.
fn value_type(realm: &Realm, item: Extern) -> Result<ValType> {
    let kind = realm.with_store(|store| match item {
        Extern::Global(global) => Some(global.ty(store).content()),
        Extern::Table(table) if table.ty(&*store).element() == RefType::Func => Some(ValType::FuncRef),
        Extern::Table(_) => Some(ValType::ExternRef),
        _ => None,
    })?;
    kind.ok_or_else(wrong_item)
}

fn get(realm: &Realm, _: Value, (id, index): (usize, Option<usize>)) -> Result<Value> {
    let value = realm.with_store(|store| match store.data().item(id)? {
        Extern::Global(global) => Some(global.get(store)),
        Extern::Table(table) => table.get(store, index? as u64).map(<Val as From<Ref>>::from),
        _ => None,
    })?;
    value.ok_or_else(|| out_of_range(realm, "The index is outside the table."))?.into_js(realm)
}

fn set(realm: &Realm, _: Value, (id, value, index): (usize, Value, Option<usize>)) -> Result<()> {
    let item = realm.wasm_item(id)?;
    match (item, value_type(realm, item)?, index) {
        (Extern::Global(global), kind, _) => {
            let value = to_wasm(realm, kind, &value)?;
            realm
                .with_store(|store| global.set(store, value))?
                .map_err(|error| Exception::type_error(&error.to_string()))
        }
        (Extern::Table(table), kind, Some(index)) => {
            let value = to_reference(realm, kind, &value)?;
            realm.with_store(|store| table.set(store, index as u64, value))?.map_err(|error| out_of_range(realm, error))
        }
        _ => Err(wrong_item()),
    }
}

/// Gives the size before.
fn grow(realm: &Realm, _: Value, (id, more, value): (usize, usize, Value)) -> Result<f64> {
    let size = match realm.wasm_item(id)? {
        Extern::Memory(memory) => realm.with_store(|store| memory.grow(store, more as u64).ok())?,
        item @ Extern::Table(table) => {
            let value = to_reference(realm, value_type(realm, item)?, &value)?;
            realm.with_store(|store| table.grow(store, more as u64, value).ok())?
        }
        _ => return Err(wrong_item()),
    };
    size.map(|size| size as f64).ok_or_else(|| out_of_range(realm, "It cannot grow that far."))
}

fn out_of_range(realm: &Realm, cause: impl ToString) -> Exception {
    realm.wasm_error("RangeError", &cause.to_string())
}
