//! The state of controls, and what forms send.

use bytes::Bytes;
use gleaner_dom::charset::UTF_8;
use gleaner_dom::forms::{Layer, RadioGroups, Scale, TextSelection, Validity, leading_float};
use gleaner_dom::submission::{self, Entry, File, Sender, Submission};
use gleaner_dom::{NodeId, local_name};
use gleaner_policy::csp::Subject;
use gleaner_wire::Navigation;

use crate::bridge::{FromJs, Table};
use crate::quickjs::{Result, Value};
use crate::realm::Realm;
use crate::web::html;

pub fn define(table: &mut Table) {
    define_values(table);
    define_states(table);
    let mut host = table.on::<Value>();
    host.method("members", |realm, _, owner: NodeId| html::members(realm, owner));
    host.method("labels", |realm, _, control: NodeId| html::labels(realm, control));
    host.method("formOwner", |realm, _, control: NodeId| realm.dom().form_owner(control));
    host.method("listedElements", |realm, _, form: NodeId| Vec::from_iter(realm.dom().listed_elements(form)));
    host.method("radioGroup", |realm, _, radio: NodeId| realm.dom().radio_group(radio));
    host.method("resetForm", |realm, _, form: NodeId| realm.edit(|dom| dom.reset_form(form)));
    host.method("sendingControls", |realm, _, (form, submitter): (NodeId, Option<NodeId>)| {
        Vec::from_iter(realm.dom().sending_controls(form, submitter))
    });
    host.method("entriesOf", |realm, _, (control, form): (NodeId, Option<NodeId>)| {
        let dom = realm.dom();
        let encoding = form.map_or(UTF_8, |form| dom.form_encoding(form, realm.environment.encoding()));
        let entries = dom.entries_of(control, encoding, &[]).into_iter();
        entries.map(|(name, value)| (name, value.text().to_owned())).collect::<Vec<_>>()
    });
    host.method("submit", |realm, _, arguments| submit(realm, arguments));
}

fn define_values(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("enterValue", |realm, _, (control, text): (NodeId, String)| {
        realm.edit(|dom| dom.enter_value(control, &text))?;
        realm.check_pattern(control)
    });
    host.method("shownValue", |realm, _, control: NodeId| realm.dom().shown_value(control));
    host.method("storeValue", |realm, _, (control, value): (NodeId, Option<String>)| {
        realm.edit(|dom| dom.control_state_mut(control).value = value)
    });
    host.method("leadingFloat", |_, _, text: Option<String>| leading_float(&text?));
    host.method("valueToNumber", |_, _, (kind, value): (String, String)| Scale::of(&kind)?.parse(&value));
    host.method("numberToValue", |_, _, (kind, number): (String, f64)| Scale::of(&kind).map(|it| it.format(number)));
    host.method("stepValue", |realm, _, (input, by): (NodeId, f64)| {
        realm.edit(|dom| dom.step_value(input, by).is_ok())
    });
    host.method("textSelection", |realm, _, field: NodeId| {
        let TextSelection { start, end, is_backward } = realm.dom().text_selection(field);
        realm.dom().has_text_selection(field).then_some(((start, end), is_backward))
    });
    host.method("setTextSelection", |realm, _, (field, start, end, is_backward): (NodeId, usize, usize, bool)| {
        realm.edit(|dom| {
            dom.control_state_mut(field).selection = TextSelection { start, end, is_backward };
            dom.control_state_mut(field).selection = dom.text_selection(field);
        })
    });
}

fn define_states(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("willValidate", |realm, _, control: NodeId| realm.dom().will_validate(control));
    host.method("faults", |realm, _, controls: Vec<NodeId>| {
        let mut groups = RadioGroups::default();
        let faults = controls.into_iter().map(|control| i32::from(realm.dom().validity(control, &mut groups).0));
        faults.collect::<Vec<_>>()
    });
    host.method("declareFaults", |realm, _, (control, faults): (NodeId, usize)| {
        realm.edit(|dom| dom.control_state_mut(control).declared_faults = Validity(faults as u16))
    });
    host.method("setMissesPattern", |realm, _, (input, misses): (NodeId, bool)| {
        realm.edit(|dom| dom.control_state_mut(input).misses_pattern = misses)
    });
    host.method("setCustomStates", |realm, _, (element, names): (NodeId, Vec<String>)| {
        realm.edit(|dom| dom.control_state_mut(element).custom_states = names)
    });
    host.method("followAttribute", |realm, _, (option, is_selected): (NodeId, bool)| {
        realm.edit(|dom| {
            let differs = is_selected != dom.has_attribute(option, &local_name!("selected"));
            let state = dom.control_state_mut(option);
            (state.checked, state.follows_attribute) = (differs.then_some(is_selected), differs);
        })
    });
    host.method("topLayer", |realm, _, ()| realm.top_layer());
    host.method("setLayer", |realm, _, (element, is_modal): (NodeId, Option<bool>)| {
        realm.set_layer(element, is_modal.map(|is_modal| if is_modal { Layer::Modal } else { Layer::Popover }))
    });
}

/// A name with its text, or with the name, type and bytes of a file.
struct Field(String, String, Option<File>);

impl FromJs for Field {
    fn from_js(value: &Value) -> Result<Field> {
        let (text, bytes): (String, Option<Bytes>) = (value.member("text")?, value.member("bytes")?);
        let mime = value.member::<Option<String>>("type")?.unwrap_or_default();
        let file = bytes.map(|bytes| File { name: text.clone(), mime, bytes: bytes.into() });
        Ok(Field(value.member("name")?, text, file))
    }
}

fn submit(
    realm: &Realm,
    (form, submitter, fields, options): (NodeId, Option<NodeId>, Vec<Field>, Value),
) -> Result<()> {
    let (boundary, target): (String, String) = (options.member("boundary")?, options.member("target")?);
    let entries: Vec<Entry> = (fields.iter())
        .map(|Field(name, text, file)| {
            (name.clone(), file.as_ref().map_or_else(|| submission::Value::Text(text.clone()), submission::Value::File))
        })
        .collect();
    let (url, encoding) = (&realm.environment.url(), realm.environment.encoding());
    let sender = Sender { url, encoding, files: &[], boundary: &boundary };
    let Ok(Submission { url, post }) = realm.dom().submission_of(form, submitter, sender, &entries) else {
        return Ok(());
    };
    if !realm.may_use(Subject::Form, &url) {
        return Ok(());
    }
    realm.navigate(&realm.choose_target(&target), Navigation { url, post })
}
