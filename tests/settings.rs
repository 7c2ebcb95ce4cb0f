//! Flags, variables and the config file; the log and the metrics.

use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::harness::{Gleaner, LOOPBACK, PROSE, Response, Run, Site, command, eventually, json, page};

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

fn configured(file: &NamedTempFile) -> Command {
    let mut command = command();
    command.arg("--config").arg(file.path());
    command
}

/// The user agent with which `command` reads a page.
#[track_caller]
fn user_agent(command: &mut Command) -> String {
    let site = Site::of(page(PROSE));
    Run::of(command.args(["--only-hosts", "127.0.0.1", "read", &site.url("/")])).output();
    site.hit("/").header("user-agent").unwrap().to_owned()
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let config = file("user-agent = 'file'\nallow_private = true");
    assert_eq!(user_agent(&mut configured(&config)), "file");
    assert_eq!(user_agent(command().env("GLEANER_CONFIG", config.path()).env("GLEANER_USER_AGENT", "")), "file");
    assert_eq!(user_agent(configured(&config).env("GLEANER_USER_AGENT", "variable")), "variable");
    assert_eq!(user_agent(configured(&config).env("GLEANER_USER_AGENT", "variable").arg("--user-agent=flag")), "flag");
}

#[test]
fn a_switch_can_be_turned_off_again() {
    let (config, site) = (file("allow-private = true"), Site::of(page(PROSE)));
    let read = |command: &mut Command| Run::of(command.args(["read", &site.url("/")]));
    read(configured(&config).env("GLEANER_ALLOW_PRIVATE", "0")).failed(1, "error [blocked]");
    read(command().env("GLEANER_ALLOW_PRIVATE", "yes").arg("--allow-private=false")).failed(1, "error [blocked]");
    assert!(read(command().env("GLEANER_ALLOW_PRIVATE", "yes")).output().contains(PROSE));
}

#[test]
fn lists_add_up_around_a_subcommand_and_replace_those_beneath() {
    let (config, site) = (file("allow-private = true\nonly-hosts = ['a.test', '127.0.0.1']"), Site::of(page(PROSE)));
    let read = |words: &[&str]| Run::of(configured(&config).args(words).arg(site.url("/")));
    read(&["read"]).output();
    read(&["read", "--only-hosts", "a.test"]).failed(1, "--only-hosts");
    read(&["--tools", "read", "--only-hosts", "127.0.0.1", "read", "--only-hosts", "a.test"]).output();
}

#[test]
fn a_config_file_reads_the_same_from_any_editor() {
    let text = "\u{feff}# Saved on Windows\r\nuser-agent = 'pear'\r\nallow-private = true\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(user_agent(&mut configured(&file(bytes))), "pear");
    }
}

