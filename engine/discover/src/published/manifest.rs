//! `/.well-known/unbrowse.json`, in which a site points at its interfaces.

use serde_json::Value;
use url::Url;

use super::is_own;
use crate::json::items;

const MOST_POINTERS: usize = 4;
const MOST_EXCLUSIONS: usize = 200;

/// A site's manifest. Pointers to other sites are left out.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs)]
pub struct Manifest {
    pub openapi: Vec<Url>,
    pub graphql: Vec<Url>,
    pub mcp: Vec<Url>,
    pub sitemaps: Vec<Url>,
    /// The prefixes of the paths that are to be no tools or routes.
    pub exclude: Vec<String>,
    /// The pointers that were left out.
    pub foreign: Vec<Url>,
}

impl Manifest {
    /// Where it is.
    pub const PATH: &str = "/.well-known/unbrowse.json";

    /// `None` unless it has version 1.
    pub fn parse(json: &Value, site: &Url) -> Option<Manifest> {
        let listed = |key: &str| {
            let own = if json[key].is_array() { items(&json[key]) } else { std::slice::from_ref(&json[key]) };
            own.iter().filter_map(|it| it.as_str().or(it["url"].as_str())).filter(|it| (1..2000).contains(&it.len()))
        };
        let (root, mut foreign) = (site.join("/").ok()?, Vec::new());
        let [openapi, graphql, mcp, sitemaps] = ["openapi", "graphql", "mcp", "sitemaps"].map(|key| {
            let urls = listed(key).take(MOST_POINTERS).filter_map(|text| root.join(text).ok());
            let (own, others): (Vec<_>, Vec<_>) = urls.partition(|url| is_own(site, url));
            foreign.extend(others);
            own
        });
        let prefix = |text: &str| Some(root.join(text.trim_end_matches('*')).ok()?.path().to_owned());
        let exclude = listed("exclude").take(MOST_EXCLUSIONS).filter_map(prefix).collect();
        (json["version"] == 1).then_some(Manifest { openapi, graphql, mcp, sitemaps, exclude, foreign })
    }
}
