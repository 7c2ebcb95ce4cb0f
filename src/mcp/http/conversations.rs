//! One tenant's protocol sessions, which the revisions before 2026-07-28 have. No other tenant can name one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use gleaner_actors::Tenant;
use http_body_util::{BodyExt, Full};
use hyper::HeaderMap;
use parking_lot::Mutex;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use tokio_util::sync::CancellationToken;

use super::body;
use crate::http::Response;
use crate::mcp::Handler;
use crate::server::Server;

/// Many clients leave without a word, and rmcp keeps some 140 kB for each. Past this many, the least recently used go.
const MOST: usize = 4096;

/// For one whose client has no stream open. An agent may think for long, and few clients recover from the loss.
const LEAST_LIFETIME: Duration = Duration::from_mins(30);

pub struct Conversations {
    service: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    last_uses: Arc<Mutex<HashMap<SessionId, Instant>>>,
}

impl Conversations {
    pub fn new(server: Arc<Server>, tenant: Tenant, closing: CancellationToken) -> Conversations {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(server.settings.session_ttl.max(LEAST_LIFETIME));
        // A call ends with its connection, so there is no stream to resume, and no reply is kept for that.
        (sessions.session_config.sse_retry, sessions.session_config.completed_cache_ttl) = (None, Duration::ZERO);
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_sse_retry(None)
            .with_json_response(true)
            .with_max_request_body_bytes(body::MOST_BYTES)
            .with_cancellation_token(closing);
        let sessions = Arc::new(sessions);
        let service = StreamableHttpService::new(move || Ok(Handler::new(&server, &tenant)), sessions.clone(), config);
        Conversations { service, sessions, last_uses: Arc::default() }
    }

    pub async fn answer(&self, request: hyper::Request<Full<Bytes>>) -> Response {
        let (id, last_uses) = (session_id(request.headers()).map(SessionId::from), self.last_uses.clone());
        let response = self.service.handle(request).await;
        if let Some(id) = session_id(response.headers()) {
            self.last_uses.lock().insert(id.into(), Instant::now());
            self.make_room().await;
        }
        let Some(id) = id else { return response };
        // An open stream is pinged, so a client that is still there counts as using its session.
        let touch = move |frame| {
            last_uses.lock().get_mut(&id).into_iter().for_each(|last_use| *last_use = Instant::now());
            frame
        };
        response.map(|body| body.map_frame(touch).boxed())
    }

    /// It clears an eighth at a time, so that the sorting is rare.
    async fn make_room(&self) {
        if self.last_uses.lock().len() <= MOST {
            return;
        }
        let open = self.sessions.sessions.read().await;
        let surplus = {
            let mut last_uses = self.last_uses.lock();
            let mut all = Vec::from_iter(last_uses.drain().filter(|(id, _)| open.contains_key(id)));
            all.sort_unstable_by_key(|&(_, last_use)| last_use);
            last_uses.extend(all.split_off(all.len().saturating_sub(MOST - MOST / 8)));
            all
        };
        drop(open);
        metrics::counter!("gleaner_evictions_total", "kind" => "protocol_session").increment(surplus.len() as u64);
        let sessions = self.sessions.clone();
        tokio::spawn(async move {
            for (id, _) in surplus {
                let _ = sessions.close_session(&id).await;
            }
        });
    }
}

fn session_id(headers: &HeaderMap) -> Option<&str> {
    headers.get(HEADER_SESSION_ID)?.to_str().ok()
}
