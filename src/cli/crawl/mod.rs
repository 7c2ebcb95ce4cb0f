//! `gleaner crawl`: a site or a list, to a folder of Markdown or a file of JSON lines.

mod export;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use export::{Export, Output};
use gleaner_actors::{Ending, Error, Goal, Job, JobKind, Plan, Stop};
use gleaner_dom::charset;

use super::flags::is_given;
use super::{WRONG_USAGE, fail, foreground, report, tell};
use crate::server::Server;
use crate::tools::crawl::{address, plan};
use crate::tools::scripts;

pub const NAME: &str = "crawl";

const MOST_TOLD: usize = 20;

// The doc comments are the help text.
#[derive(Args)]
#[group(skip)]
struct Arguments {
    /// Where to start
    #[arg(value_name = "URL")]
    url: Option<String>,
    /// Read the addresses in this file, one a line, and follow no link
    #[arg(long, value_name = "FILE")]
    urls: Option<PathBuf>,
    /// Write a Markdown file for each page into this folder
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Write a line of JSON for each page into this file
    #[arg(long, value_name = "FILE")]
    jsonl: Option<PathBuf>,
    /// Stop at this many pages; 0 is no limit
    #[arg(long, value_name = "N")]
    max_pages: Option<u64>,
    /// Follow at most this many links from the start
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// Only paths that match this glob; it may be repeated
    #[arg(long, value_name = "GLOB")]
    include_paths: Vec<String>,
    /// No paths that match this glob; it may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude_paths: Vec<String>,
    /// Only pages on this topic, the likeliest first
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Where addresses come from
    #[arg(long, value_enum, default_value = "full")]
    mode: Mode,
    /// With false, follow links to other hosts too
    #[arg(long, value_name = "BOOL", default_value = "true", action = clap::ArgAction::Set)]
    same_host: bool,
}

// Addresses alone are for `gleaner map`.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// Sitemaps and links
    Full,
    /// Links alone
    Content,
}

pub fn command() -> Command {
    Command::new(NAME).about("Save a site's pages as Markdown; the same command resumes").defer(|command| {
        Arguments::augment_args(command)
            .mut_arg("same_host", crate::settings::switch)
            .group(ArgGroup::new("input").args(["url", "urls"]).required(true))
            .group(ArgGroup::new("output").args(["out", "jsonl"]).required(true))
    })
}

pub async fn run(server: &Server, matches: &ArgMatches) -> ExitCode {
    let arguments = Arguments::from_arg_matches(matches).expect("clap has checked them");
    let (plan, list) = match arguments.plan(server, matches) {
        Ok(planned) => planned,
        Err(error) => return report(&error, WRONG_USAGE.into(), matches),
    };
    let output = arguments.out.map(Output::Folder).or(arguments.jsonl.map(Output::Lines)).expect("one is required");
    let (job, Ending { stop, counts, .. }) = match crawl(plan, &list, output, server).await {
        Ok(ended) => ended,
        Err(error) => return report(&error, ExitCode::FAILURE, matches),
    };
    foreground::tell_missed(&job.skipped(MOST_TOLD, &foreground::call()).await.unwrap_or_default(), counts.failed);
    tell(format!(
        "{} pages, {} failed, {} skipped, {} queued.",
        counts.pages, counts.failed, counts.skipped, counts.queued
    ));
    match stop {
        Stop::Cancelled => fail(ExitCode::FAILURE, foreground::INTERRUPTED),
        Stop::ThrottledOut => {
            let cause = "error [fetch_failed]: the site keeps refusing or has stopped answering";
            fail(ExitCode::FAILURE, format!("{cause}; run the same command later to go on"))
        }
        _ if counts.read == 0 => {
            fail(ExitCode::FAILURE, "error [fetch_failed]: no page could be read; check the address")
        }
        Stop::MaxPages => stopped_at("--max-pages", counts.queued),
        Stop::DepthLimit => stopped_at("--max-depth", counts.too_deep),
        _ => ExitCode::SUCCESS,
    }
}

fn stopped_at(limit: &str, unread: u64) -> ExitCode {
    tell(format!("Stopped at {limit} with {unread} addresses unread. The same command with a greater one goes on."));
    ExitCode::SUCCESS
}

impl Arguments {
    /// The plan, and the text of the list.
    fn plan(&self, server: &Server, matches: &ArgMatches) -> Result<(Plan, String), Error> {
        let (settings, defaults) = (&server.settings, plan(self.url.as_deref(), &server.settings)?);
        let list = self.urls.as_deref().map(read_list).transpose()?;
        let plan = Plan {
            list_digest: list.as_ref().map(|list| foreground::name(&[list.as_bytes()])),
            focus: self.focus.clone(),
            reads_sitemaps: defaults.reads_sitemaps && self.mode == Mode::Full,
            same_host: self.same_host,
            include_paths: self.include_paths.clone(),
            exclude_paths: self.exclude_paths.clone(),
            // These two settings have other defaults for a crawl.
            respect_robots: settings.respect_robots || !is_given(matches, "respect_robots"),
            scripts: if is_given(matches, "tier") { scripts(None, settings.tier) } else { defaults.scripts },
            max_depth: self.max_depth,
            max_pages: self.max_pages.filter(|&pages| pages > 0),
            ..defaults
        };
        Ok((plan, list.unwrap_or_default()))
    }
}

fn read_list(path: &Path) -> Result<String, Error> {
    let unreadable = |error: std::io::Error| {
        Error::bad_input(format!("cannot read {}: {}", path.display(), error.kind()), "check the path of --urls")
    };
    Ok(charset::decode_text(&std::fs::read(path).map_err(unreadable)?, None).0.replace("\r\n", "\n"))
}

/// The addresses of a list. A line that is none is reported and passed over.
fn addresses(list: &str) -> impl Iterator<Item = url::Url> {
    let lines = (1..).zip(list.split(['\n', '\r']).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).filter_map(|(number, line): (u64, _)| {
        address(line).inspect_err(|error| tell(format!("skipped line {number}: {}", error.cause()))).ok()
    })
}

async fn crawl(plan: Plan, list: &str, output: Output, server: &Server) -> Result<(Job, Ending), Error> {
    let (browser, call, name) = (&server.browser, foreground::call(), output.job_name(&plan));
    let is_same = |own: &Plan| {
        *own == Plan { home: own.home.clone(), max_pages: own.max_pages, max_depth: own.max_depth, ..plan.clone() }
    };
    browser.wait_for_nats().await;
    let job = match browser.job(JobKind::Command, &name, &call).await? {
        Some((job, record))
            if job.is_being_run()
                || record.counts.read > 0 && is_same(&record.plan) && output.holds(record.exported) =>
        {
            tell(format!("Going on from {} pages. To start anew, remove the output.", record.counts.pages));
            job
        }
        earlier => {
            if let Some((job, _)) = earlier {
                job.delete(&call).await?;
            }
            browser.new_job(JobKind::Command, Some(name), plan.clone(), addresses(list), &call).await?
        }
    };
    let mut export = Export::new(job.clone(), output);
    let ending = foreground::run(&job, &plan, Goal::default(), async || export.catch_up(&call).await).await?;
    Ok((job, ending))
}
