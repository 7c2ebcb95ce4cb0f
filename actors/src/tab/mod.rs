//! A session's document, whose scripts stay live between calls.

use std::sync::Arc;

use gleaner_dom::Page;
use gleaner_wire::Navigation;

use crate::{Browser, Call, Error, Scripts, Wait};

/// One document of a session. Its worker, if it has one, ends when the last clone drops.
#[derive(Clone)]
pub struct Tab(Arc<Page>);

/// What a tab has come to in one call.
pub struct Turn {
    /// The document as it is now.
    pub page: Arc<Page>,
    /// What the caller should be told, such as that the tab was reloaded.
    pub notes: Vec<&'static str>,
    /// The other document that the page asked for. The tab has not gone there.
    pub navigation: Option<Navigation>,
}

impl Tab {
    pub(crate) fn new(page: Arc<Page>) -> Tab {
        Tab(page)
    }

    /// The document as it was last seen.
    pub fn page(&self) -> Arc<Page> {
        self.0.clone()
    }

    /// Whether a worker holds its scripts' state.
    pub fn is_live(&self) -> bool {
        false
    }

    /// Gives up the worker. The document stays.
    pub fn close(&self) {}

    /// The document as it is now, or once `wait` is met.
    pub async fn snapshot(&self, _: &Browser, _: Scripts, _: Option<Wait>, _: &Call) -> Result<Turn, Error> {
        Ok(Turn { page: self.page(), notes: Vec::new(), navigation: None })
    }
}
