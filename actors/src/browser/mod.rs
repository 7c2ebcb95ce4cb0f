//! The road from an address to a Page.
//!
//! A [`Visit`] fetches a document and follows it where it sends the reader. For each document, `load` parses it, has
//! its scripts run if it has any, gathers its sheets and builds the Page.

mod archive;
mod document;
mod download;
mod in_chrome;
mod live;
mod load;
mod open;
mod pages;
mod search;
mod sheets;
mod site;
mod styling;
mod survey;
mod visit;
mod wipe;

use std::sync::Arc;

pub use archive::Capture;
use bytes::Bytes;
pub(crate) use document::Document;
use gleaner_dom::select::Selector;
pub(crate) use live::{Live, News, next_run};
pub(crate) use load::Loaded;
pub use open::{Content, Download, Open, Opened, Scripts, Source, Wait};
use pages::Pages;
pub use search::SearchService;
use sheets::SheetCache;
use site::SiteFiles;
pub use site::{LlmsTxt, RobotsTxt};
pub(crate) use styling::Styling;
pub(crate) use survey::{has_scripts, is_shell, needs_scripts};
use url::Url;
pub(crate) use visit::{Visit, first_request, onward_request};

use crate::chrome::Chrome;
use crate::cluster::Cluster;
use crate::crawls::{Crawls, Node, Passing};
use crate::extensions::{Described, Extensions};
use crate::filter_lists::Lists;
use crate::pdf::{Pdf, Pdfs};
use crate::renderer_pool::RendererPool;
use crate::routes::{Approvals, Routes};
use crate::sessions::Sessions;
use crate::store::{Earlier, Place, Store};
use crate::tab::Shelf;
use crate::{Budget, Cache, Call, Code, Config, Cpu, Error, Fetcher, Profile, Root, Tally, Tenant, state_dir};

/// The one handle that the edge holds. The actors stop when its last clone drops.
#[derive(Clone)]
pub struct Browser(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub config: Arc<Config>,
    root: Root,
    pub budget: Budget,
    pub cpu: Cpu,
    pub fetcher: Fetcher,
    renderers: RendererPool,
    pub tabs: Shelf,
    pub chrome: Chrome,
    pub sessions: Sessions,
    pub crawls: Crawls,
    pub cluster: Option<Cluster>,
    pub node: Node,
    pub routes: Routes,
    pub approvals: Approvals,
    pub store: Store,
    /// For crawls that need not last.
    pub scratch: Store,
    /// By a job's tenant and name.
    pub job_failures: Cache<(Tenant, String), Error>,
    /// Copies of some thirty jobs in NATS, by their ids, in which to search.
    pub indexes: Cache<String, Arc<Passing>>,
    pages: Pages,
    pdfs: Pdfs,
    sheets: SheetCache,
    site_files: SiteFiles,
}

impl Browser {
    /// Starts the actors on the current tokio runtime. Nothing slow happens until it is needed.
    pub fn start(config: Config) -> Result<Browser, Error> {
        let (budget, config) = (Budget::shared(config.max_memory, config.tenants), Arc::new(config));
        let (store, store_child) = Store::new(Place::Folder(state_dir::find(config.sessions.state_dir.as_deref())));
        let (routes, routes_child) = Routes::new(&store, &budget);
        let (mut fetcher, fetcher_child) = Fetcher::new(config.fetch.clone(), &budget)?;
        fetcher.witness = config.notes_writes.then(|| routes.clone());
        let (renderers, pool_child) = RendererPool::new(&config, &budget);
        let (sessions, sessions_child) = Sessions::new(&config, &budget)?;
        let ((scratch, scratch_child), (crawls, crawls_child)) =
            (Store::new(Place::Scratch), Crawls::new(config.tenants));
        // An extension's own requests pass no filter.
        let unscreened = fetcher.clone();
        fetcher.lists = Lists::load(&config.addons.filter_lists)?;
        let (extensions, backgrounds) = Extensions::load(&config, &unscreened, [&store, &scratch], &budget)?;
        fetcher.extensions = extensions;
        let (chrome, chrome_child) = Chrome::new(&config, &fetcher);
        let children = [
            fetcher_child,
            pool_child,
            sessions_child,
            crawls_child,
            store_child,
            scratch_child,
            chrome_child,
            routes_child,
        ];
        let root = Root::start(children.into_iter().chain(backgrounds).collect())?;
        let job_failures = Cache::new("job_failures", &budget, 1 << 20);
        let (pages, sheets) = (Pages::new(&budget), SheetCache::new(&budget));
        let (cpu, tabs) = (Cpu::default(), Shelf::new(&budget, config.render.max_live));
        let (pdfs, site_files) = (Pdfs::new(&config.render, &budget), SiteFiles::new(&budget));
        Ok(Browser(Arc::new(Parts {
            cluster: Cluster::new(&config),
            node: Node::default(),
            approvals: Approvals::new(&config, &budget),
            routes,
            indexes: Cache::new("job_index", &budget, 8 << 10),
            config,
            root,
            budget,
            cpu,
            fetcher,
            renderers,
            tabs,
            chrome,
            sessions,
            crawls,
            store,
            scratch,
            job_failures,
            pages,
            pdfs,
            sheets,
            site_files,
        })))
    }

