//! The command line.

mod crawl;
mod flags;
mod foreground;
mod local;
mod map;
mod progress;
mod read;
mod search;
mod words;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgMatches, Command, FromArgMatches};
use gleaner_actors::{Code, Error};
use serde_json::json;

use crate::reply::{self, Fence};
use crate::secrets::mask_addresses;
use crate::server::Server;
use crate::settings::{self, Settings};
use crate::{mcp, telemetry};

const WRONG_USAGE: u8 = 2;

const ABOUT: &str = "The browser for AI agents. With no command, it serves MCP on standard input and output.";

const AFTER_HELP: &str = "Every setting is also a variable, such as GLEANER_LOG_LEVEL, and a key of the --config file. \
    A flag beats a variable, which beats the file.";

/// Does what the program's arguments say.
pub fn run() -> ExitCode {
    let (settings, matches) = match parse() {
        Ok(parsed) => parsed,
        Err(code) => return code,
    };
    if matches.subcommand().is_none() && io::stdin().is_terminal() {
        return print(&how_to_add());
    }
    telemetry::log::start(&settings);
    // Heavy work runs on the CPU pool and in workers. For the rest, one thread saves a wake-up at every step of a call.
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return fail(ExitCode::FAILURE, format!("error: cannot start: {error}")),
    };
    let code = runtime.block_on(serve(settings, &matches));
    // A thread may be blocked on standard input, or parsing for a call that has ended.
    runtime.shutdown_background();
    code
}

async fn serve(settings: Settings, matches: &ArgMatches) -> ExitCode {
    if let Some(address) = settings.metrics_listen {
        match telemetry::metrics::start(address).await {
            Ok(address) => telemetry::log::announce(&settings, &format!("metrics on http://{address}/metrics")),
            Err(error) => {
                let message = format!("error: cannot listen on {address}: {error}; choose another --metrics-listen");
                return fail(ExitCode::FAILURE, message);
            }
        }
    }
    let server = match Server::start(settings) {
        Ok(server) => Arc::new(server),
        Err(error) if error.code() == Code::Internal => return fail(ExitCode::FAILURE, error),
        Err(error) => return fail(WRONG_USAGE.into(), error),
    };
    let code = match matches.subcommand() {
        Some(("map", matches)) => map::run(&server, matches).await,
        Some((crawl::NAME, matches)) => crawl::run(&server, matches).await,
        Some(("search", matches)) => search::run(&server, matches).await,
        Some((_, matches)) => read::run(&server, matches).await,
        None => {
            tokio::select! {
                biased;
                () = stop_signal() => {}
                () = mcp::serve_stdio(server.clone()) => {}
            }
            ExitCode::SUCCESS
        }
    };
    server.browser.shutdown().await;
    code
}

fn parse() -> Result<(Settings, ArgMatches), ExitCode> {
    let mut command = Settings::define(Command::new(env!("CARGO_PKG_NAME")))
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .after_help(AFTER_HELP)
        .mut_args(|setting| setting.global(true))
        .subcommands([read::command(), map::command(), crawl::command(), search::command()]);
    let mut words: Vec<OsString> = words::tidy(std::env::args_os().collect(), &command);
    let mut matches = command.try_get_matches_from_mut(&words).map_err(refuse)?;
    let beneath = settings::flags_beneath(&matches).map_err(|why| fail(WRONG_USAGE.into(), format!("error: {why}")))?;
    if !beneath.is_empty() {
        words.splice(1..1, beneath.into_iter().map(Into::into));
        matches = command.try_get_matches_from_mut(&words).map_err(refuse)?;
    }
    Ok((Settings::from_arg_matches(&matches).map_err(refuse)?, matches))
}

/// To clap, `--help` and `--version` are errors too.
fn refuse(error: clap::Error) -> ExitCode {
    if error.use_stderr() {
        return fail(WRONG_USAGE.into(), error.to_string().trim_end());
    }
    let _ = error.print();
    ExitCode::SUCCESS
}

#[cfg(unix)]
async fn stop_signal() {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
    let mut signals: Vec<_> = kinds.into_iter().filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(|context| match signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
        true => std::task::Poll::Ready(()),
        false => std::task::Poll::Pending,
    })
    .await
}

#[cfg(not(unix))]
async fn stop_signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

fn how_to_add() -> String {
    let path = std::env::current_exe().map_or("gleaner".into(), |path| path.display().to_string());
    let quoted = shlex::try_quote(&path).unwrap_or_default();
    let in_json = serde_json::Value::from(path.as_str());
    format!(include_str!("how_to_add.txt"), quoted = quoted, in_json = in_json)
}

/// Writes `text` and a line break to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> ExitCode {
    let mut stdout = io::stdout().lock();
    let line_break = if text.ends_with('\n') { "" } else { "\n" };
    match write!(stdout, "{text}{line_break}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            fail(ExitCode::FAILURE, format!("error: cannot write the output: {error}"))
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Writes a line to standard error, if anyone is there to read it.
fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn fail(code: ExitCode, message: impl Display) -> ExitCode {
    tell(mask_addresses(&message.to_string()));
    code
}

/// Tells of a failure, in the form that the command's flags ask for.
fn report(error: &Error, code: ExitCode, matches: &ArgMatches) -> ExitCode {
    let is_set = |name| matches!(matches.try_get_one(name), Ok(Some(true)));
    if is_set("json") {
        let (name, cause, fix) = (error.code().as_str(), error.cause(), error.fix());
        print(&json!({ "error": { "code": name, "cause": cause, "fix": fix, "detail": error.detail() } }).to_string());
    }
    fail(code, reply::error_text(error, &if is_set("fence") { Fence::random() } else { Fence::none() }))
}
