//! The structured data in a page.

mod json_ld;
mod microdata;
mod tables;

pub use json_ld::JsonLd;
pub use tables::Table;
