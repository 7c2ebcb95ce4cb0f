//! Jobs in a real NATS, shared by several nodes.

use std::collections::HashSet;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::{NO_LINKS, Spider, each, leaf, orchard, reason, rows, sorted};
use crate::harness::{LOOPBACK, PROSE, Process, Request, Response, Run, Site, command, eventually, get, json, signal};

const PASSWORD: &str = "made-up-password";

struct Nats {
    url: String,
    port: u16,
    server: Option<Process>,
    folder: TempDir,
}

impl Nats {
    /// It is not running yet.
    fn reserve() -> Nats {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("nats://crawler:{PASSWORD}@127.0.0.1:{port}");
        Nats { url, port, server: None, folder: tempfile::tempdir().unwrap() }
    }

    fn start() -> Nats {
        let mut nats = Nats::reserve();
        nats.run(&["-js"]);
        nats
    }

    fn run(&mut self, flags: &[&str]) {
        let mut command = Command::new("nats-server");
        command.args(["-a", "127.0.0.1", "-p", &self.port.to_string(), "--user", "crawler", "--pass", PASSWORD]);
        self.server.insert(Process::start(command.args(flags).arg("-sd").arg(self.folder.path()))).says("is ready");
    }

    fn command(&self) -> Command {
        let mut command = command();
        command.args(LOOPBACK).args(["--nats-url", &self.url]).stdin(Stdio::null());
        command
    }

    fn worker(&self) -> Process {
        Process::start(self.command().args(["worker", "--metrics-listen", "127.0.0.1:0"]))
    }

    fn spider(&self, flags: &[&str]) -> Spider {
        Spider::start(&[&["--nats-url", &self.url], flags].concat())
    }
}

