//! A cookie jar by RFC 6265bis. Names and values are bytes, so that a site gets back exactly what it set.

mod date;
mod parse;
mod stored;

use std::collections::HashMap;
use std::time::SystemTime;

pub(crate) use date::parse_date;
pub use parse::SameSite;
use parse::SetCookie;
pub use stored::StoredCookie;
use url::Url;

use crate::match_pattern::is_within;
use crate::site::{is_trustworthy, site_host};

/// The most cookies for one registrable domain. Past it, the least recently used goes.
pub const MAX_COOKIES_PER_SITE: usize = 180;
/// The most cookies in a jar.
pub const MAX_COOKIES: usize = 3000;

/// Who reads or writes cookies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `document.cookie` of a top-level document.
    Script,
    /// A request by the agent, or by a page of the same site.
    SameSite,
    /// A top-level navigation that another site started.
    CrossSiteNavigation {
        /// Whether it is a GET or a HEAD.
        is_safe_method: bool,
    },
    /// Any other request by another site.
    CrossSite,
}

/// The cookies of one visitor.
#[derive(Clone, Default)]
pub struct CookieJar {
    /// By registrable domain, which no cookie can reach beyond. Each list is in order of creation.
    sites: HashMap<String, Vec<Cookie>>,
    /// Counts uses, to order them.
    clock: u64,
}

#[derive(Clone)]
struct Cookie {
    name: Vec<u8>,
    value: Vec<u8>,
    domain: String,
    is_host_only: bool,
    path: String,
    expires: Option<SystemTime>,
    is_secure: bool,
    is_http_only: bool,
    same_site: SameSite,
    last_use: u64,
}

impl CookieJar {
    /// Takes one `Set-Cookie` value, or an assignment to `document.cookie`. What the rules refuse is ignored.
    pub fn store(&mut self, url: &Url, set_cookie: &[u8], access: Access, now: SystemTime) {
        if let Some(cookie) = SetCookie::parse(set_cookie, now).and_then(|set| Cookie::admit(set, url, access)) {
            self.keep(cookie, url, access, now);
        }
    }

    fn keep(&mut self, mut cookie: Cookie, url: &Url, access: Access, now: SystemTime) {
        let Some(site) = site_host(url) else { return };
        self.clock += 1;
        cookie.last_use = self.clock;

        let cookies = self.sites.entry(site.to_owned()).or_default();
        cookies.retain(|old| !old.has_expired(now));
        if !is_trustworthy(url) && cookies.iter().any(|old| old.is_secure && cookie.shadows(old)) {
            return;
        }
        match cookies.iter_mut().find(|old| cookie.replaces(old)) {
            Some(old) if old.is_http_only && access == Access::Script => {}
            Some(old) => *old = cookie,
            None => cookies.push(cookie),
        }
        cookies.retain(|cookie| !cookie.has_expired(now));
        if cookies.len() > MAX_COOKIES_PER_SITE {
            evict(cookies);
        }
        self.trim();
    }

    /// The `Cookie` header for `url`, or the value of `document.cookie`.
    pub fn header(&mut self, url: &Url, access: Access, now: SystemTime) -> Option<Vec<u8>> {
        if self.sites.is_empty() {
            return None;
        }
        self.clock += 1;
        let cookies = self.sites.get_mut(site_host(url)?)?.iter_mut();
        let mut cookies: Vec<_> =
            cookies.filter(|cookie| !cookie.has_expired(now) && cookie.is_for(url, access)).collect();
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));

        let mut header = Vec::new();
        for cookie in cookies {
            cookie.last_use = self.clock;
            if !header.is_empty() {
                header.extend(b"; ");
            }
            if !cookie.name.is_empty() {
                header.extend(&cookie.name);
                header.push(b'=');
            }
            header.extend(&cookie.value);
        }
        (!header.is_empty()).then_some(header)
    }

    /// How many cookies it holds.
    pub fn count(&self) -> usize {
        self.sites.values().map(Vec::len).sum()
    }

    /// The site with the most cookies gives way, so that a flood pushes out its own first.
    fn trim(&mut self) {
        if self.count() > MAX_COOKIES {
            let staleness = |cookies: &[Cookie]| std::cmp::Reverse(cookies.iter().map(|cookie| cookie.last_use).max());
            if let Some(cookies) = self.sites.values_mut().max_by_key(|cookies| (cookies.len(), staleness(cookies))) {
                evict(cookies);
            }
        }
        self.sites.retain(|_, cookies| !cookies.is_empty());
    }
}

