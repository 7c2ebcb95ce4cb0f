//! `gleaner read`.

use std::process::Stdio;

use expect_test::expect;
use serde_json::Value;

use crate::harness::{LOOPBACK, PROSE, Response, Run, Site, command, page};

fn read(arguments: &[&str]) -> Run {
    Run::of(command().args(LOOPBACK).arg("read").args(arguments))
}

fn long_page() -> String {
    page(&(0..400).map(|row| format!("<p>Row{row}. {PROSE}</p>")).collect::<String>())
}

#[test]
fn the_readme_shows_what_the_example_prints() {
    let run = Run::of(command().args(["read", "examples/tides.html"]).current_dir(env!("CARGO_MANIFEST_DIR")));
    assert!(run.output().contains("highest water is **4.9 m**") && run.stderr.is_empty(), "{run:#?}");
    assert!(include_str!("../README.md").contains(&format!("```markdown\n{}```", run.stdout)), "{}", run.stdout);
}

#[test]
fn a_page_is_printed_whole_and_bare_unless_asked() {
    let site = Site::of(long_page());
    let url = site.url("/");
    let whole = read(&[&url]);
    assert!(whole.output().starts_with("# Orchard\n\nRow0.") && whole.stdout.contains("Row399."));
    let first = read(&[&url, "--max-tokens", "200"]);
    assert!(!first.output().contains("Row9."));
    let cursor = first.stderr.split('"').nth(1).expect("a cursor on standard error");
    let second: Value =
        serde_json::from_str(read(&[&url, "--max-tokens=200", "--cursor", cursor, "--json"]).output()).unwrap();
    assert_eq!((&second["status"], &second["page"]), (&200.into(), &2.into()));
    assert!(second["content"].as_str().unwrap().starts_with("Row"));
    assert_eq!(read(&[&url, "--fence"]).output().matches("«untrusted:").count(), 2);
}

#[test]
fn the_tools_arguments_are_flags() {
    let site = Site::of(page("<p>Plums<p id=b><a href=/pears>Pears</a>"));
    let run = read(&["--links", "false", "--selector", "#b", "--headers", r#"{"X-Season":"autumn"}"#, &site.url("/")]);
    assert_eq!((run.output(), site.hit("/").header("x-season")), ("Pears\n", Some("autumn")));
}

#[test]
fn files_and_standard_input_are_read_in_any_encoding() {
    let html = "<title>Äpfel</title>\r\n<p>Süß</p>\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{html}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    for bytes in [html.into(), format!("\u{feff}{html}").into(), utf16] {
        std::fs::write(folder.path().join("a page.htm"), &bytes).unwrap();
        let from_file = Run::of(command().args(["read", "a page.htm"]).current_dir(&folder));
        assert_eq!(from_file.output(), "# Äpfel\n\nSüß\n");
        assert_eq!(Run::fed(command().args(["read", "-"]), &bytes).output(), from_file.stdout);
    }
}

#[test]
fn exit_codes_tell_failure_from_wrong_usage() {
    let site = Site::start();
    site.serve("/", Response::text("No such pear").status(404));
    assert_eq!(read(&[&site.url("/")]).failed(0, "404 Not Found").stdout, "No such pear\n");
    read(&["missing.html"]).failed(1, "error [bad_input]: cannot read missing.html: No such file");
    read(&[env!("CARGO_MANIFEST_DIR")]).failed(1, "Is a directory");
    Run::fed(command().args(["read", "-", "--max-body", "1KiB"]), long_page()).failed(1, "error [too_large]");
    let blocked = Run::of(command().args(["read", "--json", &site.url("/")]));
    let printed: Value = serde_json::from_str(&blocked.failed(1, "--allow-private").stdout).unwrap();
    assert_eq!(printed["error"]["code"], "blocked");
    read(&[]).failed(2, "<URL|FILE|->");
    read(&["-", "--mode", "all"]).failed(2, "pass one of article, full");
    read(&["-", "--selectr", "p"]).failed(2, "--selector");
}

#[test]
fn a_reader_that_leaves_is_no_failure() {
    let site = Site::of(long_page());
    let mut reading = command();
    reading.args(LOOPBACK).args(["read", &site.url("/")]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = reading.spawn().unwrap();
    drop(process.stdout.take());
    let output = process.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
}

#[test]
fn it_tells_its_version() {
    let version = Run::of(command().arg("--version")).output().replace(env!("CARGO_PKG_VERSION"), "VERSION");
    expect!["gleaner VERSION\n"].assert_eq(&version);
}
