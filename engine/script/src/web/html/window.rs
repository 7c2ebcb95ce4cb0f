//! The global object. <https://html.spec.whatwg.org/#the-window-object>

use std::time::Duration;

use gleaner_dom::{ConsoleLevel, Dom};
use gleaner_wire::{Navigation, PromptKind};

use super::handlers;
use crate::bridge::{Rest, Table};
use crate::page::Handler;
use crate::quickjs::{Attributes, Exception, Result, Value};
use crate::realm::Realm;
use crate::web::cssom;

/// Standard globals that the engine lacks. A look for one is counted, so that the next gap is easy to find.
const MISSING: &[&str] = &[
    "BroadcastChannel",
    "EventSource",
    "FontFace",
    "Intl",
    "Notification",
    "OffscreenCanvas",
    "SharedWorker",
    "WebAssembly",
    "WebSocket",
    "Worker",
    "XMLSerializer",
    "XPathEvaluator",
    "XPathResult",
    "caches",
    "indexedDB",
];

/// The object in the global's prototype chain that answers for elements with an id.
struct NamedProperties;

pub fn set_up_window(realm: &Realm) -> Result<()> {
    let (window, prototype) = (Value::global(), realm.prototype("Window")?);
    prototype.set_prototype(&realm.exotic_instance("EventTarget", NamedProperties)?)?;
    window.set_prototype(&prototype)?;
    window.define_key(&realm.primordial("Symbol").get("toStringTag")?, Value::string("Window")?, Attributes::HIDDEN)?;
    for (name, value) in [("window", window.clone()), ("top", window.clone()), ("document", realm.wrap(Dom::DOCUMENT)?)]
    {
        window.define(name, value, Attributes::FIXED)?;
    }
    let itself = ["self", "parent", "frames"].map(|name| (name, window.clone()));
    let plain = [
        ("name", Value::string("")?),
        ("status", Value::string("")?),
        ("opener", Value::NULL),
        ("frameElement", Value::NULL),
        ("closed", Value::boolean(false)),
        ("length", Value::number(0.0)),
    ];
    for (name, value) in itself.into_iter().chain(plain).chain(cssom::window_geometry()) {
        window.define(name, value, Attributes::PLAIN)?;
    }
    realm.define_members(&window, "WindowMembers", define)
}

fn define(table: &mut Table) {
    table.include("GlobalEventHandlers", handlers::define_global);
    handlers::define_window(table);
    table.in_library("html/history.js", &["location", "origin", "isSecureContext"], &[]);
    table.in_library("dom/event_target.js", &["event"], &[]);
    let mut window = table.on::<Value>();
    window.method("setTimeout", |realm, _, Rest(arguments)| set_timer(realm, arguments, false));
    window.method("setInterval", |realm, _, Rest(arguments)| set_timer(realm, arguments, true));
    window.method("requestAnimationFrame", |realm, _, callback: Value| match callback.is_function() {
        true => Ok(realm.timers.set(Handler::Frame(callback), Duration::ZERO, false)),
        false => Err(Exception::type_error("The callback is not a function.")),
    });
    for name in ["clearTimeout", "clearInterval", "cancelAnimationFrame"] {
        window.method(name, |realm, _, id: Option<i32>| realm.timers.clear(id.unwrap_or(0)));
    }
    window.method("reportError", |realm, _, error: Value| realm.report(&Exception(error)));
    window.method("alert", |realm, _, message| dismiss(realm, PromptKind::Alert, message, ()));
    window.method("confirm", |realm, _, message| dismiss(realm, PromptKind::Confirm, message, false));
    window.method("prompt", |realm, _, message| dismiss(realm, PromptKind::Prompt, message, Value::NULL));
    // No window opens, but one that a person asked for is reported as a navigation.
    window.method("open", |realm, _, address: Option<String>| {
        let address = address.filter(|address| !address.is_empty() && realm.environment.is_acted_on());
        if let Some(url) = address.and_then(|address| realm.resolve(&address)) {
            realm.environment.navigate(Navigation { url, post: None });
        }
        Value::NULL
    });
    for name in [
        "close", "stop", "focus", "blur", "print", "scroll", "scrollTo", "scrollBy", "moveTo", "moveBy", "resizeTo",
        "resizeBy",
    ] {
        window.method(name, |_, _, ()| ());
    }
}

/// There is nobody to answer a dialog.
fn dismiss<T>(realm: &Realm, kind: PromptKind, message: Option<String>, answer: T) -> T {
    let (dialog, message) = (format!("{kind:?}").to_lowercase(), message.unwrap_or_default());
    realm.console.log(ConsoleLevel::Info, &format!("Dismissed {dialog}: {message}"));
    realm.console.prompt(kind, &message);
    answer
}

/// <https://html.spec.whatwg.org/#timer-initialisation-steps>
fn set_timer(realm: &Realm, arguments: Vec<Value>, repeats: bool) -> Result<i32> {
    let mut arguments = arguments.into_iter();
    let handler = arguments.next().unwrap_or(Value::UNDEFINED);
    let delay = arguments.next().map_or(Ok(0), |delay| delay.to_i32())?;
    let handler = if handler.is_function() {
        Handler::Call(handler, arguments.collect())
    } else {
        Handler::Evaluate(handler.to_text()?)
    };
    Ok(realm.timers.set(handler, Duration::from_millis(delay.max(0) as u64), repeats))
}

/// <https://html.spec.whatwg.org/#named-access-on-the-window-object>
pub fn named_property(realm: &Realm, name: &str) -> Result<Option<Value>> {
    if let Some(api) = MISSING.iter().find(|&&api| api == name) {
        realm.console.note_missing(api);
    }
    let element = realm.tree.borrow_mut().element_by_id(Dom::DOCUMENT, name);
    element.map(|element| realm.wrap(element)).transpose()
}
