//! Calling a listener, and `window.event`. <https://dom.spec.whatwg.org/#concept-event-listener-inner-invoke>

use std::cell::RefCell;

use crate::bridge::Table;
use crate::quickjs::{Attributes, Result, Value};
use crate::realm::Realm;

/// The event that one of a realm's listeners is handling.
#[derive(Default)]
pub struct CurrentEvent(RefCell<Option<Value>>);

pub fn define_window(table: &mut Table) {
    table.on::<Value>().attribute(
        "event",
        |realm, _| realm.web.current_event.0.borrow().clone().unwrap_or(Value::UNDEFINED),
        |_, _, value: Value| Value::global().define("event", value, Attributes::PLAIN),
    );
}

pub fn define_host(table: &mut Table) {
    table.on::<Value>().method("callListener", |realm, _, (listener, target, event, is_hidden): (Value, _, _, _)| {
        realm.context_of(&listener).enter(|home| call(home, &listener, target, event, is_hidden))
    });
}

fn call(home: &Realm, listener: &Value, target: Value, event: Value, is_hidden: bool) -> Result<()> {
    let current = &home.web.current_event.0;
    let outer = current.borrow().clone();
    if !is_hidden {
        current.replace(Some(event.clone()));
    }
    let outcome = home.enter(|| match listener.is_function() {
        true => listener.call(&target, &[event]),
        false => listener.get("handleEvent")?.call(listener, &[event]),
    });
    current.replace(outer);
    outcome.map(drop)
}
