//! One of Chrome's tabs.
//!
//! `events` keeps its `State`. A turn is an `errand`, done with the `mouse` and the `keys`, then `loading` waits for the page
//! to settle, and a `capture` makes a Page of it. Only the Page and Runtime domains are always on: `network` turns on
//! Fetch and Network when something needs them.

mod capture;
mod errand;
mod events;
mod keys;
mod loading;
mod mouse;
mod network;
mod pixels;

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use events::State;
use gleaner_dom::Page;
use gleaner_dom::style::Viewport;
use gleaner_wire::{Download, Errand, Prompt};
pub use mouse::Mouse;
use parking_lot::Mutex;
pub use pixels::{ImageType, Shot};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::Context;
use super::connection::{BROWSER, Connection, Listener, Sent};
use super::context::MOST_TABS;
use crate::browser::Visit;
use crate::{Code, Error, Profile, Reservation, Scripts, Turn};

/// A page that cannot answer in this time is taken to be in a loop.
const PROBE_TIME: Duration = Duration::from_millis(300);

/// A tab that a visitor has. When the last clone drops it is closed, unless it is the user's.
#[derive(Clone)]
pub struct ChromeTab(Arc<Inner>);

struct Inner {
    context: Arc<Context>,
    claim: Claim,
    session: String,
    profile: Profile,
    state: watch::Sender<State>,
    shown: Mutex<(Arc<Page>, Option<Reservation>)>,
}

/// Keeps other sessions from a tab.
struct Claim {
    connection: Arc<Connection>,
    /// Also the id of its main frame.
    target: String,
    is_ours: bool,
    is_held: AtomicBool,
}

impl Claim {
    fn new(connection: Arc<Connection>, target: &str, is_ours: bool) -> Result<Claim, Error> {
        match connection.claims.lock().entry(target.to_owned()) {
            Entry::Occupied(_) => return Err(Error::bad_input("another session has that tab", "pick another")),
            Entry::Vacant(place) => place.insert(is_ours),
        };
        Ok(Claim { connection, target: target.to_owned(), is_ours, is_held: true.into() })
    }

    /// False if it had been released before.
    fn release(&self) -> bool {
        let was_held = self.is_held.swap(false, Relaxed);
        if was_held && self.connection.claims.lock().remove(&self.target).is_some() && self.is_ours {
            let mut closing = self.connection.closing.lock();
            closing.truncate(MOST_TABS);
            closing.push_front(self.target.clone());
            self.connection.send(BROWSER, "Target.closeTarget", json!({ "targetId": self.target }));
        }
        was_held
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.release();
    }
}

impl ChromeTab {
    /// Takes a tab that no session has.
    pub(crate) async fn attach(
        context: Arc<Context>,
        target: &str,
        is_ours: bool,
        profile: Profile,
    ) -> Result<ChromeTab, Error> {
        let connection = context.connection.clone();
        let claim = Claim::new(connection.clone(), target, is_ours)?;
        let attached =
            connection.send(BROWSER, "Target.attachToTarget", json!({ "targetId": target, "flatten": true })).await?;
        let session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let shown = Mutex::new((Arc::new(capture::blank_page()), None));
        let tab = Arc::new(Inner { context, claim, session, profile, state: watch::Sender::new(State::new()), shown });
        tab.set_up(&tab.session);
        // Without it, a tab that is not in front gets no frames and has no focus.
        tab.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        let usual = (is_ours && connection.is_headless()).then(Viewport::default);
        tab.profile
            .tap()
            .and_then(|tap| tap.viewport())
            .or(usual)
            .into_iter()
            .for_each(|viewport| _ = tab.resize(viewport));
        Ok(ChromeTab(tab))
    }

    /// A new tab that is sent somewhere before it has taken its settings crashes.
    pub(crate) async fn until_set_up(&self) -> Result<(), Error> {
        let probe = self.0.send("Runtime.evaluate", json!({ "expression": "0" }));
        self.0.unless_stopped(probe.into_future()).await.map(drop)
    }

    pub(crate) fn id(&self) -> &str {
        &self.0.claim.target
    }

