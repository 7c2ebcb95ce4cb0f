//! What is fetched once, and what never is shared.

use std::sync::{Arc, RwLock};

use crate::harness::{Gleaner, Response, Site, eventually, json, page};

const METRICS: [&str; 2] = ["--metrics-listen", "127.0.0.1:0"];

/// A site on which every page links the style sheet `/a.css`, and sets a cookie if it has a query.
fn styled(sheet: impl Fn(&crate::harness::Request) -> Response + Send + Sync + 'static) -> Site {
    let site = Site::start();
    site.route("/a.css", sheet).route("*", |request| {
        let response = Response::html(page("<link rel=stylesheet href=/a.css><p>Shown<p class=x>Hidden"));
        if request.query.is_empty() { response } else { response.header("Set-Cookie", &request.query) }
    });
    site
}

fn sheet() -> Response {
    Response::new("text/css", ".x { display: none }")
}

/// How often the sheet is fetched for these pages.
fn sheet_fetches(flags: &[&str], sheet: Response, paths: &[&str]) -> usize {
    let (gleaner, site) = (Gleaner::start(flags), styled(move |_| sheet.clone()));
    for path in paths {
        gleaner.read_full(&site.url(path)).has("Shown").lacks("Hidden");
    }
    site.hits("/a.css").len()
}

#[test]
fn a_page_and_its_redirect_are_fetched_once() {
    let (gleaner, site) = (Gleaner::start(&METRICS), Site::of("<p>Hello"));
    site.serve("/old", Response::redirect("/"));
    for path in ["/old", "/old", "/#part"] {
        gleaner.read_full(&site.url(path)).has("Hello");
    }
    assert_eq!(site.log().len(), 2);
    assert_eq!(gleaner.metric("gleaner_fetches_total", &[r#"status="2xx""#]), 1.0);
    assert_eq!(gleaner.metric("gleaner_fetches_total", &[r#"status="3xx""#]), 1.0);
    assert_eq!(gleaner.metric("gleaner_fetch_bytes_total", &[]), 8.0);
    assert_eq!(gleaner.metric("gleaner_fetch_duration_seconds_count", &[]), 2.0);
    assert_eq!(gleaner.metric("gleaner_limiter_wait_seconds_count", &[]), 2.0);
    assert_eq!(gleaner.metric("gleaner_cache_lookups_total", &[r#"cache="documents""#, r#"result="hit""#]), 3.0);
}

#[test]
fn errors_and_what_may_not_be_stored_are_fetched_again() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    let hello = || Response::html("<p>Hello");
    for first in [hello().header("Cache-Control", "no-store"), hello().header("Vary", "*"), hello().status(404)] {
        site.serve("/", first);
        gleaner.read_full(&site.url("/")).has("Hello");
    }
    site.serve("/", Response::html("<p>Changed"));
    gleaner.read_full(&site.url("/")).has("Changed");
}

#[test]
fn a_read_with_credentials_neither_fills_nor_uses_the_cache() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    site.route("/", |request| {
        let text = if request.header("x-key").is_some() { "Members" } else { "Visitors" };
        Response::html(text).header("Cache-Control", "public, max-age=600")
    });
    for _ in 0..2 {
        gleaner.read(json!({ "url": site.url("/"), "headers": { "X-Key": "made-up-key" } })).has("Members");
        gleaner.read_full(&site.url("/")).has("Visitors");
    }
    assert_eq!(site.log().len(), 3);
}

#[test]
fn a_stale_reply_is_revalidated() {
    for (given, asking, value) in
        [("ETag", "if-none-match", "\"v1\""), ("Last-Modified", "if-modified-since", "Fri, 01 May 2020 12:00:00 GMT")]
    {
        let site = styled(move |request| match request.header(asking) {
            Some(_) => Response::new("", "").status(304).header("Cache-Control", "max-age=600"),
            None => sheet().header(given, value).header("Cache-Control", "no-cache"),
        });
        let gleaner = Gleaner::start(&[]);
        for path in ["/1", "/2", "/3"] {
            gleaner.read_full(&site.url(path)).has("Shown").lacks("Hidden");
        }
        let hits = site.hits("/a.css");
        assert_eq!(hits.iter().map(|hit| hit.header(asking)).collect::<Vec<_>>(), [None, Some(value)]);
    }
}

#[test]
fn assets_are_shared_between_pages_unless_something_tells_them_apart() {
    assert_eq!(sheet_fetches(&[], sheet(), &["/1", "/2"]), 1);
    assert_eq!(sheet_fetches(&["--js-asset-cache=false"], sheet(), &["/1", "/2"]), 2);
    assert_eq!(sheet_fetches(&[], sheet().header("Vary", "Referer"), &["/1", "/2"]), 2);

    let (visitors, public) = (["/?id=1", "/?id=2"], || sheet().header("Cache-Control", "public, max-age=600"));
    assert_eq!(sheet_fetches(&[], sheet(), &visitors), 2);
    assert_eq!(sheet_fetches(&[], public(), &visitors), 1);
    assert_eq!(sheet_fetches(&[], public().header("Vary", "Cookie"), &visitors), 2);
}

#[test]
fn identical_reads_share_one_fetch_which_outlives_the_caller_who_began_it() {
    let (gleaner, site) = (Gleaner::start(&METRICS), Site::start());
    let gate = Arc::new(RwLock::new(()));
    let (shut, waiting) = (gate.write().unwrap(), gate.clone());
    site.route("/", move |_| {
        drop(waiting.read());
        Response::html("<p>Hello").header("Cache-Control", "no-store")
    });
    let read = || gleaner.begin("read", json!({ "url": site.url("/") }));
    let first = read();
    eventually("the first request", || site.log().len() == 1);
    let others = [read(), read(), read()];
    eventually("all to miss the cache", || {
        gleaner.metric("gleaner_cache_lookups_total", &[r#"cache="documents""#]) == 4.0
    });
    first.cancel();
    eventually("the cancel", || gleaner.metric("gleaner_calls_in_flight", &[]) == 3.0);

    drop(shut);
    for other in others {
        other.wait().has("Hello");
    }
    assert_eq!(site.log().len(), 1);
}

#[test]
fn a_crowd_of_reads_fetches_each_page_once() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    site.route("*", |request| Response::html(format!("<p>Page {}.", request.query)));
    let read = |number: usize| (number, gleaner.begin("read", json!({ "url": site.url(&format!("/?{number}")) })));
    let reads: Vec<_> = (0..400).map(|turn| read(turn / 4)).collect();
    for (number, read) in reads {
        read.wait().has(&format!("Page {number}."));
    }
    assert_eq!(site.log().len(), 100);
}
