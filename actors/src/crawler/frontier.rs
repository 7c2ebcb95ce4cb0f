//! What a Crawler asks of the place where its work is kept.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use gleaner_policy::identity;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Goal, Stop};
use crate::Error;
use crate::fetcher::host_of;

/// A crawl's queue, its seen set and its results. An address is leased, and is queued again unless it is settled, so a
/// Crawler may die at any moment.
pub trait Frontier: Send + Sync {
    /// Stores what visits came to, and leases more. A page counts once, however often it is settled.
    fn exchange(&self, settled: Vec<Settlement>, wanted: Option<Wanted>) -> BoxFuture<'_, Result<Turn, Error>>;

    /// Records why the run ended.
    fn close(&self, outcome: Result<Stop, Error>) -> BoxFuture<'_, Result<Counts, Error>>;

    /// Whether other Crawlers work on it too, so that it may change between two exchanges.
    fn is_shared(&self) -> bool {
        false
    }
}

/// Why a copy is skipped.
pub const DUPLICATE: &str = "it is the same page as another";

/// An address to visit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub url: Url,
    /// The same for all spellings of the address.
    pub key: i64,
    pub host: i64,
    pub source: Source,
    /// For a sitemap, how many indexes are above it.
    pub depth: u32,
    /// The lowest is visited first. It lies in a [`Tier`].
    pub rank: f64,
    /// Whether it belongs in a map of the site.
    pub is_listed: bool,
}

impl Entry {
    /// For an address that is tidy.
    pub fn new(url: Url, source: Source, depth: u32, rank: f64) -> Entry {
        let (key, host) = (hash(&identity::key(&url)), hash(host_of(&url).as_bytes()));
        Entry { url, key, host, source, depth, rank, is_listed: !source.is_sitemap_file() }
    }

    pub fn is_deeper_than(&self, most: Option<u32>) -> bool {
        self.source.is_deeper_than(self.depth, most)
    }
}

/// For the `links` of a copy at `rank`. They come last, and a copy that only they lead to ends the chain.
pub fn hold_back_copys_links(links: &mut Vec<Entry>, rank: f64, are_new: bool) {
    links.retain(|entry| entry.source.is_sitemap_file() || are_new && Tier::of(rank) != Tier::Last);
    links.iter_mut().filter(|entry| !entry.source.is_sitemap_file()).for_each(|it| it.rank += Tier::Last.start());
}

/// A hash that is the same in every release, since it is stored.
pub fn hash(bytes: &[u8]) -> i64 {
    i64::from_le_bytes(*blake3::hash(bytes).as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

/// How an address was found. The numbers and the names are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Seed = 0,
    /// A sitemap or the caller lists it.
    Sitemap = 1,
    Link = 2,
    /// A link from one page that may be in an endless series to another.
    Series = 3,
    /// A sitemap that the site names.
    SitemapFile = 4,
    /// A place where many sites have one.
    GuessedFile = 5,
}

impl Source {
    pub const ALL: [Source; 6] =
        [Source::Seed, Source::Sitemap, Source::Link, Source::Series, Source::SitemapFile, Source::GuessedFile];

    pub fn is_sitemap_file(self) -> bool {
        matches!(self, Source::SitemapFile | Source::GuessedFile)
    }

    /// The depth limit is not for sitemaps.
    pub fn is_deeper_than(self, depth: u32, most: Option<u32>) -> bool {
        !self.is_sitemap_file() && most.is_some_and(|most| depth > most)
    }
}

/// A range of ranks. None of it is leased while a visit of an earlier tier is under way, which may find better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// The seed and the first sitemaps.
    Survey,
    Pages,
    /// What may be a trap, and second tries.
    Last,
}

impl Tier {
    pub const ALL: [Tier; 3] = [Tier::Survey, Tier::Pages, Tier::Last];

    pub fn of(rank: f64) -> Tier {
        Tier::ALL.into_iter().find(|tier| rank < tier.end()).unwrap_or(Tier::Last)
    }

    pub fn start(self) -> f64 {
        [-1.0, 0.0, 1e10][self as usize]
    }

    pub fn end(self) -> f64 {
        [0.0, 1e10, f64::MAX][self as usize]
    }
}

