//! Where a page is, and what it may know of its browser.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use encoding_rs::EncoderResult;
use gleaner_dom::charset::Encoding;
use gleaner_policy::csp::Subject;
use gleaner_wire::{Load, Navigation, Role, StorageArea, ToServer, ToWorker};
use url::{Origin, Url};

use crate::realm::Realm;

/// For the keys and values of one storage area.
const STORAGE_QUOTA: usize = 5 << 20;

/// What is behind an `Rc` is the whole tab's: its frames and workers have the page's origin.
#[derive(Clone, Default)]
pub struct Environment {
    load: Rc<OnceCell<Load>>,
    /// `None` for the page itself.
    address: RefCell<Option<Address>>,
    url: RefCell<Option<Url>>,
    base_url: RefCell<Option<Url>>,
    navigation: Rc<RefCell<Option<Navigation>>>,
    /// Good until the page sets one or a reply arrives.
    cookies: Rc<RefCell<Option<String>>>,
    local_storage: Rc<RefCell<Storage>>,
    session_storage: Rc<RefCell<Storage>>,
    is_storage_changed: Rc<Cell<bool>>,
    is_acted_on: Rc<Cell<bool>>,
}

/// Where a frame's document or a worker's script came from.
#[derive(Clone)]
pub struct Address {
    pub url: Url,
    /// What relative addresses start from, if not from `url`: an `about:` document has its creator's base.
    pub base: Option<Url>,
    pub referrer: String,
    pub encoding: &'static Encoding,
}

/// The items of `localStorage` or `sessionStorage`.
#[derive(Default)]
pub struct Storage {
    pub items: BTreeMap<String, String>,
    bytes: usize,
}

impl Storage {
    /// False if the quota has no room for it. `None` removes the item.
    pub fn set(&mut self, key: String, value: Option<String>) -> bool {
        let size = |value: Option<&String>| value.map_or(0, |value| key.len() + value.len());
        let bytes = self.bytes - size(self.items.get(&key)) + size(value.as_ref());
        if bytes > STORAGE_QUOTA {
            return false;
        }
        self.bytes = bytes;
        match value {
            Some(value) => self.items.insert(key, value),
            None => self.items.remove(&key),
        };
        true
    }
}

impl Environment {
    /// For another realm of the same tab, which is then given its address.
    pub fn for_sibling(&self) -> Environment {
        self.clone()
    }

    pub fn set_address(&self, address: Address) {
        self.set_url(address.url.clone());
        self.address.replace(Some(address));
    }

    pub(super) fn adopt(&self, mut load: Load) {
        self.replace_storage(std::mem::take(&mut load.storage));
        self.load.get_or_init(|| load);
    }

    /// Takes in what the server may have changed during a pause.
    pub(super) fn begin_turn(&self, storage: Option<StorageArea>, is_acted_on: bool) {
        self.forget_cookies();
        self.is_acted_on.set(is_acted_on);
        if let Some(storage) = storage {
            self.replace_storage(storage);
        }
    }

    /// Whether this turn began with something that a person did.
    pub fn is_acted_on(&self) -> bool {
        self.is_acted_on.get()
    }

    fn replace_storage(&self, StorageArea { local, session }: StorageArea) {
        for (storage, items) in [(&self.local_storage, local), (&self.session_storage, session)] {
            storage.take();
            for (key, value) in items {
                storage.borrow_mut().set(key, Some(value));
            }
        }
    }

    pub fn load(&self) -> &Load {
        self.load.get().expect("no script runs before there is a page")
    }

