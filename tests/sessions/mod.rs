//! Sessions: what they remember, how they move, and how they end.

mod cookies;
mod credentials;
mod django;
mod downloads;
mod forms;
mod history;
mod lifetime;
mod links;
mod profiles;
mod uploads;

use std::path::Path;

use serde_json::Value;

use crate::ecosystem::with_packages;
use crate::harness::{Request, Response, Run, Site, page};

/// A page of this title and markup.
fn titled(title: &str, body: &str) -> Response {
    Response::html(page(body).replace("Orchard", title))
}

/// A site with a form of these controls at `/`, which is posted to `/send`.
fn form_site(controls: &str) -> Site {
    let site = Site::of(page(&format!("<form id=order method=post action=/send>{controls}</form>")));
    site.serve("/send", titled("Thanks", "<p>Received"));
    site
}

/// Markup that makes a page live, so that a form is filled in through its events.
const SCRIPT: &str = "<script>document.title += '!'</script>";

fn body(request: &Request) -> String {
    String::from_utf8_lossy(&request.body).into()
}

/// The `Cookie` header of the latest request for `path`.
#[track_caller]
fn last_cookies(site: &Site, path: &str) -> String {
    site.hits(path).last().expect("a request").header("cookie").unwrap_or_default().to_owned()
}

fn flag(path: &Path) -> &str {
    path.to_str().expect("a path in UTF-8")
}

/// Has a real Chromium run an errand, as `tests/clients/playwright.js` describes it.
#[track_caller]
fn chromium(errand: Value) -> Value {
    let run = Run::of(with_packages("node").args(["tests/clients/playwright.js", &errand.to_string()]));
    serde_json::from_str(run.output()).expect("JSON")
}
