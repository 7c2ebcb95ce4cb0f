//! A session's live page, and what `interact` does to it.

mod actions;
mod editing;
mod lives;
mod turns;

use serde_json::Value;

use crate::harness::{Gleaner, Reply, Site, json, page};

/// One session on a server.
pub struct Tab<'a> {
    server: &'a Gleaner,
    session: &'a str,
}

impl<'a> Tab<'a> {
    /// Opens the site's front page.
    #[track_caller]
    pub fn open(server: &'a Gleaner, session: &'a str, site: &Site) -> Tab<'a> {
        server.read(json!({"session": session, "url": site.url("/")})).ok();
        Tab { server, session }
    }

    /// Calls a tool in the session.
    pub fn call(&self, tool: &str, mut arguments: Value) -> Reply {
        arguments["session"] = self.session.into();
        self.server.call(tool, arguments)
    }

    /// The record of an `interact` that succeeds.
    #[track_caller]
    pub fn act(&self, arguments: Value) -> Value {
        serde_json::from_str(self.call("interact", arguments).ok().content()).expect("a record")
    }

    /// The same for a click.
    #[track_caller]
    pub fn click(&self, selector: &str) -> Value {
        self.act(json!({"selector": selector}))
    }

    /// What the page shows now.
    pub fn read(&self) -> Reply {
        self.call("read", json!({"mode": "full", "format": "text"}))
    }

    fn is_live(&self) -> bool {
        self.call("session", json!({"action": "state"})).ok().content().contains(r#""live_js":true"#)
    }
}

/// A site whose page has this markup, a paragraph `out`, and this script.
fn scripted(markup: &str, script: &str) -> Site {
    Site::of(page(&format!("{markup}<p id=out></p><script>{script}</script>")))
}
