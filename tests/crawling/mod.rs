//! `map`, `crawl`, `crawl_job`, `since_last` and their commands.

mod calls;
mod changes;
mod commands;
mod jobs;
mod manners;
mod maps;
mod nodes;
mod traps;

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Gleaner, PROSE, Response, Site, eventually, json};

/// A server with a state folder of its own.
struct Spider {
    gleaner: Gleaner,
    state: TempDir,
}

impl Spider {
    fn start(flags: &[&str]) -> Spider {
        let state = tempfile::tempdir().unwrap();
        Spider { gleaner: serve(state.path(), flags), state }
    }

    fn restart(self) -> Spider {
        drop(self.gleaner);
        Spider { gleaner: serve(self.state.path(), &[]), state: self.state }
    }

    #[track_caller]
    fn ask(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).ok().structured.clone().unwrap()
    }

    /// Starts a job and waits for it to stop. Gives its status.
    #[track_caller]
    fn run_job(&self, mut arguments: Value) -> Value {
        arguments["action"] = "start".into();
        self.wait_for(&self.ask("crawl_job", arguments)["job"])
    }

    fn wait_for(&self, job: &Value) -> Value {
        let status = || self.ask("crawl_job", json!({ "action": "status", "job": job }));
        eventually("the job to stop", || status()["state"] != "running");
        status()
    }
}

impl Deref for Spider {
    type Target = Gleaner;

    fn deref(&self) -> &Gleaner {
        &self.gleaner
    }
}

fn serve(state: &Path, flags: &[&str]) -> Gleaner {
    Gleaner::start(&[&["--structured-output", "--state-dir", state.to_str().unwrap()], flags].concat())
}

/// A page that no other is like, with links.
fn leaf(title: &str, links: &[impl AsRef<str>]) -> Response {
    let links = String::from_iter(links.iter().map(|link| format!("<li><a href='{0}'>{0}</a>", link.as_ref())));
    Response::html(format!("<title>{title}</title><main><h1>{title}</h1><p>{PROSE}</main><nav><ul>{links}</ul></nav>"))
}

const NO_LINKS: &[&str] = &[];

/// `/` is row 0, and row n, at `/row/n`, links to the four that no other does.
pub fn orchard(size: usize, delay: Duration) -> Site {
    let site = Site::start();
    site.route("*", move |request| {
        let number = if request.path == "/" { Ok(0) } else { request.path.trim_start_matches("/row/").parse() };
        let Some(number) = number.ok().filter(|&number| number < size) else { return Response::text("").status(404) };
        let children = (4 * number + 1..size.min(4 * number + 5)).map(|child| format!("/row/{child}"));
        leaf(&format!("Row {number}"), &Vec::from_iter(children)).delay(delay)
    });
    site
}

/// The titles of an orchard's rows, sorted.
fn rows(numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    sorted(numbers.into_iter().map(|number| format!("Row {number}")))
}

/// One field of each item.
fn each(items: &Value, field: &str) -> Vec<String> {
    items.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().to_owned()).collect()
}

fn sorted(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut texts = Vec::from_iter(texts);
    texts.sort();
    texts
}

fn titles(result: &Value) -> Vec<String> {
    sorted(each(&result["pages"], "title"))
}

/// Why the address that ends in `path` was skipped.
#[track_caller]
fn reason<'a>(result: &'a Value, path: &str) -> &'a str {
    let is_it = |item: &&Value| item["url"].as_str().unwrap().ends_with(path);
    let skipped = result["skipped"].as_array().and_then(|all| all.iter().find(is_it));
    skipped.unwrap_or_else(|| panic!("{path} was not skipped in {result:#}"))["reason"].as_str().unwrap()
}
