//! The arguments by which every page tool says which page it means, and the one way from them to that page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{
    Call, Content, Credentials, Download, Error, IfMissing, Open, Opened, Overview, Profile, Scripts, Session, Source,
    Wait,
};
use gleaner_dom::Page;
use gleaner_policy::input::{parse_url, userinfo};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::auth::{Auth, Identity};
use super::read::Tier;
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::server::Server;

/// Loading ends this much before the call does, or a tenth of it if that is less, to leave time to read what it got.
const TIME_TO_READ: Duration = Duration::from_secs(2);

// A tool takes it with `#[serde(flatten)]`. It has no doc comments, since each would be listed once for every tool.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Target {
    #[schemars(length(min = 1))]
    pub url: Option<String>,
    #[schemars(length(min = 1))]
    pub session: Option<String>,
    pub use_current: Option<bool>,
    pub render: Option<bool>,
    /// A document in hand, in place of `url`. Only the command line sets it.
    #[serde(skip)]
    pub local: Option<Source>,
}

/// What only some tools ask for.
#[derive(Default)]
pub struct Needs {
    pub tier: Option<Tier>,
    pub wait: Option<Wait>,
    pub headers: Option<BTreeMap<String, String>>,
    pub auth: Option<Auth>,
    pub prefer_markdown: bool,
    pub bypasses_cache: bool,
}

/// A target whose arguments have been checked. Nothing has been fetched yet.
pub struct Aim {
    /// `None` is the session's current page.
    source: Option<Source>,
    session: Option<String>,
    scripts: Scripts,
    wait: Option<Wait>,
    prefer_markdown: bool,
    bypasses_cache: bool,
    identity: Identity,
}

/// The document that a target means.
pub struct Found {
    pub opened: Opened,
    /// What no reply may show.
    pub secrets: Secrets,
    /// What the agent should know of how it was got.
    pub notes: Vec<String>,
}

impl Target {
    /// Checks the arguments.
    pub fn aim(self, needs: Needs, server: &Server) -> Result<Aim, Error> {
        let source = match (self.local, self.url, &self.session) {
            (Some(local), ..) => Some(local),
            (None, _, Some(_)) if self.use_current == Some(true) => None,
            (None, Some(url), _) => Some(Source::Url(web_address(&url)?)),
            (None, None, Some(_)) => None,
            (None, None, None) => {
                return Err(Error::bad_input("url is missing", "pass it, or a session to mean its current page"));
            }
        };
        let headers = needs.headers.unwrap_or_default();
        let identity = match &source {
            Some(Source::Url(url) | Source::Local { url, .. }) => {
                Identity::new(url, headers, needs.auth, &server.settings.secret_env)?
            }
            None if headers.is_empty() && needs.auth.is_none() => Identity::default(),
            None => {
                return Err(Error::bad_input("headers and auth need a url to go to", "pass url, or leave them out"));
            }
        };
        let scripts = scripts(self.render, needs.tier.unwrap_or(server.settings.tier));
        let (wait, prefer_markdown, bypasses_cache) = (needs.wait, needs.prefer_markdown, needs.bypasses_cache);
        Ok(Aim { source, session: self.session, scripts, wait, prefer_markdown, bypasses_cache, identity })
    }
}

impl Aim {
    /// The address that was asked for, if one was.
    pub fn url(&self) -> Option<&Url> {
        self.source.as_ref().map(|(Source::Url(url) | Source::Local { url, .. })| url)
    }

    pub fn has_session(&self) -> bool {
        self.session.is_some()
    }

    /// Whether nothing about the caller goes to the site: no credentials, and no session.
    pub fn is_anonymous(&self) -> bool {
        self.session.is_none() && self.identity.credentials.is_empty() && self.url().and_then(userinfo).is_none()
    }

    /// The same for two calls of a tenant only if the one may see what the other read.
    pub fn digest(&self) -> blake3::Hash {
        match &self.session {
            Some(id) => blake3::derive_key("gleaner session", id.as_bytes()).into(),
            None => blake3::keyed_hash(&self.identity.digest, self.url().map_or("", Url::as_str).as_bytes()),
        }
    }

    /// Gets the document. It leaves the call some time to read it.
    pub async fn open(&self, server: &Server, call: &Call) -> Result<Found, Error> {
        let open = self.source.clone().map(|source| Open { wait: self.wait.clone(), ..self.asking_for(source) });
        let Some(id) = &self.session else {
            return self.load(open.expect("an aim has a source or a session"), server, call).await;
        };
        let mut session = server.browser.session(id, IfMissing::Start, call).await?;
        session.conceal(self.identity.secrets.spellings());
        let outcome = match open {
            Some(open) => Box::pin(session.open(open, &loading(call))).await,
            None => Box::pin(session.current(self.scripts, self.wait.clone(), &loading(call))).await,
        };
        Found::in_session(outcome, &mut session, server, call).await
    }

    /// The session's visitor, or else an anonymous one.
    pub async fn visitor(&self, server: &Server, call: &Call) -> Result<Profile, Error> {
        let Some(id) = &self.session else { return Ok(Profile::default()) };
        Ok(server.browser.session(id, IfMissing::Start, call).await?.profile().clone())
    }

