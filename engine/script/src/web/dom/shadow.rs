//! Fragments, shadow roots and slots. <https://dom.spec.whatwg.org/#interface-shadowroot>

use gleaner_dom::{Dom, NodeId, ShadowInit};

use super::arguments::Optional;
use super::event_path::retarget;
use super::{markup, mixins, query};
use crate::bridge::{Rest, Table};
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::html;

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
    html::define_handlers(table, "onslotchange");
    let init = |realm: &Realm, root| realm.dom().shadow_init(root).unwrap_or_default();
    let mut root = table.on::<NodeId>();
    root.getter("host", |realm, root| realm.dom().host(root));
    root.getter("mode", move |realm, root| if init(realm, root).closed { "closed" } else { "open" });
    root.getter("clonable", move |realm, root| init(realm, root).clonable);
    root.getter("serializable", move |realm, root| init(realm, root).serializable);
    root.getter("delegatesFocus", move |realm, root| init(realm, root).delegates_focus);
    root.getter("slotAssignment", move |realm, root| if init(realm, root).manual_slots { "manual" } else { "named" });
}

pub fn define_document_or_root(table: &mut Table) {
    table.in_library("cssom/sheets.js", &["adoptedStyleSheets", "styleSheets"], &[]);
    table.in_library("cssom/view.js", &[], &["elementFromPoint", "elementsFromPoint"]);
    for name in ["fullscreenElement", "pointerLockElement"] {
        table.on::<NodeId>().getter(name, |_, _| None::<NodeId>);
    }
    table.in_library("dom/selection.js", &[], &["getSelection"]);
    table.in_library("cssom/animations.js", &[], &["getAnimations"]);
    table.on::<NodeId>().getter("activeElement", |realm, root| {
        let dom = realm.dom();
        // From outside a frame, its element has the focus.
        let mut holders = std::iter::successors(dom.focused, |&inner| dom.frame_element(dom.document_of(inner)));
        let focused = holders.find(|&holder| dom.document_of(holder) == dom.document_of(root));
        let focused = focused.map(|focused| retarget(&dom, focused, root)).filter(|&focused| dom.root(focused) == root);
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

/// <https://html.spec.whatwg.org/#htmlslotelement>
pub fn define_slot(table: &mut Table) {
    let assigned = |realm: &Realm, slot, options: Value| -> Result<Vec<NodeId>> {
        Ok(if options.member("flatten")? {
            realm.dom().flattened_nodes(slot)
        } else {
            realm.dom().assigned_nodes(slot)
        })
    };
    let mut slot = table.on::<NodeId>();
    slot.method("assignedNodes", assigned);
    slot.method("assignedElements", move |realm, slot, options: Value| {
        assigned(realm, slot, options)
            .map(|nodes| nodes.into_iter().filter(|&node| realm.dom().is_element(node)).collect::<Vec<_>>())
    });
    slot.method("assign", |realm, slot, Rest(nodes): Rest<NodeId>| {
        if nodes.iter().any(|&node| !realm.dom().is_element(node) && realm.dom().text(node).is_none()) {
            return Err(Exception::type_error("A slot takes only elements and text."));
        }
        realm.edit(|dom| dom.assign_to_slot(slot, nodes))
    });
}

pub fn define_internals(table: &mut Table) {
    table.on::<Value>().method("internalShadowRoot", |realm, _, host: NodeId| {
        let dom = realm.dom();
        dom.shadow_root(host).filter(|&root| dom.shadow_init(root).is_some_and(|init| init.available_to_internals))
    });
}

fn is_open(dom: &Dom, root: NodeId) -> bool {
    dom.shadow_init(root).is_some_and(|init| !init.closed)
}

/// <https://dom.spec.whatwg.org/#dom-element-attachshadow>
fn attach_shadow(realm: &Realm, host: NodeId, options: Value) -> Result<NodeId> {
    let is_second = |word: &str, words: [&str; 2]| {
        let wrong = || Exception::type_error(&format!("{word:?} is neither {:?} nor {:?}.", words[0], words[1]));
        words.contains(&word).then(|| word == words[1]).ok_or_else(wrong)
    };
    let init = ShadowInit {
        clonable: options.member("clonable")?,
        delegates_focus: options.member("delegatesFocus")?,
        closed: is_second(&options.member::<String>("mode")?, ["open", "closed"])?,
        serializable: options.member("serializable")?,
        manual_slots: (options.member::<Optional<String>>("slotAssignment")?.0)
            .map_or(Ok(false), |word| is_second(&word, ["named", "manual"]))?,
        available_to_internals: realm.custom_definition(host).is_some(),
        declarative: false,
    };
    let is_allowed = realm.definition_for(host).is_none_or(|definition| !definition.disables_shadow);
    let attach = |dom: &mut Dom| dom.attach_shadow(host, init).or_else(|| dom.claim_shadow(host, init.closed));
    let root = realm.edit(|dom| is_allowed.then(|| attach(dom))?)?;
    root.ok_or_else(|| Exception::dom(c"NotSupportedError", "This element cannot take a shadow root, or has one."))
}
