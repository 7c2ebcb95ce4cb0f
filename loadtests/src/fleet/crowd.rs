//! Agents that call at a given pace, whether or not the server keeps up.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::agent::{Agent, Verdict};
use super::mix::Errands;
use super::service::{Service, token_of};
use crate::Outcome;

#[derive(Clone, Copy)]
pub enum Pace {
    /// Each agent calls again as soon as it has its reply.
    Eager,
    /// This many calls a second, at random moments.
    Rate(f64),
}

pub struct Crowd {
    idle: VecDeque<Box<Agent>>,
    calling: JoinSet<(Box<Agent>, Sample)>,
    random: fastrand::Rng,
}

pub struct Sample {
    pub verdict: Verdict,
    pub renders: bool,
    /// From when the call was due, so a generator that falls behind hides nothing.
    latency: Duration,
}

/// The replies that came in one stretch of time.
#[derive(Default)]
pub struct Stage {
    /// The calls that were made, and the replies that were right, each second.
    pub offered: f64,
    pub goodput: f64,
    pub samples: Vec<Sample>,
}

impl Crowd {
    /// Every other agent of each tenant has a protocol session.
    pub async fn gather(service: &Service, tenants: &[&str], agents: usize) -> Outcome<Crowd> {
        let mut idle = VecDeque::new();
        for number in 0..agents {
            let (token, errands) = (token_of(tenants[number / 2 % tenants.len()]), Errands::new(service.sites.clone()));
            idle.push_back(Agent::join(service.address, &token, number % 2 == 0, errands).await?.into());
        }
        Ok(Crowd { idle, calling: JoinSet::new(), random: fastrand::Rng::with_seed(1) })
    }

    /// The calls that are under way at its end count in the next stage.
    pub async fn run(&mut self, pace: Pace, time: Duration) -> Outcome<Stage> {
        let (mut due, end, mut made, mut samples) = (Instant::now(), Instant::now() + time, 0_u32, Vec::new());
        while Instant::now() < end {
            while due <= Instant::now()
                && let Some(mut agent) = self.idle.pop_front()
            {
                let start = if let Pace::Rate(_) = pace { due } else { Instant::now() };
                self.calling.spawn(async move {
                    let (verdict, renders) = agent.call().await;
                    (agent, Sample { verdict, renders, latency: start.elapsed() })
                });
                made += 1;
                if let Pace::Rate(rate) = pace {
                    due += Duration::from_secs_f64(-(1.0 - self.random.f64()).ln() / rate);
                }
            }
            tokio::select! {
                biased;
                Some(ended) = self.calling.join_next() => {
                    let (agent, sample) = ended?;
                    self.idle.push_back(agent);
                    samples.push(sample);
                }
                () = sleep_until(if self.idle.is_empty() { end } else { due.min(end) }) => {}
            }
        }
        let stage = Stage { offered: f64::from(made) / time.as_secs_f64(), goodput: 0.0, samples };
        Ok(Stage { goodput: stage.count(Verdict::Right) as f64 / time.as_secs_f64(), ..stage })
    }

    /// Waits for the calls that are under way.
    pub async fn rest(&mut self) -> Stage {
        let (agents, samples): (Vec<_>, _) = std::mem::take(&mut self.calling).join_all().await.into_iter().unzip();
        self.idle.extend(agents);
        Stage { samples, ..Stage::default() }
    }
}

impl Stage {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.samples.iter().filter(|sample| sample.verdict == verdict).count()
    }

    /// Of the right replies, in milliseconds.
    pub fn percentile(&self, share: f64) -> f64 {
        self.percentile_of(Verdict::Right, share).unwrap_or(f64::NAN)
    }

    pub fn percentile_of(&self, verdict: Verdict, share: f64) -> Option<f64> {
        let mut times = Vec::from_iter(self.samples.iter().filter(|it| it.verdict == verdict).map(|it| it.latency));
        times.sort_unstable();
        times.get((times.len() as f64 * share) as usize).map(|time| 1000.0 * time.as_secs_f64())
    }
}
