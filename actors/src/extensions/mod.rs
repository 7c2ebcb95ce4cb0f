//! WebExtensions: the server's half of them.
//!
//! An extension's code runs in workers and is trusted no more than a page's: its background in a worker of its own, and
//! its content scripts in those of pages. Each such worker's Broker has a [`Party`], which answers its calls.

mod actor;
mod api;
mod background;
mod extension;
mod line;
mod page;
mod state;
mod storage;
mod tabs;
mod traffic;

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use extension::Extension;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use gleaner_dom::style::Imposed;
use gleaner_wire::{Call, Role};
pub use line::Post;
use page::Hosted;
pub use tabs::Tab;
use tabs::Tabs;
pub use traffic::{Passage, Ruling};
use url::Url;

use crate::store::Store;
use crate::{Budget, Child, Config, Error, Fetcher, Profile};

/// The answer to a call, or why there is none.
type Answer = BoxFuture<'static, Result<Vec<u8>, String>>;

/// All that are loaded. They serve every tenant.
pub struct Extensions {
    all: Vec<Arc<Extension>>,
    tabs: Tabs,
    /// For what lasts, and for what ends with the process.
    stores: [Store; 2],
}

/// What the operator is told of one.
pub struct Described {
    /// Where it came from.
    pub path: PathBuf,
    /// Its name and version.
    pub title: String,
    /// Whether its background has started, if it has one.
    pub is_running: Option<bool>,
}

/// Whose code a worker runs.
#[derive(Clone)]
pub enum Party {
    Page(Arc<Hosted>),
    Background(Arc<background::Run>),
}

impl Extensions {
    /// Opens them, and gives the children that run their backgrounds. `None` if the operator has named none.
    pub fn load(
        config: &Arc<Config>,
        fetcher: &Fetcher,
        stores: [&Store; 2],
        budget: &Budget,
    ) -> Result<(Option<Arc<Extensions>>, Vec<Child>), Error> {
        let all = extension::open_all(config)?;
        if all.is_empty() {
            return Ok((None, Vec::new()));
        }
        let extensions = Arc::new(Extensions { all, tabs: Tabs::default(), stores: stores.map(Store::clone) });
        let with_code = extensions.all.iter().filter(|it| it.has_background());
        let children = with_code.map(|it| actor::child(&extensions, it, config, fetcher, budget)).collect();
        Ok((Some(extensions), children))
    }

    /// Waits a bounded time for the backgrounds that are starting.
    pub async fn started(&self) {
        join_all(self.all.iter().map(|it| it.background.started())).await;
    }

    pub async fn describe(&self) -> Vec<Described> {
        self.started().await;
        let describe = |it: &Arc<Extension>| Described {
            path: it.package.path.clone(),
            title: format!("{} {}", it.package.manifest.name, it.package.manifest.version),
            is_running: it.has_background().then(|| it.background.current().is_some()),
        };
        self.all.iter().map(describe).collect()
    }

    /// Whether a page needs a worker even if it has no scripts of its own.
    pub async fn need_worker(&self, url: &Url) -> bool {
        self.started().await;
        self.all.iter().any(|it| {
            it.content_scripts(url, None).iter().any(|script| script.code.is_some())
                || it.background.current().is_some_and(|run| run.follows_navigation())
        })
    }

    /// The party of a page that is about to be rendered.
    pub fn host(self: &Arc<Self>, url: &Url, profile: &Profile) -> Party {
        Party::Page(Hosted::new(self, self.tab_of(profile), url))
    }

    /// The sheets for the page at `url`. If it was rendered, there are also those for its frames and those inserted.
    pub fn sheets(&self, url: &Url, party: Option<&Party>) -> Imposed {
        let of = |url: &Url, framer| {
            let scripts = self.all.iter().flat_map(|it| it.content_scripts(url, framer));
            Vec::from_iter(scripts.flat_map(|script| script.sheets.clone()))
        };
        let mut imposed = Imposed { top: of(url, None), framed: Vec::new() };
        if let Some(Party::Page(page)) = party {
            let framed = page.frames().into_iter().filter(|frame| frame.frame_id != 0);
            for sheet in framed.flat_map(|frame| of(&frame.url, Some(url))) {
                imposed.framed.extend((!imposed.framed.iter().any(|it| Arc::ptr_eq(it, &sheet))).then_some(sheet));
            }
            page.add_inserted(&mut imposed);
        }
        imposed
    }

    /// The type and the bytes of an extension's file, for a page that may have it.
    pub async fn file(&self, url: &Url, page: &Url) -> Result<(String, Bytes), String> {
        let owner = self.all.iter().find(|it| url.host_str() == Some(&it.package.id));
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy().into_owned();
        let is_own = page.scheme() == url.scheme() && page.host_str() == url.host_str();
        // An encoded slash can bring back a step upward, out of the folder that is shown.
        let is_shown = |it: &&Arc<Extension>| !path.contains("..") && it.package.manifest.shows(&path, page);
        let owner = owner.filter(|it| is_own || is_shown(it)).ok_or("no extension makes this file accessible")?.clone();
        let content_type = mime_guess::from_path(&path).first_or_text_plain().to_string();
        let body = tokio::task::spawn_blocking(move || owner.package.read(&path)).await;
        Ok((content_type, body.map_err(|error| error.to_string())?.map_err(|error| error.to_string())?))
    }
}

impl Party {
    pub fn role(&self) -> Role {
        match self {
            Party::Page(page) => Role::Host(page.extensions.all.iter().map(|it| it.package.id.clone()).collect()),
            Party::Background(run) => run.extension.role(),
        }
    }

    pub fn extensions(&self) -> &Arc<Extensions> {
        match self {
            Party::Page(page) => &page.extensions,
            Party::Background(run) => &run.extensions,
        }
    }

    /// Whether it may read `url` without that origin's consent.
    pub fn has_access(&self, url: &Url) -> bool {
        matches!(self, Party::Background(run) if run.extension.has_access(url))
    }

    /// What must keep its order is done before this returns. `post` gives the way back to the caller's worker.
    pub fn call(&self, Call { frame, topic, .. }: Call, post: impl FnOnce() -> Post) -> Answer {
        let answer = match self {
            Party::Page(page) => page.call(frame, topic, post),
            Party::Background(run) => run.call(topic, post),
        };
        answer.unwrap_or_else(|refusal| std::future::ready(Err(refusal)).boxed())
    }
}
