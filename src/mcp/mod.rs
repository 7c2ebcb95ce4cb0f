//! The Model Context Protocol: what is said, whichever way it travels.

mod connection;
mod consent;
pub mod http;
mod lines;
mod progress;
mod site;
pub mod stdio;
mod streams;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use connection::OwnSession;
use consent::Consent;
use gleaner_actors::{Call, Error, Progress, Tenant};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Map, Value};
use tokio::sync::watch;
use url::Url;

use crate::reply::{self, Fence, Reply};
use crate::server::Server;
use crate::telemetry::log::RequestId;
use crate::tools::sites::{self, SiteCall};
use crate::tools::{self, Entry};

/// Answers one connection, or where the protocol has none, one request.
struct Handler {
    server: Arc<Server>,
    tenant: Tenant,
    own_session: OwnSession,
    /// Set if it offers this site's tools in place of ours.
    site: Option<Url>,
}

impl Handler {
    fn new(server: &Arc<Server>, tenant: &Tenant) -> Handler {
        Handler {
            server: server.clone(),
            tenant: tenant.clone(),
            own_session: OwnSession::new(server, tenant),
            site: None,
        }
    }

    /// The site whose tools are meant, by the command or by the request's path.
    fn site(&self, context: &RequestContext<RoleServer>) -> Option<Url> {
        self.site.clone().or_else(|| site::at_path(context.extensions.get::<hyper::http::request::Parts>()?.uri.path()))
    }

    async fn perform(
        &self,
        tool: &'static Entry,
        mut arguments: Map<String, Value>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Reply, Error> {
        let Handler { server, tenant, own_session, .. } = self;
        let time = tool.time_limit(&arguments).unwrap_or(server.settings.timeout_tool);
        let listener = context.meta.get_progress_token().map(|token| (token, watch::Sender::new(Progress::default())));
        let progress = listener.as_ref().map(|(_, reports)| reports.clone());
        let call = Call { cancel: context.ct.child_token(), tenant: tenant.clone(), progress, ..Call::new(time) };
        let head = context.extensions.get::<hyper::http::request::Parts>();
        own_session.supply(tool, &mut arguments, head.map(|head| &head.headers));
        let caller = head.and_then(|head| head.extensions.get::<http::Caller>());
        let request_id = caller.map_or_else(RequestId::random, |caller| caller.request_id.clone());
        let relay = async {
            let (token, reports) = listener?;
            Some(progress::relay(token, reports.subscribe(), &context.peer).await)
        };
        let cancel_if_gone = async {
            caller?.gone.cancelled().await;
            call.cancel.cancel();
            None::<Infallible>
        };
        tokio::select! {
            biased;
            outcome = server.perform(tool.name, &call, &request_id, tool.run(arguments, server, &call)) => outcome,
            Some(never) = relay => match never {},
            Some(never) = cancel_if_gone => match never {},
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if let Some(url) = self.site(&context) {
            let call = Call {
                cancel: context.ct.child_token(),
                tenant: self.tenant.clone(),
                ..Call::new(self.server.settings.timeout_tool)
            };
            let listed = Box::pin(site::list(&url, request.and_then(|it| it.cursor), &self.server, &call)).await;
            return listed.map_err(|error| ErrorData::internal_error(error.to_string(), None));
        }
        Ok(ListToolsResult::with_all_items(
            self.server.listed_tools().map(|tool| listing(tool, &self.server.settings.browser.prefix)).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (server, site, started) = (&self.server, self.site(&context), Instant::now());
        let Some(tool) = site.as_ref().map(|_| tools::entry_of::<SiteCall>()).or_else(|| server.tool(&request.name))
        else {
            let message = format!("there is no tool {:.64}; tools/list has those that --tools enables", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let may_ask = consent::may_be_asked_by(tool);
        let answered = consent::answer_in(&request).filter(|_| may_ask);
        let mut arguments = request.arguments.unwrap_or_default();
        if let Some(url) = &site {
            arguments = site::call(url, &request.name, arguments);
        }
        let again = if may_ask { arguments.clone() } else { Map::new() };
        let approved = async |id: String| {
            server.browser.approvals().grant(&id);
            self.perform(tool, again.into_iter().chain([("approval".into(), id.into())]).collect(), &context).await
        };
        let outcome = match answered {
            Some((id, true)) => Box::pin(approved(id)).await,
            Some((_, false)) => Ok(sites::declined()),
            None => match self.perform(tool, arguments, &context).await {
                Ok(reply) if let Some(question) = reply.question.clone() => {
                    match Box::pin(consent::ask(&question, &context)).await {
                        Consent::Given => Box::pin(approved(question.id)).await,
                        Consent::Refused => Ok(sites::declined()),
                        Consent::Unknown => Ok(reply),
                        Consent::Pending(result) => return Ok(result.into()),
                    }
                }
                outcome => outcome,
            },
        };
        let fence = if server.settings.no_safe_output { Fence::none() } else { Fence::random() };
        let mut result = match outcome {
            Ok(mut reply) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text(&fence))]);
                result.content.extend(reply.image.take().map(|it| ContentBlock::image(it.base64, it.media_type)));
                result.structured_content = server.settings.structured_output.then(|| reply.into_json());
                result
            }
            Err(error) => failure(&error, &fence),
        };
        if server.settings.browser.debug {
            let elapsed = serde_json::json!({ "elapsed_ms": started.elapsed().as_micros() as f64 / 1000.0 });
            result.meta = serde_json::from_value(serde_json::json!({ "gleaner/timings": elapsed })).ok();
        }
        Ok(result.into())
    }
}

fn failure(error: &Error, fence: &Fence) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(reply::error_text(error, fence))])
}

fn listing(tool: &Entry, prefix: &str) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect.is_read_only)
        .destructive(tool.effect.is_destructive)
        .open_world(tool.effect.is_open_world);
    let schema = tool.schema();
    rmcp::model::Tool::new(tool.name_with(prefix), schema.description.clone(), schema.listed())
        .with_annotations(annotations)
}
