//! The `submit_form` tool, on pages with scripts and without.

use serde_json::Value;

use super::{SCRIPT, body, chromium, form_site, titled};
use crate::harness::{Gleaner, Request, Response, Site, json, page};

const EVERY_KIND: &str = "<input name=who dirname=who.dir><input type=hidden name=_charset_>
    <input type=hidden name=gift value=no><input type=checkbox name=gift value=yes>
    <input type=checkbox name=news checked><input name=ref value=A7 readonly><input name=old value=1 disabled>
    <label><input type=radio name=size value=s checked>Small</label><label><input type=radio name=size value=l>Large</label>
    <select name=pier><option> North  quay <option value=s>South quay</select>
    <select name=day multiple><option selected>mo<option>tu<option>we</select>
    <textarea name='a \"note\"'></textarea><input type=date name=due><input type=range name=ripe><input type=color name=hue>
    <input type=number name=crates><input type=file name=photo><fieldset disabled><input name=cart value=1></fieldset>
    <button type=button name=help>Help</button><button name=do value=hold>Hold</button><button name=do value=buy>Buy</button>";

/// What was sent, with a fixed word for the random boundary.
fn sent(request: &Request) -> String {
    let kind = request.header("content-type").unwrap_or_default();
    let all = format!("{} {} {kind}\n{}", request.method, request.query, request.body.escape_ascii());
    kind.split_once("boundary=").map_or(all.clone(), |(_, boundary)| all.replace(boundary, "BOUNDARY"))
}

#[test]
fn a_form_is_sent_byte_for_byte_as_chromium_sends_it() {
    let (who, note) = ("Zoë & 梨 +1", "one\ntwo");
    let kinds = [
        "method=get",
        "method=post",
        "method=post enctype=multipart/form-data",
        "method=post enctype=text/plain",
        "method=post accept-charset=windows-1252",
    ];
    let (site, gleaner, mut steps) = (Site::of(""), Gleaner::start(&["--js-timeout", "30s"]), Vec::new());
    site.serve("/send", titled("Thanks", ""));
    for (number, kind) in kinds.iter().enumerate() {
        let form = format!("<form id=order action=/send?lost {kind}>{EVERY_KIND}</form><input form=order name=far>");
        site.serve(&format!("/{number}"), Response::html(page(&(form + SCRIPT))));
        steps.extend([
            json!(["goto", site.url(&format!("/{number}"))]),
            json!(["fill", "[name=who]", who]),
            json!(["check", "[name=gift][type=checkbox]"]),
            json!(["uncheck", "[name=news]"]),
            json!(["check", "[value=l]"]),
            json!(["selectOption", "[name=day]", ["tu", "we"]]),
            json!(["fill", "textarea", note]),
            json!(["fill", "[name=due]", "2030-12-31"]),
            json!(["fill", "[name=crates]", "12"]),
            json!(["click", "[value=buy]"]),
            json!(["waitForURL", "**/send*"]),
        ]);
    }
    chromium(json!({"url": site.url("/"), "steps": steps}));
    let expected: Vec<_> = site.hits("/send").iter().map(sent).collect();
    assert_eq!(expected.len(), kinds.len());

    let values = json!({"who": who, "gift": true, "news": false, "size": "Large", "day": ["tu", "we"],
        "a \"note\"": note, "due": "2030-12-31", "crates": 12});
    let session = gleaner.session("a");
    for (number, expected) in expected.iter().enumerate() {
        for render in [false, true] {
            session.call("read", json!({"url": site.url(&format!("/{number}")), "render": render})).ok();
            session
                .call("submit_form", json!({"values": values, "submitter": "Buy", "render": render}))
                .has("Thanks")
                .lacks("changed or refused");
            assert_eq!(&sent(site.hits("/send").last().unwrap()), expected, "render: {render}");
        }
    }
}

