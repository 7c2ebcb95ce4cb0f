//! Looking at the page: its snapshot, a search of that, its changes, and what a script finds.

use gleaner_actors::{Content, Error, Function};
use gleaner_distill::accessibility::{diff, excerpts};
use gleaner_distill::{Pattern, safety};
use gleaner_dom::Dom;
use schemars::JsonSchema;
use serde::Deserialize;

use super::target::{MaybeTarget, Need};
use super::telling::NARROW_SNAPSHOT;
use super::{Driver, Step};
use crate::reply::Reply;
use crate::settings::SnapshotMode;
use crate::tools::interact::MOST_VALUE_BYTES;

const CONTEXT_LINES: usize = 2;
const NO_BOXES: &str = "The built-in engine has no layout, so there are no boxes. They need --browser chrome.";

/// Gives the page's accessibility tree, with refs to act on.
#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    /// Default interactive; full adds all text
    mode: Option<SnapshotMode>,
    /// Only this ref or CSS
    #[schemars(length(min = 1))]
    target: Option<String>,
    #[schemars(length(min = 1))]
    filename: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    depth: Option<f64>,
    boxes: Option<bool>,
}

impl Step for Snapshot {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        driver.catch_up().await?;
        if matches!(driver.session.last_seen()?.content, Content::Bytes { .. }) {
            return driver.tell().await;
        }
        let (page, root) = driver.find_any(self.target.as_deref(), Need::Present).await?;
        let layout = driver.layout(self.mode, self.depth.map(|depth| depth as usize), self.boxes);
        let view = driver.view(page, root.unwrap_or(Dom::DOCUMENT), layout).await?;
        if root.is_none() {
            driver.remember(&view, true)?;
        }
        let advice = match () {
            () if layout.boxes && !driver.session.is_in_chrome() => Some(NO_BOXES),
            () if view.lines.is_empty() && !view.full.is_empty() => {
                Some("There is nothing to act on here. For text, pass mode=full.")
            }
            () => None,
        };
        let mut reply = driver
            .deliver([view.heading, view.lines].join("\n").trim_end().to_owned(), self.filename, NARROW_SNAPSHOT)
            .await?;
        reply.notes.extend(advice.map(str::to_owned));
        Ok(driver.with_effects(reply))
    }
}

/// Gives the lines of the full snapshot that match, with their refs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Find {
    #[schemars(length(min = 1))]
    text: Option<String>,
    #[schemars(length(min = 1))]
    regex: Option<String>,
    /// Lines around each (2)
    #[schemars(range(max = 100))]
    context: Option<usize>,
    #[schemars(range(min = 1, max = 100_000))]
    max_results: Option<f64>,
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

impl Step for Find {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let pattern = match (&self.text, &self.regex) {
            (Some(text), None) => Pattern::text(text),
            (None, Some(regex)) => Pattern::regex(regex),
            _ => return Err(Error::bad_input("it takes one of text and regex", "pass one of them")),
        };
        let pattern = pattern.map_err(|why| {
            Error::bad_input(format!("the pattern cannot be used: {why}"), "pass plain text, or a simpler regex")
        })?;
        let (page, layout) = (driver.look().await?, driver.layout(Some(SnapshotMode::Minimal), None, None));
        let (full, call) = (driver.view(page, Dom::DOCUMENT, layout).await?.full, driver.call.clone());
        let (context, most) =
            (self.context.unwrap_or(CONTEXT_LINES), self.max_results.map_or(usize::MAX, |most| most as usize));
        let (text, count) = driver
            .compute(move || excerpts(&full, |line| call.check().is_ok() && pattern.is_in(line), context, most))
            .await?;
        let mut reply = match count {
            0 => Reply::of_note("No matches."),
            _ => driver.deliver(text, self.filename, "Pass a narrower pattern, maxResults or filename.").await?,
        };
        reply.fields.insert("matches".into(), count.into());
        Ok(driver.with_effects(reply))
    }
}

/// Gives the lines that were added and removed since the last snapshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotDiff {
    #[schemars(range(max = 100))]
    context_lines: Option<usize>,
}

impl Step for SnapshotDiff {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        let (page, layout) = (driver.look().await?, driver.layout(Some(SnapshotMode::Minimal), None, None));
        let (view, before) = (driver.view(page, Dom::DOCUMENT, layout).await?, driver.session.sight().baseline.clone());
        driver.remember(&view, true)?;
        let context = self.context_lines.unwrap_or(CONTEXT_LINES);
        let reply = match driver.compute(move || diff(&before.unwrap_or_default(), &view.full, context)).await? {
            text if text.is_empty() => Reply::of_note("No changes."),
            text => driver.text_reply(text, NARROW_SNAPSHOT),
        };
        Ok(driver.with_effects(reply))
    }
}

/// Runs JavaScript in the page, and gives its result as JSON.
#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    #[serde(flatten)]
    target: MaybeTarget,
    /// () => {…}, or (element) => {…} with a target
    #[schemars(length(min = 1))]
    function: String,
    #[schemars(length(min = 1))]
    filename: Option<String>,
}

impl Step for Evaluate {
    async fn run(self, driver: &mut Driver<'_>) -> Result<Reply, Error> {
        if self.function.len() > MOST_VALUE_BYTES {
            return Err(Error::bad_input(format!("function is longer than {MOST_VALUE_BYTES} bytes"), "shorten it"));
        }
        let (page, element) = driver.find_any(self.target.target.as_deref(), Need::Present).await?;
        let Some(json) = driver.evaluate(Function::of_agent(&self.function), element).await? else {
            return driver.tell().await;
        };
        let is_password = serde_json::from_str::<String>(&json).is_ok_and(|text| driver.passwords().contains(&text));
        let (secrets, is_safe) = (driver.secrets(), driver.is_safe());
        let clean = move || {
            let json = if is_password { "\"***\"".into() } else { secrets.mask(&json) };
            if is_safe { safety::clean_json(&json) } else { json }
        };
        let json = driver.compute(clean).await?;
        let mut reply = match self.filename {
            Some(name) => driver.save(name, json.into_bytes()).await?,
            None => driver.fitted(json, "Return less, or pass filename."),
        };
        if driver.session.tab().ok().is_none_or(|tab| tab.page().run() != page.run()) {
            reply.notes.push("The tab has gone on to another page. See browser_snapshot.".into());
        }
        reply
            .notes
            .extend(driver.session.dialog().map(|_| "A dialog is open. Answer it with browser_handle_dialog.".into()));
        Ok(driver.with_effects(reply))
    }
}
