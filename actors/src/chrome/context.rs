//! A set of tabs that share cookies and storage: the user's own, or one that we made and that ends with its session.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use gleaner_addons::FilterLists;
use gleaner_policy::cookies::StoredCookie;
use gleaner_policy::route::UrlPattern;
use gleaner_wire::StorageItems;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::ChromeTab;
use super::connection::{BROWSER, Connection, Sent};
use crate::profile::SavedCookie;
use crate::{Call, Code, Config, Error, Function, Profile, Route, Rules, Tap};

/// In one browser, of all sessions.
pub const MOST_TABS: usize = 128;
const MOST_ORIGINS: usize = 256;

pub struct Context {
    pub(super) connection: Arc<Connection>,
    pub(super) config: Arc<Config>,
    pub(super) lists: Option<Arc<FilterLists>>,
    /// `None` for the browser's own.
    id: Option<String>,
    /// Where downloads arrive, unless that is the user's affair.
    downloads: Option<TempDir>,
    /// Where its tabs have been. Of the user's cookies and storage, only theirs are seen.
    origins: Mutex<BTreeSet<Url>>,
}

/// A tab of the browser, which need not be ours.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    #[serde(rename = "targetId")]
    pub id: String,
    pub url: String,
    pub title: String,
    pub opener_id: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    browser_context_id: Option<String>,
}

impl Context {
    pub(super) async fn new(
        connection: Arc<Connection>,
        config: Arc<Config>,
        lists: Option<Arc<FilterLists>>,
        is_users: bool,
    ) -> Result<Arc<Context>, Error> {
        let mut context = Context { connection, config, lists, id: None, downloads: None, origins: Mutex::default() };
        if !is_users {
            let made = context.send("Target.createBrowserContext", json!({ "disposeOnDetach": true })).await?;
            context.id = Some(
                made["browserContextId"].as_str().ok_or_else(|| Error::internal("Chrome made no context"))?.into(),
            );
            context.downloads = tempfile::Builder::new().prefix("gleaner-downloads-").tempdir().ok();
            let folder = context.downloads.as_ref().map(TempDir::path);
            let behavior = if folder.is_some() { "allowAndName" } else { "deny" };
            context.send(
                "Browser.setDownloadBehavior",
                json!({ "behavior": behavior, "downloadPath": folder, "eventsEnabled": true }),
            );
        }
        Ok(Arc::new(context))
    }

    pub fn is_users(&self) -> bool {
        self.id.is_none()
    }

    /// A blank tab, which ends when it is let go.
    pub async fn open_tab(self: &Arc<Self>, profile: &Profile, call: &Call) -> Result<ChromeTab, Error> {
        if self.connection.claims.lock().len() >= MOST_TABS {
            return Err(Error::busy(format!("{MOST_TABS} tabs are open in Chrome")));
        }
        let (context, profile) = (self.clone(), profile.clone());
        // On a task of its own, so that a tab which is made for a call that has ended is closed again.
        let opening = tokio::spawn(async move {
            let made = context.send("Target.createTarget", json!({ "url": "about:blank" })).await?;
            let tab = ChromeTab::attach(context, made["targetId"].as_str().unwrap_or_default(), true, profile).await?;
            tab.until_set_up().await.map(|()| tab)
        });
        call.run(opening).await?.map_err(|_| Error::internal("opening a tab crashed"))?
    }

    /// Its tabs, each with whether a session has it.
    pub async fn tabs(&self) -> Result<Vec<(Target, bool)>, Error> {
        let send = |method| self.connection.send(BROWSER, method, json!({}));
        let (targets, made) = (send("Target.getTargets"), send("Target.getBrowserContexts"));
        let (mut targets, made) = (targets.await?, made.await?);
        let made: HashSet<_> =
            made["browserContextIds"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let is_here = |tab: &Target| match &self.id {
            Some(_) => tab.browser_context_id == self.id,
            None => !tab.browser_context_id.as_deref().is_some_and(|id| made.contains(id)),
        };
        // The browser's own pages, such as its settings, are not for agents.
        let is_web = |tab: &Target| {
            tab.url.is_empty()
                || ["http", "about:blank", "blob:", "data:"].iter().any(|start| tab.url.starts_with(start))
        };
        let all: Vec<Target> = serde_json::from_value(targets["targetInfos"].take()).unwrap_or_default();
        let (claims, closing) = (self.connection.claims.lock(), self.connection.closing.lock());
        let is_open = |tab: &Target| tab.kind == "page" && !closing.contains(&tab.id);
        let tabs = all.into_iter().filter(|tab| is_open(tab) && is_here(tab) && is_web(tab));
        Ok(tabs.map(|tab| (tab.clone(), claims.contains_key(&tab.id))).collect())
    }

    /// Makes `profile`'s cookies a copy of Chrome's.
    pub async fn pull_cookies(&self, profile: &Profile) -> Result<(), Error> {
        let mut reply = self.send("Storage.getCookies", json!({})).await?;
        let cookies: Vec<SavedCookie> = serde_json::from_value(reply["cookies"].take()).unwrap_or_default();
        let origins = self.origins.lock();
        let is_seen =
            |cookie: &StoredCookie| !self.is_users() || origins.iter().any(|origin| cookie.is_for_host(origin));
        profile.remove_cookies(|_| true);
        let whole = cookies.iter().filter(|cookie| cookie.partition_key.is_none()).map(StoredCookie::from);
        whole.filter(is_seen).for_each(|cookie| _ = profile.insert_cookie(&cookie));
        Ok(())
    }

    /// Does to Chrome's cookies what has been done to `profile`'s since they were `before`.
    pub async fn push_cookies(&self, before: &[StoredCookie], profile: &Profile) -> Result<(), Error> {
        let after = profile.cookies(None);
        let long_ago = Some(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1));
        let removed =
            before.iter().filter(|it| !after.contains(it)).map(|it| StoredCookie { expires: long_ago, ..it.clone() });
        let changes: Vec<_> = removed.chain(after.iter().filter(|it| !before.contains(it)).cloned()).collect();
        changes.iter().try_for_each(|cookie| self.check_visited(|origin| cookie.is_for_host(origin)))?;
        if !changes.is_empty() {
            self.send(
                "Storage.setCookies",
                json!({ "cookies": Vec::from_iter(changes.into_iter().map(SavedCookie::from)) }),
            )
            .await?;
        }
        Ok(())
    }

