//! All that decides what a Page shows, beside its own tree.

use std::sync::Arc;

use gleaner_addons::FilterLists;
use gleaner_dom::style::LinkedSheets;
use gleaner_dom::{Dom, Page, RequestRecord, Source};

use super::Parts;
use crate::extensions::{Extensions, Party};

#[derive(Default)]
pub struct Styling {
    pub linked: LinkedSheets,
    /// The linked sheets that a filter kept from being fetched.
    pub stopped: Vec<RequestRecord>,
    lists: Option<Arc<FilterLists>>,
    extensions: Option<(Arc<Extensions>, Option<Party>)>,
}

impl Styling {
    /// With the operator's filter lists alone.
    pub async fn of_lists(parts: &Parts) -> Styling {
        Styling { lists: parts.fetcher.lists.get().await, ..Styling::default() }
    }

    /// With extensions too. `party` is the page's, if it has been rendered.
    pub async fn new(parts: &Parts, party: Option<Party>) -> Styling {
        Styling { extensions: parts.fetcher.extensions.clone().map(|it| (it, party)), ..Styling::of_lists(parts).await }
    }

    pub fn page(&self, source: Source, dom: Dom, should_stop: &dyn Fn() -> bool) -> Page {
        let of_extensions =
            |(extensions, party): &(Arc<Extensions>, Option<Party>)| extensions.sheets(&source.url, party.as_ref());
        let mut imposed = self.extensions.as_ref().map(of_extensions).unwrap_or_default();
        if let Some(lists) = &self.lists {
            let sheets = lists.sheets_for(&source.url, &dom);
            imposed.framed.extend_from_slice(if dom.frame_roots().next().is_some() { &sheets } else { &[] });
            imposed.top.extend(sheets);
        }
        let mut page = Page::filtered(source, dom, &self.linked, &imposed, should_stop);
        page.stopped_sheets = self.stopped.clone();
        page
    }
}
