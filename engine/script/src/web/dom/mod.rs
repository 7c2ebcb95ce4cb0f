//! <https://dom.spec.whatwg.org/>

mod character_data;
mod collection;
mod document;
mod element;
mod event_path;
mod markup;
mod mixins;
mod names;
mod node;
mod observer;
mod query;
mod shadow;
mod token_list;
mod traversal;

pub use collection::{Collection, Source};
pub use markup::parse_fragment;
pub use names::{html_name, plain_name, qualified};
pub use observer::Observers;
pub use query::Selectors;
pub use token_list::TokenList;

use crate::bridge::{Global, Table};

pub const GLOBALS: &[Global] = &[
    Global::native("Node", "EventTarget", node::define),
    Global::native("Element", "Node", element::define),
    Global::native("Document", "Node", document::define),
    Global::native("XMLDocument", "Document", |_| {}),
    Global::native("DocumentType", "Node", document::define_doctype),
    Global::native("DOMImplementation", "", document::define_implementation),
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
    Global::native("DOMParser", "", markup::define_parser),
    Global::Library("dom/abort.js", &["AbortController", "AbortSignal"]),
    Global::Library("dom/attributes.js", &["Attr", "NamedNodeMap"]),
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
    Global::Library("dom/range.js", &["Range", "Selection", "getSelection"]),
];

/// The native functions that the library's part of this standard needs.
pub fn define_host(table: &mut Table) {
    event_path::define_host(table);
}
