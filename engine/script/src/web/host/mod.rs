//! The native functions that only the library may call. `js/host.d.ts` describes each.

mod compression;
mod elements;
mod forms;
mod input;
mod intl;
mod network;
mod storage;
mod text;

use std::time::Duration;

use bytes::Bytes;
use gleaner_dom::{ConsoleLevel, NodeId};
use gleaner_policy::digest::Algorithm;
use gleaner_wire::{Milestone, Navigation};
use url::Url;

use super::{cssom, dom, html};
use crate::bridge::{FromJs, Rest, Table};
use crate::page::Handler;
use crate::quickjs::{Exception, Result, Value};

impl FromJs for Url {
    fn from_js(value: &Value) -> Result<Url> {
        Url::parse(&value.to_text()?).map_err(|_| Exception::type_error("Invalid URL"))
    }
}

/// A `Uint8Array`.
impl FromJs for Bytes {
    fn from_js(value: &Value) -> Result<Bytes> {
        value.to_bytes().map(Bytes::from)
    }
}

pub fn define(table: &mut Table) {
    define_scripting(table);
    define_nodes(table);
    define_environment(table);
    storage::define(table);
    compression::define(table);
    elements::define(table);
    forms::define(table);
    input::define(table);
    text::define(table);
    network::define(table);
    intl::define(table);
    super::language::define_host(table);
    super::wasm::define_host(table);
    cssom::define_host(table);
    super::html::define_host(table);
    dom::define_host(table);
    html::define_reactions(table);
    crate::extensions::define_host(table);
}

fn define_scripting(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("global", |realm, _, name: String| {
        realm.excuse_call();
        realm.global(&name)
    });
    host.method("shared", |realm, _, (name, make): (String, Value)| {
        realm.excuse_call();
        realm.shared(name, &make)
    });
    host.method("invoke", |realm, _, Rest(list): Rest<Value>| match &list[..] {
        [callback, this, arguments @ ..] => realm.invoke(callback, this, arguments),
        _ => Err(Exception::type_error("Not enough arguments.")),
    });
    host.method("refuseEval", |realm, _, ()| _ = realm.may_eval());
    host.method("queueTask", |realm, _, task: Value| {
        realm.queue_task(move |_| task.call(&Value::UNDEFINED, &[]).map(drop))
    });
    host.method("later", |realm, _, (callback, delay): (Value, usize)| {
        realm.timers.set(Handler::Call(callback, Vec::new()), Duration::from_millis(delay as u64), false)
    });
    host.method("cancelLater", |realm, _, id: i32| realm.timers.clear(id));
    // As coarse as in Chromium.
    host.method("now", |realm, _, ()| (realm.timers.now().as_micros() / 100) as f64 / 10.0);
    host.method("timeOrigin", |realm, _, ()| realm.timers.origin().as_secs_f64() * 1000.0);
    host.method("log", |realm, _, (level, text): (String, String)| {
        let level = match level.as_str() {
            "debug" => ConsoleLevel::Debug,
            "info" => ConsoleLevel::Info,
            "warn" => ConsoleLevel::Warn,
            "error" => ConsoleLevel::Error,
            _ => ConsoleLevel::Log,
        };
        realm.console.log(level, &text);
    });
    host.method("random", |_, _, length: usize| {
        let mut bytes = vec![0; length.min(1 << 16)];
        getrandom::fill(&mut bytes).map_err(|error| Exception::dom(c"OperationError", &error.to_string()))?;
        Value::buffer(&bytes)
    });
    host.method("digest", |_, _, (name, bytes): (String, Bytes)| {
        let algorithm = match name.as_str() {
            "SHA-1" => Algorithm::Sha1,
            "SHA-256" => Algorithm::Sha256,
            "SHA-384" => Algorithm::Sha384,
            "SHA-512" => Algorithm::Sha512,
            _ => return None,
        };
        Some(Value::buffer(&algorithm.digest(&bytes)))
    });
}

fn define_nodes(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("windowOf", |realm, _, node: NodeId| {
        realm.in_realm_of(node, |realm| (realm.dom().document_of(node) == realm.document()).then(Value::global))
    });
    host.method("isNode", |_, _, value: Value| value.as_handle().is_some());
    host.method("attribute", |realm, _, (node, name): (Value, String)| {
        realm.dom().attribute_named(NodeId::from_index(node.as_handle()?), &name).map(Value::string)
    });
    host.method("findTarget", |realm, _, ()| realm.find_target());
    host.method("contentVersion", |realm, _, ()| realm.dom().content_version() as f64);
}

fn define_environment(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("userAgent", |realm, _, ()| realm.environment.load().user_agent.clone());
    host.method("mimicsChrome", |realm, _, ()| realm.environment.load().mimics_chrome);
    host.method("isOffline", |realm, _, ()| realm.driving.is_offline());
    host.method("languages", |realm, _, ()| realm.environment.load().languages.clone());
    host.method("url", |realm, _, ()| String::from(realm.environment.url()));
    host.method("setUrl", |realm, _, url: Url| {
        realm.set_url(url);
        realm.reach_milestone(Milestone::Moved);
    });
    host.method("origin", |realm, _, ()| realm.environment.origin().ascii_serialization());
    host.method("resolve", |realm, _, address: String| realm.resolve(&address).map(String::from));
    host.method("resolveAsUtf8", |realm, _, address: String| realm.base_url().join(&address).ok().map(String::from));
    host.method("navigate", |realm, _, (url, target): (Url, Option<String>)| {
        realm.navigate(&realm.choose_target(&target.unwrap_or_default()), Navigation { url, post: None })
    });
    host.method("resolveSpecifier", |realm, _, (specifier, base): (String, Url)| {
        realm.resolve_specifier(&specifier, &base)
    });
    host.method("reload", |realm, _, ()| realm.reload());
}