#[test]
fn a_form_is_named_by_id_name_or_index_or_told_by_its_fields() {
    let site = Site::of(page(
        "<form id=find action=/find><input name=q></form><form name=join action=/join><input name=mail></form>",
    ));
    site.route("*", |request| titled(&request.path, ""));
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    for (arguments, target) in [
        (json!({"form": "find"}), "/find?q="),
        (json!({"form": "join"}), "/join?mail="),
        (json!({"form": 1}), "/join?mail="),
        (json!({"values": {"mail": "a b"}}), "/join?mail=a+b"),
    ] {
        assert_eq!(session.record("submit_form", arguments)["final_url"], site.url(target));
        session.manage("back").ok();
    }
    session.call("submit_form", json!({})).refused("bad_input").says("has 2 forms");
    let reply = session.call("submit_form", json!({"form": "joint"}));
    assert!(reply.refused("bad_input").says("from 0 to 1").content().contains("Nearest: \"join\""), "{reply:?}");
}

#[test]
fn what_a_person_could_not_send_is_refused_with_what_would_be_right() {
    let controls = "<input name=variety required maxlength=9><select name=size><option>small<option>large</select>
        <input name=old disabled><input type=date name=due><input type=file name=photo><button name=buy>Buy</button>";
    let cases: [(Value, &str); _] = [
        (json!({"values": {"varety": "Comice"}}), "Nearest: \"variety\""),
        (json!({"values": {"size": "larg"}}), "Nearest: \"large\""),
        (json!({"values": {"size": ["small", "large"]}}), "takes no more than 1"),
        (json!({"values": {"old": "1"}}), "is disabled"),
        (json!({"values": {"due": "31/12/2030"}}), "pass one such as"),
        (json!({"values": {"photo": "pear.png"}}), "pass them in files"),
        (json!({"values": {"variety": "Conference"}}), "at most 9 characters"),
        (json!({"values": {"variety": {"name": "Comice"}}}), "is not text"),
        (json!({"submitter": "Sell"}), "\"Buy\""),
        (json!({}), "variety"),
    ];
    let gleaner = Gleaner::start(&[]);
    for script in ["", SCRIPT] {
        let (site, session) = (form_site(&format!("{controls}{script}")), gleaner.session("a"));
        session.visit(&site.url("/")).ok();
        for (arguments, hint) in &cases {
            let reply = session.call("submit_form", arguments.clone());
            assert!(reply.refused("bad_input").text.contains(hint), "expected {hint:?} in {}", reply.text);
        }
        assert!(site.hits("/send").is_empty());
        session.submit(json!({"variety": "Comice"})).has("Thanks");
        assert_eq!(body(&site.hit("/send")), "variety=Comice&size=small&due=&photo=&buy=");
    }
}

#[test]
fn a_fields_constraints_hold_with_scripts_and_without() {
    let controls = r"<input name=zip pattern='\d{5}'><input type=number name=crates min=2 max=10 step=2>
        <input type=email name=mail><input name=who minlength=3><input type=date name=due min=2030-01-01>
        <input type=range name=ripe max=5><button>Buy</button><button formnovalidate>Hold</button>";
    let cases: [(Value, &str); _] = [
        (json!({"zip": "1234"}), r"zip: It must match \d{5}."),
        (json!({"crates": 0}), "crates: It must be at least 2."),
        (json!({"crates": 12}), "crates: It must be at most 10."),
        (json!({"crates": 3}), "crates: It must keep to steps of 2."),
        (json!({"mail": "ada"}), "mail: It must be a valid email."),
        (json!({"who": "Al"}), "who: It needs 3 characters."),
        (json!({"due": "2029-12-31"}), "due: It must be at least 2030-01-01."),
        (json!({"ripe": 9}), "the nearest stop is 5"),
    ];
    let gleaner = Gleaner::start(&[]);
    for script in ["", SCRIPT] {
        let (site, session) = (form_site(&format!("{controls}{script}")), gleaner.session("a"));
        session.visit(&site.url("/")).ok();
        for (values, hint) in &cases {
            let reply = session.submit(values.clone());
            assert!(reply.refused("bad_input").text.contains(hint), "expected {hint:?} in {}", reply.text);
        }
        assert!(site.hits("/send").is_empty());
        let valid = json!({"zip": "12345", "crates": 4, "mail": "a@b.example", "who": "Ada", "due": "2030-01-01"});
        session.submit(valid).has("Thanks");
        session.visit(&site.url("/")).ok();
        session.call("submit_form", json!({"values": {"zip": "1"}, "submitter": "Hold"})).has("Thanks");
    }
}

