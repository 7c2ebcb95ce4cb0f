//! The road from an address to a Page.
//!
//! A [`Visit`] fetches a document and follows it where it sends the reader. For each document, `load` parses it, has
//! its scripts run if it has any, gathers its sheets and builds the Page.

mod document;
mod load;
mod open;
mod pages;
mod sheets;
mod survey;
mod visit;
mod wipe;

use std::sync::Arc;

use gleaner_dom::select::Selector;
pub use open::{Content, Open, Opened, Scripts, Source, Wait};
use pages::Pages;
use sheets::SheetCache;
use visit::Visit;

use crate::renderer_pool::RendererPool;
use crate::{Budget, Call, Code, Config, Cpu, Error, Fetcher, Root};

/// The one handle that the edge holds. The actors stop when its last clone drops.
#[derive(Clone)]
pub struct Browser(Arc<Parts>);

struct Parts {
    config: Arc<Config>,
    root: Root,
    budget: Budget,
    cpu: Cpu,
    fetcher: Fetcher,
    renderers: RendererPool,
    pages: Pages,
    sheets: SheetCache,
}

impl Browser {
    /// Starts the actors on the current tokio runtime. Nothing slow happens until it is needed.
    pub fn start(config: Config) -> Result<Browser, Error> {
        let (budget, config) = (Budget::new(config.max_memory), Arc::new(config));
        let (fetcher, fetcher_child) = Fetcher::new(config.fetch.clone(), &budget)?;
        let (renderers, pool_child) = RendererPool::new(&config, &budget);
        let root = Root::start(vec![fetcher_child, pool_child])?;
        let (pages, sheets) = (Pages::new(&budget), SheetCache::new(&budget));
        Ok(Browser(Arc::new(Parts { config, root, budget, cpu: Cpu::default(), fetcher, renderers, pages, sheets })))
    }

    /// Stops the actors and their workers.
    pub async fn shutdown(&self) {
        self.0.root.shutdown().await;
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
    pub async fn open(&self, mut open: Open, call: &Call) -> Result<Opened, Error> {
        open.scripts = self.scripts_for(&open)?;
        // The future is large, and callers move theirs about.
        Box::pin(Visit::open(&self.0, open, call)).await
    }

    fn scripts_for(&self, open: &Open) -> Result<Scripts, Error> {
        if let Some(selector) = open.wait.as_ref().and_then(|wait| wait.selector.as_ref()) {
            Selector::parse(selector).map_err(|error| {
                Error::bad_input(
                    format!("wait_for is not valid CSS: {error}"),
                    "pass a selector such as \"#results li\"",
                )
            })?;
        }
        match (self.0.config.render.disable_js, &open.wait) {
            (true, Some(_)) => Err(Error::new(
                Code::JsRequired,
                "waiting needs scripts, and the server runs with --disable-js",
                "read without wait_for and wait_text",
            )),
            (true, None) if open.scripts != Scripts::Declined => Ok(Scripts::Off),
            (false, Some(_)) => Ok(Scripts::On),
            _ => Ok(open.scripts),
        }
    }
}
