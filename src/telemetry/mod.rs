//! What an operator sees: the log and the metrics.

pub mod log;
pub mod metrics;
#[cfg(target_os = "linux")]
mod process;
