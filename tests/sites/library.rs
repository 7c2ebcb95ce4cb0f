//! `gleaner routes`, and the state file that routes are kept in.

use std::fs;

use serde_json::Value;

use super::{Agent, app, orchard, parameter, trees};
use crate::harness::{Response, Site, json};

#[test]
fn routes_travel_as_a_skill_and_are_validated_again() {
    let (agent, site, folder) = (Agent::start(&[]), orchard(), tempfile::tempdir().unwrap());
    let (place, file) = (folder.path().to_str().unwrap(), folder.path().join("routes.json"));
    agent.get(&site.url("/search?q=planted-search"));
    agent.get(&site.url("/search?q=Comice&from=planted@example.test"));
    let exported = agent.run(&["routes", "export", "127.0.0.1", place]);
    assert!(exported.output().ends_with(": 1.\n") && exported.stderr.contains("may be personal"), "{exported:?}");
    let [skill, routes] = [folder.path().join("SKILL.md"), file.clone()].map(|path| fs::read_to_string(path).unwrap());
    assert!(skill.starts_with("---\nname: 127-0-0-1-") && skill.contains("/api/trees?q={q}`"), "{skill}");
    assert!(![&skill, &routes, &agent.stored()].iter().any(|text| text.contains("planted")));

    let in_utf_16 = format!("\u{feff}{}", routes.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    fs::write(&file, in_utf_16).unwrap();
    let other = Agent::start(&[]);
    assert!(other.run(&["routes", "import", place]).output().ends_with(": promoted\n"));
    let got = other.get(&site.url("/search?q=Bosc"));
    assert_eq!((&got["via"], &got["result"]["items"]), (&json!("route"), &trees("Bosc")));
    assert!(other.run(&["routes", "show", "127.0.0.1"]).output().contains("/items/*/name"));
    other.run(&["routes", "forget", &site.url("/")]).output();
    assert_eq!(other.get(&site.url("/search?q=Bosc"))["via"], "render");
    other.run(&["routes", "forget", "other.test"]).failed(1, "no route of that host");

    site.serve("/.well-known/unbrowse.json", Response::json(json!({"version": 1, "exclude": ["/api"]})));
    agent.run(&["routes", "export", "127.0.0.1", place]).failed(1, "excludes it");
}

#[test]
fn a_tampered_export_is_refused() {
    let (agent, site, folder) = (Agent::start(&[]), orchard(), tempfile::tempdir().unwrap());
    let (place, file) = (folder.path().to_str().unwrap(), folder.path().join("routes.json"));
    agent.get(&site.url("/search?q=Comice"));
    agent.run(&["routes", "export", "127.0.0.1", place]).output();
    let (original, other) = (serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap(), Agent::start(&[]));
    for (key, value, is_sealed, cause) in [
        ("path", "/api/other", false, "has been changed"),
        ("path", "/api/other", true, "refused"),
        ("method", "DELETE", true, "may change something"),
        ("origin", "http://other.test", true, "another site"),
        ("path", "/api/{session:1}", true, "missing"),
    ] {
        let mut forged = original.clone();
        forged["routes"][0]["operations"][0]["request"][key] = value.into();
        if is_sealed {
            forged["digest"] = blake3::hash(forged["routes"].to_string().as_bytes()).to_string().into();
        }
        fs::write(&file, forged.to_string()).unwrap();
        other.run(&["routes", "import", place]).failed(1, cause);
    }
    fs::write(&file, original.to_string()).unwrap();
    site.serve("/search", app("show(await json('/v2/trees?q=' + q))"));
    assert!(
        other
            .run(&["routes", "import", place])
            .failed(1, "refused")
            .stdout
            .contains("does not make the route's requests")
    );
    assert!(other.run(&["routes", "list"]).output().starts_with("No route") && site.hits("/api/other").is_empty());
}

#[test]
fn an_export_of_format_1_is_imported() {
    // An import is validated against the site that it names, for which a proxy stands in.
    let (proxy, folder) = (Site::start(), tempfile::tempdir().unwrap());
    proxy.serve("http://orchard.invalid/search", app("show((await json('/api/trees?q=' + q)).items)"));
    proxy.route("http://orchard.invalid/api/trees", |it| Response::json(json!({"items": trees(&parameter(it, "q"))})));
    let flags = ["--proxy", &proxy.url(""), "--only-hosts", "orchard.invalid"];
    let agent = Agent::start(&flags);
    fs::write(folder.path().join("routes.json"), include_str!("../fixtures/routes-v1.json")).unwrap();
    let imported = agent.run(&[&flags[..], &["routes", "import", folder.path().to_str().unwrap()]].concat());
    assert!(imported.output().ends_with(": promoted\n"));
    let got = agent.get("http://orchard.invalid/search?q=Bosc");
    assert_eq!((&got["via"], &got["result"]["items"]), (&json!("route"), &trees("Bosc")));
}

#[test]
fn a_version_1_file_takes_routes_and_keeps_its_jobs() {
    let (agent, site) = (Agent::start(&[]), orchard());
    fs::copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-v1.sqlite"),
        agent.state.path().join("state.sqlite"),
    )
    .unwrap();
    agent.get(&site.url("/search?q=Comice"));
    let agent = agent.restart(0);
    assert_eq!(agent.get(&site.url("/search?q=Bosc"))["via"], "route");
    assert_eq!(agent.ask("crawl_job", json!({"action": "list"}))["jobs"][0]["pages"], 3);
}

#[test]
fn get_works_without_a_state_file() {
    let (agent, site) = (Agent::start(&[]), orchard());
    fs::write(agent.state.path().join("state.sqlite"), "Not a database, and longer than its header").unwrap();
    assert_eq!(agent.get(&site.url("/search?q=Bosc"))["result"]["items"], trees("Bosc"));
    agent.run(&["routes", "list"]).failed(1, "is damaged");
}

#[test]
fn a_version_2_file_opens_whole() {
    let agent = Agent::start(&[]);
    let path = agent.state.path().join("state.sqlite");
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-v2.sqlite"), &path).unwrap();
    rusqlite::Connection::open(path).unwrap().execute("UPDATE site_records SET touched = unixepoch()", []).unwrap();
    // Its site has gone, so all this comes from the file.
    let listed = agent.ask("site_tools", json!({"url": "http://127.0.0.1:1/", "writes": true}));
    let sources =
        Vec::from_iter(listed["tools"].as_array().unwrap().iter().map(|tool| tool["source"].as_str().unwrap()));
    assert_eq!(
        (sources, &listed["writes"][0]["description"]),
        (vec!["learned", "openapi"], &json!("POST http://127.0.0.1:1/api/notes"))
    );
}
