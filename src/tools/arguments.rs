//! Takes arguments as models send them and makes them what the schema says, or names the fault. No error repeats a
//! value, which might be a credential.

use gleaner_actors::Error;
use serde_json::{Map, Value};

use super::schema::{Field, Schema, Shape};

/// The arguments with their true types and within their bounds, without those that stand for a default.
pub fn conform(arguments: Map<String, Value>, schema: &Schema) -> Result<Map<String, Value>, Error> {
    conform_struct(arguments, schema.fields(), "")
}

/// The one of `known` that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = format!("{name:.64}").to_lowercase();
    let scored = known.into_iter().map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

fn conform_struct(members: Map<String, Value>, fields: &[Field], prefix: &str) -> Result<Map<String, Value>, Error> {
    let names = || fields.iter().map(|field| field.name.as_str());
    let mut conformed = Map::new();
    for (name, value) in members.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(field) = fields.iter().find(|field| field.name == name) else {
            let fix = match nearest(&name, names()) {
                _ if name == "session" && prefix.is_empty() => "this tool takes no session, so leave it out".into(),
                Some(near) => format!("did you mean \"{prefix}{near}\"?"),
                None => format!("use {}", names().collect::<Vec<_>>().join(", ")),
            };
            return Err(Error::bad_input(format!("there is no argument {:?}", format!("{prefix}{name:.64}")), fix));
        };
        if let Some(value) = conform_value(value, &field.schema, &format!("{prefix}{name}"))? {
            conformed.insert(name, value);
        }
    }
    match fields.iter().find(|field| field.is_required && !field.is_forgiven && !conformed.contains_key(&field.name)) {
        Some(field) => Err(Error::bad_input(format!("{prefix}{} is missing", field.name), "pass it in the arguments")),
        None => Ok(conformed),
    }
}

/// Recurses no deeper than the schema. `None` is a value that stands for the default.
pub fn conform_value(value: Value, schema: &Schema, path: &str) -> Result<Option<Value>, Error> {
    let refuse =
        |wanted: &str| Error::bad_input(format!("{path} has a value that it cannot take"), format!("pass {wanted}"));
    let value = match (value, &schema.shape) {
        (Value::String(text), Shape::String { may_be_empty }) => {
            return Ok((*may_be_empty || !text.is_empty()).then_some(text.into()));
        }
        (Value::String(text), _) if text.trim().is_empty() => Value::Null,
        (Value::String(text), _) => serde_json::from_str(&text).unwrap_or_else(|_| text.trim().into()),
        (value, _) => value,
    };
    let conformed = match (value, &schema.shape) {
        (Value::Null, _) => return Ok(None),
        (value, Shape::Boolean) => boolean(&value).ok_or_else(|| refuse("true or false"))?.into(),
        (value, &Shape::Number { is_integer, minimum, maximum }) => {
            let (minimum, maximum) = (minimum.unwrap_or(f64::MIN), maximum.unwrap_or(f64::MAX));
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok()).ok_or_else(|| refuse("a number"))?;
            if number.is_nan() || (number < 0.0 && minimum >= 0.0) {
                return Err(refuse("a number that is not negative"));
            } else if number == 0.0 && minimum > 0.0 {
                return Ok(None);
            }
            let number = number.clamp(minimum, maximum);
            if is_integer { (number.round() as i64).into() } else { number.into() }
        }
        (Value::Number(zero), Shape::String { may_be_empty: false } | Shape::Enum(_)) if zero.as_f64() == Some(0.0) => {
            return Ok(None);
        }
        (value, Shape::String { .. }) => scalar_text(value).ok_or_else(|| refuse("a string"))?.into(),
        (value, Shape::Enum(names)) => {
            let text = scalar_text(value).unwrap_or_default().replace('-', "_");
            let name = names.iter().find(|name| name.replace('-', "_").eq_ignore_ascii_case(&text));
            name.ok_or_else(|| refuse(&format!("one of {}", names.join(", "))))?.as_str().into()
        }
        (value, Shape::Array(item)) => {
            let items = if let Value::Array(items) = value { items } else { vec![value] };
            let items = items.into_iter().filter_map(|value| conform_value(value, item, path).transpose());
            items.collect::<Result<_, _>>()?
        }
        (Value::Object(members), Shape::Map(member)) => {
            let conform = |(name, value)| Some(conform_value(value, member, path).transpose()?.map(|it| (name, it)));
            members.into_iter().filter_map(conform).collect::<Result<Map<_, _>, _>>()?.into()
        }
        (Value::Object(members), Shape::Struct(_)) if members.values().all(Value::is_null) => return Ok(None),
        (Value::Object(members), Shape::Struct(fields)) => conform_struct(members, fields, &format!("{path}."))?.into(),
        (value @ (Value::Object(_) | Value::Array(_)), Shape::Free) => value,
        (_, Shape::Map(_) | Shape::Struct(_) | Shape::Free) => return Err(refuse("a JSON object")),
    };
    Ok(Some(conformed))
}

