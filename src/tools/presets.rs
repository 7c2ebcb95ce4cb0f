//! Which tools `--tools` and `--disable-tools` leave on offer.

use super::{ALL, Entry, Need, nearest};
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
            Preset::BrowserAll => matches!(tool.preset, Preset::Browser | Preset::BrowserAll),
            Preset::Core | Preset::Browser | Preset::Sites => tool.preset == self,
        }
    }
}

/// The tools that `--tools` names and `--disable-tools` does not, without those that cannot work.
pub fn select(settings: &Settings, can_search: bool) -> Vec<&'static Entry> {
    let (enabled, disabled) = (named(&settings.tools), named(&settings.disable_tools));
    let is_offered = |tool: &&Entry| enabled.contains(&tool.name) && !disabled.contains(&tool.name);
    let can_work = |tool: &&Entry| match tool.needs {
        Some(Need::Scripts) => settings.runs_scripts(),
        Some(Need::SearchProvider) => can_search,
        None => true,
    };
    let offered: Vec<_> = ALL.iter().filter(is_offered).filter(can_work).collect();
    if offered.is_empty() {
        tracing::warn!("--tools and --disable-tools leave no tool on offer");
    }
    offered
}

fn named(names: &[String]) -> Vec<&'static str> {
    let mut tools = Vec::new();
    for name in names.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()) {
        if let Some((_, preset)) = PRESETS.iter().find(|(known, _)| *known == name) {
            tools.extend(ALL.iter().filter(|tool| preset.has(tool)).map(|tool| tool.name));
        } else if let Some(tool) = ALL.iter().find(|tool| tool.name == name) {
            tools.push(tool.name);
        } else {
            let known = ALL.iter().map(|tool| tool.name).chain(PRESETS.map(|(name, _)| name));
            let hint = nearest(&name, known).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
            tracing::warn!("there is no tool or preset {name:?}{hint}");
        }
    }
    tools
}
