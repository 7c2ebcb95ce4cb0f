//! Measures a gleaner binary over MCP, against a site of its own on loopback. It needs Linux, and `npm ci` for React.
//! `answers` and `scrapy` need Debian's `python3.11-doc`, `nginx-light` and `wget`, and the nodes its `nats-server`.
//!
//! `GLEANER_BIN` names the binary. Arguments choose among the measurements, and the exit code says whether all met
//! their targets. `--small` makes a short run, which checks a debug build and the measurements themselves.

mod cached;
mod churn;
mod client;
mod fleet;
mod manual;
mod nodes;
mod process_tree;
mod resting;
mod scale;
#[path = "../../tests/harness/site.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod site;
mod web;

use std::error::Error;
use std::process::{Command, ExitCode};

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

const MEASUREMENTS: [(&str, Measurement); 12] = [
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

/// An article of about 18 kB, with headings, links, a table and a form.
fn article() -> String {
    let section = |number| {
        let prose = "The orchard lies on a slope above the river, where late frosts seldom settle. ".repeat(9);
        format!("<h2>Row {number}</h2><p>{prose}<a href=/rows/{number}>More on row {number}</a></p>")
    };
    let row = |number| format!("<tr><td>Row {number}<td>{}", number * 17);
    format!(
        "<!doctype html><title>Orchard</title><form><input name=q><button>Search</button></form>\
         <main><h1>Orchard</h1>{}<table><tr><th>Row<th>Baskets{}</table></main>",
        (0..22).map(section).collect::<String>(),
        (0..22).map(row).collect::<String>(),
    )
}

/// One of the tests' applications, as it is built for production.
fn react_app(entry: &str) -> Outcome<Vec<u8>> {
    let mut esbuild = Command::new("npx");
    esbuild.current_dir(client::project()).args(["--no", "--", "esbuild", &format!("tests/apps/{entry}"), "--bundle"]);
    let output =
        esbuild.args(["--minify", "--jsx=automatic", r#"--define:process.env.NODE_ENV="production""#]).output()?;
    let failed = format!("React could not be bundled; run npm ci\n{}", String::from_utf8_lossy(&output.stderr));
    if output.status.success() { Ok(output.stdout) } else { Err(failed.into()) }
}

/// On one thread, which leaves the other cores to what is measured.
fn block_on<T>(measurement: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    rlimit::increase_nofile_limit(16_384)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measurement)
}
