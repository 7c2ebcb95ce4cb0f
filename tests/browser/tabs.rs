//! Several tabs, pop-ups and downloads.

use super::Backend;
use crate::harness::{Response, json, page};

on_both!(
    tabs_are_opened_chosen_and_closed,
    a_pop_up_becomes_a_tab,
    an_isolated_context_has_cookies_of_its_own,
    a_download_is_saved
);

fn tabs_are_opened_chosen_and_closed(backend: Backend) {
    let (agent, site) = backend.at("<input aria-label=First>");
    site.serve("/second", Response::html("<title>Second</title><button>Other</button>"));
    let field = agent.ref_of("First");
    agent.ask("type", json!({"target": field, "text": "kept"})).ok();
    let listed = format!("- 0: \"Orchard\" {}\n- 1: (current) \"Second\" {}", site.url("/"), site.url("/second"));
    agent.ask("tabs", json!({"action": "new", "url": site.url("/second")})).has(&listed).has("button \"Other\"");
    agent.ask("click", json!({"target": field})).refused("stale_ref");
    agent.ask("tabs", json!({"action": "new", "url": "http://unlisted.invalid"})).refused("blocked");
    assert_eq!(agent.ask("tabs", json!({"action": "list"})).content(), listed);

    agent.ask("tabs", json!({"action": "select", "index": 0})).has(&format!("[ref={field}]: kept"));
    for action in ["select", "close"] {
        agent.ask("tabs", json!({"action": action, "index": 2})).refused("bad_input");
    }
    agent.ask("tabs", json!({"action": "close"})).has("- 0: (current) \"Second\"").lacks("Orchard");
    agent.ask("tabs", json!({"action": "new"})).has("about:blank");
    agent.ask("close", json!({})).ok();
    agent.ask("snapshot", json!({})).refused("no_current_page").says("browser_navigate");
    agent.go(&site.url("/")).has("First");
}

fn a_pop_up_becomes_a_tab(backend: Backend) {
    let (agent, site) = backend.at(
        r#"<a id=blank href=/a target=_blank>A</a><a id=plain href=/b>B</a><button onclick="this.append(window.open('/c') ? ' opened' : ' blocked')">C</button>"#,
    );
    site.route("*", |request| {
        Response::html(format!("<title>Pop {}</title><h1>At {}</h1>", request.path, request.path))
    });
    agent.click("#blank").says("index 1");
    agent.ask("click", json!({"target": "#plain", "button": "middle"})).ok().says("index 2");
    agent.click("button").has("C opened").says("index 3");
    agent.ask("tabs", json!({"action": "list"})).has("- 0: (current)").has("- 1: \"Pop /a\"").has("- 2: \"Pop /b\"");
    agent.ask("tabs", json!({"action": "select", "index": 3})).has("heading \"At /c\"");
}

fn an_isolated_context_has_cookies_of_its_own(backend: Backend) {
    let (agent, site) = backend.at("");
    let stored = "[document.cookie, localStorage.kind ?? null, sessionStorage.kind ?? null]";
    agent.eval("document.cookie = 'kind=' + (localStorage.kind = sessionStorage.kind = 'Bosc')");
    agent.ask("tabs", json!({"action": "new", "url": site.url("/")})).ok();
    assert_eq!(agent.eval(stored), json!(["kind=Bosc", "Bosc", null]));
    agent.ask("tabs", json!({"action": "new", "url": site.url("/"), "isolatedContext": "guest"})).has("(in \"guest\")");
    assert_eq!(agent.eval(stored), json!(["", null, null]));
    agent.ask("navigate", json!({"url": site.url("/"), "session": "other"})).ok();
    assert_eq!(
        agent.ask("evaluate", json!({"function": stored, "session": "other"})).record(),
        json!(["", null, null])
    );
}

fn a_download_is_saved(backend: Backend) {
    let (agent, site) = backend.at(
        r#"<a id=sent href=/crop>Crop</a><a id=named href=/plain download=kept.txt>Plain</a>
        <button onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['made'])), download: '../made.csv' }).click()">Export</button>"#,
    );
    site.serve("/crop", Response::text("pear,17").header("content-disposition", "attachment; filename=crop.csv"));
    site.serve("/plain", Response::text("plain")).serve("/next", Response::html(page("")));
    for (target, ending, content) in
        [("#sent", "crop.csv", "pear,17"), ("#named", "kept.txt", "plain"), ("button", "made.csv", "made")]
    {
        let reply = agent.click(target);
        let saved = std::fs::read_dir(agent.path("out")).unwrap().map(|file| file.unwrap().file_name());
        let name = saved.flat_map(|name| name.into_string()).find(|name| name.ends_with(ending)).expect(&reply.text);
        assert!(reply.says("saved_as").text.contains(&format!("[{name:?}]")), "{}", reply.text);
        assert_eq!(std::fs::read_to_string(agent.path("out").join(name)).unwrap(), content);
    }
    agent.snapshot().has("Export");
}
