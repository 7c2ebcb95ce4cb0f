//! Cookies, storage, routes and logs.

use super::Backend;
use crate::harness::{Response, Site, json};

on_both!(
    cookies_are_set_listed_and_deleted,
    both_storages_are_read_and_written,
    a_saved_state_signs_another_session_in,
    a_route_answers_or_changes_requests,
    an_offline_session_reaches_nothing,
    the_console_and_the_requests_are_logged,
);

fn cookies_are_set_listed_and_deleted(backend: Backend) {
    let (agent, site) = (backend.start(&[]), Site::start());
    site.route("/", |request| Response::html(format!("<h1>[{}]</h1>", request.header("cookie").unwrap_or_default())));
    agent.ask("cookie_set", json!({"name": "a", "value": "1"})).refused("bad_input").says("pass domain");
    agent.ask("cookie_set", json!({"name": "early", "value": "1", "domain": "127.0.0.1", "httpOnly": true})).ok();
    agent.go(&site.url("/")).has("[early=1]");
    agent.ask("cookie_set", json!({"name": "deep", "value": "2", "path": "/shop", "sameSite": "Strict"})).ok();
    agent.ask("cookie_set", json!({"name": "a;b", "value": "2"})).refused("bad_input");
    assert_eq!(agent.eval("(document.cookie = 'own=3', document.cookie)"), "own=3");

    agent.ask("cookie_list", json!({})).has("early=1 (domain: 127.0.0.1, path: /, httpOnly").has("deep=2").has("own=3");
    agent.ask("cookie_list", json!({"path": "/shop"})).has("sameSite: Strict").lacks("own=3");
    agent.ask("cookie_list", json!({"domain": "example.com"})).ok().says("No cookies");
    agent.ask("cookie_delete", json!({"name": "early"})).ok();
    agent.ask("cookie_get", json!({"name": "early"})).ok().says("not found");
    agent.ask("reload", json!({})).has("[own=3]");
    agent.ask("cookie_clear", json!({})).ok();
    agent.ask("reload", json!({})).has("[]");
}

fn both_storages_are_read_and_written(backend: Backend) {
    let (agent, _site) = backend.at("<script>localStorage.page ??= 'own'</script>");
    for (tools, area) in [("localstorage", "localStorage"), ("sessionstorage", "sessionStorage")] {
        let ask = |verb: &str, arguments| agent.ask(&format!("{tools}_{verb}"), arguments);
        ask("set", json!({"key": "length", "value": "\"); é"})).ok();
        ask("set", json!({"key": "kind", "value": "Bosc"})).ok();
        agent.ask("reload", json!({})).ok();
        assert_eq!(agent.eval(&format!("{area}.getItem('length')")), "\"); é");
        assert_eq!(ask("get", json!({"key": "kind"})).content(), "kind=Bosc");
        ask("delete", json!({"key": "kind"})).ok();
        ask("list", json!({})).has("length=").lacks("kind");
        ask("clear", json!({})).ok();
        ask("list", json!({})).ok().says("No items");
    }
}

fn a_saved_state_signs_another_session_in(backend: Backend) {
    let (agent, site) = backend.at(
        "<h1 id=who></h1><script>who.append(`${document.cookie}/${localStorage.token}/${localStorage.old}`)</script>",
    );
    agent.eval("document.cookie = 'id=' + (localStorage.token = 'ada')");
    agent.go("about:blank");
    agent.ask("storage_state", json!({"filename": "ada.json"})).ok();
    let file = std::fs::read_to_string(agent.path("out/ada.json")).unwrap();
    std::fs::write(agent.path("up/windows.json"), format!("\u{feff}{}", file.replace('\n', "\r\n"))).unwrap();

    for filename in ["ada.json", "windows.json"] {
        let other = agent.session(filename);
        other.call("browser_navigate", json!({"url": site.url("/")})).has("/undefined/undefined");
        other.call("browser_evaluate", json!({"function": "document.cookie = 'old=' + (localStorage.old = 1)"})).ok();
        other.call("browser_set_storage_state", json!({"filename": filename})).ok();
        other.call("browser_reload", json!({})).has("\"id=ada/ada/undefined\"");
    }
    for number in 1..3 {
        let earlier = std::fs::read(agent.path("out/ada.json")).unwrap();
        agent.ask("snapshot", json!({"filename": "ada.json"})).ok().says("earlier_file");
        assert_eq!(std::fs::read(agent.path(&format!("out/ada.json.~{number}~"))).unwrap(), earlier);
    }
    std::fs::write(agent.path("out/bad.json"), "[]").unwrap();
    agent.ask("set_storage_state", json!({"filename": "bad.json"})).refused("bad_input");
    agent.ask("set_storage_state", json!({"filename": "../up/../state"})).refused("blocked");
    agent.go(&site.url("/")).has("id=ada/ada");
}

