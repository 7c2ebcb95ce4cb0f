//! A page's requests. The server makes them; only `data:` and `blob:` are answered here.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use std::time::{Duration, Instant};

use gleaner_dom::{ConsoleLevel, ResourceType};
use gleaner_wire::{
    Call, Credentials, FrameId, Mode, Piece, Redirect, Request, RequestId, Response, ToServer, ToWorker, Topic,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use url::Url;

use super::local::Blobs;
use super::security::check_integrity;
use crate::quickjs::{Context, Result};
use crate::realm::Realm;

/// The same request, made more often than this, is a poll.
const MOST_REPEATS: u32 = 5;

/// Past this many unanswered requests, new ones fail.
const MOST_PENDING: usize = 4096;

/// A response, or why there is none.
pub type Outcome = std::result::Result<Response, String>;

type Callback = Box<dyn FnOnce(&Realm, Outcome) -> Result<()>>;

/// Takes what follows an open response.
pub type OnPiece = Rc<dyn Fn(&Realm, Piece) -> Result<()>>;

#[derive(Default)]
pub struct Network {
    pending: RefCell<FxHashMap<RequestId, Pending>>,
    /// How often each request has been made, by its hash.
    repeats: RefCell<FxHashMap<u64, u32>>,
    /// How many requests have begun or ended.
    changes: Cell<u64>,
    pub blobs: Blobs,
}

struct Pending {
    context: Context,
    /// Taken when the response comes.
    callback: Option<Callback>,
    on_piece: Option<OnPiece>,
    sent: Instant,
    /// Whether it is a socket or an event source, which is not expected to end.
    is_channel: bool,
    /// When a channel that is open was last used, in either direction.
    heard: Option<Instant>,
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
        integrity: String::new(),
        limits: Vec::new(),
        hides_referrer: false,
        may_stream: false,
    }
}

impl Pending {
    fn new(context: Context, callback: Callback, matters: bool) -> Pending {
        let (callback, sent) = (Some(callback), Instant::now());
        Pending {
            context,
            callback,
            on_piece: None,
            is_channel: false,
            heard: None,
            sent,
            matters,
            is_awaited: matters,
        }
    }

    /// For a channel on which an answer may now come.
    fn expect_news(&mut self) {
        if self.heard.is_some() {
            self.heard = Some(Instant::now());
            if !std::mem::replace(&mut self.is_awaited, true) {
                self.sent = Instant::now();
            }
        }
    }
}

impl Network {
    pub(super) fn begin_turn(&self) {
        self.pending.borrow_mut().values_mut().for_each(|pending| pending.is_awaited = false);
    }

    /// The sixth press of a button is no poll.
    pub fn forget_repeats(&self) {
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
    pub fn least_wait(&self) -> Option<Duration> {
        self.pending
            .borrow()
            .values()
            .filter(|pending| pending.is_awaited && pending.heard.is_none())
            .map(|pending| pending.sent)
            .max()
            .map(|sent| sent.elapsed())
    }

    /// How long the youngest channel has been awaited, and for how long all of them have been quiet.
    pub(super) fn channel_wait(&self) -> Option<(Duration, Duration)> {
        let pending = self.pending.borrow();
        let awaited = pending.values().filter(|pending| pending.is_awaited);
        let times = awaited.filter_map(|pending| Some((pending.sent.elapsed(), pending.heard?.elapsed())));
        times.reduce(|left, right| (left.0.min(right.0), left.1.min(right.1)))
    }

    /// Whether a beacon, a poll, a channel or a request of an earlier turn is open.
    pub(super) fn has_polls(&self) -> bool {
        self.pending.borrow().values().any(|pending| !pending.is_awaited || pending.heard.is_some())
    }

    /// Notes that something has come for a request, and gives whom to tell.
    fn hear<T>(&self, id: RequestId, stays_open: bool, listener: impl FnOnce(&mut Pending) -> Option<T>) -> Option<T> {
        let mut all = self.pending.borrow_mut();
        let pending = all.get_mut(&id)?;
        if pending.is_channel {
            (pending.heard, pending.matters) = (Some(Instant::now()), false);
        }
        let listener = listener(pending);
        if !stays_open {
            all.remove(&id);
        }
        listener
    }

    fn is_poll(&self, request: &Request) -> bool {
        let mut repeats = self.repeats.borrow_mut();
        let count = repeats.entry(FxBuildHasher.hash_one((&request.method, &request.url, &request.body))).or_default();
        *count += 1;
        *count > MOST_REPEATS
    }
}

impl Realm {
    /// Starts a request. `callback` runs in a later task, unless the request is aborted.
    pub fn fetch(&self, request: Request, callback: impl FnOnce(&Realm, Outcome) -> Result<()> + 'static) -> RequestId {
        self.fetch_in_pieces(request, Box::new(callback), None)
    }

    /// As [`Realm::fetch`]. With `on_piece`, the response may be open.
    pub fn fetch_in_pieces(&self, mut request: Request, callback: Callback, on_piece: Option<OnPiece>) -> RequestId {
        let matters = request.resource != ResourceType::Beacon && !self.network.is_poll(&request);
        let is_channel = matches!(request.resource, ResourceType::EventSource | ResourceType::WebSocket);
        if matters && request.method != "GET" {
            // A server may tell of a write's outcome on a channel.
            self.network.pending.borrow_mut().values_mut().for_each(Pending::expect_news);
        }
        request.may_stream = on_piece.is_some();
        let (id, known) = self.start_request(request);
        self.await_later(id, known, Pending { on_piece, is_channel, ..Pending::new(self.context, callback, matters) });
        id
    }

