//! What one tenant cannot see of another, or take from it.

use std::time::Duration;

use super::Fleet;
use crate::crawling::orchard;
use crate::harness::{PROSE, Response, Site, eventually, json, page};

#[test]
fn connections_and_tenants_drive_tabs_of_their_own() {
    let (fleet, site) =
        (Fleet::start(&["--tools", "browser", "--output-dir", "out"]), Site::of(page("<h1>Pears</h1>")));
    let [first, stateless] = fleet.agents("red");
    first.call("browser_navigate", json!({"url": site.url("/")})).has("Pears");
    first.call("read", json!({"use_current": true})).has("Pears");
    for other in [&fleet.agent("red"), &stateless, &fleet.agent("blue")] {
        other.call("browser_snapshot", json!({})).refused("no_current_page");
    }

    stateless.call("browser_navigate", json!({"url": site.url("/")})).ok();
    let ([_, same_tenant], [_, other_tenant]) = (fleet.agents("red"), fleet.agents("blue"));
    same_tenant.call("browser_snapshot", json!({"filename": "tree.md"})).ok();
    assert!(fleet.folder.path().join("out/red/tree.md").exists());
    other_tenant.call("browser_snapshot", json!({})).refused("no_current_page");
    other_tenant.call("browser_navigate", json!({"url": site.url("/")})).ok();
    other_tenant.call("browser_snapshot", json!({"filename": "../red/tree.md"})).refused("blocked");

    fleet.comes_to("gleaner_live_tabs", 3);
    drop(first);
    fleet.comes_to("gleaner_live_tabs", 2);
}

#[test]
fn sessions_cursors_jobs_profiles_and_downloads_belong_to_one_tenant() {
    let (fleet, site, rows) = (Fleet::start(&["--output-dir", "out"]), Site::start(), orchard(30, Duration::ZERO));
    let ([red, red_too], blue) = (fleet.agents("red"), fleet.agent("blue"));
    site.route("/", |request| {
        let text = format!("<p>{} {PROSE}", request.header("authorization").map_or("Open.", |_| "Private."));
        Response::html(page(&text.repeat(40)))
    });
    site.serve("/file", Response::text("Pears").header("Content-Disposition", "attachment; filename=crop.txt"));

    red.read(json!({"url": site.url("/"), "session": "own"})).ok();
    red_too.read(json!({"session": "own", "use_current": true})).has(PROSE);
    assert_eq!(blue.call("session", json!({"action": "list"})).record()["sessions"], json!([]));
    blue.read(json!({"session": "own", "use_current": true})).refused("no_current_page");
    red.call("session", json!({"action": "save", "session": "own", "profile": "kept"})).ok();
    blue.call("session", json!({"action": "new", "session": "copy", "profile": "kept"})).refused("bad_input");

    let mut read = json!({"url": site.url("/"), "headers": {"Authorization": "Bearer hush"}, "max_tokens": 200});
    read["cursor"] = red.read(read.clone()).has("Private.").head()["next_cursor"].clone();
    site.serve("/", Response::html(page(PROSE)));
    red_too.read(read.clone()).has("Private.");
    blue.read(read).refused("cursor_expired");

    let job = red.call("crawl_job", json!({"action": "start", "url": rows.url("/")})).record()["job"].clone();
    blue.call("crawl_job", json!({"action": "delete", "job": job})).refused("bad_input");
    assert_eq!(blue.call("crawl_job", json!({"action": "list"})).record()["jobs"], json!([]));
    red_too.call("crawl_job", json!({"action": "status", "job": job})).ok();

    red.read(json!({"url": site.url("/file"), "session": "own"})).ok();
    assert_eq!(std::fs::read_to_string(fleet.folder.path().join("out/red/crop.txt")).unwrap(), "Pears");
}

#[test]
fn public_reads_of_one_address_share_one_fetch() {
    let (fleet, site) = (Fleet::start(&[]), Site::start());
    site.serve("/", Response::html(page(PROSE)).delay(Duration::from_millis(300)));
    let agents = [fleet.agent("red"), fleet.agent("blue")];
    let pending = agents.each_ref().map(|agent| agent.begin("read", json!({"url": site.url("/")})));
    pending.into_iter().for_each(|pending| _ = pending.wait().has(PROSE));
    site.hit("/");
}

