//! Forms and their controls. <https://html.spec.whatwg.org/#forms>

use gleaner_dom::forms::ValueMode;
use gleaner_dom::{Dom, NodeId, Tree, local_name};

use super::reflect::{reflect, write};
use crate::bridge::Table;
use crate::quickjs::{Exception, Result, Value};
use crate::realm::Realm;
use crate::web::dom::{Collection, Source, TokenList};

const COLLECTIONS: &str = "html/control_lists.js";
const NUMBERS: &str = "html/numbers.js";
const VALIDITY: &str = "html/validity.js";

/// Adds what the element with this tag has, if it is a form or a control.
pub fn define(table: &mut Table, tag: &str) {
    if matches!(tag, "button" | "fieldset" | "input" | "object" | "output" | "select" | "textarea") {
        table.include("FormControl", define_control);
    }
    if matches!(tag, "button" | "input" | "meter" | "output" | "progress" | "select" | "textarea") {
        table.on::<NodeId>().getter("labels", labels);
    }
    if matches!(tag, "button" | "input" | "option" | "output" | "select" | "textarea") {
        table.on::<NodeId>().attribute("value", |realm, control| realm.dom().value(control), set_value);
    }
    if matches!(tag, "fieldset" | "output" | "select" | "textarea") {
        table.on::<NodeId>().getter("type", |realm, control| realm.dom().control_type(control));
    }
    if matches!(tag, "input" | "select" | "textarea") {
        let lower = |_: &Realm, text: Option<&str>| text.unwrap_or_default().trim_ascii().to_ascii_lowercase();
        reflect(table, "autocomplete", lower, |text: String| Ok(Some(text)));
    }
    if matches!(tag, "button" | "input") {
        table.include("Submitter", define_submitter);
    }
    if matches!(tag, "input" | "textarea") {
        table.include("TextControl", |table| {
            table.in_library(
                "html/text_selection.js",
                &["selectionStart", "selectionEnd", "selectionDirection"],
                &["select", "setRangeText", "setSelectionRange"],
            );
        });
    }
    match tag {
        "button" => table.in_library("html/interaction.js", &["command", "commandForElement"], &[]),
        "datalist" => Collection::declare(table, "options", |dom, list| dom.options(list).collect()),
        "fieldset" => Collection::declare(table, "elements", |dom, set| {
            dom.subtree(set).skip(1).filter(|&node| dom.is_listed(node)).collect()
        }),
        "form" => define_form(table),
        "input" => define_input(table),
        "label" => {
            table.on::<NodeId>().getter("control", |realm, label| realm.dom().labelled_control(label));
            define_form_of(table, Dom::labelled_control);
        }
        "legend" => {
            define_form_of(table, |dom, legend| dom.parent(legend).filter(|&set| dom.control_type(set) == "fieldset"));
        }
        "meter" => table.in_library(NUMBERS, &["value", "min", "max", "low", "high", "optimum"], &[]),
        "option" => define_option(table),
        "output" => {
            TokenList::reflect(table, "htmlFor", "for");
            table.on::<NodeId>().attribute(
                "defaultValue",
                |realm, output| realm.dom().default_output(output),
                |realm, output, text: String| realm.edit(|dom| dom.set_default_output(output, &text)),
            );
        }
        "progress" => table.in_library(NUMBERS, &["value", "max", "position"], &[]),
        "select" => define_select(table),
        "textarea" => {
            let mut area = table.on::<NodeId>();
            area.getter("textLength", |realm, area| realm.dom().value(area).encode_utf16().count());
            area.attribute(
                "defaultValue",
                |realm, area| realm.dom().child_text(area),
                |realm, area, text: String| realm.edit(|dom| dom.replace_with_text(area, &text)),
            );
        }
        _ => {}
    }
}

/// The live list of a control's labels.
pub fn labels(realm: &Realm, control: NodeId) -> Result<Value> {
    if !realm.dom().is_labelable(control) {
        return Ok(Value::NULL);
    }
    realm.same_object(control, "labels", || Collection::live(realm, "NodeList", control, Source::Found(Dom::labels)))
}

/// The live list of a select's options, or of a form's controls.
pub fn members(realm: &Realm, owner: NodeId) -> Result<Value> {
    let find = |dom: &Dom, owner| match dom.is(owner, &local_name!("form")) {
        true => dom.listed_elements(owner).filter(|&control| dom.control_type(control) != "image").collect(),
        false => dom.options(owner).collect(),
    };
    realm.same_object(owner, "members", || Collection::live(realm, "HTMLCollection", owner, Source::Found(find)))
}

