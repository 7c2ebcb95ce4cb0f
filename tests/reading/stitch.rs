use crate::harness::{Gleaner, Response, Site, json, page};

fn part(number: usize, next: &str) -> Response {
    Response::html(page(&format!("<p>Part {number}.</p><a rel='nofollow next' href='{next}'></a>")))
}

#[test]
fn six_parts_are_joined_under_one_title_and_the_seventh_is_named() {
    let site = Site::start();
    (1..9).for_each(|number| _ = site.serve(&format!("/{number}"), part(number, &(number + 1).to_string())));
    let reply = Gleaner::start(&[]).read(json!({ "url": site.url("/1"), "stitch": true }));
    assert_eq!(reply.content(), "# Orchard\n\nPart 1.\n\nPart 2.\n\nPart 3.\n\nPart 4.\n\nPart 5.\n\nPart 6.");
    assert_eq!((&reply.head()["parts"], &reply.details()["next_url"]), (&json!(6), &json!(site.url("/7"))));
    assert!(site.hits("/7").is_empty());
}

#[test]
fn a_loop_another_host_or_a_failure_ends_the_parts() {
    let site = Site::start();
    site.serve("/a", part(1, "b")).serve("/b", part(2, "a#top")).serve("/broken", part(1, "missing"));
    site.serve("/away", part(1, &site.named_url("/b")));
    let gleaner = Gleaner::start(&[]);
    let read = |path| gleaner.read(json!({ "url": site.url(path), "stitch": true }));
    assert_eq!(read("/a").head()["parts"], 2);
    assert_eq!(read("/away").head()["parts"], 1);
    read("/broken").has("Part 1.").says("the site answered 404");
}

#[test]
fn credentials_follow_the_parts_only_within_their_origin() {
    let (site, other_port) = (Site::start(), Site::of(page("Part 3.")));
    site.serve("/1", part(1, "2")).serve("/2", part(2, &other_port.url("/")));
    Gleaner::start(&[])
        .read(json!({ "url": site.url("/1"), "stitch": true, "headers": { "X-Key": "k" } }))
        .has("Part 3.");
    assert_eq!((site.hit("/2").header("x-key"), other_port.hit("/").header("x-key")), (Some("k"), None));
}