    pub(crate) fn context(&self) -> &Arc<Context> {
        &self.0.context
    }

    pub(crate) fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// Whether it was open before we came.
    pub(crate) fn is_users(&self) -> bool {
        !self.0.claim.is_ours
    }

    pub(crate) fn page(&self) -> Arc<Page> {
        self.0.shown.lock().0.clone()
    }

    pub(crate) fn dialog(&self) -> Option<Prompt> {
        self.0.state.borrow().dialog.as_ref().map(|(dialog, _)| dialog.clone()).filter(|_| self.loss().is_none())
    }

    /// Why it is of no more use, if it is not.
    pub(crate) fn loss(&self) -> Option<Error> {
        self.0.loss()
    }

    /// Whether it has been closed, which is no accident.
    pub(crate) fn has_closed(&self) -> bool {
        self.0.state.borrow().loss == Some(events::CLOSED) && !self.0.context.connection.is_closed()
    }

    /// Whether its page has opened a window since this was last asked.
    pub(crate) fn has_opened_window(&self) -> bool {
        self.0.change(|state| std::mem::take(&mut state.has_opened_window))
    }

    pub(crate) fn bring_to_front(&self) {
        self.0.send("Page.bringToFront", json!({}));
    }

    /// Closes it, or if it is the user's leaves it as it is.
    pub(crate) fn release(&self) {
        self.0.release();
    }

    /// The page once nothing is loading, and what the visit waits for has come.
    pub(crate) async fn look(&self, visit: &Visit<'_>) -> Result<Turn, Error> {
        self.begin_turn(visit);
        if !self.0.state.borrow().is_settled() {
            self.0.settle(visit, Instant::now(), true, None).await?;
        }
        self.end_turn(visit).await
    }

    pub(crate) async fn perform(&self, errand: Errand, visit: &Visit<'_>) -> Result<Turn, Error> {
        let (page, began, patience) = (self.page(), self.begin_turn(visit), errand::time_for(&errand));
        let needs_frame = errand::needs_frame(&errand);
        if matches!(errand, Errand::Answer(_)) {
            self.0.change(|state| state.answered = state.dialog.take());
        }
        let framed = self.0.bounded(visit, patience, self.0.carry_out(errand, &page)).await?.flatten();
        self.0.settle(visit, began, needs_frame, framed).await?;
        self.end_turn(visit).await
    }

    /// Moves the mouse by coordinates.
    pub(crate) async fn point(&self, mouse: Mouse, visit: &Visit<'_>) -> Result<Turn, Error> {
        let began = self.begin_turn(visit);
        self.0.bounded(visit, mouse.duration(), self.0.point(mouse)).await?;
        self.0.settle(visit, began, true, None).await?;
        self.end_turn(visit).await
    }

    fn begin_turn(&self, visit: &Visit<'_>) -> Instant {
        self.0.change(|state| state.dismisses_dialogs = visit.scripts != Scripts::Driven);
        self.0.send("Runtime.releaseObjectGroup", json!({ "objectGroup": errand::GROUP }));
        Instant::now()
    }

    /// While a dialog is open, the page cannot be asked anything, and stays as it was last seen.
    async fn end_turn(&self, visit: &Visit<'_>) -> Result<Turn, Error> {
        if let Some(page) = self.0.capture_when_ready(visit).await? {
            let memory = visit.parts.budget.pin(&visit.call.tenant, page.bytes())?;
            *self.0.shown.lock() = (Arc::new(page), Some(memory));
        }
        let mut turn = Turn::at(self.page());
        let downloads = self.0.change(|state| {
            state.dismisses_dialogs = false;
            (turn.errors, turn.prompts) = (std::mem::take(&mut state.new_errors), std::mem::take(&mut state.prompts));
            (turn.appeals.chooser, turn.appeals.result) = (state.new_chooser.take(), state.result.take());
            Vec::from_iter(state.downloads.extract_if(.., |download| download.is_complete))
        });
        for events::Downloading { guid, url, name, .. } in downloads {
            let path = self.0.context.download_path(&guid);
            let take =
                move || path.and_then(|path| std::fs::read(&path).inspect(|_| _ = std::fs::remove_file(&path)).ok());
            let bytes = visit.parts.cpu.run(visit.call, take).await?;
            turn.appeals.downloads.extend(bytes.map(|bytes| Download { url, name, bytes: Some(bytes.into()) }));
        }
        Ok(turn)
    }
}

