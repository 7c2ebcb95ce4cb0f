//! One worker process, and the server's half of the conversation with it.
//!
//! The worker is trusted with nothing. It is never told a secret, the [`Broker`] decides what it may fetch, and all
//! that it says is bounded in size and in rate.

mod broker;
mod job;
mod pipes;
mod process;
mod vetting;

use std::collections::HashMap;
use std::sync::{Arc, Once, OnceLock, Weak};
use std::time::Duration;

pub use broker::{Broker, Folder};
use broker::{Outgoing, Room};
use bytes::Bytes;
use gleaner_dom::ResourceType;
use gleaner_wire::{Event, Load, Piece, Ready, Rendered, RequestId, Response, Resume, ScriptHash, ToServer, ToWorker};
pub use job::{Binding, Job};
use metrics::gauge;
pub use pipes::try_worker;
use pipes::{Credit, Outbox};
pub use process::{WORKER_ARGUMENT, launch};
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, ActorRuntime, ActorStatus, SpawnErr};
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
pub use vetting::shorten;

use crate::tenancy::priority;
use crate::{Cache, faults};

/// A worker that takes longer than this to forget a page is stuck.
const UNLOAD_TIMEOUT: Duration = Duration::from_secs(3);
/// A page's requests that may be under way at once.
const MAX_PENDING_REQUESTS: usize = 2048;
/// What a worker is taken to hold where the system does not tell.
const USUAL_BYTES: usize = 16 << 20;
const BYTECODE_LIFETIME: Duration = Duration::from_hours(1);

/// Compiled scripts. They are as good as native code, so they never leave their tenant and site, and the server never
/// looks inside them. They die with the server, which keeps builds apart.
pub type BytecodeCache = Cache<(Binding, ScriptHash), Bytes>;

/// The handle of the actor that owns a worker. The process is killed when the actor stops.
#[derive(Clone)]
pub struct Renderer {
    actor: ActorRef<Message>,
    process_id: Arc<OnceLock<u32>>,
    is_demoted: bool,
}

/// Resolves when the page has rendered, and fails if the worker ends first.
pub type Rendering = oneshot::Receiver<Box<Rendered>>;

impl Renderer {
    /// Starts a worker without waiting for it.
    pub fn spawn(supervisor: ActorCell, bytecode: BytecodeCache) -> Result<Renderer, SpawnErr> {
        let process_id = Arc::new(OnceLock::new());
        let (actor, _) =
            ActorRuntime::spawn_linked_instant(None, RendererActor, (bytecode, process_id.clone()), supervisor)?;
        Ok(Renderer { actor, process_id, is_demoted: false })
    }

    pub fn id(&self) -> ActorId {
        self.actor.get_id()
    }

    pub fn is_alive(&self) -> bool {
        self.actor.get_status() < ActorStatus::Draining
    }

    /// The memory that the worker takes.
    pub fn bytes(&self) -> usize {
        self.process_id.get().and_then(|&id| process::private_bytes(id)).unwrap_or(USUAL_BYTES)
    }

    /// Has it give way to all other work from now on, if it has started.
    pub fn demote(&mut self) {
        if let Some(&id) = self.process_id.get().filter(|_| !self.is_demoted) {
            priority::demote_worker(id);
            self.is_demoted = true;
        }
    }

    pub fn is_demoted(&self) -> bool {
        self.is_demoted
    }

    /// Hands the worker a page. `None` means that it died before any of the page's code could run.
    pub async fn start(&self, load: Load, job: &Job) -> Option<Rendering> {
        let (caller, started) = oneshot::channel();
        let (binding, broker) = (job.binding.clone(), job.broker.clone());
        self.actor.cast(Message::Start { load: Box::new(load), binding, broker, caller }).ok()?;
        started.await.ok()
    }

