//! `gleaner auth`: a person signs in, in a browser that they can see, and the sign-in is saved as a profile.

use std::process::ExitCode;
use std::time::Duration;

use clap::{Arg, ArgMatches, Command};
use gleaner_actors::{Call, Code, Error, IfMissing, Session, Summons};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{print, report, stop_signal, tell};
use crate::server::Server;
use crate::settings::{BrowserSettings, Settings};
use crate::tools::web_address;

pub const NAME: &str = "auth";

/// How often it looks whether the window is still open.
const INTERVAL: Duration = Duration::from_millis(250);

pub fn command() -> Command {
    Command::new(NAME)
        .about("Open Chrome for you to sign in, and save the sign-in as a profile")
        .arg(Arg::new("url").value_name("URL").required(true).help("The page to sign in on"))
        .arg(Arg::new("profile").long("profile").value_name("NAME").required(true).help("The name to save it under"))
}

/// The browser is a new one, so that the profile holds this sign-in and none of the person's others.
pub fn prepare(Settings { browser, .. }: &mut Settings) {
    let (cdp_endpoint, cdp_host, cdp_port, cdp_ports, user_data_dir) = Default::default();
    *browser =
        BrowserSettings { launch: true, cdp_endpoint, cdp_host, cdp_port, cdp_ports, user_data_dir, ..browser.clone() };
}

pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let [url, name] = ["url", "profile"].map(|id| matches.get_one::<String>(id).expect("it is required"));
    let outcome = tokio::select! {
        outcome = sign_in(url, name, server) => outcome,
        () = stop_signal() => Err(Error::new(Code::Timeout, "stopped before anything was saved", "press Enter once you have signed in")),
    };
    outcome.map_or_else(|error| report(&error, ExitCode::FAILURE, matches), |line| print(&line))
}

async fn sign_in(url: &str, name: &str, server: &Server) -> Result<String, Error> {
    let call = || Call::new(server.settings.timeout_tool);
    let (url, path) = (web_address(url)?, server.browser.profile_path(name, &call())?);
    let mut session = server.browser.session(NAME, IfMissing::Start, &call()).await?;
    session.connect(Summons::default(), &call()).await?;
    session.navigate(url, &call()).await?;
    tell("Sign in in the browser's window. Then press Enter here, or close the window.");
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    tokio::select! {
        // With no input at all, only the window tells.
        Ok(Some(_)) = lines.next_line() => {}
        () = until_closed(&session) => {}
    }
    if session.chrome().is_none() {
        return Err(Error::new(
            Code::FetchFailed,
            "the browser quit before the sign-in was saved",
            "close only its window, or press Enter",
        ));
    }
    session.save(name.to_owned(), &call()).await?;
    let uses = format!("session(action=new, profile={name:?}), or --storage-state");
    Ok(format!("Saved {} cookies to {}. Use it with {uses}.", session.profile().cookies(None).len(), path.display()))
}

async fn until_closed(session: &Session) {
    while session.is_live() {
        tokio::time::sleep(INTERVAL).await;
    }
}
