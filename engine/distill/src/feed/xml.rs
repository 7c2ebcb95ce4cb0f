//! RSS, RDF and Atom. Feeds are often not well formed, so this reads as far as it can, and forgives what is common: a
//! bare `&`, HTML's entities, and HTML that was not escaped. No entity that a feed declares is ever expanded.

use quick_xml::Reader;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use url::Url;

use super::{Entry, Feed, LONGEST_BASE, MOST_ENTRIES, as_html};

/// The children of a feed that are not read. They have titles and links of their own.
const PASSED_OVER: [&str; 4] = ["image", "textinput", "textInput", "source"];

pub fn parse(source: &str, url: &Url) -> Feed {
    let mut parser = Parser { reader: lenient(source), source, feed: Feed::default(), open: None, is_atom: false };
    if parser.run(url).is_none() {
        let end = parser.reader.error_position().max(parser.reader.buffer_position()) as usize;
        parser.feed.broken_at = Some(source[..source.floor_char_boundary(end)].trim_end().lines().count().max(1));
        parser.feed.entries.extend(parser.open.filter(|entry| !entry.title.is_empty()));
    }
    parser.feed
}

/// A reader that forgives a bare `&` and end tags that do not match.
pub fn lenient(source: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(source);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    config.expand_empty_elements = true;
    reader
}

struct Parser<'a> {
    reader: Reader<&'a [u8]>,
    source: &'a str,
    feed: Feed,
    open: Option<Entry>,
    is_atom: bool,
}

impl Parser<'_> {
    /// `None` where the feed breaks off.
    fn run(&mut self, url: &Url) -> Option<()> {
        let root = loop {
            match self.reader.read_event().ok()? {
                Event::Start(root) => break root,
                Event::Eof => return None,
                _ => {}
            }
        };
        let kind = root.local_name().into_inner();
        self.is_atom = ["feed", "rss", "RDF"].iter().position(|name| name.eq_ignore_ascii_case(kind))? == 0;
        // Atom may have a prefix throughout.
        let prefix = root.name().into_inner().strip_suffix(kind).filter(|_| self.is_atom).unwrap_or_default();
        let feed_base = rebased(url, &root);
        let mut base = feed_base.clone();
        while self.feed.entries.len() <= MOST_ENTRIES {
            match self.reader.read_event().ok()? {
                Event::Start(tag) => match tag.name().into_inner().trim_start_matches(prefix) {
                    "item" | "entry" => {
                        self.feed.entries.extend(self.open.replace(Entry::default()));
                        base = rebased(&feed_base, &tag);
                    }
                    "channel" | "media:group" => {}
                    "author" if self.is_atom => {}
                    name => self.field(name, &tag, &base)?,
                },
                Event::End(tag) if tag.name() == root.name() => break,
                Event::End(tag) if matches!(tag.local_name().into_inner(), "item" | "entry") => {
                    self.feed.entries.extend(self.open.take());
                }
                Event::Eof => return None,
                _ => {}
            }
        }
        self.feed.entries.extend(self.open.take());
        Some(())
    }

    fn field(&mut self, name: &str, tag: &BytesStart, base: &Url) -> Option<()> {
        let inside = self.inside(tag)?;
        if PASSED_OVER.contains(&name) {
            return Some(());
        }
        let (kind, is_atom) = (attribute(tag, "type"), self.is_atom);
        let html = || match kind.as_str() {
            "xhtml" => inside.to_owned(),
            "" | "text" if is_atom => as_html(&text(inside)),
            "" if name == "title" && !inside.contains("</") && !inside.contains("&lt;/") => {
                // RSS leaves it open whether a title is HTML. One with no end tag may well be about `Vec<T>`.
                text(inside).replace('<', "&lt;")
            }
            _ => text(inside),
        };
        let address = |address: String| base.join(address.trim()).ok().filter(|_| !address.trim().is_empty());
        let address = |text| address(text).map(String::from).unwrap_or_default();
        let is_head = self.open.is_none();
        let entry = self.open.as_mut().unwrap_or(&mut self.feed.head);
        // The first of its kind counts, but a preferred element replaces a makeshift.
        let (field, value, is_preferred) = match (name, attribute(tag, "rel").as_str()) {
            ("title" | "dc:title", _) => (&mut entry.title, html(), false),
            ("link", "" | "alternate") if is_atom => (&mut entry.link, address(attribute(tag, "href")), false),
            ("link", "enclosure") => (&mut entry.enclosure, address(attribute(tag, "href")), false),
            ("link", "") => (&mut entry.link, address(text(inside)), true),
            ("guid", _) if attribute(tag, "isPermaLink") != "false" && text(inside).trim().starts_with("http") => {
                (&mut entry.link, address(text(inside)), false)
            }
            ("enclosure", _) => (&mut entry.enclosure, address(attribute(tag, "url")), false),
            ("pubDate" | "pubdate" | "published" | "issued", _) => (&mut entry.date, text(inside), true),
            ("dc:date" | "updated" | "modified", _) => (&mut entry.date, text(inside), false),
            ("dc:creator" | "author" | "name", _) if !is_head => (&mut entry.author, text(inside), false),
            ("description" | "summary" | "subtitle", _) => (&mut entry.summary, html(), true),
            ("media:description" | "itunes:summary" | "dc:description", _) => (&mut entry.summary, html(), false),
            ("content:encoded" | "content", _) => (&mut entry.content, html(), false),
            _ => return Some(()),
        };
        if field.trim().is_empty() || (is_preferred && !value.trim().is_empty()) {
            *field = value;
        }
        Some(())
    }
}

impl<'a> Parser<'a> {
    /// The source up to the end of the element. One that is left open ends with its entry.
    fn inside(&mut self, tag: &BytesStart) -> Option<&'a str> {
        let start = self.reader.buffer_position() as usize;
        loop {
            let end = self.reader.buffer_position() as usize;
            match self.reader.read_event().ok()? {
                Event::End(own) if own.name() == tag.name() => return self.source.get(start..end),
                Event::End(outer) if matches!(outer.name().into_inner(), "item" | "entry") && self.open.is_some() => {
                    self.feed.broken_at.get_or_insert_with(|| self.source[..start].lines().count());
                    return self.source.get(start..end)?.split('<').next();
                }
                Event::Eof => return None,
                _ => {}
            }
        }
    }
}

/// With XML's references and CDATA undone. Tags and HTML's entities stay, for the HTML parser.
fn text(xml: &str) -> String {
    let (mut reader, mut text) = (lenient(xml), String::new());
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Eof) | Err(_) => return text,
            Ok(Event::CData(data)) => text.push_str(&data),
            Ok(Event::GeneralRef(name)) if let Some(own) = resolve_xml_entity(&name) => text.push_str(own),
            Ok(Event::GeneralRef(code)) if let Ok(Some(own)) = code.resolve_char_ref() => text.push(own),
            Ok(_) => text.push_str(xml.get(start..reader.buffer_position() as usize).unwrap_or_default()),
        }
    }
}

pub fn attribute(tag: &BytesStart, name: &str) -> String {
    let value = tag.try_get_attribute(name).ok().flatten().map(|attribute| attribute.value).unwrap_or_default();
    unescape(&value).map_or_else(|_| value.to_string(), String::from)
}

fn rebased(base: &Url, tag: &BytesStart) -> Url {
    let own = base.join(&attribute(tag, "xml:base")).ok();
    own.filter(|own| own.as_str().len() <= LONGEST_BASE).unwrap_or_else(|| base.clone())
}
