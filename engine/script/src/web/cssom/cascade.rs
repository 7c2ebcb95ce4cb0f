//! The cascade as a running page sees it. The server decides visibility again from the finished tree.

use std::cell::{Cell, RefCell, RefMut};
use std::sync::Arc;

use gleaner_dom::style::{self, Live, Sheet};
use gleaner_dom::{Dom, NodeId, ResourceType};
use gleaner_wire::{Credentials, Mode};
use rustc_hash::FxHashMap;
use url::Url;

use crate::page::plain_request;
use crate::quickjs::Result;
use crate::realm::Realm;

/// A chain of imports is followed this far.
const DEEPEST_IMPORT: usize = 4;

#[derive(Default)]
pub struct Cascade {
    live: RefCell<Option<Live>>,
    /// The text and final address of each linked sheet that has been asked for, if it came.
    fetched: RefCell<FxHashMap<Url, Option<(String, Url)>>>,
    /// Those that have not been parsed, since most pages never ask for a style.
    unparsed: RefCell<Vec<Url>>,
    /// What the parsed ones import, until it is asked for.
    imports: RefCell<Vec<Url>>,
    links_checked_at: Cell<Option<u64>>,
    /// Whether the library holds changes to sheets that the tree has not heard of.
    pub(super) is_behind: Cell<bool>,
}

impl Cascade {
    /// For when media queries have other answers.
    pub(super) fn parse_again(&self) {
        self.unparsed.replace(self.fetched.borrow().keys().cloned().collect());
    }
}

impl Realm {
    /// Takes the text and final address of the sheet that was asked for at `url`, if there is one.
    pub fn set_linked_sheet(&self, url: Url, sheet: Option<(String, Url)>) {
        let cascade = &self.web.cascade;
        cascade.fetched.borrow_mut().entry(url.clone()).or_insert_with(|| {
            cascade.unparsed.borrow_mut().push(url);
            sheet
        });
    }
}

pub fn live(realm: &Realm) -> RefMut<'_, Live> {
    let cascade = &realm.web.cascade;
    let mut live = RefMut::map(cascade.live.borrow_mut(), |live| {
        live.get_or_insert_with(|| Live::new(realm.environment.load().url.clone()))
    });
    for url in cascade.unparsed.take() {
        if let Some(Some((css, address))) = cascade.fetched.borrow().get(&url) {
            let sheet = Sheet::parse_whole(css, address, realm.dom().viewport());
            cascade.imports.borrow_mut().extend_from_slice(sheet.imports());
            live.add_linked(url, Arc::new(sheet));
        }
    }
    live
}

/// A browser holds scripts back until its sheets have come. Here they are fetched when a script first asks for a style.
pub(super) fn gather_sheets(realm: &Realm) -> Result<()> {
    let cascade = &realm.web.cascade;
    if cascade.is_behind.take() {
        realm.call_library("cssom/publishing.js", "flush", &[])?;
    }
    let version = Some(realm.dom().sheets_version());
    let mut urls = match cascade.links_checked_at.replace(version) == version {
        true => Vec::new(),
        false => {
            let (dom, document) = (realm.dom(), realm.document());
            style::linked_urls_of(&dom, document, &live(realm).base_url(&dom, document))
        }
    };
    for _ in 0..=DEEPEST_IMPORT {
        drop(live(realm));
        urls.extend(cascade.imports.take());
        urls.retain(|url| !cascade.fetched.borrow().contains_key(url));
        if urls.is_empty() {
            break;
        }
        let request =
            |url: &Url| plain_request(url.clone(), ResourceType::Stylesheet, Mode::NoCors, Credentials::Include);
        for (outcome, url) in realm.fetch_together(urls.iter().map(request)).into_iter().zip(urls.drain(..)) {
            realm.accept_sheet(url, outcome);
        }
    }
    Ok(())
}

/// The text of a linked sheet. `None` if it is from another origin, and so is not for the page to read.
pub(super) fn linked_text(realm: &Realm, url: &Url) -> Result<Option<String>> {
    gather_sheets(realm)?;
    let is_own = |url: &Url| matches!(url.scheme(), "data" | "blob") || url.origin() == realm.environment.origin();
    Ok(match realm.web.cascade.fetched.borrow().get(url) {
        Some(Some((css, address))) => (is_own(url) && is_own(address)).then(|| css.clone()),
        _ => is_own(url).then(String::new),
    })
}

/// Asks the cascade about an element, with the sheets that are at hand. `None` if no window shows the element.
pub(super) fn with_style<T>(realm: &Realm, element: NodeId, ask: impl FnOnce(&mut Live, &Dom) -> T) -> Option<T> {
    realm.in_realm_of(element, |realm| is_in_window(realm, element).then(|| ask(&mut live(realm), &realm.dom())))
}

/// As [`with_style`], once all sheets are in and the element's own transitions have had their chance to start.
pub(super) fn current_style<T>(
    realm: &Realm,
    element: NodeId,
    ask: impl FnOnce(&mut Live, &Dom) -> T,
) -> Result<Option<T>> {
    realm.in_realm_of(element, |realm| {
        if is_in_window(realm, element) {
            gather_sheets(realm)?;
            realm.notice_motion_of(element);
        }
        Ok(with_style(realm, element, ask))
    })
}

fn is_in_window(realm: &Realm, node: NodeId) -> bool {
    let dom = realm.dom();
    dom.is_connected(node) && dom.document_of(node) == realm.document()
}

/// Whether the element makes a box.
pub fn is_rendered(realm: &Realm, element: NodeId) -> bool {
    with_style(realm, element, |live, dom| live.is_rendered(dom, element)) == Some(true)
}

/// Whether it makes a box that `visibility` does not hide.
pub fn is_visible(realm: &Realm, element: NodeId) -> Result<bool> {
    let ask = |live: &mut Live, dom: &Dom| live.is_rendered(dom, element) && live.visibility(dom, element) == "visible";
    // Sheets are fetched only before the answer is no.
    Ok(with_style(realm, element, ask) == Some(true) || current_style(realm, element, ask)? == Some(true))
}
