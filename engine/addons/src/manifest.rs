//! The parts of `manifest.json` that have an effect here, in both of its versions.
//! <https://developer.chrome.com/docs/extensions/reference/manifest>

use gleaner_policy::match_pattern::{MatchPattern, wildcard};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

/// An extension's manifest.
#[derive(Debug, Deserialize)]
#[expect(missing_docs)]
pub struct Manifest {
    pub manifest_version: u8,
    pub name: String,
    pub version: String,
    pub key: Option<String>,
    pub default_locale: Option<String>,
    #[serde(default)]
    pub background: Background,
    #[serde(default)]
    pub content_scripts: Vec<ContentScript>,
    #[serde(default)]
    declarative_net_request: Declarative,
    /// In version 2, hosts are among them.
    #[serde(default)]
    permissions: Vec<Value>,
    #[serde(default)]
    host_permissions: Vec<Value>,
    #[serde(default)]
    web_accessible_resources: Vec<Accessible>,
}

/// An extension's own code. At most one of its three forms counts, in this order.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
#[expect(missing_docs)]
pub struct Background {
    pub service_worker: Option<String>,
    pub page: Option<String>,
    pub scripts: Vec<String>,
    r#type: Option<String>,
}

/// Scripts and sheets for the pages that match. `scripting` names the fields in camel case.
#[derive(Clone, Debug, Deserialize)]
#[expect(missing_docs)]
pub struct ContentScript {
    matches: Vec<MatchPattern>,
    #[serde(default, alias = "excludeMatches")]
    exclude_matches: Vec<MatchPattern>,
    #[serde(default, alias = "includeGlobs")]
    include_globs: Vec<String>,
    #[serde(default, alias = "excludeGlobs")]
    exclude_globs: Vec<String>,
    #[serde(default)]
    pub js: Vec<String>,
    #[serde(default)]
    pub css: Vec<String>,
    #[serde(default, alias = "runAt")]
    pub run_at: RunAt,
    #[serde(default, alias = "allFrames")]
    pub all_frames: bool,
    #[serde(default)]
    match_about_blank: bool,
    #[serde(default, alias = "matchOriginAsFallback")]
    match_origin_as_fallback: bool,
    #[serde(default)]
    pub world: World,
}

/// When a content script runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum RunAt {
    DocumentStart,
    DocumentEnd,
    #[default]
    DocumentIdle,
}

/// Whether a content script has globals of its own, or the page's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(missing_docs)]
pub enum World {
    #[default]
    Isolated,
    Main,
}

/// A file of static rules.
#[derive(Debug, Deserialize)]
#[expect(missing_docs)]
pub struct Ruleset {
    pub id: String,
    pub enabled: bool,
    pub path: String,
}

#[derive(Debug, Default, Deserialize)]
struct Declarative {
    #[serde(default)]
    rule_resources: Vec<Ruleset>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "web_accessible_resources holds neither a path nor resources with matches")]
enum Accessible {
    ToAll(String),
    ToSome {
        resources: Vec<String>,
        #[serde(default)]
        matches: Vec<MatchPattern>,
    },
}

impl Manifest {
    /// Its static rules.
    pub fn rulesets(&self) -> &[Ruleset] {
        &self.declarative_net_request.rule_resources
    }

    /// Whether it asks for this permission.
    pub fn asks_for(&self, permission: &str) -> bool {
        self.permissions.iter().any(|own| own == permission)
    }

    /// The hosts that it may read and change: those that it asks for, and those that its content scripts run on.
    pub fn hosts(&self) -> Vec<MatchPattern> {
        let asked = self.permissions.iter().chain(&self.host_permissions).filter_map(|it| it.as_str()?.parse().ok());
        asked.chain(self.content_scripts.iter().flat_map(|script| script.matches.clone())).collect()
    }

    /// Whether `page` may load the file at `path`.
    pub fn shows(&self, path: &str, page: &Url) -> bool {
        let names = |pattern: &String| wildcard(pattern.trim_start_matches('/'), path.trim_start_matches('/'), false);
        self.web_accessible_resources.iter().any(|entry| match entry {
            Accessible::ToAll(pattern) => names(pattern),
            Accessible::ToSome { resources, matches } => {
                resources.iter().any(names) && matches.iter().any(|pattern| pattern.matches_origin(page))
            }
        })
    }

    /// The files that it cannot do without.
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        let injected = self.content_scripts.iter().flat_map(ContentScript::files);
        self.background.files().iter().chain(injected).chain(self.rulesets().iter().map(|ruleset| &ruleset.path))
    }
}

impl Background {
    /// What it starts from. With none, the extension has no code of its own.
    pub fn files(&self) -> &[String] {
        self.service_worker.as_ref().or(self.page.as_ref()).map_or(&self.scripts, std::slice::from_ref)
    }

    /// Whether its scripts are modules.
    pub fn is_module(&self) -> bool {
        self.r#type.as_deref() == Some("module")
    }
}

impl ContentScript {
    /// Its scripts and its sheets.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.js.iter().chain(&self.css)
    }

    /// Whether it is for the document at `url`. `framer` is the page around it, if it is in a frame.
    pub fn is_for(&self, url: &Url, framer: Option<&Url>) -> bool {
        let inherits = match url.scheme() {
            "about" => self.match_about_blank || self.match_origin_as_fallback,
            "blob" | "data" => self.match_origin_as_fallback,
            _ => false,
        };
        let url = framer.filter(|_| inherits).unwrap_or(url);
        let has_glob = |globs: &[String]| globs.iter().any(|glob| wildcard(glob, url.as_str(), true));
        (framer.is_none() || self.all_frames)
            && self.matches.iter().any(|pattern| pattern.matches(url))
            && !self.exclude_matches.iter().any(|pattern| pattern.matches(url))
            && (self.include_globs.is_empty() || has_glob(&self.include_globs))
            && !has_glob(&self.exclude_globs)
    }
}
