//! The script engine. Each file in `pages/` asserts for itself, and holds in a browser as well.

mod framing;
mod limits;
mod reentrancy;
mod settling;

use std::path::Path;

use crate::harness::{Gleaner, Response, Site, json};

macro_rules! pages {
    ($($name:ident),+) => {$(
        #[test]
        fn $name() {
            check(concat!(stringify!($name), ".html"));
        }
    )+};
}

pages!(nodes, elements, events, components, observers, loading, requests, window, forms, styles, interfaces);
pages!(controls);
pages!(ranges, shadows, xml, carets, bounds);
pages!(data, streams);
pages!(frames, workers, errors);
pages!(intl, language, wasm, indexeddb);

#[track_caller]
fn check(page: &str) {
    let site = site();
    let arguments = json!({"url": site.url(&format!("/{page}")), "selector": "#report", "format": "text", "wait_for": "#report", "wait_timeout": 30});
    let reply = Gleaner::start(&[]).read(arguments);
    let report = reply.ok().content();
    assert!(report.trim().starts_with("All passed"), "{report}");
}

/// Serves every file of `pages/`, and a few replies that a file cannot give.
fn site() -> Site {
    let site = Site::start();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/pages").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let respond = if path.extension().unwrap() == "js" { Response::script } else { Response::html };
        site.serve(&format!("/{}", path.file_name().unwrap().display()), respond(std::fs::read(&path).unwrap()));
    }
    site.route("/echo", |request| {
        let body = String::from_utf8_lossy(&request.body);
        Response::json(json!({"method": request.method, "type": request.header("content-type"), "note": request.header("x-note"), "body": body}))
            .header("X-Reply", "yes")
    });
    site.serve("/moved", Response::redirect("/echo"));
    site.serve("/never", Response::never());
    site.serve("/latin", Response::new("text/plain; charset=iso-8859-1", b"caf\xe9".to_vec()));
    site
}
