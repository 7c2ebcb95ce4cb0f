//! `{{NAME}}`, by which an agent signs in with a password that it never sees.

use gleaner_actors::{Code, Error, Navigation, Session};
use url::Url;

use crate::secrets::Secrets;
use crate::server::Server;
use crate::settings::SecretEnv;

const UNLISTED: &str =
    "A value looks like {{NAME}} but names no variable of --secret-env, so it was used as it stands.";

/// The variable that `value` stands for on the page at `url`, if it is a placeholder. The session masks it from now on.
pub fn fill_in(value: &str, url: &Url, session: &mut Session, server: &Server) -> Result<Option<String>, Error> {
    let is_name =
        |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let Some(name) = value.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(is_name) else {
        return Ok(None);
    };
    let listed = || server.settings.secret_env.iter().filter(|entry| entry.name == name);
    let Some(entry) = listed().find(|entry| entry.belongs_to(url)) else {
        if listed().any(|entry| !entry.has_origin()) {
            let fix = format!("ask the operator to list it as --secret-env {name}=ORIGIN");
            return Err(Error::new(Code::NotConfigured, format!("{name} is listed without an origin"), fix));
        } else if listed().next().is_some() {
            return Err(wrong_origin());
        } else if !session.notes.contains(&UNLISTED) {
            session.notes.push(UNLISTED);
        }
        return Ok(None);
    };
    let secret = entry.required_value()?;
    let mut secrets = Secrets::default();
    secrets.add(&secret);
    session.conceal(secrets.spellings());
    Ok(Some(secret))
}

/// Whether the variable `name` is listed for the origin of `url`.
pub fn is_for(name: &str, url: &Url, server: &Server) -> bool {
    server.settings.secret_env.iter().any(|entry| entry.name == name && entry.belongs_to(url))
}

/// Whether `navigation` holds a variable that the session has entered. It fails if that may not go there.
pub fn guard(navigation: &Navigation, session: &Session, server: &Server) -> Result<bool, Error> {
    let body = navigation.post.as_ref().map(|(_, body)| String::from_utf8_lossy(body)).unwrap_or_default();
    let is_held = |value: &String| {
        let mut secrets = Secrets::default();
        secrets.add(value);
        let is_entered = secrets.spellings().iter().all(|spelling| session.secrets().contains(spelling));
        is_entered && [&body, navigation.url.as_str()].iter().any(|text| !secrets.find(text).is_empty())
    };
    let listed = || server.settings.secret_env.iter().filter(|entry| entry.has_origin());
    let held: Vec<_> = listed().filter_map(SecretEnv::value).filter(is_held).collect();
    let may_go =
        |value| listed().any(|entry| entry.belongs_to(&navigation.url) && entry.value().as_ref() == Some(value));
    if held.iter().all(may_go) { Ok(!held.is_empty()) } else { Err(wrong_origin()) }
}

/// A secret was about to go where it does not belong.
pub fn wrong_origin() -> Error {
    let fix = "use it only where both the page and the form's action have the origin that --secret-env gives for it";
    Error::new(Code::Blocked, "the variable may not be sent to this origin", fix)
}
