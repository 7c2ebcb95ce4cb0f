//! The `get` tool.

use gleaner_actors::{Call, Error, Wish};
use gleaner_discover::intent;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::outcome::{Teller, gate};
use super::{arguments, asker, site_address};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::loading;
use crate::tools::{Effect, Preset, Tool};

const LONGEST_INTENT: usize = 1000;

const DEED: &str = "This asks for something to be changed, and get only reads. Have a person do it, or take a write from \
    site_tools with writes=true.";

/// Gets what you want from a site or page by the cheapest way: its API, a learned route, its HTML, or a render.
#[derive(Deserialize, JsonSchema)]
pub struct Get {
    /// What you want, in a few words
    intent: String,
    url: String,
    /// For the API, or for the page's address or fields
    #[schemars(with = "Option<Map<String, Value>>")]
    arguments: Option<Value>,
    #[schemars(length(min = 1))]
    session: Option<String>,
    /// Render and learn again
    refresh: Option<bool>,
}

impl Tool for Get {
    const NAME: &str = "get";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Sites;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (Get { intent, refresh, .. }, url, arguments) =
            (&self, site_address(&self.url)?, arguments(self.arguments.clone())?);
        if intent.trim().is_empty() || intent.len() > LONGEST_INTENT {
            return Err(Error::bad_input(
                format!("intent is empty, or longer than {LONGEST_INTENT} bytes"),
                "say what you want in a few words",
            ));
        } else if intent::is_deed(intent) {
            return Ok(gate("ask", DEED));
        }
        let asker = asker(self.session.clone(), server, call).await?;
        let wish = Wish { intent: intent.clone(), url: url.clone(), arguments, refresh: *refresh == Some(true) };
        let got = Box::pin(server.browser.get(wish, &asker, &loading(call))).await;
        Teller::new(&url, &asker, server, call).tell(got, intent).await
    }
}
