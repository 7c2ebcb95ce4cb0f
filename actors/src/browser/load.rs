//! From one document to its Page.

use std::collections::HashSet;
use std::pin::{Pin, pin};
use std::sync::Arc;

use futures_util::future::{MaybeDone, maybe_done};
use gleaner_dom::parse::{self, Parsed};
use gleaner_dom::snapshot::Snapshot;
use gleaner_dom::style::linked_urls;
use gleaner_dom::{Dom, Page, RenderReport, Source};
use gleaner_policy::input::strip_userinfo;
use gleaner_policy::refresh::Refresh;
use gleaner_policy::site::Site;
use gleaner_wire::{Navigation, Rendered};
use url::Url;

use super::document::{Decoded, Document};
use super::live::{self, Live};
use super::sheets::Sheets;
use super::styling::Styling;
use super::survey::{self, Survey};
use super::visit::Visit;
use super::{Content, Scripts, wipe};
use crate::renderer::{Binding, Broker, Job};
use crate::renderer_pool::{Failure, Tenure};
use crate::{Error, Reservation};

/// What a document turned out to be.
pub enum Loaded {
    Page {
        page: Box<Page>,
        onward: Option<Onward>,
        /// Whether a second try could hardly do better.
        is_final: bool,
        /// Its running scripts, if the visit keeps its tab.
        live: Option<Box<Live>>,
    },
    Other(Box<Content>),
}

/// Where a page sends its reader.
pub struct Onward {
    pub navigation: Navigation,
    /// Whether a script asks, and not a refresh.
    pub is_scripted: bool,
}

/// The document as its HTML has it.
pub struct Markup {
    decoded: Decoded,
    dom: Dom,
    survey: Survey,
}

/// What came of running a page's scripts.
struct Run {
    outcome: Result<Box<Rendered>, Failure>,
    broker: Arc<Broker>,
    tenure: Option<Tenure>,
}

/// The document as its scripts left it.
pub struct Scripted {
    pub source: Source,
    pub dom: Dom,
    pub sheets: Vec<Url>,
    /// The same sheets as they resolved before the page changed its address.
    pub sheets_at_first: Vec<Url>,
    refresh: Option<String>,
}

