//! A tab during one call.

use std::sync::Arc;

use gleaner_dom::{NodeId, Page};
use gleaner_wire::Errand;
use url::Position;

use super::{Past, Tab, Ticket};
use crate::browser::{Document, Live, Loaded, News, Visit};
use crate::fetcher::{Purpose, Request};
use crate::renderer_pool::Failure;
use crate::tab::{Turn, with_nodes};
use crate::{Code, Error};

const RELOADED: &str = "The tab had been evicted or had crashed, so its page was reloaded. Script state and unsent \
    input are gone; cookies, storage and history remain.";
const LOST: &str = "The page's scripts crashed, hung or ran out of memory, so the tab was closed and the action may \
    have had only part of its effect. The next call reloads the page; cookies, storage and history remain.";

/// A tab that has been taken off the shelf. It goes back when this drops.
pub struct Awake<'a> {
    tab: &'a Tab,
    visit: Visit<'a>,
    /// Taken out while the worker runs, so that a call which is given up ends it: nobody would know its state.
    live: Option<Box<Live>>,
    turn: Turn,
}

impl<'a> Awake<'a> {
    pub(super) fn new(tab: &'a Tab, visit: Visit<'a>) -> Awake<'a> {
        let ticket = tab.0.state.lock().ticket.take();
        Awake { tab, visit, live: ticket.and_then(Ticket::redeem), turn: Turn::at(tab.page()) }
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    /// Runs an errand that names the nodes of the last Page. False if it cost the tab its worker.
    pub async fn perform(&mut self, errand: Errand) -> Result<bool, Error> {
        let errand = with_nodes(errand, |node| self.live_id(node))?;
        self.turn = Turn { notes: std::mem::take(&mut self.turn.notes), ..Turn::at(self.turn.page.clone()) };
        Box::pin(self.run(errand, false)).await?;
        if self.live.is_none() {
            self.turn.notes.push(LOST);
        }
        Ok(self.live.is_some())
    }

    /// Lets the tab rest.
    pub fn finish(mut self) -> Turn {
        let rest = Turn::at(self.turn.page.clone());
        std::mem::replace(&mut self.turn, rest)
    }

    /// Runs an errand that changes nothing, or reloads the page if its worker has gone.
    pub(super) async fn look(&mut self, errand: Errand) -> Result<(), Error> {
        if !self.run(errand, self.is_discarded()).await? {
            self.reload(false).await?;
        }
        Ok(())
    }

    /// Ends with a worker, and with a Page of the tree that it holds.
    pub async fn prepare(&mut self) -> Result<(), Error> {
        if !self.run(Errand::CatchUp { has_page: !self.is_discarded() }, false).await? {
            self.reload(true).await?;
            if self.is_discarded() {
                self.run(Errand::CatchUp { has_page: false }, false).await?;
            }
        }
        let why = self.turn.page.render.as_ref().and_then(|report| report.errors.first());
        let error =
            || Error::new(Code::JsRequired, "the page's scripts cannot be kept running", "use click or submit_form");
        match (&self.live, why) {
            (Some(_), _) => Ok(()),
            (None, Some(why)) => Err(error().with_detail(why)),
            (None, None) => Err(error()),
        }
    }

    /// False if there is no worker, or it failed before it had anything to show.
    async fn run(&mut self, errand: Errand, may_discard: bool) -> Result<bool, Error> {
        let Some(mut live) = self.live.take() else { return Ok(false) };
        let mut rendered = match self.visit.resume(&mut live, errand).await {
            Ok(rendered) => rendered,
            Err(Failure::Busy) => {
                self.live = Some(live);
                return Err(Error::busy("no worker's place was free in time"));
            }
            Err(_) => return Ok(false),
        };
        let (is_spent, document) = (rendered.is_spent, self.document());
        self.turn.appeals = std::mem::take(&mut rendered.appeals);
        self.tab.0.state.lock().dialog = self.turn.appeals.dialog.take();
        let news = self.visit.rebuild(&document, &mut live, rendered, &self.turn.page, may_discard).await?;
        let News { page, navigation, errors, prompts } = news;
        if let Some(page) = page {
            self.show(document, page)?;
        }
        (self.turn.navigation, self.turn.errors, self.turn.prompts) = (navigation, errors, prompts);
        self.live = Some(live).filter(|_| !is_spent);
        Ok(true)
    }

