//! A second tool on a cached page takes no more than the first read did.

use std::time::Instant;

use serde_json::{Value, json};

use crate::client::Client;
use crate::pages::article;
use crate::site::{Response, Site};
use crate::{Outcome, Size, median, milliseconds};

pub fn measure(size: Size) -> Outcome {
    // Each is a page of its own, read once and then given to every tool.
    let pages = size.pick(200, 20);
    let (site, mut client) = (Site::start(), Client::start()?);
    site.serve("*", Response::html(article()));
    let calls = [
        ("read", json!({}), "late frosts"),
        ("browse", json!({}), "Orchard"),
        ("find", json!({"query": "row 21"}), "More on row 21"),
        ("links", json!({}), "/rows/21"),
        ("forms", json!({}), "\"q\""),
        ("controls", json!({}), "Search"),
        ("data", json!({}), "Baskets"),
        ("extract", json!({"root": "tr", "fields": {"row": "td"}}), "Row 21"),
    ];
    let mut times = vec![Vec::new(); calls.len()];
    for page in 0..pages {
        for ((tool, arguments, expected), times) in calls.iter().zip(&mut times) {
            let mut arguments: Value = arguments.clone();
            arguments["url"] = site.url(&format!("/pages/{page}")).into();
            let started = Instant::now();
            client.call(tool, arguments, expected)?;
            times.push(milliseconds(started.elapsed()));
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    for ((tool, ..), time) in calls.iter().zip(&medians) {
        println!("  {tool:<10}{time:>7.2} ms (median of {pages})");
    }
    let fetches = site.log().iter().filter(|request| request.path.starts_with("/pages/")).count();
    println!("  {fetches} fetches for {pages} pages");
    Ok(fetches == pages && medians.iter().all(|time| *time <= medians[0]))
}
