//! The tools. To add one, implement [`Tool`] for the struct of its arguments and put it in [`ALONE`]. Those of
//! [`browser`] have a list of their own.

mod arguments;
mod auth;
pub mod browser;
mod caveats;
pub mod crawl;
mod interact;
mod page;
mod presets;
pub mod read;
#[cfg(test)]
mod reference;
mod schema;
mod search;
mod session;
pub mod sites;
mod target;

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::Duration;

pub use arguments::nearest;
use futures_util::future::BoxFuture;
use gleaner_actors::{Call, Error};
use presets::Preset;
pub use presets::select;
pub use schema::{Field, Schema, Shape};
use schemars::JsonSchema;
pub use search::Search;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
pub use target::{scripts, web_address};

use crate::reply::Reply;
use crate::server::Server;

/// The tools that need nothing done for them but parsing.
static ALONE: [Entry; 25] = [
    Entry::of::<read::Read>(),
    Entry::of::<read::ReadMany>(),
    Entry::of::<page::Browse>(),
    Entry::of::<page::Find>(),
    Entry::of::<page::Links>(),
    Entry::of::<page::Forms>(),
    Entry::of::<page::Controls>(),
    Entry::of::<page::Data>(),
    Entry::of::<page::Extract>(),
    Entry::of::<page::Requests>(),
    Entry::of::<page::Console>(),
    Entry::of::<page::Site>(),
    Entry::of::<session::Click>(),
    Entry::of::<session::SubmitForm>(),
    Entry::of::<interact::Interact>(),
    Entry::of::<session::Manage>(),
    Entry::of::<session::Cookies>(),
    Entry::of::<crawl::Map>(),
    Entry::of::<crawl::Crawl>(),
    Entry::of::<crawl::CrawlJob>(),
    Entry::of::<Search>(),
    Entry::of::<sites::Readiness>(),
    Entry::of::<sites::SiteTools>(),
    Entry::of::<sites::SiteCall>(),
    Entry::of::<sites::Get>(),
];

/// Every tool, in the order in which they are listed.
fn all() -> impl Iterator<Item = &'static Entry> {
    ALONE.iter().chain(&browser::STEPS)
}

/// The arguments of one call of a tool. The doc comments of the struct and its fields are what the agent reads, and it
/// pays for each word on every turn.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const EFFECT: Effect;
    /// The narrowest preset that has it.
    const PRESET: Preset;
    /// What it cannot work without, and so is not listed without.
    const NEEDS: Option<Need> = None;

    /// Takes out arguments that are not listed, but are no mistake.
    fn tidy(_arguments: &mut Map<String, Value>) {}

    /// Does the work. Admission, the deadline, panics, metrics and the fence are seen to by the caller.
    fn run(self, server: &Server, call: &Call) -> impl Future<Output = Result<Reply, Error>> + Send;
}

/// What the operator may have left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Scripts,
    SearchProvider,
    /// Such a tool can be called all the same, and then says what is missing.
    Chrome,
}

/// What a tool does to the world, by which clients decide when to ask the user first.
#[derive(Clone, Copy)]
pub struct Effect {
    pub is_read_only: bool,
    pub is_destructive: bool,
    pub is_open_world: bool,
}

impl Effect {
    const READS_THE_WEB: Effect = Effect { is_read_only: true, is_destructive: false, is_open_world: true };
}

/// A [`Tool`] with its type erased.
pub struct Entry {
    pub name: &'static str,
    pub effect: Effect,
    preset: Preset,
    needs: Option<Need>,
    schema: LazyLock<Schema>,
    runner: Runner,
}

enum Runner {
    Alone(for<'a> fn(Map<String, Value>, &'a Server, &'a Call) -> Work<'a>),
    /// It runs in a session that is held for it, so that a batch can run several in one.
    Step(fn(Map<String, Value>) -> Result<browser::Prepared, Error>),
}

/// One call of a tool, which does nothing until it is awaited.
pub type Work<'a> = BoxFuture<'a, Result<Reply, Error>>;

impl Entry {
    const fn of<T: Tool>() -> Entry {
        Entry {
            name: T::NAME,
            effect: T::EFFECT,
            preset: T::PRESET,
            needs: T::NEEDS,
            schema: LazyLock::new(Schema::of::<T>),
            runner: Runner::Alone(|arguments, server, call| {
                Box::pin(async { parse::<T>(arguments)?.run(server, call).await })
            }),
        }
    }

    /// The shape of its arguments, with its description. It is built on first use.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The time that `arguments` ask for in place of `--timeout-tool`. A wrong value is left for the call to refuse.
    pub fn time_limit(&self, arguments: &Map<String, Value>) -> Option<Duration> {
        let number = |name: &str| {
            let value = arguments.get(name)?.clone();
            let field = self.schema().fields().iter().find(|field| field.name == name)?;
            arguments::conform_value(value, &field.schema, name).ok()??.as_f64()
        };
        // A crawl stops at its deadline, and then has its reply to write. A job's deadline is not its call's.
        let of_crawl = || Some(number("deadline_s").filter(|_| self.name == crawl::Crawl::NAME)? + 3.0);
        let seconds = number("deadline_ms").map(|it| it / 1000.0).or_else(of_crawl);
        seconds.map(Duration::from_secs_f64)
    }

    /// A call with the arguments as they were sent.
    pub fn run<'a>(&'a self, arguments: Map<String, Value>, server: &'a Server, call: &'a Call) -> Work<'a> {
        match self.runner {
            Runner::Alone(run) => run(arguments, server, call),
            Runner::Step(_) => Box::pin(browser::run(self, arguments, server, call)),
        }
    }

    /// Its name under `--prefix`.
    pub fn name_with(&self, prefix: &str) -> Cow<'static, str> {
        match self.name.strip_prefix(browser::PREFIX).filter(|_| prefix != browser::PREFIX) {
            Some(bare) => format!("{prefix}{bare}").into(),
            None => self.name.into(),
        }
    }

    pub fn needs_chrome(&self) -> bool {
        self.needs == Some(Need::Chrome)
    }

    /// Whether it is one of the `browser_*` tools.
    pub fn is_step(&self) -> bool {
        matches!(self.runner, Runner::Step(_))
    }
}

/// The shape of `T`'s arguments.
pub fn schema_of<T: Tool>() -> &'static Schema {
    entry_of::<T>().schema()
}

/// `T` as it is listed.
pub fn entry_of<T: Tool>() -> &'static Entry {
    ALONE.iter().find(|entry| entry.name == T::NAME).expect("every tool is listed")
}

/// Arguments as they were sent, made into a call of `T`.
pub fn parse<T: Tool>(mut arguments: Map<String, Value>) -> Result<T, Error> {
    T::tidy(&mut arguments);
    deserialize(arguments::conform(arguments, schema_of::<T>())?)
}

fn deserialize<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T, Error> {
    // Only a number too large for a field with no cap is left to fail here.
    T::deserialize(Value::Object(arguments)).map_err(|error| Error::bad_input(error.to_string(), "pass a smaller one"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jobs_deadline_is_not_its_calls() {
        let arguments = Map::from_iter([("deadline_s".into(), 5.into())]);
        assert_eq!(entry_of::<crawl::Crawl>().time_limit(&arguments), Some(Duration::from_secs(8)));
        assert_eq!(entry_of::<crawl::CrawlJob>().time_limit(&arguments), None);
    }
}
