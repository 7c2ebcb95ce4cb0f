//! `gleaner read`: the `read` tool, with its arguments as flags.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use gleaner_actors::{Call, Error};
use serde_json::{Map, Value, json};

use super::{WRONG_USAGE, fail, local, print, tell};
use crate::reply::{self, Fence, Reply};
use crate::server::Server;
use crate::settings::switch;
use crate::tools::read::Read;
use crate::tools::{self, Field, Shape, Tool};

/// The operand is the `url`, no session outlasts a command, and for the others the settings of the same name serve.
const NOT_FLAGS: [&str; 6] = ["url", "session", "use_current", "max_tokens", "tier", "prefer_markdown"];

/// A line for each flag: its name, then its help. The schema's descriptions are too terse for people.
const HELP: &str = include_str!("read_flags.txt");

/// The subcommand. Its flags are built only if it is used.
pub fn command() -> Command {
    Command::new(Read::NAME).about("Print a page as Markdown").defer(|command| {
        let target = Arg::new("target").value_name("URL|FILE|-").required(true).value_parser(value_parser!(PathBuf));
        let output = |name, help| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
        command
            .arg(target.help("A web address, a file, or - for standard input"))
            .args(fields().map(flag))
            .arg(output("json", "Print every field as JSON, with the text in \"content\""))
            .arg(output("fence", "Print the reply as an agent gets it").conflicts_with("json"))
    })
}

fn fields() -> impl Iterator<Item = &'static Field> {
    tools::schema_of::<Read>().fields().iter().filter(|field| !NOT_FLAGS.contains(&field.name.as_str()))
}

fn flag(field: &'static Field) -> Arg {
    let help = HELP.lines().find_map(|line| line.strip_prefix(&field.name)?.strip_prefix(' '));
    let flag = Arg::new(&field.name).long(field.name.replace('_', "-")).help(help.unwrap_or_default().trim());
    match &field.schema.shape {
        Shape::Boolean => switch(flag),
        Shape::Number { .. } => flag.value_name("N"),
        Shape::String { .. } => flag.value_name("TEXT"),
        Shape::Enum(names) => flag.value_name(names.join("|")),
        Shape::Array(_) | Shape::Map(_) | Shape::Struct(_) | Shape::Free => flag.value_name("JSON"),
    }
}

/// Reads one page to standard output.
pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let target = matches.get_one::<PathBuf>("target").expect("the operand is required");
    let is_given = |field: &&Field| matches.value_source(&field.name) == Some(ValueSource::CommandLine);
    let value = |field: &Field| Some((field.name.clone(), matches.get_one::<String>(&field.name)?.as_str().into()));
    let mut arguments: Map<_, _> = fields().filter(is_given).filter_map(value).collect();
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
    match server.perform(Read::NAME, &call, read.run(server, &call)).await {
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

fn report(error: &Error, code: ExitCode, matches: &ArgMatches) -> ExitCode {
    if matches.get_flag("json") {
        let (name, cause, fix) = (error.code().as_str(), error.cause(), error.fix());
        print(&json!({ "error": { "code": name, "cause": cause, "fix": fix, "detail": error.detail() } }).to_string());
    }
    let fence = if matches.get_flag("fence") { Fence::random() } else { Fence::none() };
    fail(code, reply::error_text(error, &fence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_has_its_line_of_help() {
        let named: Vec<_> = HELP.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(named, fields().map(|field| &field.name).collect::<Vec<_>>());
    }
}