    /// Gives the paused page another turn.
    pub fn resume(&self, resume: Resume) -> Rendering {
        let (caller, rendering) = oneshot::channel();
        let _ = self.actor.cast(Message::Resume(Box::new(resume), caller));
        rendering
    }

    /// Kills the worker. Its supervisor sees an end with no reason, which is no failure.
    pub fn stop(&self) {
        self.actor.stop(None);
    }
}

enum Message {
    Start {
        load: Box<Load>,
        binding: Option<Binding>,
        broker: Arc<Broker>,
        caller: oneshot::Sender<Rendering>,
    },
    Resume(Box<Resume>, oneshot::Sender<Box<Rendered>>),
    Heard(ToServer, Credit),
    Answered(RequestId, Box<Result<Response, String>>),
    Streamed(RequestId, Piece, Room),
    /// For an extension's code, if the worker still has this Broker's page.
    Event(Weak<Broker>, Event),
    /// The worker is of no more use, for this reason.
    Failed(String),
}

struct RendererActor;

struct Worker {
    outbox: Outbox,
    bytecode: BytecodeCache,
    /// Whose code it has run. `None` also after a page that shares nothing.
    binding: Option<Binding>,
    stage: Stage,
    /// Set if its page stays live, after which it is given no other.
    live_tab: Option<LiveTab>,
    /// Fires unless the worker says in time that it has forgotten the last page.
    unload_timer: Option<AbortOnDropHandle<()>>,
    /// Owns the process.
    _pipes: AbortOnDropHandle<()>,
}

enum Stage {
    Idle,
    /// Until the worker says that it has started, what it sends comes from the page before.
    Starting(Arc<Broker>, oneshot::Sender<Rendering>),
    Running(Render),
}

struct Render {
    broker: Arc<Broker>,
    requests: HashMap<RequestId, Open>,
    /// The room of the pieces that came while it was paused, which keeps their connections from being read.
    unread: Vec<Room>,
    /// `None` while a live page is paused.
    caller: Option<oneshot::Sender<Box<Rendered>>>,
}

/// A request that has not ended. It is given up when this drops.
struct Open {
    _task: AbortOnDropHandle<()>,
    /// Set for a socket.
    outgoing: Option<Outgoing>,
}

/// Counts in `gleaner_live_tabs` for as long as it lasts.
struct LiveTab;

impl LiveTab {
    fn new() -> LiveTab {
        gauge!("gleaner_live_tabs").increment(1);
        LiveTab
    }
}

impl Drop for LiveTab {
    fn drop(&mut self) {
        gauge!("gleaner_live_tabs").decrement(1);
    }
}

impl Actor for RendererActor {
    type Msg = Message;
    type State = Worker;
    type Arguments = (BytecodeCache, Arc<OnceLock<u32>>);

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        (bytecode, process_id): Self::Arguments,
    ) -> Result<Worker, ActorProcessingErr> {
        let (outbox, _pipes) = pipes::connect(myself, process_id);
        Ok(Worker { outbox, bytecode, binding: None, stage: Stage::Idle, live_tab: None, unload_timer: None, _pipes })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        worker: &mut Worker,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("renderer");
        match message {
            Message::Start { load, binding, broker, caller } => {
                (worker.binding, worker.stage) = (binding, Stage::Starting(broker, caller));
                worker.live_tab = load.stays_live.then(LiveTab::new);
                worker.outbox.send(ToWorker::Load(load));
            }
            Message::Resume(resume, caller) => {
                if let Some(render) = worker.page() {
                    render.caller = Some(caller);
                    render.unread.clear();
                    worker.outbox.send(ToWorker::Resume(resume));
                }
            }
            Message::Heard(message, credit) => worker.hear(message, credit, &myself),
            Message::Answered(id, answer) => {
                if worker.is_wanted(id, !matches!(*answer, Ok(Response { is_open: true, .. }))) {
                    worker.outbox.send(ToWorker::Response(id, *answer));
                }
            }
            Message::Streamed(id, piece, room) => worker.pass_on(id, piece, room),
            Message::Event(broker, event) => {
                if worker.page().is_some_and(|render| Arc::as_ptr(&render.broker) == broker.as_ptr()) {
                    worker.outbox.send(ToWorker::Event(event));
                }
            }
            Message::Failed(reason) => myself.stop(Some(reason)),
        }
        Ok(())
    }
}