fn set_value(realm: &Realm, control: NodeId, value: Value) -> Result<()> {
    let (kind, takes_null) = {
        let dom = realm.dom();
        (dom.control_type(control), matches!(dom.tag(control), Some(&local_name!("input") | &local_name!("textarea"))))
    };
    let value = if takes_null && value.is(&Value::NULL) { String::new() } else { value.to_text()? };
    if ValueMode::of(kind) == ValueMode::Filename && !value.is_empty() {
        return Err(Exception::dom(c"InvalidStateError", "A file input's value can only be emptied."));
    }
    realm.edit(|dom| dom.set_value(control, &value))?;
    realm.check_pattern(control)
}

fn define_control(table: &mut Table) {
    table.in_library(
        VALIDITY,
        &["validity", "validationMessage"],
        &["checkValidity", "reportValidity", "setCustomValidity"],
    );
    table.on::<NodeId>().getter("willValidate", |realm, control| realm.dom().will_validate(control));
    define_form_of(table, |_, control| Some(control));
}

/// Declares `form` as the owner of the control that `control_of` leads to.
fn define_form_of(table: &mut Table, control_of: fn(&Dom, NodeId) -> Option<NodeId>) {
    table.on::<NodeId>().getter("form", move |realm, element| {
        let dom = realm.dom();
        dom.form_owner(control_of(&dom, element)?)
    });
}

/// Declares an address that is the document's own while its attribute is empty.
fn define_action(table: &mut Table, property: &'static str) {
    let get = |realm: &Realm, text: Option<&str>| match text.unwrap_or_default() {
        "" => realm.environment.url().into(),
        address => realm.resolve(address).map_or_else(|| address.to_owned(), String::from),
    };
    reflect(table, property, get, |text: String| Ok(Some(text)));
}

fn define_submitter(table: &mut Table) {
    define_action(table, "formAction");
    table.in_library("html/interaction.js", &["popoverTargetElement"], &[]);
    table.on::<NodeId>().attribute(
        "type",
        |realm, control| realm.dom().control_type(control),
        |realm, control, kind: String| write(realm, control, local_name!("type"), Some(&kind)),
    );
}

fn define_form(table: &mut Table) {
    define_action(table, "action");
    TokenList::reflect(table, "relList", "rel");
    table.in_library(COLLECTIONS, &["elements", "length"], &[]);
    table.in_library("html/forms.js", &[], &["submit", "requestSubmit", "reset"]);
    table.in_library(VALIDITY, &[], &["checkValidity", "reportValidity"]);
    table.indexed();
}

fn define_input(table: &mut Table) {
    table.in_library(NUMBERS, &["valueAsDate", "valueAsNumber"], &["stepDown", "stepUp"]);
    table.in_library("html/files.js", &["files"], &["showPicker"]);
    let mut input = table.on::<NodeId>();
    input.attribute(
        "checked",
        |realm, input| realm.dom().checkedness(input),
        |realm, input, is_checked: bool| realm.edit(|dom| dom.set_checkedness(input, is_checked)),
    );
    input.attribute(
        "indeterminate",
        |realm, input| realm.dom().control_state(input).is_some_and(|state| state.is_indeterminate),
        |realm, input, is_set: bool| realm.edit(|dom| dom.control_state_mut(input).is_indeterminate = is_set),
    );
    input.getter("list", |realm, input| {
        let dom = realm.dom();
        let kind = dom.control_type(input);
        let takes_list = ValueMode::of(kind) == ValueMode::Own && kind != "password";
        let list = dom.first_with_id(input, dom.attribute(input, &local_name!("list")).filter(|_| takes_list)?);
        list.filter(|&list| dom.is(list, &local_name!("datalist")))
    });
}

fn define_select(table: &mut Table) {
    Collection::declare(table, "selectedOptions", Dom::selected_options);
    table.in_library(COLLECTIONS, &["options", "length"], &["add", "item", "namedItem", "remove"]);
    table.indexed();
    table.on::<NodeId>().attribute(
        "selectedIndex",
        |realm, select| {
            realm.dom().selected_options(select).first().map_or(-1, |&option| index_of(&realm.dom(), option))
        },
        |realm, select, index: i32| realm.edit(|dom| dom.select_index(select, index.try_into().ok())),
    );
}

fn define_option(table: &mut Table) {
    define_form_of(table, Dom::select_of);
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
    option.attribute(
        "label",
        |realm, option| {
            let dom = realm.dom();
            dom.attribute(option, &local_name!("label")).map_or_else(|| dom.option_text(option), str::to_owned)
        },
        |realm, option, text: String| write(realm, option, local_name!("label"), Some(&text)),
    );
}

fn index_of(dom: &Dom, option: NodeId) -> i32 {
    dom.select_of(option).and_then(|select| dom.options(select).position(|own| own == option)).unwrap_or(0) as i32
}
