//! `gleaner map`: a site's addresses, a line each.

use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use gleaner_actors::{Code, Error, JobKind, Plan, Stop};

use super::flags::{Flags, output};
use super::{WRONG_USAGE, fail, foreground, print, report, tell};
use crate::server::Server;
use crate::tools::crawl::{Map, SiteMap};
use crate::tools::{self, Tool};

const FLAGS: Flags = Flags { schema: tools::schema_of::<Map>, help: include_str!("map_flags.txt") };

pub fn command() -> Command {
    Command::new(Map::NAME).about("List a site's addresses, from its sitemaps and links").defer(|command| {
        command
            .arg(Arg::new("url").value_name("URL").required(true).help("Where to start"))
            .args(FLAGS.define())
            .arg(output("json", "Print every field as JSON"))
    })
}

pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let mut arguments = FLAGS.given(matches);
    arguments.insert("url".into(), matches.get_one::<String>("url").cloned().into());
    let (plan, map) = match tools::parse::<Map>(arguments).and_then(|map| Ok((map.plan(&server.settings)?, map))) {
        Ok(parsed) => parsed,
        Err(error) => return report(&error, WRONG_USAGE.into(), matches),
    };
    match walk(&map, plan, server).await {
        Ok(None) => fail(ExitCode::FAILURE, foreground::INTERRUPTED),
        Ok(Some(found)) if matches.get_flag("json") => print(&serde_json::json!(found).to_string()),
        Ok(Some(found)) => {
            let code = print(&String::from_iter(found.urls.iter().flat_map(|listed| [&listed.url, "\n"])));
            foreground::tell_missed(&found.skipped, found.failed);
            found.notes.into_iter().for_each(tell);
            code
        }
        Err(error) => report(&error, ExitCode::FAILURE, matches),
    }
}

/// `None` if it was interrupted. Only then is its job kept.
async fn walk(map: &Map, plan: Plan, server: &Server) -> Result<Option<SiteMap>, Error> {
    let (browser, call) = (&server.browser, foreground::call());
    let name = foreground::name(&[Map::NAME.as_bytes(), serde_json::json!(plan).to_string().as_bytes()]);
    let job = match browser.local_job(JobKind::Command, &name, &call).await {
        Ok(Some((job, _))) => job,
        Ok(None) => browser.new_job(JobKind::Command, Some(name), plan.clone(), std::iter::empty(), &call).await?,
        Err(error) if error.code() == Code::NotConfigured => {
            tell(format!("This map cannot be resumed: {}.", error.cause()));
            browser.new_passing_job(plan.clone(), &call).await?
        }
        Err(error) => return Err(error),
    };
    let found = match foreground::run(&job, &plan, map.goal(), async || Ok(())).await {
        Ok(ending) if ending.stop == Stop::Cancelled => return Ok(None),
        Ok(ending) => map.gather(&job, ending, &plan, server, &call).await,
        Err(error) if error.code() == Code::Busy => return Err(error),
        Err(error) => Err(error),
    };
    job.delete(&call).await.and(found.map(Some))
}
