//! The protocol's own conformance suite. Its other scenarios need prompts, resources, logging or tools of its own.

use serde_json::Value;

use super::serve;
use crate::ecosystem::with_packages;
use crate::harness::{Process, Run};

/// Each revision, with the scenarios that apply to a server that has only tools.
const SCENARIOS: [(&str, &str); 2] = [
    (
        "2025-11-25",
        "server-initialize server-session-lifecycle ping tools-list server-sse-multiple-streams dns-rebinding-protection",
    ),
    (
        "2026-07-28",
        "server-stateless tools-list server-sse-multiple-streams dns-rebinding-protection http-header-validation caching",
    ),
];

#[test]
fn every_scenario_that_applies_passes() {
    let server = Process::start(&mut serve());
    let url = format!("http://{}/mcp", server.address());
    for (revision, scenarios) in SCENARIOS {
        let (folder, mut suite) = (tempfile::tempdir().unwrap(), with_packages("node"));
        suite.args(["tests/clients/conformance.js", "server", "--suite", "all", "--url", &url]);
        let run = Run::of(suite.args(["--spec-version", revision, "--output-dir"]).arg(folder.path()));
        for scenario in scenarios.split(' ') {
            let mut results = std::fs::read_dir(folder.path()).unwrap().flatten();
            let results =
                results.find(|it| it.file_name().to_string_lossy().starts_with(&format!("server-{scenario}-2")));
            let results =
                results.unwrap_or_else(|| panic!("{scenario} did not run: {run:#?}")).path().join("checks.json");
            let checks: Vec<Value> = serde_json::from_slice(&std::fs::read(results).unwrap()).unwrap();
            let is_for_others = |check: &Value| {
                let message = check["errorMessage"].as_str().unwrap_or_default();
                ["Not testable: server does not list", "prompts/", "resources/"]
                    .iter()
                    .any(|it| message.starts_with(it))
            };
            let failed = Vec::from_iter(checks.iter().filter(|it| it["status"] == "FAILURE" && !is_for_others(it)));
            assert!(failed.is_empty() && checks.iter().any(|it| it["status"] == "SUCCESS"), "{scenario}: {failed:#?}");
        }
    }
}
