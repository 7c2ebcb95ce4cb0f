//! A write is noted, shown, and sent only once a person has agreed.

use std::process::Command;
use std::sync::Arc;

use rmcp::model::ProtocolVersion;
use rmcp::service::ClientLifecycleMode;
use serde_json::Value;

use super::{Agent, command_in, names};
use crate::harness::{Gleaner, Process, Response, Run, Site, json, page};

const PATH: &str = "/api/rows/12/notes";

/// Has the session `keeper` write a note, and gives the call that would write another.
fn drive(server: &Gleaner) -> (Site, Value) {
    let script = "const headers = { 'content-type': 'application/json', 'x-csrf-token': document.cookie.split('=')[1] };
        fetch('/collect', { method: 'POST' });
        fetch('/api/rows/7/notes', { method: 'POST', headers, body: JSON.stringify({ text: 'planted note', baskets: 3 }) })";
    let site = Site::start();
    let form = page(&format!("<button onclick=\"{script}\">Save</button>"));
    site.serve("/", Response::html(form).header("set-cookie", "csrf=planted-4410"));
    ["/collect", "/api/rows/7/notes", PATH]
        .iter()
        .for_each(|path| _ = site.serve(path, Response::json(json!({"saved": true}))));
    server.session("keeper").visit(&site.url("/")).ok();
    server.session("keeper").call("interact", json!({"selector": "button"})).ok();
    let listed = server.call("site_tools", json!({"url": site.url("/"), "writes": true})).record();
    assert!(names(&listed["tools"]).is_empty() && names(&listed["writes"]).len() == 1, "{listed:#}");
    let arguments = json!({"id": "12", "text": "Frost", "baskets": 9});
    let call =
        json!({"url": site.url("/"), "tool": listed["writes"][0]["name"], "arguments": arguments, "session": "keeper"});
    (site, call)
}

fn with(call: &Value, name: &str, value: impl Into<Value>) -> Value {
    let mut call = call.clone();
    call[name] = value.into();
    call
}

#[test]
fn an_agent_cannot_approve_for_itself() {
    let agent = Agent::start(&[]);
    let (site, call) = drive(&agent);
    let dry = agent.ask("site_call", with(&call, "dry_run", true));
    let request = json!({"method": "POST", "url": site.url(PATH), "body": r#"{"text":"Frost","baskets":9}"#,
        "headers": {"x-csrf-token": "***", "content-type": "application/json"}});
    assert_eq!((&dry["gate"]["type"], &dry["request"]), (&json!("ask"), &request));
    for approval in [Value::Null, dry["gate"]["approval"].clone(), "yes".into(), "../../state".into()] {
        assert_eq!(agent.ask("site_call", with(&call, "approval", approval))["gate"]["type"], "ask");
    }
    agent.run(&["approve", dry["gate"]["approval"].as_str().unwrap()]).failed(1, "--terminal-approval");
    agent.call("site_call", with(&call, "session", Value::Null)).refused("bad_input");
    assert!(site.hits(PATH).is_empty() && !agent.stored().contains("planted"));
    assert!(agent.run(&["routes", "list"]).output().starts_with("write     post_rows_notes_"));
}

#[test]
fn the_hosts_user_approves_one_request() {
    let newest = || ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let state = tempfile::tempdir().unwrap();
    let fleet = Arc::new(Process::start(command_in(&state).args(["serve", "--listen", "127.0.0.1:0"])));
    let hosts = [ClientLifecycleMode::Initialize, newest()]
        .map(|lifecycle| Gleaner::spawn_with(&mut command_in(&state), lifecycle));
    let remote =
        [ClientLifecycleMode::Initialize, newest()].map(|lifecycle| Gleaner::connect(&fleet, "none", lifecycle));
    for host in hosts.into_iter().chain(remote) {
        let (site, call) = drive(&host);
        let (reply, question) = host.call_and_answer("site_call", call.clone(), false);
        assert!(
            question.contains(&format!("POST {}", site.url(PATH)))
                && question.contains("Frost")
                && !question.contains("planted")
        );
        assert!(reply.head()["gate"]["type"] == "deny" && site.hits(PATH).is_empty());
        assert_eq!(host.call_and_answer("site_call", call.clone(), true).0.record()["result"], json!({"saved": true}));
        host.call_and_answer("site_call", call, false);
        let sent = site.hit(PATH);
        assert_eq!(
            (sent.header("x-csrf-token"), sent.header("cookie")),
            (Some("planted-4410"), Some("csrf=planted-4410"))
        );
    }
}

#[test]
fn a_terminal_approves_one_request_for_five_minutes() {
    let agent = Agent::start(&["--terminal-approval"]);
    let (site, call) = drive(&agent);
    let ask = || agent.ask("site_call", with(&call, "dry_run", true))["gate"]["approval"].as_str().unwrap().to_owned();
    let at_terminal = |id: &str, answer: &str| {
        let line =
            format!("'{}' approve {id} --state-dir '{}'", env!("CARGO_BIN_EXE_gleaner"), agent.state.path().display());
        Run::fed(Command::new("script").args(["-qec", &line, "/dev/null"]), answer)
    };
    let is_sent = |call: &Value, id: &str| agent.ask("site_call", with(call, "approval", id))["sent"] == true;
    let id = ask();
    let mut piped = Command::new("setsid");
    piped.args(["-w", env!("CARGO_BIN_EXE_gleaner"), "approve", &id, "--state-dir"]).arg(agent.state.path());
    Run::fed(&mut piped, "yes\n").failed(1, "no terminal");
    assert!(at_terminal(&id, "no\n").code == Some(1) && !is_sent(&call, &id));
    assert!(at_terminal(&id, "yes\n").output().contains("Frost"));
    assert!(!is_sent(&with(&call, "arguments", json!({"id": "12", "text": "Hail", "baskets": 9})), &id));
    assert_eq!([is_sent(&call, &id), is_sent(&call, &id)], [true, false]);

    let id = ask();
    at_terminal(&id, "y\n").output();
    let file = std::fs::File::open(agent.state.path().join(format!("approvals/{id}.approved"))).unwrap();
    file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(301)).unwrap();
    assert!(!is_sent(&call, &id) && site.hits(PATH).len() == 1);
}
