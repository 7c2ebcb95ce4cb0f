//! The events of each gesture, their default actions, and the answers to what cannot be done.

use serde_json::Value;

use super::{Tab, scripted};
use crate::harness::{Gleaner, Response, Site, json, page};

/// Acts on `markup`, and compares the trusted events of these `types` that reach the document.
#[track_caller]
fn check_events(markup: &str, types: &str, actions: &[Value], expected: &str) {
    let script = format!(
        "for (const type of '{types}'.split(' ')) document.addEventListener(type, (event) => {{
            const key = event.key ? `(${{event.key}},${{event.code}},${{event.keyCode}})` : '';
            if (event.isTrusted && event.target.id) out.append(`${{type}}:${{event.target.id}}${{key}} `);
            if (type === 'submit') event.preventDefault();
        }}, true)"
    );
    let (server, site) = (Gleaner::start(&[]), scripted(markup, &script));
    let tab = Tab::open(&server, "a", &site);
    actions.iter().for_each(|action| drop(tab.act(action.clone())));
    let seen = tab.call("read", json!({"selector": "#out", "format": "text"}));
    assert_eq!(seen.ok().content(), expected);
}

#[test]
fn a_click_is_the_whole_press() {
    check_events(
        "<button id=a><b id=b>Go</b></button><input id=c>",
        "mouseover mouseenter mouseleave pointerdown mousedown focus blur pointerup mouseup click",
        &[json!({"selector": "#b"}), json!({"selector": "#c", "event": "hover"})],
        "mouseover:b mouseenter:a mouseenter:b pointerdown:b mousedown:b focus:a pointerup:b mouseup:b click:b \
         mouseleave:b mouseleave:a mouseover:c mouseenter:c",
    );
}

#[test]
fn what_a_page_does_during_a_press_decides_its_rest() {
    let press = |markup, expected| {
        check_events(markup, "mousedown focus mouseup click", &[json!({"selector": "#a"})], expected);
    };
    press("<button id=a onpointerdown='event.preventDefault()'>Go</button>", "click:a");
    press("<button id=a onmousedown='disabled = true'>Go</button>", "mousedown:a");
    press("<p id=p><i id=a onmousedown='setTimeout(() => this.remove())'>Go</i></p>", "mousedown:a mouseup:p");
    press("<p><i id=a onmouseover='outerHTML = `<i id=b>Go</i>`'>Go</i></p>", "mousedown:b mouseup:b click:b");
}

#[test]
fn escape_and_a_press_outside_close_what_is_on_top() {
    let markup = "<button id=a popovertarget=menu>Open</button><p id=menu popover>Menu</p><i id=b>Aside</i>";
    let (open, escape) = (json!({"selector": "#a"}), json!({"selector": "#a", "key": "Escape"}));
    let actions = [open.clone(), escape, open, json!({"selector": "#b"})];
    check_events(markup, "toggle", &actions, &["toggle:menu"; 4].join(" "));
}

#[test]
fn a_field_in_a_frame_is_typed_into() {
    let (server, site) = (Gleaner::start(&[]), scripted("<iframe src=/inner></iframe>", "0"));
    let inner = "<input onkeyup='parent.out.append(`${value} ${event instanceof KeyboardEvent}`)'>";
    site.serve("/inner", Response::html(page(inner)));
    let tab = Tab::open(&server, "a", &site);
    tab.act(json!({"selector": "input", "value": "pear", "key": "s"}));
    tab.read().has("pears true");
}

#[test]
fn a_click_has_its_default_action() {
    let markup = "<form id=f><label id=l for=box>Gift</label><input id=box type=checkbox>\
        <input id=on type=radio name=r checked><input id=off type=radio name=r>\
        <select id=s><option>Pear<option id=fig>Fig</select><button id=go></button><input id=undo type=reset></form>\
        <details id=d><summary id=open>More</summary></details>";
    let clicks = ["#l", "#on", "#off", "#fig", "#go", "#undo", "#open"].map(|selector| json!({"selector": selector}));
    check_events(
        markup,
        "click input change submit reset toggle",
        &clicks,
        "click:l click:box input:box change:box click:on click:off input:off change:off input:s change:s \
         click:go submit:f click:undo reset:f click:open toggle:d",
    );
}

#[test]
fn typing_is_committed_by_change_by_leaving_and_by_enter() {
    let types = "focus beforeinput input change blur submit";
    let markup = "<form id=f><input id=a><input id=b></form><div id=c contenteditable></div>";
    let fill = |selector, event| json!({"selector": selector, "event": event, "value": "pear"});
    let typed = "focus:a beforeinput:a input:a";
    check_events(markup, types, &[fill("#a", "change")], &format!("{typed} change:a blur:a"));
    check_events(markup, types, &[fill("#a", "keydown")], &format!("{typed} beforeinput:a change:a submit:f"));
    let both = [fill("#a", "input"), fill("#c", "input")];
    check_events(markup, types, &both, &format!("{typed} change:a blur:a focus:c beforeinput:c input:c"));
}

