//! The `crawl` tool. Each call runs a job a little further and gives out its next pages, so a `resume` token is only a
//! place in that job, and a call that is repeated gives the same pages.

use std::fmt;
use std::time::Duration;

use gleaner_actors::{Call, Code, CrawledPage, Ending, Error, Goal, Job, JobKind, Plan, Record, Stop};
use gleaner_distill::{ReadOptions, Reading, Topic, reads_as_login_wall};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scope::{self, Scope};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::loading;
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_PAGES: usize = 10;
const DEFAULT_DEPTH: u32 = 2;
const DEFAULT_CHARS: usize = 60_000;
const DEFAULT_CHARS_A_PAGE: usize = 8000;
const DEFAULT_SECONDS: f64 = 45.0;

/// With a focus, how many pages may be read for each that is wanted.
const READS_A_MATCH: u64 = 4;

/// Beside pages, `map` and `skipped` each get this share of the characters.
const LIST_SHARE: usize = 20;
const MOST_MAPPED: usize = 50;

/// The markers and labels around a page, and the fields and notes of a reply.
const CHARS_AROUND_PAGE: usize = 80;
const CHARS_AROUND_ALL: usize = 700;

const CUT: &str = "\n\n[Cut here. For the rest, use read.]";
const FOCUSED: &str = "\n\n[Only the passages on the focus. For the rest, use read.]";

/// Reads a site's pages as Markdown, by sitemap and links.
#[derive(Deserialize, JsonSchema)]
pub struct Crawl {
    url: String,
    #[serde(flatten)]
    scope: Scope,
    /// Default 10
    #[schemars(range(min = 1, max = 200))]
    max_pages: Option<usize>,
    #[schemars(range(min = 4000, max = 500_000))]
    max_total_chars: Option<usize>,
    #[schemars(range(min = 100, max = 500_000))]
    per_page_max: Option<usize>,
    #[schemars(range(min = 5, max = 600))]
    deadline_s: Option<f64>,
    /// From an earlier result
    #[schemars(length(min = 1))]
    resume: Option<String>,
}

/// How much of a job has been given out.
struct Token {
    job: String,
    pages: u64,
    /// The number of the last address that was listed.
    listed: u64,
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}-{}", self.job, self.pages, self.listed)
    }
}

impl Token {
    fn parse(text: &str) -> Option<Token> {
        let [job, pages, listed] = Vec::from_iter(text.trim().trim_matches('"').splitn(3, '-'))[..] else {
            return None;
        };
        Some(Token { job: job.into(), pages: pages.parse::<u32>().ok()?.into(), listed: listed.parse().ok()? })
    }
}

impl Tool for Crawl {
    const NAME: &str = "crawl";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let mut reply = Reply::default();
        let (job, record, mut token) = self.job(server, &mut reply.notes, call).await?;
        let (plan, budget) = (self.scope.over(record.plan.clone())?, self.budget(&record.plan));
        let goal = self.goal(&job, &record, &token, budget, call).await?;
        let max_depth = plan.max_depth;
        let ending = job.run(goal, move |plan| plan.max_depth = max_depth, call).await?.end().await?;

        let (first, mut pages) = (token.pages, Vec::new());
        let (mut room, mut walls) = (budget.pages, 0);
        'filling: while pages.len() < budget.most_pages && token.pages < ending.counts.pages {
            let mut stored = job.pages(token.pages, 1 << 20, call).await?;
            stored.truncate(budget.most_pages - pages.len());
            let focus = plan.focus.clone();
            let fit = move || {
                // Before they are cut, as a wall is known by being short.
                let are_walls = Vec::from_iter(stored.iter().map(|it| reads_as_login_wall(&it.title, &it.content)));
                budget.fit(stored, focus.as_deref(), plan.is_safe).into_iter().zip(are_walls)
            };
            for (page, is_wall) in server.browser.cpu().run(call, fit).await? {
                let Some(left) = room.checked_sub(cost(&page)).or(pages.is_empty().then_some(0)) else {
                    break 'filling;
                };
                (room, token.pages, walls) = (left, token.pages + 1, walls + usize::from(is_wall));
                pages.push(page);
            }
        }
        job.delivered(first..token.pages, call).await?;
        reply.notes.extend(login_walls(walls));
        reply.pages = Some(best_first(pages, plan.focus.as_deref()));

        let listed =
            job.listed(token.listed, if plan.keeps_pages { MOST_MAPPED } else { budget.map }, false, call).await?;
        let map = fitting(listed.iter().map(|listed| &listed.url), budget.map);
        let has_more_listed = !plan.keeps_pages && map.len() < listed.len();
        token.listed = listed[..map.len()].last().map_or(token.listed, |last| last.number);
        reply.details.insert("map".into(), map.into());
        reply.details.insert("skipped".into(), fitting(&ending.skipped, budget.skipped).into());

        let waiting = ending.counts.pages.saturating_sub(token.pages);
        let stop = match ending.stop {
            _ if token.pages - first == budget.most_pages as u64 && waiting > 0 => Stop::MaxPages,
            _ if waiting > 0 || has_more_listed => Stop::CharBudget,
            Stop::MaxPages if goal.listed.is_some_and(|listed| ending.counts.listed >= listed) => Stop::CharBudget,
            stop => stop,
        };
        describe(&mut reply, stop, &ending, &record, waiting);
        if stop != Stop::FrontierEmpty {
            reply.fields.insert("resume".into(), token.to_string().into());
        } else if self.resume.is_none() {
            job.delete(call).await?;
        }
        Ok(reply)
    }
}

