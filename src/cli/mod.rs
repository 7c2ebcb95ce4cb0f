//! The command line.

mod auth;
mod check;
mod crawl;
mod doctor;
mod flags;
mod foreground;
mod help;
mod local;
mod map;
mod progress;
mod read;
mod search;
mod serve;
mod signals;
mod sites;
mod words;
mod worker;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{ArgMatches, Command, FromArgMatches};
use gleaner_actors::{Code, Error, Tenant};
use serde_json::json;
use signals::{service_stop_signal, stop_signal};
use tokio::runtime::Builder;

use crate::http::{Listener, Probes, Service};
use crate::mcp::http::Tokens;
use crate::reply::{self, Fence};
use crate::secrets::mask_addresses;
use crate::server::Server;
use crate::settings::{self, Settings};
use crate::telemetry::log::announce;
use crate::telemetry::metrics::Metrics;
use crate::{heap, mcp, telemetry};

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
    match matches.subcommand() {
        None if !settings.browser.check && io::stdin().is_terminal() => return print(&how_to_add()),
        Some((help::COMPLETIONS, matches)) => return help::completions(whole(), matches),
        Some((help::MAN, _)) => return help::man(whole()),
        _ => {}
    }
    let is_fleet = matches.subcommand_name() == Some(serve::NAME);
    // Each of a fleet's many threads would keep its own.
    if !is_fleet {
        heap::keep_enough_for_a_page();
    }
    telemetry::log::start(&settings);
    // Heavy work runs on the CPU pool and in workers. For the rest, one thread saves a wake-up at every step of a call,
    // and is enough for all but a fleet.
    let mut builder = if is_fleet { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = match builder.enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return fail(ExitCode::FAILURE, format!("error: cannot start: {error}")),
    };
    let code = runtime.block_on(dispatch(settings, &matches)).unwrap_or_else(|code| code);
    // A thread may be blocked on standard input, or parsing for a call that has ended.
    runtime.shutdown_background();
    code
}

async fn dispatch(mut settings: Settings, matches: &ArgMatches) -> Result<ExitCode, ExitCode> {
    let name = matches.subcommand_name();
    let tokens = match name {
        Some(doctor::NAME) => return Ok(doctor::run(settings).await),
        Some(serve::NAME) => serve::prepare(&mut settings),
        Some(auth::NAME) => {
            auth::prepare(&mut settings);
            Ok(None)
        }
        Some(sites::GET | sites::SITE) => {
            sites::prepare(&mut settings);
            Ok(None)
        }
        Some(worker::NAME) => worker::check(&settings).map(|()| None),
        _ => Ok(None),
    };
    let tokens = tokens.map_err(cannot_start)?;
    let is_watched = name == Some(serve::NAME) || settings.metrics_listen.is_some();
    let metrics = is_watched.then(Metrics::install).transpose().map_err(cannot_start)?;
    let tenants = tokens.as_ref().map_or(vec![Tenant::default()], Tokens::tenants);
    let server = Arc::new(Server::start(settings, tenants).map_err(cannot_start)?);
    metrics.iter().for_each(|metrics| metrics.begin(&server));
    let probes =
        metrics.map(|metrics| Probes { server: server.clone(), metrics, is_worker: name == Some(worker::NAME) });
    if let Some((address, probes)) = server.settings.metrics_listen.zip(probes.clone()) {
        let listener = listen(address, Arc::new(probes), "--metrics-listen")?;
        announce(&server.settings, &format!("metrics on http://{}/metrics", listener.address));
    }
    let code = match matches.subcommand() {
        _ if server.settings.browser.check => check::run(&server).await,
        Some((auth::NAME, matches)) => auth::run(&server, matches).await,
        Some((serve::NAME, _)) => serve::run(probes.expect("a fleet is always watched"), tokens).await?,
        Some((worker::NAME, _)) => worker::run(&server).await,
        Some(("map", matches)) => map::run(&server, matches).await,
        Some((crawl::NAME, matches)) => crawl::run(&server, matches).await,
        Some(("search", matches)) => search::run(&server, matches).await,
        Some((sites::GET, matches)) => sites::get(&server, matches).await,
        Some((sites::SITE, matches)) => sites::site(&server, matches).await,
        Some((sites::routes::NAME, matches)) => sites::routes::run(&server, matches).await,
        Some((sites::approve::NAME, matches)) => sites::approve::run(&server, matches),
        Some((_, matches)) => read::run(&server, matches).await,
        None => {
            server.browser.join_crawls();
            tokio::select! {
                biased;
                () = stop_signal() => {}
                () = mcp::stdio::serve(server.clone(), None) => {}
            }
            ExitCode::SUCCESS
        }
    };
    server.browser.shutdown().await;
    Ok(code)
}

