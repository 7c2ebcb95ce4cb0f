//! One lease's way to what it comes to.

use std::io::Read as _;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use gleaner_distill::{Lead, Sitemap, SitemapFlaw};
use gleaner_dom::charset;
use gleaner_policy::identity;
use tokio::time::timeout;
use url::Url;

use super::digest::Digest;
use super::fetch::{Courier, Miss};
use super::scope::Scope;
use super::series::Leaf;
use super::{CrawledPage, Entry, Lease, Memo, Outcome, Read, Source, Tier};
use crate::browser::{Document, Visit};
use crate::fetcher::Response;
use crate::{Code, Error, Profile};

/// What the protocol allows a sitemap, unpacked.
const MOST_SITEMAP_BYTES: u64 = 50 << 20;

/// Pages wait for the first sitemaps, which get this share of the time that is left.
const SITEMAP_TIME_SHARE: u32 = 3;

/// The most that pages wait for a robots.txt that is wanted only for its sitemaps.
const ROBOTS_PATIENCE: Duration = Duration::from_secs(3);

/// What a visit has found. Its outcome may yet be a second try.
pub struct Visited {
    pub lease: Lease,
    pub outcome: Result<Outcome, Miss>,
    pub findings: Findings,
}

#[derive(Default)]
pub struct Findings {
    pub entries: Vec<Entry>,
    pub home: Option<Url>,
    pub leaf: Option<Leaf>,
    /// When its last request went.
    pub asked: Option<Instant>,
}

pub struct Visitor {
    pub courier: Arc<Courier>,
    pub scope: Arc<Scope>,
    /// Whether memos are kept.
    pub remembers: bool,
    pub findings: Findings,
}

impl Visitor {
    pub async fn visit(&mut self, lease: &Lease) -> Result<Outcome, Miss> {
        if lease.entry.source.is_sitemap_file() {
            return Ok(self.sitemap(&lease.entry).await);
        }
        let outcome = self.page(lease).await;
        let is_reachable = matches!(outcome, Ok(_) | Err(Miss::Skipped(_) | Miss::Status(_) | Miss::Flaky(_)));
        let plan = &self.scope.plan;
        // At depth 0 a crawl is of the seed alone, while a map is of its sitemaps too.
        let surveys = plan.reads_sitemaps && !(plan.keeps_pages && plan.max_depth == Some(0));
        if lease.entry.source == Source::Seed && is_reachable && surveys {
            let home = self.findings.home.as_ref().unwrap_or(&lease.entry.url);
            let robots = timeout(self.patience().min(ROBOTS_PATIENCE), self.courier.robots(home)).await;
            let robots = robots.ok().and_then(Result::ok);
            self.findings.entries.extend(self.scope.survey(home, robots.as_ref().map(|robots| &robots.rules)));
        }
        outcome
    }

    async fn page(&mut self, lease: &Lease) -> Result<Outcome, Miss> {
        let (entry, visitor, courier) = (&lease.entry, Profile::default(), self.courier.clone());
        let may_go_to = |url: &Url| entry.source == Source::Seed || self.scope.has(url);
        let response =
            courier.fetch(&entry.url, &visitor, lease.memo.as_ref(), may_go_to, &mut self.findings.asked).await?;
        let validators = ["etag", "last-modified"].map(|name| response.header(name).map(str::to_owned));
        let digest = match &lease.memo {
            Some(memo) if response.status == 304 => Digest::recalled(response.url, memo),
            _ => self.read(response, visitor).await?,
        };
        if entry.source == Source::Seed {
            self.findings.home = Some(digest.url.clone());
            self.scope = Arc::new(self.scope.at(digest.url.clone()));
        } else if !self.scope.has(&digest.url) {
            return Err(Miss::Skipped("it leads out of the crawl's scope".into()));
        }
        let (scope, entry, earlier, remembers) =
            (self.scope.clone(), entry.clone(), lease.memo.clone(), self.remembers);
        let sort = move || sorted(digest, validators, &scope, &entry, earlier, remembers);
        let (read, entries, leaf) = courier.browser.cpu().run(&courier.call(), sort).await?;
        (self.findings.entries, self.findings.leaf) = (entries, leaf);
        Ok(Outcome::Read(Box::new(read)))
    }

    async fn read(&self, response: Response, visitor: Profile) -> Result<Digest, Miss> {
        let (browser, plan, call) = (&self.courier.browser, &self.scope.plan, self.courier.call());
        let visit = Visit::new(&browser.0, visitor, browser.scripts_for(plan.scripts, None)?, None, false, &call);
        let visit = Visit { respects_robots: self.courier.respects_robots, bypasses_cache: true, ..visit };
        let opened =
            Box::pin(visit.open_document(Document { attachment: None, ..Document::fetched(response) })).await?;
        Digest::of(opened, plan, browser, &call).await
    }

