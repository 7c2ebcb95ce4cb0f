//! Fields, passwords and files.

use super::{Backend, watching};
use crate::ecosystem::bundle;
use crate::harness::{Response, Site, json, page};

on_both!(
    a_form_is_sent_as_a_person_would_send_it,
    typing_replaces_unless_it_is_slow,
    a_framework_sees_what_is_entered,
    a_password_is_in_no_reply,
    a_password_stays_one_when_it_is_shown_or_sent,
    a_servers_secret_goes_only_to_its_origin,
    files_come_only_from_their_folder,
);

fn a_form_is_sent_as_a_person_would_send_it(backend: Backend) {
    let (agent, site) = backend.at(
        r#"<form method=post action=/order><label>Name <input name=who required></label><textarea name=note></textarea>
        <input type=checkbox name=gift><input type=checkbox name=news checked><input type=radio name=size value=s><input type=radio name=size value=l>
        <select name=land onchange="row.disabled = false"><option>North<option value=s>South</select><input id=row name=row disabled>
        <input type=range name=weight><input type=date name=day><select name=kinds multiple><option selected>Bosc<option>Comice<option>Seckel</select>
        <span role=switch aria-checked=false onclick="this.ariaChecked = true">Ripe</span></form><button form=none>Other</button>"#,
    );
    site.serve("/order", Response::redirect("/thanks")).serve("/thanks", Response::html(page("<h1>Thanks</h1>")));
    let values = [
        ("textarea", "Zoë & co\nby Friday"),
        ("[name=gift]", "true"),
        ("[name=news]", "false"),
        ("[value=l]", "true"),
        ("[name=land]", "South"),
        ("#row", "4"),
        ("[name=weight]", "70"),
        ("[name=day]", "2031-02-03"),
        ("[role=switch]", "true"),
    ];
    let fields =
        values.map(|(target, value)| json!({"target": target, "name": "A field", "type": "textbox", "value": value}));
    agent.ask("fill_form", json!({"fields": fields})).has("switch \"Ripe\" [checked]").has(": South");
    agent
        .ask("select_option", json!({"target": "[name=kinds]", "values": ["Comice", "Seckel"]}))
        .has("option \"Seckel\" [selected]");
    agent.eval("document.forms[0].append(document.createElement('button')) ?? 0");
    let reply = agent.ask("type", json!({"target": agent.ref_of("textbox \"Name\""), "text": "Ada", "submit": true}));
    reply.has(&format!("Page URL: {}", site.url("/thanks"))).has("heading \"Thanks\"");
    let sent = "who=Ada&note=Zo%EB+%26+co%0D%0Aby+Friday&gift=on&size=l&land=s&row=4&weight=70&day=2031-02-03&kinds=Comice&kinds=Seckel";
    assert_eq!(String::from_utf8_lossy(&site.hit("/order").body).replace("%C3%AB", "%EB"), sent);
}

fn typing_replaces_unless_it_is_slow(backend: Backend) {
    let markup = "<input id=it value=old><div id=rich contenteditable>Old <b>text</b></div>";
    let (agent, _site) = backend.at(&[markup, &watching("keydown input", "e.key ?? e.type")].concat());
    agent.ask("type", json!({"target": "#it", "text": "new"})).has(": new");
    agent.ask("type", json!({"target": "#rich", "text": "Fresh"})).has("Fresh").lacks("Old");
    agent.ask("type", json!({"target": "#it", "text": "é+", "slowly": true})).has(": newé+");
    assert_eq!(agent.eval("seen"), json!(["input", "é", "input", "+", "input"]));
    agent.ask("type", json!({"target": "#it", "text": ""})).ok();
    assert_eq!(agent.eval("it.value"), "");
}

fn a_framework_sees_what_is_entered(backend: Backend) {
    let agent = backend.start(&[]);
    for entry in ["tests/apps/react_order.jsx", "tests/apps/lit_order.js"] {
        let site = Site::of(page("<div id=app></div><script src=/app.js></script>"));
        site.serve("/app.js", bundle(entry, "--format=iife"));
        agent.go(&site.url("/"));
        agent.click("#more").has("Baskets: 1");
        let values = [("#note", "by Friday"), ("#pear", "Conference pear"), ("#gift", "true"), ("#name", "Ada")];
        agent
            .ask("fill_form", json!({"fields": values.map(|(target, value)| json!({"ref": target, "value": value}))}))
            .ok();
        agent.click(&agent.ref_of("button \"Order\"")).has("1 of conference for Ada, wrapped: by Friday");
    }
}

