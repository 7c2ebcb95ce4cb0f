//! What is asked of the Fetcher, and how a redirect changes it.

use bytes::Bytes;
use gleaner_addons::Kind;
use gleaner_policy::cookies::Access;
use gleaner_policy::site::{is_same_origin, is_same_site};
use reqwest::Method;
use reqwest::header::{self, HeaderMap};
use url::{Origin, Url};

use super::{Delivery, Response, failure};
use crate::{Error, Profile};

/// As in the Fetch standard.
const MAX_REDIRECTS: usize = 20;

/// One resource to fetch.
#[derive(Clone)]
pub struct Request {
    /// Where from. A user name and password in it are never sent: see [`Profile::new`].
    pub url: Url,
    /// The HTTP method.
    pub method: Method,
    /// Headers beside the Fetcher's own, which they replace. It adds `Accept`, `Referer`, `Cookie` and the like, and
    /// `Origin` only to a document's POST. They follow redirects, but for `Authorization` to another origin.
    pub headers: HeaderMap,
    /// Headers that are not sent, whoever would add them.
    pub omitted: Vec<header::HeaderName>,
    /// What to send.
    pub body: Option<Bytes>,
    /// What it is for.
    pub purpose: Purpose,
    /// What it is to filter lists and extensions. They do not see one without, which is gleaner's own affair.
    pub kind: Option<Kind>,
    /// The page that asks, or `None` if the agent does. `Referer` and SameSite follow from it.
    pub initiator: Option<Url>,
    /// How the initiator comes to ask.
    pub manner: Manner,
    /// Whose cookies and credentials apply.
    pub profile: Profile,
    /// Whether to send the profile's cookies and credentials, and to keep the cookies that come back.
    pub with_credentials: bool,
    /// Whether to follow redirects. If not, the redirect is the response, and [`Request::follow`] takes the next step.
    pub follow_redirects: bool,
    /// Whether it must reach the site, and leave nothing in the cache.
    pub bypasses_cache: bool,
    /// Whether it gets no retry.
    pub is_tried_once: bool,
    /// Whether the reply may be handed over before its end. Only for [`Purpose::Data`], which is never shared.
    pub delivery: Delivery,
    /// An endpoint that the operator chose. It may be private, but a redirect that leaves it is guarded.
    pub trusted_origin: Option<Origin>,
    /// Whether the reply's cookies wait for [`Request::take_cookies`], since extensions may change them.
    pub(super) is_screened: bool,
    /// The cookies that an extension has written.
    pub(super) in_place_of_jar: Option<Vec<u8>>,
    /// The addresses that redirected here, in order.
    pub(super) trail: Vec<Url>,
}

/// What sets a navigation from a page apart from the page's ordinary requests.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manner {
    /// The agent chose the form, so the guard for documents applies and not that for scripts.
    pub is_by_agent: bool,
    /// The link or form has `rel=noreferrer`.
    pub hides_referrer: bool,
    /// The body holds a secret, so no redirect may take it to another origin.
    pub holds_secret: bool,
}

/// What a resource is for. It decides which address guard applies, what is accepted and what is cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A top-level page, or whatever else the agent asked for.
    Document,
    /// A linked or imported style sheet.
    Stylesheet,
    /// A classic or module script.
    Script,
    /// `fetch`, XHR, a beacon or a preflight. Never cached or merged.
    Data,
}

impl Request {
    /// A GET by the agent, with credentials, that follows redirects.
    pub fn new(url: Url, purpose: Purpose, profile: &Profile) -> Request {
        Request {
            url,
            method: Method::GET,
            headers: HeaderMap::new(),
            omitted: Vec::new(),
            body: None,
            purpose,
            kind: None,
            initiator: None,
            manner: Manner::default(),
            profile: profile.clone(),
            with_credentials: true,
            follow_redirects: true,
            bypasses_cache: false,
            is_tried_once: false,
            delivery: Delivery::Whole,
            trusted_origin: None,
            is_screened: false,
            in_place_of_jar: None,
            trail: Vec::new(),
        }
    }

