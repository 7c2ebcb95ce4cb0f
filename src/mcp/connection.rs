//! The session that a client drives when it names none, so that agents which share a server do not share tabs.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use gleaner_actors::{Call, Tenant};
use hyper::HeaderMap;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use serde_json::{Map, Value};

use crate::server::Server;
use crate::tools::Entry;
use crate::tools::browser::OWN_SESSION;

/// It ends with its connection. Where the protocol has none, it is the tenant's, and ends when it has been idle.
pub struct OwnSession {
    server: Arc<Server>,
    tenant: Tenant,
    of_connection: OnceLock<String>,
}

impl OwnSession {
    pub fn new(server: &Arc<Server>, tenant: &Tenant) -> OwnSession {
        OwnSession { server: server.clone(), tenant: tenant.clone(), of_connection: OnceLock::new() }
    }

    /// Names it in a call that drives a tab, or means the current one, and names no session.
    pub fn supply(&self, tool: &Entry, arguments: &mut Map<String, Value>, headers: Option<&HeaderMap>) {
        let means_current = || {
            arguments.get("use_current").is_some_and(|it| it == true || it == "true")
                && self.server.tools.iter().any(|it| it.is_step())
        };
        if arguments.get("session").is_some_and(|it| !it.is_null() && it != "") || !(tool.is_step() || means_current())
        {
            return;
        }
        // The tenant's other clients can list sessions, and must not learn the protocol's id from that.
        let name = |id: &[u8]| format!("{OWN_SESSION}-{}", &blake3::hash(id).to_hex()[..12]);
        let own = headers
            .and_then(|headers| headers.get(HEADER_SESSION_ID))
            .map(|id| self.of_connection.get_or_init(|| name(id.as_bytes())));
        arguments.insert("session".into(), own.map_or(OWN_SESSION, String::as_str).into());
    }
}

impl Drop for OwnSession {
    fn drop(&mut self) {
        if let (Some(name), Ok(runtime)) = (self.of_connection.take(), tokio::runtime::Handle::try_current()) {
            let (browser, call) = (
                self.server.browser.clone(),
                Call { tenant: self.tenant.clone(), ..Call::new(Duration::from_secs(10)) },
            );
            runtime.spawn(async move { browser.close_session(&name, &call).await });
        }
    }
}
