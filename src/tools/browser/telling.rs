//! The replies: a snapshot, what has changed, or any other text from the web, each within the budget.

use std::sync::Arc;

use gleaner_actors::{Content, Download, Effects, Error, Prompt, Sight};
use gleaner_distill::accessibility::{Layout, Mode, Outline, changes};
use gleaner_distill::inspect::clip;
use gleaner_distill::tokens;
use gleaner_dom::{Dom, NodeId, Page};
use serde_json::{Map, Value, json};

use super::Driver;
use super::driver::SHORTEST_MASKED;
use crate::reply::Reply;
use crate::secrets::Secrets;
use crate::settings::SnapshotMode;
use crate::tools::page::shown_address;
use crate::tools::{caveats, read};

/// Past this, a page is told as a whole, if that is shorter than its changes.
const MANY_TOKENS: usize = 1500;
const MOST_MESSAGES: usize = 5;
const LONGEST_MESSAGE: usize = 200;

pub const NARROW_SNAPSHOT: &str = "Pass target, depth or filename to browser_snapshot, or use browser_find.";
const STILL_AT_WORK: &str = "The page is still at work. If something is missing, use browser_wait_for.";

/// A page as text.
pub struct View {
    /// Its address and title.
    pub heading: String,
    /// All of it, which is what is compared.
    pub full: Arc<str>,
    /// As much as was asked for.
    pub lines: String,
    pub run: Option<u64>,
}

