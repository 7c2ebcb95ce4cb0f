//! Parses the document and runs its scripts in the order that the HTML standard gives.

mod bytecode;
mod import_map;
mod modules;
mod parser;
mod preload;
mod resources;
mod scripts;

/// The state of one document's loading.
#[derive(Default)]
pub struct Loader {
    parsing: parser::Parsing,
    scripts: scripts::Scripts,
    modules: modules::Modules,
    preloads: preload::Preloads,
    unshared: bytecode::Unshared,
}
