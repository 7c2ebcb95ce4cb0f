//! A real server-side application, Django's admin site, and sign-ins that pass between gleaner and Playwright.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{chromium, flag};
use crate::harness::{Gleaner, LOOPBACK, command, json};

const PASSWORD: &str = "made-up & pressed 7731";
const SIGNED_IN: &str = "Site administration";

/// The site of `tests/django`, which ends when this drops.
struct Django {
    process: Child,
    origin: String,
}

impl Django {
    fn start(folder: &Path) -> Django {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new(project.join("target/django/bin/python"));
        command.arg("-B").args([project.join("tests/django/serve.py"), folder.join("orchard.sqlite")]).arg(PASSWORD);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = spawned.expect("this test needs Django in target/django, where scripts/test installs it");
        let origin = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("its address").unwrap();
        Django { process, origin }
    }
}

impl Drop for Django {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.process.wait();
    }
}

#[test]
fn an_agent_works_in_the_admin_site_and_shares_its_sign_in_with_playwright() {
    let folder = tempfile::tempdir().unwrap();
    let django = Django::start(folder.path());
    let admin = format!("{}/admin/", django.origin);
    let start = |flags: &[&str]| {
        let own = ["--state-dir", flag(folder.path()), "--js-timeout", "30s", "--log-level", "debug"];
        Gleaner::spawn(command().args(LOOPBACK).args(own).args(flags).env("ADMIN_PASSWORD", PASSWORD))
    };

    let gleaner = start(&["--secret-env", &format!("ADMIN_PASSWORD={}", django.origin)]);
    let keeper = gleaner.session("keeper");
    keeper.visit(&admin).says("login");
    keeper.submit(json!({"username": "keeper", "password": "wrong"})).ok();
    keeper.current().has("Please enter the correct username and password");
    keeper
        .submit(json!({"username": "keeper", "password": "{{ADMIN_PASSWORD}}"}))
        .has(SIGNED_IN)
        .lacks("made-up")
        .lacks("refused");

    keeper.click("Trees").has("Select tree to change");
    keeper.click("Add tree").has("Add tree");
    let tree =
        json!({"variety": "Cox’s Pippin", "fruit": "Apple", "planted": "2021-02-27", "baskets": 4, "is_grafted": true});
    keeper.call("submit_form", json!({"form": "tree_form", "values": tree, "submitter": "Save"})).ok();
    keeper.current().has("was added successfully").lacks("js_errors");

    keeper.call("submit_form", json!({"form": "changelist-search", "values": {"q": "pippin"}})).has("?q=pippin");
    let grafted = json!({"selector": ".field-is_grafted img", "attr": "alt"});
    let fields = json!({"variety": ".field-variety", "baskets": ".field-baskets", "grafted": grafted});
    assert_eq!(
        keeper.record("extract", json!({"root": "#result_list tbody tr", "fields": fields}))["records"],
        json!([
            {"variety": "Cox’s Pippin", "baskets": "4", "grafted": "True"},
            {"variety": "Ribston Pippin", "baskets": "9", "grafted": "False"},
        ])
    );
    keeper.call("data", json!({"kind": "tables"})).has("Feb. 27, 2021").lacks("Conference");

    // The site keeps its theme in local storage.
    keeper.call("interact", json!({"selector": ".theme-toggle"})).ok();
    keeper.call("session", json!({"action": "save", "profile": "keeper"})).ok();
    assert!(!gleaner.stderr().contains("made-up"));
    drop(gleaner);

    let gleaner = start(&[]);
    gleaner.session("stranger").visit(&admin).ok().lacks(SIGNED_IN);
    gleaner.session("keeper").start(json!({"profile": "keeper"})).ok();
    gleaner.session("keeper").visit(&admin).has(SIGNED_IN);

    let seen = chromium(json!({"load": folder.path().join("profiles/default/keeper.json"), "url": admin}));
    assert!(seen["text"].as_str().unwrap().contains(SIGNED_IN), "{seen}");
    assert_eq!(seen["storage"]["theme"], "dark");

    let theirs = folder.path().join("playwright.json");
    let steps = json!([
        ["fill", "#id_username", "keeper"],
        ["fill", "#id_password", PASSWORD],
        ["click", "[type=submit]"],
        ["waitForURL", admin],
        ["click", ".theme-toggle"],
    ]);
    chromium(json!({"url": admin, "steps": steps, "save": theirs}));
    let gleaner = start(&["--storage-state", flag(&theirs)]);
    gleaner.session("keeper").visit(&admin).has(SIGNED_IN);
    let theme = json!({"fields": {"theme": {"selector": "html", "attr": "data-theme"}}});
    assert_eq!(gleaner.session("keeper").record("extract", theme)["records"], json!([{"theme": "dark"}]));
}