/// Protected cookies go last, or a script could replace one by pushing it out first.
fn evict(cookies: &mut Vec<Cookie>) {
    let worth = |&index: &usize| (cookies[index].is_http_only, cookies[index].is_secure, cookies[index].last_use);
    if let Some(index) = (0..cookies.len()).min_by_key(worth) {
        cookies.remove(index);
    }
}

impl Cookie {
    /// The checks of the storage model that need no other cookie.
    fn admit(set: SetCookie<'_>, url: &Url, access: Access) -> Option<Cookie> {
        let host = url.host_str()?;
        let (domain, is_host_only) = match &set.domain {
            None => (host, true),
            // An IP address or a public suffix can name only itself.
            Some(domain) if url.domain().and_then(crate::site::registrable_domain).is_none() => {
                (host, (domain == host).then_some(true)?)
            }
            Some(domain) if is_within(host, domain) && is_within(domain, site_host(url)?) => (domain.as_str(), false),
            Some(_) => return None,
        };

        let has_prefix = |prefix: &str| {
            let label = if set.name.is_empty() { set.value } else { set.name };
            label.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
        };
        let is_refused = (set.is_secure && !is_trustworthy(url))
            || (set.is_http_only && access == Access::Script)
            || (set.same_site == SameSite::None && !set.is_secure)
            || (set.same_site != SameSite::None && access == Access::CrossSite)
            || ((has_prefix("__Secure-") || has_prefix("__Host-")) && (!set.is_secure || set.name.is_empty()))
            || (has_prefix("__Host-") && (set.domain.is_some() || set.path != Some("/")));
        (!is_refused).then(|| Cookie {
            name: set.name.to_vec(),
            value: set.value.to_vec(),
            domain: domain.to_owned(),
            is_host_only,
            path: set.path.unwrap_or_else(|| default_path(url)).to_owned(),
            expires: set.expires,
            is_secure: set.is_secure,
            is_http_only: set.is_http_only,
            same_site: set.same_site,
            last_use: 0,
        })
    }

    fn is_for(&self, url: &Url, access: Access) -> bool {
        let host = url.host_str().unwrap_or_default();
        let may_see = match access {
            Access::Script => !self.is_http_only,
            Access::SameSite => true,
            Access::CrossSiteNavigation { is_safe_method: true } => self.same_site != SameSite::Strict,
            Access::CrossSiteNavigation { .. } | Access::CrossSite => self.same_site == SameSite::None,
        };
        may_see
            && if self.is_host_only { host == self.domain } else { is_within(host, &self.domain) }
            && is_under(url.path(), &self.path)
            && (!self.is_secure || is_trustworthy(url))
    }

    fn has_expired(&self, now: SystemTime) -> bool {
        self.expires.is_some_and(|expires| expires <= now)
    }

    fn replaces(&self, old: &Cookie) -> bool {
        (&self.name, &self.domain, self.is_host_only, &self.path)
            == (&old.name, &old.domain, old.is_host_only, &old.path)
    }

    fn shadows(&self, old: &Cookie) -> bool {
        self.name == old.name
            && (is_within(&self.domain, &old.domain) || is_within(&old.domain, &self.domain))
            && is_under(&self.path, &old.path)
    }
}

fn is_under(path: &str, base: &str) -> bool {
    path.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || base.ends_with('/'))
}

fn default_path(url: &Url) -> &str {
    url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty()).unwrap_or("/")
}

#[cfg(test)]
mod tests;
