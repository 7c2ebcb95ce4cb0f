//! Joins Rust to scripts: interfaces as static tables, one place for conversions, and one wrapper for each node.

mod convert;
mod install;
mod interface;
mod library;
mod native;
mod wrappers;

use std::cell::RefCell;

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
    wrappers: wrappers::Wrappers,
}

impl Bridge {
    pub fn new() -> Bridge {
        Bridge {
            interfaces: RefCell::default(),
            functions: RefCell::default(),
            library: library::Library::new(),
            wrappers: wrappers::Wrappers::default(),
        }
    }
}
