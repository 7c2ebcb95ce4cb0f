use super::on;
use crate::harness::{Gleaner, PROSE, Response, Site, json, page};

const ROBOTS: &str = "\u{feff}User-agent: *\r\nDisallow: /cellar\r\nAllow: /cellar/door\r\n";

#[test]
fn site_gives_the_rules_and_the_guide_without_loading_the_page() {
    let site = Site::start();
    site.serve("/robots.txt", Response::text(ROBOTS)).serve("/llms-full.txt", Response::text("# All"));
    site.serve("/llms.txt", Response::text("# Orchard\n\n[Pears](/pears)"));
    let record = Gleaner::start(&[]).call("site", json!({ "url": site.url("/cellar/key") })).record();
    let robots = json!({
        "status": 200, "present": true, "allowed_for_us": false, "allow": ["/cellar/door"], "disallow": ["/cellar"],
    });
    assert_eq!((&record["origin"], &record["robots"]), (&json!(site.url("")), &robots));
    assert_eq!((&record["llms_txt"]["title"], &record["llms_full_available"]), (&json!("Orchard"), &json!(true)));
    assert!(record["llms_txt"]["content"].as_str().unwrap().contains(&site.url("/pears")));
    assert!(site.hits("/cellar/key").is_empty());
}

#[test]
fn a_page_that_answers_every_path_is_none_of_the_files() {
    let site = Site::start();
    site.serve("*", Response::html(page(PROSE)));
    let record = on(&Gleaner::start(&[]), &site, "site", json!({})).lacks("llms_txt").record();
    let flags = [&record["robots"]["present"], &record["robots"]["allowed_for_us"], &record["llms_full_available"]];
    assert_eq!(flags, [false, true, false]);
}

#[test]
fn the_rules_bind_only_under_respect_robots_and_then_after_a_redirect_too() {
    let site = Site::start();
    site.serve("*", Response::html(page(PROSE))).serve("/robots.txt", Response::text(ROBOTS));
    site.serve("/stairs", Response::redirect("/cellar"));
    let strict = Gleaner::start(&["--respect-robots"]);
    strict.read_full(&site.url("/cellar/door")).has(PROSE);
    strict.read_full(&site.url("/stairs")).refused("robots_disallowed");
    assert!(site.hits("/cellar").is_empty());
    Gleaner::start(&[]).read_full(&site.url("/cellar")).has(PROSE);
}
