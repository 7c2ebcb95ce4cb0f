//! The `session` tool.

use std::collections::BTreeMap;

use gleaner_actors::{Call, Code, Direction, Error, Overview, Setup, Tab};
use gleaner_dom::Dom;
use gleaner_policy::input::userinfo;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::cookies::{self, Cookie};
use super::{enter, record, secrets_of, with_known_sessions};
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;
use crate::tools::auth::{Auth, Identity};
use crate::tools::page::Survey;
use crate::tools::target::{Found, loading, scripts, web_address};
use crate::tools::{Effect, Preset, Tool};

const MOST_TITLE_CHARS: usize = 200;
const MOST_URL_CHARS: usize = 2000;

/// Manages sessions. new loads nothing; its credentials go only to url's origin. save writes a profile.
#[derive(Deserialize, JsonSchema)]
pub struct Manage {
    action: Action,
    #[schemars(length(min = 1))]
    session: Option<String>,
    #[schemars(length(min = 1))]
    url: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    #[serde(default)]
    cookies: Vec<Cookie>,
    auth: Option<Auth>,
    #[schemars(length(min = 1))]
    profile: Option<String>,
    #[schemars(length(min = 1))]
    proxy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    New,
    List,
    State,
    History,
    Back,
    Forward,
    Save,
    Close,
}

impl Tool for Manage {
    const NAME: &str = "session";
    const EFFECT: Effect = Effect { is_read_only: false, is_destructive: true, is_open_world: true };
    const PRESET: Preset = Preset::Standard;

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let is_misplaced = self.has_credentials() || self.proxy.is_some();
        if self.action != Action::New && (is_misplaced || (self.profile.is_some() && self.action != Action::Save)) {
            return Err(Error::bad_input(
                "credentials, profile and proxy are set as a session starts",
                "pass action=new",
            ));
        }
        let id = || self.session.as_deref().ok_or_else(|| Error::bad_input("session is missing", "pass its name"));
        match self.action {
            Action::New => self.start(server, call).await,
            Action::List => {
                let sessions = server.browser.sessions(call).await?;
                let states: Value = sessions.iter().map(|overview| state(overview, server)).collect();
                Ok(record(json!({ "sessions": states })))
            }
            Action::State => {
                let overview = enter(server, id()?, call).await?.overview();
                Ok(record(json!({ "id": id()?, "state": state(&overview, server) })))
            }
            Action::History => history(id()?, server, call).await,
            Action::Back => retrace(id()?, Direction::Back, server, call).await,
            Action::Forward => retrace(id()?, Direction::Forward, server, call).await,
            Action::Save => {
                let name = self.profile.clone().ok_or_else(|| Error::bad_input("profile is missing", "pass a name"))?;
                enter(server, id()?, call).await?.save(name.clone(), call).await?;
                Ok(record(json!({ "id": id()?, "saved": name })))
            }
            Action::Close if server.browser.close_session(id()?, call).await? => {
                Ok(record(json!({ "id": id()?, "closed": true })))
            }
            Action::Close => {
                let unknown =
                    Error::new(Code::UnknownSession, format!("there is no session {:?}", id()?), "none is open");
                Err(with_known_sessions(unknown, id()?, server, call).await)
            }
        }
    }
}

impl Manage {
    fn has_credentials(&self) -> bool {
        !self.headers.is_empty() || !self.cookies.is_empty() || self.auth.is_some()
    }

    /// All that can fail does so before the session exists, so that it never starts without what it was to have.
    async fn start(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let url = self.url.as_deref().map(web_address).transpose()?;
        if url.is_none() && self.has_credentials() {
            return Err(Error::bad_input("headers, cookies and auth need a url to go to", "pass url"));
        }
        let has_userinfo = url.as_ref().and_then(userinfo).is_some();
        let is_plain = !self.has_credentials() && !has_userinfo && self.profile.is_none() && self.proxy.is_none();
        let identity = url.as_ref().map(|url| Identity::new(url, self.headers, self.auth, &server.settings.secret_env));
        let Identity { credentials, secrets, .. } = identity.transpose()?.unwrap_or_default();
        let setup =
            Setup { credentials: url.clone().map(|url| (url, credentials)), profile: self.profile, proxy: self.proxy };
        let visitor = server.browser.visitor(setup, call).await?;
        if let Some(url) = &url {
            cookies::set(&visitor, url, self.cookies)?;
        }
        let id = self.session.unwrap_or_else(random_id);
        let (mut session, note) = match server.browser.start_session(&id, visitor, call).await? {
            Some(session) => (session, url.map(|_| "Nothing is loaded yet: read the url with this session.")),
            None if is_plain => {
                (enter(server, &id, call).await?, Some("The session was live already, and is as it was."))
            }
            None => {
                let cause = format!("session {id:?} is live, so its credentials, profile and proxy are settled");
                return Err(Error::bad_input(cause, "close it first, or use another name"));
            }
        };
        session.conceal(secrets.spellings());
        let mut reply = record(json!({ "id": id, "state": state(&session.overview(), server) }));
        reply.notes.extend(note.map(str::to_owned));
        Ok(reply)
    }
}

async fn history(id: &str, server: &Server, call: &Call) -> Result<Reply, Error> {
    let mut session = enter(server, id, call).await?;
    let mut secrets = secrets_of(&session);
    let (urls, position) = session.history();
    urls.iter().for_each(|url| secrets.add_listed(&server.settings.secret_env, url));
    let urls: Value = urls.iter().map(|url| secrets.excerpt(url.as_str(), MOST_URL_CHARS)).collect();
    Ok(record(json!({ "id": id, "history": { "urls": urls, "position": position.map_or(-1, |it| it as i64) } })))
}

async fn retrace(id: &str, direction: Direction, server: &Server, call: &Call) -> Result<Reply, Error> {
    let mut session = enter(server, id, call).await?;
    let outcome = Box::pin(session.retrace(direction, scripts(None, server.settings.tier), &loading(call))).await;
    let found = Found::in_session(outcome, &mut session, server, call).await?;
    let (id, state) = (id.to_owned(), state(&session.overview(), server));
    let survey = Survey::new(&server.settings);
    let tell = move |found: &Found| {
        let Reply { details: current, notes, .. } = survey.summary(found).into_reply();
        Ok(Reply { notes, ..record(json!({ "id": id, "state": state, "current": current })) })
    };
    found.answer(server, call, tell).await
}

fn state(Overview { id, profile, current, secrets }: &Overview, server: &Server) -> Value {
    let is_live = current.as_ref().and_then(|opened| opened.tab.as_ref()).is_some_and(Tab::is_live);
    let mut state = json!({ "id": &**id, "has_current": current.is_some(), "live_js": is_live });
    if let Some(opened) = current {
        let mut secrets = Secrets::from_spellings(secrets.to_vec());
        secrets.add_listed(&server.settings.secret_env, opened.url());
        state["current_url"] = secrets.excerpt(opened.url().as_str(), MOST_URL_CHARS).into();
        if let Ok(page) = opened.page() {
            state["title"] = secrets.excerpt(&page.dom().title(Dom::DOCUMENT), MOST_TITLE_CHARS).into();
        }
    }
    if let Some((kind, origin)) = profile.auth() {
        (state["auth_type"], state["auth_scope"]) = (kind.into(), origin.ascii_serialization().into());
    }
    if let Some(proxy) = profile.proxy() {
        state["proxy"] = (**proxy).into();
    }
    state
}

fn random_id() -> String {
    format!("s{:012x}", getrandom::u64().expect("the system has a source of randomness") >> 16)
}
