//! What typing and keys do to fields and to editable content.

use serde_json::Value;

use super::{Tab, scripted};
use crate::harness::{Gleaner, json};

/// Enters `value` into `#a` if there is one, presses `keys` there, and compares what `expression` then gives.
#[track_caller]
fn check(server: &Gleaner, markup: &str, value: Option<&str>, keys: &[&str], expression: &str, expected: Value) {
    let script = format!("ask.onmouseover = () => out.textContent = JSON.stringify({expression})");
    let site = scripted(&format!("{markup}<i id=ask>Ask</i>"), &script);
    let tab = Tab::open(server, "a", &site);
    value.inspect(|value| drop(tab.act(json!({"selector": "#a", "event": "input", "value": value}))));
    keys.iter().for_each(|key| drop(tab.act(json!({"selector": "#a", "key": key}))));
    let answer = tab.act(json!({"selector": "#ask", "event": "hover"}));
    assert_eq!(answer["js_errors"], Value::Null);
    assert_eq!(answer["added"], expected.to_string(), "{markup} {value:?} {keys:?}");
}

#[test]
fn keys_edit_a_field_at_its_caret() {
    let server = Gleaner::start(&[]);
    let field = |markup, value, keys, expected| check(&server, markup, value, keys, "a.value", json!(expected));
    field("<input id=a value=pea>", None, &["r", "s", "Backspace"], "pear");
    field("<input id=a>", Some("par"), &["left", "left", "e", "Home", "Delete", "b", "End", "d"], "beard");
    field("<input id=a>", Some("fig🍐"), &["Backspace"], "fig");
    field("<input id=a maxlength=4>", Some("pears"), &["x"], "pear");
    field("<input id=a type=email value=a@b.test>", None, &["Control+a", "x", "y"], "xy");
    field("<textarea id=a>old</textarea>", Some("pear"), &["Enter", "f"], "pear\nf");
    field("<input id=a value=pear>", Some(""), &[], "");
    field("<input id=a>", Some("one two"), &["Shift+left", "Shift+left", "x"], "one tx");
    field("<input id=a>", Some("ripe pears"), &["Control+Backspace"], "ripe ");
    field("<input id=a type=number>", None, &["1", ".", "x", "5"], "1.5");
    field("<input id=a type=search>", Some("pear"), &["Escape"], "");
}

#[test]
fn arrows_and_space_work_controls() {
    let server = Gleaner::start(&[]);
    let value = |markup, keys, expected| check(&server, markup, None, keys, "a.value", json!(expected));
    value("<select id=a><option>Pear<option disabled>Fig<option>Plum</select>", &["down", "down"], "Plum");
    value("<input id=a type=number value=0.1 step=0.1 max=0.3>", &["up", "up", "up"], "0.3");
    value("<input id=a type=range value=50 step=10>", &["right", "right", "down"], "60");
    value("<input id=a type=range>", &["End", "PageDown"], "90");
    value("<select id=a><option>Pear<option>Fig<option>Plum</select>", &["End", "f"], "Fig");
    let radios = "<input id=a type=radio name=r checked><input type=radio name=r><input id=c type=radio name=r>";
    check(&server, radios, None, &["up"], "[a.checked, c.checked]", json!([false, true]));
    check(&server, "<input id=a type=checkbox>", None, &["Space"], "a.checked", json!(true));
}

#[test]
fn tab_follows_the_order_of_the_page() {
    let server = Gleaner::start(&[]);
    let focus = "(document.activeElement.shadowRoot ?? document).activeElement.id";
    let next = |markup, key, expected| check(&server, markup, None, &[key], focus, json!(expected));
    next("<input id=a><input hidden><input disabled><input tabindex=-1><a id=b href=#>Go</a>", "Tab", "b");
    next("<input id=a><input id=b tabindex=2><input tabindex=1>", "Shift+Tab", "b");
    next("<input id=a><p><template shadowrootmode=open><input id=b></template></p><input>", "Tab", "b");
    next("<input id=a><input type=radio name=r><input id=b type=radio name=r checked>", "Tab", "b");
}

#[test]
fn editable_content_keeps_its_blocks() {
    let server = Gleaner::start(&[]);
    let editor = |inner: &str, value, keys, expected| {
        check(&server, &format!("<div id=a contenteditable>{inner}</div>"), value, keys, "a.innerHTML", json!(expected))
    };
    editor("", Some("<pear>"), &[], "&lt;pear&gt;");
    editor("<p><br></p>", Some("pear\nfig"), &[], "<p>pear</p><p>fig</p>");
    editor("<h2><b>Old</b> text</h2><p>More</p>", Some("pear"), &[], "<h2><b>pear</b></h2>");
    editor("<p>Old</p><p>pea</p>", None, &["r", "s", "Backspace", "Enter", "f"], "<p>Old</p><p>pear</p><p>f</p>");
    editor("<p>Old</p><p>More</p>", None, &["Control+a", "Backspace"], "<p><br></p>");
    editor("<p>pear</p>", None, &["Enter", "Backspace", "s"], "<p>pears</p>");
}

#[test]
fn an_editor_may_make_the_edit_itself() {
    let markup =
        "<div id=a contenteditable><p>Old</p></div><script>let seen; a.addEventListener('beforeinput', (event) => {
        event.preventDefault();
        seen = [event.inputType, event.data, `${getSelection()}`.trim()];
    })</script>";
    let expected = json!(["insertText", "pear", "Old", "Old"]);
    check(&Gleaner::start(&[]), markup, Some("pear"), &[], "[...seen, a.textContent]", expected);
}
