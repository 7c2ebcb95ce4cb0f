//! The crawl metrics. A job's series must go when it ends, and the recorder forgets none, so these are written here.

use std::collections::BTreeMap;
use std::fmt::Write;

use parking_lot::Mutex;

use super::Counts;

static BOARD: Mutex<Board> = Mutex::new(Board { running: BTreeMap::new(), ended: [0; 4], next_id: 0 });

const OUTCOMES: [&str; 4] = ["kept", "unwanted", "skipped", "failed"];

struct Board {
    running: BTreeMap<u64, Series>,
    /// By outcome.
    ended: [u64; 4],
    next_id: u64,
}

struct Series {
    label: String,
    last: Counts,
    pages: [u64; 4],
}

/// One run's place in the metrics. When it drops, its pages pass to the series without a name.
pub struct Meter(u64);

impl Meter {
    /// `label` is empty for a run that is no job, and is otherwise a plain word.
    pub fn new(label: &str, counts: Counts) -> Meter {
        let board = &mut *BOARD.lock();
        board.next_id += 1;
        board.running.insert(board.next_id, Series { label: label.into(), last: counts, pages: [0; 4] });
        Meter(board.next_id)
    }

    /// Of a shared job, only the pages that are this node's `own` count, so that all nodes' series add up.
    pub fn set(&self, all: Counts, own: Option<Counts>) {
        let counts = Counts { queued: all.queued, ..own.unwrap_or(all) };
        let by_outcome = |it: Counts| [it.pages, it.read.saturating_sub(it.pages), it.skipped, it.failed];
        if let Some(series) = BOARD.lock().running.get_mut(&self.0) {
            let before = by_outcome(std::mem::replace(&mut series.last, counts));
            add(&mut series.pages, std::array::from_fn(|it| by_outcome(counts)[it].saturating_sub(before[it])));
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let board = &mut *BOARD.lock();
        board.running.remove(&self.0).into_iter().for_each(|series| add(&mut board.ended, series.pages));
    }
}

/// The crawl metrics in Prometheus's text format.
pub fn crawl_metrics() -> String {
    let board = BOARD.lock();
    let mut by_label = BTreeMap::from([("", (board.ended, 0))]);
    for series in board.running.values() {
        let (pages, queued) = by_label.entry(&series.label).or_default();
        add(pages, series.pages);
        *queued += series.last.queued;
    }
    let mut counters = String::from(
        "# HELP gleaner_crawl_pages_total Addresses dealt with.\n# TYPE gleaner_crawl_pages_total counter\n",
    );
    let mut gauges =
        String::from("\n# HELP gleaner_crawl_frontier Addresses that wait.\n# TYPE gleaner_crawl_frontier gauge\n");
    for (label, (pages, queued)) in by_label {
        for (outcome, count) in OUTCOMES.iter().zip(pages) {
            _ = writeln!(counters, "gleaner_crawl_pages_total{{crawl=\"{label}\",outcome=\"{outcome}\"}} {count}");
        }
        _ = writeln!(gauges, "gleaner_crawl_frontier{{crawl=\"{label}\"}} {queued}");
    }
    counters + &gauges
}

fn add(sums: &mut [u64; 4], more: [u64; 4]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}