    /// Copies the cookies, and the local storage of every origin that has been visited.
    pub async fn pull_all(self: &Arc<Self>, profile: &Profile, call: &Call) -> Result<(), Error> {
        call.run(self.pull_cookies(profile)).await??;
        let origins = Vec::from_iter(self.origins.lock().iter().map(|origin| (origin.clone(), None)));
        for (origin, items) in self.visit_storage(origins, call).await? {
            profile.local_storage().set(origin.origin(), items);
        }
        Ok(())
    }

    /// Adds `profile`'s cookies, and gives each origin its local storage. In a context of ours, the others lose theirs.
    pub async fn push_all(self: &Arc<Self>, profile: &Profile, call: &Call) -> Result<(), Error> {
        call.run(self.push_cookies(&[], profile)).await??;
        let mut origins = if self.is_users() { BTreeSet::new() } else { self.origins.lock().clone() };
        origins.extend(
            profile.local_storage().areas().filter_map(|(origin, _)| origin.ascii_serialization().parse().ok()),
        );
        origins.iter().try_for_each(|wanted| self.check_visited(|origin| origin == wanted))?;
        let orders = origins.into_iter().map(|origin: Url| (origin.clone(), Some(profile.storage(&origin).local)));
        self.visit_storage(orders.collect(), call).await.map(drop)
    }

    /// Only a document of an origin can reach its storage. So a tab goes to each, and is answered here with an empty one.
    async fn visit_storage(
        self: &Arc<Self>,
        orders: Vec<(Url, Option<StorageItems>)>,
        call: &Call,
    ) -> Result<Vec<(Url, StorageItems)>, Error> {
        let mut found = Vec::new();
        let (false, Ok(pattern)) = (orders.is_empty(), UrlPattern::new("**")) else { return Ok(found) };
        let headers = vec![("content-type".into(), "text/html".into())];
        let routes = vec![Route { pattern, reply: Some((200, Bytes::new())), headers, removed: Vec::new() }];
        let profile = Profile::default().in_tab(Tap::new(&Arc::new(Mutex::new(Rules { routes, ..Rules::default() }))));
        let tab = self.open_tab(&profile, call).await?;
        for (origin, items) in orders {
            let order =
                json!({ "area": "localStorage", "clears": items.is_some(), "changes": items.unwrap_or_default() });
            let items = call.run(tab.call_at(&origin, Function::storage(order))).await??;
            found.push((origin, serde_json::from_str(&items).unwrap_or_default()));
        }
        Ok(found)
    }

    /// Of what sites have left with the user, only that of visited origins may be changed.
    fn check_visited(&self, is_meant: impl Fn(&Url) -> bool) -> Result<(), Error> {
        if !self.is_users() || self.origins.lock().iter().any(is_meant) {
            return Ok(());
        }
        let fix = "navigate there first, or open a tab with isolatedContext";
        Err(Error::new(Code::Blocked, "this is the user's browser, and the session has not been to that site", fix))
    }

    pub(super) fn note_visit(&self, url: &Url) {
        let mut origins = self.origins.lock();
        if origins.len() < MOST_ORIGINS && matches!(url.scheme(), "http" | "https") {
            origins.extend(url.origin().ascii_serialization().parse());
        }
    }

    /// Where a download is once it has ended.
    pub(super) fn download_path(&self, guid: &str) -> Option<PathBuf> {
        let is_plain = guid.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        Some(self.downloads.as_ref().filter(|_| is_plain)?.path().join(guid))
    }

    /// A command for the browser, about this context.
    pub(super) fn send(&self, method: &'static str, mut params: Value) -> Sent {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        self.connection.send(BROWSER, method, params)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !self.is_users() {
            self.send("Target.disposeBrowserContext", json!({}));
        }
    }
}
