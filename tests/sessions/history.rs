//! Going back and forward.

use super::{form_site, titled};
use crate::harness::{Gleaner, Response, Session, Site, json};

#[track_caller]
fn check(session: &Session, site: &Site, paths: &[&str], position: usize) {
    let urls: Vec<_> = paths.iter().map(|path| site.url(path)).collect();
    let history = session.record("session", json!({"action": "history"}));
    assert_eq!(history["history"], json!({"urls": urls, "position": position}));
}

#[test]
fn back_and_forward_retrace_the_way_and_a_new_page_cuts_it() {
    let (site, gleaner) = (Site::start(), Gleaner::start(&[]));
    site.route("*", |request| titled(&request.path[1..], &format!("<p>On {}", request.path)));
    site.serve("/old", Response::redirect("/plums"));
    let session = gleaner.session("a");
    session.start(json!({})).ok();
    session.manage("back").refused("no_current_page");
    for path in ["/pears", "/old", "/figs", "/figs"] {
        session.visit(&site.url(path)).ok();
    }
    check(&session, &site, &["/pears", "/plums", "/figs"], 2);
    session.manage("forward").refused("bad_input").says("no later page");

    let back = session.record("session", json!({"action": "back"}));
    assert_eq!(
        (&back["current"]["title"], &back["state"]["current_url"]),
        (&json!("plums"), &json!(site.url("/plums")))
    );
    session.manage("back").ok();
    session.manage("back").refused("bad_input").says("no earlier page");
    session.manage("forward").ok();
    session.current().has("On /plums");
    session.call("read", json!({"url": site.url("/unasked"), "use_current": true})).has("On /plums");
    site.hit("/plums");

    session.visit(&site.url("/quinces")).ok();
    check(&session, &site, &["/pears", "/plums", "/quinces"], 2);
}

#[test]
fn a_page_that_fails_to_load_leaves_the_session_where_it_was() {
    let (site, gleaner) = (Site::of("<p>Home"), Gleaner::start(&["--retries", "0"]));
    site.serve("/broken", Response::raw(""));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.visit(&site.url("/broken")).refused("fetch_failed");
    session.current().has("Home");
    check(&session, &site, &["/"], 0);
}

#[test]
fn the_answer_to_a_post_is_revisited_without_posting_again() {
    let (site, gleaner) = (form_site("<input name=who>"), Gleaner::start(&[]));
    site.serve("/send", titled("Thanks", "<script>document.write('<p>Booked')</script>"));
    let session = gleaner.session("a");
    session.visit(&site.url("/")).ok();
    session.submit(json!({"who": "Ada"})).ok();
    session.manage("back").has("Orchard");
    session.manage("forward").has("Thanks");
    session.current().has("Booked");
    site.hit("/send");
}

#[test]
fn only_the_last_fifty_pages_are_remembered() {
    let (site, gleaner) = (Site::of("<p>Home"), Gleaner::start(&[]));
    let paths: Vec<_> = (0..52).map(|number| format!("/?{number}")).collect();
    paths.iter().for_each(|path| _ = gleaner.session("a").visit(&site.url(path)).ok());
    check(&gleaner.session("a"), &site, &Vec::from_iter(paths[2..].iter().map(String::as_str)), 49);
}
