//! Who gets which worker, and how many are kept.

use std::collections::{HashMap, VecDeque};
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use metrics::{counter, gauge};
use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SupervisionEvent};

use super::lease::Lease;
use crate::renderer::{Binding, BytecodeCache, Renderer};
use crate::tenancy::Turns;
use crate::{Backoff, RenderConfig, Tenant, faults};

/// Renders that wait for the network do not count against the concurrency, up to this many times as many workers.
const WORKERS_PER_SLOT: usize = 4;
/// How long a site's worker waits for that site's next page.
const BOUND_LIFETIME: Duration = Duration::from_secs(60);
/// How long idle workers may outnumber `--js-prewarm`, so that a gap in a burst does not cost their warmth.
const SURPLUS_LIFETIME: Duration = Duration::from_secs(2);
/// Once the pause after a failure has grown past this, workers are started only for callers.
const HOPELESS_DELAY: Duration = Duration::from_secs(2);

pub enum Message {
    Lease(Tenant, Want, RpcReplyPort<Lease>),
    /// Whether a lent worker is waiting, not computing.
    SetWaiting(ActorId, bool),
    /// Sent by a [`Lease`] as it drops.
    Return(ActorId, Condition),
    /// The pause after a failure is over.
    Refill,
    /// Some idle workers may have had their time.
    Expire,
}

#[derive(Clone)]
pub enum Want {
    /// One that has served this site, or else one that has run nothing.
    Any(Option<Binding>),
    /// One that is started for the purpose.
    New,
    /// A place among the renders, for a live tab's own worker.
    Own(Renderer),
}

/// What a loan has made of a worker.
pub enum Condition {
    Untouched,
    /// It has run this site's code, and may serve it again.
    Bound(Binding),
    /// A live tab keeps it.
    Kept,
    Spent,
}

pub struct PoolActor;

pub struct Pool {
    myself: ActorRef<Message>,
    bytecode: BytecodeCache,
    concurrency: usize,
    prewarm: usize,
    /// Bounded by the calls that the edge admits. A loan counts as running while it computes.
    callers: Turns<(Want, RpcReplyPort<Lease>)>,
    lent: HashMap<ActorId, Loan>,
    /// Workers that have run no page, the oldest first.
    spare: VecDeque<Renderer>,
    /// Grows by one each time that a new site finds no spare, and falls back to one when the burst is over.
    spares_wanted: usize,
    /// Idle workers that belong to a site, the longest idle first.
    bound: VecDeque<Idle>,
    backoff: Backoff,
    /// No spare is started before this. A caller never waits for it.
    refill_at: Instant,
    /// When the next [`Message::Expire`] comes.
    expiry: Option<Instant>,
}

struct Loan {
    renderer: Renderer,
    tenant: Tenant,
    /// What it was bound to before the loan.
    binding: Option<Binding>,
    is_waiting: bool,
}

struct Idle {
    renderer: Renderer,
    binding: Binding,
    since: Instant,
}

impl Actor for PoolActor {
    type Msg = Message;
    type State = Pool;
    type Arguments = (RenderConfig, BytecodeCache);

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        (config, bytecode): Self::Arguments,
    ) -> Result<Pool, ActorProcessingErr> {
        let by_cores = || available_parallelism().map_or(1, usize::from).clamp(4, 16);
        let pool = Pool {
            myself,
            bytecode,
            concurrency: config.concurrency.filter(|&count| count > 0).unwrap_or_else(by_cores),
            prewarm: config.prewarm,
            callers: Turns::new(),
            lent: HashMap::new(),
            spare: VecDeque::new(),
            spares_wanted: 0,
            bound: VecDeque::new(),
            backoff: Backoff::new("renderer"),
            refill_at: Instant::now(),
            expiry: None,
        };
        pool.report();
        gauge!("gleaner_live_tabs").increment(0);
        Ok(pool)
    }

    async fn handle(&self, _: ActorRef<Message>, message: Message, pool: &mut Pool) -> Result<(), ActorProcessingErr> {
        faults::strike("renderer_pool");
        match message {
            Message::Lease(tenant, want, caller) => pool.callers.push(&tenant, (want, caller)),
            Message::SetWaiting(id, is_waiting) => pool.set_waiting(id, is_waiting),
            Message::Return(id, condition) => pool.take_back(id, condition),
            Message::Refill => {}
            Message::Expire => pool.expire(),
        }
        pool.settle()
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Message>,
        event: SupervisionEvent,
        pool: &mut Pool,
    ) -> Result<(), ActorProcessingErr> {
        match event {
            SupervisionEvent::ActorFailed(actor, error) => pool.bury(actor.get_id(), &error.to_string()),
            SupervisionEvent::ActorTerminated(actor, _, Some(reason)) => pool.bury(actor.get_id(), &reason),
            _ => return Ok(()),
        }
        pool.settle()
    }
}

impl Pool {
    /// Serves whoever can be served, then brings the idle workers to their proper number.
    fn settle(&mut self) -> Result<(), ActorProcessingErr> {
        while let Some((tenant, (want, caller))) = self.next_caller() {
            let condition = if matches!(want, Want::Own(_)) { Condition::Kept } else { Condition::Untouched };
            let loan = self.choose(tenant, want)?;
            let lease = Lease::new(loan.renderer.clone(), self.myself.clone(), condition);
            self.lent.insert(loan.renderer.id(), loan);
            // If the caller has just left, the lease drops here and comes back.
            let _ = caller.send(lease);
        }
        let most_bound = if self.prewarm == 0 { 0 } else { self.prewarm.saturating_add(self.concurrency) };
        while self.bound.len() > most_bound {
            self.evict_longest_idle();
        }
        while self.spare.len() < self.spares_wanted && self.refill_at <= Instant::now() {
            self.spare.push_back(self.spawn()?);
        }
        self.schedule_expiry();
        self.report();
        Ok(())
    }

