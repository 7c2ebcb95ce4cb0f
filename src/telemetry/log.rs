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
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    // Below warnings, libraries log whole messages and headers, credentials and all.
    let level = settings.log_level;
    let targets = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("gleaner", level);
    // These take a client that has left, or each try to connect, for an error.
    let noisy = if level >= LevelFilter::DEBUG { LevelFilter::WARN } else { LevelFilter::OFF };
    let targets = targets.with_target("rmcp", noisy).with_target("async_nats", noisy);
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

/// Ties a call's lines together, and to the caller's own log if it chose the id.
#[derive(Clone)]
pub struct RequestId(Arc<str>);

impl RequestId {
    pub fn random() -> RequestId {
        RequestId(format!("{:016x}", fastrand::u64(..)).into())
    }

    /// `None` unless it is a plain word, fit for a log and a header.
    pub fn given(text: &str) -> Option<RequestId> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:=".contains(&byte));
        (is_plain && (1..=128).contains(&text.len())).then(|| RequestId(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What is logged within it carries the id, at every level.
    pub fn span(&self) -> tracing::Span {
        tracing::error_span!("request", request_id = self.as_str())
    }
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
