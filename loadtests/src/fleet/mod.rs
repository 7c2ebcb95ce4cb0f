//! `gleaner serve` under many agents. Every reply is checked against what only that call could have been told.

mod agent;
mod crowd;
mod mix;
mod report;
mod service;

use std::sync::Arc;
use std::time::Duration;

use agent::Verdict;
use crowd::{Crowd, Pace, Stage};
use report::Report;
use service::{Service, TENANTS};
use tokio::time::sleep;

use crate::{Outcome, Size, block_on};

const LEAST_GOODPUT: f64 = 0.8;
const MOST_SLOWDOWN: f64 = 3.0;
const MOST_MEBIBYTES: f64 = 500.0;
/// Of the last three minutes' memory to that of the three after the warm-up.
const MOST_GROWTH: f64 = 1.05;

/// Enough to fill the default `--max-in-flight` and still be refused.
const FLOOD_AGENTS: usize = 1500;

/// Calls a second of a thousand agents that each call every five seconds.
const SOAK_RATE: usize = 200;

const KILL_INTERVAL: Duration = Duration::from_millis(100);

fn seconds(size: Size, full: usize) -> Duration {
    Duration::from_secs(size.pick(full, 2) as u64)
}

/// The calls a second that end when there is always another to make.
async fn capacity(service: &Service, size: Size) -> Outcome<f64> {
    let mut crowd = Crowd::gather(service, &TENANTS[..1], 32).await?;
    crowd.run(Pace::Eager, seconds(size, 5)).await?;
    let capacity = crowd.run(Pace::Eager, seconds(size, 15)).await?.goodput;
    println!("  capacity: {capacity:.0} calls a second");
    Ok(capacity)
}

/// At ten times the capacity, goodput stays above 80% of its peak.
pub fn measure_overload(size: Size) -> Outcome {
    block_on(async {
        let (service, mut report) = (Service::start()?, Report::new("overload"));
        let capacity = capacity(&service, size).await?;
        let mut crowd = Crowd::gather(&service, &TENANTS[..1], size.pick(FLOOD_AGENTS, 100)).await?;
        for factor in [0.25, 0.5, 0.75, 1.0, 2.0, 5.0, 10.0] {
            let pace = Pace::Rate(factor * capacity);
            // Until the queues have reached their length, what ends is not the mix.
            report.check(&crowd.run(pace, seconds(size, if factor > 1.0 { 15 } else { 3 })).await?);
            report.add(format!("{factor} × capacity"), crowd.run(pace, seconds(size, 20)).await?, &service)?;
        }
        report.check(&crowd.rest().await);
        let goodputs = Vec::from_iter(report.stages().map(|stage| stage.goodput));
        let share = goodputs[goodputs.len() - 1] / goodputs.iter().fold(capacity, |peak, &it| peak.max(it));
        println!("  goodput at ten times the capacity: {:.0}% of the peak", 100.0 * share);
        Ok(report.write()? && report.count(Verdict::Failed) == 0 && share > LEAST_GOODPUT)
    })
}

/// While one tenant floods, another's p99 at most triples.
pub fn measure_tenants(size: Size) -> Outcome {
    block_on(async {
        let (service, mut report) = (Arc::new(Service::start()?), Report::new("tenants"));
        let (capacity, rise, time) = (capacity(&service, size).await?, seconds(size, 10), seconds(size, 40));
        let (mut quiet, pace) = (Crowd::gather(&service, &TENANTS[1..], 40).await?, Pace::Rate(capacity / 10.0));
        report.check(&quiet.run(pace, rise).await?);
        let alone = quiet.run(pace, time).await?;
        let (usual, mut is_met) = (alone.percentile(0.99), true);
        report.add("alone".into(), alone, &service)?;
        for factor in [2.0, 10.0] {
            let shared = service.clone();
            let flood = async move || {
                let mut crowd = Crowd::gather(&shared, &TENANTS[..1], size.pick(FLOOD_AGENTS, 100)).await?;
                let mut stage = crowd.run(Pace::Rate(factor * capacity), rise + time).await?;
                stage.samples.extend(crowd.rest().await.samples);
                Ok(stage)
            };
            // On this thread it would hold up the other tenant's agents and the sites.
            let flood = tokio::task::spawn_blocking(move || block_on(flood()).map_err(|error| error.to_string()));
            report.check(&quiet.run(pace, rise).await?);
            let beside = quiet.run(pace, time).await?;
            let slowdown = beside.percentile(0.99) / usual;
            is_met &= slowdown <= MOST_SLOWDOWN && beside.count(Verdict::Right) == beside.samples.len();
            report.add(format!("beside {factor} × capacity"), beside, &service)?;
            let flood = flood.await??;
            report.check(&flood);
            let Stage { offered, goodput, .. } = flood;
            println!("  p99 is {slowdown:.1} times as long; the flood got {goodput:.0} of {offered:.0} calls a second");
        }
        Ok(report.write()? && is_met)
    })
}

