//! `--filter-list`.

use std::path::Path;

use tempfile::NamedTempFile;

use crate::extensions::UBLOCK;
use crate::harness::{Gleaner, LOOPBACK, Response, Run, Site, command, json, page};

const RULES: &str = "[Adblock Plus 2.0]\n! Remark\n/pixel/*\n@@/pixel/needed.js\n##.promo\n##[data-ad^=\"top\"]\n\
    localhost##.local\nlocalhost#@#.promo\n||broken^$no-such-option\n##p:has-text(a)\n##div[\n";

fn list(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn with_list(path: &Path, flags: &[&str]) -> Gleaner {
    Gleaner::start(&[&["--filter-list", path.to_str().unwrap(), "--metrics-listen", "127.0.0.1:0"], flags].concat())
}

fn adverts() -> Site {
    let site = Site::of(page(
        r#"<p>Ferries run.<p class="wide promo" style="display: block !important">ALDER<p data-ad=top-1>BIRCH<p class=local>CEDAR"#,
    ));
    site.route("*", |_| Response::script(""));
    site
}

#[test]
fn requests_are_stopped_at_every_hop_and_shown_with_their_rule() {
    let (site, file) = (adverts(), list(RULES));
    site.serve("/hop.js", Response::redirect("/pixel/late.js")).serve(
        "/pixel/page",
        Response::html(page(
            r#"<link rel=stylesheet href=/pixel/a.css><p id=out><script src=/pixel/track.js></script>
            <script src=/pixel/needed.js></script><script src=/hop.js></script><script>
            fetch("/pixel/data").catch(error => out.append(error.name));
            new Worker("/pixel/worker.js");
            new WebSocket(`ws://${location.host}/pixel/socket`)</script>"#,
        )),
    );
    let gleaner = with_list(file.path(), &[]);
    gleaner.read_full(&site.url("/pixel/page")).has("TypeError").lacks("Failed to load");
    let mut paths = Vec::from_iter(site.log().into_iter().map(|request| request.path));
    paths.sort();
    assert_eq!(paths, ["/hop.js", "/pixel/needed.js", "/pixel/page"]);

    let record = gleaner.call("requests", json!({"url": site.url("/pixel/page")})).record();
    let blocked = record["requests"].as_array().unwrap().iter().filter(|request| request["blocked"] == true);
    let mut kinds = Vec::from_iter(blocked.map(|it| format!("{} {}", it["type"], it["rule"]).replace('"', "")));
    kinds.sort();
    assert_eq!(
        kinds,
        ["fetch", "script", "script", "script", "stylesheet", "websocket"].map(|kind| format!("{kind} /pixel/*"))
    );
    assert!(gleaner.metric("gleaner_blocked_requests_total", &[r#"by="list""#]) >= 5.0);
}

#[test]
fn elements_go_from_static_and_scripted_pages_and_from_frames() {
    let (site, file) = (adverts(), list(RULES));
    let tabs = "<button aria-controls=a aria-expanded=false>More</button><div id=a class=promo>ALDER</div>";
    let late = "<script>document.write('<p>Boats <b class=pro' + 'mo>ELM</b>')</script><iframe src=/></iframe>";
    site.serve("/app", Response::html(page(&format!("{tabs}{late}"))));
    let gleaner = with_list(file.path(), &[]);
    gleaner.read_full(&site.url("/")).has("Ferries").has("CEDAR").lacks("ALDER").lacks("BIRCH");
    gleaner.read_full(&site.named_url("/")).has("ALDER").lacks("CEDAR");
    gleaner.read_full(&site.url("/app")).has("Boats").has("Ferries").lacks("ALDER").lacks("ELM");
    site.serve("/menu", Response::html(page("<a href=/kept>Kept</a><div class=promo><a href=/advert>ALDER</a></div>")));
    gleaner.call("map", json!({"url": site.url("/menu")})).has("/kept").lacks("/advert");
    let unsafe_output = with_list(file.path(), &["--no-safe-output"]);
    for tool in ["read", "links", "browse"] {
        assert!(unsafe_output.call(tool, json!({"url": site.url("/menu")})).lacks("ALDER").text.contains("Kept"));
    }
    with_list(file.path(), &["--disable-js"]).read_full(&site.url("/")).has("Ferries").lacks("ALDER");
}

#[test]
fn a_list_reads_the_same_however_it_was_saved_and_its_bad_lines_are_counted() {
    let (site, windows) = (adverts(), format!("\u{feff}{}", RULES.replace('\n', "\r\n")));
    let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(windows.encode_utf16().flat_map(order));
    for bytes in
        [windows.clone().into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), RULES.replace('\n', "\r").into()]
    {
        let file = list(bytes);
        let gleaner = with_list(file.path(), &[]);
        gleaner.read_full(&site.url("/")).has("Ferries").lacks("ALDER").lacks("BIRCH");
        gleaner.says("rules=6 skipped=3");
    }
    Run::of(command().args(["--filter-list", "absent.txt"])).failed(2, "--filter-list absent.txt cannot be read");
}

#[test]
fn easylist_blocks_and_hides() {
    let site = Site::of(page(
        r#"<p>Ferries run.<div class=ad-slot-top>ALDER</div><a href="https://ad.doubleclick.net/x">BIRCH</a>
        <script src="https://securepubads.g.doubleclick.net/tag/js/gpt.js"></script>"#,
    ));
    let path = Path::new(UBLOCK).join("assets/thirdparties/easylist/easylist.txt");
    let gleaner =
        Gleaner::spawn(command().args(LOOPBACK).args(["--only-hosts", "*.localhost", "--filter-list"]).arg(path));
    // EasyList spares this machine's own addresses its generic rules.
    let url = site.named_url("/").replace("localhost", "shop.localhost");
    gleaner.read_full(&url).has("Ferries").lacks("ALDER").lacks("BIRCH");
    gleaner.call("requests", json!({"url": url})).has("||g.doubleclick.net^");
}
