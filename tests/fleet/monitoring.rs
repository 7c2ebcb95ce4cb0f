//! What is in `grafana/`, against a real Prometheus that scrapes a working server.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use url::form_urlencoded::byte_serialize;

use super::Fleet;
use crate::crawling::orchard;
use crate::ecosystem::with_packages;
use crate::harness::{Process, Run, Site, eventually, get, json, page};

const DASHBOARD: &str = include_str!("../../grafana/provisioning/dashboards/gleaner.json");

fn promtool(arguments: &[&str]) -> Command {
    let mut command = Command::new("promtool");
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("grafana")).args(arguments);
    command
}

#[test]
fn the_configuration_is_valid_and_each_alert_passes_its_test() {
    Run::of(&mut promtool(&["check", "config", "prometheus.yml"])).output();
    Run::of(&mut promtool(&["test", "rules", "alerts.test.yml"])).output();
    for alert in include_str!("../../grafana/alerts.yml").lines().filter_map(|it| it.trim().strip_prefix("- alert: ")) {
        assert!(include_str!("../../grafana/alerts.test.yml").contains(alert), "{alert} has no test");
        assert!(include_str!("../../docs/operations.md").contains(alert), "{alert} is not in the manual");
    }
}

#[test]
fn the_dashboard_is_what_the_foundation_sdk_builds() {
    let built = Run::of(with_packages("node").arg("grafana/dashboard.js"));
    assert!(built.output() == DASHBOARD, "run npm run dashboard");
}

#[test]
fn every_query_of_the_dashboard_and_the_alerts_returns_data() {
    let (fleet, rows) = (Fleet::start(&[]), orchard(100_000, Duration::from_secs(1)));
    let (agent, site) = (fleet.agent("red"), Site::of(page("<p id=out></p><script>out.textContent = 6 * 7</script>")));
    agent.call("crawl_job", json!({"action": "start", "url": rows.url("/"), "max_pages": 100_000})).ok();

    let (folder, address) = (fleet.folder.path(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let config = include_str!("../../grafana/prometheus.yml").split(r#"      - targets: ["worker"#).next().unwrap();
    let config = config.replace("15s", "1s").replace("gleaner:8931", &fleet.address());
    std::fs::write(folder.join("prometheus.yml"), config).unwrap();
    std::fs::write(folder.join("alerts.yml"), include_str!("../../grafana/alerts.yml")).unwrap();
    let flags =
        ["--config.file=prometheus.yml", "--storage.tsdb.path=data", &format!("--web.listen-address={address}")];
    let prometheus = Process::start(Command::new("prometheus").current_dir(folder).args(flags));
    prometheus.says("ready to receive web requests");
    let ask = |path: &str| {
        let (status, body) = get(&address.to_string(), &format!("/api/v1/{path}"));
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str::<Value>(&body).unwrap()["data"].take()
    };

    let each = |items: &Value| items.as_array().cloned().unwrap_or_default();
    let panels = each(&serde_json::from_str::<Value>(DASHBOARD).unwrap()["panels"]);
    let targets = panels.iter().flat_map(|panel| each(&panel["targets"]));
    let mut queries = Vec::from_iter(targets.map(|it| it["expr"].as_str().unwrap().replace("$__rate_interval", "1m")));
    // A server that is well sets off no alert, so each is asked without its threshold.
    let rules = each(&ask("rules")["groups"][0]["rules"]);
    queries.extend(rules.iter().map(|rule| rule["query"].as_str().unwrap().rsplitn(3, ' ').nth(2).unwrap().to_owned()));
    assert!(rules.len() > 5 && queries.len() > 40);

    let mut numbers = 0..;
    for query in queries {
        eventually(&query, || {
            let series = ask(&format!("query?query={}", String::from_iter(byte_serialize(query.as_bytes()))));
            let has_data = each(&series["result"]).iter().any(|series| series["value"][1] != "NaN");
            if !has_data {
                agent.read_full(&site.url(&format!("/?{}", numbers.next().unwrap()))).has("42");
                std::thread::sleep(Duration::from_millis(200));
            }
            has_data
        });
    }

    let metrics = fleet.metrics();
    Run::fed(&mut promtool(&["check", "metrics"]), &metrics).output();
    ["gleaner_worker_memory_bytes", "gleaner_worker_processes", "process_cpu_seconds_total"]
        .into_iter()
        .for_each(|name| assert!(fleet.metric(name, &[]) > 0.0, "{name}"));
    assert!(!metrics.contains("127.0.0.1"));
}
