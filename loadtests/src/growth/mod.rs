//! At ten times as much of anything, each tool takes at most about twelve times the time and memory.

mod shapes;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::Client;
use crate::site::{Response, Site};
use crate::{Outcome, Size};

const FACTOR: usize = 10;
/// Twelve, and what timings drift by.
const MOST_GROWTH: f64 = 15.0;
/// The quickest counts. More are made while it is over the limit, since a disturbance only ever adds time.
const TRIES: usize = 2;
const MOST_TRIES: usize = 6;
const HOPELESS: Duration = Duration::from_secs(1);

/// A tool, its arguments, and what its reply must hold.
type Use = (&'static str, Value, &'static str);

fn uses() -> Vec<Use> {
    vec![
        ("read", json!({}), "total_tokens"),
        ("read", json!({"mode": "full", "max_tokens": 200_000}), "total_tokens"),
        ("read", json!({"mode": "full", "focus": "last row"}), "total_tokens"),
        ("read", json!({"mode": "full", "toc": true}), "total_tokens"),
        ("read", json!({"selector": "p, a, li, td"}), "total_tokens"),
        ("browse", json!({}), "Orchard"),
        ("find", json!({"query": "row"}), "hits"),
        ("links", json!({}), "links"),
        ("forms", json!({}), "forms"),
        ("controls", json!({}), "controls"),
        ("data", json!({}), "{"),
        ("extract", json!({"root": "p, tr, li, div", "fields": {"name": "b, a, td"}}), "{"),
        ("crawl", json!({"mode": "content", "max_pages": 1}), "Source:"),
        ("map", json!({"max_depth": 0}), "{"),
    ]
}

pub fn measure(size: Size) -> Outcome {
    let (count, mut is_met) = (size.pick(2000, 100), true);
    for (name, shape) in shapes::MARKUP {
        is_met &= grows_linearly(name, [1, count, count * FACTOR].map(shape), &uses())?;
    }
    let read = [("read", json!({"must_contain": "Script done."}), "Script done.")];
    for name in shapes::mutations() {
        is_met &= grows_linearly(name, [1, count, count * FACTOR].map(|count| shapes::mutating(name, count)), &read)?;
    }
    Ok(is_met)
}

/// Prints the memory, and the use whose time grows most.
fn grows_linearly(name: &str, bodies: [String; 3], uses: &[Use]) -> Outcome {
    let [mut small, mut large] =
        [Subject::new(&bodies[0], &bodies[1], uses)?, Subject::new(&bodies[0], &bodies[2], uses)?];
    let mut worst = (0.0, String::new());
    for usage @ (tool, arguments, _) in uses {
        let (mut times, mut growth) = ([Duration::MAX; 2], 0.0);
        for tries in 1..=MOST_TRIES {
            times = [times[0].min(small.time(usage)?), times[1].min(large.time(usage)?)];
            growth = times[1].div_duration_f64(times[0]);
            if times[1] > HOPELESS || (tries >= TRIES && growth <= MOST_GROWTH) {
                break;
            }
        }
        if growth > worst.0 {
            worst = (growth, format!("{:.1?} to {:.1?}, {tool} {arguments}", times[0], times[1]));
        }
    }
    let (memory, (time, detail)) = (large.added_mebibytes()? / small.added_mebibytes()?, worst);
    println!("  {name:<32} memory {memory:>4.1} ×, time {time:>5.1} × ({detail})");
    Ok(memory <= MOST_GROWTH && time <= MOST_GROWTH)
}

/// A page, and a server that reads no other.
struct Subject {
    site: Site,
    client: Client,
    first_peak: f64,
    reads: usize,
}

impl Subject {
    /// All is first tried on a `tiny` page, so that what is needed only once counts for neither size.
    fn new(tiny: &str, body: &str, uses: &[Use]) -> Outcome<Subject> {
        let mut subject = Subject { site: Site::start(), client: Client::start()?, first_peak: 0.0, reads: 0 };
        subject.site.serve("/robots.txt", Response::text("")).serve("/sitemap.xml", Response::text("").status(404));
        subject.show(tiny);
        uses.iter().chain(uses).try_for_each(|usage| subject.time(usage).map(drop))?;
        subject.first_peak = subject.client.usage()?.peak_mebibytes;
        subject.show(body);
        Ok(subject)
    }

    fn show(&self, body: &str) {
        let page = format!("<!doctype html><title>Orchard</title><h1>Orchard</h1>{body}{}", shapes::END);
        self.site.serve("*", Response::html(page).header("cache-control", "no-store"));
    }

    fn time(&mut self, (tool, arguments, expected): &Use) -> Outcome<Duration> {
        let (mut arguments, started) = (arguments.clone(), Instant::now());
        self.reads += 1;
        arguments["url"] = self.site.url(&format!("/pages/{}", self.reads)).into();
        self.client.call(tool, arguments, expected)?;
        Ok(started.elapsed())
    }

    /// Less than one cannot be told from the allocator's own slack.
    fn added_mebibytes(&self) -> Outcome<f64> {
        Ok((self.client.usage()?.peak_mebibytes - self.first_peak).max(1.0))
    }
}
