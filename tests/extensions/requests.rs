//! `declarativeNetRequest` and `webRequest`. Which rule matches what is tested in `engine/addons`.

use super::Extension;
use crate::harness::{Response, Site, json, page};

fn site() -> Site {
    let scripts =
        String::from_iter(["ad", "old", "stub", "kept"].map(|name| format!("<script src=/{name}.js></script>")));
    let site = Site::start();
    let html = Response::html(page(&format!(
        "<p>Ferries run.</p>{scripts}<script>document.body.append(' jar:', document.cookie)</script>"
    )));
    site.serve("/", html.header("Content-Security-Policy", "script-src 'none'").header("Set-Cookie", "visit=1"));
    site.route("*", |request| {
        Response::script(format!("document.body.append(' ran{}')", request.path)).header("Set-Cookie", "track=1")
    });
    site
}

#[track_caller]
fn check(extension: &Extension) {
    let (site, gleaner) = (site(), extension.start(&[]));
    let reply = gleaner.read_full(&site.url("/"));
    reply.has("ran/new.js stand-in ran/kept.js jar:visit=1").lacks("track=1").lacks("/ad.js");
    assert!(["/ad.js", "/old.js", "/stub.js"].iter().all(|path| site.hits(path).is_empty()));
    let kept = site.hit("/kept.js");
    assert_eq!(
        [kept.header("x-added"), kept.header("referer"), kept.header("cookie")],
        [Some("1"), None, Some("visit=1")]
    );

    let record = gleaner.call("requests", json!({"url": site.url("/")})).record();
    let blocked = record["requests"].as_array().unwrap().iter().filter(|it| it["blocked"] == true);
    assert_eq!(blocked.filter(|it| it["rule"].as_str().unwrap().starts_with("Tidy: ")).count(), 2, "{record}");
    assert!(gleaner.read_full(&site.url("/forbidden")).refused("blocked").text.contains("Tidy: "));
}

#[test]
fn static_dynamic_and_session_rules_apply() {
    let rule = |id: u32, filter: &str, action| json!({"id": id, "action": action, "condition": {"urlFilter": filter}});
    let of_page = |id: u32, filter: &str, action| json!({"id": id, "action": action, "condition": {"urlFilter": filter, "resourceTypes": ["main_frame"]}});
    let remove = |header| json!({"header": header, "operation": "remove"});
    let fixed = json!([
        rule(1, "/ad.js|", json!({"type": "block"})),
        of_page(2, "/forbidden", json!({"type": "block"})),
        of_page(3, "*", json!({"type": "modifyHeaders", "responseHeaders": [remove("content-security-policy")]})),
        {"id": 4, "action": {"type": "explode"}, "condition": {}},
    ]);
    let off = json!([rule(1, "/stub.js", json!({"type": "redirect", "redirect": {"extensionPath": "/stub.js"}}))]);
    let dynamic = rule(1, "/old.js", json!({"type": "redirect", "redirect": {"transform": {"path": "/new.js"}}}));
    let changes = [remove("referer"), json!({"header": "X-Added", "operation": "set", "value": "1"})];
    let session = rule(
        1,
        ".js",
        json!({"type": "modifyHeaders", "requestHeaders": changes, "responseHeaders": [remove("set-cookie")]}),
    );
    let background = format!(
        "const rules = chrome.declarativeNetRequest;
        rules.updateSessionRules({{ addRules: [{session}] }});
        chrome.runtime.onInstalled.addListener(async () => {{
            await rules.updateDynamicRules({{ addRules: [{dynamic}] }});
            await rules.updateDynamicRules({{ addRules: [{dynamic}] }}).catch(() => rules.updateEnabledRulesets({{ enableRulesetIds: ['off'] }}));
        }});"
    );
    let sets = [("fixed", true), ("off", false)]
        .map(|(id, enabled)| json!({"id": id, "enabled": enabled, "path": format!("{id}.json")}));
    let extension = Extension::new(
        json!({
            "background": {"service_worker": "background.js"},
            "declarative_net_request": {"rule_resources": sets},
            "web_accessible_resources": [{"resources": ["stub.js"], "matches": ["<all_urls>"]}],
        }),
        &[
            ("background.js", &background),
            ("fixed.json", &fixed.to_string()),
            ("off.json", &off.to_string()),
            ("stub.js", "document.body.append(' stand-in')"),
        ],
    );
    check(&extension);
    // What it set up when it was installed has lasted.
    check(&extension);
}

