//! The road to a Page: refreshes, script navigations, linked sheets, and renders that are thrown away.

use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

fn refresh(content: &str) -> String {
    format!("<meta http-equiv=refresh content=\"{content}\">")
}

fn with_destination(site: Site) -> Site {
    site.serve("/there", Response::html(page("<p>Arrived</p>")));
    site
}

fn css(text: &str) -> Response {
    Response::new("text/css", text)
}

#[test]
fn a_refresh_is_followed_if_a_reader_would_wait_for_it() {
    let server = Gleaner::start(&[]);
    let article = format!("<p>{PROSE}</p><p>{PROSE}</p>");
    let cases = [
        (refresh("0; URL='/there'") + &article, true),
        (refresh("5;url=/there") + "<p>We have moved.</p>", true),
        (refresh("5;url=/there") + &article, false),
        (refresh("900;url=/there"), false),
        (format!("<noscript>{}</noscript>{article}", refresh("0;url=/there")), false),
        (refresh("0") + &article, false),
    ];
    for (body, is_followed) in cases {
        let site = with_destination(Site::of(page(&body)));
        let reply = server.read_full(&site.url("/"));
        assert_eq!(reply.ok().content().contains("Arrived"), is_followed, "{body}");
        assert_eq!(reply.details(), if is_followed { json!({"final_url": site.url("/there")}) } else { json!(null) });
        site.hit("/");
    }
    let site = with_destination(Site::start());
    site.serve("/", Response::html(page("")).header("Refresh", "0; url=/there"));
    server.read(json!({"url": site.url("/"), "render": false})).has("Arrived");
}

#[test]
fn a_script_navigates_with_its_cookies_and_storage() {
    let site =
        Site::of(page("<script>document.cookie = 'a=1'; sessionStorage.b = 2; location.replace('/next')</script>"));
    let next = "<p id=out></p><script>
        if (localStorage.c) out.append(document.cookie, ' ', sessionStorage.b, ' ', localStorage.c);
        else { localStorage.c = new URL(document.referrer).pathname + 3; location.reload() }</script>";
    site.serve("/next", Response::html(page(next)));
    Gleaner::start(&[]).read_full(&site.url("/")).has("a=1 2 /3");
    assert_eq!(site.hits("/next")[0].header("cookie"), Some("a=1"));
}

#[test]
fn a_form_that_submits_itself_is_posted_for_each_read() {
    let form = "<form method=post action=/there><input name=crop value='red pears'></form>";
    let site = with_destination(Site::of(page(&format!("{form}<script>document.forms[0].submit()</script>"))));
    let server = Gleaner::start(&[]);
    server.read_full(&site.url("/")).has("Arrived");
    let post = site.hit("/there");
    assert_eq!((&*post.method, &post.body[..]), ("POST", &b"crop=red+pears"[..]));
    server.read_full(&site.url("/")).has("Arrived");
    assert_eq!(site.hits("/there").len(), 2);
}

#[test]
fn a_navigation_that_fails_leaves_the_page_itself() {
    let (server, site) = (Gleaner::start(&[]), Site::start());
    site.serve("/archive", Response::new("application/zip", *b"PK\x03\x04"));
    site.serve("/empty", Response::text("").status(204));
    let own = ["/missing", "/archive", "/empty"].map(|path| site.url(path));
    for (number, target) in own.iter().map(String::as_str).chain(["http://blocked.invalid/"]).enumerate() {
        let path = format!("/{number}");
        let body = format!("<script>location.href = '{target}'</script><p>{PROSE}</p><p>{PROSE}</p>");
        site.serve(&path, Response::html(page(&body)));
        assert_eq!(server.read_full(&site.url(&path)).has("late frosts").details()["pending_navigation"], target);
    }
}

#[test]
fn loops_and_endless_chains_end() {
    let server = Gleaner::start(&[]);
    let circle = Site::of(page("<p>Round</p><script>location.reload()</script>"));
    assert_eq!(server.read_full(&circle.url("/")).has("Round").details()["pending_navigation"], circle.url("/"));
    assert_eq!(circle.log().len(), 2);

    let chain = Site::start();
    chain.route("*", |request| Response::html(page(&(refresh(&format!("0;url={}x", request.path)) + "<p>Onward</p>"))));
    assert!(server.read_full(&chain.url("/")).has("Onward").details()["pending_navigation"].is_string());
    assert_eq!(chain.log().len(), 11);
}

#[test]
fn credentials_do_not_follow_a_page_to_another_origin() {
    let other = with_destination(Site::start());
    let home = Site::of(page(&refresh(&format!("0;url={}", other.url("/there")))));
    Gleaner::start(&[]).read(json!({"url": home.url("/"), "headers": {"X-Key": "made-up"}})).has("Arrived");
    assert_eq!(other.hit("/there").header("x-key"), None);
}

#[test]
fn what_scripts_wipe_out_is_read_from_the_html() {
    let server = Gleaner::start(&[]);
    let cases = [
        ("document.body.innerHTML = '<h2>Something went wrong</h2>'; throw Error('no data')", true),
        ("document.body.remove()", true),
        ("document.querySelector('p').remove()", false),
    ];
    for (script, is_discarded) in cases {
        let site = Site::of(page(&format!("{}<script>{script}</script>", format!("<p>{PROSE}</p>").repeat(3))));
        let head = server.read_full(&site.url("/")).has("late frosts").head();
        assert_eq!(head["render_discarded"] == true, is_discarded, "{script}");
    }
}

#[test]
fn linked_and_imported_sheets_count_unless_rendering_is_declined() {
    let site = Site::of(page(
        "<link rel=stylesheet href=/css/main.css><link rel=stylesheet href=/wrong.css>
        <link rel=stylesheet href='data:text/css,.c{display:none}'>
        <p class=a>Alder</p><p class=b>Birch</p><p class=c>Cedar</p><p class=d>Damson</p>",
    ));
    site.serve("/css/main.css", css("@import 'more.css'; .a { display: none }"));
    site.serve("/css/more.css", css("@import 'main.css'; .b { display: none }"));
    site.serve("/wrong.css", Response::text(".d { display: none }"));
    let server = Gleaner::start(&[]);
    server.read(json!({"url": site.url("/"), "mode": "full", "render": false})).has("Alder");
    assert_eq!(site.log().len(), 1);
    server.read_full(&site.url("/")).has("Damson").lacks("Alder").lacks("Birch").lacks("Cedar");
    site.hit("/css/main.css");
}

#[test]
fn sheets_count_that_a_script_adds_or_leaves_behind() {
    let site = Site::of(page(
        "<link rel=stylesheet href=first.css><p class=a>Alder</p><p class=b>Birch</p><p>Cedar</p><script>
        document.head.insertAdjacentHTML('beforeend', '<link rel=stylesheet href=/late.css>');
        history.pushState(null, '', '/deep/er')</script>",
    ));
    site.serve("/first.css", css(".a { display: none }")).serve("/late.css", css(".b { display: none }"));
    Gleaner::start(&[]).read_full(&site.url("/")).has("Cedar").lacks("Alder").lacks("Birch");
}

#[test]
fn a_silent_sheet_host_is_waited_for_once() {
    let (fonts, site) = (Site::start(), Site::start());
    fonts.serve("/", Response::never());
    site.serve("*", Response::html(page(&format!("<link rel=stylesheet href={}><p>Cedar</p>", fonts.url("/")))));
    let server = Gleaner::start(&[]);
    server.read_full(&site.url("/one")).has("Cedar");
    server.read_full(&site.url("/two")).has("Cedar");
    fonts.hit("/");
}
