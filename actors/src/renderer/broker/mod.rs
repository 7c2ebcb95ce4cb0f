//! Answers a page's requests. The origin is the one that the server loaded, whatever the worker says.

mod exchange;
mod folder;
mod ledger;
mod relay;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use exchange::Exchange;
pub use folder::Folder;
use gleaner_dom::{RequestRecord, ResourceType};
use gleaner_policy::cors::Preflight;
use gleaner_policy::csp;
use gleaner_wire::{Request, StorageArea};
use ledger::Ledger;
use parking_lot::Mutex;
pub use relay::{Outgoing, Room};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::Url;

use crate::extensions::Party;
use crate::{Call, Fetcher, Profile, RenderConfig, Tap};

/// The sockets and event sources that a page may have open at once, and as many other bodies may be streamed.
const MAX_OPEN: usize = 32;

/// The server's side of one page's dealings with the world.
pub struct Broker {
    url: Url,
    profile: Profile,
    fetcher: Fetcher,
    /// Cancelled when the page has used up its bytes.
    call: Mutex<Call>,
    allows_cross_origin: bool,
    folder: Option<Folder>,
    /// Set if extensions are loaded.
    party: Option<Party>,
    /// If set, these scripts are all that the page may ask for.
    only_scripts: Option<HashSet<Url>>,
    ledger: Mutex<Ledger>,
    channels: Arc<Semaphore>,
    streamed_bodies: Arc<Semaphore>,
    /// Until when each preflight that has passed holds, by its `Origin` and whether the request had credentials.
    passed: Mutex<HashMap<(Url, Preflight, String, bool), Instant>>,
}

impl Broker {
    /// A broker for the document at `url`.
    pub fn new(url: Url, profile: &Profile, fetcher: &Fetcher, config: &RenderConfig, call: &Call) -> Broker {
        Broker {
            url,
            profile: profile.clone(),
            fetcher: fetcher.clone(),
            call: Mutex::new(call.within(call.remaining())),
            allows_cross_origin: config.allow_cross_origin,
            folder: None,
            party: None,
            only_scripts: None,
            ledger: Mutex::new(Ledger::new(config.max_requests, config.max_bytes)),
            channels: Arc::new(Semaphore::new(MAX_OPEN)),
            streamed_bodies: Arc::new(Semaphore::new(MAX_OPEN)),
            passed: Mutex::default(),
        }
    }

    /// Lets a live page's requests go on while it is paused. They end with its worker, or at the Fetcher's timeout.
    pub fn outliving_its_call(self) -> Broker {
        self.detach();
        self
    }

    /// Gives a live page's next turn its own requests and bytes.
    pub fn begin_turn(&self, config: &RenderConfig) {
        self.ledger.lock().renew(config.max_requests, config.max_bytes);
        self.passed.lock().clear();
        self.detach();
    }

    fn detach(&self) {
        let mut call = self.call.lock();
        *call = Call { tenant: call.tenant.clone(), ..Call::new(Duration::MAX) };
    }

    /// Lets a local page load from its folder.
    pub fn with_folder(self, folder: Option<Folder>) -> Broker {
        Broker { folder, ..self }
    }

    /// Lets extensions' code in the worker call the server.
    pub fn with_party(self, party: Option<Party>) -> Broker {
        Broker { party, ..self }
    }

    pub fn party(&self) -> Option<&Party> {
        self.party.as_ref()
    }

    /// Whether `url` may be read without its origin's consent.
    fn may_read(&self, url: &Url) -> bool {
        self.allows_cross_origin || self.party.as_ref().is_some_and(|party| party.has_access(url))
    }

    /// Refuses every request but those for `scripts`, if there is such a list.
    pub fn with_only_scripts(self, scripts: Option<HashSet<Url>>) -> Broker {
        Broker { only_scripts: scripts, ..self }
    }

    /// The document's address.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The value of `document.cookie`, which has no HttpOnly cookie in it.
    pub fn cookies(&self) -> String {
        self.profile.script_cookies(&self.url)
    }

    pub fn set_cookie(&self, cookie: &str) {
        self.profile.set_script_cookie(&self.url, cookie);
    }

    pub fn tap(&self) -> Option<&Arc<Tap>> {
        self.profile.tap()
    }

    pub fn storage(&self) -> StorageArea {
        self.profile.storage(&self.url)
    }

    /// Logs a request, and refuses at once what the limits and flags rule out.
    pub fn admit(self: &Arc<Self>, request: Request) -> Result<Exchange, String> {
        let mut ledger = self.ledger.lock();
        let entry = ledger.open(&request);
        let is_listed = |scripts: &HashSet<Url>| {
            request.resource == ResourceType::Script
                && (request.method == "GET" && request.headers.is_empty() && request.body.is_none())
                && scripts.contains(&request.url)
        };
        let verdict = match self.only_scripts.as_ref().is_none_or(is_listed) {
            // An extension's files cost no traffic, and are not for the page's policy to refuse.
            _ if request.url.scheme() == gleaner_addons::SCHEME => Ok(()),
            true => ledger.charge_request(&request).and_then(|()| self.check_limits(&request, &request.url, false)),
            false => Err("requests from scripts are off (--js-no-network)".to_owned()),
        };
        match verdict.and_then(|()| self.leave_to_stay_open(&request)) {
            Ok(leave) => Ok(Exchange::new(self.clone(), entry, request, leave)),
            Err(refusal) => {
                ledger.close(entry, Some(&refusal));
                Err(refusal)
            }
        }
    }

    /// Holds one address of a request to the page's own Content-Security-Policy.
    fn check_limits(&self, request: &Request, url: &Url, is_redirected: bool) -> Result<(), String> {
        if request.limits.iter().map(|limit| limit.len() + 1).sum::<usize>() > 2 * csp::MOST_BYTES {
            return Err("the page's Content-Security-Policy is too long".to_owned());
        }
        csp::check_limits(&request.limits, url, &self.url, is_redirected)
    }

    /// A body that gets none comes whole.
    fn leave_to_stay_open(&self, request: &Request) -> Result<Option<OwnedSemaphorePermit>, String> {
        if matches!(request.resource, ResourceType::EventSource | ResourceType::WebSocket) {
            let too_many = |_| format!("the page has {MAX_OPEN} sockets and event sources open already");
            return self.channels.clone().try_acquire_owned().map(Some).map_err(too_many);
        }
        let may_stream = request.may_stream && request.integrity.is_empty();
        Ok(may_stream.then(|| self.streamed_bodies.clone().try_acquire_owned().ok()).flatten())
    }

    /// Whether requests are under way, and none has begun or ended for this long.
    pub fn has_waited(&self, time: Duration) -> bool {
        self.ledger.lock().has_waited(time)
    }

    /// Whether a request was refused for the page's budget.
    pub fn is_over_budget(&self) -> bool {
        self.ledger.lock().is_over_budget()
    }

    /// The page's requests, in order.
    pub fn take_log(&self) -> Vec<RequestRecord> {
        self.ledger.lock().take_log()
    }

    /// The same for a page that will make more.
    pub fn log(&self) -> Vec<RequestRecord> {
        self.ledger.lock().log().to_vec()
    }
}
