//! Software that we did not write, at the versions in `package-lock.json`: frameworks, and an MCP client.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Gleaner, LOOPBACK, PROSE, Response, Run, Site, json, page};
use crate::tabs::Tab;

/// `program` in the project's folder, once its packages are known to be there.
pub fn with_packages(program: &str) -> Command {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(project.join("node_modules").is_dir(), "this test needs `npm ci` first, which scripts/test runs");
    let mut command = Command::new(program);
    command.current_dir(project);
    command
}

/// An app as it is built for production.
pub fn bundle(entry: &str, format: &str) -> Response {
    let production = ["--bundle", "--minify", "--jsx=automatic", r#"--define:process.env.NODE_ENV="production""#];
    let run = Run::of(with_packages("npx").args(["--no", "--", "esbuild", entry, format]).args(production));
    Response::script(run.output())
}

/// Bundles an app as a classic script and as a module, and reads both with no hint.
#[track_caller]
fn check_app(entry: &str, framework: &str) {
    let gleaner = Gleaner::start(&["--js-timeout", "30s"]);
    for (format, script_type) in [("--format=iife", "text/javascript"), ("--format=esm", "module")] {
        let site = Site::of(page(&format!("<div id=app></div><script type={script_type} src=/app.js></script>")));
        site.serve("/app.js", bundle(entry, format)).serve(
            "/trees.json",
            Response::json(json!([{"name": "Conference", "baskets": 17}, {"name": "Comice", "baskets": 25}])),
        );
        let reply = gleaner.read_full(&site.url("/"));
        reply.has(&format!("## Drawn by {framework}\n\n- Conference: 17\n- Comice: 25\n\nBaskets in all: 42"));
        reply.lacks("Counting").lacks("js_errors");
        assert_eq!(reply.head()["framework"], framework.to_lowercase());
    }
}

#[test]
fn react_renders() {
    check_app("tests/apps/react.jsx", "React");
}

#[test]
fn vue_renders() {
    check_app("tests/apps/vue.js", "Vue");
}

#[test]
fn lit_renders() {
    check_app("tests/apps/lit.js", "Lit");
}

/// Fills in an order form whose state the framework holds, by the selectors that `controls` gives.
#[track_caller]
fn check_order(entry: &str) {
    let (gleaner, site) =
        (Gleaner::start(&["--js-timeout", "30s"]), Site::of(page("<div id=app></div><script src=/app.js></script>")));
    site.serve("/app.js", bundle(entry, "--format=iife"));
    let tab = Tab::open(&gleaner, "a", &site);
    tab.click("#more");
    assert_eq!(tab.click("#more")["added"], "Baskets: 2");
    tab.act(json!({"selector": "#note", "event": "input", "value": "by Friday"}));
    tab.act(json!({"selector": "#pear", "event": "change", "value": "Conference pear"}));
    tab.click("#gift");
    let entered = tab.act(json!({"selector": "#name", "event": "keydown", "value": "Ada"}));
    assert_eq!(entered["added"], "2 of conference for Ada, wrapped: by Friday");

    let typed = tab.act(json!({"selector": "#name", "event": "input", "value": "Ben"}));
    let button = typed["controls"].as_array().unwrap().iter().find(|control| control["text"] == "Order").unwrap();
    tab.click(button["selector"].as_str().unwrap());
    tab.read().has("2 of conference for Ben, wrapped: by Friday").has("for Ada").lacks("js_errors");
}

#[test]
fn react_takes_an_order() {
    check_order("tests/apps/react_order.jsx");
}

#[test]
fn vue_takes_an_order() {
    check_order("tests/apps/vue_order.js");
}

#[test]
fn lit_takes_an_order() {
    check_order("tests/apps/lit_order.js");
}

#[test]
fn the_typescript_sdk_lists_the_tools_and_reads_a_page() {
    let site = Site::of(page(PROSE));
    let call = json!({"name": "read", "arguments": {"url": site.url("/")}}).to_string();
    let arguments = ["tests/clients/typescript_sdk.js", &call, env!("CARGO_BIN_EXE_gleaner")];
    let seen: Value =
        serde_json::from_str(Run::of(with_packages("node").args(arguments).args(LOOPBACK)).output()).unwrap();
    assert_eq!((&seen["server"]["name"], &seen["tools"][0]["name"]), (&json!("gleaner"), &json!("read")));
    assert!(seen["result"]["content"][0]["text"].as_str().unwrap().contains(PROSE), "{seen:#}");
}
