//! What a page was seen to ask for, and what its visitor had.

use bytes::Bytes;
use gleaner_policy::site::is_same_site;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::{Misfit, Values, json, words};

const TRACKING: &str = "track tracking analytics collect beacon telemetry metrics pixel ping rum sentry gtag gtm impression \
    impressions heartbeat vitals";
/// A shorter value is in too much else by chance.
const SHORTEST_SECRET: usize = 6;

pub type Pairs = Vec<(String, String)>;

/// A request by `fetch` or XHR, and its reply. Header names are in lower case.
#[derive(Clone, Debug)]
#[expect(missing_docs)]
pub struct Exchange {
    pub method: String,
    pub url: Url,
    pub request_headers: Pairs,
    pub request_body: Option<Bytes>,
    pub status: u16,
    pub response_headers: Pairs,
    pub response_body: Bytes,
}

impl Exchange {
    /// Whether it is the page's site's, and neither tracking nor excluded.
    pub(super) fn is_first_party(&self, page: &Url, exclude: &[String]) -> bool {
        let is_tracking = self
            .url
            .path()
            .split('/')
            .any(|segment| words::is_one_of(segment.split('.').next().unwrap_or(""), TRACKING));
        is_same_site(page, &self.url) && !is_excluded(self.url.path(), exclude) && !is_tracking
    }

    /// The reply as JSON. One short word counts as a string, since a token may come so.
    pub(super) fn reply(&self) -> Option<Value> {
        let text = str::from_utf8(&self.response_body).ok().filter(|_| (200..300).contains(&self.status))?.trim();
        let is_word = text.len() < 2000 && !text.contains(|it: char| it.is_whitespace() || it == '<');
        json::parse(text).ok().or_else(|| is_word.then(|| text.into()))
    }
}

/// Whether a path begins with one of a manifest's prefixes.
pub fn is_excluded(path: &str, exclude: &[String]) -> bool {
    exclude.iter().any(|prefix| path.starts_with(prefix))
}

pub fn header<'a>(headers: &'a Pairs, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
}

/// What a visitor has for one site. None of its values is ever stored.
#[derive(Clone, Debug, Default)]
pub struct Belongings {
    /// Its cookies.
    pub cookies: Pairs,
    /// Its local and its session storage.
    pub storage: Pairs,
    /// The headers that it adds to every request.
    pub credentials: Pairs,
    /// What has been typed for it.
    pub secrets: Vec<String>,
}

/// Where in the caller's own session a value is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Keepsake {
    Cookie(String),
    /// With a JSON pointer, unless it is the whole value.
    Storage(String, Option<String>),
}

impl Belongings {
    /// Whether the site could tell it from any other.
    pub fn is_someone(&self) -> bool {
        !(self.cookies.is_empty() && self.storage.is_empty() && self.credentials.is_empty())
    }

    /// Each value that a request could be given, with where it is.
    pub(super) fn keepsakes(&self) -> Vec<(Keepsake, String)> {
        let decoded = |value: &str| percent_decode_str(value).decode_utf8_lossy().into_owned();
        let mut all =
            Vec::from_iter(self.cookies.iter().map(|(name, value)| (Keepsake::Cookie(name.clone()), decoded(value))));
        for (key, value) in self.storage.iter().filter(|(_, value)| value.len() < 16 << 10).take(100) {
            let parsed = json::parse(value).unwrap_or_default();
            let inner = json::leaves(&parsed).into_iter().filter(|leaf| !leaf.path.contains('*')).take(100);
            all.extend(
                inner.filter_map(|it| {
                    Some((Keepsake::Storage(key.clone(), Some(it.pointer)), json::text_of(it.value)?))
                }),
            );
            all.push((Keepsake::Storage(key.clone(), None), value.clone()));
        }
        all
    }

    /// Gives the holes that are for keepsakes their values.
    pub(super) fn supply<'a>(
        &self,
        wanted: impl IntoIterator<Item = (&'a String, &'a Keepsake)>,
        values: &mut Values,
    ) -> Result<(), Misfit> {
        let mut wanted = wanted.into_iter().peekable();
        let own = if wanted.peek().is_some() { self.keepsakes() } else { Vec::new() };
        for (name, place) in wanted {
            let missing = || Misfit::new("the session lacks a cookie or a stored value that the site wants", name);
            values.insert(name.clone(), own.iter().find(|(it, _)| it == place).ok_or_else(missing)?.1.as_str().into());
        }
        Ok(())
    }

    /// The last check on all that is stored.
    pub(super) fn is_in(&self, record: &impl Serialize) -> bool {
        let text = serde_json::to_string(record).unwrap_or_default();
        let kept = self.keepsakes().into_iter().map(|(_, value)| value);
        let parts = self.credentials.iter().filter_map(|(_, value)| value.split(' ').next_back().map(str::to_owned));
        let mut all = kept
            .filter(|it| it.len() >= 2 * SHORTEST_SECRET || words::has_digit(it))
            .chain(parts)
            .chain(self.secrets.clone());
        all.any(|value| value.len() >= SHORTEST_SECRET && text.contains(&value))
    }
}

impl Keepsake {
    /// Some keys hold the user's id.
    pub fn has_plain_name(&self) -> bool {
        let (Keepsake::Cookie(name) | Keepsake::Storage(name, _)) = self;
        json::is_field_name(name) && !words::is_opaque(name)
    }
}
