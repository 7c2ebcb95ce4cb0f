//! A session in the hands of one call of a `browser_*` tool, or of a batch of them.

use std::sync::Arc;

use gleaner_actors::{Call, Code, Effects, Errand, Error, Function, IfMissing, Navigation, Session, Setup};
use gleaner_distill::safety;
use gleaner_dom::{NodeId, Page};

use super::OWN_SESSION;
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::session::{guard, secrets_of};
use crate::tools::target::{Found, loading};

const RESTARTED: &str = "The session had expired, so this is a new one. Its tabs, cookies and storage are gone.";
/// A shorter password is in too many words to be masked wherever it stands.
pub const SHORTEST_MASKED: usize = 4;

pub struct Driver<'a> {
    pub session: Session,
    pub id: String,
    pub server: &'a Server,
    pub call: &'a Call,
    /// The part of the call that the page may take.
    pub loading: Call,
    /// What has happened and has not been told.
    pub effects: Effects,
    /// Set for a step of a batch whose reply nobody will see.
    pub is_quiet: bool,
    /// The run of the last document that such a step has passed over.
    pub passed_run: Option<u64>,
    /// Whether the Page has just been taken, so that looking again would find nothing new.
    is_fresh: bool,
}

impl<'a> Driver<'a> {
    pub async fn enter(id: String, server: &'a Server, call: &'a Call) -> Result<Driver<'a>, Error> {
        let browser = &server.browser;
        let mut session = match browser.session(&id, IfMissing::Start, call).await {
            // An agent that names no session does not know of them, and could not start it again.
            Err(error) if error.code() == Code::SessionExpired && id.split('-').next() == Some(OWN_SESSION) => {
                let started = browser.start_session(&id, browser.visitor(Setup::default(), call).await?, call).await?;
                let mut session = started.ok_or(error)?;
                session.notes.push(RESTARTED);
                session
            }
            entered => entered?,
        };
        session.begin_driving(call);
        Ok(Driver {
            session,
            id,
            server,
            call,
            loading: loading(call),
            effects: Effects::default(),
            is_quiet: false,
            passed_run: None,
            is_fresh: false,
        })
    }

    /// Adds the session's notes to a step's reply, and takes the secrets out.
    pub fn finish(&mut self, outcome: Result<Reply, Error>) -> Result<Reply, Error> {
        let (secrets, mut notes) = (secrets_of(&self.session), std::mem::take(&mut self.session.notes));
        notes.dedup();
        let mut reply = outcome.map_err(|error| {
            let fix = [&[error.fix()], &notes[..]].concat().join(". ");
            secrets.mask_error(error.with_fix(fix))
        })?;
        secrets.mask_reply(&mut reply);
        reply.notes.extend(notes.into_iter().map(str::to_owned));
        Ok(reply)
    }

    /// Brings the tab's Page up to date, unless it is.
    pub async fn catch_up(&mut self) -> Result<(), Error> {
        if !self.is_fresh || self.session.dialog().is_some() {
            let server = self.server;
            let effects = Box::pin(self.session.look(&|to, session| guard(to, session, server), &self.loading)).await;
            self.take_in(effects)?;
        }
        Ok(())
    }

    /// The page as it is now, without secrets. An errand names its nodes.
    pub async fn look(&mut self) -> Result<Arc<Page>, Error> {
        self.catch_up().await?;
        // A timer may have opened one just now.
        self.session.tab().map_err(|error| error.with_fix("use read with use_current, or go back"))?.check_dialog()?;
        self.found().await?.page().cloned()
    }

    /// The document as it was last seen, without secrets.
    pub async fn found(&mut self) -> Result<Found, Error> {
        let secrets = secrets_of(&self.session);
        Found::new(self.session.last_seen(), secrets, self.server, self.call).await
    }

    /// Runs an errand, and goes where the page then asks.
    pub async fn run(&mut self, errand: Errand) -> Result<(), Error> {
        let server = self.server;
        let vet = |to: &Navigation, session: &Session| guard(to, session, server);
        let effects = Box::pin(self.session.drive(errand, &vet, &self.loading)).await;
        self.take_in(effects)
    }

    /// The JSON that a function gives. `None` if the page opened a dialog or went on to another before it gave any.
    pub async fn evaluate(&mut self, function: Function, element: Option<NodeId>) -> Result<Option<String>, Error> {
        let run = self.session.tab()?.page().run();
        self.run(function.on(element)).await?;
        let has_left = self.session.tab().ok().is_none_or(|tab| tab.page().run() != run);
        match self.effects.result.take() {
            Some(Ok(json)) => Ok(Some(json)),
            Some(Err(thrown)) => Err(self.thrown(&thrown)),
            None if has_left || self.session.dialog().is_some() => Ok(None),
            None => Err(Error::script_overdue()),
        }
    }

    pub fn thrown(&mut self, thrown: &str) -> Error {
        Error::bad_input("the script threw an exception", "correct it by what follows")
            .with_detail(self.secrets().mask(thrown))
    }

    /// Takes what has come of something that left the tab with a new Page.
    pub fn take_in(&mut self, effects: Result<Effects, Error>) -> Result<(), Error> {
        self.is_fresh = effects.is_ok();
        let (own, Effects { errors, complaints, result, downloads, new_tabs, failures, has_closed }) =
            (&mut self.effects, effects?);
        own.errors.extend(errors);
        own.complaints.extend(complaints);
        own.downloads.extend(downloads);
        own.failures.extend(failures);
        (own.result, own.new_tabs, own.has_closed) = (result, own.new_tabs + new_tabs, own.has_closed || has_closed);
        self.is_fresh &= !has_closed;
        Ok(())
    }

    /// For when time has passed, or another tab has become current.
    pub fn forget_page(&mut self) {
        self.is_fresh = false;
    }

    /// Runs heavy work on the CPU pool.
    pub async fn compute<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Result<T, Error> {
        self.server.browser.cpu().run(self.call, job).await
    }

    /// All that is masked where values are shown: in results, logs, cookies and storage. Page text is masked less, since a
    /// password may be an ordinary word.
    pub fn secrets(&mut self) -> Secrets {
        let mut secrets = secrets_of(&self.session);
        let listed = self.server.settings.secret_env.iter().filter_map(|entry| entry.value());
        listed
            .chain(self.passwords().into_iter().filter(|it| it.len() >= SHORTEST_MASKED))
            .for_each(|it| secrets.add(&it));
        secrets
    }

    /// An address in which a form may have put a password. A host or a path may be the same word by chance.
    pub fn masked_address(&mut self, url: &str) -> String {
        url.split_once('?').map_or(url.to_owned(), |(path, query)| format!("{path}?{}", self.secrets().mask(query)))
    }

    /// Those that have been typed, and those that the page holds.
    pub fn passwords(&mut self) -> Vec<String> {
        let mut passwords = self.session.passwords().clone();
        if let Ok(page) = self.session.tab().map(|tab| tab.page()) {
            passwords.extend(self.session.refs().lock().passwords(&page).into_iter().map(|(value, _)| value));
        }
        passwords
    }

    pub fn is_safe(&self) -> bool {
        !self.server.settings.no_safe_output
    }

    /// Text from the web, with nothing in it that is invisible or that a viewer would load.
    pub fn clean(&self, text: String) -> String {
        if self.is_safe() { safety::clean(&text) } else { text }
    }
}
