//! A parameter's JSON Schema, cut down to what a caller needs. Its size is bounded, whatever refers to whatever.

use gleaner_distill::inspect::clip;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::Parameter;
use crate::json::{items, string};
use crate::parameter::coerced;

pub const MOST_PARAMETERS: usize = 64;
const MOST_HOPS: usize = 16;
const MOST_CHOICES: usize = 50;
const MOST_SCHEMAS: usize = 24;
const LONGEST_VALUE: usize = 200;
const LONGEST_DESCRIPTION: usize = 120;

const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];

/// What `value` refers to in `document`. No other document is ever fetched.
pub fn resolve<'a>(document: &'a Value, mut value: &'a Value) -> Result<&'a Value, &'static str> {
    for _ in 0..MOST_HOPS {
        let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
        let pointer = reference.strip_prefix('#').ok_or("it has a $ref to another document, which is not fetched")?;
        let target = (pointer.len() < 1000).then(|| document.pointer(&percent_decode_str(pointer).decode_utf8_lossy()));
        value = target.flatten().ok_or("it has a $ref that leads nowhere")?;
    }
    Err("it has a $ref that leads back to itself")
}

/// Its parameter, with the first of `examples` that fits or else the schema's own.
pub fn parameter<'a>(
    document: &'a Value,
    name: &str,
    written: &'a Value,
    examples: impl IntoIterator<Item = &'a Value>,
) -> Result<Parameter, &'static str> {
    let (plain, mut room) = (plainest(document, written)?, MOST_SCHEMAS);
    let mut schema = simplified(document, written, &mut room)?;
    let inner = plainest(document, &plain["items"]).unwrap_or(&Value::Null);
    let own = [written, plain, inner]
        .into_iter()
        .flat_map(|it| [&it["example"], &it["examples"][0], &it["default"], &it["const"], &it["enum"][0]]);
    let example = examples.into_iter().chain(own).filter(|it| is_small(it)).find_map(|it| coerced(it, &schema));
    describe(&mut schema, string(&written["description"]));
    Ok(Parameter { name: name.to_owned(), schema, is_required: false, example })
}

pub fn describe(schema: &mut Value, description: &str) {
    if !description.trim().is_empty() {
        schema["description"] = clip(description, LONGEST_DESCRIPTION).into();
    }
}

/// Of several alternatives, the first that is not null.
fn plainest<'a>(document: &'a Value, mut schema: &'a Value) -> Result<&'a Value, &'static str> {
    for _ in 0..MOST_HOPS {
        schema = resolve(document, schema)?;
        let mut alternatives = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|key| items(&schema[key])).take(8);
        match alternatives.find(|it| it["type"] != "null").filter(|_| schema["type"].is_null()) {
            Some(first) => schema = first,
            None => return Ok(schema),
        }
    }
    Ok(&Value::Null)
}

fn simplified(document: &Value, written: &Value, room: &mut usize) -> Result<Value, &'static str> {
    let (plain, mut schema) = (plainest(document, written)?, Map::new());
    let Some(left) = room.checked_sub(1) else { return Ok(schema.into()) };
    *room = left;
    let is_type = |kind: &&str| plain["type"] == *kind || items(&plain["type"]).iter().take(8).any(|it| it == kind);
    schema.extend(TYPES.into_iter().find(is_type).map(|kind| ("type".into(), kind.into())));
    // A longer list is left to the site to enforce.
    let choices = items(&plain["enum"]);
    if (1..=MOST_CHOICES).contains(&choices.len()) && choices.iter().all(|it| it.is_null() || is_small(it)) {
        schema.insert("enum".into(), choices.iter().filter(|it| !it.is_null()).cloned().collect());
    }
    for key in ["default", "minimum", "maximum"] {
        schema.extend(
            [written, plain].into_iter().map(|it| &it[key]).find(|it| is_small(it)).map(|it| (key.into(), it.clone())),
        );
    }
    if plain["type"] == "array" {
        schema.insert("items".into(), simplified(document, &plain["items"], room)?);
    }
    let mut properties = Map::new();
    for (name, member) in plain["properties"].as_object().into_iter().flatten().take(MOST_SCHEMAS) {
        if *room > 0 && Parameter::is_name(name) {
            properties.insert(name.clone(), simplified(document, member, room)?);
        }
    }
    schema.extend((!properties.is_empty()).then(|| ("properties".into(), properties.into())));
    Ok(schema.into())
}

/// A short scalar, or a short list of them.
fn is_small(value: &Value) -> bool {
    let is_scalar =
        |it: &Value| it.is_number() || it.is_boolean() || it.as_str().is_some_and(|it| it.len() <= LONGEST_VALUE);
    is_scalar(value) || value.as_array().is_some_and(|items| items.len() <= 8 && items.iter().all(is_scalar))
}
