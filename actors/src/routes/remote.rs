//! A client for a site's own MCP server, over streamable HTTP. It is not rmcp's, whose requests would pass by the guard.

use gleaner_discover::published::mcp;
use gleaner_discover::{Catalog, Outgoing};
use serde_json::{Value, json};
use url::Url;

use super::courier::{Courier, is_success, text_of};
use crate::Error;
use crate::fetcher::Response;

const VERSION: &str = "2025-06-18";
const MOST_PAGES: usize = 20;

/// One conversation.
pub struct Remote<'a> {
    courier: &'a Courier<'a>,
    endpoint: &'a Url,
    /// The protocol's version and session.
    headers: Vec<(String, String)>,
    last_id: u64,
}

/// What answered at an address.
pub enum Greeting<'a> {
    Server(Remote<'a>),
    /// It asks for a bearer token, and says whether it names its OAuth metadata.
    Closed(bool),
    Other,
}

impl<'a> Remote<'a> {
    pub async fn greet(courier: &'a Courier<'a>, endpoint: &'a Url) -> Result<Greeting<'a>, Error> {
        let mut remote = Remote { courier, endpoint, headers: Vec::new(), last_id: 0 };
        let own = json!({ "name": "gleaner", "version": env!("CARGO_PKG_VERSION") });
        let (response, answer) = remote
            .ask("initialize", json!({ "protocolVersion": VERSION, "capabilities": {}, "clientInfo": own }))
            .await?;
        let Some(version) = answer["result"]["protocolVersion"].as_str() else {
            let challenge = response.header("www-authenticate").unwrap_or_default().to_lowercase();
            return Ok(if response.status == 401 {
                Greeting::Closed(challenge.contains("resource_metadata"))
            } else {
                Greeting::Other
            });
        };
        remote.headers.push(("mcp-protocol-version".into(), version.into()));
        remote.headers.extend(response.header("mcp-session-id").map(|id| ("mcp-session-id".into(), id.into())));
        remote.post(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await?;
        Ok(Greeting::Server(remote))
    }

    pub async fn tools(&mut self) -> Result<Catalog, Error> {
        let (mut catalog, mut params) = (Catalog::default(), json!({}));
        for _ in 0..MOST_PAGES {
            let (listing, endpoint) = (self.ask("tools/list", params).await?.1["result"].take(), self.endpoint.clone());
            params = json!({ "cursor": listing["nextCursor"] });
            let add = move || {
                mcp::add_tools(&mut catalog, &listing, &endpoint);
                catalog
            };
            catalog = self.courier.compute(add).await?;
            if !params["cursor"].is_string() {
                break;
            }
        }
        Ok(catalog)
    }

    /// The reply, and the answer in it or null.
    pub async fn ask(&mut self, method: &str, params: Value) -> Result<(Response, Value), Error> {
        self.last_id += 1;
        let id = self.last_id;
        let response = self.post(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })).await?;
        let read = move || {
            let answer = is_success(&response).then(|| mcp::answer_in(&text_of(&response), id)).flatten();
            (response, answer.unwrap_or_default())
        };
        self.courier.compute(read).await
    }

    /// Lets the server free its session, if it keeps one.
    pub async fn leave(self) {
        if self.headers.len() > 1 {
            let farewell =
                Outgoing { method: "DELETE".into(), url: self.endpoint.clone(), headers: self.headers, body: None };
            let _ = self.courier.send(&farewell).await;
        }
    }

    async fn post(&self, message: &Value) -> Result<Response, Error> {
        let mut outgoing = Outgoing::post(self.endpoint.clone(), "application/json, text/event-stream", message);
        outgoing.headers.extend_from_slice(&self.headers);
        self.courier.send(&outgoing).await
    }
}
