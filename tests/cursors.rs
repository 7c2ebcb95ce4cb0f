//! Reading a long page in parts.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::harness::{Gleaner, PROSE, Reply, Response, Site, json, page};

const ROWS: usize = 60;

fn rows(crop: &str) -> String {
    page(&(0..ROWS).map(|row| format!("<p>Row{row} of {crop}. {PROSE}</p>")).collect::<String>())
}

/// A site whose page is new at each request, and may not be stored.
fn changing() -> Site {
    let (site, visits) = (Site::start(), AtomicUsize::new(0));
    site.route("*", move |_| {
        let crop = format!("crop{}", visits.fetch_add(1, Ordering::SeqCst));
        Response::html(rows(&crop)).header("Cache-Control", "no-store")
    });
    site
}

fn next(reply: &Reply) -> Value {
    reply.head()["next_cursor"].clone()
}

#[test]
fn the_pages_are_one_snapshot_whole_and_once_whatever_the_budgets() {
    let (site, gleaner) = (changing(), Gleaner::start(&[]));
    let mut random = fastrand::Rng::with_seed(11);
    let (mut cursor, mut seen) = (Value::Null, Vec::<usize>::new());
    loop {
        let reply = gleaner.read(json!({"url": site.url("/"), "max_tokens": random.u32(100..900), "cursor": cursor}));
        seen.extend(
            reply
                .has("crop0")
                .content()
                .split_whitespace()
                .filter_map(|word| word.strip_prefix("Row")?.parse::<usize>().ok()),
        );
        cursor = next(&reply);
        assert_eq!(reply.head()["truncated"], !cursor.is_null());
        if cursor.is_null() {
            break;
        }
        reply.says(&format!("call read again with cursor {cursor}."));
    }
    assert_eq!(seen, Vec::from_iter(0..ROWS));
    site.hit("/");
}

#[test]
fn without_its_snapshot_a_cursor_holds_only_while_the_page_is_the_same() {
    let site = Site::of(rows("pears"));
    let first = Gleaner::start(&["--max-output-tokens", "300"]).read(json!({"url": site.url("/")}));
    let second = json!({"url": site.url("/"), "max_tokens": 300, "cursor": next(&first)});
    assert_eq!(Gleaner::start(&[]).read(second.clone()).has("pears").lacks("Row0 ").head()["page"], 2);
    site.serve("/", Response::html(rows("plums")));
    Gleaner::start(&[]).read(second).refused("cursor_expired");
}

#[test]
fn a_cursor_opens_no_other_address_and_no_credentialed_read() {
    let (site, gleaner) = (changing(), Gleaner::start(&["--max-tokens", "300"]));
    let (url, auth) = (site.url("/"), json!({"type": "bearer", "token": "made-up-1"}));
    let cursor = next(&gleaner.read(json!({"url": url, "auth": auth})));
    gleaner.read(json!({"url": url, "cursor": cursor})).refused("cursor_expired");
    let other = json!({"type": "bearer", "token": "made-up-2"});
    gleaner.read(json!({"url": url, "cursor": cursor, "auth": other})).refused("cursor_expired");
    gleaner.read(json!({"url": site.url("/other"), "cursor": cursor, "auth": auth})).refused("cursor_expired");
    gleaner.read(json!({"url": url, "cursor": cursor, "auth": auth})).has("crop0");
}

#[test]
fn what_is_no_cursor_is_bad_input() {
    let (site, gleaner) = (Site::of(rows("pears")), Gleaner::start(&["--max-tokens", "300"]));
    let cursor = next(&gleaner.read(json!({"url": site.url("/")})));
    for wrong in ["2".to_owned(), "next".to_owned(), format!("99999{}", cursor.as_str().unwrap())] {
        gleaner.read(json!({"url": site.url("/"), "cursor": wrong})).refused("bad_input");
    }
}

#[test]
fn snapshots_give_way_when_memory_is_short() {
    let (site, gleaner) = (changing(), Gleaner::start(&["--max-tokens", "300", "--max-memory", "2"]));
    let urls: Vec<String> = (0..30).map(|number| site.url(&format!("/{number}"))).collect();
    let cursors: Vec<Value> = urls.iter().map(|url| next(&gleaner.read(json!({"url": url})))).collect();
    gleaner.read(json!({"url": urls[29], "cursor": cursors[29]})).has("crop29");
    gleaner.read(json!({"url": urls[0], "cursor": cursors[0]})).refused("cursor_expired");
}
