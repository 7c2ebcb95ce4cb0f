//! Feeds a parser mutated input, under caps on memory and time. The parsers are in `tests/`, and what is mutated in `seeds/`.
//!
//! Each round's input follows from one number, its seed. `FUZZ_SEED` is the first round's, and `FUZZ_ROUNDS` says how many
//! follow. There is no feedback from coverage, so any round can be run alone.

mod memory;
mod mutate;

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use mutate::mutated;

/// What one round may use. No input is much longer than 64 KiB.
const MOST_BYTES: usize = 128 << 20;
const MOST_TIME: Duration = Duration::from_secs(20);
/// That of the threads on which the server parses.
const STACK_BYTES: usize = 2 << 20;

/// Gives `parse` each of the `examples`, which it must accept, and then `rounds` mutations of them, which it may refuse.
/// Fails with the seed and the input if it panics or passes a cap.
pub fn fuzz(rounds: u64, examples: &[impl AsRef<[u8]>], parse: impl Fn(&[u8]) -> bool + Send + 'static) {
    let examples = Vec::from_iter(examples.iter().map(|example| example.as_ref().to_vec()));
    for example in &examples {
        assert!(parse(example), "an example is refused: {}", example.escape_ascii());
    }
    let (first, rounds) = (variable("FUZZ_SEED").unwrap_or(0), variable("FUZZ_ROUNDS").unwrap_or(rounds));
    let (runner, started) = (Runner::start(parse), Instant::now());
    let (mut accepted, mut slowest) = (0, (Duration::ZERO, first));
    for seed in (0..rounds).map(|round| first.wrapping_add(round)) {
        let (input, begun) = (mutated(&examples, seed), Instant::now());
        match runner.run(seed, &input, MOST_TIME) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(fault) => panic!("{fault} at FUZZ_SEED={seed} FUZZ_ROUNDS=1, on b\"{}\"", input.escape_ascii()),
        }
        slowest = slowest.max((begun.elapsed(), seed));
    }
    let (time, (longest, seed)) = (started.elapsed(), slowest);
    println!("{rounds} rounds in {time:.1?}, {accepted} accepted; the slowest, seed {seed}, took {longest:.1?}");
}

/// The same for a parser of text.
pub fn fuzz_text(rounds: u64, examples: &[&str], parse: impl Fn(&str) -> bool + Send + 'static) {
    fuzz(rounds, examples, move |bytes| parse(&String::from_utf8_lossy(bytes)));
}

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// A parser on a thread of its own, which is left behind if it never returns.
struct Runner {
    inputs: mpsc::Sender<Vec<u8>>,
    outcomes: mpsc::Receiver<thread::Result<bool>>,
    is_out_of_memory: &'static AtomicBool,
    /// Holds the round's seed. A stack overflow ends the process with only the thread's name, which points here.
    note: (File, PathBuf),
}

impl Runner {
    fn start(parse: impl Fn(&[u8]) -> bool + Send + 'static) -> Runner {
        let test = thread::current().name().unwrap_or_default().replace(':', "-");
        let path = std::env::temp_dir().join(format!("gleaner-fuzz-{}-{test}", std::process::id()));
        let ((inputs, waiting), (finished, outcomes)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
        let is_out_of_memory = &*Box::leak(Box::default());
        let work = move || {
            for input in waiting {
                let attempt = || catch_unwind(AssertUnwindSafe(|| parse(&input)));
                let _ = finished.send(memory::capped(MOST_BYTES, is_out_of_memory, attempt));
            }
        };
        let name = format!("{test}, whose seed is in {}", path.display());
        thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(work).expect("a thread");
        Runner { inputs, outcomes, is_out_of_memory, note: (File::create(&path).expect("a temporary file"), path) }
    }

    fn run(&self, seed: u64, input: &[u8], most_time: Duration) -> Result<bool, &'static str> {
        let mut note = &self.note.0;
        note.rewind().and_then(|()| note.write_all(format!("{seed:<20}\n").as_bytes())).expect("room for a seed");
        self.inputs.send(input.to_vec()).expect("the thread waits for input");
        let started = Instant::now();
        loop {
            match self.outcomes.recv_timeout(Duration::from_millis(50)) {
                Ok(outcome) => return outcome.map_err(|_| "a panic"),
                Err(_) if self.is_out_of_memory.load(SeqCst) => return Err("too much memory"),
                Err(_) if started.elapsed() > most_time => return Err("too much time"),
                Err(_) => {}
            }
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.note.1);
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn each_kind_of_fault_is_noticed() {
        let check = |parse: fn(&[u8]) -> bool, most_time| Runner::start(parse).run(0, b"", most_time);
        assert_eq!(check(|_| black_box(Vec::<u8>::with_capacity(1 << 20)).is_empty(), MOST_TIME), Ok(true));
        assert_eq!(check(|input| input[0] == 0, MOST_TIME), Err("a panic"));
        assert_eq!(
            check(|_| black_box(Vec::<u8>::with_capacity(1 << 30)).is_empty(), MOST_TIME),
            Err("too much memory")
        );
        assert_eq!(check(|_| memory::stop(), Duration::ZERO), Err("too much time"));
    }
}
