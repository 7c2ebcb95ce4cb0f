//! Gathers a page's linked and imported style sheets, which decide what a person can see.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use data_url::DataUrl;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use gleaner_addons::Kind;
use gleaner_dom::style::{LinkedSheets, Sheet, Viewport};
use gleaner_dom::{DocumentMode, Dom, RequestRecord, ResourceType, charset};
use gleaner_policy::site::is_same_origin;
use gleaner_wire::FILTERED;
use url::Url;

use super::document::Document;
use super::load::Scripted;
use super::styling::Styling;
use super::visit::Visit;
use crate::extensions::Party;
use crate::fetcher::{Purpose, Request, Response, ResponseId};
use crate::{Budget, Cache, Call, Code};

const CACHE_BYTES: usize = 32 << 20;
/// For one page. Real pages stay far below both.
const MAX_SHEETS: usize = 256;
const MAX_PARSED_BYTES: usize = 64 << 20;
/// How long a page waits for its sheets, imports and all.
const TIMEOUT: Duration = Duration::from_secs(2);
/// How long a third party's sheet is passed over once it has kept a page waiting in vain.
const SHUNNED_FOR: Duration = Duration::from_secs(30);

/// What is known about sheets from earlier pages.
pub struct SheetCache {
    parsed: Cache<(ResponseId, Viewport), Arc<Sheet>>,
    /// By the origin of the page that waited, so that no page can have a sheet kept from another.
    too_slow: Cache<(url::Origin, Url), ()>,
}

impl SheetCache {
    pub fn new(budget: &Budget) -> SheetCache {
        SheetCache {
            parsed: Cache::new("sheet", budget, CACHE_BYTES),
            too_slow: Cache::new("slow_sheet", budget, 1 << 20),
        }
    }
}

/// The sheets of one page.
pub struct Sheets<'a> {
    loader: Loader<'a>,
    gathered: Gathered,
}

/// What has been gathered. A live page keeps it from turn to turn.
#[derive(Default)]
pub struct Gathered {
    tried: HashSet<Url>,
    loaded: LinkedSheets,
    stopped: Vec<RequestRecord>,
    bytes: usize,
    /// What they were parsed for.
    viewport: Viewport,
}

#[derive(Clone, Copy)]
struct Loader<'a> {
    visit: &'a Visit<'a>,
    document: &'a Document,
    is_quirks: bool,
    viewport: Viewport,
}

impl<'a> Sheets<'a> {
    pub fn new(visit: &'a Visit<'a>, document: &'a Document, dom: &Dom) -> Sheets<'a> {
        let is_quirks = dom.mode(Dom::DOCUMENT) == DocumentMode::Quirks;
        let viewport = visit.profile.tap().and_then(|tap| tap.viewport()).unwrap_or_default();
        Sheets {
            loader: Loader { visit, document, is_quirks, viewport },
            gathered: Gathered { viewport, ..Gathered::default() },
        }
    }

    /// Goes on from an earlier turn, unless the window has had another size.
    pub fn after(self, gathered: Gathered) -> Sheets<'a> {
        if gathered.viewport == self.loader.viewport { Sheets { gathered, ..self } } else { self }
    }

    /// Loads those that the page's scripts have added.
    pub async fn load_scripted(&mut self, scripted: &Scripted) {
        self.carry_over(&scripted.sheets_at_first, &scripted.sheets);
        if !self.loader.visit.parts.config.render.no_network {
            self.load(&scripted.sheets).await;
        }
    }

    /// Loads those of `urls` that have not been tried, and what they import, in parallel. Any of them may fail.
    pub async fn load(&mut self, urls: &[Url]) {
        let (loader, call) = (self.loader, &self.loader.visit.loading.within(TIMEOUT));
        let load = |url: Url| async move { (loader.load(&url, call).await, url) };
        let mut pending = FuturesUnordered::from_iter(self.untried(urls).into_iter().map(load));
        while let Some((sheet, url)) = pending.next().await {
            let sheet = sheet.map_err(|rule| self.gathered.stopped.extend(rule.map(|rule| stopped(&url, rule))));
            let Ok(sheet) = sheet else { continue };
            self.gathered.bytes += sheet.bytes();
            if self.gathered.bytes > MAX_PARSED_BYTES {
                break;
            }
            pending.extend(self.untried(sheet.imports()).into_iter().map(load));
            self.gathered.loaded.insert(url, sheet);
        }
    }

    /// A sheet stays in force when `pushState` changes what its relative address resolves to.
    fn carry_over(&mut self, before: &[Url], after: &[Url]) {
        for (before, after) in before.iter().zip(after).filter(|_| before.len() == after.len()) {
            if let Some(sheet) = self.gathered.loaded.get(before).cloned() {
                self.gathered.tried.insert(after.clone());
                self.gathered.loaded.insert(after.clone(), sheet);
            }
        }
    }

