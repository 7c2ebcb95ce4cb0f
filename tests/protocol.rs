//! MCP over standard input and output.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;

use expect_test::expect;
use rmcp::model::ProtocolVersion;
use rmcp::service::ClientLifecycleMode;
use serde_json::Value;

use crate::harness::{Gleaner, LOOPBACK, PROSE, Response, Run, Site, command, eventually, json, page};
use crate::workers::is_alive;

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":"hello","method":"initialize","params":
    {"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;
const PING: &str = r#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#;

fn initialize() -> String {
    INITIALIZE.replace('\n', "") + "\n"
}

/// Sends `line` before and after the handshake, and gives the id and the error code of what answers it.
#[track_caller]
fn answer_to(line: &[u8]) -> Option<(Value, Value)> {
    let run = Run::fed(&mut command(), [line, b"\n", initialize().as_bytes(), line, b"\r\n", PING.as_bytes()].concat());
    let messages = run.output().lines().map(|line| serde_json::from_str::<Value>(line).expect("only JSON"));
    let (results, errors): (Vec<_>, Vec<_>) = messages.partition(|message| message.get("result").is_some());
    assert_eq!(results.iter().map(|result| &result["id"]).collect::<Vec<_>>(), ["hello", "last"]);
    assert!(matches!(&errors[..], [] | [_, _]) && errors.first() == errors.last(), "{errors:?}");
    errors.first().map(|error| (error["id"].clone(), error["error"]["code"].clone()))
}

#[test]
fn both_styles_of_the_protocol_list_and_call() {
    let site = Site::of(page(PROSE));
    let newest = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for lifecycle in [ClientLifecycleMode::Initialize, newest] {
        let gleaner = Gleaner::spawn_with(command().args(LOOPBACK), lifecycle);
        assert_eq!(gleaner.tools()[0].name, "read");
        gleaner.read(json!({"url": site.url("/")})).has(PROSE);
        assert_eq!(gleaner.stderr(), "");
    }
}

#[test]
fn read_is_listed_flatly_and_truly() {
    let listed = serde_json::to_value(&Gleaner::start(&[]).tools()[0]).unwrap();
    assert_eq!(listed["annotations"], json!({"readOnlyHint": true, "destructiveHint": false, "openWorldHint": true}));
    assert_eq!((listed.get("outputSchema"), &listed["inputSchema"]["required"]), (None, &json!(null)));
    let properties = listed["inputSchema"]["properties"].as_object().unwrap();
    let lines: String = properties.iter().map(|(name, schema)| format!("{name} {schema}\n")).collect();
    expect![[r#"
        url {type:string}
        session {type:string}
        use_current {type:boolean}
        render {type:boolean}
        mode {type:string,enum:[article,full],description:Default article: main content}
        format {type:string,enum:[markdown,text,raw_html]}
        selector {type:string,description:CSS}
        focus {type:string,description:Only passages on this topic}
        toc {type:boolean,description:Only the outline}
        section {type:string,description:Only this heading's text}
        must_contain {type:string,description:Only test for text or /regex/}
        max_tokens {type:integer,description:Default 6000}
        max_chars {type:integer}
        links {type:boolean,description:False drops link targets}
        media {type:boolean,description:False drops images}
        image_urls {type:boolean}
        prefer_markdown {type:boolean}
        tier {type:string,enum:[1,2,auto,chrome],description:Scripts: 1 never, 2 always}
        stitch {type:boolean,description:Follow rel=next}
        archive {type:string,enum:[off,auto,only],description:Wayback Machine}
        deadline_ms {type:integer}
        cursor {type:string}
        offset {type:integer,description:In characters}
        wait_for {type:string,description:CSS}
        wait_text {type:string}
        wait_timeout {type:number,description:Seconds}
        since_last {type:boolean,description:Only what changed}
        fingerprint {type:string,description:Since the read that gave this}
        include_bytes {type:boolean,description:Attach an image}
        headers {type:object,additionalProperties:{type:string}}
        auth {type:object,properties:{type:{type:string,enum:[bearer,basic]},token:{type:string},token_env:{type:string},username:{type:string},password:{type:string},password_env:{type:string}},required:[type],description:_env names a server variable}
    "#]].assert_eq(&lines.replace('"', ""));
}

#[test]
fn presets_choose_the_tools() {
    let count = |flags: &[&str]| Gleaner::start(flags).tools().iter().filter(|tool| tool.name == "read").count();
    for preset in ["read", "core", "read-only", "standard", "full", "sites,core", "browser"] {
        assert_eq!(Gleaner::start(&["--tools", preset]).tools()[0].name, "read", "{preset}");
    }
    assert_eq!([count(&["--tools", "sites"]), count(&["--tools", "read", "--disable-tools", "read"])], [0, 0]);
    let warned = Run::of(command().args(["--tools", "core,raed"]));
    warned.failed(0, r#"there is no tool or preset "raed"; did you mean "read"?"#);
}

#[test]
fn a_tool_that_is_not_offered_cannot_be_called() {
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "read"}});
    let run = Run::fed(command().args(["--disable-tools", "read"]), format!("{}{call}\n", initialize()));
    let answer: Value = serde_json::from_str(run.output().lines().last().unwrap()).unwrap();
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(2), &json!(-32602)));
}

