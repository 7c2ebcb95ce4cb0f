//! Content scripts and their sheets.

use super::{Extension, plain_site};
use crate::harness::{Response, Site, json, page};

#[test]
fn they_run_at_their_moments_and_in_the_documents_that_they_match() {
    let note = |name: &str| {
        format!("document.documentElement.dataset.log += ` {name}:${{document.readyState}}:${{!!document.body}}`")
    };
    let entry = |file: &str, more: serde_json::Value| {
        let mut entry = json!({"matches": ["http://127.0.0.1/*"], "js": [file]});
        more.as_object().unwrap().iter().for_each(|(name, value)| entry[name] = value.clone());
        entry
    };
    let scripts = [
        entry("idle.js", json!({})),
        entry("end.js", json!({"run_at": "document_end"})),
        entry("start.js", json!({"run_at": "document_start"})),
        entry("never.js", json!({"exclude_matches": ["*://*/"]})),
        entry("never.js", json!({"include_globs": ["*/el?ewhere"]})),
        entry("frames.js", json!({"all_frames": true, "match_about_blank": true})),
    ];
    let files = [
        ("start.js", &*note("start")),
        ("end.js", &note("end")),
        ("idle.js", &format!("{}; document.body.append(document.documentElement.dataset.log)", note("idle"))),
        ("never.js", "document.body.append('NEVER')"),
        ("frames.js", "document.body.append(` in ${location.pathname} top:${window === top}`)"),
    ];
    let site = Site::of(page(&format!(
        "<script>{}</script><iframe src=/inner></iframe><iframe srcdoc=a></iframe>",
        note("page")
    )));
    site.serve("/inner", Response::html("<p>Inner"));
    let extension = Extension::new(json!({"content_scripts": scripts}), &files);
    let gleaner = extension.start(&[]);
    let reply = gleaner.read_full(&site.url("/"));
    reply.has("start:loading:false page:loading:true end:interactive:true idle:interactive:true").lacks("NEVER");
    reply.has("in / top:true").has("in /inner top:false").has("in srcdoc top:false");
    gleaner.read_full(&site.named_url("/")).lacks("start:");
    gleaner.read(json!({"url": site.url("/"), "tier": "1", "mode": "full"})).lacks("start:");
}

#[test]
fn a_world_shares_the_tree_and_nothing_else() {
    let site =
        Site::of(page(&format!("<p id=out>Ferries run.</p><script>{}</script>", include_str!("prying_page.js"))));
    let extension = Extension::of("", include_str!("world.js"));
    let gleaner = extension.start(&[]);
    gleaner.read_full(&site.url("/")).has("the world is whole").has("the page found nothing");
    gleaner.call("console", json!({"url": site.url("/")})).lacks("Uncaught");
}

#[test]
fn what_it_throws_is_logged_and_is_no_error_of_the_page() {
    let site = Site::of(page("<p>Ferries run.<script>onerror = () => document.body.append('HEARD')</script>"));
    let extension = Extension::of("", "Promise.reject(new Error('ALDER')); throw new Error('BIRCH')");
    let gleaner = extension.start(&[]);
    gleaner.read_full(&site.url("/")).has("Ferries").lacks("HEARD").lacks("BIRCH");
    gleaner.call("console", json!({"url": site.url("/")})).has("ALDER").has("BIRCH");
}

#[test]
fn one_that_hangs_costs_the_page_only_its_scripts_time() {
    let extension = Extension::of("", "for (;;);");
    extension.start(&["--js-timeout", "1s"]).read_full(&plain_site().url("/")).has("Ferries");
}

