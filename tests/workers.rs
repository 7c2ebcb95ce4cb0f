//! Worker processes: their seal, their reuse, and what happens when they or their scripts go wrong.

use std::fs;

use crate::harness::{Gleaner, PROSE, Response, Site, eventually, json, page, signal};

const SCRIPTED: &str = "<p id=out>Still to come</p><script>out.textContent = 'Tide ' + 6 * 7</script>";
pub const METRICS: [&str; 2] = ["--metrics-listen", "127.0.0.1:0"];

/// Answers every path with a page that a script writes.
fn scripted_site() -> Site {
    let site = Site::start();
    site.serve("*", Response::html(page(SCRIPTED)));
    site
}

/// Its page waits for a script that never comes.
fn stalled_site() -> Site {
    let site = Site::of(page(&format!("<p>{PROSE}</p><script src=/never.js></script>")));
    site.serve("/never.js", Response::never()).serve("*", Response::html(page(SCRIPTED)));
    site
}

pub fn is_alive(pid: u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

fn has_started_engine(pid: u32) -> bool {
    fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|threads| threads.count() > 1)
}

#[test]
fn a_worker_is_sealed() {
    let (server, site) = (Gleaner::start(&[]), scripted_site());
    server.read_full(&site.url("/")).has("Tide 42");
    for pid in server.workers() {
        eventually("the worker to start", || has_started_engine(pid));
        let read = |name: &str| fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap();
        for thread in fs::read_dir(format!("/proc/{pid}/task")).unwrap() {
            let status = fs::read_to_string(thread.unwrap().path().join("status")).unwrap();
            for line in ["Seccomp:\t2", "NoNewPrivs:\t1", "CapEff:\t0000000000000000"] {
                assert!(status.contains(line), "no {line:?} in {status}");
            }
        }
        assert_eq!(read("environ"), "");
        assert!(read("limits").split_whitespace().collect::<String>().contains("Maxopenfiles33"));
        let descriptors = fs::read_dir(format!("/proc/{pid}/fd")).unwrap();
        let targets: Vec<_> = descriptors.map(|entry| fs::read_link(entry.unwrap().path()).unwrap()).collect();
        assert!(
            targets.len() == 3 && targets.iter().all(|it| it.to_string_lossy().starts_with("pipe:")),
            "{targets:?}"
        );
    }
}

#[test]
fn pages_without_code_start_no_worker() {
    let server = Gleaner::start(&[]);
    let data = Site::of(page("<script type=application/ld+json>{}</script><button onclick=go()>Pick</button>"));
    server.read_full(&data.url("/")).ok();
    let article = Site::of(page(&format!("<p>{PROSE}</p><p>{PROSE}</p>{SCRIPTED}")));
    for arguments in [json!({"tier": "1"}), json!({"tier": "auto"}), json!({"render": false})] {
        let mut arguments = arguments;
        (arguments["url"], arguments["mode"]) = (article.url("/").into(), "full".into());
        server.read(arguments).has("Still to come");
    }
    assert!(server.workers().is_empty());
}

#[test]
fn a_shell_or_a_handler_is_rendered() {
    let (server, shell) = (Gleaner::start(&[]), scripted_site());
    server.read(json!({"url": shell.url("/"), "tier": "auto"})).has("Tide 42");
    let handler = Site::of("<body onload=\"document.body.append('Tide ' + 6 * 7)\">");
    server.read_full(&handler.url("/")).has("Tide 42");
}

#[test]
fn a_wait_forces_a_render_and_needs_scripts() {
    let site = scripted_site();
    let waiting = json!({"url": site.url("/"), "tier": "1", "wait_text": "Tide 42"});
    let server = Gleaner::start(&[]);
    assert_eq!(server.read(waiting.clone()).has("Tide 42").head()["wait_met"], true);
    server.read(json!({"url": site.url("/"), "wait_for": "p >> q"})).refused("bad_input");

    let server = Gleaner::start(&["--disable-js"]);
    server.read(waiting).refused("js_required");
    server.read_full(&site.url("/")).has("Still to come");
    assert!(server.workers().is_empty());
}

