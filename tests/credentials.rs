//! `headers`, `auth` and `--secret-env`.

use serde_json::Value;

use crate::harness::{Gleaner, LOOPBACK, Response, Site, command, eventually, json, page};

const SECRET: &str = "made_up*4417";

/// A site that shows its visitors their own credentials.
fn echo() -> Site {
    let site = Site::start();
    site.route("*", |request| {
        let sent = ["authorization", "x-api-key", "x-season"].map(|name| request.header(name).unwrap_or_default());
        Response::html(page(&format!("<p>You sent {} to me.", sent.join(" "))))
    });
    site
}

fn start(flags: &[&str]) -> Gleaner {
    Gleaner::spawn(command().args(LOOPBACK).args(flags).envs([("ORCHARD_KEY", SECRET), ("OTHER_KEY", "made-up-9052")]))
}

#[test]
fn credentials_reach_the_site_and_no_reply_or_log() {
    let site = echo();
    let gleaner = start(&["--secret-env", "ORCHARD_KEY", "--log-level", "trace"]);
    let basic = "Basic YW5uOm1hZGVfdXAqNDQxNw==";
    let cases = [
        (json!({"type": "bearer", "token": SECRET}), format!("Bearer {SECRET}")),
        (json!({"type": "Bearer", "token_env": "ORCHARD_KEY"}), format!("Bearer {SECRET}")),
        (json!({"type": "basic", "username": "ann", "password": SECRET}), basic.into()),
        (json!(r#"{"type": "basic", "username": "ann", "password_env": "ORCHARD_KEY"}"#), basic.into()),
    ];
    for (auth, header) in &cases {
        let headers = json!({"X-Api-Key": "made-up-7731", "X-Season": "autumn"});
        let reply = gleaner.read(json!({"url": site.url("/?api_key=made-up-5120"), "auth": auth, "headers": headers}));
        reply.has("autumn").lacks("4417").lacks("7731").lacks("YW5u");
        let request = site.log().pop().unwrap();
        assert_eq!(request.header("authorization"), Some(header.as_str()));
        assert_eq!(request.header("x-api-key"), Some("made-up-7731"));
    }
    eventually("the log of the calls", || gleaner.stderr().matches("tool=\"read\"").count() == cases.len());
    let log = gleaner.stderr();
    assert!(!log.contains("made_up") && !log.contains("made-up") && !log.contains("YW5u"), "{log}");
}

#[test]
fn a_small_budget_does_not_hand_a_secret_out_in_pieces() {
    let (site, gleaner) = (echo(), start(&["--secret-env", "ORCHARD_KEY"]));
    let auth = json!({"type": "bearer", "token_env": "ORCHARD_KEY"});
    let (mut cursor, mut text) = (Value::Null, String::new());
    while text.is_empty() || !cursor.is_null() {
        let reply = gleaner.read(json!({"url": site.url("/"), "auth": auth, "max_tokens": 1, "cursor": cursor}));
        text += reply.content();
        cursor = reply.head()["next_cursor"].clone();
    }
    assert!(text.contains("Bearer") && !text.contains("made"), "{text}");
}

#[test]
fn only_a_listed_variable_is_sent_and_only_where_it_is_listed() {
    let (home, elsewhere) = (echo(), echo());
    let gleaner = start(&["--secret-env", &format!("ORCHARD_KEY={}", home.url("")), "--secret-env", "UNSET_KEY"]);
    let read =
        |site: &Site, name| gleaner.read(json!({"url": site.url("/"), "auth": {"type": "bearer", "token_env": name}}));
    read(&home, "OTHER_KEY").refused("not_configured").says("--secret-env");
    read(&home, "UNSET_KEY").refused("not_configured").says("UNSET_KEY is not set");
    read(&elsewhere, "ORCHARD_KEY").refused("blocked").says("--secret-env");
    assert!(home.log().is_empty() && elsewhere.log().is_empty());
    read(&home, "ORCHARD_KEY").has("Bearer");
}

#[test]
fn an_auth_that_makes_no_sense_is_refused_without_repeating_it() {
    let (site, gleaner) = (echo(), start(&[]));
    for auth in [
        json!(SECRET),
        json!({"token": SECRET}),
        json!({"type": "bearer"}),
        json!({"type": "digest", "token": SECRET}),
        json!({"type": "basic", "token": SECRET}),
        json!({"type": "basic", "username": format!("ann:{SECRET}")}),
        json!({"type": "bearer", "token": SECRET, "token_env": "ORCHARD_KEY"}),
    ] {
        gleaner.read(json!({"url": site.url("/"), "auth": auth})).refused("bad_input").lacks("4417");
    }
    assert!(site.log().is_empty());
}
