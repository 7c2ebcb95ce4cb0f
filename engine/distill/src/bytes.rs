//! Replies that are not HTML.

use gleaner_dom::charset;
use serde::de::IgnoredAny;
use url::Url;

use crate::reading::Syntax;
use crate::{FileFacts, Flaw, Format, Kind, ReadError, ReadOptions, Reading, feed, file, markdown, safety};

/// Reads a reply that is not HTML. `kind` is what [`sniff`](crate::sniff) made of it. A PDF is only described: its text
/// takes a worker, and then [`pdf_page`](crate::pdf_page).
pub fn read_bytes(
    kind: Kind,
    bytes: &[u8],
    content_type: Option<&str>,
    url: &Url,
    options: &ReadOptions,
    should_stop: &dyn Fn() -> bool,
) -> Result<Reading, ReadError> {
    if options.selector.is_some() {
        return Err(ReadError::NeedsHtml(kind));
    }
    let is_drawn = || FileFacts::of(kind, bytes).media_type == Some("image/svg+xml");
    if matches!(kind, Kind::Pdf | Kind::Image | Kind::Binary) {
        if options.format != Format::RawHtml {
            return Ok(file::describe(kind, bytes, content_type, url, options));
        } else if !is_drawn() {
            return Err(ReadError::Unsupported(kind));
        }
    }
    let (text, _) = charset::decode_text(
        bytes,
        declared_by_xml(bytes).as_deref().filter(|_| !names_charset(content_type)).or(content_type),
    );
    if kind == Kind::Feed && options.format != Format::RawHtml {
        return feed::read(&text, url, options, should_stop).or_else(|flaw| {
            let mut source = read_bytes(Kind::Text, bytes, content_type, url, options, should_stop)?;
            source.flaw = Some(flaw);
            Ok(source)
        });
    }
    if options.format == Format::RawHtml || !options.safe && kind != Kind::Markdown {
        return Ok(Reading::new(text.into_owned(), Syntax::Plain, options));
    }
    let text = if options.safe { safety::strip_invisible(&text) } else { text.as_ref().into() };
    Ok(match kind {
        Kind::Markdown => {
            let text = if options.safe { markdown::make_safe(&text, url, options) } else { text.into_owned() };
            Reading::of_markdown(text, options)
        }
        Kind::Json => {
            let mut reading = Reading::new(safety::defang_json(text.trim()).into_owned(), Syntax::Plain, options);
            // Other faults are left untold: JSON Lines, comments and guards against inclusion all go by this type.
            let is_cut = serde_json::from_str::<IgnoredAny>(&text).is_err_and(|error| error.is_eof());
            reading.flaw = (is_cut && !text.trim().is_empty()).then_some(Flaw::CutJson);
            reading
        }
        _ => Reading::new(safety::defang_text(&text).into_owned(), Syntax::Plain, options),
    })
}

fn names_charset(content_type: Option<&str>) -> bool {
    content_type.and_then(charset::labelled).is_some()
}

/// The encoding of `<?xml … encoding="…"?>`, as a header would give it. What reads as ASCII is not UTF-16.
fn declared_by_xml(bytes: &[u8]) -> Option<String> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let encoding = charset::labelled(&str::from_utf8(declaration).ok()?.replace("encoding", "charset"))?;
    Some(format!("charset={}", encoding.output_encoding().name()))
}