impl Crawl {
    async fn job(&self, server: &Server, notes: &mut Vec<String>, call: &Call) -> Result<(Job, Record, Token), Error> {
        let (browser, defaults) = (&server.browser, scope::plan(Some(&self.url), &server.settings)?);
        let Some(token) = &self.resume else {
            let plan = self.scope.over(Plan { max_depth: Some(DEFAULT_DEPTH), ..defaults })?;
            let job = match browser.new_job(JobKind::Call, None, plan.clone(), std::iter::empty(), call).await {
                Err(error) if error.code() == Code::NotConfigured && !plan.since_last => {
                    notes.push(format!("This crawl cannot be resumed after a restart: {}.", error.cause()));
                    browser.new_lingering_job(plan, call).await?
                }
                outcome => outcome?,
            };
            let (record, token) = (job.record(call).await?, Token { job: job.name.clone(), pages: 0, listed: 0 });
            return Ok((job, record, token));
        };
        let malformed =
            || Error::bad_input("resume is not a token that crawl gave", "pass it as it is, or leave it out");
        let token = Token::parse(token).ok_or_else(malformed)?;
        let expired = || Error::new(Code::CursorExpired, "that crawl is no longer kept", "call crawl without resume");
        let (job, record) = browser.job(JobKind::Call, &token.job, call).await?.ok_or_else(expired)?;
        scope::check_safety(&record.plan, &server.settings)?;
        let asked = self.scope.over(Plan { seed: defaults.seed, ..record.plan.clone() })?;
        if (Plan { max_depth: record.plan.max_depth, ..asked }) != record.plan {
            let fix = "pass the same ones (max_depth and the budgets may differ), or leave resume out";
            return Err(Error::bad_input("resume is of a crawl with another url or other arguments", fix));
        }
        if token.pages > record.counts.pages { Err(malformed()) } else { Ok((job, record, token)) }
    }

    fn budget(&self, plan: &Plan) -> Budget {
        let all = self.max_total_chars.unwrap_or(DEFAULT_CHARS) - CHARS_AROUND_ALL;
        let skipped = all / LIST_SHARE;
        let (map, pages) = if plan.keeps_pages { (skipped, all - 2 * skipped) } else { (all - skipped, 0) };
        let a_page = self.per_page_max.unwrap_or(DEFAULT_CHARS_A_PAGE);
        Budget { most_pages: self.max_pages.unwrap_or(DEFAULT_PAGES), a_page, pages, map, skipped }
    }

    async fn goal(
        &self,
        job: &Job,
        record: &Record,
        token: &Token,
        budget: Budget,
        call: &Call,
    ) -> Result<Goal, Error> {
        let (most, counts) = (budget.most_pages as u64, record.counts);
        let time = Duration::from_secs_f64(self.deadline_s.unwrap_or(DEFAULT_SECONDS));
        let goal = Goal { deadline: Some(loading(call).within(time).deadline), ..Goal::default() };
        if !record.plan.keeps_pages {
            // No address is shorter than 16 characters.
            let listed = Some(counts.listed + budget.map as u64 / 16);
            return Ok(Goal { read: Some(counts.read + most), listed, ..goal });
        }
        let waiting = job.pages(token.pages, 4 * budget.pages, call).await?;
        let taken: usize = waiting.iter().map(|page| page.content.chars().take(budget.a_page).count()).sum();
        Ok(Goal {
            pages: Some(token.pages + most),
            read: record.plan.focus.as_ref().map(|_| counts.read + READS_A_MATCH * most),
            chars: Some((budget.pages.saturating_sub(taken), budget.a_page)),
            ..goal
        })
    }
}

