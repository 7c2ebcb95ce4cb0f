//! The areas of `storage`. `local` and `sync` are in the state file, and `session` ends with the server.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gleaner_wire::News;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;

use super::api::{Caller, later};
use super::{Answer, Extension, Extensions};
use crate::store::{Item, Store};
use crate::{Call, Error};

/// For one area, as in Chrome, and with the permission `unlimitedStorage`.
const QUOTA: usize = 10 << 20;
pub const LARGEST_QUOTA: usize = 256 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
const CHANGED: &str = "storage.onChanged";

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Local,
    Sync,
    Session,
}

/// Where one extension keeps one area.
#[derive(Clone)]
pub struct Shelf {
    store: Store,
    area: (String, &'static str),
}

type Values = BTreeMap<String, Box<RawValue>>;

impl Shelf {
    pub fn new(extensions: &Extensions, extension: &Extension, name: &'static str, lasts: bool) -> Shelf {
        Shelf { store: extensions.stores[usize::from(!lasts)].clone(), area: (extension.package.id.clone(), name) }
    }

    fn of(caller: Caller, area: Area) -> Result<Shelf, String> {
        let (extensions, extension) = caller.parts();
        let name = match area {
            Area::Local => "local",
            Area::Sync => "sync",
            Area::Session if matches!(caller, Caller::Background(_)) || extension.shares_session.load(Relaxed) => {
                "session"
            }
            Area::Session => return Err("Access to storage is not allowed from this context.".to_owned()),
        };
        Ok(Shelf::new(extensions, extension, name, area != Area::Session))
    }

    pub async fn get(&self, keys: Option<Vec<String>>) -> Result<Values, String> {
        let items = self.store.items(self.area.clone(), keys, &Call::new(PATIENCE)).await.map_err(worded)?;
        Ok(items.into_iter().filter_map(|(key, value)| Some((key, RawValue::from_string(value?).ok()?))).collect())
    }

    /// Gives what has changed, with the earlier values.
    pub async fn change(&self, items: Option<Vec<Item>>, quota: usize) -> Result<Vec<(Item, Option<String>)>, String> {
        let changes = self.store.change_items(self.area.clone(), items, quota, &Call::new(PATIENCE)).await;
        changes.map_err(worded)?.ok_or_else(|| "QUOTA_BYTES quota exceeded".to_owned())
    }
}

fn worded(error: Error) -> String {
    format!("{}; {}", error.cause(), error.fix())
}

impl Extension {
    /// Runs `work` after all that came before it, whether or not its caller stays.
    pub fn in_turn<T: Send + 'static, F: Future<Output = Result<T, String>> + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = Result<T, String>> + use<T, F> {
        let (turn, ended) = oneshot::channel();
        let before = self.last_turn.lock().replace(ended);
        let task = tokio::spawn(async move {
            let _turn = turn;
            if let Some(before) = before {
                let _ = before.await;
            }
            work.await
        });
        async { task.await.map_err(|error| error.to_string())? }
    }
}

pub fn get(caller: Caller, (area, keys): (Area, Option<Vec<String>>)) -> Result<Answer, String> {
    let shelf = Shelf::of(caller, area)?;
    later(caller.parts().1.in_turn(async move { shelf.get(keys).await }))
}

/// Sets some items and removes others. With no list of those, it removes all.
pub fn change(caller: Caller, (area, set, removed): (Area, Values, Option<Vec<String>>)) -> Result<Answer, String> {
    let (shelf, (extensions, extension)) = (Shelf::of(caller, area)?, caller.parts());
    let is_unlimited = area == Area::Local && extension.package.manifest.asks_for("unlimitedStorage");
    let set = set.into_iter().map(|(key, value)| (key, Some(Box::<str>::from(value).into_string())));
    let items = removed.map(|keys| set.chain(keys.into_iter().map(|key| (key, None))).collect());
    let (extensions, own) = (extensions.clone(), extension.clone());
    let changing = extension.in_turn(async move {
        let changes = shelf.change(items, if is_unlimited { LARGEST_QUOTA } else { QUOTA }).await?;
        announce(&extensions, &own, shelf.area.1, &changes);
        Ok(())
    });
    // A page waits for what the background does about it.
    let run = extension.background.listening_for(CHANGED).filter(|_| matches!(caller, Caller::Content(..)));
    later(async move {
        changing.await?;
        if let Some(run) = run {
            run.settled().await;
        }
        Ok(())
    })
}

fn announce(extensions: &Extensions, extension: &Arc<Extension>, area: &str, changes: &[(Item, Option<String>)]) {
    let is_shared = area != "session" || extension.shares_session.load(Relaxed);
    let pages = extensions.tabs().into_iter().filter_map(|tab| tab.page()).filter(|_| is_shared);
    let frames =
        Vec::from_iter(pages.flat_map(|page| page.watchers(extension).into_iter().map(move |it| (page.clone(), it))));
    let run = extension.background.latest().filter(|run| run.listens_for(CHANGED));
    if changes.is_empty() || (frames.is_empty() && run.is_none()) {
        return;
    }
    let described = changes.iter().map(|((key, new), old)| {
        let field = |(name, text): (&str, &Option<String>)| Some((name.to_owned(), text.as_ref()?.parse().ok()?));
        (key.clone(), Value::Object([("newValue", new), ("oldValue", old)].into_iter().filter_map(field).collect()))
    });
    let event = json!(["storageChanged", Map::from_iter(described), area]);
    frames.iter().for_each(|(page, frame)| page.ask(extension, *frame, News::Json(event.to_string()), drop));
    drop(run.map(|run| run.send(event)));
}