impl Visit<'_> {
    pub async fn load(&self, document: &Document) -> Result<Loaded, Error> {
        match self.scripts {
            Scripts::Chrome => Box::pin(self.load_in_chrome(document)).await,
            Scripts::Auto if self.parts.config.chrome.is_configured => Box::pin(self.load_or_escalate(document)).await,
            _ => self.load_here(document).await,
        }
    }

    /// With our own engine.
    pub(super) async fn load_here(&self, document: &Document) -> Result<Loaded, Error> {
        if let Some(extensions) = &self.parts.fetcher.extensions
            && !matches!(self.scripts, Scripts::Declined | Scripts::Off)
            && self.loading.run(Box::pin(extensions.need_worker(&document.url))).await.unwrap_or(false)
        {
            return self.load_in_worker(document).await;
        }
        let may_start_early =
            matches!(self.scripts, Scripts::On | Scripts::Driven) && !self.parts.config.render.no_network;
        if may_start_early && survey::may_have_scripts(&document.body) {
            return Box::pin(self.load_while_rendering(document)).await;
        }
        self.parse_and_load(document, |markup| self.needs_render(markup)).await
    }

    /// As [`Visit::load`], with a worker even if no script runs on load.
    pub async fn load_in_worker(&self, document: &Document) -> Result<Loaded, Error> {
        self.parse_and_load(document, |_| true).await
    }

    async fn parse_and_load(
        &self,
        document: &Document,
        needs_render: impl Fn(&Markup) -> bool,
    ) -> Result<Loaded, Error> {
        let own = document.clone();
        let markup = match self.compute(move |stop| own.decode().map(|decoded| Markup::new(decoded, stop))).await? {
            Ok(markup) => markup,
            Err(content) => return Ok(Loaded::Other(content)),
        };
        if !needs_render(&markup) {
            return self.load_static(document, markup).await;
        }
        let only_scripts = self.parts.config.render.no_network.then(|| markup.survey.script_urls.clone());
        let mut run = Box::pin(maybe_done(self.render(document, markup.decoded.clone(), only_scripts)));
        Box::pin(self.load_rendered(document, markup, run.as_mut())).await
    }

    /// The worker parses the HTML for itself, so it need not wait for the server's parse.
    async fn load_while_rendering(&self, document: &Document) -> Result<Loaded, Error> {
        let own = document.clone();
        let decoded = match self.compute(move |_| own.decode()).await? {
            Ok(decoded) => decoded,
            Err(content) => return Ok(Loaded::Other(content)),
        };
        let mut run = pin!(maybe_done(self.render(document, decoded.clone(), None)));
        let markup = while_polling(run.as_mut(), self.compute(|stop| Markup::new(decoded, stop))).await?;
        if self.needs_render(&markup) {
            return self.load_rendered(document, markup, run).await;
        }
        run.set(MaybeDone::Gone);
        self.load_static(document, markup).await
    }

    fn needs_render(&self, markup: &Markup) -> bool {
        match self.scripts {
            Scripts::Declined | Scripts::Off => false,
            Scripts::Auto => markup.survey.has_scripts && survey::is_shell(&markup.dom),
            Scripts::On | Scripts::Chrome => markup.survey.has_scripts || self.wait.is_some(),
            Scripts::Driven => true,
        }
    }

    async fn load_static(&self, document: &Document, markup: Markup) -> Result<Loaded, Error> {
        let _memory = self.reserve_for(&markup)?;
        let mut sheets = Sheets::new(self, document, &markup.dom);
        if self.scripts != Scripts::Declined {
            sheets.load(&markup.survey.sheets).await;
        }
        let ((styling, _), header) = (sheets.finish(None).await, document.refresh.clone());
        let build = move |stop: &dyn Fn() -> bool| {
            let page = Box::new(styling.page(markup.decoded.source, markup.dom, stop));
            Loaded::Page { onward: refresh(&page, header, markup.survey.refresh), page, is_final: true, live: None }
        };
        self.compute(build).await
    }

    async fn load_rendered(
        &self,
        document: &Document,
        markup: Markup,
        mut run: Pin<&mut MaybeDone<impl Future<Output = Run>>>,
    ) -> Result<Loaded, Error> {
        let _memory = self.reserve_for(&markup)?;
        let mut sheets = Sheets::new(self, document, &markup.dom);
        tokio::join!(run.as_mut(), sheets.load(&markup.survey.sheets));
        let Run { mut outcome, broker, tenure } = run.take_output().expect("the join has finished it");
        let dialog = outcome.as_mut().ok().and_then(|rendered| rendered.appeals.dialog.take());

        let (first, has_wait) = (markup.decoded.source.clone(), self.wait.is_some());
        let (mut report, scripted, navigation) = self.compute(move |_| restore(outcome, first, has_wait)).await?;
        report.run = live::next_run();
        report.requests = if tenure.is_some() { broker.log() } else { broker.take_log() };
        report.budget_hit |= broker.is_over_budget();
        if let Some(scripted) = &scripted {
            sheets.load_scripted(scripted).await;
        }

        let is_final = scripted.is_some() && report.net_pending == 0 && report.wait_met != Some(false);
        let ((styling, gathered), header) = (sheets.finish(broker.party()).await, document.refresh.clone());
        let tenure = tenure.filter(|_| scripted.is_some()).map(Arc::new);
        let is_driven = self.scripts == Scripts::Driven;
        let build = move |stop: &dyn Fn() -> bool| {
            let (first, run) = (markup.decoded.source.clone(), report.run);
            let (page, meta) = match scripted {
                // What is driven must be what is shown.
                Some(mut scripted) if is_driven => {
                    let meta = scripted.refresh.take();
                    (scripted.into_page(report, &styling, stop), meta)
                }
                scripted => choose(markup, scripted, report, navigation.is_some(), &styling, stop),
            };
            let live = tenure.map(|tenure| {
                Box::new(Live {
                    tenure,
                    storage: live::digest(&broker.storage()),
                    broker,
                    first,
                    run,
                    dialog,
                    sheets: gathered,
                })
            });
            let onward = navigation.map(|navigation| Onward { navigation, is_scripted: true });
            Loaded::Page {
                onward: onward.or_else(|| refresh(&page, header, meta)),
                page: Box::new(page),
                is_final,
                live,
            }
        };
        self.compute(build).await
    }

    async fn render(&self, document: &Document, decoded: Decoded, only_scripts: Option<HashSet<Url>>) -> Run {
        let (parts, url) = (self.parts, &document.url);
        let broker = Broker::new(url.clone(), &self.profile, &parts.fetcher, &parts.config.render, &self.loading);
        let broker = if self.keeps_tab { broker.outliving_its_call() } else { broker };
        let broker = broker.with_party(parts.fetcher.extensions.as_ref().map(|it| it.host(url, &self.profile)));
        let is_shared = (self.profile.is_anonymous() || self.keeps_tab) && !document.is_local;
        let job = Job {
            binding: is_shared.then(|| Binding { tenant: self.call.tenant.clone(), site: Site::of(url) }),
            broker: Arc::new(broker.with_folder(document.folder.clone()).with_only_scripts(only_scripts)),
            html: decoded.source.html,
            encoding: decoded.encoding,
            referrer: document.referrer.clone(),
            policies: document.policies.clone(),
            wait: self.wait.clone(),
            stays_live: self.keeps_tab,
            is_driven: self.scripts == Scripts::Driven,
        };
        let (mut outcome, tenure) = match parts.renderers.render(&job, &self.loading).await {
            Ok((rendered, tenure)) => (Ok(rendered), tenure),
            Err(failure) => (Err(failure), None),
        };
        if let Some(storage) = outcome.as_mut().ok().and_then(|rendered| rendered.storage.take()) {
            self.profile.set_storage(url, storage);
        }
        Run { outcome, broker: job.broker, tenure }
    }

    /// A tree may wait a long time for its sheets or its worker, and many calls may wait at once.
    fn reserve_for(&self, markup: &Markup) -> Result<Reservation, Error> {
        self.parts.budget.hold(&self.call.tenant, markup.decoded.source.html.len() + markup.dom.bytes())
    }

    /// Runs `job` on the CPU pool, with a function that tells it when to stop.
    pub async fn compute<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let building = self.building.clone();
        self.parts.cpu.run(self.call, move || job(&|| building.check().is_err())).await
    }
}