    /// Saves the crawls that are running, and stops the actors and their workers.
    pub async fn shutdown(&self) {
        self.0.node.leave();
        self.0.crawls.halt_all().await;
        let _ = self.0.routes.flush(&Call::new(std::time::Duration::from_secs(2))).await;
        self.0.root.shutdown().await;
    }

    /// What became of each filter list's lines.
    pub async fn filter_lists(&self) -> Vec<Tally> {
        self.0.fetcher.lists.tallies().await.map(|tallies| tallies.to_vec()).unwrap_or_default()
    }

    /// The extensions, once they have had their time to start.
    pub async fn extensions(&self) -> Vec<Described> {
        let Some(extensions) = &self.0.fetcher.extensions else { return Vec::new() };
        extensions.describe().await
    }

    /// The proxy that a request for `url` would go through, unless its session has picked one.
    pub fn proxy_for(&self, url: &Url) -> Option<Url> {
        self.0.fetcher.proxy_for(url).cloned()
    }

    /// The pool for heavy work.
    pub fn cpu(&self) -> &Cpu {
        &self.0.cpu
    }

    /// The server's memory budget.
    pub fn budget(&self) -> &Budget {
        &self.0.budget
    }

    /// Loads a document. It ends a little before the call's deadline, with what there is by then.
    pub async fn open(&self, open: Open, call: &Call) -> Result<Opened, Error> {
        self.open_as(None, open, call).await
    }

    /// The text of a PDF, from a worker or the cache. It needs no scripts, so `--disable-js` has no say.
    pub async fn pdf(&self, file: Bytes, call: &Call) -> Result<Arc<Pdf>, Error> {
        Box::pin(self.0.pdfs.read(file, &self.0.cpu, call)).await
    }

    /// Loads a document with the cookies, credentials and proxy of `visitor`, whose session stays where it is.
    pub async fn open_as(&self, visitor: Option<&Profile>, mut open: Open, call: &Call) -> Result<Opened, Error> {
        open.scripts = self.scripts_for(open.scripts, open.wait.as_ref())?;
        // The future is large, and callers move theirs about.
        Box::pin(Visit::open(&self.0, visitor, open, call)).await
    }

    /// Keeps `now` as the tenant's last reading under `key`. Gives the one with the fingerprint `since`, or without that
    /// the last before.
    pub async fn swap_reading(
        &self,
        key: [u8; 32],
        since: Option<String>,
        now: Earlier,
        call: &Call,
    ) -> Result<Option<Earlier>, Error> {
        self.0.store.swap_reading(key, since, now, call).await
    }

    /// A session's visit, which ends in a tab.
    pub(crate) fn visit<'a>(
        &'a self,
        profile: &Profile,
        scripts: Scripts,
        wait: Option<Wait>,
        call: &'a Call,
    ) -> Visit<'a> {
        Visit::new(&self.0, profile.clone(), scripts, wait, true, call)
    }

    pub(crate) fn scripts_for(&self, scripts: Scripts, wait: Option<&Wait>) -> Result<Scripts, Error> {
        if let Some(selector) = wait.and_then(|wait| wait.selector.as_ref()) {
            Selector::parse(selector).map_err(|error| {
                Error::bad_input(
                    format!("wait_for is not valid CSS: {error}"),
                    "pass a selector such as \"#results li\"",
                )
            })?;
        }
        match (self.0.config.render.disable_js, wait) {
            (true, Some(_)) => Err(Error::new(
                Code::JsRequired,
                "waiting needs scripts, and the server runs with --disable-js",
                "read without wait_for and wait_text",
            )),
            (true, None) if scripts != Scripts::Declined => Ok(Scripts::Off),
            _ if scripts == Scripts::Chrome && !self.0.config.chrome.is_configured => {
                Err(Error::needs_chrome("this tier"))
            }
            (false, Some(_)) if scripts != Scripts::Chrome => Ok(Scripts::On),
            _ => Ok(scripts),
        }
    }
}
