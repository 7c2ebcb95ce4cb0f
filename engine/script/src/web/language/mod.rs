//! What browsers add to the language's own objects, and QuickJS lacks.

mod stack;

use std::cell::{Cell, OnceCell};

use memchr::memmem;

use crate::bridge::{Native, Table};
use crate::quickjs::{self, Attributes, Result, Value};
use crate::realm::Realm;

/// The methods that depend on a locale, with how many arguments each requires.
const LOCALE_METHODS: &[(&str, &str, usize)] = &[
    ("Array", "toLocaleString", 0),
    ("BigInt", "toLocaleString", 0),
    ("Date", "toLocaleDateString", 0),
    ("Date", "toLocaleString", 0),
    ("Date", "toLocaleTimeString", 0),
    ("Number", "toLocaleString", 0),
    ("String", "localeCompare", 1),
    ("String", "toLocaleLowerCase", 0),
    ("String", "toLocaleUpperCase", 0),
];

/// What follows `RegExp` in a script that reads one of its legacy properties.
const REGEXP_STATICS: &[&str] = &[".$", "[\"$", "['$", ".input", ".last", ".left", ".right"];

thread_local! {
    static LOCALE_NATIVES: Vec<Native> = LOCALE_METHODS.iter().map(locale_method).collect();
}

#[derive(Default)]
pub struct Language {
    stack: OnceCell<stack::Originals>,
    has_regexp_statics: Cell<bool>,
}

/// Replaces built-in functions with ones that do their work, and load what it needs, only when they are called.
pub fn set_up_language(realm: &Realm) -> Result<()> {
    for (&(owner, name, _), native) in LOCALE_METHODS.iter().zip(LOCALE_NATIVES.with(Vec::clone)) {
        realm.primordial(owner).get("prototype")?.define(name, realm.function(name, native)?, Attributes::HIDDEN)?;
    }
    stack::set_up(realm)
}

fn locale_method(&(owner, name, length): &(&str, &str, usize)) -> Native {
    let export = format!("{owner}.{name}");
    Native::new(length, move |realm, this, list| {
        realm.call_library("intl/locale_methods.js", &export, &[std::slice::from_ref(this), list].concat())
    })
}

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("reportedErrors", |realm, _, ()| realm.console.reported.get());
    host.method("classOf", |_, _, value: Value| value.class_name());
    host.method("isBorrowed", |realm, _, buffer: Value| realm.web.wasm.has_lent(&buffer));
    host.method("isGlobal", |realm, _, name: String| realm.is_global(&name));
    // The first two frames are this function's and its caller's.
    host.method("isCalledByPage", |_, _, ()| {
        !quickjs::nearest_script(2).is_some_and(|name| name.starts_with("gleaner:"))
    });
}

impl Realm {
    /// Makes `RegExp.$1` and its kin work from now on, if a script that is about to run names one.
    pub fn provide_for(&self, source: &[u8]) -> Result<()> {
        const NAME: &[u8] = b"RegExp";
        let is_static =
            |at: usize| REGEXP_STATICS.iter().any(|name| source[at + NAME.len()..].starts_with(name.as_bytes()));
        if !self.web.language.has_regexp_statics.get() && memmem::find_iter(source, NAME).any(is_static) {
            self.web.language.has_regexp_statics.set(true);
            self.require("language/regexp_statics.js")?;
        }
        Ok(())
    }
}