impl Worker {
    /// Its page, unless that is paused: a paused page may ask for nothing.
    fn running(&mut self) -> Option<&mut Render> {
        self.page().filter(|render| render.caller.is_some())
    }

    fn page(&mut self) -> Option<&mut Render> {
        match &mut self.stage {
            Stage::Running(render) => Some(render),
            _ => None,
        }
    }

    fn hear(&mut self, message: ToServer, credit: Credit, myself: &ActorRef<Message>) {
        match message {
            ToServer::Ready(ready) => warn_if_unsealed(&ready),
            ToServer::Started => self.begin(myself),
            ToServer::Fetch(request) => self.fetch(request, credit, myself),
            ToServer::Abort(id) => drop(self.running().and_then(|render| render.requests.remove(&id))),
            ToServer::Call(call) => self.call(call, credit, myself),
            ToServer::Send(id, piece) => self.send_on_socket(id, piece),
            ToServer::GetCookies => {
                let cookies = self.running().map(|render| render.broker.cookies());
                self.outbox.answer(ToWorker::Cookies(cookies.unwrap_or_default()), credit);
            }
            ToServer::SetCookie(cookie) => {
                if let Some(render) = self.running() {
                    render.broker.set_cookie(&cookie);
                }
            }
            ToServer::GetBytecode(hash) => {
                let bytecode = self.binding.clone().and_then(|binding| self.bytecode.get(&(binding, hash)));
                self.outbox.answer(ToWorker::Bytecode(bytecode), credit);
            }
            ToServer::PutBytecode(hash, bytecode) => {
                if let Some(binding) = self.binding.clone() {
                    let bytes = bytecode.len();
                    self.bytecode.insert((binding, hash), bytecode, bytes, BYTECODE_LIFETIME);
                }
            }
            ToServer::Rendered(rendered) => self.finish(rendered, myself),
            ToServer::Idle => self.unload_timer = None,
        }
    }

    fn begin(&mut self, myself: &ActorRef<Message>) {
        let Stage::Starting(broker, caller) = std::mem::replace(&mut self.stage, Stage::Idle) else {
            return myself.stop(Some("the worker spoke out of turn".into()));
        };
        let (done, rendering) = oneshot::channel();
        self.stage =
            Stage::Running(Render { broker, requests: HashMap::new(), unread: Vec::new(), caller: Some(done) });
        self.unload_timer = None;
        let _ = caller.send(rendering);
    }

    fn fetch(&mut self, request: gleaner_wire::Request, credit: Credit, myself: &ActorRef<Message>) {
        let (id, (outgoing, queued)) =
            (request.id, (request.resource == ResourceType::WebSocket).then(Outgoing::new).unzip());
        let admitted = self.with_room().and_then(|render| {
            render.broker.admit(request).map(|exchange| {
                let myself = myself.clone();
                let task = tokio::spawn(async move {
                    let answer = |answer| drop(myself.cast(Message::Answered(id, Box::new(answer))));
                    exchange
                        .run(queued, answer, |piece, room| drop(myself.cast(Message::Streamed(id, piece, room))))
                        .await;
                });
                render.requests.insert(id, Open { _task: AbortOnDropHandle::new(task), outgoing });
            })
        });
        if let Err(refusal) = admitted {
            self.outbox.answer(ToWorker::Response(id, Err(refusal)), credit);
        }
    }

