//! What extensions store: JSON values, by key.

use rusqlite::{Connection, OptionalExtension, params};

use super::Store;
use crate::{Call, Error};

/// An extension's id, and the name of one of its areas.
pub type Area = (String, &'static str);

/// A key and its value, if it has one.
pub type Item = (String, Option<String>);

impl Store {
    /// Those of `keys` that have a value, or without any all items.
    pub async fn items(&self, area: Area, keys: Option<Vec<String>>, call: &Call) -> Result<Vec<Item>, Error> {
        let select = move |db: &Connection| {
            let keys = keys.map_or_else(|| keys_of(db, &area), Ok)?;
            keys.into_iter().map(|key| Ok((key.clone(), value_of(db, &area, &key)?))).collect()
        };
        let items: Vec<Item> = self.read(call, select).await?;
        Ok(items.into_iter().filter(|(_, value)| value.is_some()).collect())
    }

    /// Sets and removes items, or without any removes all. Gives each that has changed with its earlier value, or `None`
    /// if the area would grow past `quota` bytes, and then nothing has.
    pub async fn change_items(
        &self,
        area: Area,
        items: Option<Vec<Item>>,
        quota: usize,
        call: &Call,
    ) -> Result<Option<Vec<(Item, Option<String>)>>, Error> {
        let change = move |db: &Connection| {
            let all = || Ok::<_, rusqlite::Error>(keys_of(db, &area)?.into_iter().map(|key| (key, None)).collect());
            let (mut changes, mut growth) = (Vec::new(), 0);
            for (key, value) in items.map_or_else(all, Ok)? {
                let old = value_of(db, &area, &key)?;
                growth += size_of_item(&key, value.as_ref()) - size_of_item(&key, old.as_ref());
                changes.extend((old != value).then_some(((key, value), old)));
            }
            let sql = "SELECT ifnull(sum(bytes), 0) FROM extension_items WHERE extension = ? AND area = ?";
            let used: i64 = db.prepare_cached(sql)?.query_row(params![area.0, area.1], |row| row.get(0))?;
            if growth > 0 && used + growth > quota as i64 {
                return Ok(None);
            }
            changes.iter().try_for_each(|(item, _)| put(db, &area, item)).map(|()| Some(changes))
        };
        self.write(call, change).await
    }
}

fn size_of_item(key: &str, value: Option<&String>) -> i64 {
    value.map_or(0, |value| key.len() + value.len()) as i64
}

fn keys_of(db: &Connection, (extension, area): &Area) -> rusqlite::Result<Vec<String>> {
    let mut select = db.prepare_cached("SELECT key FROM extension_items WHERE extension = ? AND area = ?")?;
    select.query_map(params![extension, area], |row| row.get(0))?.collect()
}

fn value_of(db: &Connection, (extension, area): &Area, key: &str) -> rusqlite::Result<Option<String>> {
    let sql = "SELECT value FROM extension_items WHERE extension = ? AND area = ? AND key = ?";
    db.prepare_cached(sql)?.query_row(params![extension, area, key], |row| row.get(0)).optional()
}

fn put(db: &Connection, (extension, area): &Area, (key, value): &Item) -> rusqlite::Result<()> {
    match value {
        Some(text) => db
            .prepare_cached("INSERT OR REPLACE INTO extension_items VALUES (?, ?, ?, ?, ?)")?
            .execute(params![extension, area, key, size_of_item(key, Some(text)), text]),
        None => db
            .prepare_cached("DELETE FROM extension_items WHERE extension = ? AND area = ? AND key = ?")?
            .execute(params![extension, area, key]),
    }
    .map(drop)
}
