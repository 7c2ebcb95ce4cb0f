//! One visitor whose cookies, storage, history and page last from call to call.

mod actor;
mod driving;
mod history;
mod in_chrome;
mod storage;
mod tabs;
mod travel;
mod window;

use std::sync::Arc;

use actor::Loan;
pub(crate) use actor::{Borrower, SessionHandle};
use driving::Driving;
pub use driving::{Effects, Vet};
use history::History;
pub(crate) use history::KeptPages;
pub use tabs::TabSummary;
pub use travel::{Direction, Step};
use url::Url;
pub use window::Sight;
use window::Window;

use crate::{Browser, Call, Code, Content, Error, Opened, Profile, Reservation, Scripts, Tab, Wait};

/// Past this many, secrets that came with single calls start to be forgotten.
const MAX_SECRETS: usize = 1024;

/// A session in the hands of one call. The next call gets it when this drops.
pub struct Session {
    browser: Browser,
    loan: Loan,
    /// What the agent should know of this call.
    pub notes: Vec<&'static str>,
}

struct State {
    id: Arc<str>,
    /// Each tab has a view of it.
    profile: Profile,
    /// There is at least one.
    windows: Vec<Window>,
    current: usize,
    kept: KeptPages,
    driving: Driving,
    secrets: Arc<Vec<String>>,
    /// For storage, and for a current document that has no tab to account for it.
    memory: Option<Reservation>,
}

/// A session at one moment.
#[derive(Clone)]
pub struct Overview {
    /// Its name.
    pub id: Arc<str>,
    /// Who it is.
    pub profile: Profile,
    /// Its document, if it has been anywhere.
    pub current: Option<Opened>,
    /// What no reply about it may show.
    pub secrets: Arc<Vec<String>>,
}

impl Session {
    pub(crate) fn new(browser: Browser, loan: Loan) -> Session {
        Session { browser, loan, notes: Vec::new() }
    }

    /// Its cookies, credentials and storage.
    pub fn profile(&self) -> &Profile {
        &self.state().window().profile
    }

    /// The session as it is now.
    pub fn overview(&mut self) -> Overview {
        self.history_mut().catch_up();
        self.loan.state().overview()
    }

    /// The addresses in its history, and the place of the current one.
    pub fn history(&mut self) -> (Vec<&Url>, Option<usize>) {
        let history = self.history_mut();
        history.catch_up();
        (history.entries().iter().map(|entry| &entry.url).collect(), history.position())
    }

    /// What no reply about it may show.
    pub fn secrets(&self) -> &[String] {
        &self.loan.state().secrets
    }

    /// Adds to [`Session::secrets`].
    pub fn conceal(&mut self, secrets: &[String]) {
        for secret in secrets {
            if !self.secrets().contains(secret) {
                let known = Arc::make_mut(&mut self.loan.state_mut().secrets);
                if known.len() >= MAX_SECRETS {
                    known.remove(MAX_SECRETS / 2);
                }
                known.push(secret.clone());
            }
        }
    }

    /// The current document as it was last seen. No script runs.
    pub fn last_seen(&mut self) -> Result<Opened, Error> {
        let history = self.history_mut();
        history.catch_up();
        history.current().cloned().ok_or_else(|| {
            Error::new(Code::NoCurrentPage, "the session has no page yet", "read a url with this session first")
        })
    }

    /// The current document as it is now, or once `wait` is met.
    pub async fn current(&mut self, scripts: Scripts, wait: Option<Wait>, call: &Call) -> Result<Opened, Error> {
        if let Some(tab) = self.last_seen()?.tab {
            let turn = self.unless_closed(tab.snapshot(&self.browser, scripts, wait, call)).await?;
            self.notes.extend(turn.notes);
        }
        self.last_seen()
    }

    /// The tab of the current page.
    pub fn tab(&mut self) -> Result<Tab, Error> {
        let opened = self.last_seen()?;
        opened.page()?;
        opened.tab.ok_or_else(|| Error::internal("a session's page has no tab"))
    }

    /// Runs `work`, and drops it if the session is closed or evicted.
    pub async fn unless_closed<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        tokio::select! {
            biased;
            error = self.loan.ended() => Err(error),
            output = Box::pin(work) => output,
        }
    }

    fn state(&self) -> &State {
        self.loan.state()
    }

    fn state_mut(&mut self) -> &mut State {
        self.loan.state_mut()
    }

    fn history_mut(&mut self) -> &mut History {
        &mut self.state_mut().window_mut().history
    }

    /// Charges the budget for what the session will hold once it is at `opened`.
    fn make_room(&mut self, opened: &Opened, call: &Call) -> Result<(), Error> {
        let own = if let Content::Bytes { body, .. } = &opened.content { body.len() } else { 0 };
        let memory = self.browser.budget().pin(&call.tenant, own + self.profile().stored_bytes())?;
        self.loan.state_mut().memory = Some(memory);
        Ok(())
    }
}

impl State {
    fn new(id: Arc<str>, profile: Profile, kept: KeptPages) -> State {
        let (windows, driving, secrets) = Default::default();
        let mut state = State { id, profile, windows, current: 0, kept, driving, secrets, memory: None };
        state.windows = vec![state.new_window(None)];
        state
    }

    fn window(&self) -> &Window {
        &self.windows[self.current]
    }

    fn window_mut(&mut self) -> &mut Window {
        &mut self.windows[self.current]
    }

    fn overview(&self) -> Overview {
        let (id, profile, secrets) = (self.id.clone(), self.profile.clone(), self.secrets.clone());
        Overview { id, profile, current: self.window().history.current().cloned(), secrets }
    }
}
