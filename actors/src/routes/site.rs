//! One tenant's knowledge of one site: its survey, and how each of its tools has fared.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use gleaner_discover::intent::Index;
use gleaner_discover::published::is_description;
use gleaner_discover::readiness::Signal;
use gleaner_discover::{SiteTool, Skip, Values};
use gleaner_policy::input::strip_userinfo;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use url::Url;

use super::courier::Courier;
use super::survey::{Survey, survey};
use super::{A_DAY, Asker, age, or_without};
use crate::store::SiteRecord;
use crate::{Browser, Call, Error};

/// How long a limited refresh, a survey that was cut short and a copy in memory each hold.
pub const A_WHILE: Duration = Duration::from_mins(10);
/// About what a tool takes in memory.
const TOOL_BYTES: usize = 600;

/// Whether to look again at a site that is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    /// Only after a day.
    No,
    /// Unless that was asked for in the last ten minutes.
    Limited,
    /// Yes, and prove its tools again.
    Always,
}

/// What a site has published.
pub struct Site {
    /// Its origin, or the address of its description.
    pub key: String,
    /// When it was surveyed.
    pub surveyed: SystemTime,
    pub(super) survey: Arc<Survey>,
    /// By the tool's name, each with its time.
    pub(super) checks: Mutex<HashMap<String, (Check, SystemTime)>>,
    /// The arguments with which a tool has last worked. They are a caller's, and so are not stored.
    pub(super) worked_with: Mutex<HashMap<String, Values>>,
    index: OnceLock<Index>,
}

/// How a tool has fared.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Check {
    pub has_worked: bool,
    /// Those in a row that the site itself answered.
    pub failures: u8,
    /// Of the last call, if it did not work.
    pub reason: String,
}

impl SiteRecord for Check {
    const KIND: &str = "check";
    const MOST: u32 = 5000;
}

impl Site {
    /// The score card.
    pub fn signals(&self) -> Vec<Signal> {
        self.survey.findings.signals()
    }

    /// What could not become a tool.
    pub fn skipped(&self) -> &[Skip] {
        &self.survey.catalog.skipped
    }

    /// Whether a place did not answer in time.
    pub fn is_partial(&self) -> bool {
        self.survey.is_partial
    }

    /// Proven or not.
    pub fn tools(&self) -> &[SiteTool] {
        &self.survey.catalog.tools
    }

    /// It is made on first use, which takes a while for a large site.
    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self.tools()))
    }

    fn will_do(&self, refresh: Refresh, asked: SystemTime) -> bool {
        let refreshed = self.survey.refreshed;
        match refresh {
            Refresh::No => age(self.surveyed) < if self.is_partial() { A_WHILE } else { A_DAY },
            Refresh::Limited => refreshed.is_some_and(|time| age(time) < A_WHILE),
            Refresh::Always => refreshed > Some(asked),
        }
    }
}

impl Browser {
    /// What the site of `url` has published. If it has to be surveyed, that page is the one that is judged.
    pub async fn site(&self, url: &Url, refresh: Refresh, call: &Call) -> Result<Arc<Site>, Error> {
        let (mut url, asked, routes, store) = (url.clone(), SystemTime::now(), &self.0.routes, &self.0.store);
        strip_userinfo(&mut url);
        url.set_query(None);
        url.set_fragment(None);
        let key = (
            call.tenant.clone(),
            if is_description(&url) { url.to_string() } else { url.origin().ascii_serialization() },
        );
        let cached = || routes.sites.get(&key).filter(|site| site.will_do(refresh, asked));
        if let Some(site) = cached() {
            return Ok(site);
        }
        let _turn = routes.turn_to_survey(&key, call).await?;
        if let Some(site) = cached() {
            return Ok(site);
        }
        let site_of = |survey, surveyed| Site {
            key: key.1.clone(),
            surveyed,
            survey,
            checks: Mutex::default(),
            worked_with: Mutex::default(),
            index: OnceLock::new(),
        };
        let stored = or_without(store.site_records::<Survey>(Some(&key.1), call).await).pop();
        let site =
            match stored.map(|kept| site_of(kept.value, kept.touched)).filter(|site| site.will_do(refresh, asked)) {
                Some(site) => site,
                None => {
                    // Probes that use up their time must leave some to keep what was found.
                    let courier = Courier::new(&self.0, &Asker::default(), &call.within(call.remaining().mul_f32(0.9)));
                    let found = Box::pin(survey(&url, &courier)).await?;
                    let found = Arc::new(Survey { refreshed: (refresh != Refresh::No).then(SystemTime::now), ..found });
                    or_without(store.keep(&key.1, "", found.clone(), call).await);
                    if refresh == Refresh::Always {
                        or_without(store.forget::<Check>(&key.1, None, call).await);
                    }
                    site_of(found, SystemTime::now())
                }
            };
        let checks = or_without(store.site_records::<Check>(Some(&key.1), call).await).into_iter();
        site.checks.lock().extend(checks.map(|kept| (kept.name, (Check::clone(&kept.value), kept.touched))));
        let (bytes, site) =
            (site.tools().iter().map(|tool| TOOL_BYTES * (2 + tool.parameters.len())).sum::<usize>(), Arc::new(site));
        routes.sites.insert(key, site.clone(), bytes + 8 * TOOL_BYTES, A_WHILE);
        Ok(site)
    }
}
