//! Requests that no good client sends.

use std::io::Write;
use std::net::TcpStream;

use super::Fleet;
use crate::harness::{PROSE, Response, Site, eventually, exchange, json, page};

const HOST: &str = "Host: localhost\r\n";
const RED: &str = "Host: localhost\r\nAuthorization: Bearer token-of-red\r\n";

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":
    {"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;

fn head(headers: &str) -> String {
    let types = "Accept: application/json, text/event-stream\r\nContent-Type: application/json";
    format!("POST /mcp HTTP/1.1\r\n{headers}{types}\r\nConnection: close\r\n")
}

fn post(headers: &str, body: &str) -> String {
    format!("{}Content-Length: {}\r\n\r\n{body}", head(headers), body.len())
}

/// The header that names a new protocol session of `red`.
fn open_session(address: &str) -> String {
    let (_, response) = exchange(address, post(RED, INITIALIZE));
    let header = format!("{}\r\n", response.lines().find(|line| line.starts_with("mcp-session-id")).unwrap());
    let initialized = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    assert_eq!(exchange(address, post(&format!("{RED}{header}"), initialized)).0, 202);
    header
}

#[test]
fn strangers_and_web_pages_are_refused_with_the_fix() {
    let fleet = Fleet::start(&["--allowed-hosts", "*.fleet.test"]);
    let (address, token) = (fleet.address(), RED.strip_prefix(HOST).unwrap());
    for (headers, status, phrase) in [
        (HOST.into(), 401, "www-authenticate: Bearer"),
        (format!("{HOST}Authorization: Bearer token-of-re\r\n"), 401, "error [blocked]: the token"),
        (format!("Host: rebound.test\r\n{token}"), 403, "--allowed-hosts"),
        (format!("{RED}Origin: https://elsewhere.test\r\n"), 403, "Origin"),
        (format!("Host: web.fleet.test:443\r\n{token}X-Request-Id: run-7\r\n"), 200, "x-request-id: run-7"),
    ] {
        let (answered, response) = exchange(&address, post(&headers, INITIALIZE));
        assert!(answered == status && response.contains(phrase), "{headers}gave {response}");
    }
    assert_eq!(fleet.metric("gleaner_http_refusals_total", &[]), 4.0);
}

#[test]
fn a_protocol_session_is_its_tenants_alone() {
    let fleet = Fleet::start(&[]);
    let (address, ping) = (fleet.address(), r#"{"jsonrpc":"2.0","id":2,"method":"ping"}"#);
    let headers = format!("{RED}{}", open_session(&address));
    assert_eq!(exchange(&address, post(&headers.replace("of-red", "of-blue"), ping)).0, 404);
    assert_eq!(exchange(&address, post(&headers, ping)).0, 200);
}

#[test]
fn oversized_malformed_and_dripped_requests_are_refused_and_hold_nothing() {
    let (fleet, site) = (Fleet::start(&[]), Site::of(page(PROSE)));
    let (address, large) = (fleet.address(), " ".repeat(5 << 20));
    let cases = [
        (post(RED, &large), 413, "error [too_large]"),
        (format!("{}Content-Length: 99999999999\r\n\r\n", head(RED)), 413, "4 MiB"),
        (format!("{}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{large}\r\n0\r\n\r\n", head(RED), large.len()), 413, ""),
        (post(&format!("{RED}Padding: {}\r\n", "a".repeat(200_000)), INITIALIZE), 431, ""),
        (post(RED, "{\"jsonrpc\":"), 400, "-32700"),
        (post(RED, &"[".repeat(100_000)), 400, "-32700"),
        (post(RED, "[1]"), 400, "-32600"),
        ("\u{16}\u{3}\u{1}no HTTP\r\n\r\n".into(), 400, ""),
        (format!("{}Content-Length: 100\r\n\r\n{{", head(RED)), 408, "error [timeout]"),
        (head(RED), 0, ""),
        (String::new(), 0, ""),
    ];
    std::thread::scope(|scope| {
        for (request, status, phrase) in &cases {
            let address = &address;
            scope.spawn(move || {
                let (answered, response) = exchange(address, request.as_str());
                assert!(answered == *status && response.contains(*phrase), "{request:.300} gave {response}");
            });
        }
    });
    // The one that is left is the scrape's.
    fleet.comes_to("gleaner_http_connections", 1);
    fleet.agent("red").read(json!({"url": site.url("/")})).has(PROSE);
}

#[test]
fn a_client_that_vanishes_mid_call_frees_its_place_and_its_worker() {
    let patient = ["--timeout", "10m", "--timeout-tool", "10m", "--js-timeout", "10m", "--js-prewarm", "0"];
    let (fleet, site) = (Fleet::start(&patient), Site::of(page("<script>fetch('/began'); for (;;);</script>")));
    site.serve("/began", Response::text(""));
    let (address, meta) = (fleet.address(), "io.modelcontextprotocol");
    let stateless = (
        "MCP-Protocol-Version: 2026-07-28\r\nMcp-Method: tools/call\r\nMcp-Name: read\r\n".to_owned(),
        json!({format!("{meta}/protocolVersion"): "2026-07-28", format!("{meta}/clientCapabilities"): {}}),
    );
    for (headers, meta) in [(open_session(&address), json!({})), stateless] {
        let params = json!({"name": "read", "arguments": {"url": site.url("/")}, "_meta": meta});
        let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params});
        let mut connection = TcpStream::connect(&address).unwrap();
        connection.write_all(post(&format!("{RED}{headers}"), &call.to_string()).as_bytes()).unwrap();
        eventually("a worker", || !fleet.workers().is_empty());
        drop(connection);
        fleet.comes_to("gleaner_calls_in_flight", 0);
        eventually("the worker to end", || fleet.workers().is_empty());
    }
}
