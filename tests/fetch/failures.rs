//! Retries, pacing, deadlines and sites that do not work.

use super::in_turn;
use crate::harness::{Gleaner, LOOPBACK, Response, Site, command, eventually, json};

fn refusal(status: u16) -> Response {
    Response::html("<p>Back soon").status(status)
}

#[test]
fn passing_trouble_is_retried() {
    let (gleaner, site) = (Gleaner::start(&["--retries", "3"]), Site::start());
    let limited = refusal(429).header("Retry-After", "1");
    site.route("/", in_turn([Response::raw(""), refusal(502), limited, Response::html("<p>Hello")]));
    gleaner.read_full(&site.url("/")).has("Hello");
    assert_eq!(site.log().len(), 4);
}

#[test]
fn lasting_trouble_is_returned_with_its_status() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    site.serve("/down", refusal(503)).serve("/gone", refusal(404));
    site.serve("/later", refusal(429).header("Retry-After", "3600"));
    site.route("/worse", in_turn([refusal(500), Response::raw("")]));
    for (path, status, tries) in [("/later", 429, 1), ("/down", 503, 3), ("/gone", 404, 1), ("/worse", 500, 3)] {
        assert_eq!(gleaner.read_full(&site.url(path)).has("Back soon").head()["status"], status);
        assert_eq!(site.hits(path).len(), tries, "{path}");
    }
}

#[test]
fn the_rate_limit_holds_for_each_host() {
    let gleaner = Gleaner::start(&["--rate-limit", "0.001", "--rate-burst", "2", "--timeout", "2"]);
    let site = Site::of("<p>Hello");
    for path in ["/?1", "/?2", "/?1"] {
        gleaner.read_full(&site.url(path)).has("Hello");
    }
    gleaner.read_full(&site.url("/?3")).refused("timeout").says("--rate-limit");
    gleaner.read_full(&site.named_url("/?3")).has("Hello");
    assert_eq!(site.log().len(), 3);
}

#[test]
fn a_timeout_closes_the_connection() {
    for flag in ["--timeout", "--timeout-tool"] {
        let (gleaner, site) = (Gleaner::start(&[flag, "2s"]), Site::start());
        site.serve("/", Response::never());
        gleaner.read_full(&site.url("/")).refused("timeout").says(flag);
        eventually("the connection to close", || site.abandoned() == 1);
    }
}

#[test]
fn a_cancel_closes_the_connection_while_other_calls_go_on() {
    let (gleaner, site) = (Gleaner::start(&["--timeout", "600s", "--timeout-tool", "600s"]), Site::of("<p>Hello"));
    site.serve("/held", Response::never());
    let held = gleaner.begin("read", json!({ "url": site.url("/held") }));
    eventually("the request", || site.log().len() == 1);
    gleaner.read_full(&site.url("/")).has("Hello");
    held.cancel();
    eventually("the connection to close", || site.abandoned() == 1);
}

#[test]
fn each_failure_names_its_cause() {
    let gleaner = Gleaner::spawn(command().args(["--allow-private", "--only-hosts", "127.0.0.1,*.invalid"]));
    gleaner.read_full("http://nowhere.invalid/").refused("fetch_failed").says("DNS");

    // Bound and not listening, so that the port is ours and still refuses.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/?token=hush-hush", closed.local_addr().unwrap());
    gleaner.read_full(&url).refused("fetch_failed").says("refused").lacks("hush-hush");

    let site = Site::start();
    site.serve("/mail", Response::raw("220 Ready for mail\r\n")).serve("/mute", Response::raw(""));
    gleaner.read_full(&site.url("/mail")).refused("fetch_failed").says("not valid HTTP");
    gleaner.read_full(&site.url("/mute")).refused("fetch_failed").says("connection broke");
}

#[test]
fn sloppy_headers_are_put_up_with() {
    let (gleaner, site) = (Gleaner::start(&[]), Site::start());
    let many = "X-Filler: 1\r\n".repeat(200);
    let reply =
        format!("HTTP/1.0 200\r\nContent-Type : text/html;\r\n charset=utf-8\r\nno colon\r\n{many}\r\n<p>Hello");
    site.serve("/", Response::raw(reply));
    gleaner.read_full(&site.url("/")).has("Hello");
}

#[test]
fn a_setting_that_cannot_work_stops_the_start() {
    for [flag, value] in [
        ["--proxy", "ftp://a.invalid"],
        ["--ca-file", "missing.pem"],
        ["--ca-file", "Cargo.toml"],
        ["--user-agent", "a\nb"],
    ] {
        let output = command().args(LOOPBACK).args([flag, value]).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(flag), "{flag}: {stderr}");
    }
}
