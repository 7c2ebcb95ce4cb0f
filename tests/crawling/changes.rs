//! `since_last`.

use super::{NO_LINKS, Spider, leaf, titles};
use crate::harness::{PROSE, Response, Site, json, page};

fn prices(pears: u32) -> Response {
    Response::html(page(&format!("<h1>Orchard</h1><p>{PROSE}<h2>Prices</h2><p>Plums cost 2.<p>Pears cost {pears}.")))
}

#[test]
fn a_read_gives_only_what_changed_also_after_a_restart() {
    let (site, spider) = (Site::start(), Spider::start(&[]));
    let since_last = json!({ "url": site.url("/"), "since_last": true });
    site.serve("/", prices(3));
    let first = spider.read(since_last.clone());
    first.has("Pears cost 3").says("no earlier reading");
    assert_eq!(spider.read(since_last.clone()).content(), "unchanged");
    spider.read(json!({ "url": site.url("/"), "since_last": true, "offset": 5 })).says("pass its next_cursor");
    site.serve("/", Response::html("Down for repairs").status(500));
    spider.read(since_last.clone()).has("Down for repairs");

    site.serve("/", prices(4));
    let (spider, change) = (spider.restart(), "@@ ## Prices\n- Pears cost 3.\n+ Pears cost 4.");
    assert_eq!(spider.read(since_last.clone()).content(), change);
    assert_eq!(spider.read(since_last).head()["changed"], false);
    for name in ["fingerprint", "since_last"] {
        assert_eq!(spider.read(json!({ "url": site.url("/"), name: first.head()["fingerprint"] })).content(), change);
    }
    spider.read(json!({ "url": site.url("/"), "since_last": true, "section": "Prices" })).says("no earlier reading");
}

#[test]
fn a_crawl_asks_conditionally_and_goes_on_through_unchanged_pages() {
    let site = Site::start();
    site.route("/", |request| match request.header("if-none-match") {
        Some("\"1\"") => Response::text("").status(304),
        _ => leaf("Home", &["/moved", "/a", "/b"]).header("ETag", "\"1\""),
    });
    site.serve("/moved", Response::redirect("/a"));
    site.serve("/a", leaf("A", NO_LINKS)).serve("/b", leaf("B", NO_LINKS));
    let (spider, since_last) = (Spider::start(&[]), json!({ "url": site.url("/"), "since_last": true }));
    assert_eq!(titles(&spider.ask("crawl", since_last.clone())), ["A", "B", "Home"]);
    spider.call("crawl", since_last.clone()).says("3 pages were unchanged").lacks("Source:");

    site.serve("/b", leaf("B again", &["/c"])).serve("/c", leaf("C", NO_LINKS));
    assert_eq!(titles(&spider.restart().ask("crawl", since_last)), ["B again", "C"]);
    assert!(site.hits("/")[1..].iter().all(|request| request.header("if-none-match").is_some()));
}

#[test]
fn a_page_that_did_not_fit_in_a_reply_is_still_new() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/long"])).serve("/long", Response::html(page(&PROSE.repeat(40))));
    let spider = Spider::start(&[]);
    let crawl =
        || titles(&spider.ask("crawl", json!({ "url": site.url("/"), "since_last": true, "max_total_chars": 4000 })));
    assert_eq!([crawl(), crawl(), crawl()], [vec!["Home"], vec!["Orchard"], vec![]]);
}

#[test]
fn a_page_that_has_moved_is_not_judged_by_the_date_of_the_old_one() {
    let (site, spider) = (Site::start(), Spider::start(&[]));
    site.serve("/", leaf("Home", &["/old"]));
    site.serve("/old", leaf("Old", NO_LINKS).header("Last-Modified", "Mon, 02 Mar 2026 00:00:00 GMT"));
    let crawl = || titles(&spider.ask("crawl", json!({ "url": site.url("/"), "since_last": true })));
    assert_eq!(crawl(), ["Home", "Old"]);
    site.serve("/old", Response::redirect("/new")).route("/new", |request| match request.header("if-modified-since") {
        Some(_) => Response::text("").status(304),
        None => leaf("New", NO_LINKS),
    });
    assert_eq!(crawl(), ["New"]);
}
