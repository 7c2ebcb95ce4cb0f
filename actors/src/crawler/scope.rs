//! Which of the addresses that a visit finds become entries, and in what order they are to be visited.

use gleaner_distill::{Lead, Sitemap, Topic};
use gleaner_policy::robots::Robots;
use gleaner_policy::scope::{Paths, is_same_host, may_be_page};
use gleaner_policy::{identity, trap};
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Entry, Plan, Source, Tier};
use crate::Error;

/// How many of an index's sitemaps are read before any page. The others wait until their pages are needed.
const FIRST_SITEMAPS: usize = 8;

/// How many indexes may stand above a sitemap. The protocol allows one.
const MOST_INDEXES: u32 = 3;

/// What a rank gains, beside 1 for each level of depth.
const UNLINKED: f64 = 0.25;
const OUTSIDE_SEED_FOLDER: f64 = 0.5;
const ROUTE_WITH_QUERY: f64 = 1.1;
const LATER_SITEMAP: f64 = 0.95;

/// What a link's score gains on a page that is itself on the subject.
const NEAR_SUBJECT: f32 = 0.25;

/// A plan, made ready for use.
pub struct Scope {
    pub plan: Plan,
    pub topic: Option<Topic>,
    paths: Paths,
}

impl Scope {
    pub fn new(plan: Plan) -> Result<Scope, Error> {
        let paths = Paths::new(&plan.include_paths, &plan.exclude_paths).map_err(|why| {
            let cause = format!("include_paths or exclude_paths cannot be used: {why}");
            Error::bad_input(cause, "pass globs such as /docs/* or *.pdf")
        })?;
        Ok(Scope { topic: plan.focus.as_deref().map(Topic::new), paths, plan })
    }

    /// The same, with the seed found at `home`.
    pub fn at(&self, home: Url) -> Scope {
        let topic = self.plan.focus.as_deref().map(Topic::new);
        Scope { plan: Plan { home: Some(home), ..self.plan.clone() }, topic, paths: self.paths.clone() }
    }

    pub fn has(&self, url: &Url) -> bool {
        (self.plan.is_list() || !self.plan.same_host || self.is_home(url)) && self.paths.allow(url)
    }

    pub fn is_home(&self, url: &Url) -> bool {
        [&self.plan.seed, &self.plan.home].into_iter().flatten().any(|home| is_same_host(home, url))
    }

    pub fn entry(&self, url: Url, source: Source, depth: u32, rank: f64) -> Entry {
        let has = |part: &String| {
            [url.as_str().into(), decoded(url.as_str())].iter().any(|text: &String| text.to_lowercase().contains(part))
        };
        let is_listed = self.plan.filter.as_ref().is_none_or(has) && self.paths.allow(&url);
        let entry = Entry::new(url, source, depth, rank);
        Entry { is_listed: entry.is_listed && is_listed, ..entry }
    }

    /// The links of the page at `url`.
    pub fn links(&self, leads: Vec<Lead>, url: &Url, depth: u32, is_on_subject: bool) -> Vec<Entry> {
        let is_in_series = trap::series(url).is_some();
        let mut entries = self.pages(leads, Source::Link, depth.saturating_add(1), is_on_subject);
        for entry in entries.iter_mut().filter(|entry| is_in_series && trap::series(&entry.url).is_some()) {
            (entry.source, entry.rank) = (Source::Series, Tier::Last.start() + entry.rank);
        }
        entries
    }

    /// What a sitemap lists.
    pub fn listed(&self, sitemap: Sitemap, file: &Entry) -> Vec<Entry> {
        let leads = sitemap.pages.into_iter().map(|url| Lead { url, text: String::new() });
        let mut entries = self.pages(leads.collect(), Source::Sitemap, 1, false);
        if file.depth < MOST_INDEXES {
            entries.extend(self.sitemap_files(sitemap.sitemaps, file.depth + 1, Tier::of(file.rank) == Tier::Survey));
        }
        entries
    }

    /// The sitemaps of the site at `home`.
    pub fn survey(&self, home: &Url, robots: Option<&Robots>) -> Vec<Entry> {
        let named = robots.into_iter().flat_map(|robots| &robots.sitemaps).filter_map(|text| home.join(text).ok());
        // A site in a folder cannot put files at the root.
        let guesses = ["/sitemap.xml", "/llms.txt", "sitemap.xml"].into_iter().filter_map(|path| home.join(path).ok());
        let guesses = guesses.map(|url| Entry::new(url, Source::GuessedFile, 0, Tier::Survey.start()));
        self.sitemap_files(named.collect(), 0, true).chain(guesses).collect()
    }

    fn sitemap_files(&self, urls: Vec<Url>, depth: u32, is_early: bool) -> impl Iterator<Item = Entry> {
        let later = if self.topic.is_some() { LATER_SITEMAP } else { 1.0 + LATER_SITEMAP };
        let urls = urls.into_iter().filter(|url| matches!(url.scheme(), "http" | "https") && !trap::is_runaway(url));
        urls.enumerate().map(move |(index, url)| {
            let is_early = !self.plan.keeps_pages || is_early && index < FIRST_SITEMAPS;
            Entry::new(
                identity::tidy(url),
                Source::SitemapFile,
                depth,
                if is_early { Tier::Survey.start() } else { later },
            )
        })
    }

    fn pages(&self, mut leads: Vec<Lead>, source: Source, depth: u32, is_near_subject: bool) -> Vec<Entry> {
        leads.retain(|lead| !self.plan.is_list() && may_be_page(&lead.url) && self.has(&lead.url));
        let words = |lead: &Lead| format!("{} {}", decoded(&lead.url[url::Position::BeforePath..]), lead.text);
        let scores = self.topic.as_ref().map(|topic| topic.scores(leads.iter().map(words)));
        let seed = self.plan.home.as_ref().or(self.plan.seed.as_ref());
        let folder = seed.and_then(|seed| seed.path().rsplit_once('/')).map_or("", |(folder, _)| folder);
        let entry = |(index, Lead { mut url, .. }): (usize, Lead)| {
            // Only a script makes a page of a route.
            if matches!(self.plan.scripts, crate::Scripts::Declined | crate::Scripts::Off) {
                url.set_fragment(None);
            }
            let url = Some(identity::tidy(url)).filter(|url| !trap::is_runaway(url))?;
            let handicaps = [
                (source == Source::Sitemap, UNLINKED),
                (!url.path().starts_with(folder), OUTSIDE_SEED_FOLDER),
                (identity::route(&url).is_some_and(|route| route.contains('?')), ROUTE_WITH_QUERY),
            ];
            let distance = f64::from(depth) + handicaps.iter().filter(|it| it.0).map(|it| it.1).sum::<f64>();
            let score = scores.as_ref().map(|scores| scores[index] + if is_near_subject { NEAR_SUBJECT } else { 0.0 });
            let rank = score.map_or(distance, |score| 1.0 / (1.0 + f64::from(score)) + distance / 100.0);
            Some(self.entry(url, source, depth, rank))
        };
        leads.into_iter().enumerate().filter_map(entry).collect()
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
