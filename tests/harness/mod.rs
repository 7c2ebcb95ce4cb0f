//! What the tests share. All of it blocks, so a test is a plain `#[test]`.

mod client;
mod process;
mod reply;
mod run;
mod session;
mod site;

use std::time::{Duration, Instant};

pub use client::{Gleaner, LOOPBACK, Pending, command};
pub use process::{Process, exchange, get};
pub use reply::Reply;
pub use run::{Run, signal};
pub use serde_json::json;
pub use session::Session;
pub use site::{Request, Response, Site};

/// How long a test waits for what should happen at once. It is reached only by a test that fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Enough ordinary text to be a page's main content.
pub const PROSE: &str = "The orchard lies on a slope above the river, where the late frosts seldom settle. Its oldest \
    trees were planted for cider, but most of the crop is now sold fresh, and pickers come from the nearby villages \
    for six weeks each autumn.";

/// A whole document, with the title "Orchard", around `body`.
pub fn page(body: &str) -> String {
    format!("<!doctype html><html><head><title>Orchard</title></head><body>{body}</body></html>")
}

/// Waits until `holds`, and fails with `wanted` if it never does.
#[track_caller]
pub fn eventually(wanted: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain for {wanted}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
