//! `gleaner get` and `gleaner site`: the tools of the preset `sites`, as commands.

pub mod approve;
mod card;
pub mod routes;

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command};
use gleaner_actors::Call;
use serde_json::{Map, Value};

use super::flags::{Flags, output};
use super::progress::Bar;
use super::{WRONG_USAGE, print, report, stop_signal, tell};
use crate::mcp;
use crate::reply::Reply;
use crate::server::Server;
use crate::settings::Settings;
use crate::telemetry::log::RequestId;
use crate::tools::sites::{Get, Readiness, SiteCall, SiteTools};
use crate::tools::{self, Tool, web_address};

pub const SITE: &str = "site";
pub const GET: &str = Get::NAME;

const GET_FLAGS: Flags = Flags {
    schema: tools::schema_of::<Get>,
    help: "arguments An object of values for the API, or for the page's address or fields\n\
        session Ask within a session, which starts from --storage-state\n\
        refresh Render the page and learn its route again",
};
const CHECK_FLAGS: Flags =
    Flags { schema: tools::schema_of::<Readiness>, help: "refresh Look again, at most once in 10 minutes" };
const TOOLS_FLAGS: Flags = Flags {
    schema: tools::schema_of::<SiteTools>,
    help: "query List only what matches these words, the best first\n\
        cursor Go on from an earlier page\n\
        writes List the writes that sessions have made too\n\
        refresh Look again, and prove each tool again",
};
const CALL_FLAGS: Flags = Flags {
    schema: tools::schema_of::<SiteCall>,
    help: "arguments The tool's arguments, as an object\n\
        session Call within a session, which starts from --storage-state\n\
        dry_run Show the request, and send nothing\n\
        approval The id under which a write has been approved",
};

fn url() -> Arg {
    Arg::new("url").value_name("URL").required(true).help("The site, one of its pages, or an API's description")
}

fn json() -> Arg {
    output("json", "Print every field as JSON")
}

pub fn get_command() -> Command {
    Command::new(GET).about("Get something from a site by its API, a learned route, its HTML or a render").defer(
        |command| {
            let intent = Arg::new("intent").value_name("INTENT").required(true).help("What you want, in a few words");
            command.args([intent, url().long("url"), json()]).args(GET_FLAGS.define())
        },
    )
}

pub fn site_command() -> Command {
    Command::new(SITE).about("Score a site, or list, call or serve its tools").defer(|command| {
        let tool = Arg::new("tool").value_name("TOOL").required(true).help("Its name");
        command.subcommand_required(true).subcommands([
            Command::new("check")
                .about("Print a score card of how ready it is for agents")
                .args([url(), json()])
                .args(CHECK_FLAGS.define()),
            Command::new("tools").about("List its tools").args([url(), json()]).args(TOOLS_FLAGS.define()),
            Command::new("call").about("Call one of them").args([url(), tool, json()]).args(CALL_FLAGS.define()),
            Command::new("serve").about("Serve them over MCP on standard input and output").arg(url()),
        ])
    })
}

/// These commands have the tools whatever `--tools` says.
pub fn prepare(settings: &mut Settings) {
    settings.tools.push("sites".into());
}

pub async fn get(server: &Server, matches: &ArgMatches) -> ExitCode {
    run_tool::<Get>(GET_FLAGS, result, server, matches).await
}

pub async fn site(server: &Arc<Server>, matches: &ArgMatches) -> ExitCode {
    match matches.subcommand().expect("one is required") {
        ("check", matches) => run_tool::<Readiness>(CHECK_FLAGS, card::score, server, matches).await,
        ("tools", matches) => run_tool::<SiteTools>(TOOLS_FLAGS, card::tools, server, matches).await,
        ("call", matches) => run_tool::<SiteCall>(CALL_FLAGS, result, server, matches).await,
        (_, matches) => match web_address(matches.get_one::<String>("url").expect("it is required")) {
            Ok(url) => tokio::select! {
                () = stop_signal() => ExitCode::SUCCESS,
                () = mcp::stdio::serve(server.clone(), Some(url)) => ExitCode::SUCCESS,
            },
            Err(error) => report(&error, WRONG_USAGE.into(), matches),
        },
    }
}

/// A gate or a next step is no result, and so a failure.
async fn run_tool<T: Tool>(
    flags: Flags,
    for_people: fn(&Reply) -> String,
    server: &Server,
    matches: &ArgMatches,
) -> ExitCode {
    let given = |name: &str| Some((name.to_owned(), matches.try_get_one::<String>(name).ok()??.as_str().into()));
    let arguments =
        Map::from_iter(flags.given(matches).into_iter().chain(["url", "intent", "tool"].into_iter().filter_map(given)));
    let (tool, call) = match tools::parse::<T>(arguments) {
        Ok(tool) => (tool, Call::new(server.settings.timeout_tool)),
        Err(error) => return report(&error, WRONG_USAGE.into(), matches),
    };
    let bar = Bar::new("Asking the site");
    let outcome = server.perform(T::NAME, &call, &RequestId::random(), tool.run(server, &call)).await;
    drop(bar);
    let reply = match outcome {
        Ok(reply) => reply,
        Err(error) => return report(&error, ExitCode::FAILURE, matches),
    };
    let is_dry = matches!(matches.try_get_one::<String>("dry_run"), Ok(Some(value)) if value == "true");
    let is_stopped = (reply.fields.contains_key("gate") && !is_dry) || reply.details.contains_key("next_step");
    let code = match matches.get_flag("json") {
        true => print(&reply.into_json().to_string()),
        false => {
            let code = print(&for_people(&reply));
            reply
                .fields
                .get("via")
                .and_then(Value::as_str)
                .map(|via| format!("via {via}"))
                .into_iter()
                .chain(reply.notes)
                .for_each(tell);
            code
        }
    };
    if is_stopped { ExitCode::FAILURE } else { code }
}

fn result(reply: &Reply) -> String {
    match reply.details.get("result") {
        Some(Value::String(text)) => text.clone(),
        Some(page) if page["content"].is_string() && reply.fields["via"] != "api" && page["title"].is_string() => {
            page["content"].as_str().unwrap_or_default().to_owned()
        }
        Some(data) => format!("{data:#}"),
        None => format!("{:#}", Reply { notes: Vec::new(), ..reply.clone() }.into_json()),
    }
}
