//! One session of a running server.

use serde_json::{Value, json};

use super::{Gleaner, Reply};

/// Puts its name into every call.
pub struct Session<'a> {
    server: &'a Gleaner,
    name: &'a str,
}

impl Gleaner {
    /// The session of this name, which need not exist yet.
    pub fn session<'a>(&'a self, name: &'a str) -> Session<'a> {
        Session { server: self, name }
    }
}

impl Session<'_> {
    /// Calls a tool.
    pub fn call(&self, tool: &str, mut arguments: Value) -> Reply {
        arguments["session"] = self.name.into();
        self.server.call(tool, arguments)
    }

    /// The record of a call that succeeds.
    #[track_caller]
    pub fn record(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).record()
    }

    /// Calls the `session` tool with an action alone.
    pub fn manage(&self, action: &str) -> Reply {
        self.call("session", json!({"action": action}))
    }

    /// Starts it with these arguments of `new`.
    pub fn start(&self, mut arguments: Value) -> Reply {
        arguments["action"] = "new".into();
        self.call("session", arguments)
    }

    /// Goes to `url`, and gives all that the page shows.
    pub fn visit(&self, url: &str) -> Reply {
        self.call("read", json!({"url": url, "mode": "full"}))
    }

    /// All that the current page shows.
    pub fn current(&self) -> Reply {
        self.call("read", json!({"mode": "full"}))
    }

    /// Follows the link with this text.
    pub fn click(&self, text: &str) -> Reply {
        self.call("click", json!({"match": text}))
    }

    /// Sends the page's form with these values.
    pub fn submit(&self, values: Value) -> Reply {
        self.call("submit_form", json!({"values": values}))
    }
}
