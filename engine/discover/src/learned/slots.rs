//! Turns a request that was seen into a template, by asking about each of its values.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::form_urlencoded;

use super::traffic::{Belongings, Exchange, Pairs, header};
use crate::json::{self, is_field_name, text_of};
use crate::template::fixed;
use crate::{Body, Template, words};

const MOST_SLOTS: usize = 200;
const LONGEST_BODY: usize = 32 << 10;

/// The browser sets these, or they only trace a request.
const AMBIENT_HEADERS: &str = "useragent acceptencoding acceptlanguage cookie referer origin host connection contentlength \
    cachecontrol pragma priority te dnt upgradeinsecurerequests ifnonematch ifmodifiedsince traceparent tracestate baggage \
    sentrytrace xrequestid xcorrelationid";
const CACHE_BUSTERS: &str = "t ts cb timestamp nocache rand random";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Path,
    Query,
    Header,
    Body,
}

/// One value in a request.
pub struct Slot<'a> {
    pub place: Place,
    /// In a path, the segment before it.
    pub name: &'a str,
    /// Decoded. It is empty for a list.
    pub text: &'a str,
    /// Set in a JSON body.
    pub json: Option<&'a Value>,
}

/// Gives a slot's pattern, or `None` to keep it as it is, and for a list to be asked about its items.
pub type Judge<'a> = &'a mut dyn FnMut(&Slot) -> Result<Option<String>, &'static str>;

pub fn generalise(exchange: &Exchange, visitor: &Belongings, judge: Judge) -> Result<Template, &'static str> {
    let mut count = 0;
    let judge: Judge = &mut |slot| {
        count += 1;
        match slot.place {
            _ if count > MOST_SLOTS => Err("a request has too many values"),
            Place::Query | Place::Body if !slot.name.is_empty() && !is_field_name(slot.name) => {
                Err("a request has data for a name")
            }
            _ => judge(slot),
        }
    };
    let (mut path, mut before) = (Vec::new(), "");
    for segment in exchange.url.path().split('/') {
        let text = percent_decode_str(segment).decode_utf8_lossy();
        let slot = Slot { place: Place::Path, name: before, text: &text, json: None };
        path.push(if segment.is_empty() { None } else { judge(&slot)? }.unwrap_or_else(|| fixed(segment)));
        before = segment;
    }
    let is_buster = |(name, value): &(String, String)| {
        (name == "_" || words::is_among(name, CACHE_BUSTERS)) && value.len() >= 9 && value.parse::<f64>().is_ok()
    };
    let query = exchange.url.query_pairs().into_owned().filter(|pair| !is_buster(pair));
    let query = pairs(query, Place::Query, judge)?;
    let is_own = |(name, _): &&(String, String)| {
        !name.starts_with("sec-")
            && !words::is_one_of(name, AMBIENT_HEADERS)
            && header(&visitor.credentials, name).is_none()
    };
    let (typing, own): (Pairs, Pairs) = exchange
        .request_headers
        .iter()
        .filter(is_own)
        .cloned()
        .partition(|(name, _)| name == "accept" || name == "content-type");
    let mut headers = pairs(own, Place::Header, judge)?;
    headers.extend(typing.into_iter().filter(|(_, value)| value != "*/*").map(|(name, value)| (name, fixed(&value))));

    let is_form =
        header(&exchange.request_headers, "content-type").is_some_and(|it| it.contains("x-www-form-urlencoded"));
    let body = match exchange.request_body.as_deref().filter(|body| !body.is_empty()) {
        None => None,
        Some(body) if body.len() > LONGEST_BODY => return Err("a request's body is too long"),
        Some(body) => Some(match str::from_utf8(body).ok().and_then(|text| json::parse(text).ok()) {
            Some(json) => Body::Json(in_json(&json, "", judge)?),
            None if is_form => Body::Form(pairs(form_urlencoded::parse(body).into_owned(), Place::Body, judge)?),
            None => return Err("a request's body is neither JSON nor a form"),
        }),
    };
    let origin = exchange.url.origin().ascii_serialization();
    Ok(Template { method: exchange.method.clone(), origin, path: path.join("/"), query, headers, body })
}

fn pairs(given: impl IntoIterator<Item = (String, String)>, place: Place, judge: Judge) -> Result<Pairs, &'static str> {
    let pair = |(name, text): (String, String)| {
        let pattern = judge(&Slot { place, name: &name, text: &text, json: None })?;
        Ok((name, pattern.unwrap_or_else(|| fixed(&text))))
    };
    given.into_iter().map(pair).collect()
}

fn in_json(json: &Value, name: &str, judge: Judge) -> Result<Value, &'static str> {
    if let Value::Object(members) = json {
        let member = |(key, value): (&String, _)| match is_field_name(key) {
            true => Ok((key.clone(), in_json(value, key, judge)?)),
            false => Err("a request has data for a name"),
        };
        return members.iter().map(member).collect::<Result<Map<_, _>, _>>().map(Value::from);
    }
    let text = text_of(json).unwrap_or_default();
    match (judge(&Slot { place: Place::Body, name, text: &text, json: Some(json) })?, json) {
        (Some(pattern), _) => Ok(pattern.into()),
        (None, Value::Array(items)) => items.iter().map(|item| in_json(item, name, judge)).collect(),
        (None, Value::String(_)) => Ok(fixed(&text).into()),
        (None, _) => Ok(json.clone()),
    }
}
