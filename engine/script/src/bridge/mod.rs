//! Joins Rust to scripts: interfaces as static tables, one place for conversions, and one wrapper for each node.

mod convert;
mod install;
mod interface;
mod library;
mod native;
mod wrappers;

use std::cell::RefCell;
use std::rc::Rc;

pub use convert::{Arguments, FromJs, IntoJs, Rest, record};
pub use interface::{Global, Interface, Table};
pub use native::Native;
use rustc_hash::FxHashMap;

use crate::quickjs::Value;

/// What one realm has made of the tables so far.
pub struct Bridge {
    interfaces: RefCell<FxHashMap<&'static str, install::Installed>>,
    /// By the number of their [`Native`], so that a mixin's functions are made once.
    functions: RefCell<Vec<Option<Value>>>,
    library: library::Library,
    /// For each global that has been made, whether that asked anything about the page.
    needs_page: RefCell<FxHashMap<&'static str, bool>>,
    wrappers: Rc<wrappers::Wrappers>,
    /// What the copies of the library in a tab's realms have in common.
    shared: Rc<RefCell<FxHashMap<String, Value>>>,
}

impl Bridge {
    pub fn new() -> Bridge {
        Bridge {
            interfaces: RefCell::default(),
            functions: RefCell::default(),
            library: library::Library::new(),
            needs_page: RefCell::default(),
            wrappers: Rc::default(),
            shared: Rc::default(),
        }
    }

    /// For another realm of the same tab.
    pub fn for_sibling(&self) -> Bridge {
        Bridge { wrappers: self.wrappers.clone(), shared: self.shared.clone(), ..Bridge::new() }
    }
}