#[test]
fn scripts_see_each_change_and_shape_what_is_sent() {
    let site = form_site(
        "<select name=town></select><select name=county><option><option>Kent</select>
        <input type=hidden name=token><button disabled>Send</button><script>
        order.county.onchange = () => fetch('/towns').then((reply) => reply.text()).then((towns) => {
            order.town.innerHTML = towns;
            document.querySelector('button').disabled = false;
        });
        order.onsubmit = () => { order.token.value = order.town.value.length };
        </script>",
    );
    site.serve("/towns", Response::text("<option>Deal<option>Faversham"));
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    gleaner.session("a").submit(json!({"town": "Faversham", "county": "Kent"})).has("Thanks");
    assert_eq!(body(&site.hit("/send")), "town=Faversham&county=Kent&token=9");
}

#[test]
fn a_form_that_scripts_send_themselves_is_not_sent_again() {
    let site = form_site(
        "<input name=who><p id=out></p><script>order.onsubmit = async (event) => {
            event.preventDefault();
            const reply = await fetch('/api', { method: 'POST', body: new URLSearchParams(new FormData(order)) });
            out.textContent = await reply.text();
        }</script>",
    );
    site.serve("/api", Response::text("Order 41 is booked"));
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    assert_eq!(
        gleaner.session("a").record("submit_form", json!({"values": {"who": "Ada"}}))["added"],
        "Order 41 is booked"
    );
    assert_eq!((body(&site.hit("/api")).as_str(), site.hits("/send").len()), ("who=Ada", 0));
}

#[test]
fn what_was_typed_with_interact_is_sent_too() {
    let site = form_site("<input name=who><input name=crates>");
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.call("interact", json!({"selector": "[name=who]", "event": "input", "value": "Ada"})).ok();
    session.submit(json!({"crates": 2})).has("Thanks");
    assert_eq!(body(&site.hit("/send")), "who=Ada&crates=2");
}

#[test]
fn a_post_goes_out_once_whatever_comes_of_it() {
    let gleaner = Gleaner::start(&["--timeout", "2s"]);
    let busy = titled("Busy", "").status(503).header("Retry-After", "0");
    for (response, code) in
        [(busy, None), (Response::raw(""), Some("fetch_failed")), (Response::never(), Some("timeout"))]
    {
        let (site, session) = (form_site("<input name=who>"), gleaner.session("a"));
        site.serve("/send", response);
        session.visit(&site.url("/")).ok();
        let reply = session.submit(json!({"who": "Ada"}));
        match code {
            Some(code) => reply.refused(code).says("was not sent again"),
            None => reply.has("\"status\":503"),
        };
        session.current().ok();
        assert_eq!(site.hit("/send").header("origin"), Some(site.url("").as_str()));
    }
}

#[test]
fn a_form_needs_no_leave_for_scripts_and_no_scripts() {
    for flag in ["--js", "--disable-js"] {
        let flags = ["--allow-private", "--only-hosts", "127.0.0.1", flag];
        let gleaner = Gleaner::spawn(crate::harness::command().args(flags));
        let site = form_site(&format!("<input name=who>{SCRIPT}"));
        gleaner.session("a").visit(&site.url("/")).ok();
        gleaner.session("a").submit(json!({"who": "Ada"})).has("Thanks");
    }
}

