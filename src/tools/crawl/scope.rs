//! The arguments that say what `crawl` and `crawl_job` take in.

use gleaner_actors::{Error, Plan};
use gleaner_policy::input::userinfo;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::settings::Settings;
use crate::tools::read::{Tier, pattern};
use crate::tools::target::{scripts, web_address};

#[derive(Deserialize, JsonSchema)]
pub struct Scope {
    /// map: only URLs; content: no sitemap
    mode: Option<Mode>,
    /// Only pages on this topic
    #[schemars(length(min = 1))]
    focus: Option<String>,
    #[schemars(range(min = 0, max = u32::MAX))]
    pub max_depth: Option<u32>,
    /// Globs
    include_paths: Option<Vec<String>>,
    exclude_paths: Option<Vec<String>>,
    same_host: Option<bool>,
    respect_robots: Option<bool>,
    tier: Option<Tier>,
    /// Only new or changed pages
    since_last: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Full,
    Map,
    Content,
}

impl Scope {
    /// `base`, with what the arguments say in place of what it does.
    pub fn over(&self, base: Plan) -> Result<Plan, Error> {
        let max_depth = self.max_depth.or(base.max_depth);
        Ok(Plan {
            reads_sitemaps: self.mode.map_or(base.reads_sitemaps, |mode| mode != Mode::Content),
            keeps_pages: self.mode.map_or(base.keeps_pages, |mode| mode != Mode::Map),
            focus: pattern("focus", self.focus.as_deref())?.or(base.focus),
            include_paths: self.include_paths.clone().unwrap_or(base.include_paths),
            exclude_paths: self.exclude_paths.clone().unwrap_or(base.exclude_paths),
            same_host: self.same_host.unwrap_or(base.same_host),
            respect_robots: self.respect_robots.unwrap_or(base.respect_robots),
            scripts: self.tier.map_or(base.scripts, |tier| scripts(None, tier)),
            since_last: self.since_last.unwrap_or(base.since_last),
            max_depth,
            ..base
        })
    }
}

/// The defaults for a crawl from `seed`, or of a list.
pub fn plan(seed: Option<&str>, settings: &Settings) -> Result<Plan, Error> {
    Ok(Plan { is_safe: !settings.no_safe_output, ..Plan::new(seed.map(address).transpose()?) })
}

/// An address that a crawl can go to.
pub fn address(text: &str) -> Result<Url, Error> {
    let url = web_address(text)?;
    match userinfo(&url) {
        Some(_) => Err(Error::bad_input("a crawl sends no credentials", "pass the url without them, or use read")),
        None => Ok(url),
    }
}

/// Pages that were stored with their hidden text are not for a server that promises none.
pub fn check_safety(plan: &Plan, settings: &Settings) -> Result<(), Error> {
    match plan.is_safe || settings.no_safe_output {
        true => Ok(()),
        false => Err(Error::bad_input("that crawl ran under --no-safe-output", "crawl anew")),
    }
}
