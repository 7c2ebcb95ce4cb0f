//! The `requests` tool.

use gleaner_actors::{Call, Error};
use gleaner_dom::{RequestRecord, ResourceType};
use schemars::JsonSchema;
use serde::de::value::{self, StrDeserializer};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Survey;
use super::survey::{render_of, shown_address};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::Target;
use crate::tools::{Effect, Need, Preset, Tool};

/// Lists the requests that a page made, such as calls of its JSON API.
#[derive(Deserialize, JsonSchema)]
pub struct Requests {
    #[serde(flatten)]
    target: Target,
    /// Such as fetch, xhr, script
    #[serde(default)]
    types: Vec<String>,
    #[serde(default)]
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: usize,
}

#[derive(Serialize)]
struct Listed<'a> {
    method: &'a str,
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    r#type: ResourceType,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
}

impl Tool for Requests {
    const NAME: &str = "requests";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;
    const NEEDS: Option<Need> = Some(Need::Scripts);

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let Requests { target, types, offset } = self;
        let types =
            types.iter().flat_map(|names| names.split(',')).map(resource_type).collect::<Result<Vec<_>, _>>()?;
        let list = Survey::new(&server.settings).run(target, server, call, move |inspector, record| {
            let render = render_of(inspector.page(), record);
            let is_wanted = |request: &&RequestRecord| types.is_empty() || types.contains(&request.resource);
            let made = render.iter().flat_map(|it| &it.requests);
            let sheets =
                inspector.page().stopped_sheets.iter().filter(|sheet| made.clone().all(|it| it.url != sheet.url));
            let requests = made.clone().chain(sheets).filter(is_wanted);
            record.list("requests", requests.clone().count(), offset, requests.skip(offset).map(listed));
            Ok(())
        });
        list.await
    }
}

fn resource_type(name: &str) -> Result<ResourceType, Error> {
    let name = name.trim().to_ascii_lowercase();
    ResourceType::deserialize(StrDeserializer::<value::Error>::new(&name)).map_err(|error| {
        let known = error.to_string().rsplit("expected ").next().unwrap_or_default().replace('`', "");
        Error::bad_input("types has a value that it cannot take", format!("pass {known}"))
    })
}

fn listed(request: &RequestRecord) -> Listed<'_> {
    let with_password =
        Url::parse(&request.url).ok().filter(|url| !url.username().is_empty() || url.password().is_some());
    Listed {
        method: &request.method,
        url: with_password.map_or_else(|| request.url.clone(), |url| shown_address(&url)),
        status: request.status,
        r#type: request.resource,
        failed: request.error.is_some(),
        error: request.error.as_deref(),
        blocked: request.rule.is_some(),
        rule: request.rule.as_deref(),
    }
}
