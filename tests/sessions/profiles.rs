//! Saved sign-ins. The shop is reached through a proxy, so that its address is the same in every run.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{flag, last_cookies, titled};
use crate::harness::{Gleaner, Run, Session, Site, command, json};

/// As the first release wrote it. It is never edited: every later release must open it.
const VERSION_1: &str = include_str!("../fixtures/profile-v1.json");
const SHOP: &str = "http://shop.orchard.invalid/";

fn shop() -> Site {
    let script =
        "document.write(`<p>Sees ${document.cookie}<p>Likes ${localStorage.favourite}<p>Step ${sessionStorage.step}`);
        sessionStorage.step = 2";
    let proxy = Site::start();
    proxy.serve("*", titled("Shop", &format!("<script>{script}</script>")));
    proxy
}

fn server(proxy: &Site, flags: &[&str]) -> Gleaner {
    Gleaner::spawn(command().args(["--only-hosts", "*.orchard.invalid", "--proxy", &proxy.url("")]).args(flags))
}

fn save(session: &Session, name: &str) {
    session.call("session", json!({"action": "save", "profile": name})).ok();
}

/// The folder of profiles in `state`, which a first one brings into being.
fn shelf(gleaner: &Gleaner, state: &Path) -> PathBuf {
    gleaner.session("first").start(json!({})).ok();
    save(&gleaner.session("first"), "empty");
    state.join("profiles/default")
}

#[track_caller]
fn check_is_version_1(session: &Session, proxy: &Site) {
    session.visit(SHOP).has("Sees region=west\n").has("Likes Doyenné du Comice").has("Step undefined");
    assert_eq!(last_cookies(proxy, SHOP), "pass=rowan; region=west");
}

#[test]
fn a_profile_of_version_1_opens_and_is_saved_again_without_loss() {
    let (proxy, state) = (shop(), tempfile::tempdir().unwrap());
    let gleaner = server(&proxy, &["--state-dir", flag(state.path())]);
    let (shelf, session) = (shelf(&gleaner, state.path()), gleaner.session("a"));
    fs::write(shelf.join("old.json"), VERSION_1).unwrap();
    session.start(json!({"profile": "old"})).ok();
    check_is_version_1(&session, &proxy);
    for (url, cookies) in [
        ("http://shop.orchard.invalid/till", "basket=3; pass=rowan; region=west"),
        ("http://press.orchard.invalid/", "region=west"),
    ] {
        session.visit(url).ok();
        assert_eq!(last_cookies(&proxy, url), cookies);
    }

    save(&session, "new");
    let mut expected: Value = serde_json::from_str(VERSION_1).unwrap();
    expected["cookies"].as_array_mut().unwrap().retain(|cookie| cookie["name"] != "lapsed");
    assert_eq!(serde_json::from_slice::<Value>(&fs::read(shelf.join("new.json")).unwrap()).unwrap(), expected);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&shelf), mode(&shelf.join("new.json"))), (0o700, 0o600));
}

#[test]
fn a_profile_opens_however_an_editor_saved_it() {
    let (proxy, state) = (shop(), tempfile::tempdir().unwrap());
    let gleaner = server(&proxy, &["--state-dir", flag(state.path())]);
    let (shelf, marked) = (shelf(&gleaner, state.path()), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")));
    let variants: [(&str, Vec<u8>); _] = [
        ("notepad", marked.clone().into()),
        ("powershell", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("unmarked", VERSION_1.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("latin-1", VERSION_1.chars().map(|character| character as u8).collect()),
    ];
    for (name, bytes) in variants {
        fs::write(shelf.join(format!("{name}.json")), bytes).unwrap();
        gleaner.session(name).start(json!({"profile": name})).ok();
        check_is_version_1(&gleaner.session(name), &proxy);
    }
}

#[test]
fn a_profile_that_cannot_be_used_names_the_cause_and_starts_no_session() {
    let state = tempfile::tempdir().unwrap();
    let gleaner = Gleaner::start(&["--state-dir", flag(state.path())]);
    let (shelf, session) = (shelf(&gleaner, state.path()), gleaner.session("a"));
    session.start(json!({"profile": "emtpy"})).refused("bad_input").says("use one of empty");
    session.start(json!({"profile": "../empty"})).refused("bad_input").says("not a plain name");
    for (text, cause) in [
        (&VERSION_1[..200], "ends too early"),
        ("pass=rowan", "not JSON (line 1, column 1)"),
        (r#"{"cookies": "pass=rowan"}"#, "as Playwright saves them"),
        (r#"{"version": 2, "cookies": []}"#, "version 2"),
    ] {
        fs::write(shelf.join("odd.json"), text).unwrap();
        session.start(json!({"profile": "odd"})).refused("bad_input").says(cause).lacks("rowan");
    }
    session.manage("state").refused("unknown_session");
    gleaner.session("first").manage("save").refused("bad_input").says("profile is missing");
}

#[test]
fn storage_state_starts_every_session_and_is_never_written() {
    let (proxy, folder) = (shop(), tempfile::tempdir().unwrap());
    let file = folder.path().join("state.json");
    fs::write(&file, VERSION_1).unwrap();
    let gleaner = server(&proxy, &["--storage-state", flag(&file)]);
    check_is_version_1(&gleaner.session("made on first use"), &proxy);
    gleaner.session("made on first use").call("cookies", json!({"action": "clear"})).ok();
    gleaner.session("started").start(json!({})).ok();
    check_is_version_1(&gleaner.session("started"), &proxy);
    gleaner.read_full(SHOP).has("Likes undefined");
    assert_eq!((last_cookies(&proxy, SHOP).as_str(), fs::read_to_string(&file).unwrap().as_str()), ("", VERSION_1));

    fs::write(&file, "[1]").unwrap();
    let run = Run::of(command().args(["--storage-state", flag(&file)]));
    assert!(run.code != Some(0) && run.stderr.contains("--storage-state cannot be read"), "{run:?}");
}
