//! The texts that a tenant has read with `since_last`.

use rusqlite::{Connection, OptionalExtension, params};

use super::{Store, memos};
use crate::{Call, Error};

/// How many texts of one page are kept, for agents that share a tenant and come back at different times.
const MOST_VERSIONS: i64 = 8;

/// An earlier reading of a page.
pub struct Earlier {
    /// What identifies its text.
    pub fingerprint: String,
    /// Its text.
    pub text: String,
}

impl Store {
    pub async fn swap_reading(
        &self,
        key: [u8; 32],
        since: Option<String>,
        now: Earlier,
        call: &Call,
    ) -> Result<Option<Earlier>, Error> {
        let tenant = call.tenant.clone();
        let swap = move |db: &Connection| {
            let (tenant, own) = (tenant.name(), "FROM readings WHERE tenant = ?1 AND key = ?2");
            let sql =
                format!("SELECT fingerprint, text {own} AND fingerprint = ifnull(?3, fingerprint) ORDER BY id DESC");
            let earlier = |row: &rusqlite::Row| Ok(Earlier { fingerprint: row.get(0)?, text: row.get(1)? });
            let earlier = db.query_row(&sql, params![tenant, key, since], earlier).optional()?;
            let sql = "INSERT OR REPLACE INTO readings (tenant, key, fingerprint, text) VALUES (?, ?, ?, ?)";
            db.execute(sql, params![tenant, key, now.fingerprint, now.text])?;
            let sql = format!("DELETE {own} AND id NOT IN (SELECT id {own} ORDER BY id DESC LIMIT ?3)");
            db.execute(&sql, params![tenant, key, MOST_VERSIONS])?;
            memos::expire(db).map(|()| earlier)
        };
        self.write(call, swap).await
    }
}
