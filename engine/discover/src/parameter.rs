//! What a tool takes, and how a caller's arguments are held to that.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::json::{items, string, text_of};

const MOST_ARGUMENT_BYTES: usize = 64 << 10;

/// The values of holes, by name.
pub type Values = Map<String, Value>;

/// One argument of a tool. All its text comes from the web.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Its name, and that of its hole.
    pub name: String,
    /// Its JSON Schema, which has no references.
    pub schema: Value,
    /// Whether a caller must give it.
    pub is_required: bool,
    /// The value that the tool is proven with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
}

/// Why arguments cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Misfit {
    /// In our own words.
    pub cause: &'static str,
    /// Which argument it is, in the site's words.
    pub detail: String,
}

impl Misfit {
    pub(crate) fn new(cause: &'static str, detail: impl Into<String>) -> Misfit {
        Misfit { cause, detail: detail.into() }
    }
}

impl Parameter {
    /// A required one of a JSON Schema type.
    pub(crate) fn required(name: &str, kind: &str) -> Parameter {
        Parameter { name: name.to_owned(), schema: json!({ "type": kind }), is_required: true, example: None }
    }

    /// Whether a site's name for a parameter can be that of a hole.
    pub(crate) fn is_name(name: &str) -> bool {
        (1..=64).contains(&name.len()) && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-.[]$@:".contains(it))
    }
}

/// `given` in the types that `parameters` have. A required one that has a default gets that.
pub fn conform(parameters: &[Parameter], given: &Values) -> Result<Values, Misfit> {
    if serde_json::to_vec(given).map_or(0, |json| json.len()) > MOST_ARGUMENT_BYTES {
        return Err(Misfit::new("the arguments are longer than 64 KiB", ""));
    }
    if let Some(name) = given.keys().find(|name| parameters.iter().all(|own| own.name != **name)) {
        let known = Vec::from_iter(parameters.iter().map(|own| own.name.as_str())).join(", ");
        return Err(Misfit::new("the tool has no such argument", format!("{name:.64} is not among: {known}")));
    }
    let mut values = Values::new();
    for Parameter { name, schema, is_required, .. } in parameters {
        let default = schema.get("default").filter(|_| *is_required);
        match given.get(name).filter(|value| !value.is_null()).or(default) {
            Some(value) => {
                let misfit = || Misfit::new("an argument does not fit its schema", format!("{name}: {schema}"));
                values.insert(name.clone(), coerced(value, schema).ok_or_else(misfit)?);
            }
            None if *is_required => return Err(Misfit::new("a required argument is missing", name)),
            None => {}
        }
    }
    Ok(values)
}

/// Models write numbers as strings, and one item for a list.
pub(crate) fn coerced(value: &Value, schema: &Value) -> Option<Value> {
    let parsed = || serde_json::from_str::<Value>(text_of(value)?.trim()).ok();
    let value = match string(&schema["type"]) {
        "string" => text_of(value)?.into(),
        "integer" => parsed().filter(|it| it.is_i64() || it.is_u64())?,
        "number" => parsed().filter(Value::is_number)?,
        "boolean" => parsed().filter(Value::is_boolean)?,
        "object" => Some(value.clone()).filter(Value::is_object)?,
        "array" => {
            let given = if value.is_array() { items(value) } else { std::slice::from_ref(value) };
            given.iter().map(|item| coerced(item, &schema["items"])).collect::<Option<_>>()?
        }
        _ => value.clone(),
    };
    let choices = items(&schema["enum"]);
    (choices.is_empty() || choices.iter().any(|it| text_of(it) == text_of(&value))).then_some(value)
}

/// The JSON Schema of all of them.
pub fn input_schema(parameters: &[Parameter]) -> Value {
    let properties = Map::from_iter(parameters.iter().map(|it| (it.name.clone(), it.schema.clone())));
    let is_needed = |it: &&Parameter| it.is_required && it.schema.get("default").is_none();
    let required = Vec::from_iter(parameters.iter().filter(is_needed).map(|it| it.name.as_str()));
    let mut schema = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}
