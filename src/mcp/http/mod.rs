//! MCP over streamable HTTP. rmcp speaks the protocol; this says who may speak, and bounds what they can cost.

mod body;
mod conversations;
mod hosts;
mod overload;
mod tokens;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use conversations::Conversations;
use gleaner_actors::{Code, Error, Shares, Tenant};
use http_body_util::{BodyExt, Full};
use hyper::header::{HeaderName, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Method, StatusCode};
pub use tokens::Tokens;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use crate::http::{self, Holding, Probes, Request, Response, Service};
use crate::server::Server;
use crate::telemetry::log::RequestId;
use crate::tools::Tool;
use crate::tools::sites::SiteCall;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// How long the last replies may take to be sent. One to a client that reused an id never is.
const DELIVERY_TIME: Duration = Duration::from_secs(5);

/// All that `serve` answers.
pub struct Endpoint {
    server: Arc<Server>,
    probes: Probes,
    /// Without them, everyone is the default tenant.
    tokens: Option<Tokens>,
    conversations: HashMap<Tenant, Conversations>,
    connections: Shares,
    /// The messages whose replies have not ended.
    exchanges: TaskTracker,
    closing: CancellationToken,
}

/// What the handler of a message knows of the request that brought it.
#[derive(Clone)]
pub struct Caller {
    pub request_id: RequestId,
    /// Fires when the reply can no longer be delivered.
    pub gone: CancellationToken,
}

impl Endpoint {
    pub fn new(probes: Probes, tokens: Option<Tokens>) -> Endpoint {
        let (server, closing) = (probes.server.clone(), CancellationToken::new());
        let open =
            |tenant: &Tenant| (tenant.clone(), Conversations::new(server.clone(), tenant.clone(), closing.clone()));
        let conversations = server.tenants().map(open).collect();
        // The rest are for probes, and for clients that have yet to show a token.
        let connections = Shares::new(http::most_connections() / 16 * 15, server.tenants().count());
        Endpoint { server, probes, tokens, conversations, connections, exchanges: TaskTracker::new(), closing }
    }

    /// Waits for the replies that are due, and then ends every protocol session.
    pub async fn drain(&self) {
        self.server.calls_ended().await;
        self.exchanges.close();
        let _ = tokio::time::timeout(DELIVERY_TIME, self.exchanges.wait()).await;
        self.closing.cancel();
    }

    async fn converse(&self, request: Request, request_id: RequestId) -> Response {
        if let Err(error) = hosts::check(request.headers(), &self.server.settings.allowed_hosts) {
            return http::refusal(StatusCode::FORBIDDEN, error);
        }
        let Some(tenant) = self.tokens.as_ref().map_or(Some(Tenant::default()), |it| it.tenant(request.headers()))
        else {
            return unauthorized();
        };
        let (mut head, body) = request.into_parts();
        if let Some(holding) = head.extensions.remove::<Holding>().filter(|holding| holding.get().is_none()) {
            let Some(place) = self.connections.take(&tenant, 1) else {
                return http::refusal(
                    StatusCode::SERVICE_UNAVAILABLE,
                    Error::busy("you have too many connections open"),
                );
            };
            holding.get_or_init(|| place);
        }
        let (body, memory) = match body::read(body, &tenant, &self.server).await {
            Ok(read) => read,
            Err((status, error)) => return http::refusal(status, error),
        };
        let is_message = head.method == Method::POST;
        if is_message && let Some(busy) = overload::refuse(&body, &tenant, &request_id, &self.server) {
            return busy;
        }
        let gone = CancellationToken::new();
        head.extensions.insert(Caller { request_id, gone: gone.clone() });
        let held = (gone.drop_guard(), memory, is_message.then(|| self.exchanges.token()));
        let request = hyper::Request::from_parts(head, Full::new(body));
        // Boxed, or every refusal would pay for its size.
        let response = Box::pin(self.conversations[&tenant].answer(request)).await;
        // hyper drops the body when it has been sent, or when the client has left.
        response.map(|body| {
            let holding = move |frame| {
                let _ = &held;
                frame
            };
            body.map_frame(holding).boxed()
        })
    }
}

impl Service for Endpoint {
    async fn answer(&self, request: Request) -> Response {
        let path = request.uri().path();
        let is_site = || super::site::at_path(path).is_some() && self.server.tool(SiteCall::NAME).is_some();
        if !matches!(path, "/mcp" | "/mcp/") && !is_site() {
            return self.probes.at(path).unwrap_or_else(|| {
                http::not_found("MCP is at /mcp, and with --tools sites a site's own is at /mcp/HOST")
            });
        }
        let given = request.headers().get(REQUEST_ID).and_then(|value| RequestId::given(value.to_str().ok()?));
        let request_id = given.unwrap_or_else(RequestId::random);
        let (span, header) = (request_id.span(), HeaderValue::from_str(request_id.as_str()));
        let mut response = self.converse(request, request_id).instrument(span).await;
        response.headers_mut().extend(header.map(|value| (REQUEST_ID, value)));
        response
    }
}

fn unauthorized() -> Response {
    let fix = "send Authorization: Bearer with a token of --auth-tokens";
    let error = Error::new(Code::Blocked, "the token is missing or wrong", fix);
    let mut response = http::refusal(StatusCode::UNAUTHORIZED, error);
    response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"gleaner\""));
    response
}
