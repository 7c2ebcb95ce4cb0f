//! One run of a map or a crawl. The actor leases addresses from its [`Frontier`], has each visited by a task that it owns,
//! and hands what they come to back in batches. One exchange is under way at a time, so the batches grow with the load.

mod digest;
mod fetch;
mod frontier;
mod hosts;
mod meter;
mod plan;
mod scope;
mod series;
mod visit;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fetch::{Courier, Miss};
pub use frontier::{
    Counts, CrawledPage, DUPLICATE, Entry, Frontier, Lease, Memo, Outcome, Read, Settlement, Skipped, Source, Tier,
    Turn, Wanted, hash, hold_back_copys_links,
};
use futures_util::FutureExt;
use hosts::Hosts;
pub use meter::{Meter, crawl_metrics};
pub use plan::{Goal, Plan, Stop};
use ractor::{Actor, ActorProcessingErr, ActorRef};
pub use scope::Scope;
use series::Series;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;
use visit::{Findings, Visited, Visitor};

pub(crate) use self::visit::unpacked;
use crate::cluster::SharedPace;
use crate::{Browser, Call, Error, Progress, faults};

/// The most leases of one run. With a focus it is few, since each page changes what is best to fetch next.
const MOST_LEASES: usize = 256;
const MOST_LEASES_WITH_FOCUS: usize = 4;

/// How often an address is tried when its host is in trouble, and when it asks for fewer requests.
const TRIES: u32 = 3;
const THROTTLED_TRIES: u32 = 10;

/// How many failures in a row a host is allowed: by a run that has a deadline, and by one that can wait.
const FAILURES_IN_HASTE: u32 = 4;
const FAILURES_AT_LEISURE: u32 = 24;

/// A run without a deadline stops if it is asked to wait longer.
const LONGEST_WAIT: Duration = Duration::from_hours(1);

const MOST_SKIPPED: usize = 100;

/// How often a Frontier that is shared is asked for news.
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

/// All that a run needs.
pub struct Assignment {
    pub browser: Browser,
    pub frontier: Arc<dyn Frontier>,
    /// Set if other machines crawl too.
    pub pace: Option<SharedPace>,
    pub scope: Scope,
    pub goal: Goal,
    /// Whether memos are kept for a later `since_last`.
    pub remembers: bool,
    /// For its tenant and its progress.
    pub call: Call,
    pub meter: Meter,
    pub ended: oneshot::Sender<Result<Ending, Error>>,
}

/// How a run ended.
#[derive(Clone, Debug)]
pub struct Ending {
    /// Why.
    pub stop: Stop,
    /// How far the whole job has got.
    pub counts: Counts,
    /// The first addresses that gave this run no page.
    pub skipped: Vec<Skipped>,
}

pub enum Message {
    Visited(Box<Visited>),
    Exchanged(Result<Box<Turn>, Error>),
    /// A visit may have become slow, or another Crawler may have found work.
    Tick,
    Halt(Stop),
    Closed(Result<Counts, Error>),
}

pub struct Crawler;

pub struct Run {
    frontier: Option<Arc<dyn Frontier>>,
    is_shared: bool,
    courier: Arc<Courier>,
    scope: Arc<Scope>,
    goal: Goal,
    remembers: bool,
    call: Call,
    meter: Meter,
    ended: Option<oneshot::Sender<Result<Ending, Error>>>,
    /// By the key of their entries.
    visits: HashMap<i64, Underway>,
    settled: Vec<Settlement>,
    /// The exchange or the closing that is under way.
    errand: Option<AbortOnDropHandle<()>>,
    hosts: Hosts,
    series: Series,
    skipped: Vec<Skipped>,
    counts: Counts,
    chars: usize,
    visited: u64,
    /// Set once the run is to end.
    outcome: Option<Result<Stop, Error>>,
}

struct Underway {
    entry: Entry,
    tries: u32,
    since: Instant,
    _task: AbortOnDropHandle<()>,
}

impl Underway {
    fn tier(&self) -> Tier {
        Tier::of(self.entry.rank)
    }

