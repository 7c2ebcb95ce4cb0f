use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::{NO_LINKS, leaf, orchard, rows, sorted};
use crate::harness::{LOOPBACK, Response, Run, Site, command, eventually, signal};

/// A command that runs in `folder` and keeps its state there.
fn gleaner(folder: &Path, words: &[&str]) -> Command {
    let mut command = command();
    command.current_dir(folder).args(LOOPBACK).args(["--state-dir", "state"]).args(words);
    command
}

fn written_titles(folder: &Path) -> Vec<String> {
    let title = |line| serde_json::from_str::<Value>(line).unwrap()["title"].as_str().unwrap().to_owned();
    sorted(fs::read_to_string(folder.join("pages.jsonl")).unwrap().lines().map(title))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn kills_and_interrupts_at_any_moment_leave_each_page_once() {
    let (site, folder) = (orchard(700, Duration::from_millis(10)), tempfile::tempdir().unwrap());
    site.serve("/row/699", Response::never());
    let mut crawl = gleaner(folder.path(), &["crawl", &site.url("/"), "--jsonl", "pages.jsonl"]);
    let mut random = fastrand::Rng::with_seed(6);
    for name in ["-KILL", "-INT", "-KILL", "-KILL", "-TERM", "-KILL"] {
        let (requests, process) =
            (site.log().len() + random.usize(1..90), crawl.stderr(Stdio::piped()).spawn().unwrap());
        eventually("more requests", || site.log().len() >= requests);
        signal(name, &[process.id()]);
        let said = String::from_utf8(process.wait_with_output().unwrap().stderr).unwrap();
        assert!(name == "-KILL" || said.contains("The same command goes on"), "{said}");
    }
    site.serve("/row/699", leaf("Row 699", NO_LINKS));
    Run::of(&mut crawl).output();
    assert_eq!(written_titles(folder.path()), rows(0..700));

    Run::of(&mut crawl).output();
    assert_eq!(written_titles(folder.path()), rows(0..700));
    assert_eq!(site.hits("/row/698").len(), 1);
}

#[test]
fn a_full_disk_stops_it_with_a_clear_error_and_loses_nothing() {
    let (site, folder) = (orchard(400, Duration::ZERO), tempfile::tempdir().unwrap());
    let mut crawl = gleaner(folder.path(), &["crawl", &site.url("/"), "--jsonl", "pages.jsonl"]);
    let mut cramped = Command::new("sh");
    cramped
        .args(["-c", r#"trap "" XFSZ; ulimit -f 1000; exec "$@""#, "sh"])
        .arg(crawl.get_program())
        .args(crawl.get_args());
    Run::of(cramped.current_dir(folder.path())).failed(1, "state.sqlite cannot be written, as its disk is full");
    Run::of(&mut crawl).output();
    assert_eq!(written_titles(folder.path()), rows(0..400));
    Run::of(&mut gleaner(folder.path(), &["crawl", &site.url("/"), "--jsonl", "/dev/full"]))
        .failed(1, "cannot write to /dev/full");
}

#[test]
fn limits_can_be_raised_and_removing_the_output_starts_anew() {
    let (site, folder) = (orchard(21, Duration::ZERO), tempfile::tempdir().unwrap());
    let crawl = |limits: &[&str]| {
        Run::of(gleaner(folder.path(), &["crawl", &site.url("/"), "--jsonl", "pages.jsonl"]).args(limits)).output();
        written_titles(folder.path())
    };
    assert_eq!(crawl(&["--max-depth", "1"]), rows(0..5));
    assert_eq!(crawl(&["--max-pages", "9"]).len(), 9);
    assert_eq!((crawl(&[]), site.hits("/").len()), (rows(0..21), 1));
    Run::of(&mut gleaner(folder.path(), &["crawl", &site.url("/typo"), "--jsonl", "pages.jsonl"])).failed(1, "404");
    assert_eq!(written_titles(folder.path()), rows(0..21));
    fs::remove_file(folder.path().join("pages.jsonl")).unwrap();
    assert_eq!((crawl(&[]), site.hits("/").len()), (rows(0..21), 2));
}

#[test]
fn every_address_gets_a_file_of_its_own_inside_the_folder() {
    let (site, folder, long) = (Site::start(), tempfile::tempdir().unwrap(), format!("/{}", "x".repeat(2000)));
    let links = ["/..%2F..%2F..%2Fout", "/..%5C..%5Cout", "/con", "/a", "/A", "/a/", "/a?b", "/a.md/b", "/%00", &long];
    site.serve("/", leaf("Home: \"all\"", &links))
        .route("*", |request| leaf(&format!("{}?{}", request.path, request.query), NO_LINKS));
    Run::of(&mut gleaner(folder.path(), &["crawl", &site.url("/"), "--out", "deep/out"])).output();
    let (all, out) = (files(&folder.path().join("deep")), folder.path().join("deep/out"));
    assert!(all.len() == links.len() + 1 && all.iter().all(|file| file.starts_with(&out)), "{all:#?}");
    let home = fs::read_to_string(out.join(format!("127.0.0.1_{}/index.md", site.address().port()))).unwrap();
    assert!(
        home.starts_with(&format!("---\nurl: \"{}\"\ntitle: \"Home: \\\"all\\\"\"\n---\n\n# Home", site.url("/"))),
        "{home}"
    );
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let site = orchard(21, Duration::ZERO);
    let text = format!(
        "\u{feff}{}\r\n\r\n# Plums\r\n  {}  \r\nftp://a/\r\n",
        site.url("/row/1"),
        site.url("/row/2").replace("http", "HTTP")
    );
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("list.txt"), bytes).unwrap();
        Run::of(&mut gleaner(folder.path(), &["crawl", "--urls", "list.txt", "--jsonl", "pages.jsonl"]))
            .failed(0, "skipped line 5");
        assert_eq!(written_titles(folder.path()), rows(1..3));
    }
}

#[test]
fn wrong_usage_and_dead_sites_have_their_exit_codes() {
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &[&str]| Run::of(&mut gleaner(folder.path(), words));
    run(&["crawl", "http://127.0.0.1:1/"]).failed(2, "--out");
    run(&["crawl", "--urls", "missing.txt", "--out", "a"]).failed(2, "cannot read missing.txt");
    for _ in 0..2 {
        run(&["crawl", "http://127.0.0.1:1/", "--out", "a"])
            .failed(1, "error [fetch_failed]: the connection was refused");
        run(&["map", "http://127.0.0.1:1/"]).failed(1, "error [fetch_failed]");
    }
}

#[test]
fn map_prints_a_line_an_address_and_resumes() {
    let (site, folder) = (orchard(9, Duration::ZERO), tempfile::tempdir().unwrap());
    site.serve("/row/1", Response::never());
    let mut map = gleaner(folder.path(), &["map", &site.url("/"), "--filter", "/row/"]);
    let mut process = map.stderr(Stdio::null()).spawn().unwrap();
    eventually("the stall", || !site.hits("/row/1").is_empty());
    signal("-INT", &[process.id()]);
    assert_eq!(process.wait().unwrap().code(), Some(1));
    site.serve("/row/1", leaf("Row 1", &["/row/5"]));
    let expected = String::from_iter((1..6).map(|number| site.url(&format!("/row/{number}\n"))));
    assert_eq!((Run::of(&mut map).output(), site.hits("/").len()), (&*expected, 1));
}

#[test]
fn it_tells_failures_from_skips_and_names_the_limit_that_stopped_it() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    site.serve("/", leaf("Home", &["/gone", "/a"])).serve("/a", leaf("A", &["/b"]));
    let crawl =
        |flags: &[&str]| Run::of(gleaner(folder.path(), &["crawl", &site.url("/"), "--out", "out"]).args(flags));
    crawl(&["--mode", "content", "--max-pages", "1"]).failed(0, "Stopped at --max-pages with 2 addresses unread");
    crawl(&["--mode", "content", "--max-depth", "1"])
        .failed(0, &format!("failed {}", site.url("/gone")))
        .failed(0, "--max-depth");
    assert!(site.hits("/sitemap.xml").is_empty());
}

#[test]
fn same_host_false_follows_links_to_other_hosts() {
    let (site, other, folder) = (Site::start(), Site::start(), tempfile::tempdir().unwrap());
    site.serve("/", leaf("Home", &[other.named_url("/").as_str()]));
    other.serve("/", leaf("Other", NO_LINKS));
    Run::of(&mut gleaner(folder.path(), &["crawl", &site.url("/"), "--jsonl", "pages.jsonl", "--same-host", "false"]))
        .output();
    assert_eq!(written_titles(folder.path()), ["Home", "Other"]);
}
