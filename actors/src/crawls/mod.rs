//! Supervises the Crawlers. It restarts none: a job's work is in its Frontier, and whoever wants it resumes it.

mod job;

use std::collections::HashMap;

pub use job::{Crawl, Job};
use metrics::counter;
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SupervisionEvent};

use crate::crawler::{self, Assignment, Crawler, Stop};
use crate::{Address, Call, Child, Error, Tenant};

const MOST_RUNNING: usize = 128;

/// The handle of the actor.
#[derive(Clone)]
pub struct Crawls(Address<Message>);

/// A job's tenant and name.
type Key = (Tenant, String);

enum Message {
    Start(Key, Box<Assignment>, RpcReplyPort<Result<Leash, Error>>),
    Halt(Key),
}

/// Halts a Crawler when it drops.
struct Leash(ActorRef<crawler::Message>);

impl Leash {
    fn pull(&self) {
        let _ = self.0.cast(crawler::Message::Halt(Stop::Cancelled));
    }
}

impl Drop for Leash {
    fn drop(&mut self) {
        self.pull();
    }
}

impl Crawls {
    pub fn new() -> (Crawls, Child) {
        let (address, child) = Child::new("crawls", |_| (Supervisor, ()));
        (Crawls(address), child)
    }

    async fn start(&self, name: &str, assignment: Assignment, call: &Call) -> Result<Leash, Error> {
        let key = (call.tenant.clone(), name.to_owned());
        self.0.ask(call, |caller| Message::Start(key, Box::new(assignment), caller)).await?
    }

    fn halt(&self, name: &str, call: &Call) {
        self.0.tell(Message::Halt((call.tenant.clone(), name.to_owned())));
    }
}

struct Supervisor;

impl Actor for Supervisor {
    type Msg = Message;
    type State = HashMap<ActorId, (Key, Leash)>;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Self::State, ActorProcessingErr> {
        Ok(HashMap::new())
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        running: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match message {
            Message::Start(_, _, caller) if running.len() >= MOST_RUNNING => {
                let _ = caller.send(Err(Error::busy(format!("{MOST_RUNNING} crawls are running"))));
            }
            Message::Start(key, assignment, caller) => {
                let (crawler, _) = Actor::spawn_linked(None, Crawler, *assignment, myself.get_cell()).await?;
                running.insert(crawler.get_id(), (key, Leash(crawler.clone())));
                // If the caller has left, the leash drops here.
                let _ = caller.send(Ok(Leash(crawler)));
            }
            Message::Halt(key) => running.values().filter(|(own, _)| *own == key).for_each(|(_, leash)| leash.pull()),
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        event: SupervisionEvent,
        running: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorTerminated(crawler, ..) => _ = running.remove(&crawler.get_id()),
            SupervisionEvent::ActorFailed(crawler, error) => {
                counter!("gleaner_actor_restarts_total", "actor" => "crawler").increment(1);
                tracing::warn!(%error, "a crawl crashed, and can be resumed");
                running.remove(&crawler.get_id());
            }
            _ => {}
        }
        Ok(())
    }
}
