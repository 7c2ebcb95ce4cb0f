//! The cascade as a running page sees it. The server decides visibility again from the finished tree.

use std::cell::{Cell, RefCell, RefMut};
use std::sync::Arc;

use gleaner_dom::style::{self, Live, Sheet};
use gleaner_dom::{NodeId, ResourceType, Tree};
use gleaner_wire::{Credentials, Mode};
use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use crate::page::plain_request;
use crate::realm::Realm;

#[derive(Default)]
pub struct Cascade {
    live: RefCell<Option<Live>>,
    /// The linked sheets that have been fetched, or have failed to be.
    fetched: RefCell<FxHashSet<Url>>,
    /// Sheets that have come and have not been parsed, since most pages never ask for a style.
    unparsed: RefCell<Vec<(Url, String, Url)>>,
    links_checked_at: Cell<Option<u64>>,
}

impl Realm {
    /// Takes the text and final address of the sheet that was asked for at `url`, if there is one.
    pub fn set_linked_sheet(&self, url: Url, sheet: Option<(String, Url)>) {
        let cascade = &self.web.cascade;
        if cascade.fetched.borrow_mut().insert(url.clone()) {
            cascade.unparsed.borrow_mut().extend(sheet.map(|(css, address)| (url, css, address)));
        }
    }
}

fn live(realm: &Realm) -> RefMut<'_, Live> {
    let cascade = &realm.web.cascade;
    let mut live =
        RefMut::map(cascade.live.borrow_mut(), |live| live.get_or_insert_with(|| Live::new(realm.environment.url())));
    for (url, css, address) in cascade.unparsed.take() {
        live.add_linked(url, Arc::new(Sheet::parse(&css, &address)));
    }
    live
}

/// A browser holds scripts back until its sheets have come. Here they are fetched when a script first asks for a style.
fn fetch_linked_sheets(realm: &Realm) {
    let (cascade, version) = (&realm.web.cascade, Some(realm.dom().sheets_version()));
    if cascade.links_checked_at.replace(version) == version {
        return;
    }
    let mut urls = style::linked_urls(&realm.dom(), &realm.base_url());
    urls.retain(|url| !cascade.fetched.borrow().contains(url));
    let requests =
        urls.iter().map(|url| plain_request(url.clone(), ResourceType::Stylesheet, Mode::NoCors, Credentials::Include));
    for (outcome, url) in realm.fetch_together(requests).into_iter().zip(urls) {
        realm.accept_sheet(url, outcome);
    }
}

/// A computed value, for the few properties that the cascade knows.
pub fn keyword(realm: &Realm, element: NodeId, property: &str) -> Option<&'static str> {
    let resolve = match property {
        "display" => Live::display,
        "visibility" => Live::visibility,
        "position" => Live::position,
        _ => return None,
    };
    fetch_linked_sheets(realm);
    Some(resolve(&mut live(realm), &realm.dom(), element))
}

/// The `display` of each element at or under `root`, but for those inside one that has none.
pub fn displays(realm: &Realm, tree: &impl Tree, root: NodeId) -> FxHashMap<NodeId, &'static str> {
    live(realm).displays(&realm.dom(), tree, root)
}

/// Whether the element makes a box.
pub fn is_rendered(realm: &Realm, element: NodeId) -> bool {
    let dom = realm.dom();
    dom.is_connected(element) && dom.document_of(element) == realm.document() && live(realm).is_rendered(&dom, element)
}

/// Whether it makes a box that `visibility` does not hide.
pub fn is_visible(realm: &Realm, element: NodeId) -> bool {
    is_rendered(realm, element) && live(realm).visibility(&realm.dom(), element) == "visible"
}