#[test]
fn sheets_hide_without_a_worker_and_beat_the_page_s() {
    let site = Site::of(page(
        "<style>div { display: block }</style><p>Ferries run.<div class=a>ALDER</div><div class=b style='display: block !important'>BIRCH</div>",
    ));
    let extension = Extension::new(
        json!({"content_scripts": [{"matches": ["<all_urls>"], "css": ["hide.css"]}]}),
        &[("hide.css", "\u{feff}.a { display: none } .b { display: none !important }")],
    );
    let gleaner = extension.start(&[]);
    gleaner.read_full(&site.url("/")).has("Ferries").lacks("ALDER").lacks("BIRCH");
    assert_eq!(gleaner.workers(), [0; 0]);
}

#[test]
fn a_page_gets_only_accessible_files_and_injected_scripts_pass_its_policy() {
    let site = Site::start();
    site.serve(
        "/",
        Response::html(page("<p>Ferries run.<p class=ad>ADVERT"))
            .header("Content-Security-Policy", "default-src 'none'"),
    );
    let content = "const add = fields => document.body.append(Object.assign(document.createElement('script'), fields));
        add({ text: 'document.body.append(` inline:${typeof chrome}`)' });
        add({ src: chrome.runtime.getURL('open/a.js') });
        document.head.append(Object.assign(document.createElement('link'), { rel: 'stylesheet', href: chrome.runtime.getURL('open/a.css') }));
        for (const path of ['manifest.json', 'open/%2e%2e%2fmanifest.json'])
            fetch(chrome.runtime.getURL(path)).catch(() => document.body.append(' refused'));
        document.body.append(' ', chrome.i18n.getMessage('Greeting', 'Ada'), ' from ', chrome.runtime.getManifest().name);";
    let messages = r#"{"greeting": {"message": "Hello $WHO$", "placeholders": {"who": {"content": "$1"}}}, "name": {"message": "Neat"}}"#;
    let extension = Extension::new(
        json!({
            "name": "__MSG_name__",
            "default_locale": "en",
            "content_scripts": [{"matches": ["<all_urls>"], "js": ["content.js"]}, {"matches": ["<all_urls>"], "js": ["main.js"], "world": "MAIN"}],
            "web_accessible_resources": [{"resources": ["open/*"], "matches": ["<all_urls>"]}],
        }),
        &[
            ("content.js", content),
            ("main.js", "document.body.append(` main:${typeof chrome}`)"),
            ("open/a.css", ".ad { display: none }"),
            ("open/a.js", "document.body.append(' packaged')"),
            ("_locales/en/messages.json", messages),
            ("_locales/de/messages.json", r#"{"name": {"message": "Ordentlich"}}"#),
        ],
    );
    let reply = extension.start(&["--accept-language", "de-AT"]).read_full(&site.url("/"));
    reply
        .has("inline:undefined")
        .has("main:undefined")
        .has("packaged")
        .has("Hello Ada from Ordentlich")
        .lacks("ADVERT");
    assert_eq!(reply.content().matches("refused").count(), 2);
}

#[test]
fn the_sheets_that_it_adopts_apply() {
    let site = Site::of(page("<p class=a>ALDER<p class=b>BIRCH<p class=c>CEDAR<p class=d>DAMSON</p>"));
    let content = "const [a, b, c, d] = ['a', 'b', 'c', 'd'].map(name => {
            const sheet = new CSSStyleSheet();
            sheet.replaceSync(`.${name} { display: none }`);
            return sheet;
        });
        document.adoptedStyleSheets.push(a, b);
        document.adoptedStyleSheets = [...document.adoptedStyleSheets, c];
        const sheets = document.adoptedStyleSheets;
        sheets.splice(sheets.indexOf(b), 1);
        sheets.unshift(d);
        say(Array.isArray(sheets), sheets.length, sheets.shift() === d, sheets === document.adoptedStyleSheets);
        say(Object.keys(sheets), Object.values(sheets)[1] === c, Object.hasOwn(sheets, 'length'));";
    let reply = Extension::of("", content).start(&[]).read_full(&site.url("/"));
    reply.has("true 3 true true 0,1 true true").lacks("ALDER").has("BIRCH").lacks("CEDAR").has("DAMSON");
}
