//! The current tab's cookies.

use std::time::{Duration, UNIX_EPOCH};

use gleaner_actors::{Error, Profile};
use gleaner_policy::cookies::{self, StoredCookie};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Driver, Step};
use crate::reply::Reply;

/// The year 9999.
const LATEST_EXPIRY: f64 = 253_402_300_799.0;

/// Which cookies are meant.
#[derive(Default)]
struct Filter {
    name: Option<String>,
    domain: Option<String>,
    path: Option<String>,
}

impl Filter {
    /// Without a name, a domain stands for those below it too, and a path for all that begin with it.
    fn admits(&self, cookie: &StoredCookie) -> bool {
        let dotted = |domain: &str| format!(".{}", domain.trim_start_matches('.').to_lowercase());
        let (own, is_wide) = (dotted(&cookie.domain), self.name.is_none());
        self.name.as_ref().is_none_or(|name| *name == cookie.name)
            && self.domain.as_deref().map(dotted).is_none_or(|it| own == it || (is_wide && own.ends_with(&it)))
            && self.path.as_ref().is_none_or(|it| cookie.path == *it || (is_wide && cookie.path.starts_with(it)))
    }
}

impl Driver<'_> {
    async fn with_cookies<T>(&mut self, work: impl FnOnce(&Profile) -> T) -> Result<T, Error> {
        Box::pin(self.session.with_cookies(&self.loading, work)).await
    }

    async fn list_cookies(&mut self, filter: Filter, none: &str) -> Result<Reply, Error> {
        let cookies = self.with_cookies(|profile| profile.cookies(None)).await?;
        self.list(
            cookies.iter().filter(|cookie| filter.admits(cookie)).map(line).collect(),
            none,
            None,
            "Pass domain or path.",
        )
        .await
    }

    async fn delete_cookies(&mut self, filter: Filter) -> Result<Reply, Error> {
        let count = self.with_cookies(|profile| profile.remove_cookies(|cookie| filter.admits(cookie))).await?;
        Ok(Reply::of_note(format!("Cookies deleted: {count}.")))
    }
}

fn line(
    StoredCookie { name, value, domain, path, expires, is_secure, is_http_only, same_site }: &StoredCookie,
) -> String {
    let expiry = expires
        .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
        .map(|time| format!(", expires: {}", time.as_secs()));
    let flags: String = [(is_http_only, ", httpOnly"), (is_secure, ", secure")]
        .into_iter()
        .filter(|(holds, _)| **holds)
        .map(|(_, it)| it)
        .collect();
    format!(
        "{name}={value} (domain: {domain}, path: {path}{}{flags}, sameSite: {same_site:?})",
        expiry.unwrap_or_default()
    )
}

/// Lists cookies.
#[derive(Deserialize, JsonSchema)]
pub struct List {
    #[schemars(length(min = 1))]
    domain: Option<String>,
    #[schemars(length(min = 1))]
    path: Option<String>,
}

impl Step for List {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.list_cookies(Filter { name: None, domain: self.domain, path: self.path }, "No cookies.").await
    }
}

/// Gives the cookie of this name.
#[derive(Deserialize, JsonSchema)]
pub struct Get {
    name: String,
}

impl Step for Get {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.list_cookies(Filter { name: Some(self.name), ..Filter::default() }, "The cookie was not found.").await
    }
}

/// Sets a cookie, by default for the current page's host.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Set {
    #[schemars(length(min = 1))]
    name: String,
    value: String,
    #[schemars(length(min = 1))]
    domain: Option<String>,
    #[schemars(length(min = 1))]
    path: Option<String>,
    /// Unix time
    expires: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<SameSite>,
}

#[derive(Deserialize, JsonSchema)]
enum SameSite {
    Strict,
    Lax,
    None,
}

impl Step for Set {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let own = || driver.session.last_seen().ok()?.url().host_str().map(str::to_owned);
        let domain = self
            .domain
            .or_else(own)
            .ok_or_else(|| Error::bad_input("there is no page to take the domain from", "pass domain"))?;
        let cookie = StoredCookie {
            name: self.name,
            value: self.value,
            domain,
            path: self.path.unwrap_or_else(|| "/".into()),
            expires: self
                .expires
                .filter(|&time| time >= 0.0)
                .map(|time| UNIX_EPOCH + Duration::from_secs_f64(time.min(LATEST_EXPIRY))),
            is_secure: self.secure == Some(true),
            is_http_only: self.http_only == Some(true),
            same_site: match self.same_site {
                Some(SameSite::Strict) => cookies::SameSite::Strict,
                Some(SameSite::None) => cookies::SameSite::None,
                Some(SameSite::Lax) | None => cookies::SameSite::Lax,
            },
        };
        if driver.with_cookies(|profile| profile.insert_cookie(&cookie)).await? {
            return Ok(Reply::of_note("The cookie is set."));
        }
        let fix =
            "use a name without = or ; and a value without ; or line breaks, for a domain that is no public suffix";
        Err(Error::bad_input("a browser would refuse this cookie", fix))
    }
}

/// Deletes the cookies of this name.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    name: String,
    #[schemars(length(min = 1))]
    domain: Option<String>,
    #[schemars(length(min = 1))]
    path: Option<String>,
}

impl Step for Delete {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.delete_cookies(Filter { name: Some(self.name), domain: self.domain, path: self.path }).await
    }
}

/// Deletes all cookies.
#[derive(Deserialize, JsonSchema)]
pub struct Clear {}

impl Step for Clear {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.delete_cookies(Filter::default()).await
    }
}
