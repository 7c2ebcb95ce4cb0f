//! The web APIs, one folder a standard. A binding only joins a rule of `gleaner_dom` to the bridge.
//!
//! APIs that are not hot are JavaScript, in the same folders under `js/`, and reach Rust through [`host`].

mod cssom;
mod dom;
mod host;
mod html;
mod language;
mod svg;
mod wasm;

pub use html::set_member;

use std::rc::Rc;

pub use cssom::is_rendered;
pub use dom::{List, fill_with_xml};
use gleaner_dom::{DocumentMode, Dom, NodeId, NodeKind, ns};
pub use host::define as define_host;
pub use html::{
    ElementSteps, has_named_properties, node_property, own_window_property, rendered_text_until, set_up_window,
    set_up_worker,
};
pub use language::set_up_language;

use crate::bridge::Global;
use crate::quickjs::{Key, Result, Value};
use crate::realm::Realm;

/// What the native APIs remember, for one realm.
#[derive(Default)]
pub struct WebState {
    associations: Rc<html::Associations>,
    cascade: cssom::Cascade,
    current_event: dom::CurrentEvent,
    custom_elements: html::CustomElements,
    language: language::Language,
    observers: Rc<dom::Observers>,
    reactions: Rc<html::Reactions>,
    rendering: cssom::Rendering,
    selectors: dom::Selectors,
    top_layer: Rc<html::TopLayer>,
    wasm: wasm::Wasm,
}

impl WebState {
    /// For another realm of the same tab.
    pub fn for_sibling(&self) -> WebState {
        WebState {
            associations: self.associations.clone(),
            observers: self.observers.clone(),
            reactions: self.reactions.clone(),
            top_layer: self.top_layer.clone(),
            ..WebState::default()
        }
    }
}

/// The standards that are JavaScript from end to end.
const LIBRARY: &[Global] = &[
    Global::Library("console.js", &["console"]),
    Global::Library("crypto.js", &["Crypto", "crypto"]),
    Global::Library("encoding.js", &["TextDecoder", "TextEncoder"]),
    Global::Library("fetch/event_source.js", &["EventSource"]),
    Global::Library("fetch/fetch.js", &["fetch"]),
    Global::Library("fetch/form_data.js", &["FormData"]),
    Global::Library("fetch/headers.js", &["Headers"]),
    Global::Library("fetch/request.js", &["Request"]),
    Global::Library("fetch/response.js", &["Response"]),
    Global::Library("fetch/web_socket.js", &["WebSocket"]),
    Global::Library("fetch/xhr.js", &["XMLHttpRequest", "XMLHttpRequestEventTarget", "XMLHttpRequestUpload"]),
    Global::Library("file.js", &["Blob", "File", "FileList"]),
    Global::Library("file_reader.js", &["FileReader"]),
    Global::Library("streams/byte_source.js", &["ReadableStreamBYOBRequest"]),
    Global::Library("html/string_list.js", &["DOMStringList"]),
    Global::Library("indexeddb/connection.js", &["IDBDatabase"]),
    Global::Library("indexeddb/cursor.js", &["IDBCursor", "IDBCursorWithValue"]),
    Global::Library("indexeddb/factory.js", &["IDBFactory", "indexedDB"]),
    Global::Library("indexeddb/idb_request.js", &["IDBOpenDBRequest", "IDBRequest", "IDBVersionChangeEvent"]),
    Global::Library("indexeddb/key_range.js", &["IDBKeyRange"]),
    Global::Library("indexeddb/object_store.js", &["IDBIndex", "IDBObjectStore"]),
    Global::Library("indexeddb/queries.js", &["IDBRecord"]),
    Global::Library("indexeddb/transaction.js", &["IDBTransaction"]),
    Global::Library("intl/intl.js", &["Intl"]),
    Global::Library(
        "streams/codecs.js",
        &["CompressionStream", "DecompressionStream", "TextDecoderStream", "TextEncoderStream"],
    ),
    Global::Library("streams/queuing.js", &["ByteLengthQueuingStrategy", "CountQueuingStrategy"]),
    Global::Library("streams/readable.js", &["ReadableStream"]),
    Global::Library(
        "streams/readers.js",
        &[
            "ReadableByteStreamController",
            "ReadableStreamBYOBReader",
            "ReadableStreamDefaultController",
            "ReadableStreamDefaultReader",
        ],
    ),
    Global::Library("streams/transform.js", &["TransformStream", "TransformStreamDefaultController"]),
    Global::Library(
        "streams/writable.js",
        &["WritableStream", "WritableStreamDefaultController", "WritableStreamDefaultWriter"],
    ),
    Global::Library("subtle_crypto.js", &["SubtleCrypto"]),
    Global::Library("time.js", &["Date"]),
    Global::Library("performance.js", &["Performance", "performance"]),
    Global::Library(
        "timeline.js",
        &[
            "PerformanceEntry",
            "PerformanceMark",
            "PerformanceMeasure",
            "PerformanceNavigation",
            "PerformanceNavigationTiming",
            "PerformanceObserver",
            "PerformanceResourceTiming",
            "PerformanceTiming",
        ],
    ),
    Global::Library("url.js", &["URL", "URLSearchParams", "webkitURL"]),
    Global::Library("wasm/wasm.js", &["WebAssembly"]),
];

/// Every name on the global object that is made on first use.
pub fn globals() -> impl Iterator<Item = Global> {
    [dom::GLOBALS, html::GLOBALS, cssom::GLOBALS, LIBRARY]
        .into_iter()
        .flatten()
        .copied()
        .chain(html::element_interfaces())
        .chain(svg::globals())
}

/// The interface of a node's wrapper.
pub fn interface_of(dom: &Dom, node: NodeId) -> &'static str {
    match dom.kind(node) {
        NodeKind::Document if dom.mode(node) == DocumentMode::Xml => "XMLDocument",
        NodeKind::Document => "HTMLDocument",
        NodeKind::Doctype => "DocumentType",
        NodeKind::Fragment => "DocumentFragment",
        NodeKind::ShadowRoot => "ShadowRoot",
        NodeKind::Attribute => "Attr",
        NodeKind::Text => "Text",
        NodeKind::CData => "CDATASection",
        NodeKind::Comment => "Comment",
        NodeKind::Instruction => "ProcessingInstruction",
        NodeKind::Element => match dom.name(node) {
            Some(name) if name.ns == ns!(html) => html::element_interface(&name.local),
            Some(name) if name.ns == ns!(svg) => svg::element_interface(&name.local),
            Some(name) if name.ns == ns!(mathml) => "MathMLElement",
            _ => "Element",
        },
    }
}

/// An indexed or named property of an exotic object.
pub fn own_property(realm: &Realm, object: &Value, key: Key) -> Result<Option<Value>> {
    if let Some(node) = object.as_handle() {
        return html::node_property(realm, NodeId::from_index(node), key);
    }
    match List::of(object) {
        Some(list) => list.property(realm, key),
        None => html::window_property(object, key),
    }
}

/// How many indexes an exotic object has.
pub fn own_length(realm: &Realm, object: &Value) -> usize {
    List::of(object).map_or(0, |list| list.length(realm))
}

/// The names that an exotic object admits to.
pub fn own_names(realm: &Realm, object: &Value) -> Vec<String> {
    List::of(object).map(|list| list.names(realm)).unwrap_or_default()
}
