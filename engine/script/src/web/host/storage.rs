//! `localStorage` and `sessionStorage`, for the library. <https://html.spec.whatwg.org/#the-storage-interface>

use crate::bridge::{IntoJs, Table, record};
use crate::quickjs::{Exception, Value};
use crate::realm::Realm;

pub fn define(table: &mut Table) {
    let mut host = table.on::<Value>();
    host.method("storageLength", |realm, _, is_local: bool| realm.environment.storage(is_local).borrow().items.len());
    host.method("storageKey", |realm, _, (is_local, index): (bool, usize)| {
        realm.environment.storage(is_local).borrow().items.keys().nth(index).cloned()
    });
    host.method("storageKeys", |realm, _, is_local: bool| {
        realm.environment.storage(is_local).borrow().items.keys().cloned().collect::<Vec<_>>()
    });
    host.method("storageGet", |realm, _, (is_local, key): (bool, String)| get(realm, is_local, &key));
    host.method("storageSet", |realm, _, (is_local, key, value): (bool, String, Option<String>)| {
        let old = get(realm, is_local, &key);
        if old == value {
            return Ok(());
        }
        if !realm.environment.storage_to_change(is_local).borrow_mut().set(key.clone(), value.clone()) {
            return Err(Exception::dom(c"QuotaExceededError", "The storage is full."));
        }
        broadcast(realm, is_local, [Some(key), old, value]);
        Ok(())
    });
    host.method("storageClear", |realm, _, is_local: bool| {
        if !realm.environment.storage(is_local).borrow().items.is_empty() {
            realm.environment.storage_to_change(is_local).take();
            broadcast(realm, is_local, [None, None, None]);
        }
    });
}

fn get(realm: &Realm, is_local: bool, key: &str) -> Option<String> {
    realm.environment.storage(is_local).borrow().items.get(key).cloned()
}

/// Tells the tab's other windows of a change: its key, the old value and the new.
fn broadcast(source: &Realm, is_local: bool, change: [Option<String>; 3]) {
    source.for_each_window(|window| {
        if window.context == source.context {
            return;
        }
        let ([key, old, new], url) = (change.clone(), source.environment.url());
        window.queue_task(move |window| {
            let change = record([
                ("key", key.into_js(window)?),
                ("oldValue", old.into_js(window)?),
                ("newValue", new.into_js(window)?),
                ("url", Value::string(url.as_str())?),
            ])?;
            window.call_library("html/storage.js", "announce", &[Value::boolean(is_local), change]).map(drop)
        });
    });
}
