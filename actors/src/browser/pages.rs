//! Keeps a Page for as long as its reply is cached, and builds it once however many ask at the same moment.

use std::sync::Arc;
use std::time::Instant;

use dashmap::DashMap;
use tokio::sync::OnceCell;
use url::Url;

use super::{Content, Opened, Scripts, Wait};
use crate::fetcher::ResponseId;
use crate::{Budget, Cache, Error, Tenant};

const CACHE_BYTES: usize = 64 << 20;

/// All that a Page depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub reply: ResponseId,
    /// Scripts route by its fragment, which the reply knows nothing of.
    pub url: Url,
    pub scripts: Scripts,
    pub wait: Option<Wait>,
    /// What a worker has made stays with its tenant.
    pub tenant: Tenant,
}

/// The end of a visit, and who else may have it.
#[derive(Clone)]
pub struct Outcome {
    pub opened: Opened,
    /// Until when the documents on the way are cached. `None` if one is not, and then nobody else may have it.
    pub fresh_until: Option<Instant>,
    /// Whether a second try could hardly do better.
    pub is_final: bool,
}

pub struct Pages {
    cache: Cache<Key, Opened>,
    building: DashMap<Key, Arc<OnceCell<Outcome>>>,
}

impl Pages {
    pub fn new(budget: &Budget) -> Pages {
        Pages { cache: Cache::new("page", budget, CACHE_BYTES), building: DashMap::with_shard_amount(4) }
    }

    /// The cached result, or the one being built, or else that of `visit`. If the caller who builds it leaves, the next
    /// takes over.
    pub async fn get_or_build(
        &self,
        key: Key,
        visit: impl Future<Output = Result<Outcome, Error>>,
    ) -> Result<Opened, Error> {
        if let Some(opened) = self.cache.get(&key) {
            return Ok(opened);
        }
        let share = Share { cell: Some(self.building.entry(key.clone()).or_default().clone()), key, pages: self };
        let mut visit = Some(Box::pin(visit));
        let build = async || {
            let outcome = visit.take().expect("the cell runs this once").await?;
            self.keep(&share.key, &outcome);
            Ok::<_, Error>(outcome)
        };
        let outcome = share.cell.as_ref().expect("it is held until the drop").get_or_try_init(build).await?;
        match visit.filter(|_| outcome.fresh_until.is_none()) {
            Some(own_visit) => Ok(own_visit.await?.opened),
            None => Ok(outcome.opened.clone()),
        }
    }

    fn keep(&self, key: &Key, outcome: &Outcome) {
        self.building.remove(key);
        let Some(fresh_until) = outcome.fresh_until.filter(|_| outcome.is_final) else { return };
        let Content::Page(page) = &outcome.opened.content else { return };
        let report = page.render.as_ref().map_or(0, |report| {
            let requests = report.requests.iter().map(|request| size_of_val(request) + request.url.len());
            let console = report.console.iter().map(|message| size_of_val(message) + message.text.len());
            requests.chain(console).sum::<usize>()
        });
        let lifetime = fresh_until.saturating_duration_since(Instant::now());
        self.cache.insert(key.clone(), outcome.opened.clone(), page.bytes() + report, lifetime);
    }
}

/// One caller's interest in a Page that is being built. The last to leave clears the entry.
struct Share<'a> {
    pages: &'a Pages,
    key: Key,
    cell: Option<Arc<OnceCell<Outcome>>>,
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.cell = None;
        self.pages.building.remove_if(&self.key, |_, cell| Arc::strong_count(cell) == 1);
    }
}
