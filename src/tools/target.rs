//! The arguments by which every page tool says which page it means, and the one way from them to that page.

#![allow(dead_code)]

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gleaner_actors::{Call, Code, Content, Credentials, Error, Open, Opened, Scripts, Source, Wait};
use gleaner_dom::Page;
use gleaner_policy::input::parse_url;
use schemars::JsonSchema;
use serde::Deserialize;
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
}

/// A target whose arguments have been checked. Nothing has been fetched yet.
pub struct Aim {
    open: Open,
    secrets: Secrets,
    digest: [u8; 32],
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
    /// The whole of a tool that is a pure function of a Page.
    pub async fn inspect(
        self,
        server: &Server,
        call: &Call,
        job: impl FnOnce(&Page) -> Result<Reply, Error> + Send + 'static,
    ) -> Result<Reply, Error> {
        let found = self.aim(Needs::default(), server)?.open(server, call).await?;
        found.answer(server, call, |found| job(found.page()?)).await
    }

    /// Checks the arguments.
    pub fn aim(self, needs: Needs, server: &Server) -> Result<Aim, Error> {
        let source = match (self.local, self.url) {
            (Some(local), _) => local,
            (None, Some(url)) => Source::Url(web_address(&url)?),
            (None, None) => return Err(Error::bad_input("url is missing", "pass it in the arguments")),
        };
        let (Source::Url(url) | Source::Local { url, .. }) = &source;
        let Identity { credentials, secrets, digest } =
            Identity::new(url, needs.headers.unwrap_or_default(), needs.auth, &server.settings.secret_env)?;
        let scripts = scripts(self.render, needs.tier.unwrap_or(server.settings.tier));
        let open = Open { source, scripts, wait: needs.wait, credentials, prefer_markdown: needs.prefer_markdown };
        Ok(Aim { open, secrets, digest })
    }
}

impl Aim {
    /// The address that was asked for, if one was.
    pub fn url(&self) -> Option<&Url> {
        let (Source::Url(url) | Source::Local { url, .. }) = &self.open.source;
        Some(url)
    }

    /// Whether nothing about the caller goes to the site: no credentials, and no session.
    pub fn is_anonymous(&self) -> bool {
        self.open.credentials.is_empty() && self.url().is_some_and(|url| gleaner_policy::input::userinfo(url).is_none())
    }

    /// The same for two calls of a tenant only if the one may see what the other read.
    pub fn digest(&self) -> blake3::Hash {
        blake3::keyed_hash(&self.digest, self.url().map_or("", Url::as_str).as_bytes())
    }

    /// Gets the document. It leaves the call some time to read it.
    pub async fn open(&self, server: &Server, call: &Call) -> Result<Found, Error> {
        self.load(self.open.clone(), server, call).await
    }

    /// Gets another document as the same visitor, such as a next part or a robots.txt. A session stays where it is.
    /// Without `scripts`, the target's choice holds.
    pub async fn open_aside(
        &self,
        url: Url,
        scripts: Option<Scripts>,
        server: &Server,
        call: &Call,
    ) -> Result<Found, Error> {
        let is_own_origin = self.url().is_some_and(|own| own.origin() == url.origin());
        let open = Open {
            source: Source::Url(url),
            scripts: scripts.unwrap_or(self.open.scripts),
            wait: None,
            credentials: if is_own_origin { self.open.credentials.clone() } else { Credentials::default() },
            prefer_markdown: self.open.prefer_markdown,
        };
        self.load(open, server, call).await
    }

    async fn load(&self, open: Open, server: &Server, call: &Call) -> Result<Found, Error> {
        let opened = server.browser.open(open, &loading(call)).await.map_err(|error| self.secrets.mask_error(error))?;
        Ok(Found { opened, secrets: self.secrets.clone(), notes: Vec::new() })
    }
}

impl Found {
    /// The Page, for a tool that needs HTML.
    pub fn page(&self) -> Result<&Arc<Page>, Error> {
        match &self.opened.content {
            Content::Page(page) => Ok(page),
            Content::Bytes { kind, .. } => {
                let cause = format!("this tool needs HTML, and the document is {}", kind.name());
                Err(Error::new(Code::UnsupportedType, cause, "use read"))
            }
        }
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
    }
}

/// The part of `call` that loading may take.
pub fn loading(call: &Call) -> Call {
    call.within(call.remaining().saturating_sub(TIME_TO_READ.min(call.remaining() / 10)))
}
