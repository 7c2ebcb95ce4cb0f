//! What a site's own MCP server says, as tools and results.

use serde_json::{Value, json};
use url::Url;

use super::schema::{self, MOST_PARAMETERS};
use crate::json::{self, items, string};
use crate::{Action, Catalog, Parameter, SiteTool, Source};

/// Where a site may describe its server.
pub const CARD_PATH: &str = "/.well-known/mcp/server-card.json";

/// The addresses that a server card names.
pub fn endpoints_in(card: &Value, site: &Url) -> Vec<Url> {
    let places = [&card["transport"], &card["transports"][0], &card["remotes"][0], card];
    let written =
        places.into_iter().flat_map(|it| [&it["endpoint"], &it["url"], &it["serverUrl"]]).filter_map(Value::as_str);
    written.filter_map(|address| site.join(address).ok()).filter(|url| super::is_own(site, url)).take(2).collect()
}

/// The answer to request `id`, in a body that is JSON or a stream of events.
pub fn answer_in(body: &str, id: u64) -> Option<Value> {
    let is_answer =
        |message: &Value| message["id"] == id && message["jsonrpc"] == "2.0" && message.get("method").is_none();
    if body.trim_start().starts_with('{') {
        return json::parse(body).ok().filter(is_answer);
    }
    let mut data = String::new();
    body.lines().chain([""]).find_map(|line| {
        data.extend(line.strip_prefix("data:").into_iter().flat_map(|part| [part, "\n"]));
        line.is_empty().then(|| json::parse(&std::mem::take(&mut data)).ok().filter(is_answer))?
    })
}

/// Adds the tools of one page of `tools/list`.
pub fn add_tools(catalog: &mut Catalog, listing: &Value, endpoint: &Url) {
    for listed in items(&listing["tools"]) {
        catalog.add(string(&listed["name"]), tool(listed, endpoint).map_err(str::to_owned));
    }
}

fn tool(listed: &Value, endpoint: &Url) -> Result<SiteTool, &'static str> {
    let (hints, input, name) = (&listed["annotations"], &listed["inputSchema"], string(&listed["name"]).to_owned());
    if hints["readOnlyHint"] != true || hints["destructiveHint"] == true {
        return Err("it is not marked as read-only");
    }
    let mut parameters = Vec::new();
    for (own, written) in input["properties"].as_object().into_iter().flatten().take(MOST_PARAMETERS) {
        let is_required = items(&input["required"]).iter().take(MOST_PARAMETERS).any(|it| it == own);
        match schema::parameter(input, own, written, []).ok().filter(|_| Parameter::is_name(own)) {
            Some(parameter) => {
                let example =
                    is_required.then(|| parameter.example.clone().unwrap_or_else(|| guess(&parameter.schema)));
                parameters.push(Parameter { is_required, example, ..parameter });
            }
            None if is_required => return Err("a required argument cannot be read"),
            None => {}
        }
    }
    let (description, action) =
        (string(&listed["description"]).to_owned(), Action::Mcp(endpoint.clone(), name.clone()));
    Ok(SiteTool { name, description, source: Source::Mcp, parameters, action })
}

fn guess(schema: &Value) -> Value {
    match string(&schema["type"]) {
        "integer" | "number" => schema.get("minimum").cloned().unwrap_or(1.into()),
        "boolean" => false.into(),
        "array" => json!([]),
        "object" => json!({}),
        _ => "test".into(),
    }
}

/// What a call gave, or the tool's complaint. Pictures and the like are only named.
pub fn outcome(result: &Value) -> Result<Value, String> {
    let part = |block: &Value| {
        let text = block["text"].as_str().or(block["resource"]["text"].as_str()).or(block["uri"].as_str());
        text.map_or_else(|| format!("({:.20} left out)", string(&block["type"])), str::to_owned)
    };
    let text = Vec::from_iter(items(&result["content"]).iter().map(part)).join("\n");
    match result.get("structuredContent") {
        _ if result["isError"] == true => Err(text),
        Some(structured) => Ok(structured.clone()),
        None => Ok(json::parse(&text).ok().filter(|it| it.is_object() || it.is_array()).unwrap_or(text.into())),
    }
}
