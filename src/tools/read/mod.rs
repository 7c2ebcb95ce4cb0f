//! The `read` tool.

mod cursor;
mod snapshot;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use cursor::Snapshots;
use cursor::{Cursor, Reader};
use gleaner_actors::{Call, Code, Error, Open, Scripts, Source, Wait};
use gleaner_distill::{ReadError, ReadOptions};
use gleaner_dom::select::Selector;
use gleaner_policy::input::parse_url;
use schemars::JsonSchema;
use serde::Deserialize;
use snapshot::Snapshot;

use super::auth::{Auth, Identity};
use super::{Effect, Preset, Tool};
use crate::reply::Reply;
use crate::server::Server;
use crate::settings::Settings;

const DEFAULT_TOKENS: u32 = 6000;
const MOST_TOKENS: u32 = 200_000;
const DEFAULT_WAIT_SECONDS: f64 = 5.0;

/// For a selector or an awaited text.
const MOST_PATTERN_BYTES: usize = 16 << 10;

/// Loading ends this much before the call does, or a tenth of it if that is less, to leave time to read what it got.
const TIME_TO_READ: Duration = Duration::from_secs(2);

/// Reads a web page as Markdown, after running its scripts. Also JSON and text.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    url: String,
    /// Main content (default) or whole page
    mode: Option<Mode>,
    format: Option<Format>,
    /// Only elements matching this CSS
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Default 6000
    #[schemars(range(min = 1, max = MOST_TOKENS))]
    max_tokens: Option<u32>,
    /// A reply's next_cursor
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    /// False skips scripts and style sheets
    render: Option<bool>,
    /// Run scripts: 1 never, 2 always, auto if needed
    tier: Option<Tier>,
    /// Render until this CSS matches
    #[schemars(length(min = 1))]
    wait_for: Option<String>,
    /// Render until this text appears
    #[schemars(length(min = 1))]
    wait_text: Option<String>,
    /// Seconds: default 5, max 30
    #[schemars(range(min = 0.001, max = 30))]
    wait_timeout: Option<f64>,
    /// False drops link targets
    links: Option<bool>,
    /// False drops images
    media: Option<bool>,
    /// Sent to url's origin only
    headers: Option<BTreeMap<String, String>>,
    /// An _env names a variable that the operator listed
    auth: Option<Auth>,
    /// A document in hand, in place of `url`. Only the command line sets it.
    #[serde(skip)]
    pub local: Option<Source>,
    /// Whether there is no budget unless one is asked for.
    #[serde(skip)]
    pub is_whole: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Article,
    Full,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Markdown,
    Text,
    RawHtml,
}

/// When scripts run.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, clap::ValueEnum)]
pub enum Tier {
    #[serde(rename = "1")]
    #[value(name = "1")]
    Never,
    #[serde(rename = "2")]
    #[value(name = "2")]
    Always,
    #[serde(rename = "auto")]
    Auto,
}

impl Tool for Read {
    const NAME: &str = "read";
    const EFFECT: Effect = Effect::READS_THE_WEB;
    const PRESET: Preset = Preset::Core;

    async fn run(mut self, server: &Server, call: &Call) -> Result<Reply, Error> {
        let source = self.source()?;
        let (Source::Url(url) | Source::Local { url, .. }) = &source;
        let headers = self.headers.take().unwrap_or_default();
        let Identity { credentials, secrets, digest } =
            Identity::new(url, headers, self.auth.take(), &server.settings.secret_env)?;
        let reader = Reader::new(&call.tenant, url, digest);
        let cursor = self.cursor.as_deref().map(str::parse::<Cursor>).transpose()?;
        let (budget, snapshots, cpu) = (self.budget(&server.settings), server.snapshots.clone(), server.browser.cpu());
        if let Some(snapshot) = cursor.and_then(|cursor| snapshots.get(&reader, cursor)) {
            return cpu.run(call, move || snapshots.turn_page(reader, snapshot, cursor, budget)).await?;
        }

        let options = self.options(&server.settings)?;
        let (scripts, wait) = (self.scripts(&server.settings), self.wait(&server.settings)?);
        let open = Open { source, scripts, wait, credentials, prefer_markdown: false };
        let loading = call.within(call.remaining().saturating_sub(TIME_TO_READ.min(call.remaining() / 10)));
        let opened = server.browser.open(open, &loading).await.map_err(|error| secrets.mask_error(error))?;
        let read = move || {
            let snapshot = Snapshot::take(&opened, &options, &secrets).map_err(unreadable)?;
            snapshots.turn_page(reader, Arc::new(snapshot), cursor, budget)
        };
        cpu.run(call, read).await?
    }
}