/// A thousand agents for ten minutes get every reply right, in under 500 MiB that do not grow.
pub fn measure_soak(size: Size) -> Outcome {
    block_on(async {
        let (service, mut report) = (Service::start()?, Report::new("soak"));
        let (mut crowd, rate) =
            (Crowd::gather(&service, &TENANTS, size.pick(1000, 50)).await?, size.pick(SOAK_RATE, 8));
        for quarters in 1..4 {
            let stage = crowd.run(Pace::Rate((rate * quarters) as f64 / 4.0), seconds(size, 10)).await?;
            report.add(format!("warm-up {quarters}"), stage, &service)?;
        }
        let mut memory = Vec::new();
        for minute in 1..=10 {
            let stage = crowd.run(Pace::Rate(rate as f64), seconds(size, 60)).await?;
            memory.push(report.add(format!("minute {minute}"), stage, &service)?);
        }
        report.check(&crowd.rest().await);
        let growth = memory[7..].iter().sum::<f64>() / memory[2..5].iter().sum::<f64>();
        let peak = memory.iter().copied().fold(0.0, f64::max);
        println!("  {peak:.0} MiB at most; minutes 8 to 10 took {:.0}% of minutes 3 to 5", 100.0 * growth);
        let unserved = report.count(Verdict::Failed) + report.count(Verdict::Busy);
        Ok(report.write()? && unserved == 0 && peak < MOST_MEBIBYTES && growth <= MOST_GROWTH)
    })
}

/// With a worker killed every 100 ms, only renders fail, each says so, and nothing leaks.
pub fn measure_faults(size: Size) -> Outcome {
    block_on(async {
        let (service, mut report) = (Service::start()?, Report::new("faults"));
        let capacity = capacity(&service, size).await?;
        let (mut crowd, mut kills) = (Crowd::gather(&service, &TENANTS, 200).await?, 0_u32);
        report.add("no faults".into(), crowd.run(Pace::Rate(capacity / 2.0), seconds(size, 15)).await?, &service)?;
        for factor in [0.25, 0.5, 0.75] {
            let kill = async {
                loop {
                    sleep(KILL_INTERVAL).await;
                    kills += u32::from(service.kill_a_worker());
                }
            };
            let stage = tokio::select! {
                stage = crowd.run(Pace::Rate(factor * capacity), seconds(size, 20)) => stage?,
                () = kill => unreachable!(),
            };
            report.add(format!("{factor} × capacity"), stage, &service)?;
        }
        report.check(&crowd.rest().await);
        let after = crowd.run(Pace::Rate(capacity / 2.0), seconds(size, 10)).await?;
        let has_recovered = after.count(Verdict::Failed) == 0;
        report.add("afterwards".into(), after, &service)?;
        report.check(&crowd.rest().await);
        drop(crowd);
        let restarts = service.metric("gleaner_actor_restarts_total{actor=\"renderer\"}").await?;
        println!("  {kills} workers killed, {restarts} restarts counted");
        let leaks_nothing = service.comes_to_rest().await?;
        Ok(report.write()? && report.only_renders_failed() && has_recovered && restarts > 0.0 && leaks_nothing)
    })
}
