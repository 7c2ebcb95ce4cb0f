//! Two things that people write and clap would misread.

use std::ffi::OsString;

use clap::Command;

/// Moves the subcommand before all flags, since clap lets a list after it replace the same list before it. Joins a
/// switch to a following `true` or `false`, which clap would take for an operand.
pub fn tidy(words: Vec<OsString>, command: &Command) -> Vec<OsString> {
    let mut words = words.into_iter().peekable();
    let mut tidied: Vec<OsString> = words.next().into_iter().collect();
    let mut subcommand: Option<Command> = None;
    while let Some(mut word) = words.next_if(|word| word != "--") {
        if subcommand.is_none()
            && let Some(named) = command.find_subcommand(&word)
        {
            // Its own flags are defined only when it is built.
            subcommand.insert(named.clone()).build();
            tidied.insert(1, word);
            continue;
        }
        let name = word.to_str().and_then(|word| word.strip_prefix("--"));
        let mut flags = command.get_arguments().chain(subcommand.iter().flat_map(Command::get_arguments));
        let flag = name.and_then(|name| {
            flags.find(|it| it.get_long() == Some(name) || it.get_all_aliases().is_some_and(|all| all.contains(&name)))
        });
        let mut value = None;
        match flag {
            Some(switch) if switch.is_require_equals_set() => {
                if let Some(state) = words.next_if(|next| ["true", "false", "on", "off"].iter().any(|it| next == it)) {
                    word.extend(["=".into(), state]);
                }
            }
            Some(flag) if flag.get_action().takes_values() => value = words.next(),
            _ => {}
        }
        tidied.push(word);
        tidied.extend(value);
    }
    tidied.extend(words);
    tidied
}
