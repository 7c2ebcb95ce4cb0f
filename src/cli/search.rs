//! `gleaner search`: the `search` tool, with its arguments as flags.

use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use gleaner_actors::Call;
use serde_json::Value;

use super::flags::{Flags, output};
use super::progress::Bar;
use super::{WRONG_USAGE, print, report, tell};
use crate::server::Server;
use crate::telemetry::log::RequestId;
use crate::tools::{self, Search, Tool};

const FLAGS: Flags = Flags { schema: tools::schema_of::<Search>, help: include_str!("search_flags.txt") };

pub fn command() -> Command {
    Command::new(Search::NAME).about("Search the web with the providers of --search-provider").defer(|command| {
        command
            .arg(Arg::new("query").value_name("WORDS").num_args(1..).required(true).help("What to look for"))
            .args(FLAGS.define())
            .arg(output("json", "Print every field as JSON"))
    })
}

pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let words: Vec<_> = matches.get_many::<String>("query").into_iter().flatten().cloned().collect();
    let mut arguments = FLAGS.given(matches);
    arguments.insert("query".into(), words.join(" ").into());
    let call = Call::new(tools::entry_of::<Search>().time_limit(&arguments).unwrap_or(server.settings.timeout_tool));
    let search: Search = match tools::parse(arguments) {
        Ok(search) => search,
        Err(error) => return report(&error, WRONG_USAGE.into(), matches),
    };
    let bar = Bar::new("Searching");
    let outcome = server.perform(Search::NAME, &call, &RequestId::random(), search.run(server, &call)).await;
    drop(bar);
    let reply = match outcome {
        Ok(reply) if matches.get_flag("json") => return print(&reply.into_json().to_string()),
        Ok(reply) => reply,
        Err(error) => return report(&error, ExitCode::FAILURE, matches),
    };
    let lines = |list: &str, names: &'static [&str], between: &'static str| {
        let items = reply.details.get(list).and_then(Value::as_array).into_iter().flatten();
        items.map(move |item| Vec::from_iter(names.iter().filter_map(|&name| item[name].as_str())).join(between))
    };
    let code = print(&Vec::from_iter(lines("results", &["title", "url", "snippet"], "\n")).join("\n\n"));
    lines("failed", &["provider", "reason"], ": ").chain(reply.notes.clone()).for_each(tell);
    code
}
