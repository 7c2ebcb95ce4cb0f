//! Variables and the config file. Both are turned into flags, so that one parser judges all three.

use std::error::Error as _;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use gleaner_dom::charset;
use toml::{Table, Value};

use super::Settings;
use crate::tools::nearest;

const CONFIG: &str = "config";

/// The flags to add for each setting that is not in `given`: from its variable, or else from the config file.
pub fn flags_beneath(given: &ArgMatches) -> Result<Vec<String>, String> {
    let definition = Settings::define(Command::new("gleaner").no_binary_name(true));
    let path = given.get_one::<std::path::PathBuf>(CONFIG).cloned();
    let path = path.or_else(|| std::env::var_os(variable_for(CONFIG)).filter(|it| !it.is_empty()).map(Into::into));
    let mut file = path.map_or(Ok(Vec::new()), |path| from_file(&path, &definition))?;
    let mut flags = Vec::new();
    for setting in definition.get_arguments() {
        if given.value_source(setting.get_id().as_str()) == Some(ValueSource::CommandLine) {
            continue;
        }
        let in_file = file.iter().position(|(known, _)| known == &setting).map(|index| file.swap_remove(index).1);
        flags.extend(from_variable(setting, &definition)?.or(in_file).unwrap_or_default());
    }
    Ok(flags)
}

fn variable_for(name: &str) -> String {
    format!("GLEANER_{}", name.to_uppercase().replace('-', "_"))
}

fn names(setting: &Arg) -> impl Iterator<Item = &str> {
    setting.get_long().into_iter().chain(setting.get_all_aliases().unwrap_or_default())
}

fn from_variable(setting: &Arg, definition: &Command) -> Result<Option<Vec<String>>, String> {
    // Clients' settings and compose files often pass on a variable that is empty, and mean nothing by it.
    let set = |name| std::env::var_os(&name).filter(|value| !value.is_empty()).map(|value| (name, value));
    let Some((name, value)) = names(setting).map(variable_for).find_map(set) else { return Ok(None) };
    let value = value.into_string().map_err(|_| format!("{name} is not UTF-8"))?;
    checked(setting, vec![value], definition).map(Some).map_err(|cause| format!("{name}: {cause}"))
}

fn from_file<'a>(path: &Path, definition: &'a Command) -> Result<Vec<(&'a Arg, Vec<String>)>, String> {
    let place = path.display();
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read the config file {place}: {error}"))?;
    let (text, _) = charset::decode_text(&bytes, None);
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        // The line itself is not quoted, as it may hold a password.
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
        format!("{place}, line {}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
    })?;
    let settings = || definition.get_arguments().filter(|setting| setting.get_id() != CONFIG);
    let mut found: Vec<(&Arg, _)> = Vec::new();
    for (key, value) in table {
        let name = key.replace('_', "-");
        let Some(setting) = settings().find(|setting| names(setting).any(|known| known == name)) else {
            let hint = nearest(&name, settings().flat_map(names))
                .map_or("the keys are the flags of `gleaner --help`".into(), |near| format!("did you mean {near:?}?"));
            return Err(format!("{place}: unknown key {key:?}; {hint}"));
        };
        if found.iter().any(|(known, _)| *known == setting) {
            return Err(format!("{place}: {key:?} is set twice, under two spellings"));
        }
        let flags = texts(value, setting, path).and_then(|values| checked(setting, values, definition));
        found.push((setting, flags.map_err(|cause| format!("{place}: {key}: {cause}"))?));
    }
    Ok(found)
}

fn texts(value: Value, setting: &Arg, file: &Path) -> Result<Vec<String>, String> {
    let text = |value| match value {
        // A client starts the server in a folder of its own choosing, so paths start from the file.
        Value::String(path) if matches!(setting.get_value_hint(), ValueHint::FilePath | ValueHint::DirPath) => {
            Ok(file.with_file_name("").join(path).display().to_string())
        }
        Value::String(text) => Ok(text),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        Value::Boolean(switch) => Ok(switch.to_string()),
        other => Err(format!("expected a string, a number or a boolean, not this {}", other.type_str())),
    };
    match value {
        // No flag can say "none", and to say nothing would lift a limit such as --only-hosts.
        Value::Array(items) if items.is_empty() && setting.get_id() == "only_hosts" => {
            Err("an empty list would allow no host; name one, or leave the key out".into())
        }
        Value::Array(items) if matches!(setting.get_action(), ArgAction::Append) => {
            items.into_iter().map(text).collect()
        }
        single => Ok(vec![text(single)?]),
    }
}

/// The flags that say `values`, if the setting accepts them.
fn checked(setting: &Arg, values: Vec<String>, definition: &Command) -> Result<Vec<String>, String> {
    let name = setting.get_long().unwrap_or_default();
    let flags: Vec<String> = values.iter().map(|value| format!("--{name}={value}")).collect();
    let Err(error) = definition.clone().try_get_matches_from(&flags) else { return Ok(flags) };
    let expected = match (error.kind(), error.get(ContextKind::ValidValue), error.source()) {
        (ErrorKind::InvalidValue, Some(valid), _) => format!("expected one of {valid}"),
        (_, _, Some(source)) => source.to_string(),
        (kind, ..) => kind.to_string(),
    };
    Err(format!("invalid value {:?}: {expected}", values.join(",")))
}
