//! The script engine, which runs only in workers.

pub mod sandbox;

use std::process::ExitCode;

/// Runs this process as a worker on its standard input and output, until the input closes.
pub fn run_worker() -> ExitCode {
    ExitCode::FAILURE
}
