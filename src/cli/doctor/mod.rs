//! `gleaner doctor`: what works on this machine with these settings. It contacts no host and probes no port.

mod machine;

use std::fmt::{self, Display};
use std::process::ExitCode;

use clap::Command;
use gleaner_actors::{Call, Described, Error, Source, Tally, Tenant};
use serde_json::{Map, Value};
use url::Url;

use super::print;
use crate::secrets::mask_addresses;
use crate::server::Server;
use crate::settings::Settings;
use crate::tools::read::Read;
use crate::tools::{self, Tool};

pub const NAME: &str = "doctor";

const SCRIPTED_PAGE: &str = "<body><script>document.body.append(`The answer is ${6 * 7}`)</script>";
const WHAT_IT_WRITES: &str = "The answer is 42";

pub fn command() -> Command {
    Command::new(NAME).about("Check what works on this machine, without using the network")
}

/// Prints a line for each check, and fails if any of them does.
pub async fn run(mut settings: Settings) -> ExitCode {
    let mut checks = vec![
        ("sandbox", machine::sandbox(settings.timeout_tool).await),
        ("state", machine::state_folder(settings.state_dir.as_deref())),
        ("certificates", machine::certificates(settings.ca_file.as_deref())),
        ("chrome", machine::chrome(&settings.browser)),
    ];
    // Or an extension would take this for its installation.
    let scratch = tempfile::tempdir().ok();
    settings.state_dir = scratch.as_ref().map(|folder| folder.path().to_owned()).or(settings.state_dir);
    match Server::start(settings, vec![Tenant::default()]) {
        Ok(server) => {
            checks.insert(0, ("scripts", scripts(&server).await.unwrap_or_else(Finding::from)));
            checks.push(("proxy", machine::proxies(&server.browser)));
            let lists = server.settings.filter_list.iter().zip(server.browser.filter_lists().await);
            checks.extend(lists.map(|(path, tally)| ("filter list", filter_list(path.display(), tally))));
            checks.extend(server.browser.extensions().await.into_iter().map(|it| ("extension", extension(it))));
            server.browser.shutdown().await;
        }
        Err(error) => checks.push(("settings", error.into())),
    }
    let lines = String::from_iter(checks.iter().map(|(name, finding)| format!("{name:<13}{finding}\n")));
    let printed = print(&mask_addresses(&lines));
    if checks.iter().any(|(_, finding)| matches!(finding, Finding::Broken { .. })) {
        ExitCode::FAILURE
    } else {
        printed
    }
}

enum Finding {
    Works(String),
    /// It is absent, and these settings do not need it.
    Absent(String),
    Broken {
        cause: String,
        fix: String,
    },
}

impl Finding {
    fn broken(cause: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding::Broken { cause: cause.into(), fix: fix.into() }
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Finding {
        Finding::broken(error.cause(), error.fix())
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Finding::Works(how) => write!(out, "ok    {how}"),
            Finding::Absent(what) => write!(out, "none  {what}"),
            Finding::Broken { cause, fix } => write!(out, "FAIL  {cause}; {fix}"),
        }
    }
}

async fn scripts(server: &Server) -> Result<Finding, Error> {
    if !server.settings.runs_scripts() {
        return Ok(Finding::Absent("the settings turn them off".into()));
    }
    let url = Url::parse("about:blank").expect("the address is valid");
    // The default tier may be one that runs no script, or one that looks for Chrome.
    let arguments = [("url", url.as_str()), ("tier", "2")].map(|(name, value)| (name.to_owned(), Value::from(value)));
    let mut read: Read = tools::parse(Map::from_iter(arguments))?;
    read.target.local =
        Some(Source::Local { bytes: SCRIPTED_PAGE.into(), content_type: Some("text/html".into()), url });
    let call = Call::new(server.settings.timeout_tool);
    let reply = call.run(read.run(server, &call)).await??;
    Ok(if reply.content.contains(WHAT_IT_WRITES) {
        Finding::Works("a worker ran a page's script".into())
    } else {
        let fix = "raise --js-timeout or --js-memory-limit, or see why with --log-level debug";
        Finding::broken("a page's script did not run", fix)
    })
}

fn filter_list(path: impl Display, Tally { rules, skipped, .. }: Tally) -> Finding {
    match rules {
        0 => Finding::broken(format!("{path} has no rule that can be used"), "give a list in Adblock's syntax"),
        _ => Finding::Works(format!("{path}: {rules} in force, {skipped} skipped")),
    }
}

fn extension(Described { path, title, is_running }: Described) -> Finding {
    let named = format!("{title}, from {}", path.display());
    match is_running {
        Some(false) => Finding::broken(
            format!("the background of {named}, is not running"),
            "see why with --log-level debug, or leave it out",
        ),
        _ => Finding::Works(named),
    }
}
