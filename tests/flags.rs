//! The flags for scripts, each by what it changes.

use crate::harness::{Gleaner, LOOPBACK, Response, Site, command, json, page};

/// A page that asks for `/a` and then `/b`, and shows what came of each.
fn asking() -> Site {
    let script = "for (const path of ['/a', '/b']) {
        const text = await fetch(path).then(reply => reply.text()).catch(() => 'refused');
        document.body.append(`${path} ${text.slice(0, 7)}. `);
    }";
    let site = Site::of(page(&format!("<script type=module>{script}</script>")));
    site.serve("/a", Response::text("arrived")).serve("/b", Response::text("arrived".repeat(10_000)));
    site
}

#[test]
fn a_renders_requests_can_be_capped_or_forbidden() {
    let site = asking();
    let read = |flags: &[&str]| Gleaner::start(flags).read_full(&site.url("/"));
    read(&[]).has("/a arrived. /b arrived.");
    read(&["--js-max-requests", "1"]).has("/a arrived. /b refused.");
    read(&["--js-max-bytes", "20KiB"]).has("/a arrived. /b refused.");
    read(&["--js-no-network"]).has("/a refused. /b refused.");
    let documents_only = LOOPBACK.into_iter().filter(|flag| *flag != "--js-allow-private");
    Gleaner::spawn(command().args(documents_only)).read_full(&site.url("/")).has("/a refused. /b refused.");
}

#[test]
fn cors_can_be_lifted() {
    let other = Site::of("arrived");
    let script = format!("fetch('{}').then(reply => reply.text()).catch(() => 'refused')", other.url("/"));
    let site = Site::of(page(&format!("<script>{script}.then(text => document.body.append(text))</script>")));
    Gleaner::start(&[]).read_full(&site.url("/")).has("refused");
    Gleaner::start(&["--js-allow-cross-origin"]).read_full(&site.url("/")).has("arrived");
}

#[test]
fn the_memory_limit_stops_a_script() {
    let script = "const hoard = new Uint8Array(100e6).fill(1); document.write('Stored ' + hoard.length)";
    let site = Site::of(page(&format!("<p>Sown</p><script>{script}</script>")));
    Gleaner::start(&["--js-timeout", "30"]).read_full(&site.url("/")).has("Stored 100000000");
    Gleaner::start(&["--js-memory-limit", "32"]).read_full(&site.url("/")).has("Sown").lacks("Stored 1");
}

#[test]
fn scripts_see_the_user_agent_and_languages_that_the_site_does() {
    let site = Site::of(page("<script>document.write(navigator.userAgent + ' ' + navigator.languages)</script>"));
    let gleaner = Gleaner::start(&["--user-agent", "Picker/2", "--accept-language", "de-CH,fr;q=0.5"]);
    gleaner.read(json!({"url": site.url("/"), "format": "text"})).has("Picker/2 de-CH,fr");
    assert_eq!(site.hit("/").header("accept-language"), Some("de-CH,fr;q=0.5"));
}
