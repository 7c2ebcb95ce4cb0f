//! What a tenant knows of sites: their surveys, the checks of their tools, and their routes and writes.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, from_json, to_json};
use crate::{Call, Error};

/// A kind of record.
pub trait SiteRecord: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &str;
    /// Past this many for one site, the oldest go.
    const MOST: u32;
}

/// A record with its place.
pub struct Kept<T> {
    /// An origin, or the address of an API's description.
    pub site: String,
    /// Its name there.
    pub name: String,
    /// When it was last written.
    pub touched: SystemTime,
    /// The record.
    pub value: Arc<T>,
}

impl Store {
    /// Those of one site, or of all.
    pub async fn site_records<T: SiteRecord>(&self, site: Option<&str>, call: &Call) -> Result<Vec<Kept<T>>, Error> {
        let (tenant, range) = (call.tenant.clone(), site.map_or(["", "~"], |site| [site; 2]).map(str::to_owned));
        let kept = |row: &Row| {
            let touched = UNIX_EPOCH + Duration::from_secs(row.get::<_, u32>(2)?.into());
            Ok(Kept { site: row.get(0)?, name: row.get(1)?, touched, value: Arc::new(from_json(row, 3)?) })
        };
        let select = move |db: &Connection| {
            let sql = "SELECT site, name, touched, record FROM site_records WHERE tenant = ? AND kind = ? AND site BETWEEN ? AND ?";
            db.prepare_cached(sql)?.query_map(params![tenant.name(), T::KIND, range[0], range[1]], kept)?.collect()
        };
        self.read(call, select).await
    }

    /// Writes a record over any of its name. What has not been written for 90 days is dropped.
    pub async fn keep<T: SiteRecord>(&self, site: &str, name: &str, value: Arc<T>, call: &Call) -> Result<(), Error> {
        let (tenant, site, name) = (call.tenant.clone(), site.to_owned(), name.to_owned());
        let insert = move |db: &Connection| {
            let sql = "INSERT OR REPLACE INTO site_records (tenant, kind, site, name, record) VALUES (?, ?, ?, ?, ?)";
            db.prepare_cached(sql)?.execute(params![tenant.name(), T::KIND, site, name, to_json(&*value)])?;
            let sql = "DELETE FROM site_records WHERE touched < unixepoch() - 90 * 86400 OR rowid IN (SELECT rowid \
                FROM site_records WHERE tenant = ? AND kind = ? AND site = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)";
            db.prepare_cached(sql)?.execute(params![tenant.name(), T::KIND, site, T::MOST]).map(drop)
        };
        self.write(call, insert).await
    }

    /// Deletes one record of a site, or all of a kind.
    pub async fn forget<T: SiteRecord>(&self, site: &str, name: Option<&str>, call: &Call) -> Result<(), Error> {
        let (tenant, site, name) = (call.tenant.clone(), site.to_owned(), name.map(str::to_owned));
        let sql = "DELETE FROM site_records WHERE tenant = ? AND kind = ? AND site = ? AND name = ifnull(?, name)";
        self.write(call, move |db| db.execute(sql, params![tenant.name(), T::KIND, site, name]).map(drop)).await
    }
}
