//! The `headers` and `auth` arguments.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use gleaner_actors::{Code, Credentials, Error};
use gleaner_policy::input::userinfo;
use gleaner_policy::mask::is_secret_name;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::secrets::Secrets;
use crate::settings::SecretEnv;

/// A shorter value that the caller spelt out is not masked: the caller knows it, and it may well be an ordinary word.
const SHORTEST_MASKED: usize = 6;

#[derive(Deserialize, JsonSchema)]
pub struct Auth {
    #[serde(rename = "type")]
    scheme: Scheme,
    #[schemars(length(min = 1))]
    token: Option<String>,
    #[schemars(length(min = 1))]
    token_env: Option<String>,
    #[schemars(length(min = 1))]
    username: Option<String>,
    #[schemars(length(min = 1))]
    password: Option<String>,
    #[schemars(length(min = 1))]
    password_env: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Bearer,
    Basic,
}

/// Who a call says it is.
#[derive(Default)]
pub struct Identity {
    /// What to send.
    pub credentials: Credentials,
    /// What to keep out of the reply, should the site repeat it.
    pub secrets: Secrets,
    /// The same for two calls only if they send the same credentials.
    pub digest: [u8; 32],
}

impl Identity {
    /// The identity for a call to `url`. `listed` are the variables that `auth` may name.
    pub fn new(
        url: &Url,
        headers: BTreeMap<String, String>,
        auth: Option<Auth>,
        listed: &[SecretEnv],
    ) -> Result<Identity, Error> {
        let mut identity = Identity::default();
        if let Some((username, password)) = userinfo(url) {
            identity.conceal_basic(&username, &password);
        }
        for (name, value) in &headers {
            identity.add_header(name, value)?;
        }
        if let Some(auth) = auth {
            identity.add_auth(auth, url, listed)?;
        }
        Ok(identity)
    }

    fn add_header(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.credentials.set_header(name, value)?;
        self.record([&name.to_lowercase(), value]);
        if name.trim().eq_ignore_ascii_case("cookie") {
            value.split(';').filter_map(|pair| pair.split_once('=')).for_each(|(_, value)| self.conceal(value));
        } else if is_secret_name(name) {
            // A scheme such as "Bearer" is no part of the secret.
            self.conceal(value.trim().split_once(' ').map_or(value, |(_, secret)| secret));
        }
        Ok(())
    }

    fn add_auth(&mut self, auth: Auth, url: &Url, listed: &[SecretEnv]) -> Result<(), Error> {
        let mut secret = |given: Option<String>, variable: Option<String>| match (given, variable) {
            (Some(_), Some(_)) => Err(Error::bad_input("auth has both a secret and its _env", "pass one of the two")),
            (None, Some(name)) => from_variable(&name, url, listed).inspect(|value| self.secrets.add(value)).map(Some),
            (given, None) => Ok(given),
        };
        match auth {
            Auth { scheme: Scheme::Bearer, token, token_env, username: None, password: None, password_env: None } => {
                let missing = || Error::bad_input("bearer auth has no token", "pass auth.token or auth.token_env");
                let token = secret(token, token_env)?.ok_or_else(missing)?;
                self.credentials.set_bearer(&token)?;
                self.record(["bearer", &token]);
                self.conceal(&token);
            }
            Auth { scheme: Scheme::Basic, token: None, token_env: None, username, password, password_env } => {
                // Some APIs take a key as the user name or as the password, and leave the other empty.
                let (username, password) = (username.unwrap_or_default(), secret(password, password_env)?);
                if username.contains(':') || (username.is_empty() && password.is_none()) {
                    let cause = "basic auth needs a username, with no colon in it";
                    return Err(Error::bad_input(cause, "pass auth.username, and auth.password or auth.password_env"));
                }
                let password = password.unwrap_or_default();
                self.credentials.set_basic(&username, &password);
                self.record(["basic", &username, &password]);
                self.conceal_basic(&username, &password);
            }
            _ => {
                let fix = "pass token or token_env with bearer, and username and password or password_env with basic";
                return Err(Error::bad_input("auth has a member that its type does not use", fix));
            }
        }
        Ok(())
    }

    fn record<const N: usize>(&mut self, parts: [&str; N]) {
        self.digest = blake3::keyed_hash(&self.digest, format!("{parts:?}").as_bytes()).into();
    }

    fn conceal_basic(&mut self, username: &str, password: &str) {
        self.conceal(if password.is_empty() { username } else { password });
        self.conceal(&BASE64_STANDARD_NO_PAD.encode(format!("{username}:{password}")));
    }

    fn conceal(&mut self, secret: &str) {
        if secret.trim().len() >= SHORTEST_MASKED {
            self.secrets.add(secret.trim());
        }
    }
}

/// Without the operator's list, a page could talk an agent into sending any variable anywhere.
fn from_variable(name: &str, url: &Url, listed: &[SecretEnv]) -> Result<String, Error> {
    let mut entries = listed.iter().filter(|entry| entry.name == name).peekable();
    // A name that is not listed is not repeated: it may be the secret itself, passed in the wrong member.
    if entries.peek().is_none() {
        let fix = "ask the operator to start gleaner with --secret-env NAME=ORIGIN";
        return Err(Error::new(Code::NotConfigured, "the variable that auth names is not listed", fix));
    }
    let Some(entry) = entries.find(|entry| entry.allows(url)) else {
        let cause = format!("{name} may not be sent to this origin");
        return Err(Error::new(Code::Blocked, cause, "use it only on the origin that --secret-env gives for it"));
    };
    entry.required_value()
}
