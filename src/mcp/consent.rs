//! Puts a tool's question to the host's user. The agent has no part in the answer.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitationAction, InputRequest, InputRequiredResult,
    ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use serde_json::json;

use crate::reply::Question;
use crate::tools::sites::SiteCall;
use crate::tools::{Entry, Tool};

const KEY: &str = "approval";
const PATIENCE: Duration = Duration::from_mins(5);

/// What has come of asking.
pub enum Consent {
    Given,
    Refused,
    /// The host cannot ask, or its user has not answered.
    Unknown,
    /// In the newer protocol the host asks, and then calls again with the answer.
    Pending(InputRequiredResult),
}

pub async fn ask(Question { id, message }: &Question, context: &RequestContext<RoleServer>) -> Consent {
    let can_ask = context.client_capabilities().and_then(|it| it.elicitation).is_some_and(|it| it.supports_form());
    let params =
        json!({ "mode": "form", "message": message, "requestedSchema": { "type": "object", "properties": {} } });
    let Some(request) = serde_json::from_value(params).ok().filter(|_| can_ask).map(ElicitRequest::new) else {
        return Consent::Unknown;
    };
    if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
        let requests = [(KEY.to_owned(), InputRequest::Elicitation(request))].into();
        return Consent::Pending(InputRequiredResult::new(Some(requests), Some(id.clone())));
    }
    let asking = tokio::time::timeout(PATIENCE, context.peer.send_request(ServerRequest::ElicitRequest(request)));
    match context.ct.run_until_cancelled(asking).await {
        Some(Ok(Ok(ClientResult::ElicitResult(answer)))) if answer.action == ElicitationAction::Accept => {
            Consent::Given
        }
        Some(Ok(Ok(ClientResult::ElicitResult(_)))) => Consent::Refused,
        _ => Consent::Unknown,
    }
}

/// The id of the question that a call comes back from, and whether the user has agreed.
pub fn answer_in(request: &CallToolRequestParams) -> Option<(String, bool)> {
    Some((request.request_state.clone()?, request.input_responses.as_ref()?.get(KEY)?["action"] == "accept"))
}

/// Whether a call of `tool` can end in a question. No other takes an answer, or keeps its arguments for a second try.
pub fn may_be_asked_by(tool: &Entry) -> bool {
    tool.name == SiteCall::NAME
}