#[test]
fn keys_have_their_codes() {
    let press = |event, key| json!({"selector": "#a", "event": event, "key": key});
    check_events(
        "<input id=a><input id=b>",
        "keydown keypress keyup input",
        &[press("keypress", "a"), press("keydown", "down"), press("keyup", "Escape"), press("keypress", "Tab")],
        "keydown:a(a,KeyA,65) keypress:a(a,KeyA,97) input:a keyup:a(a,KeyA,65) keydown:a(ArrowDown,ArrowDown,40) \
         keyup:a(ArrowDown,ArrowDown,40) keyup:a(Escape,Escape,27) keydown:a(Tab,Tab,9) keyup:b(Tab,Tab,9)",
    );
}

#[test]
fn a_page_can_refuse_the_default_action() {
    let markup = "<form onsubmit='out.append(`sent`)'><input id=name onkeydown='return false'>\
        <input id=a type=radio name=r checked><input id=b type=radio name=r onclick='return false'></form>\
        <a href=/away onclick='return false'>Away</a><button onclick='out.append(`${a.checked} ${b.checked}`)'>Ask</button>";
    let (server, site) = (Gleaner::start(&[]), Site::of(page(&format!("{markup}<p id=out>"))));
    let tab = Tab::open(&server, "a", &site);
    assert_eq!(tab.act(json!({"selector": "#name", "event": "keydown"}))["changed"], false);
    assert_eq!(tab.click("a")["pending_navigation"], Value::Null);
    tab.click("#b");
    assert_eq!(tab.click("button")["added"], "true false");
}

#[test]
fn the_pointer_lands_inside_a_wrapper_and_stops_at_a_control() {
    let markup = "<div id=list><div id=face><i id=arrow></i><span id=text>Pear</span></div><ul hidden><li>Fig</ul></div>\
        <p id=cell><button id=go><b id=word>Go</b></button></p><p id=icon><i id=glyph></i></p>\
        <div id=card><div id=body><h2>Plum</h2><button>Remove</button></div></div>\
        <div id=picker><div><input id=filter></div><i></i></div>";
    let clicks = ["#list", "#cell", "#icon", "#card", "#picker"].map(|selector| json!({"selector": selector}));
    check_events(markup, "click", &clicks, "click:text click:go click:glyph click:body click:filter");
}

#[test]
fn a_components_label_without_a_field_stands_for_its_control() {
    let markup = "<x-rating id=stars><template shadowrootmode=open><label>Stars</label>\
        <div role=slider tabindex=0 onclick='out.append(`rated`)'></div></template></x-rating>";
    check_events(markup, "focusin", &[json!({"selector": "#stars"})], "focusin:stars rated");
}

#[test]
fn hovering_shows_what_the_style_sheet_keeps_for_it() {
    let markup = "<style>li span { display: none } li:hover span { display: block }</style><li>Pear <span>Ripe</span>";
    let (server, site) = (Gleaner::start(&[]), Site::of(page(markup)));
    assert_eq!(Tab::open(&server, "a", &site).act(json!({"selector": "li", "event": "hover"}))["added"], "Ripe");
}

#[test]
fn a_navigation_is_reported_and_the_tab_lives_on() {
    let markup = "<a id=link href=/away>Away</a><a id=blank href=/aside target=_blank>Aside</a>\
        <form action=/find><input name=q></form><button id=leave onclick='location = `/left`'>Leave</button>\
        <a id=code href='javascript:out.append(`Turn ${++turns} of 100%`)'>Count</a><a id=hash href=#end>End</a>";
    let (server, site) = (Gleaner::start(&[]), scripted(markup, "let turns = 0"));
    let tab = Tab::open(&server, "a", &site);
    assert_eq!(tab.click("#code")["added"], "Turn 1 of 100%");
    for (selector, path) in [("#link", "/away"), ("#blank", "/aside"), ("#leave", "/left")] {
        assert_eq!(tab.click(selector)["pending_navigation"], site.url(path));
    }
    let search = tab.act(json!({"selector": "input", "event": "keydown", "value": "a pear"}));
    assert_eq!(search["pending_navigation"], site.url("/find?q=a+pear"));
    assert_eq!(tab.click("#hash")["summary"]["final_url"], site.url("/#end"));
    tab.click("#code");
    tab.read().has("Turn 2").lacks("pending_navigation");
    assert_eq!(site.log().len(), 1);
}

