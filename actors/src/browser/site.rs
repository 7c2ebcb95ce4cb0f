//! The files in which a site speaks to programs: robots.txt and llms.txt.
//!
//! They are meant for anyone, so they are fetched without cookies or credentials, and a tenant's calls share them.

use std::sync::Arc;

use gleaner_distill::{Kind, sniff};
use gleaner_dom::charset;
use gleaner_policy::caching::DEFAULT_FRESHNESS;
use gleaner_policy::mask::masked;
use gleaner_policy::robots::{self, Robots};
use url::Url;

use super::{Browser, Parts, Visit};
use crate::fetcher::header::{ACCEPT, HeaderValue, RANGE};
use crate::fetcher::{Purpose, Request, Response};
use crate::{Budget, Cache, Call, Code, Error, Profile, Tenant};

/// The name by which a robots.txt addresses us, whatever `--user-agent` says.
const PRODUCT: &str = "gleaner";

const CACHE_BYTES: usize = 16 << 20;
/// What an entry costs beside its text.
const ENTRY_BYTES: usize = 512;
const MOST_BYTES: usize = 1 << 20;

/// A site's robots.txt, or what its absence means.
pub struct RobotsTxt {
    /// The status of the reply.
    pub status: u16,
    /// Whether the reply was such a file.
    pub is_present: bool,
    /// What it asks of us.
    pub rules: Robots,
}

/// A site's guide for language models. <https://llmstxt.org/>
pub struct LlmsTxt {
    /// Where it is, after redirects.
    pub url: Url,
    /// Its Markdown.
    pub text: String,
}

/// The tenant, the name of the proxy and the file's address.
type Key = (Tenant, Option<Arc<str>>, Url);

/// Unlike the HTTP cache it remembers that a file is missing, which most are.
pub struct SiteFiles {
    robots: Cache<Key, Arc<RobotsTxt>>,
    guides: Cache<Key, Option<Arc<LlmsTxt>>>,
}

impl SiteFiles {
    pub fn new(budget: &Budget) -> SiteFiles {
        SiteFiles { robots: Cache::new("robots", budget, CACHE_BYTES), guides: Cache::new("llms", budget, CACHE_BYTES) }
    }
}

impl Browser {
    /// The robots.txt of `url`'s origin. Of `visitor`, only the proxy is used.
    pub async fn robots_txt(&self, url: &Url, visitor: &Profile, call: &Call) -> Result<Arc<RobotsTxt>, Error> {
        self.0.robots_txt(url, visitor, call).await
    }

    /// The llms.txt of `url`'s origin, if it has one.
    pub async fn llms_txt(&self, url: &Url, visitor: &Profile, call: &Call) -> Result<Option<Arc<LlmsTxt>>, Error> {
        self.0.llms_txt(url, visitor, call).await
    }

    /// Whether `url`'s origin has an llms-full.txt. It may hold a whole manual, so only its start is asked for.
    pub async fn has_llms_full_txt(&self, url: &Url, visitor: &Profile, call: &Call) -> Result<bool, Error> {
        let mut request = file_request(url, "/llms-full.txt", visitor)?;
        request.headers.insert(RANGE, HeaderValue::from_static("bytes=0-4095"));
        match self.0.fetcher.fetch(request, call).await {
            Err(error) if error.code() == Code::TooLarge => Ok(true),
            outcome => Ok(guide_of(&outcome?).is_some()),
        }
    }
}

impl Visit<'_> {
    /// Fetches a top-level document. If the visit respects robots.txt, each address on the way must be allowed.
    pub async fn fetch_document(&self, mut request: Request, call: &Call) -> Result<Response, Error> {
        request.bypasses_cache = self.bypasses_cache;
        if !self.respects_robots {
            return self.parts.fetcher.fetch(request, call).await;
        }
        request.follow_redirects = false;
        loop {
            self.heed_robots(&request.url, call).await?;
            let response = self.parts.fetcher.fetch(request.clone(), call).await?;
            if !request.follow(&response)? {
                return Ok(response);
            }
        }
    }

    /// Fails if robots.txt counts for this visit and disallows `url`.
    pub async fn heed_robots(&self, url: &Url, call: &Call) -> Result<(), Error> {
        if !self.respects_robots {
            return Ok(());
        }
        let robots = Box::pin(self.parts.robots_txt(url, &self.profile, call)).await?;
        if robots.rules.allows(url) { Ok(()) } else { Err(disallowed(url, &robots)) }
    }
}

