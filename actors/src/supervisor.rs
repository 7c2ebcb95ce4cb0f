//! The one supervision policy, and addresses that outlive the actors behind them.

use std::pin::Pin;
use std::time::{Duration, Instant};

use metrics::counter;
use ractor::{Actor, ActorCell, ActorRef, Message, MessagingErr, RpcReplyPort, SpawnErr};
use tokio::sync::{oneshot, watch};

use crate::{Call, Error};

const FIRST_DELAY: Duration = Duration::from_millis(20);
const LONGEST_DELAY: Duration = Duration::from_secs(5);
/// After this long without a failure, earlier ones are forgotten.
const HEALTHY_AFTER: Duration = Duration::from_secs(30);

/// When to restart one kind of actor: at once after a lone failure, then ever later while it keeps failing.
#[derive(Debug)]
pub struct Backoff {
    actor: &'static str,
    next_delay: Duration,
    longest_delay: Duration,
    last_failure: Option<Instant>,
}

impl Backoff {
    /// `actor` names it in logs and metrics.
    pub fn new(actor: &'static str) -> Backoff {
        Backoff { actor, next_delay: Duration::ZERO, longest_delay: LONGEST_DELAY, last_failure: None }
    }

    /// For an actor whose every start is costly.
    pub fn up_to(self, longest_delay: Duration) -> Backoff {
        Backoff { longest_delay, ..self }
    }

    /// Records a failure, and says how long to wait before the restart.
    pub fn failed(&mut self, reason: &str) -> Duration {
        if self.last_failure.replace(Instant::now()).is_some_and(|last| last.elapsed() > HEALTHY_AFTER) {
            self.reset();
        }
        let delay = self.next_delay;
        self.next_delay = (delay * 2).clamp(FIRST_DELAY, self.longest_delay);
        counter!("gleaner_actor_restarts_total", "actor" => self.actor).increment(1);
        tracing::warn!(actor = self.actor, reason, ?delay, "restarting");
        delay
    }

    /// Forgets earlier failures, for a supervisor that has seen the actor work.
    pub fn reset(&mut self) {
        self.next_delay = Duration::ZERO;
    }
}

/// Reaches whichever incarnation of an actor is running. An actor's public handle wraps one.
pub struct Address<M>(watch::Receiver<Option<ActorRef<M>>>);

impl<M: Message> Address<M> {
    /// Sends a message that carries a reply port, and waits for the reply until the call ends. While the actor is being
    /// restarted the message waits too.
    pub async fn ask<T>(&self, call: &Call, message: impl FnOnce(RpcReplyPort<T>) -> M) -> Result<T, Error> {
        call.run(self.try_ask(message)).await??.ok_or_else(|| Error::internal("an actor crashed during the call"))
    }

    /// Like [`Address::ask`] with no deadline, for a message that is safe to send again. So a crash loses nothing that
    /// was only waiting in the mailbox, while a message that causes the crash is given up on.
    pub async fn ask_again_if_lost<T>(&self, message: impl Fn(RpcReplyPort<T>) -> M) -> Result<T, Error> {
        for _ in 0..3 {
            if let Some(reply) = self.try_ask(&message).await? {
                return Ok(reply);
            }
        }
        Err(Error::internal("an actor keeps crashing"))
    }

    /// Sends a message to the incarnation that is running now. If there is none, it is dropped.
    pub fn tell(&self, message: M) {
        if let Some(actor) = self.current() {
            let _ = actor.cast(message);
        }
    }

    /// The latest incarnation.
    pub fn current(&self) -> Option<ActorRef<M>> {
        self.0.borrow().clone()
    }

    async fn try_ask<T>(&self, message: impl FnOnce(RpcReplyPort<T>) -> M) -> Result<Option<T>, Error> {
        let (port, reply) = oneshot::channel();
        let mut message = message(port.into());
        let mut incarnations = self.0.clone();
        loop {
            let actor = incarnations.borrow_and_update().clone();
            if let Some(actor) = actor {
                match actor.cast(message) {
                    Err(MessagingErr::SendErr(returned)) => message = returned,
                    _ => break,
                }
            }
            incarnations.changed().await.map_err(|_| Error::busy("the server is shutting down"))?;
        }
        Ok(reply.await.ok())
    }
}

impl<M> Clone for Address<M> {
    fn clone(&self) -> Address<M> {
        Address(self.0.clone())
    }
}

type Starting = Pin<Box<dyn Future<Output = Result<ActorCell, SpawnErr>> + Send>>;

/// How to start a permanent actor, again and again. [`Root`](crate::Root) keeps it running.
pub struct Child {
    pub(crate) backoff: Backoff,
    start: Box<dyn Fn(ActorCell) -> Starting + Send + Sync>,
}

impl Child {
    /// A child and its address. `make` gives the actor and its arguments for each incarnation, and is lent the address
    /// for tasks that must outlive that incarnation.
    pub fn new<A: Actor>(
        name: &'static str,
        make: impl Fn(&Address<A::Msg>) -> (A, A::Arguments) + Send + Sync + 'static,
    ) -> (Address<A::Msg>, Child) {
        let (publish, incarnations) = watch::channel(None);
        let start = move |supervisor| -> Starting {
            let (actor, arguments) = make(&Address(publish.subscribe()));
            let publish = publish.clone();
            Box::pin(async move {
                let (actor, _) = A::spawn_linked(None, actor, arguments, supervisor).await?;
                publish.send_replace(Some(actor.clone()));
                Ok(actor.get_cell())
            })
        };
        (Address(incarnations), Child { backoff: Backoff::new(name), start: Box::new(start) })
    }

    pub(crate) fn start(&self, supervisor: ActorCell) -> Starting {
        (self.start)(supervisor)
    }
}
