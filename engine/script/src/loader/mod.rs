//! Parses the document and runs its scripts in the order that the HTML standard gives.

mod bytecode;
mod import_map;
mod markup;
mod modules;
mod parser;
mod preload;
mod resources;
mod scripts;
mod workers;
mod writing;

use std::rc::Rc;

pub use markup::{content_type, is_javascript};

/// The state of one document's loading.
#[derive(Default)]
pub struct Loader {
    parsing: parser::Parsing,
    scripts: scripts::Scripts,
    modules: modules::Modules,
    preloads: preload::Preloads,
    written: writing::Windowless,
    classics: bytecode::Classics,
    unshared: Rc<bytecode::Unshared>,
}

impl Loader {
    /// For another realm of the same tab.
    pub fn for_sibling(&self) -> Loader {
        Loader { unshared: self.unshared.clone(), ..Loader::default() }
    }
}
