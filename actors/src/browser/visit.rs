//! One call's way from an address to the document where it ends.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use gleaner_distill::Kind;
use gleaner_dom::Page;
use gleaner_policy::cookies::Access;
use gleaner_policy::cors::is_allowed_without_cors;
use gleaner_policy::site::referrer;
use gleaner_wire::Navigation;
use url::{Position, Url};

use super::document::Document;
use super::load::{Loaded, Onward};
use super::pages::{Key, Outcome};
use super::{Content, Open, Opened, Parts, Scripts, Source, Wait, wipe};
use crate::fetcher::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, HeaderValue};
use crate::fetcher::{Method, Request};
use crate::{Call, Error, Profile, Tab};

/// Refreshes and script navigations in one visit.
const MAX_HOPS: usize = 10;
/// The most time that is set aside for each later stage.
const LONGEST_RESERVE: Duration = Duration::from_secs(2);
const MARKDOWN_FIRST: &str = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8";

pub struct Visit<'a> {
    pub parts: &'a Parts,
    pub profile: Profile,
    pub scripts: Scripts,
    pub wait: Option<Wait>,
    /// Whether the page where it ends becomes a [`Tab`].
    pub keeps_tab: bool,
    pub respects_robots: bool,
    /// Whether its documents must come from the site.
    pub bypasses_cache: bool,
    /// The whole call.
    pub call: &'a Call,
    /// Parsing and styling stop here, which leaves time to write the answer.
    pub building: Call,
    /// The network and the scripts stop here, which leaves time to build the Page.
    pub loading: Call,
}

