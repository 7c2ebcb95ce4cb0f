//! The pointer, the keys, dialogs and batches.

use super::{Backend, watching};
use crate::harness::{Response, json};

on_both!(
    an_action_tells_only_what_changed,
    an_action_waits_for_timers_and_requests,
    every_button_and_modifier_reaches_the_page,
    hovering_opens_a_menu,
    keys_go_where_the_focus_is,
    a_dialog_holds_its_script_until_it_is_answered,
    a_dialog_may_open_on_load_or_in_a_function,
    things_are_dragged_and_dropped,
    scrolling_loads_more_of_an_endless_list,
    a_batch_runs_in_order_and_stops_at_a_failure,
);

fn an_action_tells_only_what_changed(backend: Backend) {
    let (agent, _site) = backend
        .at(r#"<h1>Orchard</h1><p>Stays as it is</p><ul id=old><li>Comice<li>Bosc</ul><button id=idle>Idle</button>
        <button onclick="old.outerHTML = '<p>Sold out</p>'; this.setAttribute('aria-pressed', true)">Sell</button>"#);
    let (button, list) = (agent.ref_of("Sell"), agent.ref_of("- list "));
    let reply = agent.click(&button);
    let lines: Vec<_> = reply.content().lines().collect();
    assert_eq!(lines[0], format!("- - list [ref={list}]"));
    assert!(lines[1].starts_with("+ - paragraph") && lines[1].ends_with(": Sold out"), "{lines:?}");
    assert_eq!(lines[2..], [format!("+ - button \"Sell\" [pressed] [ref={button}]")]);
    assert_eq!(agent.click("#idle").text, "No changes.");
}

fn an_action_waits_for_timers_and_requests(backend: Backend) {
    let (agent, site) = backend.at(
        r#"<button onclick="setTimeout(async () => out.textContent = await (await fetch('/crop')).text(), 150)">Count</button>
        <p id=out></p>"#,
    );
    site.serve("/crop", Response::text("42 baskets").delay(std::time::Duration::from_millis(200)));
    agent.click("button").has("42 baskets");
}

fn every_button_and_modifier_reaches_the_page(backend: Backend) {
    let describe = "(e.preventDefault(), `${e.type} ${e.button} ${e.shiftKey} ${e.isTrusted}`)";
    let (agent, _site) = backend
        .at(&format!("<button id=it>Pear</button>{}", watching("click dblclick contextmenu auxclick", describe)));
    agent
        .ask("click", json!({"ref": agent.ref_of("Pear"), "element": "the older arguments", "modifiers": ["Shift"]}))
        .ok();
    assert_eq!(agent.eval("seen.splice(0)"), json!(["click 0 true true"]));
    agent.ask("click", json!({"target": "#it", "doubleClick": true})).ok();
    assert_eq!(
        agent.eval("seen.splice(0)"),
        json!(["click 0 false true", "click 0 false true", "dblclick 0 false true"])
    );
    agent.ask("click", json!({"target": "#it", "button": "right"})).ok();
    assert_eq!(agent.eval("seen.splice(0)"), json!(["contextmenu 2 false true", "auxclick 2 false true"]));
}

fn hovering_opens_a_menu(backend: Backend) {
    let (agent, _site) =
        backend.at("<style>nav a { display: none } nav:hover a { display: block }</style><nav><b>Kinds</b><a href=/c>Comice</a></nav>");
    agent.snapshot().lacks("Comice");
    agent.ask("hover", json!({"target": "nav b"})).has("link \"Comice\"");
}

fn keys_go_where_the_focus_is(backend: Backend) {
    let describe = "`${e.key} ${e.code} ${e.keyCode} ${e.ctrlKey}`";
    let (agent, _site) =
        backend.at(&format!("<input id=first value=old><input id=it>{}", watching("keydown", describe)));
    agent.click("#first");
    for key in ["ControlOrMeta+a", "x", "Tab", "?", "Backspace", "7"] {
        agent.ask("press_key", json!({"key": key})).ok();
    }
    assert_eq!(agent.eval("[first.value, it.value]"), json!(["x", "7"]));
    assert_eq!(agent.eval("seen"), json!(["? Slash 191 false", "Backspace Backspace 8 false", "7 Digit7 55 false"]));
}

fn a_dialog_holds_its_script_until_it_is_answered(backend: Backend) {
    let (agent, _site) = backend.at(
        r#"<button onclick="out.textContent = [confirm('Sure?'), prompt('Kind?', 'Bosc'), prompt('Row?', '4')].join('/')">Ask</button><p id=out>"#,
    );
    agent.ask("handle_dialog", json!({"accept": true})).refused("bad_input").says("no dialog");
    let opened = agent.click("button");
    assert_eq!((opened.head(), opened.content()), (json!({"dialog": "confirm"}), "Sure?"));
    for (tool, arguments) in
        [("snapshot", json!({})), ("click", json!({"target": "button"})), ("evaluate", json!({"function": "1"}))]
    {
        agent.ask(tool, arguments).refused("bad_input").says("browser_handle_dialog");
    }
    agent.call("read", json!({"use_current": true})).ok().says("dialog is open");
    agent.ask("handle_dialog", json!({"accept": false})).has("Kind?");
    agent.ask("handle_dialog", json!({"accept": true, "promptText": "Comice"})).has("Row?");
    agent.ask("handle_dialog", json!({"accept": true})).has("false/Comice/4");
}

fn a_dialog_may_open_on_load_or_in_a_function(backend: Backend) {
    let (agent, site) = backend.at("<script>alert('Welcome')</script><h1>After</h1>");
    agent.ask("handle_dialog", json!({"accept": true})).has("heading \"After\"");
    agent.ask("evaluate", json!({"function": "() => confirm('Sure?')"})).has("Sure?");
    agent.ask("handle_dialog", json!({"accept": true})).has(r#""result":["true"]"#);

    // One that is never answered does not keep the tab from going on.
    agent.go(&site.url("/")).has("Welcome");
    site.serve("/next", Response::html("<h1>Next</h1>"));
    agent.go(&site.url("/next")).has("Next");
}

fn things_are_dragged_and_dropped(backend: Backend) {
    let (agent, _site) = backend.at(
        r#"<p id=pear draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'Comice')">Pear</p>
        <p id=knob onpointerdown="held = true" style="user-select: none">Knob</p>
        <p id=basket ondragover="event.preventDefault()" onpointerup="if (window.held) out.append('Slid')"
          ondrop="event.preventDefault(); const { files: [file] } = event.dataTransfer; out.append('Got ' + event.dataTransfer.getData('text/plain'));
            file?.text().then((text) => out.append(` ${file.name} ${text}`))">Basket</p><p id=out></p>"#,
    );
    agent.ask("drag", json!({"startTarget": "#pear", "endRef": agent.ref_of("Basket")})).has("Got Comice");
    agent.ask("drag", json!({"startTarget": "#knob", "endTarget": "#basket"})).has("Slid");
    std::fs::write(agent.path("up/crop.txt"), "ripe").unwrap();
    agent.ask("drop", json!({"target": "#basket", "paths": ["crop.txt"], "data": {"text/plain": "Bosc"}})).ok();
    agent.ask("wait_for", json!({"text": "Got Bosc crop.txt ripe"})).ok();
    agent.ask("drop", json!({"target": "#knob", "data": {"text/plain": "Bosc"}})).has("does not take");
}

fn scrolling_loads_more_of_an_endless_list(backend: Backend) {
    let (agent, _site) = backend.at(
        r#"<div id=list></div><p id=end>End</p><div id=pane style="height: 100px; overflow: auto"><p id=deep style="height: 900px">Deep</div>
        <script>let pages = 0;
        const more = () => pages < 3 && list.insertAdjacentHTML('beforeend', `<h2 style="height: 2000px">Page ${++pages}</h2>`);
        new IntersectionObserver(([entry]) => entry.isIntersecting && scrollY > 0 && more()).observe(end); more()</script>"#,
    );
    let first = agent.ask("scroll", json!({}));
    assert_eq!((&first.head()["y"], &first.head()["at_end"]), (&json!(400), &json!(false)));
    for _ in 0..3 {
        agent.ask("scroll", json!({"amount": 100_000})).ok();
    }
    agent.snapshot().has("Page 3");
    assert_eq!(agent.ask("scroll", json!({"amount": 100_000})).head()["at_end"], true);
    assert_eq!(agent.ask("scroll", json!({"y": 30})).head()["y"], 30);
    assert_eq!(agent.ask("scroll", json!({"target": "#deep", "direction": "down", "amount": 50})).head()["y"], 50);
    assert_eq!(agent.eval("[scrollY, pane.scrollTop]"), json!([30, 50]));
}

fn a_batch_runs_in_order_and_stops_at_a_failure(backend: Backend) {
    let agent = backend.start(&["--disable-tools", "browser_hover"]);
    let url = r#"data:text/html,<input><button onclick="this.append(document.querySelector('input').value + '!')">Say</button>"#;
    let steps = json!([
        {"tool": "browser_navigate", "args": {"url": url}},
        {"tool": "evaluate", "args": {"function": "6 * 7"}},
        {"tool": "type", "args": {"target": "input", "text": "Bosc"}},
        {"tool": "click", "args": {"target": "button"}},
    ]);
    let reply = agent.ask("batch", json!({"steps": steps, "include": [2], "settle": 1}));
    reply.has("1. navigate ok").has("ms\n42\n3. type ok").has("Bosc!").says("4/4 ok");

    let steps = json!([{"tool": "hover", "args": {"target": "button"}}, {"tool": "batch"}, {"tool": "read"}, {"tool": "snapshot"}]);
    agent.ask("batch", json!({"steps": steps})).has("switched off").lacks("2. ").says("0/4 ok");
    agent
        .ask("batch", json!({"steps": steps, "stopOnError": false}))
        .has("cannot hold another")
        .has("button \"Say")
        .says("1/4 ok");
}