fn scalar_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        Value::Number(number) => {
            Some(number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), |it| it.to_string()))
        }
        Value::Bool(switch) => Some(switch.to_string()),
        _ => None,
    }
}

fn boolean(value: &Value) -> Option<bool> {
    match scalar_text(value.clone())?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    struct Sample {
        #[schemars(range(min = 1, max = 100))]
        limit: Option<u32>,
        #[schemars(range(max = 1000))]
        offset: Option<u32>,
        deep: Option<bool>,
        value: Option<String>,
        #[schemars(length(min = 1))]
        cursor: Option<String>,
        level: Option<Level>,
        names: Option<Vec<String>>,
        headers: Option<BTreeMap<String, String>>,
        inner: Option<Inner>,
    }

    #[derive(Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Level {
        RawHtml,
        #[serde(rename = "1")]
        One,
    }

    #[derive(Deserialize, JsonSchema)]
    #[expect(dead_code)]
    struct Inner {
        key: String,
    }

    fn conformed(arguments: Value) -> Result<Value, String> {
        let Value::Object(arguments) = arguments else { unreachable!() };
        conform(arguments, &Schema::of::<Sample>()).map(Value::Object).map_err(|error| error.to_string())
    }

    #[track_caller]
    fn check(sent: Value, meant: Value) {
        assert_eq!(conformed(sent), Ok(meant));
    }

    #[track_caller]
    fn check_refusal(sent: Value, expected: &str) {
        assert_eq!(conformed(sent), Err(format!("error [bad_input]: {expected}")));
    }

    #[test]
    fn strings_stand_in_for_other_types() {
        check(json!({"limit": " 7 ", "deep": "False"}), json!({"limit": 7, "deep": false}));
        check(json!({"names": "[\"a\", 2]"}), json!({"names": ["a", "2"]}));
        check(json!({"names": "a", "headers": "{\"n\": 1}"}), json!({"names": ["a"], "headers": {"n": "1"}}));
        check(json!({"value": "null", "level": "RAW-html"}), json!({"value": "null", "level": "raw_html"}));
        check(json!({"value": 12, "level": 1.0}), json!({"value": "12", "level": "1"}));
    }

    #[test]
    fn nothing_means_the_default_unless_it_has_a_meaning() {
        check(json!({"limit": 0, "deep": null, "cursor": "", "level": "", "inner": {}, "other": null}), json!({}));
        check(json!({"offset": 0, "value": ""}), json!({"offset": 0, "value": ""}));
    }

    #[test]
    fn numbers_are_clamped() {
        check(json!({"limit": 1e30, "offset": "2.6"}), json!({"limit": 100, "offset": 3}));
    }

    #[test]
    fn faults_are_named_with_their_fix() {
        check_refusal(json!({"Limt": 1}), r#"there is no argument "Limt"; did you mean "limit"?"#);
        check_refusal(
            json!({"session": "a"}),
            r#"there is no argument "session"; this tool takes no session, so leave it out"#,
        );
        check_refusal(json!({"inner": {"z": 1}}), r#"there is no argument "inner.z"; use key"#);
        check_refusal(json!({"level": "2"}), "level has a value that it cannot take; pass one of raw_html, 1");
        check_refusal(
            json!({"limit": -1}),
            "limit has a value that it cannot take; pass a number that is not negative",
        );
    }

    #[test]
    fn whatever_conforms_fits_the_struct() {
        let values =
            json!([null, true, 0, -1, 1.5, 1e99, "", "1", "inf", "NaN", "x", "[1]", "{}", [], [[1]], {"key": 1}]);
        let schema = Schema::of::<Sample>();
        for field in schema.fields() {
            for value in values.as_array().unwrap() {
                if let Ok(arguments) = conformed(json!({ &field.name: value })) {
                    assert!(Sample::deserialize(&arguments).is_ok(), "{value} became {arguments}");
                }
            }
        }
    }
}
