//! What a session shows to whom: its credentials, the operator's secrets, and its proxy.

use super::{SCRIPT, body, form_site, titled};
use crate::harness::{Gleaner, LOOPBACK, Response, Site, command, json, page};

const PIN: &str = "made-up <7731>";

fn with_pin_for(site: &Site) -> Gleaner {
    let flags = ["--secret-env", &format!("PIN={}", site.url("")), "--secret-env", "LOOSE", "--log-level", "debug"];
    Gleaner::spawn(command().args(LOOPBACK).args(flags).envs([
        ("PIN", PIN),
        ("LOOSE", "made-up-2"),
        ("OTHER", "made-up-3"),
    ]))
}

#[test]
fn credentials_go_to_their_origin_alone_and_are_never_shown() {
    let (home, other) = (Site::start(), Site::start());
    let markup = format!("<a href=/away>Away</a><script>fetch('/data'); fetch('{}')</script>", other.url("/data"));
    home.route("/", move |request| titled("Home", &format!("<p>Hello {:?}{markup}", request.header("authorization"))));
    home.serve("/away", Response::redirect(&other.url("/bounce")));
    other.serve("/bounce", Response::redirect(&home.url("/returned")));
    let gleaner = Gleaner::start(&["--log-level", "debug"]);
    let session = gleaner.session("a");
    let auth = json!({"type": "bearer", "token": "made-up-token"});
    let setup = json!({"url": home.url("/"), "auth": auth, "headers": {"X-Api-Key": "made-up-key"},
        "cookies": [{"name": "pass", "value": "rowan"}]});
    session
        .start(setup.clone())
        .has(&format!(r#""auth_type":"bearer","auth_scope":"{}""#, home.url("")))
        .lacks("made-up");
    session.visit(&home.url("/")).has("Bearer").lacks("made-up");
    session.click("Away").ok();

    let shown = |site: &Site, path| ["authorization", "x-api-key"].map(|name| site.hit(path).header(name).is_some());
    assert_eq!(["/", "/data", "/away"].map(|path| shown(&home, path)), [[true; 2]; 3]);
    assert_eq!([shown(&other, "/data"), shown(&other, "/bounce"), shown(&home, "/returned")], [[false; 2]; 3]);
    assert_eq!(home.hit("/").header("cookie"), Some("pass=rowan"));
    assert!(!gleaner.stderr().contains("made-up"));

    session.start(setup).refused("bad_input").says("is live");
    gleaner.session("b").start(json!({"auth": auth})).refused("bad_input").says("pass url");
}

#[test]
fn the_credentials_of_one_read_do_not_stay_with_the_session() {
    let (site, gleaner) = (Site::of("<a href=/next>Next</a>"), Gleaner::start(&[]));
    let auth = json!({"type": "basic", "username": "ada", "password": "made-up"});
    gleaner.session("a").call("read", json!({"url": site.url("/"), "auth": auth})).ok();
    gleaner.session("a").click("Next").ok();
    assert_eq!(["/", "/next"].map(|path| site.hit(path).header("authorization").is_some()), [true, false]);
}

#[test]
fn a_placeholder_becomes_the_secret_and_is_masked_wherever_it_comes_back() {
    for script in ["", SCRIPT] {
        let site = Site::of(page(&format!("<form action=/send><input name=pin><input name=note></form>{script}")));
        let echo = "made-up &lt;7731&gt;";
        site.serve(
            "/send",
            titled(echo, &format!("<a href='/{echo}'>{echo}</a><form><input name=a value='{echo}'></form>")),
        );
        let gleaner = with_pin_for(&site);
        let session = gleaner.session("a");
        session.visit(&site.url("/")).ok();
        session.submit(json!({"pin": "{{PIN}}", "note": "a {{PIN}}"})).has("***").lacks("7731");
        assert_eq!(site.hit("/send").query, "pin=made-up+%3C7731%3E&note=a+%7B%7BPIN%7D%7D");
        for (tool, arguments) in [
            ("read", json!({"format": "raw_html"})),
            ("links", json!({})),
            ("forms", json!({})),
            ("find", json!({"query": "made-up"})),
            ("session", json!({"action": "history"})),
            ("session", json!({"action": "list"})),
            ("click", json!({"match": "nothing"})),
        ] {
            session.call(tool, arguments).lacks("7731");
        }
        assert!(!gleaner.stderr().contains("7731"), "{}", gleaner.stderr());
    }
}

#[test]
fn a_secret_reaches_no_other_origin() {
    let (home, other) = (Site::start(), form_site("<input name=pin>"));
    let (gleaner, there) = (with_pin_for(&home), other.url("/send"));
    let session = gleaner.session("a");
    home.serve("/relay", Response::redirect(&there).status(307));
    for markup in [
        format!("<form method=post action={there}><input name=pin></form>"),
        format!("<form method=post action={there}><input name=pin></form>{SCRIPT}"),
        format!("<form method=post><input name=pin><button formaction={there}>Go</button></form>"),
        format!("<form onsubmit=\"this.action = '{there}'\"><input name=pin></form>"),
        "<form method=post action=/relay><input name=pin></form>".into(),
    ] {
        home.serve("/", titled("Home", &markup).header("Cache-Control", "no-store"));
        session.visit(&home.url("/")).ok();
        session.submit(json!({"pin": "{{PIN}}"})).refused("blocked").lacks("7731");
    }
    session.visit(&other.url("/")).ok();
    session.submit(json!({"pin": "{{PIN}}"})).refused("blocked");
    session.submit(json!({"pin": "{{LOOSE}}"})).refused("not_configured").says("--secret-env LOOSE=ORIGIN");
    assert!(other.hits("/send").is_empty());

    session.submit(json!({"pin": "{{OTHER}}"})).ok().says("names no variable of --secret-env");
    assert_eq!(body(&other.hit("/send")), "pin=%7B%7BOTHER%7D%7D");
}

#[test]
fn a_session_and_its_pages_requests_go_through_the_proxy_that_it_picked() {
    let (east, west) = (Site::start(), Site::start());
    for (proxy, name) in [(&east, "east"), (&west, "west")] {
        let markup = "<a href=/next>Next</a><p id=out></p><script src=/app.js></script>";
        let script = "fetch('/where').then((reply) => reply.text()).then((text) => { out.textContent = text })";
        proxy.serve("*", titled("Shop", markup).header("Cache-Control", "max-age=600"));
        proxy.serve("http://site.invalid/app.js", Response::script(script));
        proxy.serve("http://site.invalid/where", Response::text(format!("Seen from the {name}")));
    }
    let proxies = ["--proxy", &format!("east={}", east.url("")), "--proxy", &format!("west={}", west.url(""))];
    let gleaner = Gleaner::spawn(command().args(["--only-hosts", "site.invalid"]).args(proxies));
    for (proxy, name) in [(&east, "east"), (&west, "west")] {
        let session = gleaner.session(name);
        session.start(json!({"proxy": name})).ok();
        session.visit("http://site.invalid/").has(&format!("Seen from the {name}"));
        proxy.hit("http://site.invalid/app.js");
        session.click("Next").ok();
        proxy.hit("http://site.invalid/next");
    }
    gleaner.session("c").start(json!({"proxy": "north"})).refused("not_configured").says("east, west");
}

#[test]
fn a_secret_is_not_typed_into_a_tab_that_reloads_to_another_origin() {
    let home = Site::start();
    let form =
        format!("<form action={}><input name=pin oninput=\"fetch('/typed')\"></form>{SCRIPT}", home.url("/send"));
    let other = Site::of(page(&form));
    let flags = ["--secret-env", &format!("PIN={}", home.url("")), "--js-max-live", "1"];
    let gleaner = Gleaner::spawn(command().args(LOOPBACK).args(flags).env("PIN", PIN));
    for (tool, arguments) in [
        ("submit_form", json!({"values": {"pin": "{{PIN}}"}})),
        ("interact", json!({"selector": "input", "value": "{{PIN}}"})),
    ] {
        home.serve("/", titled("Home", &form).header("Cache-Control", "no-store"));
        gleaner.session("a").visit(&home.url("/")).ok();
        gleaner.session("evicts a").visit(&other.url("/")).ok();
        home.serve("/", Response::redirect(&other.url("/")));
        gleaner.session("a").call(tool, arguments).refused("blocked");
    }
    assert!(other.hits("/typed").is_empty());
}
