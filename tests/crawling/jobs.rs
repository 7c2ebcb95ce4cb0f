use std::fs;
use std::time::Duration;

use serde_json::Value;

use super::{NO_LINKS, Spider, each, leaf, orchard, reason, rows, serve, sorted, titles};
use crate::harness::{PROSE, Response, Site, eventually, json};

const FILE: &str = "state.sqlite";

impl Spider {
    #[track_caller]
    pub(super) fn act(&self, action: &str, job: &Value) -> Value {
        self.ask("crawl_job", json!({ "action": action, "job": job }))
    }

    /// Each reply of `results`.
    pub(super) fn results(&self, job: &Value, max_tokens: usize) -> Vec<Value> {
        let ask = |cursor: &Value| {
            self.ask(
                "crawl_job",
                json!({ "action": "results", "job": job, "cursor": cursor, "max_tokens": max_tokens }),
            )
        };
        std::iter::successors(Some(ask(&Value::Null)), |last| last.get("next_cursor").map(ask)).collect()
    }

    pub(super) fn all_titles(&self, job: &Value) -> Vec<String> {
        sorted(self.results(job, 2000).iter().flat_map(titles))
    }
}

#[test]
fn a_job_stops_at_its_limit_and_goes_on_with_a_greater_one() {
    let (site, spider) = (orchard(85, Duration::ZERO), Spider::start(&[]));
    let status = spider.run_job(json!({ "url": site.url("/"), "max_pages": 30 }));
    assert_eq!([&status["state"], &status["pages"], &status["stop"]], [&json!("done"), &json!(30), &json!("MaxPages")]);
    let job = &status["job"];
    spider.ask("crawl_job", json!({ "action": "resume", "job": job, "max_pages": 500 }));
    assert_eq!(spider.wait_for(job)["queued"], 0);
    assert_eq!(spider.all_titles(job), rows(0..85));

    assert_eq!(spider.act("list", &Value::Null)["jobs"][0]["job"], *job);
    spider
        .call("crawl_job", json!({ "action": "status", "job": "pears" }))
        .refused("bad_input")
        .says(job.as_str().unwrap());
    assert_eq!(spider.act("delete", job)["state"], "deleted");
    assert_eq!(spider.act("list", &Value::Null)["jobs"], json!([]));
}

#[test]
fn a_lower_depth_holds_for_what_is_queued_and_a_failed_sitemap_is_tried_again() {
    let (site, spider) = (Site::start(), Spider::start(&[]));
    site.serve("/", leaf("Home", &["/a"])).serve("/a", leaf("A", &["/b"])).serve("/b", leaf("B", NO_LINKS));
    site.serve("/robots.txt", Response::text(format!("Sitemap: {}", site.url("/list.txt"))));
    site.serve("/list.txt", Response::text("").status(500)).serve("/c", leaf("C", NO_LINKS));
    let job = &spider.run_job(json!({ "url": site.url("/"), "max_pages": 2 }))["job"];
    site.serve("/list.txt", Response::text(site.url("/c")));
    for (max_depth, expected) in [(1, &["A", "C", "Home"][..]), (2, &["A", "B", "C", "Home"])] {
        spider.ask("crawl_job", json!({ "action": "resume", "job": job, "max_pages": 9, "max_depth": max_depth }));
        spider.wait_for(job);
        assert_eq!(spider.all_titles(job), expected);
    }
}

#[test]
fn the_least_budget_still_gives_every_address() {
    let (site, spider) = (orchard(3, Duration::ZERO), Spider::start(&[]));
    let job = &spider.run_job(json!({ "url": site.url("/"), "mode": "map" }))["job"];
    assert_eq!(spider.results(job, 1).iter().flat_map(|reply| reply["map"].as_array().unwrap()).count(), 3);
}

