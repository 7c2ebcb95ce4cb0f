//! The built binary, driven by a real MCP client against sites on loopback.

pub mod harness;

mod fetch;
mod site;
