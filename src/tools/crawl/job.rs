//! The `crawl_job` tool.

use std::time::Duration;

use gleaner_actors::{Call, Error, Goal, Job, JobKind, JobState, Plan, Record as JobRecord, Stop};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::results;
use super::scope::{self, Scope};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::page::Record;
use crate::tools::read::{leave_undescribed, pattern};
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_PAGES: u64 = 1000;
const DEFAULT_TOKENS: u32 = 6000;
const DEFAULT_HITS: usize = 8;
const MOST_SKIPPED: usize = 10;
const MOST_NAMED: usize = 10;

/// Crawls url, or reads urls, in the background; search then finds passages for query. max_pages = 1000.
#[derive(Deserialize, JsonSchema)]
#[schemars(transform = leave_undescribed)]
pub struct CrawlJob {
    action: Action,
    #[schemars(length(min = 1))]
    job: Option<String>,
    #[schemars(length(min = 1))]
    url: Option<String>,
    #[serde(default)]
    urls: Vec<String>,
    #[serde(flatten)]
    scope: Scope,
    #[schemars(range(min = 1, max = 10_000_000))]
    max_pages: Option<u64>,
    #[schemars(range(min = 1, max = 1e15))]
    max_total_chars: Option<usize>,
    #[schemars(range(min = 100, max = u32::MAX))]
    per_page_max: Option<usize>,
    #[schemars(range(min = 5, max = 1e7))]
    deadline_s: Option<f64>,
    #[schemars(length(min = 1))]
    query: Option<String>,
    #[schemars(range(min = 1, max = 50))]
    count: Option<usize>,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    #[schemars(range(min = 1, max = 200_000))]
    max_tokens: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Start,
    Status,
    List,
    Results,
    Search,
    Pause,
    Resume,
    Cancel,
    Delete,
}

impl Tool for CrawlJob {
    const NAME: &str = "crawl_job";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let max_tokens = server.settings.token_budget(self.max_tokens);
        let max_tokens = max_tokens.unwrap_or(DEFAULT_TOKENS) as usize;
        let mut record = Record::new(max_tokens);
        let (job, stored) = match self.action {
            Action::List => {
                let all = server.browser.jobs(call).await?;
                let jobs: Vec<_> = all.iter().map_while(|(job, stored)| record.fit(summary(job, stored))).collect();
                record.set("truncated", jobs.len() < all.len());
                record.set("jobs", jobs);
                return Ok(record.into_reply());
            }
            Action::Start => self.create(server, call).await?,
            _ => self.find(server, call).await?,
        };
        match self.action {
            Action::Start => {
                if let Err(error) = self.go_on(&job, &stored, call).await {
                    // Its caller never learns its name.
                    let _ = job.delete(call).await;
                    return Err(error);
                }
            }
            Action::Resume => self.go_on(&job, &stored, call).await?,
            Action::Pause => job.stop(JobState::Paused, call).await?,
            Action::Cancel => job.stop(JobState::Cancelled, call).await?,
            Action::Delete => {
                // On a full disk its state cannot be written, and deleting is the cure.
                let _ = job.stop(JobState::Cancelled, call).await;
                job.delete(call).await?;
                record.merge(json!({ "job": job.name, "state": "deleted" }));
                return Ok(record.into_reply());
            }
            Action::Results | Action::Search => {
                scope::check_safety(&stored.plan, &server.settings)?;
                record.set("state", stored.state);
                match self.action {
                    Action::Search => self.search(&job, &stored, &mut record, call).await?,
                    _ => results::give(&job, &stored, self.cursor.as_deref(), max_tokens, &mut record, call).await?,
                }
                record.notes.extend(shortfall(&stored));
                return Ok(record.into_reply());
            }
            Action::Status | Action::List => {}
        }
        let stored = job.record(call).await?;
        record.merge(summary(&job, &stored));
        if self.action == Action::Status && stored.counts.failed + stored.counts.skipped > 0 {
            record.set("skipped", job.skipped(MOST_SKIPPED, call).await?);
        }
        record.notes.extend(advice(&stored).map(str::to_owned));
        Ok(record.into_reply())
    }
}

impl CrawlJob {
    async fn create(&self, server: &Server, call: &Call) -> Result<(Job, JobRecord), Error> {
        if self.url.is_some() != self.urls.is_empty() {
            return Err(Error::bad_input("start needs either url or urls", "pass a site to crawl, or a list to read"));
        }
        let address = |(index, text): (usize, &String)| {
            let placed =
                |error: Error| Error::bad_input(format!("urls[{index}]: {}", error.cause()), error.fix().to_owned());
            scope::address(text).map_err(placed)
        };
        let written = self.urls.iter().enumerate().filter(|(_, text)| !text.trim().is_empty());
        let list: Vec<Url> = written.map(address).collect::<Result<_, _>>()?;
        let defaults = scope::plan(self.url.as_deref(), &server.settings)?;
        let max_pages = self.max_pages.or(Some(DEFAULT_PAGES));
        let defaults = Plan { max_pages, most_chars_a_page: self.per_page_max, ..defaults };
        let job = server
            .browser
            .new_job(JobKind::Background, None, self.scope.over(defaults)?, list.into_iter(), call)
            .await?;
        Ok((job.clone(), job.record(call).await?))
    }