#[test]
fn a_valid_form_is_posted_once_and_its_reply_becomes_the_page() {
    let form = "<form method=post action=/order><input name=mail type=email required><button name=go value=now></form>";
    let (server, site) = (Gleaner::start(&[]), Site::of(page(form)));
    site.serve("/order", Response::html(page("<p>Out of pears</p>")).status(503));
    let tab = Tab::open(&server, "a", &site);
    let enter = |value| tab.act(json!({"selector": "input", "event": "keydown", "value": value}));
    assert_eq!(enter("ada")["invalid"], json!(["mail: It must be a valid email."]));
    let sent = enter("ada@example.com");
    assert_eq!((&sent["summary"]["status"], &sent["added"]), (&json!(503), &json!("Out of pears")));
    assert_eq!(sent["pending_navigation"], Value::Null);
    tab.read().has("Out of pears");
    assert_eq!(site.hit("/order").body, b"mail=ada%40example.com&go=now");
}

#[test]
fn dialogs_are_dismissed_and_errors_reported() {
    let markup = "<button onclick='out.append(confirm(`Sure?`), prompt(`Name?`)); missing()'>Go</button><i>Plain</i>";
    let (server, site) = (Gleaner::start(&[]), scripted(markup, "alert('Welcome')"));
    let tab = Tab::open(&server, "a", &site);
    let record = tab.click("button");
    assert_eq!(record["added"], "falsenull");
    assert_eq!(
        record["dialogs"],
        json!([{"type": "confirm", "message": "Sure?"}, {"type": "prompt", "message": "Name?"}])
    );
    assert!(record["js_errors"][0].as_str().unwrap().contains("missing is not defined"), "{record}");
    assert_eq!(tab.click("i")["js_errors"], Value::Null);
}

#[test]
fn what_cannot_be_done_gets_a_clear_answer() {
    let markup = "<button id=order disabled><b>Order</b></button><i hidden>Unseen</i><i>Seen</i><u hidden>Unseen</u>\
        <select><option value=c>Comice</select><input id=day type=date><input id=fixed readonly>";
    let (server, site) =
        (Gleaner::start(&[]), scripted(markup, "onclick = (event) => out.append(event.target.innerHTML)"));
    let tab = Tab::open(&server, "a", &site);
    let ask = |arguments| tab.call("interact", arguments);
    ask(json!({"selector": "#order b"})).says("disabled").has(r#""changed":false"#);
    ask(json!({"selector": "i"})).says("matches 2 elements").has(r#""added":"Seen""#);
    ask(json!({"selector": "u"})).ok().says("hidden");
    assert!(ask(json!({"selector": "#ordre"})).refused("bad_input").content().contains("#order"));
    assert!(ask(json!({"selector": "select", "value": "Fig"})).refused("bad_input").content().contains("Comice"));
    ask(json!({"selector": "b["})).refused("bad_input").says("not a valid CSS selector");
    ask(json!({"selector": "#day", "value": "Monday"})).refused("bad_input").says("2030-12-31");
    ask(json!({"selector": "#fixed", "value": "x"})).refused("bad_input").says("read-only");
    ask(json!({"selector": "i", "value": "x"})).refused("bad_input").says("takes no value");
    ask(json!({"selector": "i", "event": "submit"})).refused("bad_input").says("no form");
    assert!(tab.is_live());
}

#[test]
fn a_secret_is_typed_on_its_origin_alone_and_never_shown() {
    let markup = "<input oninput='out.textContent = `Hello ${value}, ${value.length}`'>";
    let (site, other) = (scripted(markup, "0"), scripted(markup, "0"));
    let mut command = crate::harness::command();
    command.args(crate::harness::LOOPBACK).args(["--secret-env", &format!("PIN={}", site.url(""))]);
    let server = Gleaner::spawn(command.env("PIN", "made-up-7731"));
    let typing = json!({"selector": "input", "event": "input", "value": "{{PIN}}"});
    let tab = Tab::open(&server, "a", &site);
    tab.call("interact", typing.clone()).has(", 12").lacks("7731");
    tab.read().has(", 12").lacks("7731");
    Tab::open(&server, "b", &other).call("interact", typing).lacks(", 12").lacks("7731");
}

#[test]
fn repeated_controls_leave_room_for_others_and_an_untried_navigation_has_not_failed() {
    let buttons = "<button>Add to cart</button>".repeat(20);
    let site = Site::of(page(&format!("{buttons}<button id=on onclick=\"location = '/2'\">Next</button>")));
    let gleaner = Gleaner::start(&[]);
    let tab = Tab::open(&gleaner, "a", &site);
    let controls = &tab.click("#on")["controls"];
    assert_eq!((&controls[0]["alike"], &controls[1]["text"]), (&json!(19), &json!("Next")));
    tab.read().says("To go there").lacks("could not");
}
