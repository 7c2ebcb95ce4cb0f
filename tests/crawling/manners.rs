//! robots.txt, and hosts that throttle, stall or die.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::{NO_LINKS, Spider, leaf, orchard, reason, rows, sorted, titles};
use crate::harness::{Response, Site, eventually, json};

#[test]
fn what_robots_txt_disallows_is_reached_by_no_link_redirect_or_refresh() {
    let site = Site::start();
    site.serve("/robots.txt", Response::text("User-agent: *\nDisallow: /staff"))
        .serve("/", leaf("Home", &["/staff/a", "/moved", "/refresh"]))
        .serve("/moved", Response::redirect("/staff/b"))
        .serve("/refresh", Response::html("<meta http-equiv=refresh content='0; url=/staff/c'>"))
        .serve("/staff/a", leaf("Staff", NO_LINKS));
    let spider = Spider::start(&[]);
    assert_eq!(reason(&spider.ask("crawl", json!({ "url": site.url("/") })), "/moved"), "robots.txt disallows it");
    let regardless = json!({ "url": site.url("/"), "respect_robots": false });
    Spider::start(&["--respect-robots"]).ask("crawl", regardless.clone());
    assert!(site.log().iter().all(|request| !request.path.starts_with("/staff")));
    assert!(titles(&spider.ask("crawl", regardless)).contains(&"Staff".into()));
}

#[test]
fn a_robots_txt_that_fails_closes_the_site_and_one_that_is_nonsense_does_not() {
    let crawl = |robots| {
        let site = orchard(5, Duration::ZERO);
        site.serve("/robots.txt", robots);
        (Spider::start(&["--retries", "0"]).call("crawl", json!({ "url": site.url("/") })), site.hits("/").len())
    };
    let (reply, hits) = crawl(Response::text("").status(503));
    reply.refused("robots_disallowed").says("503");
    assert_eq!(hits, 0);
    for nonsense in [leaf("Disallow: /", NO_LINKS), Response::text("# Pears\n".repeat(400_000))] {
        assert_eq!(crawl(nonsense).0.head()["count"], 5);
    }
}

#[test]
fn crawls_of_one_host_keep_its_delay_together() {
    let (site, times, delay) = (Site::start(), Arc::new(Mutex::new(Vec::new())), Duration::from_millis(100));
    let log = times.clone();
    site.serve("/robots.txt", Response::text("User-agent: *\nCrawl-delay: 0.1")).route("*", move |request| {
        log.lock().unwrap().push(Instant::now());
        leaf(&request.path, &["/a", "/b", "/c"])
    });
    let (spider, start) = (Spider::start(&[]), Instant::now());
    let calls = [(); 2].map(|()| spider.begin("crawl", json!({ "url": site.url("/"), "mode": "content" })));
    calls.into_iter().for_each(|call| assert_eq!(call.wait().head()["count"], 4));
    // A busy machine can only make this later.
    assert!(times.lock().unwrap()[7] >= start + 7 * delay);
}

#[test]
fn a_host_that_throttles_for_a_while_loses_no_page() {
    let (site, refusals) = (orchard(21, Duration::ZERO), AtomicUsize::new(0));
    site.route("/row/2", move |_| match refusals.fetch_add(1, Ordering::Relaxed) {
        0 => Response::text("").status(429).header("Retry-After", "1"),
        1 => Response::text("").status(503),
        _ => leaf("Row 2", &["/row/9", "/row/10", "/row/11", "/row/12"]),
    });
    let result = Spider::start(&["--retries", "0"]).ask("crawl", json!({ "url": site.url("/"), "max_pages": 50 }));
    assert_eq!(titles(&result), rows(0..21));
}

#[test]
fn a_host_that_keeps_refusing_stops_the_crawl_which_can_be_resumed() {
    for refusal in [Response::text("").status(429), Response::text("").status(503).header("Retry-After", "600")] {
        let (site, spider) = (orchard(5, Duration::ZERO), Spider::start(&["--retries", "0"]));
        site.serve("/row/4", refusal);
        let first = spider.ask("crawl", json!({ "url": site.url("/") }));
        assert_eq!(first["stop"], "ThrottledOut");
        site.serve("/row/4", leaf("Row 4", NO_LINKS));
        let second = spider.restart().ask("crawl", json!({ "url": site.url("/"), "resume": first["resume"] }));
        assert_eq!(sorted([titles(&first), titles(&second)].concat()), rows(0..5));
    }
}

#[test]
fn a_host_that_dies_stops_the_crawl_with_its_queue_kept() {
    let site = Site::start();
    site.serve("/robots.txt", Response::text("")).route("*", |_| Response::raw(""));
    site.serve("/", leaf("Home", &Vec::from_iter((0..100).map(|number| format!("/{number}")))));
    let result = Spider::start(&["--retries", "0"]).ask("crawl", json!({ "url": site.url("/"), "mode": "content" }));
    assert_eq!((&result["stop"], &result["queued"]), (&json!("ThrottledOut"), &json!(100)));
}

#[test]
fn a_host_that_stalls_holds_up_no_other() {
    let (stalled, site, spider) = (Site::start(), orchard(60, Duration::ZERO), Spider::start(&[]));
    stalled.serve("*", Response::never());
    let urls = |site: &Site, count| Vec::from_iter((1..count).map(|number| site.url(&format!("/row/{number}"))));
    let job = spider
        .ask("crawl_job", json!({ "action": "start", "urls": ([urls(&stalled, 500), urls(&site, 60)].concat()) }));
    eventually("the quick host's pages", || {
        spider.ask("crawl_job", json!({ "action": "status", "job": job["job"] }))["pages"] == 59
    });
    assert_eq!(stalled.abandoned(), 0);
}
