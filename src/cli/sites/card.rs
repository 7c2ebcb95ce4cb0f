//! A site's score and its tools, laid out for a person.

use gleaner_discover::json::{items, string};
use serde_json::Value;

use crate::reply::Reply;

/// Each signal with where it was found, and then what to do, the most points first.
pub fn score(reply: &Reply) -> String {
    let signals = list(reply, "signals");
    let line = |signal: &Value| {
        let points = format!("{}/{}", signal["points"], signal["max"]);
        format!("  {points:>5}  {:16} {}", string(&signal["name"]), signal["at"].as_str().unwrap_or("not found"))
    };
    let gain = |signal: &Value| signal["max"].as_u64().unwrap_or(0) - signal["points"].as_u64().unwrap_or(0);
    let mut open = Vec::from_iter(signals.iter().filter(|signal| gain(signal) > 0));
    open.sort_by_key(|signal| u64::MAX - gain(signal));
    let fixes =
        open.into_iter().map(|signal| format!("  {:>5}  {}", format!("+{}", gain(signal)), string(&signal["fix"])));
    let most: u64 = signals.iter().filter_map(|signal| signal["max"].as_u64()).sum();
    let heading = format!("Ready for agents: {} of {most}", reply.fields["score"]);
    sections([
        (&heading, signals.iter().map(line).collect()),
        ("To raise it", fixes.collect()),
        ("Skipped", skipped(reply)),
    ])
}

/// A line for each tool, with its arguments. Those that may be left out have a `?`.
pub fn tools(reply: &Reply) -> String {
    let line = |tool: &Value| {
        let schema = &tool["input_schema"];
        let mark = |name: &String| {
            format!("{name}{}", if items(&schema["required"]).iter().any(|it| it == name) { "" } else { "?" })
        };
        let names = Vec::from_iter(schema["properties"].as_object().into_iter().flatten().map(|(name, _)| mark(name)));
        format!(
            "  {}({})  [{}] {}",
            string(&tool["name"]),
            names.join(", "),
            string(&tool["source"]),
            string(&tool["description"])
        )
    };
    let lines = |name| list(reply, name).iter().map(line).collect();
    let next = Vec::from_iter(reply.fields.get("next_cursor").map(|cursor| format!("  --cursor {}", string(cursor))));
    sections([("Tools", lines("tools")), ("Writes", lines("writes")), ("Skipped", skipped(reply)), ("For more", next)])
}

fn list<'a>(reply: &'a Reply, name: &str) -> &'a [Value] {
    reply.details.get(name).map_or(&[], items)
}

fn skipped(reply: &Reply) -> Vec<String> {
    list(reply, "skipped")
        .iter()
        .map(|skip| format!("  {}: {}", string(&skip["name"]), string(&skip["reason"])))
        .collect()
}

fn sections<const N: usize>(sections: [(&str, Vec<String>); N]) -> String {
    let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    Vec::from_iter(filled.map(|(heading, lines)| format!("{heading}\n{}", lines.join("\n")))).join("\n\n")
}
