//! A page's requests. The server makes them; only `data:` and `blob:` are answered here.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use bytes::Bytes;
use gleaner_dom::{ConsoleLevel, ResourceType};
use gleaner_wire::{Credentials, Mode, Redirect, Request, RequestId, Response, ResponseKind, ToServer, ToWorker};
use rustc_hash::{FxBuildHasher, FxHashMap};
use url::{Position, Url};

use crate::quickjs::{Context, Result};
use crate::realm::Realm;

/// The same request, made more often than this, is a poll.
const MOST_REPEATS: u32 = 5;

/// Past this many unanswered requests, new ones fail.
const MOST_PENDING: usize = 4096;

/// A response, or why there is none.
pub type Outcome = std::result::Result<Response, String>;

type Callback = Box<dyn FnOnce(&Realm, Outcome) -> Result<()>>;

#[derive(Default)]
pub struct Network {
    pending: RefCell<FxHashMap<RequestId, Pending>>,
    /// How often each request has been made, by its hash.
    repeats: RefCell<FxHashMap<u64, u32>>,
    /// How many requests have begun or ended.
    changes: Cell<u64>,
    /// The type and bytes behind each `blob:` URL.
    pub blobs: RefCell<FxHashMap<String, (String, Bytes)>>,
}

struct Pending {
    context: Context,
    callback: Callback,
    sent: Instant,
    /// False for beacons and polls.
    matters: bool,
    /// Whether settling waits for it, which it does only in the turn that made it.
    is_awaited: bool,
}

/// A GET with no headers, which [`Realm::fetch`] will number.
pub fn plain_request(url: Url, resource: ResourceType, mode: Mode, credentials: Credentials) -> Request {
    let method = "GET".to_owned();
    Request {
        id: 0,
        url,
        method,
        headers: Vec::new(),
        body: None,
        resource,
        mode,
        credentials,
        redirect: Redirect::Follow,
    }
}

impl Network {
    pub(super) fn begin_turn(&self) {
        self.pending.borrow_mut().values_mut().for_each(|pending| pending.is_awaited = false);
    }

    /// The sixth press of a button is no poll.
    pub(super) fn forget_repeats(&self) {
        self.repeats.take();
    }

    pub(super) fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// How many requests that could change the page are still open.
    pub(super) fn unanswered(&self) -> usize {
        self.pending.borrow().values().filter(|pending| pending.matters).count()
    }

    /// How long the youngest of those that are awaited has been open.
    pub(super) fn least_wait(&self) -> Option<Duration> {
        self.pending
            .borrow()
            .values()
            .filter(|pending| pending.is_awaited)
            .map(|pending| pending.sent)
            .max()
            .map(|sent| sent.elapsed())
    }

    /// Whether a beacon, a poll or a request of an earlier turn is open.
    pub(super) fn has_polls(&self) -> bool {
        self.pending.borrow().values().any(|pending| !pending.is_awaited)
    }

    fn is_poll(&self, request: &Request) -> bool {
        let mut repeats = self.repeats.borrow_mut();
        let count = repeats.entry(FxBuildHasher.hash_one((&request.method, &request.url, &request.body))).or_default();
        *count += 1;
        *count > MOST_REPEATS
    }

    fn answer_locally(&self, url: &Url) -> Option<Outcome> {
        let found = match url.scheme() {
            "data" => data_url::DataUrl::process(url.as_str())
                .ok()
                .and_then(|data| Some((data.mime_type().to_string(), data.decode_to_vec().ok()?.0.into()))),
            "blob" => self.blobs.borrow().get(&url[..Position::AfterQuery]).cloned(),
            _ if self.pending.borrow().len() >= MOST_PENDING => {
                return Some(Err("too many requests at once".to_owned()));
            }
            _ => return None,
        };
        Some(found.ok_or_else(|| "the address holds nothing".to_owned()).map(|(content_type, body)| Response {
            kind: ResponseKind::Basic,
            url: url.clone(),
            redirected: false,
            status: 200,
            status_text: "OK".to_owned(),
            headers: vec![("content-type".to_owned(), content_type)],
            body,
        }))
    }
}