fn cannot_start(error: Error) -> ExitCode {
    fail(if error.code() == Code::Internal { ExitCode::FAILURE } else { WRONG_USAGE.into() }, error)
}

fn listen(address: SocketAddr, service: Arc<impl Service>, flag: &str) -> Result<Listener, ExitCode> {
    let taken =
        |error| fail(ExitCode::FAILURE, format!("error: cannot listen on {address}: {error}; choose another {flag}"));
    Listener::start(address, service).map_err(taken)
}

/// The settings, and no command.
fn root() -> Command {
    Settings::define(Command::new(env!("CARGO_PKG_NAME")))
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .after_help(AFTER_HELP)
}

fn whole() -> Command {
    let commands = [
        read::command,
        map::command,
        crawl::command,
        search::command,
        sites::get_command,
        sites::site_command,
        sites::routes::command,
        sites::approve::command,
        auth::command,
        serve::command,
        worker::command,
        doctor::command,
        help::completions_command,
        help::man_command,
    ];
    root().mut_args(|setting| setting.global(true)).subcommands(commands.map(|define| define()))
}

fn parse() -> Result<(Settings, ArgMatches), ExitCode> {
    let attempt = |mut command: Command| {
        let words: Vec<OsString> = words::tidy(std::env::args_os().collect(), &command);
        command.try_get_matches_from_mut(&words).map(|matches| (command, words, matches))
    };
    // A client waits for this start, and names no command. Defining them all would take a millisecond.
    let parsed = attempt(root()).or_else(|_| attempt(whole()));
    let (mut command, mut words, mut matches) =
        parsed.map_err(|error| short_help(&error).unwrap_or_else(|| refuse(error)))?;
    let beneath = settings::flags_beneath(&matches).map_err(|why| fail(WRONG_USAGE.into(), format!("error: {why}")))?;
    if !beneath.is_empty() {
        words.splice(1..1, beneath.into_iter().map(Into::into));
        matches = command.try_get_matches_from_mut(&words).map_err(refuse)?;
    }
    Ok((Settings::from_arg_matches(&matches).map_err(refuse)?, matches))
}

/// Answers a command's `-h`, in which the many settings would bury its own flags.
fn short_help(error: &clap::Error) -> Option<ExitCode> {
    let whole = (error.kind() == ErrorKind::DisplayHelp).then(whole)?;
    let words = words::tidy(std::env::args_os().collect(), &whole);
    let is_asked = words.iter().any(|word| word == "-h");
    let name = whole.find_subcommand(words.get(1).filter(|_| is_asked)?)?.get_name().to_owned();
    let help = help::shorten(whole, &name).try_get_matches_from(words).err()?;
    Some(print(&format!("{help}{}", help::SEE_MORE)))
}

/// To clap, `--help` and `--version` are errors too.
fn refuse(error: clap::Error) -> ExitCode {
    if error.use_stderr() {
        return fail(WRONG_USAGE.into(), error.to_string().trim_end());
    }
    let _ = error.print();
    ExitCode::SUCCESS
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