pub struct Lease {
    pub entry: Entry,
    /// How often it has failed before.
    pub tries: u32,
    /// What the tenant last got from there, if the crawl is for changes.
    pub memo: Option<Memo>,
}

/// Enough of a page to tell whether it has changed, and to go on from it if not.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memo {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
    /// A hash of its Markdown, link targets and all.
    pub markdown: i64,
    pub content: i64,
    pub with_links: i64,
    /// Each link's target and words.
    pub links: Vec<(Url, String)>,
}

/// The end of a lease.
pub struct Settlement {
    pub lease: Lease,
    pub outcome: Outcome,
    /// What it leads to.
    pub entries: Vec<Entry>,
    /// For the seed: where it turned out to be.
    pub home: Option<Url>,
}

pub enum Outcome {
    Read(Box<Read>),
    /// It is a sitemap.
    Listed,
    /// A guess was wrong.
    Absent,
    /// It is not for this crawl, and why.
    Skipped(String),
    Failed {
        reason: String,
        may_pass: bool,
    },
    /// It is to be tried again, after all else.
    Again,
}

pub struct Read {
    /// Its address after redirects, if that is another.
    pub moved_to: Option<Entry>,
    /// The address that it calls its own, if that is yet another.
    pub canonical: Option<Entry>,
    /// A hash of its text.
    pub content: i64,
    /// A hash of its text and of its links' words and last segments. If that is known too, its links are not followed.
    pub with_links: i64,
    /// `None` if it is not wanted.
    pub page: Option<CrawledPage>,
    pub memo: Option<Memo>,
}

/// A page that a crawl has kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrawledPage {
    /// Its address after redirects.
    pub url: String,
    /// What it calls itself.
    pub title: String,
    /// How many links lead to it from the seed.
    pub depth: u32,
    /// Its main content, as Markdown.
    pub content: String,
}

/// An address that gave no page.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    /// The address.
    pub url: String,
    /// Why, in the server's own words.
    pub reason: String,
}

/// The work that a Crawler has room for.
pub struct Wanted {
    pub goal: Goal,
    /// The leases that it holds, and the most that it may.
    pub held: usize,
    pub most: usize,
    /// How many more each host that it knows may have, and how many any other.
    pub hosts: HashMap<i64, usize>,
    pub at_other_hosts: usize,
    pub last_tier: Tier,
    /// Whether depths must come out right, and the least that it holds. A page two links further on might yet be found
    /// nearer.
    pub minds_depth: bool,
    pub shallowest: Option<u32>,
}

impl Wanted {
    pub fn room(&self, counts: &Counts, tier: Tier) -> usize {
        // A sitemap may be tens of megabytes.
        let most = if tier == Tier::Survey { self.most.min(2) } else { self.most };
        most.min(self.goal.room(counts, tier)).saturating_sub(self.held)
    }

    pub fn room_at(&self, host: i64) -> usize {
        self.hosts.get(&host).copied().unwrap_or(self.at_other_hosts)
    }

    /// `just_leased` is the depth of the first lease of this exchange.
    pub fn allows_depth(&self, depth: u32, just_leased: Option<u32>) -> bool {
        !self.minds_depth || [self.shallowest, just_leased].into_iter().flatten().all(|held| depth <= held + 1)
    }
}

/// The answer to an exchange.
#[derive(Default)]
pub struct Turn {
    pub leases: Vec<Lease>,
    pub counts: Counts,
    /// This Crawler's part of them, if there are others.
    pub own: Option<Counts>,
    /// The length of each page that it has just kept.
    pub page_chars: Vec<usize>,
    pub skipped: Vec<Skipped>,
    /// Where the seed turned out to be, if another Crawler may have found that.
    pub home: Option<Url>,
    /// Whether the job has been paused or cancelled.
    pub is_called_off: bool,
}

/// How far a crawl has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Pages that were kept.
    pub pages: u64,
    /// Pages that were read, whether or not they were kept.
    pub read: u64,
    /// Addresses that wait for a visit, or are being visited.
    pub queued: u64,
    /// Addresses past the depth limit.
    pub too_deep: u64,
    /// Addresses that gave an error.
    pub failed: u64,
    /// Addresses that were passed over.
    pub skipped: u64,
    /// Addresses that belong in a map.
    pub listed: u64,
    /// Those of them that a sitemap has.
    pub from_sitemaps: u64,
}
