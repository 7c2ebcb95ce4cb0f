//! Parts of a server die while it is under load.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::Fleet;
use crate::crawling::orchard;
use crate::harness::{Gleaner, PROSE, Reply, Response, Site, eventually, json, page};

/// The kinds of call that make up the load.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    Read,
    Render,
    Session,
    Crawl,
    Survey,
}

const ALL: [Work; 5] = [Work::Read, Work::Render, Work::Session, Work::Crawl, Work::Survey];

/// Each actor but Chrome's and the extensions', with the calls that it has a part in.
const ACTORS: [(&str, &[Work]); 10] = [
    ("fetcher", &ALL),
    ("host_limiter", &ALL),
    ("renderer_pool", &[Work::Render]),
    ("renderer", &[Work::Render]),
    ("sessions", &[Work::Session]),
    ("session", &[Work::Session]),
    ("crawls", &[Work::Crawl]),
    ("crawler", &[Work::Crawl]),
    ("store", &[Work::Crawl]),
    ("routes", &[Work::Survey]),
];

#[derive(Default)]
struct Load {
    is_over: AtomicBool,
    /// By kind of work.
    successes: [AtomicUsize; ALL.len()],
    failures: Mutex<Vec<Work>>,
}

/// Ends the load, also when an assertion fails.
struct Ending<'a>(&'a Load);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.is_over.store(true, SeqCst);
    }
}

impl Load {
    /// Every reply is right, or says that it is not.
    fn keep_up(&self, work: Work, agent: &Gleaner, site: &Site) {
        for number in (0..).take_while(|_| !self.is_over.load(SeqCst)) {
            let (url, session) = (site.url(&format!("/{work:?}?{number}")), number.to_string());
            let reply: Reply = match work {
                Work::Read | Work::Render => agent.read_full(&url),
                Work::Session => agent.read(json!({"url": url, "session": session})),
                Work::Crawl => agent.call("crawl", json!({"url": url, "max_depth": 0})),
                Work::Survey => agent.call("site_tools", json!({"url": url, "refresh": true})),
            };
            if work == Work::Session {
                agent.call("session", json!({"action": "close", "session": session}));
            }
            let wanted = if work == Work::Survey { r#""tools":"#.into() } else { format!("Lot {number}.") };
            if reply.text.contains(&wanted) {
                self.successes[work as usize].fetch_add(1, SeqCst);
            } else {
                assert!(reply.text.starts_with("error [") || reply.text.contains("the page's scripts"), "{reply:?}");
                self.failures.lock().unwrap().push(work);
            }
        }
    }

    /// Waits until every kind of call has worked since now, and gives what has failed since the last time.
    fn recover(&self) -> Vec<Work> {
        for successes in &self.successes {
            let before = successes.load(SeqCst);
            eventually("calls to succeed", || successes.load(SeqCst) > before + 2);
        }
        std::mem::take(&mut self.failures.lock().unwrap())
    }
}

/// Does `harm` under load, and then sees that the server gives back all that it held.
fn under_load(harm: impl FnOnce(&Fleet, &Load)) {
    let flags = ["--tools", "standard,sites", "--js-prewarm", "0", "--js-timeout", "30s"];
    let (fleet, site, load) = (Fleet::start(&flags), Site::start(), Load::default());
    site.route("*", |request| {
        let text = format!("Lot {}. {PROSE}", request.query);
        let script = format!("<p id=out></p><script>out.textContent = 'Lot ' + {} + '.'</script>", request.query);
        match request.path.as_str() {
            "/robots.txt" => Response::text(""),
            "/Render" => Response::html(page(&script)),
            _ => Response::html(page(&text)),
        }
        // Or the pool of connections would hide a leak.
        .header("Connection", "close")
    });
    let fixed_costs = |agent: Gleaner| {
        agent.call("crawl", json!({"url": site.url("/?0")})).ok();
        agent.read_full(&site.url("/Render?0")).ok();
        agent.call("site_tools", json!({"url": site.url("/?0")})).ok();
    };
    fixed_costs(fleet.agent("blue"));
    let at_rest = || {
        fleet.comes_to("gleaner_http_connections", 1);
        fleet.comes_to("gleaner_worker_processes", 0);
        fleet.metric("process_open_fds", &[])
    };
    let descriptors = at_rest();
    std::thread::scope(|scope| {
        let (_ending, load, site) = (Ending(&load), &load, &site);
        for (work, agent) in ALL.into_iter().zip(["red", "blue", "red"].into_iter().flat_map(|it| fleet.agents(it))) {
            scope.spawn(move || load.keep_up(work, &agent, site));
        }
        assert_eq!(load.recover(), []);
        harm(&fleet, load);
    });
    ["gleaner_calls_in_flight", "gleaner_renderers"].into_iter().for_each(|held| fleet.comes_to(held, 0));
    eventually("its descriptors to be closed", || at_rest() <= descriptors);
}

#[test]
fn each_actor_panics_in_turn_and_only_its_calls_fail() {
    under_load(|fleet, load| {
        for (actor, part) in ACTORS {
            let restarts = || fleet.metric("gleaner_actor_restarts_total", &[&format!("actor=\"{actor}\"")]);
            let before = restarts();
            std::fs::write(fleet.folder.path().join(actor), "").unwrap();
            eventually(&format!("the {actor} to be restarted"), || restarts() > before);
            let failures = load.recover();
            assert!(failures.iter().all(|work| part.contains(work)), "the {actor} took {failures:?} with it");
        }
    });
}

#[test]
fn tabs_in_chrome_outlive_a_panic_of_its_actor() {
    let fleet = Fleet::start(&["--tools", "browser", "--launch", "--headless", "--js-timeout", "30s"]);
    let (agent, site) = (fleet.agent("red"), Site::of(page("<button>Pick pears</button>")));
    let open = |session| agent.call("browser_navigate", json!({"url": site.url("/"), "session": session}));
    open("before").ok();
    std::fs::write(fleet.folder.path().join("chrome"), "").unwrap();
    open("after").ok();
    assert_eq!(fleet.metric("gleaner_actor_restarts_total", &[r#"actor="chrome""#]), 1.0);
    for session in ["before", "after"] {
        agent.call("browser_snapshot", json!({"session": session})).has("Pick pears");
    }
}

#[test]
fn killed_workers_fail_only_renders() {
    under_load(|fleet, load| {
        let kill =
            |worker: &u32| std::process::Command::new("sh").args(["-c", "kill -KILL $0", &worker.to_string()]).output();
        eventually("ten restarts", || {
            std::thread::sleep(Duration::from_millis(100));
            eventually("a worker to kill", || fleet.workers().first().is_some_and(|it| kill(it).is_ok()));
            fleet.metric("gleaner_actor_restarts_total", &[r#"actor="renderer""#]) >= 10.0
        });
        assert!(load.recover().iter().all(|&work| work == Work::Render));
    });
}

#[test]
fn a_background_job_goes_on_after_its_crawler_has_crashed() {
    let (fleet, rows) = (Fleet::start(&[]), orchard(200, Duration::from_millis(50)));
    let agent = fleet.agent("red");
    std::fs::write(fleet.folder.path().join("crawler"), "").unwrap();
    let job = agent.call("crawl_job", json!({"action": "start", "url": rows.url("/")})).record()["job"].clone();
    let status = || agent.call("crawl_job", json!({"action": "status", "job": job})).record();
    eventually("the job to be done", || status()["state"] == "done");
    assert_eq!(status()["pages"], 200);
    assert_eq!(fleet.metric("gleaner_actor_restarts_total", &[]), 1.0);
}
