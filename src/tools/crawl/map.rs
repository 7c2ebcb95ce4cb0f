//! The `map` tool.

use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{Call, Code, Ending, Error, Goal, Job, Listed, Plan, Profile, Scripts, Skipped, Stop};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::scope;
use crate::reply::Reply;
use crate::server::Server;
use crate::settings::Settings;
use crate::tools::page::Record;
use crate::tools::read::pattern;
use crate::tools::target::loading;
use crate::tools::{Effect, Preset, Tool};

const DEFAULT_URLS: usize = 200;
const DEFAULT_DEPTH: u32 = 2;
const DEFAULT_TOKENS: u32 = 6000;
const MOST_SITEMAPS: usize = 20;
const MOST_SKIPPED: usize = 10;

/// How many addresses past those that are wanted may compete for a place.
const MOST_SURPLUS: usize = 10_000;

const DEEPER: &str = "Pages at max_depth were listed but not opened. For what they link to, raise it.";
const NO_LINKS: &str = "No link was found, and map runs no scripts. If they write the links, use crawl with mode=map.";
const LEFT_FOLDER: &str =
    "The map covers the whole host. To stay in url's folder, use crawl with mode=map and include_paths.";

/// How long a map is kept for its cursor, from the last use.
const LIFETIME: Duration = Duration::from_mins(30);

/// The crawl has just fetched robots.txt, unless that stalls.
const ROBOTS_PATIENCE: Duration = Duration::from_secs(1);

/// Lists a site's URLs from its sitemaps and links.
#[derive(Deserialize, JsonSchema)]
pub struct Map {
    url: String,
    /// Default 200
    #[schemars(range(min = 1, max = 50_000))]
    max_urls: Option<usize>,
    /// Default 2
    #[schemars(range(min = 0, max = 10))]
    max_depth: Option<u32>,
    /// Part of the URL
    #[schemars(length(min = 1))]
    filter: Option<String>,
    #[schemars(range(min = 1, max = 200_000))]
    max_tokens: Option<u32>,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
}

/// What a map has found.
#[derive(Serialize)]
pub struct SiteMap {
    origin: String,
    pub urls: Vec<Listed>,
    sitemaps: Vec<String>,
    robots: Option<Robots>,
    pub skipped: Vec<Skipped>,
    /// Whether the site has more.
    truncated: bool,
    /// How many addresses failed. They come first in `skipped`.
    #[serde(skip)]
    pub failed: u64,
    #[serde(skip)]
    pub notes: Vec<&'static str>,
}

#[derive(Serialize)]
struct Robots {
    allowed_for_us: bool,
    crawl_delay: Option<f64>,
}

impl Tool for Map {
    const NAME: &str = "map";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let plan = self.plan(&server.settings)?;
        let (id, offset, map) = match &self.cursor {
            Some(cursor) => recall(cursor, server, call)?,
            None => {
                let job = server.browser.new_passing_job(plan.clone(), call).await?;
                let goal = Goal { deadline: Some(loading(call).deadline), ..self.goal() };
                let ending = job.run(goal, |_| (), call).await?.end().await?;
                (job.name.clone(), 0, Arc::new(self.gather(&job, ending, &plan, server, call).await?))
            }
        };
        let max_tokens = server.settings.token_budget(self.max_tokens);
        let mut record = Record::new(max_tokens.unwrap_or(DEFAULT_TOKENS) as usize);
        let urls: Vec<_> = map.urls.iter().skip(offset).map_while(|listed| record.fit(listed)).collect();
        let next = Some(offset + urls.len()).filter(|&next| next < map.urls.len());
        record.set("origin", &map.origin);
        record.set("count", urls.len());
        record.set("total", map.urls.len());
        record.set("urls", urls);
        record.set("sitemaps", &map.sitemaps);
        record.set("robots", &map.robots);
        if offset == 0 && !map.skipped.is_empty() {
            record.set("skipped", &map.skipped);
        }
        record.set("truncated", map.truncated || next.is_some());
        record.notes.extend(map.notes.iter().map(|&note| note.to_owned()));
        if let Some(next) = next {
            record.set("next_cursor", format!("{id}-{next}"));
            record.note(format!("{} more: call map again with cursor \"{id}-{next}\".", map.urls.len() - next));
            let bytes = map.urls.iter().map(|listed| size_of::<Listed>() + listed.url.len()).sum();
            server.cursors(call).maps.insert(id, map, bytes, LIFETIME);
        }
        Ok(record.into_reply())
    }
}

