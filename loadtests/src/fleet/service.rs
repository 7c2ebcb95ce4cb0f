//! A `gleaner serve` with its defaults, and the sites that its agents read.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::mix;
use crate::Outcome;
use crate::client::gleaner;
use crate::connection::Connection;
use crate::process_tree::{Running, Usage, children};

pub const TENANTS: [&str; 2] = ["north", "south"];

/// Connections to sites stay in the pool for a minute and a half.
const RESTING_TIME: Duration = Duration::from_secs(200);

/// What a server at rest may have more than a new one: its state files, and the pipes of `--js-prewarm` workers.
const MORE_DESCRIPTORS: usize = 32;
const MOST_PROCESSES: usize = 5;

pub struct Service {
    pub address: SocketAddr,
    pub sites: Arc<[SocketAddr]>,
    process: Running,
    first_usage: Usage,
    _folder: TempDir,
}

pub fn token_of(tenant: &str) -> String {
    format!("made-up-token-of-{tenant}")
}

impl Service {
    pub fn start() -> Outcome<Service> {
        let (folder, sites, mut command) = (tempfile::tempdir()?, mix::serve_sites()?, gleaner()?);
        std::fs::write(folder.path().join("tokens"), TENANTS.map(|it| format!("{it}:{}\n", token_of(it))).concat())?;
        command.args(["serve", "--listen", "127.0.0.1:0", "--auth-tokens", "tokens", "--state-dir", "state"]);
        let mut process = Running(command.current_dir(folder.path()).stderr(Stdio::piped()).spawn()?);
        let mut log = BufReader::new(process.0.stderr.take().expect("it is piped")).lines().map_while(Result::ok);
        let first = log.next().unwrap_or_default();
        let address = first.strip_prefix("listening on http://").ok_or(first.as_str())?.parse()?;
        // A killed worker is no news here.
        std::thread::spawn(|| log.filter(|line| !line.contains("restarting")).for_each(|line| eprintln!("  {line}")));
        Ok(Service { address, sites, first_usage: Usage::of(process.0.id())?, process, _folder: folder })
    }

    pub fn usage(&self) -> Outcome<Usage> {
        Usage::of(self.process.0.id())
    }

    /// Says whether there was one.
    pub fn kill_a_worker(&self) -> bool {
        let mut kill = Command::new("sh");
        kill.args(["-c", "kill -KILL $0"]).stderr(Stdio::null());
        fastrand::choice(children(self.process.0.id()))
            .is_some_and(|id| kill.arg(id).status().is_ok_and(|it| it.success()))
    }

    /// The sum of the series whose lines start with `start`.
    pub async fn metric(&self, start: &str) -> Outcome<f64> {
        let response =
            Connection::open(self.address).await?.ask("GET /metrics HTTP/1.1\r\n\r\n").await.ok_or("no metrics")?;
        let lines = response.body.lines().filter(|line| line.starts_with(start));
        Ok(lines.filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok()).sum())
    }

    /// Whether, with its clients gone, it gives back every process, socket and permit.
    pub async fn comes_to_rest(&self) -> Outcome {
        let (started, most_descriptors) = (Instant::now(), self.first_usage.descriptors + MORE_DESCRIPTORS);
        loop {
            let (Usage { processes, descriptors, .. }, mut held) = (self.usage()?, 0.0);
            for series in ["calls_in_flight", "renderers{state=\"busy\"}", "renderers{state=\"waiting\"}"] {
                held += self.metric(&format!("gleaner_{series}")).await?;
            }
            let is_at_rest = held == 0.0 && processes <= MOST_PROCESSES && descriptors <= most_descriptors;
            if is_at_rest || started.elapsed() > RESTING_TIME {
                let (first, time) = (self.first_usage.descriptors, started.elapsed().as_secs());
                println!(
                    "  after {time} s: {held} permits, {processes} processes, {descriptors} descriptors ({first} at first)"
                );
                return Ok(is_at_rest);
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
