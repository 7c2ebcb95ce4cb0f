//! The arguments that `read` and `read_many` share, and the plan that is made of them.

use gleaner_actors::Error;
use gleaner_distill::{Pattern, ReadOptions};
use gleaner_dom::select::{Path, SelectorError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::archive::Archive;
use super::cursor::Window;
use super::narrowing::Narrowing;
use crate::settings::Settings;
use crate::tools::page::selectors;
use crate::tools::target::Needs;

pub const DEFAULT_TOKENS: u32 = 6000;
const MOST_TOKENS: u32 = 200_000;

/// For a selector, a query or an awaited text.
const MOST_PATTERN_BYTES: usize = 16 << 10;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Shaping {
    /// Default article: main content
    mode: Option<Mode>,
    format: Option<Format>,
    /// CSS
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Only passages on this topic
    #[schemars(length(min = 1))]
    pub focus: Option<String>,
    /// Only the outline
    toc: Option<bool>,
    /// Only this heading's text
    #[schemars(length(min = 1))]
    section: Option<String>,
    /// Only test for text or /regex/
    #[schemars(length(min = 1))]
    must_contain: Option<String>,
    /// Default 6000
    #[schemars(range(min = 1, max = MOST_TOKENS))]
    max_tokens: Option<u32>,
    #[schemars(range(min = 1, max = u32::MAX))]
    max_chars: Option<u32>,
    /// False drops link targets
    pub links: Option<bool>,
    /// False drops images
    media: Option<bool>,
    image_urls: Option<bool>,
    prefer_markdown: Option<bool>,
    /// Scripts: 1 never, 2 always
    tier: Option<Tier>,
    /// Follow rel=next
    stitch: Option<bool>,
    /// Wayback Machine
    archive: Option<Archive>,
    #[schemars(range(min = 500, max = 600_000))]
    #[expect(dead_code, reason = "`Entry::time_limit` reads it, before there is a call")]
    deadline_ms: Option<u32>,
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
#[schemars(description = "")]
pub enum Tier {
    #[serde(rename = "1")]
    #[value(name = "1")]
    Never,
    #[serde(rename = "2")]
    #[value(name = "2")]
    Always,
    #[serde(rename = "auto")]
    Auto,
    #[serde(rename = "chrome")]
    Chrome,
}

/// What to make of a document.
#[derive(Clone)]
pub struct Plan {
    pub options: ReadOptions,
    pub narrowing: Narrowing,
    pub archive: Archive,
    pub stitches: bool,
    pub includes_bytes: bool,
}

impl Shaping {
    /// Everything is checked before anything is fetched.
    pub fn plan(&self, settings: &Settings) -> Result<Plan, Error> {
        let mut narrowing = Narrowing {
            section: pattern("section", self.section.as_deref())?,
            focus: pattern("focus", self.focus.as_deref())?,
            is_outline: self.toc == Some(true),
            probe: pattern("must_contain", self.must_contain.as_deref())?.as_deref().map(probe).transpose()?,
            drops_markup: false,
        };
        if narrowing.is_outline && narrowing.probe.is_some() {
            return Err(Error::bad_input("toc and must_contain each replace the text", "pass one of them"));
        }
        let format = match (self.format, narrowing.needs_headings()) {
            (Some(Format::RawHtml), true) => {
                return Err(Error::bad_input("toc, section and focus do not apply to raw_html", "use selector"));
            }
            (Some(Format::RawHtml), false) => gleaner_distill::Format::RawHtml,
            (Some(Format::Text), false) => gleaner_distill::Format::Text,
            (format, _) => {
                narrowing.drops_markup = matches!(format, Some(Format::Text));
                gleaner_distill::Format::Markdown
            }
        };
        let options = ReadOptions {
            mode: match self.mode {
                Some(Mode::Full) => gleaner_distill::Mode::Full,
                // NO-MATCH would be taken to hold for the whole page.
                None if narrowing.probe.is_some() => gleaner_distill::Mode::Full,
                None | Some(Mode::Article) => gleaner_distill::Mode::Article,
            },
            format,
            selector: valid_selector("selector", self.selector.as_deref(), Path::parse)?,
            links: self.links.unwrap_or(true),
            media: self.media.unwrap_or(true),
            image_urls: self.image_urls.unwrap_or(false),
            fields: true,
            safe: !settings.no_safe_output,
        };
        let (archive, stitches) = (self.archive.unwrap_or_default(), self.stitch == Some(true));
        Ok(Plan { options, narrowing, archive, stitches, includes_bytes: false })
    }

    /// What these arguments ask of the loading.
    pub fn needs(&self, settings: &Settings) -> Needs {
        let needs_html =
            self.selector.is_some() || self.stitch == Some(true) || matches!(self.format, Some(Format::RawHtml));
        let prefer_markdown = self.prefer_markdown.unwrap_or(settings.prefer_markdown) && !needs_html;
        Needs { tier: self.tier, prefer_markdown, ..Needs::default() }
    }

    /// The same for two calls only if they would make the same text of one page.
    pub fn outline(&self) -> String {
        let Shaping {
            mode, format, selector, focus, toc, section, must_contain, links, media, image_urls, stitch, ..
        } = self;
        let choices = (mode.unwrap_or(Mode::Article) as u8, format.unwrap_or(Format::Markdown) as u8);
        let switches =
            ([links, media].map(|it| it.unwrap_or(true)), [toc, image_urls, stitch].map(|it| it.unwrap_or(false)));
        serde_json::json!([choices, switches, selector, focus, section, must_contain]).to_string()
    }

    /// The size of a reply, from the start of the text.
    pub fn window(&self, settings: &Settings) -> Window {
        let asked = settings.token_budget(self.max_tokens);
        let default = if self.is_whole { u32::MAX } else { DEFAULT_TOKENS };
        let max_tokens = asked.map_or(default, |tokens| tokens.min(MOST_TOKENS)) as usize;
        Window { max_tokens, max_chars: self.max_chars.map(|chars| chars as usize), cursor: None, offset: None }
    }
}

pub fn valid_selector<T>(
    name: &str,
    source: Option<&str>,
    parse: fn(&str) -> Result<T, SelectorError>,
) -> Result<Option<String>, Error> {
    let Some(source) = pattern(name, source)? else { return Ok(None) };
    let invalid = |why| Error::bad_input(format!("{name} cannot be used: {why}"), selectors::fix_for(&source));
    parse(&source).map_err(invalid)?;
    Ok(Some(source))
}

pub fn pattern(name: &str, text: Option<&str>) -> Result<Option<String>, Error> {
    if text.is_some_and(|text| text.len() > MOST_PATTERN_BYTES) {
        return Err(Error::bad_input(format!("{name} is longer than {MOST_PATTERN_BYTES} bytes"), "shorten it"));
    }
    Ok(text.filter(|text| !text.trim().is_empty()).map(str::to_owned))
}

fn probe(source: &str) -> Result<Pattern, Error> {
    let fix = "pass plain text, or a regex such as /in stock|sold out/";
    Pattern::new(source).map_err(|why| Error::bad_input(format!("must_contain cannot be used: {why}"), fix))
}