impl Scripted {
    pub fn into_page(self, report: RenderReport, styling: &Styling, should_stop: &dyn Fn() -> bool) -> Page {
        let mut page = styling.page(self.source, self.dom, should_stop);
        page.render = Some(report);
        page
    }
}

impl Markup {
    pub fn new(mut decoded: Decoded, should_stop: &dyn Fn() -> bool) -> Markup {
        let Parsed { dom, is_cut } = parse::document(&decoded.source.html, should_stop);
        decoded.source.is_cut |= is_cut;
        Markup { survey: Survey::of(&dom, &decoded.source.url), decoded, dom }
    }
}

/// Awaits `main`, and meanwhile lets `side` make what progress it can.
async fn while_polling<T>(side: impl Future<Output = ()>, main: impl Future<Output = T>) -> T {
    let mut main = pin!(main);
    tokio::select! {
        biased;
        output = &mut main => output,
        () = side => main.await,
    }
}

/// Takes a worker's result apart. Without a tree, the report says why.
pub fn restore(
    outcome: Result<Box<Rendered>, Failure>,
    first: Source,
    has_wait: bool,
) -> (RenderReport, Option<Scripted>, Option<Navigation>) {
    let lost = |failure: Failure| RenderReport {
        errors: vec![failure.to_string()],
        wait_met: has_wait.then_some(false),
        budget_hit: matches!(failure, Failure::Busy | Failure::Overdue),
        ..RenderReport::default()
    };
    let Rendered { snapshot, url, navigation, console, errors, framework, wait_met, budget_hit, net_pending, .. } =
        match outcome {
            Ok(rendered) => *rendered,
            Err(failure) => return (lost(failure), None, None),
        };
    let Some(Ok(restored)) = snapshot.map(Snapshot::restore) else { return (lost(Failure::Crashed), None, None) };
    let (dom, live_ids, wait_met) = (restored.dom, restored.live_ids, has_wait.then_some(wait_met == Some(true)));
    let report =
        RenderReport { console, errors, framework, wait_met, budget_hit, net_pending, live_ids, ..Default::default() };

    let Survey { sheets, refresh, .. } = Survey::of(&dom, &url);
    let sheets_at_first = if url == first.url { Vec::new() } else { linked_urls(&dom, &dom.base_url(&first.url)) };
    (report, Some(Scripted { source: Source { url, ..first }, dom, sheets, sheets_at_first, refresh }), navigation)
}

/// The scripts' page, unless they wiped out what the HTML held. With it comes its `<meta>` refresh.
pub fn choose(
    markup: Markup,
    scripted: Option<Scripted>,
    mut report: RenderReport,
    is_leaving: bool,
    styling: &Styling,
    should_stop: &dyn Fn() -> bool,
) -> (Page, Option<String>) {
    let Markup { decoded, dom, survey } = markup;
    let scripted = scripted.map(|own| (styling.page(own.source, own.dom, should_stop), own.refresh));
    let verdict = scripted.as_ref().map(|(page, _)| wipe::Remains::of(page, &report, is_leaving));
    let is_suspect = verdict.as_ref().is_none_or(|remains| remains.may_be_wiped_from(&dom));
    let plain = is_suspect.then(|| styling.page(decoded.source, dom, should_stop));
    let plain = plain.filter(|plain| verdict.is_none_or(|remains| remains.is_wiped_from(plain)));
    if plain.is_some() {
        (report.discarded, report.live_ids) = (true, Vec::new());
    }
    let (mut page, refresh) = plain.map(|page| (page, survey.refresh)).or(scripted).expect("one of the two was built");
    page.render = Some(report);
    (page, refresh)
}

/// The refresh that a reader would sit through: a prompt one, or a short one on a page with nothing to read.
fn refresh(page: &Page, header: Option<String>, meta: Option<String>) -> Option<Onward> {
    let (url, base_url) = (&page.source.url, page.base_url());
    let refresh = header.and_then(|value| Refresh::parse(&value, url)).or_else(|| Refresh::parse(&meta?, base_url))?;
    let is_due = refresh.seconds <= 1 || (refresh.seconds <= 10 && !wipe::has_substance(page));
    let mut target = refresh.url.unwrap_or_else(|| url.clone());
    strip_userinfo(&mut target);
    (is_due && target.scheme() != "javascript")
        .then_some(Onward { navigation: Navigation { url: target, post: None }, is_scripted: false })
}
