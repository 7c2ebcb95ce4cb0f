//! The road from an address to a Page.

mod open;

use std::sync::Arc;

use gleaner_distill::{Kind, sniff};
use gleaner_dom::{Page, charset, parse};
pub use open::{Content, Open, Opened, Scripts, Source, Wait};

use crate::fetcher::{Purpose, Request};
use crate::{Budget, Call, Config, Cpu, Error, Fetcher, Profile, Root};

/// The one handle that the edge holds. The actors stop when its last clone drops.
#[derive(Clone)]
pub struct Browser(Arc<Parts>);

struct Parts {
    root: Root,
    budget: Budget,
    cpu: Cpu,
    fetcher: Fetcher,
}

impl Browser {
    /// Starts the actors on the current tokio runtime. Nothing slow happens until it is needed.
    pub fn start(config: Config) -> Result<Browser, Error> {
        let budget = Budget::new(config.max_memory);
        let (fetcher, fetcher_child) = Fetcher::new(config.fetch, &budget)?;
        let root = Root::start(vec![fetcher_child])?;
        Ok(Browser(Arc::new(Parts { root, budget, cpu: Cpu::default(), fetcher })))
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

    /// Loads a document.
    pub async fn open(&self, open: Open, call: &Call) -> Result<Opened, Error> {
        let (url, status, content_type, body, redirected) = match open.source {
            Source::Local { bytes, content_type, url } => (url, 200, content_type, bytes, false),
            Source::Url(url) => {
                let profile = Profile::new(&url, open.credentials);
                let reply = self.0.fetcher.fetch(Request::new(url, Purpose::Document, &profile), call).await?;
                let content_type = reply.content_type().map(str::to_owned);
                (reply.url, reply.status, content_type, reply.body, reply.redirected)
            }
        };
        let build = move || {
            let content = match sniff(content_type.as_deref(), &body) {
                Kind::Html => {
                    let html: Arc<str> = charset::decode_html(&body, content_type.as_deref()).0.into();
                    let parse::Parsed { dom, is_cut } = parse::document(&html, &|| false);
                    let source = gleaner_dom::Source { url, status, html, is_cut };
                    Content::Page(Arc::new(Page::new(source, dom, &Default::default(), &|| false)))
                }
                kind => Content::Bytes { kind, url, status, body, is_cut: false },
            };
            Opened { content, content_type, redirected }
        };
        self.0.cpu.run(call, build).await
    }
}
