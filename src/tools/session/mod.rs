//! The tools that work only in a session: `session` itself, `cookies`, `click` and `submit_form`.

mod click;
mod cookies;
mod journey;
mod manage;
mod placeholder;
mod submit;

pub use click::Click;
pub use cookies::Cookies;
use gleaner_actors::{Call, Code, Error, IfMissing, Session};
pub use manage::Manage;
pub use placeholder::{fill_in, guard};
pub use submit::SubmitForm;

use super::nearest;
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;

/// How many sessions an error names.
const MOST_NAMED: usize = 8;

/// The session `id`, which must exist, once it is this call's turn.
pub async fn enter(server: &Server, id: &str, call: &Call) -> Result<Session, Error> {
    match server.browser.session(id, IfMissing::Refuse, call).await {
        Err(error) if error.code() == Code::UnknownSession => Err(with_known_sessions(error, id, server, call).await),
        other => other,
    }
}

async fn with_known_sessions(error: Error, id: &str, server: &Server, call: &Call) -> Error {
    let sessions = server.browser.sessions(call).await.unwrap_or_default();
    let ids = || sessions.iter().map(|session| &*session.id);
    let named: Vec<_> = ids().take(MOST_NAMED).map(|id| format!("{id:?}")).collect();
    match nearest(id, ids()) {
        Some(near) => error.with_fix(format!("did you mean {near:?}?")),
        None if named.is_empty() => error,
        None => {
            error.with_fix(format!("use one that exists, such as {}, or read a url with this one", named.join(", ")))
        }
    }
}

/// What no reply about `session` may show.
pub fn secrets_of(session: &Session) -> Secrets {
    Secrets::from_spellings(session.secrets().to_vec())
}

fn record(fields: serde_json::Value) -> Reply {
    Reply::of_record(serde_json::from_value(fields).unwrap_or_default())
}