#[test]
fn a_broken_line_is_answered_and_the_server_goes_on() {
    let (not_json, not_a_request) = (json!(-32700), json!(-32600));
    assert_eq!(answer_to(b"hello?"), Some((Value::Null, not_json.clone())));
    assert_eq!(answer_to(b"{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"\xff\"}"), Some((json!(7), not_json.clone())));
    assert_eq!(answer_to(br#"{"jsonrpc":"2.0","id":7,"method":"pi"#), Some((json!(7), not_json.clone())));
    let deep = format!(r#"{{"params":{}{},"id":"deep"}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(answer_to(deep.as_bytes()), Some((json!("deep"), not_json)));
    for line in ["[]", "42", "{}", r#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#] {
        assert_eq!(answer_to(line.as_bytes()), Some((Value::Null, not_a_request.clone())), "{line}");
    }
    assert_eq!(answer_to(br#"{"jsonrpc":"1.0","id":7,"method":"ping"}"#), Some((json!(7), not_a_request)));
}

#[test]
fn an_oversized_line_is_refused_by_its_id() {
    let line = format!(r#"{{"jsonrpc":"2.0","id":7,"method":"ping","params":{{"x":"{}"}}}}"#, "x".repeat(17 << 20));
    assert_eq!(answer_to(line.as_bytes()), Some((json!(7), json!(-32600))));
}

#[test]
fn what_needs_no_answer_gets_none() {
    let unknown = r#"{"jsonrpc":"2.0","method":"$/setTrace","params":[1]}"#;
    for line in ["", "  ", unknown, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#, r#"{"id":null,"error":"no"}"#] {
        assert_eq!(answer_to(line.as_bytes()), None, "{line}");
    }
}

#[test]
fn it_speaks_on_a_socket() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let theirs = OwnedFd::from(theirs);
    let mut server = command().stdin(theirs.try_clone().unwrap()).stdout(theirs).spawn().unwrap();
    ours.write_all(initialize().as_bytes()).unwrap();
    let answer = BufReader::new(ours).lines().next().unwrap().unwrap();
    assert!(answer.contains(r#""name":"gleaner""#) && answer.contains("2024-11-05"), "{answer}");
    assert!(server.wait().unwrap().success());
}

#[test]
fn it_answers_a_file_of_requests_into_a_file() {
    let site = Site::of(page(PROSE));
    let params = json!({"name": "read", "arguments": {"url": site.url("/")}});
    let (mut input, mut output) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
    write!(input, "{}{}", initialize(), json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}))
        .unwrap();
    input.rewind().unwrap();
    assert!(command().args(LOOPBACK).stdin(input).stdout(output.try_clone().unwrap()).status().unwrap().success());
    output.rewind().unwrap();
    assert!(std::io::read_to_string(output).unwrap().contains(PROSE));
}

#[test]
#[cfg(target_os = "linux")]
fn at_a_terminal_it_says_how_to_add_it() {
    let terminal = File::options().read(true).write(true).open("/dev/ptmx").unwrap();
    let output = command().stdin(terminal).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && said.contains("claude mcp add --scope user gleaner -- "), "{said}");
}

#[test]
fn a_cancelled_call_lets_go_of_its_socket_and_its_place() {
    let site = Site::of(page(PROSE));
    site.serve("/slow", Response::never());
    let gleaner = Gleaner::start(&["--max-in-flight", "1", "--timeout", "10m", "--timeout-tool", "10m"]);
    let slow = gleaner.begin("read", json!({"url": site.url("/slow")}));
    eventually("the slow request", || !site.hits("/slow").is_empty());
    gleaner.read_full(&site.url("/")).refused("busy").says("--max-in-flight");
    slow.cancel();
    eventually("the connection to close", || site.abandoned() == 1);
    gleaner.read_full(&site.url("/")).has(PROSE);
}

#[test]
fn a_call_ends_at_its_deadline_while_others_go_on() {
    let site = Site::of(page(PROSE));
    site.serve("/slow", Response::never());
    let gleaner = Gleaner::start(&["--timeout-tool", "2000", "--timeout", "10m"]);
    let slow = gleaner.begin("read", json!({"url": site.url("/slow")}));
    gleaner.read_full(&site.url("/")).has(PROSE);
    slow.wait().refused("timeout");
}

#[test]
#[cfg(target_os = "linux")]
fn it_exits_with_its_workers_on_a_hang_up_or_a_signal() {
    let site = Site::of(page("<script>document.write('Ripe ' + 6 * 7)</script>"));
    site.serve("/slow", Response::never());
    for (round, signal) in [None, Some("TERM"), Some("INT"), Some("HUP")].into_iter().enumerate() {
        let gleaner = Gleaner::start(&["--timeout", "10m", "--timeout-tool", "10m"]);
        gleaner.read_full(&site.url("/")).has("Ripe 42");
        let _slow = gleaner.begin("read", json!({"url": site.url("/slow")}));
        eventually("the slow request", || site.hits("/slow").len() > round);
        let workers = gleaner.workers();
        assert!(!workers.is_empty());
        match signal {
            None => gleaner.hang_up(),
            Some(name) => {
                Run::of(Command::new("sh").args(["-c", &format!("kill -s {name} {}", gleaner.pid())])).output();
            }
        }
        assert_eq!(gleaner.wait().code(), Some(0), "{signal:?}");
        eventually("the workers to exit", || !workers.iter().any(|&pid| is_alive(pid)));
    }
}