    fn patience(&self) -> Duration {
        self.courier
            .deadline
            .map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()) / SITEMAP_TIME_SHARE)
    }

    /// A sitemap gets one try, and its failure says nothing of the host.
    async fn sitemap(&mut self, entry: &Entry) -> Outcome {
        let time = if Tier::of(entry.rank) == Tier::Survey { self.patience() } else { Duration::MAX };
        let late = || Miss::Skipped("the sitemap did not come in time".into());
        let (entries, flaw) = match timeout(time, self.list(entry)).await.unwrap_or_else(|_| Err(late())) {
            Ok(listing) => listing,
            Err(Miss::Status(_) | Miss::Skipped(_)) if entry.source == Source::GuessedFile => return Outcome::Absent,
            Err(miss) => {
                let may_pass =
                    matches!(miss, Miss::Trouble(_) | Miss::Throttled(..) | Miss::Status(500..) | Miss::Flaky(_));
                return Outcome::Failed { reason: miss.reason(), may_pass };
            }
        };
        self.findings.entries = entries;
        match flaw {
            None => Outcome::Listed,
            Some(SitemapFlaw::SomethingElse) if entry.source == Source::GuessedFile => Outcome::Absent,
            Some(flaw) => Outcome::Skipped(flaw.to_string()),
        }
    }

    async fn list(&self, entry: &Entry) -> Result<(Vec<Entry>, Option<SitemapFlaw>), Miss> {
        let response = self.courier.fetch(&entry.url, &Profile::default(), None, |_| true, &mut None).await?;
        let (scope, file) = (self.scope.clone(), entry.clone());
        let parse = move || {
            let body = unpacked(&response)?;
            let sitemap = Sitemap::parse(&charset::decode_text(&body, response.content_type()).0, &response.url);
            let flaw = sitemap.flaw;
            Ok((scope.listed(sitemap, &file), flaw))
        };
        self.courier.browser.cpu().run(&self.courier.call(), parse).await?
    }
}

/// What is kept of a page, what it leads to, and what it says if it may be in a series.
fn sorted(
    digest: Digest,
    [etag, last_modified]: [Option<String>; 2],
    scope: &Scope,
    entry: &Entry,
    earlier: Option<Memo>,
    remembers: bool,
) -> (Read, Vec<Entry>, Option<Leaf>) {
    let Digest { url, title, text, leads, canonical, markdown, content, with_links, is_from_html_alone } = digest;
    let is_on_subject = scope.topic.as_ref().map(|topic| topic.matches(&format!("{} {title} {text}", url.path())));
    let is_unchanged = earlier.as_ref().is_some_and(|memo| memo.markdown == markdown);
    let is_wanted = scope.plan.keeps_pages && scope.has(&url) && is_on_subject != Some(false);
    let memo = (remembers && (is_wanted || is_unchanged)).then(|| {
        let links = leads.iter().map(|Lead { url, text }| (url.clone(), text.clone())).collect();
        let (old_etag, old_date) =
            earlier.map(|memo| (memo.etag, memo.last_modified)).filter(|_| is_unchanged).unwrap_or_default();
        // What scripts write may change while the HTML does not.
        let [etag, last_modified] =
            [etag.or(old_etag), last_modified.or(old_date)].map(|it| it.filter(|_| is_from_html_alone));
        Memo { etag, last_modified, markdown, content, with_links, links }
    });

    let source = if entry.source == Source::Seed { Source::Link } else { entry.source };
    let alias = |url: Url| Some(scope.entry(identity::tidy(url), source, entry.depth, entry.rank));
    let moved = alias(url.clone()).filter(|it| it.key != entry.key).map(|it| Entry { source: entry.source, ..it });
    // A template that calls every page its folder's first is a common slip, and a route's document knows nothing of it.
    let is_above = |it: &Url| {
        let rest = url.path().strip_prefix(it.path()).filter(|_| it.path().ends_with('/'));
        rest.is_some_and(|rest| !rest.is_empty() && !rest.starts_with("index."))
    };
    let is_credible = |it: &Url| scope.has(it) && identity::route(&url).is_none() && !is_above(it);
    let is_further = |it: &Entry| it.key != entry.key && moved.as_ref().is_none_or(|moved| moved.key != it.key);
    let canonical = canonical.filter(|it| is_credible(it) && !scope.plan.is_list()).and_then(alias).filter(is_further);

    let entries = scope.links(leads, &url, entry.depth, is_on_subject == Some(true));
    let leaf = Leaf::of(&url, &text, &entries);
    let page = (is_wanted && !is_unchanged).then(|| CrawledPage {
        url: identity::tidy(url).into(),
        title,
        depth: entry.depth,
        content: text,
    });
    (Read { moved_to: moved, canonical, content, with_links, page, memo }, entries, leaf)
}

/// A file's bytes, whether or not they are gzipped. Of one that breaks off, the start is kept.
pub fn unpacked(response: &Response) -> Result<bytes::Bytes, Error> {
    if !response.body.starts_with(&[0x1f, 0x8b]) {
        return Ok(response.body.clone());
    }
    let mut bytes = Vec::new();
    let _ = MultiGzDecoder::new(&response.body[..]).take(MOST_SITEMAP_BYTES + 1).read_to_end(&mut bytes);
    if bytes.len() as u64 > MOST_SITEMAP_BYTES {
        let cause = format!("the sitemap unpacks to more than {} MiB", MOST_SITEMAP_BYTES >> 20);
        return Err(Error::new(Code::TooLarge, cause, "crawl with mode=content"));
    }
    Ok(bytes.into())
}