#[test]
fn a_list_is_read_without_following_links() {
    let (site, spider) = (orchard(21, Duration::ZERO), Spider::start(&[]));
    let urls = ["/row/1", "/row/1#again", "/row/2", "/row/99"].map(|path| site.url(path));
    let status = spider.run_job(json!({ "urls": urls }));
    assert_eq!((spider.all_titles(&status["job"]), &status["failed"]), (rows(1..3), &json!(1)));
    assert!(reason(&status, "/row/99").contains("404"));
    spider.call("crawl_job", json!({ "action": "start", "urls": ["ftp://a/"] })).refused("bad_input").says("urls[0]");
    spider.call("crawl_job", json!({ "action": "start" })).refused("bad_input");
}

#[test]
fn a_long_page_comes_in_parts_that_are_together_the_whole() {
    let paragraphs = String::from_iter((0..60).map(|number| format!("<p>Tree {number}. {PROSE}")));
    let (site, spider) = (Site::of(format!("<h1>Trees</h1>{paragraphs}")), Spider::start(&[]));
    let job = &spider.run_job(json!({ "url": site.url("/") }))["job"];
    let parts = |max_tokens| {
        Vec::from_iter(spider.results(job, max_tokens).iter().flat_map(|it| each(&it["pages"], "content")))
    };
    assert!(parts(500).len() > 5);
    assert_eq!(parts(500).join("\n\n"), parts(50_000).concat());
}

#[test]
fn search_finds_the_passage_with_its_headings_in_any_script() {
    let site = Site::start();
    let manual =
        format!("<h1>Manual</h1><h2>Pests</h2><p>{PROSE}<h3>Moths</h3><p>Hang pheromone traps in May. {PROSE}");
    site.serve("/", leaf("Home", &["/manual", "/ja"])).serve("/manual", Response::html(manual)).serve(
        "/ja",
        Response::html(format!("<meta charset=utf-8><h1>果樹園</h1><p>{}", "梨の収穫は九月に始まります。".repeat(9))),
    );
    let spider = Spider::start(&[]);
    let job = &spider.run_job(json!({ "url": site.url("/") }))["job"];
    let search = |query| spider.call("crawl_job", json!({ "action": "search", "job": job, "query": query }));
    let hit = &search("how is a \"moth\" trapped? (NEAR -x*)").record()["hits"][0];
    assert_eq!((&hit["url"], &hit["heading_path"]), (&json!(site.url("/manual")), &json!("Manual > Pests > Moths")));
    assert!(hit["snippet"].as_str().unwrap().starts_with("Hang pheromone traps"));
    assert_eq!(search("収穫").record()["hits"][0]["url"], site.url("/ja"));
    search("submarine").says("None of the job's 3 pages");
    search("?!").refused("bad_input");
}

#[test]
fn pause_and_cancel_end_the_requests_and_the_metrics() {
    let (site, spider) = (Site::start(), Spider::start(&["--metrics-listen", "127.0.0.1:0"]));
    site.serve("/", leaf("Home", &["/stall"])).serve("/stall", Response::never());
    let job = &spider.ask("crawl_job", json!({ "action": "start", "url": site.url("/") }))["job"];
    let label = format!("crawl={job}");
    for (round, action, state) in [(1, "pause", "paused"), (2, "cancel", "cancelled")] {
        eventually("the request", || site.hits("/stall").len() == round);
        assert_eq!(spider.metric("gleaner_crawl_frontier", &[&label]), 1.0);
        assert_eq!(spider.act(action, job)["state"], state);
        eventually("its end", || site.abandoned() == round && !spider.metrics().contains(&label));
        assert_eq!(spider.call("crawl_job", json!({ "action": "resume", "job": job })).is_error, action == "cancel");
    }
    assert_eq!(spider.metric("gleaner_crawl_pages_total", &["outcome=\"kept\""]), 1.0);
}

#[test]
fn a_killed_servers_job_is_paused_and_another_process_finishes_it() {
    let (site, spider) = (orchard(300, Duration::from_millis(20)), Spider::start(&[]));
    site.serve("/row/250", Response::never());
    let job = &spider.ask("crawl_job", json!({ "action": "start", "url": site.url("/") }))["job"];
    let neighbour = serve(spider.state.path(), &[]);
    let state = || neighbour.call("crawl_job", json!({ "action": "status", "job": job })).record()["state"].clone();
    eventually("some pages", || site.log().len() > 100);
    assert_eq!(state(), "running");
    spider.kill();
    eventually("the job to be free", || state() == "paused");

    site.serve("/row/250", leaf("Row 250", NO_LINKS));
    let spider = Spider { gleaner: neighbour, state: spider.state };
    spider.act("resume", job);
    assert_eq!(spider.wait_for(job)["state"], "done");
    assert_eq!(spider.all_titles(job), rows(0..300));
}

