//! How web APIs are declared.

use std::cell::RefCell;
use std::marker::PhantomData;

use rustc_hash::FxHashMap;

use super::{Arguments, FromJs, IntoJs, Native};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

/// A name on the global object. It costs nothing until a page touches it.
#[derive(Clone, Copy)]
pub enum Global {
    /// An interface whose members are Rust.
    Native(Interface),
    /// The names that a file of the library exports.
    Library(&'static str, &'static [&'static str]),
    /// The one instance of a native interface: its name, and the interface's.
    Instance(&'static str, &'static str),
}

/// An interface whose members are Rust.
#[derive(Clone, Copy)]
pub struct Interface {
    pub name: &'static str,
    /// The interface that it inherits from, native or not; empty for none.
    pub parent: &'static str,
    pub define: fn(&mut Table),
}

impl Global {
    pub const fn native(name: &'static str, parent: &'static str, define: fn(&mut Table)) -> Global {
        Global::Native(Interface { name, parent, define })
    }

    pub fn names(&self) -> &[&'static str] {
        match self {
            Global::Native(interface) => std::slice::from_ref(&interface.name),
            Global::Library(_, names) => names,
            Global::Instance(name, _) => std::slice::from_ref(name),
        }
    }
}

/// The members of an interface or mixin.
#[derive(Default)]
pub struct Table {
    pub(super) name: &'static str,
    pub(super) members: Vec<(&'static str, Member)>,
    pub(super) constructor: Option<Native>,
    pub(super) statics: Vec<(&'static str, Native)>,
    pub(super) unscopables: Vec<&'static str>,
    pub(super) is_indexed: bool,
    pub(super) is_iterable: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Member {
    Method(Native),
    Accessor(Native, Option<Native>),
    Constant(f64),
}

impl Table {
    /// The table that `define` fills. It is built once in a worker's life.
    pub(super) fn of(name: &'static str, define: fn(&mut Table)) -> &'static Table {
        thread_local! {
            static TABLES: RefCell<FxHashMap<&'static str, &'static Table>> = RefCell::default();
        }
        TABLES.with_borrow(|tables| tables.get(name).copied()).unwrap_or_else(|| {
            let mut table = Table { name, ..Table::default() };
            define(&mut table);
            let table = &*Box::leak(Box::new(table));
            TABLES.with_borrow_mut(|tables| tables.insert(name, table));
            table
        })
    }

    /// The name of the interface or mixin.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// For declaring members whose `this` is a `T`.
    pub fn on<T: FromJs>(&mut self) -> Members<'_, T> {
        Members { table: self, this: PhantomData }
    }

    /// Includes a mixin.
    pub fn include(&mut self, name: &'static str, define: fn(&mut Table)) {
        let mixin = Table::of(name, define);
        self.members.extend(&mixin.members);
        self.unscopables.extend(&mixin.unscopables);
    }

    /// `construct` gets `new.target` and the arguments. Without one, the interface cannot be constructed.
    pub fn constructor<A: Arguments, R: IntoJs>(&mut self, construct: impl Fn(&Realm, &Value, A) -> R + 'static) {
        self.constructor = Some(Native::new(A::REQUIRED, move |realm, new_target, list| {
            construct(realm, new_target, A::from_list(list)?).into_js(realm)
        }));
    }

    /// A function on the interface object itself.
    pub fn static_method<A: Arguments, R: IntoJs>(
        &mut self,
        name: &'static str,
        body: impl Fn(&Realm, A) -> R + 'static,
    ) {
        self.statics.push((name, native(move |realm, _: Value, arguments| body(realm, arguments))));
    }

    /// Keeps these members from hiding globals of the same names in handler attributes.
    pub fn unscopable(&mut self, names: &[&'static str]) {
        self.unscopables.extend(names);
    }

    pub fn constants<N: Copy + Into<f64>>(&mut self, constants: &[(&'static str, N)]) {
        self.members.extend(constants.iter().map(|&(name, value)| (name, Member::Constant(value.into()))));
    }

    /// Lets `for … of` go through an interface with a length and indexes.
    pub fn indexed(&mut self) {
        self.is_indexed = true;
    }

    /// Gives it the other iteration methods of arrays as well.
    pub fn iterable(&mut self) {
        (self.is_indexed, self.is_iterable) = (true, true);
    }

    /// Members that a file of the library exports under this table's name. It is loaded when one is first used.
    pub fn in_library(&mut self, file: &'static str, attributes: &[&'static str], methods: &[&'static str]) {
        let owner = self.name;
        let find = move |realm: &Realm, name: &str| {
            let missing = || Exception::type_error(&format!("{file} lacks {owner}.{name}"));
            realm.require(file)?.get(owner)?.own_property(name)?.ok_or_else(missing)
        };
        for &name in attributes {
            let getter = Native::new(0, move |realm, this, _| find(realm, name)?.getter.call(this, &[]));
            let setter = Native::new(1, move |realm, this, list| match find(realm, name)?.setter {
                setter if setter.is_undefined() => Ok(setter),
                setter => setter.call(this, list),
            });
            self.members.push((name, Member::Accessor(getter, Some(setter))));
        }
        for &name in methods {
            let method = Native::new(0, move |realm, this, list| find(realm, name)?.value.call(this, list));
            self.members.push((name, Member::Method(method)));
        }
    }
}

/// See [`Table::on`].
pub struct Members<'a, T> {
    table: &'a mut Table,
    this: PhantomData<T>,
}

impl<T: FromJs> Members<'_, T> {
    pub fn method<A: Arguments, R: IntoJs>(
        &mut self,
        name: &'static str,
        method: impl Fn(&Realm, T, A) -> R + 'static,
    ) {
        self.table.members.push((name, Member::Method(native(method))));
    }

    pub fn getter<R: IntoJs>(&mut self, name: &'static str, get: impl Fn(&Realm, T) -> R + 'static) {
        self.table.members.push((name, Member::Accessor(native(move |realm, this, ()| get(realm, this)), None)));
    }

    pub fn attribute<R: IntoJs, V: FromJs>(
        &mut self,
        name: &'static str,
        get: impl Fn(&Realm, T) -> R + 'static,
        set: impl Fn(&Realm, T, V) -> Result<()> + 'static,
    ) {
        let getter = native(move |realm, this, ()| get(realm, this));
        self.table.members.push((name, Member::Accessor(getter, Some(native(set)))));
    }
}

fn native<T: FromJs, A: Arguments, R: IntoJs>(body: impl Fn(&Realm, T, A) -> R + 'static) -> Native {
    Native::new(A::REQUIRED, move |realm, this, list| {
        body(realm, T::from_js(this)?, A::from_list(list)?).into_js(realm)
    })
}