    fn next_caller(&mut self) -> Option<(Tenant, (Want, RpcReplyPort<Lease>))> {
        let is_full = self.lent.len() >= self.concurrency.saturating_mul(WORKERS_PER_SLOT);
        let is_eligible = |tenant: &Tenant| !is_full || self.lent.values().all(|loan| loan.tenant != *tenant);
        let has_caller = self.callers.has_caller(|(_, caller)| caller.is_closed());
        has_caller.then(|| self.callers.next_within(self.concurrency, is_eligible))?
    }

    fn set_waiting(&mut self, id: ActorId, is_waiting: bool) {
        if let Some(loan) = self.lent.get_mut(&id).filter(|loan| loan.is_waiting != is_waiting) {
            loan.is_waiting = is_waiting;
            if is_waiting { self.callers.end(&loan.tenant) } else { self.callers.resume(&loan.tenant) }
        }
    }

    fn end_loan(&mut self, id: ActorId) -> Option<Loan> {
        self.set_waiting(id, true);
        self.lent.remove(&id)
    }

    /// The site's most recently used worker, or else one that has run nothing.
    fn choose(&mut self, tenant: Tenant, want: Want) -> Result<Loan, ActorProcessingErr> {
        // A live tab is never demoted, since it would stay so when the flood is over.
        let is_of_flood = matches!(want, Want::Any(Some(_))) && self.callers.is_flooding(&tenant, self.concurrency);
        let loan = |mut renderer: Renderer, binding| {
            is_of_flood.then(|| renderer.demote());
            Loan { renderer, tenant, binding, is_waiting: false }
        };
        let binding = match want {
            Want::Any(binding) => binding,
            Want::New => return Ok(loan(self.spawn()?, None)),
            Want::Own(renderer) => return Ok(loan(renderer, None)),
        };
        let suits =
            |idle: &Idle| binding.as_ref() == Some(&idle.binding) && (is_of_flood || !idle.renderer.is_demoted());
        let place = self.bound.iter().rposition(suits);
        if let Some(idle) = place.and_then(|place| self.bound.remove(place)) {
            return Ok(loan(idle.renderer, Some(idle.binding)));
        }
        if let Some(renderer) = self.spare.pop_front() {
            return Ok(loan(renderer, None));
        }
        self.spares_wanted = self.prewarm.min(self.spares_wanted + 1);
        Ok(loan(self.spawn()?, None))
    }

    fn spawn(&self) -> Result<Renderer, ActorProcessingErr> {
        Ok(Renderer::spawn(self.myself.get_cell(), self.bytecode.clone())?)
    }

    fn take_back(&mut self, id: ActorId, condition: Condition) {
        let Some(Loan { renderer, binding, .. }) = self.end_loan(id) else { return };
        match (condition, binding) {
            (Condition::Bound(binding), _) | (Condition::Untouched, Some(binding)) => {
                self.backoff.reset();
                self.bound.push_back(Idle { renderer, binding, since: Instant::now() });
            }
            (Condition::Untouched, None) if self.spare.len() < self.prewarm && !renderer.is_demoted() => {
                self.spare.push_front(renderer)
            }
            (Condition::Kept, _) => self.backoff.reset(),
            _ => renderer.stop(),
        }
    }

    fn bury(&mut self, id: ActorId, reason: &str) {
        self.end_loan(id);
        self.spare.retain(|renderer| renderer.id() != id);
        self.bound.retain(|idle| idle.renderer.id() != id);
        let delay = self.backoff.failed(reason);
        if delay > HOPELESS_DELAY {
            self.spares_wanted = 0;
        }
        self.refill_at = Instant::now() + delay;
        self.myself.send_after(delay, || Message::Refill);
    }

    fn has_surplus(&self) -> bool {
        self.spare.len() + self.bound.len() > self.prewarm
    }

    /// When the longest idle of the bound workers has had its time.
    fn next_expiry(&self) -> Option<Instant> {
        Some(self.bound.front()?.since + if self.has_surplus() { SURPLUS_LIFETIME } else { BOUND_LIFETIME })
    }

    fn schedule_expiry(&mut self) {
        if let Some(next) = self.next_expiry().filter(|&next| self.expiry.is_none_or(|set| next < set)) {
            self.expiry = Some(next);
            self.myself.send_after(next.saturating_duration_since(Instant::now()), || Message::Expire);
        }
    }

    fn expire(&mut self) {
        let now = Instant::now();
        self.expiry.take_if(|set| *set <= now);
        while self.next_expiry().is_some_and(|next| next <= now) {
            // Further spares are cheaper to lose than a site's compiled scripts.
            self.spares_wanted = self.spares_wanted.min(1);
            if self.spare.len() > 1 {
                self.spare.drain(1..).for_each(|renderer| renderer.stop());
            } else {
                self.evict_longest_idle();
            }
        }
    }

    fn evict_longest_idle(&mut self) {
        if let Some(idle) = self.bound.pop_front() {
            idle.renderer.stop();
            counter!("gleaner_evictions_total", "kind" => "renderer").increment(1);
        }
    }

    fn report(&self) {
        let busy = self.callers.running();
        let counts = [
            ("spare", self.spare.len()),
            ("idle", self.bound.len()),
            ("busy", busy),
            ("waiting", self.lent.len() - busy),
        ];
        for (state, count) in counts {
            gauge!("gleaner_renderers", "state" => state).set(count as f64);
        }
    }
}
