//! Fragments, shadow roots and slots. <https://dom.spec.whatwg.org/#interface-shadowroot>

use gleaner_dom::{Dom, NodeId, ShadowInit};

use super::event_path::retarget;
use super::{markup, mixins, query};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;

pub fn define_fragment(table: &mut Table) {
    table.constructor(|realm, new_target, ()| {
        realm.wrap_constructed(realm.edit(|dom| dom.create_fragment(realm.document()))?, new_target)
    });
    table.include("ParentNode", mixins::define_parent_node);
    table.on::<NodeId>().method("getElementById", query::by_id);
}

pub fn define_root(table: &mut Table) {
    table.include("DocumentOrShadowRoot", define_document_or_root);
    markup::define_inner_html(table);
    let init = |realm: &Realm, root| realm.dom().shadow_init(root).unwrap_or_default();
    let mut root = table.on::<NodeId>();
    root.getter("host", |realm, root| realm.dom().host(root));
    root.getter("mode", move |realm, root| if init(realm, root).closed { "closed" } else { "open" });
    root.getter("clonable", move |realm, root| init(realm, root).clonable);
    root.getter("serializable", move |realm, root| init(realm, root).serializable);
    root.getter("delegatesFocus", move |realm, root| init(realm, root).delegates_focus);
    root.getter("slotAssignment", |_, _| "named");
}

pub fn define_document_or_root(table: &mut Table) {
    table.in_library("cssom/sheets.js", &["adoptedStyleSheets", "styleSheets"], &[]);
    table.on::<NodeId>().getter("activeElement", |realm, root| {
        let dom = realm.dom();
        let focused =
            dom.focused.map(|focused| retarget(&dom, focused, root)).filter(|&focused| dom.root(focused) == root);
        focused.or_else(|| dom.body(root))
    });
}

pub fn define_host(table: &mut Table) {
    define_slottable(table);
    let mut element = table.on::<NodeId>();
    element.method("attachShadow", attach_shadow);
    element
        .getter("shadowRoot", |realm, host| realm.dom().shadow_root(host).filter(|&root| is_open(&realm.dom(), root)));
}

pub fn define_slottable(table: &mut Table) {
    table.on::<NodeId>().getter("assignedSlot", |realm, node| {
        let dom = realm.dom();
        dom.assigned_slot(node).filter(|&slot| is_open(&dom, dom.root(slot)))
    });
}

fn is_open(dom: &Dom, root: NodeId) -> bool {
    dom.shadow_init(root).is_some_and(|init| !init.closed)
}

/// <https://dom.spec.whatwg.org/#dom-element-attachshadow>
fn attach_shadow(realm: &Realm, host: NodeId, options: Value) -> Result<NodeId> {
    let closed = match options.member::<String>("mode")?.as_str() {
        "open" => false,
        "closed" => true,
        _ => return Err(Exception::type_error("The mode must be 'open' or 'closed'.")),
    };
    let (clonable, serializable) = (options.member("clonable")?, options.member("serializable")?);
    let init = ShadowInit {
        closed,
        clonable,
        serializable,
        delegates_focus: options.member("delegatesFocus")?,
        declarative: false,
    };
    let root = realm.edit(|dom| dom.attach_shadow(host, init).or_else(|| dom.claim_shadow(host, closed)))?;
    root.ok_or_else(|| Exception::dom(c"NotSupportedError", "This element cannot take a shadow root, or has one."))
}
