//! The browser for AI agents.

fn main() {}
