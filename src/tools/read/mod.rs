//! The `read` and `read_many` tools.
//!
//! The arguments become a plan (`shaping`). A `document` is fetched, perhaps from the `archive` or with its further parts
//! (`stitch`). Its text is read and cut down (`narrowing`) into a `snapshot`, with what there is to say `about` it, and a
//! `cursor` turns the pages.

mod about;
mod archive;
mod cursor;
mod document;
mod many;
mod narrowing;
mod pointers;
mod shaping;
mod since;
mod snapshot;
mod stitch;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use cursor::Snapshots;
use cursor::{Reader, Window};
use document::Document;
use gleaner_actors::{Call, Code, Error, Wait};
use gleaner_dom::select::Selector;
pub use many::{ReadMany, leave_undescribed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
pub use shaping::{DEFAULT_TOKENS, Tier, pattern};
use shaping::{Plan, Shaping, valid_selector};
use snapshot::Snapshot;
use url::Url;

use super::auth::Auth;
use super::target::{Found, Needs, Target};
use super::{Effect, Preset, Tool};
use crate::reply::Reply;
use crate::server::Server;
use crate::settings::Settings;

const DEFAULT_WAIT_SECONDS: f64 = 5.0;

/// Reads a web page (scripts run), PDF, feed or JSON as Markdown.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    #[serde(flatten)]
    pub target: Target,
    #[serde(flatten)]
    pub shaping: Shaping,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    /// In characters
    #[schemars(range(min = 0, max = u32::MAX))]
    offset: Option<u32>,
    /// CSS
    #[schemars(length(min = 1))]
    wait_for: Option<String>,
    #[schemars(length(min = 1))]
    wait_text: Option<String>,
    /// Seconds
    #[schemars(range(min = 0.001, max = 30))]
    wait_timeout: Option<f64>,
    /// Only what changed
    since_last: Option<bool>,
    /// Since the read that gave this
    #[schemars(length(min = 1))]
    fingerprint: Option<String>,
    /// Attach an image
    include_bytes: Option<bool>,
    headers: Option<BTreeMap<String, String>>,
    /// _env names a server variable
    auth: Option<Auth>,
}

impl Tool for Read {
    const NAME: &str = "read";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Core;

    /// A fingerprint may be passed as `since_last` itself.
    fn tidy(arguments: &mut Map<String, Value>) {
        if let Some(since) = arguments.get_mut("since_last").filter(|it| it.as_str().is_some_and(|it| it.len() == 16)) {
            let fingerprint = since.take();
            arguments.insert("fingerprint".into(), fingerprint);
        }
    }

    async fn run(self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let settings = &server.settings;
        let plan = Plan { includes_bytes: self.include_bytes == Some(true), ..self.shaping.plan(settings)? };
        let cursor = self.cursor.as_deref().map(str::parse).transpose()?;
        let window = Window { cursor, offset: self.offset.map(|it| it as usize), ..self.shaping.window(settings) };
        let (wait, shaped) = (self.wait(settings)?, self.shaping.needs(settings));
        let prefer_markdown = shaped.prefer_markdown && wait.is_none();
        let compares = (self.since_last == Some(true) || self.fingerprint.is_some()) && cursor.is_none();
        if compares && self.fingerprint.is_none() && self.offset.is_some_and(|offset| offset > 0) {
            let cause = "offset cannot go on from a since_last reply, as that reading is now the last";
            return Err(Error::bad_input(cause, "pass its next_cursor as cursor"));
        }
        let needs =
            Needs { wait, prefer_markdown, bypasses_cache: compares, headers: self.headers, auth: self.auth, ..shaped };
        let aim = self.target.aim(needs, server)?;

        let (reader, snapshots, cpu) =
            (Reader::new(&call.tenant, &aim), server.cursors(call).snapshots.clone(), server.browser.cpu());
        if let Some(snapshot) = cursor.and_then(|cursor| snapshots.get(&reader, cursor)) {
            return cpu.run(call, move || snapshots.turn_page(reader, snapshot, window)).await?;
        }
        let document = Document::fetch(&aim, &plan, server, call).await?;
        let own_call = call.clone();
        if compares {
            let page = [aim.url().unwrap_or(document.found.opened.url()).as_str(), &self.shaping.outline()].join(" ");
            let key = blake3::keyed_hash(aim.digest().as_bytes(), page.as_bytes()).into();
            let snapshot = cpu.run(call, move || Snapshot::take(&document, &plan, &own_call)).await??;
            let snapshot = since::compare(snapshot, key, self.fingerprint, server, call).await?;
            return cpu.run(call, move || snapshots.turn_page(reader, Arc::new(snapshot), window)).await?;
        }
        let read = move || snapshots.turn_page(reader, Arc::new(Snapshot::take(&document, &plan, &own_call)?), window);
        cpu.run(call, read).await?
    }
}

/// What `read` answers for a document that the session `id` has come upon. Its cursor works in that session.
pub async fn first_page(found: Found, id: &str, server: &Server, call: &Call) -> Result<Reply, Error> {
    let aim = Target { session: Some(id.to_owned()), ..Target::default() }.aim(Needs::default(), server)?;
    let (shaping, reader, mut document) = (Shaping::default(), Reader::new(&call.tenant, &aim), Document::new(found));
    let (plan, window) = (shaping.plan(&server.settings)?, shaping.window(&server.settings));
    document.extract(&plan.options, server, call).await?;
    let (snapshots, own_call) = (server.cursors(call).snapshots.clone(), call.clone());
    let read = move || snapshots.turn_page(reader, Arc::new(Snapshot::take(&document, &plan, &own_call)?), window);
    server.browser.cpu().run(call, read).await?
}

/// What the page at `url` says about `query`, in up to `most_chars`. It is empty for an error page.
pub async fn passages(
    url: &Url,
    query: &str,
    most_chars: usize,
    server: &Server,
    call: &Call,
) -> Result<String, Error> {
    let mut shaping = Shaping::default();
    (shaping.focus, shaping.links) = (Some(query.to_owned()), Some(false));
    let (plan, target) = (shaping.plan(&server.settings)?, Target { url: Some(url.to_string()), ..Target::default() });
    let aim = target.aim(Needs { tier: Some(Tier::Auto), ..Needs::default() }, server)?;
    let (document, own_call) = (Document::fetch(&aim, &plan, server, call).await?, call.clone());
    let read = move || {
        let Snapshot { reading, status, .. } = Snapshot::take(&document, &plan, &own_call)?;
        Ok(if status < 300 && reading.wall.is_none() {
            reading.chars(0, most_chars, usize::MAX).text
        } else {
            String::new()
        })
    };
    server.browser.cpu().run(call, read).await?
}

impl Read {
    fn wait(&self, settings: &Settings) -> Result<Option<Wait>, Error> {
        let selector = valid_selector("wait_for", self.wait_for.as_deref(), Selector::parse)?;
        let text = pattern("wait_text", self.wait_text.as_deref())?;
        if selector.is_none() && text.is_none() {
            return Ok(None);
        } else if !settings.runs_scripts() {
            let cause = "waiting needs scripts, and --disable-js has turned them off";
            return Err(Error::new(Code::JsRequired, cause, "read without wait_for and wait_text"));
        }
        let time = Duration::from_secs_f64(self.wait_timeout.unwrap_or(DEFAULT_WAIT_SECONDS));
        Ok(Some(Wait { selector, text, time }))
    }
}
