//! Markdown that someone else wrote. It is parsed, and only what is unsafe is rewritten.

mod plain;
mod rewrite;

pub use plain::{plain, text_of};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use url::Url;

use crate::ReadOptions;
use crate::reading::Frame;

/// A rewrite can uncover more, such as a second definition of a label. Text that needs more rounds is hostile.
const ROUNDS: usize = 3;

/// Without images, HTML, comments, definitions or links that run anything, and with absolute links.
pub fn make_safe(markdown: &str, url: &Url, options: &ReadOptions) -> String {
    let mut text = rewrite::rewrite(markdown, url, options);
    for _ in 1..ROUNDS {
        if parser(&text).reference_definitions().iter().next().is_none() {
            break;
        }
        text = rewrite::rewrite(&text, url, options);
    }
    defang(text.trim_matches(['\n', '\r']).to_owned())
}

/// Escapes whatever a viewer would load or run. Text that has none of it comes back as it is.
pub fn defang(mut markdown: String) -> String {
    for _ in 0..ROUNDS {
        let (mut escaped, mut copied) = (String::new(), 0);
        for (_, range) in parser(&markdown).into_offset_iter().filter(|(event, _)| is_live(event)) {
            if range.start >= copied {
                escaped.push_str(&markdown[copied..range.start]);
                push_inert(&markdown[range.clone()], &mut escaped);
                copied = range.end;
            }
        }
        if copied == 0 {
            return markdown;
        }
        markdown = escaped + &markdown[copied..];
    }
    let mut escaped = String::new();
    push_inert(&markdown, &mut escaped);
    escaped
}

/// The tables and fenced code blocks.
pub fn frames(markdown: &str) -> Vec<Frame> {
    let frame = |(event, range): (Event, std::ops::Range<usize>)| {
        let head_lines = match event {
            Event::Start(Tag::Table(_)) => 2,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => 1,
            _ => return None,
        };
        let block = markdown[range.clone()].trim_end();
        let start = markdown[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
        let head = start..range.start + block.match_indices('\n').nth(head_lines - 1)?.0 + 1;
        let is_closed = head_lines == 1 && (block.ends_with("```") || block.ends_with("~~~"));
        let tail = range.start + if is_closed { block.rfind('\n')? } else { block.len() }..range.start + block.len();
        (head.end <= tail.start).then_some(Frame { head, tail })
    };
    parser(markdown).into_offset_iter().filter_map(frame).collect()
}

pub fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
}

fn is_live(event: &Event) -> bool {
    match event {
        Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
        Event::Start(Tag::Link { dest_url, .. }) => {
            Url::parse(dest_url).is_ok_and(|url| matches!(url.scheme(), "javascript" | "vbscript" | "data"))
        }
        _ => false,
    }
}

/// Escapes every mark that could start a tag, a link or an image.
fn push_inert(markdown: &str, out: &mut String) {
    let mut is_escaped = false;
    for character in markdown.chars() {
        if matches!(character, '<' | '[') && !is_escaped {
            out.push('\\');
        }
        is_escaped = character == '\\' && !is_escaped;
        out.push(character);
    }
}
