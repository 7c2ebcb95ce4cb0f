//! What watches and steers one tab's traffic, on either backend: its `journal`, and its session's `rules`.

mod journal;
mod rules;

use std::sync::Arc;

use bytes::Bytes;
use gleaner_discover::effects::Effect;
use gleaner_dom::ConsoleMessage;
use gleaner_dom::style::Viewport;
pub use journal::Exchange;
use journal::Journal;
use parking_lot::{Mutex, MutexGuard};
pub(crate) use rules::Verdict;
pub use rules::{Route, Rules};

use crate::{Budget, Tenant};

/// It travels with a tab's [`Profile`](crate::Profile), and costs nothing until the tab is driven.
pub struct Tap {
    rules: Arc<Mutex<Rules>>,
    journal: Mutex<Option<Journal>>,
    viewport: Mutex<Option<Viewport>>,
    /// How many times the usual it keeps.
    scale: usize,
}

impl Tap {
    pub(crate) fn new(rules: &Arc<Mutex<Rules>>) -> Tap {
        Tap { rules: rules.clone(), journal: Mutex::default(), viewport: Mutex::default(), scale: 1 }
    }

    /// For a render from which a route is learned. It needs whole replies, and lets no plain write through.
    pub(crate) fn for_learning(budget: &Budget, tenant: &Tenant) -> Tap {
        let rules = Arc::new(Mutex::new(Rules { refused: Some(Effect::Write), ..Rules::default() }));
        let tap = Tap { scale: 16, ..Tap::new(&rules) };
        tap.turn_on(budget, tenant);
        tap
    }

    /// As much of a body as is kept. It is a copy, so that it does not hold a long body in memory.
    pub(crate) fn kept(&self, body: &[u8]) -> Bytes {
        Bytes::copy_from_slice(&body[..body.len().min(self.scale * Exchange::LONGEST_BODY)])
    }

    /// Begins the journal, unless it has been begun.
    pub(crate) fn turn_on(&self, budget: &Budget, tenant: &Tenant) {
        self.journal.lock().get_or_insert_with(|| Journal::new(budget, tenant, self.scale));
    }

    pub(crate) fn is_on(&self) -> bool {
        self.journal.lock().is_some()
    }

    /// The rules of all the session's tabs.
    pub fn rules(&self) -> MutexGuard<'_, Rules> {
        self.rules.lock()
    }

    /// The size that the tab has been given, if any.
    pub fn viewport(&self) -> Option<Viewport> {
        *self.viewport.lock()
    }

    pub(crate) fn set_viewport(&self, viewport: Viewport) {
        *self.viewport.lock() = Some(viewport);
    }

    /// The console's messages: `all` that are kept, or those of the current document.
    pub fn messages(&self, all: bool) -> Vec<ConsoleMessage> {
        self.write(|journal| journal.messages(all)).unwrap_or_default()
    }

    /// The same for requests.
    pub fn exchanges(&self, all: bool) -> Vec<Exchange> {
        self.write(|journal| journal.exchanges(all)).unwrap_or_default()
    }

    /// What comes from now on is another document's.
    pub(crate) fn begin_document(&self) {
        self.write(Journal::begin_document);
    }

    pub(crate) fn log(&self, message: &ConsoleMessage) {
        self.write(|journal| journal.log(message.clone()));
    }

    /// Notes a request, and gives its number.
    pub(crate) fn begin(&self, exchange: Exchange) -> Option<usize> {
        self.write(|journal| journal.begin(exchange))
    }

    /// Adds to what is known of a request.
    pub(crate) fn amend(&self, number: Option<usize>, change: impl FnOnce(&mut Exchange)) {
        number.and_then(|number| self.write(|journal| journal.amend(number, change)));
    }

    fn write<T>(&self, change: impl FnOnce(&mut Journal) -> T) -> Option<T> {
        self.journal.lock().as_mut().map(change)
    }
}
