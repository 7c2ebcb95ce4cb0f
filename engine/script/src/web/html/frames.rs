//! How windows and frame elements reach one another. <https://html.spec.whatwg.org/#navigable-related-window-apis>

use gleaner_dom::{NodeId, local_name};

use crate::bridge::{Native, Table};
use crate::quickjs::{Attributes, Context, Result, Value};
use crate::realm::Realm;
use crate::web::dom::TokenList;

thread_local! {
    static DOCUMENT: Native = Native::new(0, |realm, _, _| realm.in_current_window(|realm| realm.wrap(realm.document())));
    static TOP: Native =
        Native::new(0, |realm, _, _| Ok(if realm.is_discarded() { Value::NULL } else { Context::FIRST.global() }));
    static POST_MESSAGE: Native = Native::new(1, |realm, _, list| {
        let arguments = [&[Context::caller().global()], list].concat();
        realm.in_current_window(|realm| realm.call_library("html/messaging.js", "postToWindow", &arguments))
    });
}

pub fn set_up_window(realm: &Realm) -> Result<()> {
    let window = Value::global();
    window.define("postMessage", POST_MESSAGE.with(|native| native.with_caller("postMessage"))?, Attributes::PLAIN)?;
    if realm.frame().is_none() {
        window.define("top", window.clone(), Attributes::FIXED)?;
        return window.define("document", realm.wrap(realm.document())?, Attributes::FIXED);
    }
    [("document", &DOCUMENT), ("top", &TOP)].into_iter().try_for_each(|(name, getter)| {
        let getter = realm.function(name, getter.with(|native| *native))?;
        window.define_accessor(name, getter, Value::UNDEFINED, Attributes::FIXED)
    })
}

pub fn define_window(table: &mut Table) {
    let replace = |name| move |_: &Realm, _, value: Value| Value::global().define(name, value, Attributes::PLAIN);
    let mut window = table.on::<Value>();
    window.attribute(
        "length",
        |realm, _| realm.in_current_window(|realm| realm.child_frames().len()),
        replace("length"),
    );
    window.attribute(
        "parent",
        |realm, _| (!realm.is_discarded()).then(|| realm.frame().map_or(realm.context, |frame| frame.parent).global()),
        replace("parent"),
    );
    window
        .getter("frameElement", |realm, _| realm.frame().filter(|_| !realm.is_discarded()).map(|frame| frame.element));
    window.getter("closed", |realm, _| realm.is_discarded());
    window.attribute(
        "name",
        |realm, _| realm.window_name().borrow().clone(),
        |realm, _, name: String| {
            realm.window_name().replace(name);
            Ok(())
        },
    );
}

pub fn define_element(table: &mut Table) {
    if table.name() == "HTMLIFrameElement" {
        TokenList::reflect(table, "sandbox", "sandbox");
    }
    let mut element = table.on::<NodeId>();
    element.getter("contentWindow", |realm, element| realm.frames.of(element).map(|frame| frame.window()));
    element.getter("contentDocument", content_document);
    element.method("getSVGDocument", |realm, element, ()| {
        content_document(realm, element).filter(|&document| {
            let dom = realm.dom();
            dom.document_element(document)
                .and_then(|root| dom.name(root))
                .is_some_and(|name| name.local == local_name!("svg"))
        })
    });
}

fn content_document(realm: &Realm, element: NodeId) -> Option<NodeId> {
    Some(realm.frames.of(element)?.realm()?.enter(Realm::document))
}
