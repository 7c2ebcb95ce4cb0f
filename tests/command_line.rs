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

#[test]
fn a_commands_short_help_has_only_its_own_flags() {
    let help = |words: &[&str]| Run::of(command().args(words)).output().to_owned();
    for (words, own) in
        [(&["read"][..], "--selector"), (&["--js", "site", "tools"], "--json"), (&["serve"], "--auth-tokens")]
    {
        let (short, long) = (help(&[words, &["-h"]].concat()), help(&[words, &["--help"]].concat()));
        assert!(short.contains(own) && !short.contains("--js-timeout") && short.contains("--help lists"), "{short}");
        assert!(long.contains(own) && long.contains("--js-timeout"), "{long}");
    }
    assert!(help(&["-h"]).contains("--js-timeout"));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["elvish", "fish", "powershell", "zsh"] {
        let run = Run::of(command().args(["completions", shell]));
        assert!(["doctor", "selector", "js-timeout"].iter().all(|word| run.output().contains(word)), "{shell}");
    }
    let script = Run::of(command().args(["completions", "bash"])).stdout;
    let typing = "COMP_WORDS=(gleaner read --selec) COMP_CWORD=2; _gleaner gleaner --selec read; echo ${COMPREPLY[*]}";
    assert_eq!(Run::fed(&mut std::process::Command::new("bash"), script + typing).output(), "--selector\n");
    Run::of(command().args(["completions", "csh"])).failed(2, "bash");
}

#[test]
fn the_man_page_has_every_command_and_each_setting_once() {
    let page = Run::of(command().arg("man")).output().replace("\\-", "-");
    for part in [".TH gleaner 1", ".SS \"gleaner read ", ".SS \"gleaner routes export", "--tenant", "EXIT STATUS"] {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert_eq!(page.matches("\\fB--js-timeout").count(), 1);
}

/// A machine with one root certificate, no Chrome and nothing in its home folder.
struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Machine {
        let machine = Machine(tempfile::tempdir().unwrap());
        machine.write("roots.pem", &rcgen::generate_simple_self_signed(["roots.test".into()]).unwrap().cert.pem());
        machine
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn command(&self) -> std::process::Command {
        let (mut command, home) = (command(), self.0.path());
        command.current_dir(home).env("HOME", home).env("PATH", home.join("bin")).env("GLEANER_JS_TIMEOUT", "30s");
        command.env("SSL_CERT_FILE", "roots.pem").env_remove("SSL_CERT_DIR").env_remove("XDG_STATE_HOME");
        command
    }

    /// The exit code and the report, but for the sandbox's line, which depends on the kernel.
    fn doctor(&self, flags: &str) -> String {
        let run = Run::of(self.command().arg("doctor").args(flags.split_whitespace()));
        let (sandbox, rest): (Vec<_>, Vec<_>) = run.stdout.lines().partition(|line| line.starts_with("sandbox"));
        assert!(sandbox.concat().starts_with("sandbox      ok    seccomp"), "{run:#?}");
        format!("exit {}\n{}\n", run.code.unwrap(), rest.join("\n")).replace(self.0.path().to_str().unwrap(), "~")
    }
}

#[test]
fn the_doctor_passes_a_bare_machine_and_leaves_nothing_on_it() {
    let machine = Machine::new();
    expect![[r#"
        exit 0
        scripts      ok    a worker ran a page's script
        state        ok    ~/.local/state/gleaner
        certificates ok    the system's
        chrome       none  not on PATH; only --launch needs it
        proxy        none  connections are direct
    "#]]
    .assert_eq(&machine.doctor(""));
    assert_eq!(std::fs::read_dir(&machine.0).unwrap().count(), 1);
    assert!(machine.doctor("--disable-js").starts_with("exit 0\nscripts      none"));
}

#[test]
fn the_doctor_names_the_state_folder_that_is_used() {
    let (machine, site) = (Machine::new(), Site::of(page(PROSE)));
    let report = machine.doctor("");
    Run::of(machine.command().args(LOOPBACK).args(["read", "--since-last", &site.url("/")])).output();
    let named = report.lines().find_map(|line| line.strip_prefix("state        ok    ~/")).unwrap();
    assert!(machine.0.path().join(named).is_dir());
}

#[test]
fn the_doctor_contacts_neither_chrome_nor_the_proxy() {
    let (machine, listener) = (Machine::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap().to_string();
    machine.write("bin/chromium", "");
    machine.write("list.txt", "||ads.test^\n##.banner\n");
    machine.write("plain/manifest.json", r#"{"manifest_version": 3, "name": "Plain", "version": "1.2"}"#);
    let flags = format!("--tier chrome --cdp-endpoint {address} --proxy ada:hunter2@{address}");
    let report = machine.doctor(&format!("{flags} --ca-file roots.pem --filter-list list.txt --extension plain"));
    expect![[r#"
        exit 0
        scripts      ok    a worker ran a page's script
        state        ok    ~/.local/state/gleaner
        certificates ok    the system's, and roots.pem
        chrome       ok    ~/bin/chromium
        proxy        ok    ADDRESS (not contacted)
        filter list  ok    list.txt: 2 in force, 0 skipped
        extension    ok    Plain 1.2, from plain
    "#]]
    .assert_eq(&report.replace(&address, "ADDRESS"));
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn the_doctor_names_the_fix_for_each_failure() {
    let machine = Machine::new();
    machine.write("roots.pem", "");
    machine.write("list.txt", "! Nothing yet\n");
    let manifest =
        r#"{"manifest_version": 3, "name": "Stuck", "version": "1", "background": {"service_worker": "a.js"}}"#;
    machine.write("stuck/manifest.json", manifest);
    machine.write("stuck/a.js", "for (;;);");
    expect![[r#"
        exit 1
        scripts      ok    a worker ran a page's script
        state        FAIL  ~/list.txt/state cannot be written (not a directory); name another folder with --state-dir
        certificates FAIL  the system has no root certificates, so HTTPS cannot work; install ca-certificates, or pass --ca-file
        chrome       FAIL  Chrome was not found; install Chrome, Chromium, Edge or Brave, or name it with --executable-path
        proxy        none  connections are direct
        filter list  FAIL  list.txt has no rule that can be used; give a list in Adblock's syntax
    "#]]
    .assert_eq(&machine.doctor("--state-dir list.txt/state --launch --filter-list list.txt"));
    for (flags, line) in [
        ("--proxy ftp://127.0.0.1", "settings     FAIL  --proxy is not a proxy's URL; write it as http://"),
        ("--js-memory-limit 1KiB", "scripts      FAIL"),
        ("--js-timeout 200ms --extension stuck", "extension    FAIL  the background of Stuck 1"),
    ] {
        let report = machine.doctor(flags);
        assert!(report.starts_with("exit 1") && report.contains(line), "{report}");
    }
}
