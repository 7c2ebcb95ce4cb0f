//! Stacks in V8's shape, which libraries parse. <https://v8.dev/docs/stack-trace-api>
//!
//! QuickJS records the frames as an error is made. They are reshaped only when `stack` is read.

use crate::bridge::Native;
use crate::quickjs::{Attributes, Exception, Result, Value};
use crate::realm::Realm;

const FRAME: &str = "    at ";

/// The engine's own functions.
pub struct Originals {
    get_stack: Value,
    capture: Value,
    set_prepare: Value,
}

thread_local! {
    static GET_STACK: Native = Native::new(0, |realm, error, _| shaped(error, originals(realm).get_stack.call(error, &[])?));
    static SET_STACK: Native = Native::new(1, set_stack);
    static CAPTURE: Native = Native::new(2, capture);
    static SET_PREPARE: Native = Native::new(1, set_prepare);
}

pub fn set_up(realm: &Realm) -> Result<()> {
    let (errors, prototype) = (realm.primordial("Error"), realm.primordial("Error").get("prototype")?);
    let (Some(stack), Some(prepare)) = (prototype.own_property("stack")?, errors.own_property("prepareStackTrace")?)
    else {
        return Err(Exception::type_error("The engine's errors have changed."));
    };
    let capture = errors.get("captureStackTrace")?;
    realm.web.language.stack.get_or_init(|| Originals {
        get_stack: stack.getter,
        capture,
        set_prepare: prepare.setter,
    });
    let [get, set, capture, set_prepare] =
        [("stack", &GET_STACK), ("stack", &SET_STACK), ("captureStackTrace", &CAPTURE), ("set", &SET_PREPARE)]
            .map(|(name, native)| realm.function(name, native.with(|native| *native)));
    prototype.define_accessor("stack", get?, set?, Attributes::HIDDEN)?;
    errors.define("captureStackTrace", capture?, Attributes::HIDDEN)?;
    errors.define_accessor("prepareStackTrace", prepare.getter, set_prepare?, Attributes::HIDDEN)
}

fn originals(realm: &Realm) -> &Originals {
    realm.web.language.stack.get().expect("they are kept before their replacements are installed")
}

/// Unlike QuickJS's, this takes any value, and leaves the property out of `Object.keys`.
fn set_stack(_: &Realm, error: &Value, list: &[Value]) -> Result<Value> {
    error.define("stack", list.first().cloned().unwrap_or(Value::UNDEFINED), Attributes::HIDDEN)?;
    Ok(Value::UNDEFINED)
}

fn capture(realm: &Realm, this: &Value, list: &[Value]) -> Result<Value> {
    let target = &list.first().cloned().unwrap_or(Value::UNDEFINED);
    // The frames start below this function's, unless another is named.
    let last_hidden = match list.get(1).filter(|function| function.is_function()) {
        Some(function) => function.clone(),
        None => realm.function("captureStackTrace", CAPTURE.with(|native| *native))?,
    };
    originals(realm).capture.call(this, &[target.clone(), last_hidden])?;
    set_stack(realm, target, &[shaped(target, target.get("stack")?)?])
}

fn set_prepare(realm: &Realm, this: &Value, list: &[Value]) -> Result<Value> {
    let set = &originals(realm).set_prepare;
    realm.call_library("language/call_site.js", "extendCallSites", std::slice::from_ref(set))?;
    set.call(this, list)
}

/// Puts the error's name and message first, and leaves out the frames that are not the page's.
/// What `Error.prepareStackTrace` has made is kept as it is.
fn shaped(error: &Value, frames: Value) -> Result<Value> {
    let text = if frames.is_string() { frames.to_text()? } else { return Ok(frames) };
    if !text.is_empty() && !text.starts_with(FRAME) {
        return Ok(frames);
    }
    let name = error.member::<Option<String>>("name")?.unwrap_or_else(|| "Error".to_owned());
    let message = error.member::<Option<String>>("message")?.unwrap_or_default();
    let mut stack = [name.as_str(), &message].join(if name.is_empty() || message.is_empty() { "" } else { ": " });
    for frame in text.lines().filter_map(|line| line.strip_prefix(FRAME)) {
        let place = ["<anonymous> (", "<eval> ("].iter().find_map(|start| frame.strip_prefix(start)?.strip_suffix(')'));
        if !frame.ends_with(" (native)") && !frame.contains(" (gleaner:") {
            stack.extend(["\n", FRAME, place.unwrap_or(frame)]);
        }
    }
    Value::string(&stack)
}
