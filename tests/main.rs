//! The built binary, driven by a real MCP client against sites on loopback.

pub mod harness;

mod browser;
mod channels;
mod command_line;
mod crawling;
mod credentials;
mod cursors;
mod ecosystem;
mod engine;
mod extensions;
mod fetch;
mod filter_lists;
mod fleet;
mod interfaces;
mod manual;
mod navigation;
mod origins;
mod policies;
mod protocol;
mod reading;
mod release;
mod replies;
mod search;
mod sessions;
mod settings;
mod site;
mod sites;
mod tabs;
mod tools;
mod workers;
