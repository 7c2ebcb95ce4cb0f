//! `gleaner approve`: a person at a terminal lets one write be sent.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use gleaner_actors::{Code, Error};

use crate::cli::{print, report};
use crate::server::Server;

pub const NAME: &str = "approve";

/// The process's own terminal for reading and for writing, which no pipe can stand in for.
const TERMINAL: [&str; 2] = if cfg!(windows) { ["CONIN$", "CONOUT$"] } else { ["/dev/tty"; 2] };

pub fn command() -> Command {
    Command::new(NAME)
        .about("Show a write that an agent wants to send, and approve it")
        .arg(Arg::new("id").value_name("ID").required(true).help("The id that the agent was given"))
}

pub fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let (id, approvals) = (matches.get_one::<String>("id").expect("it is required"), server.browser.approvals());
    let unknown = || {
        let fix = "have the agent ask again, of a gleaner with --terminal-approval and this --state-dir";
        Error::bad_input("no request waits under that id", fix)
    };
    let outcome = approvals.asked(id).ok_or_else(unknown).and_then(|request| match ask(&request) {
        Ok(true) => approvals.approve(id).ok_or_else(unknown),
        Ok(false) => Err(Error::new(Code::Blocked, "the request was not approved", "answer yes to approve it")),
        Err(_) => Err(Error::new(Code::Blocked, "there is no terminal to ask a person on", "run this at a terminal")),
    });
    outcome.map_or_else(
        |error| report(&error, ExitCode::FAILURE, matches),
        |()| print("Approved: once, for five minutes."),
    )
}

fn ask(request: &str) -> io::Result<bool> {
    let (input, mut answer) = (File::open(TERMINAL[0])?, String::new());
    write!(File::options().write(true).open(TERMINAL[1])?, "{request}\n\nSend this request? [y/N] ")?;
    BufReader::new(input).read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
