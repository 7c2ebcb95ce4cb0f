//! Tabs, as extensions see them. Each tab of a session is one, and so is each read without a session while it lasts.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::Extensions;
use super::page::Hosted;
use crate::Profile;

#[derive(Default)]
pub struct Tabs {
    open: Mutex<BTreeMap<i32, Weak<Tab>>>,
    last_id: AtomicI32,
}

/// It closes when this drops.
pub struct Tab {
    pub id: i32,
    extensions: Arc<Extensions>,
    pub(super) shown: Mutex<Shown>,
}

#[derive(Default)]
pub(super) struct Shown {
    pub url: Option<Url>,
    pub title: String,
    pub is_complete: bool,
    /// Its document, while that has a worker.
    pub page: Weak<Hosted>,
}

impl Extensions {
    pub(super) fn tab_of(self: &Arc<Self>, profile: &Profile) -> Arc<Tab> {
        let open = || {
            let id = self.tabs.last_id.fetch_add(1, Relaxed) % i32::MAX + 1;
            let tab = Arc::new(Tab { id, extensions: self.clone(), shown: Mutex::default() });
            self.tabs.open.lock().insert(id, Arc::downgrade(&tab));
            self.announce("tabs.onCreated", &[tab.describe()]);
            tab
        };
        profile.extension_tab().get_or_init(open).clone()
    }

    pub(super) fn tab(&self, id: i32) -> Result<Arc<Tab>, String> {
        self.tabs.open.lock().get(&id).and_then(Weak::upgrade).ok_or_else(|| format!("No tab with id: {id}."))
    }

    pub(super) fn tabs(&self) -> Vec<Arc<Tab>> {
        self.tabs.open.lock().values().filter_map(Weak::upgrade).collect()
    }

    /// Fires an event in each background that listens for it.
    pub(super) fn announce(&self, event: &str, arguments: &[Value]) {
        for run in self.all.iter().filter_map(|it| it.background.listening_for(event)) {
            drop(run.send(json!(["fire", event, arguments])));
        }
    }
}

impl Tab {
    /// <https://developer.chrome.com/docs/extensions/reference/api/tabs#type-Tab>
    pub(super) fn describe(&self) -> Value {
        let shown = self.shown.lock();
        json!({
            "id": self.id,
            "index": 0,
            "windowId": 1,
            "active": true,
            "highlighted": true,
            "pinned": false,
            "incognito": false,
            "discarded": false,
            "title": shown.title,
            "url": shown.url.as_ref().map_or("about:blank", Url::as_str),
            "status": if shown.is_complete { "complete" } else { "loading" },
        })
    }

    pub(super) fn page(&self) -> Option<Arc<Hosted>> {
        self.shown.lock().page.upgrade()
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.extensions.tabs.open.lock().remove(&self.id);
        self.extensions
            .announce("tabs.onRemoved", &[self.id.into(), json!({ "windowId": 1, "isWindowClosing": false })]);
    }
}
