//! Writes `hot_functions.txt`: what runs from start-up to the first static reads. It needs valgrind.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::client::{Client, gleaner, project};
use crate::side_by_side::Sites;
use crate::{Outcome, run};

pub fn list() -> Outcome<()> {
    // valgrind cannot name a function that has been moved. And a change of profile would change every symbol's hash.
    let list = project().join("hot_functions.txt");
    fs::write(&list, "")?;
    run(Command::new("cargo").current_dir(project()).args([
        "rustc",
        "--release",
        "--bin=gleaner",
        "--",
        "-Cstrip=none",
    ]))?;

    let (folder, sites, server) = (tempfile::tempdir()?, Sites::new()?, gleaner()?);
    let (profile, origin) = (folder.path().join("profile"), sites.new_origin(Duration::ZERO)?);
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--quiet", "--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).env("GLEANER_STATE_DIR", folder.path());
    let mut client = Client::start_from(valgrind.arg(server.get_program()).args(server.get_args()))?;
    client.listing()?;
    for (kind, mode) in [("article", "article"), ("article", "full"), ("manual", "article")] {
        client.call("read", json!({"url": origin.page(kind).url, "mode": mode, "max_tokens": 5000}), "First lot")?;
    }
    client.finish()?;

    let (profile, mut names, mut is_ours) = (fs::read_to_string(profile)?, BTreeSet::new(), false);
    for line in profile.lines() {
        if let Some(object) = line.strip_prefix("ob=") {
            is_ours = server.get_program() == object;
        }
        names.extend(
            line.strip_prefix("fn=").filter(|name| is_ours && !name.starts_with(['0', '('])).map(without_number),
        );
    }
    if names.is_empty() {
        return Err("the binary has no symbols; unset GLEANER_BIN".into());
    }
    println!("{} functions", names.len());
    Ok(fs::write(list, String::from_iter(names.into_iter().flat_map(|it| [it, "\n"])))?)
}

/// The compiler numbers local symbols anew in each build.
fn without_number(symbol: &str) -> &str {
    symbol.rsplit_once('.').filter(|(_, end)| end.parse::<u64>().is_ok()).map_or(symbol, |(start, _)| start)
}
