//! Says `busy` without the cost of a turn through rmcp, so that refusing a flood leaves the cores to the calls that run.

use std::time::Duration;

use gleaner_actors::Tenant;
use hyper::StatusCode;
use rmcp::model::{self, ServerJsonRpcMessage, ServerResult};
use serde::Deserialize;

use crate::http::{self, Response};
use crate::mcp::failure;
use crate::reply::Fence;
use crate::server::Server;
use crate::telemetry::log::RequestId;

#[derive(Deserialize)]
struct Message<'a> {
    id: model::RequestId,
    method: &'a str,
    params: Params<'a>,
}

#[derive(Deserialize)]
struct Params<'a> {
    name: &'a str,
}

/// The reply, if `body` is a call of a tool and there is no room for it.
pub fn refuse(body: &[u8], tenant: &Tenant, request_id: &RequestId, server: &Server) -> Option<Response> {
    let error = server.admit(tenant).err()?;
    let message = serde_json::from_slice::<Message>(body).ok().filter(|message| message.method == "tools/call")?;
    server.record(server.tool(message.params.name)?.name, tenant, request_id, Err(error.code()), Duration::ZERO);
    let result = ServerResult::CallToolResult(failure(&error, &Fence::none()));
    let reply = serde_json::to_vec(&ServerJsonRpcMessage::response(result, message.id)).ok()?;
    Some(http::response(StatusCode::OK, "application/json", reply))
}
