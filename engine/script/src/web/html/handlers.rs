//! Attributes such as `onclick`. <https://html.spec.whatwg.org/#event-handler-idl-attributes>

use crate::bridge::Table;
use crate::quickjs::Value;

const GLOBAL: &str = "onabort onanimationend onanimationiteration onanimationstart onauxclick onbeforeinput onblur \
    oncancel oncanplay onchange onclick onclose oncontextmenu oncopy oncut ondblclick ondrag ondragend ondragenter \
    ondragleave ondragover ondragstart ondrop onended onerror onfocus oninput oninvalid onkeydown onkeypress onkeyup \
    onload onloadeddata onloadedmetadata onloadstart onmousedown onmouseenter onmouseleave onmousemove onmouseout \
    onmouseover onmouseup onpaste onpause onplay onpointercancel onpointerdown onpointerenter onpointerleave \
    onpointermove onpointerout onpointerover onpointerup onprogress onreset onresize onscroll onscrollend onselect \
    onselectionchange onselectstart onslotchange onsubmit ontimeupdate ontoggle ontransitionend onwheel";

const WINDOW: &str = "onbeforeunload onhashchange onmessage onoffline ononline onpagehide onpageshow onpopstate \
    onstorage onunhandledrejection onunload";

pub fn define_global(table: &mut Table) {
    define(table, GLOBAL);
}

pub fn define_window(table: &mut Table) {
    define(table, WINDOW);
}

pub fn define(table: &mut Table, names: &'static str) {
    const FILE: &str = "dom/event_target.js";
    for name in names.split_ascii_whitespace() {
        let kind = &name["on".len()..];
        table.on::<Value>().attribute(
            name,
            move |realm, target| realm.call_library(FILE, "getHandler", &[target, Value::string(kind)?]),
            move |realm, target, handler: Value| {
                realm.call_library(FILE, "setHandler", &[target, Value::string(kind)?, handler]).map(drop)
            },
        );
    }
}
