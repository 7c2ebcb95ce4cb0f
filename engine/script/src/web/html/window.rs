//! The global object. <https://html.spec.whatwg.org/#the-window-object>

use std::time::Duration;

use gleaner_dom::ConsoleLevel;
use gleaner_wire::{Navigation, Prompt, PromptKind};
use url::{Host, Url};

use super::{frames, handlers};
use crate::bridge::{Rest, Table};
use crate::frames::Target;
use crate::page::Handler;
use crate::quickjs::{Attributes, Context, Exception, Key, Result, Value};
use crate::realm::Realm;
use crate::web::cssom;
use crate::web::dom::Collection;

/// Standard globals that the engine lacks. A look for one is counted, so that the next gap is easy to find.
const MISSING: &[&str] = &["Notification", "caches"];

/// The object in the global's prototype chain that answers for frames, and for elements with an id or a name.
struct NamedProperties(Context);

pub fn set_up_window(realm: &Realm) -> Result<()> {
    let (window, prototype) = (Value::global(), realm.prototype("Window")?);
    prototype.set_prototype(&realm.exotic_instance("EventTarget", NamedProperties(realm.context))?)?;
    window.set_prototype(&prototype)?;
    window.define_key(&realm.primordial("Symbol").get("toStringTag")?, Value::string("Window")?, Attributes::HIDDEN)?;
    window.define("window", window.clone(), Attributes::FIXED)?;
    let itself = ["self", "frames"].map(|name| (name, window.clone()));
    let plain = [("status", Value::string("")?), ("opener", Value::NULL)];
    for (name, value) in itself.into_iter().chain(plain).chain(cssom::window_geometry(realm)) {
        window.define(name, value, Attributes::PLAIN)?;
    }
    frames::set_up_window(realm)?;
    realm.define_members(&window, "WindowMembers", define)
}

fn define(table: &mut Table) {
    table.include("GlobalEventHandlers", handlers::define_global);
    handlers::define_window(table);
    frames::define_window(table);
    table.include("WindowOrWorkerGlobalScope", define_shared);
    table.in_library("html/history.js", &["location"], &[]);
    table.in_library("cssom/geometry.js", &[], &["scroll", "scrollBy", "scrollTo"]);
    crate::web::dom::define_current_event(table);
    let mut window = table.on::<Value>();
    window.method("alert", |realm, _, message| _ = show_dialog(realm, PromptKind::Alert, message, None));
    window.method("confirm", |realm, _, message| show_dialog(realm, PromptKind::Confirm, message, None).is_some());
    window.method("prompt", |realm, _, (message, default)| show_dialog(realm, PromptKind::Prompt, message, default));
    window.method("open", |realm, _, (address, target): (Option<String>, Option<String>)| {
        let target = realm.choose_target(target.as_deref().filter(|name| !name.is_empty()).unwrap_or("_blank"));
        if let Some(url) = address.filter(|address| !address.is_empty()).and_then(|address| realm.resolve(&address)) {
            realm.navigate(&target, Navigation { url, post: None })?;
        }
        match target {
            Target::PopUp if realm.may_appeal() => realm.call_library("html/foreign_window.js", "popUpWindow", &[]),
            target => target.window(),
        }
    });
    for name in [
        "captureEvents",
        "releaseEvents",
        "close",
        "stop",
        "focus",
        "blur",
        "print",
        "moveTo",
        "moveBy",
        "resizeTo",
        "resizeBy",
    ] {
        window.method(name, |_, _, ()| ());
    }
}

/// What workers have too.
pub fn define_shared(table: &mut Table) {
    let mut global = table.on::<Value>();
    global.attribute(
        "origin",
        |realm, _| realm.environment.origin().ascii_serialization(),
        |_, _, value: Value| Value::global().define("origin", value, Attributes::PLAIN),
    );
    global.getter("isSecureContext", |realm, _| is_trustworthy(&realm.environment.load().url));
    global.getter("crossOriginIsolated", |_, _| false);
    global.method("setTimeout", |realm, _, Rest(arguments)| set_timer(realm, arguments, false));
    global.method("setInterval", |realm, _, Rest(arguments)| set_timer(realm, arguments, true));
    global.method("requestAnimationFrame", |realm, _, callback: Value| -> Result<i32> {
        Ok(realm.timers.set(Handler::Frame(callable(callback)?), Duration::ZERO, false))
    });
    for name in ["clearTimeout", "clearInterval", "cancelAnimationFrame"] {
        global.method(name, |realm, _, id: Option<i32>| realm.timers.clear(id.unwrap_or(0)));
    }
    global.method("queueMicrotask", |realm, _, callback: Value| realm.queue_microtask(&callable(callback)?));
    global.method("reportError", |realm, _, error: Value| realm.report(&Exception(error)));
}

fn callable(callback: Value) -> Result<Value> {
    if callback.is_function() { Ok(callback) } else { Err(Exception::type_error("The callback is not a function.")) }
}

/// <https://w3c.github.io/webappsec-secure-contexts/#is-origin-trustworthy>
fn is_trustworthy(url: &Url) -> bool {
    url.scheme() == "https"
        || url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        })
}

/// `None` is Cancel, which is the answer unless the page is driven.
fn show_dialog(realm: &Realm, kind: PromptKind, message: Option<String>, default: Option<String>) -> Option<String> {
    let (dialog, message) = (format!("{kind:?}").to_lowercase(), message.unwrap_or_default());
    if realm.driving.is_driven() {
        return realm.ask(Prompt { kind, message }, default.unwrap_or_default());
    }
    realm.console.log(ConsoleLevel::Info, &format!("Dismissed {dialog}: {message}"));
    realm.console.prompt(kind, &message);
    None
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

/// What a window has by index or name, if `object` is the one that answers for it.
pub fn window_property(object: &Value, key: Key) -> Result<Option<Value>> {
    let Some(window) = object.data::<NamedProperties>() else { return Ok(None) };
    window.0.enter(|realm| own_window_property(realm, key))
}

pub fn own_window_property(realm: &Realm, key: Key) -> Result<Option<Value>> {
    match key {
        Key::Index(index) => realm.child_frames().get(index).map(|frame| frame.window()).transpose(),
        Key::Name(name) => named_property(realm, &name),
    }
}

/// <https://html.spec.whatwg.org/#named-access-on-the-window-object>
fn named_property(realm: &Realm, name: &str) -> Result<Option<Value>> {
    if let Some(frame) = realm.child_frame_named(name) {
        return frame.window().map(Some);
    }
    if let Some(api) = MISSING.iter().find(|&&api| api == name) {
        realm.console.note_missing(api);
    }
    let elements = realm.tree.borrow_mut().elements_named(realm.document(), name);
    match elements[..] {
        [] => Ok(None),
        [only] => realm.wrap(only).map(Some),
        _ => Collection::fixed(realm, elements).map(Some),
    }
}
