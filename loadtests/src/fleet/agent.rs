//! One client of `serve`, on connections of its own.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::{Value, json};

use super::mix::{Errands, Step};
use crate::Outcome;
use crate::connection::Connection;

/// Longer than `--timeout-tool`.
const PATIENCE: Duration = Duration::from_secs(70);

const WITH_SESSIONS: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";

/// What a reply was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Right,
    Busy,
    /// It says that the call, or its render, failed.
    Failed,
    /// It claims success, and is not what the page says.
    Wrong,
    Lost,
}

pub struct Agent {
    connection: Connection,
    /// The lines that all its requests have.
    headers: String,
    /// As most clients do, one with a protocol session keeps a second connection open for the server to speak on.
    listening: Option<Connection>,
    errands: Errands,
    last_id: u64,
    /// The next call and its request, which stay as they are while the server is busy.
    next: Option<(Step, String)>,
    /// The last refusal of that call. The same again needs no second look.
    refusal: Option<String>,
}

impl Agent {
    pub async fn join(address: SocketAddr, token: &str, has_session: bool, errands: Errands) -> Outcome<Agent> {
        let headers = format!(
            "Host: {address}\r\nAuthorization: Bearer {token}\r\nAccept: application/json, text/event-stream\r\n\
            MCP-Protocol-Version: {}\r\n",
            if has_session { WITH_SESSIONS } else { STATELESS }
        );
        let connection = Connection::open(address).await?;
        let mut agent = Agent { connection, headers, listening: None, errands, last_id: 0, next: None, refusal: None };
        let refused = "an agent could not join";
        if has_session {
            let params = json!({"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": identity()});
            let hello = agent.post(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}));
            let session = agent.connection.ask(&hello).await.and_then(|response| response.session).ok_or(refused)?;
            agent.headers += &format!("Mcp-Session-Id: {session}\r\n");
            let initialized = agent.post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
            agent.connection.ask(&initialized).await.ok_or(refused)?;
            let listen = format!("GET /mcp HTTP/1.1\r\n{}\r\n", agent.headers);
            agent.listening.insert(Connection::open(address).await?).send(&listen).await.ok_or(refused)?;
        }
        let list = agent.request("tools/list", json!({}));
        agent.connection.ask(&list).await.ok_or(refused)?;
        Ok(agent)
    }

    /// Makes its next call. Says too whether that needed a worker.
    pub async fn call(&mut self) -> (Verdict, bool) {
        let (step, request) = self.next.take().unwrap_or_else(|| {
            let step = self.errands.next();
            let request = self.request("tools/call", json!({"name": step.tool, "arguments": step.arguments}));
            (step, request)
        });
        let body = tokio::time::timeout(PATIENCE, self.connection.ask(&request)).await.ok().flatten().map(|it| it.body);
        let verdict = match &body {
            Some(_) if body == self.refusal => Verdict::Busy,
            body => body.as_ref().and_then(|body| self.judge(&step, body)).unwrap_or(Verdict::Lost),
        };
        let renders = step.renders;
        match verdict {
            Verdict::Right => {}
            Verdict::Busy => (self.next, self.refusal) = (Some((step, request)), body),
            Verdict::Failed if renders => {}
            _ => {
                eprintln!("  {verdict:?}: {} {} got {:.400}", step.tool, step.arguments, body.unwrap_or_default());
                self.errands.give_up();
            }
        }
        (verdict, renders)
    }

    /// `None` unless `body` is the reply to the last call, in JSON or in a stream of events.
    fn judge(&self, step: &Step, body: &str) -> Option<Verdict> {
        let json = body.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(body);
        let message = serde_json::from_str::<Value>(json).ok().filter(|message| message["id"] == self.last_id)?;
        Some(step.judge(message["result"]["content"][0]["text"].as_str()?, message["result"]["isError"] == true))
    }

    fn request(&mut self, method: &str, mut params: Value) -> String {
        self.last_id += 1;
        if self.listening.is_none() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": identity(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.post(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))
    }

    fn post(&self, message: Value) -> String {
        let named = [("Mcp-Method", &message["method"]), ("Mcp-Name", &message["params"]["name"])];
        let named = named.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\r\n", value.as_str()?)));
        let (headers, body) = (self.headers.clone() + &String::from_iter(named), message.to_string());
        let length = body.len();
        format!(
            "POST /mcp HTTP/1.1\r\n{headers}Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}"
        )
    }
}

fn identity() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}