/// A reply's size. But for `most_pages`, it is in characters.
#[derive(Clone, Copy)]
struct Budget {
    most_pages: usize,
    a_page: usize,
    pages: usize,
    map: usize,
    skipped: usize,
}

impl Budget {
    /// Cuts each page so that it would fit alone: to its passages on `focus`, or else to its start.
    fn fit(self, mut pages: Vec<CrawledPage>, focus: Option<&str>, safe: bool) -> Vec<CrawledPage> {
        for page in &mut pages {
            let most = self.a_page.min(self.pages.saturating_sub(page.url.len() + CHARS_AROUND_PAGE));
            if page.content.chars().nth(most).is_some() {
                let reading = Reading::of_markdown(
                    std::mem::take(&mut page.content),
                    &ReadOptions { safe, ..ReadOptions::default() },
                );
                let passages = focus.map(|focus| reading.focus_within(focus, most.saturating_sub(FOCUSED.len())));
                // A page may be on the subject by its address alone.
                let (reading, end) =
                    passages.filter(|it| !it.text().is_empty()).map_or((reading, CUT), |it| (it, FOCUSED));
                page.content = reading.chars(0, most.saturating_sub(end.len()), usize::MAX).text + end;
            }
        }
        pages
    }
}

fn login_walls(count: usize) -> Option<String> {
    let subject = match count {
        0 => return None,
        1 => "One page is a login wall".into(),
        count => format!("{count} pages are login walls"),
    };
    Some(format!("{subject}. A crawl is never signed in: for what lies behind, use read in a session."))
}

fn cost(page: &CrawledPage) -> usize {
    page.url.len() + CHARS_AROUND_PAGE + page.content.chars().count()
}

/// The first of `items` that come to `most_chars` as JSON, and at least one.
fn fitting(items: impl IntoIterator<Item = impl Serialize>, most_chars: usize) -> Vec<Value> {
    let mut chars = 0;
    let fits = |item: &Value| {
        let before = chars;
        chars += item.to_string().len() + 1;
        before == 0 || chars <= most_chars
    };
    items.into_iter().filter_map(|item| serde_json::to_value(item).ok()).take_while(fits).collect()
}

fn best_first(pages: Vec<CrawledPage>, focus: Option<&str>) -> Vec<CrawledPage> {
    let Some(focus) = focus else { return pages };
    let texts = pages.iter().map(|page| format!("{} {} {}", page.url, page.title, page.content));
    let mut scored = Vec::from_iter(Topic::new(focus).scores(texts).into_iter().zip(pages));
    scored.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    scored.into_iter().map(|(_, page)| page).collect()
}

fn describe(reply: &mut Reply, stop: Stop, Ending { counts, .. }: &Ending, before: &Record, waiting: u64) {
    let kept = reply.pages.as_ref().map_or(0, Vec::len);
    reply.fields.insert("stop".into(), format!("{stop:?}").into());
    reply.fields.insert("count".into(), kept.into());
    reply.fields.insert("queued".into(), (counts.queued + waiting).into());
    let passed_over = counts.read.saturating_sub(before.counts.read).saturating_sub(counts.pages - before.counts.pages);
    let why = match (&before.plan.focus, before.plan.since_last) {
        (Some(_), true) => Some("unchanged or off the focus"),
        (Some(_), false) => Some("off the focus"),
        (None, since_last) => since_last.then_some("unchanged"),
    };
    reply.notes.extend(why.filter(|_| passed_over > 0).map(|why| format!("{passed_over} pages were {why}.")));
    let advice = match stop {
        Stop::FrontierEmpty if kept == 0 && counts.read == 0 => "No page could be read: see skipped.",
        Stop::FrontierEmpty => return,
        Stop::DepthLimit => "There are deeper pages: call again with resume and a greater max_depth.",
        Stop::ThrottledOut => "The site keeps refusing or has stopped answering. Wait, then call again with resume.",
        _ => "For more, call again with resume. For a large site, use crawl_job.",
    };
    reply.notes.push(advice.into());
}