    /// The same for a document that a tab is to show.
    pub fn for_page(url: Url, profile: &Profile) -> Request {
        Request { kind: Some(Kind::MainFrame), ..Request::new(url, Purpose::Document, profile) }
    }

    /// If `response` is a redirect, becomes the request for its target and returns true. Fails on a loop, and on a
    /// target that is not http or https. <https://fetch.spec.whatwg.org/#http-redirect-fetch>
    pub fn follow(&mut self, response: &Response) -> Result<bool, Error> {
        let Some(location) = response.location() else { return Ok(false) };
        let mut target = self.url.join(&location).map_err(|_| failure::bad_redirect(&location))?;
        if !matches!(target.scheme(), "http" | "https") {
            return Err(failure::scheme(&target));
        }
        if target.fragment().is_none() {
            target.set_fragment(self.url.fragment());
        }
        // Coming back to an address is no loop by itself: cookie checks and sign-ins do it on purpose.
        if self.trail.len() >= MAX_REDIRECTS {
            return Err(failure::too_many_redirects(&target, self.trail.contains(&target), MAX_REDIRECTS));
        }

        let becomes_get = match response.status {
            301 | 302 => self.method == Method::POST,
            303 => self.method != Method::HEAD,
            _ => false,
        };
        if becomes_get {
            self.method = Method::GET;
            self.body = None;
            for name in ["content-encoding", "content-language", "content-location", "content-type"] {
                self.headers.remove(name);
            }
        }
        if !is_same_origin(&self.url, &target) {
            if self.manner.holds_secret && self.body.is_some() {
                return Err(failure::secret_redirected(&target));
            }
            self.headers.remove(header::AUTHORIZATION);
        }
        self.trail.push(std::mem::replace(&mut self.url, target));
        Ok(true)
    }

    /// Whether `--js-allow-private` governs it, and not `--allow-private`. A page may send the reader on, as a redirect
    /// can, but a form that it submits is its own act.
    pub(super) fn is_pages_own(&self) -> bool {
        self.purpose != Purpose::Document || (self.initiator.is_some() && !self.is_read() && !self.manner.is_by_agent)
    }

    /// Whether sending it twice does no harm.
    pub(super) fn is_read(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }

    /// Whether a session's page sends it, and it may change something.
    pub(super) fn is_sessions_write(&self) -> bool {
        let is_replay = self.purpose == Purpose::Data && self.manner.is_by_agent;
        !self.method.is_safe() && self.profile.session().is_some() && self.initiator.is_some() && !is_replay
    }

    /// Every address so far, the current one last.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Url> {
        self.trail.iter().chain([&self.url])
    }

    /// The profile's headers for this hop. Once a redirect has left their origin they stay behind, so that another site
    /// cannot aim them at a path of its choice.
    pub(super) fn credentials(&self) -> Option<&HeaderMap> {
        let applies = self.with_credentials && self.trail.iter().all(|url| is_same_origin(url, &self.url));
        applies.then(|| self.profile.credentials_for(&self.url))?
    }

    /// Gives the profile the cookies that a reply sets.
    pub(super) fn take_cookies(&self, headers: &HeaderMap) {
        for cookie in headers.get_all(header::SET_COOKIE).iter().filter(|_| self.with_credentials) {
            self.profile.store_cookie(&self.url, cookie.as_bytes(), self.cookie_access());
        }
    }

    pub(super) fn cookie_access(&self) -> Access {
        let is_same_site = self.initiator.as_ref().is_none_or(|page| self.chain().all(|url| is_same_site(page, url)));
        match self.purpose {
            _ if is_same_site => Access::SameSite,
            Purpose::Document => Access::CrossSiteNavigation { is_safe_method: self.is_read() },
            _ => Access::CrossSite,
        }
    }
}
