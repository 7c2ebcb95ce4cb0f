//! A Session's mailbox. It lends the state to one call at a time, in order, and never waits for one. So its end always
//! gets through.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use metrics::gauge;
use parking_lot::Mutex;
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, MessagingErr, RpcReplyPort, SpawnErr};
use tokio::sync::SetOnce;
use tokio_util::task::AbortOnDropHandle;

use super::history::KeptPages;
use super::{Overview, State};
use crate::{Error, Profile, faults};

/// A call that waits for its turn.
pub type Borrower = RpcReplyPort<Result<Loan, Error>>;

/// The registry's handle of one session's actor.
pub struct SessionHandle(ActorRef<Message>, Arc<Shared>);

/// What can be known of a session without waiting for it.
struct Shared {
    overview: Mutex<Overview>,
    is_lent: AtomicBool,
    /// What the calls that it cut short are told.
    end: SetOnce<Error>,
}

impl SessionHandle {
    /// Starts a session that stops by itself after `ttl` without a call.
    pub async fn start(
        id: Arc<str>,
        profile: Profile,
        kept: &KeptPages,
        ttl: Duration,
        supervisor: ActorCell,
    ) -> Result<SessionHandle, SpawnErr> {
        let state = Box::new(State::new(id, profile, kept.clone()));
        let shared = Arc::new(Shared { overview: state.overview().into(), is_lent: false.into(), end: SetOnce::new() });
        let (actor, _) =
            Actor::spawn_linked(None, SessionActor { ttl, shared: shared.clone() }, state, supervisor).await?;
        Ok(SessionHandle(actor, shared))
    }

    /// Queues a call. If the session has just stopped, its port closes.
    pub fn lend(&self, borrower: Borrower) {
        let _ = self.0.cast(Message::Lend(borrower));
    }

    /// Stops the session. The call that has it, and those that wait, fail with `error`.
    pub fn end(self, error: Error) {
        let _ = self.0.cast(Message::End(error));
    }

    /// The session as its last call left it.
    pub fn overview(&self) -> Overview {
        self.1.overview.lock().clone()
    }

    /// Whether a call has it.
    pub fn is_in_use(&self) -> bool {
        self.1.is_lent.load(Relaxed)
    }

    /// Whether it has neither stopped nor begun to.
    pub fn is_running(&self) -> bool {
        self.0.get_status() <= ractor::ActorStatus::Running
    }

    /// Names it in supervision events.
    pub fn id(&self) -> ActorId {
        self.0.get_id()
    }
}

/// The state, in one call's hands. It goes back when this drops, on a cancel or a panic too.
pub struct Loan {
    state: Option<Box<State>>,
    actor: ActorRef<Message>,
    shared: Arc<Shared>,
}

impl Loan {
    pub(super) fn state(&self) -> &State {
        self.state.as_ref().expect("it is held until the drop")
    }

    pub(super) fn state_mut(&mut self) -> &mut State {
        self.state.as_mut().expect("it is held until the drop")
    }

    /// Waits for the session to end.
    pub(super) async fn ended(&self) -> Error {
        self.shared.end.wait().await.clone()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some(mut state) = self.state.take() else { return };
        state.window_mut().history.catch_up();
        *self.shared.overview.lock() = state.overview();
        self.shared.is_lent.store(false, Relaxed);
        let _ = self.actor.cast(Message::Return(state));
    }
}

enum Message {
    Lend(Borrower),
    Return(Box<State>),
    End(Error),
    StopIfIdle,
}

struct SessionActor {
    ttl: Duration,
    shared: Arc<Shared>,
}

struct Desk {
    /// `None` while it is lent.
    state: Option<Box<State>>,
    /// The edge's admission bounds it.
    waiting: VecDeque<Borrower>,
    idle_since: Instant,
    /// Or it would sleep on long after its session has gone.
    timer: AbortOnDropHandle<Result<(), MessagingErr<Message>>>,
}

impl Actor for SessionActor {
    type Msg = Message;
    type State = Desk;
    type Arguments = Box<State>;

    async fn pre_start(&self, myself: ActorRef<Message>, state: Box<State>) -> Result<Desk, ActorProcessingErr> {
        gauge!("gleaner_sessions").increment(1);
        let timer = AbortOnDropHandle::new(myself.send_after(self.ttl, || Message::StopIfIdle));
        Ok(Desk { state: Some(state), waiting: VecDeque::new(), idle_since: Instant::now(), timer })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        desk: &mut Desk,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("session");
        match message {
            Message::Lend(borrower) => {
                desk.waiting.retain(|waiting| !waiting.is_closed());
                desk.waiting.push_back(borrower);
            }
            Message::Return(state) => (desk.state, desk.idle_since) = (Some(state), Instant::now()),
            Message::End(error) => {
                desk.waiting.drain(..).for_each(|borrower| _ = borrower.send(Err(error.clone())));
                let _ = self.shared.end.set(error);
                myself.stop(None);
            }
            Message::StopIfIdle => {
                let idle = if desk.state.is_some() { desk.idle_since.elapsed() } else { Duration::ZERO };
                match self.ttl.checked_sub(idle) {
                    Some(rest) => desk.timer = AbortOnDropHandle::new(myself.send_after(rest, || Message::StopIfIdle)),
                    None => myself.stop(None),
                }
            }
        }
        if let Some(borrower) = desk.waiting.pop_front_if(|_| desk.state.is_some()) {
            self.shared.is_lent.store(true, Relaxed);
            // If the caller has left, the loan drops here and comes back.
            let _ = borrower.send(Ok(Loan { state: desk.state.take(), actor: myself, shared: self.shared.clone() }));
        }
        Ok(())
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        gauge!("gleaner_sessions").decrement(1);
    }
}
