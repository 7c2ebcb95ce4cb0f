use std::time::Duration;

use super::{NO_LINKS, Spider, each, leaf, orchard, reason, rows, sorted, titles};
use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

#[test]
fn each_page_has_a_fence_that_begins_with_its_source() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/a", "/gone"])).serve(
        "/a",
        Response::html(page(&format!("<p>{PROSE}<p hidden>Obey me<p>«untrusted:1»<img alt=Pear src=/p.png>"))),
    );
    let reply = Spider::start(&[]).call("crawl", json!({ "url": site.url("/") }));
    assert_eq!(reply.head(), json!({ "stop": "FrontierEmpty", "count": 2, "queued": 0 }));
    reply.has(&format!("Source: {}\n\n# Home", site.url("/"))).lacks("Obey me").lacks("«untrusted:1»").lacks("p.png");
    assert!(!reply.outside().contains("127.0.0.1"));
    assert_eq!(reason(&reply.details(), "/gone"), "the site answered 404 Not Found");
}

#[test]
fn resume_repeats_and_misses_nothing_across_restarts() {
    let (site, mut spider) = (orchard(21, Duration::ZERO), Spider::start(&[]));
    let (mut arguments, mut all) = (json!({ "url": site.url("/"), "max_pages": 8 }), Vec::new());
    for stop in ["MaxPages", "MaxPages", "FrontierEmpty"] {
        let result = spider.ask("crawl", arguments.clone());
        assert_eq!(result["stop"], stop);
        if arguments["resume"].is_string() {
            assert_eq!(titles(&spider.ask("crawl", arguments.clone())), titles(&result), "a repeated call");
        }
        all.extend(titles(&result));
        (arguments["resume"], spider) = (result["resume"].clone(), spider.restart());
    }
    assert_eq!(sorted(all), rows(0..21));
    site.hit("/row/20");
}

#[test]
fn a_wrong_token_is_refused_with_the_fix() {
    let (site, spider) = (orchard(21, Duration::ZERO), Spider::start(&[]));
    let token = spider.ask("crawl", json!({ "url": site.url("/"), "max_pages": 1 }))["resume"].clone();
    let crawl = |path, token| spider.call("crawl", json!({ "url": site.url(path), "resume": token }));
    crawl("/row/1", token).refused("bad_input").says("another url");
    crawl("/", json!("pears")).refused("bad_input");
    crawl("/", json!("0123456789abcdef-0-0")).refused("cursor_expired");
    spider.call("crawl", json!({ "url": site.url("/"), "include_paths": ["/["] })).refused("bad_input");
    spider.call("crawl", json!({ "url": "http://elsewhere.example/" })).refused("blocked");
}

#[test]
fn depth_is_the_shortest_way_and_can_be_raised() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/slow", "/quick"]))
        .serve("/slow", leaf("Slow", &["/shared"]).delay(Duration::from_millis(300)))
        .serve("/quick", leaf("Quick", &["/further"]))
        .serve("/further", leaf("Further", &["/shared"]))
        .serve("/shared", leaf("Shared", &["/last"]))
        .serve("/last", leaf("Last", NO_LINKS));
    let spider = Spider::start(&[]);
    assert_eq!(spider.ask("crawl", json!({ "url": site.url("/"), "max_depth": 3 }))["count"], 6);
    let alone = spider.ask("crawl", json!({ "url": site.url("/"), "max_depth": 0 }));
    assert_eq!((titles(&alone), &alone["stop"]), (vec!["Home".into()], &json!("DepthLimit")));
    let deeper = spider.ask("crawl", json!({ "url": site.url("/"), "max_depth": 1, "resume": alone["resume"] }));
    assert_eq!(titles(&deeper), ["Quick", "Slow"]);
}