    pub fn encoding(&self) -> &'static Encoding {
        let own = self.address.borrow().as_ref().map(|address| address.encoding);
        own.or_else(|| Encoding::for_label(self.load().encoding.as_bytes())).unwrap_or(encoding_rs::UTF_8)
    }

    pub fn referrer(&self) -> String {
        self.address.borrow().as_ref().map_or(&self.load().referrer, |address| &address.referrer).clone()
    }

    /// That of every realm in the tab.
    pub fn origin(&self) -> Origin {
        self.load().url.origin()
    }

    /// <https://html.spec.whatwg.org/#fallback-base-url>
    pub fn fallback_base_url(&self) -> Url {
        self.address.borrow().as_ref().and_then(|address| address.base.clone()).unwrap_or_else(|| self.url())
    }

    pub fn url(&self) -> Url {
        self.url.borrow().as_ref().unwrap_or(&self.load().url).clone()
    }

    /// Changes the address without leaving the document.
    pub fn set_url(&self, url: Url) {
        self.url.replace(Some(url));
        self.forget_base_url();
    }

    pub(super) fn forget_base_url(&self) {
        self.base_url.take();
    }

    /// Asks for another document in the tab. The render ends with the current task, and the last request wins.
    pub fn navigate(&self, navigation: Navigation) {
        if matches!(navigation.url.scheme(), "http" | "https") && !matches!(self.load().role, Role::Background { .. }) {
            self.navigation.replace(Some(navigation));
        }
    }

    pub fn is_leaving(&self) -> bool {
        self.navigation.borrow().is_some()
    }

    pub(super) fn take_navigation(&self) -> Option<Navigation> {
        self.navigation.take()
    }

    pub(super) fn forget_cookies(&self) {
        self.cookies.take();
    }

    pub fn storage(&self, is_local: bool) -> &RefCell<Storage> {
        if is_local { &self.local_storage } else { &self.session_storage }
    }

    /// As [`Environment::storage`], for a change that the server should keep.
    pub fn storage_to_change(&self, is_local: bool) -> &RefCell<Storage> {
        self.is_storage_changed.set(true);
        self.storage(is_local)
    }

    pub(super) fn take_changed_storage(&self) -> Option<StorageArea> {
        let items = |is_local| self.storage(is_local).borrow().items.clone().into_iter().collect();
        self.is_storage_changed.take().then(|| StorageArea { local: items(true), session: items(false) })
    }
}

impl Realm {
    pub fn base_url(&self) -> Url {
        let find = || {
            let fallback = self.environment.fallback_base_url();
            let base = self.dom().base_url_of(self.document(), &fallback);
            let (policies, page) = (self.policies(), &self.environment.load().url);
            let is_allowed =
                policies.governing(Subject::Base).all(|directive| directive.allows_url(&base, page, false));
            if is_allowed { base } else { fallback }
        };
        self.environment.base_url.borrow_mut().get_or_insert_with(find).clone()
    }

    /// An address as the document means it.
    pub fn resolve(&self, address: &str) -> Option<Url> {
        let encoding = self.environment.encoding().output_encoding();
        let encode_query: &dyn Fn(&str) -> Cow<[u8]> = &|query| encode_query(query, encoding);
        let base = self.base_url();
        let options = Url::options().base_url(Some(&base));
        options.encoding_override((encoding != encoding_rs::UTF_8).then_some(encode_query)).parse(address).ok()
    }

    /// The cookies that scripts may see. The jar itself stays in the server.
    pub fn cookies(&self) -> String {
        let ask = || {
            self.link.send(&ToServer::GetCookies);
            match self.link.receive(self.budget.time_left(), |message| matches!(message, ToWorker::Cookies(_))) {
                Some(ToWorker::Cookies(cookies)) => cookies,
                _ => String::new(),
            }
        };
        self.environment.cookies.borrow_mut().get_or_insert_with(ask).clone()
    }

    pub fn set_cookie(&self, cookie: String) {
        /// No cookie that a browser would keep is longer, attributes and all.
        const LONGEST: usize = 16 << 10;
        if cookie.len() <= LONGEST {
            self.link.send(&ToServer::SetCookie(cookie));
            self.environment.forget_cookies();
        }
    }
}

/// A character that the encoding lacks becomes a reference, escaped so that it stays within its value.
/// <https://url.spec.whatwg.org/#string-percent-encode-after-encoding>
fn encode_query<'a>(query: &'a str, encoding: &'static Encoding) -> Cow<'a, [u8]> {
    let (mut encoder, mut rest, mut bytes) = (encoding.new_encoder(), query, Vec::new());
    loop {
        bytes.reserve(64);
        let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(rest, &mut bytes, true);
        rest = &rest[read..];
        match result {
            EncoderResult::InputEmpty => return Cow::Owned(bytes),
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(letter) => bytes.extend(format!("%26%23{}%3B", u32::from(letter)).bytes()),
        }
    }
}
