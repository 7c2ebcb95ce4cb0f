//! What can be said of an image or another file that has no text.

use imagesize::ImageType;
use percent_encoding::percent_decode_str;
use quick_xml::Reader;
use quick_xml::events::Event;
use url::Url;

use crate::output::Output;
use crate::reading::Syntax;
use crate::{Format, Kind, ReadOptions, Reading, safety};

const LONGEST_NAME: usize = 200;

/// What a file's own bytes tell of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileFacts {
    /// Its media type.
    pub media_type: Option<&'static str>,
    /// The width and height of an image, in pixels.
    pub dimensions: Option<(usize, usize)>,
}

impl FileFacts {
    /// Reads the file's header, and decodes nothing.
    pub fn of(kind: Kind, bytes: &[u8]) -> FileFacts {
        if kind != Kind::Image {
            let signatures = [(&b"PK\x03\x04"[..], "application/zip"), (b"\x1f\x8b", "application/gzip")];
            let known = signatures.into_iter().find(|(signature, _)| bytes.starts_with(signature));
            return FileFacts { media_type: known.map(|(_, media_type)| media_type), dimensions: None };
        }
        let media_type = match imagesize::image_type(bytes) {
            Ok(ImageType::Png) => Some("image/png"),
            Ok(ImageType::Jpeg) => Some("image/jpeg"),
            Ok(ImageType::Gif) => Some("image/gif"),
            Ok(ImageType::Webp) => Some("image/webp"),
            Ok(ImageType::Bmp) => Some("image/bmp"),
            Ok(_) => None,
            Err(_) => return svg(bytes).unwrap_or_default(),
        };
        FileFacts { media_type, dimensions: imagesize::blob_size(bytes).ok().map(|size| (size.width, size.height)) }
    }
}

fn svg(bytes: &[u8]) -> Option<FileFacts> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(16 << 10)]);
    let Ok(Event::Start(root) | Event::Empty(root)) = Reader::from_str(&head[head.find("<svg")?..]).read_event() else {
        return None;
    };
    let attribute = |name| Some(root.try_get_attribute(name).ok()??.value);
    let pixels = |length: &str| length.trim().trim_end_matches("px").parse::<f32>().ok().map(|it| it.round() as usize);
    let stated = || pixels(&attribute("width")?).zip(pixels(&attribute("height")?));
    let of_view = || {
        let view = attribute("viewBox")?;
        let mut sides = view.split([' ', ',']).filter_map(pixels).skip(2);
        sides.next().zip(sides.next())
    };
    Some(FileFacts { media_type: Some("image/svg+xml"), dimensions: stated().or_else(of_view) })
}

/// Its name, type, size and dimensions, as a list.
pub fn describe(kind: Kind, bytes: &[u8], content_type: Option<&str>, url: &Url, options: &ReadOptions) -> Reading {
    let facts = FileFacts::of(kind, bytes);
    let name = url.path_segments().and_then(|mut segments| segments.rfind(|segment| !segment.is_empty()));
    let name = name.map(|name| percent_decode_str(name).decode_utf8_lossy());
    let declared = content_type.and_then(|value| value.split(';').next());
    // A document in a zip container is better named by its sender, unless that says nothing.
    let is_telling = |declared: &&str| kind == Kind::Binary && declared.starts_with("application/vnd.");
    let media_type = declared.filter(is_telling).or(facts.media_type).or(declared);
    let lines = [
        name.map(|name| format!("Name: {}", &name[..name.floor_char_boundary(LONGEST_NAME)])),
        Some(format!("Type: {:.LONGEST_NAME$}", media_type.unwrap_or("unknown"))),
        Some(format!("Size: {} bytes", bytes.len())),
        facts.dimensions.map(|(width, height)| format!("Dimensions: {width}x{height} pixels")),
    ];
    let is_markdown = options.format == Format::Markdown;
    let mut out = Output::new(is_markdown, options.safe, 256);
    for (index, line) in lines.iter().flatten().enumerate() {
        out.open_item(None, index > 0);
        out.text(line);
        out.close();
    }
    let text = out.finish().0;
    let text = if options.safe && !is_markdown { safety::clean(&text) } else { text };
    Reading::new(text, if is_markdown { Syntax::Markdown(Vec::new()) } else { Syntax::Plain }, options)
}
