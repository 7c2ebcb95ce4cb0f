//! A tool's arguments as the flags of a command.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::{Map, Value};

use crate::settings::switch;
use crate::tools::{Field, Schema, Shape};

/// The arguments that a command takes.
#[derive(Clone, Copy)]
pub struct Flags {
    pub schema: fn() -> &'static Schema,
    /// A line for each: its name, then its help. The schema's descriptions are too terse for people.
    pub help: &'static str,
}

impl Flags {
    pub fn define(self) -> impl Iterator<Item = Arg> {
        self.fields().map(|(field, help)| {
            let flag = Arg::new(&field.name).long(field.name.replace('_', "-")).help(help);
            match &field.schema.shape {
                Shape::Boolean => switch(flag),
                Shape::Number { .. } => flag.value_name("N"),
                Shape::String { .. } => flag.value_name("TEXT"),
                Shape::Enum(names) => flag.value_name(names.join("|")),
                Shape::Array(_) => flag.value_name("TEXT").action(ArgAction::Append),
                Shape::Map(_) | Shape::Struct(_) | Shape::Free => flag.value_name("JSON"),
            }
        })
    }

    /// Those that were given, as a client would send them.
    pub fn given(self, matches: &ArgMatches) -> Map<String, Value> {
        let value = |(field, _): (&Field, _)| {
            let mut texts =
                matches.get_many::<String>(&field.name).filter(|_| is_given(matches, &field.name))?.cloned();
            let value =
                if matches!(field.schema.shape, Shape::Array(_)) { texts.collect() } else { texts.next()?.into() };
            Some((field.name.clone(), value))
        };
        self.fields().filter_map(value).collect()
    }

    fn fields(self) -> impl Iterator<Item = (&'static Field, &'static str)> {
        self.help.lines().filter_map(|line| line.split_once(' ')).map(move |(name, help)| {
            let field = (self.schema)().fields().iter().find(|field| field.name == name);
            (field.expect("the help names only arguments"), help.trim())
        })
    }
}

/// Whether a flag, a variable or the config file has set it.
pub fn is_given(matches: &ArgMatches, name: &str) -> bool {
    matches.value_source(name) == Some(ValueSource::CommandLine)
}

/// A flag that chooses the form of the output.
pub fn output(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}
