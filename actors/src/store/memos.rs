//! What a tenant's crawls last found at each address, for `since_last`.

use std::ops::Range;

use rusqlite::{Connection, OptionalExtension, params};

use super::{from_json, to_json};
use crate::Tenant;
use crate::crawler::Memo;

/// A page counts as seen only once the tenant has been given it, or a lost reply would hide a change for good.
pub fn save(db: &Connection, tenant: &Tenant, key: i64, memo: &Memo, is_delivered: bool) -> rusqlite::Result<()> {
    let sql = "INSERT OR REPLACE INTO memos (tenant, key, is_delivered, memo) VALUES (?, ?, ?, ?)";
    db.prepare_cached(sql)?.execute(params![tenant.name(), key, is_delivered, to_json(memo)]).map(drop)
}

pub fn deliver(db: &Connection, tenant: &Tenant, job: i64, numbers: Range<u64>) -> rusqlite::Result<()> {
    let sql = "UPDATE memos SET is_delivered = true WHERE tenant = ? \
        AND key IN (SELECT key FROM pages WHERE job = ? AND number >= ? AND number < ?)";
    db.prepare_cached(sql)?.execute(params![tenant.name(), job, numbers.start as i64, numbers.end as i64]).map(drop)
}

pub fn delivered(db: &Connection, tenant: &Tenant, key: i64) -> rusqlite::Result<Option<Memo>> {
    let mut select = db.prepare_cached("SELECT memo FROM memos WHERE tenant = ? AND key = ? AND is_delivered")?;
    select.query_row(params![tenant.name(), key], |row| from_json(row, 0)).optional()
}

/// Drops some of the memos and readings that have not been of use for 90 days.
pub fn expire(db: &Connection) -> rusqlite::Result<()> {
    ["memos", "readings"].into_iter().try_for_each(|table| {
        let old = format!("SELECT rowid FROM {table} WHERE touched < unixepoch() - 90 * 86400 LIMIT 1000");
        db.prepare_cached(&format!("DELETE FROM {table} WHERE rowid IN ({old})"))?.execute([]).map(drop)
    })
}
