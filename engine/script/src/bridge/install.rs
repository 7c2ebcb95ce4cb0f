//! Turns tables into objects, each on first use.

use std::any::Any;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::interface::Member;
use super::{Global, Interface, Native, Table};
use crate::quickjs::{Attributes, Exception, Result, Value};
use crate::realm::Realm;
use crate::web;

pub(super) struct Installed {
    constructor: Value,
    prototype: Value,
}

struct Entry {
    global: Global,
    /// Both getter and setter of the name, until the first use makes it a plain property.
    on_first_use: Native,
}

thread_local! {
    static ENTRIES: FxHashMap<&'static str, Entry> = entries();
    static ILLEGAL_CONSTRUCTOR: Native = Native::new(0, |_, _, _| Err(Exception::type_error("Illegal constructor")));
}

fn entries() -> FxHashMap<&'static str, Entry> {
    let mut entries = FxHashMap::default();
    for global in web::globals() {
        for &name in global.names() {
            let on_first_use = Native::new(0, move |realm, _, assigned| {
                let value = assigned.first().cloned().map_or_else(|| realm.global(name), Ok)?;
                Value::global().define(name, value.clone(), attributes_of(name))?;
                Ok(value)
            });
            entries.insert(name, Entry { global, on_first_use });
        }
    }
    entries
}

/// Interfaces are not enumerable; `fetch` and `navigator` are.
fn attributes_of(name: &str) -> Attributes {
    if name.starts_with(char::is_uppercase) { Attributes::HIDDEN } else { Attributes::PLAIN }
}

impl Realm {
    /// Puts the names that it should have on the global object.
    pub fn declare_globals(&self, is_exposed: impl Fn(&str) -> bool) -> Result<()> {
        let global = Value::global();
        ENTRIES.with(|entries| {
            entries.iter().filter(|(name, _)| is_exposed(name)).try_for_each(|(name, entry)| {
                let accessor = self.function(name, entry.on_first_use)?;
                global.define_accessor(name, accessor.clone(), accessor, attributes_of(name))
            })
        })
    }

    /// What a global name stands for, whatever the page has assigned to it since.
    pub fn global(&self, name: &str) -> Result<Value> {
        let entry = ENTRIES.with(|entries| entries.get_key_value(name).map(|(&name, entry)| (name, entry.global)));
        let (name, global) = entry.ok_or_else(|| Exception::type_error(&format!("{name} is not an interface.")))?;
        let (value, needs_page) = self.watch_for_page(|| match global {
            Global::Library(file, _) => self.require(file)?.get(name),
            Global::Instance(_, interface) => self.instance(interface, ()),
            Global::Native(interface) => {
                let installed =
                    self.bridge.interfaces.borrow().get(name).map(|installed| installed.constructor.clone());
                installed.map_or_else(|| self.install(interface), Ok)
            }
        });
        self.bridge.needs_page.borrow_mut().entry(name).or_insert(needs_page || value.is_err());
        value
    }

    /// Those of the globals made so far that could have been made before there was a page.
    pub fn globals_that_need_no_page(&self) -> Vec<&'static str> {
        self.bridge.needs_page.borrow().iter().filter(|(_, needs)| !**needs).map(|(&name, _)| name).collect()
    }

    /// The interfaces that have been installed, and what the files of the library that have run export.
    pub fn parts_of_the_platform(&self) -> Result<Vec<Value>> {
        let interfaces = Vec::from_iter(self.bridge.interfaces.borrow().values().map(|it| Ok(it.constructor.clone())));
        interfaces.into_iter().chain(self.bridge.library.exports()).collect()
    }

    /// Whether the engine has a global of this name.
    pub fn is_global(&self, name: &str) -> bool {
        ENTRIES.with(|entries| entries.contains_key(name))
    }

    /// The prototype of an interface's instances.
    #[inline]
    pub fn prototype(&self, name: &str) -> Result<Value> {
        let installed = self.bridge.interfaces.borrow().get(name).map(|installed| installed.prototype.clone());
        installed.map_or_else(|| self.global(name)?.get("prototype"), Ok)
    }

    /// An instance of a native interface, whose bindings get `data` as `this`.
    pub fn instance(&self, interface: &str, data: impl Any) -> Result<Value> {
        Value::with_data(&self.prototype(interface)?, Rc::new(data), false)
    }

    /// As [`Realm::instance`], for an object with indexed or named properties.
    pub fn exotic_instance(&self, interface: &str, data: impl Any) -> Result<Value> {
        Value::with_data(&self.prototype(interface)?, Rc::new(data), true)
    }

    /// Puts a table's members on `object` itself.
    pub fn define_members(&self, object: &Value, name: &'static str, define: fn(&mut Table)) -> Result<()> {
        Table::of(name, define).members.iter().try_for_each(|&(name, member)| match member {
            Member::Method(method) => object.define(name, self.function(name, method)?, Attributes::PLAIN),
            Member::Constant(value) => object.define(name, Value::number(value), Attributes::FIXED),
            Member::Accessor(getter, setter) => {
                let setter = setter.map_or(Ok(Value::UNDEFINED), |setter| self.function(name, setter))?;
                object.define_accessor(name, self.function(name, getter)?, setter, Attributes::PLAIN)
            }
        })
    }

    fn install(&self, Interface { name, parent, define }: Interface) -> Result<Value> {
        let table = Table::of(name, define);
        let constructor = table.constructor.unwrap_or_else(|| ILLEGAL_CONSTRUCTOR.with(|native| *native));
        let (constructor, prototype) = (constructor.to_constructor(name)?, Value::object()?);
        if !parent.is_empty() {
            constructor.set_prototype(&self.global(parent)?)?;
            prototype.set_prototype(&self.prototype(parent)?)?;
        }
        self.define_members(&prototype, name, define)?;
        for &(name, member) in &table.members {
            if let Member::Constant(value) = member {
                constructor.define(name, Value::number(value), Attributes::FIXED)?;
            }
        }
        for &(name, method) in &table.statics {
            constructor.define(name, self.function(name, method)?, Attributes::PLAIN)?;
        }
        let symbols = self.primordial("Symbol");
        prototype.define_key(&symbols.get("toStringTag")?, Value::string(name)?, Attributes::HIDDEN)?;
        if !table.unscopables.is_empty() {
            let names = Value::object()?;
            names.set_prototype(&Value::NULL)?;
            table
                .unscopables
                .iter()
                .try_for_each(|name| names.define(name, Value::boolean(true), Attributes::PLAIN))?;
            prototype.define_key(&symbols.get("unscopables")?, names, Attributes::HIDDEN)?;
        }
        if table.is_indexed {
            let arrays = self.primordial("Array").get("prototype")?;
            prototype.define_key(&symbols.get("iterator")?, arrays.get("values")?, Attributes::HIDDEN)?;
            for method in ["entries", "keys", "values", "forEach"].into_iter().filter(|_| table.is_iterable) {
                prototype.define(method, arrays.get(method)?, Attributes::PLAIN)?;
            }
        }
        constructor.set_instance_prototype(&prototype)?;
        self.bridge.interfaces.borrow_mut().insert(name, Installed { constructor: constructor.clone(), prototype });
        self.keep_original(&constructor).map(|()| constructor)
    }
}
