//! Servers and a client that others wrote: FastAPI, Strawberry, the reference MCP server, and the TypeScript SDK.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{Agent, command_in, names};
use crate::ecosystem::with_packages;
use crate::harness::{LOOPBACK, Process, Run, json};

/// One of `tests/apis`, in the Python that `scripts/test` has prepared, and its address.
fn python(arguments: &[&str]) -> (Process, String) {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    serving(
        Command::new(project.join("target/apis/bin/python"))
            .arg("-B")
            .arg(project.join("tests/apis/serve.py"))
            .args(arguments),
    )
}

fn serving(command: &mut Command) -> (Process, String) {
    let process = Process::start(command.stdout(Stdio::null()));
    let url = format!("http://{}/", process.address());
    (process, url)
}

fn result(agent: &Agent, url: &str, tool: &str, arguments: Value) -> Value {
    agent.ask("site_call", json!({"url": url, "tool": tool, "arguments": arguments}))["result"].take()
}

#[test]
fn a_fastapi_application_is_its_tools() {
    let (agent, (server, url)) = (Agent::start(&[]), python(&["fastapi"]));
    let listed = agent.ask("site_tools", json!({"url": url}));
    assert_eq!(names(&listed["tools"]), ["listPears", "getPear"]);
    assert_eq!(
        listed["tools"][0]["input_schema"]["properties"]["season"],
        json!({"type": "string", "enum": ["early", "late"]})
    );
    let found = result(&agent, &url, "listPears", json!({"season": "late", "rows": [1, "2"], "limit": "2"}));
    assert_eq!(found, json!({"season": "late", "rows": [1, 2], "names": ["Comice", "Bosc"]}));
    assert_eq!(
        result(&agent, &url, "getPear", json!({"pear_id": 2, "x-grower": "Kent"})),
        json!({"name": "Bosc", "grower": "Kent"})
    );
    assert!(agent.run(&["site", "tools", &url]).output().contains("getPear(pear_id, x-grower?)  [openapi]"));
    assert!(
        agent
            .run(&["site", "call", &url, "getPear", "--arguments", r#"{"pear_id": 3}"#])
            .output()
            .contains("\"name\": \"Seckel\"")
    );
    assert!(
        agent.run(&["get", "pear 2", "--url", &url]).output().contains("Bosc") && !server.stderr().contains("planted")
    );
}

#[test]
fn a_graphql_server_is_its_tools_even_with_a_cap_on_depth() {
    for deepest in ["99", "7"] {
        let (agent, (server, url)) = (Agent::start(&[]), python(&["graphql", deepest]));
        assert_eq!(agent.tool_names(&url), ["pears", "echo"], "at a depth of {deepest}");
        let found = result(&agent, &url, "pears", json!({"like": "os", "season": "EARLY"}));
        assert_eq!(found, json!({"pears": {"edges": [{"node": {"name": "Bosc", "row": {"number": 2}}}]}}));
        let escape = "\") } mutation { plant } #";
        assert_eq!(result(&agent, &url, "echo", json!({"text": escape})), json!({"echo": escape}));
        assert!(!server.stderr().contains("planted"));
    }
}

#[test]
fn an_mcp_server_gives_the_tools_that_only_read() {
    let (agent, (_server, url)) =
        (Agent::start(&[]), serving(with_packages("node").arg("tests/clients/everything.js")));
    assert_eq!(agent.ask("readiness", json!({"url": url}))["signals"][0]["points"], 25);
    let listed = agent.ask("site_tools", json!({"url": url}));
    let offered = names(&listed["tools"]);
    assert!(offered.contains(&"echo".into()) && offered.iter().all(|name| !name.starts_with("toggle")), "{listed:#}");
    assert!(result(&agent, &url, "get-sum", json!({"a": 17, "b": "4"})).to_string().contains("21"));
    agent.call("site_call", json!({"url": url, "tool": "toggle-simulated-logging"})).refused("bad_input");
}

#[test]
fn a_site_is_served_to_the_typescript_sdk_on_stdio_and_over_http() {
    let ((_server, url), state) = (python(&["fastapi"]), tempfile::tempdir().unwrap());
    let fleet = Process::start(command_in(&state).args(["serve", "--listen", "127.0.0.1:0"]));
    let remote = format!("http://{}/mcp/{}", fleet.address(), url.trim_start_matches("http://"));
    let local = [
        &[env!("CARGO_BIN_EXE_gleaner"), "site", "serve", &url, "--state-dir", state.path().to_str().unwrap()],
        &LOOPBACK[..],
    ]
    .concat();
    for way in [local, vec![&remote]] {
        let call = json!({"name": "getPear", "arguments": {"pear_id": 3}}).to_string();
        let run = Run::of(with_packages("node").args(["tests/clients/typescript_sdk.js", &call]).args(way));
        let seen: Value = serde_json::from_str(run.output()).unwrap();
        assert_eq!(names(&seen["tools"]), ["listPears", "getPear"]);
        let [description, text] =
            [&seen["tools"][0]["description"], &seen["result"]["content"][0]["text"]].map(Value::to_string);
        assert!(
            description.contains("«untrusted:") && text.contains("«untrusted:") && text.contains("Seckel"),
            "{seen:#}"
        );
    }
}