#[test]
fn blocking_listeners_cancel_redirect_and_change_headers() {
    let background = r#"const [all, without] = [{ urls: ['http://*/*'] }, (list, ...names) => list.filter(it => !names.includes(it.name))];
        chrome.webRequest.onBeforeRequest.addListener(({ url }) => ({
            cancel: /ad\.js|forbidden/.test(url),
            redirectUrl: url.endsWith('stub.js') ? "data:text/javascript,document.body.append(' stand-in')" : url.replace('old', 'new'),
        }), all, ['blocking']);
        chrome.webRequest.onBeforeRequest.addListener(() => ({ cancel: true }), all);
        chrome.webRequest.onBeforeRequest.addListener(() => ({ cancel: true }), { ...all, types: ['image'] }, ['blocking']);
        chrome.webRequest.onBeforeSendHeaders.addListener(({ requestHeaders }) => ({
            cancel: JSON.stringify(requestHeaders).includes('visit='),
            requestHeaders: [...without(requestHeaders, 'Referer'), { name: 'X-Added', value: '1' }],
        }), all, ['blocking', 'requestHeaders']);
        chrome.webRequest.onHeadersReceived.addListener(({ type, responseHeaders }) => ({
            responseHeaders: without(responseHeaders, type === 'script' ? 'Set-Cookie' : 'Content-Security-Policy'),
        }), all, ['blocking', 'responseHeaders']);"#;
    let manifest = |hosts| json!({"manifest_version": 2, "host_permissions": [], "permissions": ["webRequest", hosts], "background": {"page": "background.html"}});
    let files = [("background.html", "<script src=background.js></script>"), ("background.js", background)];
    check(&Extension::new(manifest("<all_urls>"), &files));
    Extension::new(manifest("https://example.com/*"), &files).start(&[]).read_full(&site().url("/forbidden")).ok();
}

#[test]
fn a_redirect_meets_the_guard() {
    let redirect = json!({"type": "redirect", "redirect": {"url": "http://other.invalid/"}});
    let rules = json!([{"id": 1, "action": redirect, "condition": {"urlFilter": "127.0.0.1", "resourceTypes": ["main_frame"]}}]);
    let manifest =
        json!({"declarative_net_request": {"rule_resources": [{"id": "a", "enabled": true, "path": "a.json"}]}});
    let extension = Extension::new(manifest, &[("a.json", &rules.to_string())]);
    extension.start(&[]).read_full(&site().url("/")).refused("blocked").says("--only-hosts");
}

#[test]
fn a_weaker_rule_only_appends_and_a_cookie_that_is_set_replaces_the_jar_s() {
    let rule = |priority: u32, changes: &[(&str, &str, &str)]| {
        let changes =
            Vec::from_iter(changes.iter().map(|it| json!({"header": it.0, "operation": it.1, "value": it.2})));
        json!({"id": priority, "priority": priority, "action": {"type": "modifyHeaders", "requestHeaders": changes}, "condition": {}})
    };
    let rules = json!([
        rule(
            2,
            &[
                ("a", "set", "high"),
                ("accept", "append", "high"),
                ("cookie", "set", "own=1"),
                ("sec-ch-ua", "remove", "")
            ]
        ),
        rule(1, &[("a", "append", "low"), ("accept", "remove", ""), ("sec-ch-ua", "append", "low")]),
    ]);
    let manifest =
        json!({"declarative_net_request": {"rule_resources": [{"id": "a", "enabled": true, "path": "a.json"}]}});
    let (extension, site) = (Extension::new(manifest, &[("a.json", &rules.to_string())]), Site::start());
    site.serve("/", Response::html("<script src=/a.js></script>").header("Set-Cookie", "visit=1"));
    extension.start(&["--tls-mimic"]).read_full(&site.url("/")).ok();
    let sent = site.hit("/a.js");
    let expected = [Some("high, low"), Some("*/*, high"), Some("own=1"), None];
    assert_eq!(["a", "accept", "cookie", "sec-ch-ua"].map(|name| sent.header(name)), expected);
}

#[test]
fn a_cookie_that_the_agent_adds_joins_the_jar_s_or_the_extension_s() {
    let pushing = "chrome.webRequest.onBeforeSendHeaders.addListener(({ requestHeaders }) => ({
        requestHeaders: [...requestHeaders, { name: 'Cookie', value: 'visit=2' }],
    }), { urls: ['http://*/a.js'] }, ['blocking', 'requestHeaders'])";
    for (background, expected) in [("", "own=1; visit=1"), (pushing, "own=1; visit=2")] {
        let (extension, site) = (Extension::of(background, ""), Site::start());
        site.serve("/", Response::html("<script src=/a.js></script>").header("Set-Cookie", "visit=1"));
        let gleaner = extension.start(&["--tools", "browser-all"]);
        gleaner.call("browser_route", json!({"pattern": "**/a.js", "headers": ["Cookie: own=1"]})).ok();
        gleaner.call("browser_navigate", json!({"url": site.url("/")})).ok();
        assert_eq!(site.hit("/a.js").header("cookie"), Some(expected));
    }
}
