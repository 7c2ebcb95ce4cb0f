//! Software that we did not write, at the versions in `package-lock.json`: frameworks, and an MCP client.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Gleaner, LOOPBACK, PROSE, Response, Run, Site, json, page};

/// `program` in the project's folder, once its packages are known to be there.
fn with_packages(program: &str) -> Command {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(project.join("node_modules").is_dir(), "this test needs `npm ci` first, which scripts/test runs");
    let mut command = Command::new(program);
    command.current_dir(project);
    command
}

/// Bundles an app for production, as a classic script and as a module, and reads both with no hint.
#[track_caller]
fn check_app(entry: &str, framework: &str) {
    let gleaner = Gleaner::start(&["--js-timeout", "30s"]);
    for (format, script_type) in [("--format=iife", "text/javascript"), ("--format=esm", "module")] {
        let production = ["--bundle", "--minify", "--jsx=automatic", r#"--define:process.env.NODE_ENV="production""#];
        let bundle = Run::of(with_packages("npx").args(["--no", "--", "esbuild", entry, format]).args(production));
        let site = Site::of(page(&format!("<div id=app></div><script type={script_type} src=/app.js></script>")));
        site.serve("/app.js", Response::script(bundle.output())).serve(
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

#[test]
fn the_typescript_sdk_lists_the_tools_and_reads_a_page() {
    let site = Site::of(page(PROSE));
    let arguments = ["tests/clients/typescript_sdk.js", &site.url("/"), env!("CARGO_BIN_EXE_gleaner")];
    let seen: Value =
        serde_json::from_str(Run::of(with_packages("node").args(arguments).args(LOOPBACK)).output()).unwrap();
    assert_eq!((&seen["server"]["name"], &seen["tools"][0]["name"]), (&json!("gleaner"), &json!("read")));
    assert!(seen["result"]["content"][0]["text"].as_str().unwrap().contains(PROSE), "{seen:#}");
}