#[test]
fn a_worker_serves_one_site_and_never_outlives_credentials() {
    let (server, site) = (Gleaner::start(&METRICS), scripted_site());
    let idle = |count| eventually("idle workers", || server.metric("gleaner_renderers", &["state=\"idle\""]) == count);
    for number in 0..4 {
        server.read_full(&site.url(&format!("/{number}"))).has("Tide 42");
    }
    idle(1.0);
    server.read_full(&site.named_url("/")).has("Tide 42");
    idle(2.0);

    eventually("two sites' workers and a spare", || server.workers().len() == 3);
    let before = server.workers();
    server.read(json!({"url": site.url("/"), "auth": {"type": "bearer", "token": "made-up"}})).has("Tide 42");
    eventually("the spare that took it to end", || before.iter().filter(|&&pid| is_alive(pid)).count() == 2);
    idle(2.0);
    assert_eq!(server.metric("gleaner_renders_total", &["outcome=\"ok\""]), 6.0);
}

#[test]
fn what_a_worker_makes_ahead_holds_nothing_of_its_last_page() {
    let (server, site) = (Gleaner::start(&[]), Site::start());
    let script = "for (const name of Object.getOwnPropertyNames(window)) window[name];
        XMLHttpRequest.prototype.visits = (XMLHttpRequest.prototype.visits ?? 0) + 1;
        localStorage.visits = +(localStorage.visits ?? 0) + 1;
        history.pushState(null, '', '#on');
        addEventListener('popstate', () => {
          out.textContent = [location.pathname, history.length, new XMLHttpRequest().visits, localStorage.visits];
        });
        history.back();";
    site.serve("/long.js", Response::script(format!("{script}/*{}*/", " ".repeat(8000))));
    site.serve("*", Response::html(page("<p id=out></p><script src=/long.js></script>")));
    for number in 0..4 {
        server.read_full(&site.url(&format!("/{number}"))).has(&format!("/{number},2,1,1"));
        // A page that came at once would leave no time for making anything ahead.
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
}

#[test]
fn without_prewarming_no_worker_is_kept() {
    let server = Gleaner::start(&["--js-prewarm", "0"]);
    server.read_full(&scripted_site().url("/")).has("Tide 42");
    eventually("the worker to end", || server.workers().is_empty());
}

#[test]
fn reads_of_one_address_share_a_render_unless_it_may_not_be_stored() {
    let (server, site) = (Gleaner::start(&[]), Site::start());
    let html =
        page(&format!("{SCRIPTED}<script>fetch(location.pathname + '-ran').then(() => out.append('!'))</script>"));
    site.serve("/public", Response::html(html.clone()));
    site.serve("/private", Response::html(html).header("Cache-Control", "no-store"));
    for (path, renders) in [("/public", 1), ("/private", 5)] {
        let calls: Vec<_> = (0..4).map(|_| server.begin("read", json!({"url": site.url(path)}))).collect();
        for call in calls {
            call.wait().has("Tide 42");
        }
        server.read_full(&site.url(path)).has("Tide 42");
        assert_eq!(site.hits(&format!("{path}-ran")).len(), renders);
    }
    site.hit("/public");
}

#[test]
fn killed_idle_workers_are_replaced_unnoticed() {
    let (server, site) = (Gleaner::start(&METRICS), scripted_site());
    server.read_full(&site.url("/")).has("Tide 42");
    for round in 0..4 {
        signal("-KILL", &server.workers());
        let reply = server.read_full(&site.url(&format!("/{round}")));
        assert!(reply.has("Tide 42").details().is_null(), "{}", reply.text);
    }
    assert!(server.metric("gleaner_actor_restarts_total", &["actor=\"renderer\""]) >= 4.0);
}

#[test]
fn a_worker_killed_in_a_render_leaves_the_html() {
    let (server, site) = (Gleaner::start(&["--js-timeout", "40s"]), stalled_site());
    let call = server.begin("read", json!({"url": site.url("/")}));
    eventually("the render to start", || !site.hits("/never.js").is_empty());
    signal("-KILL", &server.workers());
    let reply = call.wait();
    assert_eq!(reply.has("late frosts").head()["render_discarded"], true);
    assert!(reply.details()["js_errors"][0].as_str().unwrap().contains("crashed"));
    server.read_full(&site.url("/next")).has("Tide 42");
}

#[test]
fn a_worker_that_stops_answering_is_killed() {
    let (server, site) = (Gleaner::start(&["--js-timeout", "3s", "--js-prewarm", "0"]), stalled_site());
    let call = server.begin("read", json!({"url": site.url("/")}));
    eventually("the render to start", || !site.hits("/never.js").is_empty());
    signal("-STOP", &server.workers());
    let head = call.wait().has("late frosts").head();
    assert_eq!((&head["render_discarded"], &head["render_budget_hit"]), (&json!(true), &json!(true)));
    eventually("the worker to end", || server.workers().is_empty());
}

#[test]
fn hostile_scripts_cost_only_their_own_page() {
    let server = Gleaner::start(&["--js-timeout", "1s", "--js-memory-limit", "64"]);
    let scripts = [
        "while (true) {}",
        "for (;;) new Promise(() => { for (;;) {} })",
        "for (const kept = [];;) kept.push(new Array(1e5).fill(1))",
        "for (;;) document.head.append(document.createComment('x'.repeat(1e5)))",
        "for (let n = 0;; n++) { fetch('http://blocked.invalid/' + n).catch(() => {}); document.cookie = 'n=' + n }",
    ];
    for script in scripts {
        let site = Site::of(page(&format!("<p>{PROSE}</p><script>{script}</script>")));
        let reply = server.read_full(&site.url("/"));
        reply.has("late frosts");
        assert!(
            reply.head()["render_budget_hit"] == true || reply.details()["js_errors"].is_array(),
            "{script}: {}",
            reply.text
        );
        server.read_full(&scripted_site().url("/")).has("Tide 42");
    }
}

#[test]
fn a_short_deadline_is_met_with_what_there_is() {
    let (server, site) = (Gleaner::start(&["--timeout-tool", "3s", "--js-timeout", "40s"]), stalled_site());
    assert_eq!(server.read_full(&site.url("/")).has("late frosts").head()["render_budget_hit"], true);
}

#[test]
fn a_cancel_reaches_the_worker_and_its_requests() {
    let (server, site) =
        (Gleaner::start(&["--js-timeout", "10m", "--timeout", "10m", "--timeout-tool", "10m"]), stalled_site());
    let call = server.begin("read", json!({"url": site.url("/")}));
    eventually("the render to start", || !site.hits("/never.js").is_empty());
    eventually("a spare beside the worker", || server.workers().len() == 2);
    call.cancel();
    eventually("the request to be dropped", || site.abandoned() == 1);
    eventually("the worker to end", || server.workers().len() == 1);
}

#[test]
fn a_render_that_waits_for_the_network_holds_no_slot() {
    let (server, site) = (Gleaner::start(&["--js-concurrency", "1", "--js-timeout", "40s"]), stalled_site());
    let stalled = server.begin("read", json!({"url": site.url("/")}));
    eventually("the render to start", || !site.hits("/never.js").is_empty());
    server.read_full(&site.url("/next")).has("Tide 42");
    assert_eq!(site.abandoned(), 0);
    stalled.cancel();
}

#[test]
fn workers_die_with_the_server_even_if_they_do_not_read() {
    let server = Gleaner::start(&[]);
    server.read_full(&scripted_site().url("/")).has("Tide 42");
    let workers = server.workers();
    eventually("the workers to start", || workers.iter().all(|&pid| has_started_engine(pid)));
    signal("-STOP", &workers);
    signal("-KILL", &[server.pid()]);
    eventually("the workers to end", || !workers.iter().any(|&pid| is_alive(pid)));
}
