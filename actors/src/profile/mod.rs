//! Who a visitor is to the sites it visits.

mod credentials;
mod saved;
pub(crate) mod shelf;
mod storage;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

pub use credentials::Credentials;
use gleaner_policy::cookies::{Access, CookieJar, StoredCookie};
use gleaner_wire::StorageArea;
use parking_lot::{Mutex, MutexGuard};
use reqwest::header::{AUTHORIZATION, HeaderMap};
pub(crate) use saved::{Cookie as SavedCookie, SavedProfile};
use storage::Storage;
use url::{Origin, Url};

use crate::{Tap, extensions};

/// Cookies, credentials and storage, shared by a visitor's fetches and pages. The default is an anonymous visitor.
#[derive(Clone, Default)]
pub struct Profile(Arc<Visitor>);

#[derive(Clone, Default)]
struct Visitor {
    /// Each origin is there once.
    credentials: Vec<(Origin, HeaderMap)>,
    session: Option<u64>,
    proxy: Option<Arc<str>>,
    memory: Arc<Memory>,
    /// Each tab has its own.
    session_storage: Arc<Mutex<Storage>>,
    tap: Option<Arc<Tap>>,
    /// Its tab as extensions see it, once one has.
    extension_tab: Arc<OnceLock<Arc<extensions::Tab>>>,
}

/// What sites have left with a visitor.
#[derive(Default)]
struct Memory {
    cookies: Mutex<CookieJar>,
    local_storage: Mutex<Storage>,
}

impl Profile {
    /// A visitor for one call, who shows `credentials` to `url`'s origin and to no other. A user name and password in
    /// `url` count as credentials.
    pub fn new(url: &Url, credentials: Credentials) -> Profile {
        Profile(Arc::new(Visitor { credentials: Vec::from_iter(credentials.pinned_to(url)), ..Visitor::default() }))
    }

    /// A visitor who shares nothing with any other, and goes through the operator's proxy of this name, if any.
    pub(crate) fn for_session(proxy: Option<&str>) -> Profile {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (session, proxy) = (Some(NEXT.fetch_add(1, Relaxed)), proxy.map(Arc::from));
        Profile(Arc::new(Visitor { session, proxy, ..Visitor::default() }))
    }

    /// The same visitor in a new tab.
    pub(crate) fn in_tab(&self, tap: Tap) -> Profile {
        Profile(Arc::new(Visitor {
            tap: Some(Arc::new(tap)),
            session_storage: Arc::default(),
            extension_tab: Arc::default(),
            ..Visitor::clone(&self.0)
        }))
    }

    /// The same visitor on an errand that, to extensions, is not in the tab that it came from.
    pub(crate) fn aside(&self) -> Profile {
        Profile(Arc::new(Visitor { extension_tab: Arc::default(), ..Visitor::clone(&self.0) }))
    }

    pub(crate) fn extension_tab(&self) -> &OnceLock<Arc<extensions::Tab>> {
        &self.0.extension_tab
    }

    /// The same visitor in the same tab, which something else watches.
    pub(crate) fn with_tap(&self, tap: Tap) -> Profile {
        Profile(Arc::new(Visitor { tap: Some(Arc::new(tap)), ..Visitor::clone(&self.0) }))
    }

    /// What watches and steers its requests, if it is in a session's tab.
    pub fn tap(&self) -> Option<&Arc<Tap>> {
        self.0.tap.as_ref()
    }

    /// Whether sites have left nothing with it.
    pub(crate) fn is_blank(&self) -> bool {
        self.cookies(None).is_empty() && self.0.memory.local_storage.lock().bytes() == 0
    }

    /// The same visitor, with the same cookies and storage, who also shows `credentials` to `url`'s origin.
    pub(crate) fn showing(&self, url: &Url, credentials: Credentials) -> Profile {
        let Some((origin, headers)) = credentials.pinned_to(url) else { return self.clone() };
        let mut visitor = Visitor::clone(&self.0);
        match visitor.credentials.iter_mut().find(|(own, _)| *own == origin) {
            Some((_, own)) => own.extend(headers),
            None => visitor.credentials.push((origin, headers)),
        }
        Profile(Arc::new(visitor))
    }

