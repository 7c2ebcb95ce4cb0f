//! What a crawl is to do, and when it is to stop.

use std::time::Instant;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Counts, Tier};
use crate::Scripts;

/// What a crawl keeps to in all its runs. It is stored, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Where it starts. Without one it reads a list, and follows no link.
    pub seed: Option<Url>,
    /// What tells its list from others.
    pub list_digest: Option<String>,
    /// Where the seed turned out to be. Its host counts as the seed's.
    pub home: Option<Url>,
    /// Whether it reads the site's sitemaps.
    pub reads_sitemaps: bool,
    /// Whether it keeps pages, and not only their addresses.
    pub keeps_pages: bool,
    /// The subject whose pages are fetched first, and alone are kept.
    pub focus: Option<String>,
    /// What an address must have in it, in lower case, to be listed.
    pub filter: Option<String>,
    /// Globs on the path.
    pub include_paths: Vec<String>,
    /// Globs on the path.
    pub exclude_paths: Vec<String>,
    /// Whether it stays on the seed's host.
    pub same_host: bool,
    /// Whether it obeys robots.txt. Under `--respect-robots` it does anyway.
    pub respect_robots: bool,
    /// Whether to run scripts.
    pub scripts: Scripts,
    /// Whether it keeps only the pages that are new or changed.
    pub since_last: bool,
    /// Whether the content boundary applies.
    pub is_safe: bool,
    /// The most links between the seed and a page.
    pub max_depth: Option<u32>,
    /// The most pages in all runs together.
    pub max_pages: Option<u64>,
    /// Where each page is cut.
    pub most_chars_a_page: Option<usize>,
}

impl Plan {
    /// A crawl of all that is on the host of `seed`.
    pub fn new(seed: Option<Url>) -> Plan {
        Plan {
            seed,
            list_digest: None,
            home: None,
            reads_sitemaps: true,
            keeps_pages: true,
            focus: None,
            filter: None,
            include_paths: Vec::new(),
            exclude_paths: Vec::new(),
            same_host: true,
            respect_robots: true,
            scripts: Scripts::Auto,
            since_last: false,
            is_safe: true,
            max_depth: None,
            max_pages: None,
            most_chars_a_page: None,
        }
    }

    /// Whether it reads a list.
    pub fn is_list(&self) -> bool {
        self.seed.is_none()
    }
}

/// Where one run stops. The counts are those of the whole job.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goal {
    /// Pages that are kept.
    pub pages: Option<u64>,
    /// Pages that are read, whether or not they are kept.
    pub read: Option<u64>,
    /// Addresses that are listed.
    pub listed: Option<u64>,
    /// The characters that this run's pages may have, and the most that one counts for.
    pub chars: Option<(usize, usize)>,
    /// When it stops with what it has.
    pub deadline: Option<Instant>,
}

impl Goal {
    /// How many more visits of `tier` may be of use.
    pub(crate) fn room(&self, counts: &Counts, tier: Tier) -> usize {
        // Sitemaps come first in a list, so they are read even if links have filled it.
        let listed = if tier == Tier::Survey { counts.from_sitemaps } else { counts.listed };
        let left = |goal: Option<u64>, count: u64| goal.map_or(usize::MAX, |goal| goal.saturating_sub(count) as usize);
        match tier {
            _ if left(self.listed, listed) == 0 => 0,
            Tier::Survey if self.listed.is_some() => usize::MAX,
            _ => left(self.pages, counts.pages).min(left(self.read, counts.read)),
        }
    }
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stop {
    /// Nothing is left.
    FrontierEmpty,
    /// It has as many pages as were wanted.
    MaxPages,
    /// Its pages are as long as was wanted.
    CharBudget,
    /// All that is left is too deep.
    DepthLimit,
    /// Its time is up.
    Deadline,
    /// The site keeps refusing, or has stopped answering.
    ThrottledOut,
    /// It was told to.
    Cancelled,
}
