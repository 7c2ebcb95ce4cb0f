//! The browser for AI agents.

use std::process::ExitCode;

/// The one argument with which the server runs this program again, as a worker.
const WORKER_ARGUMENT: &str = "__render-worker";

fn main() -> ExitCode {
    // A worker is sealed before it has threads, a log or any settings.
    if std::env::args_os().skip(1).eq([WORKER_ARGUMENT]) {
        return gleaner_script::run_worker();
    }
    ExitCode::FAILURE
}
