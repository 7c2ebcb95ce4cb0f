//! Cookies outside a jar: to be saved, loaded, listed or removed.

use std::time::SystemTime;

use url::Url;

use super::{Access, Cookie, CookieJar, SameSite, SetCookie};

/// A cookie with all that a jar knows of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct StoredCookie {
    pub name: String,
    pub value: String,
    /// A host, or with a dot before it a domain and all below it.
    pub domain: String,
    pub path: String,
    /// `None` lasts as long as the jar.
    pub expires: Option<SystemTime>,
    pub is_secure: bool,
    pub is_http_only: bool,
    pub same_site: SameSite,
}

impl CookieJar {
    /// The cookies that the agent's own request for `url` would carry, or without one all of them.
    pub fn list(&self, url: Option<&Url>, now: SystemTime) -> Vec<StoredCookie> {
        let mut sites: Vec<_> = self.sites.iter().collect();
        sites.sort_by_key(|(site, _)| *site);
        let is_wanted = |it: &&Cookie| !it.has_expired(now) && url.is_none_or(|url| it.is_for(url, Access::SameSite));
        sites.into_iter().flat_map(|(_, cookies)| cookies).filter(is_wanted).map(Cookie::stored).collect()
    }

    /// Adds a cookie if its own host could have set it, and says whether that is so.
    pub fn insert(&mut self, stored: &StoredCookie, now: SystemTime) -> bool {
        let pair = format!("{}={}", stored.name, stored.value);
        let is_whole = |set: &SetCookie| set.name == stored.name.as_bytes() && set.value == stored.value.as_bytes();
        let host = stored.domain.trim_start_matches('.');
        let (Ok(url), Some(set)) =
            (Url::parse(&format!("https://{host}/")), SetCookie::parse(pair.as_bytes(), now).filter(is_whole))
        else {
            return false;
        };
        let set = SetCookie {
            domain: url.host_str().filter(|_| host != stored.domain).map(str::to_owned),
            path: Some(stored.path.as_str()).filter(|path| path.starts_with('/')),
            expires: stored.expires,
            is_secure: stored.is_secure,
            is_http_only: stored.is_http_only,
            // Firefox and WebKit save a cookie that names no SameSite as None, which without Secure would be refused.
            same_site: Some(stored.same_site)
                .filter(|&it| it != SameSite::None || stored.is_secure)
                .unwrap_or_default(),
            ..set
        };
        Cookie::admit(set, &url, Access::SameSite).map(|it| self.keep(it, &url, Access::SameSite, now)).is_some()
    }

    /// Removes the cookies that `is_doomed` picks, and counts them.
    pub fn remove(&mut self, now: SystemTime, is_doomed: impl Fn(&StoredCookie) -> bool) -> usize {
        self.sites.values_mut().for_each(|cookies| cookies.retain(|cookie| !cookie.has_expired(now)));
        let before = self.count();
        self.sites.values_mut().for_each(|cookies| cookies.retain(|cookie| !is_doomed(&cookie.stored())));
        self.trim();
        before - self.count()
    }
}

impl StoredCookie {
    /// Whether it goes to `url`'s host, on any path.
    pub fn is_for_host(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        self.domain.strip_prefix('.').map_or(self.domain == host, |domain| super::is_within(host, domain))
    }
}

impl Cookie {
    fn stored(&self) -> StoredCookie {
        StoredCookie {
            name: String::from_utf8_lossy(&self.name).into_owned(),
            value: String::from_utf8_lossy(&self.value).into_owned(),
            domain: format!("{}{}", if self.is_host_only { "" } else { "." }, self.domain),
            path: self.path.clone(),
            expires: self.expires,
            is_secure: self.is_secure,
            is_http_only: self.is_http_only,
            same_site: self.same_site,
        }
    }
}
