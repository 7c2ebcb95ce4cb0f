//! Cookies and storage across a session's pages, and the `cookies` tool.

use super::{last_cookies, titled};
use crate::harness::{Gleaner, Response, Site, command, json};

fn setting(cookies: &[&str]) -> Response {
    cookies.iter().fold(titled("Set", "<p>Set"), |response, cookie| response.header("Set-Cookie", cookie))
}

#[test]
fn a_cookie_reaches_its_domain_and_never_a_public_suffix() {
    // The proxy answers for every name. To the public suffix list, an unknown ending is a suffix.
    let proxy = Site::start();
    proxy.serve("*", titled("Any", "<p>Any"));
    let cookies =
        ["host=1", "site=2; Domain=orchard.invalid", "suffix=3; Domain=invalid", "far=4; Domain=mill.invalid"];
    proxy.serve("http://shop.orchard.invalid/set", setting(&cookies));
    let gleaner = Gleaner::spawn(command().args(["--only-hosts", "*.invalid", "--proxy", &proxy.url("")]));
    gleaner.session("a").visit("http://shop.orchard.invalid/set").ok();
    for (host, expected) in [("shop.orchard", "host=1; site=2"), ("press.orchard", "site=2"), ("mill", "")] {
        let url = format!("http://{host}.invalid/");
        gleaner.session("a").visit(&url).ok();
        assert_eq!(last_cookies(&proxy, &url), expected);
    }
}

#[test]
fn same_site_holds_for_links_and_forms_from_another_site() {
    let home = Site::start();
    home.serve("/", setting(&["strict=1; SameSite=Strict", "lax=2; SameSite=Lax", "none=3; SameSite=None; Secure"]));
    let desk = home.url("/desk");
    home.serve("/desk", titled("Desk", "<p>Desk"));
    home.serve(
        "/ways",
        titled("Ways", &format!("<a href={desk}>Desk</a><form method=post action={desk}><input></form>")),
    );
    let gleaner = Gleaner::start(&[]);
    let session = gleaner.session("a");
    session.visit(&home.url("/")).ok();
    let all = "strict=1; lax=2; none=3";
    for (from, by_link, by_form) in
        [(home.url("/ways"), all, all), (home.named_url("/ways"), "lax=2; none=3", "none=3")]
    {
        session.visit(&from).ok();
        session.click("Desk").ok();
        assert_eq!(last_cookies(&home, "/desk"), by_link);
        session.manage("back").ok();
        session.submit(json!({})).ok();
        assert_eq!(last_cookies(&home, "/desk"), by_form);
    }
}

#[test]
fn the_tool_lists_sets_and_clears() {
    let (site, gleaner) = (Site::start(), Gleaner::start(&[]));
    site.serve("/", titled("Home", "")).serve("/set", setting(&["pass=rowan; HttpOnly"]));
    let session = gleaner.session("a");
    let set = |cookies| session.call("cookies", json!({"action": "set", "cookies": cookies}));
    let sent = || {
        session.visit(&site.url("/")).ok();
        last_cookies(&site, "/")
    };
    session.call("cookies", json!({})).refused("unknown_session");
    set(json!([{"name": "size", "value": "l"}])).refused("no_current_page").says("pass the url");
    session.visit(&site.named_url("/set")).ok();
    session.visit(&site.url("/set")).ok();
    set(json!([{"name": "size", "value": "l"}, {"name": "pass", "value": "hazel"}])).ok();
    assert_eq!(sent(), "size=l; pass=hazel");
    set(json!([{"name": "fine", "value": "1"}, {"name": "bad", "value": "1\r\nX: 2"}]))
        .refused("bad_input")
        .says("cookies[1]");

    let listed = session.record("cookies", json!({"url": site.named_url("/")}));
    assert_eq!(listed["cookies"], json!([{"name": "pass", "value": "rowan"}]));
    session.call("cookies", json!({"action": "clear", "url": site.url("/"), "cookies": [{"name": "pass"}]})).ok();
    assert_eq!(sent(), "size=l");
    assert_eq!(session.record("cookies", json!({"action": "clear"})), json!({"cleared": true, "count": 2}));
    assert_eq!(sent(), "");
}

#[test]
fn cookies_and_both_storages_belong_to_one_session_and_storage_to_one_origin() {
    let script = "<script>
        document.write(`<p>Local ${localStorage.visits ??= 0}, session ${sessionStorage.visits ??= 0}, [${document.cookie}]`);
        localStorage.visits++; sessionStorage.visits++; document.cookie = 'seen=1';
        </script>";
    let (site, other_port, gleaner) = (Site::of(script), Site::of(script), Gleaner::start(&[]));
    let visit = |name, site: &Site| gleaner.session(name).call("read", json!({"url": site.url("/"), "format": "text"}));
    visit("a", &site).has("Local 0, session 0, []");
    visit("a", &other_port).has("Local 0, session 0, [seen=1]");
    visit("a", &site).has("Local 1, session 1, [seen=1]");
    visit("b", &site).has("Local 0, session 0, []");
    gleaner.read(json!({"url": site.url("/"), "format": "text"})).has("Local 0, session 0, []");
    gleaner.session("a").manage("close").ok();
    visit("a", &site).has("Local 0, session 0, []");
}
