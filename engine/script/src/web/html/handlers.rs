//! Attributes such as `onclick`. <https://html.spec.whatwg.org/#event-handler-idl-attributes>

use gleaner_dom::{Change, LocalName, NodeId, local_name, ns};

use crate::bridge::{IntoJs, Table};
use crate::quickjs::{Attributes, Result, Script, Value};
use crate::realm::Realm;

const FILE: &str = "html/handlers.js";

const GLOBAL: &str = "onabort onanimationcancel onanimationend onanimationiteration onanimationstart onauxclick \
    onbeforeinput onbeforematch onbeforetoggle onblur oncancel oncanplay oncanplaythrough onchange onclick onclose \
    oncommand oncontextlost oncontextmenu oncontextrestored oncopy oncuechange oncut ondblclick ondrag ondragend \
    ondragenter ondragleave ondragover ondragstart ondrop ondurationchange onemptied onended onerror onfocus \
    onformdata ongotpointercapture oninput oninvalid onkeydown onkeypress onkeyup onload onloadeddata \
    onloadedmetadata onloadstart onlostpointercapture onmousedown onmouseenter onmouseleave onmousemove onmouseout \
    onmouseover onmouseup onmousewheel onpaste onpause onplay onplaying onpointercancel onpointerdown onpointerenter \
    onpointerleave onpointermove onpointerout onpointerover onpointerup onprogress onratechange onreset onresize \
    onscroll onscrollend onsecuritypolicyviolation onseeked onseeking onselect onselectionchange onselectstart \
    onslotchange onstalled onsubmit onsuspend ontimeupdate ontoggle ontransitioncancel ontransitionend \
    ontransitionrun ontransitionstart onvolumechange onwaiting onwebkitanimationend onwebkitanimationiteration \
    onwebkitanimationstart onwebkittransitionend onwheel";

const WINDOW: &str = "onafterprint onbeforeprint onbeforeunload onhashchange onlanguagechange onmessage \
    onmessageerror onoffline ononline onpagehide onpageshow onpopstate onrejectionhandled onstorage \
    onunhandledrejection onunload";

/// Any element has these, but those of `body` and `frameset` are the window's.
const FORWARDED: &str = "onblur onerror onfocus onload onresize onscroll";

/// Markup may have these, though elements have no such properties.
const MARKUP_ONLY: &str = "onfocusin onfocusout";

fn lists(names: &str, kind: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name["on".len()..] == *kind)
}

pub fn define_global(table: &mut Table) {
    define(table, GLOBAL);
}

pub fn define_window(table: &mut Table) {
    define(table, WINDOW);
}

pub fn define(table: &mut Table, names: &'static str) {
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

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("isHandlerType", |_, _, kind: String| {
        [GLOBAL, WINDOW, MARKUP_ONLY].iter().any(|own| lists(own, &kind))
    });
    host.method("handlerOwner", |realm, _, (target, kind): (Value, String)| {
        match target.as_handle().map(NodeId::from_index).filter(|&element| realm.forwards_handler(element, &kind)) {
            Some(body) => realm.in_realm_of(body, |realm| realm.shows(body).then(Value::global)),
            None => Some(target),
        }
    });
    host.method("compileHandler", |realm, _, (element, kind, source): (NodeId, String, String)| {
        realm.in_realm_of(element, |realm| {
            if !realm.shows(element) || !realm.runs_scripts() {
                return Value::UNDEFINED;
            }
            if !realm.may_run_handler(element, &source) {
                return Value::NULL;
            }
            let handler = realm.compile_handler(element, &kind, &source);
            handler.inspect_err(|exception| realm.report(exception)).unwrap_or(Value::NULL)
        })
    });
}

impl Realm {
    fn shows(&self, node: NodeId) -> bool {
        self.dom().document_of(node) == self.document()
    }

    fn is_body(&self, element: NodeId) -> bool {
        matches!(self.dom().tag(element), Some(&local_name!("body") | &local_name!("frameset")))
    }

    fn forwards_handler(&self, element: NodeId, kind: &str) -> bool {
        self.is_body(element) && (lists(WINDOW, kind) || lists(FORWARDED, kind))
    }

    /// <https://html.spec.whatwg.org/#getting-the-current-value-of-the-event-handler>
    fn compile_handler(&self, element: NodeId, kind: &str, source: &str) -> Result<Value> {
        let is_for_window = self.forwards_handler(element, kind);
        let form = Some(element).filter(|_| !self.dom().control_type(element).is_empty());
        let form = form.and_then(|control| self.dom().form_owner(control));
        let scopes = if is_for_window { Vec::new() } else { [Some(self.document()), form, Some(element)].to_vec() };
        let scopes: Vec<_> = scopes.into_iter().flatten().collect();
        let opening: String = (0..scopes.len()).map(|index| format!("with (this[{index}]) ")).collect();
        let parameters = match kind {
            "error" if is_for_window => "event, source, lineno, colno, error",
            _ if self.dom().name(element).is_some_and(|name| name.ns == ns!(svg)) => "evt",
            _ => "event",
        };
        let source = format!("(function () {{ {opening}return function ({parameters}) {{\n{source}\n}} }})");
        let make = Script::compile(source, self.environment.url().as_str())?.run()?;
        let handler = make.call(&scopes.into_js(self)?, &[])?;
        handler.define("name", Value::string(&format!("on{kind}"))?, Attributes::HIDDEN)?;
        Ok(handler)
    }

    /// Notes the handler attributes that must be read now. Those that an element was made with are read when an event
    /// reaches it, but the window's cannot be.
    #[inline]
    pub fn note_handler_change(&self, change: &Change, due: &mut Vec<(NodeId, LocalName)>) {
        match *change {
            Change::Attribute { element, ref name, .. } if name.local.starts_with("on") && name.ns == ns!() => {
                due.push((element, name.local.clone()));
            }
            Change::Connected(body) if self.is_body(body) => {
                let dom = self.dom();
                let names = dom.attributes(body).map(|(name, _)| name.local.clone());
                due.extend(names.filter(|name| name.starts_with("on")).map(|name| (body, name)));
            }
            _ => {}
        }
    }

    pub fn read_handler_attribute(&self, element: NodeId, name: &str) -> Result<()> {
        self.call_library(FILE, "attributeChanged", &[self.wrap(element)?, Value::string(&name["on".len()..])?])
            .map(drop)
    }
}
