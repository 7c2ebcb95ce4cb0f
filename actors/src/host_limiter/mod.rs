//! Decides when a request may go to one host. There is one for each active host, under the Fetcher.

mod crawl_pace;

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

pub use crawl_pace::Answer;
use crawl_pace::CrawlPace;
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SpawnErr};

use crate::tenancy::Turns;
use crate::{Error, FetchConfig, Tenant, faults};

/// The handle of one host's actor.
pub struct HostLimiter(ActorRef<Message>);

impl HostLimiter {
    /// Starts a limiter that admits nothing before `not_before`.
    pub async fn start(pace: Pace, not_before: Instant, supervisor: ActorCell) -> Result<HostLimiter, SpawnErr> {
        let (actor, _) = Actor::spawn_linked(None, HostActor(pace), not_before, supervisor).await?;
        Ok(HostLimiter(actor))
    }

    /// Queues a caller for a permit. If the limiter has just stopped, the caller's port closes and it asks again.
    pub fn admit(&self, tenant: Tenant, lane: Lane, caller: RpcReplyPort<Permit>) {
        let _ = self.0.cast(Message::Admit(tenant, lane, caller));
    }

    /// Admits nothing until the moment that the host named in `Retry-After`.
    pub fn pause(&self, until: Instant) {
        let _ = self.0.cast(Message::Pause(until));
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

/// The limits that every host gets.
#[derive(Clone, Copy)]
pub struct Pace {
    quota: Option<Quota>,
    /// Requests at once.
    slots: usize,
    /// How many of them pages may hold, so that their long polls cannot shut out documents.
    page_slots: usize,
    /// How long a limiter outlives its last request.
    linger: Duration,
}

impl Pace {
    /// The operator's choice.
    pub fn new(config: &FetchConfig) -> Result<Pace, Error> {
        let quota = match config.rate_limit.unwrap_or(0.0) {
            0.0 => None,
            rate if rate > 0.0 => {
                // The bounds keep governor's arithmetic, in nanoseconds, from overflowing.
                let period = Duration::from_secs_f64(rate.recip().clamp(1e-6, 86_400.0));
                let burst = NonZeroU32::new(config.rate_burst.min(100_000)).unwrap_or(NonZeroU32::MIN);
                Quota::with_period(period).map(|quota| quota.allow_burst(burst))
            }
            _ => return Err(Error::bad_input("--rate-limit is not a positive number", "give requests a second")),
        };
        // A new limiter starts with a full burst, so the old one stays until it would have had that too.
        let refill = quota.map_or(Duration::ZERO, |quota| quota.burst_size_replenished_in());
        Ok(Pace { quota, slots: 64, page_slots: 48, linger: refill.max(Duration::from_secs(10)) })
    }
}

/// Whose request it is. Documents go first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Document,
    Page,
    /// A crawl's turn, with the pause that it keeps between requests. The request itself then queues as a document.
    Crawl(Duration),
}

/// The right to have one request open. It goes back when dropped.
pub struct Permit {
    limiter: ActorRef<Message>,
    tenant: Tenant,
    lane: Lane,
    since: Instant,
    /// How the host answered, which sets the pace of its crawls.
    pub answer: Option<Answer>,
}

impl Drop for Permit {
    fn drop(&mut self) {
        let _ = self.limiter.cast(Message::Release(self.tenant.clone(), self.lane, self.since, self.answer));
    }
}

enum Message {
    Admit(Tenant, Lane, RpcReplyPort<Permit>),
    Release(Tenant, Lane, Instant, Option<Answer>),
    Pause(Instant),
    /// A pause is over, or the quota has room again.
    Wake,
    StopIfIdle,
}

struct HostActor(Pace);

struct Host {
    pace: Pace,
    quota: Option<DefaultDirectRateLimiter>,
    documents: Queue,
    pages: Queue,
    crawls: Queue,
    last_lane: Lane,
    crawl_pace: CrawlPace,
    paused_until: Instant,
    next_wake: Option<Instant>,
    last_active: Instant,
}

struct Queue(Turns<(Lane, RpcReplyPort<Permit>)>);

impl Actor for HostActor {
    type Msg = Message;
    type State = Host;
    type Arguments = Instant;