    /// The first sitemaps have a time limit of their own.
    fn is_lagging(&self) -> bool {
        self.since.elapsed() > hosts::SLOW && self.tier() != Tier::Survey
    }
}

impl Actor for Crawler {
    type Msg = Message;
    type State = Run;
    type Arguments = Assignment;

    async fn pre_start(&self, myself: ActorRef<Message>, assignment: Assignment) -> Result<Run, ActorProcessingErr> {
        let Assignment { browser, frontier, pace, scope, goal, remembers, call, meter, ended } = assignment;
        if let Some(deadline) = goal.deadline {
            myself.send_after(deadline.saturating_duration_since(Instant::now()), || Message::Halt(Stop::Deadline));
        }
        let respects_robots = scope.plan.respect_robots || browser.0.config.respect_robots;
        let (tenant, deadline, robots) = (call.tenant.clone(), goal.deadline, Default::default());
        let mut run = Run {
            is_shared: frontier.is_shared(),
            frontier: Some(frontier),
            courier: Arc::new(Courier { browser, pace, tenant, deadline, respects_robots, robots }),
            scope: Arc::new(scope),
            goal,
            remembers,
            call,
            meter,
            ended: Some(ended),
            visits: HashMap::new(),
            settled: Vec::new(),
            errand: None,
            hosts: Hosts::default(),
            series: Series::default(),
            skipped: Vec::new(),
            counts: Counts::default(),
            chars: 0,
            visited: 0,
            outcome: None,
        };
        myself.send_interval(if run.is_shared { NEWS_INTERVAL } else { hosts::SLOW / 4 }, || Message::Tick);
        run.exchange(&myself);
        Ok(run)
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        run: &mut Run,
    ) -> Result<(), ActorProcessingErr> {
        faults::strike("crawler");
        match message {
            Message::Visited(visited) => run.settle(*visited),
            Message::Exchanged(Ok(turn)) => run.take_turn(*turn, &myself),
            Message::Exchanged(Err(error)) => {
                // What was not stored is still leased, and is visited again by the next run.
                (run.errand, run.settled, run.outcome) = (None, Vec::new(), None);
                run.halt(Err(error));
            }
            Message::Tick
                if run.errand.is_none() && (run.is_shared || run.visits.values().any(Underway::is_lagging)) =>
            {
                run.exchange(&myself)
            }
            Message::Tick => {}
            Message::Halt(stop) => run.halt(Ok(stop)),
            Message::Closed(counts) => {
                run.report(counts);
                myself.stop(None);
            }
        }
        if run.errand.is_none() && !run.settled.is_empty() {
            run.exchange(&myself);
        } else if run.errand.is_none() {
            run.close_if_halted(&myself);
        }
        Ok(())
    }
}

impl Run {
    fn exchange(&mut self, myself: &ActorRef<Message>) {
        let Some(frontier) = self.frontier.clone() else { return };
        let (settled, has_focus) = (self.take_settled(), self.scope.topic.is_some());
        let brisk = || self.visits.values().filter(|visit| !visit.is_lagging());
        let depth = |visit: &Underway| if visit.entry.source.is_sitemap_file() { 0 } else { visit.entry.depth };
        let lagging = self.visits.len() - brisk().count();
        let wanted = self.outcome.is_none().then(|| Wanted {
            goal: self.goal,
            held: self.visits.len() - lagging + self.settled.len(),
            most: (MOST_LEASES - lagging).min(if has_focus { MOST_LEASES_WITH_FOCUS } else { MOST_LEASES }),
            hosts: self.hosts.room(),
            at_other_hosts: hosts::FIRST_SHARE,
            last_tier: brisk().map(Underway::tier).min().unwrap_or(Tier::Last),
            minds_depth: self.scope.plan.max_depth.is_some() && !has_focus,
            shallowest: brisk().map(depth).min(),
        });
        self.errand =
            Some(errand(
                myself,
                async move { Message::Exchanged(frontier.exchange(settled, wanted).await.map(Box::new)) },
            ));
    }

