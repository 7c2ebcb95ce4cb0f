//! The document tree: parsing, selectors, the cascade and the [`Page`].
//!
//! Nothing here does I/O, and no walk of a tree recurses.

pub mod capture;
pub mod charset;
pub mod forms;
mod page;
pub mod parse;
pub mod select;
pub mod serialize;
pub mod snapshot;
pub mod style;
pub mod submission;
mod tree;
pub mod xhtml;
pub mod xml;
pub mod xpath;

pub use html5ever::{LocalName, Namespace, Prefix, QualName, local_name, ns};
pub use page::*;
pub use tree::*;
