use std::sync::atomic::{AtomicU64, Ordering};

use super::{NO_LINKS, Spider, leaf, reason, titles};
use crate::harness::{PROSE, Response, Site, json};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn crawl(site: &Site, max_pages: usize) -> serde_json::Value {
    let arguments = json!({ "url": site.url("/"), "mode": "content", "max_pages": max_pages, "max_depth": 1000 });
    Spider::start(&[]).ask("crawl", arguments)
}

fn claiming(title: &str, canonical: &str) -> Response {
    Response::html(format!(
        "<title>{title}</title><link rel=canonical href='{canonical}'><p>{PROSE} {}",
        fastrand::u64(..)
    ))
}

#[test]
fn a_page_counts_once_under_all_its_names() {
    let site = Site::start();
    let links = ["/a#x", "/a?utm_source=y", "/%61", "/moved", "/copy", "/b?sort=up", "/c", "/d"];
    site.serve("/", leaf("Home", &links))
        .serve("/a", leaf("A", NO_LINKS))
        .serve("/moved", Response::redirect("/a"))
        .serve("/copy", leaf("A", &["/only-here"]))
        .serve("/only-here", leaf("Only here", NO_LINKS))
        .route("/b", |request| claiming(if request.query.is_empty() { "B" } else { "B, sorted" }, "/b"))
        .serve("/c", claiming("C", "/"))
        .serve("/d", claiming("D", "/missing"));
    assert_eq!(titles(&crawl(&site, 50)), ["A", "B", "C", "D", "Home", "Only here"]);
}

#[test]
fn session_ids_and_growing_paths_end() {
    let (site, visits) = (Site::start(), AtomicU64::new(1 << 62));
    site.route("*", move |request| {
        let id = visits.fetch_add(1, Ordering::Relaxed);
        let title = if request.path.starts_with("/deep") { request.path.clone() } else { request.path[..1].repeat(2) };
        let deeper = if request.path.starts_with("/deep") { "more/" } else { "/deep/" };
        leaf(
            &title,
            &[format!("/?PHPSESSID={id}"), format!("/;jsessionid={id}"), format!("/?visit={id}"), deeper.into()],
        )
    });
    let result = crawl(&site, 50);
    assert_eq!((&result["stop"], &result["count"]), (&json!("FrontierEmpty"), &json!(5)), "{result:#}");
    assert!(site.log().len() < 20);
}

#[test]
fn a_calendar_waits_for_real_pages_and_is_left_when_it_says_nothing_new() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/events/2026/6", "/row/1"])).route("*", |request| {
        let numbers = Vec::from_iter(request.path.split('/').filter_map(|part| part.parse::<usize>().ok()));
        match numbers[..] {
            [year, month] => {
                let link = |index: usize| format!("/events/{}/{}", index / 12, index % 12 + 1);
                leaf(&format!("{} {year}", MONTHS[month - 1]), &[link(12 * year + month), link(12 * year + month - 2)])
            }
            [row] => leaf(&format!("Row {row}"), &[format!("/row/{}", 8.min(row + 1))]),
            _ => Response::text("").status(404),
        }
    });
    assert!(titles(&crawl(&site, 10)).contains(&"Row 8".into()));
    let whole = crawl(&site, 100);
    assert!(whole["stop"] == "FrontierEmpty" && whole["count"].as_u64() < Some(20), "{whole:#}");
    assert!(reason(&whole, "").contains("calendar"));
}

#[test]
fn an_archive_with_a_page_for_each_day_is_read_to_its_end() {
    let site = Site::start();
    site.serve("/", leaf("Home", &["/2026-03-01"])).route("*", |request| {
        let Ok(day) = request.path.trim_start_matches("/2026-03-").parse::<usize>() else {
            return Response::text("").status(404);
        };
        leaf(&format!("Rainfall: {day}.5 mm"), &[format!("/2026-03-{:02}", 30.min(day + 1))])
    });
    assert_eq!(crawl(&site, 100)["count"], 31);
}
