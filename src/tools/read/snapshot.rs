//! One reading of a document with all there is to say about it, from which each page's reply is made.

use std::sync::OnceLock;

use gleaner_actors::{Content, Opened};
use gleaner_distill::{Format, Kind, Mode, Part, ReadError, ReadOptions, Reading, Wall};
use gleaner_dom::{Page, RenderReport};
use gleaner_policy::input::strip_userinfo;
use hyper::StatusCode;
use serde_json::{Map, Value};
use url::Url;

use super::cursor::Cursor;
use crate::reply::Reply;
use crate::secrets::Secrets;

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

/// It holds no Page, so keeping it costs little more than its text.
pub struct Snapshot {
    pub reading: Reading,
    status: u16,
    kind: Kind,
    mode: Mode,
    /// The fields, details and notes that every page repeats.
    about: Reply,
    fingerprint: OnceLock<u64>,
}

impl Snapshot {
    /// Reads `opened`. None of `secrets` is left in the result.
    pub fn take(opened: &Opened, options: &ReadOptions, secrets: &Secrets) -> Result<Snapshot, ReadError> {
        let content_type = opened.content_type.as_deref();
        let (mut reading, kind, url, status, is_cut) = match &opened.content {
            Content::Page(page) => {
                let source = &page.source;
                (gleaner_distill::read(page, options)?, Kind::Html, &source.url, source.status, source.is_cut)
            }
            Content::Bytes { kind, url, status, body, is_cut } => {
                (gleaner_distill::read_bytes(*kind, body, content_type, url, options)?, *kind, url, *status, *is_cut)
            }
        };
        // Before the text is divided, or a small budget would hand a secret out in pieces.
        reading.blank(&secrets.find(reading.text()));

        let mut about = About { reply: Reply::default(), secrets };
        about.note_status(status, reading.wall);
        about.flag("article_fallback", reading.article_fallback);
        if opened.redirected {
            about.address("final_url", url);
        }
        if let Some(content_type) = content_type.filter(|_| kind != Kind::Html) {
            about.reply.details.insert("content_type".into(), about.web_text(content_type, MOST_ERROR_CHARS));
        }
        if is_cut {
            about.note("The document broke off or hit a limit, so its end is missing.");
        }
        let page = if let Content::Page(page) = &opened.content { Some(&**page) } else { None };
        page.inspect(|page| about.describe_page(page));
        if is_empty(reading.text(), page, options) {
            about.note(why_empty(page, options));
        }
        Ok(Snapshot { reading, status, kind, mode: options.mode, about: about.reply, fingerprint: OnceLock::new() })
    }

    /// Identifies the text. Most readings fit in one reply, and never need it.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let hash = blake3::hash(self.reading.text().as_bytes());
            u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
        })
    }

    /// The memory that it takes, with a generous allowance for all but the text.
    pub fn bytes(&self) -> usize {
        self.reading.bytes() + (8 << 10)
    }

    /// The reply for one page of the reading.
    pub fn reply(&self, part: Part, next: Option<Cursor>) -> Reply {
        let Reply { fields: others, details, mut notes, .. } = self.about.clone();
        let always: [(&str, Value); _] = [
            ("status", self.status.into()),
            ("kind", self.kind.name().into()),
            ("mode", if self.mode == Mode::Full { "full" } else { "article" }.into()),
            ("page", part.page.into()),
            ("total_pages", part.total_pages.into()),
            ("total_tokens", self.reading.total_tokens().into()),
            ("truncated", next.is_some().into()),
        ];
        let mut fields: Map<_, _> = always.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        if let Some(next) = next {
            fields.insert("next_cursor".into(), next.to_string().into());
            notes.push(format!("Page {} of {}: call read again with cursor \"{next}\".", part.page, part.total_pages));
        }
        fields.extend(others);
        Reply { fields, content: part.text, details, notes }
    }
}

struct About<'a> {
    reply: Reply,
    secrets: &'a Secrets,
}

impl About<'_> {
    fn note_status(&mut self, status: u16, wall: Option<Wall>) {
        if status >= 300 {
            let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
            let reason = reason.map(|reason| format!(" {reason}")).unwrap_or_default();
            self.note(&format!("The site answered {status}{reason}, so this is not the page that was asked for."));
        }
        match wall {
            Some(Wall::Bot) => self.note("This is a bot wall: the site refuses programs. Look for another source."),
            Some(Wall::Login) => self.note("This is a login wall. Pass auth, or a Cookie in headers, if you have one."),
            None => {}
        }
    }

    fn describe_page(&mut self, page: &Page) {
        if let Some(target) = &page.pending_navigation {
            self.address("pending_navigation", target);
            self.note("The page tried to move on to pending_navigation, which could not be followed.");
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
            self.note("The scripts left no usable page, so this is the HTML as it was sent.");
        }
        if !render.errors.is_empty() {
            let errors = render.errors.iter().take(MOST_SCRIPT_ERRORS).map(|it| self.web_text(it, MOST_ERROR_CHARS));
            self.reply.details.insert("js_errors".into(), errors.collect());
            self.note("Some scripts failed (js_errors), so content may be missing.");
        }
    }

    fn field(&mut self, name: &str, value: impl Into<Value>) {
        self.reply.fields.insert(name.into(), value.into());
    }

    /// A field that is left out when it is false.
    fn flag(&mut self, name: &str, holds: bool) {
        if holds {
            self.field(name, true);
        }
    }

    fn note(&mut self, note: &str) {
        self.reply.notes.push(note.to_owned());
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
