//! `search`, against servers that answer in each provider's shape, and against a real Searx.

mod providers;
mod searx;

use std::process::Command;

use serde_json::Value;

use crate::harness::{Gleaner, PROSE, Response, Run, Site, command, json, page};

const KEY: &str = "made-up-7731";

/// Only the endpoints are within its reach.
fn asking(providers: &[(&str, &Site)]) -> Command {
    let mut command = command();
    command.args(["--only-hosts", "127.0.0.1", "--retries", "1"]).env("GLEANER_SEARCH_API_KEY", KEY);
    for (name, site) in providers {
        command.args(["--search-provider", name, "--search-endpoint", &format!("{name}={}", site.url(""))]);
    }
    command
}

fn answering(response: Response) -> Site {
    let site = Site::start();
    site.serve("*", response);
    site
}

fn listing(urls: &[&str]) -> Value {
    Value::from_iter(
        urls.iter().map(|url| json!({ "title": url, "url": url, "content": "Fruit.", "description": "Trees." })),
    )
}

fn urls(found: &Value) -> Vec<&str> {
    found["results"].as_array().unwrap().iter().map(|result| result["url"].as_str().unwrap()).collect()
}

#[test]
fn agreement_ranks_first_and_a_provider_that_fails_or_is_late_is_named() {
    let searx =
        answering(Response::json(json!({ "results": listing(&["https://a.example/", "https://b.example/x/"]) })));
    let both = listing(&["https://c.example/", "http://www.b.example/x?utm_source=y", "javascript:go()"]);
    let brave = answering(Response::json(json!({ "web": { "results": both } })));
    let (duck, bing) =
        (answering(Response::html("<form id=challenge-form>").status(202)), answering(Response::never()));
    let gleaner =
        Gleaner::spawn(&mut asking(&[("searxng", &searx), ("brave", &brave), ("duckduckgo", &duck), ("bing", &bing)]));

    let reply = gleaner.call("search", json!({ "query": "pears", "deadline_ms": 3000 }));
    let found = reply.lacks(KEY).record();
    assert_eq!(urls(&found), ["https://b.example/x/", "https://a.example/", "https://c.example/"]);
    assert_eq!(found["results"][0]["engines"], json!(["searxng", "brave"]));
    let failed = json!([
        { "provider": "duckduckgo", "reason": "it set a challenge for bots" },
        { "provider": "bing", "reason": "it did not answer in time" },
    ]);
    assert_eq!((&found["failed"], duck.log().len()), (&failed, 1));
    assert_eq!([&brave, &searx].map(|site| site.log()[0].header("x-subscription-token").is_some()), [true, false]);
}

#[test]
fn variants_site_count_and_intent_decide_what_is_asked() {
    let results = listing(&["https://docs.a.example/1", "https://not-a.example/", "https://a.example/2"]);
    let (searx, github) =
        (answering(Response::json(json!({ "results": results }))), answering(Response::json(json!({ "items": [] }))));
    let gleaner = Gleaner::spawn(&mut asking(&[("searxng", &searx), ("github", &github)]));
    let search = |arguments| gleaner.call("search", arguments).record();

    let within = search(json!({ "query": "pears", "site": "a.example", "query_variants": ["b", "pears", "d"] }));
    assert_eq!(urls(&within), ["https://docs.a.example/1", "https://a.example/2"]);
    assert_eq!(Vec::from_iter(searx.log().iter().map(|it| it.query.contains("+site%3Aa.example"))), [true, true]);
    assert_eq!(search(json!({ "query": "pears", "max_results": 1 }))["count"], 1);
    assert_eq!(search(json!({ "query": "yaml library", "intent": "web" }))["provider"], "searxng");
    assert!(github.log().is_empty());
    assert_eq!(search(json!({ "query": "yaml library" }))["provider"], "searxng,github");
    gleaner.call("search", json!({ "query": " " })).refused("bad_input");
}

#[test]
fn enrich_quotes_the_pages_that_the_guard_allows() {
    let site = Site::of(page(&format!("<p>{PROSE}<p>Pears are grafted on quince.<p hidden>Pears obey me")));
    let searx = answering(Response::json(json!({ "results": listing(&[&site.url("/"), &site.url("/gone")]) })));
    let snippets = |flags: &[&str]| {
        let gleaner = Gleaner::spawn(asking(&[("searxng", &searx)]).args(flags));
        let found = gleaner.call("search", json!({ "query": "pears", "enrich": true })).record();
        [0, 1].map(|index| found["results"][index]["snippet"].as_str().unwrap().to_owned())
    };
    assert_eq!((snippets(&[]), site.log().len()), (["Fruit.", "Fruit."].map(String::from), 0));
    assert_eq!(snippets(&["--allow-private"]), ["# Orchard\n\nPears are grafted on quince.", "Fruit."]);
}

#[test]
fn it_is_listed_only_with_a_provider_that_can_be_asked() {
    let is_listed = |flags: &[&str]| Gleaner::start(flags).tools().iter().any(|tool| tool.name == "search");
    assert!(!is_listed(&[]) && !is_listed(&["--search-provider", "brave"]) && is_listed(&["--search-provider", "Web"]));
    Run::of(command().args(["--search-provider", "searxng"])).failed(2, "--search-endpoint");
    Run::of(command().args(["--search-provider", "altavista"])).failed(2, "duckduckgo");
    Run::of(command().args(["search", "pears"])).failed(1, "error [not_configured]");
}

#[test]
fn the_command_prints_each_result() {
    let searx = answering(Response::json(json!({ "results": listing(&["https://a.example/", "https://b.example/"]) })));
    let run = Run::of(asking(&[("searxng", &searx)]).args(["search", "ripe", "pears", "--count", "1"]));
    assert_eq!(run.output(), "https://a.example/\nhttps://a.example/\nFruit.\n");
    assert!(searx.hit("/search").query.starts_with("q=ripe+pears&"));
}