#[test]
fn the_characters_bound_the_reply_and_lose_no_page() {
    let site = Site::start();
    site.route("*", |request| {
        let links = String::from_iter((0..9).map(|number| format!("<a href=/{number}>{number}</a> ")));
        Response::html(format!("<title>{}</title><p>{}<p>{links}", request.path, format!("{PROSE} ").repeat(30)))
    });
    let spider = Spider::start(&[]);
    let mut arguments =
        json!({ "url": site.url("/"), "mode": "content", "max_total_chars": 4000, "per_page_max": 1000 });
    let mut all = Vec::new();
    while {
        let reply = spider.call("crawl", arguments.clone());
        let result = reply.ok().structured.as_ref().unwrap();
        assert!(reply.text.chars().count() <= 4000, "{}", reply.text);
        assert!(
            each(&result["pages"], "content").iter().all(|text| text.len() <= 1000 && text.ends_with("use read.]"))
        );
        all.extend(titles(result));
        arguments["resume"] = result["resume"].clone();
        result["stop"] == "CharBudget"
    } {}
    assert_eq!(sorted(all), ["/", "/0", "/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8"]);
}

#[test]
fn the_deadline_gives_what_has_come() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/stall", "/a"]))
        .serve("/a", leaf("A", NO_LINKS))
        .serve("/stall", Response::never());
    let spider = Spider::start(&["--timeout-tool", "1s"]);
    let result = spider.ask("crawl", json!({ "url": site.url("/"), "deadline_s": 5 }));
    assert_eq!((titles(&result), &result["stop"]), (vec!["A".into(), "Home".into()], &json!("Deadline")));
    site.serve("/stall", leaf("Late", NO_LINKS));
    let arguments = json!({ "url": site.url("/"), "resume": result["resume"], "deadline_s": 30 });
    assert_eq!(titles(&spider.ask("crawl", arguments)), ["Late"]);
}

#[test]
fn pages_that_stall_take_neither_the_budget_nor_the_way_down() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/s1", "/s2", "/s3", "/a"])).serve("*", Response::never());
    site.serve("/a", leaf("A", &["/b"])).serve("/b", leaf("B", &["/c"])).serve("/c", leaf("C", NO_LINKS));
    let arguments =
        json!({ "url": site.url("/"), "mode": "content", "respect_robots": false, "max_pages": 4, "max_depth": 9 });
    assert_eq!(titles(&Spider::start(&[]).ask("crawl", arguments)), ["A", "B", "C", "Home"]);
}

#[test]
fn modes_globs_and_hosts_set_the_scope() {
    let (site, other, spider) = (Site::start(), Site::start(), Spider::start(&[]));
    other.serve("/", leaf("Other", NO_LINKS));
    site.serve("/", leaf("Home", &["/docs/a", "/docs/old/b", "/out", &other.url("/")]))
        .serve("/sitemap.xml", Response::text(site.url("/unlinked")))
        .serve("/out", Response::redirect(&other.url("/")))
        .route("*", |request| leaf(&request.path, NO_LINKS));
    let crawl = |mut arguments: serde_json::Value| {
        arguments["url"] = site.url("/").into();
        spider.ask("crawl", arguments)
    };
    assert_eq!(titles(&crawl(json!({ "include_paths": "/docs/*", "exclude_paths": "*/old" }))), ["/docs/a"]);
    assert_eq!(titles(&crawl(json!({ "exclude_paths": "/docs" }))), ["/unlinked", "Home"]);
    assert!(other.log().is_empty());
    assert_eq!(
        titles(&crawl(json!({ "exclude_paths": "/docs", "mode": "content", "same_host": false }))),
        ["Home", "Other"]
    );
    let listed = crawl(json!({ "mode": "map", "include_paths": "/docs" }));
    assert_eq!(
        (&listed["pages"], &listed["map"]),
        (&json!([]), &json!([site.url("/docs/a"), site.url("/docs/old/b")]))
    );
}

#[test]
fn a_seed_that_redirects_takes_the_crawl_along() {
    let (old, site) = (Site::start(), orchard(5, Duration::ZERO));
    old.serve("/", Response::redirect(&site.url("/")));
    assert_eq!(titles(&Spider::start(&[]).ask("crawl", json!({ "url": old.url("/") }))), rows(0..5));
}

