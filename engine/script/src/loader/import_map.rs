//! What a module specifier means. <https://html.spec.whatwg.org/#import-maps>

use std::collections::BTreeMap;

use serde::Deserialize;
use url::Url;

/// In reverse order, a longer key comes before its prefixes. `None` forbids the specifier.
type Specifiers = BTreeMap<String, Option<Url>>;

/// All of a document's import maps, merged.
#[derive(Default)]
pub(super) struct ImportMap {
    imports: Specifiers,
    scopes: BTreeMap<String, Specifiers>,
    integrity: BTreeMap<Url, String>,
}

#[derive(Deserialize)]
struct Source {
    #[serde(default)]
    imports: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    scopes: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
    #[serde(default)]
    integrity: BTreeMap<String, serde_json::Value>,
}

impl ImportMap {
    /// Rules that are already there win.
    pub fn add(&mut self, json: &str, base: &Url) -> serde_json::Result<()> {
        let merge = |into: &mut Specifiers, rules: BTreeMap<String, serde_json::Value>| {
            for (key, address) in rules {
                let address = address.as_str().and_then(|address| url_like(address, base));
                let address = address.filter(|address| !key.ends_with('/') || address.as_str().ends_with('/'));
                into.entry(url_like(&key, base).map_or(key, String::from)).or_insert(address);
            }
        };
        let Source { imports, scopes, integrity } = serde_json::from_str(json)?;
        merge(&mut self.imports, imports);
        for (scope, rules) in scopes {
            if let Ok(scope) = base.join(&scope) {
                merge(self.scopes.entry(scope.into()).or_default(), rules);
            }
        }
        for (address, hashes) in integrity {
            if let Some((url, hashes)) = url_like(&address, base).zip(hashes.as_str()) {
                self.integrity.entry(url).or_insert_with(|| hashes.to_owned());
            }
        }
        Ok(())
    }

    /// The hashes that a module must have one of, if any.
    pub fn integrity(&self, url: &Url) -> String {
        self.integrity.get(url).cloned().unwrap_or_default()
    }

    pub fn resolve(&self, specifier: &str, referrer: &Url) -> Option<Url> {
        let url = url_like(specifier, referrer);
        let specifier = url.as_ref().map_or(specifier, Url::as_str);
        let scopes =
            self.scopes.iter().rev().filter(|(scope, _)| covers(scope, referrer.as_str())).map(|(_, rules)| rules);
        let mut rules = scopes.chain([&self.imports]).flat_map(|rules| rules.iter().rev());
        match rules.find(|(key, _)| covers(key, specifier)) {
            Some((key, address)) if key == specifier => address.clone(),
            Some((key, address)) => {
                let folder = address.as_ref()?;
                folder.join(&specifier[key.len()..]).ok().filter(|url| url.as_str().starts_with(folder.as_str()))
            }
            None => url,
        }
    }
}

fn covers(key: &str, text: &str) -> bool {
    key == text || key.ends_with('/') && text.starts_with(key)
}

fn url_like(specifier: &str, base: &Url) -> Option<Url> {
    let is_relative = ["/", "./", "../"].iter().any(|start| specifier.starts_with(start));
    if is_relative { base.join(specifier).ok() } else { Url::parse(specifier).ok() }
}