    /// With no more pages than the goal has room for. Once it has none, the others are left to the next run.
    fn take_settled(&mut self) -> Vec<Settlement> {
        let mut room = self.goal.pages.map_or(u64::MAX, |pages| pages.saturating_sub(self.counts.pages));
        let is_full = room == 0;
        let fits = |settlement: &mut Settlement| match &settlement.outcome {
            Outcome::Read(read) if read.page.is_some() => room.checked_sub(1).map(|left| room = left).is_some(),
            _ => true,
        };
        let taken = self.settled.extract_if(.., fits).collect();
        self.settled.retain(|_| !is_full);
        taken
    }

    fn take_turn(&mut self, turn: Turn, myself: &ActorRef<Message>) {
        let Turn { leases, counts, own, page_chars, skipped, home, is_called_off } = turn;
        if let Some(home) = home.filter(|_| self.scope.plan.home.is_none()) {
            self.scope = Arc::new(self.scope.at(home));
        }
        (self.errand, self.counts) = (None, counts);
        self.skipped.extend(skipped.into_iter().take(MOST_SKIPPED - self.skipped.len()));
        self.meter.set(counts, own);
        self.call.report(Progress { steps: self.visited, counts });
        let (most_chars, most_a_page) = self.goal.chars.unwrap_or((usize::MAX, 0));
        self.chars += page_chars.iter().map(|&chars| chars.min(most_a_page)).sum::<usize>();
        let is_idle = !self.is_shared && leases.is_empty() && self.visits.is_empty() && self.settled.is_empty();
        let is_surveying = leases.iter().any(|lease| Tier::of(lease.entry.rank) == Tier::Survey)
            || self.visits.values().any(|visit| visit.tier() == Tier::Survey)
            || !self.settled.is_empty();
        match counts {
            _ if is_called_off => self.halt(Ok(Stop::Cancelled)),
            Counts { queued: 0, too_deep: 0, .. } => self.halt(Ok(Stop::FrontierEmpty)),
            Counts { queued: 0, .. } => self.halt(Ok(Stop::DepthLimit)),
            _ if is_idle || !is_surveying && self.goal.room(&counts, Tier::Pages) == 0 => self.halt(Ok(Stop::MaxPages)),
            _ if self.chars >= most_chars => self.halt(Ok(Stop::CharBudget)),
            _ if self.outcome.is_none() => leases.into_iter().for_each(|lease| self.begin(lease, myself)),
            _ => {}
        }
    }

    fn begin(&mut self, lease: Lease, myself: &ActorRef<Message>) {
        let (entry, tries, host) = (lease.entry.clone(), lease.tries, lease.entry.host);
        let foregone = if self.series.is_spent(&lease.entry) {
            Some(Outcome::Skipped("it is in a calendar or another series that has stopped saying anything new".into()))
        } else {
            let reason = "its host has stopped answering".into();
            (self.hosts.failures(host) >= self.most_failures()).then_some(Outcome::Failed { reason, may_pass: true })
        };
        let (courier, scope, remembers) = (self.courier.clone(), self.scope.clone(), self.remembers);
        let visit = async move {
            let mut visitor = Visitor { courier, scope, remembers, findings: Findings::default() };
            let crashed = |_| Err(Miss::Failed(Error::internal("reading the page crashed")));
            let outcome = match foregone {
                Some(outcome) => Ok(outcome),
                None => AssertUnwindSafe(visitor.visit(&lease)).catch_unwind().await.unwrap_or_else(crashed),
            };
            Message::Visited(Box::new(Visited { lease, outcome, findings: visitor.findings }))
        };
        self.hosts.began(host);
        let task = errand(myself, visit);
        self.visits.insert(entry.key, Underway { entry, tries, since: Instant::now(), _task: task });
    }

