//! Which tools `--tools` and `--disable-tools` leave on offer.

use super::{Entry, Need, Tool, all, nearest, read};
use crate::settings::Settings;

/// A named set of tools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preset {
    Core,
    ReadOnly,
    Standard,
    Browser,
    BrowserAll,
    Sites,
    Full,
}

pub const PRESETS: [(&str, Preset); 7] = [
    ("core", Preset::Core),
    ("read-only", Preset::ReadOnly),
    ("standard", Preset::Standard),
    ("browser", Preset::Browser),
    ("browser-all", Preset::BrowserAll),
    ("sites", Preset::Sites),
    ("full", Preset::Full),
];

impl Preset {
    pub fn has(self, tool: &Entry) -> bool {
        match self {
            Preset::Full => true,
            Preset::Standard => matches!(tool.preset, Preset::Core | Preset::Standard),
            Preset::ReadOnly => Preset::Standard.has(tool) && tool.effect.is_read_only,
            Preset::Browser => tool.preset == self || tool.name == read::Read::NAME,
            Preset::BrowserAll => tool.preset == self || Preset::Browser.has(tool),
            Preset::Core | Preset::Sites => tool.preset == self,
        }
    }
}

/// The tools that `--tools` names and `--disable-tools` does not, without those that cannot work.
pub fn select(settings: &Settings, can_search: bool) -> Vec<&'static Entry> {
    let [enabled, disabled] =
        [&settings.tools, &settings.disable_tools].map(|names| named(names, &settings.browser.prefix));
    let is_offered = |tool: &&Entry| enabled.contains(&tool.name) && !disabled.contains(&tool.name);
    let can_work = |tool: &&Entry| match tool.needs {
        Some(Need::Scripts | Need::Chrome) => settings.runs_scripts(),
        Some(Need::SearchProvider) => can_search,
        None => true,
    };
    let offered: Vec<_> = all().filter(is_offered).filter(can_work).collect();
    if offered.is_empty() {
        tracing::warn!("--tools and --disable-tools leave no tool on offer");
    }
    offered
}

fn named(names: &[String], prefix: &str) -> Vec<&'static str> {
    let mut tools = Vec::new();
    for name in names.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()) {
        if let Some((_, preset)) = PRESETS.iter().find(|(known, _)| *known == name) {
            tools.extend(all().filter(|tool| preset.has(tool)).map(|tool| tool.name));
        } else if let Some(tool) = all()
            .find(|tool| tool.name == name)
            .or_else(|| all().find(|tool| tool.name_with(prefix).eq_ignore_ascii_case(&name)))
        {
            tools.push(tool.name);
        } else {
            let known = all().map(|tool| tool.name).chain(PRESETS.map(|(name, _)| name));
            let hint = nearest(&name, known).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
            tracing::warn!("there is no tool or preset {name:?}{hint}");
        }
    }
    tools
}
