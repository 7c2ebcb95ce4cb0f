//! A session's live document, and the one interface to it: look at it, or give it an errand.
//!
//! Behind it is a worker of our own (`builtin`) or a tab of Chrome. A worker holds one document, and reports where that
//! wants to go next. Chrome goes there by itself.

mod builtin;
mod function;

use std::sync::Arc;

pub(crate) use builtin::Shelf;
pub use function::Function;
use gleaner_dom::charset::{Encoding, UTF_8};
use gleaner_dom::{NodeId, Page};
use gleaner_wire::{Action, Appeals, Entry, Errand, Gesture, Navigation, Prompt};

use crate::browser::{Document, Live, Visit};
use crate::{Browser, Call, ChromeTab, Code, Error, Scripts, Wait};

const BLOCKED: &str = "A dialog is open, so this is the page as it was before. Answer it with browser_handle_dialog.";

/// It serves one call at a time, which its session sees to. A worker ends when the last clone drops.
#[derive(Clone)]
pub struct Tab(Backend);

#[derive(Clone)]
enum Backend {
    Builtin(builtin::Tab),
    Chrome(ChromeTab),
}

/// A tab during one call.
pub struct Awake<'a>(Running<'a>);

enum Running<'a> {
    Builtin(builtin::Awake<'a>),
    Chrome(&'a ChromeTab, Visit<'a>, Turn),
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
    /// What else it asks for, if it is driven.
    pub appeals: Appeals,
}

impl Tab {
    /// The tab in which `visit` has ended.
    pub(crate) fn builtin(
        visit: &Visit,
        document: Document,
        page: Arc<Page>,
        live: Option<Box<Live>>,
    ) -> Result<Tab, Error> {
        builtin::Tab::new(visit, document, page, live).map(Backend::Builtin).map(Tab)
    }

    pub(crate) fn chrome(tab: ChromeTab) -> Tab {
        Tab(Backend::Chrome(tab))
    }

    /// The document as it was last seen.
    pub fn page(&self) -> Arc<Page> {
        self.either(builtin::Tab::page, ChromeTab::page)
    }

    /// The dialog that waits for an answer.
    pub fn dialog(&self) -> Option<Prompt> {
        self.either(builtin::Tab::dialog, ChromeTab::dialog)
    }

    /// Whether its scripts' state is there.
    pub fn is_live(&self) -> bool {
        self.either(builtin::Tab::is_live, |tab| tab.loss().is_none())
    }

    /// Whether it has no script that runs on load, so that waking it changes nothing.
    pub fn is_static(&self) -> bool {
        self.either(builtin::Tab::is_static, |_| false)
    }

    /// Whether its scripts have run and were left running, even if their worker has gone since.
    pub fn has_kept_scripts(&self) -> bool {
        self.either(builtin::Tab::has_kept_scripts, |_| true)
    }

    /// Whether its document came by GET, and so may be asked for again.
    pub fn is_repeatable(&self) -> bool {
        self.either(builtin::Tab::is_repeatable, |_| false)
    }

