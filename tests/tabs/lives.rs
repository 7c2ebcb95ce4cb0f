//! When a tab takes a worker, and what it costs to lose it.

use std::fs;

use super::{Tab, scripted};
use crate::harness::signal;
use crate::harness::{Gleaner, Response, Site, eventually, json, page};
use crate::workers::METRICS;

const COUNTER: &str = "let turns = 0;
    out.textContent = `Kept ${localStorage.turns} ${sessionStorage.turns} ${document.cookie}`;
    go.onclick = () => {
        out.textContent = `Turn ${++turns}`;
        document.cookie = `turns=${localStorage.turns = sessionStorage.turns = turns}`;
    }";

fn counter() -> Site {
    scripted("<button id=go>Go</button>", COUNTER)
}

/// A server whose only workers are its tabs'.
fn server(flags: &[&str]) -> Gleaner {
    Gleaner::start(&[&METRICS, &["--js-prewarm", "0"][..], flags].concat())
}

#[test]
fn a_page_without_scripts_takes_a_worker_only_to_be_acted_on() {
    let (server, site) = (server(&[]), Site::of(page("<details><summary>More</summary>Pears</details>")));
    let tab = Tab::open(&server, "a", &site);
    tab.call("interact", json!({"selector": "button"})).refused("bad_input");
    assert!(!tab.is_live() && server.workers().is_empty());
    tab.call("interact", json!({"selector": "summary"})).has("Pears").lacks("reloaded");
    assert!(tab.is_live());
    site.hit("/");
}

#[test]
fn the_least_recently_used_tab_is_evicted_and_keeps_all_but_its_script_state() {
    let (server, site) = (server(&["--js-max-live", "2"]), counter());
    let [a, b] = ["a", "b"].map(|session| Tab::open(&server, session, &site));
    b.click("#go");
    a.read().ok();
    let c = Tab::open(&server, "c", &site);
    assert_eq!([&a, &b, &c].map(Tab::is_live), [true, false, true]);
    eventually("two workers", || server.workers().len() == 2 && server.metric("gleaner_live_tabs", &[]) == 2.0);
    assert_eq!(server.metric("gleaner_evictions_total", &[r#"kind="tab""#]), 1.0);
    b.read().has("Kept 1 1 turns=1").says("reloaded");
    b.call("interact", json!({"selector": "#go"})).has("Turn 1").lacks("reloaded");
}

#[test]
fn tabs_give_way_when_memory_is_short() {
    let site = scripted("", "const ballast = new Uint8Array(40 << 20).fill(1)");
    let server = server(&["--max-memory", "100"]);
    let tabs = ["a", "b", "c"].map(|session| Tab::open(&server, session, &site));
    assert!(!tabs[0].is_live() && tabs[2].is_live());
}

#[test]
fn a_tab_whose_worker_has_died_is_reloaded_before_it_is_acted_on() {
    let (server, site) = (server(&[]), counter());
    let tab = Tab::open(&server, "a", &site);
    (0..2).for_each(|_| drop(tab.click("#go")));
    signal("-KILL", &server.workers());
    tab.call("interact", json!({"selector": "#go"})).has("Turn 1").says("reloaded");
}

#[test]
fn an_action_that_ends_its_worker_is_not_repeated() {
    let script = "const heap = []; go.onclick = () => {
        const request = new XMLHttpRequest();
        request.open('POST', '/order', false);
        request.send();
        localStorage.state = 'ordered';
        for (;;) heap.push(new Array(1e6).fill(1));
    };
    out.append(localStorage.state ?? 'new')";
    let (server, site) = (server(&["--js-memory-limit", "32"]), scripted("<button id=go>Go</button>", script));
    let tab = Tab::open(&server, "a", &site);
    tab.call("interact", json!({"selector": "#go"})).ok().says("the tab was closed");
    tab.read().has("ordered").says("reloaded");
    site.hit("/order");
}

#[test]
fn the_reply_to_a_post_is_reloaded_from_its_kept_html() {
    let (server, site) = (server(&["--js-max-live", "1"]), Site::of(page("<form method=post action=/order></form>")));
    site.serve(
        "/order",
        Response::html(page(&format!("<button id=go>Go</button><p id=out><script>{COUNTER}</script>"))),
    );
    let tab = Tab::open(&server, "a", &site);
    tab.act(json!({"selector": "form", "event": "submit"}));
    tab.click("#go");
    Tab::open(&server, "b", &counter());
    tab.read().has("Kept 1").says("reloaded");
    site.hit("/order");
}

#[test]
fn a_worker_serves_one_tab_and_ends_with_it() {
    let (server, site) = (Gleaner::start(&["--js-prewarm", "0"]), counter());
    let tab = Tab::open(&server, "a", &site);
    let first = server.workers();
    Tab::open(&server, "a", &site);
    eventually("another worker", || server.workers().len() == 1 && server.workers() != first);
    tab.call("session", json!({"action": "close"})).ok();
    eventually("no worker", || server.workers().is_empty());
}

#[test]
fn a_paused_tab_runs_none_of_its_timers() {
    let (server, site) = (server(&[]), scripted("", "setInterval(() => out.textContent = Date.now(), 10)"));
    Tab::open(&server, "a", &site);
    let [worker] = server.workers()[..] else { panic!("expected one worker") };
    let schedules = || {
        let threads = fs::read_dir(format!("/proc/{worker}/task")).unwrap();
        threads.map(|thread| fs::read(thread.unwrap().path().join("schedstat")).unwrap()).collect::<Vec<_>>()
    };
    eventually("a stretch in which no thread is scheduled", || {
        let before = schedules();
        std::thread::sleep(std::time::Duration::from_millis(200));
        before == schedules()
    });
}
