//! Each mistake gets one line with its fix, and the next call works.

use super::Backend;
use crate::harness::{Site, json, page};

on_both!(
    a_target_that_cannot_be_used_is_refused,
    a_script_that_throws_or_hangs_leaves_the_tab_as_it_was,
    a_bad_address_is_refused
);

fn a_target_that_cannot_be_used_is_refused(backend: Backend) {
    let (agent, _site) = backend.at(
        r#"<button id=hidden hidden>Pick</button><details><summary>More</summary><a id=folded href=/>Folded</a></details>
        <fieldset disabled><input id=off></fieldset><span id=aria role=button aria-disabled=true>Off</span><input id=fixed readonly>
        <i>One</i><i>Two</i><select><option>North<option disabled>South</select><input type=date>
        <button onclick="modal.showModal()">Pick</button><dialog id=modal><h2>Question</h2></dialog>"#,
    );
    let cases = [
        ("click", json!({"target": "#hidden"}), "is hidden"),
        ("hover", json!({"target": "#folded"}), "is hidden"),
        ("type", json!({"target": "#off", "text": "a"}), "is disabled"),
        ("click", json!({"target": "#aria"}), "is disabled"),
        ("click", json!({"target": "i"}), "matches 2 elements"),
        ("click", json!({"target": "#none"}), "matches nothing"),
        ("click", json!({"target": "a[["}), "target"),
        ("click", json!({"element": "a description alone"}), "target is missing"),
        ("type", json!({"target": "#fixed", "text": "a"}), "read-only"),
        ("type", json!({"target": "summary", "text": "a"}), "takes no value"),
        ("type", json!({"target": "[type=date]", "text": "Friday"}), "such as"),
        ("select_option", json!({"target": "select", "values": ["South"]}), "no such option"),
        ("select_option", json!({"target": "#fixed", "values": ["South"]}), "not a select"),
        (
            "fill_form",
            json!({"fields": [{"target": "select", "value": "North"}, {"target": "#off", "value": "a"}]}),
            "fields[1]",
        ),
        ("press_key", json!({"key": "Entre"}), "did you mean \"Enter\""),
    ];
    for (tool, arguments, phrase) in cases {
        let reply = agent.ask(tool, arguments);
        assert!(reply.refused("bad_input").text.lines().next().unwrap().contains(phrase), "{}", reply.text);
    }
    // Of the two buttons, only one can be meant.
    agent.click("button").has("heading \"Question\"");
    agent.snapshot().lacks("One");
    agent.ask("click", json!({"target": "summary"})).refused("bad_input").says("modal dialog");
}

fn a_script_that_throws_or_hangs_leaves_the_tab_as_it_was(backend: Backend) {
    let (agent, site) = (
        backend.start(&["--js-timeout", "3s"]),
        Site::of(page("<button id=bad onclick='nothing()'>A</button><button id=loop onclick='for (;;);'>B</button>")),
    );
    agent.go(&site.url("/"));
    agent.eval("window.kept = 7");
    for (function, told) in [
        ("() => { throw new RangeError('No pears') }", "RangeError: No pears"),
        ("() => {", "SyntaxError"),
        ("Promise.reject('Plain')", "Plain"),
    ] {
        let reply = agent.ask("evaluate", json!({"function": function}));
        assert!(reply.refused("bad_input").content().contains(told), "{}", reply.text);
    }
    for function in ["() => { for (;;); }", "() => new Promise(() => {})"] {
        agent.ask("evaluate", json!({"function": function})).refused("timeout").says("--js-timeout");
        assert_eq!(agent.eval("kept"), 7);
    }
    agent.click("#bad").has("ReferenceError").says("js_errors");
    agent.ask("click", json!({"target": "#loop"})).refused("timeout");
    assert_eq!(agent.eval("kept"), 7);
}

fn a_bad_address_is_refused(backend: Backend) {
    let (agent, site) = backend.at("<h1>Home</h1>");
    agent.ask("navigate", json!({"url": "http://unlisted.invalid/"})).refused("blocked").says("--only-hosts");
    assert!(agent.ask("navigate", json!({"url": "file:///etc/hostname"})).is_error);
    agent.snapshot().has("Home");
    let closed = Site::start().url("/");
    agent.ask("navigate", json!({"url": closed})).refused("fetch_failed");
    agent.go(&site.url("/")).has("Home");
}

#[test]
fn an_evicted_tab_is_reloaded_and_its_refs_are_stale() {
    let (agent, site) = (Backend::Builtin.start(&["--js-max-live", "1"]), Site::of(page("<button>Pick</button>")));
    agent.go(&site.url("/"));
    let button = agent.ref_of("Pick");
    agent.ask("navigate", json!({"url": site.url("/"), "session": "other"})).ok();
    agent.ask("click", json!({"target": button})).refused("stale_ref").says("reloaded");
    agent.click(&agent.ref_of("Pick"));
}

#[test]
fn an_expired_session_starts_again_unless_it_was_named() {
    let agent = Backend::Builtin.start(&["--session-cap", "1"]);
    for session in ["", "named", ""] {
        agent.ask("navigate", json!({"url": "about:blank", "session": session})).ok();
    }
    agent.ask("navigate", json!({"url": "about:blank", "session": "named"})).refused("session_expired");
}
