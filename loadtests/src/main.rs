//! Measures a gleaner binary over MCP, against a site of its own on loopback. It needs Linux, and `npm ci` for the
//! applications. `answers` and `scrapy` need Debian's `python3.11-doc`, `nginx-light` and `wget`, the nodes its
//! `nats-server`, and `side-by-side` and `driving` its `chromium`.
//!
//! `GLEANER_BIN` names the binary. Arguments choose among the measurements, and the exit code says whether all met
//! their targets. `--small` makes a short run, which checks a debug build and the measurements themselves.
//! `--list-hot-functions` measures nothing, and rewrites `hot_functions.txt`.

mod blocking;
mod cached;
mod churn;
mod client;
mod connection;
mod driving;
mod fleet;
mod growth;
mod hot_functions;
mod manual;
mod nodes;
mod pages;
mod process_tree;
mod resting;
mod scale;
mod side_by_side;
#[path = "../../tests/harness/site.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod site;
mod sites;
mod web;

use std::error::Error;
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::thread::sleep;
use std::time::Duration;

type Outcome<T = bool> = Result<T, Box<dyn Error>>;

/// Prints its figures, and says whether they meet the target.
type Measurement = fn(Size) -> Outcome;

/// How much a measurement does.
#[derive(Clone, Copy)]
enum Size {
    Full,
    Small,
}

impl Size {
    fn pick(self, full: usize, small: usize) -> usize {
        match self {
            Size::Full => full,
            Size::Small => small,
        }
    }
}

const MEASUREMENTS: [(&str, Measurement); 18] = [
    ("side-by-side", side_by_side::measure),
    ("driving", driving::measure),
    ("routes", sites::measure_routes),
    ("description", sites::measure_description),
    ("blocking", blocking::measure),
    ("growth", growth::measure),
    ("cached", cached::measure),
    ("resting", resting::measure),
    ("churn", churn::measure),
    ("answers", manual::measure_answers),
    ("scrapy", manual::measure_speed),
    ("scale", scale::measure),
    ("overload", fleet::measure_overload),
    ("tenants", fleet::measure_tenants),
    ("soak", fleet::measure_soak),
    ("faults", fleet::measure_faults),
    ("nodes", nodes::measure_speed),
    ("node-faults", nodes::measure_faults),
];

fn main() -> Outcome<ExitCode> {
    if std::env::args().skip(1).eq(["--list-hot-functions"]) {
        return hot_functions::list().map(|()| ExitCode::SUCCESS);
    }
    let (small, chosen): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--small");
    let size = if small.is_empty() { Size::Full } else { Size::Small };
    if let Some(unknown) = chosen.iter().find(|&name| MEASUREMENTS.iter().all(|(known, _)| known != name)) {
        let known = MEASUREMENTS.map(|(name, _)| name).join(", ");
        return Err(format!("there is no measurement {unknown}; there are {known}").into());
    }
    let mut are_met = true;
    for (name, measure) in MEASUREMENTS {
        if chosen.is_empty() || chosen.iter().any(|own| own == name) {
            println!("{name}");
            let is_met = measure(size)?;
            println!("  {}\n", if is_met { "met" } else { "MISSED" });
            are_met &= is_met;
        }
    }
    Ok(if are_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(command: &mut Command) -> Outcome<()> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// Waits for something to listen at `address`, and says whether it came within this many seconds.
fn comes_up(address: SocketAddr, seconds: usize) -> bool {
    (0..20 * seconds).any(|_| TcpStream::connect(address).map_err(|_| sleep(Duration::from_millis(50))).is_ok())
}

/// Where tables and plots go.
fn results_folder() -> Outcome<PathBuf> {
    let folder = client::project().join("target/loadtests");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// On one thread, which leaves the other cores to what is measured.
fn block_on<T>(measurement: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    rlimit::increase_nofile_limit(16_384)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measurement)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