#[test]
fn a_field_without_a_name_goes_by_its_id_label_or_placeholder() {
    let site = form_site(
        "<input id=who><label>Town: <select><option>Deal<option>Wye</select></label><input placeholder='Your note'>
        <p id=out></p><script>order.onsubmit = () => {
            out.textContent = `Got ${[...order.elements].map((field) => field.value)}`;
            return false;
        }</script>",
    );
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    assert!(session.submit(json!({"Twon:": "Wye"})).refused("bad_input").content().contains("\"Your note\""));
    session.submit(json!({"who": "Ada", "Town": "Wye", "your note": "Soon"})).has("Got Ada,Wye,Soon");
}

#[test]
fn a_tab_that_was_evicted_is_reloaded_and_even_a_refusal_says_so() {
    let (site, gleaner) = (form_site(&format!("<input name=who>{SCRIPT}")), Gleaner::start(&["--js-max-live", "1"]));
    let evict = || _ = gleaner.session("b").visit(&site.url("/")).ok();
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    evict();
    session.submit(json!({"whom": "Ada"})).refused("bad_input").says("was reloaded");
    evict();
    session.submit(json!({"who": "Ada"})).has("Thanks");
    assert_eq!(body(&site.hit("/send")), "who=Ada");
}

#[test]
fn links_and_forms_in_a_frame_act_on_that_frame() {
    let (site, gleaner) = (Site::of(page("<h1>Shop</h1><iframe src=/till/></iframe>")), Gleaner::start(&[]));
    site.serve("/till/", titled("Till", "<a href=form>Order</a>"));
    site.serve("/till/form", titled("Form", "<form method=post action=send><input name=who></form>"));
    site.serve("/till/send", titled("Thanks", "<p>Received"));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.click("Order").ok();
    session.submit(json!({"who": "Ada"})).ok();
    session.current().has("Shop").has("Received");
    assert_eq!(body(&site.hit("/till/send")), "who=Ada");
}

#[test]
fn a_value_that_the_page_does_not_keep_is_told_of() {
    let site = form_site("<input name=code oninput='value = value.toUpperCase()'>");
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    gleaner.session("a").submit(json!({"code": "a7"})).has("Thanks").says("changed or refused some of the values");
    assert_eq!(body(&site.hit("/send")), "code=A7");
}

#[test]
fn the_reply_tells_what_the_site_said_and_which_button_was_pressed() {
    let prose = format!("<p>{}", crate::harness::PROSE).repeat(4);
    let form = |error| {
        let buttons = "<button name=do value=draft>Save draft</button><button>Send</button>";
        format!("<main>{prose}<form method=post action=/send><input name=subject>{error}{buttons}</form></main>")
    };
    let answer =
        format!("<header><p role=status>Not saved</header>{}", form("<span class=invalid-feedback>Too short</span>"));
    let gleaner = Gleaner::start(&[]);
    for script in ["", SCRIPT] {
        let (site, session) = (Site::of(page(&(form("") + script))), gleaner.session("a"));
        site.serve("/send", Response::html(page(&answer)));
        session.visit(&site.url("/")).ok();
        let record = session.submit(json!({"subject": "x"})).record();
        assert_eq!(
            (&record["messages"], &record["pressed"]),
            (&json!(["Not saved", "Too short"]), &json!("Save draft"))
        );
        assert!(record["added"].as_str().unwrap().contains("Too short"), "{record}");
        assert_eq!(session.call("read", json!({})).details()["messages"], record["messages"]);
        assert_eq!(session.record("submit_form", json!({"submitter": "Send"}))["pressed"], Value::Null);
    }
}

#[test]
fn a_refused_sign_in_is_called_so() {
    let form = "<form method=post action=/send><input name=user><input type=password name=word></form>";
    let (site, gleaner) = (Site::of(page(form)), Gleaner::start(&[]));
    site.serve("/send", Response::html(page(&format!("<p class=alert>Wrong password</p>{form}"))));
    gleaner.session("a").visit(&site.url("/")).says("login wall");
    gleaner
        .session("a")
        .submit(json!({"word": "pear"}))
        .says("sign-in was refused")
        .lacks("submit_form")
        .has("Wrong password");
}