    async fn pre_start(&self, myself: ActorRef<Message>, paused_until: Instant) -> Result<Host, ActorProcessingErr> {
        myself.send_after(self.0.linger, || Message::StopIfIdle);
        Ok(Host {
            pace: self.0,
            quota: self.0.quota.map(RateLimiter::direct),
            documents: Queue(Turns::new()),
            pages: Queue(Turns::new()),
            crawls: Queue(Turns::new()),
            last_lane: Lane::Page,
            crawl_pace: CrawlPace::new(),
            paused_until,
            next_wake: None,
            last_active: Instant::now(),
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        host: &mut Host,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("host_limiter");
        match message {
            Message::Admit(tenant, lane, caller) => host.queue(lane).0.push(&tenant, (lane, caller)),
            Message::Release(tenant, lane, since, answer) => {
                answer.inspect(|&answer| host.crawl_pace.hear(since, since.elapsed(), answer));
                host.queue(lane).0.end(&tenant);
                host.last_active = Instant::now();
            }
            Message::Pause(until) => host.paused_until = host.paused_until.max(until),
            Message::Wake => host.next_wake = None,
            Message::StopIfIdle if host.is_idle() => myself.stop(None),
            Message::StopIfIdle => drop(myself.send_after(self.0.linger, || Message::StopIfIdle)),
        }
        host.admit_waiting(&myself);
        host.admit_crawls(&myself);
        Ok(())
    }
}

impl Host {
    fn admit_waiting(&mut self, myself: &ActorRef<Message>) {
        while let Some((lane, tenant)) = self.next_caller() {
            if let Err(wait) = self.take_turn() {
                return self.wake_in(wait, myself);
            }
            // A read counts against the pause that a crawl keeps, unless that would let one tenant stall another's.
            if lane == Lane::Document && self.crawls.0.peek(|crawler| *crawler != tenant).is_none() {
                self.crawl_pace.started();
            }
            self.last_lane = lane;
            self.queue(lane).admit_first(&tenant, myself);
        }
    }

    /// Crawls wait for their tenant's reads, and keep to the rate without its burst, so their requests never queue for
    /// long.
    fn admit_crawls(&mut self, myself: &ActorRef<Message>) {
        while self.crawls.running() < self.crawl_pace.window() && self.crawls.has_caller() {
            let first = self.crawls.0.peek(|tenant| !self.documents.has_caller_of(tenant));
            let Some((tenant, &(Lane::Crawl(delay), _))) = first else { return };
            let tenant = tenant.clone();
            let delay = delay.max(self.pace.quota.map_or(Duration::ZERO, |quota| quota.replenish_interval()));
            let wait =
                self.crawl_pace.next_start(delay).max(self.paused_until).saturating_duration_since(Instant::now());
            if !wait.is_zero() {
                return self.wake_in(wait, myself);
            }
            self.crawl_pace.started();
            self.crawls.admit_first(&tenant, myself);
        }
    }

    fn wake_in(&mut self, wait: Duration, myself: &ActorRef<Message>) {
        // Timers are no finer than this.
        let time = Instant::now() + wait;
        if self.next_wake.is_none_or(|next| time + Duration::from_millis(1) < next) {
            self.next_wake = Some(time);
            myself.send_after(wait, || Message::Wake);
        }
    }

    /// Who is next of those that have a free slot. A tenant that holds none always has one. Its documents go before
    /// its own pages' requests, and take turns with another's.
    fn next_caller(&mut self) -> Option<(Lane, Tenant)> {
        let _ = (self.documents.has_caller(), self.pages.has_caller());
        let has_room = self.documents.running() + self.pages.running() < self.pace.slots;
        let has_page_room = has_room && self.pages.running() < self.pace.page_slots;
        let holds_none = |tenant: &Tenant| self.documents.0.of(tenant).1 + self.pages.0.of(tenant).1 == 0;
        let document = self.documents.0.peek(|tenant| has_room || holds_none(tenant));
        let page =
            self.pages.0.peek(|tenant| (has_page_room || holds_none(tenant)) && !self.documents.has_caller_of(tenant));
        let (tenant, &(lane, _)) =
            if self.last_lane == Lane::Document { page.or(document) } else { document.or(page) }?;
        Some((lane, tenant.clone()))
    }

    /// Spends one request of the quota, or says how long until that is possible.
    fn take_turn(&self) -> Result<(), Duration> {
        let pause = self.paused_until.saturating_duration_since(Instant::now());
        match &self.quota {
            _ if !pause.is_zero() => Err(pause),
            Some(quota) => quota.check().map_err(|refusal| refusal.wait_time_from(quota.clock().now())),
            None => Ok(()),
        }
    }

    fn is_idle(&mut self) -> bool {
        [&mut self.documents, &mut self.pages, &mut self.crawls]
            .into_iter()
            .all(|it| it.running() == 0 && !it.has_caller())
            && self.last_active.max(self.paused_until).max(self.crawl_pace.next_start(Duration::ZERO)).elapsed()
                >= self.pace.linger
    }

    fn queue(&mut self, lane: Lane) -> &mut Queue {
        match lane {
            Lane::Document => &mut self.documents,
            Lane::Page => &mut self.pages,
            Lane::Crawl(_) => &mut self.crawls,
        }
    }
}

impl Queue {
    fn running(&self) -> usize {
        self.0.running()
    }

    fn has_caller_of(&self, tenant: &Tenant) -> bool {
        self.0.of(tenant).0 > 0
    }

    fn admit_first(&mut self, whose: &Tenant, limiter: &ActorRef<Message>) {
        if let Some((tenant, (lane, caller))) = self.0.next(|tenant| tenant == whose) {
            // If the caller has just left, the permit drops here and frees its slot.
            let _ = caller.send(Permit { limiter: limiter.clone(), tenant, lane, since: Instant::now(), answer: None });
        }
    }

    /// Callers that have left are dropped, so that they spend no quota.
    fn has_caller(&mut self) -> bool {
        self.0.has_caller(|(_, caller)| caller.is_closed())
    }
}

#[cfg(test)]
mod tests;
