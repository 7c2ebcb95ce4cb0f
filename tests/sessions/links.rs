//! The `click` tool.

use super::titled;
use crate::harness::{Gleaner, Response, Site, json, page};

fn site_with(body: &str) -> Site {
    let site = Site::of(page(body));
    site.route("*", |request| titled(&format!("At {}", request.path), "<p>Arrived"));
    site
}

#[test]
fn a_link_is_named_by_its_index_its_text_or_its_address() {
    let site = site_with(
        "<a hidden href=/trap>Pears</a> <a href=/perry>Pears for perry</a> <a href=/pears>Pears</a>
        <a href=/plums/damson><img alt=Damsons></a>",
    );
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    let last = session.record("links", json!({}))["links"][2]["index"].clone();
    for (arguments, path) in [
        (json!({"link_index": 0}), "/perry"),
        (json!({"link_index": last}), "/plums/damson"),
        (json!({"match": "pears"}), "/pears"),
        (json!({"match": "FOR  perry"}), "/perry"),
        (json!({"match": "Damsons"}), "/plums/damson"),
        (json!({"match": "/plums"}), "/plums/damson"),
    ] {
        let summary = session.record("click", arguments);
        assert_eq!((&summary["final_url"], &summary["title"]), (&json!(site.url(path)), &json!(format!("At {path}"))));
        assert_eq!(site.hits(path).last().unwrap().header("referer"), Some(site.url("/").as_str()));
        session.manage("back").ok();
    }
    session.click("pear").says("match as well");
    assert!(site.hits("/trap").is_empty());
}

#[test]
fn a_wrong_link_is_answered_with_those_that_exist() {
    let site = site_with(
        "<a href=/pears>Pears</a> <a href=mailto:keeper@orchard.invalid>Write</a> <button id=more>Load more</button>",
    );
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("picker");
    session.start(json!({})).ok();
    session.click("Pears").refused("no_current_page");
    session.visit(&site.url("/")).ok();
    gleaner.session("pickr").click("Pears").refused("unknown_session").says("did you mean \"picker\"");
    session.call("click", json!({"link_index": 9})).refused("bad_input").says("pass 0 to");
    session.call("click", json!({})).refused("bad_input").says("link_index or match");
    session.call("click", json!({"link_index": 1, "match": "Pears"})).refused("bad_input").says("one of them");
    assert_eq!(session.click("load more").refused("bad_input").says("call interact").content(), "#more");
    assert!(session.click("Paers").refused("bad_input").content().contains("Nearest: \"Pears\""));
    session.click("Write").refused("bad_input");
    assert_eq!(site.log().iter().filter(|request| request.path == "/pears").count(), 0);
}

#[test]
fn a_link_within_the_page_or_to_no_content_leaves_the_page_standing() {
    let site = site_with("<a href=#notes>Notes</a> <a href=/vote>Vote</a> <p id=notes>Picked in October");
    site.serve("/vote", Response::new("", "").status(204));
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.click("Notes").ok().says("same page");
    session.click("Vote").ok().says("stays on the page");
    session.current().has("Picked in October");
    site.hit("/");
}

#[test]
fn a_link_is_followed_as_a_browser_would() {
    let site = site_with("");
    let html = b"<base href=/shop/><a href='find?q=\xE9' rel=noreferrer target=_blank>Find</a>";
    site.serve("/", Response::new("text/html; charset=windows-1252", html));
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    gleaner.session("a").click("Find").ok();
    let request = site.hit("/shop/find");
    assert_eq!((request.query.as_str(), request.header("referer")), ("q=%E9", None));
}

#[test]
fn a_router_takes_the_click_unless_render_is_false() {
    let site = site_with(
        "<a id=pears href=/pears>Pears</a> <a href=/plums>Plums</a> <p id=out></p><script>
        pears.onclick = () => { history.pushState(null, '', pears.href); out.textContent = 'Routed'; return false };
        </script>",
    );
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    let summary = session.record("click", json!({"match": "Pears"}));
    assert_eq!((&summary["final_url"], &summary["added"]), (&json!(site.url("/pears")), &json!("Routed")));
    assert!(site.hits("/pears").is_empty());
    session.click("Plums").has("At /plums");
    session.manage("history").has(&json!(["/", "/pears", "/plums"].map(|path| site.url(path))).to_string());

    session.visit(&site.url("/")).ok();
    session.call("click", json!({"match": "Pears", "render": false})).has("At /pears");
}

#[test]
fn a_handler_in_the_markup_may_post_a_form_instead() {
    let site = site_with(
        "<a href=/leave onclick='document.forms[0].submit(); return false'>Sign out</a>
        <form method=post action=/leave hidden><input name=token value=7></form>",
    );
    let gleaner = Gleaner::start(&[]);
    gleaner.session("a").visit(&site.url("/")).ok();
    gleaner.session("a").click("Sign out").has("At /leave");
    assert_eq!(site.hit("/leave").body, b"token=7");
}
