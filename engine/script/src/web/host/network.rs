//! Requests and responses, for the library.

use bytes::Bytes;
use gleaner_dom::ResourceType;
use gleaner_wire::{Credentials, Mode, Redirect, Request, ResponseKind};
use url::Url;

use crate::bridge::{FromJs, IntoJs, Table, record};
use crate::page::Outcome;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("fetch", |realm, _, (request, callback): (Request, Value)| {
        let url = request.url.clone();
        realm.fetch(request, move |realm, outcome| {
            callback.call(&Value::UNDEFINED, &[response(realm, &url, outcome)?]).map(drop)
        }) as f64
    });
    host.method("fetchNow", |realm, _, request: Request| {
        response(realm, &request.url.clone(), realm.fetch_now(request))
    });
    host.method("abortFetch", |realm, _, id: f64| realm.abort_fetch(id as u64));
    host.method("setBlob", |realm, _, (url, content_type, bytes): (String, Option<String>, Option<Bytes>)| {
        let mut blobs = realm.network.blobs.borrow_mut();
        drop(match content_type.zip(bytes) {
            Some(blob) => blobs.insert(url, blob),
            None => blobs.remove(&url),
        });
    });
}

impl FromJs for Request {
    fn from_js(value: &Value) -> Result<Request> {
        let word = |name| value.member::<String>(name);
        let pair = |header: Value| Ok((header.member("0")?, header.member("1")?));
        Ok(Request {
            id: 0,
            url: value.member("url")?,
            method: word("method")?,
            headers: value.member::<Vec<Value>>("headers")?.into_iter().map(pair).collect::<Result<_>>()?,
            body: value.member("body")?,
            resource: match word("resource")?.as_str() {
                "xhr" => ResourceType::Xhr,
                "beacon" => ResourceType::Beacon,
                _ => ResourceType::Fetch,
            },
            mode: match word("mode")?.as_str() {
                "same-origin" => Mode::SameOrigin,
                "no-cors" => Mode::NoCors,
                _ => Mode::Cors,
            },
            credentials: match word("credentials")?.as_str() {
                "omit" => Credentials::Omit,
                "include" => Credentials::Include,
                _ => Credentials::SameOrigin,
            },
            redirect: match word("redirect")?.as_str() {
                "error" => Redirect::Error,
                "manual" => Redirect::Manual,
                _ => Redirect::Follow,
            },
        })
    }
}

/// Null for a network error, whose cause goes to the console alone.
fn response(realm: &Realm, url: &Url, outcome: Outcome) -> Result<Value> {
    let Ok(response) = outcome.inspect_err(|why| realm.log_failed_request(url, why)) else { return Ok(Value::NULL) };
    let kind = match response.kind {
        ResponseKind::Basic => "basic",
        ResponseKind::Cors => "cors",
        ResponseKind::Opaque => "opaque",
        ResponseKind::OpaqueRedirect => "opaqueredirect",
    };
    let is_readable = matches!(response.kind, ResponseKind::Basic | ResponseKind::Cors);
    record([
        ("type", Value::string(kind)?),
        ("url", Value::string(if is_readable { &response.url[..url::Position::AfterQuery] } else { "" })?),
        ("redirected", Value::boolean(response.redirected)),
        ("status", Value::number(response.status.into())),
        ("statusText", Value::string(&response.status_text)?),
        ("headers", response.headers.into_js(realm)?),
        ("body", Value::buffer(&response.body)?),
    ])
}
