//! What an operator adds to the browser: filter lists, and the packages and request rules of extensions.
//!
//! Nothing here runs an extension's code or touches the network.

mod archive;
mod lists;
mod locale;
mod manifest;
mod package;
mod request;
pub mod rules;

pub use lists::{FilterLists, Tally};
pub use manifest::{Background, ContentScript, Manifest, Ruleset, RunAt, World};
pub use package::{Package, PackageError, SCHEME};
pub use request::{Kind, Request};
