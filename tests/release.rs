//! What a release is made of agrees with Cargo.toml and with itself.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Run, json};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_manifests_have_the_crates_version_and_description() {
    let (server, plugin) =
        (parse(include_str!("../server.json")), parse(include_str!("../.claude-plugin/plugin.json")));
    for manifest in [&server, &plugin] {
        assert_eq!(manifest["version"], VERSION);
        assert_eq!(manifest["description"], env!("CARGO_PKG_DESCRIPTION"));
    }
    assert!(env!("CARGO_PKG_DESCRIPTION").len() <= 100, "the MCP registry takes no more");
    assert_eq!(plugin["license"], env!("CARGO_PKG_LICENSE"));
    assert_eq!(plugin["mcpServers"], json!({"gleaner": {"command": "gleaner"}}));
}

#[test]
fn every_build_uses_the_oldest_rust_that_is_supported() {
    let rust = env!("CARGO_PKG_RUST_VERSION");
    assert!(include_str!("../Dockerfile").contains(&format!("FROM rust:{rust}-")));
    assert!(include_str!("../docs/install.md").contains(&format!("Rust {rust} or later")));
    for workflow in [include_str!("../.github/workflows/ci.yml"), include_str!("../.github/workflows/release.yml")] {
        assert!(workflow.contains(&format!("RUSTUP_TOOLCHAIN: {rust}.")));
    }
}

#[test]
fn the_crates_that_ship_can_be_published_and_no_other() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata = parse(Run::of(&mut cargo).output());
    let packages = metadata["packages"].as_array().unwrap();
    let dependencies = packages.iter().flat_map(|package| package["dependencies"].as_array().unwrap());
    let own = Vec::from_iter(dependencies.filter(|dependency| dependency["path"].is_string()));
    own.iter().for_each(|dependency| assert_eq!(dependency["req"], format!("={VERSION}"), "{dependency}"));
    for package in packages {
        let name = package["name"].as_str().unwrap();
        let ships = name == "gleaner" || own.iter().any(|dependency| dependency["name"] == name);
        assert_eq!(package["publish"].is_null(), ships, "{name}");
        let mut excluded = include_str!("../scripts/try-installs").split("--exclude ").skip(1);
        assert_eq!(excluded.any(|rest| rest.split([' ', ')']).next() == Some(name)), !ships, "{name}");
        if ships {
            assert!(package["description"].is_string() && package["license"].is_string(), "{name}");
            let manifest = Path::new(package["manifest_path"].as_str().unwrap());
            for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
                assert!(manifest.with_file_name(licence).is_file(), "{name} needs a link to {licence}");
            }
        }
    }
}

#[test]
fn the_manual_sets_up_every_client_that_the_binary_does() {
    let lines = include_str!("../src/cli/how_to_add.txt").lines().filter_map(|line| line.strip_prefix("  "));
    for client in lines.map(|line| line.split("  ").next().unwrap()) {
        assert!(include_str!("../docs/install.md").contains(&format!("| {client} |")), "{client}");
    }
}
