//! <https://html.spec.whatwg.org/#forms>

use gleaner_dom::{Dom, NodeId, Tree, local_name};

use crate::bridge::Table;
use crate::web::dom::{Collection, plain_name};

const FILE: &str = "html/forms.js";
const VALIDITY: &str = "html/validity.js";

/// Adds what the element with this tag has, if it is a form or a control.
pub fn define(table: &mut Table, tag: &str) {
    if matches!(tag, "button" | "fieldset" | "input" | "output" | "select" | "textarea") {
        table.include("FormControl", define_control);
    }
    if matches!(tag, "button" | "input" | "option" | "output" | "select" | "textarea") {
        table.on::<NodeId>().attribute(
            "value",
            |realm, control| realm.dom().value(control),
            |realm, control, value: Option<String>| {
                realm.edit(|dom| dom.set_value(control, &value.unwrap_or_default()))
            },
        );
    }
    if matches!(tag, "input" | "textarea") {
        table.include("TextControl", |table| {
            table.in_library(FILE, &["selectionStart", "selectionEnd"], &["select", "setSelectionRange"]);
        });
    }
    match tag {
        "form" => {
            Collection::declare(table, "elements", |dom, form| dom.form_controls(form).collect());
            table.in_library(FILE, &["action", "method", "length"], &["submit", "requestSubmit", "reset"]);
            table.in_library(VALIDITY, &[], &["checkValidity", "reportValidity"]);
        }
        "input" => table.on::<NodeId>().attribute(
            "checked",
            |realm, input| realm.dom().checkedness(input),
            |realm, input, is_checked: bool| realm.edit(|dom| dom.set_checkedness(input, is_checked)),
        ),
        "textarea" => table.on::<NodeId>().attribute(
            "defaultValue",
            |realm, area| realm.dom().child_text(area),
            |realm, area, text: String| realm.edit(|dom| dom.replace_with_text(area, &text)),
        ),
        "label" => table.on::<NodeId>().getter("control", |realm, label| labelled_control(&realm.dom(), label)),
        "datalist" => Collection::declare(table, "options", |dom, list| dom.options(list).collect()),
        "select" => define_select(table),
        "option" => define_option(table),
        _ => {}
    }
}

fn define_control(table: &mut Table) {
    table.in_library(
        VALIDITY,
        &["validity", "validationMessage", "willValidate"],
        &["checkValidity", "reportValidity", "setCustomValidity"],
    );
    let mut control = table.on::<NodeId>();
    control.getter("form", |realm, control| realm.dom().form_owner(control));
    control.attribute(
        "type",
        |realm, control| realm.dom().control_type(control),
        |realm, control, kind: String| {
            realm.edit(|dom| dom.set_attribute(control, plain_name(local_name!("type")), &kind))
        },
    );
}

fn define_select(table: &mut Table) {
    Collection::declare(table, "options", |dom, select| dom.options(select).collect());
    Collection::declare(table, "selectedOptions", Dom::selected_options);
    table.in_library(FILE, &["length"], &["add", "item", "remove"]);
    table.on::<NodeId>().attribute(
        "selectedIndex",
        |realm, select| {
            realm.dom().selected_options(select).first().map_or(-1, |&option| index_of(&realm.dom(), option))
        },
        |realm, select, index: i32| realm.edit(|dom| dom.select_index(select, index.try_into().ok())),
    );
}

fn define_option(table: &mut Table) {
    let mut option = table.on::<NodeId>();
    option.getter("index", |realm, option| index_of(&realm.dom(), option));
    option.attribute(
        "selected",
        |realm, option| realm.dom().selectedness(option),
        |realm, option, is_selected: bool| realm.edit(|dom| dom.set_selectedness(option, is_selected)),
    );
    option.attribute(
        "text",
        |realm, option| realm.dom().option_text(option),
        |realm, option, text: String| realm.edit(|dom| dom.replace_with_text(option, &text)),
    );
}

fn index_of(dom: &Dom, option: NodeId) -> i32 {
    dom.select_of(option).and_then(|select| dom.options(select).position(|own| own == option)).unwrap_or(0) as i32
}

/// <https://html.spec.whatwg.org/#labeled-control>
fn labelled_control(dom: &Dom, label: NodeId) -> Option<NodeId> {
    let is_labelable = |&node: &NodeId| !matches!(dom.control_type(node), "" | "hidden" | "fieldset");
    match dom.attribute(label, &local_name!("for")) {
        Some(id) => dom
            .subtree(dom.root(label))
            .find(|&node| dom.attribute(node, &local_name!("id")) == Some(id))
            .filter(is_labelable),
        None => dom.subtree(label).find(is_labelable),
    }
}
