//! The `site` tool, and the few words of it that `browse` gives.

use std::time::Duration;

use futures_util::future::{join, join3};
use gleaner_actors::{Call, Error, LlmsTxt, Profile, RobotsTxt};
use gleaner_distill::inspect::clip;
use gleaner_distill::{Kind, ReadOptions, read_bytes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::Survey;
use super::record::Record;
use super::survey::shown_address;
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::{Needs, Target, loading};
use crate::tools::{Effect, Preset, Tool};

/// How long `browse` waits for what it can do without.
const TIME_FOR_HINTS: Duration = Duration::from_secs(2);
const HINTED_SITEMAPS: usize = 2;

const MOST_LISTED: usize = 60;
const LONGEST_LINE: usize = 200;
const GUIDE_TOKENS: usize = 4000;

/// Gives a site's robots.txt rules and llms.txt.
#[derive(Deserialize, JsonSchema)]
pub struct Site {
    #[serde(flatten)]
    target: Target,
}

/// What is not known in time is left out.
#[derive(Serialize)]
pub struct Hints {
    #[serde(skip_serializing_if = "Option::is_none")]
    llms_txt: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    robots: Option<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    allowed_for_us: bool,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    crawl_delay: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sitemaps: Vec<String>,
}

#[derive(Serialize)]
struct Rules {
    status: u16,
    present: bool,
    #[serde(flatten)]
    verdict: Verdict,
    allow: Vec<String>,
    disallow: Vec<String>,
}

impl Tool for Site {
    const NAME: &str = "site";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let has_session = self.target.session.is_some();
        let aim = self.target.aim(Needs::default(), server)?;
        // Only a session needs the page, which robots.txt may well disallow.
        let (url, notes) = match aim.url().filter(|_| !has_session) {
            Some(url) => (url.clone(), Vec::new()),
            None => aim.open(server, call).await.map(|found| (found.opened.url().clone(), found.notes))?,
        };
        let (browser, visitor, loading) = (&server.browser, aim.visitor(server, call).await?, loading(call));
        let (robots, guide, has_full) = Box::pin(join3(
            browser.robots_txt(&url, &visitor, &loading),
            browser.llms_txt(&url, &visitor, &loading),
            browser.has_llms_full_txt(&url, &visitor, &loading),
        ))
        .await;
        let (robots, survey) = (robots?, Survey::new(&server.settings));
        let answer = move || {
            let mut record = survey.record();
            record.notes = notes;
            record.set("origin", url.origin().ascii_serialization());
            describe_robots(&robots, &url, &mut record);
            if let Ok(Some(guide)) = &guide {
                describe_guide(guide, survey, &mut record);
            }
            record.set("llms_full_available", has_full.as_ref().is_ok_and(|&has| has));
            if let Some(error) = guide.err().or(has_full.err()) {
                record.note(format!("llms.txt or llms-full.txt could not be fetched: {}.", error.cause()));
            }
            record.into_reply()
        };
        browser.cpu().run(call, answer).await
    }
}

/// Whether the site of `url` has an llms.txt, and what its robots.txt says of `url`.
pub async fn hints(url: &Url, visitor: &Profile, server: &Server, call: &Call) -> Hints {
    let (browser, call) = (&server.browser, &call.within(TIME_FOR_HINTS.min(call.remaining() / 2)));
    let (robots, guide) =
        Box::pin(join(browser.robots_txt(url, visitor, call), browser.llms_txt(url, visitor, call))).await;
    Hints {
        llms_txt: guide.ok().map(|guide| guide.is_some()),
        robots: robots.ok().map(|robots| verdict(&robots, url, HINTED_SITEMAPS)),
    }
}

fn verdict(RobotsTxt { rules, .. }: &RobotsTxt, url: &Url, most_sitemaps: usize) -> Verdict {
    let sitemaps = rules.sitemaps.iter().filter_map(|address| url.join("/").ok()?.join(address).ok());
    let sitemaps = sitemaps.filter(|it| matches!(it.scheme(), "http" | "https") && it.as_str().len() <= LONGEST_LINE);
    Verdict {
        allowed_for_us: rules.allows(url),
        crawl_delay: rules.crawl_delay.map(|delay| delay.as_secs_f64()),
        sitemaps: sitemaps.take(most_sitemaps).map(|sitemap| shown_address(&sitemap)).collect(),
    }
}

fn describe_robots(robots: &RobotsTxt, url: &Url, record: &mut Record) {
    let (verdict, rules) = (verdict(robots, url, MOST_LISTED), &robots.rules);
    let lengths = [rules.patterns(true).count(), rules.patterns(false).count(), rules.sitemaps.len()];
    if lengths.iter().any(|&length| length > MOST_LISTED) {
        record
            .note(format!("Only the first {MOST_LISTED} lines of a kind are listed. For the rest, read /robots.txt."));
    } else if !robots.is_present && !verdict.allowed_for_us {
        record.note("While robots.txt fails, RFC 9309 has crawlers take the whole site as disallowed.");
    }
    let listed = |allows| rules.patterns(allows).take(MOST_LISTED).map(|it| clip(it, LONGEST_LINE)).collect();
    let (status, present) = (robots.status, robots.is_present);
    record.set("robots", Rules { status, present, verdict, allow: listed(true), disallow: listed(false) });
}

fn describe_guide(LlmsTxt { url, text }: &LlmsTxt, survey: Survey, record: &mut Record) {
    let options = ReadOptions { safe: survey.is_safe, ..ReadOptions::default() };
    let utf8 = Some("text/markdown; charset=utf-8");
    let Ok(reading) = read_bytes(Kind::Markdown, text.as_bytes(), utf8, url, &options, &|| false) else { return };
    let title = reading.text().lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default();
    let start = reading.page(0, GUIDE_TOKENS.min(survey.max_tokens));
    if start.total_pages > 1 {
        record.note("Only the start of llms.txt is given. For the rest, read its url.");
    }
    record.set(
        "llms_txt",
        json!({ "url": shown_address(url), "title": clip(title, LONGEST_LINE), "content": start.text }),
    );
}
