//! <https://html.spec.whatwg.org/>

mod association;
mod construction;
mod custom_elements;
mod document;
mod element;
mod elements;
mod forms;
mod frames;
mod handlers;
mod hyperlink;
mod interfaces;
mod lifecycle;
mod named;
mod reactions;
mod reflect;
mod rendered_text;
mod tables;
mod window;
mod workers;

pub use association::Associations;
pub use custom_elements::CustomElements;
pub use document::define as define_document;
pub use element::define_foreign;
pub use elements::{element_interface, element_interfaces};
pub use forms::{labels, members};
pub use handlers::define as define_handlers;
pub use hyperlink::{set_url_part, url_part};
pub use lifecycle::{ElementSteps, TopLayer};
pub use named::{has_named_properties, node_property, set_member};
pub use reactions::{Reactions, define_host as define_reactions};
pub use reflect::reflect_all;
pub use rendered_text::rendered_text_until;
pub use window::{own_window_property, set_up_window, window_property};
pub use workers::set_up_worker;

use crate::bridge::{Global, Table};

pub const GLOBALS: &[Global] = &[
    Global::native("Window", "EventTarget", |_| {}),
    Global::native("HTMLDocument", "Document", |_| {}),
    Global::native("HTMLElement", "Element", element::define),
    Global::native("MathMLElement", "Element", element::define_foreign),
    Global::native("CustomElementRegistry", "", custom_elements::define),
    Global::Instance("customElements", "CustomElementRegistry"),
    Global::Library(
        "html/canvas.js",
        &[
            "CanvasGradient",
            "CanvasPattern",
            "CanvasRenderingContext2D",
            "ImageBitmap",
            "ImageData",
            "OffscreenCanvas",
            "OffscreenCanvasRenderingContext2D",
            "Path2D",
            "TextMetrics",
            "createImageBitmap",
        ],
    ),
    Global::Library("html/control_lists.js", &["HTMLFormControlsCollection", "HTMLOptionsCollection", "RadioNodeList"]),
    Global::Library("html/files.js", &["DataTransfer", "DataTransferItem", "DataTransferItemList"]),
    Global::Library("html/internals.js", &["CustomStateSet", "ElementInternals"]),
    Global::Library("html/media.js", &["TextTrack", "TextTrackList", "TimeRanges", "VTTCue"]),
    Global::Library("html/validity.js", &["ValidityState"]),
    Global::Library("html/clone.js", &["structuredClone"]),
    Global::Library("html/elements.js", &["Audio", "Image", "Option"]),
    Global::Library("html/history.js", &["History", "Location", "history"]),
    Global::Library("html/idle.js", &["cancelIdleCallback", "requestIdleCallback"]),
    Global::Library("html/broadcast.js", &["BroadcastChannel"]),
    Global::Library("html/messaging.js", &["MessageChannel", "MessagePort"]),
    Global::Library("html/worker.js", &["SharedWorker", "Worker"]),
    Global::Library("html/navigator.js", &["Navigator", "clientInformation", "navigator"]),
    Global::Library(
        "html/permissions.js",
        &[
            "Clipboard",
            "ClipboardItem",
            "Geolocation",
            "GeolocationPositionError",
            "PermissionStatus",
            "Permissions",
            "StorageManager",
        ],
    ),
    Global::Library("html/locks.js", &["Lock", "LockManager"]),
    Global::Library(
        "html/bars.js",
        &["BarProp", "external", "locationbar", "menubar", "personalbar", "scrollbars", "statusbar", "toolbar"],
    ),
    Global::Library("html/storage.js", &["Storage", "localStorage", "sessionStorage"]),
];

pub fn define_host(table: &mut Table) {
    handlers::define_host(table);
    workers::define_host(table);
}
