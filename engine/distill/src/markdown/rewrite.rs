//! One pass of edits over a Markdown source: links, images, HTML and definitions.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use url::Url;

use crate::targets::Targets;
use crate::{Format, Mode, ReadOptions, fragment};

/// Each piece of HTML is read as a page of its own. Pieces past this many are dropped.
const MOST_FRAGMENTS: usize = 2000;

/// Tags that only style their text, and are dropped. Others may be text that looks like a tag, as in `Vec<Level>`.
const PHRASING: [&str; 22] = [
    "a", "abbr", "b", "br", "code", "del", "div", "em", "font", "i", "img", "ins", "kbd", "mark", "p", "s", "small",
    "span", "strong", "sub", "sup", "u",
];

pub(super) fn rewrite(markdown: &str, url: &Url, options: &ReadOptions) -> String {
    let events = super::parser(markdown).into_offset_iter();
    let definitions = events.reference_definitions().iter();
    let mut rewriter = Rewriter {
        source: markdown,
        url,
        options: ReadOptions { mode: Mode::Full, format: Format::Markdown, ..options.clone() },
        targets: Targets::new(url, markdown.len()),
        edits: definitions.map(|(_, definition)| (definition.span.clone(), String::new())).collect(),
        fragments: 0,
    };
    rewriter.visit(events);
    rewriter.apply()
}

struct Rewriter<'a> {
    source: &'a str,
    url: &'a Url,
    options: ReadOptions,
    targets: Targets<'a>,
    edits: Vec<(Range<usize>, String)>,
    fragments: usize,
}

impl<'a> Rewriter<'a> {
    fn visit(&mut self, mut events: impl Iterator<Item = (Event<'a>, Range<usize>)>) {
        // The target of the open link, if it keeps one.
        let mut link: Option<Option<String>> = None;
        let mut text_end = 0;
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {}
                Event::Start(Tag::Link { dest_url, .. }) => {
                    let target = self.targets.resolve(&dest_url).filter(|_| self.options.links);
                    text_end = range.start + 1;
                    if target.is_none() {
                        self.edits.push((range.start..text_end, String::new()));
                    }
                    link = Some(target);
                    continue;
                }
                Event::End(TagEnd::Link) if let Some(target) = link.take() => {
                    let end = range.end + if self.source[range.end..].starts_with("[]") { 2 } else { 0 };
                    self.edits.push((text_end..end, target.map(|target| format!("]({target})")).unwrap_or_default()));
                }
                Event::Start(Tag::Image { dest_url, .. }) => {
                    let inside =
                        events.by_ref().take_while(|(event, end)| *event != Event::End(TagEnd::Image) || *end != range);
                    let alt: String = inside
                        .filter_map(
                            |(event, _)| if let Event::Text(text) = event { Some(text.into_string()) } else { None },
                        )
                        .collect();
                    let alt = alt.replace(['[', ']', '<', '`', '\\', '|', '\n'], " ");
                    let address = self.options.image_urls.then(|| self.targets.resolve_inert(&dest_url)).flatten();
                    let label = match (alt.trim(), address) {
                        _ if !self.options.media => String::new(),
                        ("", None) => String::new(),
                        (alt, None) => format!("[image: {alt}]"),
                        ("", Some(address)) => format!("[image] `{address}`"),
                        (alt, Some(address)) => format!("[image: {alt}] `{address}`"),
                    };
                    self.edits.push((range.clone(), label));
                }
                Event::Start(Tag::HtmlBlock) => self.html_block(range.clone()),
                Event::InlineHtml(tag) => {
                    text_end = self.inline_html(&tag, range, &mut events);
                    continue;
                }
                _ => {}
            }
            text_end = range.end;
        }
    }

    fn html_block(&mut self, range: Range<usize>) {
        let html = self.source[range.clone()].trim_end();
        let range = range.start..range.start + html.len();
        // A component of MDX holds Markdown, and is shown as it was written.
        if html.trim_start_matches(['<', '/']).starts_with(char::is_uppercase) && !html.contains("<!--") {
            return;
        }
        let markdown = self.converted(html);
        let is_nested = range.start > 0 && !self.source[..range.start].ends_with('\n');
        self.edits.push((range, if is_nested { markdown.replace('\n', " ") } else { markdown }));
    }

    /// Returns where the piece ends: with the tag, or with the element if that is hidden.
    fn inline_html(
        &mut self,
        tag: &str,
        mut range: Range<usize>,
        events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>,
    ) -> usize {
        let name = tag.trim_start_matches(['<', '/']).split([' ', '\t', '\n', '/', '>']).next().unwrap_or_default();
        let replacement = match name {
            "br" => " ".to_owned(),
            "img" => self.converted(tag),
            _ if tag.starts_with("<!") => String::new(),
            _ if !tag.starts_with("</") && self.hides(tag) => {
                let closing = format!("</{name}>");
                let is_block_end = |event: &Event| {
                    matches!(
                        event,
                        Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableCell | TagEnd::Heading(_))
                    )
                };
                for (event, inner) in events.take_while(|(event, _)| !is_block_end(event)) {
                    range.end = range.end.max(inner.end);
                    if matches!(event, Event::InlineHtml(tag) if *tag == *closing) {
                        break;
                    }
                }
                String::new()
            }
            _ if PHRASING.contains(&name) => String::new(),
            _ => return range.end,
        };
        self.edits.push((range.clone(), replacement));
        range.end
    }

    fn hides(&mut self, tag: &str) -> bool {
        let lower = tag.to_ascii_lowercase();
        ["hidden", "style", "color", "<script", "<template"].iter().any(|word| lower.contains(word))
            && self.converted(&format!("{tag}x")).is_empty()
    }

    fn converted(&mut self, html: &str) -> String {
        self.fragments += 1;
        if self.fragments > MOST_FRAGMENTS {
            return String::new();
        }
        fragment::convert(html, self.url, &self.options, &|| false)
    }

    fn apply(mut self) -> String {
        self.edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::with_capacity(self.source.len()), 0);
        for (range, replacement) in &self.edits {
            if let Some(kept) = self.source.get(copied..range.start) {
                text.extend([kept, replacement]);
                copied = range.end.max(range.start);
            }
        }
        text + &self.source[copied..]
    }
}