impl<'a> Visit<'a> {
    pub fn new(
        parts: &'a Parts,
        profile: Profile,
        scripts: Scripts,
        wait: Option<Wait>,
        keeps_tab: bool,
        call: &'a Call,
    ) -> Visit<'a> {
        let building = leaving_time(call);
        let is_aside = !keeps_tab && profile.session().is_some() && parts.fetcher.extensions.is_some();
        let profile = if is_aside { profile.aside() } else { profile };
        let (loading, respects_robots) = (leaving_time(&building), parts.config.respect_robots);
        Visit {
            parts,
            profile,
            scripts,
            wait,
            keeps_tab,
            respects_robots,
            bypasses_cache: scripts == Scripts::Driven,
            call,
            loading,
            building,
        }
    }

    pub async fn open(parts: &Parts, visitor: Option<&Profile>, open: Open, call: &Call) -> Result<Opened, Error> {
        let Open { source, scripts, wait, credentials, prefer_markdown, bypasses_cache } = open;
        let (Source::Url(url) | Source::Local { url, .. }) = &source;
        let profile = match visitor {
            Some(visitor) => visitor.showing(url, credentials),
            None => Profile::new(url, credentials),
        };
        let visit = Visit { bypasses_cache, ..Visit::new(parts, profile, scripts, wait, false, call) };
        match source {
            Source::Url(url) => visit.open_url(url, prefer_markdown).await,
            Source::Local { bytes, content_type, url } => {
                let document = Document::local(bytes, content_type, url, parts.config.fetch.max_body);
                Ok(visit.follow(document).await?.opened)
            }
        }
    }

    async fn open_url(&self, url: Url, prefer_markdown: bool) -> Result<Opened, Error> {
        if self.scripts == Scripts::Chrome {
            return Box::pin(self.open_in_chrome(url)).await;
        }
        let request = first_request(url, &self.profile, prefer_markdown);
        let response = self.fetch_document(request, &self.loading).await?;
        // An extension may make something else of the same reply each time.
        let is_shared = self.profile.is_anonymous() && self.parts.fetcher.extensions.is_none();
        let key = (response.fresh_until.is_some() && is_shared).then(|| Key {
            reply: response.id,
            url: response.url.clone(),
            scripts: self.scripts,
            wait: self.wait.clone(),
            tenant: self.call.tenant.clone(),
        });
        let redirected = response.redirected;
        let visit = self.follow(Document::fetched(response));
        let opened = match key {
            Some(key) => self.call.run(self.parts.pages.get_or_build(key, visit)).await??,
            None => visit.await?.opened,
        };
        Ok(Opened { redirected: redirected || opened.redirected, ..opened })
    }

    /// Asks for a document. Nothing of it is loaded yet.
    pub async fn fetch(&self, request: Request) -> Result<Document, Error> {
        self.fetch_document(request, &self.loading).await.map(Document::fetched)
    }

    /// Loads a document that is this visitor's alone, and follows it.
    pub async fn open_document(&self, document: Document) -> Result<Opened, Error> {
        let redirected = document.redirected;
        let opened = self.follow(document).await?.opened;
        Ok(Opened { redirected: redirected || opened.redirected, ..opened })
    }

    /// Loads `document`, and then each that it sends the reader to. If a step fails, the visit ends on the page before.
    pub(super) async fn follow(&self, mut document: Document) -> Result<Outcome, Error> {
        if document.attachment.is_some() {
            let opened = Box::pin(self.open_download(document)).await?;
            return Ok(Outcome { opened, fresh_until: None, is_final: true });
        }
        let (first_url, mut fresh_until) = (document.url.clone(), document.fresh_until);
        let mut seen = vec![self.fingerprint(&Navigation { url: first_url.clone(), post: None })];
        let mut loaded = self.load(&document).await?;
        let mut live = None;
        let (content, is_final) = loop {
            let (mut page, onward, is_final) = match loaded {
                Loaded::Other(content) => break (*content, true),
                Loaded::Page { page, onward, is_final, live: own } => {
                    live = own;
                    (page, onward, is_final)
                }
            };
            let Some(onward) = onward else { break (Content::Page(page.into()), is_final) };
            let fingerprint = self.fingerprint(&onward.navigation);
            // A mere notice gets one more try, since the site may answer differently for reasons that we cannot see.
            let tries = if wipe::has_substance(&page) { 1 } else { 2 };
            let is_loop = seen.iter().filter(|&&earlier| earlier == fingerprint).count() >= tries;
            // A page that keeps itself up to date is not on its way anywhere.
            if is_loop && !onward.is_scripted && is_same_document(&onward.navigation.url, &document.url) {
                break (Content::Page(page.into()), is_final);
            }
            seen.push(fingerprint);
            let arrival = if is_loop || seen.len() > MAX_HOPS + 1 { None } else { self.step(&page, &onward).await };
            let Some(arrival) = arrival else {
                self.call.check()?;
                page.pending_navigation = Some(onward.navigation.url);
                break (Content::Page(page.into()), false);
            };
            (document, loaded) = arrival;
            fresh_until = fresh_until.min(document.fresh_until);
        };
        let tab = match &content {
            Content::Page(page) if self.keeps_tab => Some(Tab::builtin(self, document.clone(), page.clone(), live)?),
            _ => None,
        };
        let redirected = document.url != first_url;
        let (download, is_repeatable) = (self.keep_download(&document).await?, document.is_repeatable);
        let opened = Opened { content, redirected, content_type: document.content_type, tab, is_repeatable, download };
        Ok(Outcome { opened, fresh_until, is_final: is_final && self.loading.check().is_ok() })
    }

    /// Goes where `page` asks, unless that fails or leaves the reader with less than the page itself.
    async fn step(&self, page: &Page, onward: &Onward) -> Option<(Document, Loaded)> {
        let url = &onward.navigation.url;
        if !matches!(url.scheme(), "http" | "https") || (onward.is_scripted && self.parts.config.render.no_network) {
            return None;
        }
        let request = onward_request(&onward.navigation, &page.source.url, &self.profile)?;
        let response = self.fetch_document(request, &self.loading).await.ok()?;
        // A browser stays where it is for these.
        if matches!(response.status, 204 | 205) || (response.status >= 400 && wipe::has_substance(page)) {
            return None;
        }
        let referrer = referrer(&page.source.url, &response.url).unwrap_or_default();
        let document = Document { referrer, ..Document::fetched(response) };
        let loaded = self.load(&document).await.ok()?;
        let is_download = |content: &Content| match content {
            Content::Bytes { kind: Kind::Binary, .. } => true,
            Content::Bytes { kind: Kind::Pdf | Kind::Image, .. } => wipe::has_substance(page),
            _ => false,
        };
        (!matches!(&loaded, Loaded::Other(content) if is_download(content))).then_some((document, loaded))
    }

    /// Stands for a navigation and all that the site remembers of the visitor. Only a repeat of both is a loop.
    fn fingerprint(&self, Navigation { url, post }: &Navigation) -> u64 {
        let (cookies, storage) = (self.profile.cookie_header(url, Access::SameSite), self.profile.storage(url));
        let mut hasher = DefaultHasher::new();
        (&url[..Position::AfterQuery], post, cookies, storage.local, storage.session).hash(&mut hasher);
        hasher.finish()
    }
}

/// The request for an address that the agent gave.
pub fn first_request(url: Url, profile: &Profile, prefer_markdown: bool) -> Request {
    let mut request = Request::for_page(url, profile);
    if prefer_markdown {
        request.headers.insert(ACCEPT, HeaderValue::from_static(MARKDOWN_FIRST));
    }
    request
}

/// The request by which the page at `from` goes on, unless no form could send it.
pub fn onward_request(Navigation { url, post }: &Navigation, from: &Url, profile: &Profile) -> Option<Request> {
    let mut request = Request::for_page(url.clone(), profile);
    request.initiator = Some(from.clone());
    if is_same_document(url, from) {
        request.headers.insert(CACHE_CONTROL, HeaderValue::from_static("max-age=0"));
    }
    if let Some((content_type, body)) = post {
        request.headers.insert(CONTENT_TYPE, HeaderValue::try_from(form_type(content_type)?).ok()?);
        (request.method, request.body) = (Method::POST, Some(body.clone().into()));
    }
    Some(request)
}

fn leaving_time(call: &Call) -> Call {
    let remaining = call.remaining();
    call.within(remaining - LONGEST_RESERVE.min(remaining / 10))
}

fn is_same_document(left: &Url, right: &Url) -> bool {
    left[..Position::AfterQuery] == right[..Position::AfterQuery]
}

/// A navigation needs no preflight, so it may carry only what a form can.
fn form_type(content_type: &str) -> Option<&str> {
    is_allowed_without_cors("content-type", content_type).then_some(content_type)
}
