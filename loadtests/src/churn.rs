//! Opening and closing 10,000 sessions leaves memory and processes flat.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::Client;
use crate::pages::article;
use crate::site::{Response, Site};
use crate::{Outcome, Size};

const ROUNDS: usize = 5;
/// One session in this many has a live tab, and so a worker of its own.
const LIVE_SHARE: usize = 10;

/// From the end of the first round to the end of the last. A leak of 512 bytes a session would exceed it.
const MOST_GROWTH_MEBIBYTES: f64 = 4.0;

const COUNTER: &str = "<button onclick='this.textContent = `Baskets: ${++localStorage.baskets}`'>More</button>\
    <script>localStorage.baskets = 0</script>";

pub fn measure(size: Size) -> Outcome {
    let per_round = size.pick(2000, 40);
    let (site, mut client) = (Site::start(), Client::start()?);
    site.serve("/", Response::html(article()).header("Set-Cookie", "visit=1"));
    site.serve("/counter", Response::html(COUNTER));
    let mut usages = Vec::new();
    for round in 0..ROUNDS {
        let started = Instant::now();
        for number in 0..per_round {
            let session = format!("{round}-{number}");
            if number % LIVE_SHARE == 0 {
                client.call("read", json!({"session": session, "url": site.url("/counter"), "mode": "full"}), "")?;
                client.call("interact", json!({"session": session, "selector": "button"}), "Baskets: 1")?;
            } else {
                client.call("read", json!({"session": session, "url": site.url("/")}), "late frosts")?;
            }
            client.call("session", json!({"session": session, "action": "close"}), "closed")?;
        }
        let rate = per_round as f64 / started.elapsed().as_secs_f64();
        // The last workers are still on their way out.
        sleep(Duration::from_secs(1));
        let usage = client.usage()?;
        println!(
            "  after {:>5} sessions: {:.1} MiB of PSS, {} processes, {} descriptors ({rate:.0} sessions a second)",
            (round + 1) * per_round,
            usage.mebibytes,
            usage.processes,
            usage.descriptors,
        );
        usages.push(usage);
    }
    let (first, last) = (usages[0], usages[ROUNDS - 1]);
    Ok(last.mebibytes - first.mebibytes <= MOST_GROWTH_MEBIBYTES && last.processes <= first.processes)
}
