//! When a render ends, and what it has by then.

use std::time::Duration;

use crate::harness::{Gleaner, PROSE, Reply, Response, Site, json, page};

/// With so long a limit, a page that is held open fails the test instead of passing late.
const UNHURRIED: &[&str] = &["--js-timeout", "40s"];

#[track_caller]
fn settled(site: &Site) -> Reply {
    let reply = Gleaner::start(UNHURRIED).read_full(&site.url("/"));
    assert!(reply.ok().head().get("render_budget_hit").is_none(), "the page never settled");
    reply
}

fn scripted(script: &str) -> Site {
    Site::of(page(&format!("<p id=out>Start</p><script>{script}</script>")))
}

#[test]
fn a_near_timer_fires_and_a_logout_timer_does_not() {
    let site =
        scripted("setTimeout(() => out.append(' shown'), 3000); setTimeout(() => out.append(' expired'), 60000)");
    settled(&site).has("Start shown").lacks("expired");
}

#[test]
fn a_page_that_is_still_loading_is_wound_further() {
    let script = "out.textContent = 'Loading'; setTimeout(() => out.textContent = 'Ready', 12000);
        setTimeout(() => out.append(' expired'), 20000)";
    settled(&scripted(script)).has("Ready").lacks("expired");
}

#[test]
fn a_late_departure_replaces_only_a_page_with_little_to_read() {
    for (text, expected) in [(PROSE.repeat(4), PROSE.trim()), ("One moment".into(), "Elsewhere")] {
        let site = Site::of(page(&format!("<p>{text}</p><script>setTimeout(() => location = '/next', 4000)</script>")));
        site.serve("/next", Response::html(page("<p>Elsewhere</p>")));
        settled(&site).has(expected);
    }
}

#[test]
fn the_date_moves_with_the_timers() {
    let script = "const t = Date.now(); const poll = setInterval(() => { if (new Date() - t >= 2000) { clearInterval(poll); out.append(' late') } }, 50)";
    settled(&scripted(script)).has("Start late");
}

#[test]
fn endless_timers_do_not_hold_the_page() {
    for script in [
        "(function spin() { requestAnimationFrame(spin) })()",
        "(function spin() { setTimeout(spin) })()",
        "setInterval(() => out.textContent = 'Start ' + Date.now(), 100)",
        "setInterval(() => { for (const end = Date.now() + 30; Date.now() < end;); }, 20)",
    ] {
        settled(&scripted(script)).has("Start");
    }
}

#[test]
fn a_slow_reply_is_waited_for() {
    let site = scripted("fetch('/data').then(reply => reply.text()).then(text => out.append(text))");
    site.serve("/data", Response::text(" at last").delay(Duration::from_millis(300)));
    settled(&site).has("Start at last");
}

#[test]
fn beacons_long_polls_and_polling_do_not_hold_the_page() {
    let script = "navigator.sendBeacon('/never'); fetch('/never'); (function poll() { fetch('/now').then(poll) })()";
    let site = Site::of(page(&format!("<p>{}</p><script>{script}</script>", PROSE.repeat(3))));
    site.serve("/never", Response::never()).serve("/now", Response::text("nothing new"));
    assert_eq!(settled(&site).head()["net_pending"], 1);
}

#[test]
fn an_endless_list_grows_for_some_rounds() {
    let script = "let n = 0; (function more() { const item = out.appendChild(document.createElement('div')); item.append('Item ' + ++n + '.');
        new IntersectionObserver(([entry]) => entry.isIntersecting && more()).observe(item) })()";
    settled(&scripted(script)).has("Item 10.").lacks("Item 50.");
}

#[test]
fn a_wait_reaches_past_the_near_timers_and_ignores_hidden_text() {
    let site = Site::of(page(
        "<p>Start</p><p id=late hidden>Done</p><script>setTimeout(() => late.hidden = false, 12000)</script>",
    ));
    let gleaner = Gleaner::start(UNHURRIED);
    gleaner.read_full(&site.url("/")).lacks("Done");
    let reply = gleaner.read(json!({"url": site.url("/"), "wait_text": "Done", "wait_timeout": 20}));
    assert_eq!(reply.has("Done").head()["wait_met"], true);
    let reply = gleaner.read(json!({"url": site.url("/"), "wait_for": "table", "wait_timeout": 20}));
    assert_eq!(reply.has("Start").head()["wait_met"], false);
}

#[test]
fn rules_that_scripts_add_hide_text() {
    let site = Site::of(page(
        "<style></style><p>Open</p><p class=a>ALDER</p><p class=b>BIRCH</p><script>
        document.querySelector('style').sheet.insertRule('.a { display: none }');
        const sheet = new CSSStyleSheet(); document.adoptedStyleSheets.push(sheet); sheet.replaceSync('.b { opacity: 0 }')</script>",
    ));
    settled(&site).has("Open").lacks("ALDER").lacks("BIRCH");
}

#[test]
fn a_second_page_of_a_site_starts_afresh_from_the_same_bytecode() {
    let padding = "function unused() { return 1 }\n".repeat(500);
    let site = Site::start();
    site.route("/", |_| {
        Response::html(page("<script src=/classic.js></script><script type=module src=/module.js></script>"))
    });
    site.serve(
        "/classic.js",
        Response::script(format!(
            "{padding} window.runs = (window.runs ?? 0) + 1; const tag = x => x.raw[0]; var word = tag`classic`"
        )),
    );
    site.serve(
        "/module.js",
        Response::script(format!(
            "/*{padding}*/ import part from './part.js'; document.body.append(`${{word}} ${{part}} ${{runs}}`)"
        )),
    );
    site.serve("/part.js", Response::script("export default 'module'"));
    let gleaner = Gleaner::start(UNHURRIED);
    for visit in 0..3 {
        gleaner.read_full(&site.url(&format!("/?{visit}"))).has("classic module 1");
    }
}

#[test]
fn text_that_costly_frames_fade_in_arrives() {
    let script = "const start = performance.now();
        (function frame() {
            for (const end = performance.now() + 10; performance.now() < end;);
            out.style.opacity = performance.now() - start < 1500 ? Math.random() / 100 : 1;
            if (out.style.opacity < 1) requestAnimationFrame(frame);
        })()";
    settled(&scripted(script)).has("Start");
}

#[test]
fn an_entrance_ends_after_the_awaited_text_and_a_toast_stays() {
    let script =
        "out.append(' saved'); setTimeout(() => out.append(' labelled'), 1200); setTimeout(() => out.remove(), 3000)";
    let site = scripted(script);
    let arguments = json!({"url": site.url("/"), "mode": "full", "wait_text": "saved"});
    Gleaner::start(UNHURRIED).read(arguments).has("Start saved labelled");
}
