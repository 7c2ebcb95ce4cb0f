//! Markdown without its marks.

use pulldown_cmark::{Event, Tag, TagEnd};

/// Blocks stand between empty lines, items and rows on lines, and cells between tabs.
pub fn plain(markdown: &str) -> String {
    text_of(super::parser(markdown))
}

pub fn text_of<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let (mut text, mut gap) = (String::new(), "");
    for event in events {
        match event {
            Event::Text(own) | Event::Code(own) | Event::Html(own) | Event::InlineHtml(own) => {
                if !gap.is_empty() {
                    text.truncate(text.trim_end_matches('\n').len());
                }
                text.extend([if text.is_empty() { "" } else { gap }, &own]);
                gap = "";
            }
            Event::SoftBreak => gap = " ",
            Event::End(TagEnd::TableCell) if gap.is_empty() => gap = "\t",
            Event::HardBreak | Event::Start(Tag::Item | Tag::TableRow) if gap != "\n\n" => gap = "\n",
            Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::List(_)
                | TagEnd::Table
                | TagEnd::HtmlBlock,
            ) => gap = "\n\n",
            _ => {}
        }
    }
    text.truncate(text.trim_end().len());
    text
}
