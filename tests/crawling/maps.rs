use std::io::Write;
use std::time::Duration;

use flate2::write::GzEncoder;

use super::{NO_LINKS, Spider, each, leaf, orchard, reason};
use crate::harness::{Response, Site, eventually, json};

fn list(kind: &str, item: &str, urls: &[String]) -> String {
    let items = String::from_iter(urls.iter().map(|url| format!("<{item}><loc>{url}</loc></{item}>")));
    format!("<?xml version='1.0'?><{kind} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{items}</{kind}>")
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_seed_comes_first_then_sitemaps_of_every_kind_then_links() {
    let site = Site::start();
    let url = |path| site.url(path);
    let robots =
        format!("\u{feff}User-agent: *\r\nDisallow: /\r\nCrawl-delay: 9\r\n\r\nSITEMAP: {}\r\n", url("/index"));
    let files = ["/index", "/packed", "/plain", "/rss", "/atom"].map(url);
    let plain =
        format!("\u{feff}\r\n{}\r\n\r\n", url("/c")).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    site.serve("/", leaf("Home", &["/link#top", "/a", "/photo.png", "https://elsewhere.example/"]))
        .serve("/robots.txt", Response::text(robots))
        .serve("/index", Response::text(list("sitemapindex", "sitemap", &files)))
        .serve(
            "/packed",
            Response::text(gzipped(list("URLSET", "Url", &[url("/a"), url("/b?x=1&amp;y=2")]).as_bytes())),
        )
        .serve("/plain", Response::text(plain))
        .serve("/rss", Response::text(format!("<rss><channel><item><link>{}</link></item></channel></rss>", url("/d"))))
        .serve("/atom", Response::text("<feed><entry><link href='/e'/><link rel='edit' href='/no'/></entry></feed>"))
        .serve("/llms.txt", Response::text("# Orchard\n\n- [Pears](/f.md): all of them"));

    let map = Spider::start(&[]).ask("map", json!({ "url": url("/"), "max_depth": 1, "max_urls": 7 }));
    let mut found = each(&map["urls"], "url");
    found[1..].sort();
    assert_eq!(found, ["/", "/a", "/b?x=1&y=2", "/c", "/d", "/e", "/f.md"].map(url));
    assert_eq!(each(&map["urls"], "source")[..3], ["crawl", "sitemap", "sitemap"]);
    assert_eq!(map["robots"], json!({ "allowed_for_us": false, "crawl_delay": 9.0 }));
    assert_eq!((&map["truncated"], map["sitemaps"].as_array().unwrap().len()), (&json!(true), 6));
    site.hit("/index");
}

#[test]
fn a_bad_sitemap_is_skipped_with_its_reason_and_gives_what_it_can() {
    let site = Site::start();
    let names = ["/cut", "/bomb", "/huge", "/html", "/missing"];
    let whole = list("urlset", "url", &[site.url("/a"), site.url("/b")]);
    site.serve("/", leaf("Home", NO_LINKS))
        .serve("/a", leaf("A", NO_LINKS))
        .serve("/sitemap.xml", Response::text(list("sitemapindex", "sitemap", &names.map(|name| site.url(name)))))
        .serve("/cut", Response::text(&whole[..whole.len() - 25]))
        .serve("/bomb", Response::text(gzipped(&[b' '; 1 << 20]).repeat(200)))
        .serve("/huge", Response::text("http://a/\n".repeat(100_001)))
        .serve("/html", leaf("Not a sitemap", &["/c"]));

    let map = Spider::start(&[]).ask("map", json!({ "url": site.url("/") }));
    assert_eq!(each(&map["urls"], "url"), [site.url("/"), site.url("/a")]);
    for (name, why) in names.into_iter().zip(["malformed", "50 MiB", "100000 entries", "not a sitemap", "404"]) {
        assert!(reason(&map, name).contains(why), "{map:#}");
    }
}

#[test]
fn an_endless_chain_of_indexes_ends() {
    let site = Site::of("Home");
    site.route("/sitemap.xml", |request| {
        Response::text(list("sitemapindex", "sitemap", &[format!("?{}x", request.query)]))
    });
    assert_eq!(Spider::start(&[]).ask("map", json!({ "url": site.url("/") }))["truncated"], false);
}

#[test]
fn depth_filter_and_cursor_shape_the_list() {
    let (site, spider) = (orchard(85, Duration::ZERO), Spider::start(&[]));
    let count = |arguments| spider.ask("map", arguments)["count"].clone();
    assert_eq!([0, 1].map(|depth| count(json!({ "url": site.url("/"), "max_depth": depth }))), [1, 5]);
    assert_eq!(count(json!({ "url": site.url("/"), "max_depth": 3, "filter": "ROW/8" })), 6);

    let mut arguments = json!({ "url": site.url("/"), "max_depth": 3, "max_tokens": 400 });
    let mut found = Vec::new();
    while {
        let map = spider.ask("map", arguments.clone());
        found.extend(each(&map["urls"], "url"));
        arguments["cursor"] = map["next_cursor"].clone();
        map["truncated"] == true
    } {}
    found[1..].sort_by_key(|url| url.rsplit('/').next().unwrap().parse::<u32>().unwrap());
    assert_eq!(found[1..], Vec::from_iter((1..85).map(|number| site.url(&format!("/row/{number}")))));
    spider.call("map", json!({ "url": site.url("/"), "cursor": "0-1" })).refused("cursor_expired");
    assert_eq!(std::fs::read_dir(spider.state.path()).unwrap().count(), 0, "a map needs no state");
}

#[test]
fn robots_txt_gates_a_map_only_under_the_flag() {
    let site = orchard(21, Duration::ZERO);
    site.serve("/robots.txt", Response::text("User-agent: gleaner\nDisallow: /row/1"));
    let map = Spider::start(&["--respect-robots"]).ask("map", json!({ "url": site.url("/") }));
    assert!(site.log().iter().all(|request| !request.path.starts_with("/row/1")));
    assert!(each(&map["urls"], "url").iter().all(|url| !url.contains("/row/1")));
    assert_eq!(Spider::start(&[]).ask("map", json!({ "url": site.url("/") }))["count"], 21);
}

#[test]
fn progress_rises_while_a_site_stalls_and_a_cancel_ends_the_requests() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/a", "/b"])).serve("/a", Response::never()).serve("/b", Response::never());
    let spider = Spider::start(&[]);
    let pending = spider.begin("map", json!({ "url": site.url("/") }));
    eventually("progress", || spider.progress().len() >= 3 && site.hits("/b").len() == 1);
    pending.cancel();
    eventually("both requests to end", || site.abandoned() == 2);
    assert!(spider.progress().is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn a_map_says_where_it_did_not_look() {
    let (site, spider) = (orchard(85, Duration::ZERO), Spider::start(&[]));
    spider.call("map", json!({ "url": site.url("/") })).says("max_depth");
    let shell = Site::of("<script src=/app.js></script>");
    spider.call("map", json!({ "url": shell.url("/") })).says("runs no scripts");
}

#[test]
fn a_menu_for_visitors_without_scripts_is_followed() {
    let site = Site::of(format!(
        "<p>{}</p><noscript><iframe src=toc.html></iframe></noscript>",
        crate::harness::PROSE.repeat(9)
    ));
    site.serve("/toc.html", leaf("Contents", &["/one"]));
    let map = Spider::start(&[]).ask("map", json!({ "url": site.url("/") }));
    assert_eq!(each(&map["urls"], "url"), ["/", "/toc.html", "/one"].map(|path| site.url(path)));
}

#[test]
fn the_seeds_folder_comes_first() {
    let site = Site::start();
    site.serve("/book/", leaf("Book", &["/a", "/b", "/c", "/book/one"]));
    let reply = Spider::start(&[]).call("map", json!({ "url": site.url("/book/"), "max_urls": 2 }));
    assert_eq!(each(&reply.says("include_paths").record()["urls"], "url"), [site.url("/book/"), site.url("/book/one")]);
}
