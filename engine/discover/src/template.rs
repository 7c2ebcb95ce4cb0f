//! A request with holes, and the one way in which values are put into them.
//!
//! In its texts `{name}` is a hole, and `{{` and `}}` are braces. `{name|form}` changes how the value is written:
//!
//! | Form | Writes |
//! | --- | --- |
//! | `value` | In JSON, the value in its own type |
//! | `number` | A number, and refuses anything else |
//! | `quoted` | The inside of a JSON or GraphQL string |
//! | `lower` | In lower case |
//! | `offset N` | The first index of this page of N records |
//! | `join X` | A list with X between its items. Without it, each is a pair of its own in a query |

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use crate::json::text_of;
use crate::{Misfit, Values};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

type Pairs = Vec<(String, String)>;

/// A request with holes. No value can change its origin, leave its place or add another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    /// In capitals.
    pub method: String,
    /// It has no holes.
    pub origin: String,
    /// Percent-encoded, but for its holes.
    pub path: String,
    /// A pair is left out if its hole has no value, as is a header or a member of the body.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub query: Pairs,
    /// Their names are in lower case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Pairs,
    /// What it sends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
}

/// A request's body, in which any string may have holes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Body {
    Json(Value),
    Form(Pairs),
}

/// A request as it is sent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[expect(missing_docs)]
pub struct Outgoing {
    pub method: String,
    pub url: Url,
    pub headers: Pairs,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

enum Piece<'a> {
    Fixed(&'a str),
    Hole { name: &'a str, form: &'a str },
}

impl Outgoing {
    /// A GET that accepts these types.
    pub fn get(url: Url, accept: &str) -> Outgoing {
        Outgoing { method: "GET".into(), url, headers: vec![("accept".into(), accept.into())], body: None }
    }

    /// A POST of JSON that accepts these types.
    pub fn post(url: Url, accept: &str, body: &Value) -> Outgoing {
        let headers = vec![("accept".into(), accept.into()), ("content-type".into(), "application/json".into())];
        Outgoing { method: "POST".into(), url, headers, body: Some(body.to_string()) }
    }
}

impl Template {
    /// A GET of exactly `url`.
    pub(crate) fn get(url: &Url) -> Template {
        let query = url.query_pairs().map(|(name, value)| (name.into_owned(), fixed(&value))).collect();
        let (origin, path) = (url.origin().ascii_serialization(), fixed(url.path()));
        Template { method: "GET".into(), origin, path, query, ..Template::default() }
    }

    /// The request for these values.
    pub fn fill(&self, values: &Values) -> Result<Outgoing, Misfit> {
        let path = fill_path(&self.path, values)?;
        let url = Url::parse(&self.origin).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or_else(|| Misfit::new("the tool has no valid address", &self.origin))?;
        url.set_path(&path);
        url.set_query(Some(fill_pairs(&self.query, values)?).filter(|it| !it.is_empty()).as_deref());
        let mut headers = Pairs::new();
        for (name, pattern) in &self.headers {
            match expand(pattern, values, str::to_owned)? {
                Some(value) if value.chars().any(char::is_control) => {
                    return Err(Misfit::new("an argument for a header has a line break or the like", name));
                }
                value => headers.extend(value.map(|value| (name.clone(), value))),
            }
        }
        let body = match &self.body {
            Some(Body::Json(json)) => fill_json(json, values)?.map(|json| json.to_string()),
            Some(Body::Form(pairs)) => Some(fill_pairs(pairs, values)?),
            None => None,
        };
        Ok(Outgoing { method: self.method.clone(), url, headers, body })
    }

