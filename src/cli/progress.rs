//! A line on a terminal that says how far long work has got. Elsewhere it shows nothing.

use std::time::Duration;

use gleaner_actors::Counts;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TICK: Duration = Duration::from_millis(100);

/// It is wiped when it drops.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(message: &'static str) -> Bar {
        let bar = ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Bar(bar)
    }

    /// Shows a crawl that had read `earlier` pages before this run.
    pub fn show(&self, counts: Counts, earlier: u64) {
        if self.0.length().is_none() {
            let style = ProgressStyle::with_template("{spinner} {bar:24} {msg}").expect("the template is valid");
            self.0.set_style(style);
        }
        let rate = counts.read.saturating_sub(earlier) as f64 / self.0.elapsed().max(TICK).as_secs_f64();
        self.0.set_length(counts.read + counts.queued);
        self.0.set_position(counts.read);
        self.0.set_message(format!(
            "{} pages, {rate:.0}/s, {} queued, {} errors",
            counts.read, counts.queued, counts.failed
        ));
    }
}
