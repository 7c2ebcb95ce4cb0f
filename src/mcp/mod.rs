//! The Model Context Protocol, over standard input and output.

mod lines;
mod progress;
mod streams;

use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{Call, Progress};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::reply::{self, Fence};
use crate::server::Server;
use crate::tools::Entry;

/// How long calls in flight may go on after the input has closed, so that piped requests get their answers.
const LINGER: Duration = Duration::from_secs(2);

/// Serves one client until it hangs up.
pub async fn serve_stdio(server: Arc<Server>) {
    let hung_up = CancellationToken::new();
    let (input, output) = streams::open();
    let (transport, writer) = lines::Lines::new(input, output, hung_up.clone());
    let conversation = async {
        match Handler(server).serve(transport).await {
            Ok(running) => drop(running.waiting().await),
            Err(error) => tracing::debug!(%error, "the client left before its first request"),
        }
        let _ = writer.await;
    };
    let out_of_patience = async {
        hung_up.cancelled().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        () = conversation => {}
        () = out_of_patience => {}
    }
}

struct Handler(Arc<Server>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.tools.iter().map(|tool| listing(tool)).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Handler(server) = self;
        let Some(tool) = server.tools.iter().find(|tool| tool.name == request.name) else {
            let message = format!("there is no tool {:.64}; tools/list has those that --tools enables", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let arguments = request.arguments.unwrap_or_default();
        let time = tool.time_limit(&arguments).unwrap_or(server.settings.timeout_tool);
        let listener = context.meta.get_progress_token().map(|token| (token, watch::Sender::new(Progress::default())));
        let call = Call { cancel: context.ct, progress: listener.as_ref().map(|it| it.1.clone()), ..Call::new(time) };
        let work = server.perform(tool.name, &call, tool.run(arguments, server, &call));
        let outcome = match listener {
            Some((token, reports)) => tokio::select! {
                never = progress::relay(token, reports.subscribe(), &context.peer) => match never {},
                outcome = work => outcome,
            },
            None => work.await,
        };
        let fence = if server.settings.no_safe_output { Fence::none() } else { Fence::random() };
        let result = match outcome {
            Ok(mut reply) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text(&fence))]);
                result.content.extend(reply.image.take().map(|it| ContentBlock::image(it.base64, it.media_type)));
                result.structured_content = server.settings.structured_output.then(|| reply.into_json());
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(reply::error_text(&error, &fence))]),
        };
        Ok(result.into())
    }
}

fn listing(tool: &Entry) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect.is_read_only)
        .destructive(tool.effect.is_destructive)
        .open_world(tool.effect.is_open_world);
    let schema = tool.schema();
    rmcp::model::Tool::new(tool.name, schema.description.clone(), schema.listed()).with_annotations(annotations)
}
