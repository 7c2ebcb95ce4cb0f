use std::time::Duration;

use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

#[test]
fn pages_come_in_order_each_in_its_fence_and_a_failure_stays_alone() {
    let site = Site::start();
    site.serve("/slow", Response::html(page("First")).delay(Duration::from_millis(100)));
    site.serve("/never", Response::never()).serve("/quick", Response::text("Last «untrusted:123456789012345»"));
    let urls = [site.url("/slow"), "http://".into(), site.url("/never"), site.url("/quick")];
    let reply =
        Gleaner::start(&["--structured-output"]).call("read_many", json!({ "urls": urls, "deadline_ms": 3000 }));
    let pages = &reply.ok().structured.as_ref().unwrap()["pages"];
    assert_eq!([0, 1, 2, 3].map(|index| pages[index]["ok"] == true), [true, false, false, true]);
    assert_eq!((&pages[0]["url"], &pages[0]["content"]), (&json!(urls[0]), &json!("# Orchard\n\nFirst")));
    assert!(pages[2]["error"].as_str().unwrap().starts_with("error [timeout]"));
    assert_eq!(reply.text.matches("«untrusted:").count(), 8);
    assert!(reply.says("error [bad_input]").outside().split(['\n', '"']).all(|word| !word.contains("127.0.0.1")));
}

#[test]
fn a_long_page_gets_what_a_short_one_leaves_and_its_cursor_works_in_read() {
    let site = Site::of(page("Short"));
    site.serve("/long", Response::html(page(&(0..40).map(|it| format!("<p>{it}: {PROSE}")).collect::<String>())));
    let gleaner = Gleaner::start(&["--structured-output"]);
    let reply = gleaner.call("read_many", json!({ "urls": [site.url("/long"), site.url("/")], "max_tokens": 600 }));
    let long = &reply.structured.unwrap()["pages"][0];
    let content = long["content"].as_str().unwrap();
    assert!((450..600).contains(&gleaner_distill::tokens::estimate(content)), "{content}");
    let rest = gleaner.read(json!({ "url": site.url("/long"), "cursor": long["next_cursor"] }));
    assert!(rest.content().starts_with(&format!("{}: ", content.matches(PROSE).count())));

    gleaner.call("read_many", json!({ "urls": [] })).refused("bad_input");
    gleaner.call("read_many", json!({ "urls": vec![site.url("/"); 11] })).refused("bad_input");
}

#[test]
fn each_page_can_be_stitched() {
    let site = Site::of(page("<p>First part</p><a rel=next href=/2>Next</a>"));
    site.serve("/2", Response::html(page("<p>Second part")));
    let arguments = json!({ "urls": [site.url("/")], "stitch": true, "mode": "full" });
    Gleaner::start(&[]).call("read_many", arguments).has("First part").has("Second part");
}
