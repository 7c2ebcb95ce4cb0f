//! The `cookies` tool.

use gleaner_actors::{Call, Error, IfMissing, Profile, Session};
use gleaner_policy::cookies::{MAX_COOKIES_PER_SITE, StoredCookie};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{enter, record, secrets_of};
use crate::reply::Reply;
use crate::server::Server;
use crate::tools::target::web_address;
use crate::tools::{Effect, Preset, Tool};

/// Lists, sets or clears a session's cookies.
#[derive(Deserialize, JsonSchema)]
pub struct Cookies {
    #[schemars(length(min = 1))]
    session: String,
    action: Option<Action>,
    #[schemars(length(min = 1))]
    url: Option<String>,
    cookies: Option<Vec<Cookie>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    List,
    Set,
    Clear,
}

#[derive(Deserialize, JsonSchema)]
pub struct Cookie {
    name: String,
    #[serde(default)]
    value: String,
}

impl Tool for Cookies {
    const NAME: &str = "cookies";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: false };
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let (url, given) = (self.url.as_deref().map(web_address).transpose()?, self.cookies.unwrap_or_default());
        match (self.action.unwrap_or(Action::List), given.is_empty()) {
            (Action::List, true) => {
                listing(&mut enter(server, &self.session, call).await?, url.as_ref(), server, call).await
            }
            (Action::List, false) => Err(Error::bad_input("cookies were given to be listed", "pass action=set")),
            (Action::Set, true) => Err(Error::bad_input("there are no cookies to set", "pass cookies [{name, value}]")),
            (Action::Set, false) => {
                let mut session = server.browser.session(&self.session, IfMissing::Start, call).await?;
                let current = || Ok::<_, Error>(session.last_seen()?.url().clone());
                let url =
                    url.map_or_else(current, Ok).map_err(|error| error.with_fix("pass the url that they are for"))?;
                session.with_cookies(call, |profile| set(profile, &url, given)).await??;
                listing(&mut session, Some(&url), server, call).await
            }
            (Action::Clear, is_for_all) => {
                let is_named = |cookie: &StoredCookie| is_for_all || given.iter().any(|it| it.name == cookie.name);
                let is_doomed = |it: &StoredCookie| url.as_ref().is_none_or(|url| it.is_for_host(url)) && is_named(it);
                let mut session = enter(server, &self.session, call).await?;
                let count = session.with_cookies(call, |profile| profile.remove_cookies(is_doomed)).await?;
                Ok(record(json!({ "cleared": true, "count": count })))
            }
        }
    }
}

/// Sets all of `cookies` for every path of `url`'s host, or none. Each replaces those of its name that go there.
pub fn set(profile: &Profile, url: &Url, cookies: Vec<Cookie>) -> Result<(), Error> {
    if cookies.len() > MAX_COOKIES_PER_SITE {
        return Err(Error::bad_input(format!("a site may have {MAX_COOKIES_PER_SITE} cookies"), "pass fewer"));
    }
    let stored = |Cookie { name, value }| StoredCookie {
        is_secure: ["__host-", "__secure-"].iter().any(|prefix| name.to_lowercase().trim().starts_with(prefix)),
        name: name.trim().into(),
        value: value.trim().into(),
        domain: url.host_str().unwrap_or_default().into(),
        path: "/".into(),
        ..StoredCookie::default()
    };
    let (cookies, trial): (Vec<_>, _) = (cookies.into_iter().map(stored).collect(), Profile::default());
    if let Some(index) = cookies.iter().position(|cookie| cookie.name.is_empty() || !trial.insert_cookie(cookie)) {
        let fix = "give it a name without = or ; and a value without ; or line breaks, in 4096 bytes together";
        return Err(Error::bad_input(format!("cookies[{index}] is not a valid cookie"), fix));
    }
    profile.remove_cookies(|old| old.is_for_host(url) && cookies.iter().any(|new| new.name == old.name));
    cookies.iter().for_each(|cookie| _ = profile.insert_cookie(cookie));
    Ok(())
}

/// Each cookie names its domain only if they differ in it.
async fn listing(session: &mut Session, url: Option<&Url>, server: &Server, call: &Call) -> Result<Reply, Error> {
    let (cookies, mut secrets) =
        (session.with_cookies(call, |profile| profile.cookies(url)).await?, secrets_of(session));
    server.settings.secret_env.iter().filter_map(|entry| entry.value()).for_each(|value| secrets.add(&value));
    let has_many_domains = url.is_none() && cookies.iter().any(|cookie| cookie.domain != cookies[0].domain);
    let entry = |cookie: &StoredCookie| {
        let mut entry = json!({ "name": secrets.mask(&cookie.name), "value": secrets.mask(&cookie.value) });
        if has_many_domains {
            entry["domain"] = cookie.domain.as_str().into();
        }
        entry
    };
    Ok(record(json!({ "cookies": cookies.iter().map(entry).collect::<Value>() })))
}