    fn await_later(&self, id: RequestId, known: Option<Outcome>, pending: Pending) {
        self.network.pending.borrow_mut().insert(id, pending);
        if self.is_closed() {
            self.abort_fetch(id);
        }
        if let Some(outcome) = known {
            self.queue_task(move |realm| realm.deliver(id, outcome));
        }
    }

    /// Asks something of the server's half of an extension. Settling waits for it as for a request.
    pub fn call_server(
        &self,
        frame: FrameId,
        topic: Topic,
        callback: impl FnOnce(&Realm, Outcome) -> Result<()> + 'static,
    ) {
        let (id, known) = self.start_call(frame, topic);
        self.await_later(id, known, Pending::new(self.context, Box::new(callback), true));
    }

    /// The same, and waits for it.
    pub fn call_server_now(&self, frame: FrameId, topic: Topic) -> Outcome {
        self.await_response(self.start_call(frame, topic), Duration::MAX)
    }

    fn start_call(&self, frame: FrameId, topic: Topic) -> (RequestId, Option<Outcome>) {
        let id = self.link.new_request_id();
        (id, self.send_if_room(ToServer::Call(Call { id, frame, topic })))
    }

    /// Gives the failure if it could not be sent.
    fn send_if_room(&self, message: ToServer) -> Option<Outcome> {
        if self.network.pending.borrow().len() >= MOST_PENDING {
            return Some(Err("too many requests at once".to_owned()));
        }
        (!self.link.send(&message)).then(|| Err("the request is too large".to_owned()))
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
        // The server refuses for itself, so that the request shows in its log.
        let refusal = self.confine(&mut request);
        let local = self.network.blobs.answer(&request);
        let local = local.map(|outcome| check_integrity(&request, refusal.map_or(outcome, Err)?));
        (request.id, local.or_else(|| self.send_if_room(ToServer::Fetch(request))))
    }

    fn await_response(&self, (id, known): (RequestId, Option<Outcome>), patience: Duration) -> Outcome {
        known.unwrap_or_else(|| {
            match self.receive(patience, |message| matches!(message, ToWorker::Response(own, _) if *own == id)) {
                Some(ToWorker::Response(_, outcome)) => outcome,
                _ => Err("no reply in time".to_owned()),
            }
        })
    }

    fn receive(&self, patience: Duration, is_wanted: impl Fn(&ToWorker) -> bool) -> Option<ToWorker> {
        let message = self.link.receive(patience.min(self.budget.time_left()), is_wanted)?;
        self.network.changes.update(|changes| changes + 1);
        // The reply may have set some.
        self.environment.forget_cookies();
        Some(message)
    }

    pub fn send_on_socket(&self, id: RequestId, piece: Piece) {
        if let Some(socket) = self.network.pending.borrow_mut().get_mut(&id) {
            socket.expect_news();
            self.link.send(&ToServer::Send(id, piece));
        }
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
        self.network.blobs.revoke_all_of(self.context);
    }

    pub fn log_failed_request(&self, url: &Url, why: &str) {
        self.console.log(ConsoleLevel::Error, &format!("Failed to load {url}: {why}"));
    }

    /// Waits up to `patience` for a response, a piece of one or an extension's event, and runs its callback. False if none came.
    pub fn run_next_response(&self, patience: Duration) -> bool {
        type Delivery = Box<dyn FnOnce(&Realm) -> Result<()>>;
        let run = |id, task: Delivery| {
            let context = self.network.pending.borrow().get(&id).map_or(self.context, |pending| pending.context);
            context.enter(|realm| realm.run_task(task));
        };
        match self
            .receive(patience, |it| matches!(it, ToWorker::Response(..) | ToWorker::Piece(..) | ToWorker::Event(_)))
        {
            Some(ToWorker::Event(event)) => self.receive_event(event),
            Some(ToWorker::Response(id, outcome)) => run(id, Box::new(move |realm| realm.deliver(id, outcome))),
            Some(ToWorker::Piece(id, piece)) => run(id, Box::new(move |realm| realm.deliver_piece(id, piece))),
            _ => return false,
        }
        true
    }

    /// Runs the events for extensions that have come by now.
    pub fn run_waiting_events(&self) {
        while !self.must_stop()
            && let Some(ToWorker::Event(event)) = self.receive(Duration::ZERO, |it| matches!(it, ToWorker::Event(_)))
        {
            self.receive_event(event);
        }
    }

    fn deliver(&self, id: RequestId, outcome: Outcome) -> Result<()> {
        let is_open = outcome.as_ref().is_ok_and(|response| response.is_open);
        let callback = self.network.hear(id, is_open, |pending| pending.callback.take());
        callback.map_or(Ok(()), |callback| callback(self, outcome))
    }

    fn deliver_piece(&self, id: RequestId, piece: Piece) -> Result<()> {
        let on_piece = self.network.hear(id, !piece.is_last(), |pending| pending.on_piece.clone());
        on_piece.map_or(Ok(()), |on_piece| on_piece(self, piece))
    }
}
