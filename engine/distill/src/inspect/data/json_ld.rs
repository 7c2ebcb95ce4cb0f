//! JSON-LD, as templates really write it.

use serde_json::{Deserializer, Value};

use crate::inspect::Inspector;

/// What a page's JSON-LD blocks hold.
#[derive(Debug, Default)]
pub struct JsonLd {
    /// The things they describe, with each list and `@graph` replaced by its members.
    pub items: Vec<Value>,
    /// How many blocks were beyond repair.
    pub broken: usize,
}

impl Inspector<'_> {
    /// The page's JSON-LD.
    pub fn json_ld(&self) -> JsonLd {
        let is_block = |&node: &_| {
            let kind = || self.attribute(node, "type").split(';').next().unwrap_or_default().trim();
            self.tag(node) == "script" && kind().eq_ignore_ascii_case("application/ld+json")
        };
        let mut found = JsonLd::default();
        for source in self.elements().filter(is_block).map(|node| self.dom.child_text(node)) {
            match parse(&source).or_else(|| parse(&repair(&source))) {
                Some(values) => flatten(values, &mut found.items),
                None => found.broken += 1,
            }
        }
        found
    }
}

/// Any number of values, one after another.
fn parse(source: &str) -> Option<Vec<Value>> {
    Deserializer::from_str(source).into_iter().collect::<Result<_, _>>().ok()
}

fn flatten(mut pending: Vec<Value>, items: &mut Vec<Value>) {
    pending.reverse();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(members) => pending.extend(members.into_iter().rev()),
            Value::Object(mut members) => {
                let graph = members.shift_remove("@graph");
                let is_wrapper = graph.is_some() && members.keys().all(|key| matches!(&**key, "@context" | "@id"));
                pending.extend(graph);
                if !is_wrapper && !members.is_empty() {
                    items.push(members.into());
                }
            }
            _ => {}
        }
    }
}

/// Mends wrappers, comments, stray commas and semicolons, entities for quotes, and unescaped characters in strings.
fn repair(source: &str) -> String {
    let unescaped = (!source.contains('"')).then(|| source.replace("&quot;", "\"").replace("&amp;", "&"));
    let mut rest = unescaped.as_deref().unwrap_or(source);
    let (mut json, mut depth) = (String::with_capacity(rest.len()), 0_usize);
    while let Some(character) = rest.chars().next() {
        let skip_to = |end: &str| rest.find(end).map_or("", |at| &rest[at + end.len()..]);
        let wrapper = ["<![CDATA[", "]]>", "<!--", "-->"].iter().find_map(|mark| rest.strip_prefix(mark));
        let after = &rest[character.len_utf8()..];
        rest = match character {
            _ if depth == 0 && wrapper.is_some() => wrapper.unwrap_or_default(),
            '/' if after.starts_with('/') && depth > 0 => skip_to("\n"),
            '/' if after.starts_with('*') => skip_to("*/"),
            '{' | '[' => {
                depth += 1;
                json.push(character);
                after
            }
            _ if depth == 0 || character.is_whitespace() => after,
            '"' => copy_string(after, &mut json),
            ',' if json.ends_with([',', '[', '{']) => after,
            '}' | ']' => {
                depth -= 1;
                json.truncate(json.trim_end_matches(',').len());
                json.push(character);
                after
            }
            _ => {
                json.push(character);
                after
            }
        };
    }
    // What holds no JSON at all stays broken.
    if json.is_empty() { source.to_owned() } else { json }
}

/// Copies the string that `rest` is the inside of, and gives what follows it.
fn copy_string<'a>(rest: &'a str, json: &mut String) -> &'a str {
    json.push('"');
    let mut characters = rest.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' if ends_string(characters.as_str()) => break,
            '"' => json.push_str("\\\""),
            '\\' if characters.as_str().starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't', 'u']) => {
                json.push('\\');
                json.extend(characters.next());
            }
            '\\' if characters.as_str().starts_with('\'') => {}
            '\\' => json.push_str("\\\\"),
            '\n' => json.push_str("\\n"),
            ..' ' => json.push(' '),
            _ => json.push(character),
        }
    }
    json.push('"');
    characters.as_str()
}

/// Whether a quote with this after it is followed by JSON, and not by more prose.
fn ends_string(after: &str) -> bool {
    let after = after.trim_start();
    match after.strip_prefix(',').map(str::trim_start) {
        Some(next) => {
            !next.starts_with(char::is_alphabetic) || ["true", "false", "null"].iter().any(|it| next.starts_with(it))
        }
        None => {
            after.is_empty() || after.starts_with([':', '}', ']']) || after.starts_with("//") || after.starts_with("/*")
        }
    }
}
