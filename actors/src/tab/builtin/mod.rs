//! A document whose scripts stay live in a worker between calls.

mod awake;
mod shelf;

use std::sync::{Arc, Weak};

pub use awake::Awake;
use gleaner_dom::Page;
use gleaner_dom::charset::{self, Encoding};
use gleaner_wire::{Errand, Prompt};
use parking_lot::Mutex;
pub use shelf::Shelf;
use shelf::Ticket;

use super::Turn;
use crate::browser::{Document, Live, Visit};
use crate::renderer_pool::Tenure;
use crate::{Browser, Call, Error, Profile, Reservation, Scripts, Wait};

/// One document of a session. Its worker, if it has one, ends when the last clone drops.
///
/// It serves one call at a time, which its session sees to.
#[derive(Clone)]
pub struct Tab(Arc<Shared>);

struct Shared {
    profile: Profile,
    state: Mutex<State>,
}

struct State {
    /// Kept so that the page can be rendered again without asking for it again.
    document: Document,
    page: Arc<Page>,
    past: Past,
    /// Its worker, whether that is paused or in use.
    tenure: Weak<Tenure>,
    ticket: Option<Ticket>,
    /// What the worker waits for an answer to.
    dialog: Option<Prompt>,
    _memory: Reservation,
}

/// What has become of a document's scripts so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Past {
    /// They have not run, by this choice or because there are none.
    Unrun(Scripts),
    /// They were left in a worker, which may have gone since.
    Kept,
    /// They ended their worker, and most likely would again.
    Failed,
}

impl Tab {
    /// The tab in which `visit` has ended.
    pub(crate) fn new(
        visit: &Visit,
        document: Document,
        page: Arc<Page>,
        mut live: Option<Box<Live>>,
    ) -> Result<Tab, Error> {
        let past = Past::of(&page, live.as_deref(), visit.scripts);
        let _memory = visit.parts.budget.pin(&visit.call.tenant, document.body.len() + page.bytes())?;
        let dialog = live.as_mut().and_then(|live| live.dialog.take());
        let state = State { document, page, past, tenure: Weak::new(), ticket: None, dialog, _memory };
        let tab = Tab(Arc::new(Shared { profile: visit.profile.clone(), state: Mutex::new(state) }));
        if let Some(live) = live {
            tab.pause(live, visit);
        }
        Ok(tab)
    }

    /// The document as it was last seen.
    pub fn page(&self) -> Arc<Page> {
        self.0.state.lock().page.clone()
    }

    /// Whether a worker holds its scripts' state.
    pub fn is_live(&self) -> bool {
        self.0.state.lock().tenure.upgrade().is_some_and(|tenure| tenure.is_alive())
    }

    pub fn dialog(&self) -> Option<Prompt> {
        let dialog = self.0.state.lock().dialog.clone();
        dialog.filter(|_| self.is_live())
    }

    /// Whether it has no script that runs on load, so that waking it changes nothing.
    pub fn is_static(&self) -> bool {
        self.0.state.lock().past == Past::Unrun(Scripts::On)
    }

    /// Whether its scripts have run and were left running, even if their worker has gone since.
    pub fn has_kept_scripts(&self) -> bool {
        self.0.state.lock().past == Past::Kept
    }

    /// Whether its document came by GET, and so may be asked for again.
    pub fn is_repeatable(&self) -> bool {
        self.0.state.lock().document.is_repeatable
    }

    /// The encoding of its document, in which forms and queries are sent. Finding it reads the document through.
    pub fn encoding(&self) -> &'static Encoding {
        let document = self.0.state.lock().document.clone();
        charset::decode_html(&document.body, document.content_type.as_deref()).1
    }

    /// Gives up the worker. The document stays.
    pub fn close(&self) {
        self.0.state.lock().ticket = None;
    }

    /// The document as it is now, or once `wait` is met.
    pub async fn snapshot(
        &self,
        browser: &Browser,
        scripts: Scripts,
        wait: Option<Wait>,
        call: &Call,
    ) -> Result<Turn, Error> {
        let past = self.0.state.lock().past;
        let would_run = match past {
            _ if wait.is_some() || scripts == Scripts::Driven => true,
            _ if matches!(scripts, Scripts::Declined | Scripts::Off) => false,
            Past::Unrun(chosen) => chosen != Scripts::On && chosen != scripts,
            Past::Kept => true,
            Past::Failed => false,
        };
        if !would_run {
            return Ok(Turn::at(self.page()));
        }
        let mut awake = Awake::new(self, browser.visit(&self.0.profile, scripts, wait.clone(), call));
        let has_page = self.page().render.as_ref().is_some_and(|report| report.wait_met.is_none());
        Box::pin(awake.look(wait.map_or(Errand::CatchUp { has_page }, Errand::Wait))).await?;
        Ok(awake.finish())
    }

    /// Takes the tab off the shelf, as it is.
    pub fn take_up<'a>(&'a self, browser: &'a Browser, scripts: Scripts, call: &'a Call) -> Awake<'a> {
        Awake::new(self, browser.visit(&self.0.profile, scripts, None, call))
    }

    fn pause(&self, live: Box<Live>, visit: &Visit) {
        let tenure = Arc::downgrade(&live.tenure);
        let ticket = visit.parts.tabs.put(live, &visit.call.tenant);
        let mut state = self.0.state.lock();
        (state.tenure, state.ticket) = (tenure, ticket);
    }
}

impl Past {
    fn of(page: &Page, live: Option<&Live>, scripts: Scripts) -> Past {
        match (live, &page.render) {
            (Some(_), _) => Past::Kept,
            (None, Some(_)) => Past::Failed,
            (None, None) => Past::Unrun(scripts),
        }
    }
}
