//! Calls over HTTP, from the start of a server to its end.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use serde_json::Value;

use super::{Fleet, serve};
use crate::crawling::orchard;
use crate::harness::{PROSE, Response, Run, Site, eventually, get, json, page, signal};

#[test]
fn both_styles_of_the_protocol_call_hear_of_progress_and_cancel() {
    let (fleet, site, rows) = (Fleet::start(&[]), Site::start(), orchard(9, Duration::from_millis(400)));
    site.serve("/", Response::html(page("<p id=out></p><script>out.textContent = 6 * 7</script>")));
    site.serve("/never", Response::never());
    for (round, agent) in fleet.agents("red").iter().enumerate() {
        assert_eq!(agent.tools()[0].name, "read");
        agent.read_full(&site.url("/")).has("42");
        agent.call("crawl", json!({"url": rows.url("/")})).says(r#""count":9"#);
        let progress = agent.progress();
        assert!(!progress.is_empty() && progress.is_sorted_by(|left, right| left < right), "{progress:?}");

        let pending = agent.begin("read", json!({"url": site.url("/never")}));
        eventually("the request", || site.hits("/never").len() > round);
        pending.cancel();
        eventually("the request to be dropped", || site.abandoned() > round);
        fleet.comes_to("gleaner_calls_in_flight", 0);
    }
}

#[test]
fn sigterm_fails_readiness_finishes_calls_and_saves_jobs() {
    let (fleet, site, rows) = (Fleet::start(&[]), Site::start(), orchard(10_000, Duration::from_millis(100)));
    let release = Arc::new(Barrier::new(3));
    let held = release.clone();
    site.route("*", move |_| {
        held.wait();
        Response::html(page(PROSE))
    });
    let ([old, new], address) = (fleet.agents("red"), fleet.address());
    let job = old.call("crawl_job", json!({"action": "start", "url": rows.url("/")})).record()["job"].clone();
    let status = json!({"action": "status", "job": job});
    eventually("a page", || old.call("crawl_job", status.clone()).record()["pages"] != 0);
    let pending =
        [old.begin("read", json!({"url": site.url("/1")})), new.begin("read", json!({"url": site.url("/2")}))];
    eventually("both requests", || site.log().len() == 2);
    assert_eq!(get(&address, "/readyz").0, 200);

    signal("-TERM", &[fleet.pid()]);
    eventually("readiness to fail", || get(&address, "/readyz").0 == 503);
    assert_eq!(get(&address, "/healthz").0, 200);
    fleet.agent("blue").read(json!({"url": site.url("/3")})).refused("busy").says("shutting down");
    release.wait();
    pending.into_iter().for_each(|pending| _ = pending.wait().has(PROSE));
    assert_eq!(fleet.wait().code(), Some(0));

    let saved = Fleet::start_in(fleet.folder, &[]);
    let saved = saved.agent("red").call("crawl_job", status).record();
    assert!(saved["state"] == "paused" && saved["pages"] != 0, "{saved}");
}

#[test]
fn a_second_signal_does_not_wait() {
    let (fleet, site) = (Fleet::start(&["--timeout", "10m", "--timeout-tool", "10m"]), Site::start());
    site.serve("/", Response::never());
    let agent = fleet.agent("red");
    let _pending = agent.begin("read", json!({"url": site.url("/")}));
    fleet.comes_to("gleaner_calls_in_flight", 1);
    signal("-TERM", &[fleet.pid()]);
    fleet.says("a second signal");
    signal("-TERM", &[fleet.pid()]);
    assert_eq!(fleet.wait().code(), Some(1));
}

#[test]
fn a_calls_lines_in_the_log_are_json_with_one_id_and_no_token() {
    let (fleet, site) = (Fleet::start(&["--log-format", "json", "--log-level", "debug"]), Site::of(page(PROSE)));
    fleet.agent("blue").read(json!({"url": site.url("/")})).has(PROSE);
    fleet.says(r#""message":"call""#);
    let lines = Vec::from_iter(fleet.stderr().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let [call, fetch] = ["call", "fetched"].map(|message| lines.iter().find(|it| it["message"] == message).unwrap());
    assert_eq!([&call["tenant"], &call["tool"], &call["outcome"]], ["blue", "read", "ok"]);
    assert!(call["request_id"].is_string() && call["request_id"] == fetch["span"]["request_id"], "{call} {fetch}");
    assert!(!fleet.stderr().contains("token-of"));
}

#[test]
fn it_does_not_start_unguarded_or_with_a_bad_token_file() {
    Run::of(serve().args(["--listen", "0.0.0.0:0"])).failed(2, "--auth-tokens");
    let folder = tempfile::tempdir().unwrap();
    let with_tokens = || Run::of(serve().current_dir(folder.path()).args(["--auth-tokens", "tokens"]));
    with_tokens().failed(2, "cannot read tokens");
    let utf_16 = "\u{feff}red:one\r\nblue hush\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(folder.path().join("tokens"), Vec::from_iter(utf_16)).unwrap();
    assert!(!with_tokens().failed(2, "tokens, line 2: there is no colon").stderr.contains("hush"));
    let taken = Site::start();
    Run::of(serve().args(["--listen", &taken.address().to_string()])).failed(1, "choose another --listen");
}
