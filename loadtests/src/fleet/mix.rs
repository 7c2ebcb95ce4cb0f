//! What the agents do, and the sites that they do it on. Every errand has a number of its own, which is in its
//! addresses and its pages: no call is answered from a cache, and none could pass with another's reply.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use hyper::header::{LOCATION, SET_COOKIE};
use serde_json::{Value, json};

use super::agent::Verdict;
use crate::web::{self, Request, Response, header, html};
use crate::{Outcome, pages};

const HOSTS: u8 = 2;
const CRAWLED_PAGES: u64 = 5;

/// One call, and what its reply must hold.
pub struct Step {
    pub tool: &'static str,
    pub arguments: Value,
    pub renders: bool,
    expected: Vec<String>,
}

impl Step {
    pub fn judge(&self, text: &str, is_error: bool) -> Verdict {
        match is_error {
            true if text.starts_with("error [busy]") => Verdict::Busy,
            true => Verdict::Failed,
            false if self.expected.iter().all(|phrase| text.contains(phrase)) => Verdict::Right,
            false if self.renders && text.contains("the page's scripts") => Verdict::Failed,
            false => Verdict::Wrong,
        }
    }
}

/// One agent's calls.
pub struct Errands {
    sites: Arc<[SocketAddr]>,
    /// The rest of the errand in hand, last first.
    steps: Vec<Step>,
}

impl Errands {
    pub fn new(sites: Arc<[SocketAddr]>) -> Errands {
        Errands { sites, steps: Vec::new() }
    }

    pub fn next(&mut self) -> Step {
        if self.steps.is_empty() {
            self.steps = self.errand();
            self.steps.reverse();
        }
        self.steps.pop().expect("an errand has steps")
    }

    pub fn give_up(&mut self) {
        self.steps.clear();
    }

    /// Of every 20 errands, 13 are articles, 4 are React pages, 2 are sign-ins and 1 is a crawl.
    fn errand(&self) -> Vec<Step> {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let number = NUMBERS.fetch_add(1, Relaxed);
        let mut random = fastrand::Rng::with_seed(number);
        let site = self.sites[random.usize(..self.sites.len())];
        let url = |kind| format!("http://{site}/{kind}/{number}/");
        let step =
            |tool, arguments, expected: &[String]| Step { tool, arguments, renders: false, expected: expected.into() };
        let (session, mark) = (number.to_string(), format!("Lot {number}."));
        match random.u8(..20) {
            0..13 => vec![step("read", json!({"url": url("article")}), &[mark, "More on row 21".into()])],
            13..17 => {
                let read = step("read", json!({"url": url("app")}), &[format!("Baskets in all: {}\n", number + 17)]);
                vec![Step { renders: true, ..read }]
            }
            17..19 => vec![
                step("read", json!({"url": url("sign-in"), "session": session}), std::slice::from_ref(&mark)),
                step("submit_form", json!({"session": session, "values": {"lot": session}}), &["Welcome".into()]),
                step("read", json!({"url": format!("http://{site}/account/0/"), "session": session}), &[mark]),
                step("session", json!({"session": session, "action": "close"}), &["closed".into()]),
            ],
            _ => {
                let pages = Vec::from_iter((0..CRAWLED_PAGES).map(|page| format!("Lot {number}. Row {page}.")));
                vec![step("crawl", json!({"url": url("rows"), "mode": "content"}), &pages)]
            }
        }
    }
}

pub fn serve_sites() -> Outcome<Arc<[SocketAddr]>> {
    let (article, app) = (pages::article(), Bytes::from(pages::bundle("tests/apps/react.jsx")?));
    web::serve(1..=HOSTS, Duration::ZERO, move |request, _| {
        answer(request, &article, &app).unwrap_or_else(web::not_found)
    })
}

fn answer(request: &Request, article: &str, app: &Bytes) -> Option<Response> {
    Some(match *Vec::from_iter(request.uri().path().split('/').skip(1)) {
        ["article", number, ""] => html(article.replacen("<p>", &format!("<p>Lot {number}. "), 1)),
        ["app", _, ""] => {
            html("<!doctype html><title>Harvest</title><div id=app></div><script src=/app.js></script>".into())
        }
        ["app.js"] => web::response(200, "text/javascript", app.clone()),
        ["trees.json"] => {
            let number: u64 = header(request, "referer").rsplit('/').nth(1)?.parse().ok()?;
            let trees = json!([{"name": "Conference", "baskets": 17}, {"name": "Comice", "baskets": number}]);
            web::response(200, "application/json", trees.to_string())
        }
        ["sign-in", number, ""] if request.body().is_empty() => {
            html(format!("<title>Sign in</title><p>Lot {number}.<form method=post><input name=lot><button>Go</form>"))
        }
        ["sign-in", ..] => {
            let (mut response, cookie) = (web::response(303, "text/plain", ""), str::from_utf8(request.body()).ok()?);
            let headers =
                [(SET_COOKIE, format!("{cookie}; Path=/").parse().ok()?), (LOCATION, "/account/0/".parse().ok()?)];
            response.headers_mut().extend(headers);
            response
        }
        ["account", ..] => html(format!(
            "<title>Account</title><h1>Welcome</h1><p>Lot {}.",
            header(request, "cookie").strip_prefix("lot=")?
        )),
        ["rows", number, page] => {
            let (page, prose) = (page.parse().unwrap_or(0), "The pickers come from the nearby villages. ".repeat(40));
            let links = String::from_iter((1..CRAWLED_PAGES).map(|page| format!("<a href={page}>Next</a> ")));
            html(format!("<title>Rows</title><main><p>Lot {number}. Row {page}. {prose}</main><nav>{links}</nav>"))
        }
        _ => return None,
    })
}
