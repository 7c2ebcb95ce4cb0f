//! The `site_tools` tool.

use std::sync::Arc;

use gleaner_actors::{Call, Code, Error, Listing, Refresh, Site};
use gleaner_discover::SiteTool;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::site_address;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::page::Survey;
use crate::tools::{Effect, Preset, Tool};

const MOST_SKIPPED: usize = 20;

/// Lists the tools that a site offers through its APIs, forms and learned routes, for site_call.
#[derive(Deserialize, JsonSchema)]
pub struct SiteTools {
    url: String,
    /// Best match first
    #[schemars(length(min = 1))]
    query: Option<String>,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    /// Also the writes that sessions have made
    writes: Option<bool>,
    refresh: Option<bool>,
}

impl Tool for SiteTools {
    const NAME: &str = "site_tools";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Sites;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let refresh = if self.refresh == Some(true) && self.cursor.is_none() { Refresh::Always } else { Refresh::No };
        let (url, query) = (site_address(&self.url)?, self.query.as_deref());
        let site = Box::pin(server.browser.site(&url, refresh, call)).await?;
        let (listing, cursor_at) = page_of_tools(&site, query, self.cursor.as_deref(), server, call).await?;
        let mut record = Survey::new(&server.settings).record();
        let tools = Vec::from_iter(listing.tools.iter().map_while(|(_, tool)| record.fit(listed(tool))));
        let (is_empty, next) =
            (tools.is_empty(), listing.tools.get(tools.len()).map_or(listing.end, |(place, _)| *place));
        record.set("tools", tools);
        if self.writes == Some(true) {
            let mut room = Survey::new(&server.settings).record();
            let writes = server.browser.writes(&url, call).await?;
            let shown = Vec::from_iter(writes.iter().map_while(|write| room.fit(listed(&write.tool()))));
            record.notes.extend(
                (shown.len() < writes.len()).then(|| "Not all writes fit. gleaner routes list has them all.".into()),
            );
            record.set("writes", shown);
        }
        let unfit = site.skipped().iter().filter(|_| self.cursor.is_none() && query.is_none());
        let skipped = Vec::from_iter(listing.failed.iter().chain(unfit).take(MOST_SKIPPED));
        if !skipped.is_empty() {
            record.set("skipped", skipped);
        }
        let mut reply = record.into_reply();
        reply.fields.insert("candidates".into(), listing.total.into());
        if next < listing.total {
            reply.fields.insert("next_cursor".into(), cursor_at(next).into());
            reply.notes.push("There may be more. Pass next_cursor as cursor, or narrow them with query.".into());
        } else if is_empty {
            reply.notes.push("There is no tool for that. get reads a page, and learns its route if it has one.".into());
        }
        Ok(reply)
    }
}

/// The page that `cursor` points at, and what makes the cursor for a later place.
pub async fn page_of_tools(
    site: &Arc<Site>,
    query: Option<&str>,
    cursor: Option<&str>,
    server: &Server,
    call: &Call,
) -> Result<(Listing, impl Fn(usize) -> String + use<>), Error> {
    // The order holds for one set of tools and one query.
    let names = Vec::from_iter(site.tools().iter().map(|tool| &tool.name));
    let seal = blake3::hash(json!([site.key, query, names]).to_string().as_bytes()).to_hex()[..8].to_owned();
    let place = |cursor: &str| cursor.strip_suffix(&seal)?.strip_suffix('-')?.parse().ok();
    let expired = || {
        Error::new(
            Code::CursorExpired,
            "the cursor is not for this site and query as they are now",
            "list again without it",
        )
    };
    let start = cursor.map_or(Some(0), place).ok_or_else(expired)?;
    let listing = Box::pin(server.browser.list_tools(site, query, start, call)).await?;
    Ok((listing, move |place| format!("{place}-{seal}")))
}

fn listed(tool: &SiteTool) -> Value {
    json!({ "name": tool.name, "description": tool.description, "input_schema": tool.input_schema(), "source": tool.source })
}