impl Driver<'_> {
    /// What the flags and the call ask of a snapshot.
    pub fn layout(&self, mode: Option<SnapshotMode>, depth: Option<usize>, boxes: Option<bool>) -> Layout {
        let settings = &self.server.settings.browser;
        let mode = match mode.unwrap_or(settings.snapshot_mode) {
            SnapshotMode::Interactive => Mode::Interactive,
            SnapshotMode::Full => Mode::Full,
            SnapshotMode::Minimal => Mode::Minimal,
        };
        Layout { mode, depth, boxes: boxes.unwrap_or(settings.snapshot_boxes) }
    }

    pub async fn view(&mut self, page: Arc<Page>, root: NodeId, layout: Layout) -> Result<View, Error> {
        let (refs, is_safe, call) = (self.session.refs().clone(), self.is_safe(), self.call.clone());
        let url = match page.source.url.scheme() {
            "data" => "data:…".into(),
            _ => self.masked_address(&shown_address(&page.source.url)),
        };
        let write = move || {
            let outline =
                |root| Some(Outline::of(&page, root, is_safe, &|| call.check().is_err())).filter(|it| !it.is_cut);
            let (whole, part) = (outline(Dom::DOCUMENT)?, (root != Dom::DOCUMENT).then(|| outline(root)).flatten());
            let mut refs = refs.lock();
            // A password that the page has turned into plain text may be part of another control's name.
            let mut revealed = Secrets::default();
            let passwords = refs.passwords(&page).into_iter();
            passwords
                .filter(|(value, is_shown)| *is_shown && value.len() >= SHORTEST_MASKED)
                .for_each(|(value, _)| revealed.add(&value));
            let full = revealed.mask(&whole.lines(Layout { mode: Mode::Full, ..Layout::default() }, &mut refs)).into();
            let title = clip(&page.dom().title(Dom::DOCUMENT), LONGEST_MESSAGE);
            let title = if title.is_empty() { title } else { format!("\nPage Title: {title}") };
            Some(View {
                heading: format!("Page URL: {url}{title}"),
                full,
                lines: revealed.mask(&part.unwrap_or(whole).lines(layout, &mut refs)),
                run: page.run(),
            })
        };
        self.compute(write).await?.ok_or_else(Error::deadline)
    }

    /// Notes that the agent has been shown `view`. A diff starts from it if it `is_snapshot`.
    pub fn remember(&mut self, view: &View, is_snapshot: bool) -> Result<(), Error> {
        let baseline = if is_snapshot { Some(view.full.clone()) } else { self.session.sight().baseline.clone() };
        self.session.set_sight(
            Sight { told: Some((view.run, view.full.clone())), baseline, heading: view.heading.clone() },
            self.call,
        )
    }

    /// Has the next reply show the page as a whole.
    pub fn forget_told(&mut self) -> Result<(), Error> {
        self.session.set_sight(Sight { told: None, ..self.session.sight().clone() }, self.call)
    }

    /// The reply to an action: what has changed since the agent last saw the page, or the snapshot of a new one.
    pub async fn tell(&mut self) -> Result<Reply, Error> {
        if self.is_quiet {
            return self.pass_over().await;
        }
        let reply = match self.session.dialog() {
            Some(dialog) => self.tell_dialog(dialog),
            None if self.effects.has_closed || self.session.tab_count() == 0 => Reply::of_record(Map::new()),
            None => self.tell_page().await?,
        };
        Ok(self.with_effects(reply))
    }

    /// For a step that nobody will see. Of a new document it gives a bad status, and keeps the start for a diff.
    async fn pass_over(&mut self) -> Result<Reply, Error> {
        let mut reply = Reply::of_record(Map::new());
        let page = self.session.tab().ok().map(|tab| tab.page()).filter(|_| self.session.dialog().is_none());
        if page.is_some_and(|page| page.run() != std::mem::replace(&mut self.passed_run, page.run())) {
            let page = self.found().await?.page()?.clone();
            if self.session.sight().told.as_ref().is_none_or(|(run, _)| *run != page.run()) {
                reply
                    .fields
                    .extend(caveats::status(page.source.status).map(|_| ("status".into(), page.source.status.into())));
                let baseline = Some(self.view(page, Dom::DOCUMENT, Layout::default()).await?.full);
                self.session.set_sight(Sight { baseline, ..self.session.sight().clone() }, self.call)?;
            }
        }
        Ok(reply)
    }

    fn tell_dialog(&mut self, Prompt { kind, message }: Prompt) -> Reply {
        let note = "The page is waiting in this dialog. Answer it with browser_handle_dialog.";
        let fields = serde_json::from_value(json!({ "dialog": kind })).unwrap_or_default();
        let message = self.secrets().mask(&message);
        Reply { fields, content: self.clean(message), notes: vec![note.into()], ..Reply::default() }
    }

    async fn tell_page(&mut self) -> Result<Reply, Error> {
        let found = self.found().await?;
        let Content::Page(page) = found.opened.content.clone() else {
            return Box::pin(read::first_page(found, &self.id, self.server, self.call)).await;
        };
        let (view, sight) = (
            self.view(page.clone(), Dom::DOCUMENT, self.layout(None, None, None)).await?,
            self.session.sight().clone(),
        );
        let (before, after) = (sight.told.filter(|(run, _)| *run == view.run), view.full.clone());
        let is_new = before.is_none();
        let changed = self.compute(move || before.map(|(_, before)| changes(&before, &after))).await?;
        let changed = changed.filter(|it| tokens::estimate(it) <= MANY_TOKENS || it.len() <= view.lines.len());
        self.remember(&view, changed.is_none())?;

        let heading = Some(&view.heading).filter(|heading| is_new || **heading != sight.heading);
        let parts =
            heading.into_iter().chain([changed.as_ref().unwrap_or(&view.lines)]).filter(|part| !part.is_empty());
        let mut reply = match parts.map(String::as_str).collect::<Vec<_>>().join("\n") {
            text if text.is_empty() => Reply::of_note("No changes."),
            text => self.text_reply(text, NARROW_SNAPSHOT),
        };
        if changed.is_none() && !is_new {
            reply.notes.push("Much has changed, so this is a snapshot of the page.".into());
        }
        if is_new {
            self.effects.errors = page.render.as_ref().map(|report| report.errors.clone()).unwrap_or_default();
            if let Some(note) = caveats::status(page.source.status) {
                reply.fields.insert("status".into(), page.source.status.into());
                reply.notes.push(note);
            }
        }
        reply.notes.extend(
            page.render.as_ref().filter(|it| it.budget_hit || it.net_pending > 0).map(|_| STILL_AT_WORK.into()),
        );
        Ok(reply)
    }

    /// Adds what has happened beside the page.
    pub fn with_effects(&mut self, mut reply: Reply) -> Reply {
        let Effects { mut errors, complaints, result, downloads, new_tabs, failures, has_closed } =
            std::mem::take(&mut self.effects);
        errors.dedup();
        let failures = failures.iter().map(|error| format!("{error} {}", error.detail().unwrap_or_default())).collect();
        let saved = downloads
            .iter()
            .filter_map(|download| if let Download::Saved(name) = download { Some(name.clone()) } else { None });
        let result = Vec::from_iter(result.map(|result| result.unwrap_or_else(|thrown| thrown)));
        let lists = [
            ("js_errors", errors, "Some scripts failed (js_errors)."),
            ("refused", complaints, "The page refused that (refused)."),
            ("failed", failures, "A pop-up or a download failed (failed)."),
            ("saved_as", saved.collect(), "A download was saved in --output-dir (saved_as)."),
            ("result", result, "The function that was waiting has ended (result)."),
        ];
        for (name, items, note) in lists.into_iter().filter(|(_, items, _)| !items.is_empty()) {
            let secrets = self.secrets();
            let short = items
                .iter()
                .take(MOST_MESSAGES)
                .map(|item| secrets.excerpt(item, if name == "result" { 4000 } else { 2 * LONGEST_MESSAGE }));
            reply.details.insert(name.into(), short.collect::<Value>());
            reply.notes.push(note.into());
        }
        reply.notes.extend(downloads.iter().filter_map(|download| match download {
            Download::Saved(_) => None,
            Download::Unsaved => Some("A download was not saved, since gleaner has no --output-dir.".into()),
            Download::Failed(why) => Some(format!("A download could not be saved in --output-dir: {why}.")),
        }));
        let count = self.session.tab_count();
        let notes = [
            (new_tabs > 0).then(|| {
                format!(
                    "A new tab has opened, with index {}. To go there, use browser_tabs action=select.",
                    count.saturating_sub(1)
                )
            }),
            has_closed.then(|| format!("The tab has closed itself, which leaves {count}. See browser_tabs.")),
            self.session.chooser().map(|_| "A file chooser is open. Answer it with browser_file_upload.".to_owned()),
        ];
        reply.notes.extend(notes.into_iter().flatten());
        reply
    }

    /// As many whole lines of `text` as the budget has room for. `advice` says how to get the rest.
    pub fn text_reply(&self, text: String, advice: &str) -> Reply {
        self.fitted(self.clean(text), advice)
    }

    /// As [`Driver::text_reply`], for a text that is safe already.
    pub fn fitted(&self, mut text: String, advice: &str) -> Reply {
        let budget = self.server.settings.token_budget(None).unwrap_or(read::DEFAULT_TOKENS);
        let (room, mut notes) = (tokens::fitting(&text, budget as usize), Vec::new());
        if room < text.len() {
            let end = text[..room].rfind('\n').filter(|&end| end > room / 2).unwrap_or(room);
            let lines = |text: &str| text.lines().count();
            let shown = if text[end..].starts_with('\n') {
                format!("{} of {} lines", lines(&text[..end]), lines(&text))
            } else {
                format!("{end} of {} bytes", text.len())
            };
            notes.push(format!("This is cut to {shown} by --max-tokens. {advice}"));
            text.truncate(end);
        }
        Reply { content: text, notes, ..Reply::default() }
    }

    /// `text` in the reply, or else all of it in a file.
    pub async fn deliver(&mut self, text: String, filename: Option<String>, advice: &str) -> Result<Reply, Error> {
        let text = self.clean(text);
        match filename {
            Some(name) => self.save(name, text.into_bytes()).await,
            None => Ok(self.fitted(text, advice)),
        }
    }

    /// Writes a file in the output folder, and says where that is.
    pub async fn save(&self, name: String, bytes: Vec<u8>) -> Result<Reply, Error> {
        let (folders, tenant) = (self.server.folders.clone(), self.call.tenant.clone());
        let (path, earlier) = self.compute(move || folders.write(&tenant, &name, &bytes)).await??;
        let mut reply = Reply::of_note("Saved.");
        reply.fields.insert("saved_as".into(), path.display().to_string().into());
        if let Some(earlier) = earlier {
            reply.fields.insert("earlier_file".into(), earlier.display().to_string().into());
            reply.notes.push("The file that had this name is kept as earlier_file.".into());
        }
        Ok(reply)
    }
}
