use std::time::Duration;

use crate::harness::{Gleaner, PROSE, Response, Run, Site, command, json, page};

fn manual() -> String {
    let rows: String = (0..30).map(|row| format!("<p>Row {row}. {PROSE}")).collect();
    page(&format!(
        "<main><h1>Orchard</h1><h2>Pears</h2>{rows}<h2>Cider</h2><p>It is <b>pressed</b> late.</main><footer>Est. 1902"
    ))
}

#[test]
fn each_narrowing_leaves_the_rest_out_and_a_miss_says_what_to_do() {
    let (site, gleaner) = (Site::of(manual()), Gleaner::start(&[]));
    let read = |name: &str, value: &str| gleaner.read(json!({ "url": site.url("/"), name: value }));
    read("toc", "true").has("  - Cider (").lacks("Row 1");
    assert_eq!(read("section", "cider").content(), "## Cider\n\nIt is **pressed** late.");
    assert_eq!(read("focus", "pressing").content(), "# Orchard\n\n## Cider\n\nIt is **pressed** late.");
    assert_eq!(read("must_contain", r"/est\. \d+/").has("MATCH\n- Est. 1902").head()["matched"], true);
    assert_eq!(read("must_contain", "perry").has("NO-MATCH").head()["matched"], false);
    let plain = gleaner.read(json!({ "url": site.url("/"), "section": "Cider", "format": "text" }));
    assert_eq!(plain.content(), "Cider\n\nIt is pressed late.");

    let miss = read("section", "Peers");
    assert!(miss.refused("bad_input").content().starts_with("Pears") && !miss.outside().contains("Pears"));
    read("focus", "submarine").ok().says("No passage");
    read("must_contain", "/(/").refused("bad_input").says("unclosed group");
    gleaner.read(json!({ "url": site.url("/"), "toc": true, "format": "raw_html" })).refused("bad_input");
    assert_eq!(site.hits("/").len(), 1);
}

#[test]
fn cursors_and_offsets_give_a_narrowed_text_whole_and_once() {
    let (site, gleaner) = (Site::of(manual()), Gleaner::start(&["--structured-output"]));
    for (narrowing, name) in [("section", "Pears"), ("focus", "frosts")] {
        let whole = gleaner.read(json!({ "url": site.url("/"), narrowing: name }));
        for (limit, place, joint) in
            [("max_tokens", "cursor", "\n\n"), ("max_chars", "cursor", ""), ("max_chars", "offset", "")]
        {
            let (mut arguments, mut parts) = (json!({ "url": site.url("/"), narrowing: name, limit: 700 }), Vec::new());
            while parts.is_empty() || !arguments[place].is_null() {
                let fields = gleaner.read(arguments.clone()).structured.unwrap();
                parts.push(fields["content"].as_str().unwrap().to_owned());
                arguments[place] = fields[format!("next_{place}")].clone();
            }
            assert!(parts.len() > 2);
            assert_eq!(parts.join(joint), whole.content());
        }
    }
    gleaner.read(json!({ "url": site.url("/"), "offset": 1_000_000 })).refused("bad_input").says("characters");
}

#[test]
fn a_probe_cannot_test_a_secret() {
    let site = Site::of(page("Your key is hunter2hunter2."));
    let auth = json!({ "type": "bearer", "token": "hunter2hunter2" });
    Gleaner::start(&[])
        .read(json!({ "url": site.url("/"), "auth": auth, "must_contain": "/key is h/" }))
        .has("NO-MATCH");
}

#[test]
fn markdown_is_asked_for_unless_the_call_needs_html() {
    let site = Site::start();
    site.route("/", |request| match request.header("accept").unwrap().starts_with("text/markdown") {
        true => Response::new("text/markdown", "# Native"),
        false => Response::html(page("<p>Converted")),
    });
    let (gleaner, url) = (Gleaner::start(&["--prefer-markdown"]), site.url("/"));
    assert_eq!(gleaner.read(json!({ "url": url })).has("# Native").head()["kind"], "markdown");
    gleaner.read(json!({ "url": url, "prefer_markdown": false })).has("Converted");
    gleaner.read(json!({ "url": url, "selector": "p" })).has("Converted");
}

#[test]
fn a_deadline_replaces_the_tools_time_in_both_directions() {
    let site = Site::start();
    site.serve("/slow", Response::text("Late").delay(Duration::from_millis(400))).serve("/never", Response::never());
    let hasty = Gleaner::start(&["--timeout-tool", "100"]);
    hasty.read(json!({ "url": site.url("/slow"), "deadline_ms": "30000" })).has("Late");
    let patient = Gleaner::start(&["--timeout-tool", "1h", "--timeout", "1h"]);
    patient.read(json!({ "url": site.url("/never"), "deadline_ms": 1 })).refused("timeout");
}

#[test]
fn the_command_takes_the_same_as_flags() {
    let run = |flags: &[&str]| Run::fed(command().args(["read", "-"]).args(flags), manual()).output().to_owned();
    assert_eq!(run(&["--section", "Cider", "--offset", "3", "--max-chars", "5", "--deadline-ms", "60000"]), "Cider\n");
    assert!(run(&["--toc"]).starts_with("- Orchard ("));
}
