//! Compiling and instantiating.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use wasmi::{ExternType, Instance, Module};

use super::call;
use crate::bridge::{IntoJs, Table, record};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// The name under which a module's start function is exported, and which scripts never see.
const START: &str = "\0start";

const EXPORT_SECTION: u8 = 7;
const START_SECTION: u8 = 8;

/// About what the interpreter keeps for each byte of a module, and for an instance of the smallest.
const BYTES_PER_BYTE: usize = 4;
const INSTANCE_BYTES: usize = 1024;

struct Compiled {
    module: Module,
    /// What an instance is charged, beside its memories and tables.
    instance_bytes: usize,
}

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("wasmValidate", |realm, _, bytes: Bytes| {
        realm.with_store(|store| Module::validate(store.engine(), &bytes).is_ok())
    });
    host.method("wasmCompile", compile);
    host.method("wasmImports", |realm, _, compiled: Rc<Compiled>| {
        let describe = |import: wasmi::ImportType| {
            let kind = match import.ty() {
                ExternType::Func(signature) => signature.clone().into_js(realm)?,
                ExternType::Global(global) => global.content().into_js(realm)?,
                _ => Value::NULL,
            };
            let [module, name, kind_name] = [import.module(), import.name(), kind_of(import.ty())].map(Value::string);
            record([("module", module?), ("name", name?), ("kind", kind_name?), ("type", kind)])
        };
        compiled.module.imports().map(describe).collect::<Vec<_>>()
    });
    host.method("wasmExports", |_, _, compiled: Rc<Compiled>| {
        exports(&compiled.module).map(|export| (export.name().to_owned(), kind_of(export.ty()))).collect::<Vec<_>>()
    });
    host.method("wasmSections", |_, _, (compiled, name): (Rc<Compiled>, String)| {
        let sections = compiled.module.custom_sections().filter(|section| section.name() == name);
        sections.map(|section| Value::buffer(section.data())).collect::<Vec<_>>()
    });
    host.method("wasmInstantiate", instantiate);
}

fn kind_of(item: &ExternType) -> &'static str {
    match item {
        ExternType::Func(_) => "function",
        ExternType::Global(_) => "global",
        ExternType::Memory(_) => "memory",
        ExternType::Table(_) => "table",
    }
}

fn exports(module: &Module) -> impl Iterator<Item = wasmi::ExportType<'_>> {
    module.exports().filter(|export| export.name() != START)
}

fn compile(realm: &Realm, _: Value, bytes: Bytes) -> Result<Value> {
    let module = realm.with_store(|store| {
        store.data_mut().charge(bytes.len() * BYTES_PER_BYTE).then(|| match with_start_exported(&bytes) {
            Some(rewritten) => {
                Module::validate(store.engine(), &bytes).and_then(|()| Module::new(store.engine(), rewritten))
            }
            None => Module::new(store.engine(), &bytes),
        })
    })?;
    let module = module.ok_or_else(|| no_room(realm))?.map_err(|error| realm.wasm_failure(&error, "CompileError"))?;
    Value::with_data(
        &Value::NULL,
        Rc::new(Compiled { module, instance_bytes: INSTANCE_BYTES + bytes.len() / 4 }),
        false,
    )
}

/// Gives the ids of the exports, in the order in which they are listed.
fn instantiate(realm: &Realm, _: Value, (compiled, imports): (Rc<Compiled>, Vec<usize>)) -> Result<Vec<usize>> {
    let Compiled { module, instance_bytes } = &*compiled;
    let imports = imports.into_iter().map(|id| realm.wasm_item(id)).collect::<Result<Vec<_>>>()?;
    let instance = realm
        .with_store(|store| store.data_mut().charge(*instance_bytes).then(|| Instance::new(store, module, &imports)))?;
    let instance = instance.ok_or_else(|| no_room(realm))?.map_err(|error| realm.wasm_failure(&error, "LinkError"))?;
    if let Some(start) = realm.with_store(|store| instance.get_func(store, START))? {
        call::run(realm, start, &[], &[])?;
    }
    realm.with_store(|store| {
        let items: Vec<_> = exports(module).filter_map(|export| instance.get_export(&*store, export.name())).collect();
        items.into_iter().map(|item| store.data_mut().id_of(item)).collect()
    })
}

fn no_room(realm: &Realm) -> Exception {
    realm.wasm_error("RangeError", "The page has no memory left for WebAssembly.")
}

/// The module with its start function made an export; `None` if it has none, or is malformed.
/// wasmi would run it as it instantiates, where it could not be stopped and resumed.
fn with_start_exported(module: &[u8]) -> Option<Vec<u8>> {
    const HEADER_BYTES: usize = 8;
    let (mut at, mut exports) = (HEADER_BYTES, None::<(usize, Range<usize>)>);
    let (start_at, start) = loop {
        let (id, (length, body)) = (*module.get(at)?, read_number(module, at + 1)?);
        let body = body..body.checked_add(length).filter(|&end| end <= module.len())?;
        match id {
            EXPORT_SECTION => exports = Some((at, body.clone())),
            START_SECTION => break (at, body),
            _ => {}
        }
        at = body.end;
    };
    let (exports_at, exports_end, count, listed) = match exports {
        Some((at, body)) => {
            let (count, first) = read_number(module, body.start)?;
            (at, body.end, count, module.get(first..body.end)?)
        }
        None => (start_at, start_at, 0, &[][..]),
    };
    // An export is a name, a 0 for a function, and its index, which is all that a start section holds.
    let section =
        [&number(count + 1)[..], listed, &number(START.len()), START.as_bytes(), &[0], &module[start.clone()]];
    let section = section.concat();
    let between = &module[exports_end..start_at];
    Some(
        [&module[..exports_at], &[EXPORT_SECTION], &number(section.len()), &section, between, &module[start.end..]]
            .concat(),
    )
}

/// An unsigned LEB128 of up to 32 bits, and where it ends.
fn read_number(bytes: &[u8], at: usize) -> Option<(usize, usize)> {
    let length = bytes.get(at..)?.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    let value = bytes[at..at + length].iter().rfold(0, |value, &byte| value << 7 | usize::from(byte & 0x7f));
    Some((value, at + length))
}

/// An unsigned LEB128, padded to its longest.
fn number(value: usize) -> [u8; 5] {
    std::array::from_fn(|index| (value >> (7 * index)) as u8 & 0x7f | if index < 4 { 0x80 } else { 0 })
}
