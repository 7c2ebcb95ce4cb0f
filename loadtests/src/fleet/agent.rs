//! One client of `serve`, on connections of its own.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper::{HeaderMap, Method, Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::mix::{Errands, Step};
use crate::Outcome;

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
    connection: SendRequest<Full<Bytes>>,
    headers: HeaderMap,
    /// As most clients do, one with a protocol session keeps a second connection open for the server to speak on.
    listening: Option<Response<Incoming>>,
    errands: Errands,
    last_id: u64,
    /// The next call, which stays as it is while the server is busy.
    next: Option<(Step, Bytes)>,
}

pub async fn connect(address: SocketAddr) -> Outcome<SendRequest<Full<Bytes>>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let (connection, driver) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(driver);
    Ok(connection)
}

impl Agent {
    pub async fn join(address: SocketAddr, token: &str, has_session: bool, errands: Errands) -> Outcome<Agent> {
        let headers = HeaderMap::from_iter([
            (HOST, address.to_string().parse()?),
            (AUTHORIZATION, format!("Bearer {token}").parse()?),
            (ACCEPT, "application/json, text/event-stream".parse()?),
            (CONTENT_TYPE, "application/json".parse()?),
            ("mcp-protocol-version".parse()?, if has_session { WITH_SESSIONS } else { STATELESS }.parse()?),
        ]);
        let connection = connect(address).await?;
        let mut agent = Agent { connection, headers, listening: None, errands, last_id: 0, next: None };
        if has_session {
            let params = json!({"protocolVersion": WITH_SESSIONS, "capabilities": {}, "clientInfo": identity()});
            let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
            let (headers, _) = agent.post(hello.to_string().into(), None).await?;
            agent
                .headers
                .insert("mcp-session-id", headers.get("mcp-session-id").ok_or("no session was given")?.clone());
            agent
                .post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string().into(), None)
                .await?;
            agent.listening =
                Some(connect(address).await?.send_request(agent.request(Method::GET, Bytes::new())).await?);
        }
        Ok(agent)
    }

    /// Makes its next call. Says too whether that needed a worker.
    pub async fn call(&mut self) -> (Verdict, bool) {
        let (step, message) = self.next.take().unwrap_or_else(|| self.prepare());
        let reply = tokio::time::timeout(PATIENCE, self.post(message.clone(), Some(step.tool))).await;
        let reply = reply.ok().and_then(Result::ok).and_then(|(_, body)| self.result(&body));
        let verdict = reply.as_ref().map_or(Verdict::Lost, |(text, is_error)| step.judge(text, *is_error));
        let renders = step.renders;
        match verdict {
            Verdict::Right => {}
            Verdict::Busy => self.next = Some((step, message)),
            Verdict::Failed if renders => {}
            _ => {
                eprintln!("  {verdict:?}: {} {} got {:.400}", step.tool, step.arguments, format!("{reply:?}"));
                self.errands.give_up();
            }
        }
        (verdict, renders)
    }

    fn prepare(&mut self) -> (Step, Bytes) {
        let step = self.errands.next();
        self.last_id += 1;
        let mut params = json!({"name": step.tool, "arguments": step.arguments});
        if self.listening.is_none() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": identity(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        let message = json!({"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": params});
        (step, message.to_string().into())
    }

    /// The text of the reply to the last call, in JSON or in a stream of events, and whether it is an error.
    fn result(&self, body: &[u8]) -> Option<(String, bool)> {
        let body = str::from_utf8(body).ok()?;
        let json = body.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(body);
        let message = serde_json::from_str::<Value>(json).ok().filter(|message| message["id"] == self.last_id)?;
        Some((message["result"]["content"][0]["text"].as_str()?.to_owned(), message["result"]["isError"] == true))
    }

    async fn post(&mut self, message: Bytes, tool: Option<&'static str>) -> Result<(HeaderMap, Bytes), hyper::Error> {
        let mut request = self.request(Method::POST, message);
        for (name, value) in tool.into_iter().flat_map(|tool| [("mcp-method", "tools/call"), ("mcp-name", tool)]) {
            request.headers_mut().insert(name, hyper::header::HeaderValue::from_static(value));
        }
        self.connection.ready().await?;
        let (head, body) = self.connection.send_request(request).await?.into_parts();
        Ok((head.headers, body.collect().await?.to_bytes()))
    }

    fn request(&self, method: Method, body: Bytes) -> Request<Full<Bytes>> {
        let mut request = Request::builder().method(method).uri("/mcp").body(Full::new(body)).expect("it is valid");
        *request.headers_mut() = self.headers.clone();
        request
    }
}

fn identity() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}