impl Read {
    fn source(&mut self) -> Result<Source, Error> {
        let fix = "pass a web address, such as https://example.com/";
        let on_the_web = || parse_url(&self.url).map_err(|invalid| Error::bad_input(invalid.to_string(), fix));
        self.local.take().map_or_else(|| on_the_web().map(Source::Url), Ok)
    }

    fn budget(&self, settings: &Settings) -> usize {
        let asked = self.max_tokens.or(settings.max_tokens).filter(|&tokens| tokens > 0);
        let default = if self.is_whole { u32::MAX } else { DEFAULT_TOKENS };
        asked.map_or(default, |tokens| tokens.min(MOST_TOKENS)) as usize
    }

    fn options(&self, settings: &Settings) -> Result<ReadOptions, Error> {
        Ok(ReadOptions {
            mode: match self.mode {
                None | Some(Mode::Article) => gleaner_distill::Mode::Article,
                Some(Mode::Full) => gleaner_distill::Mode::Full,
            },
            format: match self.format {
                None | Some(Format::Markdown) => gleaner_distill::Format::Markdown,
                Some(Format::Text) => gleaner_distill::Format::Text,
                Some(Format::RawHtml) => gleaner_distill::Format::RawHtml,
            },
            selector: valid_selector("selector", self.selector.as_deref())?,
            links: self.links.unwrap_or(true),
            media: self.media.unwrap_or(true),
            safe: !settings.no_safe_output,
        })
    }

    fn scripts(&self, settings: &Settings) -> Scripts {
        match (self.render, self.tier.unwrap_or(settings.tier)) {
            (Some(false), _) => Scripts::Declined,
            (_, Tier::Never) => Scripts::Off,
            (_, Tier::Always) => Scripts::On,
            (_, Tier::Auto) => Scripts::Auto,
        }
    }

    fn wait(&self, settings: &Settings) -> Result<Option<Wait>, Error> {
        let selector = valid_selector("wait_for", self.wait_for.as_deref())?;
        let text = pattern("wait_text", self.wait_text.as_deref())?.map(str::to_owned);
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

/// A selector is checked before anything is fetched for it.
fn valid_selector(name: &str, source: Option<&str>) -> Result<Option<String>, Error> {
    let Some(source) = pattern(name, source)? else { return Ok(None) };
    let fix = "pass a selector such as \"main table\"";
    Selector::parse(source).map_err(|why| Error::bad_input(format!("{name} is not valid CSS ({why})"), fix))?;
    Ok(Some(source.to_owned()))
}

fn pattern<'a>(name: &str, text: Option<&'a str>) -> Result<Option<&'a str>, Error> {
    if text.is_some_and(|text| text.len() > MOST_PATTERN_BYTES) {
        return Err(Error::bad_input(format!("{name} is longer than {MOST_PATTERN_BYTES} bytes"), "shorten it"));
    }
    Ok(text.filter(|text| !text.trim().is_empty()))
}

fn unreadable(error: ReadError) -> Error {
    let code = match error {
        ReadError::NeedsHtml(_) | ReadError::Unsupported(_) => Code::UnsupportedType,
        _ => Code::BadInput,
    };
    Error::new(code, error.to_string(), error.fix())
}
