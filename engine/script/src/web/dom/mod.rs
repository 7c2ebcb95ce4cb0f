//! <https://dom.spec.whatwg.org/>

mod all;
mod arguments;
mod aria;
mod attributes;
mod character_data;
mod collection;
mod document;
mod element;
mod event_path;
mod implementation;
mod list;
mod listener;
mod markup;
mod mixins;
mod names;
mod namespaces;
mod node;
mod observer;
mod parser;
mod query;
mod range;
mod shadow;
mod token_list;
mod traversal;
mod xpath;

pub use all::of as document_all;
pub use collection::{Collection, Source};
pub use list::List;
pub use listener::{CurrentEvent, define_window as define_current_event};
pub use names::{html_name, plain_name};
pub use observer::Observers;
pub use parser::fill_with_xml;
pub use query::Selectors;
pub use shadow::define_slot;
pub use token_list::TokenList;

use crate::bridge::{Global, Table};

pub const GLOBALS: &[Global] = &[
    Global::native("Node", "EventTarget", node::define),
    Global::native("Element", "Node", element::define),
    Global::native("Document", "Node", document::define),
    Global::native("XMLDocument", "Document", |_| {}),
    Global::native("DocumentType", "Node", document::define_doctype),
    Global::native("DOMImplementation", "", implementation::define),
    Global::native("DocumentFragment", "Node", shadow::define_fragment),
    Global::native("ShadowRoot", "DocumentFragment", shadow::define_root),
    Global::native("CharacterData", "Node", character_data::define),
    Global::native("Text", "CharacterData", character_data::define_text),
    Global::native("CDATASection", "Text", |_| {}),
    Global::native("Comment", "CharacterData", character_data::define_comment),
    Global::native("ProcessingInstruction", "CharacterData", character_data::define_instruction),
    Global::native("NodeList", "", collection::define_node_list),
    Global::native("HTMLCollection", "", collection::define_html_collection),
    Global::native("DOMTokenList", "", token_list::define),
    Global::native("NodeFilter", "", traversal::define_filter),
    Global::native("TreeWalker", "", traversal::define_walker),
    Global::native("NodeIterator", "", traversal::define_iterator),
    Global::native("MutationObserver", "", observer::define),
    Global::native("MutationRecord", "", observer::define_record),
    Global::native("Attr", "Node", attributes::define_attr),
    Global::native("NamedNodeMap", "", attributes::define_map),
    Global::native("HTMLAllCollection", "", all::define),
    Global::native("AbstractRange", "", range::define_abstract),
    Global::native("StaticRange", "AbstractRange", range::define_static),
    Global::native("Range", "AbstractRange", range::define),
    Global::native("DOMParser", "", parser::define_parser),
    Global::native("XMLSerializer", "", parser::define_serializer),
    Global::native("XPathEvaluator", "", xpath::define_evaluator),
    Global::native("XPathExpression", "", xpath::define_expression),
    Global::native("XPathResult", "", xpath::define_result),
    Global::Library("dom/abort.js", &["AbortController", "AbortSignal"]),
    Global::Library("dom/dataset.js", &["DOMStringMap"]),
    Global::Library("dom/event_target.js", &["Event", "EventTarget"]),
    Global::Library(
        "dom/events.js",
        &[
            "AnimationEvent",
            "AnimationPlaybackEvent",
            "BeforeUnloadEvent",
            "ClipboardEvent",
            "CloseEvent",
            "CommandEvent",
            "CompositionEvent",
            "CustomEvent",
            "DeviceMotionEvent",
            "DeviceOrientationEvent",
            "DragEvent",
            "ErrorEvent",
            "FocusEvent",
            "FormDataEvent",
            "GamepadEvent",
            "HashChangeEvent",
            "InputEvent",
            "KeyboardEvent",
            "MediaQueryListEvent",
            "MessageEvent",
            "MouseEvent",
            "PageTransitionEvent",
            "PointerEvent",
            "PopStateEvent",
            "ProgressEvent",
            "PromiseRejectionEvent",
            "SecurityPolicyViolationEvent",
            "StorageEvent",
            "SubmitEvent",
            "TextEvent",
            "ToggleEvent",
            "TouchEvent",
            "TransitionEvent",
            "UIEvent",
            "WheelEvent",
        ],
    ),
    Global::Library("dom/selection.js", &["Selection", "getSelection"]),
];

/// The native functions that the library's part of this standard needs.
pub fn define_host(table: &mut Table) {
    event_path::define_host(table);
    listener::define_host(table);
    parser::define_host(table);
    range::define_host(table);
    shadow::define_internals(table);
}