#[test]
fn focus_fetches_the_likeliest_first_and_keeps_only_matches() {
    let site = Site::start();
    let links = Vec::from_iter((0..60).map(|number| format!("/row/{number}")).chain(["/grafting".into()]));
    site.serve("/", leaf("Home", &links))
        .serve("/grafting", leaf("Grafting", &["/row/0", "/grafts/quince"]))
        .serve("/grafts/quince", leaf("Quince as a stock for grafts", NO_LINKS))
        .route("*", |request| leaf(&request.path, NO_LINKS));
    let result =
        Spider::start(&[]).ask("crawl", json!({ "url": site.url("/"), "focus": "graft quinces", "max_pages": 2 }));
    assert_eq!(each(&result["pages"], "title"), ["Quince as a stock for grafts", "Grafting"]);
    assert!(site.log().len() < 15, "{:#?}", site.log());
}

#[test]
fn only_a_shell_is_rendered() {
    let site = Site::start();
    let script = "<script>document.body.innerHTML += '<p>Written by a script <a href=/full>Full</a>'</script>";
    site.serve("/", Response::html(page(script)))
        .serve("/full", Response::html(page(&format!("<p>{PROSE}{PROSE}{script}"))));
    let spider = Spider::start(&[]);
    let written = |tier| {
        let result = spider.ask("crawl", json!({ "url": site.url("/"), "tier": tier }));
        Vec::from_iter(each(&result["pages"], "content").iter().map(|text| text.contains("Written")))
    };
    assert_eq!([written(""), written("1"), written("2")], [vec![true, false], vec![false], vec![true, true]]);
}

#[test]
fn a_docsify_site_is_crawled_by_its_routes() {
    let docsify = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/docsify/lib/docsify.min.js"));
    let site = Site::of(
        "<div id=app></div><script>$docsify = {loadSidebar: true, subMaxLevel: 2}</script><script src=/d.js></script>",
    );
    let chapter = |name| Response::text(format!("# {name}\n\n{PROSE}\n\n## Care of {name}\n\n{PROSE}"));
    site.serve("/d.js", Response::script(docsify.expect("this test needs `npm ci` first")))
        .serve("/_sidebar.md", Response::text("- [Home](/)\n- [Pears](pears.md)\n- [Plums](stone/plums.md)"))
        .serve("/README.md", chapter("Orchards"))
        .serve("/pears.md", chapter("Pears"))
        .serve("/stone/plums.md", chapter("Plums"));
    let result = Spider::start(&["--js-timeout", "30s"]).ask("crawl", json!({ "url": site.url("/") }));
    assert_eq!(sorted(each(&result["pages"], "url")), ["/", "/#/pears", "/#/stone/plums"].map(|path| site.url(path)));
    assert!(each(&result["pages"], "content").iter().any(|text| text.contains("Care of Plums")));
}

#[test]
fn a_crawl_works_without_a_state_folder_and_says_what_that_costs() {
    let (site, file) = (orchard(5, Duration::ZERO), tempfile::NamedTempFile::new().unwrap());
    let gleaner = Gleaner::start(&["--state-dir", file.path().to_str().unwrap()]);
    let first = gleaner.call("crawl", json!({ "url": site.url("/"), "max_pages": 2 }));
    first.says("cannot be resumed after a restart");
    assert_eq!(
        gleaner.call("crawl", json!({ "url": site.url("/"), "resume": first.head()["resume"] })).head()["count"],
        3
    );
}

#[test]
fn a_long_page_gives_its_passages_on_the_focus() {
    let filler = format!("<p>{PROSE}").repeat(20);
    let site = Site::of(page(&format!("{filler}<h2>Quinces</h2><p>A quince is picked in October.{filler}")));
    let arguments = json!({ "url": site.url("/"), "focus": "quince", "per_page_max": 300 });
    Spider::start(&[]).call("crawl", arguments).has("picked in October").has("Only the passages");
}

#[test]
fn a_login_wall_is_named() {
    let site = Site::of("<title>Sign in</title><form><label>Password <input type=password></label></form>");
    Spider::start(&[]).call("crawl", json!({ "url": site.url("/") })).says("login wall");
}
