//! A Chromium that a user has started, with a profile and a port of its own.

use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::Agent;
use crate::harness::{Process, Response, Run, Site, command, eventually, json, page};

struct Chromium {
    process: Process,
    /// Its host and port.
    address: String,
    profile: TempDir,
}

impl Chromium {
    /// With one tab, at `url`.
    fn start(url: &str) -> Chromium {
        let profile = tempfile::tempdir().unwrap();
        let process = Chromium::run(&profile, url);
        let browser = Chromium { address: process.address_after("listening on ws://"), process, profile };
        eventually("the user's tab", || browser.tabs().iter().any(|tab| tab["url"] == url && tab["title"] == "Mail"));
        browser
    }

    fn run(profile: &TempDir, url: &str) -> Process {
        let is_there = |name: &&str| Command::new(name).arg("--version").output().is_ok();
        let program =
            ["chromium", "chromium-browser", "google-chrome"].into_iter().find(is_there).unwrap_or("chromium");
        let mut command = Command::new(program);
        command.args([
            "--headless",
            "--remote-debugging-port=0",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ]);
        command.args(["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", url]);
        command.args((profile.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
        Process::start(
            command
                .arg(format!("--user-data-dir={}", profile.path().display()))
                .env("TMPDIR", profile.path())
                .stdout(Stdio::null()),
        )
    }

    fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }

    /// What it answers at a path of its debugging port.
    fn get(&self, path: &str) -> String {
        let script = "fetch(process.argv[1]).then((it) => it.text()).then(console.log)";
        Run::of(Command::new("node").args(["-e", script, &format!("{}{path}", self.endpoint())])).output().to_owned()
    }

    fn tabs(&self) -> Vec<Value> {
        serde_json::from_str::<Vec<Value>>(&self.get("/json/list"))
            .unwrap()
            .into_iter()
            .filter(|it| it["type"] == "page")
            .collect()
    }
}

/// A site that the user is signed in to once they have been to `/mail`.
fn mail() -> Site {
    let site = Site::start();
    site.serve(
        "/mail",
        Response::html("<title>Mail</title><button onclick=\"this.after('Sent')\">Send</button>")
            .header("set-cookie", "user=ada"),
    );
    site.route("/", |request| {
        Response::html(page(&format!("<h1>Hello {}</h1>", request.header("cookie").unwrap_or("stranger"))))
    });
    site
}

#[test]
fn a_session_has_the_users_sign_in_and_leaves_their_tabs_alone() {
    let site = mail();
    let browser = Chromium::start(&site.url("/mail"));
    let agent = Agent::start(&["--cdp-endpoint", &browser.endpoint()]);
    agent.go(&site.url("/")).has("Hello user=ada");
    agent.read(json!({"url": site.url("/"), "tier": "chrome"})).has("Hello user=ada");
    agent.ask("tabs", json!({"action": "list"})).has("- 0: (current) \"Orchard\"").has("- 1: (the user's) \"Mail\"");
    agent.ask("tabs", json!({"action": "close", "index": 1})).says("stays open");
    agent.ask("tabs", json!({"action": "select", "index": 1})).has("button \"Send\"");
    agent.ask("tabs", json!({"action": "list", "session": "other"})).lacks("Mail").lacks("Orchard");
    agent.click("button").has("Sent");
    agent.ask("tabs", json!({"action": "close"})).says("stays open");
    agent.ask("tabs", json!({"action": "select", "index": 1})).has("Send");
    agent.ask("close", json!({})).ok();
    eventually("our tab to close", || browser.tabs().len() == 1);

    agent.go(&site.url("/"));
    agent.ask("tabs", json!({"action": "new", "url": site.url("/"), "isolatedContext": "guest"})).has("Hello stranger");
    agent.hang_up();
    agent.wait();
    eventually("our tabs to close", || browser.tabs().len() == 1);
    assert_eq!(browser.tabs()[0]["title"], "Mail");
}

#[test]
fn the_rest_of_the_users_browser_stays_out_of_reach() {
    let site = mail();
    let browser = Chromium::start(&site.url("/mail"));
    let agent = Agent::start(&["--cdp-endpoint", &browser.endpoint()]);
    agent.ask("cookie_set", json!({"name": "a", "value": "b", "domain": "127.0.0.1"})).refused("blocked");
    assert!(!agent.ask("cookie_list", json!({})).text.contains("ada"));
    agent.go(&site.url("/"));
    agent.ask("press_key", json!({"key": "Control+v"})).refused("blocked").says("clipboard");
    agent.ask("connect", json!({"cdpEndpoint": browser.endpoint(), "matchUrl": "nothing"})).refused("bad_input");
    agent.snapshot().has("Hello");
    agent.ask("connect", json!({"cdpEndpoint": browser.endpoint(), "session": "other"})).has("Mail").lacks("Orchard");

    agent.ask("tabs", json!({"action": "select", "index": 1})).ok();
    agent.eval("!window.open('/')");
    agent.ask("close", json!({})).ok();
    eventually("only our own tab to close", || browser.tabs().len() == 2);
}

#[test]
fn a_browser_is_found_by_every_flag_that_names_it() {
    let (site, decoy) = (mail(), Site::of("Not a browser"));
    let browser = Chromium::start(&site.url("/mail"));
    let (port, profile) = (browser.address.split(':').nth(1).unwrap(), browser.profile.path().to_str().unwrap());
    let socket = serde_json::from_str::<Value>(&browser.get("/json/version")).unwrap()["webSocketDebuggerUrl"]
        .as_str()
        .unwrap()
        .to_owned();
    let ports = format!("{},{port}-{port}", decoy.address().port());
    let ways = [
        &["--cdp-endpoint", &socket][..],
        &["--host", "localhost", "--port", port],
        &["--cdp-ports", &ports],
        &["--user-data-dir", profile],
        &["--launch", "--cdp-port", port],
    ];
    for flags in ways {
        let found = Run::of(command().arg("--check").args(flags));
        assert!(found.output().contains("Chrome/") && found.output().trim_end().ends_with(port), "{found:?}");
    }

    let agent = Agent::start(&["--browser", "chrome", "--cdp-port", port, "--match-title", "MAIL"]);
    agent.snapshot().has("button \"Send\"");
    // Of the user's cookies, a session sees those of the sites that it has shown.
    agent.ask("cookie_list", json!({})).has("user=ada");
    let unmatched = Agent::start(&["--cdp-ports", &ports]);
    unmatched.ask("connect", json!({"port": 9})).refused("blocked");
    unmatched.ask("connect", json!({"port": port, "matchUrl": "nowhere"})).refused("bad_input");
    unmatched.ask("cookie_clear", json!({})).says("deleted: 0");
    unmatched.ask("connect", json!({"cdpEndpoint": browser.endpoint(), "matchUrl": "/mail"})).has("button \"Send\"");
}

#[test]
fn a_closed_tab_and_a_restarted_browser_each_cost_one_error() {
    let site = mail();
    let browser = Chromium::start(&site.url("/mail"));
    let agent = Agent::start(&["--browser", "chrome", "--user-data-dir", browser.profile.path().to_str().unwrap()]);
    agent.go(&site.url("/"));
    let own = browser.tabs().into_iter().find(|tab| tab["title"] == "Orchard").unwrap();
    browser.get(&format!("/json/close/{}", own["id"].as_str().unwrap()));
    eventually("the tab to close", || browser.tabs().len() == 1);
    agent.ask("snapshot", json!({})).refused("no_current_page").says("has been closed");
    agent.go(&site.url("/")).has("Hello");

    browser.process.kill();
    browser.process.wait();
    agent.ask("click", json!({"target": "h1"})).refused("no_current_page").says("Chrome has closed or crashed");
    agent.ask("navigate", json!({"url": site.url("/")})).refused("not_configured");
    let _again = Chromium::run(&browser.profile, "about:blank");
    eventually("gleaner to connect again", || !agent.ask("navigate", json!({"url": site.url("/")})).is_error);
}

#[test]
fn a_port_that_is_not_a_browser_is_named() {
    let (site, node, silent) = (Site::of("A web page"), Site::start(), Site::start());
    let version = json!({"Browser": "node.js/v22", "webSocketDebuggerUrl": "ws://127.0.0.1:9/"});
    node.serve("/json/version", Response::json(version));
    silent.serve("*", Response::never());
    let cases = [
        (site.url(""), "is not Chrome"),
        (node.url(""), "is not Chrome"),
        (silent.url(""), "does not answer"),
        (site.url("/").replace("http", "ws"), "does not speak"),
        (Site::start().url(""), "no browser at"),
    ];
    for (endpoint, cause) in cases {
        let agent = Agent::start(&["--cdp-endpoint", &endpoint]);
        let reply = agent.ask("navigate", json!({"url": "about:blank"}));
        assert_eq!(reply.refused("not_configured").says(cause).says("--remote-debugging-port").text.lines().count(), 1);
        assert_eq!(agent.ask("status", json!({})).head()["connected"], false);
    }
    Run::of(command().args(["--check", "--cdp-endpoint", &site.url("")])).failed(1, "is not Chrome");
}
