//! What is written from the definition of the flags: completions, the man page, and the short help.

use std::io;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{print, serve, worker};

pub const COMPLETIONS: &str = "completions";
pub const MAN: &str = "man";

/// The last line of a command's `-h`.
pub const SEE_MORE: &str = "\nEvery command also takes the settings, which --help lists.";

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"\n0 when done, 1 on failure, 2 for wrong usage.\n";

pub fn completions_command() -> Command {
    let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell));
    Command::new(COMPLETIONS).about("Print the completions for a shell").arg(shell)
}

pub fn man_command() -> Command {
    Command::new(MAN).about("Print the man page")
}

pub fn completions(mut whole: Command, matches: &ArgMatches) -> ExitCode {
    let shell = *matches.get_one::<Shell>("shell").expect("the operand is required");
    // Writing straight to a pipe that has closed would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole, env!("CARGO_PKG_NAME"), &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// One page, with the settings once and each command's own flags.
pub fn man(whole: Command) -> ExitCode {
    let mut whole = whole.disable_help_subcommand(true);
    whole.build();
    let root = Man::new(whole.clone());
    let mut page = roff(|out| root.render_title(out));
    page += &roff(|out| root.render_name_section(out));
    page += &roff(|out| root.render_description_section(out));
    page += &roff(|out| root.render_extra_section(out)).replace(".SH EXTRA", ".PP");
    page += ".SH COMMANDS\n";
    whole.get_subcommands().for_each(|command| describe(command, &whole, &mut page));
    page += &roff(|out| root.render_options_section(out));
    print(&(page + EXIT_STATUS))
}

fn describe(command: &Command, root: &Command, page: &mut String) {
    let mut own = command.clone().mut_args(|flag| {
        let is_shared = root.get_arguments().any(|setting| setting.get_id() == flag.get_id());
        if is_shared { flag.hide(true) } else { flag }
    });
    let usage = own.render_usage().to_string();
    *page += &format!(".SS \"{}\"\n", usage.lines().next().unwrap_or_default().trim_start_matches("Usage: "));
    let man = Man::new(own);
    let text = roff(|out| man.render_description_section(out)) + &roff(|out| man.render_options_section(out));
    page.extend(text.split_inclusive('\n').filter(|line| !line.starts_with(".SH")));
    command.get_subcommands().for_each(|command| describe(command, root, page));
}

fn roff(render: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    render(&mut text).expect("memory can be written to");
    String::from_utf8_lossy(&text).into_owned()
}

/// Hides the settings, but for those that are all that `command` has by way of flags.
pub fn shorten(whole: Command, command: &str) -> Command {
    let kept: &[&str] = match command {
        serve::NAME => &["listen", "auth_tokens", "allowed_hosts", "nats_url"],
        worker::NAME => &["nats_url", "metrics_listen"],
        _ => &[],
    };
    whole.mut_args(|setting| {
        let is_kept = kept.contains(&setting.get_id().as_str());
        setting.hide(!is_kept)
    })
}
