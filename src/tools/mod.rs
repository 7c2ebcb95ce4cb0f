//! The tools. To add one, implement [`Tool`] for the struct of its arguments and put it in [`ALL`].

mod arguments;
mod auth;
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
mod target;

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
pub use target::scripts;

use crate::reply::Reply;
use crate::server::Server;

/// Every tool, in the order in which they are listed.
static ALL: [Entry; 21] = [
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
];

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
    run: for<'a> fn(Map<String, Value>, &'a Server, &'a Call) -> Work<'a>,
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
            run: |arguments, server, call| Box::pin(async { parse::<T>(arguments)?.run(server, call).await }),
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
    pub fn run<'a>(&self, arguments: Map<String, Value>, server: &'a Server, call: &'a Call) -> Work<'a> {
        (self.run)(arguments, server, call)
    }
}

/// The shape of `T`'s arguments.
pub fn schema_of<T: Tool>() -> &'static Schema {
    entry_of::<T>().schema()
}

/// `T` as it is listed.
pub fn entry_of<T: Tool>() -> &'static Entry {
    ALL.iter().find(|entry| entry.name == T::NAME).expect("every tool is listed")
}

/// Arguments as they were sent, made into a call of `T`.
pub fn parse<T: Tool>(mut arguments: Map<String, Value>) -> Result<T, Error> {
    T::tidy(&mut arguments);
    let arguments = arguments::conform(arguments, schema_of::<T>())?;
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