    /// The encoding of its document, in which forms and queries are sent. Finding it reads the document through.
    pub fn encoding(&self) -> &'static Encoding {
        self.either(builtin::Tab::encoding, |_| UTF_8)
    }

    /// Gives up the worker. The document stays.
    pub fn close(&self) {
        self.either(builtin::Tab::close, |_| ());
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
        match &self.0 {
            _ if self.dialog().is_some() => Ok(Turn { notes: vec![BLOCKED], ..Turn::at(self.page()) }),
            Backend::Builtin(tab) => tab.snapshot(browser, scripts, wait, call).await,
            Backend::Chrome(tab) => Box::pin(tab.look(&browser.visit(tab.profile(), scripts, wait, call))).await,
        }
    }

    /// Makes the tab ready to be acted on. It takes a worker if it has none.
    pub async fn wake<'a>(
        &'a self,
        browser: &'a Browser,
        scripts: Scripts,
        call: &'a Call,
    ) -> Result<Awake<'a>, Error> {
        if browser.scripts_for(scripts, None)? != scripts {
            let cause = "this needs scripts, and the server runs with --disable-js";
            return Err(Error::new(Code::JsRequired, cause, "use click or submit_form"));
        }
        self.check_dialog()?;
        let mut awake = self.take_up(browser, scripts, call);
        match &mut awake.0 {
            Running::Builtin(awake) => Box::pin(awake.prepare()).await?,
            Running::Chrome(tab, visit, turn) => *turn = Box::pin(tab.look(visit)).await?,
        }
        Ok(awake)
    }

    /// As [`Tab::wake`], for a tab that has been woken earlier in this call. The page stays as it was then.
    pub(crate) fn take_up<'a>(&'a self, browser: &'a Browser, scripts: Scripts, call: &'a Call) -> Awake<'a> {
        Awake(match &self.0 {
            Backend::Builtin(tab) => Running::Builtin(tab.take_up(browser, scripts, call)),
            Backend::Chrome(tab) => {
                Running::Chrome(tab, browser.visit(tab.profile(), scripts, None, call), Turn::at(tab.page()))
            }
        })
    }

    /// Fails while a dialog waits for its answer.
    pub fn check_dialog(&self) -> Result<(), Error> {
        let Some(Prompt { kind, message }) = self.dialog() else { return Ok(()) };
        let cause = format!("the page is waiting in a dialog ({kind:?})").to_lowercase();
        Err(Error::bad_input(cause, "answer it with browser_handle_dialog").with_detail(message))
    }

    fn either<T>(&self, builtin: impl FnOnce(&builtin::Tab) -> T, chrome: impl FnOnce(&ChromeTab) -> T) -> T {
        match &self.0 {
            Backend::Builtin(tab) => builtin(tab),
            Backend::Chrome(tab) => chrome(tab),
        }
    }
}

impl Awake<'_> {
    /// The document as it stands. An errand names its nodes.
    pub fn page(&self) -> &Arc<Page> {
        &self.turn().page
    }

    /// Does what a person would, and lets the page settle. Nothing is ever tried twice.
    pub async fn act(mut self, action: Action) -> Result<Turn, Error> {
        self.perform(Errand::Act(action)).await?;
        Ok(self.finish())
    }

    /// Runs one errand of several. False if it cost the tab its worker.
    pub async fn perform(&mut self, errand: Errand) -> Result<bool, Error> {
        match &mut self.0 {
            Running::Builtin(awake) => awake.perform(errand).await,
            Running::Chrome(tab, visit, turn) => {
                *turn = Box::pin(tab.perform(errand, visit)).await?;
                Ok(true)
            }
        }
    }

    /// Whether the last errand made the page ask for another document.
    pub fn is_leaving(&self) -> bool {
        self.turn().navigation.is_some()
    }

    /// Lets the tab rest.
    pub fn finish(self) -> Turn {
        match self.0 {
            Running::Builtin(awake) => awake.finish(),
            Running::Chrome(.., turn) => turn,
        }
    }

    fn turn(&self) -> &Turn {
        match &self.0 {
            Running::Builtin(awake) => awake.turn(),
            Running::Chrome(.., turn) => turn,
        }
    }
}

impl Turn {
    pub(crate) fn at(page: Arc<Page>) -> Turn {
        let (notes, errors, prompts, appeals) = Default::default();
        Turn { page, notes, navigation: None, errors, prompts, appeals }
    }
}

/// The errand, with each node that it names put through `translate`.
fn with_nodes(mut errand: Errand, translate: impl Fn(NodeId) -> Result<NodeId, Error>) -> Result<Errand, Error> {
    let mut nodes = Vec::new();
    match &mut errand {
        Errand::Evaluate(_, this) => nodes.extend(this),
        Errand::Act(Action { target, entry, gesture }) => {
            nodes.push(target);
            match entry {
                Some(Entry::Choice(option)) => nodes.push(option),
                Some(Entry::Choices(options)) => nodes.extend(options),
                _ => {}
            }
            if let Gesture::DragTo(end) = gesture {
                nodes.push(end);
            }
        }
        _ => {}
    }
    nodes.into_iter().try_for_each(|node| translate(*node).map(|own| *node = own))?;
    Ok(errand)
}
