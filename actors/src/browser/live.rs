//! A page whose worker is kept, and the Page that each of its later turns ends in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gleaner_dom::{Page, RenderReport, Source};
use gleaner_wire::{Errand, Navigation, Prompt, Rendered, Resume, StorageArea};

use super::document::Document;
use super::load::{Markup, choose, restore};
use super::sheets::{Gathered, Sheets};
use super::visit::Visit;
use crate::renderer::Broker;
use crate::renderer_pool::{Failure, Tenure};
use crate::{Error, Scripts};

/// Of all that a page has logged and thrown in its life, its Page has this many of the latest.
const KEPT_MESSAGES: usize = 1000;
const KEPT_ERRORS: usize = 20;

/// All that the server holds of a page's running scripts. The worker ends when this drops.
pub struct Live {
    pub tenure: Arc<Tenure>,
    pub(super) broker: Arc<Broker>,
    /// The reply that the page was loaded from.
    pub(super) first: Source,
    /// See [`RenderReport::run`].
    pub(super) run: u64,
    /// The dialog that its first turn ended in, until a tab takes that.
    pub dialog: Option<Prompt>,
    pub(super) sheets: Gathered,
    /// The [`digest`] of the storage that the worker has.
    pub(super) storage: u64,
}

/// What one turn has brought.
#[derive(Default)]
pub struct News {
    /// `None` if the page is as it was.
    pub page: Option<Page>,
    pub navigation: Option<Navigation>,
    pub errors: Vec<String>,
    pub prompts: Vec<Prompt>,
}

impl Visit<'_> {
    /// Runs the page for another turn, and keeps the profile's storage in step with the page's.
    pub async fn resume(&self, live: &mut Live, errand: Errand) -> Result<Box<Rendered>, Failure> {
        let (config, storage) = (&self.parts.config.render, live.broker.storage());
        let known = std::mem::replace(&mut live.storage, digest(&storage));
        let resume = Resume {
            errand,
            storage: (known != live.storage).then_some(storage),
            is_driven: self.scripts == Scripts::Driven,
            is_offline: self.profile.tap().is_some_and(|tap| tap.rules().is_offline),
            time: config.timeout,
        };
        live.broker.begin_turn(config);
        let outcome = self.parts.renderers.resume(&live.tenure, resume, &live.broker, &self.loading).await;
        let mut rendered = outcome.inspect_err(|_| live.storage = known)?;
        if let Some(storage) = rendered.storage.take() {
            live.storage = digest(&storage);
            self.profile.set_storage(live.broker.url(), storage);
        }
        Ok(rendered)
    }

    /// Builds the Page that follows `before`. With `may_discard`, scripts that have wiped out what the HTML held are
    /// still passed over.
    pub async fn rebuild(
        &self,
        document: &Document,
        live: &mut Live,
        mut rendered: Box<Rendered>,
        before: &Page,
        may_discard: bool,
    ) -> Result<News, Error> {
        if rendered.snapshot.is_none() {
            return Ok(News::default());
        }
        let (prompts, has_wait) = (std::mem::take(&mut rendered.prompts), rendered.wait_met.is_some());
        let first = live.first.clone();
        let (mut report, scripted, navigation) = self.compute(move |_| restore(Ok(rendered), first, has_wait)).await?;
        let scripted = scripted.ok_or_else(|| Error::internal("the tab's worker sent a tree that is not one"))?;
        let errors = report.errors.clone();
        (report.run, report.requests) = (live.run, live.broker.log());
        report.budget_hit |= live.broker.is_over_budget();
        if let Some(earlier) = &before.render {
            continue_from(earlier, &mut report);
        }

        let mut sheets = Sheets::new(self, document, &scripted.dom).after(std::mem::take(&mut live.sheets));
        sheets.load_scripted(&scripted).await;
        let styling;
        (styling, live.sheets) = sheets.finish(live.broker.party()).await;

        let document = may_discard.then(|| document.clone());
        let build = move |stop: &dyn Fn() -> bool| match document.and_then(|document| document.decode().ok()) {
            Some(decoded) => choose(Markup::new(decoded, stop), Some(scripted), report, false, &styling, stop).0,
            None => scripted.into_page(report, &styling, stop),
        };
        let mut page = self.compute(build).await?;
        page.pending_navigation = navigation.as_ref().map(|navigation| navigation.url.clone());
        Ok(News { page: Some(page), navigation, errors, prompts })
    }
}

/// A number that no other run of any document has.
pub fn next_run() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

pub(super) fn digest(storage: &StorageArea) -> u64 {
    let mut hasher = DefaultHasher::new();
    storage.hash(&mut hasher);
    hasher.finish()
}

/// Puts the console of earlier turns before this one's, and their errors after.
fn continue_from(earlier: &RenderReport, report: &mut RenderReport) {
    let dropped = (earlier.console.len() + report.console.len()).saturating_sub(KEPT_MESSAGES);
    report.console.splice(..0, earlier.console.iter().skip(dropped).cloned());
    let others: Vec<_> = earlier.errors.iter().filter(|error| !report.errors.contains(error)).cloned().collect();
    report.errors.extend(others);
    report.errors.truncate(KEPT_ERRORS);
}
