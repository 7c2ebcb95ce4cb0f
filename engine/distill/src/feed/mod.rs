//! RSS, Atom, RDF and JSON Feed, as linked titles with dates and summaries.

mod json;
mod xml;

use pulldown_cmark::{Event, Tag};
use quick_xml::escape::minimal_escape;
use url::Url;

pub use self::xml::{attribute, lenient};
use crate::output::{Gap, Output};
use crate::reading::Syntax;
use crate::targets::Targets;
use crate::{Flaw, Format, Mode, ReadOptions, Reading, fragment, markdown};

/// The parsers stop just past this many.
const MOST_ENTRIES: usize = 5000;
/// A longer address is no base for the links of a summary, each of which would repeat it.
const LONGEST_BASE: usize = 500;

#[derive(Default)]
struct Feed {
    /// Its own title, link and summary.
    head: Entry,
    entries: Vec<Entry>,
    /// The line where it stops making sense.
    broken_at: Option<usize>,
}

/// The title, the summary and the content are HTML.
#[derive(Default)]
struct Entry {
    title: String,
    link: String,
    date: String,
    author: String,
    summary: String,
    content: String,
    enclosure: String,
}

/// The title, link and summary of each entry, unless the XML is no whole feed.
pub fn entries(source: &str, url: &Url) -> Option<Vec<[String; 3]>> {
    let feed = Some(xml::parse(source, url)).filter(|feed| feed.broken_at.is_none())?;
    Some(feed.entries.into_iter().map(|entry| [entry.title, entry.link, entry.summary]).collect())
}

/// What can be read of a feed. If that is nothing, its source is the text.
pub fn read(source: &str, url: &Url, options: &ReadOptions, should_stop: &dyn Fn() -> bool) -> Result<Reading, Flaw> {
    let feed = if source.trim_start().starts_with('{') { json::parse(source) } else { xml::parse(source, url) };
    let mut flaw = feed.broken_at.map(|line| Flaw::MalformedFeed { line });
    if let Some(flaw) = flaw.filter(|_| feed.entries.is_empty()) {
        return Err(flaw);
    }
    let markup = ReadOptions { mode: Mode::Full, format: Format::Markdown, ..options.clone() };
    let mut writer = Writer { url, targets: Targets::new(url, source.len()), options, markup, should_stop };
    let mut blocks = vec![writer.entry(&feed.head, 1)];
    for entry in &feed.entries {
        if blocks.len() > MOST_ENTRIES || should_stop() {
            flaw = Some(Flaw::LongFeed { entries: blocks.len() - 1 });
            break;
        }
        blocks.push(writer.entry(entry, 2));
    }
    let text = blocks.join("\n\n").trim().to_owned();
    let text = if options.safe { markdown::defang(text) } else { text };
    let frames = markdown::frames(&text);
    let mut reading = Reading::new(text, Syntax::Markdown(frames), options);
    reading.flaw = flaw.or(feed.entries.is_empty().then_some(Flaw::EmptyFeed));
    Ok(if options.format == Format::Text { reading.without_markup() } else { reading })
}

struct Writer<'a> {
    url: &'a Url,
    targets: Targets<'a>,
    options: &'a ReadOptions,
    /// For the HTML of entries.
    markup: ReadOptions,
    should_stop: &'a dyn Fn() -> bool,
}

impl Writer<'_> {
    /// Each entry is converted by itself, so an element that one leaves open cannot hide the next.
    fn entry(&mut self, entry: &Entry, level: usize) -> String {
        let mut out = Output::new(true, self.options.safe, 256);
        let title = self.line(&entry.title);
        out.open_heading(level);
        self.link(&mut out, if title.is_empty() && level > 1 { "Untitled" } else { &title }, &entry.link);
        out.close_line();
        let byline = [entry.date.trim(), entry.author.trim()].into_iter().filter(|part| !part.is_empty());
        out.text(&byline.collect::<Vec<_>>().join(" · "));
        if self.options.media && self.options.links && !entry.enclosure.is_empty() {
            out.separate(Gap::Space);
            self.link(&mut out, "enclosure", &entry.enclosure);
        }
        let (short, long) = (entry.summary.trim(), entry.content.trim());
        let html = if short.is_empty() || (self.options.mode == Mode::Full && !long.is_empty()) { long } else { short };
        let base = self.url.join(entry.link.trim()).ok().filter(|base| base.as_str().len() <= LONGEST_BASE);
        let body = fragment::convert(html, base.as_ref().unwrap_or(self.url), &self.markup, self.should_stop);
        [out.finish().0, demoted(&body)].join("\n\n").trim().to_owned()
    }

    fn line(&self, html: &str) -> String {
        if !html.contains(['<', '&']) {
            return html.trim().to_owned();
        }
        let options = ReadOptions { format: Format::Text, ..self.markup.clone() };
        fragment::convert(html, self.url, &options, self.should_stop)
    }

    fn link(&mut self, out: &mut Output, text: &str, address: &str) {
        let Some(target) = self.targets.resolve(address).filter(|_| self.options.links) else { return out.text(text) };
        out.open_link(target);
        out.text(text);
        out.close_span();
    }
}

/// With its headings below that of an entry.
fn demoted(body: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (event, range) in markdown::parser(body).into_offset_iter() {
        if let Event::Start(Tag::Heading { level, .. }) = event {
            text.extend([&body[copied..range.start], &"##"[..3_usize.saturating_sub(level as usize)]]);
            copied = range.start;
        }
    }
    text + &body[copied..]
}

/// Plain text as HTML that shows the same.
fn as_html(text: &str) -> String {
    minimal_escape(text.trim().replace("\r\n", "\n").replace('\r', "\n")).replace("\n\n", "<p>")
}
