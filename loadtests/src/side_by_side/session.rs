//! One agent of a server that speaks MCP over HTTP.

use std::net::SocketAddr;

use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use crate::Outcome;
use crate::client::{hello, text_of};
use crate::connection::Connection;

pub struct Session {
    address: SocketAddr,
    runtime: Runtime,
    connection: Connection,
    /// The lines that all its requests have.
    headers: String,
    last_id: u64,
}

impl Session {
    pub fn open(address: SocketAddr) -> Outcome<Session> {
        let runtime = Builder::new_current_thread().enable_io().build()?;
        let headers = format!(
            "Host: {address}\r\nAccept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
        );
        let mut session =
            Session { connection: runtime.block_on(Connection::open(address))?, address, runtime, headers, last_id: 0 };
        session.post(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello()}))?;
        session.post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(session)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome<String> {
        self.last_id += 1;
        let params = json!({"name": tool, "arguments": arguments});
        let body =
            self.post(json!({"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": params}))?;
        let json = body.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(&body);
        text_of(serde_json::from_str::<Value>(json)?["result"].take())
    }

    fn post(&mut self, message: Value) -> Outcome<String> {
        let body = message.to_string();
        let request = format!("POST /mcp HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{body}", self.headers, body.len());
        let mut response = self.runtime.block_on(self.connection.ask(&request));
        // Servers close a connection that has lain idle.
        if response.is_none() {
            self.connection = self.runtime.block_on(Connection::open(self.address))?;
            response = self.runtime.block_on(self.connection.ask(&request));
        }
        let response = response.ok_or_else(|| format!("the server refused {body}"))?;
        if let Some(id) = response.session.filter(|id| !self.headers.contains(id)) {
            self.headers += &format!("Mcp-Session-Id: {id}\r\n");
        }
        Ok(response.body)
    }
}
