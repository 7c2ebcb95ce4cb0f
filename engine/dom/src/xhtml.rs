//! XHTML, respelled so that the HTML parser builds the tree that an XML parser would.

use html5ever::LocalName;
use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;

use crate::serialize::is_void;

/// Closes empty elements such as `<script/>`, which HTML would leave open, and unwraps CDATA sections. From the first
/// fault on, the text is left as it is: the HTML parser forgives more than a browser's XML parser.
pub fn to_html(xhtml: &str) -> String {
    let mut reader = Reader::from_str(xhtml);
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    let (mut html, mut start, mut is_code) = (String::with_capacity(xhtml.len()), 0, false);
    while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
        let end = reader.buffer_position() as usize;
        let Some(source) = xhtml.get(start..end) else { break };
        match &event {
            Event::Empty(tag) if !is_void(&LocalName::from(tag.name().into_inner())) => {
                html.extend([source.trim_end_matches("/>"), "></", tag.name().into_inner(), ">"]);
            }
            Event::CData(text) if is_code => html.push_str(text),
            Event::CData(text) => html.push_str(&escape(&**text)),
            Event::GeneralRef(_) if is_code => html.push_str(&unescape(source).unwrap_or(source.into())),
            _ => html.push_str(source),
        }
        match event {
            Event::Start(tag) => is_code = matches!(tag.name().into_inner(), "script" | "style"),
            Event::End(_) => is_code = false,
            _ => {}
        }
        start = end;
    }
    html + &xhtml[start..]
}
