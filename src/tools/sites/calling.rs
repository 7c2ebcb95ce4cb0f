//! The `site_call` tool, and the gate before a write.

use gleaner_actors::{Asker, Call, Error, Prepared, Refresh, Via, Yield};
use gleaner_discover::learned::Write;
use gleaner_discover::{Outgoing, Values};
use gleaner_distill::safety;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use url::Url;

use super::outcome::{self, Teller};
use super::{arguments, asker, members, site_address};
use crate::reply::{Question, Reply};
use crate::server::Server;
use crate::tools::{Effect, Preset, Tool, nearest};

/// Calls a tool of site_tools. A write is sent only once a person has approved it.
#[derive(Deserialize, JsonSchema)]
pub struct SiteCall {
    url: String,
    #[schemars(length(min = 1))]
    tool: String,
    #[schemars(with = "Option<Map<String, Value>>")]
    arguments: Option<Value>,
    #[schemars(length(min = 1))]
    session: Option<String>,
    /// Only show the request
    dry_run: Option<bool>,
    /// The id from the gate
    #[schemars(length(min = 1))]
    approval: Option<String>,
}

impl Tool for SiteCall {
    const NAME: &str = "site_call";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
    const PRESET: Preset = Preset::Sites;

    async fn run(mut self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (url, given, browser) = (site_address(&self.url)?, arguments(self.arguments.take())?, &server.browser);
        let asker = asker(self.session.take(), server, call).await?;
        let site = Box::pin(browser.site(&url, Refresh::No, call)).await?;
        let Some(tool) = browser.find_tool(&site, &self.tool, call).await else {
            let writes = browser.writes(&url, call).await?;
            if let Some(write) = writes.iter().find(|write| write.name == self.tool) {
                return Box::pin(self.write(write, &url, &given, &asker, server, call)).await;
            }
            let skipped = site
                .skipped()
                .iter()
                .find(|skip| skip.name == self.tool)
                .map(|skip| format!("It was skipped: {}", skip.reason));
            let near = || {
                nearest(&self.tool, site.tools().iter().map(|tool| &*tool.name))
                    .map(|name| format!("The nearest is {name}"))
            };
            let error = Error::bad_input("the site has no such tool", "take a name from site_tools");
            return Err(skipped.or_else(near).into_iter().fold(error, Error::with_detail));
        };
        if self.dry_run == Some(true) {
            let request = browser.request_of(&site, &tool, &given, call).await?;
            let notes = vec!["Nothing was sent. This only reads, so it needs no approval.".into()];
            return Ok(Reply { notes, ..Reply::of_record(members(json!({ "request": shown(&request) }))) });
        }
        let got = Box::pin(browser.call_tool(&site, &tool, &given, &asker, call)).await;
        Teller::new(&url, &asker, server, call).tell(got, &self.tool).await
    }
}

impl SiteCall {
    async fn write(
        self,
        write: &Write,
        url: &Url,
        given: &Values,
        asker: &Asker,
        server: &Server,
        call: &Call,
    ) -> Result<Reply, Error> {
        if asker.session.is_none() {
            return Err(Error::bad_input("a write is sent only within a session", "pass session"));
        }
        let (prepared, is_dry) = (Prepared::new(write, url, given, asker, call)?, self.dry_run == Some(true));
        let mut teller = Teller::new(url, asker, server, call);
        prepared.secrets.iter().for_each(|secret| teller.secrets.add(secret));
        if let Some(id) = self.approval.clone().filter(|_| !is_dry)
            && let Some((status, result)) = server.browser.send_approved(&prepared, id, call).await?
        {
            let mut reply = teller.result(Via::Route, Yield::Data(result)).await?;
            reply.fields.extend(members(json!({ "sent": true, "status": status })));
            return Ok(reply);
        }
        let Outgoing { method, url, headers, body } = &prepared.request;
        let headers = String::from_iter(headers.iter().map(|(name, value)| format!("\n{name}: {value}")));
        let text = teller.secrets.mask(&format!("{method} {url}{headers}\n\n{}", body.as_deref().unwrap_or_default()));
        // What a terminal would obey, or a person not see, is spelt out.
        let spelt = |letter: char| match (letter.is_control() && letter != '\n')
            || safety::clean(letter.encode_utf8(&mut [0; 4])).is_empty()
        {
            true => letter.escape_unicode().to_string(),
            false => letter.to_string(),
        };
        let text = String::from_iter(
            text.trim_end()
                .chars()
                .map(|it| if it.is_ascii_graphic() || it == ' ' || it == '\n' { it.to_string() } else { spelt(it) }),
        );
        let id = server.browser.ask_approval(&prepared, text.clone(), self.approval, call).await?;
        let reason = match (server.settings.terminal_approval, is_dry) {
            (true, _) => format!("This changes something. Ask a person to run: gleaner approve {id}. Then call again with that approval."),
            (false, true) => "This changes something. Call again without dry_run, and the host asks its user.".into(),
            (false, false) => "This changes something, and no person has approved it. The host must offer elicitation, or the operator set --terminal-approval.".into(),
        };
        let mut reply = outcome::gate("ask", &reason);
        reply.fields["gate"]["approval"] = id.as_str().into();
        reply.details.insert("request".into(), shown(&prepared.request));
        teller.secrets.mask_reply(&mut reply);
        let message = format!("An agent wants to send this request, which changes something. Send it, once?\n\n{text}");
        Ok(Reply {
            question: (!is_dry).then_some(Question { id, message }),
            notes: vec!["Nothing was sent.".into()],
            ..reply
        })
    }
}

/// The reply when the host's user has said no.
pub fn declined() -> Reply {
    outcome::gate("deny", "The user has declined this request, so nothing was sent.")
}

fn shown(Outgoing { method, url, headers, body }: &Outgoing) -> Value {
    let headers = Map::from_iter(headers.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
    json!({ "method": method, "url": url, "headers": headers, "body": body })
}