impl Map {
    pub fn plan(&self, settings: &Settings) -> Result<Plan, Error> {
        Ok(Plan {
            keeps_pages: false,
            filter: pattern("filter", self.filter.as_deref())?.map(|filter| filter.trim().to_lowercase()),
            respect_robots: false,
            scripts: Scripts::Declined,
            // The last level is listed without being visited.
            max_depth: Some(self.max_depth.unwrap_or(DEFAULT_DEPTH).saturating_sub(1)),
            ..scope::plan(Some(&self.url), settings)?
        })
    }

    /// One more than is wanted shows that there are more.
    pub fn goal(&self) -> Goal {
        Goal { listed: Some(self.max_urls.unwrap_or(DEFAULT_URLS) as u64 + 1), ..Goal::default() }
    }

    pub async fn gather(
        &self,
        job: &Job,
        ending: Ending,
        plan: &Plan,
        server: &Server,
        call: &Call,
    ) -> Result<SiteMap, Error> {
        let (most, seed) = (self.max_urls.unwrap_or(DEFAULT_URLS), plan.seed.as_ref().expect("a map has a seed"));
        let home = job.record(call).await?.plan.home.unwrap_or_else(|| seed.clone());
        let rules = server.browser.robots_txt(&home, &Profile::default(), &call.within(ROBOTS_PATIENCE)).await.ok();
        let mut urls = job.listed(0, most + MOST_SURPLUS, true, call).await?;
        urls.retain(|listed| self.max_depth != Some(0) || listed.depth == 0 || listed.source == "sitemap");
        let is_full = urls.len() > most;
        if let Some(rules) = rules.as_ref().filter(|_| server.settings.respect_robots) {
            urls.retain(|listed| Url::parse(&listed.url).is_ok_and(|url| rules.rules.allows(&url)));
        }
        let folder = home.join(".").map(String::from).unwrap_or_default();
        let is_outside = |listed: &Listed| !listed.url.starts_with(&folder);
        urls.sort_by_key(|listed| (listed.depth > 0, listed.source != "sitemap", listed.depth, is_outside(listed)));
        let has_left_folder = home.path().rfind('/') > Some(0) && urls.iter().any(is_outside);
        urls.truncate(most);
        let cut = match ending.stop {
            _ if is_full => Some("The site has more: raise max_urls, or narrow it with filter."),
            Stop::Deadline | Stop::Cancelled => {
                Some("Time ran out before the whole site was seen. crawl_job has no such limit.")
            }
            Stop::ThrottledOut => Some("The site kept refusing, so it may have more. Try again later."),
            _ => None,
        };
        let counts = ending.counts;
        let advice = match ending.stop {
            _ if cut.is_some() => has_left_folder.then_some(LEFT_FOLDER),
            Stop::DepthLimit => Some(DEEPER),
            _ => (counts.read == 1 && counts.failed + counts.skipped == 0).then_some(NO_LINKS),
        };
        Ok(SiteMap {
            origin: home.origin().ascii_serialization(),
            urls,
            sitemaps: job.sitemaps(MOST_SITEMAPS, call).await?,
            robots: rules.map(|file| Robots {
                allowed_for_us: file.rules.allows(&home),
                crawl_delay: file.rules.crawl_delay.map(|delay| delay.as_secs_f64()),
            }),
            skipped: job.skipped(MOST_SKIPPED, call).await?,
            truncated: cut.is_some(),
            failed: counts.failed,
            notes: cut.into_iter().chain(advice).collect(),
        })
    }
}

fn recall(cursor: &str, server: &Server, call: &Call) -> Result<(String, usize, Arc<SiteMap>), Error> {
    let parts =
        cursor.trim().split_once('-').and_then(|(id, offset)| Some((id.to_owned(), offset.parse::<u32>().ok()?)));
    let (id, offset) =
        parts.ok_or_else(|| Error::bad_input("cursor is not one that map gave", "pass next_cursor as it is"))?;
    let map = server.cursors(call).maps.get(&id);
    let expired = || Error::new(Code::CursorExpired, "that map is no longer kept", "call map without cursor");
    Ok((id, offset as usize, map.ok_or_else(expired)?))
}
