//! Supervises the Crawlers. It restarts none: a job's work is in its Frontier, and whoever runs the job goes on with it.

mod finding;
mod job;
mod node;
mod run;

use std::collections::HashMap;
use std::time::Duration;

pub use job::Job;
pub(crate) use job::Passing;
use metrics::counter;
pub use node::Node;
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SupervisionEvent};
pub use run::Crawl;

use crate::crawler::{self, Assignment, Crawler, Stop};
use crate::{Address, Call, Child, Error, Share, Shares, Tenant, faults};

const MOST_RUNNING: usize = 128;
const HALT_PATIENCE: Duration = Duration::from_secs(3);

/// A name that nobody can guess.
pub fn random_name() -> String {
    format!("{:016x}", getrandom::u64().expect("the system has a source of randomness"))
}

/// Whether a job could have this name.
pub fn is_name(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The handle of the actor.
#[derive(Clone)]
pub struct Crawls(Address<Message>);

/// A job's tenant and name.
type Key = (Tenant, String);

enum Message {
    Start(Key, Box<Assignment>, RpcReplyPort<Result<Leash, Error>>),
    Halt(Key),
    /// Is answered when all have ended.
    HaltAll(RpcReplyPort<()>),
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
    pub fn new(tenants: usize) -> (Crawls, Child) {
        let (address, child) = Child::new("crawls", move |_| (Supervisor(Shares::new(MOST_RUNNING, tenants)), ()));
        (Crawls(address), child)
    }

    /// Has every Crawler store what it has read, and waits for that.
    pub async fn halt_all(&self) {
        let _ = self.0.ask(&Call::new(HALT_PATIENCE), Message::HaltAll).await;
    }

    async fn start(&self, name: &str, assignment: Assignment, call: &Call) -> Result<Leash, Error> {
        let key = (call.tenant.clone(), name.to_owned());
        self.0.ask(call, |caller| Message::Start(key, Box::new(assignment), caller)).await?
    }

    fn halt(&self, name: &str, call: &Call) {
        self.0.tell(Message::Halt((call.tenant.clone(), name.to_owned())));
    }
}

struct Supervisor(Shares);

#[derive(Default)]
struct Running {
    crawlers: HashMap<ActorId, (Key, Leash, Share)>,
    awaiting_end: Option<RpcReplyPort<()>>,
}

impl Running {
    fn tell_if_ended(&mut self) {
        let _ = self.awaiting_end.take_if(|_| self.crawlers.is_empty()).map(|caller| caller.send(()));
    }
}

impl Actor for Supervisor {
    type Msg = Message;
    type State = Running;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Running, ActorProcessingErr> {
        Ok(Running::default())
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        running: &mut Running,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("crawls");
        match message {
            Message::Start(key, assignment, caller) => {
                let Some(place) = self.0.take(&key.0, 1) else {
                    let cause = format!("you have as many crawls running as you may, of {MOST_RUNNING} in all");
                    let _ = caller.send(Err(Error::busy(cause)));
                    return Ok(());
                };
                let (crawler, _) = Actor::spawn_linked(None, Crawler, *assignment, myself.get_cell()).await?;
                running.crawlers.insert(crawler.get_id(), (key, Leash(crawler.clone()), place));
                // If the caller has left, the leash drops here.
                let _ = caller.send(Ok(Leash(crawler)));
            }
            Message::Halt(key) => running.crawlers.values().filter(|it| it.0 == key).for_each(|it| it.1.pull()),
            Message::HaltAll(caller) => {
                running.crawlers.values().for_each(|(_, leash, _)| leash.pull());
                running.awaiting_end = Some(caller);
                running.tell_if_ended();
            }
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        event: SupervisionEvent,
        running: &mut Running,
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorTerminated(crawler, ..) => _ = running.crawlers.remove(&crawler.get_id()),
            SupervisionEvent::ActorFailed(crawler, error) => {
                counter!("gleaner_actor_restarts_total", "actor" => "crawler").increment(1);
                tracing::warn!(%error, "a crawler crashed");
                running.crawlers.remove(&crawler.get_id());
            }
            _ => {}
        }
        running.tell_if_ended();
        Ok(())
    }
}
