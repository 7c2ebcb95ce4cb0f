//! How fast all crawls together may ask one host. Like TCP's window, it grows while replies are quick and shrinks at the
//! first sign of strain. Below one request at a time, it opens a gap between them.

use std::time::{Duration, Instant};

use crate::call::after;

const FIRST_WINDOW: f64 = 4.0;
const LARGEST_WINDOW: f64 = 32.0;

const FIRST_GAP: Duration = Duration::from_millis(100);
const WIDEST_GAP: Duration = Duration::from_secs(5);
/// A host that cannot be reached is not burdened by being tried.
const WIDEST_GAP_IF_BROKEN: Duration = Duration::from_secs(1);

/// Latency is rising when it is this many times the usual, and this many seconds more.
const STRAIN_FACTOR: f64 = 2.0;
const STRAIN_SECONDS: f64 = 0.1;

/// What came of one request for a document.
#[derive(Clone, Copy)]
pub enum Answer {
    Served,
    /// A 429 or a 503, with its `Retry-After`.
    Throttled(Option<Duration>),
    Broken,
}

pub struct CrawlPace {
    /// Requests at once.
    window: f64,
    /// Up to here the window doubles with each round, and past it grows by one.
    threshold: f64,
    gap: Duration,
    /// In seconds: the recent mean, and the least that it has been.
    latency: Option<(f64, f64)>,
    /// What was asked before this says nothing of the pace since.
    last_cut: Instant,
    last_start: Option<Instant>,
    not_before: Instant,
}

impl CrawlPace {
    pub fn new() -> CrawlPace {
        let (now, window, threshold) = (Instant::now(), FIRST_WINDOW, LARGEST_WINDOW);
        CrawlPace {
            window,
            threshold,
            gap: Duration::ZERO,
            latency: None,
            last_cut: now,
            last_start: None,
            not_before: now,
        }
    }

    pub fn window(&self) -> usize {
        self.window as usize
    }

    /// When the next request may go, if it must come `delay` after the last.
    pub fn next_start(&self, delay: Duration) -> Instant {
        let pause = delay.max(self.gap).min(Duration::from_hours(24));
        self.last_start.map_or(self.not_before, |last| self.not_before.max(last + pause))
    }

    pub fn started(&mut self) {
        self.last_start = Some(Instant::now());
    }

    pub fn hear(&mut self, asked: Instant, took: Duration, answer: Answer) {
        let is_news = asked >= self.last_cut;
        match answer {
            Answer::Served if self.is_strained_by(took.as_secs_f64()) => self.cut(is_news, 0.75, Duration::ZERO),
            Answer::Served if self.gap > FIRST_GAP / 10 => {
                self.gap = self.gap.mul_f64(if self.gap.as_secs() > 0 { 0.6 } else { 0.9 })
            }
            Answer::Served => {
                let growth = if self.window < self.threshold { 1.0 } else { 1.0 / self.window };
                (self.window, self.gap) = ((self.window + growth).min(LARGEST_WINDOW), Duration::ZERO);
            }
            Answer::Throttled(wait) => {
                self.not_before = self.not_before.max(after(wait.unwrap_or_default()));
                self.cut(is_news, 0.5, WIDEST_GAP);
            }
            Answer::Broken => self.cut(is_news, 0.5, WIDEST_GAP_IF_BROKEN),
        }
    }

    fn is_strained_by(&mut self, seconds: f64) -> bool {
        let (mean, least) = self.latency.get_or_insert((seconds, seconds));
        *mean += (seconds - *mean) / 4.0;
        // What a lone request takes is the host's own speed, however slow.
        *least = if self.window < 2.0 { *mean } else { least.min(*mean) };
        *mean > STRAIN_FACTOR * *least + STRAIN_SECONDS
    }

    fn cut(&mut self, is_news: bool, factor: f64, widest_gap: Duration) {
        if !is_news {
            return;
        } else if self.window < 2.0 {
            self.gap = (2 * self.gap).max(FIRST_GAP).min(widest_gap).max(self.gap);
        }
        self.window = (self.window * factor).max(1.0);
        (self.threshold, self.last_cut) = (self.window, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUICK: Duration = Duration::from_millis(20);

    fn hear(pace: &mut CrawlPace, times: usize, took: Duration, answer: Answer) {
        (0..times).for_each(|_| pace.hear(Instant::now(), took, answer));
    }

    #[test]
    fn the_pace_falls_under_strain_and_recovers() {
        let mut pace = CrawlPace::new();
        hear(&mut pace, 40, QUICK, Answer::Served);
        assert_eq!(pace.window(), 32);
        hear(&mut pace, 3, 50 * QUICK, Answer::Served);
        assert!(pace.window() < 16);
        hear(&mut pace, 20, QUICK, Answer::Throttled(None));
        assert_eq!((pace.window(), pace.gap), (1, WIDEST_GAP));
        hear(&mut pace, 700, 50 * QUICK, Answer::Served);
        assert_eq!((pace.window(), pace.gap), (32, Duration::ZERO));
    }

    #[test]
    fn refusals_of_one_round_cut_once_and_retry_after_holds() {
        let (mut pace, asked, wait) = (CrawlPace::new(), Instant::now(), Duration::from_mins(1));
        std::thread::sleep(Duration::from_millis(1));
        (0..4).for_each(|_| pace.hear(asked, QUICK, Answer::Throttled(Some(wait))));
        assert_eq!(pace.window(), 2);
        assert!(pace.next_start(Duration::ZERO) >= asked + wait);
    }
}
