//! The page tools.

mod browse;
mod extract;
mod lists;
mod logs;
mod site;

use serde_json::Value;

use crate::harness::{Gleaner, Reply, Response, Site, json, page};

/// The tools that take any HTML page, each with the least that it needs beside the page.
fn page_tools() -> [(&'static str, Value); 7] {
    [
        ("browse", json!({})),
        ("links", json!({})),
        ("forms", json!({})),
        ("controls", json!({})),
        ("data", json!({})),
        ("find", json!({ "query": "shown" })),
        ("extract", json!({ "root": "div", "fields": { "text": ":scope" } })),
    ]
}

/// Calls `tool` on the site's front page.
fn on(gleaner: &Gleaner, site: &Site, tool: &str, mut arguments: Value) -> Reply {
    arguments["url"] = site.url("/").into();
    gleaner.call(tool, arguments)
}

/// The member `name` of each item of a list.
fn column(items: &Value, name: &str) -> Value {
    items.as_array().expect("a list").iter().map(|item| item[name].clone()).collect()
}

#[test]
fn all_tools_share_one_fetch_and_show_nothing_hidden() {
    let part = |word: &str| {
        format!(
            "<h2>{word}</h2><a href=/{word}>{word}</a><form><label>{word}<input name=q></label><button>{word}</button>\
             </form><table><tr><th>Kind<th>Tons<tr><td>{word}<td>4</table><p itemscope><b itemprop=name>{word}</b>"
        )
    };
    let site = Site::of(page(&format!("<div>{}</div><div style='opacity:0'>{}</div>", part("shown"), part("covert"))));
    let gleaner = Gleaner::start(&[]);
    for (tool, arguments) in page_tools() {
        let reply = on(&gleaner, &site, tool, arguments);
        assert!(!reply.has("shown").lacks("covert").outside().contains("shown"), "{}", reply.text);
    }
    assert_eq!(site.hits("/").len(), 1);
}

#[test]
fn all_tools_take_a_sessions_page_and_tell_of_an_error_status() {
    let site = Site::start();
    site.serve("/", Response::html(page("<div>shown</div>")).status(404));
    let gleaner = Gleaner::start(&[]);
    on(&gleaner, &site, "read", json!({ "session": "s" })).ok();
    for (tool, mut arguments) in page_tools() {
        gleaner.call(tool, arguments.clone()).refused("bad_input").says("url is missing");
        arguments["session"] = "s".into();
        assert_eq!(gleaner.call(tool, arguments).says("404 Not Found").record()["status"], 404, "{tool}");
    }
    assert_eq!(site.hits("/").len(), 1);
}

#[test]
fn only_find_takes_what_is_not_html() {
    let site = Site::start();
    site.serve("/", Response::json(json!({ "note": "shown <img src=x>" })));
    let gleaner = Gleaner::start(&[]);
    for (tool, arguments) in page_tools() {
        let reply = on(&gleaner, &site, tool, arguments);
        match tool {
            "find" => reply.has("shown").lacks("<img"),
            _ => reply.refused("unsupported_type"),
        };
    }
}

#[test]
fn every_schema_is_flat() {
    fn check(schema: &Value) {
        let known = ["type", "description", "enum", "items", "properties", "required", "additionalProperties"];
        assert!(schema.as_object().unwrap().keys().all(|key| known.contains(&&**key)), "{schema}");
        assert!(schema["type"].is_string() && (schema["type"] == "array") == schema["items"].is_object(), "{schema}");
        let members = schema["properties"].as_object().into_iter().flat_map(|members| members.values());
        members.chain(schema.get("items")).chain(schema.get("additionalProperties")).for_each(check);
    }
    for tool in Gleaner::start(&["--tools", "full"]).tools() {
        check(&json!(tool.input_schema));
    }
}