fn has_joined(node: &Process) -> bool {
    node.metrics().lines().any(|line| line.starts_with("gleaner_crawl_frontier{") && !line.contains(r#"crawl="""#))
}

/// Keeps a site's robots.txt, and so its crawl, waiting until the result drops.
fn hold_up(site: &Site) -> Sender<()> {
    let (hold, released) = mpsc::channel();
    let released = Mutex::new(released);
    site.route("/robots.txt", move |_| {
        let _ = released.lock().unwrap().recv();
        Response::text("")
    });
    hold
}

fn kept(node: &Process) -> f64 {
    node.metric("gleaner_crawl_pages_total", &[r#"outcome="kept""#])
}

#[test]
fn every_page_is_stored_once_though_nodes_and_nats_are_killed() {
    let (mut nats, site) = (Nats::start(), orchard(900, Duration::from_millis(300)));
    let (starter, doomed, steady) = (nats.spider(&[]), nats.worker(), nats.worker());
    let job = starter.ask("crawl_job", json!({"action": "start", "url": site.url("/")}))["job"].clone();
    eventually("both workers to take part", || kept(&doomed) > 0.0 && kept(&steady) > 0.0);
    starter.kill();
    doomed.kill();

    nats.server = None;
    steady.says("cannot be reached");
    assert_eq!(get(&steady.address(), "/readyz").0, 503);
    assert_eq!(steady.metric("gleaner_nats_unreachable", &[]), 1.0);
    let other = nats.spider(&[]);
    other.call("crawl_job", json!({"action": "status", "job": job})).refused("busy").says("NATS").lacks(PASSWORD);
    other.read(json!({"url": site.url("/")})).has(PROSE);
    nats.run(&["-js"]);

    assert_eq!(other.wait_for(&job)["stop"], "FrontierEmpty");
    assert_eq!(other.all_titles(&job), rows(0..900));
    assert!(steady.stderr().contains("NATS answers again") && !steady.stderr().contains(PASSWORD));
    signal("-TERM", &[steady.pid()]);
    assert_eq!(steady.wait().code(), Some(0));
}

#[test]
fn a_hosts_rate_holds_across_nodes() {
    let (nats, site, arrivals) = (Nats::start(), Site::start(), Arc::new(Mutex::new(Vec::new())));
    let log = arrivals.clone();
    site.route("*", move |request| {
        log.lock().unwrap().push(Instant::now());
        leaf(&request.path, NO_LINKS)
    });
    let (spider, workers) = (nats.spider(&["--rate-limit", "20"]), [nats.worker(), nats.worker()]);
    let (urls, hold) = (Vec::from_iter((0..60).map(|at| site.url(&format!("/{at}")))), hold_up(&site));
    let job = spider.ask("crawl_job", json!({"action": "start", "urls": urls}))["job"].clone();
    // Each asks for robots.txt once it has leases.
    eventually("all three nodes", || site.hits("/robots.txt").len() > workers.len());
    let started = Instant::now();
    drop(hold);
    assert_eq!(spider.wait_for(&job)["pages"], 60);
    assert!(workers.iter().all(|worker| kept(worker) > 0.0));
    // However slow the machine, no request may come before its turn.
    for (turn, arrival) in (0..).zip(arrivals.lock().unwrap().iter()) {
        assert!(*arrival >= started + turn * Duration::from_millis(50), "request {turn} came early");
    }
}

#[test]
fn a_shared_job_keeps_to_its_limits_and_is_resumed_searched_and_deleted() {
    let (nats, site) = (Nats::start(), orchard(85, Duration::from_millis(20)));
    let (spider, _worker) = (nats.spider(&[]), nats.worker());
    let status = spider.run_job(json!({"url": site.url("/"), "max_pages": 9, "max_depth": 2}));
    let job = &status["job"];
    assert_eq!((&status["stop"], &status["pages"]), (&json!("MaxPages"), &json!(9)));
    let resume = |limit: &str, value: u32| {
        spider.ask("crawl_job", json!({"action": "resume", "job": job, limit: value}));
        spider.wait_for(job)["stop"].clone()
    };
    assert_eq!(resume("max_pages", 500), "DepthLimit");
    assert_eq!(spider.all_titles(job), rows(0..21));
    assert_eq!(resume("max_depth", 3), "FrontierEmpty");
    assert_eq!(spider.all_titles(job), rows(0..85));

    let hits = spider.ask("crawl_job", json!({"action": "search", "job": job, "query": "row 77"}));
    assert_eq!(hits["hits"][0]["url"], site.url("/row/77"));
    assert_eq!(spider.ask("crawl_job", json!({"action": "list"}))["jobs"][0]["job"], *job);
    spider.call("crawl_job", json!({"action": "status", "job": "*"})).refused("bad_input");
    spider.act("delete", job);
    assert_eq!(spider.ask("crawl_job", json!({"action": "list"}))["jobs"], json!([]));
    let streams = std::fs::read_dir(nats.folder.path().join("jetstream/$G/streams")).unwrap().flatten();
    assert_eq!(
        sorted(streams.map(|it| it.file_name().into_string().unwrap())),
        ["KV_gleaner_jobs", "KV_gleaner_paces"]
    );
}

#[test]
fn a_pause_stops_every_node_and_loses_nothing() {
    let (nats, site) = (Nats::start(), orchard(150, Duration::from_millis(300)));
    let (spider, worker) = (nats.spider(&[]), nats.worker());
    let job = spider.ask("crawl_job", json!({"action": "start", "url": site.url("/")}))["job"].clone();
    eventually("the worker to take part", || kept(&worker) > 0.0);
    assert_eq!(spider.act("pause", &job)["state"], "paused");
    eventually("the worker to leave", || !worker.metrics().contains(job.as_str().unwrap()));
    spider.act("resume", &job);
    spider.wait_for(&job);
    assert_eq!(spider.all_titles(&job), rows(0..150));
}

#[test]
fn copies_redirects_failures_and_large_pages_come_out_as_on_one_machine() {
    let (nats, site) = (Nats::start(), Site::start());
    site.serve("/start", Response::redirect(&site.named_url("/")));
    site.serve("/", leaf("Home", &["/a", "/moved", "/copy", "/print", "/large", "/gone", "/broken"]));
    site.serve("/a", leaf("A", NO_LINKS)).serve("/moved", Response::redirect("/a"));
    site.serve("/copy", leaf("Home", &["/a", "/moved", "/copy", "/print", "/large", "/gone", "/broken"]));
    site.serve("/print", Response::html(format!("<title>Print</title><link rel=canonical href=/a><p>Print. {PROSE}")));
    site.serve(
        "/large",
        Response::html(format!("<title>Large</title>{}<p>The end.", format!("<p>{PROSE}").repeat(5000))),
    );
    site.serve("/broken", Response::text("").status(500));

    let (shared, _worker) = (nats.spider(&[]), nats.worker());
    for spider in [Spider::start(&[]), shared] {
        let status = spider.run_job(json!({"url": site.url("/start"), "mode": "content"}));
        let results = spider.results(&status["job"], 200_000);
        let pages = Value::from_iter(results.iter().flat_map(|it| it["pages"].as_array().unwrap().clone()));
        assert_eq!(HashSet::from_iter(each(&pages, "title")), HashSet::from(["Home", "A", "Large"].map(String::from)));
        assert!(status["pages"] == 3 && status["failed"] == 2, "{status}");
        assert_eq!(each(&pages, "content").iter().filter(|text| text.ends_with("The end.")).count(), 1);
        assert!(reason(&status, "/copy").contains("same page") && reason(&status, "/broken").contains("500"));
    }
}

#[test]
fn endless_aliases_end_and_limits_on_characters_and_robots_hold_on_every_node() {
    let (nats, site) = (Nats::start(), Site::start());
    let next = |request: &Request| request.query.trim_start_matches("x=").parse().map_or(1, |number: u32| number + 1);
    site.route("/", move |request| {
        let links = format!("<a href=/?x={0}>On</a> <a href=/go?x={0}>Go</a> <a href=/closed>In</a>", next(request));
        Response::html(format!("<link rel=canonical href=/><main><p>{PROSE}</main><nav>{links}</nav>"))
    });
    site.route("/go", move |request| Response::redirect(&format!("/?x={}", next(request))));
    site.serve("/robots.txt", Response::text("User-agent: *\nDisallow: /closed"));
    let start = json!({"action": "start", "url": site.url("/"), "respect_robots": false});
    let job = nats.spider(&["--respect-robots"]).ask("crawl_job", start)["job"].clone();
    let (spider, _worker) = (nats.spider(&[]), nats.worker());
    let status = spider.wait_for(&job);
    assert!(status["stop"] == "FrontierEmpty" && status["pages"] == 1 && site.hits("/closed").is_empty(), "{status}");

    let rows = orchard(1000, Duration::from_millis(20));
    let status = spider.run_job(json!({"url": rows.url("/"), "max_total_chars": 10 * PROSE.len()}));
    assert!(status["stop"] == "CharBudget" && status["pages"].as_u64() >= Some(9), "{status}");
}

#[test]
fn the_command_waits_for_nats_and_goes_on_after_an_interruption() {
    let (mut nats, site) = (Nats::reserve(), orchard(200, Duration::from_millis(200)));
    let (folder, mut command) = (tempfile::tempdir().unwrap(), nats.command());
    command.current_dir(folder.path()).args(["crawl", &site.url("/"), "--jsonl", "pages", "--state-dir", "state"]);
    let (first, worker, hold) = (Process::start(&mut command), nats.worker(), hold_up(&site));
    first.says("cannot be reached");
    nats.run(&["-js"]);
    eventually("the worker to take part", || has_joined(&worker));
    drop(hold);
    eventually("a page", || std::fs::metadata(folder.path().join("pages")).is_ok_and(|file| file.len() > 0));
    signal("-INT", &[first.pid()]);
    assert_eq!(first.wait().code(), Some(1));

    Run::of(&mut command).failed(0, "Going on from");
    let lines = std::fs::read_to_string(folder.path().join("pages")).unwrap();
    let pages = Value::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(sorted(each(&pages, "title")), rows(0..200));
    let mut blocked = nats.command();
    blocked.current_dir(folder.path()).args([
        "crawl",
        "http://unlisted.test/",
        "--out",
        "none",
        "--state-dir",
        "state",
    ]);
    Run::of(&mut blocked).failed(1, "error [blocked]");
}

#[test]
fn a_node_that_is_set_up_wrongly_says_how() {
    Run::of(command().arg("worker")).failed(2, "needs --nats-url");
    Run::of(command().args(["worker", "--nats-url", "http://127.0.0.1"])).failed(2, "nats://");
    let (mut nats, start) = (Nats::reserve(), json!({"action": "start", "url": "http://unlisted.test/"}));
    nats.run(&[]);
    nats.spider(&[]).call("crawl_job", start.clone()).refused("not_configured").says("-js");
    let stranger = Spider::start(&["--nats-url", &nats.url.replace(PASSWORD, "wrong")]);
    stranger.call("crawl_job", start.clone()).says("authorization violation");
    let lone = Nats::start();
    lone.spider(&["--nats-replicas", "3"]).call("crawl_job", start).refused("busy").says("replicas");
}
