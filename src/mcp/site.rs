//! One site's tools as an MCP server of its own: `gleaner site serve`, and `/mcp/<host>`.

use gleaner_actors::{Call, Error, Refresh};
use gleaner_discover::{SiteTool, strict_name};
use gleaner_distill::safety;
use gleaner_policy::site::is_trustworthy;
use rmcp::model::{ListToolsResult, Tool, ToolAnnotations};
use serde_json::{Map, Value, json};
use url::Url;

use crate::reply::{Fence, Reply};
use crate::server::Server;
use crate::tools::sites::page_of_tools;

const LONGEST_CHOICE: usize = 40;

/// The site that a path such as `/mcp/example.com` stands for. Only this machine is asked without TLS.
pub fn at_path(path: &str) -> Option<Url> {
    let host =
        Some(path.strip_prefix("/mcp/")?.trim_end_matches('/')).filter(|host| !host.contains(['/', '@', '\\', '%']))?;
    let plain = Url::parse(&format!("http://{host}/")).ok().filter(is_trustworthy);
    plain.or_else(|| Url::parse(&format!("https://{host}/")).ok()).filter(|_| !host.is_empty())
}

pub async fn list(url: &Url, cursor: Option<String>, server: &Server, call: &Call) -> Result<ListToolsResult, Error> {
    let _place = server.admit(&call.tenant)?;
    let site = Box::pin(server.browser.site(url, Refresh::No, call)).await?;
    let (listing, cursor_at) = page_of_tools(&site, None, cursor.as_deref(), server, call).await?;
    let fence = if server.settings.no_safe_output { Fence::none() } else { Fence::random() };
    let mut result =
        ListToolsResult::with_all_items(listing.tools.iter().map(|(_, tool)| listed(tool, &fence)).collect());
    result.next_cursor = (listing.end < listing.total).then(|| cursor_at(listing.end));
    Ok(result)
}

/// The arguments of the `site_call` that a call of one of its tools is.
pub fn call(url: &Url, name: &str, arguments: Map<String, Value>) -> Map<String, Value> {
    [("url", json!(url)), ("tool", name.into()), ("arguments", arguments.into())]
        .map(|(key, value)| (key.to_owned(), value))
        .into_iter()
        .collect()
}

/// A model takes a schema for the host's word, so all the site's prose goes into the fence of the description.
fn listed(tool: &SiteTool, fence: &Fence) -> Tool {
    let (mut schema, mut lines) = (tool.input_schema(), vec![tool.description.clone()]);
    for (name, property) in schema["properties"].as_object_mut().into_iter().flatten() {
        let Some(property) = property.as_object_mut() else { continue };
        lines.extend(
            property.shift_remove("description").map(|text| format!("{name}: {}", text.as_str().unwrap_or_default())),
        );
        lines.extend(take_prose(property).map(|prose| format!("{name}: {prose}")));
    }
    let mut description = Reply { content: safety::clean(&lines.join("\n")), ..Reply::default() };
    description.make_safe();
    let schema: Map<String, Value> = serde_json::from_str(&safety::clean_json(&schema.to_string())).unwrap_or_default();
    let annotations = ToolAnnotations::new().read_only(true).destructive(false).open_world(true);
    Tool::new(strict_name(&tool.name), description.text(fence), schema).with_annotations(annotations)
}

/// Takes out all but the type of a schema whose defaults or choices are sentences.
fn take_prose(schema: &mut Map<String, Value>) -> Option<String> {
    let text = Value::from(schema.clone()).to_string();
    let is_prose = |part: &str| part.len() > LONGEST_CHOICE || part.split([' ', '\\']).count() > 2;
    let has_prose = text.split('"').any(is_prose);
    has_prose.then(|| {
        let is_list = schema.contains_key("items");
        schema.retain(|key, _| key == "type");
        schema.extend(is_list.then(|| ("items".to_owned(), json!({}))));
        text
    })
}
