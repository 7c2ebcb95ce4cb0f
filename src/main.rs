//! The browser for AI agents.
//!
//! This crate is the edge. [`cli`] and [`mcp`] are the two ways in, and both hand a tool's name and arguments to the
//! one [`server`], whose [`tools`] are thin adapters over the actors and the engine.

mod cli;
mod heap;
mod http;
mod mcp;
mod reply;
mod secrets;
mod server;
mod settings;
mod telemetry;
mod tools;

use std::process::ExitCode;

fn main() -> ExitCode {
    // A worker is sealed before it has threads, a log or any settings.
    if std::env::args_os().skip(1).eq([gleaner_actors::WORKER_ARGUMENT]) {
        heap::keep_enough_for_a_page();
        return gleaner_script::run_worker();
    }
    if std::env::args_os().skip(1).eq([gleaner_actors::PDF_WORKER_ARGUMENT]) {
        gleaner_script::sandbox::seal();
        return gleaner_pdf::run_worker(gleaner_script::sandbox::limit_memory);
    }
    cli::run()
}
