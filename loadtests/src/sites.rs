//! What a learned route saves, and what a large API description costs.

use std::process::Command;
use std::time::Instant;

use gleaner_distill::tokens;
use serde_json::{Value, json};

use crate::client::{Client, gleaner, project};
use crate::site::{Response, Site};
use crate::{Outcome, Size, median, milliseconds, pages, run};

const GITHUB: &str = "@octokit/openapi@24.0.0";
const DESCRIPTION: &str = "node_modules/@octokit/openapi/generated/api.github.com.json";

fn start() -> Outcome<(Client, tempfile::TempDir)> {
    let state = tempfile::tempdir()?;
    Ok((Client::start_from(gleaner()?.args(["--tools=sites", "--state-dir"]).arg(state.path()))?, state))
}

/// `get` by a route is ten times as fast as by a render, in no more tokens. The page is a React table of 100 rows.
pub fn measure_routes(size: Size) -> Outcome {
    let (site, (mut client, _state)) = (Site::start(), start()?);
    let page = Response::html("<!doctype html><title>Harvest</title><div id=app></div><script src=/app.js></script>");
    site.serve("/app.js", Response::script(pages::bundle("loadtests/apps/react.jsx")?));
    let years = 2000..2000 + size.pick(40, 3);
    for year in years.start - 1..years.end {
        site.serve(&format!("/harvests/{year}/"), page.clone());
        site.serve(&format!("/harvests/{year}/trees.json"), Response::json(pages::trees(year as u64)));
    }
    let mut get = |year: usize, refresh: bool| -> Outcome<[f64; 2]> {
        let (url, started) = (site.url(&format!("/harvests/{year}/")), Instant::now());
        let arguments = json!({"intent": "list the trees", "url": url, "refresh": refresh});
        let text = client.call("get", arguments, if refresh { "\"via\":\"render\"" } else { "\"via\":\"route\"" })?;
        let figures = [milliseconds(started.elapsed()), tokens::estimate(&text) as f64];
        text.contains(&format!("\"baskets\":{}", year - 99)).then_some(figures).ok_or_else(|| "a wrong result".into())
    };
    get(1999, true)?;
    let (mut rendered, mut routed) = (Vec::new(), Vec::new());
    for year in years {
        routed.push(get(year, false)?);
        rendered.push(get(year, true)?);
    }
    let [rendered, routed] =
        [rendered, routed].map(|runs| [0, 1].map(|at| median(runs.iter().map(|it| it[at]).collect())));
    println!("  by a render: {:.2} ms and {} tokens", rendered[0], rendered[1]);
    println!(
        "  by the route: {:.2} ms and {} tokens, {:.1} times as fast",
        routed[0],
        routed[1],
        rendered[0] / routed[0]
    );
    Ok(10.0 * routed[0] <= rendered[0] && routed[1] <= rendered[1])
}

/// GitHub's description is read in under 2 s and 300 MiB, and its tools come in pages that can be searched.
pub fn measure_description(_: Size) -> Outcome {
    let folder = project().join("target/descriptions");
    if !folder.join(DESCRIPTION).exists() {
        run(Command::new("npm").args(["install", "--silent", "--ignore-scripts", GITHUB, "--prefix"]).arg(&folder))?;
    }
    let (site, (mut client, _state)) = (Site::start(), start()?);
    let text = std::fs::read_to_string(folder.join(DESCRIPTION))?;
    let text = text.replace("\"url\": \"https://api.github.com\"", &format!("\"url\": \"{}\"", site.url("/api")));
    let megabytes = text.len() as f64 / 1e6;
    site.serve("/openapi.json", Response::new("application/json", text));
    site.route("*", |request| {
        Response::json(json!({"asked": request.path})).status(if request.path.starts_with("/api/") { 200 } else { 404 })
    });
    let mut list = |mut arguments: Value| -> Outcome<(Value, Value, usize, f64)> {
        arguments["url"] = site.url("/").into();
        let (started, text) = (Instant::now(), client.call("site_tools", arguments, "\"tools\"")?);
        let mut objects = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let (head, record) = objects.next().zip(objects.next()).ok_or("a reply has no record")?;
        Ok((head, record, tokens::estimate(&text), started.elapsed().as_secs_f64()))
    };
    let (mut head, first, mut most_tokens, seconds) = list(json!({}))?;
    let (mut count, mut pages) = (first["tools"].as_array().map_or(0, Vec::len), 1);
    while head["next_cursor"].is_string() {
        let (next, record, tokens, _) = list(json!({"cursor": head["next_cursor"]}))?;
        (head, count, pages) = (next, count + record["tools"].as_array().map_or(0, Vec::len), pages + 1);
        most_tokens = most_tokens.max(tokens);
    }
    let best = list(json!({"query": "list public repositories"}))?.1["tools"][0]["name"].take();
    let peak = client.usage()?.peak_mebibytes;
    println!("  {megabytes:.1} MB: the first page of tools after {seconds:.2} s, in {peak:.0} MiB at most");
    println!(
        "  {count} tools in {pages} pages of up to {most_tokens} tokens; the best for \"list public repositories\" is {best}"
    );
    Ok(seconds < 2.0 && peak < 300.0 && count > 0)
}
