//! WebAssembly's types and values, as the library sees them. A reference is a number or null.

use wasmi::{Extern, ExternRef, FuncType, Nullable, Ref, Val, ValType};

use super::wrong_item;
use crate::bridge::{FromJs, IntoJs};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

const TYPES: &[(&str, ValType)] = &[
    ("i32", ValType::I32),
    ("i64", ValType::I64),
    ("f32", ValType::F32),
    ("f64", ValType::F64),
    ("v128", ValType::V128),
    ("funcref", ValType::FuncRef),
    ("externref", ValType::ExternRef),
];

impl FromJs for ValType {
    fn from_js(value: &Value) -> Result<ValType> {
        let name = value.to_text()?;
        TYPES.iter().find(|(own, _)| *own == name).map(|&(_, kind)| kind).ok_or_else(wrong_item)
    }
}

impl IntoJs for ValType {
    fn into_js(self, realm: &Realm) -> Result<Value> {
        TYPES.iter().find(|(_, kind)| *kind == self).map(|&(name, _)| name).into_js(realm)
    }
}

/// The parameters' types, then the results'.
impl IntoJs for FuncType {
    fn into_js(self, realm: &Realm) -> Result<Value> {
        (self.params().to_vec(), self.results().to_vec()).into_js(realm)
    }
}

impl IntoJs for Val {
    fn into_js(self, realm: &Realm) -> Result<Value> {
        match self {
            Val::I32(number) => number.into_js(realm),
            Val::I64(number) => Value::big_int(number),
            Val::F32(number) => f64::from(number.to_float()).into_js(realm),
            Val::F64(number) => number.to_float().into_js(realm),
            Val::V128(_) => Err(no_vectors()),
            Val::FuncRef(function) => realm
                .with_store(|store| function.val().map(|&function| store.data_mut().id_of(function)))?
                .into_js(realm),
            Val::ExternRef(reference) => {
                let index =
                    realm.with_store(|store| reference.val()?.data(&*store).downcast_ref::<usize>().copied())?;
                index.into_js(realm)
            }
        }
    }
}

pub fn to_wasm(realm: &Realm, kind: ValType, value: &Value) -> Result<Val> {
    Ok(match kind {
        ValType::I32 => Val::I32(value.to_i32()?),
        ValType::I64 => Val::I64(value.to_big_i64()?),
        ValType::F32 => Val::from(value.to_f64()? as f32),
        ValType::F64 => Val::from(value.to_f64()?),
        ValType::V128 => return Err(no_vectors()),
        ValType::FuncRef | ValType::ExternRef => to_reference(realm, kind, value)?.into(),
    })
}

pub fn to_reference(realm: &Realm, kind: ValType, value: &Value) -> Result<Ref> {
    Ok(match (kind, Option::<usize>::from_js(value)?) {
        (ValType::FuncRef, None) => Ref::Func(Nullable::Null),
        (ValType::FuncRef, Some(id)) => {
            let Extern::Func(function) = realm.wasm_item(id)? else { return Err(wrong_item()) };
            Ref::Func(function.into())
        }
        (_, None) => Ref::Extern(Nullable::Null),
        (_, Some(index)) => Ref::Extern(realm.with_store(|store| reference(store, index))?.into()),
    })
}

/// The one handle on the library's reference with this index.
fn reference(store: &mut super::Store, index: usize) -> ExternRef {
    if let Some(&known) = store.data().references.get(&index) {
        return known;
    }
    let made = ExternRef::new(&mut *store, index);
    store.data_mut().references.insert(index, made);
    made
}

fn no_vectors() -> Exception {
    Exception::type_error("A v128 cannot pass between a script and WebAssembly.")
}
