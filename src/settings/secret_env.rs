//! The variables that the operator lets calls use as credentials.

use std::str::FromStr;

use gleaner_actors::{Code, Error};
use gleaner_policy::input::parse_url;
use url::{Origin, Url};

/// One `--secret-env NAME[=ORIGIN]`.
#[derive(Clone, Debug)]
pub struct SecretEnv {
    pub name: String,
    origin: Option<Origin>,
}

impl SecretEnv {
    /// Whether its value may be sent to `url`.
    pub fn allows(&self, url: &Url) -> bool {
        self.origin.as_ref().is_none_or(|origin| *origin == url.origin())
    }

    /// Whether it was listed with an origin.
    pub fn has_origin(&self) -> bool {
        self.origin.is_some()
    }

    /// Whether it was listed with the origin of `url`.
    pub fn belongs_to(&self, url: &Url) -> bool {
        self.has_origin() && self.allows(url)
    }

    /// Its value, for a call that cannot do without.
    pub fn required_value(&self) -> Result<String, Error> {
        let fix = "ask the operator to set it where gleaner starts, as --secret-env lists it";
        self.value().ok_or_else(|| Error::new(Code::NotConfigured, format!("{} is not set", self.name), fix))
    }

    /// Its value, if it is set.
    pub fn value(&self) -> Option<String> {
        // A value read from a file often ends in a line break.
        let value = std::env::var(&self.name).ok()?.trim_end_matches(['\r', '\n']).to_owned();
        Some(value).filter(|value| !value.is_empty())
    }
}

impl FromStr for SecretEnv {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<SecretEnv, Self::Err> {
        let (name, origin) = text.split_once('=').map_or((text, None), |(name, origin)| (name, Some(origin)));
        let name = name.trim();
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err("expected the name of a variable, such as API_TOKEN");
        }
        // A path would look like a limit, and be none.
        let is_origin = |url: &Url| url.path() == "/" && url.query().is_none() && !url.as_str().contains('*');
        let origin = origin.map(|origin| {
            let url = parse_url(origin).ok().filter(is_origin);
            url.map(|url| url.origin()).ok_or("expected an origin after =, such as https://api.example.com")
        });
        Ok(SecretEnv { name: name.to_owned(), origin: origin.transpose()? })
    }
}