    /// Gets another document as the same visitor, such as a next part. A session stays where it is.
    /// Without `scripts`, the target's choice holds.
    pub async fn open_aside(
        &self,
        url: Url,
        scripts: Option<Scripts>,
        server: &Server,
        call: &Call,
    ) -> Result<Found, Error> {
        let is_own_origin = self.url().is_some_and(|own| own.origin() == url.origin());
        let mut open = Open { scripts: scripts.unwrap_or(self.scripts), ..self.asking_for(Source::Url(url)) };
        if !is_own_origin {
            open.credentials = Credentials::default();
        }
        let Some(id) = &self.session else { return self.load(open, server, call).await };
        let Overview { profile, secrets, .. } = server.browser.session(id, IfMissing::Start, call).await?.overview();
        let secrets = Secrets::from_spellings([&secrets[..], self.identity.secrets.spellings()].concat());
        Found::new(server.browser.open_as(Some(&profile), open, &loading(call)).await, secrets, server, call).await
    }

    fn asking_for(&self, source: Source) -> Open {
        let (credentials, &Aim { scripts, prefer_markdown, bypasses_cache, .. }) =
            (self.identity.credentials.clone(), self);
        Open { source, scripts, wait: None, credentials, prefer_markdown, bypasses_cache }
    }

    async fn load(&self, open: Open, server: &Server, call: &Call) -> Result<Found, Error> {
        Found::new(server.browser.open(open, &loading(call)).await, self.identity.secrets.clone(), server, call).await
    }
}

impl Found {
    /// What a step of `session` came to, with its notes and without its secrets.
    pub async fn in_session(
        outcome: Result<Opened, Error>,
        session: &mut Session,
        server: &Server,
        call: &Call,
    ) -> Result<Found, Error> {
        // What was asked for may have failed for want of what a note tells of, such as a tab's script state.
        let outcome = outcome.map_err(|error| {
            let fix = [&[error.fix()], &session.notes[..]].concat().join(". ");
            error.with_fix(fix)
        });
        let mut found = Found::new(outcome, Secrets::from_spellings(session.secrets().to_vec()), server, call).await?;
        found.notes.extend(session.notes.drain(..).map(str::to_owned));
        Ok(found)
    }

    /// Tools get a Page without the secrets, so that none can be spelt out with a selector or cut in two by an excerpt.
    pub async fn new(
        outcome: Result<Opened, Error>,
        mut secrets: Secrets,
        server: &Server,
        call: &Call,
    ) -> Result<Found, Error> {
        let mut opened = outcome.map_err(|error| secrets.mask_error(error))?;
        secrets.add_listed(&server.settings.secret_env, opened.url());
        if let Content::Page(page) = &mut opened.content
            && !secrets.spellings().is_empty()
        {
            let (plain, secrets) = (page.clone(), secrets.clone());
            let masked = server.browser.cpu().run(call, move || plain.masked(&|text| secrets.masked(text))).await?;
            *page = masked.map_or_else(|| page.clone(), Arc::new);
        }
        let note = opened.download.as_ref().map(|download| match download {
            Download::Unsaved => "This is a download, so a session's page stays as it was.".into(),
            Download::Saved(_) => {
                "This is a download, saved in --output-dir (saved_as). A session's page stays.".into()
            }
            Download::Failed(why) => format!("This is a download, which could not be saved in --output-dir: {why}."),
        });
        Ok(Found { opened, secrets, notes: Vec::from_iter(note) })
    }

    /// The Page, for a tool that needs HTML.
    pub fn page(&self) -> Result<&Arc<Page>, Error> {
        self.opened.page()
    }

    /// The field that names a download's file, if it was saved.
    pub fn saved_as(&self) -> Option<(String, Value)> {
        let Some(Download::Saved(name)) = &self.opened.download else { return None };
        Some(("saved_as".into(), self.secrets.mask(name).into()))
    }

    /// Runs `job` on the CPU pool, then adds the notes to its reply and takes the secrets out.
    pub async fn answer(
        self,
        server: &Server,
        call: &Call,
        job: impl FnOnce(&Found) -> Result<Reply, Error> + Send + 'static,
    ) -> Result<Reply, Error> {
        let answer = move || {
            let mut reply = job(&self).map_err(|error| self.secrets.mask_error(error))?;
            self.secrets.mask_reply(&mut reply);
            reply.details.extend(self.saved_as());
            reply.notes.extend(self.notes);
            Ok(reply)
        };
        server.browser.cpu().run(call, answer).await?
    }
}

/// An address as an agent writes it.
pub fn web_address(text: &str) -> Result<Url, Error> {
    let fix = "pass a web address, such as https://example.com/";
    parse_url(text).map_err(|invalid| Error::bad_input(invalid.to_string(), fix))
}

/// Whether to run scripts, by a call's `render`.
pub fn scripts(render: Option<bool>, tier: Tier) -> Scripts {
    match (render, tier) {
        (Some(false), _) => Scripts::Declined,
        (_, Tier::Never) => Scripts::Off,
        (_, Tier::Always) => Scripts::On,
        (_, Tier::Auto) => Scripts::Auto,
        (_, Tier::Chrome) => Scripts::Chrome,
    }
}

/// The part of `call` that loading may take.
pub fn loading(call: &Call) -> Call {
    call.within(call.remaining().saturating_sub(TIME_TO_READ.min(call.remaining() / 10)))
}
