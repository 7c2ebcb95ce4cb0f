use crate::harness::{Gleaner, PROSE, Response, Site, command, json, page};

/// An archive that has one capture, which it gives for any address but those that end in `/new`.
fn archive() -> Site {
    let archive = Site::start();
    let closest =
        json!({ "available": true, "timestamp": "20240517093000", "url": archive.url("/web/20240517093000/page") });
    archive.route("/wayback/available", move |request| {
        let is_new = request.query.ends_with("%2Fnew");
        Response::json(json!({ "archived_snapshots": if is_new { json!({}) } else { json!({ "closest": closest }) } }))
    });
    archive.serve("/web/20240517093000id_/page", Response::html(page(&format!("<p>{PROSE} <a href=/map>Map</a>"))));
    archive
}

#[test]
fn a_capture_stands_in_only_for_a_page_that_is_gone() {
    let (site, archive) = (Site::of(page("Live")), archive());
    let gleaner = Gleaner::start(&["--archive-endpoint", &archive.url("/")]);
    let read = |path, archive| gleaner.read(json!({ "url": site.url(path), "archive": archive }));
    read("/", "auto").has("Live");
    assert_eq!(read("/gone", "off").head()["status"], 404);
    assert!(archive.log().is_empty());

    for reply in [read("/gone", "auto"), read("/", "only")] {
        assert_eq!(
            reply.has(PROSE).has(&site.url("/map")).says("capture of 2024-05-17").head()["archived"],
            "2024-05-17"
        );
    }
    assert_eq!(read("/new", "auto").says("has no capture").head()["status"], 404);
    read("/new", "only").refused("fetch_failed").says("has no capture");
}

#[test]
fn the_archive_hears_of_nothing_that_has_credentials() {
    let (site, archive) = (Site::start(), archive());
    let gleaner = Gleaner::start(&["--archive-endpoint", &archive.url("/")]);
    let url = site.url("/gone");
    for mut arguments in [
        json!({ "url": url, "headers": { "X-Key": "k" } }),
        json!({ "url": url.replace("://", "://ann:pw@") }),
        json!({ "url": format!("{url}?access_token=t") }),
    ] {
        arguments["archive"] = "auto".into();
        gleaner.read(arguments.clone()).ok().says("The archive was not asked");
        arguments["archive"] = "only".into();
        gleaner.read(arguments).refused("bad_input");
    }
    assert!(archive.log().is_empty());
}

#[test]
fn the_endpoint_may_be_private_but_opens_no_other_way_in() {
    let (site, archive) = (Site::of(page("Inside")), archive());
    let gleaner = Gleaner::spawn(command().args(["--archive-endpoint", &archive.url("/")]));
    gleaner.read(json!({ "url": site.url("/"), "archive": "only" })).has(PROSE);
    gleaner.read(json!({ "url": site.url("/"), "archive": "auto" })).refused("blocked");
    gleaner.read(json!({ "url": archive.url("/web/20240517093000id_/page") })).refused("blocked");

    let leaky = Site::start();
    leaky.serve("/wayback/available", Response::redirect(&site.url("/")));
    let gleaner = Gleaner::spawn(command().args(["--archive-endpoint", &leaky.url("/")]));
    gleaner.read(json!({ "url": site.url("/"), "archive": "only" })).refused("blocked");
    assert!(site.log().is_empty());
}
