//! A session's document, whose scripts stay live between calls.
//!
//! A visit that keeps its tab navigates, [`Tab::snapshot`] looks, and [`Awake::act`] acts on a node. Nothing in that
//! interface tells that a worker is behind it.

mod awake;
mod shelf;

use std::sync::{Arc, Weak};

pub use awake::Awake;
use gleaner_dom::Page;
use gleaner_dom::charset::{self, Encoding};
pub use gleaner_wire::{Action, Entry, Gesture, Prompt, PromptKind};
use gleaner_wire::{Errand, Navigation};
use parking_lot::Mutex;
pub(crate) use shelf::Shelf;
use shelf::Ticket;

use crate::browser::{Document, Live, Visit};
use crate::renderer_pool::Tenure;
use crate::{Browser, Call, Code, Error, Profile, Reservation, Scripts, Wait};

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

/// What a tab has come to in one call.
pub struct Turn {
    /// The document as it is now.
    pub page: Arc<Page>,
    /// What the caller should be told, such as that the tab was reloaded.
    pub notes: Vec<&'static str>,
    /// The other document that the page asked for. The tab has not gone there.
    pub navigation: Option<Navigation>,
    /// What its scripts threw in this turn.
    pub errors: Vec<String>,
    /// The dialogs that were dismissed in this turn, and the complaints about a form.
    pub prompts: Vec<Prompt>,
}

impl Tab {
    /// The tab in which `visit` has ended.
    pub(crate) fn new(
        visit: &Visit,
        document: Document,
        page: Arc<Page>,
        live: Option<Box<Live>>,
    ) -> Result<Tab, Error> {
        let past = Past::of(&page, live.as_deref(), visit.scripts);
        let _memory = visit.parts.budget.pin(&visit.call.tenant, document.body.len() + page.bytes())?;
        let state = State { document, page, past, tenure: Weak::new(), ticket: None, _memory };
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
        let scripts = browser.scripts_for(scripts, wait.as_ref())?;
        let past = self.0.state.lock().past;
        let would_run = match past {
            _ if wait.is_some() => true,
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

    /// Makes the tab ready to be acted on. It takes a worker if it has none.
    pub async fn wake<'a>(&'a self, browser: &'a Browser, call: &'a Call) -> Result<Awake<'a>, Error> {
        if browser.scripts_for(Scripts::On, None)? != Scripts::On {
            let cause = "this needs scripts, and the server runs with --disable-js";
            return Err(Error::new(Code::JsRequired, cause, "use click or submit_form"));
        }
        let mut awake = Awake::new(self, browser.visit(&self.0.profile, Scripts::On, None, call));
        Box::pin(awake.prepare()).await?;
        Ok(awake)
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

impl Turn {
    fn at(page: Arc<Page>) -> Turn {
        Turn { page, notes: Vec::new(), navigation: None, errors: Vec::new(), prompts: Vec::new() }
    }
}
