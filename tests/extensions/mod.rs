//! WebExtensions.

mod backgrounds;
mod content;
mod packages;
mod real;
mod requests;

use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Gleaner, Site, json, page};

/// Where Debian's packages put them.
pub const UBLOCK: &str = "/usr/share/chromium/extensions/ublock-origin";
const BADGER: &str = "/usr/share/webext/privacy-badger";

/// An unpacked extension, with a state folder of its own.
struct Extension(TempDir);

impl Extension {
    /// Of version 3 with access to all hosts, unless `fields` of the manifest say otherwise.
    fn new(fields: Value, files: &[(&str, &str)]) -> Extension {
        let mut manifest =
            json!({"manifest_version": 3, "name": "Tidy", "version": "1", "host_permissions": ["<all_urls>"]});
        fields.as_object().unwrap().iter().for_each(|(name, value)| manifest[name] = value.clone());
        let extension = Extension(TempDir::new().unwrap());
        extension.write("manifest.json", &manifest.to_string());
        files.iter().for_each(|(name, text)| extension.write(name, text));
        extension
    }

    /// With a service worker, and a content script for every page.
    fn of(background: &str, content: &str) -> Extension {
        let fields = json!({
            "background": {"service_worker": "background.js"},
            "content_scripts": [{"matches": ["<all_urls>"], "js": ["content.js"]}],
        });
        let content = format!("const say = (...all) => document.body.append(all.join(' '), ' ');\n{content}");
        Extension::new(fields, &[("background.js", background), ("content.js", &content)])
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("extension")
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn start(&self, flags: &[&str]) -> Gleaner {
        let [path, state] = [self.path(), self.0.path().join("state")].map(|path| path.display().to_string());
        Gleaner::start(
            &[&["--extension", &path, "--state-dir", &state, "--metrics-listen", "127.0.0.1:0"], flags].concat(),
        )
    }
}

fn plain_site() -> Site {
    Site::of(page("<p>Ferries run.</p>"))
}
