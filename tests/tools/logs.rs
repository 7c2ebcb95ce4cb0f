//! `requests` and `console`.

use super::{column, on};
use crate::harness::{Gleaner, Response, Site, json, page};

#[test]
fn requests_has_what_was_answered_and_what_was_refused() {
    let other = Site::of("Not for other origins");
    let site = Site::of(page("<p>Stock</p><script src=/app.js></script>"));
    let script =
        format!("fetch('/stock', {{method: 'POST'}}).then(() => fetch('{}')).catch(() => {{}})", other.url("/"));
    site.serve("/app.js", Response::script(script)).serve("/stock", Response::json(json!([])));
    let gleaner = Gleaner::start(&[]);
    let fetches = on(&gleaner, &site, "requests", json!({ "types": "Fetch,xhr" })).record()["requests"].take();
    assert_eq!(fetches[0], json!({ "method": "POST", "url": site.url("/stock"), "status": 200, "type": "fetch" }));
    assert_eq!(column(&fetches, "failed"), json!([null, true]));
    on(&gleaner, &site, "requests", json!({})).has("/app.js");
    on(&gleaner, &site, "requests", json!({ "types": ["ajax"] })).refused("bad_input").says("xhr");
    on(&gleaner, &site, "requests", json!({ "render": false })).says("No script ran");
}

#[test]
fn console_has_a_level_and_all_that_is_graver() {
    let site = Site::of(page("<p>Stock</p><script>console.log('ripe', 3); console.warn('soft'); rotten()</script>"));
    let gleaner = Gleaner::start(&[]);
    let messages = |level| on(&gleaner, &site, "console", json!({ "level": level })).record()["messages"].take();
    assert_eq!(messages("")[0], json!({ "level": "log", "text": "ripe 3" }));
    assert_eq!(column(&messages("warn"), "level"), json!(["warn", "error"]));
    assert!(messages("error")[0]["text"].as_str().unwrap().contains("rotten"));
    on(&gleaner, &site, "links", json!({})).says("console has the errors");
}