fn a_route_answers_or_changes_requests(backend: Backend) {
    let (agent, site) = backend.at("");
    site.route("*", |request| {
        Response::text(format!("real {:?} {:?}", request.header("x-added"), request.header("x-own")))
    });
    let fetch = |url: &str| {
        agent.eval(&format!("fetch('{url}', {{ headers: {{ 'x-own': '1' }} }}).then(async (it) => `${{it.status}} ${{await it.text()}}`)"))
    };
    agent.ask("route", json!({"pattern": "**/api/*", "body": "first"})).ok();
    agent
        .ask(
            "route",
            json!({"pattern": "**/api/{pears,plums}", "status": 418, "body": "second", "contentType": "text/plain"}),
        )
        .ok();
    agent.ask("route", json!({"pattern": "**/echo", "headers": ["X-Added: yes"], "removeHeaders": "x-own"})).ok();
    assert_eq!([fetch("/api/pears"), fetch("/api/figs")], ["418 second", "200 first"]);
    assert_eq!(fetch("http://elsewhere.invalid/api/figs"), "200 first");
    assert_eq!(fetch("/echo"), "200 real Some(\"yes\") None");
    assert!(site.hits("/api/pears").is_empty());

    agent.ask("route_list", json!({})).has("2. **/api/{pears,plums} (status 418");
    agent.ask("unroute", json!({"pattern": "**/api/{pears,plums}"})).ok();
    assert_eq!(fetch("/api/pears"), "200 first");
    agent.ask("route", json!({"pattern": "**/mock", "body": "<h1>Mocked</h1>", "contentType": "text/html"})).ok();
    agent.ask("tabs", json!({"action": "new", "url": site.url("/mock")})).has("Mocked");
    agent.ask("unroute", json!({})).ok();
    assert_eq!(fetch("/api/pears"), "200 real None Some(\"1\")");
    for bad in [
        json!({"pattern": "{"}),
        json!({"pattern": "*", "status": 7}),
        json!({"pattern": "*", "headers": ["a: b\r\nc: d"]}),
    ] {
        agent.ask("route", bad).refused("bad_input");
    }
}

fn an_offline_session_reaches_nothing(backend: Backend) {
    let (agent, site) = backend.at("<p id=out></p><script>onoffline = ononline = (e) => out.append(e.type)</script>");
    let probe = "fetch('/').then(() => 'reached', () => 'failed').then((it) => [it, navigator.onLine])";
    agent.ask("network_state_set", json!({"state": "offline"})).ok();
    agent.ask("wait_for", json!({"text": "offline"})).ok();
    assert_eq!(agent.eval(probe), json!(["failed", false]));
    agent.ask("navigate", json!({"url": site.url("/?other")})).refused("fetch_failed").says("offline");
    agent.ask("network_state_set", json!({"state": "online"})).ok();
    agent.go(&site.url("/"));
    assert_eq!(agent.eval(probe), json!(["reached", true]));
}

fn the_console_and_the_requests_are_logged(backend: Backend) {
    let (agent, site) =
        (backend.start(&["--network-capture"]), Site::of("<link rel=icon href=data:,><script src=/app.js></script>"));
    let app = "console.debug('Fine'); console.log('Rows', 3); console.warn('Frost');
        fetch('/api', { method: 'POST', body: 'kind=Bosc', headers: { 'x-row': '4' } }).then((it) => it.text()); nothing()";
    site.serve("/app.js", Response::script(app)).serve("/api", Response::text("17 baskets").status(201));
    agent.go(&site.url("/")).says("js_errors");
    agent
        .ask("console_messages", json!({}))
        .has("[LOG] Rows 3\n[WARNING] Frost\n[ERROR] Uncaught ReferenceError")
        .lacks("Fine");
    agent.ask("console_messages", json!({"level": "error"})).lacks("Frost");

    let listed = format!("1. [GET] {} => [200]\n3. [POST] {} => [201]", site.url("/"), site.url("/api"));
    assert_eq!(agent.ask("network_requests", json!({})).says("static=true").content(), listed);
    agent.ask("network_requests", json!({"static": true, "filter": "/app\\.js"})).has("2. [GET]").lacks("POST");
    agent.ask("network_request", json!({"index": 3})).has("x-row: 4").has("content-type: text/plain");
    assert_eq!(agent.ask("network_request", json!({"index": 3, "part": "request-body"})).content(), "kind=Bosc");
    assert_eq!(agent.ask("network_request", json!({"index": 3, "part": "response-body"})).content(), "17 baskets");
    agent.ask("network_request", json!({"index": 99})).refused("bad_input");

    site.serve("/quiet", Response::html("<link rel=icon href=data:,>"));
    agent.go(&site.url("/quiet"));
    agent.ask("console_messages", json!({})).ok().says("No messages");
    agent.ask("console_messages", json!({"all": true})).has("Frost");
    agent.ask("network_requests", json!({})).has("/quiet").lacks("/api");
    agent.ask("network_requests", json!({"all": true})).has("/api");
    assert_eq!(agent.ask("status", json!({})).head()["network_requests"], 4);
}
