//! Redirects, and what travels along them.

use super::in_turn;
use crate::harness::{Gleaner, Response, Site, json, page};

#[test]
fn cookies_last_for_one_chain() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::of("<p>Home"));
    site.route("/gate", |request| match request.header("cookie") {
        Some("seen=é") => Response::html("<p>Inside"),
        _ => Response::redirect("/gate").header("Set-Cookie", "seen=é").header("Set-Cookie", "other=1; Path=/else"),
    });
    for _ in 0..2 {
        gleaner.read_full(&site.url("/gate")).has("Inside");
    }
    gleaner.read_full(&site.url("/")).has("Home");
    assert_eq!(site.hit("/").header("cookie"), None);
}

#[test]
fn every_kind_of_redirect_is_followed_whatever_its_body() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    for (status, next) in [(301, "302"), (302, "/303"), (303, "./307"), (307, "308")] {
        site.serve(&format!("/{status}"), Response::html("Moved").status(status).header("Location", next));
    }
    let endless =
        Response::stream("text/html", |body| std::iter::repeat(()).try_for_each(|()| body.write_all(&[b' '; 999])));
    site.serve("/308", endless.status(308).header("Location", "/été long"));
    site.serve("/%C3%A9t%C3%A9%20long", Response::html("<p>Arrived"));
    let reply = gleaner.read_full(&site.url("/301#part"));
    assert_eq!(reply.has("Arrived").details()["final_url"], site.url("/%C3%A9t%C3%A9%20long#part"));
}

#[test]
fn a_loop_is_an_error_but_a_second_visit_is_not() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    site.serve("/a", Response::redirect("/b")).serve("/b", Response::redirect("/a"));
    gleaner.read_full(&site.url("/a")).refused("fetch_failed").says("loop");
    site.route("/on", |request| Response::redirect(&format!("/on?{}x", request.query)));
    gleaner.read_full(&site.url("/on")).refused("fetch_failed").says("more than 20");
    site.serve("/bad", Response::redirect("http://["));
    gleaner.read_full(&site.url("/bad")).refused("fetch_failed").says("invalid address");

    site.route("/twice", in_turn([Response::redirect("/twice"), Response::html("<p>Hello")]));
    gleaner.read_full(&site.url("/twice")).has("Hello");
}

#[test]
fn credentials_stay_behind_once_a_redirect_leaves_their_origin() {
    let (gleaner, home, away) = (Gleaner::start(&[]), Site::start(), Site::start());
    home.serve("/1", Response::redirect("/2")).serve("/2", Response::redirect(&away.url("/3")));
    away.serve("/3", Response::redirect(&home.url("/4")));
    home.serve("/4", Response::html("<p>Hello"));
    let headers = json!({ "X-Key": "made-up-key", "Cookie": "id=made-up" });
    let auth = json!({ "type": "bearer", "token": "made-up-token" });
    gleaner.read(json!({ "url": home.url("/1"), "headers": headers, "auth": auth })).has("Hello");

    for (hit, is_sent) in
        [(home.hit("/1"), true), (home.hit("/2"), true), (away.hit("/3"), false), (home.hit("/4"), false)]
    {
        assert_eq!(
            ["x-key", "cookie", "authorization"].map(|name| hit.header(name).is_some()),
            [is_sent; 3],
            "{hit:?}"
        );
        assert_eq!(hit.header("referer"), None);
    }
}

#[test]
fn a_cookie_that_the_site_renews_replaces_the_one_given() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::of("<p>Hello"));
    site.serve("/renew", Response::redirect("/").header("Set-Cookie", "id=new"));
    gleaner.read(json!({ "url": site.url("/renew"), "headers": { "Cookie": "id=old; theme=dark" } })).has("Hello");
    assert_eq!(site.hit("/").header("cookie"), Some("theme=dark; id=new"));
}

#[test]
fn a_password_in_the_url_is_a_credential() {
    let (gleaner, site) = (Gleaner::start(&["--log-level", "debug"]), Site::of("<a href=/next>Next</a>"));
    site.serve("/in", Response::redirect("/"));
    gleaner.read_full(&site.url("/in?api_key=hush-hush").replace("//", "//me:made-up@")).has("Next").lacks("made-up");
    assert_eq!(site.hit("/").header("authorization"), Some("Basic bWU6bWFkZS11cA=="));
    crate::harness::eventually("the log", || gleaner.stderr().contains("api_key=***"));
    assert!(!gleaner.stderr().contains("made-up") && !gleaner.stderr().contains("hush-hush"));
}

#[test]
fn another_site_learns_the_page_s_origin_and_no_more() {
    let (gleaner, site) = (Gleaner::start(&["--user-agent", "Probe/1", "--accept-language", "nl"]), Site::start());
    let links =
        format!("<link rel=stylesheet href=/near.css><link rel=stylesheet href={}>", site.named_url("/far.css"));
    site.serve("/page", Response::html(page(&format!("{links}<p>Hello"))));
    gleaner.read_full(&site.url("/page?id=7#top")).has("Hello");
    let sent = |path| {
        ["referer", "sec-fetch-site", "user-agent", "accept-language"]
            .map(|name| site.hit(path).header(name).unwrap().to_owned())
    };
    assert_eq!(sent("/near.css"), [&site.url("/page?id=7"), "same-origin", "Probe/1", "nl"]);
    assert_eq!(sent("/far.css"), [&site.url("/"), "cross-site", "Probe/1", "nl"]);
}