impl Parts {
    pub async fn llms_txt(&self, url: &Url, visitor: &Profile, call: &Call) -> Result<Option<Arc<LlmsTxt>>, Error> {
        let (request, cache) = (file_request(url, "/llms.txt", visitor)?, &self.site_files.guides);
        let key = key(&request, call);
        if let Some(guide) = cache.get(&key) {
            return Ok(guide);
        }
        let response = self.fetcher.fetch(request, call).await?;
        let guide = guide_of(&response).map(|text| Arc::new(LlmsTxt { url: response.url, text }));
        let bytes = ENTRY_BYTES + guide.as_ref().map_or(0, |guide| guide.text.len());
        cache.insert(key, guide.clone(), bytes, DEFAULT_FRESHNESS);
        Ok(guide)
    }

    pub async fn robots_txt(&self, url: &Url, visitor: &Profile, call: &Call) -> Result<Arc<RobotsTxt>, Error> {
        let (request, cache) = (file_request(url, robots::PATH, visitor)?, &self.site_files.robots);
        let key = key(&request, call);
        if let Some(file) = cache.get(&key) {
            return Ok(file);
        }
        let response = self.fetcher.fetch(request, call).await?;
        let (status, text) = (response.status, text_of(&response));
        let (is_present, bytes) = (text.is_some(), ENTRY_BYTES + 4 * text.as_ref().map_or(0, String::len));
        let rules = match text {
            Some(text) => self.cpu.run(call, move || Robots::parse(&text, PRODUCT)).await?,
            None => Robots::for_status(status),
        };
        let file = Arc::new(RobotsTxt { status, is_present, rules });
        cache.insert(key, file.clone(), bytes, DEFAULT_FRESHNESS);
        Ok(file)
    }
}

fn file_request(url: &Url, path: &str, visitor: &Profile) -> Result<Request, Error> {
    let no_site = |_| Error::bad_input("the address belongs to no site", "pass an http or https address");
    let url = Url::parse(&(url.origin().ascii_serialization() + path)).map_err(no_site)?;
    let stranger = visitor.proxy().map(|proxy| Profile::for_session(Some(proxy))).unwrap_or_default();
    let mut request = Request::new(url, Purpose::Document, &stranger);
    request.headers.insert(ACCEPT, HeaderValue::from_static("text/plain,text/markdown,*/*;q=0.8"));
    Ok(request)
}

fn key(request: &Request, call: &Call) -> Key {
    (call.tenant.clone(), request.profile.proxy().cloned(), request.url.clone())
}

/// The reply's text, unless it is an error or the HTML with which some sites answer every path. Its type counts only
/// for its charset, since many a real file is sent as `text/html`.
fn text_of(response: &Response) -> Option<String> {
    let start = &response.body[..response.body.len().min(MOST_BYTES)];
    let (text, _) = charset::decode_text(start, response.content_type());
    let is_text = sniff(None, text.as_bytes()) == Kind::Text && !text.trim_start().starts_with('<');
    ((200..300).contains(&response.status) && is_text).then(|| text.into_owned())
}

/// Any words would pass for a guide, so one that is sent as HTML must start with its title.
fn guide_of(response: &Response) -> Option<String> {
    let is_html = response.content_type().is_some_and(|it| it.to_ascii_lowercase().contains("html"));
    text_of(response).filter(|text| if is_html { text.trim_start().starts_with("# ") } else { !text.trim().is_empty() })
}

fn disallowed(url: &Url, robots: &RobotsTxt) -> Error {
    let error = match robots.is_present {
        true => Error::new(
            Code::RobotsDisallowed,
            "the site's robots.txt disallows this address, and the server runs with --respect-robots",
            "look for another source; the site tool lists the rules",
        ),
        false => Error::new(
            Code::RobotsDisallowed,
            format!("the site answered {} for robots.txt, which closes it under --respect-robots", robots.status),
            "try again in a minute",
        ),
    };
    error.with_detail(masked(url))
}
