//! What a reply says of a document beside its text: fields, details and notes.

use base64::prelude::{BASE64_STANDARD, Engine};
use gleaner_actors::Content;
use gleaner_distill::{FileFacts, Format, Kind, ReadOptions, Reading, Wall};
use gleaner_dom::{Page, RenderReport};
use gleaner_policy::input::strip_userinfo;
use serde_json::Value;
use url::Url;

use super::archive::Archived;
use super::document::Document;
use super::shaping::Plan;
use super::stitch::Sequel;
use crate::reply::{Image, Reply};
use crate::secrets::Secrets;
use crate::tools::caveats;

/// Models take no other types, and no more than 5 MB of Base64.
const ATTACHED_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_ATTACHED_BYTES: usize = 3_750_000;

const MOST_SCRIPT_ERRORS: usize = 5;
const MOST_ERROR_CHARS: usize = 200;
const MOST_URL_CHARS: usize = 2000;

/// A worker names the framework, and a page may have taken the worker over. So only these names are passed on.
const FRAMEWORKS: [&str; 14] = [
    "alpine",
    "angular",
    "angularjs",
    "ember",
    "htmx",
    "jquery",
    "lit",
    "next",
    "nuxt",
    "preact",
    "react",
    "solid",
    "svelte",
    "vue",
];

pub struct About<'a> {
    pub reply: Reply,
    secrets: &'a Secrets,
}