    fn call(&mut self, call: gleaner_wire::Call, credit: Credit, myself: &ActorRef<Message>) {
        let (id, party) = (
            call.id,
            self.with_room().and_then(|render| {
                render.broker.party().cloned().map(|party| (party, render)).ok_or("no extension is loaded".to_owned())
            }),
        );
        let (party, render) = match party {
            Ok(found) => found,
            Err(refusal) => return self.outbox.answer(ToWorker::Response(id, Err(refusal)), credit),
        };
        let answer = party.call(call, || {
            let (myself, broker) = (myself.clone(), Arc::downgrade(&render.broker));
            Box::new(move |event| drop(myself.cast(Message::Event(broker.clone(), event))))
        });
        let (myself, url) = (myself.clone(), render.broker.url().clone());
        let task = tokio::spawn(async move {
            let answer = answer.await.map(|body| Response::local(url, Vec::new(), body.into()));
            drop((myself.cast(Message::Answered(id, Box::new(answer))), credit));
        });
        render.requests.insert(id, Open { _task: AbortOnDropHandle::new(task), outgoing: None });
    }

    /// Its page, if that may ask for one more thing.
    fn with_room(&mut self) -> Result<&mut Render, String> {
        let render = self.running().ok_or("the page has been closed")?;
        if render.requests.len() < MAX_PENDING_REQUESTS { Ok(render) } else { Err("too many requests at once".into()) }
    }

    /// Whether the page still waits for this request, which is forgotten if this `is_last` of it.
    fn is_wanted(&mut self, id: RequestId, is_last: bool) -> bool {
        let requests = self.page().map(|render| &mut render.requests);
        requests
            .is_some_and(|requests| if is_last { requests.remove(&id).is_some() } else { requests.contains_key(&id) })
    }

    fn pass_on(&mut self, id: RequestId, piece: Piece, room: Room) {
        if !self.is_wanted(id, piece.is_last()) {
            return;
        }
        match self.page().filter(|render| render.caller.is_none()) {
            Some(paused) => {
                paused.unread.push(room);
                self.outbox.send(ToWorker::Piece(id, piece));
            }
            None => self.outbox.answer(ToWorker::Piece(id, piece), room),
        }
    }

    fn send_on_socket(&mut self, id: RequestId, piece: Piece) {
        let outgoing = self.running().and_then(|render| render.requests.get(&id)?.outgoing.as_ref());
        if outgoing.is_some_and(|outgoing| !outgoing.push(piece)) && self.is_wanted(id, true) {
            self.outbox.send(ToWorker::Piece(id, Piece::Failure("the socket's buffer is full".to_owned())));
        }
    }

    fn finish(&mut self, mut rendered: Box<Rendered>, myself: &ActorRef<Message>) {
        let Some((Some(caller), broker)) = self.page().map(|render| (render.caller.take(), &render.broker)) else {
            return myself.stop(Some("the worker spoke out of turn".into()));
        };
        vetting::vet(&mut rendered, broker.url());
        broker.tap().into_iter().for_each(|tap| rendered.console.iter().for_each(|message| tap.log(message)));
        let _ended = self.live_tab.is_none().then(|| self.unload(myself));
        let _ = caller.send(rendered);
    }

    /// Gives back the stage that it ends, whose requests are given up when that drops.
    fn unload(&mut self, myself: &ActorRef<Message>) -> Stage {
        self.outbox.send(ToWorker::Unload);
        let myself = myself.clone();
        self.unload_timer = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::time::sleep(UNLOAD_TIMEOUT).await;
            myself.stop(Some("the worker did not let go of its page".into()));
        })));
        std::mem::replace(&mut self.stage, Stage::Idle)
    }
}

fn warn_if_unsealed(ready: &Ready) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::debug!(ready.seccomp, ready.landlock, "the first worker is ready");
        if !ready.seccomp && cfg!(target_os = "linux") {
            tracing::warn!(ready.landlock, "seccomp is not available, so page scripts run with a weaker sandbox");
        }
    });
}
