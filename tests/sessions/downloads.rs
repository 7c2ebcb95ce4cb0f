//! Replies that are files to keep.

use std::fs;

use super::{flag, titled};
use crate::harness::{Gleaner, Response, Site, json, page};

fn shop() -> Site {
    let site = Site::of(page(
        "<p>The shop</p><a href=/report>Report</a> <a href=/prices download='price list.txt'>Prices</a>
        <form method=post action=/export><input name=year></form>
        <script>fetch('/booted')</script>",
    ));
    let attachment =
        |text: String| Response::text(text).header("Content-Disposition", "attachment; filename=../../crop.csv");
    site.serve("/report", attachment("pears,17".into())).serve("/prices", Response::text("Pears cost 2"));
    site.route("/export", move |request| attachment(super::body(request)));
    site
}

#[test]
fn a_download_is_read_and_leaves_the_page_as_it_was() {
    let (site, gleaner) = (shop(), Gleaner::start(&[]));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.click("Report").has("pears,17").says("download").lacks("saved_as");
    session.click("Prices").has("Pears cost 2");
    session.submit(json!({"year": 2030})).has("year=2030");
    session.visit(&site.url("/report")).has("pears,17");
    session.current().has("The shop");
    session.manage("history").has(&json!([site.url("/")]).to_string());
    site.hit("/booted");
}

#[test]
fn a_download_is_saved_under_a_safe_name_that_replaces_nothing() {
    let (site, folder) = (shop(), tempfile::tempdir().unwrap());
    let gleaner = Gleaner::start(&["--output-dir", flag(folder.path())]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    for (reply, name, content) in [
        (session.click("Report"), "crop.csv", "pears,17"),
        (session.submit(json!({"year": 2030})), "crop-2.csv", "year=2030"),
        (session.click("Report"), "crop.csv", "pears,17"),
        (session.click("Prices"), "price_list.txt", "Pears cost 2"),
    ] {
        assert_eq!(reply.details()["saved_as"], name, "{}", reply.text);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), content);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn a_long_download_goes_on_by_its_cursor() {
    let (site, gleaner) = (shop(), Gleaner::start(&["--max-tokens", "200"]));
    let rows: String = (0..100).map(|row| format!("tree {row},17\n")).collect();
    site.route("/export", move |_| Response::text(rows.clone()).header("Content-Disposition", "attachment"));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    let mut reply = session.submit(json!({}));
    while let Some(cursor) = reply.head().get("next_cursor") {
        reply = session.call("read", json!({"cursor": cursor}));
    }
    reply.has("tree 99,17").lacks("tree 0,");
    site.hit("/export");
}

#[test]
fn a_downloaded_page_runs_no_script() {
    let (site, gleaner) = (shop(), Gleaner::start(&[]));
    let invoice = titled("Invoice", "<p>Due in May</p><script>fetch('/ran')</script>");
    site.serve("/report", invoice.header("Content-Disposition", "attachment"));
    gleaner.session("a").visit(&site.url("/")).ok();
    gleaner.session("a").click("Report").has("Due in May");
    assert!(site.hits("/ran").is_empty());
}