impl<'a> About<'a> {
    /// `reading` is the whole text of `document`.
    pub fn new(document: &'a Document, reading: &Reading, plan: &Plan) -> About<'a> {
        let (found, opened) = (&document.found, &document.found.opened);
        let (page, url, status, is_cut) = match &opened.content {
            Content::Page(page) => (Some(&**page), &page.source.url, page.source.status, page.source.is_cut),
            Content::Bytes { url, status, is_cut, .. } => (None, url, *status, *is_cut),
        };
        let mut about =
            About { reply: Reply { notes: found.notes.clone(), ..Reply::default() }, secrets: &found.secrets };
        about.note_status(status, reading.wall);
        about.flag("article_fallback", reading.article_fallback);
        about.reply.details.extend(found.saved_as());
        if opened.redirected {
            about.address("final_url", url);
        }
        if let Some(content_type) = opened.content_type.as_deref().filter(|_| page.is_none()) {
            about.reply.details.insert("content_type".into(), about.web_text(content_type, MOST_ERROR_CHARS));
        }
        if is_cut {
            about.note(caveats::CUT);
        }
        about.reply.notes.extend(reading.flaw.map(|flaw| flaw.to_string()));
        page.inspect(|page| about.describe_page(page));
        document.archived.as_ref().inspect(|archived| about.describe_capture(archived));
        document.sequel.as_ref().inspect(|sequel| about.describe_sequel(sequel));
        if let Content::Bytes { kind: kind @ (Kind::Image | Kind::Binary), body, .. } = &opened.content {
            about.describe_file(*kind, body, plan.includes_bytes && !is_cut);
        }
        if let Some(pdf) = &document.pdf {
            about.field("pdf_pages", pdf.pages);
            about.reply.notes.extend_from_slice(&pdf.notes);
        } else if is_empty(reading.text(), page, &plan.options) {
            about.note(why_empty(page, &plan.options));
        }
        about
    }

    fn describe_capture(&mut self, Archived { date, url }: &Archived) {
        self.field("archived", date.as_str());
        self.address("archive_url", url);
        self.note(format!("This is the Wayback Machine's capture of {date}, not the live page."));
    }

    fn describe_sequel(&mut self, sequel: &Sequel) {
        self.field("parts", sequel.pages.len() + 1);
        if let Some((url, why)) = &sequel.rest {
            self.address("next_url", url);
            self.note(format!("The document goes on at next_url, which was not read: {why}."));
        }
    }

    fn describe_file(&mut self, kind: Kind, bytes: &[u8], is_wanted: bool) {
        let facts = FileFacts::of(kind, bytes);
        self.field("bytes", bytes.len());
        if let Some((width, height)) = facts.dimensions {
            self.field("width", width);
            self.field("height", height);
        }
        match facts.media_type.filter(|it| ATTACHED_TYPES.contains(it) && facts.dimensions.is_some()) {
            _ if !is_wanted => {}
            Some(media_type) if bytes.len() <= MOST_ATTACHED_BYTES => {
                self.reply.image = Some(Image { media_type, base64: BASE64_STANDARD.encode(bytes) });
            }
            Some(_) => self.note(format!("The image is not attached: it has more than {MOST_ATTACHED_BYTES} bytes.")),
            None => self.note("The file is not attached: include_bytes takes only PNG, JPEG, GIF and WebP images."),
        }
    }

    fn note_status(&mut self, status: u16, wall: Option<Wall>) {
        self.reply.notes.extend(caveats::status(status).into_iter().chain(wall.map(|wall| caveats::wall(wall).into())));
    }

    fn describe_page(&mut self, page: &Page) {
        if let Some(target) = &page.pending_navigation {
            self.address("pending_navigation", target);
            self.note(caveats::PENDING_NAVIGATION);
        }
        if let Some(render) = &page.render {
            self.describe_render(render);
        }
    }

    fn describe_render(&mut self, render: &RenderReport) {
        let known = |name: &str| FRAMEWORKS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
        if let Some(framework) = render.framework.as_deref().and_then(known) {
            self.field("framework", framework);
        }
        if !render.boxes.is_empty() {
            self.field("tier", "chrome");
        }
        if let Some(is_met) = render.wait_met {
            self.field("wait_met", is_met);
        }
        self.flag("render_budget_hit", render.budget_hit);
        self.flag("render_discarded", render.discarded);
        if render.net_pending > 0 {
            self.field("net_pending", render.net_pending);
        }
        if render.wait_met == Some(false) {
            self.note("What was waited for did not appear. Check it, or raise wait_timeout.");
        } else if render.wait_met.is_none() && (render.budget_hit || render.net_pending > 0) {
            self.note("The page was still loading. If something is missing, ask for it with wait_for or wait_text.");
        }
        if render.discarded {
            self.note(caveats::DISCARDED);
        }
        if !render.errors.is_empty() {
            let errors = render.errors.iter().take(MOST_SCRIPT_ERRORS).map(|it| self.web_text(it, MOST_ERROR_CHARS));
            self.reply.details.insert("js_errors".into(), errors.collect());
            self.note("Some scripts failed (js_errors), so content may be missing.");
        }
    }

    pub fn field(&mut self, name: &str, value: impl Into<Value>) {
        self.reply.fields.insert(name.into(), value.into());
    }

    /// A field that is left out when it is false.
    fn flag(&mut self, name: &str, holds: bool) {
        if holds {
            self.field(name, true);
        }
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.reply.notes.push(note.into());
    }

    fn address(&mut self, name: &str, url: &Url) {
        let mut url = url.clone();
        strip_userinfo(&mut url);
        self.reply.details.insert(name.into(), self.web_text(url.as_str(), MOST_URL_CHARS));
    }

    fn web_text(&self, text: &str, most_chars: usize) -> Value {
        let mut text = self.secrets.mask(text);
        if let Some((end, _)) = text.char_indices().nth(most_chars) {
            text.replace_range(end.., "…");
        }
        text.into()
    }
}

/// A page with nothing to show still has its title, which heads the Markdown.
fn is_empty(text: &str, page: Option<&Page>, options: &ReadOptions) -> bool {
    let text = text.trim();
    let has_title = page.is_some() && options.format == Format::Markdown && options.selector.is_none();
    text.is_empty() || (has_title && text.starts_with("# ") && !text.contains('\n'))
}

fn why_empty(page: Option<&Page>, options: &ReadOptions) -> &'static str {
    match page {
        None => "The response is empty.",
        Some(_) if options.selector.is_some() => "The matching elements hold no text.",
        Some(page) if page.render.is_none() && page.source.html.contains("<script") => {
            "The page has no text beyond any heading, and its scripts were not run. They may be what writes it."
        }
        Some(_) => "The page has no text beyond any heading. To see why, read it with format=raw_html.",
    }
}
