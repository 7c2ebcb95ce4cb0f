//! Requests and responses, for the library.

use std::rc::Rc;

use bytes::Bytes;
use data_url::mime::Mime;
use gleaner_dom::ResourceType;
use gleaner_policy::cors;
use gleaner_wire::{Credentials, Mode, Piece, Redirect, Request, ResponseKind};
use url::Url;

use crate::bridge::{FromJs, IntoJs, Table, record};
use crate::page::{OnPiece, Outcome};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("fetch", |realm, _, (request, callback, on_piece): (Request, Value, Option<Value>)| {
        let (url, same_url) = (request.url.clone(), request.url.clone());
        let callback = move |realm: &Realm, outcome| {
            callback.call(&Value::UNDEFINED, &[response(realm, &url, outcome)?]).map(drop)
        };
        let on_piece = on_piece.map(|on_piece| {
            Rc::new(move |realm: &Realm, own| {
                on_piece.call(&Value::UNDEFINED, &[piece(realm, &same_url, own)?]).map(drop)
            }) as OnPiece
        });
        realm.fetch_in_pieces(request, Box::new(callback), on_piece) as f64
    });
    host.method("fetchNow", |realm, _, request: Request| {
        response(realm, &request.url.clone(), realm.fetch_now(request))
    });
    host.method("abortFetch", |realm, _, id: f64| realm.abort_fetch(id as u64));
    host.method("setBlob", |realm, _, (url, content_type, bytes): (String, Option<String>, Option<Bytes>)| {
        match content_type.zip(bytes) {
            Some((content_type, bytes)) => realm.network.blobs.publish(url, content_type, bytes),
            None => realm.network.blobs.revoke(&url),
        }
    });
    host.method("sendText", |realm, _, (id, text): (f64, String)| realm.send_on_socket(id as u64, Piece::Text(text)));
    host.method("sendBytes", |realm, _, (id, bytes): (f64, Bytes)| {
        realm.send_on_socket(id as u64, Piece::Bytes(bytes))
    });
    host.method("closeSocket", |realm, _, (id, code, reason): (f64, Option<i32>, String)| {
        realm.send_on_socket(id as u64, Piece::Close(code.map(|code| code as u16), reason))
    });
    host.method("maySendHeader", |_, _, (name, value, has_cors): (String, String, bool)| {
        !cors::is_forbidden_request_header(&name, &value) && (has_cors || cors::is_allowed_without_cors(&name, &value))
    });
    host.method("parseMediaType", |realm, _, text: String| {
        let Ok(kind) = text.parse::<Mime>() else { return Ok(Value::NULL) };
        record([
            ("text", Value::string(&kind.to_string())?),
            ("essence", Value::string(&format!("{}/{}", kind.type_, kind.subtype))?),
            ("parameters", kind.parameters.into_js(realm)?),
        ])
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
            integrity: word("integrity")?,
            limits: Vec::new(),
            hides_referrer: value.member("hidesReferrer")?,
            may_stream: false,
            resource: match word("resource")?.as_str() {
                "xhr" => ResourceType::Xhr,
                "beacon" => ResourceType::Beacon,
                "eventsource" => ResourceType::EventSource,
                "websocket" => ResourceType::WebSocket,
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
        ("isOpen", Value::boolean(response.is_open)),
    ])
}

fn piece(realm: &Realm, url: &Url, piece: Piece) -> Result<Value> {
    let (kind, data) = match piece {
        Piece::Bytes(bytes) => ("bytes", Value::buffer(&bytes)?),
        Piece::Text(text) => ("text", Value::string(&text)?),
        Piece::End => ("end", Value::NULL),
        Piece::Close(code, reason) => ("close", (code.map(i32::from), reason).into_js(realm)?),
        Piece::Failure(why) => {
            realm.log_failed_request(url, &why);
            ("failure", Value::NULL)
        }
    };
    record([("kind", Value::string(kind)?), ("data", data)])
}
