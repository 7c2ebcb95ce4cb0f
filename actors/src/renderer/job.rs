//! A page to render, in the server's terms.

use std::sync::Arc;
use std::time::Duration;

use gleaner_policy::site::Site;
use gleaner_wire::{Limits, Load, Wait};

use super::Broker;
use crate::extensions::Party;
use crate::{Config, Tenant};

/// Whom a worker serves once it has run a page's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub tenant: Tenant,
    pub site: Site,
}

/// All that is needed to give a page to a worker, and to another if that one turns out to be dead.
pub struct Job {
    /// `None` for a page that gets a worker of its own and shares no bytecode: one with credentials, or a local one.
    pub binding: Option<Binding>,
    pub broker: Arc<Broker>,
    pub html: Arc<str>,
    pub encoding: &'static str,
    pub referrer: String,
    pub policies: Vec<String>,
    pub wait: Option<Wait>,
    /// Whether the page keeps its worker. That worker is a new one, and `binding` tells only whose bytecode it shares.
    pub stays_live: bool,
    pub is_driven: bool,
}

impl Job {
    /// The message that starts a render which must end within `time_left`.
    pub fn load(&self, config: &Config, time_left: Duration) -> Load {
        let languages = config.fetch.accept_language.split(',').filter_map(|item| item.split(';').next());
        // Half the largest number is no cap, and leaves the worker room to add to it.
        let memory = Some(config.render.memory_limit).filter(|&bytes| bytes > 0).unwrap_or(usize::MAX / 2);
        Load {
            url: self.broker.url().clone(),
            referrer: self.referrer.clone(),
            html: self.html.to_string(),
            encoding: self.encoding.to_owned(),
            policies: self.policies.clone(),
            heeds_policies: !config.render.no_csp,
            checks_integrity: !config.render.no_sri,
            user_agent: config.fetch.user_agent.clone(),
            mimics_chrome: config.fetch.tls_mimic,
            languages: languages.map(|language| language.trim().to_owned()).collect(),
            storage: self.broker.storage(),
            wait: self.wait.clone().map(|wait| Wait { time: wait.time.min(time_left), ..wait }),
            stays_live: self.stays_live,
            is_driven: self.is_driven,
            is_offline: self.broker.tap().is_some_and(|tap| tap.rules().is_offline),
            viewport: self.broker.tap().and_then(|tap| tap.viewport()).unwrap_or_default(),
            role: self.broker.party().map(Party::role).unwrap_or_default(),
            limits: Limits { time: config.render.timeout.min(time_left), memory },
        }
    }
}
