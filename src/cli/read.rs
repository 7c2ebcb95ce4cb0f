//! `gleaner read`: the `read` tool, with its arguments as flags.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use gleaner_actors::Call;
use serde_json::Value;

use super::flags::{Flags, output};
use super::{WRONG_USAGE, local, print, report, tell};
use crate::reply::{Fence, Reply};
use crate::server::Server;
use crate::telemetry::log::RequestId;
use crate::tools::read::Read;
use crate::tools::{self, Tool};

const FLAGS: Flags = Flags { schema: tools::schema_of::<Read>, help: include_str!("read_flags.txt") };

/// The subcommand. Its flags are built only if it is used.
pub fn command() -> Command {
    Command::new(Read::NAME).about("Print a page as Markdown").defer(|command| {
        let target = Arg::new("target").value_name("URL|FILE|-").required(true).value_parser(value_parser!(PathBuf));
        command
            .arg(target.help("A web address, a file, or - for standard input"))
            .args(FLAGS.define())
            .arg(output("json", "Print every field as JSON, with the text in \"content\""))
            .arg(output("fence", "Print the reply as an agent gets it").conflicts_with("json"))
    })
}

/// Reads one page to standard output.
pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let target = matches.get_one::<PathBuf>("target").expect("the operand is required");
    let mut arguments = FLAGS.given(matches);
    arguments.insert("url".into(), target.to_string_lossy().into());
    let time = tools::entry_of::<Read>().time_limit(&arguments).unwrap_or(server.settings.timeout_tool);
    let mut read: Read = match tools::parse(arguments) {
        Ok(read) => read,
        Err(error) => return report(&error, WRONG_USAGE.into(), matches),
    };
    read.shaping.is_whole = true;
    read.target.local = match local::load(target, server.settings.max_body) {
        Ok(local) => local,
        Err(error) => return report(&error, ExitCode::FAILURE, matches),
    };
    let call = Call::new(time);
    match server.perform(Read::NAME, &call, &RequestId::random(), read.run(server, &call)).await {
        Ok(reply) if matches.get_flag("json") => print(&reply.into_json().to_string()),
        Ok(reply) if matches.get_flag("fence") => print(&reply.text(&Fence::random())),
        Ok(reply) => print_plainly(reply),
        Err(error) => report(&error, ExitCode::FAILURE, matches),
    }
}

/// Only the page goes to standard output.
fn print_plainly(reply: Reply) -> ExitCode {
    let code = print(&reply.content);
    if !reply.notes.is_empty() {
        reply.notes.iter().for_each(tell);
        reply.details.iter().for_each(|(name, value): (_, &Value)| tell(format!("{name}: {value}")));
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The operand is the `url`, no session outlasts a command, and for the others the settings of the same name serve.
    const NOT_FLAGS: [&str; 6] = ["url", "session", "use_current", "max_tokens", "tier", "prefer_markdown"];

    #[test]
    fn every_other_argument_is_a_flag() {
        let names = (FLAGS.schema)().fields().iter().map(|field| field.name.as_str());
        let flags: Vec<_> = FLAGS.define().map(|flag| flag.get_id().to_string()).collect();
        assert_eq!(flags, Vec::from_iter(names.filter(|name| !NOT_FLAGS.contains(name))));
    }
}
