//! Which of the tools are offered, and under which names and arguments.

use std::collections::BTreeSet;

use rmcp::model::Tool;
use serde_json::Value;

use super::{Agent, Backend};
use crate::ecosystem::with_packages;
use crate::harness::{Gleaner, Run, command, json};

/// These are ours alone, or Playwright MCP had them once.
const OWN: [&str; 8] =
    ["batch", "connect", "install", "navigate_forward", "reload", "scroll", "snapshot_diff", "status"];

fn names(flags: &[&str]) -> Vec<String> {
    Gleaner::start(flags).tools().iter().map(|tool| tool.name.to_string()).collect()
}

/// Every way in which `ours` would refuse or misread what fits `theirs`.
fn differences(path: &str, theirs: &Value, ours: &Value) -> Vec<String> {
    let set = |list: &Value| BTreeSet::from_iter(list.as_array().into_iter().flatten().map(Value::to_string));
    let same = [
        ("type", theirs["type"] == ours["type"]),
        ("enum", set(&theirs["enum"]) == set(&ours["enum"])),
        ("required", set(&theirs["required"]) == set(&ours["required"])),
    ];
    let mut found: Vec<_> = same
        .iter()
        .filter(|(_, is_same)| !is_same)
        .map(|(key, _)| format!("{path}: {key} is {} and not {}", ours[key], theirs[key]))
        .collect();
    for (name, member) in theirs["properties"].as_object().into_iter().flatten() {
        found.extend(differences(&format!("{path}.{name}"), member, &ours["properties"][name]));
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| theirs[key].is_object()) {
        found.extend(differences(&format!("{path}[]"), &theirs[key], &ours[key]));
    }
    found
}

#[test]
fn every_shared_tool_has_the_arguments_of_playwright_mcps() {
    let flags = ["node_modules/@playwright/mcp/cli.js", "--caps=config,network,storage,vision,pdf"];
    let (theirs, ours) =
        (Gleaner::spawn(with_packages("node").args(flags)).tools(), Backend::Chrome.start(&[]).tools());
    let schema = |tool: &Tool| Value::Object((*tool.input_schema).clone());
    let (mut faults, mut unshared) = (Vec::new(), Vec::new());
    for tool in ours.iter().filter(|tool| tool.name != "read") {
        assert_eq!(schema(tool)["properties"]["session"], json!({"type": "string"}));
        match theirs.iter().find(|other| other.name == tool.name) {
            Some(other) => faults.extend(differences(&tool.name, &schema(other), &schema(tool))),
            None => unshared.push(tool.name.trim_start_matches("browser_")),
        }
    }
    unshared.sort_unstable();
    assert_eq!((ours.len(), faults, unshared), (59, Vec::<String>::new(), OWN.to_vec()));
}

#[test]
fn tools_that_need_pixels_are_listed_only_with_chrome() {
    let counts = [
        &["--tools=browser"][..],
        &["--tools=browser", "--launch"],
        &["--tools=browser-all"],
        &["--tools=browser-all", "--disable-js"],
    ];
    assert_eq!(counts.map(|flags| names(flags).len()), [26, 27, 53, 1]);
    let agent = Backend::Builtin.start(&[]);
    for (tool, arguments) in
        [("take_screenshot", json!({})), ("pdf_save", json!({})), ("mouse_click_xy", json!({"x": 1, "y": 1}))]
    {
        agent.ask(tool, arguments).refused("not_configured").says("--browser chrome");
    }
    agent
        .read(json!({"url": "http://127.0.0.1:9/", "tier": "chrome"}))
        .refused("not_configured")
        .says("--browser chrome");
    agent.ask("install", json!({})).ok().says("--remote-debugging-port");
}

#[test]
fn a_prefix_renames_the_tools_and_the_advice() {
    let agent = Agent::start(&["--prefix", "web_", "--disable-tools", "web_hover"]);
    let listed: Vec<_> = agent.tools().iter().map(|tool| tool.name.to_string()).collect();
    assert!(
        listed.contains(&"web_click".into())
            && !listed.iter().any(|name| name.starts_with("browser_") || name == "web_hover")
    );
    agent.call("web_snapshot", json!({})).refused("no_current_page").says("web_navigate");
    agent.call("web_batch", json!({"steps": [{"tool": "web_status"}]})).ok().says("1/1 ok");
    Run::of(command().args(["--tools=full", "--prefix="])).failed(2, "two tools are named");
}

#[test]
fn the_flags_set_what_a_call_leaves_out() {
    let flags = [
        "--snapshot-mode=full",
        "--console-level=error",
        "--browser=builtin",
        "--cdp-endpoint=ws://ann:sesame@127.0.0.1:9/sesame?key=sesame",
    ];
    let agent = Agent::start(&flags);
    agent.go("data:text/html,<p>Plain text</p><script>console.warn('Frost')</script>").has("Plain text");
    agent.ask("console_messages", json!({})).ok().says("No messages");
    let config = agent.ask("get_config", json!({}));
    assert_eq!(
        (&config.lacks("sesame").head()["cdp_endpoint"], &config.head()["browser"]),
        (&json!("ws://127.0.0.1:9"), &json!("builtin"))
    );
    assert!(config.meta.is_none());
    assert!(
        Agent::start(&["--debug"]).ask("status", json!({})).meta.unwrap()["gleaner/timings"]["elapsed_ms"].is_number()
    );
}