    /// The names of its holes, some perhaps twice.
    pub(crate) fn holes(&self) -> Vec<&str> {
        let mut texts = vec![self.path.as_str()];
        texts.extend(self.query.iter().chain(&self.headers).map(|(_, value)| value.as_str()));
        match &self.body {
            Some(Body::Json(json)) => texts.extend(crate::json::leaves(json).iter().filter_map(|it| it.value.as_str())),
            Some(Body::Form(pairs)) => texts.extend(pairs.iter().map(|(_, value)| value.as_str())),
            None => {}
        }
        texts.into_iter().flat_map(holes_in).collect()
    }
}

/// The pattern that stands for exactly `text`.
pub fn fixed(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

pub fn hole(name: &str) -> String {
    format!("{{{name}}}")
}

pub fn hole_in_form(name: &str, form: &str) -> String {
    format!("{{{name}|{form}}}")
}

pub fn holes_in(pattern: &str) -> impl Iterator<Item = &str> {
    pieces(pattern).filter_map(|piece| if let Piece::Hole { name, .. } = piece { Some(name) } else { None })
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match rest.find(['{', '}']) {
            _ if rest.is_empty() => return None,
            Some(0) if rest.starts_with("{{") || rest.starts_with("}}") => (Piece::Fixed(&rest[..1]), 2),
            Some(0) => match rest[1..]
                .find(['{', '}'])
                .filter(|&end| rest.starts_with('{') && rest[1 + end..].starts_with('}'))
            {
                Some(end) => {
                    let (name, form) = rest[1..=end].split_once('|').unwrap_or((&rest[1..=end], ""));
                    (Piece::Hole { name, form }, end + 2)
                }
                None => (Piece::Fixed(&rest[..1]), 1),
            },
            end => (Piece::Fixed(&rest[..end.unwrap_or(rest.len())]), end.unwrap_or(rest.len())),
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// The name and the form, if the pattern is one hole and no more.
fn sole_hole(pattern: &str) -> Option<(&str, &str)> {
    let mut pieces = pieces(pattern);
    match (pieces.next(), pieces.next()) {
        (Some(Piece::Hole { name, form }), None) => Some((name, form)),
        _ => None,
    }
}

/// `None` if a hole has no value.
fn expand(pattern: &str, values: &Values, encode: impl Fn(&str) -> String) -> Result<Option<String>, Misfit> {
    let mut text = String::new();
    for piece in pieces(pattern) {
        match piece {
            Piece::Fixed(part) => text.push_str(part),
            Piece::Hole { name, form } => {
                let Some(value) = values.get(name) else { return Ok(None) };
                let unfit = || Misfit::new("an argument cannot be written where it goes", name);
                text.push_str(&encode(&written(value, form).ok_or_else(unfit)?));
            }
        }
    }
    Ok(Some(text))
}

fn written(value: &Value, form: &str) -> Option<String> {
    let (form, detail) = form.split_once(' ').unwrap_or((form, ","));
    if let Value::Array(items) = value {
        return Some(items.iter().map(text_of).collect::<Option<Vec<_>>>()?.join(detail));
    }
    let text = text_of(value)?;
    Some(match form {
        "quoted" => Value::from(text).to_string().strip_prefix('"')?.strip_suffix('"')?.to_owned(),
        "number" => text.parse::<serde_json::Number>().ok()?.to_string(),
        "lower" => text.to_lowercase(),
        "offset" => text.parse::<u64>().ok()?.checked_sub(1)?.checked_mul(detail.parse().ok()?)?.to_string(),
        _ => text,
    })
}

pub fn fill_path(pattern: &str, values: &Values) -> Result<String, Misfit> {
    let segment = |pattern: &str| {
        let text = expand(pattern, values, |value| utf8_percent_encode(value, RESERVED).to_string())?;
        let text = text.ok_or_else(|| Misfit::new("a required argument is missing", pattern))?;
        // Many servers decode a slash before they route.
        let plain = text.to_lowercase().replace("%2e", ".").replace("%5c", "/").replace("%2f", "/");
        match holes_in(pattern).next() {
            Some(name) if text.is_empty() || plain.split('/').any(|step| matches!(step, "." | "..")) => {
                Err(Misfit::new("an argument would leave its place in the path", name))
            }
            _ => Ok(text),
        }
    };
    Ok(pattern.split('/').map(segment).collect::<Result<Vec<_>, _>>()?.join("/"))
}

pub fn fill_pairs(pairs: &Pairs, values: &Values) -> Result<String, Misfit> {
    let mut text = form_urlencoded::Serializer::new(String::new());
    for (name, pattern) in pairs {
        let list =
            sole_hole(pattern).filter(|(_, form)| form.is_empty()).and_then(|(own, _)| values.get(own)?.as_array());
        match list {
            Some(items) => text.extend_pairs(items.iter().filter_map(text_of).map(|item| (name, item))),
            None => text.extend_pairs(expand(pattern, values, str::to_owned)?.map(|value| (name, value))),
        };
    }
    // Every server takes this for a space, and not every one a plus.
    Ok(text.finish().replace('+', "%20"))
}

fn fill_json(json: &Value, values: &Values) -> Result<Option<Value>, Misfit> {
    Ok(match json {
        Value::String(pattern) => match sole_hole(pattern) {
            Some((name, "value")) => values.get(name).cloned(),
            Some((name, form)) if form == "number" || form.starts_with("offset") => {
                let number = |text: String| text.parse().map(Value::Number);
                let text = expand(pattern, values, str::to_owned)?;
                text.map(number).transpose().map_err(|_| Misfit::new("an argument must be a number", name))?
            }
            _ => expand(pattern, values, str::to_owned)?.map(Value::from),
        },
        Value::Array(items) => {
            Some(items.iter().filter_map(|item| fill_json(item, values).transpose()).collect::<Result<_, _>>()?)
        }
        Value::Object(members) => {
            let member =
                |(key, value): (&String, _)| Some(fill_json(value, values).transpose()?.map(|it| (key.clone(), it)));
            Some(members.iter().filter_map(member).collect::<Result<Map<_, _>, _>>()?.into())
        }
        other => Some(other.clone()),
    })
}
