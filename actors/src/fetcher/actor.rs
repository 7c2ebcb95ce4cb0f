//! The Fetcher's mailbox: it merges identical exchanges and supervises the HostLimiters.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SpawnErr, SupervisionEvent};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::Fetcher;
use super::exchange::{Exchange, Outcome};
use super::store::Key;
use crate::host_limiter::{HostLimiter, Lane, Pace, Permit};
use crate::{Backoff, Error, Tenant, faults};

pub enum Message {
    /// Join the flight for this exchange's key, or start it.
    Join(Arc<Exchange>, RpcReplyPort<Arc<Flight>>),
    /// The flight of this exchange has ended, or all its callers have left.
    Landed(Arc<Exchange>),
    /// For the limiter of this host.
    Admit(String, Tenant, Lane, RpcReplyPort<Permit>),
    /// For the limiter of this host.
    Pause(String, Instant),
}

/// An exchange that is under way. Its callers own it together, and it ends when the last one leaves.
pub struct Flight {
    exchange: Arc<Exchange>,
    outcome: watch::Receiver<Option<Outcome>>,
    _task: AbortOnDropHandle<()>,
}

impl Flight {
    /// Who began it.
    pub fn tenant(&self) -> &Tenant {
        &self.exchange.asker.0
    }

    pub async fn outcome(&self) -> Result<Outcome, Error> {
        let mut outcome = self.outcome.clone();
        let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.ok_or_else(|| Error::internal("a fetch crashed"))
    }
}

/// Sends [`Message::Landed`] however the flight's task ends.
struct Landing(ActorRef<Message>, Arc<Exchange>);

impl Drop for Landing {
    fn drop(&mut self) {
        let _ = self.0.cast(Message::Landed(self.1.clone()));
    }
}

pub struct FetcherActor {
    pub fetcher: Fetcher,
    pub pace: Pace,
}

pub struct Traffic {
    flights: HashMap<Key, Weak<Flight>>,
    limiters: HashMap<String, HostLimiter>,
    hosts: HashMap<ActorId, String>,
    backoff: Backoff,
    /// A crashed limiter is replaced when its host is next wanted, and admits nothing before this.
    restart_at: Instant,
}

impl Actor for FetcherActor {
    type Msg = Message;
    type State = Traffic;
    type Arguments = ();

    async fn pre_start(&self, _: ActorRef<Message>, (): ()) -> Result<Traffic, ActorProcessingErr> {
        Ok(Traffic {
            flights: HashMap::new(),
            limiters: HashMap::new(),
            hosts: HashMap::new(),
            backoff: Backoff::new("host_limiter"),
            restart_at: Instant::now(),
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        traffic: &mut Traffic,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("fetcher");
        match message {
            Message::Join(exchange, caller) => {
                let key = exchange.key.clone().ok_or("an exchange without a key cannot be merged")?;
                let slot = traffic.flights.entry(key).or_default();
                let flight = slot.upgrade().unwrap_or_else(|| self.launch(myself, exchange));
                *slot = Arc::downgrade(&flight);
                let _ = caller.send(flight);
            }
            Message::Landed(exchange) => traffic.forget(&exchange),
            Message::Admit(host, tenant, lane, caller) => {
                traffic.limiter(host, self.pace, &myself).await?.admit(tenant, lane, caller)
            }
            Message::Pause(host, until) => traffic.limiter(host, self.pace, &myself).await?.pause(until),
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        event: SupervisionEvent,
        traffic: &mut Traffic,
    ) -> Result<(), ActorProcessingErr> {
        let limiter = match event {
            SupervisionEvent::ActorTerminated(limiter, ..) => limiter,
            SupervisionEvent::ActorFailed(limiter, error) => {
                traffic.restart_at = Instant::now() + traffic.backoff.failed(&error.to_string());
                limiter
            }
            _ => return Ok(()),
        };
        if let Some(host) = traffic.hosts.remove(&limiter.get_id()) {
            traffic.limiters.remove(&host);
        }
        Ok(())
    }
}

impl FetcherActor {
    fn launch(&self, myself: ActorRef<Message>, exchange: Arc<Exchange>) -> Arc<Flight> {
        let (publish, outcome) = watch::channel(None);
        let (fetcher, landing) = (self.fetcher.clone(), Landing(myself, exchange.clone()));
        let task = tokio::spawn(async move {
            let outcome = landing.1.run(&fetcher).instrument(landing.1.span.clone()).await;
            // First, so that a caller who asks again at once does not join the flight that has just ended.
            drop(landing);
            publish.send_replace(Some(outcome));
        });
        Arc::new(Flight { exchange, outcome, _task: AbortOnDropHandle::new(task) })
    }
}

impl Traffic {
    fn forget(&mut self, exchange: &Arc<Exchange>) {
        let Some(key) = &exchange.key else { return };
        let current = self.flights.get(key).and_then(Weak::upgrade);
        if current.is_none_or(|flight| Arc::ptr_eq(&flight.exchange, exchange)) {
            self.flights.remove(key);
        }
    }

    async fn limiter(
        &mut self,
        host: String,
        pace: Pace,
        myself: &ActorRef<Message>,
    ) -> Result<&HostLimiter, SpawnErr> {
        if !self.limiters.get(&host).is_some_and(HostLimiter::is_running) {
            let limiter = HostLimiter::start(pace, self.restart_at, myself.get_cell()).await?;
            self.hosts.insert(limiter.id(), host.clone());
            if let Some(stopped) = self.limiters.insert(host.clone(), limiter) {
                self.hosts.remove(&stopped.id());
            }
        }
        Ok(&self.limiters[&host])
    }
}
