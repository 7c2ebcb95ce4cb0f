//! How sessions start and end.

use crate::harness::{Gleaner, Response, Site, eventually, json};

fn server(flags: &[&str]) -> Gleaner {
    Gleaner::start(&[&["--metrics-listen", "127.0.0.1:0"], flags].concat())
}

fn names(gleaner: &Gleaner) -> Vec<String> {
    let record = gleaner.session("any").record("session", json!({"action": "list"}));
    record["sessions"].as_array().unwrap().iter().map(|state| state["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_session_is_made_on_first_use_or_by_new_and_ends_on_close() {
    let (site, gleaner) = (Site::of("<title>Home</title><p>Home"), server(&[]));
    let session = gleaner.session("any string, 梨");
    session.visit(&site.url("/")).ok();
    assert_eq!(
        session.record("session", json!({"action": "state"}))["state"],
        json!({"id": "any string, 梨", "has_current": true, "live_js": false, "current_url": site.url("/"), "title": "Home"})
    );
    session.start(json!({})).has("\"has_current\":true").says("live already");
    gleaner.call("session", json!({"action": "new"})).has("\"has_current\":false");
    assert_eq!(gleaner.metric("gleaner_sessions", &[]), 2.0);

    session.manage("close").has("\"closed\":true");
    session.manage("close").refused("unknown_session");
    eventually("the session to end", || gleaner.metric("gleaner_sessions", &[]) == 1.0);
    session.current().refused("no_current_page");
    gleaner.call("session", json!({"action": "state"})).refused("bad_input").says("session is missing");
}

#[test]
fn an_idle_session_expires_and_its_credentials_do_not_carry_over() {
    let (site, gleaner) = (Site::of("<p>Home"), server(&["--session-ttl", "2s"]));
    let session = gleaner.session("a");
    session.start(json!({"url": site.url("/"), "auth": {"type": "bearer", "token": "made-up"}})).ok();
    eventually("the session to expire", || {
        gleaner.metric("gleaner_evictions_total", &["kind=\"session_idle\""]) == 1.0
    });
    for reply in [session.visit(&site.url("/")), session.click("Home"), session.call("cookies", json!({}))] {
        reply.refused("session_expired").says("--session-ttl").says("action=new");
    }
    session.start(json!({})).ok();
    session.visit(&site.url("/")).ok();
    assert_eq!(site.hit("/").header("authorization"), None);
}

#[test]
fn past_the_cap_the_least_recently_used_session_ends() {
    let (site, gleaner) = (Site::of("<p>Home"), server(&["--session-cap", "2"]));
    for name in ["a", "b", "a", "c"] {
        gleaner.session(name).visit(&site.url("/")).ok();
    }
    gleaner.session("b").current().refused("session_expired").says("--session-cap");
    assert_eq!(names(&gleaner), ["a", "c"]);
    assert_eq!(gleaner.metric("gleaner_evictions_total", &["kind=\"session\""]), 1.0);
}

#[test]
fn a_call_that_hangs_holds_up_neither_other_sessions_nor_its_own_end() {
    let (site, gleaner) = (Site::of("<p>Home"), server(&[]));
    site.serve("/slow", Response::never());
    let hang = |count| {
        let pending = gleaner.begin("read", json!({"session": "a", "url": site.url("/slow")}));
        eventually("the request", || site.hits("/slow").len() == count);
        pending
    };
    hang(1).cancel();
    gleaner.session("a").visit(&site.url("/")).has("Home");

    let pending = hang(2);
    gleaner.session("b").visit(&site.url("/")).has("Home");
    assert_eq!(names(&gleaner), ["a", "b"]);
    gleaner.session("a").manage("close").ok();
    pending.wait().refused("unknown_session").says("closed during the call");
    eventually("both requests to be dropped", || site.abandoned() == 2);
}