#[test]
fn a_flood_is_busy_at_once_and_leaves_the_other_tenant_its_places() {
    let (fleet, site) = (Fleet::start(&["--max-in-flight", "8"]), Site::of(page(PROSE)));
    site.serve("/never", Response::never());
    let (red, blue) = (fleet.agents("red"), fleet.agent("blue"));
    let _held = Vec::from_iter((0..6).map(|at| red[at % 2].begin("read", json!({"url": site.url("/never")}))));
    fleet.comes_to("gleaner_calls_in_flight", 6);
    for agent in &red {
        agent.read(json!({"url": site.url("/")})).refused("busy").says("--max-in-flight");
        assert!(!agent.tools().is_empty());
    }
    blue.read(json!({"url": site.url("/")})).has(PROSE);
    assert_eq!(fleet.metric("gleaner_tenant_refusals_total", &[r#"tenant="red""#]), 2.0);
    assert_eq!(fleet.metric("gleaner_tool_calls_total", &[r#"outcome="busy""#]), 2.0);
}

#[test]
fn endless_scripts_of_one_tenant_do_not_keep_another_from_rendering() {
    let fleet = Fleet::start(&["--js-concurrency", "1", "--js-timeout", "10m", "--timeout-tool", "10m"]);
    let site = Site::of(page("<p id=out></p><script>out.textContent = 6 * 7</script>"));
    site.serve("/endless", Response::html("<script>for (;;);</script>"));
    let red = fleet.agent("red");
    let _held = [1, 2, 3].map(|at| red.begin("read", json!({"url": site.url(&format!("/endless?{at}"))})));
    eventually("a render", || fleet.metric("gleaner_renderers", &[r#"state="busy""#]) == 1.0);
    fleet.agent("blue").read_full(&site.url("/")).has("42");
}

#[test]
fn a_flood_of_sessions_and_tabs_evicts_only_its_own() {
    let fleet = Fleet::start(&["--session-cap", "8", "--js-max-live", "3"]);
    let site =
        Site::of(page("<button onclick='this.textContent = `Baskets: ${++n}`'>More</button><script>n = 0</script>"));
    let (red, blue) = (fleet.agent("red"), fleet.agent("blue"));
    let flood = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|number| _ = red.read(json!({"url": site.url("/"), "session": number.to_string()})).ok())
    };
    let press = || blue.call("interact", json!({"session": "first", "selector": "button"}));
    blue.read(json!({"url": site.url("/"), "session": "first"})).ok();
    press().has("Baskets: 1");
    flood(0..12);
    blue.read(json!({"url": site.url("/"), "session": "second", "render": false})).ok();
    flood(12..16);
    press().has("Baskets: 2");
    blue.read(json!({"session": "second", "use_current": true})).ok();
    red.read(json!({"session": "0", "use_current": true})).refused("session_expired");
    fleet.comes_to("gleaner_sessions", 8);
}

#[test]
fn downloads_that_fill_their_memory_leave_the_other_tenant_its_part() {
    let (fleet, site) = (Fleet::start(&["--max-memory", "8"]), Site::of(page(PROSE)));
    let endless = |body: &mut dyn std::io::Write| {
        body.write_all(&[b' '; 1 << 20])?;
        loop {
            std::thread::sleep(Duration::from_millis(100));
            body.write_all(b" ")?;
        }
    };
    site.serve("/endless", Response::stream("text/html", endless));
    let red = fleet.agent("red");
    let _held = [1, 2, 3, 4, 5, 6, 7].map(|at| red.begin("read", json!({"url": site.url(&format!("/endless?{at}"))})));
    eventually("a refusal", || fleet.metric("gleaner_tenant_refusals_total", &[]) > 0.0);
    assert!(fleet.metric("gleaner_budget_used_bytes", &[]) <= f64::from(6 << 20));
    fleet.agent("blue").read(json!({"url": site.url("/")})).has(PROSE);
}

#[test]
fn sessions_that_fill_their_memory_leave_room_for_reads_and_for_the_other_tenant() {
    let (fleet, site) = (Fleet::start(&["--max-memory", "8"]), Site::of(page(&format!("<p>{PROSE}").repeat(500))));
    let (red, blue) = (fleet.agent("red"), fleet.agent("blue"));
    let mut replies = (0..100).map(|number| red.read(json!({"url": site.url("/"), "session": number.to_string()})));
    replies.find(|reply| reply.is_error).unwrap().refused("busy").says("--max-memory");
    red.read(json!({"url": site.url("/")})).has(PROSE);
    blue.read(json!({"url": site.url("/"), "session": "own"})).has(PROSE);
    assert!(fleet.metric("gleaner_budget_used_bytes", &[]) <= f64::from(8 << 20));
    red.call("session", json!({"action": "close", "session": "0"})).ok();
    eventually("room", || !red.read(json!({"url": site.url("/"), "session": "next"})).is_error);
}
