//! Debian's Searx, whose one engine is a site of ours.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use super::{answering, listing, urls};
use crate::harness::{Gleaner, Response, eventually, json};

struct Searx(Child);

impl Drop for Searx {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_real_searx_answers_pages_and_tells_of_its_failed_engine() {
    let engine = answering(Response::json(listing(&["https://a.example/", "https://b.example/"])));
    let (address, folder) =
        (TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap(), tempfile::tempdir().unwrap());
    // JSON is YAML.
    let settings = json!({
        "general": { "debug": false, "instance_name": "test" },
        "brand": {},
        "search": { "safe_search": 0, "autocomplete": "", "ban_time_on_fail": 0, "max_ban_time_on_fail": 0 },
        "server": {
            "port": address.port(), "bind_address": "127.0.0.1", "secret_key": "made-up",
            "base_url": false, "image_proxy": false, "http_protocol_version": "1.0",
        },
        "ui": {
            "static_path": "/usr/share/python3-searx/static", "templates_path": "/usr/share/python3-searx/templates",
            "default_theme": "oscar", "default_locale": "",
        },
        "outgoing": { "request_timeout": 30 },
        "locales": { "en": "English" },
        "doi_resolvers": { "none": "" },
        "default_doi_resolver": "none",
        "engines": [{
            "name": "orchard", "shortcut": "or", "engine": "json_engine", "paging": true, "enable_http": true,
            "search_url": engine.url("/?q={query}&page={pageno}"),
            "url_query": "url", "title_query": "title", "content_query": "content",
        }],
    });
    let path = folder.path().join("settings.yml");
    std::fs::write(&path, settings.to_string()).unwrap();
    let process =
        Command::new("searx-run").env("SEARX_SETTINGS_PATH", path).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let _searx = Searx(process.expect("this test needs Searx, which scripts/test installs"));
    eventually("Searx to listen", || TcpStream::connect(address).is_ok());

    let gleaner = Gleaner::start(&["--search-provider", "searxng", "--search-endpoint", &format!("http://{address}")]);
    let search = || gleaner.call("search", json!({ "query": "ripe pears", "page": 2, "deadline_ms": 50_000 }));
    assert_eq!(urls(&search().record()), ["https://a.example/", "https://b.example/"]);
    assert_eq!(engine.hit("/").query, "q=ripe+pears&page=2");
    engine.serve("*", Response::text("").status(500));
    search().refused("fetch_failed").says("its own engines failed");
}