#[test]
fn a_bad_setting_is_named_with_its_place() {
    let refused = |text: &str, phrase| Run::of(&mut configured(&file(text))).failed(2, phrase).stderr.clone();
    refused("js-timout = 5", r#"unknown key "js-timout"; did you mean "js-timeout"?"#);
    refused("[server]\nretries = 1", r#"unknown key "server""#);
    refused("timeout = 'soon'", r#"timeout: invalid value "soon": expected a duration"#);
    refused("tier = 3", "expected one of 1, 2, auto");
    refused("retries = [1]", "retries: expected a string, a number or a boolean, not this array");
    refused("only-hosts = []", "an empty list would allow no host");
    refused("max-tokens = 1\nmax_output_tokens = 2", "is set twice");
    assert!(!refused("\nproxy = http://ann:made-up@proxy.test", ", line 2: ").contains("made-up"));
    Run::of(command().args(["--config", "missing.toml"])).failed(2, "cannot read the config file missing.toml");
    Run::of(command().env("GLEANER_RETRIES", "many")).failed(2, r#"GLEANER_RETRIES: invalid value "many""#);
    Run::of(command().args(["--max-body", "1000000"])).failed(2, "for bytes write 1000000B");
    Run::of(command().args(["--secret-env", "KEY=https://a.test/path"])).failed(2, "expected an origin");
}

#[test]
fn the_log_can_be_json() {
    let site = Site::of(page(PROSE));
    let flags = ["--log-format", "json", "--log-level", "debug", "--metrics-listen", "127.0.0.1:0"];
    let run = Run::of(command().args(LOOPBACK).args(flags).args(["read", &site.url("/?token=made-up")]));
    let events: Vec<Value> = run.stderr.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(events.iter().any(|event| event["tool"] == "read" && event["outcome"] == "ok"), "{run:#?}");
    assert!(run.stderr.contains("token=***") && !run.stderr.contains("made-up"), "{run:#?}");
}

#[test]
fn calls_are_counted_timed_and_exported() {
    let site = Site::of(page(PROSE));
    site.serve("/slow", Response::never());
    let gleaner = Gleaner::start(&["--metrics-listen", "127.0.0.1:0"]);
    let tokens = gleaner.read_full(&site.url("/")).head()["total_tokens"].as_f64();
    gleaner.read(json!({})).refused("bad_input");
    for outcome in [r#"outcome="ok""#, r#"outcome="bad_input""#] {
        assert_eq!(gleaner.metric("gleaner_tool_calls_total", &[r#"tool="read""#, outcome]), 1.0);
    }
    assert_eq!(gleaner.metric("gleaner_tool_duration_seconds_bucket", &[r#"le="60""#]), 2.0);
    assert_eq!(Some(gleaner.metric("gleaner_output_tokens_total", &[])), tokens);
    assert_eq!(gleaner.metric("gleaner_fetches_total", &[r#"status="2xx""#]), 1.0);
    gleaner.call("links", json!({"url": site.url("/")})).ok();
    assert!(Some(gleaner.metric("gleaner_output_tokens_total", &[])) > tokens);

    let slow = gleaner.begin("read", json!({"url": site.url("/slow")}));
    eventually("a call in flight", || gleaner.metric("gleaner_calls_in_flight", &[]) == 1.0);
    slow.cancel();
    eventually("no call in flight", || gleaner.metric("gleaner_calls_in_flight", &[]) == 0.0);
    assert!(!gleaner.metrics().contains("127.0.0.1"));
}

#[test]
fn every_exported_metric_is_in_the_manual() {
    let site = Site::of(page("<script>document.write('Ripe')</script>"));
    let gleaner = Gleaner::start(&["--metrics-listen", "127.0.0.1:0"]);
    gleaner.read_full(&site.url("/")).has("Ripe");
    let metrics = gleaner.metrics();
    assert!(metrics.contains("gleaner_renders_total"), "{metrics}");
    for (name, kind) in metrics.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' ')) {
        assert!(include_str!("../docs/metrics.md").contains(&format!("| `{name}` | {kind} |")), "{name} {kind}");
    }
}

#[test]
fn a_metrics_port_that_is_taken_is_a_failure() {
    let site = Site::start();
    Run::of(command().args(["--metrics-listen", &site.address().to_string()])).failed(1, "cannot listen on");
}

#[test]
fn the_memory_limit_stops_a_script() {
    let script = "const hoard = new Uint8Array(100e6).fill(1); document.write('Stored ' + hoard.length)";
    let site = Site::of(page(&format!("<p>Sown</p><script>{script}</script>")));
    Gleaner::start(&["--js-timeout", "30"]).read_full(&site.url("/")).has("Stored 100000000");
    Gleaner::start(&["--js-memory-limit", "32"]).read_full(&site.url("/")).has("Sown").lacks("Stored 1");
}

#[test]
fn scripts_see_the_user_agent_and_languages_that_the_site_does() {
    let site = Site::of(page("<script>document.write(navigator.userAgent + ' ' + navigator.languages)</script>"));
    let gleaner = Gleaner::start(&["--user-agent", "Picker/2", "--accept-language", "de-CH,fr;q=0.5"]);
    gleaner.read(json!({"url": site.url("/"), "format": "text"})).has("Picker/2 de-CH,fr");
    assert_eq!(site.hit("/").header("accept-language"), Some("de-CH,fr;q=0.5"));
}
