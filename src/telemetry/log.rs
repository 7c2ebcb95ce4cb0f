//! The log, on standard error.

use std::io::{self, Write};
use std::sync::Arc;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::secrets::{Secrets, mask_addresses};
use crate::settings::{LogFormat, Settings};

/// Installs the log, which panics go to as well.
pub fn start(settings: &Settings) {
    let mut secrets = Secrets::default();
    settings.secret_env.iter().filter_map(|listed| listed.value()).for_each(|value| secrets.add(&value));
    let lines = fmt::layer().with_writer(Arc::new(MaskedStderr(secrets))).log_internal_errors(false);
    let lines = match settings.log_format {
        LogFormat::Text => lines.boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Below warnings, libraries log whole messages and headers, credentials and all.
    let level = settings.log_level;
    let targets = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("gleaner", level);
    tracing_subscriber::registry().with(lines).with(targets).init();
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        tracing::error!(%backtrace, "{panic}");
    }));
}

/// Writes a line that scripts wait for, whatever the level.
pub fn announce(settings: &Settings, message: &str) {
    let _ = match settings.log_format {
        LogFormat::Text => writeln!(io::stderr(), "{message}"),
        LogFormat::Json => writeln!(io::stderr(), "{}", serde_json::json!({ "level": "INFO", "message": message })),
    };
}

/// The formatter writes an event at a time, so no secret is split between two writes.
struct MaskedStderr(Secrets);

impl Write for &MaskedStderr {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = self.0.mask(&mask_addresses(&String::from_utf8_lossy(event)));
        io::stderr().write_all(line.as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
