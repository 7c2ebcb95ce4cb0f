//! The tools that treat a site as an interface: `readiness`, `site_tools`, `site_call` and `get`.

mod calling;
mod get;
mod listing;
mod outcome;
mod readiness;

pub use calling::{SiteCall, declined};
pub use get::Get;
use gleaner_actors::{Asker, Call, Error, IfMissing, Overview};
use gleaner_policy::input::userinfo;
pub use listing::{SiteTools, page_of_tools};
pub use readiness::Readiness;
use serde_json::{Map, Value};
use url::Url;

use super::web_address;
use crate::server::Server;

/// An address that may be stored in part, and so has no credentials.
fn site_address(text: &str) -> Result<Url, Error> {
    let url = web_address(text)?;
    let refusal =
        || Error::bad_input("url has a user name or a password", "give them to a session as auth, and pass that");
    userinfo(&url).map_or(Ok(url), |_| Err(refusal()))
}

/// The session's visitor, or else nobody. The session stays on its page.
async fn asker(session: Option<String>, server: &Server, call: &Call) -> Result<Asker, Error> {
    let Some(id) = &session else { return Ok(Asker::default()) };
    let Overview { profile, secrets, .. } = server.browser.session(id, IfMissing::Start, call).await?.overview();
    Ok(Asker { session, profile, secrets: secrets.to_vec() })
}

fn members(value: Value) -> Map<String, Value> {
    if let Value::Object(members) = value { members } else { Map::new() }
}

fn arguments(given: Option<Value>) -> Result<Map<String, Value>, Error> {
    match given {
        Some(Value::Array(_)) => Err(Error::bad_input("arguments is a list", "pass an object of names and values")),
        given => Ok(given.map(members).unwrap_or_default()),
    }
}
