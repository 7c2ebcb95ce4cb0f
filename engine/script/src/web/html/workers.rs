//! What a worker's global object has. <https://html.spec.whatwg.org/#the-global-scope>

use rustc_hash::FxHashSet;
use url::Url;

use super::window;
use crate::bridge::Table;
use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web::{cssom, dom, html};

/// The names of the DOM, HTML and CSS standards that workers have too. They have all those of the others.
const SHARED: &str = "AbortController AbortSignal BroadcastChannel CloseEvent CustomEvent DOMMatrix DOMMatrixReadOnly \
    DOMPoint DOMPointReadOnly DOMQuad DOMRect DOMRectReadOnly DOMStringList ErrorEvent Event EventTarget \
    ImageBitmap ImageData Lock LockManager MessageChannel MessageEvent MessagePort OffscreenCanvas \
    OffscreenCanvasRenderingContext2D Path2D ProgressEvent PromiseRejectionEvent SecurityPolicyViolationEvent \
    StorageManager Worker createImageBitmap navigator structuredClone";

pub fn set_up_worker(realm: &Realm) -> Result<()> {
    let of_documents = [dom::GLOBALS, html::GLOBALS, cssom::GLOBALS].concat().into_iter();
    let of_documents: Vec<_> = of_documents.chain(html::element_interfaces()).collect();
    let mut hidden: FxHashSet<_> = of_documents.iter().flat_map(|global| global.names()).copied().collect();
    hidden.extend(["Storage", "localStorage", "sessionStorage"]);
    hidden.retain(|name| !SHARED.split_ascii_whitespace().any(|shared| shared == *name));
    realm.declare_globals(|name| !hidden.contains(name))?;
    crate::web::set_up_language(realm)?;
    realm.define_members(&Value::global(), "WindowOrWorkerGlobalScope", window::define_shared)
}

pub fn define_host(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("startWorker", |realm, _, (object, url, is_module, link): (Value, Url, bool, Value)| {
        realm.start_worker(object, url, is_module, link)
    });
    host.method("importScript", |realm, _, url: Url| realm.import_script(url));
    host.method("close", |realm, _, ()| realm.close());
    host.method("isClosed", |realm, _, ()| realm.is_closed());
}