    /// Whether it has no credentials and no past, so that anyone would have been sent what it is sent.
    pub fn is_anonymous(&self) -> bool {
        self.0.credentials.is_empty() && self.0.session.is_none()
    }

    /// A number that only its session has, if it has a session.
    pub fn session(&self) -> Option<u64> {
        self.0.session
    }

    /// The name of the proxy that its session picked.
    pub fn proxy(&self) -> Option<&Arc<str>> {
        self.0.proxy.as_ref()
    }

    /// What sort of credentials it has (`bearer`, `basic` or `headers`), and their origin.
    pub fn auth(&self) -> Option<(&'static str, &Origin)> {
        let (origin, headers) = self.0.credentials.first()?;
        let scheme = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split(' ').next());
        let known =
            ["bearer", "basic"].into_iter().find(|known| scheme.is_some_and(|it| it.eq_ignore_ascii_case(known)));
        Some((known.unwrap_or("headers"), origin))
    }

    /// The cookies that the agent's own request for `url` would carry, or without one all of them.
    pub fn cookies(&self, url: Option<&Url>) -> Vec<StoredCookie> {
        self.0.memory.cookies.lock().list(url, SystemTime::now())
    }

    /// Adds a cookie if its own host could have set it, and says whether that is so.
    pub fn insert_cookie(&self, cookie: &StoredCookie) -> bool {
        self.0.memory.cookies.lock().insert(cookie, SystemTime::now())
    }

    /// Removes the cookies that `is_doomed` picks, and counts them.
    pub fn remove_cookies(&self, is_doomed: impl Fn(&StoredCookie) -> bool) -> usize {
        self.0.memory.cookies.lock().remove(SystemTime::now(), is_doomed)
    }

    /// The value of `document.cookie` for a top-level document.
    pub fn script_cookies(&self, url: &Url) -> String {
        String::from_utf8_lossy(&self.cookie_header(url, Access::Script).unwrap_or_default()).into_owned()
    }

    /// Assigns to `document.cookie` of a top-level document.
    pub fn set_script_cookie(&self, url: &Url, cookie: &str) {
        self.store_cookie(url, cookie.as_bytes(), Access::Script);
    }

    /// A copy of what `url`'s origin has stored.
    pub fn storage(&self, url: &Url) -> StorageArea {
        let [local, session] = self.storages().map(|storage| storage.lock().get(&url.origin()));
        StorageArea { local, session }
    }

    /// Replaces what `url`'s origin has stored.
    pub fn set_storage(&self, url: &Url, StorageArea { local, session }: StorageArea) {
        for (storage, items) in self.storages().into_iter().zip([local, session]) {
            storage.lock().set(url.origin(), items);
        }
    }

    /// Each origin's `localStorage`.
    pub(crate) fn local_storage(&self) -> MutexGuard<'_, Storage> {
        self.0.memory.local_storage.lock()
    }

    /// The memory that all origins' storage takes.
    pub(crate) fn stored_bytes(&self) -> usize {
        self.storages().iter().map(|storage| storage.lock().bytes()).sum()
    }

    fn storages(&self) -> [&Mutex<Storage>; 2] {
        [&self.0.memory.local_storage, &self.0.session_storage]
    }

    pub(crate) fn cookie_header(&self, url: &Url, access: Access) -> Option<Vec<u8>> {
        self.0.memory.cookies.lock().header(url, access, SystemTime::now())
    }

    pub(crate) fn store_cookie(&self, url: &Url, set_cookie: &[u8], access: Access) {
        self.0.memory.cookies.lock().store(url, set_cookie, access, SystemTime::now());
    }

    /// The headers that `url` is owed.
    pub(crate) fn credentials_for(&self, url: &Url) -> Option<&HeaderMap> {
        self.0.credentials.iter().find(|(origin, _)| *origin == url.origin()).map(|(_, headers)| headers)
    }
}
