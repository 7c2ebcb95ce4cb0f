//! Sites as tools: readiness, published APIs, learned routes, and the gate before a write.

mod descriptions;
mod learning;
mod library;
mod readiness;
mod real;
mod writes;

use std::ops::Deref;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Gleaner, LOOPBACK, Request, Response, Run, Site, command, json, page};

/// A client of a server that has the site tools, and a state folder of its own.
struct Agent {
    server: Gleaner,
    state: TempDir,
}

fn command_in(state: &TempDir) -> Command {
    let mut command = command();
    command.args(LOOPBACK).args(["--tools=standard,sites", "--structured-output", "--js-timeout=30s", "--state-dir"]);
    command.arg(state.path());
    command
}

impl Agent {
    fn start(flags: &[&str]) -> Agent {
        let state = tempfile::tempdir().unwrap();
        Agent { server: Gleaner::spawn(command_in(&state).args(flags)), state }
    }

    /// Another server on the same state, all of which is this many days older.
    fn restart(self, days: u32) -> Agent {
        self.hang_up();
        self.wait();
        let file = rusqlite::Connection::open(self.state.path().join("state.sqlite")).unwrap();
        file.execute("UPDATE site_records SET touched = touched - ? * 86400", [days]).unwrap();
        Agent { server: Gleaner::spawn(&mut command_in(&self.state)), state: self.state }
    }

    #[track_caller]
    fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).ok().structured.clone().unwrap()
    }

    #[track_caller]
    fn get(&self, url: &str) -> Value {
        self.ask("get", json!({"intent": "list the trees", "url": url}))
    }

    #[track_caller]
    fn tool_names(&self, url: &str) -> Vec<String> {
        names(&self.ask("site_tools", json!({"url": url}))["tools"])
    }

    /// A command with the same state.
    fn run(&self, words: &[&str]) -> Run {
        Run::of(command_in(&self.state).args(words))
    }

    /// All that is in the state folder's files, deleted rows too.
    fn stored(&self) -> String {
        let files = std::fs::read_dir(self.state.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()));
        files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
    }
}

impl Deref for Agent {
    type Target = Gleaner;

    fn deref(&self) -> &Gleaner {
        &self.server
    }
}

fn names(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

fn parameter(request: &Request, name: &str) -> String {
    url::form_urlencoded::parse(request.query.as_bytes())
        .find(|(own, _)| own == name)
        .unwrap_or_default()
        .1
        .into_owned()
}

/// Three records that only this `kind` has.
fn trees(kind: &str) -> Value {
    ["tall", "bushy", "gnarled"]
        .iter()
        .zip(101..)
        .map(|(shape, baskets)| json!({"name": format!("{kind} {shape}"), "baskets": baskets}))
        .collect()
}

/// A page whose `script` can `show` a list of trees, and has its address's `q`.
fn app(script: &str) -> Response {
    let prelude = "const q = new URLSearchParams(location.search).get('q');
        const show = (trees) => { list.innerHTML = trees.map((it) => `<li>${it.name}: ${it.baskets}`).join('') };
        const json = async (...request) => (await fetch(...request)).json();";
    Response::html(page(&format!("<h1>Harvest</h1><ul id=list></ul><script type=module>{prelude}\n{script}</script>")))
}

/// `/search?q=` shows what `/api/trees?q=` gives.
pub fn orchard() -> Site {
    let site = Site::of(page("<p>An orchard.</p>"));
    site.serve(
        "/search",
        app("fetch('/track?seen=1'); show((await json('/api/trees?q=' + encodeURIComponent(q))).items)"),
    );
    site.route("/api/trees", |request| Response::json(json!({"items": trees(&parameter(request, "q"))})));
    site
}
