//! Which search providers are asked, and where.

use std::str::FromStr;

use gleaner_actors::{Credentials, Error, SearchService};
use gleaner_distill::search::Provider;
use gleaner_policy::input::parse_url;
use url::Url;

use super::{Settings, named};

const KEY_VARIABLES: [&str; 2] = ["GLEANER_SEARCH_API_KEY", "UNBLINK_SEARCH_API_KEY"];

/// One name of `--search-provider`.
#[derive(Clone, Debug)]
pub struct Providers(Vec<Provider>);

impl FromStr for Providers {
    type Err = String;

    fn from_str(name: &str) -> Result<Providers, String> {
        let is_keyless = |provider: &Provider| !matches!(provider, Provider::Searxng | Provider::Brave);
        match name.trim().to_ascii_lowercase().as_str() {
            "" => Ok(Providers(Vec::new())),
            "web" => Ok(Providers(Provider::ALL.into_iter().filter(is_keyless).collect())),
            name => name.parse().map(|one| Providers(vec![one])).map_err(|known| format!("{known}, and web")),
        }
    }
}

/// One `--search-endpoint`.
#[derive(Clone, Debug)]
pub struct Endpoint(Option<Provider>, Url);

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Endpoint, String> {
        let (name, url) = named(text).map_or((None, text.to_owned()), |(name, url)| (Some(name), url));
        Ok(Endpoint(name.map(|name| name.parse()).transpose()?, parse_url(&url).map_err(|why| why.to_string())?))
    }
}

impl Settings {
    /// The providers that can be asked, in the order in which they were named.
    pub fn search_services(&self) -> Result<Vec<SearchService>, Error> {
        let (named, mut services) = (self.search_provider.iter().flat_map(|names| &names.0), Vec::new());
        // An endpoint without a name is the first provider's, unless there is one that cannot do without.
        let unnamed = named.clone().find(|provider| provider.home().is_none()).or(named.clone().next());
        for &provider in named {
            let moved = self.search_endpoint.iter().rfind(|it| it.0.as_ref().or(unnamed) == Some(&provider));
            let endpoint = moved.map(|it| it.1.clone()).or(provider.home()).ok_or_else(|| {
                Error::bad_input("searxng has no address", "give your instance's with --search-endpoint searxng=URL")
            })?;
            if services.iter().all(|known: &SearchService| known.provider != provider)
                && let Some(credentials) = credentials(provider)?
            {
                services.push(SearchService { provider, endpoint, is_moved: moved.is_some(), credentials });
            }
        }
        Ok(services)
    }
}

/// `None` if it needs a key and has none.
fn credentials(provider: Provider) -> Result<Option<Credentials>, Error> {
    let mut credentials = Credentials::default();
    if provider == Provider::Brave {
        let Some(key) = KEY_VARIABLES.iter().find_map(|name| std::env::var(name).ok().filter(|key| !key.is_empty()))
        else {
            tracing::warn!("brave is not asked, as {} is not set", KEY_VARIABLES[0]);
            return Ok(None);
        };
        credentials.set_header("X-Subscription-Token", key.trim())?;
    }
    Ok(Some(credentials))
}
