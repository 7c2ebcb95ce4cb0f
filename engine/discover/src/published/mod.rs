//! What a site says of itself, as tools.

pub mod graphql;
mod manifest;
pub mod mcp;
pub mod openapi;
pub mod pages;
mod schema;

use gleaner_policy::site::{is_localhost, is_same_origin, is_same_site};
pub use manifest::Manifest;
use url::Url;

/// Whether a site may send us to `target`: its own origin, or a name of the same site on its port or the usual one. So no
/// description can aim a tool at another's host, or at another service of its own machine.
pub fn is_own(site: &Url, target: &Url) -> bool {
    let is_named = |url: &Url| url.domain().is_some_and(|name| !is_localhost(name));
    let is_sibling = is_named(site) && is_named(target) && is_same_site_by_name(site, target);
    let has_port = target.port().is_none() || target.port() == site.port();
    matches!(target.scheme(), "http" | "https")
        && target.username().is_empty()
        && (is_same_origin(site, target) || (is_sibling && has_port))
}

fn is_same_site_by_name(site: &Url, target: &Url) -> bool {
    let mut target = target.clone();
    target.set_scheme(site.scheme()).is_ok() && is_same_site(site, &target)
}

/// `path` on a subdomain of the site, if that has a name.
pub fn on_subdomain(site: &Url, label: &str, path: &str) -> Option<Url> {
    let name = site.domain().filter(|name| !is_localhost(name))?;
    let mut url = site.join(path).ok()?;
    url.set_host(Some(&format!("{label}.{}", name.strip_prefix("www.").unwrap_or(name)))).ok().map(|()| url)
}

/// Whether an address is that of an API's description, which then stands for the site.
pub fn is_description(url: &Url) -> bool {
    [".json", ".yaml", ".yml"].iter().any(|ending| url.path().to_lowercase().ends_with(ending))
}