    fn settle(&mut self, Visited { lease, outcome, findings }: Visited) {
        let Some(visit) = self.visits.remove(&lease.entry.key) else { return };
        let Findings { entries, home, leaf, asked } = findings;
        let has_failed = matches!(outcome, Err(Miss::Trouble(_) | Miss::Throttled(..)));
        self.hosts.ended(lease.entry.host, visit.since.elapsed(), asked, has_failed);
        self.visited += 1;
        leaf.into_iter().for_each(|leaf| self.series.note(leaf));
        if let Some(home) = &home {
            self.scope = Arc::new(self.scope.at(home.clone()));
        }
        let outcome = outcome.unwrap_or_else(|miss| self.judge(miss, &lease));
        self.settled.push(Settlement { lease, outcome, entries, home });
    }

    /// Whether an address gets another try, and whether the run goes on.
    fn judge(&mut self, miss: Miss, lease: &Lease) -> Outcome {
        let (reason, is_home) = (miss.reason(), self.scope.is_home(&lease.entry.url));
        let is_lost = is_home && self.hosts.failures(lease.entry.host) >= self.most_failures();
        let most_tries = match miss {
            Miss::Failed(error) | Miss::Trouble(error) | Miss::Refused(error) if lease.entry.source == Source::Seed => {
                self.halt(Err(error));
                1
            }
            Miss::Skipped(_) | Miss::Refused(_) => return Outcome::Skipped(reason),
            Miss::Status(500..) => return Outcome::Failed { reason, may_pass: true },
            Miss::Failed(_) | Miss::Status(_) => return Outcome::Failed { reason, may_pass: false },
            Miss::Flaky(_) => TRIES,
            Miss::Trouble(_) => {
                // Second tries come last, and when they alone fail it is their pages that are broken.
                if is_lost && lease.tries == 0 {
                    self.halt(Ok(Stop::ThrottledOut));
                }
                TRIES
            }
            Miss::Throttled(_, wait) => {
                let left = self.goal.deadline.map_or(LONGEST_WAIT, |it| it.saturating_duration_since(Instant::now()));
                if is_lost || is_home && wait.is_some_and(|wait| wait >= left) {
                    self.halt(Ok(Stop::ThrottledOut));
                }
                if is_home || wait.is_none_or(|wait| wait < left) { THROTTLED_TRIES } else { 1 }
            }
        };
        if lease.tries + 1 < most_tries { Outcome::Again } else { Outcome::Failed { reason, may_pass: true } }
    }

    fn most_failures(&self) -> u32 {
        if self.goal.deadline.is_some() { FAILURES_IN_HASTE } else { FAILURES_AT_LEISURE }
    }

    /// Drops the visits, and with them their requests. What has been settled is still stored.
    fn halt(&mut self, outcome: Result<Stop, Error>) {
        let is_late = matches!(self.outcome.get_or_insert(outcome), Ok(Stop::Deadline));
        // What has held this run up must not be the first thing that the next one asks for.
        for (_, Underway { entry, tries, .. }) in self.visits.drain().filter(|(_, it)| is_late && it.is_lagging()) {
            let lease = Lease { entry, tries, memo: None };
            self.settled.push(Settlement { lease, outcome: Outcome::Again, entries: Vec::new(), home: None });
        }
    }

    fn close_if_halted(&mut self, myself: &ActorRef<Message>) {
        if let Some(outcome) = self.outcome.clone()
            && let Some(frontier) = self.frontier.take()
        {
            self.errand = Some(errand(myself, async move { Message::Closed(frontier.close(outcome).await) }));
        }
    }

    fn report(&mut self, counts: Result<Counts, Error>) {
        if let (Some(outcome), Some(ended)) = (self.outcome.clone(), self.ended.take()) {
            let skipped = std::mem::take(&mut self.skipped);
            let _ = ended.send(outcome.and_then(|stop| Ok(Ending { stop, counts: counts?, skipped })));
        }
    }
}

/// Runs `work` for as long as the handle is kept, and sends the actor its message.
fn errand(myself: &ActorRef<Message>, work: impl Future<Output = Message> + Send + 'static) -> AbortOnDropHandle<()> {
    let myself = myself.clone();
    AbortOnDropHandle::new(tokio::spawn(async move { _ = myself.cast(work.await) }))
}
