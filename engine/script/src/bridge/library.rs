//! The web APIs that are written in JavaScript: the CommonJS files in `js/`, compiled by the build script.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{Native, record};
use crate::quickjs::{Exception, Result, Script, Value};
use crate::realm::Realm;
use crate::web;

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// What the library calls the native functions that only it may use. `js/host.d.ts` describes them.
const HOST: &str = "host";

thread_local! {
    static REQUIRE: Native = Native::new(1, |realm, _, list| {
        realm.excuse_call();
        let path = list.first().unwrap_or(&Value::UNDEFINED).to_text()?;
        // File names are unique, so the folders in a path need not be followed.
        let name = path.rsplit('/').next().unwrap_or_default();
        let file = FILES.iter().map(|(file, _)| *file).find(|file| file.rsplit('/').next() == Some(name));
        realm.require(file.unwrap_or(HOST))
    });
}

pub(super) struct Library {
    primordials: Vec<Value>,
    modules: RefCell<FxHashMap<&'static str, Loaded>>,
    /// How many of the native calls only fetched another part of the library.
    excused_calls: Cell<u32>,
}

#[derive(Clone)]
struct Loaded {
    module: Value,
    /// Whether running the file asked anything about the page, or has not finished.
    needs_page: bool,
}

impl Library {
    pub fn new() -> Library {
        let primordials = PRIMORDIALS.iter().map(|name| Value::global().get(name).unwrap_or(Value::UNDEFINED));
        Library { primordials: primordials.collect(), modules: RefCell::default(), excused_calls: Cell::default() }
    }

    pub fn exports(&self) -> Vec<Result<Value>> {
        self.modules.borrow().values().map(|loaded| loaded.module.get("exports")).collect()
    }
}

impl Realm {
    /// What a file of the library exports. The first call runs it.
    pub fn require(&self, file: &'static str) -> Result<Value> {
        let library = &self.bridge.library;
        let loaded = library.modules.borrow().get(file).cloned();
        if let Some(Loaded { module, needs_page }) = loaded {
            // Whoever needs this file needs the page as much as it does.
            library.excused_calls.update(|calls| calls.wrapping_sub(needs_page.into()));
            return module.get("exports");
        }
        let module = record([("exports", Value::object()?)])?;
        library.modules.borrow_mut().insert(file, Loaded { module: module.clone(), needs_page: true });
        let (outcome, needs_page) = self.watch_for_page(|| self.load(file, &module));
        match outcome {
            Ok(()) => library.modules.borrow_mut().insert(file, Loaded { module: module.clone(), needs_page }),
            Err(_) => library.modules.borrow_mut().remove(file),
        };
        let exports = outcome.and_then(|()| module.get("exports"))?;
        if file != HOST {
            self.keep_original(&exports)?;
        }
        Ok(exports)
    }

    /// Runs `body`, and says whether it made any native call that was not excused.
    pub(super) fn watch_for_page<T>(&self, body: impl FnOnce() -> T) -> (T, bool) {
        let count = || self.budget.calls().wrapping_sub(self.bridge.library.excused_calls.get());
        let before = count();
        (body(), count() != before)
    }

    /// Notes that the current native call would do the same with no page.
    pub fn excuse_call(&self) {
        self.bridge.library.excused_calls.update(|calls| calls.wrapping_add(1));
    }

    /// Calls a function that a file of the library exports.
    pub fn call_library(&self, file: &'static str, function: &str, arguments: &[Value]) -> Result<Value> {
        self.require(file)?.get(function)?.call(&Value::UNDEFINED, arguments)
    }

    /// The tab's one value of this name. The first realm to ask calls `make` for it.
    pub fn shared(&self, name: String, make: &Value) -> Result<Value> {
        if let Some(value) = self.bridge.shared.borrow().get(&name) {
            return Ok(value.clone());
        }
        let value = make.call(&Value::UNDEFINED, &[])?;
        Ok(self.bridge.shared.borrow_mut().entry(name).or_insert(value).clone())
    }

    /// One of the language's own globals, as it was before any page script ran.
    pub fn primordial(&self, name: &str) -> &Value {
        let index = PRIMORDIALS.iter().position(|own| *own == name).expect("the build script lists it");
        &self.bridge.library.primordials[index]
    }

    fn load(&self, file: &str, module: &Value) -> Result<()> {
        if file == HOST {
            return self.define_members(&module.get("exports")?, HOST, web::define_host);
        }
        let missing = || Exception::type_error(&format!("The library has no {file}."));
        let (_, bytecode) = FILES.iter().find(|(name, _)| *name == file).ok_or_else(missing)?;
        let mut arguments = vec![self.function("require", REQUIRE.with(|native| *native))?, module.clone()];
        arguments.extend_from_slice(&self.bridge.library.primordials);
        Script::from_bytecode(bytecode)?.run()?.call(&Value::UNDEFINED, &arguments).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn file_names_are_unique() {
        let names: HashSet<_> = super::FILES.iter().map(|(file, _)| file.rsplit('/').next()).collect();
        assert_eq!(names.len(), super::FILES.len());
    }
}
