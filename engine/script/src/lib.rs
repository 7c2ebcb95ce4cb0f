//! The script engine, which runs only in workers.
//!
//! `quickjs` makes the interpreter safe to call, `bridge` joins Rust functions to it, and `web` declares the web APIs
//! over that bridge, one folder a standard. `loader` parses a document and runs its scripts, `frames` gives each frame a realm, and `page` turns the event
//! loop until the document has settled. `extensions` runs content scripts and backgrounds.

mod bridge;
mod extensions;
mod frames;
mod habits;
mod link;
mod loader;
mod page;
mod quickjs;
mod realm;
pub mod sandbox;
mod web;
mod worker;

pub use worker::run_worker;