    /// What the Page is to be built with, and what a later turn goes on from.
    pub async fn finish(self, party: Option<&Party>) -> (Styling, Gathered) {
        let mut styling = Styling::new(self.loader.visit.parts, party.cloned()).await;
        (styling.linked, styling.stopped) = (self.gathered.loaded.clone(), self.gathered.stopped.clone());
        (styling, self.gathered)
    }

    fn untried(&mut self, urls: &[Url]) -> Vec<Url> {
        urls.iter()
            .filter(|&url| self.gathered.tried.len() < MAX_SHEETS && self.gathered.tried.insert(url.clone()))
            .cloned()
            .collect()
    }
}

fn stopped(url: &Url, rule: String) -> RequestRecord {
    let (method, url, error) = ("GET".to_owned(), url.to_string(), Some(FILTERED.to_owned()));
    RequestRecord { method, url, resource: ResourceType::Stylesheet, status: None, error, rule: Some(rule) }
}

impl Loader<'_> {
    /// The error is the rule that has stopped it, if one has.
    async fn load(self, url: &Url, call: &Call) -> Result<Arc<Sheet>, Option<String>> {
        let sheet = match url.scheme() {
            "http" | "https" => self.accept(self.fetch(url, call).await?).await,
            _ => self.read(url).await,
        };
        sheet.ok_or(None)
    }

    async fn read(self, url: &Url) -> Option<Arc<Sheet>> {
        match url.scheme() {
            "data" => {
                let data =
                    DataUrl::process(url.as_str()).ok().filter(|data| data.mime_type().matches("text", "css"))?;
                let (body, content_type) = (data.decode_to_vec().ok()?.0, data.mime_type().to_string());
                self.parse(url, Some(&content_type), body.into()).await
            }
            gleaner_addons::SCHEME => {
                let extensions = self.visit.parts.fetcher.extensions.as_ref()?;
                let (content_type, body) = extensions.file(url, &self.document.url).await.ok()?;
                self.parse(url, Some(&content_type), body).await
            }
            _ => {
                let (content_type, body) =
                    self.document.folder.as_ref()?.read(url, ResourceType::Stylesheet).await.ok()?;
                self.parse(url, Some(content_type), body).await
            }
        }
    }

    async fn fetch(self, url: &Url, call: &Call) -> Result<Response, Option<String>> {
        let (parts, page) = (self.visit.parts, &self.document.url);
        let third_party = (!is_same_origin(page, url)).then(|| (page.origin(), url.clone()));
        if third_party.as_ref().is_some_and(|key| parts.sheets.too_slow.get_uncounted(key).is_some()) {
            return Err(None);
        }
        let mut request = Request::new(url.clone(), Purpose::Stylesheet, &self.visit.profile);
        (request.initiator, request.kind) = (Some(page.clone()), Some(Kind::Stylesheet));
        let started = Instant::now();
        let response = parts.fetcher.fetch(request, call).await.inspect_err(|error| {
            if let Some(key) = third_party.filter(|_| error.code() == Code::Timeout && started.elapsed() > TIMEOUT / 2)
            {
                parts.sheets.too_slow.insert(key, (), url.as_str().len(), SHUNNED_FOR);
            }
        });
        response.map_err(|error| error.rule().map(str::to_owned))
    }

    async fn accept(self, response: Response) -> Option<Arc<Sheet>> {
        let parts = self.visit.parts;
        if !(200..300).contains(&response.status) || !self.is_css(&response.url, response.content_type()) {
            return None;
        }
        if let Some(sheet) = parts.sheets.parsed.get(&(response.id, self.viewport)) {
            return Some(sheet);
        }
        let sheet = self.parse(&response.url, response.content_type(), response.body.clone()).await?;
        if let Some(lifetime) = response.fresh_for() {
            parts.sheets.parsed.insert((response.id, self.viewport), sheet.clone(), sheet.bytes(), lifetime);
        }
        Some(sheet)
    }

    /// A sheet that a browser would refuse must not count: it could show an agent what stays hidden from people.
    fn is_css(self, url: &Url, content_type: Option<&str>) -> bool {
        let essence = content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim();
        essence.is_empty()
            || essence.eq_ignore_ascii_case("text/css")
            || (self.is_quirks && is_same_origin(url, &self.document.url))
    }

    async fn parse(self, url: &Url, content_type: Option<&str>, body: Bytes) -> Option<Arc<Sheet>> {
        let (url, content_type, viewport) = (url.clone(), content_type.map(str::to_owned), self.viewport);
        let parse =
            move || Arc::new(Sheet::parse(&charset::decode_text(&body, content_type.as_deref()).0, &url, viewport));
        self.visit.parts.cpu.run(&self.visit.loading, parse).await.ok()
    }
}
