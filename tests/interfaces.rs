//! What programs and operators rely on, written down in `interfaces/`, so that any change to it shows in a diff.
//! `UPDATE_EXPECT=1` rewrites those files. Lines may be added; to change or remove one breaks somebody.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use expect_test::expect_file;

use crate::harness::{Gleaner, LOOPBACK, Response, Run, Site, command, json, page};
use crate::reading::pdf;

#[test]
fn tools() {
    // Chrome starts only when a tool needs it.
    let gleaner = Gleaner::start(&["--tools", "full", "--search-provider", "wikipedia", "--launch", "--headless"]);
    let tools = gleaner.tools();
    expect_file!["interfaces/tools.json"].assert_eq(&format!("{:#}\n", json!(tools)));
    let reference = include_str!("../docs/tools.md").lines().filter_map(|line| line.strip_prefix("## "));
    for name in reference.map(|heading| heading.trim_matches('`')).filter(|name| !name.contains(' ')) {
        assert!(tools.iter().any(|tool| tool.name == name), "{name} is not listed, so no change to it would show");
    }
}

/// The entries of `--help` without their prose: the commands, and each flag or operand with its default and choices.
fn help(words: &[&str]) -> (Vec<String>, Vec<String>) {
    let run = Run::of(command().args(words).arg("--help"));
    let (mut commands, mut entries, mut section) = (Vec::new(), Vec::<(&str, String)>::new(), "");
    for line in run.output().lines().filter(|line| !line.trim().is_empty()) {
        let (head, prose) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
        match (section, line.len() - line.trim_start().len()) {
            (_, 0) => section = line,
            ("Commands:", 2) if head != "help" => commands.push(head.to_owned()),
            _ if section == "Commands:" || !section.ends_with(':') => {}
            (_, ..=6) => entries.push((head, prose.to_owned())),
            _ if let Some(choice) = line.trim().strip_prefix("- ") => {
                write!(entries.last_mut().unwrap().1, " [choice: {}]", choice.split(':').next().unwrap()).unwrap();
            }
            _ => write!(entries.last_mut().unwrap().1, " {}", line.trim()).unwrap(),
        }
    }
    let without_prose = |(head, prose): (&str, String)| {
        let facts = prose.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        facts.filter(|fact| fact.contains(": ")).fold(head.to_owned(), |entry, fact| format!("{entry}  [{fact}]"))
    };
    (commands, entries.into_iter().map(without_prose).collect())
}

/// A command's own entries, and then those of the commands below it.
fn describe(words: &[&str], inherited: &[String], text: &mut String) {
    let (commands, entries) = help(words);
    writeln!(text, "{}", [&["gleaner"], words].concat().join(" ")).unwrap();
    entries.iter().filter(|it| !inherited.contains(it)).for_each(|entry| writeln!(text, "    {entry}").unwrap());
    for name in commands {
        describe(&[words, &[&name]].concat(), &entries, text);
    }
}

#[test]
fn commands_and_flags() {
    let mut text = String::new();
    describe(&[], &[], &mut text);
    expect_file!["interfaces/flags.txt"].assert_eq(&text);
}

/// No call lists them, so they are read from `Code::as_str`, whose match the compiler keeps whole.
#[test]
fn error_codes() {
    let arms = include_str!("../actors/src/error.rs").lines().filter_map(|line| line.trim().strip_prefix("Code::"));
    let codes = BTreeSet::from_iter(arms.filter_map(|arm| arm.split_once(" => \"")?.1.strip_suffix("\",")));
    expect_file!["interfaces/errors.txt"].assert_eq(&String::from_iter(codes.iter().map(|code| format!("{code}\n"))));
    for code in codes {
        assert!(include_str!("../docs/read.md").contains(&format!("| `{code}` |")), "{code} is not in the manual");
    }
}

/// What a server shows once it has done one piece of each kind of work.
fn scrape() -> String {
    let (site, state) =
        (Site::of(page("<p id=out></p><script>out.append(6 * 7)</script>")), tempfile::tempdir().unwrap());
    site.serve("/a.pdf", Response::new("application/pdf", pdf::saying("Pears")));
    let flags = ["--metrics-listen", "127.0.0.1:0", "--js-timeout", "30s", "--state-dir"];
    let gleaner = Gleaner::spawn(command().args(LOOPBACK).args(flags).arg(state.path()));
    gleaner.read_full(&site.url("/")).has("42");
    gleaner.read_full(&site.url("/a.pdf")).has("Pears");
    gleaner.metrics()
}

#[test]
fn metrics() {
    let (scraped, mut metrics, mut current) = (scrape(), BTreeMap::<_, BTreeSet<_>>::new(), None);
    for line in scraped.lines() {
        if let Some(declared) = line.strip_prefix("# TYPE ") {
            current = declared.split_once(' ');
        } else if !line.is_empty() && !line.starts_with('#') {
            let labels = line.split(['{', ',']).skip(1).map(|pair| pair.split_once('=').unwrap().0);
            metrics.entry(current.unwrap()).or_default().extend(labels.filter(|&label| label != "le"));
        }
    }
    let rows = metrics.iter().map(|((name, kind), labels)| format!("{name} {kind} {labels:?}\n").replace('"', ""));
    expect_file!["interfaces/metrics.txt"].assert_eq(&String::from_iter(rows));

    for name in include_str!("../src/telemetry/metrics.txt").lines().filter_map(|line| line.split(' ').next()) {
        assert!(metrics.keys().any(|(own, _)| *own == name), "scrape() does nothing that records {name}");
    }
    for ((name, kind), labels) in metrics {
        let start = format!("| `{name}` | {kind} |");
        let row = include_str!("../docs/metrics.md").lines().find_map(|line| line.strip_prefix(&start));
        let cell = row.unwrap_or_else(|| panic!("the manual has no row {start}")).split('|').next().unwrap();
        assert_eq!(BTreeSet::from_iter(cell.split('`').skip(1).step_by(2)), labels, "the manual's labels of {name}");
    }
}