    async fn find(&self, server: &Server, call: &Call) -> Result<(Job, JobRecord), Error> {
        let name = self.job.as_deref().unwrap_or_default().trim();
        if let Some(found) = server.browser.job(JobKind::Background, name, call).await? {
            return Ok(found);
        }
        let all = server.browser.jobs(call).await?;
        let names = Vec::from_iter(all.iter().take(MOST_NAMED).map(|(job, _)| job.name.as_str())).join(", ");
        let fix = if all.is_empty() { "make one with action=start".into() } else { format!("pass one of {names}") };
        Err(Error::bad_input(if name.is_empty() { "job is missing" } else { "there is no such job" }, fix))
    }

    async fn go_on(&self, job: &Job, stored: &JobRecord, call: &Call) -> Result<(), Error> {
        let limits = (self.max_pages, self.scope.max_depth);
        match stored.state {
            JobState::Cancelled => return Err(Error::bad_input("the job was cancelled", "start another")),
            JobState::Running if limits == (None, None) => return Ok(()),
            JobState::Running => job.stop(JobState::Paused, call).await?,
            _ => {}
        }
        let amend = move |plan: &mut Plan| {
            (plan.max_pages, plan.max_depth) = (limits.0.or(plan.max_pages), limits.1.or(plan.max_depth));
        };
        let goal = Goal {
            chars: self.max_total_chars.map(|chars| (chars, usize::MAX)),
            deadline: self.deadline_s.map(|seconds| Call::new(Duration::from_secs_f64(seconds)).deadline),
            ..Goal::default()
        };
        job.leave_running(job.run(goal, amend, &Call { progress: None, ..call.clone() }).await?, call);
        Ok(())
    }

    async fn search(&self, job: &Job, stored: &JobRecord, record: &mut Record, call: &Call) -> Result<(), Error> {
        let query = pattern("query", self.query.as_deref())?;
        let query = query.ok_or_else(|| Error::bad_input("query is missing", "pass what to look for"))?;
        let (hits, searched) = job.search(&query, self.count.unwrap_or(DEFAULT_HITS), call).await?;
        let fitting: Vec<_> = hits.iter().map_while(|hit| record.fit(hit)).collect();
        record.set("hits", fitting);
        if let Some(pages) = searched {
            record.note(format!("The job is still being indexed: this is from its first {pages} pages. Search again."));
        } else if stored.state == JobState::Running {
            record.note(format!("The job is still running: this is from its first {} pages.", stored.counts.pages));
        } else if hits.is_empty() {
            record.note(format!("None of the job's {} pages has these words.", stored.counts.pages));
        }
        Ok(())
    }
}

fn summary(job: &Job, JobRecord { plan, state, stop, error, counts, .. }: &JobRecord) -> Value {
    let mut summary = json!({
        "job": job.name,
        "url": plan.seed,
        "state": state,
        "pages": if plan.keeps_pages { counts.pages } else { counts.read },
        "queued": counts.queued,
        "failed": counts.failed,
        "stop": stop,
        "error": error,
    });
    summary.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    summary
}

/// Why the job's pages are not all that the site has.
fn shortfall(stored: &JobRecord) -> Option<String> {
    let unread = stored.counts.queued + stored.counts.too_deep;
    let limit = match stored.stop {
        Some(Stop::MaxPages) if stored.state == JobState::Done => " at max_pages",
        Some(Stop::DepthLimit) if stored.state == JobState::Done => " at max_depth",
        _ => "",
    };
    let advice = advice(stored).filter(|_| unread > 0)?;
    Some(format!("The job stopped{limit} with {unread} addresses unread. {advice}"))
}

fn advice(stored: &JobRecord) -> Option<&'static str> {
    match (stored.state, stored.stop) {
        (JobState::Done, Some(Stop::MaxPages)) => Some("There is more: resume it with a greater max_pages."),
        (JobState::Done, Some(Stop::DepthLimit)) => Some("There is more: resume it with a greater max_depth."),
        (JobState::Failed, Some(Stop::ThrottledOut)) => {
            Some("The site keeps refusing or has stopped answering. Wait, then resume the job.")
        }
        (JobState::Done, Some(Stop::FrontierEmpty)) | (JobState::Running | JobState::Cancelled, _) => None,
        _ => Some("To go on with it, use action=resume."),
    }
}
