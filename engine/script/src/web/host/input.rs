//! What the pointer and the keyboard change in the tree, and what a page asks of whoever holds them.

use gleaner_dom::NodeId;
use gleaner_wire::PromptKind;
use url::Url;

use crate::bridge::Table;
use crate::quickjs::Value;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("isActedOn", |realm, _, ()| realm.environment.is_acted_on());
    host.method("mayAppeal", |realm, _, ()| realm.may_appeal());
    host.method("openChooser", |realm, _, input: NodeId| realm.open_chooser(input));
    host.method("download", |realm, _, (url, name): (Url, String)| realm.download(url, name));
    host.method("traverse", |realm, _, distance: i32| realm.driving.traverse(distance));
    host.method("giveResult", |realm, _, (evaluation, is_thrown, text): (i32, bool, String)| {
        realm.driving.give_result(evaluation, if is_thrown { Err(text) } else { Ok(text) })
    });
    host.method("focused", |realm, _, ()| realm.dom().focused);
    host.method("setFocused", |realm, _, element: Option<NodeId>| {
        realm.edit(|dom| dom.focused = element.filter(|&element| dom.is_connected(element)))
    });
    host.method("hovered", |realm, _, ()| realm.dom().hovered);
    host.method("setHovered", |realm, _, element: Option<NodeId>| {
        realm.edit(|dom| dom.hovered = element.filter(|&element| dom.is_connected(element)))
    });
    host.method("setValue", |realm, _, (control, value): (NodeId, String)| {
        realm.edit(|dom| dom.set_value(control, &value))?;
        realm.check_pattern(control)
    });
    host.method("setChecked", |realm, _, (input, is_checked): (NodeId, bool)| {
        realm.edit(|dom| dom.set_checkedness(input, is_checked))
    });
    host.method("setSelected", |realm, _, (option, is_selected): (NodeId, bool)| {
        realm.edit(|dom| dom.set_selectedness(option, is_selected))
    });
    host.method("complain", |realm, _, message: String| realm.console.prompt(PromptKind::Invalid, &message));
}
