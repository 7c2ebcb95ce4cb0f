//! `gleaner serve`: MCP over HTTP, for many agents.

use std::process::ExitCode;
use std::sync::Arc;

use clap::Command;
use gleaner_actors::Error;

use super::{fail, listen, service_stop_signal};
use crate::http::Probes;
use crate::mcp::http::{Endpoint, Tokens};
use crate::settings::Settings;
use crate::telemetry::log::announce;

pub const NAME: &str = "serve";

const SESSION_CAP: u32 = 4096;

pub fn command() -> Command {
    Command::new(NAME).about("Serve MCP over HTTP at /mcp, with /metrics, /healthz and /readyz")
}

/// Applies its own defaults, and reads the tokens.
pub fn prepare(settings: &mut Settings) -> Result<Option<Tokens>, Error> {
    settings.session_cap.get_or_insert(SESSION_CAP);
    if settings.auth_tokens.is_none() && !settings.listen.ip().to_canonical().is_loopback() {
        let cause = format!("anyone who can reach {} could use this server", settings.listen);
        return Err(Error::bad_input(cause, "pass --auth-tokens FILE, or --listen on 127.0.0.1"));
    }
    settings.auth_tokens.as_deref().map(Tokens::load).transpose()
}

pub async fn run(probes: Probes, tokens: Option<Tokens>) -> Result<ExitCode, ExitCode> {
    let (server, signal) = (probes.server.clone(), service_stop_signal());
    let endpoint = Arc::new(Endpoint::new(probes, tokens));
    let listener = listen(server.settings.listen, endpoint.clone(), "--listen")?;
    announce(&server.settings, &format!("listening on http://{}", listener.address));
    server.browser.join_crawls();
    signal.await;

    // The port stays open meanwhile, so that a probe is told why and a call can still be cancelled.
    let second_signal = service_stop_signal();
    server.begin_draining();
    announce(&server.settings, "finishing the calls in flight; a second signal stops at once");
    tokio::select! {
        () = endpoint.drain() => listener.close().await,
        () = second_signal => return Ok(fail(ExitCode::FAILURE, "stopped with calls in flight")),
    }
    Ok(ExitCode::SUCCESS)
}
