//! What lasts from one call to the next, and what each call gets anew.

use std::sync::{Mutex, mpsc};

use super::{Tab, scripted};
use crate::harness::{Gleaner, PROSE, Response, eventually, json};

const BUTTON: &str = "<button id=go>Go</button>";

#[test]
fn variables_and_listeners_last_and_scripts_run_once() {
    let site =
        scripted(BUTTON, "let turns = 0; fetch('/boot'); go.onclick = () => out.textContent = `Turn ${++turns}`");
    let server = Gleaner::start(&[]);
    let (tab, other) = (Tab::open(&server, "a", &site), Tab::open(&server, "b", &site));
    for turn in 1..=3 {
        assert_eq!(tab.click("#go")["added"], format!("Turn {turn}"));
    }
    assert_eq!(other.click("#go")["added"], "Turn 1");
    tab.read().has("Turn 3");
    assert_eq!(site.hits("/boot").len(), 2);
}

#[test]
fn each_action_has_its_own_requests_and_its_own_clock() {
    let script = "let turns = 0; go.onclick = () => setTimeout(async () => {
        out.textContent = `${await (await fetch('/pear')).text()} ${++turns}`;
    }, 3000)";
    let (server, site) = (Gleaner::start(&["--js-max-requests", "1"]), scripted(BUTTON, script));
    site.serve("/pear", Response::text("Pear"));
    let tab = Tab::open(&server, "a", &site);
    for turn in 1..=8 {
        assert_eq!(tab.click("#go")["added"], format!("Pear {turn}"));
    }
    tab.call("requests", json!({})).has(r#""count":8"#);
}

#[test]
fn actions_leave_a_toast_standing_and_bring_no_logout_closer() {
    let script = "let turns = 0;
        setTimeout(() => document.body.textContent = 'Signed out', 60000);
        setInterval(() => {}, 1000);
        go.onclick = () => { if (++turns === 20) { out.textContent = 'Saved'; setTimeout(() => out.remove(), 4000) } }";
    let (server, site) = (Gleaner::start(&[]), scripted(BUTTON, script));
    let tab = Tab::open(&server, "a", &site);
    (1..20).for_each(|_| assert_eq!(tab.click("#go")["changed"], false));
    assert_eq!(tab.click("#go")["added"], "Saved");
}

#[test]
fn a_wait_runs_the_live_page_on() {
    let script = "let seconds = 0; fetch('/boot'); setInterval(() => out.textContent = `Second ${++seconds}.`, 1000)";
    let (server, site) = (Gleaner::start(&[]), scripted("", script));
    let tab = Tab::open(&server, "a", &site);
    assert_eq!(tab.call("read", json!({"wait_text": "Second 25.", "wait_timeout": 30})).head()["wait_met"], true);
    tab.read().has("Second").lacks("wait_met");
    site.hit("/boot");
}

#[test]
fn a_reply_that_comes_during_a_pause_is_there_at_the_next_call() {
    let script = "fetch('/slow').then((reply) => reply.text()).then((text) => out.textContent = text)";
    let (server, site) = (Gleaner::start(&[]), scripted(&PROSE.repeat(3), script));
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    site.route("/slow", move |_| Response::text(released.lock().unwrap().recv().unwrap_or("")));
    let tab = Tab::open(&server, "a", &site);
    assert_eq!(tab.read().head()["net_pending"], 1);
    release.send("Late pears").unwrap();
    eventually("the reply to be shown", || tab.read().content().contains("Late pears"));
    tab.read().lacks("net_pending");
}

#[test]
fn a_script_that_runs_past_its_time_is_stopped_and_the_tab_goes_on() {
    let markup =
        "<button id=go onclick='turns++; for (;;);'>Go</button><i onclick='out.append(`Turn ${turns}`)'>Ask</i>";
    let (server, site) = (Gleaner::start(&["--js-timeout", "1s"]), scripted(markup, "let turns = 0"));
    let tab = Tab::open(&server, "a", &site);
    assert_eq!(tab.click("#go")["render_budget_hit"], true);
    assert_eq!(tab.click("i")["added"], "Turn 1");
}

#[test]
fn cookies_cross_in_both_directions() {
    let script = "document.cookie; go.onclick = () => { out.append(document.cookie); document.cookie = 'picked=pear' }";
    let (server, site) = (Gleaner::start(&[]), scripted(BUTTON, script));
    let tab = Tab::open(&server, "a", &site);
    tab.call("cookies", json!({"action": "set", "cookies": [{"name": "row", "value": "7"}]})).ok();
    assert_eq!(tab.click("#go")["added"], "row=7");
    tab.call("cookies", json!({})).has("picked");
}

#[test]
fn a_style_sheet_is_not_fetched_again_and_outlasts_a_change_of_address() {
    let markup = "<link rel=stylesheet href=site.css><button id=go>Go</button>";
    let script = "let depth = 0; go.onclick = () => {
        history.pushState(null, '', `row/${++depth}/`);
        out.innerHTML = `Row ${depth}<i>Unseen</i>`;
    }";
    let (server, site) = (Gleaner::start(&[]), scripted(markup, script));
    site.serve("/site.css", Response::new("text/css", "i { display: none }").header("Cache-Control", "no-store"));
    let tab = Tab::open(&server, "a", &site);
    // The worker fetches its own copy when it first measures an element, as a click does.
    assert_eq!(tab.click("#go")["added"], "Row 1");
    let requests = site.log().len();
    assert_eq!([&tab.click("#go")["added"], &tab.click("#go")["added"]], ["Row 2", "Row 3"]);
    assert_eq!(site.log().len(), requests);
}