fn a_password_is_in_no_reply(backend: Backend) {
    let agent = backend.start(&["--network-capture"]);
    let site = Site::of(page(
        r#"<input id=kept type=password value=prefilled><label>Password <input id=pin type=password></label>
        <button onclick="pin.type = 'text'; console.log(pin.value); fetch('/in', { method: 'POST', body: pin.value })">Show</button>"#,
    ));
    for word in ["password", "made-up-6613"] {
        agent.go(&site.url("/")).lacks("prefilled");
        agent
            .ask("type", json!({"target": "[type=password]#pin", "text": word}))
            .has("textbox \"Password\"")
            .has(": ***");
        agent.click("button").lacks(word);
        let number: usize = agent
            .ask("network_requests", json!({"filter": "/in"}))
            .content()
            .split('.')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        let asks = [
            ("snapshot", json!({"mode": "full", "target": "#pin"})),
            ("evaluate", json!({"function": "() => [pin.value, kept.value]"})),
            ("console_messages", json!({})),
            ("network_request", json!({"index": number, "part": "request-body"})),
        ];
        for (tool, arguments) in asks {
            agent.ask(tool, arguments).has("***").lacks(word).lacks("prefilled");
        }
        assert_eq!(site.hits("/in").pop().unwrap().body, word.as_bytes());
    }
}

fn a_servers_secret_goes_only_to_its_origin(backend: Backend) {
    let (site, other) = (Site::start(), Site::of(page("<input>")));
    let forms = format!(
        "<form method=post action=/in><input id=own name=word></form><form method=post action={}><input id=away></form>",
        other.url("/")
    );
    site.serve("/", Response::html(page(&forms))).route("/in", |request| Response::html(request.body.clone()));
    let agent = backend.start(&["--secret-env", &format!("PEAR_WORD={}", site.url(""))]);
    agent.go(&site.url("/"));
    agent.ask("type", json!({"target": "#away", "text": "{{PEAR_WORD}}"})).refused("blocked");
    agent.ask("type", json!({"target": "#own", "text": "{{PEAR_WORD}}", "submit": true})).ok();
    agent.snapshot().has("word=***");
    assert_eq!(site.hit("/in").body, b"word=sesame-7731");
    agent.go(&other.url("/"));
    agent.ask("type", json!({"target": "input", "text": "{{PEAR_WORD}}"})).refused("blocked");
}

fn files_come_only_from_their_folder(backend: Backend) {
    let (agent, site) = backend.at(
        r#"<form method=post action=/up enctype=multipart/form-data><input id=shown type=file name=crop hidden><button id=send>Send</button></form>
        <button id=pick onclick="const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
          input.onchange = () => out.append([...input.files].map((file) => `${file.name} ${file.type} ${file.size}`).join());
          input.oncancel = () => out.append('Cancelled'); input.click()">Pick</button><p id=out></p>"#,
    );
    site.serve("/up", Response::html("<h1>Got it</h1>"));
    std::fs::write(agent.path("up/crop.csv"), "pear,17").unwrap();
    std::fs::write(agent.path("private.txt"), "not for sites").unwrap();
    std::os::unix::fs::symlink("../private.txt", agent.path("up/link.txt")).unwrap();

    agent.click("#pick").says("browser_file_upload");
    for path in [
        "../private.txt",
        "link.txt",
        agent.path("private.txt").to_str().unwrap(),
        agent.path("up/../private.txt").to_str().unwrap(),
    ] {
        agent.ask("file_upload", json!({"paths": [path]})).refused("blocked").says("--upload-dir");
    }
    agent.ask("file_upload", json!({"paths": ["missing.csv"]})).refused("bad_input");
    agent
        .ask("file_upload", json!({"paths": ["crop.csv", agent.path("up/crop.csv")]}))
        .has("crop.csv text/csv 7,crop.csv");
    agent.click("#pick");
    agent.ask("file_upload", json!({})).has("Cancelled").lacks("chooser");

    agent.ask("file_upload", json!({"paths": ["crop.csv", "crop.csv"]})).refused("bad_input").says("one file");
    agent.ask("file_upload", json!({"paths": ["crop.csv"]})).ok();
    agent.click("#send").has("Got it");
    assert!(
        String::from_utf8_lossy(&site.hit("/up").body)
            .contains("filename=\"crop.csv\"\r\nContent-Type: text/csv\r\n\r\npear,17")
    );
}

fn a_password_stays_one_when_it_is_shown_or_sent(backend: Backend) {
    let (agent, _site) = backend.at(
        r#"<form><label><input type=checkbox> Keep <input id=word name=p type=password value=prefilled></label></form>
        <button onclick="word.type = 'text'">Show</button><input id=fixed readonly>"#,
    );
    agent.click("button").lacks("prefilled");
    assert_eq!(agent.eval("word.value"), "***");
    agent.ask("type", json!({"target": "#fixed", "text": "a", "slowly": true})).refused("bad_input");
    agent.ask("type", json!({"target": "#word", "text": "sunshine", "submit": true})).has("?p=***");
    agent.ask("tabs", json!({"action": "list"})).lacks("sunshine");
    agent.ask("evaluate", json!({"function": "alert(location.search)"})).has("?p=***");
}