    /// Runs the document's scripts from their start. Where they then ask to go is reported, not followed, since that
    /// may be a POST that has been sent before.
    async fn reload(&mut self, needs_worker: bool) -> Result<(), Error> {
        let has_run = !matches!(self.tab.0.state.lock().past, Past::Unrun(_));
        let document = if has_run { self.fetch_again().await } else { None };
        let document = document.unwrap_or_else(|| self.kept_document());
        let loaded = match needs_worker || has_run {
            true => self.visit.load_in_worker(&document).await?,
            false => self.visit.load(&document).await?,
        };
        let Loaded::Page { mut page, onward, mut live, .. } = loaded else {
            return Err(Error::internal("a tab's document is not HTML"));
        };
        page.pending_navigation = onward.map(|onward| onward.navigation.url);
        let past = Past::of(&page, live.as_deref(), self.visit.scripts);
        self.show(document, *page)?;
        let mut state = self.tab.0.state.lock();
        (state.past, state.dialog) = (past, live.as_mut().and_then(|live| live.dialog.take()));
        state.tenure = live.as_ref().map(|live| Arc::downgrade(&live.tenure)).unwrap_or_default();
        self.live = live;
        self.turn.notes.extend(has_run.then_some(RELOADED));
        Ok(())
    }

    /// The document at the tab's address, if it may be asked for and is still a page.
    async fn fetch_again(&self) -> Option<Document> {
        let Document { referrer, status, .. } = Some(self.document()).filter(|kept| kept.is_repeatable)?;
        let request = Request::new(self.turn.page.source.url.clone(), Purpose::Document, &self.visit.profile);
        let half = self.visit.loading.within(self.visit.loading.remaining() / 2);
        let response = self.visit.fetch_document(request, &half).await.ok()?;
        let document = Document { referrer, ..Document::fetched(response) };
        (document.is_html() && (document.status < 400 || document.status == status)).then_some(document)
    }

    /// The document as it came, with the fragment that the tab has moved to.
    fn kept_document(&self) -> Document {
        let (mut document, now) = (self.document(), &self.turn.page.source.url);
        if document.url[..Position::AfterQuery] == now[..Position::AfterQuery] {
            document.url = now.clone();
        }
        document
    }

    fn document(&self) -> Document {
        self.tab.0.state.lock().document.clone()
    }

    fn show(&mut self, document: Document, page: Page) -> Result<(), Error> {
        let memory = self.visit.parts.budget.pin(&self.visit.call.tenant, document.body.len() + page.bytes())?;
        self.turn.page = Arc::new(page);
        let mut state = self.tab.0.state.lock();
        (state.document, state.page, state._memory) = (document, self.turn.page.clone(), memory);
        Ok(())
    }

    fn is_discarded(&self) -> bool {
        self.turn.page.render.as_ref().is_some_and(|report| report.discarded)
    }

    /// The server adds a few nodes of its own, such as those in `<noscript>`.
    fn live_id(&self, node: NodeId) -> Result<NodeId, Error> {
        let fix = "use click or submit_form with render=false";
        let id = self.turn.page.live_id(node).map(|id| id.node);
        id.ok_or_else(|| Error::bad_input("the element is not there while scripts run", fix))
    }
}

impl Drop for Awake<'_> {
    fn drop(&mut self) {
        if let Some(live) = self.live.take() {
            self.tab.pause(live, &self.visit);
        }
    }
}
