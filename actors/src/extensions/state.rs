//! What a background sets up for the server to apply: request rules and registered content scripts. It hands over each
//! as a whole, and that is checked, put in force and stored.

use std::collections::HashSet;
use std::sync::Arc;

use gleaner_addons::rules::{Rule, RuleSet};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::api::later;
use super::background::Run;
use super::extension::{Script, read_ruleset};
use super::storage::{LARGEST_QUOTA, Shelf};
use super::{Answer, Extension, Extensions};

/// As in Chrome, for dynamic rules and for session rules.
const MOST_RULES: usize = 30_000;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    DynamicRules,
    SessionRules,
    /// The ids of the static ones that are enabled.
    Rulesets,
    Scripts,
    /// Only stored.
    Alarms,
}

#[derive(Serialize, Deserialize)]
struct Installed {
    version: String,
    fingerprint: String,
}

impl Part {
    fn key(self) -> &'static str {
        match self {
            Part::DynamicRules => "_dynamic",
            Part::SessionRules => "_session",
            Part::Rulesets => "rulesets",
            Part::Scripts => "scripts",
            Part::Alarms => "alarms",
        }
    }

    fn shelf(self, extensions: &Extensions, extension: &Extension) -> Shelf {
        Shelf::new(extensions, extension, "state", self != Part::SessionRules)
    }
}

pub fn get(run: &Run, (part,): (Part,)) -> Result<Answer, String> {
    let shelf = part.shelf(&run.extensions, &run.extension);
    later(run.extension.in_turn(async move { read(&shelf, part.key()).await }))
}

pub fn set(run: &Run, (part, value): (Part, Box<RawValue>)) -> Result<Answer, String> {
    let (shelf, extension) = (part.shelf(&run.extensions, &run.extension), run.extension.clone());
    later(run.extension.in_turn(async move {
        apply(extension, part, value.clone()).await?;
        write(&shelf, part.key(), Some(value.get().to_owned())).await
    }))
}

/// Puts what an earlier run has stored in force. An update starts from its manifest again, but for its dynamic rules.
pub async fn restore(extensions: &Extensions, extension: &Arc<Extension>) {
    let shelf = Part::Scripts.shelf(extensions, extension);
    let restoring = async {
        if installed(&shelf).await?.is_some_and(|it| it.fingerprint != extension.package.fingerprint()) {
            for part in [Part::Rulesets, Part::Scripts, Part::Alarms] {
                write(&shelf, part.key(), None).await?;
            }
        }
        for part in [Part::DynamicRules, Part::Rulesets, Part::Scripts] {
            let Some(mut value) = read(&shelf, part.key()).await? else { continue };
            if part == Part::Scripts {
                let mut scripts: Vec<Value> = parse(&value)?;
                scripts.retain(|script| script["persistAcrossSessions"] != false);
                value = serde_json::value::to_raw_value(&scripts).map_err(|error| error.to_string())?;
                write(&shelf, part.key(), Some(value.get().to_owned())).await?;
            }
            apply(extension.clone(), part, value).await?;
        }
        Ok::<_, String>(())
    };
    if let Err(error) = restoring.await {
        tracing::warn!(
            extension = extension.package.manifest.name,
            error,
            "an extension's stored state cannot be used"
        );
    }
}

/// The details for `runtime.onInstalled`, or null if this very code has started before.
pub fn installation(run: &Run) -> Result<Answer, String> {
    let (shelf, package) = (Part::Scripts.shelf(&run.extensions, &run.extension), &run.extension.package);
    let now = Installed { version: package.manifest.version.clone(), fingerprint: package.fingerprint() };
    later(run.extension.in_turn(async move {
        let before = installed(&shelf).await.unwrap_or_default();
        let _ = write(&shelf, "installed", Some(json!(now).to_string())).await;
        Ok(match before {
            None => json!({ "reason": "install" }),
            Some(before) if before.fingerprint == now.fingerprint => Value::Null,
            Some(before) => json!({ "reason": "update", "previousVersion": before.version }),
        })
    }))
}

async fn installed(shelf: &Shelf) -> Result<Option<Installed>, String> {
    read(shelf, "installed").await?.map(|value| parse(&value)).transpose()
}

async fn read(shelf: &Shelf, key: &str) -> Result<Option<Box<RawValue>>, String> {
    Ok(shelf.get(Some(vec![key.to_owned()])).await?.remove(key))
}

async fn write(shelf: &Shelf, key: &str, value: Option<String>) -> Result<(), String> {
    shelf.change(Some(vec![(key.to_owned(), value)]), LARGEST_QUOTA).await.map(drop)
}

fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Result<T, String> {
    serde_json::from_str(value.get()).map_err(|error| error.to_string())
}

async fn apply(extension: Arc<Extension>, part: Part, value: Box<RawValue>) -> Result<(), String> {
    let apply = move || match part {
        Part::DynamicRules | Part::SessionRules => set_rules(&extension, part.key(), parse(&value)?),
        Part::Rulesets => enable(&extension, parse(&value)?),
        Part::Alarms => Ok(()),
        Part::Scripts => {
            let read =
                |entry| Script::read(extension.index, &extension.package, entry).map_err(|error| error.to_string());
            *extension.registered.write() = parse::<Vec<_>>(&value)?.into_iter().map(read).collect::<Result<_, _>>()?;
            Ok(())
        }
    };
    tokio::task::spawn_blocking(apply).await.map_err(|error| error.to_string())?
}

fn set_rules(extension: &Extension, id: &str, texts: Vec<&RawValue>) -> Result<(), String> {
    if texts.len() > MOST_RULES {
        return Err(format!("There may be at most {MOST_RULES} rules."));
    }
    let (rules, mut ids) =
        (texts.iter().map(|it| Rule::parse(it.get(), true)).collect::<Result<Vec<_>, _>>()?, HashSet::new());
    if let Some(rule) = rules.iter().find(|rule| !ids.insert(rule.id())) {
        return Err(format!("Rule with id {} does not have a unique ID.", rule.id()));
    }
    let (set, mut sets) = (Arc::new(RuleSet::new(id, rules)), extension.rules.write());
    *sets = sets.iter().filter(|it| it.id != id).cloned().chain([set]).collect();
    Ok(())
}

fn enable(extension: &Extension, ids: Vec<String>) -> Result<(), String> {
    let (package, before) = (&extension.package, extension.rules.read().clone());
    let set = |id: &String| {
        let ruleset =
            package.manifest.rulesets().iter().find(|it| it.id == *id).ok_or(format!("Invalid ruleset id: {id}."))?;
        let known = before.iter().find(|set| set.id == *id).cloned();
        known.map_or_else(|| read_ruleset(package, ruleset).map_err(|error| error.to_string()), Ok)
    };
    let own = before.iter().filter(|set| set.id.starts_with('_')).cloned().map(Ok);
    *extension.rules.write() = ids.iter().map(set).chain(own).collect::<Result<_, _>>()?;
    Ok(())
}