impl Realm {
    /// Starts a request. `callback` runs in a later task, unless the request is aborted.
    pub fn fetch(&self, request: Request, callback: impl FnOnce(&Realm, Outcome) -> Result<()> + 'static) -> RequestId {
        let matters = request.resource != ResourceType::Beacon && !self.network.is_poll(&request);
        let (id, known) = self.start_request(request);
        let pending = Pending {
            context: self.context,
            callback: Box::new(callback),
            sent: Instant::now(),
            matters,
            is_awaited: matters,
        };
        self.network.pending.borrow_mut().insert(id, pending);
        if self.is_closed() {
            self.abort_fetch(id);
        }
        if let Some(outcome) = known {
            self.queue_task(move |realm| realm.deliver(id, outcome));
        }
        id
    }

    /// Makes a request and waits for it, as a synchronous `XMLHttpRequest` does.
    pub fn fetch_now(&self, request: Request) -> Outcome {
        self.await_response(self.start_request(request), Duration::MAX)
    }

    /// Makes requests in parallel, and waits a short while for them all.
    pub fn fetch_together(&self, requests: impl Iterator<Item = Request>) -> Vec<Outcome> {
        const PATIENCE: Duration = Duration::from_secs(1);
        let (since, started) =
            (Instant::now(), requests.map(|request| self.start_request(request)).collect::<Vec<_>>());
        started
            .into_iter()
            .map(|started| self.await_response(started, PATIENCE.saturating_sub(since.elapsed())))
            .collect()
    }

    /// Gives the outcome too, if it is known at once.
    fn start_request(&self, mut request: Request) -> (RequestId, Option<Outcome>) {
        request.id = self.link.new_request_id();
        self.network.changes.update(|changes| changes + 1);
        let too_large =
            |request| (!self.link.send(&ToServer::Fetch(request))).then(|| Err("the request is too large".to_owned()));
        (request.id, self.network.answer_locally(&request.url).or_else(|| too_large(request)))
    }

    fn await_response(&self, (id, known): (RequestId, Option<Outcome>), patience: Duration) -> Outcome {
        let outcome = known.or_else(|| Some(self.receive_response(patience, |own| own == id)?.1));
        outcome.unwrap_or_else(|| Err("no reply in time".to_owned()))
    }

    fn receive_response(
        &self,
        patience: Duration,
        is_wanted: impl Fn(RequestId) -> bool,
    ) -> Option<(RequestId, Outcome)> {
        let is_wanted = |message: &ToWorker| matches!(message, ToWorker::Response(id, _) if is_wanted(*id));
        let ToWorker::Response(id, outcome) = self.link.receive(patience.min(self.budget.time_left()), is_wanted)?
        else {
            return None;
        };
        self.network.changes.update(|changes| changes + 1);
        // The reply may have set some.
        self.environment.forget_cookies();
        Some((id, outcome))
    }

    pub fn abort_fetch(&self, id: RequestId) {
        if self.network.pending.borrow_mut().remove(&id).is_some() {
            self.link.send(&ToServer::Abort(id));
        }
    }

    pub fn abort_all_fetches(&self) {
        let pending = self.network.pending.borrow();
        let own: Vec<_> = pending.iter().filter(|(_, own)| own.context == self.context).map(|(&id, _)| id).collect();
        drop(pending);
        own.into_iter().for_each(|id| self.abort_fetch(id));
    }

    pub fn log_failed_request(&self, url: &Url, why: &str) {
        self.console.log(ConsoleLevel::Error, &format!("Failed to load {url}: {why}"));
    }

    /// Waits up to `patience` for a response, and runs its callback. False if none came.
    pub(super) fn run_next_response(&self, patience: Duration) -> bool {
        let Some((id, outcome)) = self.receive_response(patience, |_| true) else { return false };
        let context = self.network.pending.borrow().get(&id).map_or(self.context, |pending| pending.context);
        context.enter(|realm| realm.run_task(|realm| realm.deliver(id, outcome)));
        true
    }

    fn deliver(&self, id: RequestId, outcome: Outcome) -> Result<()> {
        let pending = self.network.pending.borrow_mut().remove(&id);
        pending.map_or(Ok(()), |pending| (pending.callback)(self, outcome))
    }
}