impl Inner {
    /// Turns on what a tab needs in one of its processes, and hears what that says.
    fn set_up(self: &Arc<Self>, session: &str) {
        let connection = &self.context.connection;
        connection.listen(session, Arc::downgrade(self) as std::sync::Weak<dyn Listener>);
        let frames = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "iframe" }] });
        let script = json!({ "source": include_str!("../../../js/watch.js"), "runImmediately": true });
        connection.send(session, "Page.enable", json!({}));
        connection.send(session, "Runtime.enable", json!({}));
        connection.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
        connection.send(session, "Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
        connection.send(session, "Target.setAutoAttach", frames);
        self.apply_rules_in(session, false);
        connection.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn send(&self, method: &'static str, params: Value) -> Sent {
        self.send_to(&self.session, method, params)
    }

    fn send_to(&self, session: &str, method: &'static str, params: Value) -> Sent {
        self.context.connection.send(session, method, params)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut outcome = None;
        self.state.send_modify(|state| outcome = Some(change(state)));
        outcome.expect("the change has been made")
    }

    async fn until(&self, holds: impl FnMut(&State) -> bool) {
        let _ = self.state.subscribe().wait_for(holds).await;
    }

    fn resize(&self, Viewport { width, height }: Viewport) -> Sent {
        self.send(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false }),
        )
    }

    fn loss(&self) -> Option<Error> {
        let lost =
            |cause| Error::new(Code::NoCurrentPage, cause, "call browser_navigate, or pick another with browser_tabs");
        if self.context.connection.is_closed() { Some(super::gone()) } else { self.state.borrow().loss.map(lost) }
    }

    /// Runs `work` until a dialog opens, which gives `None`, or until the tab is lost.
    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<Option<T>, Error> {
        let outcome = tokio::select! {
            biased;
            () = self.context.connection.closed() => Ok(None),
            () = self.until(|state| state.dialog.is_some() || state.loss.is_some()) => Ok(None),
            outcome = work => outcome.map(Some),
        };
        self.loss().map_or(outcome, Err)
    }

    /// As [`Inner::unless_stopped`], for what waits on the page's scripts. They get `--js-timeout` beyond `time`.
    async fn bounded<T>(
        &self,
        visit: &Visit<'_>,
        time: Duration,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<Option<T>, Error> {
        let limit = visit.loading.within(time.saturating_add(visit.parts.config.render.timeout));
        if let Ok(outcome) = limit.run(self.unless_stopped(work)).await {
            return outcome;
        }
        visit.call.check()?;
        self.change(|state| (state.evaluation, state.is_evaluating) = (state.evaluation + 1, false));
        self.end_loops().await;
        Err(Error::script_overdue())
    }

    /// Stops the script of each process that does not answer. With no script running, that would end the next.
    async fn end_loops(&self) {
        for session in self.sessions() {
            let probe = self.send_to(&session, "Runtime.evaluate", json!({ "expression": "0" }));
            if tokio::time::timeout(PROBE_TIME, probe).await.is_err() {
                let _ =
                    tokio::time::timeout(PROBE_TIME, self.send_to(&session, "Runtime.terminateExecution", json!({})))
                        .await;
            }
        }
    }

    /// The tab's own, and those of its frames that run in other processes.
    fn sessions(&self) -> Vec<String> {
        let state = self.state.borrow();
        [&self.session].into_iter().chain(state.frames.iter().map(|frame| &frame.session)).cloned().collect()
    }

    fn release(&self) {
        if self.claim.release() {
            self.send_to(BROWSER, "Target.detachFromTarget", json!({ "sessionId": self.session }));
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.release();
    }
}