#[test]
fn after_a_clean_exit_the_file_alone_is_a_whole_backup() {
    let (site, spider) = (orchard(5, Duration::ZERO), Spider::start(&[]));
    let job = &spider.run_job(json!({ "url": site.url("/") }))["job"];
    spider.hang_up();
    spider.gleaner.wait();
    assert_eq!(with_file(&fs::read(spider.state.path().join(FILE)).unwrap()).all_titles(job), rows(0..5));
}

fn fixture() -> Vec<u8> {
    fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-v1.sqlite")).unwrap()
}

fn with_file(bytes: &[u8]) -> Spider {
    let spider = Spider::start(&[]);
    fs::write(spider.state.path().join(FILE), bytes).unwrap();
    spider
}

#[test]
fn a_version_1_file_opens_whole() {
    let spider = with_file(&fixture());
    let listed = &spider.act("list", &Value::Null)["jobs"][0];
    let job = &listed["job"];
    assert_eq!([&listed["state"], &listed["pages"], &listed["queued"]], [&json!("done"), &json!(3), &json!(1)]);
    assert_eq!(spider.all_titles(job), ["Orchard", "Pears", "Plums"]);
    let hits = spider.ask("crawl_job", json!({ "action": "search", "job": job, "query": "grafting" }));
    assert_eq!(hits["hits"][0]["heading_path"], "Pears > Stocks");
    // What was queued is leased, and then refused by --only-hosts.
    spider.ask("crawl_job", json!({ "action": "resume", "job": job, "max_pages": 9 }));
    assert!(reason(&spider.wait_for(job), "/quinces").contains("--only-hosts"));
}

#[test]
fn a_newer_or_damaged_file_is_refused_with_its_path_and_left_untouched() {
    let edited = |at: usize, bytes: &[u8]| {
        let mut file = fixture();
        file[at..][..bytes.len()].copy_from_slice(bytes);
        file
    };
    for (bytes, cause) in [
        (edited(63, &[99]), "has version 99"),
        (edited(68, b"else"), "belongs to another program"),
        (edited(3 * 4096, &[0xee; 4096]), "is damaged"),
        (fixture()[..5000].to_vec(), "is damaged"),
        (PROSE.into(), "is damaged"),
    ] {
        let spider = with_file(&bytes);
        let path = spider.state.path().join(FILE);
        let reply = spider.call("crawl_job", json!({ "action": "start", "url": "http://127.0.0.1:1/" }));
        reply.refused("not_configured").says(&format!("{} {cause}", path.display()));
        drop(spider.gleaner);
        assert!(fs::read(path).unwrap() == bytes, "the file that {cause} has changed");
    }
}

#[test]
fn search_gives_a_shared_passage_once_and_tells_of_unread_addresses() {
    let (site, spider) = (Site::start(), Spider::start(&[]));
    let urls = Vec::from_iter((0..6).map(|number| site.url(&format!("/{number}"))));
    for number in 0..6 {
        let passage = if number == 3 { "The quince is a hard fruit, and is picked late." } else { "Quince, quince." };
        let html = format!("<h1>Row {number}</h1><p>{}<h2>Notes</h2><p>{passage}", PROSE.repeat(9));
        site.serve(&format!("/{number}"), Response::html(html));
    }
    let search = |status: Value| {
        spider.call("crawl_job", json!({ "action": "search", "job": status["job"], "query": "quince", "count": 2 }))
    };
    search(spider.run_job(json!({ "urls": urls }))).has("Quince, quince").has("picked late").lacks("unread");
    search(spider.run_job(json!({ "urls": urls, "max_pages": 2 }))).says("at max_pages with 4 addresses unread");
}
