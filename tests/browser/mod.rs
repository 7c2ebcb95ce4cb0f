//! The `browser_*` tools. What `on_both!` names is tested on the built-in engine and on a Chromium that gleaner starts.

/// Makes each function of a [`Backend`] a test of either backend.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {
        mod builtin {
            $(#[test] fn $name() { super::$name(crate::browser::Backend::Builtin) })*
        }
        mod chrome {
            $(#[test] fn $name() { super::$name(crate::browser::Backend::Chrome) })*
        }
    };
}

mod acting;
mod attaching;
mod filling;
mod launching;
mod listing;
mod pages;
mod refusals;
mod state;
mod tabs;

use std::ops::Deref;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Gleaner, LOOPBACK, Reply, Site, command, json, page};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Builtin,
    Chrome,
}

/// A client of a server that has all the tools, and the folders `out` and `up`.
pub struct Agent {
    server: Gleaner,
    folder: TempDir,
}

impl Backend {
    fn start(self, flags: &[&str]) -> Agent {
        let own: &[&str] = if self == Backend::Chrome { &["--launch", "--headless"] } else { &[] };
        Agent::start(&[own, flags].concat())
    }

    /// An agent that is at a page with this body, and the page's site.
    #[track_caller]
    fn at(self, body: &str) -> (Agent, Site) {
        let (agent, site) = (self.start(&[]), Site::of(page(body)));
        agent.go(&site.url("/"));
        (agent, site)
    }
}

impl Agent {
    fn start(flags: &[&str]) -> Agent {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("up")).unwrap();
        let own = ["--tools", "browser-all", "--output-dir", "out", "--upload-dir", "up", "--state-dir", "state"];
        // Time enough for a machine that runs other tests too.
        let patience = ["--js-timeout", "20s", "--timeout-settle", "2s"];
        let mut command = command();
        command
            .current_dir(folder.path())
            .env("PEAR_WORD", "sesame-7731")
            .args(LOOPBACK)
            .args(own)
            .args(patience)
            .args(flags);
        Agent { server: Gleaner::spawn(&mut command), folder }
    }

    /// Calls the tool that has this name after the prefix.
    fn ask(&self, tool: &str, arguments: Value) -> Reply {
        self.server.call(&format!("browser_{tool}"), arguments)
    }

    #[track_caller]
    fn go(&self, url: &str) -> Reply {
        succeeded(self.ask("navigate", json!({"url": url})))
    }

    #[track_caller]
    fn click(&self, target: &str) -> Reply {
        succeeded(self.ask("click", json!({"target": target})))
    }

    #[track_caller]
    fn snapshot(&self) -> Reply {
        succeeded(self.ask("snapshot", json!({"mode": "full"})))
    }

    /// The value of an expression.
    #[track_caller]
    fn eval(&self, function: &str) -> Value {
        self.ask("evaluate", json!({"function": function})).record()
    }

    /// The ref on the line of the snapshot that has `phrase`.
    #[track_caller]
    fn ref_of(&self, phrase: &str) -> String {
        let snapshot = self.snapshot();
        let line = snapshot.content().lines().find(|line| line.contains(phrase) && line.contains("[ref="));
        let line = line.unwrap_or_else(|| panic!("no {phrase:?} in {}", snapshot.text));
        line.split_once("[ref=").unwrap().1.split(']').next().unwrap().to_owned()
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }
}

impl Deref for Agent {
    type Target = Gleaner;

    fn deref(&self) -> &Gleaner {
        &self.server
    }
}

#[track_caller]
fn succeeded(reply: Reply) -> Reply {
    reply.ok();
    reply
}

/// A script that keeps each of these events of `#it` in `seen`, as `describe` puts it.
fn watching(events: &str, describe: &str) -> String {
    format!(
        "<script>seen = []; for (const type of '{events}'.split(' ')) it.addEventListener(type, (e) => seen.push({describe}))</script>"
    )
}
